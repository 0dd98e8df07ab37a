package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// unionFor returns the union that a variant belongs to, if that is written or expected.
func (b *body) unionFor(op operand, want *types.Type) *types.Type {
	if op.typ != nil || want == nil {
		return op.typ
	}
	if t := referentOrSelf(want); t.Carrier().Origin == op.decl.origin && len(b.contractsOf(t)) == 0 || t == b.Types.Invalid {
		return t
	}
	return nil
}

// variant builds a union from a variant's name and, unless call is nil, its payload in parentheses.
func (b *body) variant(op operand, call *ast.Call, want *types.Type) typed.Node {
	span, t := op.span, b.unionFor(op, want)
	var arguments []ast.Expr
	if call != nil {
		span, arguments = call.Span, call.Arguments
	}
	if t == b.Types.Invalid {
		return b.abandonCall(operand{}, b.argumentList(arguments), span)
	}
	shape := t
	if t == nil {
		shape = b.typeInstance(op.decl, op.decl.opaqueArguments())
	}
	if !b.requireDefined(shape, span) || op.variant >= len(shape.Variants()) {
		return b.invalid(span)
	}
	variant := shape.Variants()[op.variant]
	needed := 0
	if variant.Payload != nil {
		needed = 1
	}
	switch {
	case t == nil && (b.isResult(shape) || needed == 0 || len(arguments) != 1):
		return b.openVariant(op, arguments, want, span)
	case variant.Form == ast.FieldsPayload:
		return b.fail(diag.InvalidLiteral, span, "`%s` has fields: write `%s { ... }`", variant.Name, variant.Name)
	case variant.Form == ast.NoPayload && call != nil:
		return b.fail(diag.InvalidLiteral, span, "`%s` has no payload, so it takes no parentheses", variant.Name)
	case variant.Form == ast.ParenPayload && (call == nil || len(arguments) != needed):
		return b.fail(diag.InvalidLiteral, span, "`%s` of `%s` takes %s in parentheses", variant.Name, shape, count(needed, "value"))
	case needed == 0:
		return &typed.Variant{Base: at(span, t), Index: op.variant}
	}
	b.passResult(call, arguments[0])
	if t != nil {
		return &typed.Variant{Base: at(span, t), Index: op.variant, Payload: b.initializer(arguments[0], variant.Payload)}
	}
	payload := b.written(b.inferred(arguments[0]))
	solver := b.newInference(op.decl.params, op.outer)
	solver.match(variant.Payload, typeOf(payload))
	t = b.inferredUnion(op, solver, isInvalid(payload), span)
	if t == b.Types.Invalid {
		return b.invalid(span, payload)
	}
	return &typed.Variant{Base: at(span, t), Index: op.variant, Payload: b.coerce(payload, t.Variants()[op.variant].Payload)}
}

// openVariant reports a variant whose union nothing gives.
func (b *body) openVariant(op operand, arguments []ast.Expr, want *types.Type, span source.Span) typed.Node {
	if want != nil {
		b.errorf(diag.TypeMismatch, span, "expected `%s`, found `%s` of `%s`", want, op.label, op.decl.origin.Name)
	} else {
		b.errorf(diag.MissingContext, span, "`%s` takes its type from its context, and there is none", op.label).
			Helpf("declare the type that it should have")
	}
	return b.abandonCall(operand{}, b.argumentList(arguments), span)
}

func (b *body) inferredUnion(op operand, solver *inference, quiet bool, span source.Span) *types.Type {
	switch {
	case quiet:
	case solver.unsolved() != nil || solver.conflict != "":
		b.errorf(diag.WrongTypeArguments, span, "the payload does not give the type arguments of `%s`", op.decl.origin.Name).
			Helpf("write `%s[...].%s`", op.decl.origin.Name, op.label)
	case b.unmetConstraint(op.decl.params, solver.arguments) != "":
		b.errorf(diag.UnsatisfiedConstraint, span, "%s", b.unmetConstraint(op.decl.params, solver.arguments))
	default:
		return b.typeInstance(op.decl, solver.arguments)
	}
	return b.Types.Invalid
}

func (b *body) structLiteral(expr *ast.Init, want *types.Type) typed.Node {
	if expr.Type == nil {
		return b.fail(diag.InvalidLiteral, expr.Span, "a literal needs the name of its type before the `{`")
	}
	op, isType := b.namesType(expr.Type, "")
	if !isType {
		op = b.resolve(expr.Type, nil)
	}
	switch {
	case op.kind == variantOperand:
		return b.variantLiteral(op, expr, want)
	case op.kind == valueOperand && isInvalid(op.node):
	case op.kind != typeOperand:
		b.errorf(diag.InvalidLiteral, expr.Type.Extent(), "only a struct or a variant with fields has a `{ }` literal")
	default:
		t := b.completeType(op.typeName, op.span)
		if b.rejectInstance(t, expr.Span) {
			break
		}
		if b.isCore(t, "CpuSet") && !b.inLibrary() {
			return b.cpuSet(t, expr)
		}
		if t.IsCollection() {
			return b.emptyCollection(t, expr)
		}
		if t.Is(types.Struct) && t.Carrier().IsExtern() && !t.IsIncomplete() {
			return b.externLiteral(t, expr)
		}
		if t.Is(types.Struct) && !t.IsIncomplete() && !t.Foreign || b.inLibrary() && len(t.Fields()) > 0 {
			return b.enforce(b.fieldValues(t, expr, nil), t, expr.Span)
		}
		if !t.Is(types.Invalid) {
			b.errorf(diag.InvalidLiteral, expr.Type.Extent(), "`%s` is not a struct, so it has no `{ }` literal", t)
		}
	}
	return b.invalid(expr.Span)
}

func (b *body) variantLiteral(op operand, expr *ast.Init, want *types.Type) typed.Node {
	if form := op.decl.syntax.Definition.(*ast.UnionDef).Variants[op.variant].Form; form != ast.FieldsPayload {
		return b.fail(diag.InvalidLiteral, expr.Span, "`%s` has no fields, so it is not written with `{ }`", op.label)
	}
	opaque := b.typeInstance(op.decl, op.decl.opaqueArguments())
	if !b.requireDefined(opaque, expr.Span) {
		return b.invalid(expr.Span)
	}
	t := b.unionFor(op, want)
	checked := map[ast.Expr]typed.Node{}
	if t == nil {
		solver, quiet := b.newInference(op.decl.params, op.outer), false
		for _, f := range opaque.Variants()[op.variant].Payload.Fields() {
			for _, item := range expr.Items {
				if item.Name.Text == f.Name && solver.isOpen(f.Type) {
					b.passResult(expr, item.Value)
					checked[item.Value] = b.inferred(item.Value)
					solver.match(f.Type, typeOf(checked[item.Value]))
					quiet = quiet || isInvalid(checked[item.Value])
				}
			}
		}
		t = b.inferredUnion(op, solver, quiet, expr.Span)
	}
	if op.variant >= len(t.Variants()) {
		return b.invalid(expr.Span)
	}
	return &typed.Variant{Base: at(expr.Span, t), Index: op.variant, Payload: b.fieldValues(t.Variants()[op.variant].Payload, expr, checked)}
}

// fieldValues checks the entries of a literal; some may have been checked already.
func (b *body) fieldValues(t *types.Type, expr *ast.Init, checked map[ast.Expr]typed.Node) typed.Node {
	result := &typed.Struct{Base: at(expr.Span, t)}
	given := make([]bool, len(t.Fields()))
	var steps []typed.Node
	var spread typed.Node // the latest
	valid := true
	for _, item := range expr.Items {
		if item.Name.Text == "" {
			// Everything before a spread is evaluated before it.
			for i, earlier := range result.Fields {
				result.Fields[i].Value = take(b.holdIn(&steps, earlier.Value))
			}
			spread = b.holdIn(&steps, b.spreadStruct(item.Value, t))
			continue
		}
		index := b.fieldIndex(t, item.Name)
		if index >= 0 && given[index] {
			b.errorf(diag.InvalidLiteral, item.Name.Span, "the field `%s` is given twice", item.Name.Text)
		}
		if index < 0 || given[index] {
			b.expr(item.Value, b.Types.Invalid)
			valid = false
			continue
		}
		given[index] = true
		b.passResult(expr, item.Value)
		value := checked[item.Value]
		if value == nil {
			value = b.itemValue(item, t.Fields()[index].Type)
		}
		result.Fields = append(result.Fields, typed.FieldValue{Index: index, Value: b.coerce(value, t.Fields()[index].Type)})
	}
	if !valid || !b.completeFields(result, given, spread) {
		return b.invalidOf(t, expr.Span)
	}
	return sequence(expr.Span, steps, result)
}

// completeFields fills the fields that a literal does not name from its spread, or with their defaults.
func (b *body) completeFields(result *typed.Struct, given []bool, spread typed.Node) bool {
	t, complete := result.Type, true
	for i, f := range t.Fields() {
		var value typed.Node
		switch decl := b.declOf(t.Carrier()); {
		case given[i]:
			continue
		case spread != nil:
			if decl != nil && decl.members[f.Name] != nil {
				b.requireVisible(decl.members[f.Name], spanOf(spread))
			}
			value = take(field(spread, i, result.Span))
		default:
			value = b.fieldDefault(t.Carrier(), i, result.Span)
		}
		if value == nil && b.isSealed(t) {
			b.errorf(diag.InvalidLiteral, result.Span, "`%s` is opaque, so it has no literal", t)
			return false
		}
		if value == nil {
			b.errorf(diag.NoDefaultValue, result.Span, "the field `%s` is left out, and `%s` has no default value", f.Name, f.Type)
			complete = false
		}
		result.Fields = append(result.Fields, typed.FieldValue{Index: i, Value: value})
	}
	return complete
}

func (b *body) spreadStruct(expr ast.Expr, t *types.Type) typed.Node {
	spread, ok := expr.(*ast.Spread)
	if !ok {
		b.errorf(diag.InvalidLiteral, expr.Extent(), "an entry of a struct literal names its field").Helpf("write `Field: value`")
		return b.invalidOf(t, expr.Extent())
	}
	return b.coerce(through(b.expr(spread.Operand, t)), t)
}

func (b *body) arrayLiteral(expr *ast.Array, want *types.Type) typed.Node {
	if want == nil {
		return b.arrayOf(expr, nil)
	}
	t := referentOrSelf(want)
	if t == b.Types.Invalid {
		return b.arrayOf(expr, t)
	}
	if t.Collection() == types.GrowableArray && len(expr.Elements) == 0 {
		return b.enforce(&typed.Zero{Base: at(expr.Span, t.Carrier())}, t, expr.Span)
	}
	if !t.IsSequence() {
		return b.arrayOf(expr, nil)
	}
	node := b.arrayOf(expr, t.Item())
	if typeOf(node) != t.Carrier() {
		return node
	}
	return b.enforce(node, t, expr.Span)
}

// arrayOf checks an array literal whose elements have a given type, or if that is nil, the type of the first that has one.
func (b *body) arrayOf(expr *ast.Array, element *types.Type) typed.Node {
	parts := make([][]typed.Node, len(expr.Elements))
	done := make([]bool, len(expr.Elements))
	var prelude []typed.Node
	valid := true
	check := func(i int) {
		var ok bool
		b.passResult(expr, expr.Elements[i])
		parts[i], ok = b.arrayItem(expr.Elements[i], element, &prelude)
		done[i], valid = true, valid && ok
		if element == nil && len(parts[i]) > 0 {
			element = typeOf(parts[i][0])
		}
	}
	var class literalClass
	for i, item := range expr.Elements {
		if _, isRange := item.(*ast.Range); element == nil && !isRange && !b.needsContext(item) {
			check(i)
		}
		class = max(class, b.literalOf(item).class)
	}
	if element == nil && class != notLiteral {
		element = class.defaultType(b.Types)
	}
	result := &typed.Array{}
	for i := range expr.Elements {
		if !done[i] {
			check(i)
		}
		result.Elements = append(result.Elements, parts[i]...)
	}
	if valid && element == nil {
		return b.fail(diag.MissingContext, expr.Span, "an empty array takes its type from its context, and there is none")
	}
	if !valid || element == b.Types.Invalid {
		return b.invalid(expr.Span, result.Elements...)
	}
	result.Base = at(expr.Span, b.Types.Array(element, int64(len(result.Elements))))
	return sequence(expr.Span, prelude, result)
}

func (b *body) arrayItem(item ast.Expr, element *types.Type, prelude *[]typed.Node) ([]typed.Node, bool) {
	switch item := item.(type) {
	case *ast.Range:
		return b.rangeSegment(item, element)
	case *ast.Spread:
		array := through(b.unwrapped(b.expr(item.Operand, nil)))
		elements, ok := b.spreadArray(array, item.Span, prelude)
		if ok && element != nil && element != b.Types.Invalid && typeOf(array).Carrier().Element != element {
			b.errorf(diag.TypeMismatch, item.Span, "expected elements of `%s`, found `%s`", element, typeOf(array))
			return nil, false
		}
		return elements, ok
	}
	if element == nil {
		return []typed.Node{b.written(b.inferred(item))}, true
	}
	return []typed.Node{b.initializer(item, element)}, true
}

func (b *body) rangeSegment(segment *ast.Range, element *types.Type) ([]typed.Node, bool) {
	if segment.Low == nil || segment.High == nil {
		b.errorf(diag.InvalidLiteral, segment.Span, "a range in an array literal needs both bounds")
		return nil, false
	}
	low, t := b.typedConstant(segment.Low, element, nil)
	if t.Kind != types.Integer && t.Kind != types.Rune && t != b.Types.Invalid {
		b.errorf(diag.InvalidLiteral, segment.Span, "a range in an array literal gives built-in integers or runes, not `%s`", t)
		return nil, false
	}
	high := b.constant(segment.High, t, nil)
	if low == nil || high == nil {
		return nil, false
	}
	length := new(big.Int).Sub(high.Integer, low.Integer)
	if length.Sign() < 0 || length.Cmp(big.NewInt(mostSpreadElements)) > 0 {
		b.errorf(diag.InvalidLiteral, segment.Span, "a range in an array literal must ascend, by at most %d", mostSpreadElements)
		return nil, false
	}
	b.countSpread(length.Int64(), segment.Span)
	var elements []typed.Node
	for value := low.Integer; fold.Holds(ast.UpperRelation(segment.Exclusive), value.Cmp(high.Integer)); value = new(big.Int).Add(value, big.NewInt(1)) {
		if !fold.Fits(value, t) {
			b.errorf(diag.InvalidLiteral, segment.Span, "this range covers the surrogates, which are not runes")
			return nil, false
		}
		elements = append(elements, bigInteger(value, t, segment.Span))
	}
	return elements, true
}
