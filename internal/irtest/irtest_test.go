package irtest_test

import (
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/ssa"
)

// The programs survive the text form, mostly get to their ends, and among them use every operation
// that a front end may make and that has a defined result.
func TestRandomPrograms(t *testing.T) {
	var used [ssa.OpCount]bool
	runs, panics := 0, 0
	for seed := range uint64(120) {
		c := irtest.Generate(t, seed, irtest.Config{WordBytes: 4 << (seed % 2), Widest: ssa.I64 + ssa.Type(seed%3), Managed: true})
		m := c.Module(t)
		if m.String() != c.Text {
			t.Fatalf("%s changes when it is parsed and printed", c.Name)
		}
		c.Check(t, m)
		for _, symbol := range m.Symbols {
			if symbol.Func != nil {
				for _, instr := range symbol.Func.Instrs {
					used[instr.Op] = true
				}
			}
		}
		for _, run := range c.Runs {
			if runs++; run.Want.Panicked {
				panics++
			}
		}
	}
	if panics == 0 || panics > runs/3 {
		t.Errorf("%d of %d runs panic", panics, runs)
	}
	for op := range ssa.Op(ssa.OpCount) {
		unwanted := op == ssa.OpUndefined || op == ssa.OpAsm || op == ssa.OpUnreachable || op >= ssa.OpAddPair && op <= ssa.OpFloatToPair ||
			op >= ssa.OpAtomicLoad && op <= ssa.OpAtomicPair // these have a test of their own
		if used[op] == unwanted {
			t.Errorf("%s: used is %t", op, used[op])
		}
	}
}

func TestSeedDecidesProgram(t *testing.T) {
	first := irtest.Generate(t, 7, irtest.Config{}).Text
	if irtest.Generate(t, 7, irtest.Config{}).Text != first || irtest.Generate(t, 8, irtest.Config{}).Text == first {
		t.Error("the seed alone must decide the program")
	}
}

func TestBadRuns(t *testing.T) {
	m := (&irtest.Case{Text: "func f(i8) i8"}).Module(t)
	for _, line := range []string{"f(1)", "g(1) = 1", "f(256) = 1", "f(-129) = 1", "f(1, 2) = 1", "f(1) =", "f(1) = panic x"} {
		if _, err := irtest.ParseRun(m, line); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}
