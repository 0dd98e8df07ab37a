package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/analysis"
)

const (
	maxFullPasses    = 17
	fullUnrollBudget = 100 // the cost of all the copies, without their counting and testing
	loopOverhead     = 3
)

// unrollFully peels every pass of the short loops with a known count. Folding then finds the loop dead.
func unrollFully(w *worker) bool {
	loops := w.needPreheaders()
	type choice struct {
		loop   *analysis.Loop
		passes int
	}
	var chosen []choice
	for i := range loops.All {
		loop := &loops.All[i]
		if !w.canCopyLoop(loop) || w.hasCalls(loop) {
			continue
		}
		if passes, ok := w.countPasses(loop, maxFullPasses); ok && (passes-1)*(w.costOf(loop.Blocks...)-loopOverhead) <= fullUnrollBudget {
			chosen = append(chosen, choice{loop, passes})
		}
	}
	w.beginCloning()
	for _, c := range chosen {
		w.peel(c.loop, c.passes)
	}
	return w.finishCloning()
}

func (w *worker) hasCalls(loop *analysis.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(block ssa.Block) bool {
		return slices.ContainsFunc(w.f.Blocks[block].Instrs, func(v ssa.Value) bool { return w.op(v).IsCall() })
	})
}
