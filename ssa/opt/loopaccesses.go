package opt

import "github.com/secc-lang/secc/ssa"

// loopAccesses lists accesses in the order of the loop nest, so that each loop's are together.
type loopAccesses struct {
	all        []access
	start, end []int32 // by block
}

// maxLoopAccesses bounds how many accesses of one loop are compared with others.
const maxLoopAccesses = 160

// gatherAccesses finds the instructions in loops for which wanted is true.
func (w *worker) gatherAccesses(wanted func(ssa.Value) bool) {
	a, loops := &w.accesses, w.needLoops()
	a.all, a.start, a.end = a.all[:0], reset(a.start, len(w.f.Blocks)), reset(a.end, len(w.f.Blocks))
	for _, block := range loops.Order {
		if loops.Of(block) == nil {
			continue
		}
		a.start[block] = int32(len(a.all))
		for _, v := range w.f.Blocks[block].Instrs {
			if wanted(v) {
				a.all = append(a.all, w.accessOf(v))
			}
		}
		a.end[block] = int32(len(a.all))
	}
}

func (a *loopAccesses) in(blocks []ssa.Block) []access {
	return a.all[a.start[blocks[0]]:a.end[blocks[len(blocks)-1]]]
}

// anyMayWrite gives up, and says yes, if there are too many to ask.
func (w *worker) anyMayWrite(accesses []access, l *location) bool {
	if len(accesses) > maxLoopAccesses {
		return !w.isImmutable(l)
	}
	for i := range accesses {
		if w.mayWrite(&accesses[i], l) {
			return true
		}
	}
	return false
}
