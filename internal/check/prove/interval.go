package prove

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
)

// An interval is the integers from low to high. Its numbers are shared, and never changed.
type interval struct{ low, high *big.Int }

var zero, one, minusOne = big.NewInt(0), big.NewInt(1), big.NewInt(-1)

// widestShift is above every valid count.
const widestShift = 256

func point(n *big.Int) interval { return interval{n, n} }

func add(x, y *big.Int) *big.Int      { return new(big.Int).Add(x, y) }
func subtract(x, y *big.Int) *big.Int { return new(big.Int).Sub(x, y) }
func multiply(x, y *big.Int) *big.Int { return new(big.Int).Mul(x, y) }
func divide(x, y *big.Int) *big.Int   { return new(big.Int).Quo(x, y) }
func negate(x *big.Int) *big.Int      { return new(big.Int).Neg(x) }

func shiftLeft(x, y *big.Int) *big.Int  { return new(big.Int).Lsh(x, uint(y.Uint64())) }
func shiftRight(x, y *big.Int) *big.Int { return new(big.Int).Rsh(x, uint(y.Uint64())) }

func lesser(x, y *big.Int) *big.Int {
	if y.Cmp(x) < 0 {
		return y
	}
	return x
}

func greater(x, y *big.Int) *big.Int {
	if y.Cmp(x) > 0 {
		return y
	}
	return x
}

func (i interval) isEmpty() bool { return i.low.Cmp(i.high) > 0 }
func (i interval) isPoint() bool { return i.low.Cmp(i.high) == 0 }

func (i interval) has(n *big.Int) bool { return i.low.Cmp(n) <= 0 && n.Cmp(i.high) <= 0 }

func (i interval) within(outer interval) bool { return outer.has(i.low) && outer.has(i.high) }

func (i interval) hull(other interval) interval {
	return interval{lesser(i.low, other.low), greater(i.high, other.high)}
}

func (i interval) meet(other interval) interval {
	return interval{greater(i.low, other.low), lesser(i.high, other.high)}
}

// without leaves out n if it is at an end.
func (i interval) without(n *big.Int) interval {
	if i.low.Cmp(n) == 0 {
		i.low = add(n, one)
	} else if i.high.Cmp(n) == 0 {
		i.high = subtract(n, one)
	}
	return i
}

// corners applies an operation that is monotonic in each operand.
func corners(x, y interval, apply func(x, y *big.Int) *big.Int) interval {
	return point(apply(x.low, y.low)).hull(point(apply(x.low, y.high))).
		hull(point(apply(x.high, y.low))).hull(point(apply(x.high, y.high)))
}

// arithmetic bounds the exact results of an operator, for the operands on which it is defined.
func arithmetic(operator ast.Operator, x, y interval) (result interval, known bool) {
	switch operator {
	case ast.Add:
		return interval{add(x.low, y.low), add(x.high, y.high)}, true
	case ast.Subtract:
		return interval{subtract(x.low, y.high), subtract(x.high, y.low)}, true
	case ast.Multiply:
		return corners(x, y, multiply), true
	case ast.Divide:
		return quotients(x, y)
	case ast.Remainder:
		most := subtract(greater(y.high, negate(y.low)), one)
		return x.hull(point(zero)).meet(interval{negate(most), most}), most.Sign() >= 0
	case ast.ShiftLeft, ast.ShiftRight:
		y = y.meet(interval{zero, big.NewInt(widestShift)})
		if y.isEmpty() {
			return result, false
		}
		if operator == ast.ShiftLeft {
			return corners(x, y, shiftLeft), true
		}
		return corners(x, y, shiftRight), true
	case ast.BitAnd:
		return masked(x, y)
	case ast.BitOr, ast.BitXor:
		above := new(big.Int).Lsh(one, uint(max(x.high.BitLen(), y.high.BitLen())))
		return interval{zero, subtract(above, one)}, x.low.Sign() >= 0 && y.low.Sign() >= 0
	default:
		return result, false
	}
}

func quotients(x, y interval) (result interval, known bool) {
	for _, side := range [...]interval{{y.low, lesser(y.high, minusOne)}, {greater(y.low, one), y.high}} {
		if side.isEmpty() {
			continue
		}
		part := corners(x, side, divide)
		if known {
			part = part.hull(result)
		}
		result, known = part, true
	}
	return result, known
}

func masked(x, y interval) (result interval, known bool) {
	switch {
	case x.low.Sign() >= 0 && y.low.Sign() >= 0:
		return interval{zero, lesser(x.high, y.high)}, true
	case x.low.Sign() >= 0:
		return interval{zero, x.high}, true
	default:
		return interval{zero, y.high}, y.low.Sign() >= 0
	}
}
