package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// maxOverwritten bounds the locations known at one point to be written before they are read.
const maxOverwritten = 16

// removeDeadStores removes the writes that nothing can read: those to a slot after its last
// read, and those that are overwritten first. A failing check reads nothing, if it ends the program.
func removeDeadStores(w *worker) bool {
	if !w.contains(func(op ssa.Op) bool { return op.WritesMemory() && !op.IsCall() }) {
		return false
	}
	w.analyzePointers()
	order := w.needLoops().Order
	changed := false
	w.counts = reset(w.counts, len(w.f.Slots)) // 1 for the slots that may be read later
	atStart := make([][]location, len(w.f.Blocks))
	var doomed []location
	for i, block := range slices.Backward(order) {
		if loop := w.loops.Of(block); w.loops.Irreducible && i == len(order)-1 {
			w.markReadSlots(order)
		} else if loop != nil && w.loops.Depth(block) > 0 {
			for loop.Parent != nil && loop.Parent.Blocks[len(loop.Parent.Blocks)-1] == block {
				loop = loop.Parent
			}
			if loop.Parent == nil && loop.Blocks[len(loop.Blocks)-1] == block {
				w.markReadSlots(loop.Blocks)
			}
		}
		doomed = w.overwrittenAfter(block, atStart, doomed[:0])
		for _, v := range slices.Backward(w.f.Blocks[block].Instrs) {
			if w.writesMemory(v) || w.readsMemory(v) {
				doomed = w.visitBackwards(v, doomed)
				changed = changed || w.op(v) == ssa.OpInvalid
			}
		}
		if len(doomed) > 0 {
			atStart[block] = slices.Clone(doomed)
		}
	}
	return changed
}

// overwrittenAfter adds the locations that every successor of block overwrites. A successor
// that closes a cycle has not been visited, and so overwrites nothing.
func (w *worker) overwrittenAfter(block ssa.Block, atStart [][]location, doomed []location) []location {
	for i, succ := range w.succs(block) {
		if i == 0 {
			doomed = append(doomed, atStart[succ]...)
		} else {
			doomed = slices.DeleteFunc(doomed, func(l location) bool { return !isCovered(atStart[succ], &l) })
		}
	}
	return doomed
}

func isCovered(locations []location, l *location) bool {
	for i := range locations {
		if locations[i].covers(l) {
			return true
		}
	}
	return false
}

func (w *worker) markReadSlots(blocks []ssa.Block) {
	for _, block := range blocks {
		for _, v := range w.f.Blocks[block].Instrs {
			w.markSlotsReadBy(v)
		}
	}
}

func (w *worker) markSlotsReadBy(v ssa.Value) {
	if !w.readsMemory(v) {
		return
	}
	args := w.f.Args(v)
	if op := w.op(v); op == ssa.OpCopyBytes || op == ssa.OpMoveBytes {
		args = args[1:]
	}
	for _, arg := range args {
		if root := w.rootOf(arg); w.op(root) == ssa.OpSlotAddress {
			w.counts[w.f.Instrs[root].Aux] = 1
		}
	}
}

func (w *worker) visitBackwards(v ssa.Value, doomed []location) []location {
	a := w.accessOf(v)
	if !a.opaque && w.op(v).WritesMemory() {
		l := w.region(v, 0)
		unread := w.op(l.root) == ssa.OpSlotAddress && w.usageOf(l.root)&(captured|called) == 0 && w.counts[w.f.Instrs[l.root].Aux] == 0
		if unread || isCovered(doomed, &l) {
			w.remove(v)
			return doomed
		}
		if l.isExact() {
			doomed = append(slices.Delete(doomed, 0, len(doomed)/maxOverwritten), l)
		}
	}
	w.markSlotsReadBy(v)
	if w.readsMemory(v) {
		doomed = slices.DeleteFunc(doomed, func(l location) bool { return w.mayRead(&a, &l) })
	}
	return doomed
}
