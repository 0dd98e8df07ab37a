package lower

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// location is where a value lies: in memory, or in the scalars of some whole that it is part of.
type location struct {
	typ    *types.Type
	offset int64 // from base, or from the start of the whole

	base      ssa.Value // nonzero for memory
	alignment int64     // of base + offset

	whole *form
	// scalars holds the pieces of a whole that is being computed; a zero one has not been set.
	// Without it, the pieces are the variables from first on.
	scalars []ssa.Value
	first   ssa.Var
}

func inMemory(t *types.Type, address ssa.Value) location {
	return location{typ: t, base: address, alignment: t.Layout().Alignment}
}

// part returns the location of a value inside l.
func (l location) part(t *types.Type, offset int64) location {
	l.typ, l.offset, l.alignment = t, l.offset+offset, alignmentAt(l.alignment, offset)
	return l
}

func (l location) field(index int) location {
	return l.part(l.typ.Fields()[index].Type, l.typ.Layout().Offsets[index])
}

func (l location) payload(t *types.Type) location { return l.part(t, l.typ.Layout().PayloadOffset) }

// alignmentAt returns what is known of an aligned address once it has moved by offset.
func alignmentAt(alignment, offset int64) int64 {
	if offset == 0 {
		return alignment
	}
	return min(alignment, offset&-offset)
}

// inScalars returns the value of a type that is made of the given pieces.
func (f *function) inScalars(t *types.Type, scalars []ssa.Value) location {
	return location{typ: t, whole: f.forms.of(t), scalars: scalars}
}

// newScalars returns room for a value that does not travel in memory.
func (f *function) newScalars(t *types.Type) location {
	return f.inScalars(t, f.values(len(f.forms.of(t).pieces)))
}

// values carves a short, zeroed list out of a shared chunk.
func (f *function) values(count int) []ssa.Value {
	if f.chunk == nil || len(f.chunk) < count {
		f.chunk = make([]ssa.Value, max(count, 1024))
	}
	list := f.chunk[:count:count]
	f.chunk = f.chunk[count:]
	return list
}

func (f *function) place(place mir.Place) location {
	var at location
	if static := place.Static; f.debug && static != nil && static.Port != nil {
		f.noteBinding(static)
	}
	switch static := place.Static; {
	case static == nil:
		at = f.local(place.Local)
	case static.Port != nil && !static.Port.HasState:
		at = inMemory(static.Type, f.emit(ssa.OpBitcast, ssa.Ptr, f.Int(f.word, int64(static.Port.Address))))
	default:
		at = inMemory(static.Type, f.addressOf(staticEntity(static, place.Initial)))
	}
	for _, step := range place.Steps {
		switch step.Kind {
		case mir.Field:
			at = at.field(int(step.Index))
		case mir.Payload, mir.ErrorValue:
			at = at.payload(step.Type)
		case mir.Referent:
			at = inMemory(step.Type, f.read(at, 0, ssa.Ptr))
		case mir.Element:
			at = f.element(f.elements(at), f.read(f.local(mir.LocalID(step.Index)), 0, f.word))
		case mir.ElementAt:
			at = f.elements(at)
			at = at.part(at.typ, step.Index*at.typ.Layout().Size)
		}
	}
	at.typ = place.Type
	return at
}

// elements returns the first element of an array, a slice or a collection.
func (f *function) elements(sequence location) location {
	item := sequence.typ.Item()
	if !holdsElements(sequence.typ) {
		return inMemory(item, f.read(sequence, 0, ssa.Ptr))
	}
	return sequence.part(item, 0)
}

// holdsElements reports whether the elements of a sequence lie in the value itself. Either they or their address come first in it.
func holdsElements(t *types.Type) bool { return t.Is(types.Array) || t.IsCollection() && t.Bound() > 0 }

// element returns the value that lies index places after first, which is in memory.
func (f *function) element(first location, index ssa.Value) location {
	size := first.typ.Layout().Size
	if size != 1 {
		index = f.Binary(ssa.OpMul, index, f.Word(size))
	}
	address := f.Binary(ssa.OpPtrAdd, f.address(first), index)
	return location{typ: first.typ, base: address, alignment: alignmentAt(first.alignment, size)}
}

// address returns the address of a location in memory.
func (f *function) address(l location) ssa.Value {
	if l.offset == 0 {
		return l.base
	}
	return f.Offset(l.base, l.offset)
}

// alignedAddress returns the address of a value, or if it has no proper one, of a copy of its bytes.
func (f *function) alignedAddress(l location) ssa.Value {
	if l.base != 0 && l.alignment >= l.typ.Layout().Alignment {
		return f.address(l)
	}
	spilled := f.temporary(l.typ)
	f.store(spilled, l)
	return spilled.base
}

// read returns the scalar at an offset from l.
func (f *function) read(l location, offset int64, t ssa.Type) ssa.Value {
	if l.base != 0 {
		return f.access(ssa.OpLoad, t, l, offset, t, l.base)
	}
	index := f.forms.holder(l.whole, l.offset+offset)
	holder, value := l.whole.pieces[index], f.piece(l, index)
	switch {
	case value == 0:
		return f.Undefined(t)
	case holder.typ == t:
		return value
	}
	value = f.toBits(value)
	if shift := 8 * (l.offset + offset - holder.offset); shift != 0 {
		value = f.emit(ssa.OpShrU, f.Type(value), value, f.Int(f.Type(value), shift))
	}
	return f.fromBits(value, t)
}

// write sets the scalar at an offset from l.
func (f *function) write(l location, offset int64, value ssa.Value) {
	t := f.Type(value)
	if l.base != 0 {
		f.access(ssa.OpStore, ssa.Void, l, offset, t, l.base, value)
		return
	}
	index := f.forms.holder(l.whole, l.offset+offset)
	if holder := l.whole.pieces[index]; holder.typ != t {
		size := f.forms.size(holder.typ)
		wide := integerOfSize(size)
		value = f.Resize(wide, f.toBits(value), false)
		if f.forms.size(t) < size {
			value = f.insertBits(f.piece(l, index), value, l.offset+offset-holder.offset, f.forms.size(t))
		}
		value = f.fromBits(value, holder.typ)
	}
	if l.scalars != nil {
		l.scalars[index] = value
	} else {
		f.setVariable(l.first+ssa.Var(index), value)
	}
}

// insertBits puts size bytes, already widened, at an offset in old, which is zero if it has not been set.
func (f *function) insertBits(old, bytes ssa.Value, offset, size int64) ssa.Value {
	t := f.Type(bytes)
	shifted := func(v ssa.Value) ssa.Value {
		if offset == 0 {
			return v
		}
		return f.emit(ssa.OpShl, t, v, f.Int(t, 8*offset))
	}
	if old == 0 {
		return shifted(bytes)
	}
	mask := shifted(f.Resize(t, f.Int(integerOfSize(size), -1), false))
	kept := f.emit(ssa.OpAnd, t, f.toBits(old), f.emit(ssa.OpNot, t, mask))
	return f.emit(ssa.OpOr, t, kept, shifted(bytes))
}

func (f *function) piece(l location, index int) ssa.Value {
	if l.scalars != nil {
		return l.scalars[index]
	}
	return f.Get(l.first + ssa.Var(index))
}

// access emits a load or a store of a scalar of type accessed.
func (f *function) access(op ssa.Op, result ssa.Type, l location, offset int64, accessed ssa.Type, args ...ssa.Value) ssa.Value {
	instr := ssa.Instr{Op: op, Type: result, Aux: l.offset + offset}
	if alignmentAt(l.alignment, offset) < min(f.forms.size(accessed), 8) {
		instr.Flags = ssa.Unaligned
	}
	return f.Emit(instr, args...)
}

func (f *function) toBits(value ssa.Value) ssa.Value {
	if t := f.Type(value); t == ssa.Ptr || t.IsFloat() {
		return f.emit(ssa.OpBitcast, integerOfSize(f.forms.size(t)), value)
	}
	return value
}

func (f *function) fromBits(bits ssa.Value, t ssa.Type) ssa.Value {
	if t == ssa.Ptr || t.IsFloat() {
		return f.emit(ssa.OpBitcast, t, f.Resize(integerOfSize(f.forms.size(t)), bits, false))
	}
	return f.Resize(t, bits, false)
}

// load returns the pieces of a value that does not travel in memory.
func (f *function) load(l location) []ssa.Value {
	pieces := f.forms.of(l.typ).pieces
	scalars := f.values(len(pieces))
	for i, p := range pieces {
		scalars[i] = f.read(l, p.offset, p.typ)
	}
	return scalars
}

// snapshot returns the value in l. One that travels in memory is not copied, so it is good until the next write.
func (f *function) snapshot(l location) location {
	if f.forms.of(l.typ).inMemory {
		return l
	}
	return f.inScalars(l.typ, f.load(l))
}

// store copies the bytes of a value. The two locations are the same or do not overlap.
func (f *function) store(to, from location) {
	shape := f.forms.of(from.typ)
	if shape.inMemory {
		if to.base != from.base || to.offset != from.offset {
			size := f.Word(from.typ.Layout().Size)
			f.CopyBytes(f.address(to), f.address(from), size, min(to.alignment, from.alignment))
		}
		return
	}
	for _, p := range shape.pieces {
		value := f.read(from, p.offset, p.typ)
		// A variable takes even an undefined value, which ends the life of its last one.
		if f.Func.Instrs[value].Op != ssa.OpUndefined || to.base == 0 && to.scalars == nil {
			f.write(to, p.offset, value)
		}
	}
}

// clear sets all the bytes of a value to zero.
func (f *function) clear(l location) {
	shape := f.forms.of(l.typ)
	if shape.inMemory {
		f.fill(l, f.Int(ssa.I8, 0))
	}
	for _, p := range shape.pieces {
		f.write(l, p.offset, f.Zero(p.typ))
	}
}

func (f *function) fill(l location, value ssa.Value) {
	f.FillBytes(f.address(l), value, f.Word(l.typ.Layout().Size), l.alignment)
}

// tag returns the index of a union's variant.
func (f *function) tag(union location) ssa.Value {
	return f.read(union, 0, integerOfSize(union.typ.Layout().TagBytes))
}
