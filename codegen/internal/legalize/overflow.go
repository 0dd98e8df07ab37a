package legalize

import (
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// checkedOps describes checked arithmetic.
var checkedOps = [ssa.OpCount]struct {
	wrapping, overflows, pair ssa.Op
	signed                    bool
}{
	ssa.OpAddCheckedS: {ssa.OpAdd, ssa.OpAddOverflowsS, ssa.OpAddPairCheckedS, true},
	ssa.OpAddCheckedU: {ssa.OpAdd, ssa.OpAddOverflowsU, ssa.OpAddPairCheckedU, false},
	ssa.OpSubCheckedS: {ssa.OpSub, ssa.OpSubOverflowsS, ssa.OpSubPairCheckedS, true},
	ssa.OpSubCheckedU: {ssa.OpSub, ssa.OpSubOverflowsU, ssa.OpSubPairCheckedU, false},
	ssa.OpMulCheckedS: {ssa.OpMul, ssa.OpMulOverflowsS, ssa.OpInvalid, true},
	ssa.OpMulCheckedU: {ssa.OpMul, ssa.OpMulOverflowsU, ssa.OpInvalid, false},
}

func isOverflowTest(op ssa.Op) bool { return op >= ssa.OpAddOverflowsS && op <= ssa.OpMulOverflowsU }

func (l *legalizer) checked(op ssa.Op, x, y ssa.Value, reason int64) ssa.Value {
	t, info := l.typeOf(x), checkedOps[op]
	if l.isWide(x) && l.rules.selects(info.pair, halfOf(t)) {
		return l.join(l.addPair(info.pair, halfOf(t), reason, l.words(nil, x, y)...))
	}
	if op == ssa.OpSubCheckedU && !isNarrow(t) && !l.rules.selects(info.overflows, t) {
		// With the test first, the difference can take the register of x.
		l.refuse(l.binary(ssa.OpLessU, x, y), reason)
		return l.binary(ssa.OpSub, x, y)
	}
	result, overflows := l.overflowing(op, x, y)
	l.refuse(overflows, reason)
	if isNarrow(t) && !l.rules.selects(info.overflows, t) {
		// Past the check, the exact result that was truncated is known to fit.
		l.values[result].extension = pick(info.signed, signBits, zeroBits)
	}
	return result
}

// refuse adds a check that a condition is false.
func (l *legalizer) refuse(condition ssa.Value, reason int64) {
	if passes := l.unary(ssa.OpNot, condition); !l.is(passes, 1) {
		l.add(ssa.Instr{Op: ssa.OpCheck, Aux: reason}, passes)
	}
}

// overflowing returns the wrapped result of checked arithmetic, and whether that is not the exact one.
func (l *legalizer) overflowing(op ssa.Op, x, y ssa.Value) (result, overflows ssa.Value) {
	t, info := l.typeOf(x), checkedOps[op]
	if _, known := l.known(x); known && info.wrapping != ssa.OpSub {
		x, y = y, x
	}
	switch {
	case l.rules.selects(info.overflows, t):
		return l.binary(info.wrapping, x, y), l.binary(info.overflows, x, y)
	case isNarrow(t):
		upper := pick(info.signed, signBits, zeroBits)
		exact := l.binary(info.wrapping, l.widen(x, upper), l.widen(y, upper))
		result = l.narrow(t, exact, anyBits)
		return result, l.binary(ssa.OpNe, l.widen(result, upper), exact)
	case info.wrapping == ssa.OpMul:
		return l.overflowingProduct(x, y, info.signed)
	}
	result = l.binary(info.wrapping, x, y)
	adding := info.wrapping == ssa.OpAdd
	if !info.signed {
		return result, l.binary(ssa.OpLessU, pick(adding, result, x), y)
	}
	// Without overflow, after is less than before exactly if y is negative.
	before, after := pick(adding, x, result), pick(adding, result, x)
	if n, known := l.known(y); known {
		for l.isWide(before) { // an overflow changes the sign, so the top words show it
			before, after = l.values[before].high, l.values[after].high
		}
		return result, l.binary(ssa.OpLessS, pick(n < 0, before, after), pick(n < 0, after, before))
	}
	if !l.isWide(x) {
		return result, l.binary(ssa.OpNe, l.binary(ssa.OpLessS, after, before), l.with(ssa.OpLessS, y, 0))
	}
	// The result's sign differs from that of x, though the sign of y should not have let it.
	flipped, other := l.binary(ssa.OpXor, result, x), l.binary(ssa.OpXor, after, y)
	return result, l.with(ssa.OpLessS, l.binary(ssa.OpAnd, flipped, other), 0)
}

func (l *legalizer) overflowingProduct(x, y ssa.Value, signed bool) (result, overflows ssa.Value) {
	if signed && l.isWide(x) && l.isSignExtended(x) && l.isSignExtended(y) {
		return l.binary(ssa.OpMul, x, y), l.constant(ssa.I1, 0)
	}
	if n, known := l.known(y); known && n > 1 && n&(n-1) == 0 {
		count := int64(bits.TrailingZeros64(uint64(n)))
		result = l.with(ssa.OpShl, x, count)
		if signed {
			return result, l.binary(ssa.OpNe, l.with(ssa.OpShrS, result, count), x)
		}
		return result, l.with(ssa.OpNe, l.with(ssa.OpShrU, x, l.width(x)-count), 0)
	}
	low, high := l.multiplyWide(x, y, signed)
	if signed {
		return low, l.binary(ssa.OpNe, high, l.signs(low))
	}
	return low, l.with(ssa.OpNe, high, 0)
}
