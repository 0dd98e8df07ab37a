package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// markCold marks the blocks that only lead to a panic or to cold blocks, and those that only
// cold blocks lead to. A loop is not cold just because the program ends after it.
func (w *worker) markCold() {
	f, order := w.f, w.needDominators().Order
	ordinaryEnd := ssa.OpReturn
	if w.signature().NoReturn {
		ordinaryEnd = ssa.OpUnreachable
	}
	warm := func(block ssa.Block) bool { return !f.Blocks[block].Cold }
	for _, block := range slices.Backward(order[1:]) {
		if b := &f.Blocks[block]; w.op(f.Terminator(block)) != ordinaryEnd && !slices.ContainsFunc(b.Succs, warm) {
			b.Cold = true
		}
	}
	for _, block := range order[1:] {
		if !slices.ContainsFunc(w.preds(block), func(pred ssa.Block) bool {
			return warm(pred) && !w.dominators.Dominates(block, pred)
		}) {
			f.Blocks[block].Cold = true
		}
	}
}

// layOut orders the blocks for emission: loops contiguous, and cold blocks last.
func layOut(w *worker) bool {
	f := w.f
	f.Blocks[0].Cold = false
	w.markCold()
	order := slices.Clone(w.needLoops().Order)
	if w.forSpeed() {
		w.placeLatchesFirst(order)
	}
	f.Layout = make([]ssa.Block, 0, len(order))
	for _, cold := range []bool{false, true} {
		for _, block := range order {
			if f.Blocks[block].Cold == cold {
				f.Layout = append(f.Layout, block)
			}
		}
	}
	return false
}

// placeLatchesFirst moves to the top of an innermost loop a last block that only jumps back
// and follows a test for leaving. Each pass then takes one branch, not two.
func (w *worker) placeLatchesFirst(order []ssa.Block) {
	for i, block := range w.loops.Order {
		loop := w.loops.Of(block)
		if loop == nil || loop.Header != block || !loop.Innermost || len(loop.Blocks) < 2 {
			continue
		}
		n := len(loop.Blocks)
		latch, before := loop.Blocks[n-1], loop.Blocks[n-2]
		if len(w.succs(latch)) == 1 && w.exits(loop, before) && slices.Contains(w.succs(before), latch) {
			order[i] = latch
			copy(order[i+1:], loop.Blocks[:n-1])
		}
	}
}
