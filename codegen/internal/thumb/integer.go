package thumb

// Selection of integer arithmetic.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/ssa"
)

func commutative(s *isel.State, op mach.Op, v ssa.Value) {
	x, y := s.Args(v)
	b := arithmetic(s, op, op, isa.AnyFlags, v, x, y)
	b.Emit(s)
}

// accumulate selects x ± product as one instruction, unless the product is cheaper by shifting.
func accumulate(s *isel.State, op mach.Op, v, x, product ssa.Value) bool {
	if !s.Foldable(product, ssa.OpMul) || s.Op(x) == ssa.OpConst {
		return false
	}
	left, right := s.ConstantLast(product)
	if factor, ok := constant(s, right); ok {
		if _, _, cheap := shiftAndAdd(factor); cheap {
			return false
		}
	}
	emitWord(s, op, s.Def(v), s.Use(left), s.Use(right), s.Use(x))
	return true
}

func selectAdd(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); !accumulate(s, opMulAdd, v, x, y) && !accumulate(s, opMulAdd, v, y, x) {
		commutative(s, opAdd, v)
	}
}

func selectSub(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); !accumulate(s, opMulSub, v, x, y) {
		b := arithmetic(s, opSub, opReverseSub, isa.AnyFlags, v, x, y)
		b.Emit(s)
	}
}

func selectNeg(s *isel.State, v ssa.Value) {
	emitImmediate(s, opReverseSub, s.Reg(v), s.Reg(s.Arg(v, 0)), 0)
}

// shiftAndAdd finds the one instruction that multiplies by a factor: x op (x << amount), or the shift alone.
func shiftAndAdd(factor int32) (op mach.Op, amount uint8, ok bool) {
	for _, candidate := range [...]struct {
		op    mach.Op
		power int32
	}{{opShiftLeft, factor}, {opAdd, factor - 1}, {opReverseSub, factor + 1}, {opSub, 1 - factor}} {
		if power := uint32(candidate.power); bits.OnesCount32(power) == 1 {
			return candidate.op, uint8(bits.TrailingZeros32(power)), true
		}
	}
	return 0, 0, false
}

func selectMul(s *isel.State, v ssa.Value) {
	x, y := s.ConstantLast(v)
	factor, isConstant := constant(s, y)
	switch op, amount, cheap := shiftAndAdd(factor); {
	case !isConstant || !cheap:
		emitWord(s, opMul, s.Def(v), s.Use(x), s.Use(y))
	case op == opShiftLeft:
		emitShift(s, v, shiftedValue{x, isa.ShiftLeft, amount})
	default:
		b := build(op, s.Def(v), s.Use(x))
		b.shifted(s.Reg(x), isa.ShiftLeft, amount)
		b.Emit(s)
	}
}

func selectMulHigh(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		emitWord(s, op, mach.Def(s.Temp(mach.Word)), s.Def(v), s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1)))
	}
}

func selectMulWide(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		emitWord(s, op, mach.Def(s.Result(0)), mach.Def(s.Result(1)), s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1)))
	}
}

// withComplement selects x op ^y as the instruction that inverts its operand.
func withComplement(s *isel.State, op mach.Op, v ssa.Value) bool {
	x, not, ok := s.EitherArg(v, ssa.OpNot)
	if ok = ok && s.Op(x) != ssa.OpConst && s.Type(v) != ssa.I1; ok {
		b := build(op, s.Def(v), s.Use(x))
		b.flexible(s, ops[op].op, isa.AnyFlags, s.Arg(not, 0))
		b.Emit(s)
	}
	return ok
}

func selectAnd(s *isel.State, v ssa.Value) {
	x, y := s.ConstantLast(v)
	if mask, ok := constant(s, y); ok && mask > 0 && mask&(mask+1) == 0 {
		extractLow(s, v, x, uint8(bits.Len32(uint32(mask))), false)
	} else if !withComplement(s, opClearBits, v) {
		commutative(s, opAnd, v)
	}
}

func selectOr(s *isel.State, v ssa.Value) {
	if !withComplement(s, opOrNot, v) {
		commutative(s, opOr, v)
	}
}

func selectXor(s *isel.State, v ssa.Value) { commutative(s, opXor, v) }

func selectNot(s *isel.State, v ssa.Value) {
	x := s.Arg(v, 0)
	if s.Type(v) == ssa.I1 {
		selectNegation(s, v)
		return
	}
	b := build(opNot, s.Def(v))
	if shifted, ok := foldableShift(s, x); ok {
		b.shifted(s.Reg(shifted.source), shifted.shift, shifted.amount)
	} else {
		b.Add(s.Use(x))
	}
	b.Emit(s)
}

func emitShift(s *isel.State, v ssa.Value, shifted shiftedValue) {
	if shifted.amount == 0 {
		s.Alias(v, s.Reg(shifted.source))
	} else {
		emitImmediate(s, opShiftLeft+mach.Op(shifted.shift), s.Reg(v), s.Reg(shifted.source), int32(shifted.amount))
	}
}

func selectShift(s *isel.State, v ssa.Value) {
	if outer, ok := asShift(s, v); ok {
		inner, ok := foldableShift(s, outer.source)
		signed := outer.shift == isa.ShiftRightSigned
		if ok && inner.shift == isa.ShiftLeft && inner.amount <= outer.amount && (signed || outer.shift == isa.ShiftRight) {
			emitExtract(s, v, inner.source, outer.amount-inner.amount, 32-outer.amount, signed)
		} else {
			emitShift(s, v, outer)
		}
		return
	}
	op, count := opRotate, s.Reg(s.Arg(v, 1))
	switch s.Op(v) {
	case ssa.OpShl:
		op = opShiftLeft
	case ssa.OpShrU:
		op = opShiftRight
	case ssa.OpShrS:
		op = opShiftRightSigned
	case ssa.OpRotateLeft:
		negated := s.Temp(mach.Word)
		emitImmediate(s, opReverseSub, negated, count, 0)
		count = negated
	}
	emitWord(s, op, s.Def(v), s.Use(s.Arg(v, 0)), mach.Use(count))
}

// extractLow selects v as the low bits of x, extended. It looks through a shift to the right.
func extractLow(s *isel.State, v, x ssa.Value, width uint8, signed bool) {
	if s.Foldable(x, ssa.OpTruncate) {
		x = s.Arg(x, 0)
	}
	position := uint8(0)
	if shifted, ok := foldableShift(s, x); ok && shifted.shift != isa.ShiftLeft && shifted.amount+width <= 32 {
		x, position = shifted.source, shifted.amount
	}
	emitExtract(s, v, x, position, width, signed)
}

// emitExtract selects v as a field of x, by the instruction that can be shortest.
func emitExtract(s *isel.State, v, x ssa.Value, position, width uint8, signed bool) {
	field, extend8, extend16, shift := opExtractU, opZeroExtend8, opZeroExtend16, isa.ShiftRight
	if signed {
		field, extend8, extend16, shift = opExtractS, opSignExtend8, opSignExtend16, isa.ShiftRightSigned
	}
	switch {
	case position+width == 32:
		emitShift(s, v, shiftedValue{x, shift, position})
	case position == 0 && width == 8:
		emitWord(s, extend8, s.Def(v), s.Use(x))
	case position == 0 && width == 16:
		emitWord(s, extend16, s.Def(v), s.Use(x))
	case position == 0 && width < 8 && !signed:
		emitImmediate(s, opAnd, s.Reg(v), s.Reg(x), 1<<width-1)
	default:
		s.Emit(mach.Instr{Op: field, Size: 4, Shift: position, Imm: int64(width)}, s.Def(v), s.Use(x))
	}
}

func selectTrailingZeros(s *isel.State, v ssa.Value) {
	reversed := s.Temp(mach.Word)
	emitWord(s, opReverseBits, mach.Def(reversed), s.Use(s.Arg(v, 0)))
	emitWord(s, opLeadingZeros, s.Def(v), mach.Use(reversed))
}

func selectSwapBytes(s *isel.State, v ssa.Value) {
	op := opSwapBytes
	if s.Type(v) == ssa.I16 {
		op = opSwapHalfBytes
	}
	emitWord(s, op, s.Def(v), s.Use(s.Arg(v, 0)))
}

func selectZeroExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Type(x) == ssa.I1 || s.Op(x) == ssa.OpLoad { // a load clears the upper bits
		s.Alias(v, s.Reg(x))
	} else {
		extractLow(s, v, x, 8*s.Size(x), false)
	}
}

func selectSignExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Foldable(x, ssa.OpLoad) {
		emitAccess(s, opLoadSigned, s.Def(v), x, x)
	} else {
		extractLow(s, v, x, 8*s.Size(x), true)
	}
}

func selectChecked(op mach.Op, fails isa.Condition) isel.Rule {
	reversed := op
	if op == opSub {
		reversed = opReverseSub
	}
	return func(s *isel.State, v ssa.Value) {
		x, y := s.Args(v)
		b := arithmetic(s, op, reversed, isa.SetFlags, v, x, y)
		b.exit(s.Exit(v), fails)
		b.Emit(s)
	}
}

func selectMulChecked(s *isel.State, v ssa.Value) {
	b := build(opBranch)
	b.exit(s.Exit(v), b.testProduct(s, v, s.Reg(v), s.Op(v) == ssa.OpMulCheckedS))
	b.Emit(s)
}

// testProduct emits the product of the arguments of v into low, and adds the test for its overflow.
func (b *builder) testProduct(s *isel.State, v ssa.Value, low mach.Reg, signed bool) isa.Condition {
	x, y := s.ConstantLast(v)
	wide, shift := opMulWideU, isa.ShiftRight
	if signed {
		wide, shift = opMulWideS, isa.ShiftRightSigned
	}
	b.Form |= testCompare
	if factor, ok := constant(s, y); ok && factor > 1 && factor&(factor-1) == 0 {
		amount := bits.TrailingZeros32(uint32(factor))
		emitImmediate(s, opShiftLeft, low, s.Reg(x), int32(amount))
		b.Add(s.Use(x))
		b.shifted(low, shift, uint8(amount))
		return isa.NE
	}
	high := s.Temp(mach.Word)
	emitWord(s, wide, mach.Def(low), mach.Def(high), s.Use(x), s.Use(y))
	if b.Add(mach.Use(high)); signed {
		b.shifted(low, shift, 31)
	} else {
		b.immediate(0)
	}
	return isa.NE
}

// selectPair selects a sum or a difference of pairs, which panics on a condition other than Always.
func selectPair(op mach.Op, fails isa.Condition) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		args := s.Source.Args(v)
		x, y := args[:2], args[2:]
		if op == opAddPair && countConstants(s, x) > countConstants(s, y) {
			x, y = y, x
		}
		b := build(op, mach.Def(s.Result(0)), s.Use(x[0]), mach.Def(s.Result(1)), s.Use(x[1]))
		b.secondPair(s, isa.ADC, y[0], y[1])
		if fails != isa.Always {
			b.exit(s.Exit(v), fails)
		}
		b.Emit(s)
	}
}

func countConstants(s *isel.State, values []ssa.Value) (count int) {
	for _, v := range values {
		if s.Op(v) == ssa.OpConst {
			count++
		}
	}
	return count
}

// secondPair adds a pair whose low half is added or subtracted, and whose high half goes to highOp.
// A half that is no value is zero.
func (b *builder) secondPair(s *isel.State, highOp isa.Op, low, high ssa.Value) {
	if value, ok := constant(s, low); low == 0 || ok && takesImmediate(isa.CMP, isa.SetFlags, value) {
		b.Mode, b.Imm = modeImmediate, int64(uint32(value))
	} else {
		b.Add(s.Use(low))
	}
	if value, ok := constant(s, high); high == 0 || ok && takesImmediate(highOp, isa.SetFlags, value) {
		b.Mode, b.Imm = b.Mode|modeHighImmediate, b.Imm|int64(value)<<32
	} else {
		b.Add(s.Use(high))
	}
}
