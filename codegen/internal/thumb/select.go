package thumb

// The table of selection rules, and the flexible second operand that most of them share.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/ssa"
)

var selectionRules = isel.WithConditions(selectTruth, selectBranch, []isel.Rule{
	ssa.OpAdd: selectAdd, ssa.OpPtrAdd: selectAdd, ssa.OpSub: selectSub, ssa.OpNeg: selectNeg,
	ssa.OpMul: selectMul, ssa.OpMulHighS: selectMulHigh(opMulWideS), ssa.OpMulHighU: selectMulHigh(opMulWideU),
	ssa.OpDivS: isel.Binary(opDivS), ssa.OpDivU: isel.Binary(opDivU),
	ssa.OpAnd: selectAnd, ssa.OpOr: selectOr, ssa.OpXor: selectXor, ssa.OpNot: selectNot,
	ssa.OpShl: selectShift, ssa.OpShrS: selectShift, ssa.OpShrU: selectShift,
	ssa.OpRotateLeft: selectShift, ssa.OpRotateRight: selectShift,
	ssa.OpLeadingZeros: isel.Unary(opLeadingZeros), ssa.OpTrailingZeros: selectTrailingZeros,
	ssa.OpSwapBytes: selectSwapBytes, ssa.OpReverseBits: isel.Unary(opReverseBits),

	ssa.OpAddCheckedS: selectChecked(opAdd, isa.VS), ssa.OpAddCheckedU: selectChecked(opAdd, isa.HS),
	ssa.OpSubCheckedS: selectChecked(opSub, isa.VS), ssa.OpSubCheckedU: selectChecked(opSub, isa.LO),
	ssa.OpMulCheckedS: selectMulChecked, ssa.OpMulCheckedU: selectMulChecked,

	ssa.OpSelect: selectChoice, ssa.OpSwitch: selectSwitch,

	ssa.OpAddPair: selectPair(opAddPair, isa.Always), ssa.OpSubPair: selectPair(opSubPair, isa.Always),
	ssa.OpAddPairCheckedS: selectPair(opAddPair, isa.VS), ssa.OpAddPairCheckedU: selectPair(opAddPair, isa.HS),
	ssa.OpSubPairCheckedS: selectPair(opSubPair, isa.VS), ssa.OpSubPairCheckedU: selectPair(opSubPair, isa.LO),
	ssa.OpMulWideS: selectMulWide(opMulWideS), ssa.OpMulWideU: selectMulWide(opMulWideU),

	ssa.OpFloatAdd: selectFloatAdd, ssa.OpFloatSub: selectFloatSub,
	ssa.OpFloatMul: isel.Binary(opFloatMul), ssa.OpFloatDiv: isel.Binary(opFloatDiv),
	ssa.OpFloatNeg: isel.Unary(opFloatNeg), ssa.OpFloatAbs: isel.Unary(opFloatAbs), ssa.OpFloatSqrt: isel.Unary(opFloatSqrt),
	ssa.OpFloatFromPair: isel.Binary(opFloatFromPair), ssa.OpFloatToPair: selectFloatToPair,
	ssa.OpIntToFloatS: selectIntToFloat(opFloatFromS), ssa.OpIntToFloatU: selectIntToFloat(opFloatFromU),
	ssa.OpFloatToIntS: selectFloatToInt(opFloatToS), ssa.OpFloatToIntU: selectFloatToInt(opFloatToU),
	ssa.OpFloatToFloat: selectFloatToFloat,

	ssa.OpTruncate: isel.Truncate, ssa.OpZeroExtend: selectZeroExtend, ssa.OpSignExtend: selectSignExtend,
	ssa.OpBitcast: isel.Bitcast,

	ssa.OpLoad: selectLoad, ssa.OpStore: selectStore,
})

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

// A shiftedValue is a value that the shifter of another instruction can compute.
type shiftedValue struct {
	source ssa.Value
	shift  isa.Shift
	amount uint8
}

var shifts = [...]isa.Shift{ssa.OpShl: isa.ShiftLeft, ssa.OpShrU: isa.ShiftRight, ssa.OpShrS: isa.ShiftRightSigned, ssa.OpRotateRight: isa.RotateRight}

// asShift sees v as a shift by a constant.
func asShift(s *isel.State, v ssa.Value) (shiftedValue, bool) {
	shift, ok := s.AsShift(v)
	return shiftedValue{shift.Source, shifts[shift.Op], shift.Amount}, ok
}

// foldableShift is asShift for a shift that is better done by its user.
func foldableShift(s *isel.State, v ssa.Value) (shiftedValue, bool) {
	shifted, ok := asShift(s, v)
	return shifted, ok && s.FreeToRepeat(v)
}

// flexibility ranks what an instruction gains from having v as its flexible operand.
func flexibility(s *isel.State, op isa.Op, flags isa.FlagUse, v ssa.Value) int {
	if value, ok := constant(s, v); ok && takesImmediate(op, flags, value) {
		return 2
	}
	if _, ok := foldableShift(s, v); ok {
		return 1
	}
	return 0
}

// flexible adds v as the flexible operand of the instruction op.
func (b *builder) flexible(s *isel.State, op isa.Op, flags isa.FlagUse, v ssa.Value) {
	if value, ok := constant(s, v); ok && takesImmediate(op, flags, value) {
		b.immediate(value)
	} else if shifted, ok := foldableShift(s, v); ok {
		b.shifted(s.Reg(shifted.source), shifted.shift, shifted.amount)
	} else {
		b.Add(s.Use(v))
	}
}

// arithmetic builds v = x op y. If x is the better flexible operand, it builds y reversed x.
func arithmetic(s *isel.State, op, reversed mach.Op, flags isa.FlagUse, v, x, y ssa.Value) builder {
	if gain := flexibility(s, ops[reversed].op, flags, x); gain > 0 && gain > flexibility(s, ops[op].op, flags, y) {
		op, x, y = reversed, y, x
	}
	b := build(op, s.Def(v), s.Use(x))
	b.flexible(s, ops[op].op, flags, y)
	return b
}
