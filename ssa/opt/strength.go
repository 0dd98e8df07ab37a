package opt

import (
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// maxLoopPointers bounds the registers that one loop gives to reduced addresses.
const maxLoopPointers = 3

// reduceStrength replaces base + counter*size, in an innermost loop, by a pointer that moves
// with the counter. It leaves shifts alone, which addressing modes do for nothing.
func reduceStrength(w *worker) bool {
	loops, changed := w.needPreheaders(), false
	var candidates []ssa.Value
	for i := range loops.All {
		loop := &loops.All[i]
		if !loop.Innermost || w.latchOf(loop) == analysis.NoBlock || w.loopHas(loop, ssa.Op.IsCall) {
			continue
		}
		candidates = candidates[:0]
		for _, block := range loop.Blocks {
			for _, v := range w.f.Blocks[block].Instrs {
				if w.op(v) == ssa.OpPtrAdd && w.op(w.arg(v, 1)) == ssa.OpMul && w.runsInEachPass(loop, block) {
					candidates = append(candidates, v)
				}
			}
		}
		for _, v := range candidates {
			changed = len(candidates) <= maxLoopPointers && w.reduceAddress(loop, v) || changed
		}
	}
	return changed
}

func (w *worker) reduceAddress(loop *analysis.Loop, address ssa.Value) bool {
	base, product := w.operands(address)
	index, size := w.operands(product)
	if w.isInvariant(loop, index) {
		index, size = size, index
	}
	iv, offset, ok := w.inductionOf(loop, index)
	if !ok || !w.isInvariant(loop, base) || !w.isInvariant(loop, size) {
		return false
	}
	latch := w.latchOf(loop)
	back := analysis.PredIndex(w.f, latch, loop.Header)
	var args [2]ssa.Value
	var stride ssa.Value
	w.atEnd(w.preheader(loop), func(e emitter) {
		args[1-back] = e.binary(ssa.OpPtrAdd, base, e.binary(ssa.OpMul, e.immediate(ssa.OpAdd, iv.start, offset), size))
		stride = e.immediate(ssa.OpMul, size, iv.step)
	})
	pointer := w.addPhi(loop.Header, ssa.Ptr, args[:]...)
	w.atEnd(latch, func(e emitter) { args[back] = e.binary(ssa.OpPtrAdd, pointer, stride) })
	w.f.SetArgs(pointer, args[:]...)
	w.replace(address, pointer)
	return true
}
