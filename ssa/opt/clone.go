package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// cloner duplicates regions of a function. A pass calls beginCloning, clones regions that do
// not overlap, each as often as it likes, and calls finishCloning, which gives every later
// use the right copy. Until then an original value names itself and all its copies.
type cloner struct {
	valueCopy []ssa.Value // the latest copy of each original
	blockCopy []ssa.Block
	region    []ssa.Block // by original block: the head of its region, or 0
	copies    []clonedValue
}

type clonedValue struct{ original, copy ssa.Value }

func (w *worker) beginCloning() {
	c := &w.cloner
	c.valueCopy, c.copies = c.valueCopy[:0], c.copies[:0]
	c.blockCopy, c.region = reset(c.blockCopy, len(w.f.Blocks)), reset(c.region, len(w.f.Blocks))
}

// canClone excludes code that is not worth copying, or that may define labels.
func (w *worker) canClone(blocks ...ssa.Block) bool {
	for _, block := range blocks {
		if slices.ContainsFunc(w.f.Blocks[block].Instrs, func(v ssa.Value) bool { return w.op(v) == ssa.OpAsm }) {
			return false
		}
	}
	return true
}

func (c *cloner) inRegion(block, head ssa.Block) bool {
	return int(block) < len(c.region) && c.region[block] == head
}

// copyOf returns the latest copy of v if that is in the region of head, and else v.
func (w *worker) copyOf(v ssa.Value, head ssa.Block) ssa.Value {
	v = w.resolve(v)
	if w.cloner.inRegion(w.blockOf(v), head) && int(v) < len(w.cloner.valueCopy) {
		return w.cloner.valueCopy[v]
	}
	return v
}

// backEdges says where the copy of a region goes when the original goes back to its head.
type backEdges uint8

const (
	backToOriginal backEdges = iota
	backToCopy
)

// cloneRegion copies blocks, which are entered only at the first, and returns the copy of
// that. Nothing enters it yet.
func (w *worker) cloneRegion(blocks []ssa.Block, back backEdges) ssa.Block {
	f, c, head, closed := w.f, &w.cloner, blocks[0], back == backToCopy
	w.shieldMerges(blocks)
	c.valueCopy = extend(c.valueCopy, len(f.Instrs))
	for _, block := range blocks {
		twin := f.NewBlock()
		c.blockCopy[block], c.region[block], f.Blocks[twin].Cold = twin, head, f.Blocks[block].Cold
		f.Blocks[twin].Instrs = make([]ssa.Value, 0, len(f.Blocks[block].Instrs))
		for _, v := range f.Blocks[block].Instrs {
			instr, args := f.Instrs[v], f.Args(v)
			if instr.Op == ssa.OpSwitch {
				instr.Aux = appendIndex(&f.Switches, slices.Clone(f.Switches[instr.Aux]))
			}
			c.valueCopy[v] = f.Append(twin, instr, args...)
			if instr.Type.IsValue() {
				c.copies = append(c.copies, clonedValue{v, c.valueCopy[v]})
			}
		}
	}
	for _, block := range blocks {
		twin := c.blockCopy[block]
		for _, v := range f.Blocks[twin].Instrs {
			for i, arg := range f.Args(v) {
				f.Args(v)[i] = w.copyOf(arg, head)
			}
		}
		f.Blocks[twin].Preds = slices.Clone(w.preds(block))
		analysis.FilterPreds(f, twin, func(pred ssa.Block) bool { return c.inRegion(pred, head) && (block != head || closed) })
		renumber(w.preds(twin), c.blockCopy)
	}
	for _, block := range blocks {
		twin := c.blockCopy[block]
		f.Blocks[twin].Succs = slices.Clone(w.succs(block))
		for i, succ := range w.succs(block) {
			if c.inRegion(succ, head) && (succ != head || closed) {
				w.succs(twin)[i] = c.blockCopy[succ]
				continue
			}
			like := analysis.PredIndex(f, block, succ)
			f.Blocks[succ].Preds = append(w.preds(succ), twin)
			for phi := range w.livePhis(succ) {
				w.extendPhi(phi, w.copyOf(f.Arg(phi, like), head))
			}
		}
	}
	w.edgesChanged()
	return c.blockCopy[head]
}

// shieldMerges splits the edges that leave blocks for a large merge. Copies then meet before it,
// and its phis are not rebuilt for each.
func (w *worker) shieldMerges(blocks []ssa.Block) {
	for _, block := range blocks {
		for _, succ := range w.succs(block) {
			if len(w.preds(succ)) > maxMergedPreds && !slices.Contains(blocks, succ) {
				analysis.SplitEdge(w.f, block, succ)
			}
		}
	}
}

// redirect moves the edge from pred to head over to twin, a copy of head.
func (w *worker) redirect(pred, head, twin ssa.Block) {
	w.enterCopy(pred, analysis.PredIndex(w.f, pred, head), head, twin)
	swapBlock(w.succs(pred), head, twin)
	w.removePred(pred, head)
}

// enterCopy makes pred a predecessor of twin, with the phi arguments of the predecessor number like of head.
func (w *worker) enterCopy(pred ssa.Block, like int, head, twin ssa.Block) {
	w.f.Blocks[twin].Preds = append(w.preds(twin), pred)
	for i, phi := range w.phis(head) {
		w.extendPhi(w.f.Blocks[twin].Instrs[i], w.f.Arg(phi, like))
	}
}

// finishCloning reports whether anything was cloned.
func (w *worker) finishCloning() bool {
	f, c := w.f, &w.cloner
	if len(c.valueCopy) == 0 {
		return false
	}
	w.unbindCloned()
	// A use may outlive its original, so questions are asked before dead blocks are removed.
	w.dominators.Compute(f)
	w.marks = reset(w.marks, len(c.valueCopy))
	for _, block := range w.dominators.Order {
		for _, v := range f.Blocks[block].Instrs {
			if w.op(v) != ssa.OpInvalid {
				w.askForCopies(v)
			}
		}
	}
	for _, pair := range c.copies {
		if w.marks[pair.original] {
			w.define(int32(pair.original), w.blockOf(pair.original), pair.original)
			w.define(int32(pair.original), w.blockOf(pair.copy), pair.copy)
		}
	}
	analysis.RemoveUnreachable(f, &w.dominators)
	w.haveDominators = true
	w.rename()
	return true
}

func (w *worker) askForCopies(user ssa.Value) {
	f, c := w.f, &w.cloner
	for i := range f.Args(user) {
		arg := w.arg(user, i)
		if int(arg) >= len(c.valueCopy) || c.valueCopy[arg] == 0 {
			continue
		}
		block, kind := w.blockOf(user), wantedAtStart
		if w.op(user) == ssa.OpPhi {
			block, kind = w.preds(block)[i], wantedAtEnd
		}
		if w.dominators.Reachable(block) && !c.inRegion(block, c.region[w.blockOf(arg)]) {
			w.marks[arg] = true
			placeholder := w.ask(int32(arg), w.typeOf(arg), block, kind)
			f.Args(user)[i] = placeholder
		}
	}
}
