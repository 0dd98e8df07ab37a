package opt

import (
	"encoding/binary"
	"slices"

	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Debug values leave the code while it is optimised, so that they cannot affect it. A record that
// only ever gets one value is bound to it in a table on the side. No pass changes what a value is,
// so the binding holds until the value is removed, or cloned: then no one value is the variable.

// maxVariables keeps nested inlining from multiplying records without end.
const maxVariables = 4096

// bindVariables fills the table from the debug values.
func bindVariables(w *worker) bool {
	f := w.f
	if len(f.Variables) == 0 {
		return false
	}
	w.bindings, w.counts = make([]ssa.Value, len(f.Variables)), reset(w.counts, len(f.Variables))
	for i := range f.Blocks {
		for _, v := range f.Blocks[i].Instrs {
			if instr := &f.Instrs[v]; instr.Op == ssa.OpDebugValue {
				w.bindings[instr.Aux] = f.Arg(v, 0)
				w.counts[instr.Aux]++
			}
		}
	}
	for i := range f.Variables {
		// Stores to a slot may be removed or put off.
		f.Variables[i].Slot = 0
		if w.counts[i] != 1 {
			w.bindings[i] = 0
		}
	}
	return false
}

// followBindings keeps the table up with a pass.
func (w *worker) followBindings() {
	for i, v := range w.bindings {
		if v == 0 {
			continue
		}
		v = w.resolve(v)
		switch instr := &w.f.Instrs[v]; instr.Op {
		case ssa.OpConst:
			v = 0
			if w.sizeOf(instr.Type) <= 8 {
				w.f.Variables[i].Constant = string(binary.LittleEndian.AppendUint64(nil, uint64(instr.Aux))[:w.sizeOf(instr.Type)])
			}
		case ssa.OpUndefined, ssa.OpSlotAddress:
			v = 0
		}
		w.bindings[i] = v
	}
}

// unbindCloned forgets the values that have been copied since beginCloning.
func (w *worker) unbindCloned() {
	for i, v := range w.bindings {
		// A value that has been replaced since may have been cloned under either name.
		for _, name := range [...]ssa.Value{v, w.resolve(v)} {
			if int(name) < len(w.cloner.valueCopy) && w.cloner.valueCopy[name] != 0 {
				w.bindings[i] = 0
			}
		}
	}
}

// importVariables gives the caller the records of the callee that has just been copied.
func (in *inliner) importVariables() {
	f, callee := in.f, in.callee
	if len(callee.Variables) == 0 || in.options.Level == platform.OptimizeNone || callee.Inlining == ssa.InlineTransparent || len(f.Variables)+len(callee.Variables) > maxVariables {
		return
	}
	bound := in.allBindings[callee.Symbol]
	for i, record := range callee.Variables[:len(bound)] {
		record.Pos = in.importPos(record.Pos)
		f.Variables, in.bindings = append(f.Variables, record), append(in.bindings, in.valueMap[bound[i]])
	}
}

// restoreDebugValues puts a debug value after each value that is still bound.
func restoreDebugValues(w *worker) bool {
	f := w.f
	if len(w.bindings) == 0 {
		return false
	}
	records := map[ssa.Value][]int64{}
	for record, v := range w.bindings {
		if v != 0 {
			records[v] = append(records[v], int64(record))
		}
	}
	staysFirst := []ssa.Op{ssa.OpParam, ssa.OpPhi, ssa.OpResult}
	for block := range ssa.Block(len(f.Blocks)) {
		if f.Instrs[f.Terminator(block)].Op == ssa.OpUnreachable {
			continue // nothing may part it from a call that does not return
		}
		w.values = w.values[:0]
		w.rebuild(block, func(e emitter, v ssa.Value) {
			if !slices.Contains(staysFirst, w.op(v)) {
				for _, bound := range w.values {
					for _, record := range records[bound] {
						e.add(ssa.Instr{Op: ssa.OpDebugValue, Aux: record}, bound)
					}
				}
				w.values = w.values[:0]
			}
			w.values = append(w.values, v)
		})
	}
	w.bindings = nil
	return false
}
