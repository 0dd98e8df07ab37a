package amd64

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
	"github.com/secc-lang/secc/ssa"
)

func selectZeroExtend(s *isel.State, v ssa.Value) { s.Alias(v, zeroExtended(s, s.Arg(v, 0))) }

// zeroExtended returns a register that holds v with zeros above it.
func zeroExtended(s *isel.State, v ssa.Value) mach.Reg {
	var search zeroSearch
	if search.hasZeroTop(s, v) {
		return s.Reg(v)
	}
	op, wide := [...]mach.Op{1: opZeroExtend8, 2: opZeroExtend16, 4: opLoad}[s.Size(v)], s.Temp(mach.Word)
	s.Emit(mach.Instr{Op: op, Size: 4}, mach.Def(wide), mach.UseOrSlot(s.Reg(v)))
	return wide
}

// zeroSearch lists the phis that a search has met, and takes to have zero tops.
type zeroSearch struct {
	phis  [12]ssa.Value
	count int
}

// hasZeroTop reports whether the rule for v leaves zeros in all of its register above its type.
func (z *zeroSearch) hasZeroTop(s *isel.State, v ssa.Value) bool {
	const maxArguments = 16
	switch op := s.Op(v); op {
	case ssa.OpLoad, ssa.OpZeroExtend:
		return true
	case ssa.OpConst:
		return s.Instr(v).Aux >= 0 || s.Type(v) == ssa.I32
	case ssa.OpPhi:
		if slices.Contains(z.phis[:z.count], v) {
			return true
		}
		if z.count == len(z.phis) || len(s.Source.Args(v)) > maxArguments {
			return false
		}
		z.phis[z.count], z.count = v, z.count+1
		return !slices.ContainsFunc(s.Source.Args(v), func(arg ssa.Value) bool { return !z.hasZeroTop(s, arg) })
	case ssa.OpAnd:
		mask, constant := s.Const(s.Arg(v, 1))
		return s.Type(v) == ssa.I32 || constant && mask >= 0 && s.Op(s.Arg(v, 0)) != ssa.OpConst
	case ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpOr, ssa.OpXor, ssa.OpNeg, ssa.OpNot, ssa.OpSwapBytes,
		ssa.OpShl, ssa.OpShrS, ssa.OpShrU, ssa.OpRotateLeft, ssa.OpRotateRight, ssa.OpSignExtend,
		ssa.OpMulHighS, ssa.OpMulHighU, ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU,
		ssa.OpAddCheckedS, ssa.OpAddCheckedU, ssa.OpSubCheckedS, ssa.OpSubCheckedU, ssa.OpMulCheckedS, ssa.OpMulCheckedU,
		ssa.OpLeadingZeros, ssa.OpTrailingZeros, ssa.OpCountOnes:
		return s.Type(v) == ssa.I32
	case ssa.OpSelect:
		// A choice on float equality jumps over its move, which then clears nothing.
		return s.Type(v) == ssa.I32 && !isFloatEquality(s, s.Arg(v, 0))
	default:
		return op.IsComparison()
	}
}

func selectSignExtend(s *isel.State, v ssa.Value) {
	narrow := s.Arg(v, 0)
	op := [...]mach.Op{1: opSignExtend8, 2: opSignExtend16, 4: opSignExtend32}[s.Size(narrow)]
	emitWithSource(s, mach.Instr{Op: op, Size: registerSize(s, v)}, narrow, s.Size(narrow), s.Def(v))
}

// selectFloatToFloat ties its operands, as the instruction would wait for the rest of another register.
func selectFloatToFloat(s *isel.State, v ssa.Value) {
	op, from := opWiden, s.Arg(v, 0)
	if s.Type(v) == ssa.F32 {
		op = opNarrow
	}
	s.Emit(mach.Instr{Op: op}, mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(from)))
}

func selectSignChange(s *isel.State, v ssa.Value) {
	op, mask := opFloatXor, uint64(1)<<(8*s.Size(v)-1)
	if s.Op(v) == ssa.OpFloatAbs {
		op, mask = opFloatAnd, mask-1
	}
	emitAt(s, mach.Instr{Op: op, Form: formMemory}, address{ref: s.Func.Literal(16, mask, 0)},
		mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(s.Arg(v, 0))))
}

func selectIntToFloat(s *isel.State, v ssa.Value) {
	integer := s.Arg(v, 0)
	instr := mach.Instr{Op: opIntToDouble, Size: s.Size(integer)}
	if s.Type(v) == ssa.F32 {
		instr.Op = opIntToSingle
	}
	if s.Op(v) == ssa.OpIntToFloatS {
		emitWithSource(s, instr, integer, instr.Size, s.Def(v))
		return
	}
	if instr.Size == 4 {
		instr.Size = 8
		s.Emit(instr, s.Def(v), mach.Use(zeroExtended(s, integer)))
		return
	}
	// With its top bit set the value is halved, keeping the lost bit so that it rounds only once.
	whole, kind := s.Reg(integer), mach.KindOf(s.Type(v))
	temp := func() mach.Reg { return s.Temp(mach.Word) }
	half := combine(s, opOr, 8, temp(), apply(s, opShr, 8, temp(), whole, 1), apply(s, opAnd, 4, temp(), whole, 1))
	ifLarge := func(def, otherwise, then mach.Reg) mach.Reg {
		s.Emit(mach.Instr{Op: opCompare, Size: 8, Form: formImmediate, Mode: actionMove, Condition: condition(x86.Less)},
			mach.DefTied(def), mach.UseTied(otherwise), mach.Use(then), mach.Use(whole))
		return def
	}
	converted := s.Temp(kind)
	s.Emit(instr, mach.Def(converted), mach.Use(ifLarge(temp(), whole, half)))
	ifLarge(s.Reg(v), converted, combine(s, opFloatAdd, s.Size(v), s.Temp(kind), converted, converted))
}

func selectFloatToInt(s *isel.State, v ssa.Value) {
	float := s.Arg(v, 0)
	instr, limit := mach.Instr{Op: opDoubleToInt, Size: 8}, int64(math.Float64bits(1<<63))
	if s.Type(float) == ssa.F32 {
		instr.Op, limit = opSingleToInt, int64(math.Float32bits(1<<63))
	}
	if s.Op(v) == ssa.OpFloatToIntS {
		instr.Size = s.Size(v)
	}
	if s.Op(v) == ssa.OpFloatToIntS || s.Size(v) == 4 {
		s.Emit(instr, s.Def(v), mach.UseOrSlot(s.Reg(float)))
		return
	}
	// From 2^63 on the plain conversion gives just the top bit, which then selects the rest.
	kind, size := mach.KindOf(s.Type(float)), s.Size(float)
	plain, rest := s.Temp(mach.Word), s.Temp(mach.Word)
	s.Emit(instr, mach.Def(plain), s.Use(float))
	bound := s.Constant(kind, mach.Instr{Op: mach.OpConstant, Size: size, Imm: limit})
	s.Emit(instr, mach.Def(rest), mach.Use(combine(s, opFloatSub, size, s.Temp(kind), s.Reg(float), bound)))
	large := apply(s, opSar, 8, s.Temp(mach.Word), plain, 63)
	combine(s, opOr, 8, s.Reg(v), combine(s, opAnd, 8, s.Temp(mach.Word), rest, large), plain)
}
