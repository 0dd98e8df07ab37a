package thumb

// Selection of floating-point operations.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/ssa"
)

// emitFloatAccumulate selects x ± product. `vmla` and `vmls` round the product first, so nothing is fused.
func emitFloatAccumulate(s *isel.State, op mach.Op, v, x, product ssa.Value) {
	s.Emit(mach.Instr{Op: op, Size: s.Size(v)},
		mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(x)), s.Use(s.Arg(product, 0)), s.Use(s.Arg(product, 1)))
}

func selectFloatAdd(s *isel.State, v ssa.Value) {
	if x, product, ok := s.EitherArg(v, ssa.OpFloatMul); ok && s.SingleUse(x) {
		emitFloatAccumulate(s, opFloatMulAdd, v, x, product)
	} else {
		s.EmitPlain(risc.FloatAdd, v)
	}
}

func selectFloatSub(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); s.Foldable(y, ssa.OpFloatMul) && s.SingleUse(x) {
		emitFloatAccumulate(s, opFloatMulSub, v, x, y)
	} else {
		s.EmitPlain(risc.FloatSub, v)
	}
}

func selectFloatToPair(s *isel.State, v ssa.Value) {
	s.Emit(mach.Instr{Op: opFloatToPair, Size: 8}, mach.Def(s.Result(0)), mach.Def(s.Result(1)), s.Use(s.Arg(v, 0)))
}

func selectIntToFloat(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		integer := s.Temp(mach.Single)
		emitWord(s, mach.OpMove, mach.Def(integer), s.Use(s.Arg(v, 0)))
		s.Emit(mach.Instr{Op: op, Size: s.Size(v), Imm: 4}, s.Def(v), mach.Use(integer))
	}
}

func selectFloatToInt(op mach.Op) isel.Rule {
	return func(s *isel.State, v ssa.Value) {
		x, integer := s.Arg(v, 0), s.Temp(mach.Single)
		s.Emit(mach.Instr{Op: op, Size: 4, Imm: int64(s.Size(x))}, mach.Def(integer), s.Use(x))
		emitWord(s, mach.OpMove, s.Def(v), mach.Use(integer))
	}
}

func packSingles(s *isel.State, low, high mach.Reg) mach.Reg {
	pair := s.Temp(mach.Double)
	if low == 0 {
		low = high
	}
	emitWord(s, opPackSingles, mach.Def(pair), mach.Use(low), mach.Use(high))
	return pair
}

func upperSingle(s *isel.State, result, pair mach.Reg) {
	emitWord(s, opUpperSingle, mach.Def(result), mach.Use(pair))
}
