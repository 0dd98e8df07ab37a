package thumb

// Selection of integer arithmetic.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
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
	if x, y := s.Args(v); !accumulate(s, risc.MulAdd, v, x, y) && !accumulate(s, risc.MulAdd, v, y, x) {
		commutative(s, risc.Add, v)
	}
}

func selectSub(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); !accumulate(s, risc.MulSub, v, x, y) {
		b := arithmetic(s, risc.Sub, opReverseSub, isa.AnyFlags, v, x, y)
		b.Emit(s)
	}
}

func selectNeg(s *isel.State, v ssa.Value) {
	risc.EmitImmediate(s, opReverseSub, 4, s.Reg(v), s.Reg(s.Arg(v, 0)), 0)
}

// shiftAndAdd finds the one instruction that multiplies by a factor: x op (x << amount), or the shift alone.
func shiftAndAdd(factor int32) (op mach.Op, amount uint8, ok bool) {
	for _, candidate := range [...]struct {
		op    mach.Op
		power int32
	}{{risc.ShiftLeft, factor}, {risc.Add, factor - 1}, {opReverseSub, factor + 1}, {risc.Sub, 1 - factor}} {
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
		emitWord(s, risc.Mul, s.Def(v), s.Use(x), s.Use(y))
	case op == risc.ShiftLeft:
		emitShift(s, v, isel.Shift{Source: x, Op: ssa.OpShl, Amount: amount})
	default:
		b := build(op, s.Def(v), s.Use(x))
		b.shifted(s.Reg(x), ssa.OpShl, amount)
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
	x, y, ok := s.AsComplemented(v)
	if ok {
		b := build(op, s.Def(v), s.Use(x))
		b.flexible(s, ops[op].Code, isa.AnyFlags, y)
		b.Emit(s)
	}
	return ok
}

func selectAnd(s *isel.State, v ssa.Value) {
	if field, ok := s.AsLowBits(v); ok {
		extractLow(s, v, field)
	} else if !withComplement(s, risc.ClearBits, v) {
		commutative(s, risc.And, v)
	}
}

func selectOr(s *isel.State, v ssa.Value) {
	if !withComplement(s, risc.OrNot, v) {
		commutative(s, risc.Or, v)
	}
}

func selectXor(s *isel.State, v ssa.Value) { commutative(s, risc.Xor, v) }

func selectNot(s *isel.State, v ssa.Value) {
	x := s.Arg(v, 0)
	if s.Type(v) == ssa.I1 {
		selectNegation(s, v)
		return
	}
	b := build(risc.Not, s.Def(v))
	if shifted, ok := s.FoldableShift(x); ok {
		b.shifted(s.Reg(shifted.Source), shifted.Op, shifted.Amount)
	} else {
		b.Add(s.Use(x))
	}
	b.Emit(s)
}

func emitShift(s *isel.State, v ssa.Value, shift isel.Shift) {
	if shift.Amount == 0 {
		s.Alias(v, s.Reg(shift.Source))
	} else {
		risc.EmitImmediate(s, risc.ShiftOp(shift.Op), 4, s.Reg(v), s.Reg(shift.Source), int64(shift.Amount))
	}
}

func selectShift(s *isel.State, v ssa.Value) {
	if shift, constant := s.AsShift(v); constant {
		if field, ok := s.AsField(v, shift); ok {
			emitExtract(s, v, field)
		} else {
			emitShift(s, v, shift)
		}
		return
	}
	count := s.Reg(s.Arg(v, 1))
	if s.Op(v) == ssa.OpRotateLeft {
		count = risc.EmitImmediate(s, opReverseSub, 4, s.Temp(mach.Word), count, 0)
	}
	emitWord(s, risc.ShiftOp(s.Op(v)), s.Def(v), s.Use(s.Arg(v, 0)), mach.Use(count))
}

// extractLow selects v as the low bits of a value, extended. It looks through a shift to the right.
func extractLow(s *isel.State, v ssa.Value, field isel.Field) {
	field.Source = s.WithoutTruncation(field.Source)
	if shift, ok := s.FoldableShift(field.Source); ok && shift.Op != ssa.OpShl && shift.Amount+field.Width <= 32 {
		field.Source, field.Position = shift.Source, shift.Amount
	}
	emitExtract(s, v, field)
}

// emitExtract selects v as a field, by the instruction that can be shortest.
func emitExtract(s *isel.State, v ssa.Value, field isel.Field) {
	extract, extend8, extend16, shift := risc.ExtractU, opZeroExtend8, opZeroExtend16, ssa.OpShrU
	if field.Signed {
		extract, extend8, extend16, shift = risc.ExtractS, opSignExtend8, opSignExtend16, ssa.OpShrS
	}
	switch x, position, width := field.Source, field.Position, field.Width; {
	case position+width == 32:
		emitShift(s, v, isel.Shift{Source: x, Op: shift, Amount: position})
	case position == 0 && width == 8:
		emitWord(s, extend8, s.Def(v), s.Use(x))
	case position == 0 && width == 16:
		emitWord(s, extend16, s.Def(v), s.Use(x))
	case position == 0 && width < 8 && !field.Signed:
		risc.EmitImmediate(s, risc.And, 4, s.Reg(v), s.Reg(x), 1<<width-1)
	default:
		s.Emit(mach.Instr{Op: extract, Size: 4, Shift: position, Imm: int64(width)}, s.Def(v), s.Use(x))
	}
}

func selectTrailingZeros(s *isel.State, v ssa.Value) {
	reversed := s.Temp(mach.Word)
	emitWord(s, risc.ReverseBits, mach.Def(reversed), s.Use(s.Arg(v, 0)))
	emitWord(s, risc.LeadingZeros, s.Def(v), mach.Use(reversed))
}

func selectCheckedSum(s *isel.State, v ssa.Value) {
	op, reversed := risc.Add, risc.Add
	if arm.Subtracts(s, v) {
		op, reversed = risc.Sub, opReverseSub
	}
	b := arithmetic(s, op, reversed, isa.SetFlags, v, s.Arg(v, 0), s.Arg(v, 1))
	arm.EmitSum(s, &b.Builder, v)
}

func selectCheckedProduct(s *isel.State, v ssa.Value) {
	b := build(risc.Branch)
	b.testProduct(s, v, s.Reg(v))
	b.Exit, b.Condition = s.Exit(v), arm.NE
	b.Emit(s)
}

// testProduct emits the product of the arguments of v into low, and adds a test after which NE says that it overflowed.
func (b *builder) testProduct(s *isel.State, v ssa.Value, low mach.Reg) {
	x, y := s.ConstantLast(v)
	wide, back, signed := opMulWideU, ssa.OpShrU, arm.IsSignedProduct(s, v)
	if signed {
		wide, back = opMulWideS, ssa.OpShrS
	}
	b.Form |= testCompare
	if amount, isShift := s.AsPowerOfTwo(y); isShift {
		risc.EmitImmediate(s, risc.ShiftLeft, 4, low, s.Reg(x), int64(amount))
		b.Add(s.Use(x))
		b.shifted(low, back, amount)
		return
	}
	high := s.Temp(mach.Word)
	emitWord(s, wide, mach.Def(low), mach.Def(high), s.Use(x), s.Use(y))
	b.Add(mach.Use(high))
	if signed {
		b.shifted(low, back, 31)
	} else {
		b.AddImmediate(0)
	}
}

func selectPairSum(s *isel.State, v ssa.Value) {
	args := s.Source.Args(v)
	op, x, y := risc.AddPair, args[:2], args[2:]
	if arm.Subtracts(s, v) {
		op = risc.SubPair
	} else if countConstants(s, x) > countConstants(s, y) {
		x, y = y, x
	}
	b := build(op, mach.Def(s.Result(0)), s.Use(x[0]), mach.Def(s.Result(1)), s.Use(x[1]))
	b.secondPair(s, isa.ADC, y[0], y[1])
	arm.EmitSum(s, &b.Builder, v)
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
