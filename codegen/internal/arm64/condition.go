package arm64

// Selection of what depends on a condition.

import (
	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/ssa"
)

func (b *builder) setTest(test, size uint8) {
	b.Form = test
	if size == 8 {
		b.Form |= formWide
	}
}

// test adds a test of the i1 v, and returns the condition under which v is true.
func (b *builder) test(s *isel.State, v ssa.Value) mach.Condition {
	v, negated := s.WithoutNegations(v)
	cond := arm.NE
	if arm.IsComparison(s, v) && s.Near(v) {
		cond = b.compare(s, v)
	} else if first, second, ok := asChain(s, v); ok {
		cond = b.testChain(s, first, second, s.Op(v) == ssa.OpOr)
	} else {
		b.testZero(s, v)
	}
	if negated {
		return cond.Negated()
	}
	return cond
}

// asChain sees the i1 v as both or either of two comparisons, of which the second is of integers.
func asChain(s *isel.State, v ssa.Value) (first, second ssa.Value, ok bool) {
	if !s.Foldable(v, ssa.OpAnd) && !s.Foldable(v, ssa.OpOr) {
		return 0, 0, false
	}
	isPlain := func(v ssa.Value, last ssa.Op) bool {
		return s.Op(v) >= ssa.OpEq && s.Op(v) <= last && s.FoldsAway(v)
	}
	first, second = s.Args(v)
	if !isPlain(second, ssa.OpLessEqU) || !hasSmallConstant(s, second) && hasSmallConstant(s, first) {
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
var flagsFor = [arm.Always]uint8{arm.EQ: 0b0100, arm.HS: 0b0010, arm.HI: 0b0010, arm.LT: 0b1000, arm.LE: 0b0100}

func (b *builder) testChain(s *isel.State, first, second ssa.Value, either bool) mach.Condition {
	x, y := s.Args(second)
	cond := arm.Holds(s.Op(second))
	c := chain{condition: b.compare(s, first), flags: flagsFor[cond.Negated()], size: s.Size(x), constant: noConstant}
	if either {
		c.condition, c.flags = c.condition.Negated(), flagsFor[cond]
	}
	b.AddOrZero(s, x)
	if hasSmallConstant(s, second) {
		c.constant = uint8(s.Instr(y).Aux)
	} else {
		b.Add(s.Use(y))
	}
	b.Form, b.Offset = b.Form|formChained, c.pack()
	return cond
}

// compare adds the test that computes the comparison v.
func (b *builder) compare(s *isel.State, v ssa.Value) mach.Condition {
	c, exchanged := arm.AsComparison(s, v), false
	switch c.Test {
	case arm.Difference:
		b.setTest(testCompare, s.Size(c.X))
		exchanged = b.operands(s, arithmetic, c.X, c.Y, c.MayExchange())
	case arm.Sum:
		b.setTest(testSum, s.Size(c.X))
		exchanged = b.operands(s, arithmetic, c.X, c.Y, c.MayExchange())
	case arm.Zero:
		b.testZero(s, c.X)
	case arm.Floats:
		b.setTest(testFloat, s.Size(c.X))
		c.AddFloats(s, &b.Builder)
	case arm.Pairs:
		b.setTest(testPair, 8)
		for _, index := range [...]int{0, 2, 1, 3} {
			b.AddOrZero(s, s.Arg(v, index))
		}
	case arm.Product:
		b.testProduct(s, v, s.Temp(mach.Word))
	}
	return c.Condition(exchanged)
}

// testZero adds a test after which EQ says that v, an i1 or an integer of a register's width, is zero.
func (b *builder) testZero(s *isel.State, v ssa.Value) {
	if s.Foldable(v, ssa.OpAnd) {
		b.setTest(testAnd, s.Size(v))
		b.operands(s, logical, s.Arg(v, 0), s.Arg(v, 1), true)
	} else if x, modifier, ok := asExtension(s, v); ok && modifier < isa.ExtendUXTW && s.SingleUse(v) {
		b.setTest(testAnd, 4)
		b.Add(s.Use(x))
		b.AddImmediate(1<<(8*s.Size(x)) - 1)
	} else {
		b.setTest(testCompare, s.Size(v))
		b.Add(s.Use(v))
		b.AddImmediate(0)
	}
}

func selectBranch(s *isel.State, v ssa.Value) {
	b := builder{risc.Build(risc.Branch, 0)}
	b.Decide(s, v, b.test(s, s.Arg(v, 0)))
	b.Emit(s)
}

func selectTruth(s *isel.State, v ssa.Value) {
	if x, y := s.Args(v); s.Op(v) == ssa.OpLessS && s.IsZero(y) {
		risc.EmitImmediate(s, risc.ShiftRight, s.Size(x), s.Reg(v), s.Reg(x), int64(s.RegisterBits(x)-1))
	} else {
		emitTruth(s, v)
	}
}

func emitTruth(s *isel.State, v ssa.Value) {
	b := define(s, opTruth, v)
	b.Condition = b.test(s, v)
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
	return risc.Select, v
}

func selectChoice(s *isel.State, v ssa.Value) {
	kept, exchanged := s.Arg(v, 1), false
	op, source := asAltered(s, s.Arg(v, 2))
	if op == risc.Select {
		kept, exchanged = s.Arg(v, 2), true
		op, source = asAltered(s, s.Arg(v, 1))
	}
	emitChoice(s, op, v, s.Arg(v, 0), exchanged, kept, source)
}

// emitChoice selects v as kept if the condition differs from negated, and else as op of source.
func emitChoice(s *isel.State, op mach.Op, v, condition ssa.Value, negated bool, kept, source ssa.Value) {
	b := define(s, op, v)
	b.AddOrZero(s, kept)
	if source == 0 {
		b.AddZero()
	} else {
		b.AddOrZero(s, source)
	}
	b.Condition = b.test(s, condition)
	if negated {
		b.Condition = b.Condition.Negated()
	}
	b.Emit(s)
}

// countIf selects v as x plus one if a comparison holds.
func countIf(s *isel.State, v, x, step ssa.Value) bool {
	ok := s.Foldable(step, ssa.OpZeroExtend) && arm.IsComparison(s, s.Arg(step, 0)) && s.FoldsAway(s.Arg(step, 0))
	if ok {
		emitChoice(s, opSelectIncrement, v, s.Arg(step, 0), true, x, x)
	}
	return ok
}
