package opt

import (
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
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
	var overlapping []bulkLoop
	for i := range loops.All {
		loop := &loops.All[i]
		c, ok := w.countedLoopOf(loop)
		if !ok || c.step != 1 || usedOutside[i] {
			continue
		}
		switch b, ok := w.bulkLoopOf(loop, c); {
		case !ok:
		case b.op != ssa.OpMoveBytes:
			w.replaceBulkLoop(b)
			changed = true
		case w.forSpeed():
			overlapping = append(overlapping, b)
		}
	}
	for _, b := range overlapping {
		w.bypassCopyLoop(b)
	}
	return changed || len(overlapping) > 0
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

// bulkLoop is a loop whose only effect, if it has any, is a store that op can do for all passes.
type bulkLoop struct {
	countedLoop
	store ssa.Value
	op    ssa.Op // OpMoveBytes for a copy that may overlap
}

func (w *worker) bulkLoopOf(loop *analysis.Loop, c countedLoop) (b bulkLoop, ok bool) {
	b.countedLoop = c
	instrs := w.f.Blocks[c.block].Instrs
	for _, v := range instrs[:len(instrs)-1] {
		if w.op(v) == ssa.OpStore && b.store == 0 && !w.isBarrier(v) {
			b.store = v
		} else if w.f.Instrs[v].HasEffect() {
			return b, false
		}
	}
	if b.store == 0 {
		return b, true
	}
	if w.typeOf(c.phi) != w.word || !w.isSequential(loop, c, b.store) {
		return b, false
	}
	value := w.arg(b.store, 1)
	if w.op(value) == ssa.OpLoad && !w.isInvariant(loop, value) {
		to, from := w.wholeObject(w.arg(b.store, 0)), w.wholeObject(w.arg(value, 0))
		b.op = ssa.OpCopyBytes
		if w.mayOverlap(&to, &from) {
			b.op = ssa.OpMoveBytes
		}
		return b, w.isSequential(loop, c, value)
	}
	b.op = ssa.OpFillBytes
	if w.sizeOf(w.typeOf(value)) == 1 {
		return b, w.isInvariant(loop, value)
	}
	n, isConstant := w.constant(value)
	return b, isConstant && w.splat(w.typeOf(value), n) == value
}

// bulkOperation returns the instruction that does the work of a loop, and emits its arguments.
func (w *worker) bulkOperation(e emitter, b bulkLoop) (instr ssa.Instr, args []ssa.Value) {
	value, store := w.arg(b.store, 1), w.f.Instrs[b.store]
	size := w.sizeOf(w.typeOf(value))
	e.pos = store.Pos
	var second ssa.Value
	switch n, isConstant := w.constant(value); {
	case b.op != ssa.OpFillBytes:
		second, store.Flags = w.firstAddress(e, b.countedLoop, value), store.Flags|w.f.Instrs[value].Flags
	case isConstant:
		second = w.integer(ssa.I8, n)
	default:
		second = e.storedBits(value)
	}
	instr = ssa.Instr{Op: b.op, Aux: min(size, w.sizeOf(w.word)), Pos: store.Pos}
	if store.Flags&ssa.Unaligned != 0 {
		instr.Aux = 1
	}
	first := w.firstAddress(e, b.countedLoop, b.store)
	return instr, []ssa.Value{first, second, e.immediate(ssa.OpShl, w.emitPasses(e, b.countedLoop), int64(bits.TrailingZeros64(uint64(size))))}
}

// replaceBulkLoop does before the loop all that it does.
func (w *worker) replaceBulkLoop(b bulkLoop) {
	if b.store != 0 {
		w.atEnd(b.preheader, func(e emitter) {
			instr, args := w.bulkOperation(e, b)
			e.pos = instr.Pos
			e.add(instr, args...)
		})
		w.remove(b.store)
	}
	w.keepSuccessor(b.block, b.exit)
}

// bypassCopyLoop moves the bytes at once if there are enough to repay a call, and no pass would read
// what an earlier one wrote. Otherwise the loop runs.
func (w *worker) bypassCopyLoop(b bulkLoop) {
	const leastPasses = 16
	f := w.f
	var move ssa.Instr
	var args []ssa.Value
	var distance ssa.Value
	w.atEnd(b.preheader, func(e emitter) {
		move, args = w.bulkOperation(e, b)
		distance = e.binary(ssa.OpSub, e.emit(ssa.OpBitcast, w.word, args[0]), e.emit(ssa.OpBitcast, w.word, args[1]))
	})
	leastBytes := w.integer(w.word, leastPasses*w.sizeOf(w.accessedType(b.store)))
	slow := w.splitOffTerminator(b.preheader)
	fast := f.NewBlock()
	f.Append(fast, move, args...)
	f.Append(fast, ssa.Instr{Op: ssa.OpJump, Pos: move.Pos})
	like := analysis.PredIndex(f, b.block, b.exit)
	f.Blocks[fast].Succs = []ssa.Block{b.exit}
	w.enterCopy(fast, like, b.exit, b.exit)

	// The preheader now leads to the move, and each test may turn it back to the loop.
	w.removePred(b.preheader, slow)
	f.Blocks[b.preheader].Succs = nil
	f.AddEdge(b.preheader, fast)
	isLong := requirement{comparison{ssa.OpLessEqU, leastBytes, args[2]}, true}
	isApart := requirement{comparison{ssa.OpLessEqU, args[2], distance}, true}
	w.leaveUnless(w.leaveUnless(b.preheader, isLong, slow), isApart, slow)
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
