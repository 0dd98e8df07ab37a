package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

const (
	threadingBudget  = 10 // the cost of a block that may be copied for the sake of its branch
	maxThreadedPreds = 128
)

// threadJumps sends a predecessor that settles a block's branch to a copy of the block without
// the branch. Loop headers are left alone, as bypassing one would make a second way into the loop.
func threadJumps(w *worker) bool {
	loops, budget := w.needLoops(), threadingBudget
	if !w.forSpeed() {
		budget = 2
	}
	w.beginCloning()
	var preds []ssa.Block
	var targets []int // indices of successors
	for _, block := range w.dominators.Order {
		count := len(w.preds(block))
		if loop := loops.Of(block); count < 2 || count > maxThreadedPreds || len(w.succs(block)) < 2 ||
			loop != nil && loop.Header == block || w.costOf(block) > budget+w.cost(w.f.Terminator(block)) || !w.canClone(block) {
			continue
		}
		preds, targets = preds[:0], targets[:0]
		for i, pred := range w.preds(block) {
			if n, known := w.valueOnEdge(w.arg(w.f.Terminator(block), 0), block, i, 4); known {
				preds, targets = append(preds, pred), append(targets, slices.Index(w.succs(block), w.successorFor(block, n)))
			}
		}
		for i, target := range targets {
			if slices.Index(targets, target) < i {
				continue
			}
			twin := w.cloneRegion([]ssa.Block{block}, backToOriginal)
			w.keepSuccessor(twin, w.succs(twin)[target])
			for j, pred := range preds {
				if targets[j] == target {
					w.redirect(pred, block, twin)
				}
			}
		}
	}
	return w.finishCloning()
}

// valueOnEdge returns the constant that v is in block, when that is entered from its predecessor number index.
func (w *worker) valueOnEdge(v ssa.Value, block ssa.Block, index, depth int) (int64, bool) {
	if w.blockOf(v) == block {
		op, args := w.op(v), w.f.Args(v)
		if op == ssa.OpPhi {
			return w.valueBefore(w.arg(v, index), w.preds(block)[index], block)
		}
		if depth == 0 || !op.IsPure() || len(args) > 2 {
			return 0, false
		}
		a, known := w.valueOnEdge(w.arg(v, 0), block, index, depth-1)
		if !known {
			return 0, false
		}
		b, known := w.valueOnEdge(w.arg(v, len(args)-1), block, index, depth-1)
		if !known {
			return 0, false
		}
		return w.fold(op, w.typeOf(v), w.typeOf(w.arg(v, 0)), a, b)
	}
	return w.valueBefore(v, w.preds(block)[index], block)
}

// valueBefore returns the constant that v is on an edge, by the last few branches before it.
func (w *worker) valueBefore(v ssa.Value, from, to ssa.Block) (int64, bool) {
	if n, known := w.constant(v); known {
		return n, isNarrow(w.typeOf(v)) || w.typeOf(v) == ssa.Ptr
	}
	for range 4 {
		if last := w.f.Terminator(from); w.op(last) == ssa.OpBranch {
			condition, taken := w.arg(last, 0), w.succs(from)[0] == to
			if condition == v {
				return bit(taken), true
			}
			if c, ok := w.comparisonOf(condition, taken); ok && c.op == ssa.OpEq && c.a == v && isNarrow(w.typeOf(v)) {
				return w.constant(c.b)
			}
		}
		// Before its definition, or a copy of that, the name v means another value.
		if len(w.preds(from)) != 1 || from == w.blockOf(v) || int(from) >= len(w.cloner.region) {
			break
		}
		from, to = w.preds(from)[0], from
	}
	return 0, false
}
