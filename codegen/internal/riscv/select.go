package riscv

// The table of selection rules, and those for arithmetic and memory.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/ssa"
)

func selectionRules() []isel.Rule {
	families := isel.Families{Shift: selectShift, Truth: selectTruth, Branch: selectBranch}
	shared := risc.Selection{Access: emitAccess, ExtractLow: extractLow, IsClean: risc.IsClean}
	return families.Rules(shared.Rules(), []isel.Rule{
		ssa.OpAdd: commutative(risc.Add), ssa.OpPtrAdd: commutative(risc.Add), ssa.OpSub: selectSub, ssa.OpNeg: selectNeg,
		ssa.OpMul: selectMul, ssa.OpRemS: isel.Plain(opRemS), ssa.OpRemU: isel.Plain(opRemU),
		ssa.OpAnd: selectAnd, ssa.OpOr: commutative(risc.Or), ssa.OpXor: commutative(risc.Xor), ssa.OpNot: selectNot,
		ssa.OpLessPairS: selectLessPair, ssa.OpLessPairU: selectLessPair,
		ssa.OpSelect: selectChoice, ssa.OpSwitch: isel.JumpTable(risc.Switch, 1), ssa.OpStore: selectStore,

		ssa.OpFloatEq: fromFloats(opFloatEq), ssa.OpFloatLess: fromFloats(opFloatLess), ssa.OpFloatLessEq: fromFloats(opFloatLessEq),
		ssa.OpFloatToIntS: fromFloats(risc.FloatToS), ssa.OpFloatToIntU: fromFloats(risc.FloatToU),
	})
}

// isSmall reports whether a value fits an instruction's 12 bits.
func isSmall(value int64) bool { return value >= -2048 && value <= 2047 }

func emitImmediate(s *isel.State, op mach.Op, result, source mach.Reg, value int64) mach.Reg {
	return risc.EmitImmediate(s, op, 4, result, source, value)
}

// emitBinary emits x op y, and returns result. An x that is no value is zero.
func emitBinary(s *isel.State, op mach.Op, result mach.Reg, x, y ssa.Value) mach.Reg {
	b := risc.Build(op, 4, mach.Def(result))
	if x == 0 {
		b.AddZero()
	} else {
		b.AddOrZero(s, x)
	}
	if value, ok := s.Const(y); ok && isSmall(value) && ops[op].Variant != 0 {
		b.AddImmediate(value)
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
	b := risc.Build(op, s.Size(s.Arg(v, 0)), mach.Def(result))
	b.AddArguments(s, v)
	b.Emit(s)
	return result
}

func selectSub(s *isel.State, v ssa.Value) {
	x, y := s.Args(v)
	if value, ok := s.Const(y); ok && isSmall(-value) {
		emitImmediate(s, risc.Add, s.Reg(v), s.Reg(x), -value)
	} else {
		emitBinary(s, risc.Sub, s.Reg(v), x, y)
	}
}

func selectNeg(s *isel.State, v ssa.Value) { emitBinary(s, risc.Sub, s.Reg(v), 0, s.Arg(v, 0)) }

// selectMul multiplies by a power of two, or a neighbour of one, by shifting.
func selectMul(s *isel.State, v ssa.Value) {
	x, y := s.ConstantLast(v)
	factor, constant := s.Const(y)
	for _, near := range [...]struct {
		op   mach.Op
		rest int64
	}{{risc.ShiftLeft, 0}, {risc.Add, 1}, {risc.Sub, -1}} {
		power := uint32(factor - near.rest)
		if !constant || bits.OnesCount32(power) != 1 {
			continue
		}
		if amount := int64(bits.TrailingZeros32(power)); near.rest == 0 {
			emitImmediate(s, risc.ShiftLeft, s.Reg(v), s.Reg(x), amount)
		} else {
			shifted := emitImmediate(s, risc.ShiftLeft, s.Temp(mach.Word), s.Reg(x), amount)
			s.Emit(mach.Instr{Op: near.op, Size: 4}, s.Def(v), mach.Use(shifted), s.Use(x))
		}
		return
	}
	s.EmitPlain(risc.Mul, v)
}

// selectAnd shifts a large mask's zeros in, unless a loop can keep the mask in a register.
func selectAnd(s *isel.State, v ssa.Value) {
	if field, ok := s.AsLowBits(v); ok && !isSmall(1<<field.Width-1) && (!s.InLoop() || s.Foldable(field.Source, ssa.OpShrU)) {
		extractLow(s, v, field)
	} else {
		x, y := s.ConstantLast(v)
		emitBinary(s, risc.And, s.Reg(v), x, y)
	}
}

// extractLow selects v as the low bits of a value, extended. It looks through a shift to the right.
func extractLow(s *isel.State, v ssa.Value, field isel.Field) {
	x, width, back := s.WithoutTruncation(field.Source), int64(field.Width), risc.ShiftRight
	if field.Signed {
		back = risc.ShiftRightSigned
	}
	above := 32 - width
	if shift, ok := s.AsShift(x); ok && s.FoldsAway(x) && shift.Op != ssa.OpShl && int64(shift.Amount) <= above {
		if int64(shift.Amount) == above {
			emitImmediate(s, back, s.Reg(v), s.Reg(shift.Source), above)
			return
		}
		x, above = shift.Source, above-int64(shift.Amount)
	} else if !field.Signed && isSmall(1<<width-1) {
		emitImmediate(s, risc.And, s.Reg(v), s.Reg(x), 1<<width-1)
		return
	}
	emitImmediate(s, back, s.Reg(v), emitImmediate(s, risc.ShiftLeft, s.Temp(mach.Word), s.Reg(x), above), 32-width)
}

func selectNot(s *isel.State, v ssa.Value) {
	switch x := s.Arg(v, 0); {
	case s.Type(v) != ssa.I1:
		emitImmediate(s, risc.Xor, s.Reg(v), s.Reg(x), -1)
	case isComparison(s, x) && s.FoldsAway(x):
		emitTruth(s, s.Reg(v), x, true)
	default:
		emitImmediate(s, risc.Xor, s.Reg(v), s.Reg(x), 1)
	}
}

func selectShift(s *isel.State, v ssa.Value) {
	op, x, count := risc.ShiftOp(s.Op(v)), s.Arg(v, 0), s.ShiftCount(v)
	if amount, ok := s.Const(count); ok {
		emitImmediate(s, op, s.Reg(v), s.Reg(x), amount&31)
	} else {
		emitBinary(s, op, s.Reg(v), x, count)
	}
}

func selectStore(s *isel.State, v ssa.Value) {
	value := s.Arg(v, 1)
	b := risc.Build(risc.Store, s.Size(value))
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

var addressing = risc.Addressing{
	Reaches:    func(offset int64, _ uint8) bool { return isSmall(offset) },
	SymbolMask: 0x7ff, DeviceMask: 0x7ff, HasUpper: true,
}

func emitAccess(s *isel.State, b risc.Builder, access ssa.Value) {
	b.Effects = s.AccessEffects(access)
	b.AddAddress(s, access, &addressing)
	b.Emit(s)
}
