package opt

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// maxMergedPreds bounds the phis that grow when one merge is folded into the next.
const maxMergedPreds = 48

func compareCase(c ssa.Case, n int64) int { return cmp.Compare(c.Value, n) }

// simplifyControlFlow bypasses empty blocks, turns branches to a panic into checks, and joins
// blocks that always follow one another. None of that changes which of the remaining blocks
// dominates which.
func simplifyControlFlow(w *worker) bool {
	d := w.needDominators()
	if len(d.Order) == 1 {
		return false
	}
	w.counts = reset(w.counts, len(w.f.Blocks))
	for _, block := range d.Order {
		w.bypassEmptyPreds(block)
	}
	for _, block := range d.Order {
		for len(w.f.Blocks[block].Instrs) > 0 {
			w.branchToCheck(block)
			if !w.absorbSuccessor(block) {
				break
			}
		}
	}
	return !w.haveDominators
}

// isEmpty reports whether block has nothing but phis before a terminator of the given kind.
func (w *worker) isEmpty(block ssa.Block, terminator ssa.Op) bool {
	instrs := w.f.Blocks[block].Instrs
	if len(instrs) == 0 || w.op(instrs[len(instrs)-1]) != terminator {
		return false
	}
	return len(w.phis(block)) == len(instrs)-1
}

// bypassEmptyPreds sends straight to block the edges that reach it through an empty block.
// Preheaders stay: loop passes would only put them back.
func (w *worker) bypassEmptyPreds(block ssa.Block) {
	f := w.f
	index := w.counts // one more than the place of each predecessor of block
	for i, pred := range w.preds(block) {
		index[pred] = int32(i + 1)
	}
	for i := 0; i < len(w.preds(block)); i++ {
		empty := w.preds(block)[i]
		if empty == block || !w.isEmpty(empty, ssa.OpJump) || empty == 0 || f.Blocks[empty].Cold && !f.Blocks[block].Cold {
			continue
		}
		sources := w.preds(empty)
		if w.dominators.Dominates(empty, block) && (len(w.preds(block)) > 1 || len(w.phis(empty)) > 0) {
			continue
		}
		switch {
		case len(sources) == 1 && index[sources[0]] != 0:
			if len(w.phis(empty)) > 0 || !w.samePhiArgs(block, i, int(index[sources[0]]-1)) {
				continue
			}
			w.mergeEdges(sources[0], empty, block)
			w.removePred(empty, block)
			if i < len(w.preds(block)) {
				index[w.preds(block)[i]] = int32(i + 1)
			}
		case len(sources) > 1 && len(sources)+len(w.preds(block)) > maxMergedPreds,
			slices.ContainsFunc(sources, func(source ssa.Block) bool { return index[source] != 0 }):
			continue
		default:
			w.bypass(empty, block, i)
		}
		for _, v := range f.Blocks[empty].Instrs {
			if w.op(v) != ssa.OpInvalid {
				w.remove(v)
			}
		}
		f.Blocks[empty], index[empty] = ssa.BasicBlock{}, 0
		w.edgesChanged()
		i--
	}
	for _, pred := range w.preds(block) {
		index[pred] = 0
	}
}

func (w *worker) samePhiArgs(block ssa.Block, i, j int) bool {
	for phi := range w.livePhis(block) {
		if w.arg(phi, i) != w.arg(phi, j) {
			return false
		}
	}
	return true
}

// bypass gives block the predecessors of its predecessor number at, which is empty.
func (w *worker) bypass(empty, block ssa.Block, at int) {
	f, sources := w.f, w.preds(empty)
	for phi := range w.livePhis(block) {
		arg, args := w.arg(phi, at), w.values[:0]
		for i := range sources {
			if w.blockOf(arg) == empty {
				args = append(args, w.arg(arg, i))
			} else {
				args = append(args, arg)
			}
		}
		f.Args(phi)[at], w.values = args[0], args
		if len(args) > 1 {
			w.extendPhi(phi, args[1:]...)
		}
	}
	for i, source := range sources {
		swapBlock(w.succs(source), empty, block)
		if i == 0 {
			w.preds(block)[at], w.counts[source] = source, int32(at+1)
		} else {
			f.Blocks[block].Preds = append(w.preds(block), source)
			w.counts[source] = int32(len(w.preds(block)))
		}
	}
}

// mergeEdges makes block go to its successor kept wherever it went to its successor dropped.
// The caller changes the predecessors of dropped.
func (w *worker) mergeEdges(block, dropped, kept ssa.Block) {
	f, last, succs := w.f, w.f.Terminator(block), w.succs(block)
	if len(succs) == 2 {
		f.Blocks[block].Succs = append(succs[:0], kept)
		w.rewrite(last, ssa.OpJump)
		return
	}
	gone, stays := int32(slices.Index(succs, dropped)), int32(slices.Index(succs, kept))
	if gone == 0 {
		succs[0], gone, stays = kept, stays, 0
	}
	cases := f.Switches[f.Instrs[last].Aux]
	for i := range cases {
		c := &cases[i]
		if c.Successor == gone {
			c.Successor = stays
		}
		if c.Successor > gone {
			c.Successor--
		}
	}
	f.Switches[f.Instrs[last].Aux] = slices.DeleteFunc(cases, func(c ssa.Case) bool { return c.Successor == 0 })
	f.Blocks[block].Succs = slices.Delete(succs, int(gone), int(gone)+1)
}

// branchToCheck removes an edge that leads straight to a plain panic, or to nowhere.
func (w *worker) branchToCheck(block ssa.Block) {
	f, last := w.f, w.f.Terminator(block)
	if w.op(last) != ssa.OpBranch {
		return
	}
	for side, succ := range w.succs(block) {
		end := f.Terminator(succ)
		if w.isEmpty(succ, ssa.OpPanic) && len(f.Args(end)) == 0 {
			w.atEnd(block, func(e emitter) {
				condition := w.arg(last, 0)
				if side == 0 {
					condition = w.negation(e, condition)
				}
				e.pos = f.Instrs[end].Pos
				e.add(ssa.Instr{Op: ssa.OpCheck, Aux: f.Instrs[end].Aux}, condition)
			})
		} else if !w.isEmpty(succ, ssa.OpUnreachable) {
			continue
		}
		w.keepSuccessor(block, w.succs(block)[1-side])
		return
	}
}

// negation emits the opposite of a condition.
func (w *worker) negation(e emitter, condition ssa.Value) ssa.Value {
	if op, swap := opposite(w.op(condition)); op != ssa.OpInvalid {
		a, b := w.operands(condition)
		if swap {
			a, b = b, a
		}
		return e.emit(op, ssa.I1, a, b)
	}
	return e.emit(ssa.OpNot, ssa.I1, condition)
}

// absorbSuccessor appends to block the only block it goes to, if nothing else goes there.
func (w *worker) absorbSuccessor(block ssa.Block) bool {
	f, last := w.f, w.f.Terminator(block)
	if w.op(last) != ssa.OpJump {
		return false
	}
	next := w.succs(block)[0]
	if len(w.preds(next)) != 1 || next == block {
		return false
	}
	w.remove(last)
	b := &f.Blocks[block]
	b.Instrs = b.Instrs[:len(b.Instrs)-1]
	for _, v := range f.Blocks[next].Instrs {
		if w.op(v) == ssa.OpPhi {
			w.replace(v, w.arg(v, 0))
		} else {
			f.Instrs[v].Block, b.Instrs = block, append(b.Instrs, v)
		}
	}
	b.Succs, b.Cold = w.succs(next), block != 0 && (b.Cold || f.Blocks[next].Cold)
	for _, succ := range b.Succs {
		swapBlock(w.preds(succ), next, block)
	}
	f.Blocks[next] = ssa.BasicBlock{}
	w.edgesChanged()
	return true
}
