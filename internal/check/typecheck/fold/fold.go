// Package fold computes with constants at compile time. Its results are those that the program would
// get at run time, on any host. It reports nothing: where an operation fails, the result is nil.
package fold

import (
	"math"
	"math/big"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The code points that are no runes.
const FirstSurrogate, LastSurrogate = 0xD800, 0xDFFF

// Fits reports whether an integer, char or rune type, or the carrier of a named one, has that value.
func Fits(value *big.Int, t *types.Type) bool {
	carrier := t.Carrier()
	if carrier.Stored() == nil {
		return true
	}
	if carrier.Kind == types.Rune && value.IsInt64() && value.Int64() >= FirstSurrogate && value.Int64() <= LastSurrogate {
		return false
	}
	low, high := carrier.Bounds()
	return value.Cmp(low) >= 0 && value.Cmp(high) <= 0
}

// Wrap reduces a number modulo the width of an integer type.
func Wrap(value *big.Int, t *types.Type) *big.Int {
	low, _ := t.Limits()
	result := new(big.Int).Sub(value, low)
	result.Mod(result, new(big.Int).Lsh(big.NewInt(1), uint(t.Bits)))
	return result.Add(result, low)
}

// Unary applies `+`, `-` or `~`. Only `~` needs the type.
func Unary(operator ast.Operator, operand *big.Int, t *types.Type) *big.Int {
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

// Integers gives the exact result. The divisor is not zero, and a count is small.
func Integers(operator ast.Operator, left, right *big.Int) *big.Int {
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

// NaN is the one NaN that folding gives, since hosts differ in theirs.
func NaN() float64 { return math.Float64frombits(0x7FF8 << 48) }

// Floats computes in binary64. Rounding that again to binary32 gives what binary32 arithmetic would.
func Floats(operator ast.Operator, left, right float64, bits int) float64 {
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
		return NaN()
	}
	return roundFloat(result, bits)
}

func roundFloat(value float64, bits int) float64 {
	if bits == 32 {
		return float64(float32(value))
	}
	return value
}

// Compare applies a comparison to two constants of one type.
func Compare(relation ast.Operator, left, right *typed.Value, t *types.Type) bool {
	switch {
	case left.Integer != nil:
		return Holds(relation, left.Integer.Cmp(right.Integer))
	case left.Decimal != nil:
		return Holds(relation, compareDecimals(left.Decimal, right.Decimal))
	case t.Is(types.String):
		return Holds(relation, strings.Compare(left.Text, right.Text))
	case math.IsNaN(left.Float) || math.IsNaN(right.Float):
		return relation == ast.NotEqual
	}
	return Holds(relation, big.NewFloat(left.Float).Cmp(big.NewFloat(right.Float)))
}

// Holds applies a comparison to the sign of a difference.
func Holds(relation ast.Operator, order int) bool {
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

// Bools applies `&&`, `||`, `==` or `!=`.
func Bools(operator ast.Operator, left, right bool) bool {
	switch operator {
	case ast.And:
		return left && right
	case ast.Or:
		return left || right
	default:
		return (left == right) == (operator == ast.Equal)
	}
}

// LowOnes returns 2^width - 1.
func LowOnes(width int) *big.Int {
	mask := new(big.Int).Lsh(big.NewInt(1), uint(width))
	return mask.Sub(mask, big.NewInt(1))
}

// Contains reports whether all values of a type that has a Stored form lie from low to high.
func Contains(low, high *big.Int, t *types.Type) bool {
	least, most := t.Bounds()
	return least.Cmp(low) >= 0 && most.Cmp(high) <= 0
}
