package legalize

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// dispatch ends the block with a switch on a register type, to the same successors.
func (l *legalizer) dispatch(x ssa.Value, cases []ssa.Case) {
	cases = slices.Clone(cases)
	switch {
	case !l.isWide(x):
		x = l.resize(ssa.I32, x, l.typeOf(x) != ssa.I1)
	case len(cases) > 0 && uint64(cases[len(cases)-1].Value-cases[0].Value) <= math.MaxInt32:
		x = l.nearKey(x, cases)
	default:
		key := l.constant(ssa.I32, -1)
		for i, c := range cases {
			key = l.choose(l.with(ssa.OpEq, x, c.Value), l.constant(ssa.I32, int64(i)), key)
			cases[i].Value = int64(i)
		}
		x = key
	}
	l.f.Switches = append(l.f.Switches, cases)
	l.add(ssa.Instr{Op: ssa.OpSwitch, Aux: int64(len(l.f.Switches) - 1)}, x)
}

// nearKey moves cases that are close together to between 0 and the largest i32, and returns the
// word that selects among them, which is -1 when x is far from all.
func (l *legalizer) nearKey(x ssa.Value, cases []ssa.Case) ssa.Value {
	if base := cases[0].Value; base < 0 || cases[len(cases)-1].Value > math.MaxInt32 {
		x = l.with(ssa.OpSub, x, base)
		for i := range cases {
			cases[i].Value -= base
		}
	}
	words := l.words(nil, x)
	upper := words[1]
	for _, word := range words[2:] {
		upper = l.binary(ssa.OpOr, upper, word)
	}
	return l.choose(l.with(ssa.OpEq, upper, 0), words[0], l.constant(l.rules.Word, -1))
}
