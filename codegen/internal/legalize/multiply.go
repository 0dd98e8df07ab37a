package legalize

import (
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// multiplyWithout does without a multiplier: a constant with few bits becomes a sum of shifts.
func (l *legalizer) multiplyWithout(x, y ssa.Value) ssa.Value {
	const mostTerms = 4
	n, known := l.known(y)
	if !known || bits.OnesCount32(uint32(n)) > mostTerms {
		return l.callHelper(ssa.HelperMul32, x, y)
	}
	sum := l.zero(x)
	for rest := uint32(n); rest != 0; rest &= rest - 1 {
		sum = l.binary(ssa.OpAdd, sum, l.with(ssa.OpShl, x, int64(bits.TrailingZeros32(rest))))
	}
	return sum
}

// multiplyWide returns the halves of an exact product.
func (l *legalizer) multiplyWide(x, y ssa.Value, signed bool) (low, high ssa.Value) {
	t, op := l.typeOf(x), pick(signed, ssa.OpMulWideS, ssa.OpMulWideU)
	switch {
	case l.is(x, 0) || l.is(y, 0):
		return l.zero(x), l.zero(x)
	case l.rules.selects(op, t):
		return l.addPair(op, t, 0, x, y)
	case !l.rules.isWide(t):
		return l.binary(ssa.OpMul, x, y), l.binary(pick(signed, ssa.OpMulHighS, ssa.OpMulHighU), x, y)
	}
	xLow, xHigh := l.split(x)
	yLow, yHigh := l.split(y)
	// Long multiplication. A product of two halves has room to add two more.
	product := func(a, b ssa.Value, carries ...ssa.Value) (ssa.Value, ssa.Value) {
		sum := l.join(l.multiplyWide(a, b, false))
		for _, carry := range carries {
			sum = l.binary(ssa.OpAdd, sum, l.resize(t, carry, false))
		}
		return l.split(sum)
	}
	first, carry := product(xLow, yLow)
	partial, upper := product(xHigh, yLow, carry)
	second, carry := product(xLow, yHigh, partial)
	high = l.join(product(xHigh, yHigh, upper, carry))
	if signed {
		high = l.correctForSigns(high, x, y)
	}
	return l.join(first, second), high
}

// correctForSigns turns the high half of an unsigned product into that of the signed one.
func (l *legalizer) correctForSigns(high, x, y ssa.Value) ssa.Value {
	high = l.binary(ssa.OpSub, high, l.binary(ssa.OpAnd, l.signs(x), y))
	return l.binary(ssa.OpSub, high, l.binary(ssa.OpAnd, l.signs(y), x))
}

func (l *legalizer) multiplyHigh(x, y ssa.Value, signed bool) ssa.Value {
	t, word := l.typeOf(x), l.rules.Word
	switch {
	case t > word || l.rules.selects(pick(signed, ssa.OpMulWideS, ssa.OpMulWideU), t):
		_, high := l.multiplyWide(x, y, signed)
		return high
	case t < word:
		product := l.binary(ssa.OpMul, l.resize(word, x, signed), l.resize(word, y, signed))
		return l.resize(t, l.with(ssa.OpShrU, product, l.width(x)), false)
	case signed:
		return l.correctForSigns(l.binary(ssa.OpMulHighU, x, y), x, y)
	}
	half := l.width(x) / 2
	digits := func(v ssa.Value) (ssa.Value, ssa.Value) {
		return l.with(ssa.OpAnd, v, 1<<half-1), l.with(ssa.OpShrU, v, half)
	}
	xLow, xHigh := digits(x)
	yLow, yHigh := digits(y)
	_, carry := digits(l.binary(ssa.OpMul, xLow, yLow))
	partial, upper := digits(l.binary(ssa.OpAdd, l.binary(ssa.OpMul, xHigh, yLow), carry))
	_, carry = digits(l.binary(ssa.OpAdd, l.binary(ssa.OpMul, xLow, yHigh), partial))
	return l.binary(ssa.OpAdd, l.binary(ssa.OpAdd, l.binary(ssa.OpMul, xHigh, yHigh), upper), carry)
}
