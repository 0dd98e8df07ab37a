package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// maxSinkSteps bounds the search for a block to move to.
const maxSinkSteps = 8

// sinkCode moves computations that only one side of a branch needs to that side.
func sinkCode(w *worker) bool {
	f, loops := w.f, w.needLoops()
	if len(loops.Order) == 1 || loops.Irreducible {
		return false
	}
	w.blocks = reset(w.blocks, len(f.Instrs))
	needed := w.blocks // by value: one more than the block that dominates its uses
	use := func(v ssa.Value, block ssa.Block) {
		if isLeaf(w.op(v)) || needed[v] == w.blockOf(v)+1 {
			return
		}
		if needed[v] != 0 {
			block = w.dominators.Common(block, needed[v]-1)
		}
		needed[v] = block + 1
	}
	for _, block := range loops.Order {
		for _, phi := range w.phis(block) {
			for i, arg := range f.Args(phi) {
				use(arg, w.preds(block)[i])
			}
		}
	}
	arrivals := make([][]ssa.Value, len(f.Blocks))
	for _, block := range slices.Backward(loops.Order) {
		isLast := true // nothing writes memory from here to the end of the block
		for _, v := range slices.Backward(f.Blocks[block].Instrs[len(w.phis(block)):]) {
			isLast = isLast && !w.writesMemory(v)
			if op := w.op(v); needed[v] != 0 && (op.IsPure() || op == ssa.OpLoad && isLast) {
				if to := w.sinkTarget(block, needed[v]-1); to != block && (op != ssa.OpLoad || w.preds(to)[0] == block) {
					f.Instrs[v].Block, arrivals[to] = to, append(arrivals[to], v)
				}
			}
			for _, arg := range f.Args(v) {
				use(arg, w.blockOf(v))
			}
		}
	}
	for _, block := range loops.Order {
		w.dropMoved(block)
		slices.Reverse(arrivals[block])
		f.Blocks[block].Instrs = slices.Insert(f.Blocks[block].Instrs, len(analysis.Phis(f, block)), arrivals[block]...)
	}
	return false
}

// sinkTarget returns the last block on the way from one to another that a branch leads to,
// and that runs no more often than the first.
func (w *worker) sinkTarget(from, to ssa.Block) ssa.Block {
	for steps := 0; to != from && steps < maxSinkSteps; steps, to = steps+1, w.dominators.Parent(to) {
		preds, loop := w.preds(to), w.loops.Of(to)
		if len(preds) == 1 && len(w.succs(preds[0])) > 1 && (loop == nil || w.loops.Contains(loop, from)) {
			return to
		}
	}
	return from
}
