package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

const (
	maxFullPasses    = 17
	fullUnrollBudget = 100 // the cost of all the copies, without their counting and testing
	loopOverhead     = 3
	unrolledBudget   = 24 // the cost of a body after partial unrolling
	shiftedPhiBonus  = 20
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
		if !w.canCopyLoop(loop) || w.loopHas(loop, ssa.Op.IsCall) {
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

// loopHas reports whether a loop has an instruction whose operation passes a test.
func (w *worker) loopHas(loop *analysis.Loop, test func(ssa.Op) bool) bool {
	return slices.ContainsFunc(loop.Blocks, func(block ssa.Block) bool {
		return slices.ContainsFunc(w.f.Blocks[block].Instrs, func(v ssa.Value) bool { return test(w.op(v)) })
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
		if !ok || !w.canCopyLoop(loop) || w.typeOf(c.phi) > w.word || w.loopHas(loop, func(op ssa.Op) bool { return op.IsCall() || op == ssa.OpCheck }) {
			continue
		}
		factor, copies := maxUnrollFactor, w.countShiftedPhis(c)
		for factor*(w.costOf(c.block)-loopOverhead) > unrolledBudget+copies*shiftedPhiBonus {
			factor /= 2
		}
		if _, isShort := w.countPasses(loop, 4*factor); factor > 1 && !isShort && (copies > 0 || !w.waitsOnItself(c)) {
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
	first := w.cloneRegion(region, backToOriginal)
	last := first
	for range factor - 1 {
		next := w.cloneRegion(region, backToOriginal)
		w.redirect(last, c.block, next)
		w.keepSuccessor(last, next)
		last = next
	}
	if w.isWholeMultiple(c, factor) {
		w.redirect(c.preheader, c.block, first)
		w.redirect(last, c.block, first)
		return
	}
	// A pass that starts below bound is followed by factor-1 more, unless bound has wrapped.
	var bound, isSane, enters, repeats ssa.Value
	guard := w.splitOffTerminator(c.preheader)
	w.atEnd(c.preheader, func(e emitter) {
		bound = e.immediate(ssa.OpSub, c.limit, int64(factor-1)*c.step)
		isSane = e.emit(c.less, ssa.I1, bound, c.limit)
	})
	w.atEnd(guard, func(e emitter) { enters = e.emit(c.less, ssa.I1, c.start, bound) })
	w.atEnd(last, func(e emitter) { repeats = e.emit(c.less, ssa.I1, w.copyOf(c.next, c.block), bound) })

	leftOver := w.splitOffTerminator(last)
	branch := func(from ssa.Block, condition ssa.Value, ifTrue, ifFalse ssa.Block) {
		w.rewrite(f.Terminator(from), ssa.OpBranch, condition)
		f.Blocks[from].Succs = []ssa.Block{ifTrue, ifFalse}
	}
	entry := analysis.PredIndex(f, guard, c.block)
	branch(c.preheader, isSane, guard, c.block)
	w.enterCopy(c.preheader, entry, c.block, c.block)
	branch(guard, enters, first, c.block)
	w.enterCopy(guard, entry, c.block, first)
	branch(last, repeats, first, leftOver)
	w.enterCopy(last, analysis.PredIndex(f, leftOver, c.block), c.block, first)
}

// countShiftedPhis counts the phis that take over another's value. Each costs a move in every
// pass, which unrolling turns into a change of name.
func (w *worker) countShiftedPhis(c countedLoop) (count int) {
	back := analysis.PredIndex(w.f, c.block, c.block)
	for _, phi := range w.phis(c.block) {
		if arg := w.arg(phi, back); w.op(arg) == ssa.OpPhi && w.blockOf(arg) == c.block {
			count++
		}
	}
	return min(count, 8)
}

// isWholeMultiple reports whether a loop is known to leave no passes over.
func (w *worker) isWholeMultiple(c countedLoop, factor int) bool {
	start, startKnown := w.constant(c.start)
	limit, limitKnown := w.constant(c.limit)
	return startKnown && limitKnown && 0 <= start && start < limit && (limit-start)%(int64(factor)*c.step) == 0
}

// waitsOnItself reports whether each pass of a loop takes longer to compute what the next one
// needs than to issue its instructions. Unrolling then gains nothing.
func (w *worker) waitsOnItself(c countedLoop) bool {
	const issueWidth = 4
	instrs := w.f.Blocks[c.block].Instrs
	ready := reset(w.counts, len(instrs)) // one more than the cycles after a phi; 0 if it depends on none
	w.counts = ready
	readyAt := func(v ssa.Value) int32 {
		if i := slices.Index(instrs, v); i >= 0 {
			return ready[i]
		}
		return 0
	}
	for i, v := range instrs {
		if w.op(v) == ssa.OpPhi {
			ready[i] = int32(bit(v != c.phi && w.typeOf(v) != ssa.Ptr))
			continue
		}
		for _, arg := range w.f.Args(v) {
			if at := readyAt(arg); at > 0 {
				ready[i] = max(ready[i], at+w.latency(v))
			}
		}
	}
	back := analysis.PredIndex(w.f, c.block, c.block)
	return slices.ContainsFunc(w.phis(c.block), func(phi ssa.Value) bool {
		return int(readyAt(w.arg(phi, back))-1)*issueWidth >= w.costOf(c.block)+loopOverhead
	})
}

// latency is about the cycles until an instruction's result is ready.
func (w *worker) latency(v ssa.Value) int32 {
	if op := unchecked(w.op(v)); w.typeOf(v).IsFloat() || op == ssa.OpLoad || op >= ssa.OpMul && op <= ssa.OpRemU {
		return 4
	}
	return int32(w.cost(v))
}
