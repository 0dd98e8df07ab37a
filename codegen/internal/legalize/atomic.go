package legalize

import "github.com/secc-lang/secc/ssa"

// atomic rewrites an atomic access to an integer that is wider than a word. It cannot be split.
func (l *legalizer) atomic(instr ssa.Instr, args []ssa.Value) ssa.Value {
	if !l.rules.Native[ssa.OpAtomicPair].Has(ssa.I32) {
		return l.unsupported(ssa.I64, "%s on %s", instr.Op, ssa.I64)
	}
	return l.join(l.addPair(ssa.OpAtomicPair, ssa.I32, instr.Atomic().Pack(), l.words(nil, args...)...))
}
