package typecheck

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Constants of every number type are folded as exact fractions, to the results that the core's functions give.

// rounding is spelled as the member of the core's RoundingMode.
type rounding string

const (
	noRounding          rounding = ""
	nearestEven         rounding = "NearestEven"
	nearestAwayFromZero rounding = "NearestAwayFromZero"
	awayFromZero        rounding = "AwayFromZero"
	towardCeiling       rounding = "Ceil"
	towardFloor         rounding = "Floor"
)

// widestScale is the largest scale, of either sign, whose power of ten is worth computing.
const widestScale = 5000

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

// fractionOf returns a number's exact value. It is nil for NaN, an infinity and a scale beyond widestScale.
func fractionOf(value *typed.Value) *big.Rat {
	switch d := value.Decimal; {
	case value.Integer != nil:
		return new(big.Rat).SetInt(value.Integer)
	case d == nil:
		return new(big.Rat).SetFloat64(value.Float)
	case d.Scale < -widestScale || d.Scale > widestScale:
		return nil
	default:
		return shiftedByTens(new(big.Rat).SetInt(d.Coefficient), -int64(d.Scale))
	}
}

func scaleOf(value *typed.Value) int64 {
	if value.Decimal == nil {
		return 0
	}
	return int64(value.Decimal.Scale)
}

// binaryWidth is less than one off the base-two logarithm of a fraction's size.
func binaryWidth(value *big.Rat) int { return value.Num().BitLen() - value.Denom().BitLen() }

// between chooses one of the two numbers around a value, given in order of size.
func (mode rounding) between(value, inner, outer *big.Rat, innerIsOdd bool) (isOuter bool) {
	near, far := new(big.Rat).Sub(value, inner), new(big.Rat).Sub(outer, value)
	if near.Sign() == 0 {
		return false
	}
	switch order := near.Abs(near).Cmp(far.Abs(far)); mode {
	case nearestEven:
		return order > 0 || order == 0 && innerIsOdd
	case nearestAwayFromZero:
		return order >= 0
	case towardCeiling, towardFloor:
		return (value.Sign() < 0) == (mode == towardFloor)
	}
	return mode == awayFromZero
}

func (mode rounding) whole(value *big.Rat) *big.Int {
	inner := new(big.Int).Quo(value.Num(), value.Denom())
	outer := new(big.Int).Add(inner, big.NewInt(int64(value.Sign())))
	if mode.between(value, new(big.Rat).SetInt(inner), new(big.Rat).SetInt(outer), inner.Bit(0) == 1) {
		return outer
	}
	return inner
}

// numberFrom converts a fraction to a built-in number type; it is nil if that fails.
// A decimal takes the scale nearest to the preferred one.
func numberFrom(value *big.Rat, t *types.Type, mode rounding, preferred int64) *typed.Value {
	switch t.Kind {
	case types.Integer:
		if whole := mode.whole(value); fits(whole, t) && (mode != noRounding || value.IsInt()) {
			return &typed.Value{Integer: whole}
		}
		return nil
	case types.Float:
		return floatFrom(value, t.Bits, mode)
	default:
		if exact := exactDecimal(value, t, preferred); exact != nil || mode == noRounding {
			return exact
		}
		return roundedDecimal(value, t, mode)
	}
}

func floatFrom(value *big.Rat, bits int, mode rounding) *typed.Value {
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
		if noRounding.whole(mantissa).BitLen() > precision {
			continue
		}
		size := math.Abs(float64(mode.whole(mantissa).Int64()))
		result := roundFloat(math.Ldexp(math.Copysign(size, float64(value.Sign())), exponent), bits)
		if math.IsInf(result, 0) || mode == noRounding && !mantissa.IsInt() {
			return nil
		}
		return &typed.Value{Float: result}
	}
}

func coefficientType(decimal *types.Type) *types.Type { return decimal.Fields()[0].Type }

func decimalValue(coefficient *big.Int, scale int32) *typed.Value {
	return &typed.Value{Decimal: &typed.Decimal{Coefficient: coefficient, Scale: scale}}
}

// fitDecimal returns the value of t that equals a coefficient at a scale, and whose scale is nearest to the preferred one, or nil.
func fitDecimal(coefficient *big.Int, scale int64, t *types.Type, preferred int64) *typed.Value {
	wanted, limits := min(max(preferred, math.MinInt32), math.MaxInt32), coefficientType(t)
	if coefficient.Sign() == 0 {
		return decimalValue(coefficient, int32(wanted))
	}
	for !fits(coefficient, limits) || scale > wanted {
		digits := int64(max(1, (coefficient.BitLen()-limits.Bits)/4))
		shorter, rest := new(big.Int).QuoRem(coefficient, powerOfTen(digits), new(big.Int))
		if rest.Sign() != 0 {
			break
		}
		coefficient, scale = shorter, scale-digits
	}
	for ; scale < wanted; scale++ {
		longer := new(big.Int).Mul(coefficient, big.NewInt(10))
		if !fits(longer, limits) {
			break
		}
		coefficient = longer
	}
	if !fits(coefficient, limits) || scale != int64(int32(scale)) {
		return nil
	}
	return decimalValue(coefficient, int32(scale))
}

// ampleScale is a scale at which a fraction has more digits than any decimal.
func ampleScale(value *big.Rat) int64 { return int64(145-binaryWidth(value)) * 30103 / 100000 }

func exactDecimal(value *big.Rat, t *types.Type, preferred int64) *typed.Value {
	scale := ampleScale(value)
	if digits := shiftedByTens(value, scale); digits.IsInt() {
		return fitDecimal(digits.Num(), scale, t, preferred)
	}
	return nil
}

// mostDigits rounds a fraction at the largest scale at which the result fits t.
func mostDigits(value *big.Rat, t *types.Type, mode rounding) *typed.Value {
	for scale := ampleScale(value); ; scale-- {
		if whole := mode.whole(shiftedByTens(value, scale)); fits(whole, coefficientType(t)) {
			return decimalValue(whole, int32(scale))
		}
	}
}

// roundedDecimal chooses between the two values of t around a fraction, which may differ in scale.
func roundedDecimal(value *big.Rat, t *types.Type, mode rounding) *typed.Value {
	inner, outer := mostDigits(value, t, noRounding), mostDigits(value, t, awayFromZero)
	least, limit := coefficientType(t).Limits()
	if value.Sign() < 0 {
		limit = least
	}
	if last := decimalValue(limit, inner.Decimal.Scale+1); compareDecimals(last.Decimal, inner.Decimal) == value.Sign() {
		inner = last
	}
	if mode.between(value, fractionOf(inner), fractionOf(outer), inner.Decimal.Coefficient.Bit(0) == 1) {
		return outer
	}
	return inner
}

// foldDecimals applies an arithmetic operator, whose divisor is not zero. The result is nil if the operation fails.
func foldDecimals(operator ast.Operator, left, right *typed.Value, t *types.Type) *typed.Value {
	l, r, result := fractionOf(left), fractionOf(right), new(big.Rat)
	preferred := max(scaleOf(left), scaleOf(right))
	switch operator {
	case ast.Add:
		result.Add(l, r)
	case ast.Subtract:
		result.Sub(l, r)
	case ast.Multiply:
		result, preferred = result.Mul(l, r), scaleOf(left)+scaleOf(right)
	case ast.Divide:
		result.Quo(l, r)
	default:
		result.Sub(l, result.Mul(r, result.SetInt(noRounding.whole(result.Quo(l, r)))))
	}
	if exact := exactDecimal(result, t, preferred); exact != nil || operator != ast.Divide {
		return exact
	}
	if rounded := mostDigits(result, t, nearestEven); rounded.Decimal.Scale >= 0 {
		return rounded
	}
	return nil
}

func compareDecimals(left, right *typed.Decimal) int {
	const mostDigits = 40 // a wider gap decides as this one does
	gap := min(max(int64(right.Scale)-int64(left.Scale), -mostDigits), mostDigits)
	return shiftedByTens(new(big.Rat).SetInt(left.Coefficient), gap).Cmp(new(big.Rat).SetInt(right.Coefficient))
}

// spellDecimal gives the default text.
func spellDecimal(d *typed.Decimal) string {
	digits, negative := strings.CutPrefix(d.Coefficient.String(), "-")
	fraction, suffix := int(d.Scale), ""
	if exponent := int64(len(digits)) - 1 - int64(d.Scale); d.Scale < 0 || exponent < -6 {
		if fraction, suffix = len(digits)-1, "E"; exponent >= 0 {
			suffix = "E+"
		}
		suffix += strconv.FormatInt(exponent, 10)
	}
	if digits = strings.Repeat("0", max(0, fraction+1-len(digits))) + digits; fraction > 0 {
		digits = digits[:len(digits)-fraction] + "." + digits[len(digits)-fraction:]
	}
	if negative {
		digits = "-" + digits
	}
	return digits + suffix
}
