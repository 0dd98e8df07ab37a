package thumb

// The table of selection rules, and the flexible second operand that most of them share.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/ssa"
)

func selectionRules() []isel.Rule {
	families := isel.Families{
		Shift: selectShift, CheckedSum: selectCheckedSum, CheckedProduct: selectCheckedProduct, PairSum: selectPairSum,
		Truth: selectTruth, Branch: selectBranch,
	}
	shared := risc.Selection{Access: emitAccess, ExtractLow: extractLow, IsClean: risc.IsClean}
	return families.Rules(shared.Rules(), []isel.Rule{
		ssa.OpAdd: selectAdd, ssa.OpPtrAdd: selectAdd, ssa.OpSub: selectSub, ssa.OpNeg: selectNeg, ssa.OpMul: selectMul,
		ssa.OpMulHighS: selectMulHigh(opMulWideS), ssa.OpMulHighU: selectMulHigh(opMulWideU),
		ssa.OpMulWideS: selectMulWide(opMulWideS), ssa.OpMulWideU: selectMulWide(opMulWideU),
		ssa.OpAnd: selectAnd, ssa.OpOr: selectOr, ssa.OpXor: selectXor, ssa.OpNot: selectNot, ssa.OpTrailingZeros: selectTrailingZeros,
		ssa.OpSelect: selectChoice, ssa.OpSwitch: isel.JumpTable(risc.Switch, 0), ssa.OpStore: selectStore,

		ssa.OpFloatAdd: selectFloatAdd, ssa.OpFloatSub: selectFloatSub,
		ssa.OpFloatFromPair: isel.Plain(opFloatFromPair), ssa.OpFloatToPair: selectFloatToPair,
		ssa.OpIntToFloatS: selectIntToFloat(risc.FloatFromS), ssa.OpIntToFloatU: selectIntToFloat(risc.FloatFromU),
		ssa.OpFloatToIntS: selectFloatToInt(risc.FloatToS), ssa.OpFloatToIntU: selectFloatToInt(risc.FloatToU),
	})
}

type builder struct{ risc.Builder }

func build(op mach.Op, operands ...mach.Operand) builder {
	return builder{risc.Build(op, 4, operands...)}
}

// shifted ends the operands with a register and a shift by a constant.
func (b *builder) shifted(r mach.Reg, op ssa.Op, amount uint8) {
	b.Mode, b.Shift = uint8(shifts[op]), amount
	b.Add(mach.Use(r))
}

// emitWord emits an operation on words that takes nothing but registers.
func emitWord(s *isel.State, op mach.Op, operands ...mach.Operand) {
	s.Emit(mach.Instr{Op: op, Size: 4}, operands...)
}

func constant(s *isel.State, v ssa.Value) (int32, bool) {
	value, ok := s.Const(v)
	return int32(value), ok
}

// takesImmediate reports whether a data-processing instruction can hold a constant, perhaps as its opposite.
func takesImmediate(op isa.Op, flags isa.FlagUse, value int32) bool {
	r := isa.Reg(isa.R8)
	switch op {
	case isa.CMP, isa.CMN, isa.TST:
		return isa.Size(isa.New(op, r, isa.Imm(value))) != 0
	}
	return isa.Size(isa.New(op, r, r, isa.Imm(value)).With(flags)) != 0
}

var shifts = [...]isa.Shift{ssa.OpShl: isa.ShiftLeft, ssa.OpShrU: isa.ShiftRight, ssa.OpShrS: isa.ShiftRightSigned, ssa.OpRotateRight: isa.RotateRight}

// flexibility ranks what an instruction gains from having v as its flexible operand.
func flexibility(s *isel.State, op isa.Op, flags isa.FlagUse, v ssa.Value) int {
	if value, ok := constant(s, v); ok && takesImmediate(op, flags, value) {
		return 2
	}
	if _, ok := s.FoldableShift(v); ok {
		return 1
	}
	return 0
}

// flexible adds v as the flexible operand of the instruction op.
func (b *builder) flexible(s *isel.State, op isa.Op, flags isa.FlagUse, v ssa.Value) {
	if value, ok := constant(s, v); ok && takesImmediate(op, flags, value) {
		b.AddImmediate(int64(value))
	} else if shifted, ok := s.FoldableShift(v); ok {
		b.shifted(s.Reg(shifted.Source), shifted.Op, shifted.Amount)
	} else {
		b.Add(s.Use(v))
	}
}

// arithmetic builds v = x op y. If x is the better flexible operand, it builds y reversed x.
func arithmetic(s *isel.State, op, reversed mach.Op, flags isa.FlagUse, v, x, y ssa.Value) builder {
	if gain := flexibility(s, ops[reversed].Code, flags, x); gain > 0 && gain > flexibility(s, ops[op].Code, flags, y) {
		op, x, y = reversed, y, x
	}
	b := build(op, s.Def(v), s.Use(x))
	b.flexible(s, ops[op].Code, flags, y)
	return b
}
