// Package arm holds what A64 and Thumb-2 share beyond package risc: their flags, and accesses that
// move a pair or update their base.
//
// Each user of a comparison repeats it, which is cheaper than turning the flags into a value and back.
package arm

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/ssa"
)

// The conditions, as both instruction sets number them.
const (
	EQ mach.Condition = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
	Always
)

// AllowShared lists the operations that both instruction sets have.
func AllowShared(rules *legalize.Rules) {
	registers := legalize.Types(ssa.I32, rules.Word)
	rules.Native.Allow(legalize.Types(ssa.I8, ssa.I16), legalize.LowBitOps...)
	rules.Native.Allow(legalize.Types(ssa.I16), ssa.OpSwapBytes)
	rules.Native.Allow(registers, legalize.OverflowingSums...)
	rules.Native.Allow(registers,
		ssa.OpMulCheckedS, ssa.OpMulCheckedU, ssa.OpMulOverflowsS, ssa.OpMulOverflowsU,
		ssa.OpRotateLeft, ssa.OpRotateRight, ssa.OpLeadingZeros, ssa.OpSwapBytes, ssa.OpReverseBits,
		ssa.OpIntToFloatU, ssa.OpFloatToIntU)
	rules.Native.Allow(legalize.Types(rules.Word),
		ssa.OpMulHighS, ssa.OpMulHighU, ssa.OpAddPair, ssa.OpSubPair, ssa.OpLessPairS, ssa.OpLessPairU,
		ssa.OpAddPairCheckedS, ssa.OpAddPairCheckedU, ssa.OpSubPairCheckedS, ssa.OpSubPairCheckedU)
}

// Test is a way to set the flags.
type Test uint8

// The tests.
const (
	Difference Test = 1 + iota // of two integers
	Sum                        // of two integers
	Zero                       // whether X is
	Floats                     // a NaN gives no condition but NE
	Pairs                      // for order alone
	Product                    // whether it overflows
)

// Comparison is a test, and how to read its outcome.
type Comparison struct {
	Test Test
	X, Y ssa.Value
	// The comparison is true under holds, or under exchanged after a test of Y with X.
	// That is Always where it cannot be told.
	holds, exchanged mach.Condition
}

func by(test Test, holds, exchanged mach.Condition) Comparison {
	return Comparison{Test: test, holds: holds, exchanged: exchanged}
}

var comparisons = [ssa.OpCount]Comparison{
	ssa.OpEq: by(Difference, EQ, EQ), ssa.OpNe: by(Difference, NE, NE),
	ssa.OpLessS: by(Difference, LT, GT), ssa.OpLessEqS: by(Difference, LE, GE),
	ssa.OpLessU: by(Difference, LO, HI), ssa.OpLessEqU: by(Difference, LS, HS),

	ssa.OpFloatEq: by(Floats, EQ, EQ), ssa.OpFloatNe: by(Floats, NE, NE),
	ssa.OpFloatLess: by(Floats, MI, GT), ssa.OpFloatLessEq: by(Floats, LS, GE),

	ssa.OpAddOverflowsS: by(Sum, VS, VS), ssa.OpAddOverflowsU: by(Sum, HS, HS),
	ssa.OpSubOverflowsS: by(Difference, VS, Always), ssa.OpSubOverflowsU: by(Difference, LO, HI),
	ssa.OpMulOverflowsS: by(Product, NE, Always), ssa.OpMulOverflowsU: by(Product, NE, Always),
	ssa.OpLessPairS: by(Pairs, LT, Always), ssa.OpLessPairU: by(Pairs, LO, Always),
}

// IsComparison reports whether a Test computes v.
func IsComparison(s *isel.State, v ssa.Value) bool { return comparisons[s.Op(v)].Test != 0 }

// Holds returns the condition under which a comparison of its arguments in their order is true.
func Holds(op ssa.Op) mach.Condition { return comparisons[op].holds }

// AsComparison describes a v that IsComparison. A zero that a test can leave out comes second.
func AsComparison(s *isel.State, v ssa.Value) Comparison {
	op := s.Op(v)
	c := comparisons[op]
	c.X, c.Y = s.Args(v)
	switch {
	case op == ssa.OpEq || op == ssa.OpNe:
		c.X, c.Y = s.ConstantLast(v)
		if s.IsZero(c.Y) {
			c.Test = Zero
		}
	case c.Test == Floats && s.IsZero(c.X):
		c.X, c.Y, c.holds, c.exchanged = c.Y, c.X, c.exchanged, c.holds
	}
	return c
}

// MayExchange reports whether a test of Y with X does as well.
func (c Comparison) MayExchange() bool { return c.exchanged != Always }

// Condition returns that under which the comparison is true.
func (c Comparison) Condition(isExchanged bool) mach.Condition {
	if isExchanged {
		return c.exchanged
	}
	return c.holds
}

// AddFloats adds the operands of a test of Floats, of which a second zero is an immediate.
func (c Comparison) AddFloats(s *isel.State, b *risc.Builder) {
	b.Add(s.Use(c.X))
	if s.IsZero(c.Y) {
		b.AddImmediate(0)
	} else {
		b.Add(s.Use(c.Y))
	}
}

// sums describes the sums and differences that set the flags.
var sums = [ssa.OpCount]struct {
	subtracts bool
	fails     mach.Condition
}{
	ssa.OpAddCheckedS: {fails: VS}, ssa.OpSubCheckedS: {subtracts: true, fails: VS},
	ssa.OpAddCheckedU: {fails: HS}, ssa.OpSubCheckedU: {subtracts: true, fails: LO},

	ssa.OpAddPair: {fails: Always}, ssa.OpSubPair: {subtracts: true, fails: Always},
	ssa.OpAddPairCheckedS: {fails: VS}, ssa.OpSubPairCheckedS: {subtracts: true, fails: VS},
	ssa.OpAddPairCheckedU: {fails: HS}, ssa.OpSubPairCheckedU: {subtracts: true, fails: LO},
}

// Subtracts tells a difference from a sum, which is checked or of pairs.
func Subtracts(s *isel.State, v ssa.Value) bool { return sums[s.Op(v)].subtracts }

// EmitSum emits the instruction for such a v, with its check if it has one.
func EmitSum(s *isel.State, b *risc.Builder, v ssa.Value) {
	if fails := sums[s.Op(v)].fails; fails != Always {
		b.Exit, b.Condition = s.Exit(v), fails
	}
	b.Emit(s)
}

// IsSignedProduct reports whether a product that is checked or tested is of signed integers.
func IsSignedProduct(s *isel.State, v ssa.Value) bool {
	return s.Op(v) == ssa.OpMulCheckedS || s.Op(v) == ssa.OpMulOverflowsS
}
