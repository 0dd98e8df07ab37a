package opt

import (
	"slices"

	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

func heapHelper(op ssa.Op) ssa.Helper {
	if op == ssa.OpHeapAlloc {
		return ssa.HelperAllocate
	}
	return ssa.HelperFree
}

// declareHeapHelpers declares those that are needed, since workers cannot add symbols.
func (p *program) declareHeapHelpers() {
	declare := func(op ssa.Op) ssa.Symbol {
		helper := heapHelper(op)
		if symbol, known := p.module.Lookup(string(helper)); known {
			return symbol
		}
		for i := range p.module.Symbols {
			f := p.module.Symbols[i].Func
			if f != nil && slices.ContainsFunc(f.Instrs, func(instr ssa.Instr) bool { return instr.Op == op }) {
				return p.module.Declare(ssa.Definition{Name: string(helper), Signature: helper.Signature(p.word)})
			}
		}
		return 0
	}
	p.allocate, p.free = declare(ssa.OpHeapAlloc), declare(ssa.OpHeapFree)
}

// expandConstructors turns heap operations into calls, and the making of a closure into a store.
func expandConstructors(w *worker) bool {
	if !w.contains(func(op ssa.Op) bool { return op == ssa.OpMakeClosure || op == ssa.OpHeapAlloc || op == ssa.OpHeapFree }) {
		return false
	}
	for block := range ssa.Block(len(w.f.Blocks)) {
		w.rebuild(block, func(e emitter, v ssa.Value) {
			switch instr := &w.f.Instrs[v]; instr.Op {
			case ssa.OpHeapAlloc:
				instr.Op, instr.Aux = ssa.OpCall, int64(w.allocate)
			case ssa.OpHeapFree:
				instr.Op, instr.Aux = ssa.OpCall, int64(w.free)
			case ssa.OpMakeClosure:
				if w.options.KeepsClosures && w.options.Level == platform.OptimizeNone {
					break
				}
				descriptor := e.add(ssa.Instr{Op: ssa.OpSymbolAddress, Type: ssa.Ptr, Aux: instr.Aux})
				w.rewrite(v, ssa.OpStore, w.arg(v, 0), descriptor)
			}
		})
	}
	return true
}

// expandClosureCalls makes indirect calls of the calls of closures.
func expandClosureCalls(w *worker) bool {
	if w.options.KeepsClosures || !w.contains(func(op ssa.Op) bool { return op == ssa.OpCallClosure }) {
		return false
	}
	for block := range ssa.Block(len(w.f.Blocks)) {
		w.rebuild(block, func(e emitter, v ssa.Value) {
			if w.op(v) == ssa.OpCallClosure {
				w.callThrough(e, v, e.emit(ssa.OpLoad, ssa.Ptr, w.arg(v, 0)))
			}
		})
	}
	return w.options.Level != platform.OptimizeNone
}

// callThrough turns the OpCallClosure v into an indirect call of a descriptor's code.
func (w *worker) callThrough(e emitter, v, descriptor ssa.Value) {
	code := e.emit(ssa.OpLoad, ssa.Ptr, descriptor)
	w.f.Instrs[v].Op = ssa.OpCallIndirect
	w.f.SetArgs(v, append([]ssa.Value{code}, w.f.Args(v)...)...)
}
