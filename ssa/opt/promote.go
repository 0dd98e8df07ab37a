package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// maxPromotions bounds the registers that one loop gives to memory.
const maxPromotions = 8

// promoteMemory keeps in a register, for the length of a loop, a location that the loop stores
// to and reaches in no other way. It only moves the location to a new slot, which is loaded
// before the loop and stored back on each way out; scalar replacement does the rest.
func promoteMemory(w *worker) bool {
	loops := w.needPreheaders()
	if len(loops.All) == 0 {
		return false
	}
	w.analyzePointers()
	w.gatherAccesses(func(v ssa.Value) bool { return w.writesMemory(v) || w.readsMemory(v) })
	changed := false
	for i := range slices.Backward(loops.All) {
		loop := &loops.All[i]
		accesses := w.accesses.in(loop.Blocks)
		if len(accesses) > maxLoopAccesses {
			continue
		}
		var promoted []promotion
		for j := range accesses {
			if a := &accesses[j]; len(promoted) < maxPromotions && w.canPromote(loop, a, accesses) {
				promoted = append(promoted, w.moveToSlot(a.instr, accesses))
			}
		}
		if len(promoted) > 0 {
			w.copyAround(loop, promoted)
			changed = true
		}
	}
	return changed
}

type promotion struct {
	address, slot ssa.Value
	load          ssa.Instr
}

func (w *worker) isSameAccess(a, b ssa.Value) bool {
	op := w.op(b)
	return (op == ssa.OpLoad || op == ssa.OpStore) && w.arg(a, 0) == w.arg(b, 0) && w.accessedType(a) == w.accessedType(b) &&
		w.f.Instrs[a].Aux == w.f.Instrs[b].Aux && w.f.Instrs[a].Flags == w.f.Instrs[b].Flags
}

func (w *worker) canPromote(loop *analysis.Loop, a *access, accesses []access) bool {
	store := a.instr
	if a.opaque || w.op(store) != ssa.OpStore || !w.isInvariant(loop, w.arg(store, 0)) || w.f.Blocks[w.blockOf(store)].Cold {
		return false
	}
	l := w.region(store, 0)
	if l.root != a.target.root || w.isImmutable(&l) {
		return false // it has been moved to a slot already
	}
	isCertain := false
	for _, v := range w.f.Blocks[loop.Header].Instrs {
		isCertain = w.isSameAccess(store, v)
		if isCertain || w.mayStop(v) {
			break
		}
	}
	if !isCertain && !w.isAccessible(loop, store) {
		return false
	}
	// Another thread may own the memory, unless the loop is sure to have stored to it.
	if w.op(l.root) != ssa.OpSlotAddress && w.promise(l.root) != ssa.Exclusive && slices.ContainsFunc(loop.Blocks, func(block ssa.Block) bool {
		return w.exits(loop, block) && !w.dominators.Dominates(w.blockOf(store), block)
	}) {
		return false
	}
	return !slices.ContainsFunc(accesses, func(other access) bool {
		return !w.isSameAccess(store, other.instr) && (w.mayWrite(&other, &l) || w.mayRead(&other, &l))
	})
}

func (w *worker) moveToSlot(store ssa.Value, accesses []access) promotion {
	t, instr := w.accessedType(store), w.f.Instrs[store]
	slot := appendIndex(&w.f.Slots, ssa.StackSlot{Size: w.sizeOf(t), Alignment: w.sizeOf(t)})
	p := promotion{w.arg(store, 0), w.leaf(ssa.OpSlotAddress, ssa.Ptr, slot), ssa.Instr{Op: ssa.OpLoad, Type: t, Aux: instr.Aux, Flags: instr.Flags}}
	same := w.values[:0]
	for _, other := range accesses {
		if w.isSameAccess(store, other.instr) {
			same = append(same, other.instr)
		}
	}
	for _, v := range same {
		w.f.Args(v)[0], w.f.Instrs[v].Aux = p.slot, 0
		w.forgetExtent(v)
	}
	w.values = same
	return p
}

func (w *worker) copyAround(loop *analysis.Loop, promoted []promotion) {
	w.atEnd(w.preheader(loop), func(e emitter) {
		for _, p := range promoted {
			e.emit(ssa.OpStore, ssa.Void, p.slot, e.add(p.load, p.address))
		}
	})
	for _, block := range loop.Blocks {
		for _, succ := range w.succs(block) {
			if w.loops.Contains(loop, succ) || w.isEmpty(succ, ssa.OpUnreachable) {
				continue
			}
			w.atEnd(analysis.SplitEdge(w.f, block, succ), func(e emitter) {
				for _, p := range promoted {
					e.add(ssa.Instr{Op: ssa.OpStore, Aux: p.load.Aux, Flags: p.load.Flags}, p.address, e.emit(ssa.OpLoad, p.load.Type, p.slot))
				}
			})
			w.edgesChanged()
		}
	}
}
