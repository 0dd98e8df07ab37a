package analysis

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Phis returns the phis of block, as a part of its list of instructions.
func Phis(f *ssa.Func, block ssa.Block) []ssa.Value {
	instrs := f.Blocks[block].Instrs
	n := 0
	for n < len(instrs) && f.Instrs[instrs[n]].Op == ssa.OpPhi {
		n++
	}
	return instrs[:n]
}

// PredIndex returns the index of from among the predecessors of to, which is also that of
// its argument in each phi, or -1.
func PredIndex(f *ssa.Func, from, to ssa.Block) int { return slices.Index(f.Blocks[to].Preds, from) }

// SplitEdge puts a new block on the edge from one block to another, and returns it.
// Both keep the order of their edges. Func.Layout is left alone.
func SplitEdge(f *ssa.Func, from, to ssa.Block) ssa.Block {
	succIndex, predIndex, middle := slices.Index(f.Blocks[from].Succs, to), PredIndex(f, from, to), f.NewBlock()
	ends := []ssa.Block{from, to}
	f.Blocks[middle] = ssa.BasicBlock{Preds: ends[:1:1], Succs: ends[1:], Cold: f.Blocks[from].Cold || f.Blocks[to].Cold}
	f.Blocks[from].Succs[succIndex], f.Blocks[to].Preds[predIndex] = middle, middle
	f.Append(middle, ssa.Instr{Op: ssa.OpJump, Pos: f.Instrs[f.Terminator(from)].Pos})
	return middle
}

// RemovePred drops one predecessor of block, and its argument of each phi. The last
// predecessor takes its place. The caller changes the other end of the edge.
func RemovePred(f *ssa.Func, block ssa.Block, index int) {
	preds := f.Blocks[block].Preds
	last := len(preds) - 1
	preds[index] = preds[last]
	f.Blocks[block].Preds = preds[:last]
	for _, phi := range Phis(f, block) {
		args := f.Args(phi)
		args[index] = args[last]
		f.SetArgs(phi, args[:last]...)
	}
}

// FilterPreds keeps those predecessors of block for which keep is true, and their arguments
// of each phi, in order. The caller changes the other ends of the edges.
func FilterPreds(f *ssa.Func, block ssa.Block, keep func(pred ssa.Block) bool) {
	preds, phis := f.Blocks[block].Preds, Phis(f, block)
	n := 0
	for i, pred := range preds {
		if !keep(pred) {
			continue
		}
		if n != i {
			preds[n] = pred
			for _, phi := range phis {
				f.Args(phi)[n] = f.Arg(phi, i)
			}
		}
		n++
	}
	if n != len(preds) {
		f.Blocks[block].Preds = preds[:n]
		for _, phi := range phis {
			f.SetArgs(phi, f.Args(phi)[:n]...)
		}
	}
}

// RemoveUnreachable empties the blocks that the entry does not reach, and reports whether
// there were any. The dominators d stay valid.
func RemoveUnreachable(f *ssa.Func, d *Dominators) bool {
	removed := false
	for i := range f.Blocks {
		if block := &f.Blocks[i]; !d.Reachable(ssa.Block(i)) && len(block.Instrs) > 0 {
			for _, v := range block.Instrs {
				if instr := &f.Instrs[v]; instr.Op != ssa.OpInvalid { // the Aux of one that is leads to its replacement
					instr.Op, instr.Aux = ssa.OpInvalid, 0
				}
			}
			*block, removed = ssa.BasicBlock{}, true
		}
	}
	if removed {
		for _, block := range d.Order {
			FilterPreds(f, block, d.Reachable)
		}
		f.Layout = slices.DeleteFunc(f.Layout, func(block ssa.Block) bool { return !d.Reachable(block) })
	}
	return removed
}
