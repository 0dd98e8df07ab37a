package opt

import (
	"bytes"
	"math/big"
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Limits of scalar replacement.
const (
	maxSplitSlot   = 512 // bytes
	maxCopyPieces  = 16  // loads that may replace one copy
	maxBlindPieces = 4   // those of them, a word wide, that no field calls for
)

// scalarReplacer turns the slots that are only accessed at constant offsets into values.
// First copies and fills become loads and stores, shaped like the fields at either end.
// Then each run of overlapping accesses becomes one variable; an access to part of one, as
// with the payload of a union, shifts and masks.
type scalarReplacer struct {
	*worker
	slots  []splitSlot
	shapes []ssa.Type // by byte of a slot: the widest access that starts there
	owners []int32    // by byte of a slot: the index of its piece
	pieces []piece
	bulk   []ssa.Value // the copies and fills that touch a slot
}

type splitSlot struct {
	first int32 // the index of its first byte, or -1 if it must stay in memory
	used  bool
}

type piece struct {
	start   int32
	t       ssa.Type
	block   ssa.Block // one more than the block for which current holds
	current ssa.Value
}

func replaceScalars(w *worker) bool {
	r := &w.scalars
	r.worker = w
	if len(w.f.Slots) == 0 || !r.survey() {
		return false
	}
	if len(r.bulk) > 0 {
		r.spreadShapes()
		r.splitBulk()
	}
	r.cutPieces()
	changed := false
	for _, block := range w.dominators.Order {
		w.rebuild(block, func(e emitter, v ssa.Value) {
			if op := w.op(v); op == ssa.OpLoad || op == ssa.OpStore {
				changed = r.replaceAccess(e, v) || changed
			}
		})
	}
	w.rename()
	return changed
}

// slotAt returns the slot that a pointer is a constant way into, or nil.
func (r *scalarReplacer) slotAt(pointer ssa.Value) (slot *splitSlot, offset, size int64) {
	base, offset := r.splitOffset(pointer)
	instr := &r.f.Instrs[base]
	if instr.Op != ssa.OpSlotAddress {
		return nil, 0, 0
	}
	return &r.slots[instr.Aux], offset, r.f.Slots[instr.Aux].Size
}

// byteAt returns the index of the byte that a pointer leads to, if its slot is being split.
func (r *scalarReplacer) byteAt(pointer ssa.Value) (int64, bool) {
	slot, offset, _ := r.slotAt(pointer)
	if slot == nil || slot.first < 0 {
		return 0, false
	}
	return int64(slot.first) + offset, true
}

// survey finds the slots that can be split, and reports whether there are any.
func (r *scalarReplacer) survey() bool {
	f := r.f
	r.slots, r.bulk = reset(r.slots, len(f.Slots)), r.bulk[:0]
	total := int64(0)
	for i, slot := range f.Slots {
		r.slots[i].first = -1
		if slot.Size <= maxSplitSlot {
			r.slots[i].first, total = int32(total), total+slot.Size
		}
	}
	r.shapes = reset(r.shapes, int(total))
	for _, block := range r.needDominators().Order {
		for _, v := range f.Blocks[block].Instrs {
			for i, arg := range f.Args(v) {
				if r.typeOf(arg) != ssa.Ptr {
					continue
				}
				if slot, offset, size := r.slotAt(arg); slot != nil && slot.first >= 0 && !r.noteUse(v, i, slot, offset, size) {
					slot.first = -1
				}
			}
		}
	}
	return slices.ContainsFunc(r.slots, func(slot splitSlot) bool { return slot.used && slot.first >= 0 })
}

// noteUse reports whether a use of an address in a slot allows the slot to be split.
func (r *scalarReplacer) noteUse(v ssa.Value, argument int, slot *splitSlot, offset, size int64) bool {
	if r.isBarrier(v) {
		return false
	}
	switch r.op(v) {
	case ssa.OpPtrAdd:
		inner, _, _ := r.slotAt(v)
		return inner != nil
	case ssa.OpLoad, ssa.OpStore:
		t, aux := r.accessedType(v), r.f.Instrs[v].Aux
		if argument != 0 || !isSmall(aux) || offset+aux < 0 || offset+aux+r.sizeOf(t) > size {
			return false
		}
		r.widen(int64(slot.first)+offset+aux, t)
	case ssa.OpCopyBytes, ssa.OpFillBytes:
		length, known := r.constant(r.arg(v, 2))
		if !known || length < 0 || offset < 0 || length > size-offset || r.op(v) == ssa.OpFillBytes && r.op(r.arg(v, 1)) != ssa.OpConst {
			return false
		}
		if n := len(r.bulk); n == 0 || r.bulk[n-1] != v {
			r.bulk = append(r.bulk, v)
		}
	default:
		return false
	}
	slot.used = true
	return true
}

func (r *scalarReplacer) widen(at int64, t ssa.Type) {
	r.shapes[at] = r.wider(r.shapes[at], t)
}

// wider returns the type that can hold all the bits of two that start at one place.
func (r *scalarReplacer) wider(a, b ssa.Type) ssa.Type {
	if r.module.Bits(b) > r.module.Bits(a) {
		return b
	}
	return a
}

// ends returns the shapes of the bytes that a copy or fill writes and reads; nil for other memory.
func (r *scalarReplacer) ends(v ssa.Value) (to, from []ssa.Type, length int64) {
	length, _ = r.constant(r.arg(v, 2))
	if at, ok := r.byteAt(r.arg(v, 0)); ok {
		to = r.shapes[at : at+length]
	}
	if at, ok := r.byteAt(r.arg(v, 1)); ok {
		from = r.shapes[at : at+length]
	}
	return to, from, length
}

// spreadShapes lets slots that are copied to one another learn each other's fields.
func (r *scalarReplacer) spreadShapes() {
	for range 2 {
		slices.Reverse(r.bulk)
		for _, v := range r.bulk {
			to, from, length := r.ends(v)
			for i := range min(len(to), len(from)) {
				if t := r.wider(to[i], from[i]); int64(i)+r.sizeOf(t) <= length {
					to[i], from[i] = t, t
				}
			}
		}
	}
}

// pieceAt returns the type with which a copy or fill moves the bytes at an offset, and whether a field asked for it.
func (r *scalarReplacer) pieceAt(to, from []ssa.Type, offset, length int64) (t ssa.Type, isField bool) {
	shape := func(at int64) ssa.Type {
		if to != nil && to[at] != ssa.Void || from == nil {
			return to[at]
		}
		return from[at]
	}
	t = shape(offset)
	if t != ssa.Void && offset+r.sizeOf(t) <= length {
		return max(t, ssa.I8), true // the byte of an i1 may hold anything in another arm of a union
	}
	size, limit := int64(1), min(length-offset, int64(r.module.WordBytes))
	for size < limit && shape(offset+size) == ssa.Void && (offset == 0 || size < offset&-offset) {
		size++
	}
	return ssa.IntegerType(8 << (bits.Len64(uint64(size)) - 1)), false
}

// splitBulk expands the copies and fills, but first gives up on the slots for which that would be long.
func (r *scalarReplacer) splitBulk() {
	for _, v := range r.bulk {
		to, from, length := r.ends(v)
		if r.op(v) == ssa.OpFillBytes || to == nil && from == nil {
			continue
		}
		pieces, blind := 0, 0
		for offset := int64(0); offset < length; pieces++ {
			t, isField := r.pieceAt(to, from, offset, length)
			offset += r.sizeOf(t)
			if !isField && t == r.word {
				blind++
			}
		}
		for i := range 2 {
			if slot, _, _ := r.slotAt(r.arg(v, i)); slot != nil && (pieces > maxCopyPieces || blind > maxBlindPieces) {
				slot.first = -1
			}
		}
	}
	done := ssa.Block(-1)
	for _, v := range r.bulk {
		if block := r.blockOf(v); block != done {
			r.rebuild(block, r.expandBulk)
			done = block
		}
	}
}

func (r *scalarReplacer) expandBulk(e emitter, v ssa.Value) {
	op := r.op(v)
	if op != ssa.OpCopyBytes && op != ssa.OpFillBytes {
		return
	}
	to, from, length := r.ends(v)
	if to == nil && from == nil {
		return
	}
	target, source := r.operands(v)
	alignment := max(r.f.Instrs[v].Aux, 1)
	for offset := int64(0); offset < length; {
		t, _ := r.pieceAt(to, from, offset, length)
		size := r.sizeOf(t)
		instr := ssa.Instr{Op: ssa.OpLoad, Type: t, Aux: offset, Flags: alignmentFlags(alignment|offset, size)}
		var value ssa.Value
		if op == ssa.OpFillBytes {
			value = r.splat(t, r.f.Instrs[source].Aux)
		} else {
			value = e.add(instr, source)
		}
		instr.Op, instr.Type = ssa.OpStore, ssa.Void
		e.add(instr, target, value)
		for _, shapes := range [...][]ssa.Type{to, from} {
			if shapes != nil {
				shapes[offset] = r.wider(shapes[offset], t)
			}
		}
		offset += size
	}
	r.remove(v)
}

// alignmentFlags returns the flags of an access whose address is a multiple of the lowest bit of known.
func alignmentFlags(known, size int64) ssa.Flags {
	if known&(size-1) != 0 {
		return ssa.Unaligned
	}
	return 0
}

// splat returns the constant of type t whose every byte is the given one.
func (w *worker) splat(t ssa.Type, b int64) ssa.Value {
	if isWide(t) {
		return w.bigInteger(t, new(big.Int).SetBytes(bytes.Repeat([]byte{byte(b)}, t.Bits()/8)))
	}
	return w.integer(t, int64(uint8(b))*0x0101010101010101)
}

// cutPieces makes a piece of each run of overlapping accesses.
func (r *scalarReplacer) cutPieces() {
	r.owners, r.pieces = reset(r.owners, len(r.shapes)), r.pieces[:0]
	for i := range r.slots {
		slot := &r.slots[i]
		if slot.first < 0 || !slot.used {
			continue
		}
		for start, limit := slot.first, slot.first+int32(r.f.Slots[i].Size); start < limit; {
			t := r.shapes[start]
			if t == ssa.Void {
				start++
				continue
			}
			end := start + int32(r.sizeOf(t))
			for at := start; at < end; at++ {
				r.owners[at] = int32(len(r.pieces))
				end = max(end, at+int32(r.sizeOf(r.shapes[at])))
				if at > start && r.shapes[at] != ssa.Void {
					t = ssa.IntegerType(8 << bits.Len32(uint32(end-start-1)))
				}
			}
			if t == ssa.Void {
				slot.first = -1
				break
			}
			r.pieces = append(r.pieces, piece{start: start, t: t})
			start = end
		}
	}
}

func (r *scalarReplacer) replaceAccess(e emitter, v ssa.Value) bool {
	at, ok := r.byteAt(r.arg(v, 0))
	if !ok {
		return false
	}
	at += r.f.Instrs[v].Aux
	variable := r.owners[at]
	p, t := &r.pieces[variable], r.accessedType(v)
	offset, isLoad := at-int64(p.start), r.op(v) == ssa.OpLoad
	if p.block != e.block+1 && (isLoad || r.sizeOf(t) < r.sizeOf(p.t)) {
		p.block, p.current = e.block+1, r.ask(variable, p.t, e.block, wantedAtStart)
	}
	if isLoad {
		r.replace(v, e.extract(p.current, offset, t))
		return true
	}
	if r.sizeOf(t) < r.sizeOf(p.t) {
		p.current = e.insert(p.current, offset, r.arg(v, 1))
	} else {
		p.block, p.current = e.block+1, e.extract(r.arg(v, 1), 0, p.t)
	}
	r.define(variable, e.block, p.current)
	r.remove(v)
	return true
}
