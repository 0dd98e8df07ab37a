package fold

import (
	"math"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// CoefficientType returns the integer type that holds the digits of a decimal type.
func CoefficientType(decimal *types.Type) *types.Type { return decimal.Fields()[0].Type }

// Decimal returns the constant with those parts.
func Decimal(coefficient *big.Int, scale int32) *typed.Value {
	return &typed.Value{Decimal: &typed.Decimal{Coefficient: coefficient, Scale: scale}}
}

// fitDecimal returns the value of t that equals a coefficient at a scale, and whose scale is nearest to the preferred one, or nil.
func fitDecimal(coefficient *big.Int, scale int64, t *types.Type, preferred int64) *typed.Value {
	wanted, limits := min(max(preferred, math.MinInt32), math.MaxInt32), CoefficientType(t)
	if coefficient.Sign() == 0 {
		return Decimal(coefficient, int32(wanted))
	}
	for !Fits(coefficient, limits) || scale > wanted {
		digits := int64(max(1, (coefficient.BitLen()-limits.Bits)/4))
		shorter, rest := new(big.Int).QuoRem(coefficient, powerOfTen(digits), new(big.Int))
		if rest.Sign() != 0 {
			break
		}
		coefficient, scale = shorter, scale-digits
	}
	for ; scale < wanted; scale++ {
		longer := new(big.Int).Mul(coefficient, big.NewInt(10))
		if !Fits(longer, limits) {
			break
		}
		coefficient = longer
	}
	if !Fits(coefficient, limits) || scale != int64(int32(scale)) {
		return nil
	}
	return Decimal(coefficient, int32(scale))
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
func mostDigits(value *big.Rat, t *types.Type, mode Rounding) *typed.Value {
	for scale := ampleScale(value); ; scale-- {
		if whole := mode.Whole(shiftedByTens(value, scale)); Fits(whole, CoefficientType(t)) {
			return Decimal(whole, int32(scale))
		}
	}
}

// roundedDecimal chooses between the two values of t around a fraction, which may differ in scale.
func roundedDecimal(value *big.Rat, t *types.Type, mode Rounding) *typed.Value {
	inner, outer := mostDigits(value, t, NoRounding), mostDigits(value, t, awayFromZero)
	least, limit := CoefficientType(t).Limits()
	if value.Sign() < 0 {
		limit = least
	}
	if last := Decimal(limit, inner.Decimal.Scale+1); compareDecimals(last.Decimal, inner.Decimal) == value.Sign() {
		inner = last
	}
	if mode.between(value, Fraction(inner), Fraction(outer), inner.Decimal.Coefficient.Bit(0) == 1) {
		return outer
	}
	return inner
}

// Decimals applies an arithmetic operator, whose divisor is not zero. The result is nil if the operation fails.
func Decimals(operator ast.Operator, left, right *typed.Value, t *types.Type) *typed.Value {
	l, r, result := Fraction(left), Fraction(right), new(big.Rat)
	preferred := max(Scale(left), Scale(right))
	switch operator {
	case ast.Add:
		result.Add(l, r)
	case ast.Subtract:
		result.Sub(l, r)
	case ast.Multiply:
		result, preferred = result.Mul(l, r), Scale(left)+Scale(right)
	case ast.Divide:
		result.Quo(l, r)
	default:
		result.Sub(l, result.Mul(r, result.SetInt(NoRounding.Whole(result.Quo(l, r)))))
	}
	if exact := exactDecimal(result, t, preferred); exact != nil || operator != ast.Divide {
		return exact
	}
	if rounded := mostDigits(result, t, NearestEven); rounded.Decimal.Scale >= 0 {
		return rounded
	}
	return nil
}

func compareDecimals(left, right *typed.Decimal) int {
	const widestGap = 40 // a wider one decides as this one does
	gap := min(max(int64(right.Scale)-int64(left.Scale), -widestGap), widestGap)
	return shiftedByTens(new(big.Rat).SetInt(left.Coefficient), gap).Cmp(new(big.Rat).SetInt(right.Coefficient))
}

// DecimalLiteral is nil if t cannot hold the number exactly.
func DecimalLiteral(number *ast.Number, negative bool, t *types.Type) *typed.Value {
	coefficient := number.Digits
	if negative {
		coefficient = new(big.Int).Neg(coefficient)
	}
	return fitDecimal(coefficient, -number.Exponent, t, -number.Exponent)
}

// NearestDecimal converts a fraction to a decimal type, exactly if it can.
func NearestDecimal(number *big.Rat, t *types.Type) *typed.Value {
	if exact := exactDecimal(number, t, 0); exact != nil {
		return exact
	}
	return mostDigits(number, t, NearestEven)
}
