package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

func selectionRules() []isel.Rule {
	families := isel.Families{Shift: selectShift, CheckedSum: selectChecked, Truth: selectTruth}
	return families.Rules([]isel.Rule{
		ssa.OpAdd: selectAdd, ssa.OpPtrAdd: selectPtrAdd, ssa.OpSub: selectSub, ssa.OpMul: selectMul,
		ssa.OpAnd: selectAnd, ssa.OpOr: selectBinary, ssa.OpXor: selectBinary,
		ssa.OpNeg: selectUnary, ssa.OpNot: selectNot, ssa.OpSwapBytes: selectUnary,
		ssa.OpMulHighS: selectWideMul, ssa.OpMulHighU: selectWideMul, ssa.OpMulWideS: selectWideMul, ssa.OpMulWideU: selectWideMul,
		ssa.OpMulCheckedS: selectChecked, ssa.OpMulCheckedU: selectWideMul,
		ssa.OpDivS: selectDivision, ssa.OpDivU: selectDivision, ssa.OpRemS: selectDivision, ssa.OpRemU: selectDivision,
		ssa.OpLeadingZeros: selectZeroCount, ssa.OpTrailingZeros: selectZeroCount, ssa.OpCountOnes: isel.Plain(opCountOnes),
		ssa.OpSelect: selectChoice, ssa.OpCheck: selectCheck, ssa.OpBranch: selectBranch, ssa.OpSwitch: isel.JumpTable(opJumpTable, 0),

		ssa.OpFloatAdd: selectBinary, ssa.OpFloatSub: selectBinary, ssa.OpFloatMul: selectBinary, ssa.OpFloatDiv: selectBinary,
		ssa.OpFloatNeg: selectSignChange, ssa.OpFloatAbs: selectSignChange, ssa.OpFloatSqrt: selectUnary,

		ssa.OpZeroExtend: selectZeroExtend, ssa.OpSignExtend: selectSignExtend, ssa.OpFloatToFloat: selectFloatToFloat,
		ssa.OpIntToFloatS: selectIntToFloat, ssa.OpIntToFloatU: selectIntToFloat,
		ssa.OpFloatToIntS: selectFloatToInt, ssa.OpFloatToIntU: selectFloatToInt,

		ssa.OpLoad: selectLoad, ssa.OpStore: selectStore,
	})
}

var twoAddressOps = [...]mach.Op{
	ssa.OpAdd: opAdd, ssa.OpSub: opSub, ssa.OpMul: opMul, ssa.OpAnd: opAnd, ssa.OpOr: opOr, ssa.OpXor: opXor,
	ssa.OpNeg: opNeg, ssa.OpNot: opNot, ssa.OpSwapBytes: opSwapBytes,
	ssa.OpShl: opShl, ssa.OpShrU: opShr, ssa.OpShrS: opSar, ssa.OpRotateLeft: opRol, ssa.OpRotateRight: opRor,
	ssa.OpAddCheckedS: opAdd, ssa.OpAddCheckedU: opAdd, ssa.OpSubCheckedS: opSub, ssa.OpSubCheckedU: opSub,
	ssa.OpMulCheckedS: opMul,
	ssa.OpFloatAdd:    opFloatAdd, ssa.OpFloatSub: opFloatSub, ssa.OpFloatMul: opFloatMul, ssa.OpFloatDiv: opFloatDiv,
	ssa.OpFloatSqrt: opSqrt,
}

func registerSize(s *isel.State, v ssa.Value) uint8 { return max(s.Size(v), 4) }

// ordered returns the arguments of v, with the better source second if they may be exchanged.
func ordered(s *isel.State, v ssa.Value, commutative bool) (a, b ssa.Value) {
	a, b = s.Args(v)
	if commutative && sourceRank(s, a) > sourceRank(s, b) {
		return b, a
	}
	return a, b
}

func sourceRank(s *isel.State, v ssa.Value) int {
	if _, fits := immediate(s, v); fits || s.Op(v) == ssa.OpConst && s.IsFloat(v) {
		return 3
	}
	if s.Foldable(v, ssa.OpLoad) {
		return 2
	}
	if s.Op(v) == ssa.OpConst {
		return 1
	}
	return 0
}

// emitTwoAddress completes instr, which has its Size, as the binary operation v.
func emitTwoAddress(s *isel.State, instr mach.Instr, v ssa.Value) {
	instr.Op = twoAddressOps[s.Op(v)]
	a, b := ordered(s, v, ops[instr.Op].Traits&mach.Commutative != 0)
	def, tied := mach.DefTied(s.Reg(v)), mach.UseTied
	value, fits := immediate(s, b)
	switch {
	case fits && instr.Op == opMul:
		instr.Op, instr.Imm = opMulImmediate, value
		emitWithSource(s, instr, a, instr.Size, s.Def(v))
	case fits:
		instr.Form, instr.Imm = formImmediate, value
		s.Emit(instr, def, tied(s.Reg(a)))
	default:
		emitWithSource(s, instr, b, instr.Size, def, tied(s.Reg(a)))
	}
}

// apply emits def = a op value.
func apply(s *isel.State, op mach.Op, size uint8, def, a mach.Reg, value int64) mach.Reg {
	s.Emit(mach.Instr{Op: op, Size: size, Form: formImmediate, Imm: value}, mach.DefTied(def), mach.UseTied(a))
	return def
}

// combine emits def = a op b.
func combine(s *isel.State, op mach.Op, size uint8, def, a, b mach.Reg) mach.Reg {
	s.Emit(mach.Instr{Op: op, Size: size}, mach.DefTied(def), mach.UseTied(a), mach.UseOrSlot(b))
	return def
}

func selectBinary(s *isel.State, v ssa.Value) {
	emitTwoAddress(s, mach.Instr{Size: registerSize(s, v)}, v)
}

func selectChecked(s *isel.State, v ssa.Value) {
	failure := x86.Overflow
	if op := s.Op(v); op == ssa.OpAddCheckedU || op == ssa.OpSubCheckedU {
		failure = x86.Below
	}
	emitTwoAddress(s, mach.Instr{Size: s.Size(v), Condition: condition(failure), Exit: s.Exit(v)}, v)
}

func emitLea(s *isel.State, v ssa.Value, a address) {
	emitAt(s, mach.Instr{Op: opLea, Size: registerSize(s, v), Form: formMemory}, a, s.Def(v))
}

// selectAdd prefers lea, which needs no move, and which the encoder turns into add where it can.
func selectAdd(s *isel.State, v ssa.Value) {
	a, b := ordered(s, v, true)
	if value, fits := immediate(s, b); fits {
		emitLea(s, v, address{base: a, offset: value})
		return
	}
	if s.Foldable(b, ssa.OpLoad) || s.Op(b) == ssa.OpConst {
		selectBinary(s, v)
		return
	}
	for _, pair := range [...][2]ssa.Value{{a, b}, {b, a}} {
		if scaled := pair[1]; s.Foldable(scaled, ssa.OpShl) {
			if shift, constant := s.Const(s.Arg(scaled, 1)); constant && shift >= 1 && shift <= 3 {
				emitLea(s, v, address{base: pair[0], index: s.Arg(scaled, 0), shift: uint8(shift)})
				return
			}
		}
	}
	emitLea(s, v, address{base: a, index: b})
}

func selectPtrAdd(s *isel.State, v ssa.Value) {
	var a address
	if value, fits := immediate(s, s.Arg(v, 1)); fits {
		a = addressOf(s, s.Arg(v, 0), value)
	} else {
		a.takeSum(s, v)
		a.finish(s)
	}
	emitLea(s, v, a)
}

func selectSub(s *isel.State, v ssa.Value) {
	if value, fits := immediate(s, s.Arg(v, 1)); fits && fitsInt32(-value) {
		emitLea(s, v, address{base: s.Arg(v, 0), offset: -value})
		return
	}
	selectBinary(s, v)
}

func selectMul(s *isel.State, v ssa.Value) {
	a, b := ordered(s, v, true)
	if factor, fits := immediate(s, b); fits {
		for shift := uint8(1); shift <= 3; shift++ {
			if factor == 1+1<<shift {
				emitLea(s, v, address{base: a, index: a, shift: shift})
				return
			}
		}
	}
	selectBinary(s, v)
}

// selectAnd turns masks of whole bytes into extensions, which need no tied register.
func selectAnd(s *isel.State, v ssa.Value) {
	a, b := ordered(s, v, true)
	mask, constant := s.Const(b)
	switch {
	case !constant:
		selectBinary(s, v)
	case mask == 0xff:
		s.Emit(mach.Instr{Op: opZeroExtend8, Size: 4}, s.Def(v), mach.UseOrSlot(s.Reg(a)))
	case mask == 0xffff:
		s.Emit(mach.Instr{Op: opZeroExtend16, Size: 4}, s.Def(v), mach.UseOrSlot(s.Reg(a)))
	case mask == 0xffffffff:
		s.Emit(mach.Instr{Op: opLoad, Size: 4}, s.Def(v), mach.UseOrSlot(s.Reg(a)))
	case mask >= 0 && mask <= 0xffffffff:
		apply(s, opAnd, 4, s.Reg(v), s.Reg(a), int64(int32(mask)))
	default:
		selectBinary(s, v)
	}
}

func selectUnary(s *isel.State, v ssa.Value) {
	s.Emit(mach.Instr{Op: twoAddressOps[s.Op(v)], Size: registerSize(s, v)}, mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(s.Arg(v, 0))))
}

func selectNot(s *isel.State, v ssa.Value) {
	if s.Type(v) == ssa.I1 {
		selectTruth(s, v)
	} else {
		selectUnary(s, v)
	}
}

func selectShift(s *isel.State, v ssa.Value) {
	value, count := s.Args(v)
	op, size := twoAddressOps[s.Op(v)], s.Size(v)
	if op == opShl {
		size = registerSize(s, v)
	}
	if amount, constant := s.Const(count); constant {
		amount &= int64(8*s.Size(v) - 1)
		if op == opShl && amount == 1 {
			emitLea(s, v, address{base: value, index: value})
		} else {
			apply(s, op, size, s.Reg(v), s.Reg(value), amount)
		}
		return
	}
	count = bareCount(s, count, max(size, 4))
	if op <= opSar && size >= 4 && s.Plan.Has(x86.SHLX.Feature()) {
		s.Emit(mach.Instr{Op: opShlAny + (op - opShl), Size: size}, s.Def(v), s.Use(value), s.Use(count))
		return
	}
	s.Emit(mach.Instr{Op: op, Size: size}, mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(value)), mach.UseFixed(s.Reg(count), rcx))
}

// bareCount looks through what cannot change the bits of a count that a shift of size bytes reads.
func bareCount(s *isel.State, count ssa.Value, size uint8) ssa.Value {
	read := int64(8*size - 1)
	for range 3 {
		switch s.Op(count) {
		case ssa.OpAnd:
			if mask, constant := s.Const(s.Arg(count, 1)); !constant || mask&read != read {
				return count
			}
		case ssa.OpZeroExtend, ssa.OpSignExtend:
		default:
			return count
		}
		count = s.Arg(count, 0)
	}
	return count
}

func selectWideMul(s *isel.State, v ssa.Value) {
	instr := mach.Instr{Op: opMulWideU, Size: s.Size(s.Arg(v, 0))}
	var low, high mach.Reg
	switch s.Op(v) {
	case ssa.OpMulCheckedU:
		instr.Condition, instr.Exit = condition(x86.Overflow), s.Exit(v)
		low, high = s.Reg(v), s.Temp(mach.Word)
	case ssa.OpMulWideS, ssa.OpMulWideU:
		low, high = s.Result(0), s.Result(1)
	default:
		low, high = s.Temp(mach.Word), s.Reg(v)
	}
	if op := s.Op(v); op == ssa.OpMulHighS || op == ssa.OpMulWideS {
		instr.Op = opMulWideS
	}
	a, b := s.Args(v)
	if s.Op(b) == ssa.OpConst {
		a, b = b, a
	}
	emitWithSource(s, instr, b, instr.Size, mach.DefFixed(low, rax), mach.DefFixed(high, rdx), mach.UseFixed(s.Reg(a), rax))
}

func selectDivision(s *isel.State, v ssa.Value) {
	op, dividend := s.Op(v), mach.UseFixed(s.Reg(s.Arg(v, 0)), rax)
	instr, high := mach.Instr{Op: opDivU, Size: s.Size(v)}, s.Integer(0, 4)
	if op == ssa.OpDivS || op == ssa.OpRemS {
		instr.Op = opDivS
	}
	if instr.Size == 8 && s.Plan.Profile().Optimization == platform.OptimizeSpeed {
		instr.Mode = triesNarrow
	} else if instr.Op == opDivS {
		high = s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: opSpreadSign, Size: instr.Size}, mach.DefFixed(high, rdx), dividend)
	}
	quotient, remainder := s.Reg(v), s.Temp(mach.Word)
	if op == ssa.OpRemS || op == ssa.OpRemU {
		quotient, remainder = remainder, quotient
	}
	emitWithSource(s, instr, s.Arg(v, 1), instr.Size,
		mach.DefFixed(quotient, rax), mach.DefFixed(remainder, rdx), dividend, mach.UseFixed(high, rdx))
}

func selectZeroCount(s *isel.State, v ssa.Value) {
	size, value := s.Size(v), s.Use(s.Arg(v, 0))
	width, leading := 8*int64(size), s.Op(v) == ssa.OpLeadingZeros
	switch {
	case leading && s.Plan.Has(x86.LZCNT.Feature()):
		s.Emit(mach.Instr{Op: opLeadingZeros, Size: size}, s.Def(v), value)
	case leading:
		highest := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: opScanReverse, Size: size}, mach.DefEarly(highest), value, mach.Use(s.Integer(2*width-1, 4)))
		apply(s, opXor, 4, s.Reg(v), highest, width-1)
	case s.Plan.Has(x86.TZCNT.Feature()):
		s.Emit(mach.Instr{Op: opTrailingZeros, Size: size}, s.Def(v), value)
	default:
		s.Emit(mach.Instr{Op: opScanForward, Size: size}, mach.DefEarly(s.Reg(v)), value, mach.Use(s.Integer(width, 4)))
	}
}
