package opt

import (
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// summary is what callers may know about a finished function.
type summary struct {
	known       bool
	callsItself bool
	growsStack  bool // it has an OpStackAlloc, which lasts until it returns
	cost        int
	frame       int64   // the bytes of its slots
	params      []usage // what it does through each parameter
	others      usage   // whether it reads and writes memory in any other way
}

// summarize publishes the function's summary. It must be the last of the bottom-up passes.
func summarize(w *worker) bool {
	f := w.f
	s := summary{known: true}
	if w.options.Level == platform.OptimizeNone && f.Inlining != ssa.InlineTransparent {
		return false
	}
	for block := range ssa.Block(len(f.Blocks)) {
		for _, v := range f.Blocks[block].Instrs {
			instr := &f.Instrs[v]
			s.cost += w.cost(v)
			s.callsItself = s.callsItself || instr.Op == ssa.OpCall && ssa.Symbol(instr.Aux) == f.Symbol
			s.growsStack = s.growsStack || instr.Op == ssa.OpStackAlloc
		}
	}
	for _, slot := range f.Slots {
		s.frame += slot.Size
	}
	if w.options.Level != platform.OptimizeNone {
		w.analyzePointers()
		s.params, s.others = make([]usage, len(w.signature().Params)), w.pointers.others
		for _, v := range f.Blocks[0].Instrs {
			if w.op(v) == ssa.OpParam {
				s.params[f.Instrs[v].Aux] = w.pointers.usage[v]
			}
		}
	}
	w.summaries[f.Symbol] = s
	return false
}

func (w *worker) signature() *ssa.Signature { return &w.module.Symbols[w.f.Symbol].Signature }
