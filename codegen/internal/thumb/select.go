package thumb

// The table of selection rules, and the flexible second operand that most of them share.

import (
	"math/bits"

	isa "github.com/secc-lang/secc/asm/thumb"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

var selectionRules = []isel.Rule{
	ssa.OpAdd: selectAdd, ssa.OpPtrAdd: selectAdd, ssa.OpSub: selectSub, ssa.OpNeg: selectNeg,
	ssa.OpMul: selectMul, ssa.OpMulHighS: selectMulHigh(opMulWideS), ssa.OpMulHighU: selectMulHigh(opMulWideU),
	ssa.OpDivS: binary(opDivS), ssa.OpDivU: binary(opDivU),
	ssa.OpAnd: selectAnd, ssa.OpOr: selectOr, ssa.OpXor: selectXor, ssa.OpNot: selectNot,
	ssa.OpShl: selectShift, ssa.OpShrS: selectShift, ssa.OpShrU: selectShift,
	ssa.OpRotateLeft: selectShift, ssa.OpRotateRight: selectShift,
	ssa.OpLeadingZeros: unary(opLeadingZeros), ssa.OpTrailingZeros: selectTrailingZeros,
	ssa.OpSwapBytes: selectSwapBytes, ssa.OpReverseBits: unary(opReverseBits),

	ssa.OpAddCheckedS: selectChecked(opAdd, isa.VS), ssa.OpAddCheckedU: selectChecked(opAdd, isa.HS),
	ssa.OpSubCheckedS: selectChecked(opSub, isa.VS), ssa.OpSubCheckedU: selectChecked(opSub, isa.LO),
	ssa.OpMulCheckedS: selectMulChecked, ssa.OpMulCheckedU: selectMulChecked,

	ssa.OpAddOverflowsS: selectTruth, ssa.OpAddOverflowsU: selectTruth,
	ssa.OpSubOverflowsS: selectTruth, ssa.OpSubOverflowsU: selectTruth,
	ssa.OpMulOverflowsS: selectTruth, ssa.OpMulOverflowsU: selectTruth,
	ssa.OpEq: selectTruth, ssa.OpNe: selectTruth,
	ssa.OpLessS: selectTruth, ssa.OpLessEqS: selectTruth, ssa.OpLessU: selectTruth, ssa.OpLessEqU: selectTruth,
	ssa.OpFloatEq: selectTruth, ssa.OpFloatNe: selectTruth, ssa.OpFloatLess: selectTruth, ssa.OpFloatLessEq: selectTruth,
	ssa.OpLessPairS: selectTruth, ssa.OpLessPairU: selectTruth,
	ssa.OpSelect: selectChoice, ssa.OpCheck: selectBranch, ssa.OpBranch: selectBranch, ssa.OpSwitch: selectSwitch,

	ssa.OpAddPair: selectPair(opAddPair, isa.Always), ssa.OpSubPair: selectPair(opSubPair, isa.Always),
	ssa.OpAddPairCheckedS: selectPair(opAddPair, isa.VS), ssa.OpAddPairCheckedU: selectPair(opAddPair, isa.HS),
	ssa.OpSubPairCheckedS: selectPair(opSubPair, isa.VS), ssa.OpSubPairCheckedU: selectPair(opSubPair, isa.LO),
	ssa.OpMulWideS: selectMulWide(opMulWideS), ssa.OpMulWideU: selectMulWide(opMulWideU),

	ssa.OpFloatAdd: selectFloatAdd, ssa.OpFloatSub: selectFloatSub,
	ssa.OpFloatMul: binary(opFloatMul), ssa.OpFloatDiv: binary(opFloatDiv),
	ssa.OpFloatNeg: unary(opFloatNeg), ssa.OpFloatAbs: unary(opFloatAbs), ssa.OpFloatSqrt: unary(opFloatSqrt),
	ssa.OpFloatFromPair: binary(opFloatFromPair), ssa.OpFloatToPair: selectFloatToPair,
	ssa.OpIntToFloatS: selectIntToFloat(opFloatFromS), ssa.OpIntToFloatU: selectIntToFloat(opFloatFromU),
	ssa.OpFloatToIntS: selectFloatToInt(opFloatToS), ssa.OpFloatToIntU: selectFloatToInt(opFloatToU),
	ssa.OpFloatToFloat: selectFloatToFloat,

	ssa.OpTruncate: selectTruncate, ssa.OpZeroExtend: selectZeroExtend, ssa.OpSignExtend: selectSignExtend,
	ssa.OpBitcast: selectBitcast,

	ssa.OpLoad: selectLoad, ssa.OpStore: selectStore,
}

func unary(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		s.Emit(mach.Instr{Op: op, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)))
	}
}

func binary(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		s.Emit(mach.Instr{Op: op, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1)))
	}
}

func constant(s *isel.State, v ssa.Value) (int32, bool) {
	value, ok := s.Const(v)
	return int32(value), ok
}

func isZero(s *isel.State, v ssa.Value) bool {
	value, ok := s.Const(v)
	return ok && value == 0
}

// takesImmediate reports whether a data-processing instruction can hold a constant, perhaps as its opposite.
func takesImmediate(op isa.Op, flags isa.FlagUse, value int32) bool {
	r := isa.Register(isa.R8)
	switch op {
	case isa.CMP, isa.CMN, isa.TST:
		return isa.Size(isa.New(op, r, isa.Immediate(value))) != 0
	}
	return isa.Size(isa.New(op, r, r, isa.Immediate(value)).With(flags)) != 0
}

// A shiftedValue is a value that the shifter of another instruction can compute.
type shiftedValue struct {
	source ssa.Value
	shift  isa.Shift
	amount uint8
}

// asShift sees v as a shift by a constant.
func asShift(s *isel.State, v ssa.Value) (shiftedValue, bool) {
	var shift isa.Shift
	op := s.Op(v)
	switch op {
	case ssa.OpShl, ssa.OpMul:
	case ssa.OpShrU:
		shift = isa.ShiftRight
	case ssa.OpShrS:
		shift = isa.ShiftRightSigned
	case ssa.OpRotateLeft, ssa.OpRotateRight:
		shift = isa.RotateRight
	default:
		return shiftedValue{}, false
	}
	amount, ok := constant(s, s.Arg(v, 1))
	switch op {
	case ssa.OpMul:
		ok, amount = ok && bits.OnesCount32(uint32(amount)) == 1, int32(bits.TrailingZeros32(uint32(amount)))
	case ssa.OpRotateLeft:
		amount = -amount
	}
	if amount &= 31; amount == 0 {
		shift = isa.ShiftLeft
	}
	return shiftedValue{s.Arg(v, 0), shift, uint8(amount)}, ok
}

// foldableShift is asShift for a shift that is better done by its user. That is so for any number
// of users, as each does it for free, but the source then lives as long as the last.
func foldableShift(s *isel.State, v ssa.Value) (shiftedValue, bool) {
	shifted, ok := asShift(s, v)
	return shifted, ok && (s.SingleUse(v) && s.Near(v) || s.InBlock(v))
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
		b.add(s.Use(v))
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

// eitherArg finds an argument of v that is a foldable op, trying the second first.
func eitherArg(s *isel.State, v ssa.Value, op ssa.Op) (other, found ssa.Value, ok bool) {
	x, y := s.Args(v)
	if s.Foldable(y, op) {
		return x, y, true
	}
	return y, x, s.Foldable(x, op)
}

// constantLast returns the arguments of a commutative operation, with any constant second.
func constantLast(s *isel.State, v ssa.Value) (x, y ssa.Value) {
	if x, y = s.Args(v); s.Op(x) == ssa.OpConst {
		return y, x
	}
	return x, y
}
