package legalize

import "github.com/secc-lang/secc/ssa"

// This file has the operations on register types that a CPU may lack.

func (l *legalizer) expandUnary(op ssa.Op, x ssa.Value) ssa.Value {
	t, width := l.typeOf(x), l.width(x)
	switch op {
	case ssa.OpCountOnes:
		return l.countOnes(x)
	case ssa.OpSwapBytes:
		return l.with(ssa.OpRotateLeft, l.swapGroups(x, 8, width/2), width/2)
	case ssa.OpReverseBits:
		return l.swapGroups(l.unary(ssa.OpSwapBytes, x), 1, 8)
	case ssa.OpLeadingZeros:
		for count := int64(1); count < width; count *= 2 {
			x = l.binary(ssa.OpOr, x, l.with(ssa.OpShrU, x, count))
		}
		return l.unary(ssa.OpCountOnes, l.unary(ssa.OpNot, x))
	}
	countsLeading := l.rules.selects(ssa.OpLeadingZeros, t)
	if countsLeading && l.rules.selects(ssa.OpReverseBits, t) {
		return l.unary(ssa.OpLeadingZeros, l.unary(ssa.OpReverseBits, x))
	}
	trailing := l.binary(ssa.OpAnd, l.unary(ssa.OpNot, x), l.with(ssa.OpSub, x, 1))
	if countsLeading {
		return l.binary(ssa.OpSub, l.constant(t, width), l.unary(ssa.OpLeadingZeros, trailing))
	}
	return l.unary(ssa.OpCountOnes, trailing)
}

// evenGroups returns the mask of every other group of size bits, starting with the lowest.
func evenGroups(size int64) int64 { return int64(^uint64(0) / (1<<size + 1)) }

const everyByte = 0x0101010101010101

// swapGroups swaps neighbouring groups of bits, for each size from first up to, but not including, limit.
func (l *legalizer) swapGroups(x ssa.Value, first, limit int64) ssa.Value {
	for size := first; size < limit; size *= 2 {
		mask := l.constant(l.typeOf(x), evenGroups(size))
		down := l.binary(ssa.OpAnd, l.with(ssa.OpShrU, x, size), mask)
		x = l.binary(ssa.OpOr, down, l.with(ssa.OpShl, l.binary(ssa.OpAnd, x, mask), size))
	}
	return x
}

// countOnes sums the bits in ever larger groups, and then the bytes by one multiplication.
func (l *legalizer) countOnes(x ssa.Value) ssa.Value {
	x = l.binary(ssa.OpSub, x, l.with(ssa.OpAnd, l.with(ssa.OpShrU, x, 1), evenGroups(1)))
	pairs := l.constant(l.typeOf(x), evenGroups(2))
	x = l.binary(ssa.OpAdd, l.binary(ssa.OpAnd, x, pairs), l.binary(ssa.OpAnd, l.with(ssa.OpShrU, x, 2), pairs))
	x = l.with(ssa.OpAnd, l.binary(ssa.OpAdd, x, l.with(ssa.OpShrU, x, 4)), evenGroups(4))
	return l.with(ssa.OpShrU, l.with(ssa.OpMul, x, everyByte), l.width(x)-8)
}

// rotate serves every width.
func (l *legalizer) rotate(op ssa.Op, x, count ssa.Value) ssa.Value {
	left, mask := op == ssa.OpRotateLeft, l.width(x)-1
	back := l.binary(ssa.OpSub, l.zero(count), count)
	if opposite := pick(left, ssa.OpRotateRight, ssa.OpRotateLeft); l.rules.selects(opposite, l.typeOf(x)) {
		if _, known := l.known(back); known {
			back = l.with(ssa.OpAnd, back, mask)
		}
		return l.binary(opposite, x, back)
	}
	if l.isWide(x) { // only the low half of the count matters
		low, high := l.split(count)
		back = l.join(l.binary(ssa.OpSub, l.zero(low), low), high)
	}
	up := l.binary(ssa.OpShl, x, l.with(ssa.OpAnd, pick(left, count, back), mask))
	return l.binary(ssa.OpOr, up, l.binary(ssa.OpShrU, x, l.with(ssa.OpAnd, pick(left, back, count), mask)))
}

func (l *legalizer) divide(op ssa.Op, x, y ssa.Value) ssa.Value {
	t := l.typeOf(x)
	if !l.rules.callsToDivide(op, t) {
		return l.binary(ssa.OpSub, x, l.binary(ssa.OpMul, l.binary(quotientOp(op), x, y), y))
	}
	if l.isWide(x) && l.is(l.values[x].high, 0) && l.is(l.values[y].high, 0) {
		low := l.binary(pick(op == quotientOp(op), ssa.OpDivU, ssa.OpRemU), l.values[x].low, l.values[y].low)
		return l.resize(t, low, false)
	}
	for _, entry := range divisionHelpers {
		if entry.op == op && entry.typ == t {
			return l.callHelper(entry.helper, x, y)
		}
	}
	return l.unsupported(t, "division of %s", t)
}
