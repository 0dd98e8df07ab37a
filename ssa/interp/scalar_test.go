package interp_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// agree runs a function of one instruction both ways.
func agree(t *testing.T, m *ssa.Module, machine *interp.Machine, args ...interp.Value) {
	f := m.Symbols[0].Func
	got, err := machine.Call(0, args...)
	want, stop := interp.Evaluate(f, &f.Instrs[f.Arg(f.Terminator(0), 0)], args)
	if (err == nil) != (stop == nil) || err == nil && got[0] != want[0] {
		t.Fatalf("%s%v gives %v, %v; want %v, %v", m, args, got, err, want, stop)
	}
}

func samples(t ssa.Type) []interp.Value {
	values, random := irtest.EdgeValues(t), rand.New(rand.NewPCG(1, 2))
	for range 10 {
		values = append(values, irtest.RandomValue(random, t))
	}
	return values
}

func TestNarrowArithmeticIsExact(t *testing.T) {
	for typ := ssa.I8; typ <= ssa.I64; typ++ {
		values := samples(typ)
		for op := ssa.OpAdd; op <= ssa.OpLessEqU; op++ {
			result, operands := typ, "a, b"
			switch {
			case op == ssa.OpCheck:
				continue
			case op > ssa.OpCheck:
				result = ssa.I1
			case op == ssa.OpNeg || op == ssa.OpNot || op >= ssa.OpLeadingZeros && op <= ssa.OpReverseBits:
				operands = "a"
			}
			m := parse(t, fmt.Sprintf("func f(a %s, b %[1]s) %s { r = %s %s; return r }", typ, result, op, operands))
			machine := interp.New(m, interp.Options{})
			for _, a := range values {
				for _, b := range values {
					if operands == "a" {
						b = a
					}
					agree(t, m, machine, a, b)
				}
			}
		}
	}
}

func TestNarrowConversionsAreExact(t *testing.T) {
	for op := ssa.OpTruncate; op <= ssa.OpFloatToIntU; op++ {
		for from := ssa.I1; from <= ssa.F64; from++ {
			for to := ssa.I1; to <= ssa.F64; to++ {
				m, err := ssa.Parse("", fmt.Sprintf("func f(a %s) %s { r = %s %[2]s a; return r }", from, to, op))
				if err != nil || ssa.Verify(m) != nil || op == ssa.OpBitcast {
					continue
				}
				for _, a := range samples(from) {
					agree(t, m, interp.New(m, interp.Options{}), a)
				}
			}
		}
	}
}
