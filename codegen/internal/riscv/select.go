package riscv

// The table of selection rules, and those for arithmetic and memory.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

var selectionRules = []isel.Rule{
	ssa.OpAdd: commutative(opAdd), ssa.OpPtrAdd: commutative(opAdd), ssa.OpSub: selectSub, ssa.OpNeg: selectNeg,
	ssa.OpMul: selectMul, ssa.OpMulHighS: isel.Binary(opMulHighS), ssa.OpMulHighU: isel.Binary(opMulHighU),
	ssa.OpDivS: isel.Binary(opDivS), ssa.OpDivU: isel.Binary(opDivU), ssa.OpRemS: isel.Binary(opRemS), ssa.OpRemU: isel.Binary(opRemU),
	ssa.OpAnd: selectAnd, ssa.OpOr: commutative(opOr), ssa.OpXor: commutative(opXor), ssa.OpNot: selectNot,
	ssa.OpShl: selectShift(opShiftLeft), ssa.OpShrU: selectShift(opShiftRight), ssa.OpShrS: selectShift(opShiftRightSigned),

	ssa.OpEq: selectTruth, ssa.OpNe: selectTruth,
	ssa.OpLessS: selectTruth, ssa.OpLessEqS: selectTruth, ssa.OpLessU: selectTruth, ssa.OpLessEqU: selectTruth,
	ssa.OpLessPairS: selectLessPair, ssa.OpLessPairU: selectLessPair,
	ssa.OpFloatEq: fromFloats(opFloatEq), ssa.OpFloatNe: selectTruth,
	ssa.OpFloatLess: fromFloats(opFloatLess), ssa.OpFloatLessEq: fromFloats(opFloatLessEq),
	ssa.OpSelect: selectChoice, ssa.OpCheck: selectBranch, ssa.OpBranch: selectBranch, ssa.OpSwitch: selectSwitch,

	ssa.OpFloatAdd: isel.Binary(opFloatAdd), ssa.OpFloatSub: isel.Binary(opFloatSub),
	ssa.OpFloatMul: isel.Binary(opFloatMul), ssa.OpFloatDiv: isel.Binary(opFloatDiv),
	ssa.OpFloatNeg: isel.Unary(opFloatNeg), ssa.OpFloatAbs: isel.Unary(opFloatAbs), ssa.OpFloatSqrt: isel.Unary(opFloatSqrt),
	ssa.OpIntToFloatS: isel.Unary(opFloatFromS), ssa.OpIntToFloatU: isel.Unary(opFloatFromU),
	ssa.OpFloatToIntS: fromFloats(opFloatToS), ssa.OpFloatToIntU: fromFloats(opFloatToU),
	ssa.OpFloatToFloat: isel.Unary(opFloatToFloat),

	ssa.OpTruncate: isel.Truncate, ssa.OpZeroExtend: selectZeroExtend, ssa.OpSignExtend: selectSignExtend,
	ssa.OpBitcast: isel.Bitcast,

	ssa.OpLoad: selectLoad, ssa.OpStore: selectStore,
}

// isSmall reports whether a value fits an instruction's 12 bits.
func isSmall(value int64) bool { return value >= -2048 && value <= 2047 }

// emitImmediate emits an operation on a register and a constant, and returns result.
func emitImmediate(s *isel.State, op mach.Op, result, source mach.Reg, value int64) mach.Reg {
	s.Emit(mach.Instr{Op: op, Size: 4, Form: formImmediate, Imm: value}, mach.Def(result), mach.Use(source))
	return result
}

// emitBinary emits x op y, and returns result. An x that is no value is zero.
func emitBinary(s *isel.State, op mach.Op, result mach.Reg, x, y ssa.Value) mach.Reg {
	b := isel.Build(op, 4, mach.Def(result))
	if x == 0 {
		b.AddZero()
	} else {
		b.AddOrZero(s, x)
	}
	if value, ok := s.Const(y); ok && isSmall(value) && ops[op].immediate != 0 {
		b.Form, b.Imm = formImmediate, value
	} else {
		b.AddOrZero(s, y)
	}
	b.Emit(s)
	return result
}

func commutative(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		x, y := s.ConstantLast(v)
		emitBinary(s, op, s.Reg(v), x, y)
	}
}

// fromFloats returns the rule for an operation whose size is that of its arguments.
func fromFloats(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) { emitFromFloats(s, op, s.Reg(v), v) }
}

func emitFromFloats(s *isel.State, op mach.Op, result mach.Reg, v ssa.Value) mach.Reg {
	b := isel.Build(op, s.Size(s.Arg(v, 0)), mach.Def(result))
	for _, arg := range s.Source.Args(v) {
		b.Add(s.Use(arg))
	}
	b.Emit(s)
	return result
}

func selectSub(s *isel.State, v ssa.Value) {
	x, y := s.Args(v)
	if value, ok := s.Const(y); ok && isSmall(-value) {
		emitImmediate(s, opAdd, s.Reg(v), s.Reg(x), -value)
	} else {
		emitBinary(s, opSub, s.Reg(v), x, y)
	}
}

func selectNeg(s *isel.State, v ssa.Value) { emitBinary(s, opSub, s.Reg(v), 0, s.Arg(v, 0)) }

// selectMul multiplies by a power of two, or a neighbour of one, by shifting.
func selectMul(s *isel.State, v ssa.Value) {
	x, y := s.ConstantLast(v)
	factor, constant := s.Const(y)
	for _, near := range [...]struct {
		op   mach.Op
		rest int64
	}{{opShiftLeft, 0}, {opAdd, 1}, {opSub, -1}} {
		power := uint32(factor - near.rest)
		if !constant || bits.OnesCount32(power) != 1 {
			continue
		}
		if amount := int64(bits.TrailingZeros32(power)); near.rest == 0 {
			emitImmediate(s, opShiftLeft, s.Reg(v), s.Reg(x), amount)
		} else {
			shifted := emitImmediate(s, opShiftLeft, s.Temp(mach.Word), s.Reg(x), amount)
			s.Emit(mach.Instr{Op: near.op, Size: 4}, s.Def(v), mach.Use(shifted), s.Use(x))
		}
		return
	}
	isel.Binary(opMul)(s, v)
}

// selectAnd shifts a large mask's zeros in, unless a loop can keep the mask in a register.
func selectAnd(s *isel.State, v ssa.Value) {
	x, y := s.ConstantLast(v)
	if mask, ok := s.Const(y); ok && mask > 0 && mask&(mask+1) == 0 && !isSmall(mask) &&
		(!s.InLoop() || s.Foldable(x, ssa.OpShrU)) {
		extractLow(s, opShiftRight, v, x, int64(bits.Len64(uint64(mask))))
	} else {
		emitBinary(s, opAnd, s.Reg(v), x, y)
	}
}

// extractLow selects v as the low bits of x, extended by a kind of shift. It looks through a shift to the right.
func extractLow(s *isel.State, back mach.Op, v, x ssa.Value, width int64) {
	if s.Foldable(x, ssa.OpTruncate) {
		x = s.Arg(x, 0)
	}
	above := 32 - width
	if shift, ok := s.AsShift(x); ok && s.Foldable(x, s.Op(x)) && shift.Op != ssa.OpShl && int64(shift.Amount) <= above {
		if int64(shift.Amount) == above {
			emitImmediate(s, back, s.Reg(v), s.Reg(shift.Source), above)
			return
		}
		x, above = shift.Source, above-int64(shift.Amount)
	} else if back == opShiftRight && isSmall(1<<width-1) {
		emitImmediate(s, opAnd, s.Reg(v), s.Reg(x), 1<<width-1)
		return
	}
	emitImmediate(s, back, s.Reg(v), emitImmediate(s, opShiftLeft, s.Temp(mach.Word), s.Reg(x), above), 32-width)
}

func selectNot(s *isel.State, v ssa.Value) {
	switch x := s.Arg(v, 0); {
	case s.Type(v) != ssa.I1:
		emitImmediate(s, opXor, s.Reg(v), s.Reg(x), -1)
	case isComparison(s, x) && s.Foldable(x, s.Op(x)):
		emitTruth(s, s.Reg(v), x, true)
	default:
		emitImmediate(s, opXor, s.Reg(v), s.Reg(x), 1)
	}
}

func selectShift(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		x, count := s.Arg(v, 0), s.ShiftCount(v)
		if amount, ok := s.Const(count); ok {
			emitImmediate(s, op, s.Reg(v), s.Reg(x), amount&31)
		} else {
			emitBinary(s, op, s.Reg(v), x, count)
		}
	}
}

func selectZeroExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Type(x) == ssa.I1 || s.Op(x) == ssa.OpLoad { // a load clears the upper bits
		s.Alias(v, s.Reg(x))
	} else {
		extractLow(s, opShiftRight, v, x, 8*int64(s.Size(x)))
	}
}

func selectSignExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Foldable(x, ssa.OpLoad) {
		emitAccess(s, isel.Build(opLoadSigned, s.Size(x), s.Def(v)), x)
	} else {
		extractLow(s, opShiftRightSigned, v, x, 8*int64(s.Size(x)))
	}
}

func selectLoad(s *isel.State, v ssa.Value) {
	emitAccess(s, isel.Build(opLoad, s.Size(v), s.Def(v)), v)
}

func selectStore(s *isel.State, v ssa.Value) {
	value := s.Arg(v, 1)
	b := isel.Build(opStore, s.Size(value))
	switch pattern, constant := s.Const(value); {
	case !constant || b.Size == 8:
		b.Add(s.Use(value))
	case pattern == 0:
		b.AddZero()
	default:
		b.Add(mach.Use(s.Integer(int64(int32(pattern)), 4)))
	}
	emitAccess(s, b, v)
}

// emitAccess adds the address of a load or a store. The encoder reaches any offset, so this only weighs costs.
func emitAccess(s *isel.State, b isel.Builder, access ssa.Value) {
	pointer, direct := s.Arg(access, 0), s.Instr(access).Aux
	base, total := s.SplitOffset(pointer, direct)
	b.Offset, b.Effects = int32(total), s.AccessEffects(access)
	address, isFixed := s.Const(base)
	switch ref := s.Ref(base); {
	case isFixed:
		// The registers of a device share the upper bits of their addresses.
		address += total
		b.Add(mach.Use(s.Integer(int64(int32(address&^0x7ff)), 4)))
		b.Offset = int32(address & 0x7ff)
	case ref.InFrame() && isel.IsOffset(total):
		b.Ref = ref
	case ref.IsSymbol() && isel.IsOffset(total):
		// A lone variable is reached from its upper bits. Nearby accesses to a larger one share a base.
		shared := mach.Instr{Op: mach.OpAddress, Ref: ref, Size: 4}
		if data := s.Module.Symbols[ref.Index()].Data; data != nil && data.Size == int64(b.Size) && total == 0 {
			shared.Op, b.Ref = opUpper, ref
		} else if !isSmall(total) {
			shared.Offset, b.Offset = b.Offset&^0x7ff, b.Offset&0x7ff
		}
		b.Add(mach.Use(s.Constant(mach.Word, shared)))
	case isSmall(total) || !isSmall(direct):
		b.Add(s.Use(base))
	default:
		b.Add(s.Use(pointer))
		b.Offset = int32(direct)
	}
	b.Emit(s)
}
