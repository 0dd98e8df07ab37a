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

// quantityLiteral is a number with a unit, after any signs.
type quantityLiteral struct {
	unit     *ast.Unit
	number   *ast.Number
	negative bool
}

func quantityLiteralOf(expr ast.Expr) (quantityLiteral, bool) {
	operand, negative := withoutSigns(expr)
	if unit, ok := operand.(*ast.Unit); ok {
		number, isNumber := unit.Operand.(*ast.Number)
		return quantityLiteral{unit, number, negative}, isNumber
	}
	return quantityLiteral{}, false
}

func isQuantityLiteral(expr ast.Expr) bool {
	_, ok := quantityLiteralOf(expr)
	return ok
}

// bareUnit recognises `<u>` with nothing before it.
func bareUnit(expr ast.Expr) *ast.Unit {
	if unit, ok := expr.(*ast.Unit); ok && unit.Operand == nil {
		return unit
	}
	return nil
}

// postfixUnit resolves the forms with a unit that are no literal: a type, and `bit[N](e)<u>`.
func (b *body) postfixUnit(expr *ast.Unit) operand {
	switch operand := expr.Operand.(type) {
	case nil:
	case *ast.Name:
		if b.Types.Builtin(operand.Text) == nil && b.variables[operand.Text] != nil {
			return valueOf(b.misplacedUnit(expr))
		}
	case *ast.Call:
		if width, isBits := bitWidthSyntax(operand.Callee); isBits {
			return valueOf(b.labelledBits(width, operand, expr))
		}
		return valueOf(b.misplacedUnit(expr))
	default:
		return valueOf(b.misplacedUnit(expr))
	}
	return b.typeOperand(typeName{typ: b.writtenQuantity(expr)}, expr.Span)
}

func (b *body) misplacedUnit(expr *ast.Unit) typed.Node {
	b.errorf(diag.MisplacedExpression, expr.Span, "a unit follows only a number, a number type or `bit[N](value)`").
		Helpf("label a value with a conversion, as in `decimal<m>(value)`")
	return b.invalid(expr.Span)
}

// literalType returns the type of a quantity literal where another, which may be nil, is expected.
func (e *env) literalType(literal quantityLiteral, want *types.Type) *types.Type {
	m, ok := e.writtenMeasure(literal.unit)
	if !ok {
		return e.Types.Invalid
	}
	carrier, class := e.defaultCarrier(m), numberClass(literal.number)
	if wanted := e.unitOf(want); wanted != nil && m != nil && (wanted == m || e.implicitProblem(m, wanted) == "") {
		carrier = want.Carrier()
	}
	return e.quantityType(class.carrierOr(carrier, e.Types), m)
}

// carrierOr gives the carrier of a quantity literal of this class: the one offered, unless a suffix rules that out.
func (c literalClass) carrierOr(offered *types.Type, u *types.Universe) *types.Type {
	if c > fractionLiteral && c < characterLiteral && !c.suits(offered) {
		return c.defaultType(u)
	}
	return offered
}

// quantityLiteral checks a literal such as `250<ms>`. It keeps its unit, unless a duration is expected.
func (b *body) quantityLiteral(literal quantityLiteral, want *types.Type, span source.Span, meetContracts bool) typed.Node {
	if want != nil {
		want = referentOrSelf(want)
		if want.Is(types.Invalid) {
			return b.invalid(span)
		}
	}
	t := b.literalType(literal, want)
	node := b.shapeQuantity(literal, t, span)
	switch {
	case isInvalid(node):
		return node
	case b.isDuration(want):
		return b.toDuration(node, nil, want, span)
	case want == nil || b.isQuantity(want) || b.unitOf(want) == nil || !b.assignable(t, b.plainQuantity(want)):
		return node
	}
	// A named type over a quantity shapes the literal, as it does a plain one.
	node = b.coerce(node, b.plainQuantity(want))
	if value := constantOf(node); value == nil || meetContracts && !b.checkContracts(value, want, span) {
		return b.invalid(span)
	}
	return retype(node, want)
}

func (b *body) shapeQuantity(literal quantityLiteral, t *types.Type, span source.Span) typed.Node {
	carrier := t.Carrier()
	switch {
	case carrier.Kind == types.Invalid:
		return b.invalid(span)
	case numberClass(literal.number) >= characterLiteral:
		return b.fail(diag.InvalidUnit, span, "a character cannot have a unit")
	case carrier.Kind == types.Decimal:
		if node := b.shapeDecimal(literal.number, literal.negative, carrier, span); !isInvalid(node) {
			return retype(node, t)
		}
		return b.invalid(span)
	}
	exact := fold.Literal(literal.number)
	if literal.negative {
		exact.Neg(exact)
	}
	if value := fold.Number(exact, carrier, fold.NoRounding, 0); value != nil {
		if carrier.Kind == types.Float && literal.negative && exact.Sign() == 0 {
			value.Float = -value.Float
		}
		return constantNode(value, t, span)
	}
	d := b.errorf(diag.LiteralDoesNotFit, span, "`%s` cannot hold this number exactly", t)
	if carrier.Kind == types.Float {
		d.Helpf("a number without the unit is rounded: write `%s(%s)`", t, b.spell(literal.number))
	}
	return b.invalid(span)
}

// rankQuantityLiteral ranks a literal as a plain one is ranked, and a change of its unit as an adaptation.
func (b *body) rankQuantityLiteral(literal quantityLiteral, param *types.Type) rank {
	own, shaped := b.silent().literalType(literal, nil), b.silent().literalType(literal, param)
	switch {
	case own == param || own == b.Types.Invalid:
		return exactFit
	case shaped == param && own.Carrier().Kind == param.Carrier().Kind:
		return closeFit
	case shaped == b.plainQuantity(param):
		return looseFit
	case b.isDuration(param) && b.durationProblem(own) == "", b.isQuantity(shaped) && b.assignable(shaped, b.plainQuantity(param)):
		return adaptedFit
	}
	return noFit
}

func (c *Checker) spellQuantity(value *typed.Value, t *types.Type) string {
	if m := c.unitOf(t); m != nil {
		return fold.Spell(value, t) + m.String()
	}
	return fold.Spell(value, t)
}

// scalingOperand checks an operand of `*` or `/`, where a literal takes the other's carrier but not its unit.
func (b *body) scalingOperand(expr ast.Expr, want *types.Type) typed.Node {
	if literal, ok := quantityLiteralOf(expr); ok && want != nil && isNumber(want) {
		t := b.literalType(literal, nil)
		if t != b.Types.Invalid {
			t = b.quantityType(numberClass(literal.number).carrierOr(want.Carrier(), b.Types), b.unitOf(t))
		}
		return b.shapeQuantity(literal, t, expr.Extent())
	}
	switch {
	case b.unitOf(want) == nil:
	case b.needsContext(expr):
		want = want.Carrier()
	default:
		want = nil
	}
	return b.operand(expr, want)
}

// quantityArithmetic applies an operator where a side has a unit. It returns nil where the rules of named types apply.
func (b *body) quantityArithmetic(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	if isInvalid(left) || isInvalid(right) {
		return nil
	}
	for _, side := range []typed.Node{left, right} {
		m := b.unitOf(typeOf(side))
		if facts := b.measureFacts(m); facts.isLogarithmic() || facts.isPoint() && operator != ast.Add && operator != ast.Subtract {
			b.errorf(diag.IncompatibleUnits, operatorAt, "`%s` is %s, so it has no `%s`", m, facts.role(), operator).
				Helpf("to calculate with the number, drop the unit: `%s(...)`", typeOf(side).Carrier())
			return b.invalid(span, left, right)
		}
	}
	switch {
	case operator.IsScaling():
		return b.quantityProduct(operator, left, right, span, operatorAt)
	case b.isPoint(typeOf(left)) || b.isPoint(typeOf(right)):
		return b.pointArithmetic(operator, left, right, span, operatorAt)
	}
	return nil
}

func (c *Checker) isPoint(t *types.Type) bool { return c.measureFacts(c.unitOf(t)).isPoint() }

// onCarriers applies an operator to the bare numbers, and gives the result the type t.
func (b *body) onCarriers(operator ast.Operator, left, right typed.Node, t *types.Type, span, operatorAt source.Span) typed.Node {
	result := b.arithmetic(operator, retype(b.scalar(left), t.Carrier()), retype(b.scalar(right), t.Carrier()), span, operatorAt)
	return b.finishOperation(result, t, operatorAt)
}

func (b *body) quantityProduct(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	l, r := typeOf(left), typeOf(right)
	lm, rm, carrier := b.unitOf(l), b.unitOf(r), l.Carrier()
	if r.Carrier() != carrier || lm == nil && l != carrier || rm == nil && r != carrier {
		return b.undefinedOperator(operator, operatorAt, left, right)
	}
	sign := 1
	if operator == ast.Divide {
		sign = -1
	}
	m := b.measureOf(append(lm.powers(1), rm.powers(sign)...)...)
	if !b.checkCompound(m, operatorAt) {
		return b.invalid(span, left, right)
	}
	if m != nil && m != lm && m != rm && m.named() == nil && slices.ContainsFunc(m.factors, func(f factor) bool { return f.category() == "currency" }) {
		b.warningf(diag.DerivedCurrency, operatorAt, "this derives the compound unit `%s` from a currency", m)
	}
	return b.onCarriers(operator, left, right, b.quantityType(carrier, m), span, operatorAt)
}

// pointArithmetic is `+` or `-` where a side is a point.
func (b *body) pointArithmetic(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	l, r := typeOf(left), typeOf(right)
	point := l
	if !b.isPoint(l) {
		point = r
	}
	difference := b.quantityType(point.Carrier(), b.differenceOf(b.unitOf(point)))
	isStep := func(t *types.Type) bool { return t == difference || b.convertsImplicitly(t, difference) }
	switch bothPoints := b.isPoint(l) && b.isPoint(r); {
	case bothPoints && operator == ast.Add:
		b.errorf(diag.IncompatibleUnits, operatorAt, "two points on a scale cannot be added").
			Helpf("add a difference: that of two points, or a linear unit of the same dimension")
		return b.invalid(span, left, right)
	case bothPoints && (l == r || b.convertsImplicitly(r, l)):
		return b.onCarriers(operator, left, b.inUnitOf(right, l), difference, span, operatorAt)
	case point == l && isStep(r):
		return b.onCarriers(operator, left, b.inUnitOf(right, difference), point, span, operatorAt)
	case operator == ast.Add && isStep(l):
		return b.onCarriers(operator, b.inUnitOf(left, difference), right, point, span, operatorAt)
	}
	return b.undefinedOperator(operator, operatorAt, left, right)
}

// labelledBits checks `bit[N](e)<u>`.
func (b *body) labelledBits(width ast.Expr, call *ast.Call, label *ast.Unit) typed.Node {
	bits, from := b.lowBits(width, call)
	m, ok := b.writtenMeasure(label)
	switch own := b.unitOf(from); {
	case !ok || isInvalid(bits):
		return b.invalid(label.Span, bits)
	case own != nil && own != m:
		return b.fail(diag.IncompatibleUnits, label.Span, "this value has the unit `%s`, and `bit[N]` never converts", own)
	}
	return retype(bits, b.quantityType(typeOf(bits), m))
}

// changesUnit reports whether a member of numbers would give a quantity another unit.
func changesUnit(member string) bool {
	return member == "SquareRoot" || member == "WrappingMultiply" || member == "SaturatingMultiply" || member == "MultiplyHigh"
}
