package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type operandKind uint8

const (
	valueOperand operandKind = iota // a place or a value
	moduleOperand
	typeOperand
	functionOperand // overloads; node is their receiver, if they have one
	propertyOperand // the same for accessors
	variantOperand
	builtinOperand // a function or method that the checker implements
	packOperand
	bitFieldOperand // node is its unit
	flexibleOperand // a C flexible array
	registerFieldOperand
	registerMethodOperand // a built-in one; node is its receiver
	handleOperand         // a function of `platform/mmio`, or with a node a method of a handle
)

// operand is what a name, a member or a bracket stands for.
type operand struct {
	kind  operandKind
	span  source.Span
	label string
	node  typed.Node
	*meaning
}

// meaning is the rest of an operand that is not a value.
type meaning struct {
	typeName
	module         *module
	callees        []*callee
	fallback       []*callee // module functions, for a call that fits no member
	typeArguments  []*types.Type
	getter, setter *callee
	variant        int
	pack           *typePack
	bits           *types.Field
	field          *selectedField
}

func valueOf(node typed.Node) operand { return operand{span: spanOf(node), node: node} }

// expr checks an expression and returns a place or a value. The wanted type, which may be nil,
// shapes literals and guides inference; the result need not have it.
func (b *body) expr(expr ast.Expr, want *types.Type) typed.Node {
	node := b.evaluated(b.resolve(expr, want), want)
	if b.handleOf(typeOf(node)) != nil {
		return b.misusedHandle(expr.Extent())
	}
	if !b.requireDefined(typeOf(node), spanOf(node)) {
		return b.invalid(spanOf(node))
	}
	b.noteType(typeOf(node))
	return node
}

func (b *body) resolve(expr ast.Expr, want *types.Type) operand {
	switch expr := expr.(type) {
	case *ast.Name:
		if b.names != nil {
			return b.noted(*expr, b.name(expr))
		}
		return b.name(expr)
	case *ast.Member:
		if b.readsParameter(expr) {
			return b.parameter(expr, want)
		}
		if b.names != nil {
			return b.noted(expr.Name, b.member(expr))
		}
		return b.member(expr)
	case *ast.Brackets:
		return b.brackets(expr)
	case *ast.Paren:
		b.passResult(expr, expr.Operand)
		return b.resolve(expr.Operand, want)
	case *ast.FuncType, *ast.CName:
		return b.typeOperand(typeName{typ: b.anyType(expr)}, expr.Extent())
	}
	if literal, ok := quantityLiteralOf(expr); ok {
		return valueOf(b.quantityLiteral(literal, want, expr.Extent(), meetingContracts))
	}
	if unit, ok := expr.(*ast.Unit); ok {
		return b.postfixUnit(unit)
	}
	if literal := b.literalOf(expr); literal.class != notLiteral {
		return valueOf(b.literal(expr, literal, want, meetingContracts))
	}
	return valueOf(b.compound(expr, want))
}

// compound checks the expressions that always are values or places.
func (b *body) compound(expr ast.Expr, want *types.Type) typed.Node {
	span := expr.Extent()
	switch expr := expr.(type) {
	case *ast.Bool:
		return b.shapeSimple(b.boolean(expr.Value, span), want)
	case *ast.String:
		return b.shapeSimple(b.text(expr.Value, span), want)
	case *ast.Interpolation:
		return b.finishText(b.interpolation(expr))
	case *ast.Null:
		return b.null(span, want)
	case *ast.Self:
		return b.selfPlace(span)
	case *ast.Unary:
		return b.unary(expr, want)
	case *ast.Binary:
		return b.finishText(b.binary(expr, want))
	case *ast.Is:
		return b.stateTest(expr)
	case *ast.Call:
		if node := b.testingCall(expr); node != nil {
			return node
		}
		return b.call(expr, want)
	case *ast.Init:
		return b.structLiteral(expr, want)
	case *ast.Array:
		return b.arrayLiteral(expr, want)
	case *ast.New:
		return b.construct(expr)
	case *ast.Lambda:
		return b.lambda(expr)
	case *ast.Match:
		return b.match(expr, want, asValue)
	case *ast.Try:
		return b.try(expr, want, asValue)
	case *ast.CompilerCall:
		if node := b.testIntrinsic(expr); node != nil {
			return node
		}
		return b.compilerCall(expr)
	case *ast.Spawn:
		return b.spawn(expr, want)
	case *ast.Spread:
		return b.fail(diag.MisplacedExpression, span, "`...` can only spread an argument, an array element or a struct")
	case *ast.Range:
		return b.fail(diag.MisplacedExpression, span, "a range is not a value; it can stand in `for`, `in`, `case`, a slice or an array literal")
	}
	return b.fail(diag.MisplacedExpression, span, "this is not a value of the type that is needed here")
}

// evaluated turns what a name stands for into a place or a value.
func (b *body) evaluated(op operand, want *types.Type) typed.Node {
	switch op.kind {
	case valueOperand:
		return op.node
	case propertyOperand:
		return b.getProperty(op)
	case variantOperand:
		return b.variant(op, nil, want)
	case functionOperand:
		return b.functionValue(op, want)
	case registerFieldOperand:
		return b.readField(op.field, op.span)
	case builtinOperand, registerMethodOperand, handleOperand:
		return b.fail(diag.WrongKindOfName, op.span, "`%s` must be called: write `%s(...)`", op.label, op.label)
	case packOperand:
		return b.fail(diag.MisplacedExpression, op.span, "the pack `%s` can only be indexed, iterated or spread", op.label)
	case bitFieldOperand:
		return b.readBits(op.node, op.bits, op.span)
	case flexibleOperand:
		return b.fail(diag.InvalidForeign, op.span, "the only member of the flexible array `%s` is `Ptr`", op.label)
	case moduleOperand:
		return b.fail(diag.WrongKindOfName, op.span, "`%s` is a module, not a value", op.label)
	default:
		return b.fail(diag.WrongKindOfName, op.span, "`%s` is a type, not a value", op.label)
	}
}

func (b *body) typeOperand(name typeName, span source.Span) operand {
	label := "RawPtr"
	switch {
	case name.typ == b.Types.Invalid:
		return valueOf(b.invalid(span))
	case name.typ != nil:
		label = name.typ.String()
	case name.decl != nil:
		label = name.decl.origin.Name
	}
	return operand{kind: typeOperand, span: span, label: label, meaning: &meaning{typeName: name}}
}

func (b *body) null(span source.Span, want *types.Type) typed.Node {
	if want == b.Types.Invalid {
		return b.invalid(span)
	}
	if want == nil || !want.Is(types.RawPointer) {
		return b.fail(diag.MissingContext, span, "`null` needs a `RawPtr` type from its context")
	}
	b.requireUnsafe(span, "`null`")
	return bigInteger(new(big.Int), want, span)
}

// passResult lets a part of a returned value move without a marker, as the whole may.
func (b *body) passResult(whole, part ast.Expr) {
	if b.results[whole] {
		b.results[part] = true
	}
}

func (b *body) markResult(expr ast.Expr) {
	if b.results == nil {
		b.results = map[ast.Expr]bool{}
	}
	b.results[expr] = true
}
