package legalize

import (
	"math"

	"github.com/secc-lang/secc/ssa"
)

// resize truncates or extends an integer.
func (l *legalizer) resize(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from := l.typeOf(x)
	n, known := l.known(x)
	switch {
	case to == from:
		return x
	case to < from && l.isWide(x):
		return l.resize(to, l.values[x].low, false)
	case l.rules.isWide(to):
		low := l.resize(halfOf(to), x, signed)
		if signed {
			return l.join(low, l.signs(low))
		}
		return l.join(low, l.zero(low))
	case signed && from == ssa.I1:
		return l.unary(ssa.OpNeg, l.resize(to, x, false))
	case known:
		return l.constant(to, pick(signed, n, int64(unsigned(from, n))))
	case to == ssa.I1:
		return l.with(ssa.OpNe, l.with(ssa.OpAnd, l.resize(max(from, ssa.I32), x, false), 1), 0)
	case to < from:
		return l.add(ssa.Instr{Op: ssa.OpTruncate, Type: to}, x)
	}
	return l.add(ssa.Instr{Op: pick(signed, ssa.OpSignExtend, ssa.OpZeroExtend), Type: to}, x)
}

func (l *legalizer) bitcast(to ssa.Type, x ssa.Value) ssa.Value {
	switch {
	case l.isWide(x) && l.rules.selects(ssa.OpFloatFromPair, ssa.I32):
		return l.add(ssa.Instr{Op: ssa.OpFloatFromPair, Type: to}, l.words(nil, x)...)
	case l.rules.isWide(to) && l.rules.selects(ssa.OpFloatToPair, ssa.I32):
		return l.join(l.addPair(ssa.OpFloatToPair, ssa.I32, 0, x))
	case !l.isWide(x) && !l.rules.isWide(to):
		return l.add(ssa.Instr{Op: ssa.OpBitcast, Type: to}, x)
	}
	if l.transfer == 0 {
		l.f.Slots = append(l.f.Slots, ssa.StackSlot{Size: 8, Alignment: 8})
		l.transfer = ssa.Slot(len(l.f.Slots))
	}
	place := access{address: l.add(ssa.Instr{Op: ssa.OpSlotAddress, Type: ssa.Ptr, Aux: int64(l.transfer - 1)})}
	l.store(place, x)
	return l.load(to, place)
}

// powerOfTwo returns the float constant 2 to the power n.
func (l *legalizer) powerOfTwo(t ssa.Type, n int) ssa.Value {
	bits := math.Float64bits(math.Ldexp(1, n))
	if t == ssa.F32 {
		bits = uint64(math.Float32bits(float32(math.Ldexp(1, n))))
	}
	return l.add(ssa.Instr{Op: ssa.OpConst, Type: t, Aux: int64(bits)})
}

func (l *legalizer) toFloat(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from, op := l.typeOf(x), pick(signed, ssa.OpIntToFloatS, ssa.OpIntToFloatU)
	switch {
	case l.rules.selects(op, from):
		return l.add(ssa.Instr{Op: op, Type: to}, x)
	case from < l.rules.Word:
		return l.toFloat(to, l.resize(max(from+1, ssa.I32), x, signed), true)
	case l.isWide(x) && l.is(l.values[x].high, 0):
		return l.toFloat(to, l.values[x].low, false)
	case l.isWide(x) && signed && l.isSignExtended(x):
		return l.toFloat(to, l.values[x].low, true)
	case from > ssa.I64:
		return l.unsupported(to, "conversion of %s to %s", from, to)
	case l.isWide(x) && to == ssa.F32:
		return l.callHelper(pick(signed, ssa.HelperS64ToF32, ssa.HelperU64ToF32), x)
	case l.isWide(x):
		return l.callHelper(pick(signed, ssa.HelperS64ToF64, ssa.HelperU64ToF64), x)
	case from == ssa.I32 && to == ssa.F64:
		return l.binary(ssa.OpFloatAdd, l.toFloat(to, l.with(ssa.OpXor, x, math.MinInt32), true), l.powerOfTwo(to, 31))
	}
	// A number with its top bit set is halved first. Keeping the lost bit as a sticky one preserves the rounding.
	large := l.with(ssa.OpLessS, x, 0)
	halved := l.binary(ssa.OpOr, l.with(ssa.OpShrU, x, 1), l.with(ssa.OpAnd, x, 1))
	converted := l.toFloat(to, l.choose(large, halved, x), true)
	return l.choose(large, l.binary(ssa.OpFloatAdd, converted, converted), converted)
}

func (l *legalizer) toInteger(to ssa.Type, x ssa.Value, signed bool) ssa.Value {
	from, op := l.typeOf(x), pick(signed, ssa.OpFloatToIntS, ssa.OpFloatToIntU)
	switch {
	case l.rules.selects(op, to):
		return l.add(ssa.Instr{Op: op, Type: to}, x)
	case to < l.rules.Word:
		return l.resize(to, l.toInteger(max(to+1, ssa.I32), x, true), false)
	case to > ssa.I64:
		return l.unsupported(to, "conversion of %s to %s", from, to)
	case l.rules.isWide(to):
		if from == ssa.F32 {
			x = l.add(ssa.Instr{Op: ssa.OpFloatToFloat, Type: ssa.F64}, x)
		}
		return l.callHelper(pick(signed, ssa.HelperF64ToS64, ssa.HelperF64ToU64), x)
	}
	// The top bit is taken off, exactly, and put back in the integer.
	top := to.Bits() - 1
	limit := l.powerOfTwo(from, top)
	small := l.binary(ssa.OpFloatLess, x, limit)
	large := l.with(ssa.OpXor, l.toInteger(to, l.binary(ssa.OpFloatSub, x, limit), true), -1<<top)
	return l.choose(small, l.toInteger(to, x, true), large)
}
