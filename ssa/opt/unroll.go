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
	unrolledBudget   = 32 // the cost of a body after partial unrolling
	maxUnrollFactor  = 4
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

// unrollPartly puts before each tiny counted loop one that does several of its passes for each test.
// The original does the passes that are left over.
func unrollPartly(w *worker) bool {
	loops := w.needPreheaders()
	type choice struct {
		countedLoop
		factor int
	}
	var chosen []choice
	for i := range loops.All {
		loop := &loops.All[i]
		c, ok := w.countedLoopOf(loop)
		if !ok || !w.canCopyLoop(loop) || w.hasCalls(loop) || w.typeOf(c.phi) > w.word {
			continue
		}
		factor := maxUnrollFactor
		for factor*(w.costOf(c.block)-loopOverhead) > unrolledBudget {
			factor /= 2
		}
		if _, isShort := w.countPasses(loop, 4*factor); factor > 1 && !isShort {
			chosen = append(chosen, choice{c, factor})
		}
	}
	w.beginCloning()
	for _, c := range chosen {
		w.unroll(c.countedLoop, c.factor)
	}
	return w.finishCloning()
}

func (w *worker) unroll(c countedLoop, factor int) {
	f, region := w.f, []ssa.Block{c.block}
	first := w.cloneRegion(region, false)
	last := first
	for range factor - 1 {
		next := w.cloneRegion(region, false)
		w.redirect(last, c.block, next)
		w.keepSuccessor(last, next)
		last = next
	}
	// A pass that starts below bound is followed by factor-1 more.
	var bound, enters, repeats ssa.Value
	w.atEnd(c.preheader, func(e emitter) {
		bound = e.immediate(ssa.OpSub, c.limit, int64(factor-1)*c.step)
		enters = e.binary(ssa.OpAnd, e.emit(c.less, ssa.I1, c.start, bound), e.emit(c.less, ssa.I1, bound, c.limit))
	})
	w.atEnd(last, func(e emitter) { repeats = e.emit(c.less, ssa.I1, w.copyOf(c.next, c.block), bound) })

	leftOver := w.splitOffTerminator(last)
	for _, way := range []struct {
		from, like ssa.Block
		condition  ssa.Value
	}{{c.preheader, c.preheader, enters}, {last, leftOver, repeats}} {
		w.rewrite(f.Terminator(way.from), ssa.OpBranch, way.condition)
		f.Blocks[way.from].Succs = []ssa.Block{first, w.succs(way.from)[0]}
		w.enterCopy(way.from, analysis.PredIndex(f, way.like, c.block), c.block, first)
	}
}
