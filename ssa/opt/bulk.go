package opt

import (
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/analysis"
)

// replaceBulkLoops turns a counted loop that only fills or copies an array into one operation,
// and removes one that does nothing at all.
func replaceBulkLoops(w *worker) bool {
	loops := w.needPreheaders()
	if len(loops.All) == 0 || w.movesBytes[w.f.Symbol] {
		return false
	}
	w.analyzePointers()
	usedOutside := w.findLoopResults()
	changed := false
	for i := range loops.All {
		loop := &loops.All[i]
		if c, ok := w.countedLoopOf(loop); ok && c.step == 1 && !usedOutside[i] && w.replaceBulkLoop(loop, c) {
			w.keepSuccessor(c.block, c.exit)
			changed = true
		}
	}
	return changed
}

// findLoopResults reports for each innermost loop whether code outside it uses one of its values.
func (w *worker) findLoopResults() []bool {
	w.marks = reset(w.marks, len(w.loops.All))
	for _, block := range w.loops.Order {
		for _, v := range w.f.Blocks[block].Instrs {
			for _, arg := range w.f.Args(v) {
				if loop := w.loops.Of(w.blockOf(arg)); loop != nil && loop != w.loops.Of(block) {
					w.marks[loop.Index] = true
				}
			}
		}
	}
	return w.marks
}

// replaceBulkLoop does before the loop all that it does, if it can.
func (w *worker) replaceBulkLoop(loop *analysis.Loop, c countedLoop) bool {
	var store ssa.Value
	instrs := w.f.Blocks[c.block].Instrs
	for _, v := range instrs[:len(instrs)-1] {
		if w.op(v) == ssa.OpStore && store == 0 && !w.isBarrier(v) {
			store = v
		} else if w.f.Instrs[v].HasEffect() {
			return false
		}
	}
	if store == 0 {
		return true
	}
	value := w.arg(store, 1)
	size := w.sizeOf(w.typeOf(value))
	if w.typeOf(c.phi) != w.word || !w.isSequential(loop, c, store) {
		return false
	}
	n, isConstant := w.constant(value)
	op := ssa.OpFillBytes
	if w.op(value) == ssa.OpLoad && !w.isInvariant(loop, value) {
		to, from := w.wholeObject(w.arg(store, 0)), w.wholeObject(w.arg(value, 0))
		if op = ssa.OpCopyBytes; !w.isSequential(loop, c, value) || w.mayOverlap(&to, &from) {
			return false
		}
	} else if size == 1 && !w.isInvariant(loop, value) || size > 1 && (!isConstant || w.splat(w.typeOf(value), n) != value) {
		return false
	}
	w.atEnd(c.preheader, func(e emitter) {
		e.pos = w.f.Instrs[store].Pos
		var second ssa.Value
		flags := w.f.Instrs[store].Flags
		switch {
		case op == ssa.OpCopyBytes:
			second, flags = w.firstAddress(e, c, value), flags|w.f.Instrs[value].Flags
		case isConstant:
			second = w.integer(ssa.I8, n)
		default:
			second = e.storedBits(value)
		}
		instr := ssa.Instr{Op: op, Aux: min(size, w.sizeOf(w.word))}
		if flags&ssa.Unaligned != 0 {
			instr.Aux = 1
		}
		e.add(instr, w.firstAddress(e, c, store), second, e.immediate(ssa.OpShl, w.emitPasses(e, c), int64(bits.TrailingZeros64(uint64(size)))))
	})
	w.remove(store)
	return true
}

// emitPasses emits how often a loop with a step of 1 runs, which is at least once.
func (w *worker) emitPasses(e emitter, c countedLoop) ssa.Value {
	second := e.immediate(ssa.OpAdd, c.start, 1)
	distance := e.binary(ssa.OpSub, c.limit, c.start)
	if c.stopsOnEquality {
		return distance
	}
	return e.emit(ssa.OpSelect, w.word, e.emit(c.less, ssa.I1, second, c.limit), distance, w.integer(w.word, 1))
}

// isSequential reports whether a load or store moves on by its own size in each pass.
func (w *worker) isSequential(loop *analysis.Loop, c countedLoop, access ssa.Value) bool {
	address := w.arg(access, 0)
	if w.op(address) != ssa.OpPtrAdd || !w.isInvariant(loop, w.arg(address, 0)) {
		return false
	}
	index, scale := w.splitScale(w.arg(address, 1))
	if w.op(index) == ssa.OpAdd && slices.Contains(w.f.Args(index), c.phi) && w.isInvariant(loop, w.otherOperand(index, c.phi)) {
		index = c.phi
	}
	return index == c.phi && scale == w.sizeOf(w.accessedType(access))
}

// firstAddress emits the address of a sequential access in the first pass.
func (w *worker) firstAddress(e emitter, c countedLoop, access ssa.Value) ssa.Value {
	base, offset := w.operands(w.arg(access, 0))
	index, scale := w.splitScale(offset)
	first := c.start
	if index != c.phi {
		first = e.binary(ssa.OpAdd, first, w.otherOperand(index, c.phi))
	}
	return e.offset(e.binary(ssa.OpPtrAdd, base, e.immediate(ssa.OpMul, first, scale)), w.f.Instrs[access].Aux)
}
