package typecheck

import (
	"fmt"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// argument is an argument of a call. It is checked early only if the choice of callee depends on it.
type argument struct {
	expr ast.Expr
	node typed.Node
	run  *types.Type // the element type, if it spreads a slice or a variadic parameter
}

type argumentList struct {
	items   []*argument
	prelude []typed.Node // spreads of no elements, which are still evaluated
	broken  bool         // the number of arguments is unknown
}

// argumentList expands the spreads whose length is known.
func (b *body) argumentList(exprs []ast.Expr) *argumentList {
	list := &argumentList{items: make([]*argument, 0, len(exprs))}
	for _, expr := range exprs {
		if spread, ok := expr.(*ast.Spread); ok {
			b.spreadArgument(list, spread)
		} else {
			list.items = append(list.items, &argument{expr: expr})
		}
	}
	return list
}

func (b *body) spreadArgument(list *argumentList, spread *ast.Spread) {
	expr := spread.Operand
	moved, isMove := expr.(*ast.Unary)
	isMove = isMove && moved.Operator == ast.Move
	if isMove {
		expr = moved.Operand
	}
	op := b.receiverOperand(expr)
	if op.kind == packOperand {
		list.broken = list.broken || op.pack.opaque
		for _, element := range op.pack.elements {
			var node typed.Node = variableNode(element, spread.Span)
			if isMove {
				node = b.move(node, spread.Span)
			}
			list.items = append(list.items, &argument{expr: spread, node: node})
		}
		return
	}
	node := through(b.unwrapped(b.evaluated(op, nil)))
	switch t := typeOf(node).Carrier(); {
	case isInvalid(node):
	case b.isPack(t) && (isMove || t.Arguments[0].IsCopyable()):
		if isMove {
			node = &typed.Move{Base: at(spread.Span, t), Place: node}
		}
		list.items = append(list.items, &argument{expr: spread, node: node, run: t.Arguments[0]})
		return
	case isMove:
		b.errorf(diag.NotMovable, spread.Span, "only a pack can be moved by a spread")
	case (t.Kind == types.Slice || t.Collection() == types.GrowableArray) && t.Item().IsCopyable():
		list.items = append(list.items, &argument{expr: spread, node: node, run: t.Item()})
		return
	default:
		if elements, ok := b.spreadArray(node, spread.Span, &list.prelude); ok {
			for _, element := range elements {
				list.items = append(list.items, &argument{expr: spread, node: element})
			}
			return
		}
	}
	list.broken = true
	b.noteType(b.Types.Invalid)
}

// spreadArray gives copies of the elements of a fixed array, the first of which evaluates it.
func (b *body) spreadArray(array typed.Node, span source.Span, prelude *[]typed.Node) ([]typed.Node, bool) {
	t := typeOf(array).Carrier()
	switch {
	case t.Kind == types.Invalid:
		return nil, false
	case b.isPack(t) || t.Item() != nil && !t.Item().IsCopyable():
		b.errorf(diag.NotCopyable, span, "a spread copies, and the elements of `%s` are move-only", typeOf(array))
		return nil, false
	case t.Kind != types.Array || t.Length > mostSpreadElements:
		b.errorf(diag.TypeMismatch, span, "`%s` cannot be spread here", typeOf(array))
		return nil, false
	}
	declaration, held := b.hold(b.value(array))
	if t.Length == 0 {
		*prelude = append(*prelude, declaration)
		return nil, true
	}
	b.countSpread(t.Length, span)
	elements := make([]typed.Node, t.Length)
	for i := range elements {
		elements[i] = take(b.element(held, int64(i), span))
	}
	elements[0] = sequence(span, []typed.Node{declaration}, elements[0])
	return elements, true
}

// checkEarly checks an argument without a parameter, unless it takes its type from one.
func (b *body) checkEarly(a *argument) {
	if a.node == nil && !b.needsContext(a.expr) {
		a.node = b.expr(a.expr, nil)
	}
}

// needsContext reports whether an expression takes its type from where it stands.
func (b *body) needsContext(expr ast.Expr) bool {
	switch expr := b.substituted(unparenthesised(expr)).(type) {
	case *ast.Null, *ast.String, *ast.Bool:
		return true
	case *ast.Name:
		return expr.Text == "None" || b.namesOpenFunction(expr)
	case *ast.Member:
		return expr.Name.Text == "None" && isName(expr.Operand, "Option") || b.namesOpenFunction(expr)
	case *ast.Array:
		for _, element := range expr.Elements {
			if _, isRange := element.(*ast.Range); !isRange && !b.needsContext(element) {
				return false
			}
		}
		return true
	case *ast.Call:
		if payload := somePayload(expr); payload != nil {
			return b.needsContext(payload)
		}
		return isName(expr.Callee, "Ok") || isName(expr.Callee, "Err") || isName(expr.Callee, "fill") && b.lookupGlobal("fill") == nil
	default:
		return b.literalOf(expr).class != notLiteral || isQuantityLiteral(expr)
	}
}

// namesOpenFunction reports whether a name stands for overloads or a generic, among which an expected type must choose.
func (b *body) namesOpenFunction(expr ast.Expr) bool {
	var found *entity
	switch expr := expr.(type) {
	case *ast.Name:
		if b.variables[expr.Text] == nil && b.lookupMember(expr.Text) == nil {
			found = b.lookupModule(expr.Text)
		}
	case *ast.Member:
		if qualifier, ok := expr.Operand.(*ast.Name); ok && b.variables[qualifier.Text] == nil {
			if outer := b.lookupModule(qualifier.Text); outer != nil && outer.kind == moduleEntity {
				found = outer.module.scope[expr.Name.Text]
			} else if outer != nil && outer.kind == typeEntity {
				found = outer.typeDecl.members[expr.Name.Text]
			}
		}
	}
	return found != nil && found.kind == functionEntity && (len(found.funcs) > 1 || len(found.funcs[0].ownParams()) > 0)
}

// arityProblem completes "the function ...", or is "" if the number of arguments suits the signature.
func (b *body) arityProblem(signature types.Signature, list *argumentList, typePack bool) string {
	fixed, variadic := len(signature.Parameters), false
	if fixed > 0 && signature.Parameters[fixed-1].Variadic {
		fixed, variadic = fixed-1, true
	}
	for i, a := range list.items {
		if a.run != nil && (i < fixed || !variadic || typePack) {
			return "cannot take a spread here whose length is not known"
		}
	}
	switch given := len(list.items); {
	case list.broken:
	case variadic && given < fixed:
		return fmt.Sprintf("takes at least %s, not %d", count(fixed, "argument"), given)
	case !variadic && given != fixed:
		return fmt.Sprintf("takes %s, not %d", count(fixed, "argument"), given)
	}
	return ""
}

// parameterAt returns the parameter that an argument goes to; for a variadic one, with the type of an element.
func (c *Checker) parameterAt(signature types.Signature, index int) types.Param {
	param := signature.Parameters[min(index, len(signature.Parameters)-1)]
	if param.Variadic && c.isPack(param.Type) {
		param.Type = param.Type.Arguments[0]
	}
	return param
}

// passAll adapts the arguments to the parameters, and gathers those of a variadic one.
func (b *body) passAll(list *argumentList, signature types.Signature, span source.Span) []typed.Node {
	nodes := make([]typed.Node, len(signature.Parameters), len(signature.Parameters)+1)
	for i, param := range signature.Parameters {
		switch {
		case list.broken:
			nodes[i] = b.invalidOf(param.Type, span)
		case param.Variadic:
			nodes[i] = b.variadicPack(list.items[i:], param.Type, span)
		default:
			nodes[i] = b.passArgument(list.items[i], param)
		}
	}
	return nodes
}

func (b *body) passArgument(a *argument, param types.Param) typed.Node {
	if a.node == nil {
		a.node = b.expr(a.expr, param.Type)
	}
	return b.pass(a.node, param)
}
