package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

func (w *worker) preds(block ssa.Block) []ssa.Block { return w.f.Blocks[block].Preds }
func (w *worker) succs(block ssa.Block) []ssa.Block { return w.f.Blocks[block].Succs }

// phis returns the start of the list of block: its phis, and any removed instructions among them.
func (w *worker) phis(block ssa.Block) []ssa.Value {
	instrs, n := w.f.Blocks[block].Instrs, 0
	for n < len(instrs) && (w.op(instrs[n]) == ssa.OpPhi || w.op(instrs[n]) == ssa.OpInvalid) {
		n++
	}
	return instrs[:n]
}

// livePhis yields the phis of a block whose list may hold removed instructions.
func (w *worker) livePhis(block ssa.Block) func(yield func(ssa.Value) bool) {
	return func(yield func(ssa.Value) bool) {
		for _, phi := range w.phis(block) {
			if w.op(phi) == ssa.OpPhi && !yield(phi) {
				return
			}
		}
	}
}

// removePred takes from out of the predecessors of to, whose last one takes its place.
func (w *worker) removePred(from, to ssa.Block) {
	preds := w.preds(to)
	index, last := slices.Index(preds, from), len(preds)-1
	preds[index] = preds[last]
	w.f.Blocks[to].Preds = preds[:last]
	for phi := range w.livePhis(to) {
		args := w.f.Args(phi)
		args[index] = args[last]
		w.f.SetArgs(phi, args[:last]...)
	}
	w.edgesChanged()
}

func (w *worker) extendPhi(phi ssa.Value, args ...ssa.Value) {
	w.phiArgs = append(append(w.phiArgs[:0], w.f.Args(phi)...), args...)
	w.f.SetArgs(phi, w.phiArgs...)
}

// swapBlock changes one entry of a list of edges.
func swapBlock(list []ssa.Block, old, replacement ssa.Block) {
	list[slices.Index(list, old)] = replacement
}

// keepSuccessor turns the terminator of block into a jump to one of its successors.
func (w *worker) keepSuccessor(block, kept ssa.Block) {
	succs := w.succs(block)
	for _, succ := range succs {
		if succ != kept {
			w.removePred(block, succ)
		}
	}
	w.f.Blocks[block].Succs = append(succs[:0], kept)
	w.rewrite(w.f.Terminator(block), ssa.OpJump)
}

// successorFor returns where a block that ends in a branch or a switch goes for a value.
func (w *worker) successorFor(block ssa.Block, n int64) ssa.Block {
	last, succs := &w.f.Instrs[w.f.Terminator(block)], w.succs(block)
	if last.Op == ssa.OpBranch {
		return succs[1-n]
	}
	cases := w.f.Switches[last.Aux]
	if i, found := slices.BinarySearchFunc(cases, n, compareCase); found {
		return succs[cases[i].Successor]
	}
	return succs[0]
}

// newBlockBefore sends the edges from some predecessors of block to a new block, which
// jumps to it. The new block has a phi for each of block's.
func (w *worker) newBlockBefore(block ssa.Block, moves func(pred ssa.Block) bool) ssa.Block {
	f := w.f
	middle := f.NewBlock()
	for phi := range w.livePhis(block) {
		kept, moved := w.phiArgs[:0], w.values[:0]
		for i, pred := range w.preds(block) {
			if moves(pred) {
				moved = append(moved, f.Arg(phi, i))
			} else {
				kept = append(kept, f.Arg(phi, i))
			}
		}
		merged := moved[0]
		if len(moved) > 1 {
			merged = f.Append(middle, ssa.Instr{Op: ssa.OpPhi, Type: w.typeOf(phi)}, moved...)
		}
		w.phiArgs, w.values = append(kept, merged), moved
		f.SetArgs(phi, w.phiArgs...)
	}
	kept, cold := w.preds(block)[:0], true
	for _, pred := range w.preds(block) {
		if !moves(pred) {
			kept = append(kept, pred)
			continue
		}
		swapBlock(w.succs(pred), block, middle)
		f.Blocks[middle].Preds = append(w.preds(middle), pred)
		cold = cold && f.Blocks[pred].Cold
	}
	f.Blocks[block].Preds = kept
	f.Blocks[middle].Cold = cold || f.Blocks[block].Cold
	f.Append(middle, ssa.Instr{Op: ssa.OpJump})
	f.AddEdge(middle, block)
	w.edgesChanged()
	return middle
}

// splitOffTerminator moves the terminator of block to a new block, which block jumps to.
func (w *worker) splitOffTerminator(block ssa.Block) ssa.Block {
	f, last := w.f, w.f.Terminator(block)
	rest := f.NewBlock()
	b := &f.Blocks[block]
	f.Blocks[rest] = ssa.BasicBlock{Instrs: []ssa.Value{last}, Succs: b.Succs, Cold: b.Cold}
	f.Instrs[last].Block, b.Instrs, b.Succs = rest, b.Instrs[:len(b.Instrs)-1], nil
	for _, succ := range w.succs(rest) {
		swapBlock(w.preds(succ), block, rest)
	}
	f.Append(block, ssa.Instr{Op: ssa.OpJump, Pos: f.Instrs[last].Pos})
	f.AddEdge(block, rest)
	w.edgesChanged()
	return rest
}

// entryOf returns the one predecessor of a loop's header that is outside it, or NoBlock.
func (w *worker) entryOf(loop *analysis.Loop) ssa.Block {
	entry := analysis.NoBlock
	for _, pred := range w.preds(loop.Header) {
		if !w.loops.Contains(loop, pred) {
			if entry != analysis.NoBlock {
				return analysis.NoBlock
			}
			entry = pred
		}
	}
	return entry
}

// needPreheaders gives every loop a block that leads only to its header, and is its only way
// in. That block is then the header's immediate dominator.
func (w *worker) needPreheaders() *analysis.Loops {
	loops := w.needLoops()
	for i := range loops.All {
		loop := &loops.All[i]
		if entry := w.entryOf(loop); entry == analysis.NoBlock || len(w.succs(entry)) > 1 {
			w.newBlockBefore(loop.Header, func(pred ssa.Block) bool { return !loops.Contains(loop, pred) })
		}
	}
	return w.needLoops()
}

func (w *worker) preheader(loop *analysis.Loop) ssa.Block { return w.dominators.Parent(loop.Header) }

// latchOf returns the only block that goes back to the header of a loop with a preheader, or NoBlock.
func (w *worker) latchOf(loop *analysis.Loop) ssa.Block {
	preds := w.preds(loop.Header)
	switch {
	case len(preds) != 2:
		return analysis.NoBlock
	case w.loops.Contains(loop, preds[0]):
		return preds[0]
	}
	return preds[1]
}

func (w *worker) isInvariant(loop *analysis.Loop, v ssa.Value) bool {
	return !w.loops.Contains(loop, w.blockOf(v))
}

// exits reports whether a block of loop has an edge that leaves it.
func (w *worker) exits(loop *analysis.Loop, block ssa.Block) bool {
	return slices.ContainsFunc(w.succs(block), func(succ ssa.Block) bool { return !w.loops.Contains(loop, succ) })
}
