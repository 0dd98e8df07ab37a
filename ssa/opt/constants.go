package opt

import "github.com/secc-lang/secc/ssa"

// maxPropagationRounds bounds the sweeps of propagateConstants, which gives up after them.
const maxPropagationRounds = 8

// propagateConstants is conditional constant propagation. Unlike simplify it is optimistic: it
// finds the values that stay constant around a loop because the code that would change them never runs.
func propagateConstants(w *worker) bool {
	if len(w.needLoops().All) == 0 {
		return false
	}
	f := w.f
	p := propagation{worker: w, cells: make([]cell, len(f.Instrs)), taken: make([]ssa.Block, len(f.Blocks))}
	for round := 0; p.sweep(); round++ {
		if round == maxPropagationRounds {
			return false
		}
	}
	changed := false
	for _, block := range w.dominators.Order {
		for _, phi := range w.phis(block) {
			if c := p.cells[phi]; c.state == isConstant {
				w.replace(phi, w.integer(w.typeOf(phi), c.value))
				changed = true
			}
		}
	}
	return changed
}

type cell struct {
	value int64
	state cellState
}

type cellState uint8

const (
	isUnseen cellState = iota
	isConstant
	isVarying
)

const everySuccessor ssa.Block = -1

type propagation struct {
	*worker
	cells []cell
	taken []ssa.Block // by block: the one successor it goes to, everySuccessor, or 0 if it does not run
}

// sweep evaluates all the blocks that may run, and reports whether a phi or an edge changed.
func (p *propagation) sweep() (changed bool) {
	for _, block := range p.dominators.Order {
		runs := block == 0
		for _, pred := range p.preds(block) {
			runs = runs || p.takes(pred, block)
		}
		if !runs {
			continue
		}
		for _, v := range p.f.Blocks[block].Instrs {
			if old := p.cells[v]; old.state != isVarying {
				p.cells[v] = old.meet(p.evaluate(v))
				changed = changed || p.cells[v] != old && p.op(v) == ssa.OpPhi
			}
		}
		taken := everySuccessor
		if len(p.succs(block)) > 1 {
			if c := p.cells[p.arg(p.f.Terminator(block), 0)]; c.state == isConstant {
				taken = p.successorFor(block, c.value)
			}
		}
		changed, p.taken[block] = changed || taken != p.taken[block], taken
	}
	return changed
}

func (p *propagation) takes(from, to ssa.Block) bool {
	return p.taken[from] == to || p.taken[from] == everySuccessor
}

func (c cell) meet(other cell) cell {
	if c.state == isUnseen || c == other {
		return other
	}
	return cell{state: isVarying}
}

func (p *propagation) evaluate(v ssa.Value) cell {
	instr, args := &p.f.Instrs[v], p.f.Args(v)
	switch op := instr.Op; {
	case op == ssa.OpConst:
		return cell{instr.Aux, isConstant}
	case op == ssa.OpPhi:
		var merged cell
		for i, pred := range p.preds(instr.Block) {
			if p.takes(pred, instr.Block) {
				merged = merged.meet(p.cells[args[i]])
			}
		}
		return merged
	case (op.IsPure() || isChecked(op)) && 0 < len(args) && len(args) <= 2:
		if a, b := p.cells[args[0]], p.cells[args[len(args)-1]]; a.state == isConstant && b.state == isConstant {
			if n, ok := p.fold(op, instr.Type, p.typeOf(args[0]), a.value, b.value); ok {
				return cell{n, isConstant}
			}
		}
	}
	return cell{state: isVarying}
}
