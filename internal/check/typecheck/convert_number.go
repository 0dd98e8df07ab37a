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

// scaling is what a change of unit does to a number.
type scaling struct{ times, plus *big.Rat }

func unscaled() scaling { return scaling{big.NewRat(1, 1), new(big.Rat)} }

func isOne(value *big.Rat) bool { return value.Cmp(big.NewRat(1, 1)) == 0 }

func (s scaling) isIdentity() bool { return isOne(s.times) && s.plus.Sign() == 0 }

func (s scaling) apply(value *big.Rat) *big.Rat {
	result := new(big.Rat).Mul(value, s.times)
	return result.Add(result, s.plus)
}

// numberConversion turns a number into one of a built-in type, rounding at most once.
type numberConversion struct {
	scaling
	value, mode typed.Node // the mode is nil if the conversion is exact
	from        *types.Type
	target      *types.Type // as it was written; the result has the type `to`
	to          *types.Type
	span        source.Span
}

func (b *body) numberConversion(node, mode typed.Node, t *types.Type, span source.Span) numberConversion {
	return numberConversion{
		scaling: unscaled(), value: b.scalar(node), mode: mode, from: typeOf(node), target: t, to: t.Carrier(), span: span,
	}
}

// rounding returns the mode, if that is known now.
func (c numberConversion) rounding() (fold.Rounding, bool) {
	if c.mode == nil {
		return fold.NoRounding, true
	}
	if how := constantOf(c.mode); how != nil {
		return fold.Rounding(typeOf(c.mode).Shape().Members[how.Integer.Int64()].Name), true
	}
	return fold.NoRounding, false
}

func (b *body) convertNumber(c numberConversion) typed.Node {
	from := c.from.Carrier()
	hasDecimal := from.Kind == types.Decimal || c.to.Kind == types.Decimal
	switch {
	case c.isIdentity() && from == c.to && c.mode == nil:
		b.provenCheck("ConversionError")
		return retype(c.value, c.to)
	case c.isIdentity() && c.mode == nil && from.Kind == types.Integer && c.to.Kind == types.Integer:
		return b.convertInteger(c.value, c.shown(), c.span)
	}
	if folded := b.foldConversion(c); folded != nil {
		return folded
	}
	switch {
	case !c.isIdentity():
		return b.rescale(c)
	case hasDecimal:
		return b.convertDecimal(c)
	case c.mode == nil:
		return b.convertFloat(c.value, c.shown(), c.span)
	}
	mayFail := c.to.Kind != types.Float || from.Kind == types.Float && from.Bits > c.to.Bits
	return b.conversionCall(c, mayFail, "_ConvertRounded", []*types.Type{c.to, from}, retype(c.value, from), c.mode)
}

// shown is the written type if that has the result's carrier, which a duration has not.
func (c numberConversion) shown() *types.Type {
	if c.target.Carrier() == c.to {
		return c.target
	}
	return c.to
}

// foldConversion converts a constant. It returns nil for what is left to run time.
func (b *body) foldConversion(c numberConversion) typed.Node {
	value := constantOf(c.value)
	mode, known := c.rounding()
	if value == nil || !known {
		return nil
	}
	exact := fold.Fraction(value)
	if d := value.Decimal; exact == nil && d != nil && c.to.Kind != types.Decimal {
		// No integer or float tells such scales apart.
		exact = fold.Fraction(fold.Decimal(d.Coefficient, min(max(d.Scale, -fold.WidestScale), fold.WidestScale)))
	}
	var result *typed.Value
	switch isFloat := c.from.Is(types.Float); {
	case isFloat && c.to.Kind == types.Float && (exact == nil || exact.Sign() == 0 && c.plus.Sign() == 0):
		result = &typed.Value{Float: fold.Floats(ast.Multiply, value.Float, float64(c.times.Sign()), c.to.Bits)}
	case exact != nil:
		result = fold.Number(c.apply(exact), c.to, mode, fold.Scale(value))
	case !isFloat:
		return nil
	}
	b.provenCheck("ConversionError")
	if result != nil {
		return constantNode(result, c.to, c.span)
	}
	id := diag.ConstantFailure
	if b.isDuration(c.target) {
		id = diag.InvalidDuration
	}
	if exact != nil && fold.Number(c.apply(exact), c.to, fold.NearestEven, 0) != nil && mode == fold.NoRounding {
		b.errorf(id, c.span, "`%s` cannot hold %s exactly", c.target, b.spellQuantity(value, c.from)).Helpf("to round it, pass a `RoundingMode` as well")
		return b.invalid(c.span)
	}
	return b.fail(id, c.span, "%s is out of the range of `%s`", b.spellQuantity(value, c.from), c.target)
}

// conversionCall gives the success of one of the core's conversions.
func (b *body) conversionCall(c numberConversion, mayFail bool, name string, typeArguments []*types.Type, arguments ...typed.Node) typed.Node {
	var warning *diag.Diagnostic
	if mayFail && constantOf(c.value) == nil {
		warning = b.missingTry(c.from, c.target, c.span)
	}
	return b.checkedResult(b.callCore(name, c.span, typeArguments, arguments...), typed.ReasonOverflow, warning)
}

func (b *body) optionalMode(c numberConversion) typed.Node {
	t := b.coreType("Option", b.coreType("RoundingMode"))
	if c.mode == nil {
		return none(t, c.span)
	}
	return some(t, c.mode)
}

// ignoringMode gives the result of a conversion that has nothing to round, and evaluates its mode all the same.
func (b *body) ignoringMode(c numberConversion, result typed.Node) typed.Node {
	if c.mode == nil {
		return result
	}
	b.provenCheck("ConversionError")
	declaration, held := b.hold(result)
	return sequence(c.span, []typed.Node{declaration, c.mode}, take(held))
}

// convertDecimal converts where at least one side is a decimal.
func (b *body) convertDecimal(c numberConversion) typed.Node {
	from := c.from.Carrier()
	pair := func(coefficient, scale typed.Node) typed.Node {
		return &typed.Struct{Base: at(c.span, c.to), Fields: []typed.FieldValue{
			{Index: 0, Value: intrinsic(typed.Cast, fold.CoefficientType(c.to), c.span, coefficient)}, {Index: 1, Value: scale},
		}}
	}
	if c.to.Kind == types.Decimal {
		switch low, high := fold.CoefficientType(c.to).Limits(); {
		case from.Kind == types.Integer && fold.Contains(low, high, c.from):
			b.exactConversion(c.value, c.to)
			return b.ignoringMode(c, pair(c.value, integer(0, b.Types.Int32, c.span)))
		case from.Kind == types.Decimal && from.Bits <= c.to.Bits:
			b.exactConversion(c.value, c.to)
			declaration, held := b.hold(c.value)
			return b.ignoringMode(c, sequence(c.span, []typed.Node{declaration}, pair(take(field(held, 0, c.span)), take(field(held, 1, c.span)))))
		}
	}
	mayFail := c.mode == nil || from.Kind != types.Integer
	return b.conversionCall(c, mayFail, "_ConvertDecimal", []*types.Type{c.to, from}, retype(c.value, from), b.optionalMode(c))
}

// rescale changes the unit at run time, by the cheapest means that is exact.
func (b *body) rescale(c numberConversion) typed.Node {
	from, span := c.from.Carrier(), c.span
	value := retype(c.value, from)
	if c.plus.Sign() == 0 && c.times.Sign() > 0 {
		if from.Kind == types.Integer && c.to.Kind == types.Integer {
			if scaled := b.rescaleInteger(c); scaled != nil {
				return scaled
			}
		}
		times, over := c.times.Num(), c.times.Denom()
		if mode, _ := c.rounding(); mode == fold.NearestEven && from == c.to && from.Kind == types.Float && (times.BitLen() == 1 || over.BitLen() == 1) {
			if t, o := fold.Float(new(big.Rat).SetInt(times), from.Bits, fold.NoRounding), fold.Float(new(big.Rat).SetInt(over), from.Bits, fold.NoRounding); t != nil && o != nil {
				return b.conversionCall(c, o.Float == 1, "_RescaleFloat", []*types.Type{from}, value, constantNode(t, from, span), constantNode(o, from, span))
			}
		}
	}
	over := new(big.Rat).Quo(new(big.Rat).SetInt(c.times.Denom()), new(big.Rat).SetInt(c.plus.Denom()))
	over.SetInt(new(big.Int).Mul(over.Num(), c.plus.Denom())) // the least common denominator
	arguments := []typed.Node{value}
	for _, term := range []*big.Rat{c.times, c.plus, big.NewRat(1, 1)} {
		whole := new(big.Rat).Mul(term, over).Num()
		if !fold.Fits(whole, b.Types.Integer(128, true)) {
			return b.fail(diag.IncompatibleUnits, span, "the factor between `%s` and `%s` has too many digits to be applied at run time", c.from, c.target)
		}
		arguments = append(arguments, bigInteger(whole, b.Types.Integer(128, true), span))
	}
	return b.conversionCall(c, true, "_Rescale", []*types.Type{c.to, from}, append(arguments, b.optionalMode(c))...)
}

// rescaleInteger applies a positive factor between integer types. It returns nil if the numbers are too wide for that.
func (b *body) rescaleInteger(c numberConversion) typed.Node {
	span, value := c.span, c.value
	low, high := c.to.Limits()
	within := func(limit *big.Int) *big.Int {
		return fold.NoRounding.Whole(new(big.Rat).Quo(new(big.Rat).SetInt(limit), c.times))
	}
	inRange := fold.Contains(within(low), within(high), c.from)
	if c.times.IsInt() {
		if inRange {
			b.provenCheck("ConversionError")
		} else {
			value = &typed.RequireWithin{Base: at(span, c.from), Operand: value, Low: within(low), High: within(high),
				Failure: b.conversionFailure("OutOfRange", c.from, c.target, span)}
		}
		factor := bigInteger(fold.Wrap(c.times.Num(), c.to), c.to, span)
		return b.ignoringMode(c, intrinsic(typed.WrappingMultiply, c.to, span, intrinsic(typed.Cast, c.to, span, value), factor))
	}
	least, most := c.from.Bounds()
	size := new(big.Int).Abs(least)
	if most.Cmp(size) > 0 {
		size.Set(most)
	}
	bits := max(size.Mul(size, c.times.Num()).BitLen(), c.times.Num().BitLen(), c.times.Denom().BitLen(), 32)
	if bits > 256 {
		return nil
	}
	wide, from := b.Types.Integer(bits, false), c.from.Carrier()
	return b.conversionCall(c, !inRange || c.mode == nil, "_RescaleInteger", []*types.Type{c.to, from, wide},
		retype(value, from), bigInteger(c.times.Num(), wide, span), bigInteger(c.times.Denom(), wide, span), b.optionalMode(c))
}
