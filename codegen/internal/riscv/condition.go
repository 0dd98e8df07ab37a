package riscv

// Selection of what depends on a condition. A branch compares for itself, so each repeats its comparison.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
	"github.com/secc-lang/secc/ssa"
)

// comparisons holds the branch that is taken if an operation is true, perhaps with its operands exchanged.
var comparisons = [ssa.OpCount]struct {
	branch    isa.Op
	exchanged bool
}{
	ssa.OpEq: {isa.BEQ, false}, ssa.OpNe: {isa.BNE, false},
	ssa.OpLessS: {isa.BLT, false}, ssa.OpLessEqS: {isa.BGE, true},
	ssa.OpLessU: {isa.BLTU, false}, ssa.OpLessEqU: {isa.BGEU, true},
}

func isComparison(s *isel.State, v ssa.Value) bool {
	return comparisons[s.Op(v)].branch != isa.Invalid || s.Op(v) == ssa.OpFloatNe
}

// sides returns the branch and the operands of a comparison of integers.
func sides(s *isel.State, v ssa.Value) (branch isa.Op, x, y ssa.Value) {
	comparison := comparisons[s.Op(v)]
	x, y = s.Args(v)
	if comparison.exchanged || comparison.branch <= isa.BNE && s.Op(x) == ssa.OpConst {
		x, y = y, x
	}
	return comparison.branch, x, y
}

// addTest adds a test of the i1 v, and returns the condition under which v is true.
func addTest(s *isel.State, b *isel.Builder, v ssa.Value) mach.Condition {
	v, negated := s.WithoutNegations(v)
	branch := isa.BNE
	switch op := s.Op(v); {
	case op == ssa.OpFloatNe && s.Foldable(v, op):
		b.Add(mach.Use(emitFromFloats(s, opFloatEq, s.Temp(mach.Word), v)))
		b.AddZero()
		branch = isa.BEQ
	case comparisons[op].branch != isa.Invalid && s.Near(v):
		branch = addComparison(s, b, v)
	case (op == ssa.OpLessPairS || op == ssa.OpLessPairU) && s.Foldable(v, op):
		branch = addPairs(s, b, v)
	case s.Foldable(v, ssa.OpXor):
		b.AddOrZero(s, s.Arg(v, 0))
		b.AddOrZero(s, s.Arg(v, 1))
	default:
		b.Add(s.Use(v))
		b.AddZero()
	}
	if negated {
		branch = branch.Negate()
	}
	return conditionOf(branch)
}

// addComparison compares with zero in place of its neighbours, which would need a register.
func addComparison(s *isel.State, b *isel.Builder, v ssa.Value) isa.Op {
	branch, x, y := sides(s, v)
	left, leftIsConstant := s.Const(x)
	right, rightIsConstant := s.Const(y)
	signed, unsigned := branch == isa.BLT || branch == isa.BGE, branch >= isa.BLTU
	switch {
	case signed && rightIsConstant && right == 1: // x < 1 is 0 >= x
		b.AddZero()
		b.Add(s.Use(x))
		return branch.Negate()
	case signed && leftIsConstant && left == -1: // -1 < y is y >= 0
		b.Add(s.Use(y))
		b.AddZero()
		return branch.Negate()
	case unsigned && rightIsConstant && right == 1: // x < 1 is x == 0
		b.Add(s.Use(x))
		b.AddZero()
		return branch - isa.BLTU + isa.BEQ
	case unsigned && s.IsZero(x): // 0 < y is y != 0, which can be compressed
		b.Add(s.Use(y))
		b.AddZero()
		return (branch - isa.BLTU + isa.BEQ).Negate()
	case !signed && !unsigned && s.IsZero(y) && s.Foldable(x, ssa.OpAnd):
		if word, mask := s.ConstantLast(x); addHighBitTest(s, b, word, mask) {
			return (branch - isa.BEQ + isa.BLT).Negate()
		}
	}
	b.AddOrZero(s, x)
	b.AddOrZero(s, y)
	return branch
}

// addHighBitTest moves a bit whose mask is too large for an instruction to the sign, and compares that with zero.
func addHighBitTest(s *isel.State, b *isel.Builder, x, mask ssa.Value) bool {
	value, constant := s.Const(mask)
	ok := constant && !isSmall(value) && bits.OnesCount32(uint32(value)) == 1
	if ok {
		b.Add(mach.Use(emitImmediate(s, risc.ShiftLeft, s.Temp(mach.Word), s.Reg(x), int64(bits.LeadingZeros32(uint32(value))))))
		b.AddZero()
	}
	return ok
}

func addPairs(s *isel.State, b *isel.Builder, v ssa.Value) isa.Op {
	b.Form = formPair
	for _, index := range [...]int{1, 3, 0, 2} {
		b.AddOrZero(s, s.Arg(v, index))
	}
	if s.Op(v) == ssa.OpLessPairS {
		return isa.BLT
	}
	return isa.BLTU
}

func selectLessPair(s *isel.State, v ssa.Value) {
	b := isel.Build(opLessPair, 4, mach.DefEarly(s.Reg(v)))
	b.Condition = conditionOf(addPairs(s, &b, v))
	b.Emit(s)
}

func selectBranch(s *isel.State, v ssa.Value) {
	b := isel.Build(risc.Branch, 4)
	b.Decide(s, v, addTest(s, &b, s.Arg(v, 0)))
	b.Emit(s)
}

func selectTruth(s *isel.State, v ssa.Value) { emitTruth(s, s.Reg(v), v, false) }

// emitTruth sets result to whether the comparison v differs from negated.
func emitTruth(s *isel.State, result mach.Reg, v ssa.Value, negated bool) {
	branch, x, y := sides(s, v)
	op, inverted := opLessS, (branch == isa.BGE || branch == isa.BGEU) != negated
	switch {
	case s.Op(v) == ssa.OpFloatNe:
		op, inverted = opFloatEq, !negated
	case branch <= isa.BNE:
		emitEquality(s, result, x, y, (branch == isa.BEQ) != negated)
		return
	case branch >= isa.BLTU:
		op = opLessU
	}
	// c >= y is y < c + 1, unless that wraps.
	if limit, ok := s.Const(x); ok && op != opFloatEq && inverted && isSmall(limit+1) && limit != -1 {
		emitImmediate(s, op, result, s.Reg(y), limit+1)
		return
	}
	direct := result
	if inverted {
		direct = s.Temp(mach.Word)
	}
	if op == opFloatEq {
		emitFromFloats(s, op, direct, v)
	} else {
		emitBinary(s, op, direct, x, y)
	}
	if inverted {
		emitImmediate(s, risc.Xor, result, direct, 1)
	}
}

func emitEquality(s *isel.State, result mach.Reg, x, y ssa.Value, equal bool) {
	difference := s.Reg(x)
	if !s.IsZero(y) {
		difference = emitBinary(s, risc.Xor, s.Temp(mach.Word), x, y)
	}
	if equal {
		emitImmediate(s, opLessU, result, difference, 1)
		return
	}
	b := isel.Build(opLessU, 4, mach.Def(result))
	b.AddZero()
	b.Add(mach.Use(difference))
	b.Emit(s)
}

// selectChoice puts first the value that had best share the result's register: one that dies here.
func selectChoice(s *isel.State, v ssa.Value) {
	first, second := s.Arg(v, 1), s.Arg(v, 2)
	exchanged := s.IsZero(first) || s.Op(second) == ssa.OpPhi || !s.SingleUse(first) && s.SingleUse(second) && !s.IsZero(second)
	if exchanged {
		first, second = second, first
	}
	b := isel.Build(risc.Select, s.Size(v), s.Def(v), s.Use(first))
	b.AddOrZero(s, second)
	b.Condition = addTest(s, &b, s.Arg(v, 0))
	if exchanged {
		b.Condition = b.Condition.Negated()
	}
	b.Emit(s)
}
