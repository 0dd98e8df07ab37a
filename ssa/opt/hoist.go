package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// smallLoopBlocks is the size up to which code leaves a loop even if it does not run in each pass.
const smallLoopBlocks = 12

// hoistInvariants moves to a loop's preheader what gives the same result in each pass. An
// instruction that can fail moves only if nothing that can fail or be seen comes before it.
func hoistInvariants(w *worker) bool {
	loops := w.needPreheaders()
	if len(loops.All) == 0 {
		return false
	}
	w.analyzePointers()
	w.gatherAccesses(w.writesMemory)
	changed := false
	for i := range loops.All {
		loop := &loops.All[i]
		for _, block := range loop.Blocks {
			if loops.Of(block) == loop && !w.f.Blocks[block].Cold && (len(loop.Blocks) <= smallLoopBlocks || w.runsInEachPass(loop, block)) {
				changed = w.hoistFrom(loop, block) || changed
			}
		}
	}
	return changed
}

// runsInEachPass reports whether block lies on every way round the loop.
func (w *worker) runsInEachPass(loop *analysis.Loop, block ssa.Block) bool {
	return !slices.ContainsFunc(w.preds(loop.Header), func(pred ssa.Block) bool {
		return w.loops.Contains(loop, pred) && !w.dominators.Dominates(block, pred)
	})
}

// mayStop reports whether v may panic, never end, or have an effect that a later panic does not hide.
func (w *worker) mayStop(v ssa.Value) bool {
	return w.op(v).MayPanic() || w.isBarrier(v) || w.options.OutlivesPanics && w.op(v).WritesMemory()
}

func (w *worker) hoistFrom(loop *analysis.Loop, block ssa.Block) (moved bool) {
	isCertain := block == loop.Header // the instruction runs whenever the loop is entered
	for _, v := range w.f.Blocks[block].Instrs {
		op := w.op(v)
		canMove := w.canSpeculate(v) || isCertain && (op.IsPure() || op == ssa.OpCheck || isChecked(op))
		if (canMove || op == ssa.OpLoad) && w.hasInvariantArgs(loop, v) &&
			(canMove || w.isStableLoad(loop, v) && (isCertain || w.isAccessible(loop, v))) {
			w.moveToEnd(v, w.preheader(loop))
			w.forgetExtent(v)
			moved = true
		} else if w.mayStop(v) {
			isCertain = false
		}
	}
	if moved {
		w.dropMoved(block)
	}
	return moved
}

func (w *worker) canSpeculate(v ssa.Value) bool {
	if !isDivision(w.op(v)) {
		return w.op(v).CanSpeculate()
	}
	divisor, known := w.constant(w.arg(v, 1))
	return known && divisor > 0
}

func (w *worker) hasInvariantArgs(loop *analysis.Loop, v ssa.Value) bool {
	return !slices.ContainsFunc(w.f.Args(v), func(arg ssa.Value) bool { return !w.isInvariant(loop, arg) })
}

func (w *worker) isStableLoad(loop *analysis.Loop, load ssa.Value) bool {
	l := w.target(load)
	return !w.isBarrier(load) && !w.anyMayWrite(w.accesses.in(loop.Blocks), &l)
}

// isAccessible reports whether the place of a load or store can be read before the loop: its
// bytes lie in a known object, or in a parameter's before bytes that have been accessed already.
func (w *worker) isAccessible(loop *analysis.Loop, v ssa.Value) bool {
	if w.accessedType(v) == ssa.I1 {
		return false // the byte may belong to another arm of a union, and so be neither 0 nor 1
	}
	l := w.region(v, 0)
	if l.low < 0 || l.high <= w.objectSize(l.root) {
		return l.low >= 0
	}
	if w.promise(l.root) == ssa.AnyAccess {
		return false
	}
	budget := 64
	for block := w.preheader(loop); block != analysis.NoBlock; block = w.dominators.Parent(block) {
		for _, earlier := range slices.Backward(w.f.Blocks[block].Instrs) {
			budget--
			if budget == 0 {
				return false
			}
			if op := w.op(earlier); op == ssa.OpLoad || op == ssa.OpStore {
				if seen := w.region(earlier, 0); seen.root == l.root && seen.low >= 0 && seen.high >= l.high {
					return true
				}
			}
		}
	}
	return false
}

// needsPromises reports whether a loop keeps accessing one place in a parameter that carries a
// promise, such as a field or an element that an outer loop chose. Promises are lost in inlining,
// so such a loop is worked on before that.
func needsPromises(w *worker) bool {
	loops := w.needLoops()
	for _, block := range loops.Order {
		if loop := loops.Of(block); loop != nil && slices.ContainsFunc(w.f.Blocks[block].Instrs, func(v ssa.Value) bool {
			return (w.op(v) == ssa.OpLoad || w.op(v) == ssa.OpStore) && w.isFixedInPromise(loop, w.arg(v, 0))
		}) {
			return true
		}
	}
	return false
}

// isFixedInPromise reports whether an address lies in a parameter with a promise, at offsets that a loop does not change.
func (w *worker) isFixedInPromise(loop *analysis.Loop, address ssa.Value) bool {
	for steps := 0; steps < 4 && w.op(address) == ssa.OpPtrAdd && w.forSpeed(); steps++ {
		if index, _ := w.splitScale(w.arg(address, 1)); !w.isInvariant(loop, index) {
			return false
		}
		address = w.arg(address, 0)
	}
	return w.promise(address) != ssa.AnyAccess
}
