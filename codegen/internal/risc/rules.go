package risc

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Selection is what the shared rules need of a target.
type Selection struct {
	// Access adds the address of a load or a store to its instruction, and emits that.
	Access func(s *isel.State, b Builder, access ssa.Value)
	// ExtractLow selects v as a field from bit 0 on.
	ExtractLow func(s *isel.State, v ssa.Value, field isel.Field)
	// IsClean reports whether the register of v has zeros above its type. It may be the function of that name.
	IsClean func(s *isel.State, v ssa.Value) bool
}

// IsClean knows the values that have zeros above them on every target.
func IsClean(s *isel.State, v ssa.Value) bool { return s.Op(v) == ssa.OpLoad || s.Type(v) == ssa.I1 }

// Rules returns the shared rules. A target's own may replace any.
func (t Selection) Rules() []isel.Rule {
	return []isel.Rule{
		ssa.OpMulHighS: isel.Plain(MulHighS), ssa.OpMulHighU: isel.Plain(MulHighU),
		ssa.OpDivS: isel.Plain(DivS), ssa.OpDivU: isel.Plain(DivU),
		ssa.OpLeadingZeros: isel.Plain(LeadingZeros), ssa.OpReverseBits: isel.Plain(ReverseBits), ssa.OpSwapBytes: selectSwapBytes,

		ssa.OpFloatAdd: isel.Plain(FloatAdd), ssa.OpFloatSub: isel.Plain(FloatSub),
		ssa.OpFloatMul: isel.Plain(FloatMul), ssa.OpFloatDiv: isel.Plain(FloatDiv),
		ssa.OpFloatNeg: isel.Plain(FloatNeg), ssa.OpFloatAbs: isel.Plain(FloatAbs), ssa.OpFloatSqrt: isel.Plain(FloatSqrt),
		ssa.OpIntToFloatS: convert(FloatFromS), ssa.OpIntToFloatU: convert(FloatFromU),
		ssa.OpFloatToIntS: convert(FloatToS), ssa.OpFloatToIntU: convert(FloatToU),
		ssa.OpFloatToFloat: convert(FloatToFloat),

		ssa.OpZeroExtend: t.selectZeroExtend, ssa.OpSignExtend: t.selectSignExtend, ssa.OpLoad: t.selectLoad,
	}
}

func convert(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		x := s.Arg(v, 0)
		s.Emit(mach.Instr{Op: op, Size: s.Size(v), Imm: int64(s.Size(x))}, s.Def(v), s.Use(x))
	}
}

func selectSwapBytes(s *isel.State, v ssa.Value) {
	if s.Type(v) == ssa.I16 {
		s.EmitPlain(SwapHalfBytes, v)
	} else {
		s.EmitPlain(SwapBytes, v)
	}
}

func (t Selection) selectLoad(s *isel.State, v ssa.Value) {
	t.Access(s, Build(Load, s.Size(v), s.Def(v)), v)
}

func (t Selection) selectZeroExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); t.IsClean(s, x) {
		s.Alias(v, s.Reg(x))
	} else {
		t.ExtractLow(s, v, isel.Field{Source: x, Width: 8 * s.Size(x)})
	}
}

func (t Selection) selectSignExtend(s *isel.State, v ssa.Value) {
	if x := s.Arg(v, 0); s.Foldable(x, ssa.OpLoad) {
		t.Access(s, Build(LoadSigned, s.Size(x), s.Def(v)), x)
	} else {
		t.ExtractLow(s, v, isel.Field{Source: x, Width: 8 * s.Size(x), Signed: true})
	}
}
