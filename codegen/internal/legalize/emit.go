package legalize

import "github.com/secc-lang/secc/ssa"

// add appends an instruction that the target takes.
func (l *legalizer) add(instr ssa.Instr, args ...ssa.Value) ssa.Value {
	instr.Block, instr.Pos = l.block, l.pos
	v := l.f.NewInstr(instr, args...)
	l.values, l.out = append(l.values, valueInfo{}), append(l.out, v)
	return v
}

// addPair appends an instruction that gives two halves of the type half.
func (l *legalizer) addPair(op ssa.Op, half ssa.Type, aux int64, args ...ssa.Value) (low, high ssa.Value) {
	tuple := l.add(ssa.Instr{Op: op, Type: ssa.Tuple, Aux: aux}, args...)
	return l.add(ssa.Instr{Op: ssa.OpResult, Type: half}, tuple), l.add(ssa.Instr{Op: ssa.OpResult, Type: half, Aux: 1}, tuple)
}

func (l *legalizer) typeOf(v ssa.Value) ssa.Type { return l.f.Instrs[v].Type }
func (l *legalizer) width(v ssa.Value) int64     { return int64(l.typeOf(v).Bits()) }
func (l *legalizer) isWide(v ssa.Value) bool     { return l.rules.isWide(l.typeOf(v)) }

func halfOf(t ssa.Type) ssa.Type { return ssa.IntegerType(t.Bits() / 2) }

// join returns the wide value that has the given halves.
func (l *legalizer) join(low, high ssa.Value) ssa.Value {
	l.values = append(l.values, valueInfo{low: low, high: high})
	return l.f.NewInstr(ssa.Instr{Type: ssa.IntegerType(2 * l.typeOf(low).Bits())})
}

func (l *legalizer) split(v ssa.Value) (low, high ssa.Value) {
	return l.values[v].low, l.values[v].high
}

// words appends values to a list, each wide one as its words, from low to high.
func (l *legalizer) words(list []ssa.Value, values ...ssa.Value) []ssa.Value {
	for _, v := range values {
		if l.isWide(v) {
			list = l.words(list, l.values[v].low, l.values[v].high)
		} else {
			list = append(list, v)
		}
	}
	return list
}

// fromWords makes a value from what next gives: its words, from low to high, or the whole if it is not wide.
func (l *legalizer) fromWords(t ssa.Type, next func(ssa.Type) ssa.Value) ssa.Value {
	if !l.rules.isWide(t) {
		return next(t)
	}
	return l.join(l.fromWords(halfOf(t), next), l.fromWords(halfOf(t), next))
}

func (l *legalizer) undefined(t ssa.Type) ssa.Value {
	return l.fromWords(t, func(word ssa.Type) ssa.Value { return l.add(ssa.Instr{Op: ssa.OpUndefined, Type: word}) })
}

// constant returns n, cut or sign-extended to an integer type.
func (l *legalizer) constant(t ssa.Type, n int64) ssa.Value {
	if l.rules.isWide(t) {
		return l.join(l.constant(halfOf(t), n), l.constant(halfOf(t), n>>min(t.Bits()/2, 63)))
	}
	return l.add(ssa.Instr{Op: ssa.OpConst, Type: t, Aux: t.Wrap(n)})
}

func (l *legalizer) wideConstant(t ssa.Type, digits []uint64) ssa.Value {
	if t == ssa.I64 {
		return l.constant(t, int64(digits[0]))
	}
	return l.join(l.wideConstant(halfOf(t), digits), l.wideConstant(halfOf(t), digits[t.Bits()/128:]))
}

// known returns an integer's value, in the form of an OpConst's Aux, if it is such a constant.
func (l *legalizer) known(v ssa.Value) (int64, bool) {
	if !l.isWide(v) {
		return l.f.Instrs[v].Aux, l.f.Instrs[v].Op == ssa.OpConst
	}
	low, knownLow := l.known(l.values[v].low)
	high, knownHigh := l.known(l.values[v].high)
	if l.typeOf(v) == ssa.I64 {
		return high<<32 | int64(uint32(low)), knownLow && knownHigh
	}
	return low, knownLow && knownHigh && high == low>>63
}

func (l *legalizer) is(v ssa.Value, n int64) bool {
	value, known := l.known(v)
	return known && value == l.typeOf(v).Wrap(n)
}

// with applies an operation to a value and a constant.
func (l *legalizer) with(op ssa.Op, x ssa.Value, n int64) ssa.Value {
	return l.binary(op, x, l.constant(l.typeOf(x), n))
}

func (l *legalizer) zero(like ssa.Value) ssa.Value { return l.constant(l.typeOf(like), 0) }

// signs returns a value with every bit equal to the sign of x.
func (l *legalizer) signs(x ssa.Value) ssa.Value { return l.with(ssa.OpShrS, x, l.width(x)-1) }

// unary returns the result of an integer operation with one argument.
func (l *legalizer) unary(op ssa.Op, x ssa.Value) ssa.Value {
	t := l.typeOf(x)
	if op == ssa.OpNot {
		if negated := l.foldNot(x); negated != 0 {
			return negated
		}
	}
	switch {
	case l.rules.selects(op, t):
		return l.add(ssa.Instr{Op: op, Type: t}, x)
	case l.rules.isWide(t):
		return l.splitUnary(op, x)
	case isNarrow(t):
		return l.promoteUnary(op, x)
	}
	return l.expandUnary(op, x)
}

// binary returns the result of an operation with two arguments that cannot panic.
func (l *legalizer) binary(op ssa.Op, x, y ssa.Value) ssa.Value {
	t := l.typeOf(x)
	if t.IsInteger() {
		if _, known := l.known(x); known && op.IsCommutative() {
			x, y = y, x
		}
		if folded := l.fold(op, x, y); folded != 0 {
			return folded
		}
	}
	switch {
	case l.rules.selects(op, t):
		if op.IsComparison() || isOverflowTest(op) {
			t = ssa.I1
		}
		return l.add(ssa.Instr{Op: op, Type: t}, x, y)
	case t == ssa.I1 && op == ssa.OpNe:
		return l.binary(ssa.OpXor, x, y)
	case t == ssa.I1:
		return l.unary(ssa.OpNot, l.binary(ssa.OpXor, x, y))
	case isOverflowTest(op):
		_, overflows := l.overflowing(op-ssa.OpAddOverflowsS+ssa.OpAddCheckedS, x, y)
		return overflows
	case op == ssa.OpRotateLeft || op == ssa.OpRotateRight:
		return l.rotate(op, x, y)
	case isNarrow(t):
		return l.promoteBinary(op, x, y)
	case op == ssa.OpMul && !l.rules.isWide(t):
		return l.multiplyWithout(x, y)
	case op >= ssa.OpDivS && op <= ssa.OpRemU:
		return l.divide(op, x, y)
	case op == ssa.OpMulHighS || op == ssa.OpMulHighU:
		return l.multiplyHigh(x, y, op == ssa.OpMulHighS)
	}
	return l.splitBinary(op, x, y)
}

// choose is OpSelect.
func (l *legalizer) choose(condition, ifTrue, ifFalse ssa.Value) ssa.Value {
	n, known := l.known(ifTrue)
	switch {
	case ifTrue == ifFalse || known && l.is(ifFalse, n) || l.is(condition, 1):
		return ifTrue
	case l.is(condition, 0):
		return ifFalse
	case l.isWide(ifTrue):
		trueLow, trueHigh := l.split(ifTrue)
		falseLow, falseHigh := l.split(ifFalse)
		return l.join(l.choose(condition, trueLow, falseLow), l.choose(condition, trueHigh, falseHigh))
	}
	return l.add(ssa.Instr{Op: ssa.OpSelect, Type: l.typeOf(ifTrue)}, condition, ifTrue, ifFalse)
}

// pick returns one of two things, both of which have been evaluated.
func pick[T any](condition bool, ifTrue, ifFalse T) T {
	if condition {
		return ifTrue
	}
	return ifFalse
}
