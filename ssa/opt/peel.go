package opt

import (
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

const (
	peelingBudget = 60 // the cost of a loop that may be copied
	peelingGain   = 14 // the cost that may be copied for each instruction that leaves the loop
)

// peelLoops copies out the first pass of each small loop that still repeats an invariant check or
// load. The copy comes first on every path, so the usual passes then remove them from the loop.
func peelLoops(w *worker) bool {
	loops := w.needPreheaders()
	if len(loops.All) == 0 {
		return false
	}
	w.analyzePointers()
	w.gatherAccesses(w.writesMemory)
	var chosen []*analysis.Loop
	for i := range loops.All {
		loop := &loops.All[i]
		if !w.canCopyLoop(loop) {
			continue
		}
		if cost := w.costOf(loop.Blocks...); cost <= peelingBudget && cost < peelingGain*w.countRepeats(loop) {
			chosen = append(chosen, loop)
		}
	}
	w.beginCloning()
	for _, loop := range chosen {
		w.peel(loop, 1)
	}
	return w.finishCloning()
}

func (w *worker) canCopyLoop(loop *analysis.Loop) bool {
	return loop.Innermost && w.latchOf(loop) != analysis.NoBlock && !w.f.Blocks[loop.Header].Cold && w.canClone(loop.Blocks...)
}

// countRepeats counts the checks and loads that every pass makes, with the same outcome.
func (w *worker) countRepeats(loop *analysis.Loop) (count int) {
	for _, block := range loop.Blocks {
		if !w.runsInEachPass(loop, block) {
			continue
		}
		for _, v := range w.f.Blocks[block].Instrs {
			op := w.op(v)
			if (op == ssa.OpCheck || isChecked(op) || op == ssa.OpLoad) && w.hasInvariantArgs(loop, v) && (op != ssa.OpLoad || w.isStableLoad(loop, v)) {
				count++
			}
		}
	}
	return count
}

// peel puts copies of the first passes of a loop before it.
func (w *worker) peel(loop *analysis.Loop, passes int) {
	entry, latch := w.preheader(loop), w.latchOf(loop)
	for range passes {
		w.redirect(entry, loop.Header, w.cloneRegion(loop.Blocks, backToOriginal))
		entry = w.cloner.blockCopy[latch]
	}
}
