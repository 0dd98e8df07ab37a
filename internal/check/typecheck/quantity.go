package typecheck

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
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
		if want = referentOrSelf(want); want.Is(types.Invalid) {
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
	exact := exactValue(literal.number)
	if literal.negative {
		exact.Neg(exact)
	}
	if value := numberFrom(exact, carrier, noRounding, 0); value != nil {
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
		return spellValue(value, t) + m.String()
	}
	return spellValue(value, t)
}

// scalingBetween maps a number in one unit to the same amount in another.
func scalingBetween(from, to *unitFacts) scaling {
	plus := new(big.Rat).Sub(from.offset, to.offset)
	return scaling{new(big.Rat).Quo(from.scale, to.scale), plus.Quo(plus, to.scale)}
}

// explicitProblem says why no conversion leads from one unit to a different one, whatever their Kinds. It is "" if one does.
func (c *Checker) explicitProblem(from, to *measure) string {
	f, t := c.measureFacts(from), c.measureFacts(to)
	isAbsolute := func(point, other *unitFacts) bool {
		return point.origin == c.legacyTag("UnitOrigin", "AbsoluteZero") && !other.isPoint() && !other.isDerived
	}
	switch {
	case f.isLogarithmic() || t.isLogarithmic():
		return "converting logarithmic units is not implemented yet"
	case f.isUnknown:
		return fmt.Sprintf("`%s` has no `Dimension`", from)
	case t.isUnknown:
		return fmt.Sprintf("`%s` has no `Dimension`", to)
	case maps.Equal(f.dimension, t.dimension):
	case f.dimension.spell(false) == t.dimension.spell(false):
		return "their axes belong to different modules, and sharing an axis is not implemented yet"
	default:
		return fmt.Sprintf("`%s` has the dimension %s, and `%s` has %s", from, f.dimension.spell(false), to, t.dimension.spell(false))
	}
	if f.origin != t.origin && !isAbsolute(f, t) && !isAbsolute(t, f) {
		return fmt.Sprintf("`%s` and `%s` do not have the same `Origin`", from, to)
	}
	return ""
}

// implicitProblem says why a different unit does not convert by itself, even where that would be exact. It is "" if it does.
func (c *Checker) implicitProblem(from, to *measure) string {
	f, t := c.measureFacts(from), c.measureFacts(to)
	switch problem := c.explicitProblem(from, to); {
	case problem != "":
		return problem
	case f.origin != t.origin || f.tags["Transform"].name() == "Affine" || t.tags["Transform"].name() == "Affine" || f.offset.Sign() != 0 || t.offset.Sign() != 0:
		return "only linear units convert by themselves"
	case f.isDerived || t.isDerived:
		return ""
	case f.kind.enum == nil || t.kind.enum == nil:
		return "named units convert by themselves only if both declare one `Kind`"
	case f.kind != t.kind:
		return fmt.Sprintf("`%s` is of the Kind `%s`, and `%s` of `%s`", from, f.kind.name(), to, t.kind.name())
	}
	return ""
}

// convertsImplicitly reports whether a quantity goes to another unit by itself, where that is exact.
func (c *Checker) convertsImplicitly(from, to *types.Type) bool {
	return c.isQuantity(from) && c.isQuantity(to) && from.Carrier() == to.Carrier() && c.implicitProblem(c.unitOf(from), c.unitOf(to)) == ""
}

// explainUnits adds to a mismatch of two types what their units have to do with it. It reports whether they have.
func (c *Checker) explainUnits(d *diag.Diagnostic, from, to *types.Type) bool {
	f, t := c.unitOf(from), c.unitOf(to)
	switch {
	case c.isDuration(to) && isNumber(from) && f == nil:
		d.Helpf("a duration needs a unit, as in `20<ms>`")
	case c.isDuration(to) && f != nil && c.durationProblem(from) == "":
		d.Helpf("only a literal converts by itself: write `duration(...)`")
	case f == nil && t == nil || !isNumber(from) || !isNumber(to):
		return false
	case f == t:
		d.Helpf("nothing converts by itself: write `%s(...)`", to)
	case f == nil:
		d.Helpf("only a literal takes a unit by itself: write `%s(...)`", to)
	case t == nil:
		d.Helpf("drop the unit with `%s(...)`", to)
	case c.explicitProblem(f, t) != "":
		d.Note("%s", c.explicitProblem(f, t))
		if u := t.named(); u != nil && u.category() == "currency" {
			d.Helpf("change currency at a rate: `%s(amount, rate)`", t)
		}
	default:
		if problem := c.implicitProblem(f, t); problem != "" {
			d.Note("%s", problem)
		}
		d.Helpf("convert it with `%s(...)`", to)
	}
	return true
}

// changeUnit is the implicit conversion between two quantities for which convertsImplicitly holds.
func (b *body) changeUnit(node typed.Node, t *types.Type) typed.Node {
	from, carrier, span := typeOf(node), t.Carrier(), spanOf(node)
	times := scalingBetween(b.measureFacts(b.unitOf(from)), b.measureFacts(b.unitOf(t))).times
	value := retype(b.scalar(node), carrier)
	if isOne(times) {
		return retype(value, t)
	}
	var factor *typed.Value
	if carrier.Kind != types.Float {
		factor = numberFrom(times, carrier, noRounding, 0)
	}
	known := constantOf(value)
	switch {
	case known != nil && (factor == nil || carrier.Kind == types.Integer):
		c := b.numberConversion(retype(value, from), nil, t, span)
		c.times = times
		if folded := b.foldConversion(c); folded != nil && isInvalid(folded) {
			return folded
		} else if folded != nil {
			return retype(folded, t)
		}
	case factor != nil:
		return retype(b.arithmetic(ast.Multiply, value, constantNode(factor, carrier, span), span, span), t)
	}
	b.errorf(diag.IncompatibleUnits, span, "`%s` does not become `%s` by itself: the factor %s is not exact for every value", from, t, times.RatString()).
		Helpf("write `%s(...)`, with a `RoundingMode` if it may round", t)
	return b.invalidOf(t, span, value)
}

// inUnitOf converts an operand to the other's unit if that can be implicit, and otherwise leaves it.
func (b *body) inUnitOf(node typed.Node, t *types.Type) typed.Node {
	if typeOf(node) != t && b.convertsImplicitly(typeOf(node), t) {
		return b.changeUnit(node, t)
	}
	return node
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

func isScaling(operator ast.Operator) bool { return operator == ast.Multiply || operator == ast.Divide }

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
	case isScaling(operator):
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
	bits, from := b.lowBitsOf(width, call)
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
