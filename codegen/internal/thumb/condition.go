package thumb

// Selection of what depends on a condition.

import (
	"math"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/ssa"
)

// testOps holds the instruction of each test that takes a flexible operand.
var testOps = [...]isa.Op{testCompare: isa.CMP, testSum: isa.CMN, testAnd: isa.TST, testOr: isa.ORR}

// comparesWithImmediate reports whether repeating v takes no more time or registers than testing its value.
func comparesWithImmediate(s *isel.State, v ssa.Value) bool {
	if op := s.Op(v); op < ssa.OpEq || op > ssa.OpLessEqU {
		return false
	}
	_, y := s.ConstantLast(v)
	value, ok := constant(s, y)
	return ok && value != 0 && takesImmediate(isa.CMP, isa.SetFlags, value)
}

// test adds a test of the i1 v, and returns the condition under which v is true.
func (b *builder) test(s *isel.State, v ssa.Value) mach.Condition {
	v, negated := s.WithoutNegations(v)
	cond := arm.NE
	if arm.IsComparison(s, v) && (s.Near(v) || comparesWithImmediate(s, v)) {
		cond = b.compare(s, v)
	} else {
		b.testZero(s, v)
	}
	if negated {
		return cond.Negated()
	}
	return cond
}

// compare adds the test that computes the comparison v.
func (b *builder) compare(s *isel.State, v ssa.Value) mach.Condition {
	c, exchanged := arm.AsComparison(s, v), false
	switch c.Test {
	case arm.Difference:
		exchanged = b.testWords(s, testCompare, c.X, c.Y, c.MayExchange())
	case arm.Sum:
		exchanged = b.testWords(s, testSum, c.X, c.Y, c.MayExchange())
	case arm.Zero:
		b.testZero(s, c.X)
	case arm.Floats:
		b.Form |= floatTests[s.Type(c.X)]
		c.AddFloats(s, &b.Builder)
	case arm.Pairs:
		if opposite := b.testLessPair(s, v); opposite {
			return c.Condition(false).Negated()
		}
	case arm.Product:
		b.testProduct(s, v, s.Temp(mach.Word))
	}
	return c.Condition(exchanged)
}

var floatTests = [...]uint8{ssa.F32: testSingle, ssa.F64: testDouble}

// testWords adds a test with a flexible operand, and reports whether it exchanged x and y.
func (b *builder) testWords(s *isel.State, test uint8, x, y ssa.Value, mayExchange bool) (exchanged bool) {
	op := testOps[test]
	if gain := flexibility(s, op, isa.SetFlags, x); mayExchange && gain > 0 && gain > flexibility(s, op, isa.SetFlags, y) {
		x, y, exchanged = y, x, true
	}
	b.Form |= test
	b.Add(s.Use(x))
	b.flexible(s, op, isa.SetFlags, y)
	return exchanged
}

// testZero adds a test after which EQ says that v, a word or an i1, is zero.
func (b *builder) testZero(s *isel.State, v ssa.Value) {
	switch {
	case s.Foldable(v, ssa.OpAnd):
		b.testWords(s, testAnd, s.Arg(v, 0), s.Arg(v, 1), true)
	case s.Foldable(v, ssa.OpOr):
		// The halves of a wide comparison for equality.
		if low, high := s.Args(v); s.Foldable(low, ssa.OpXor) || s.Foldable(high, ssa.OpXor) {
			b.testEqualPair(s, low, high)
		} else {
			b.testWords(s, testOr, low, high, true)
		}
	default:
		b.Form |= testCompare
		b.Add(s.Use(v))
		b.AddImmediate(0)
	}
}

func (b *builder) testEqualPair(s *isel.State, lowDifference, highDifference ssa.Value) {
	sides := func(difference ssa.Value) (x, y ssa.Value) {
		if s.Foldable(difference, ssa.OpXor) {
			return s.ConstantLast(difference)
		}
		return difference, 0
	}
	xLow, yLow := sides(lowDifference)
	xHigh, yHigh := sides(highDifference)
	b.Form |= testPairEqual
	b.Add(s.Use(xLow))
	b.Add(s.Use(xHigh))
	b.secondPair(s, isa.CMP, yLow, yHigh)
}

// testLessPair adds the test of x < y. For a constant x it tests the opposite, y < x + 1, and says so.
func (b *builder) testLessPair(s *isel.State, v ssa.Value) (opposite bool) {
	args := s.Source.Args(v)
	b.Form |= testPair
	low, lowIsConstant := constant(s, args[0])
	high, highIsConstant := constant(s, args[1])
	if lowIsConstant && highIsConstant && low != -1 && takesImmediate(isa.SBC, isa.SetFlags, high) {
		b.Add(s.Use(args[2]))
		b.Add(s.Use(args[3]))
		b.Mode, b.Imm = modeHighImmediate, int64(high)<<32
		if takesImmediate(isa.CMP, isa.SetFlags, low+1) {
			b.Mode, b.Imm = b.Mode|modeImmediate, b.Imm|int64(uint32(low+1))
		} else {
			b.Add(mach.Use(s.Integer(int64(low+1), 4)))
		}
		return true
	}
	b.Add(s.Use(args[0]))
	b.Add(s.Use(args[1]))
	b.secondPair(s, isa.SBC, args[2], args[3])
	return false
}

func selectBranch(s *isel.State, v ssa.Value) {
	b := build(risc.Branch)
	b.Decide(s, v, b.test(s, s.Arg(v, 0)))
	b.Emit(s)
}

// truth starts the instruction that turns a condition into the i1 v.
func truth(s *isel.State, v ssa.Value) builder {
	b := build(risc.Select, s.Def(v))
	b.Form, b.Offset = formFalseImmediate|formTrueImmediate, 1<<16
	return b
}

func selectTruth(s *isel.State, v ssa.Value) {
	x, y := s.Args(v)
	if s.Op(v) == ssa.OpLessS && s.IsZero(y) {
		emitShift(s, v, isel.Shift{Source: x, Op: ssa.OpShrU, Amount: 31})
		return
	}
	b := truth(s, v)
	b.Condition = b.compare(s, v)
	b.Emit(s)
}

// selectNegation selects the complement of an i1.
func selectNegation(s *isel.State, v ssa.Value) {
	x := s.Arg(v, 0)
	if !arm.IsComparison(s, x) || !s.FoldsAway(x) {
		risc.EmitImmediate(s, risc.Xor, 4, s.Reg(v), s.Reg(x), 1)
		return
	}
	b := truth(s, v)
	b.Condition = b.compare(s, x).Negated()
	b.Emit(s)
}

func selectChoice(s *isel.State, v ssa.Value) {
	b := build(risc.Select, s.Def(v))
	if s.IsFloat(v) {
		b.Size = s.Size(v)
	}
	for half, choice := range [...]ssa.Value{s.Arg(v, 2), s.Arg(v, 1)} {
		// One `mov` or `mvn` loads each of these.
		if value, ok := constant(s, choice); ok && !s.IsFloat(v) && value >= -256 && value <= math.MaxInt16 {
			b.Form |= formFalseImmediate << half
			b.Offset |= value & 0xffff << (16 * half)
		} else {
			b.Add(s.Use(choice))
		}
	}
	b.Condition = b.test(s, s.Arg(v, 0))
	b.Emit(s)
}
