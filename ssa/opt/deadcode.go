package opt

import "github.com/secc-lang/secc/ssa"

// removeDeadCode keeps the instructions with effects and all that they use, and no others.
func removeDeadCode(w *worker) bool {
	f := w.f
	w.marks = reset(w.marks, len(f.Instrs))
	live, work := w.marks, w.values[:0]
	for i := range f.Blocks {
		for _, v := range f.Blocks[i].Instrs {
			if instr := &f.Instrs[v]; instr.HasEffect() || instr.Op == ssa.OpParam {
				live[v], work = true, append(work, v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for _, arg := range f.Args(v) {
			if !live[arg] {
				live[arg], work = true, append(work, arg)
			}
		}
	}
	w.values = work
	changed := false
	for i := range f.Blocks {
		block := &f.Blocks[i]
		kept := block.Instrs[:0]
		for _, v := range block.Instrs {
			if live[v] {
				kept = append(kept, v)
			} else {
				f.Instrs[v].Op, f.Instrs[v].Aux, changed = ssa.OpInvalid, 0, true
			}
		}
		block.Instrs = kept
	}
	return changed
}
