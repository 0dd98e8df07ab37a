package arm64

// Selection of integer arithmetic.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

// shiftAndAdd finds the instruction that multiplies by a factor as x op (x << amount).
func shiftAndAdd(factor int64) (op mach.Op, amount uint8, ok bool) {
	op, power := opAdd, factor-1
	if factor < 0 {
		op, power = opSub, 1-factor
	}
	return op, uint8(bits.TrailingZeros64(uint64(power))), bits.OnesCount64(uint64(power)) == 1
}

// asLongProduct sees a product of eight bytes as one of two values of four.
func asLongProduct(s *isel.State, product ssa.Value) (x, y ssa.Value, signed, ok bool) {
	x, y = s.ConstantLast(product)
	extension := s.Op(x)
	isLong := func(v ssa.Value) bool { return s.Op(v) == extension && s.Type(s.Arg(v, 0)) == ssa.I32 && s.Near(v) }
	if signed = extension == ssa.OpSignExtend; !signed && extension != ssa.OpZeroExtend || !isLong(x) {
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
	case !long || op == opMulSub:
		x, y = s.Args(product)
	case op == opMul:
		b.Op, b.Imm = bySign(signed, opMulLongS, opMulLongU), 4
	default:
		b.Op, b.Imm = bySign(signed, opMulAddLongS, opMulAddLongU), 4
	}
	b.Add(s.Use(x))
	if b.Add(s.Use(y)); addend != 0 {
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
	if !s.Foldable(product, ssa.OpMul) || op == opMulAdd && s.Op(x) == ssa.OpConst && !s.InLoop() {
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
	if x, y := s.Args(v); !accumulate(s, opMulAdd, v, x, y) && !accumulate(s, opMulAdd, v, y, x) &&
		!countIf(s, v, x, y) && !countIf(s, v, y, x) {
		emitBinary(s, opAdd, arithmetic, v, x, y, true)
	}
}

func selectSub(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); !accumulate(s, opMulSub, v, x, y) {
		emitBinary(s, opSub, arithmetic, v, x, y, false)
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
		emitProduct(s, opMul, v, v, 0)
	}
}

// selectLogic selects op, or its twin that inverts an operand.
func selectLogic(s *isel.State, op, inverting mach.Op, v ssa.Value) {
	if x, not, ok := s.EitherArg(v, ssa.OpNot); ok && s.Op(x) != ssa.OpConst && s.Type(v) != ssa.I1 {
		emitBinary(s, inverting, inverted, v, x, s.Arg(not, 0), false)
	} else {
		emitBinary(s, op, logical, v, s.Arg(v, 0), s.Arg(v, 1), true)
	}
}

// asLowBits sees v as the low bits of another value, with zeros above.
func asLowBits(s *isel.State, v ssa.Value) (x ssa.Value, width uint8, ok bool) {
	if s.Op(v) != ssa.OpAnd {
		return 0, 0, false
	}
	x, y := s.ConstantLast(v)
	mask, ok := s.Const(y)
	return x, uint8(bits.Len64(uint64(mask))), ok && mask > 0 && mask&(mask+1) == 0
}

func selectAnd(s *isel.State, v ssa.Value) {
	if x, width, ok := asLowBits(s, v); ok {
		extractLow(s, opExtractU, v, x, width)
	} else {
		selectLogic(s, opAnd, opClearBits, v)
	}
}

// selectOr finds the bits that cross between the halves of a wide shift.
func selectOr(s *isel.State, v ssa.Value) {
	high, highIsShift := foldableShift(s, s.Arg(v, 0))
	low, lowIsShift := foldableShift(s, s.Arg(v, 1))
	if low.Op == ssa.OpShl {
		high, low = low, high
	}
	if highIsShift && lowIsShift && high.Op == ssa.OpShl && low.Op == ssa.OpShrU && high.Amount+low.Amount == s.RegisterBits(v) {
		s.Emit(mach.Instr{Op: opFunnel, Size: s.Size(v), Mode: modeImmediate, Imm: int64(low.Amount)},
			s.Def(v), s.Use(high.Source), s.Use(low.Source))
	} else {
		selectLogic(s, opOr, opOrNot, v)
	}
}

func selectXor(s *isel.State, v ssa.Value) { selectLogic(s, opXor, opXorNot, v) }

func selectNot(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Type(v) != ssa.I1 {
		withOperand(opNot)(s, v)
	} else if isComparison(s, x) && s.Foldable(x, s.Op(x)) {
		emitTruth(s, v)
	} else {
		emitImmediate(s, opXor, 4, s.Reg(v), s.Reg(x), 1)
	}
}

func selectShift(s *isel.State, v ssa.Value) {
	shift, constant := s.AsShift(v)
	if constant {
		if !shiftField(s, v, shift) {
			emitImmediate(s, shifts[shift.Op].op, s.Size(v), s.Reg(v), s.Reg(shift.Source), int64(shift.Amount))
		}
		return
	}
	count := s.Reg(s.ShiftCount(v))
	if s.Op(v) == ssa.OpRotateLeft {
		negated := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: opNeg, Size: 4}, mach.Def(negated), mach.Use(count))
		count = negated
	}
	s.Emit(mach.Instr{Op: shifts[s.Op(v)].op, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)), mach.Use(count))
}

// shiftField selects a shift together with the shift, mask or extension before it.
func shiftField(s *isel.State, v ssa.Value, shift isel.Shift) bool {
	room := s.RegisterBits(v) - shift.Amount
	if shift.Op == ssa.OpShl {
		if x, modifier, ok := asExtension(s, shift.Source); ok {
			emitField(s, bySign(modifier >= isa.ExtendSXTB, opDepositS, opDepositU), v, x, shift.Amount, min(8*s.Size(x), room))
			return true
		}
		x, width, ok := asLowBits(s, shift.Source)
		if ok = ok && s.Foldable(shift.Source, ssa.OpAnd); ok {
			emitField(s, opDepositU, v, x, shift.Amount, min(width, room))
		}
		return ok
	}
	inner, ok := foldableShift(s, shift.Source)
	if ok = ok && shift.Op != ssa.OpRotateRight && inner.Op == ssa.OpShl && inner.Amount <= shift.Amount; ok {
		emitField(s, bySign(shift.Op == ssa.OpShrS, opExtractS, opExtractU), v, inner.Source, shift.Amount-inner.Amount, room)
	}
	return ok
}

// extractLow selects v as the low bits of x, extended. It looks through a shift to the right.
func extractLow(s *isel.State, op mach.Op, v, x ssa.Value, width uint8) {
	if s.Foldable(x, ssa.OpTruncate) {
		x = s.Arg(x, 0)
	}
	shift, ok := foldableShift(s, x)
	if !ok || shift.Op == ssa.OpShl || shift.Amount+width > s.RegisterBits(x) || op == opExtractS && shift.Amount+width > s.RegisterBits(v) {
		shift = isel.Shift{Source: x}
	}
	emitField(s, op, v, shift.Source, shift.Amount, width)
}

func emitField(s *isel.State, op mach.Op, v, x ssa.Value, position, width uint8) {
	size := s.Size(v)
	if position+width > 32 {
		size = 8
	}
	s.Emit(mach.Instr{Op: op, Size: size, Shift: position, Imm: int64(width)}, s.Def(v), s.Use(x))
}

// isClean reports whether the register of v has zeros above its type. The rules of the operations
// named here always end in an instruction that leaves them.
func isClean(s *isel.State, v ssa.Value) bool {
	op := s.Op(v)
	return op == ssa.OpLoad || s.Type(v) == ssa.I1 || s.Type(v) == ssa.I32 && op >= ssa.OpAdd && op <= ssa.OpSubCheckedU
}

func selectZeroExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); isClean(s, x) {
		s.Alias(v, s.Reg(x))
	} else {
		extractLow(s, opExtractU, v, x, 8*s.Size(x))
	}
}

func selectSignExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Foldable(x, ssa.OpLoad) {
		b := define(s, opLoadSigned, v)
		b.access(s, x, x)
	} else {
		extractLow(s, opExtractS, v, x, 8*s.Size(x))
	}
}

func selectCountOnes(s *isel.State, v ssa.Value) {
	s.Emit(mach.Instr{Op: opCountOnes, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)), mach.Def(s.Temp(mach.Double)))
}

func selectSwapBytes(s *isel.State, v ssa.Value) {
	op := opSwapBytes
	if s.Type(v) == ssa.I16 {
		op = opSwapHalfBytes
	}
	isel.Unary(op)(s, v)
}

func selectChecked(op mach.Op, fails isa.Condition) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		b := define(s, op, v)
		b.operands(s, arithmetic, s.Arg(v, 0), s.Arg(v, 1), op == opAddChecked)
		b.exit(s.Exit(v), fails)
		b.Emit(s)
	}
}

func selectMulChecked(s *isel.State, v ssa.Value) {
	b := builder{isel.Build(opBranch, 0)}
	b.testProduct(s, v, s.Reg(v), s.Op(v) == ssa.OpMulCheckedS)
	b.exit(s.Exit(v), isa.NE)
	b.Emit(s)
}

// testProduct emits the product of the arguments of v into low, and adds a test after which NE says that it overflowed.
func (b *builder) testProduct(s *isel.State, v ssa.Value, low mach.Reg, signed bool) {
	x, y := s.ConstantLast(v)
	size, back := s.Size(x), bySign(signed, isa.ShiftASR, isa.ShiftLSR)
	switch factor, constant := s.Const(y); {
	case constant && factor > 1 && factor&(factor-1) == 0:
		amount := bits.TrailingZeros64(uint64(factor))
		emitImmediate(s, opShiftLeft, size, low, s.Reg(x), int64(amount))
		b.setTest(testCompare, size)
		b.Add(s.Use(x))
		b.modified(low, back, uint8(amount))
	case size == 4:
		s.Emit(mach.Instr{Op: bySign(signed, opMulLongS, opMulLongU), Size: 8, Imm: 4}, mach.Def(low), s.Use(x), s.Use(y))
		b.setTest(testCompare, 8)
		b.Add(mach.Use(low))
		b.modified(low, bySign(signed, isa.ExtendSXTW, isa.ExtendUXTW), 0)
	default:
		high := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: bySign(signed, opMulHighS, opMulHighU), Size: 8}, mach.Def(high), s.Use(x), s.Use(y))
		s.Emit(mach.Instr{Op: opMul, Size: 8}, mach.Def(low), s.Use(x), s.Use(y))
		b.setTest(testCompare, 8)
		if b.Add(mach.Use(high)); signed {
			b.modified(low, back, 63)
		} else {
			b.immediate(0)
		}
	}
}

// selectPair selects a sum or a difference of pairs, which panics on a condition other than AL.
func selectPair(op mach.Op, fails isa.Condition) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		b := builder{isel.Build(op, 8)}
		for half := range 2 {
			b.Add(mach.Def(s.Result(half)))
			b.AddOrZero(s, s.Arg(v, half))
			b.AddOrZero(s, s.Arg(v, 2+half))
		}
		if fails != isa.AL {
			b.exit(s.Exit(v), fails)
		}
		b.Emit(s)
	}
}
