package arm64

// Selection of integer arithmetic.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

// shiftAndAdd finds the instruction that multiplies by a factor as x op (x << amount).
func shiftAndAdd(factor int64) (op mach.Op, amount uint8, ok bool) {
	op, power := risc.Add, factor-1
	if factor < 0 {
		op, power = risc.Sub, 1-factor
	}
	return op, uint8(bits.TrailingZeros64(uint64(power))), bits.OnesCount64(uint64(power)) == 1
}

// asLongProduct sees a product of eight bytes as one of two values of four.
func asLongProduct(s *isel.State, product ssa.Value) (x, y ssa.Value, signed, ok bool) {
	x, y = s.ConstantLast(product)
	extension := s.Op(x)
	isLong := func(v ssa.Value) bool { return s.Op(v) == extension && s.Type(s.Arg(v, 0)) == ssa.I32 && s.Near(v) }
	signed = extension == ssa.OpSignExtend
	if !signed && extension != ssa.OpZeroExtend || !isLong(x) {
		return 0, 0, false, false
	}
	if factor, constant := s.Const(y); constant {
		return s.Arg(x, 0), y, signed, signed && factor == int64(int32(factor)) || !signed && factor>>32 == 0
	}
	if !isLong(y) {
		return 0, 0, false, false
	}
	return s.Arg(x, 0), s.Arg(y, 0), signed, true
}

// emitProduct selects v as op on the factors of product, and on the addend if there is one.
func emitProduct(s *isel.State, op mach.Op, v, product, addend ssa.Value) {
	b := define(s, op, v)
	x, y, signed, long := asLongProduct(s, product)
	switch {
	case !long || op == risc.MulSub:
		x, y = s.Args(product)
	case op == risc.Mul:
		b.Op, b.Imm = bySign(signed, opMulLongS, opMulLongU), 4
	default:
		b.Op, b.Imm = bySign(signed, opMulAddLongS, opMulAddLongU), 4
	}
	b.Add(s.Use(x))
	b.Add(s.Use(y))
	if addend != 0 {
		b.AddOrZero(s, addend)
	}
	b.Emit(s)
}

func bySign[T any](signed bool, ifSigned, ifUnsigned T) T {
	if signed {
		return ifSigned
	}
	return ifUnsigned
}

// accumulate selects x ± product as one instruction, unless the product is cheaper by shifting.
func accumulate(s *isel.State, op mach.Op, v, x, product ssa.Value) bool {
	if !s.Foldable(product, ssa.OpMul) || op == risc.MulAdd && s.Op(x) == ssa.OpConst && !s.InLoop() {
		return false
	}
	factor, constant := s.Const(s.Arg(product, 1))
	_, isShift := s.AsShift(product)
	if _, _, cheap := shiftAndAdd(factor); isShift || constant && cheap {
		return false
	}
	emitProduct(s, op, v, product, x)
	return true
}

func selectAdd(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); !accumulate(s, risc.MulAdd, v, x, y) && !accumulate(s, risc.MulAdd, v, y, x) &&
		!countIf(s, v, x, y) && !countIf(s, v, y, x) {
		emitBinary(s, risc.Add, arithmetic, v, x, y, true)
	}
}

func selectSub(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); !accumulate(s, risc.MulSub, v, x, y) {
		emitBinary(s, risc.Sub, arithmetic, v, x, y, false)
	}
}

func selectMul(s *isel.State, v ssa.Value) {
	x, y := s.ConstantLast(v)
	factor, constant := s.Const(y)
	if _, isShift := s.AsShift(v); isShift {
		selectShift(s, v)
	} else if op, amount, cheap := shiftAndAdd(factor); constant && cheap && amount < s.RegisterBits(v) {
		b := define(s, op, v)
		b.Add(s.Use(x))
		b.modified(s.Reg(x), isa.ShiftLSL, amount)
		b.Emit(s)
	} else {
		emitProduct(s, risc.Mul, v, v, 0)
	}
}

// selectLogic selects op, or its twin that inverts an operand.
func selectLogic(s *isel.State, op, inverting mach.Op, v ssa.Value) {
	if x, y, ok := s.AsComplemented(v); ok {
		emitBinary(s, inverting, inverted, v, x, y, false)
	} else {
		emitBinary(s, op, logical, v, s.Arg(v, 0), s.Arg(v, 1), true)
	}
}

func selectAnd(s *isel.State, v ssa.Value) {
	if field, ok := s.AsLowBits(v); ok {
		extractLow(s, v, field)
	} else {
		selectLogic(s, risc.And, risc.ClearBits, v)
	}
}

// selectOr finds the bits that cross between the halves of a wide shift.
func selectOr(s *isel.State, v ssa.Value) {
	high, highIsShift := s.FoldableShift(s.Arg(v, 0))
	low, lowIsShift := s.FoldableShift(s.Arg(v, 1))
	if low.Op == ssa.OpShl {
		high, low = low, high
	}
	if highIsShift && lowIsShift && high.Op == ssa.OpShl && low.Op == ssa.OpShrU && high.Amount+low.Amount == s.RegisterBits(v) {
		s.Emit(mach.Instr{Op: opFunnel, Size: s.Size(v), Mode: risc.ModeImmediate, Imm: int64(low.Amount)},
			s.Def(v), s.Use(high.Source), s.Use(low.Source))
	} else {
		selectLogic(s, risc.Or, risc.OrNot, v)
	}
}

func selectXor(s *isel.State, v ssa.Value) { selectLogic(s, risc.Xor, opXorNot, v) }

func selectNot(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Type(v) != ssa.I1 {
		withOperand(risc.Not)(s, v)
	} else if arm.IsComparison(s, x) && s.FoldsAway(x) {
		emitTruth(s, v)
	} else {
		risc.EmitImmediate(s, risc.Xor, 4, s.Reg(v), s.Reg(x), 1)
	}
}

func selectShift(s *isel.State, v ssa.Value) {
	shift, constant := s.AsShift(v)
	if constant {
		if !shiftField(s, v, shift) {
			risc.EmitImmediate(s, risc.ShiftOp(shift.Op), s.Size(v), s.Reg(v), s.Reg(shift.Source), int64(shift.Amount))
		}
		return
	}
	count := s.Reg(s.ShiftCount(v))
	if s.Op(v) == ssa.OpRotateLeft {
		negated := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: opNeg, Size: 4}, mach.Def(negated), mach.Use(count))
		count = negated
	}
	s.Emit(mach.Instr{Op: risc.ShiftOp(s.Op(v)), Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)), mach.Use(count))
}

// shiftField selects a shift together with the shift, mask or extension before it.
func shiftField(s *isel.State, v ssa.Value, shift isel.Shift) bool {
	if field, ok := s.AsField(v, shift); ok {
		emitExtract(s, v, field)
		return true
	}
	if shift.Op != ssa.OpShl {
		return false
	}
	field, ok := s.AsLowBits(shift.Source)
	if x, modifier, extends := asExtension(s, shift.Source); extends {
		field = isel.Field{Source: x, Width: 8 * s.Size(x), Signed: modifier >= isa.ExtendSXTB}
	} else if !ok || !s.FoldsAway(shift.Source) {
		return false
	}
	field.Position, field.Width = shift.Amount, min(field.Width, s.RegisterBits(v)-shift.Amount)
	emitField(s, bySign(field.Signed, opDepositS, opDepositU), v, field)
	return true
}

// extractLow selects v as the low bits of a value, extended. It looks through a shift to the right.
func extractLow(s *isel.State, v ssa.Value, field isel.Field) {
	field.Source = s.WithoutTruncation(field.Source)
	shift, ok := s.FoldableShift(field.Source)
	end := shift.Amount + field.Width
	if ok && shift.Op != ssa.OpShl && end <= s.RegisterBits(field.Source) && (!field.Signed || end <= s.RegisterBits(v)) {
		field.Source, field.Position = shift.Source, shift.Amount
	}
	emitExtract(s, v, field)
}

func emitExtract(s *isel.State, v ssa.Value, field isel.Field) {
	emitField(s, bySign(field.Signed, risc.ExtractS, risc.ExtractU), v, field)
}

func emitField(s *isel.State, op mach.Op, v ssa.Value, field isel.Field) {
	size := s.Size(v)
	if field.Position+field.Width > 32 {
		size = 8
	}
	s.Emit(mach.Instr{Op: op, Size: size, Shift: field.Position, Imm: int64(field.Width)}, s.Def(v), s.Use(field.Source))
}

// isClean reports whether the register of v has zeros above its type. The rules of the operations
// named here always end in an instruction that leaves them.
func isClean(s *isel.State, v ssa.Value) bool {
	op := s.Op(v)
	return risc.IsClean(s, v) || s.Type(v) == ssa.I32 && op >= ssa.OpAdd && op <= ssa.OpSubCheckedU
}

func selectCountOnes(s *isel.State, v ssa.Value) {
	s.Emit(mach.Instr{Op: opCountOnes, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)), mach.Def(s.Temp(mach.Double)))
}

func selectCheckedSum(s *isel.State, v ssa.Value) {
	b := define(s, opAddChecked, v)
	if arm.Subtracts(s, v) {
		b.Op = opSubChecked
	}
	b.operands(s, arithmetic, s.Arg(v, 0), s.Arg(v, 1), b.Op == opAddChecked)
	arm.EmitSum(s, &b.Builder, v)
}

func selectCheckedProduct(s *isel.State, v ssa.Value) {
	b := builder{risc.Build(risc.Branch, 0)}
	b.testProduct(s, v, s.Reg(v))
	b.Exit, b.Condition = s.Exit(v), arm.NE
	b.Emit(s)
}

// testProduct emits the product of the arguments of v into low, and adds a test after which NE says that it overflowed.
func (b *builder) testProduct(s *isel.State, v ssa.Value, low mach.Reg) {
	signed := arm.IsSignedProduct(s, v)
	x, y := s.ConstantLast(v)
	size, back := s.Size(x), bySign(signed, isa.ShiftASR, isa.ShiftLSR)
	switch amount, isShift := s.AsPowerOfTwo(y); {
	case isShift:
		risc.EmitImmediate(s, risc.ShiftLeft, size, low, s.Reg(x), int64(amount))
		b.setTest(testCompare, size)
		b.Add(s.Use(x))
		b.modified(low, back, amount)
	case size == 4:
		s.Emit(mach.Instr{Op: bySign(signed, opMulLongS, opMulLongU), Size: 8, Imm: 4}, mach.Def(low), s.Use(x), s.Use(y))
		b.setTest(testCompare, 8)
		b.Add(mach.Use(low))
		b.modified(low, bySign(signed, isa.ExtendSXTW, isa.ExtendUXTW), 0)
	default:
		high := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: bySign(signed, risc.MulHighS, risc.MulHighU), Size: 8}, mach.Def(high), s.Use(x), s.Use(y))
		s.Emit(mach.Instr{Op: risc.Mul, Size: 8}, mach.Def(low), s.Use(x), s.Use(y))
		b.setTest(testCompare, 8)
		b.Add(mach.Use(high))
		if signed {
			b.modified(low, back, 63)
		} else {
			b.AddImmediate(0)
		}
	}
}

func selectPairSum(s *isel.State, v ssa.Value) {
	b := risc.Build(risc.AddPair, 8)
	if arm.Subtracts(s, v) {
		b.Op = risc.SubPair
	}
	for half := range 2 {
		b.Add(mach.Def(s.Result(half)))
		b.AddOrZero(s, s.Arg(v, half))
		b.AddOrZero(s, s.Arg(v, 2+half))
	}
	arm.EmitSum(s, &b, v)
}
