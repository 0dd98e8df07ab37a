package fold

import (
	"math"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Constants of every number type are folded as exact fractions, to the results that the core's functions give.

// Rounding is spelled as the member of the core's RoundingMode.
type Rounding string

// The modes. With NoRounding, a conversion that is not exact fails, and Whole cuts toward zero.
const (
	NoRounding          Rounding = ""
	NearestEven         Rounding = "NearestEven"
	nearestAwayFromZero Rounding = "NearestAwayFromZero"
	awayFromZero        Rounding = "AwayFromZero"
	towardCeiling       Rounding = "Ceil"
	towardFloor         Rounding = "Floor"
)

// WidestScale is the largest scale, of either sign, whose power of ten is worth computing.
const WidestScale = 5000

func powerOfTen(exponent int64) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(exponent), nil)
}

// shiftedByTens returns value times ten to the exponent.
func shiftedByTens(value *big.Rat, exponent int64) *big.Rat {
	if exponent < 0 {
		return new(big.Rat).Quo(value, new(big.Rat).SetInt(powerOfTen(-exponent)))
	}
	return new(big.Rat).Mul(value, new(big.Rat).SetInt(powerOfTen(exponent)))
}

// Fraction returns a number's exact value. It is nil for NaN, an infinity and a scale beyond WidestScale.
func Fraction(value *typed.Value) *big.Rat {
	switch d := value.Decimal; {
	case value.Integer != nil:
		return new(big.Rat).SetInt(value.Integer)
	case d == nil:
		return new(big.Rat).SetFloat64(value.Float)
	case d.Scale < -WidestScale || d.Scale > WidestScale:
		return nil
	default:
		return shiftedByTens(new(big.Rat).SetInt(d.Coefficient), -int64(d.Scale))
	}
}

// Scale returns the scale of a decimal, and 0 for any other number.
func Scale(value *typed.Value) int64 {
	if value.Decimal == nil {
		return 0
	}
	return int64(value.Decimal.Scale)
}

// binaryWidth is less than one off the base-two logarithm of a fraction's size.
func binaryWidth(value *big.Rat) int { return value.Num().BitLen() - value.Denom().BitLen() }

// between chooses one of the two numbers around a value, given in order of size.
func (mode Rounding) between(value, inner, outer *big.Rat, innerIsOdd bool) (isOuter bool) {
	near, far := new(big.Rat).Sub(value, inner), new(big.Rat).Sub(outer, value)
	if near.Sign() == 0 {
		return false
	}
	switch order := near.Abs(near).Cmp(far.Abs(far)); mode {
	case NearestEven:
		return order > 0 || order == 0 && innerIsOdd
	case nearestAwayFromZero:
		return order >= 0
	case towardCeiling, towardFloor:
		return (value.Sign() < 0) == (mode == towardFloor)
	}
	return mode == awayFromZero
}

// Whole rounds a fraction to an integer.
func (mode Rounding) Whole(value *big.Rat) *big.Int {
	inner := new(big.Int).Quo(value.Num(), value.Denom())
	outer := new(big.Int).Add(inner, big.NewInt(int64(value.Sign())))
	if mode.between(value, new(big.Rat).SetInt(inner), new(big.Rat).SetInt(outer), inner.Bit(0) == 1) {
		return outer
	}
	return inner
}

// Number converts a fraction to a built-in number type; it is nil if that fails.
// A decimal takes the scale nearest to the preferred one.
func Number(value *big.Rat, t *types.Type, mode Rounding, preferred int64) *typed.Value {
	switch t.Kind {
	case types.Integer:
		if whole := mode.Whole(value); Fits(whole, t) && (mode != NoRounding || value.IsInt()) {
			return &typed.Value{Integer: whole}
		}
		return nil
	case types.Float:
		return Float(value, t.Bits, mode)
	default:
		if exact := exactDecimal(value, t, preferred); exact != nil || mode == NoRounding {
			return exact
		}
		return roundedDecimal(value, t, mode)
	}
}

// Float converts a fraction to a float of that width; it is nil if that fails.
func Float(value *big.Rat, bits int, mode Rounding) *typed.Value {
	precision, least := 53, -1074
	if bits == 32 {
		precision, least = 24, -149
	}
	for exponent := max(binaryWidth(value)-precision, least); ; exponent++ {
		unit := new(big.Rat).SetInt(new(big.Int).Lsh(big.NewInt(1), uint(max(exponent, -exponent))))
		if exponent > 0 {
			unit.Inv(unit)
		}
		mantissa := unit.Mul(unit, value)
		if NoRounding.Whole(mantissa).BitLen() > precision {
			continue
		}
		size := math.Abs(float64(mode.Whole(mantissa).Int64()))
		result := roundFloat(math.Ldexp(math.Copysign(size, float64(value.Sign())), exponent), bits)
		if math.IsInf(result, 0) || mode == NoRounding && !mantissa.IsInt() {
			return nil
		}
		return &typed.Value{Float: result}
	}
}

// Literal returns a number as a fraction. An absurd exponent is limited to one that is still far out of every range.
func Literal(number *ast.Number) *big.Rat {
	digits := int64(number.Digits.BitLen()/3 + 1)
	return shiftedByTens(new(big.Rat).SetInt(number.Digits), min(max(number.Exponent, -digits-1000), 1000))
}
