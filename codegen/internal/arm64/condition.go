package arm64

// Selection of what depends on a condition. Each user of a comparison repeats it, which is cheaper
// than turning the flags into a value and back.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

// comparisons holds, for each operation that a test computes, the condition under which it is true,
// and that for exchanged operands, or AL. After a float comparison, a NaN gives none of them but NE.
var comparisons = [ssa.OpCount]*struct{ cond, exchanged isa.Condition }{
	ssa.OpEq: {isa.EQ, isa.EQ}, ssa.OpNe: {isa.NE, isa.NE},
	ssa.OpLessS: {isa.LT, isa.GT}, ssa.OpLessEqS: {isa.LE, isa.GE},
	ssa.OpLessU: {isa.LO, isa.HI}, ssa.OpLessEqU: {isa.LS, isa.HS},
	ssa.OpFloatEq: {isa.EQ, isa.EQ}, ssa.OpFloatNe: {isa.NE, isa.NE},
	ssa.OpFloatLess: {isa.MI, isa.GT}, ssa.OpFloatLessEq: {isa.LS, isa.GE},
	ssa.OpAddOverflowsS: {isa.VS, isa.VS}, ssa.OpAddOverflowsU: {isa.HS, isa.HS},
	ssa.OpSubOverflowsS: {isa.VS, isa.AL}, ssa.OpSubOverflowsU: {isa.LO, isa.HI},
	ssa.OpMulOverflowsS: {isa.NE, isa.AL}, ssa.OpMulOverflowsU: {isa.NE, isa.AL},
	ssa.OpLessPairS: {isa.LT, isa.AL}, ssa.OpLessPairU: {isa.LO, isa.AL},
}

func isComparison(s *isel.State, v ssa.Value) bool { return comparisons[s.Op(v)] != nil }

func (b *builder) setTest(test, size uint8) {
	if b.Form = test; size == 8 {
		b.Form |= formWide
	}
}

// test adds a test of the i1 v, and returns the condition under which v is true.
func (b *builder) test(s *isel.State, v ssa.Value) isa.Condition {
	v, negated := s.WithoutNegations(v)
	cond := isa.NE
	if isComparison(s, v) && s.Near(v) {
		cond = b.compare(s, v)
	} else if first, second, ok := asChain(s, v); ok {
		cond = b.testChain(s, first, second, s.Op(v) == ssa.OpOr)
	} else {
		b.testZero(s, v)
	}
	if negated {
		return cond.Negate()
	}
	return cond
}

// asChain sees the i1 v as both or either of two comparisons, of which the second is of integers.
func asChain(s *isel.State, v ssa.Value) (first, second ssa.Value, ok bool) {
	if !s.Foldable(v, ssa.OpAnd) && !s.Foldable(v, ssa.OpOr) {
		return 0, 0, false
	}
	isPlain := func(v ssa.Value, last ssa.Op) bool {
		return s.Op(v) >= ssa.OpEq && s.Op(v) <= last && s.Foldable(v, s.Op(v))
	}
	if first, second = s.Args(v); !isPlain(second, ssa.OpLessEqU) || !hasSmallConstant(s, second) && hasSmallConstant(s, first) {
		first, second = second, first
	}
	return first, second, isPlain(first, ssa.OpFloatLessEq) && isPlain(second, ssa.OpLessEqU)
}

// hasSmallConstant reports whether v compares with a constant that a conditional comparison can hold.
func hasSmallConstant(s *isel.State, v ssa.Value) bool {
	if s.Op(v) < ssa.OpEq || s.Op(v) > ssa.OpLessEqU {
		return false
	}
	value, ok := s.Const(s.Arg(v, 1))
	return ok && value >= 0 && value < 32
}

// flagsFor holds flags under which each condition of an integer comparison is true.
var flagsFor = [isa.AL]uint8{isa.EQ: 0b0100, isa.HS: 0b0010, isa.HI: 0b0010, isa.LT: 0b1000, isa.LE: 0b0100}

func (b *builder) testChain(s *isel.State, first, second ssa.Value, either bool) isa.Condition {
	x, y := s.Args(second)
	cond := comparisons[s.Op(second)].cond
	c := chain{b.compare(s, first), flagsFor[cond.Negate()], s.Size(x), noConstant}
	if either {
		c.condition, c.flags = c.condition.Negate(), flagsFor[cond]
	}
	if b.AddOrZero(s, x); hasSmallConstant(s, second) {
		c.constant = uint8(s.Instr(y).Aux)
	} else {
		b.Add(s.Use(y))
	}
	b.Form, b.Offset = b.Form|formChained, c.pack()
	return cond
}

// compare adds the test that computes the comparison v.
func (b *builder) compare(s *isel.State, v ssa.Value) isa.Condition {
	op := s.Op(v)
	x, y := s.Args(v)
	conds, exchanged := comparisons[op], false
	switch op {
	case ssa.OpFloatEq, ssa.OpFloatNe, ssa.OpFloatLess, ssa.OpFloatLessEq:
		if exchanged = s.IsZero(x); exchanged {
			x, y = y, x
		}
		b.setTest(testFloat, s.Size(x))
		if b.Add(s.Use(x)); s.IsZero(y) {
			b.immediate(0)
		} else {
			b.Add(s.Use(y))
		}
	case ssa.OpLessPairS, ssa.OpLessPairU:
		b.setTest(testPair, 8)
		for _, index := range [...]int{0, 2, 1, 3} {
			b.AddOrZero(s, s.Arg(v, index))
		}
	case ssa.OpMulOverflowsS, ssa.OpMulOverflowsU:
		b.testProduct(s, v, s.Temp(mach.Word), op == ssa.OpMulOverflowsS)
	case ssa.OpAddOverflowsS, ssa.OpAddOverflowsU:
		b.setTest(testSum, s.Size(x))
		b.operands(s, arithmetic, x, y, true)
	case ssa.OpEq, ssa.OpNe:
		if x, y = s.ConstantLast(v); s.IsZero(y) {
			b.testZero(s, x)
			break
		}
		fallthrough
	default:
		b.setTest(testCompare, s.Size(x))
		exchanged = b.operands(s, arithmetic, x, y, conds.exchanged != isa.AL)
	}
	if exchanged {
		return conds.exchanged
	}
	return conds.cond
}

// testZero adds a test after which EQ says that v, an i1 or an integer of a register's width, is zero.
func (b *builder) testZero(s *isel.State, v ssa.Value) {
	if s.Foldable(v, ssa.OpAnd) {
		b.setTest(testAnd, s.Size(v))
		b.operands(s, logical, s.Arg(v, 0), s.Arg(v, 1), true)
	} else if x, modifier, ok := asExtension(s, v); ok && modifier < isa.ExtendUXTW && s.SingleUse(v) {
		b.setTest(testAnd, 4)
		b.Add(s.Use(x))
		b.immediate(1<<(8*s.Size(x)) - 1)
	} else {
		b.setTest(testCompare, s.Size(v))
		b.Add(s.Use(v))
		b.immediate(0)
	}
}

// selectBranch selects a branch or a check.
func selectBranch(s *isel.State, v ssa.Value) {
	b := builder{isel.Build(opBranch, 0)}
	cond := b.test(s, s.Arg(v, 0))
	if s.Op(v) == ssa.OpCheck {
		cond = cond.Negate()
	}
	b.exit(s.Exit(v), cond)
	b.Emit(s)
}

func selectTruth(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); s.Op(v) == ssa.OpLessS && s.IsZero(y) {
		emitImmediate(s, opShiftRight, s.Size(x), s.Reg(v), s.Reg(x), int64(s.RegisterBits(x)-1))
	} else {
		emitTruth(s, v)
	}
}

func emitTruth(s *isel.State, v ssa.Value) {
	b := define(s, opTruth, v)
	b.Condition = mach.Condition(b.test(s, v))
	b.Emit(s)
}

// asAltered finds the choice that makes v, if its condition is false, from a simpler value. No value stands for zero.
func asAltered(s *isel.State, v ssa.Value) (op mach.Op, source ssa.Value) {
	value, constant := s.Const(v)
	switch {
	case s.IsFloat(v):
		return opSelectFloat, v
	case constant && value == 1:
		return opSelectIncrement, 0
	case constant && value == -1:
		return opSelectInvert, 0
	case s.Foldable(v, ssa.OpNeg):
		return opSelectNegate, s.Arg(v, 0)
	case s.Foldable(v, ssa.OpNot) && s.Type(v) != ssa.I1:
		return opSelectInvert, s.Arg(v, 0)
	case s.Foldable(v, ssa.OpAdd):
		if step, ok := s.Const(s.Arg(v, 1)); ok && step == 1 {
			return opSelectIncrement, s.Arg(v, 0)
		}
	}
	return opSelect, v
}

func selectChoice(s *isel.State, v ssa.Value) {
	kept, exchanged := s.Arg(v, 1), false
	op, source := asAltered(s, s.Arg(v, 2))
	if op == opSelect {
		kept, exchanged = s.Arg(v, 2), true
		op, source = asAltered(s, s.Arg(v, 1))
	}
	emitChoice(s, op, v, s.Arg(v, 0), exchanged, kept, source)
}

// emitChoice selects v as kept if the condition differs from negated, and else as op of source.
func emitChoice(s *isel.State, op mach.Op, v, condition ssa.Value, negated bool, kept, source ssa.Value) {
	b := define(s, op, v)
	if b.AddOrZero(s, kept); source == 0 {
		b.AddZero()
	} else {
		b.AddOrZero(s, source)
	}
	if b.Condition = mach.Condition(b.test(s, condition)); negated {
		b.Condition = b.Condition.Negated()
	}
	b.Emit(s)
}

// countIf selects v as x plus one if a comparison holds.
func countIf(s *isel.State, v, x, step ssa.Value) bool {
	ok := s.Foldable(step, ssa.OpZeroExtend) && isComparison(s, s.Arg(step, 0)) && s.Foldable(s.Arg(step, 0), s.Op(s.Arg(step, 0)))
	if ok {
		emitChoice(s, opSelectIncrement, v, s.Arg(step, 0), true, x, x)
	}
	return ok
}

func selectSwitch(s *isel.State, v ssa.Value) {
	s.Emit(mach.Instr{Op: opSwitch, Imm: s.Table(v)}, s.Use(s.Arg(v, 0)), mach.Def(s.Temp(mach.Word)))
}
