package amd64

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
	"github.com/secc-lang/secc/ssa"
)

// test is a way to find out whether an i1 is true.
type test struct {
	op          mach.Op
	left, right ssa.Value // without right, the source is value
	value       int64
	size        uint8
	condition   mach.Condition
}

// conditions gives those of a comparison, and of the same with its sides exchanged.
var conditions = [...][2]x86.Condition{
	ssa.OpEq: {x86.Equal, x86.Equal}, ssa.OpNe: {x86.NotEqual, x86.NotEqual},
	ssa.OpLessS: {x86.Less, x86.Greater}, ssa.OpLessEqS: {x86.LessOrEqual, x86.GreaterOrEqual},
	ssa.OpLessU: {x86.Below, x86.Above}, ssa.OpLessEqU: {x86.BelowOrEqual, x86.AboveOrEqual},
}

// withoutNots is State.WithoutNegations wherever the complements are, so that hasZeroTop can tell what
// the rule for a choice in another block will do.
func withoutNots(s *isel.State, v ssa.Value) (plain ssa.Value, negated bool) {
	for step := 0; step < 4 && s.Op(v) == ssa.OpNot; step++ {
		v, negated = s.Arg(v, 0), !negated
	}
	return v, negated
}

func isFloatEquality(s *isel.State, v ssa.Value) bool {
	v, _ = withoutNots(s, v)
	return s.Op(v) == ssa.OpFloatEq || s.Op(v) == ssa.OpFloatNe
}

// testFor repeats a comparison wherever it is used, as that is cheaper than keeping its result.
func testFor(s *isel.State, v ssa.Value) test {
	v, negated := withoutNots(s, v)
	t, found := comparison(s, v)
	if !found || !s.Near(v) && t.right != 0 && s.InLoop() {
		t = test{op: opCompare, left: v, size: 1, condition: condition(x86.NotEqual)}
	}
	if negated {
		t.condition = t.condition.Negated()
	}
	return t
}

func comparison(s *isel.State, v ssa.Value) (t test, found bool) {
	op := s.Op(v)
	if op < ssa.OpAddOverflowsS || op > ssa.OpFloatLessEq {
		return t, false
	}
	a, b := s.Args(v)
	t = test{op: opCompare, left: a, right: b, size: s.Size(a), condition: condition(x86.Overflow)}
	switch op {
	case ssa.OpFloatEq:
		t.op, t.condition = opFloatCompare, floatEqual
	case ssa.OpFloatNe:
		t.op, t.condition = opFloatCompare, floatNotEqual
	case ssa.OpFloatLess: // Above is false with a NaN, as Below is not
		t.op, t.left, t.right, t.condition = opFloatCompare, b, a, condition(x86.Above)
	case ssa.OpFloatLessEq:
		t.op, t.left, t.right, t.condition = opFloatCompare, b, a, condition(x86.AboveOrEqual)
	case ssa.OpAddOverflowsS:
		t.op = opTryAdd
	case ssa.OpAddOverflowsU:
		t.op, t.condition = opTryAdd, condition(x86.Below)
	case ssa.OpSubOverflowsS:
	case ssa.OpSubOverflowsU:
		t.condition = condition(x86.Below)
	case ssa.OpMulOverflowsS:
		t.op = opTryMul
		return t, true
	default:
		t.condition = condition(conditions[op][0])
		if sourceRank(s, a) > sourceRank(s, b) {
			t.left, t.right, t.condition = b, a, condition(conditions[op][1])
		}
	}
	if value, fits := immediate(s, t.right); fits {
		t.right, t.value = 0, value
		if value == 0 && (op == ssa.OpEq || op == ssa.OpNe) && s.Foldable(t.left, ssa.OpAnd) {
			t.testBits(s)
		}
	}
	return t, true
}

// testBits turns a comparison of an And with zero into a test.
func (t *test) testBits(s *isel.State) {
	t.op = opTest
	t.left, t.right = ordered(s, t.left, true)
	mask, constant := s.Const(t.right)
	if constant && fitsInt32(mask) {
		t.right, t.value = 0, mask
	} else if constant && bits.OnesCount64(uint64(mask)) == 1 {
		t.op, t.right, t.value = opBitTest, 0, int64(bits.TrailingZeros64(uint64(mask)))
		if t.condition == condition(x86.Equal) {
			t.condition = condition(x86.AboveOrEqual)
		} else {
			t.condition = condition(x86.Below)
		}
	}
}

// emitTest completes instr, which says what to do with the outcome, with a test.
func emitTest(s *isel.State, instr mach.Instr, t test, operands ...mach.Operand) {
	var storage [6]mach.Operand
	operands = append(storage[:0], operands...)
	instr.Op, instr.Size, instr.Condition, instr.Imm = t.op, t.size, t.condition, t.value
	tries := t.op == opTryAdd || t.op == opTryMul
	if tries {
		operands = append(operands, mach.DefEarly(s.Temp(mach.Word)))
	}
	switch {
	case t.right != 0:
		emitWithSource(s, instr, t.right, t.size, append(operands, s.Use(t.left))...)
	case !tries && s.Foldable(t.left, ssa.OpLoad):
		instr.Form = formMemoryImmediate
		emitAccess(s, instr, t.left, operands...)
	default:
		instr.Form = formImmediate
		s.Emit(instr, append(operands, mach.UseOrSlot(s.Reg(t.left)))...)
	}
}

// selectTruth computes a comparison, or the Not of an i1, as a value.
func selectTruth(s *isel.State, v ssa.Value) {
	emitTest(s, mach.Instr{Mode: actionSet}, testFor(s, v), s.Def(v))
}

func selectBranch(s *isel.State, v ssa.Value) {
	emitTest(s, mach.Instr{Exit: s.Exit(v)}, testFor(s, s.Arg(v, 0)))
}

func selectCheck(s *isel.State, v ssa.Value) {
	parts := []ssa.Value{s.Arg(v, 0)}
	if s.Foldable(parts[0], ssa.OpAnd) {
		parts = s.Source.Args(parts[0])
	}
	for _, part := range parts {
		t := testFor(s, part)
		t.condition = t.condition.Negated()
		emitTest(s, mach.Instr{Exit: s.Exit(v)}, t)
	}
}

func selectChoice(s *isel.State, v ssa.Value) {
	choice, then, otherwise := s.Arg(v, 0), s.Arg(v, 1), s.Arg(v, 2)
	if s.Op(choice) == ssa.OpFloatLess {
		// These two instructions give their second operand if the comparison is false, NaN included.
		switch a, b := s.Args(choice); {
		case a == then && b == otherwise:
			combine(s, opFloatMin, s.Size(v), s.Reg(v), s.Reg(then), s.Reg(otherwise))
			return
		case b == then && a == otherwise:
			combine(s, opFloatMax, s.Size(v), s.Reg(v), s.Reg(then), s.Reg(otherwise))
			return
		}
	}
	t := testFor(s, choice)
	if overwriteRank(s, then) > overwriteRank(s, otherwise) {
		then, otherwise, t.condition = otherwise, then, t.condition.Negated()
	}
	instr := mach.Instr{Mode: actionMove}
	if s.Size(v) <= 4 {
		instr.Mode |= movesNarrow
	}
	emitTest(s, instr, t, mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(otherwise)), s.Use(then))
}

// overwriteRank guesses how likely it is that v's register can become the result without a move.
func overwriteRank(s *isel.State, v ssa.Value) int {
	switch {
	case s.Op(v) == ssa.OpPhi:
		return 2
	case s.Op(v) == ssa.OpConst || s.SingleUse(v):
		return 1
	}
	return 0
}
