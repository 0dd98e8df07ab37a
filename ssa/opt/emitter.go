package opt

import "github.com/secc-lang/secc/ssa"

// emitter adds instructions to the new list of a block that a pass is going through.
type emitter struct {
	*worker
	block ssa.Block
	pos   ssa.Pos
}

// rebuild calls visit for each instruction of block. What visit emits goes before it.
func (w *worker) rebuild(block ssa.Block, visit func(e emitter, v ssa.Value)) {
	w.list = w.list[:0]
	for _, v := range w.f.Blocks[block].Instrs {
		if w.op(v) == ssa.OpInvalid {
			continue
		}
		visit(emitter{w, block, w.f.Instrs[v].Pos}, v)
		if w.op(v) != ssa.OpInvalid {
			w.list = append(w.list, v)
		}
	}
	w.f.Blocks[block].Instrs = append(w.f.Blocks[block].Instrs[:0], w.list...)
}

// atEnd calls fill, and puts what that emits before the terminator of block.
func (w *worker) atEnd(block ssa.Block, fill func(e emitter)) {
	last := w.f.Terminator(block)
	w.list = w.list[:0]
	fill(emitter{w, block, w.f.Instrs[last].Pos})
	instrs := w.f.Blocks[block].Instrs
	w.f.Blocks[block].Instrs = append(append(instrs[:len(instrs)-1], w.list...), last)
}

func (e emitter) add(instr ssa.Instr, args ...ssa.Value) ssa.Value {
	instr.Block, instr.Pos = e.block, e.pos
	v := e.f.NewInstr(instr, args...)
	e.list = append(e.list, v)
	return v
}

func (e emitter) emit(op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
	return e.add(ssa.Instr{Op: op, Type: t}, args...)
}

// binary emits an operation whose result has the type of a.
func (e emitter) binary(op ssa.Op, a, b ssa.Value) ssa.Value { return e.emit(op, e.typeOf(a), a, b) }

// immediate emits an operation on a and a constant of its type.
func (e emitter) immediate(op ssa.Op, a ssa.Value, n int64) ssa.Value {
	return e.binary(op, a, e.integer(e.typeOf(a), n))
}

// offset emits a pointer moved by a constant.
func (e emitter) offset(pointer ssa.Value, bytes int64) ssa.Value {
	if bytes == 0 {
		return pointer
	}
	return e.binary(ssa.OpPtrAdd, pointer, e.integer(e.word, bytes))
}

// resize emits whatever gives the integer v the type t.
func (e emitter) resize(v ssa.Value, t ssa.Type, extension ssa.Op) ssa.Value {
	switch from := e.typeOf(v); {
	case from == t:
		return v
	case from > t:
		return e.emit(ssa.OpTruncate, t, v)
	}
	return e.emit(extension, t, v)
}

// storedBits emits the integer that a value is in memory.
func (e emitter) storedBits(v ssa.Value) ssa.Value {
	t := e.typeOf(v)
	stored := ssa.IntegerType(8 * int(e.sizeOf(t)))
	if t.IsInteger() {
		return e.resize(v, stored, ssa.OpZeroExtend)
	}
	return e.emit(ssa.OpBitcast, stored, v)
}

// extract emits what a load of type t finds at an offset into the stored value whole.
func (e emitter) extract(whole ssa.Value, offset int64, t ssa.Type) ssa.Value {
	whole = e.resolve(whole)
	if e.typeOf(whole) == t {
		return whole
	}
	part := e.storedBits(whole)
	if offset > 0 {
		part = e.immediate(ssa.OpShrU, part, 8*offset)
	}
	if t.IsInteger() {
		return e.resize(part, t, ssa.OpZeroExtend)
	}
	return e.emit(ssa.OpBitcast, t, e.resize(part, ssa.IntegerType(8*int(e.sizeOf(t))), ssa.OpZeroExtend))
}

// insert emits the value that whole becomes when part is stored at an offset into it.
func (e emitter) insert(whole ssa.Value, offset int64, part ssa.Value) ssa.Value {
	old, part := e.storedBits(whole), e.storedBits(part)
	t := e.typeOf(old)
	place := func(v ssa.Value) ssa.Value { return e.immediate(ssa.OpShl, e.resize(v, t, ssa.OpZeroExtend), 8*offset) }
	kept := e.binary(ssa.OpAnd, old, e.emit(ssa.OpNot, t, place(e.integer(e.typeOf(part), -1))))
	return e.extract(e.binary(ssa.OpOr, kept, place(part)), 0, e.typeOf(whole))
}
