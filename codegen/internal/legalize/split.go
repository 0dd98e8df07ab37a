package legalize

import "github.com/secc-lang/secc/ssa"

// This file has the operations on wide integers, in terms of their halves.

func (l *legalizer) splitUnary(op ssa.Op, x ssa.Value) ssa.Value {
	low, high := l.split(x)
	switch op {
	case ssa.OpNeg:
		return l.binary(ssa.OpSub, l.zero(x), x)
	case ssa.OpNot:
		return l.join(l.unary(op, low), l.unary(op, high))
	case ssa.OpSwapBytes, ssa.OpReverseBits:
		return l.join(l.unary(op, high), l.unary(op, low))
	case ssa.OpCountOnes:
		return l.join(l.binary(ssa.OpAdd, l.unary(op, low), l.unary(op, high)), l.zero(low))
	}
	first, second := low, high
	if op == ssa.OpLeadingZeros {
		first, second = high, low
	}
	empty := l.with(ssa.OpEq, first, 0)
	count := l.unary(op, l.choose(empty, second, first))
	return l.join(l.choose(empty, l.with(ssa.OpAdd, count, l.width(low)), count), l.zero(low))
}

func (l *legalizer) splitBinary(op ssa.Op, x, y ssa.Value) ssa.Value {
	xLow, xHigh := l.split(x)
	yLow, yHigh := l.split(y)
	switch op {
	case ssa.OpAdd, ssa.OpSub:
		return l.splitSum(op, x, y)
	case ssa.OpMul:
		if l.isSignExtended(x) && l.isSignExtended(y) {
			return l.join(l.multiplyWide(xLow, yLow, true))
		}
		low, high := l.multiplyWide(xLow, yLow, false)
		high = l.binary(ssa.OpAdd, high, l.binary(ssa.OpMul, xLow, yHigh))
		return l.join(low, l.binary(ssa.OpAdd, high, l.binary(ssa.OpMul, xHigh, yLow)))
	case ssa.OpShl, ssa.OpShrS, ssa.OpShrU:
		return l.splitShift(op, xLow, xHigh, yLow)
	case ssa.OpEq, ssa.OpNe:
		return l.with(op, l.binary(ssa.OpOr, l.binary(ssa.OpXor, xLow, yLow), l.binary(ssa.OpXor, xHigh, yHigh)), 0)
	case ssa.OpLessS, ssa.OpLessU:
		return l.splitLess(op, x, y)
	case ssa.OpLessEqS, ssa.OpLessEqU:
		return l.unary(ssa.OpNot, l.binary(pick(op == ssa.OpLessEqS, ssa.OpLessS, ssa.OpLessU), y, x))
	}
	return l.join(l.binary(op, xLow, yLow), l.binary(op, xHigh, yHigh))
}

func (l *legalizer) splitSum(op ssa.Op, x, y ssa.Value) ssa.Value {
	xLow, xHigh := l.split(x)
	yLow, yHigh := l.split(y)
	adding, half := op == ssa.OpAdd, l.typeOf(xLow)
	if l.is(yLow, 0) || adding && l.is(xLow, 0) {
		return l.join(l.binary(op, xLow, yLow), l.binary(op, xHigh, yHigh))
	}
	if pair := pick(adding, ssa.OpAddPair, ssa.OpSubPair); l.rules.selects(pair, half) {
		return l.join(l.addPair(pair, half, 0, xLow, xHigh, yLow, yHigh))
	}
	low := l.binary(op, xLow, yLow)
	carry := l.binary(ssa.OpLessU, pick(adding, low, xLow), yLow)
	return l.join(low, l.binary(op, l.binary(op, xHigh, yHigh), l.resize(half, carry, false)))
}

func (l *legalizer) splitLess(op ssa.Op, x, y ssa.Value) ssa.Value {
	xLow, xHigh := l.split(x)
	yLow, yHigh := l.split(y)
	n, known := l.known(xHigh)
	switch pair := pick(op == ssa.OpLessS, ssa.OpLessPairS, ssa.OpLessPairU); {
	case l.is(yLow, 0) || l.is(xLow, -1):
		return l.binary(op, xHigh, yHigh)
	case known && l.is(yHigh, n):
		return l.binary(ssa.OpLessU, xLow, yLow)
	case l.isSignExtended(x) && l.isSignExtended(y):
		return l.binary(op, xLow, yLow)
	case l.rules.selects(pair, l.typeOf(xLow)):
		return l.add(ssa.Instr{Op: pair, Type: ssa.I1}, xLow, xHigh, yLow, yHigh)
	}
	tie := l.binary(ssa.OpAnd, l.binary(ssa.OpEq, xHigh, yHigh), l.binary(ssa.OpLessU, xLow, yLow))
	return l.binary(ssa.OpOr, l.binary(op, xHigh, yHigh), tie)
}

// splitShift shifts the halves by the count modulo their width, and then by a whole half or not.
// Bits leave the half called source for the one called sink.
func (l *legalizer) splitShift(op ssa.Op, low, high, count ssa.Value) ssa.Value {
	source, sink, along, against := high, low, ssa.OpShrU, ssa.OpShl
	if op == ssa.OpShl {
		source, sink, along, against = low, high, ssa.OpShl, ssa.OpShrU
	}
	width := l.width(low)
	part, whole := l.with(ssa.OpAnd, count, width-1), l.with(ssa.OpNe, l.with(ssa.OpAnd, count, width), 0)
	var crossing ssa.Value
	if n, known := l.known(part); known && n != 0 {
		crossing = l.with(against, source, width-n)
	} else if known {
		crossing = l.zero(low)
	} else {
		// Two steps keep the count below the width when part is zero.
		crossing = l.binary(against, l.with(against, source, 1), l.with(ssa.OpXor, part, width-1))
	}
	moved, vacated := l.binary(op, source, part), l.zero(low)
	if op == ssa.OpShrS {
		vacated = pick(l.is(part, width-1), moved, l.signs(source))
	}
	sink = l.choose(whole, moved, l.binary(ssa.OpOr, l.binary(along, sink, part), crossing))
	source = l.choose(whole, vacated, moved)
	if op == ssa.OpShl {
		return l.join(source, sink)
	}
	return l.join(sink, source)
}
