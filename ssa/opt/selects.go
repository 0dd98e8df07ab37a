package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// selectBudget bounds the cost of both arms and the selects that may replace a branch.
const selectBudget = 6

// convertBranches replaces a branch around a little arithmetic by selects.
func convertBranches(w *worker) bool {
	changed := false
	for _, block := range slices.Backward(w.needDominators().Order) {
		if len(w.succs(block)) == 2 && w.op(w.f.Terminator(block)) == ssa.OpBranch {
			changed = w.convertBranch(block) || changed
		}
	}
	return changed
}

// armOf returns the block through which an edge from block reaches a join, which may be block itself, and the join.
func (w *worker) armOf(block, succ ssa.Block) (arm, join ssa.Block) {
	if len(w.preds(succ)) == 1 && len(w.succs(succ)) == 1 {
		return succ, w.succs(succ)[0]
	}
	return block, succ
}

// isMaskable matches a checked sum or difference, which cannot fail if its second operand is made zero.
func isMaskable(op ssa.Op) bool { return isChecked(op) && unchecked(op) != ssa.OpMul }

func (w *worker) armCost(arm ssa.Block) (cost int) {
	instrs := w.f.Blocks[arm].Instrs
	for _, v := range instrs[:len(instrs)-1] {
		t := w.typeOf(v)
		if op := w.op(v); !op.CanSpeculate() && !isMaskable(op) || t.IsFloat() || t > w.word && t != ssa.Ptr {
			return selectBudget + 1
		}
		cost += w.cost(v)
		if isMaskable(w.op(v)) {
			cost += 2
		}
	}
	return cost
}

func (w *worker) convertBranch(block ssa.Block) bool {
	f, condition := w.f, w.arg(w.f.Terminator(block), 0)
	var arms [2]ssa.Block
	var join, otherJoin ssa.Block
	arms[0], join = w.armOf(block, w.succs(block)[0])
	arms[1], otherJoin = w.armOf(block, w.succs(block)[1])
	if join != otherJoin {
		return false
	}
	cost := 0
	for _, arm := range arms {
		if arm != block {
			cost += w.armCost(arm) + selectBudget*int(bit(f.Blocks[arm].Cold && !f.Blocks[block].Cold))
		}
	}
	if cost > selectBudget {
		return false
	}
	index := [2]int{analysis.PredIndex(f, arms[0], join), analysis.PredIndex(f, arms[1], join)}
	selectCost := 2
	if w.isEmpty(join, ssa.OpReturn) {
		selectCost = 4 // a choice between several results is most often between success and a rare failure
	}
	for phi := range w.livePhis(join) {
		if t := w.typeOf(phi); w.arg(phi, index[0]) != w.arg(phi, index[1]) {
			cost += selectCost
			if t > w.word && t != ssa.Ptr || cost > selectBudget+1 {
				return false
			}
		}
	}
	w.atEnd(block, func(e emitter) {
		for side, arm := range arms {
			if arm != block {
				w.speculate(e, arm, condition, side)
			}
		}
		for phi := range w.livePhis(join) {
			merged := w.selectBetween(e, condition, [2]ssa.Value{w.arg(phi, index[0]), w.arg(phi, index[1])})
			f.Args(phi)[index[0]], f.Args(phi)[index[1]] = merged, merged
		}
	})
	w.preds(join)[index[0]] = block
	w.removePred(arms[1], join)
	for _, arm := range arms {
		if arm != block {
			w.remove(f.Terminator(arm))
			f.Blocks[arm] = ssa.BasicBlock{}
		}
	}
	f.Blocks[block].Succs = append(w.succs(block)[:0], join)
	w.rewrite(f.Terminator(block), ssa.OpJump)
	w.isUntidy = true
	return true
}

// speculate moves the instructions of an arm to the emitter's block.
func (w *worker) speculate(e emitter, arm ssa.Block, condition ssa.Value, side int) {
	instrs := w.f.Blocks[arm].Instrs
	for _, v := range instrs[:len(instrs)-1] {
		if t := w.typeOf(v); isMaskable(w.op(v)) {
			choices := [2]ssa.Value{w.integer(t, 0), w.integer(t, 0)}
			choices[side] = w.arg(v, 1)
			masked := e.emit(ssa.OpSelect, t, condition, choices[0], choices[1])
			w.f.Args(v)[1] = masked
		}
		w.f.Instrs[v].Block, w.list = e.block, append(w.list, v)
	}
}

func (w *worker) selectBetween(e emitter, condition ssa.Value, choices [2]ssa.Value) ssa.Value {
	for side, choice := range choices {
		// A masked sum already is its first operand on the other side.
		if isMaskable(w.op(choice)) && w.arg(choice, 0) == choices[1-side] {
			if masked := w.arg(choice, 1); w.op(masked) == ssa.OpSelect && w.arg(masked, 0) == condition && w.isConstant(w.arg(masked, 2-side), 0) {
				return choice
			}
		}
	}
	if choices[0] == choices[1] {
		return choices[0]
	}
	return e.emit(ssa.OpSelect, w.typeOf(choices[0]), condition, choices[0], choices[1])
}
