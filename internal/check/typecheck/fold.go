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

func isArithmetic(operator ast.Operator) bool {
	return operator >= ast.Add && operator <= ast.BitXor && operator != ast.MatrixProduct
}

func isShift(operator ast.Operator) bool {
	return operator == ast.ShiftLeft || operator == ast.ShiftRight
}
func isDivision(operator ast.Operator) bool {
	return operator == ast.Divide || operator == ast.Remainder
}
func isBitwise(operator ast.Operator) bool  { return operator >= ast.BitAnd && operator <= ast.BitXor }
func isEquality(operator ast.Operator) bool { return operator == ast.Equal || operator == ast.NotEqual }

const firstSurrogate, lastSurrogate = 0xD800, 0xDFFF

// fits reports whether an integer, char or rune type, or the carrier of a named one, has that value.
func fits(value *big.Int, t *types.Type) bool {
	carrier := t.Carrier()
	if carrier.Stored() == nil {
		return true
	}
	if carrier.Kind == types.Rune && value.IsInt64() && value.Int64() >= firstSurrogate && value.Int64() <= lastSurrogate {
		return false
	}
	low, high := carrier.Bounds()
	return value.Cmp(low) >= 0 && value.Cmp(high) <= 0
}

// wrap reduces a number modulo the width of an integer type.
func wrap(value *big.Int, t *types.Type) *big.Int {
	low, _ := t.Limits()
	result := new(big.Int).Sub(value, low)
	result.Mod(result, new(big.Int).Lsh(big.NewInt(1), uint(t.Bits)))
	return result.Add(result, low)
}

func foldUnary(operator ast.Operator, operand *big.Int, t *types.Type) *big.Int {
	switch {
	case operator == ast.Add:
		return operand
	case operator == ast.Subtract:
		return new(big.Int).Neg(operand)
	case t.Signed:
		return new(big.Int).Not(operand)
	}
	_, high := t.Limits()
	return new(big.Int).Sub(high, operand)
}

// foldIntegers gives the exact result. The divisor is not zero, and a count is small.
func foldIntegers(operator ast.Operator, left, right *big.Int) *big.Int {
	result := new(big.Int)
	switch operator {
	case ast.Add:
		return result.Add(left, right)
	case ast.Subtract:
		return result.Sub(left, right)
	case ast.Multiply:
		return result.Mul(left, right)
	case ast.Divide:
		return result.Quo(left, right)
	case ast.Remainder:
		return result.Rem(left, right)
	case ast.ShiftLeft:
		return result.Lsh(left, uint(right.Int64()))
	case ast.ShiftRight:
		return result.Rsh(left, uint(right.Int64()))
	case ast.BitAnd:
		return result.And(left, right)
	case ast.BitOr:
		return result.Or(left, right)
	default:
		return result.Xor(left, right)
	}
}

// quietNaN is the one NaN that folding gives, since hosts differ in theirs.
func quietNaN() float64 { return math.Float64frombits(0x7FF8 << 48) }

// foldFloats computes in binary64. Rounding that again to binary32 gives what binary32 arithmetic would.
func foldFloats(operator ast.Operator, left, right float64, bits int) float64 {
	var result float64
	switch operator {
	case ast.Add:
		result = left + right
	case ast.Subtract:
		result = left - right
	case ast.Multiply:
		result = left * right
	case ast.Divide:
		result = left / right
	default:
		result = math.Mod(left, right)
	}
	if math.IsNaN(result) {
		return quietNaN()
	}
	return roundFloat(result, bits)
}

func roundFloat(value float64, bits int) float64 {
	if bits == 32 {
		return float64(float32(value))
	}
	return value
}

func compareValues(relation ast.Operator, left, right *typed.Value, t *types.Type) bool {
	switch {
	case left.Integer != nil:
		return holdsRelation(relation, left.Integer.Cmp(right.Integer))
	case left.Decimal != nil:
		return holdsRelation(relation, compareDecimals(left.Decimal, right.Decimal))
	case t.Is(types.String):
		return holdsRelation(relation, strings.Compare(left.Text, right.Text))
	case math.IsNaN(left.Float) || math.IsNaN(right.Float):
		return relation == ast.NotEqual
	}
	return holdsRelation(relation, big.NewFloat(left.Float).Cmp(big.NewFloat(right.Float)))
}

// holdsRelation applies a comparison to the sign of a difference.
func holdsRelation(relation ast.Operator, order int) bool {
	switch relation {
	case ast.Equal:
		return order == 0
	case ast.NotEqual:
		return order != 0
	case ast.Less:
		return order < 0
	case ast.LessEqual:
		return order <= 0
	case ast.Greater:
		return order > 0
	default:
		return order >= 0
	}
}

func spellValue(value *typed.Value, t *types.Type) string {
	switch {
	case value.Integer != nil:
		return value.Integer.String()
	case value.Decimal != nil:
		return spellDecimal(value.Decimal)
	case t.Is(types.String):
		return strconv.Quote(value.Text)
	}
	return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(value.Float, 'g', -1, t.Carrier().Bits), "+"), "Inf", "Infinity", 1)
}

// valueKey is the same text for constants that are `==`.
func valueKey(value *typed.Value, t *types.Type) string {
	switch d := value.Decimal; {
	case d != nil:
		value = fitDecimal(d.Coefficient, int64(d.Scale), t.Carrier(), math.MinInt32)
	case t.Is(types.Float) && value.Float == 0:
		return "0"
	}
	return spellValue(value, t)
}
