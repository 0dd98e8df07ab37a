package irtest

import (
	"math"

	"github.com/secc-lang/secc/ssa"
)

func (b *body) allowed(op ssa.Op, t ssa.Type) bool { return b.Exclude == nil || !b.Exclude(op, t) }

func (b *body) between(first, last ssa.Op) ssa.Op {
	return first + ssa.Op(b.random.IntN(int(last-first)+1))
}

func (b *body) constant(t ssa.Type) ssa.Value {
	if t.IsFloat() {
		return b.FloatBits(t, b.sample(t).Uint64())
	}
	return b.BigInt(t, b.sample(t).BigInt(true))
}

// operand returns something that is at hand: a variable, an earlier value, or a constant.
func (b *body) operand(t ssa.Type) ssa.Value {
	if t != ssa.Ptr && b.oneIn(5) {
		return b.constant(t)
	}
	// The last variable may be the one that is getting its first value.
	if ready := len(b.variables) - 1; ready > 0 && b.oneIn(2) {
		for i, start := 0, b.random.IntN(ready); i < ready; i++ {
			if at := (start + i) % ready; b.types[at] == t {
				return b.Get(b.variables[at])
			}
		}
	}
	for i, start := 0, b.random.IntN(len(b.values)); i < len(b.values); i++ {
		if v := b.values[(start+i)%len(b.values)]; b.Type(v) == t {
			return v
		}
	}
	if t == ssa.I1 {
		return b.Resize(t, b.Get(b.hash), false)
	}
	return b.load(t)
}

func (b *body) expression(t ssa.Type) ssa.Value {
	switch {
	case b.oneIn(12):
		return b.Select(b.condition(), b.operand(t), b.operand(t))
	case t == ssa.Ptr:
		return b.pointer()
	case t == ssa.I1:
		return b.condition()
	case b.oneIn(10):
		return b.load(t)
	case b.oneIn(6):
		return b.conversion(t)
	case t.IsFloat():
		return b.floatExpression(t)
	case b.oneIn(6):
		return b.checked(t)
	}
	return b.integerExpression(t)
}

func (b *body) integerExpression(t ssa.Type) ssa.Value {
	op, x, y := b.between(ssa.OpAdd, ssa.OpReverseBits), b.operand(t), b.operand(t)
	if !b.allowed(op, t) || b.oneIn(5) {
		op = pick(b.generator, ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpXor)
	}
	switch {
	case op == ssa.OpNeg || op == ssa.OpNot || op >= ssa.OpLeadingZeros:
		return b.Unary(op, x)
	case op >= ssa.OpDivS && op <= ssa.OpRemU:
		// 0 and -1 are the divisors that may be refused.
		unsafe := b.Binary(ssa.OpLessEqU, b.Binary(ssa.OpAdd, y, b.Int(t, 1)), b.Int(t, 1))
		y = b.Select(unsafe, b.Int(t, 3), y)
		if b.oneIn(3) {
			y = b.Int(t, pick[int64](b.generator, 1, 2, 3, 7, 10, 16, 100, -2, -3, -128))
		}
	case op >= ssa.OpShl && op <= ssa.OpShrU:
		y = b.Binary(ssa.OpAnd, y, b.Int(t, int64(t.Bits()-1)))
		if b.oneIn(2) {
			y = b.Int(t, b.random.Int64N(int64(t.Bits())))
		}
	}
	return b.Binary(op, x, y)
}

// checked returns checked arithmetic, mostly on operands that keep it from panicking.
func (b *body) checked(t ssa.Type) ssa.Value {
	op, x, y := b.between(ssa.OpAddCheckedS, ssa.OpMulCheckedU), b.operand(t), b.operand(t)
	overflows := op - ssa.OpAddCheckedS + ssa.OpAddOverflowsS
	switch {
	case !b.allowed(op, t):
		return x
	case b.oneIn(40):
	case b.oneIn(2) && b.allowed(overflows, t):
		y = b.Select(b.Binary(overflows, x, y), b.Int(t, 0), y)
	case op == ssa.OpSubCheckedU:
		y = b.Binary(ssa.OpAnd, x, y)
	default:
		shift, count := ssa.OpShrS, b.Int(t, int64(t.Bits()/2))
		if op == ssa.OpAddCheckedU || op == ssa.OpMulCheckedU {
			shift = ssa.OpShrU
		}
		x, y = b.Binary(shift, x, count), b.Binary(shift, y, count)
	}
	return b.Checked(op, x, y, b.reason())
}

func (b *body) condition() ssa.Value {
	t := pick(b.generator, b.numbers...)
	op, x, y := b.between(ssa.OpEq, ssa.OpLessEqU), b.operand(t), b.operand(t)
	switch overflows := b.between(ssa.OpAddOverflowsS, ssa.OpMulOverflowsU); {
	case t.IsFloat():
		op = b.between(ssa.OpFloatEq, ssa.OpFloatLessEq)
	case t == ssa.I1:
		op = pick(b.generator, ssa.OpAnd, ssa.OpOr, ssa.OpXor, ssa.OpEq, ssa.OpNe)
	case b.oneIn(10):
		return b.Convert(ssa.OpTruncate, ssa.I1, x)
	case b.oneIn(5) && b.allowed(overflows, t):
		op = overflows
	case b.oneIn(10):
		region := b.operand(ssa.Ptr)
		op, x, y = pick(b.generator, ssa.OpEq, ssa.OpNe, ssa.OpLessU, ssa.OpLessEqU), b.indexed(region, 16), b.indexed(region, 16)
	}
	if b.oneIn(8) {
		return b.Unary(ssa.OpNot, b.Binary(op, x, y))
	}
	return b.Binary(op, x, y)
}

func (b *body) floatExpression(t ssa.Type) ssa.Value {
	switch op := b.between(ssa.OpFloatAdd, ssa.OpFloatSqrt); {
	case !b.allowed(op, t):
		return b.operand(t)
	case op >= ssa.OpFloatNeg:
		return b.Unary(op, b.operand(t))
	default:
		return b.Binary(op, b.operand(t), b.operand(t))
	}
}

// withoutNaN replaces a NaN, whose bits differ from CPU to CPU.
func (b *body) withoutNaN(x ssa.Value) ssa.Value {
	if t := b.Type(x); t.IsFloat() {
		return b.Select(b.Binary(ssa.OpFloatEq, x, x), x, b.Float(t, 2.5))
	}
	return x
}

func (b *body) conversion(to ssa.Type) ssa.Value {
	from, signed := pick(b.generator, b.numbers...), b.oneIn(2)
	x, toFloat, toInteger := b.operand(from), ssa.OpIntToFloatU, ssa.OpFloatToIntU
	if signed {
		toFloat, toInteger = ssa.OpIntToFloatS, ssa.OpFloatToIntS
	}
	switch {
	case from == to:
		return x
	case from.IsInteger() && to.IsInteger():
		return b.Resize(to, x, signed)
	case from.IsFloat() && to.IsFloat():
		return b.Convert(ssa.OpFloatToFloat, to, x)
	case from.Bits() == to.Bits() && b.oneIn(2):
		return b.Convert(ssa.OpBitcast, to, b.withoutNaN(x))
	case to.IsFloat() && from != ssa.I1 && b.allowed(toFloat, from):
		return b.Convert(toFloat, to, x)
	case from.IsFloat() && b.allowed(toInteger, to):
		magnitude := b.Unary(ssa.OpFloatAbs, x)
		limit := math.Ldexp(1, min(to.Bits()-1, 126))
		if !signed {
			x, limit = magnitude, 2*limit
		}
		return b.Convert(toInteger, to, b.Select(b.Binary(ssa.OpFloatLess, magnitude, b.Float(from, limit)), x, b.Float(from, 99.5)))
	}
	return b.operand(to)
}

// pointer returns the address of a region, perhaps after a trip through memory.
func (b *body) pointer() ssa.Value {
	region := b.operand(ssa.Ptr)
	if b.oneIn(2) {
		return region
	}
	cell := b.SlotAddress(b.NewSlot(int64(b.WordBytes), int64(b.WordBytes)))
	if b.oneIn(3) {
		region = b.Convert(ssa.OpBitcast, ssa.Ptr, b.Convert(ssa.OpBitcast, b.module.Word(), region))
	}
	b.Store(cell, 0, region, 0)
	return b.Load(ssa.Ptr, cell, 0, 0)
}

func (b *body) initialise(region ssa.Value) ssa.Value {
	if b.oneIn(2) {
		b.CopyBytes(region, b.SymbolAddress(b.table), b.Word(regionBytes), regionAlignment)
	} else {
		b.FillBytes(region, b.constant(ssa.I8), b.Word(regionBytes), regionAlignment)
	}
	return region
}

// indexed returns the address of a varying element of a region.
func (b *body) indexed(region ssa.Value, size int64) ssa.Value {
	index := b.Binary(ssa.OpAnd, b.Get(b.hash), b.Word(regionBytes/size-1))
	return b.Binary(ssa.OpPtrAdd, region, b.Binary(ssa.OpMul, index, b.Word(size)))
}

// place returns somewhere in a region to access a value.
func (b *body) place(region ssa.Value, t ssa.Type) (address ssa.Value, offset int64, flags ssa.Flags) {
	size := int64(t.Size(b.WordBytes))
	if size > regionAlignment {
		flags = ssa.Unaligned
	}
	switch b.random.IntN(8) {
	case 0, 1:
		return b.indexed(region, size), 0, flags
	case 2:
		return region, b.random.Int64N(regionBytes - size + 1), ssa.Unaligned
	case 3:
		return b.Offset(region, regionBytes), -size * (1 + b.random.Int64N(regionBytes/size)), flags
	case 4:
		if size <= int64(b.WordBytes) {
			flags = ssa.Volatile
		}
	}
	return region, size * b.random.Int64N(regionBytes/size), flags
}

func (b *body) load(t ssa.Type) ssa.Value {
	region := b.SymbolAddress(b.table)
	if !b.oneIn(4) {
		region = b.operand(ssa.Ptr)
	}
	address, offset, flags := b.place(region, t)
	return b.Load(t, address, offset, flags)
}

func (b *body) memoryStatement() {
	region := b.operand(ssa.Ptr)
	switch choice := b.random.IntN(12); {
	case choice < 3:
		b.bulkStatement(region)
	case choice == 3:
		cell := b.SlotAddress(b.NewSlot(1, 1))
		b.Store(cell, 0, b.operand(ssa.I1), 0)
		b.keep(b.Load(pick(b.generator, ssa.I1, ssa.I8), cell, 0, 0))
	case choice == 4 && b.repeats <= mostTrips && b.allowed(ssa.OpStackAlloc, ssa.Ptr):
		b.values = append(b.values, b.initialise(b.StackAlloc(regionBytes)))
	case choice == 5 && b.Managed:
		size := b.Word(regionBytes)
		block := b.HeapAlloc(size)
		b.CopyBytes(block, region, size, 8)
		b.keep(b.Load(ssa.I32, block, 4*b.random.Int64N(regionBytes/4), 0))
		b.HeapFree(block, size)
	default:
		t := pick(b.generator, b.numbers...)
		if t == ssa.I1 {
			t = ssa.I8
		}
		address, offset, flags := b.place(region, t)
		b.Store(address, offset, b.withoutNaN(b.operand(t)), flags)
	}
}

func (b *body) bulkStatement(region ssa.Value) {
	alignment := pick[int64](b.generator, 1, 2, 4, 8, 16)
	most := b.random.Int64N(pick[int64](b.generator, 9, 33, regionBytes+1))
	size := b.Word(most)
	if b.oneIn(4) {
		size = b.Binary(ssa.OpAnd, b.Get(b.hash), size)
	}
	within := func(region ssa.Value) ssa.Value {
		return b.Offset(region, alignment*b.random.Int64N((regionBytes-most)/alignment+1))
	}
	switch b.random.IntN(3) {
	case 0:
		b.FillBytes(within(region), b.operand(ssa.I8), size, alignment)
	case 1:
		b.MoveBytes(within(region), within(b.operand(ssa.Ptr)), size, alignment)
	default:
		b.CopyBytes(region, pick(b.generator, b.operand(ssa.Ptr), within(b.SymbolAddress(b.table))), size, alignment)
	}
}
