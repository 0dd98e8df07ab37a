package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// bytePart is a loaded byte and its place in the number that is put together from it.
type bytePart struct {
	load  ssa.Value
	shift int64
	at    location
}

// combineLoads replaces a number put together from neighbouring bytes, in either order, by one load.
func combineLoads(w *worker) bool {
	if !w.contains(func(op ssa.Op) bool { return op == ssa.OpOr }) {
		return false
	}
	w.pointers.root = w.pointers.root[:0] // only anchors are compared
	w.counts = reset(w.counts, len(w.f.Instrs))
	epochs, epoch, changed := w.counts, int32(0), false // no write lies between instructions of one epoch
	for _, block := range w.needDominators().Order {
		epoch++
		w.rebuild(block, func(e emitter, v ssa.Value) {
			epoch += int32(bit(w.writesMemory(v)))
			epochs[v] = epoch
			if w.op(v) != ssa.OpOr || w.typeOf(v) > w.word {
				return
			}
			var storage [8]bytePart
			parts, ok := w.gatherBytes(v, storage[:0])
			if ok && !slices.ContainsFunc(parts, func(p bytePart) bool { return epochs[p.load] != epoch }) {
				changed = w.combineBytes(e, v, parts) || changed
			}
		})
	}
	return changed
}

// gatherBytes finds the leaves of a tree of ors, if they are all shifted bytes.
func (w *worker) gatherBytes(root ssa.Value, parts []bytePart) ([]bytePart, bool) {
	var storage [16]ssa.Value
	work := append(storage[:0], root)
	for i := 0; i < len(work); i++ {
		v, shift := work[i], int64(0)
		if w.op(v) == ssa.OpOr && len(work)+2 <= len(storage) {
			work = append(work, w.arg(v, 0), w.arg(v, 1))
			continue
		}
		if x, n, ok := w.withConstant(v, ssa.OpShl); ok {
			v, shift = x, n
		}
		if w.op(v) != ssa.OpZeroExtend || len(parts) == cap(parts) {
			return nil, false
		}
		v = w.arg(v, 0)
		if w.op(v) != ssa.OpLoad || w.typeOf(v) != ssa.I8 || w.isBarrier(v) {
			return nil, false
		}
		parts = append(parts, bytePart{v, shift, w.region(v, 0)})
	}
	return parts, true
}

func (w *worker) combineBytes(e emitter, v ssa.Value, parts []bytePart) bool {
	count, t := int64(len(parts)), w.typeOf(v)
	if 8*count != int64(t.Bits()) {
		return false
	}
	slices.SortFunc(parts, func(a, b bytePart) int { return int(a.at.offset - b.at.offset) })
	first, isSwapped := parts[0], parts[0].shift != 0
	for i, p := range parts {
		place := int64(i)
		if isSwapped {
			place = count - 1 - place
		}
		if p.at.anchor != first.at.anchor || !p.at.isExact() || p.at.offset != first.at.offset+int64(i) || p.shift != 8*place {
			return false
		}
	}
	whole := e.add(ssa.Instr{Op: ssa.OpLoad, Type: t, Aux: w.f.Instrs[first.load].Aux, Flags: ssa.Unaligned}, w.arg(first.load, 0))
	if isSwapped {
		whole = e.emit(ssa.OpSwapBytes, t, whole)
	}
	w.replace(v, whole)
	return true
}
