package opt

import "github.com/secc-lang/secc/ssa"

// findConstantArguments notes the integer parameters that get the same constant in every call.
// It runs between the stages, when no worker does.
func (p *program) findConstantArguments() {
	m := p.module
	p.arguments = make([][]cell, len(m.Symbols))
	calls := make([]int, len(m.Symbols))
	for i := range m.Symbols {
		for _, other := range p.graph.mentions[i] {
			calls[other]--
		}
		f := m.Symbols[i].Func
		if f == nil {
			continue
		}
		for v := range ssa.Value(len(f.Instrs)) {
			if instr := &f.Instrs[v]; instr.Op == ssa.OpCall {
				calls[instr.Aux]++
				p.noteArguments(f, ssa.Symbol(instr.Aux), f.Args(v))
			}
		}
	}
	for i := range m.Symbols {
		if calls[i] != 0 || isRoot(&m.Symbols[i]) {
			p.arguments[i] = nil // it is also mentioned in some other way
		}
	}
}

func (p *program) noteArguments(caller *ssa.Func, callee ssa.Symbol, args []ssa.Value) {
	cells := extend(p.arguments[callee], len(args))
	for i, arg := range args {
		switch instr := &caller.Instrs[arg]; {
		case instr.Op == ssa.OpConst && isNarrow(instr.Type):
			cells[i] = cells[i].meet(cell{instr.Aux, isConstant})
		case instr.Op != ssa.OpParam || instr.Aux != int64(i) || callee != caller.Symbol:
			cells[i] = cell{state: isVarying}
		}
	}
	p.arguments[callee] = cells
}

// useConstantArguments replaces those parameters by their constants.
func useConstantArguments(w *worker) bool {
	cells, changed := w.arguments[w.f.Symbol], false
	for _, v := range w.f.Blocks[0].Instrs {
		if instr := w.f.Instrs[v]; instr.Op == ssa.OpParam && len(cells) > 0 && cells[instr.Aux].state == isConstant {
			w.replace(v, w.integer(instr.Type, cells[instr.Aux].value))
			changed = true
		}
	}
	return changed
}
