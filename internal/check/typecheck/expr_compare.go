package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// compare applies a comparison to checked operands, which it never consumes.
func (b *body) compare(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	right = b.inUnitOf(right, typeOf(left))
	t, other := typeOf(left), typeOf(right)
	switch {
	case b.isTemporal(t):
		return b.compareTemporal(relation, left, right, span)
	case isText(t) && isText(other) && (t == other || t.Kind != types.Named && other.Kind != types.Named):
		return b.compareText(relation, left, right, span)
	case t.Kind == types.Reference && other.Kind == types.Reference && t.Element == other.Element && relation.IsEquality():
		left, right = b.borrow(referent(left, span), forReading), b.borrow(referent(right, span), forReading)
		return &typed.Binary{Base: at(span, b.Types.Bool), Operator: relation, Left: left, Right: right, At: span}
	case (t.Kind == types.Error) != (other.Kind == types.Error) && relation.IsEquality() && !isInvalid(left) && !isInvalid(right):
		return b.compareError(relation, left, right, span)
	case t != other || isInvalid(left) || !t.HasEquality() || b.isPack(t) || isValueless(t),
		!relation.IsEquality() && !isOrdered(t):
		return b.undefinedOperator(relation, span, left, right)
	case t.Is(types.Decimal):
		return b.compareDecimal(relation, left, right, span)
	case t.Stored() == nil && !t.Is(types.Float) && !t.Is(types.RawPointer):
		left, right = b.borrow(b.aligned(b.fixed(left, right)), forReading), b.borrow(b.aligned(right), forReading)
		return b.expecting(relation, intrinsic(typed.Equal, b.Types.Bool, span, left, right))
	}
	left, right = b.scalar(left), b.scalar(right)
	if l, r := constantOf(left), constantOf(right); l != nil && r != nil {
		return b.boolean(fold.Compare(relation, l, r, t), span)
	}
	return &typed.Binary{Base: at(span, b.Types.Bool), Operator: relation, Left: left, Right: right, At: span}
}

// scalar reads a number or an enum without consuming it, even if its type is move-only.
func (b *body) scalar(node typed.Node) typed.Node {
	t := typeOf(node)
	if t.IsCopyable() {
		return b.value(node)
	}
	plain := t.Carrier()
	if !plain.IsCopyable() {
		plain = t.Stored()
	}
	view := retype(b.borrow(node, forReading), b.Types.Reference(plain, forReading))
	return take(referent(view, spanOf(node)))
}

func (b *body) expecting(relation ast.Operator, equal typed.Node) typed.Node {
	if relation == ast.NotEqual {
		return b.not(equal)
	}
	return equal
}

// fixed copies a place if evaluating what follows it might change it.
func (b *body) fixed(node, later typed.Node) typed.Node {
	if !isQuiet(later) && typeOf(node).IsCopyable() {
		return b.value(node)
	}
	return node
}

func (b *body) compareText(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	if l, r := b.peek(left), b.peek(right); l != nil && r != nil {
		return b.boolean(fold.Compare(relation, l, r, typeOf(left)), span)
	}
	left, right = b.textView(b.fixed(left, right)), b.textView(right)
	if relation.IsEquality() {
		return b.expecting(relation, b.callCore("_EqualText", span, nil, left, right))
	}
	return b.compare(relation, b.callCore("_CompareText", span, nil, left, right), integer(0, b.Types.Int, span), span)
}

// compareError compares an `error` with a value of a concrete error type.
func (b *body) compareError(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	concrete := typeOf(right)
	if concrete.Kind == types.Error {
		concrete = typeOf(left)
	}
	if !b.isErrorType(concrete) || !concrete.HasEquality() || !concrete.IsCopyable() {
		return b.undefinedOperator(relation, span, left, right)
	}
	first, open := b.hold(b.value(left))
	second, closed := b.hold(b.value(right))
	if typeOf(open) == concrete {
		open, closed = closed, open
	}
	inner := b.temporary(concrete, span)
	same := typed.Arm{Span: span, Body: b.compare(ast.Equal, variableNode(inner, span), closed, span), Pattern: errorPattern(inner)}
	equal := matchNode(b.Types.Bool, span, open, same, typed.Arm{Span: span, Body: b.boolean(false, span)})
	return b.expecting(relation, sequence(span, []typed.Node{first, second}, equal))
}

func (b *body) membership(expr *ast.Binary) typed.Node {
	if bounds, isRange := expr.Right.(*ast.Range); isRange {
		nodes, _ := b.ofOneType(nil, expr.Left, bounds.Low, bounds.High)
		return b.inRange(nodes[0], nodes[1], nodes[2], bounds.Exclusive, expr.Span)
	}
	var wanted, items typed.Node
	if literal, isLiteral := unparenthesised(expr.Right).(*ast.Array); isLiteral && !b.needsContext(expr.Left) {
		wanted = b.operand(expr.Left, nil)
		items = b.arrayOf(literal, typeOf(wanted))
	} else {
		items = b.container(expr.Right)
		wanted = b.operand(expr.Left, typeOf(items).Item())
	}
	t := typeOf(items).Carrier()
	switch {
	case isInvalid(wanted) || isInvalid(items):
		return b.invalid(expr.Span, wanted, items)
	case t.IsCollection() && t.Collection() != types.GrowableArray:
		b.errorf(diag.UndefinedOperator, expr.OperatorAt, "`in` does not search `%s`", typeOf(items)).Helpf("use `Contains`, or for a map `ContainsKey`")
		return b.invalid(expr.Span)
	case !t.IsSequence():
		return b.fail(diag.UndefinedOperator, expr.OperatorAt, "`in` searches a range, an array or a slice, not `%s`", typeOf(items))
	case t.Item() != typeOf(wanted) || !t.Item().HasEquality():
		return b.fail(diag.UndefinedOperator, expr.OperatorAt, "cannot search `%s` for `%s`", typeOf(items), typeOf(wanted))
	}
	declaration, held := b.hold(b.borrow(b.aligned(b.fixed(wanted, items)), forReading))
	found := b.callCore("_Contains", expr.Span, []*types.Type{t.Item()}, b.sharedSlice(b.aligned(items)), take(held))
	return sequence(expr.Span, []typed.Node{declaration}, found)
}

// ofOneType checks expressions, of which some may be nil, so that the common type, or else
// the first with a type of its own, shapes the others.
func (b *body) ofOneType(common *types.Type, exprs ...ast.Expr) ([]typed.Node, *types.Type) {
	nodes := make([]typed.Node, len(exprs))
	var class literalClass
	for i, expr := range exprs {
		if expr != nil && !b.needsContext(expr) {
			nodes[i] = b.operand(expr, common)
			if common == nil {
				common = typeOf(nodes[i])
			}
		}
		class = max(class, b.literalOf(expr).class)
	}
	if i := slices.IndexFunc(exprs, isQuantityLiteral); common == nil && i >= 0 {
		common = b.defaultTypeOf(exprs[i])
	}
	if common == nil && class != notLiteral {
		common = class.defaultType(b.Types)
	}
	for i, expr := range exprs {
		if expr != nil && nodes[i] == nil {
			nodes[i] = b.operand(expr, common)
			if common == nil {
				common = typeOf(nodes[i])
			}
		}
	}
	return nodes, common
}

// inRange tests a value against bounds, either of which may be nil. All are evaluated before any is compared.
func (b *body) inRange(subject, low, high typed.Node, exclusive bool, span source.Span) typed.Node {
	if low == nil && high == nil {
		return b.fail(diag.MisplacedExpression, span, "this range needs at least one bound")
	}
	parts := []typed.Node{subject, low, high}
	quiet := true
	for _, part := range parts {
		quiet = quiet && (part == nil || isQuiet(part))
	}
	var steps []typed.Node
	for i, part := range parts {
		if part != nil && !quiet && constantOf(part) == nil && (isOrdered(typeOf(part)) || b.isDuration(typeOf(part))) {
			parts[i] = b.holdIn(&steps, b.value(part))
		}
	}
	var test typed.Node
	if low != nil {
		test = b.compare(ast.GreaterEqual, parts[0], parts[1], span)
	}
	if high != nil && (test == nil || !isInvalid(test)) {
		test = b.logical(ast.And, test, b.compare(ast.UpperRelation(exclusive), parts[0], parts[2], span))
	}
	return sequence(span, steps, test)
}
