package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// compact renumbers blocks, instructions and slots so that the tables hold only what is in
// use, in the order of Func.Layout or else in reverse postorder. It empties the leaf pool.
func compact(w *worker) bool {
	f := w.f
	order := w.needDominators().Order
	if len(f.Layout) > 0 {
		order = f.Layout
	}
	w.blocks, w.values, w.counts = reset(w.blocks, len(f.Blocks)), reset(w.values, len(f.Instrs)), reset(w.counts, len(f.Slots))
	newBlock, newValue, newSlot := w.blocks, w.values, w.counts
	count := 1
	for i, block := range order {
		newBlock[block] = ssa.Block(i)
		for _, v := range f.Blocks[block].Instrs {
			newValue[v] = ssa.Value(count)
			count++
		}
	}
	w.oldInstrs, w.oldBlocks = append(w.oldInstrs[:0], f.Instrs...), append(w.oldBlocks[:0], f.Blocks...)
	var slots []ssa.StackSlot
	f.Instrs, f.Blocks = f.Instrs[:count], f.Blocks[:len(order)]
	for i, old := range order {
		block := w.oldBlocks[old]
		for j, v := range block.Instrs {
			instr := w.oldInstrs[v]
			instr.Block = ssa.Block(i)
			if instr.Op == ssa.OpSlotAddress {
				if newSlot[instr.Aux] == 0 {
					newSlot[instr.Aux] = int32(appendIndex(&slots, f.Slots[instr.Aux])) + 1
				}
				instr.Aux = int64(newSlot[instr.Aux] - 1)
			}
			v = newValue[v]
			f.Instrs[v], block.Instrs[j] = instr, v
			renumber(f.Args(v), newValue)
		}
		renumber(block.Preds, newBlock)
		renumber(block.Succs, newBlock)
		f.Blocks[i] = block
	}
	renumber(f.Layout, newBlock)
	renumber(w.bindings, newValue)
	f.Slots = slices.Clip(slots)
	w.leaves.clear()
	w.saveExtents(newValue)
	w.edgesChanged()
	return false
}

// hugeFunction is the number of instructions from which a function no longer fits the processor's caches.
const hugeFunction = 1 << 15

// isHugeAndSparse reports whether passes would miss the processor's caches less after compact.
func isHugeAndSparse(w *worker) bool {
	if len(w.f.Instrs) < hugeFunction {
		return false
	}
	inUse := 0
	for i := range w.f.Blocks {
		inUse += len(w.f.Blocks[i].Instrs)
	}
	return 4*inUse < 3*len(w.f.Instrs)
}

// savedExtent is the extent of one access, kept from the early passes for the late ones.
type savedExtent struct {
	access ssa.Value
	extent
}

func (w *worker) saveExtents(newValue []ssa.Value) {
	var saved []savedExtent
	for v, e := range w.pointers.extents {
		if e.root != 0 && newValue[v] != 0 && e.low != e.high {
			saved = append(saved, savedExtent{newValue[v], extent{newValue[e.root], e.low, e.high}})
		}
	}
	w.extents[w.f.Symbol] = saved
	w.restoreExtents()
}

func (w *worker) restoreExtents() {
	extents := w.pointers.extents[:0]
	for _, saved := range w.extents[w.f.Symbol] {
		extents = extend(extents, int(saved.access)+1)
		extents[saved.access] = saved.extent
	}
	w.pointers.extents = extents
}

func renumber[T ~int32](handles, to []T) {
	for i, handle := range handles {
		handles[i] = to[handle]
	}
}
