package interp

import (
	"encoding/binary"

	"github.com/secc-lang/secc/ssa"
)

// symbolAddress returns the address of a symbol, without defining it or loading its content.
func (m *Machine) symbolAddress(symbol ssa.Symbol) (register, *Error) {
	state := m.state(symbol)
	if state.address.origin != 0 {
		return state.address, nil
	}
	// Data of unknown size gets a guess. If it outgrows that, origins still tell it from its neighbours.
	size, alignment := uint64(0), int64(1)
	if definition := &m.module.Symbols[symbol]; definition.Data != nil {
		size, alignment = uint64(definition.Data.Size), definition.Data.Alignment
	} else if definition.Kind == ssa.DataSymbol {
		size = 1<<(3*m.wordBytes) - 1
	}
	o, err := m.reserve(SymbolObject, size, alignment)
	if err != nil {
		return register{}, err
	}
	o.symbol, state.address = symbol, register{o.address, o.handle}
	return state.address, nil
}

// loadSymbol gives a symbol's object its content.
func (m *Machine) loadSymbol(o *object) *Error {
	name := m.module.Symbols[o.symbol].Name
	if m.module.Symbols[o.symbol].Kind != ssa.DataSymbol {
		return newError(InvalidAddress, "the function %s is accessed as data", name)
	}
	if err := m.define(o.symbol); err != nil || o.loaded {
		return err
	}
	data := m.module.Symbols[o.symbol].Data
	if data == nil {
		return newError(UndefinedSymbol, "the data %s has no content", name)
	}
	if data.Writable && m.options.CompileTime {
		return newError(WritableData, "%s can change while the program runs", name)
	}
	targets := make([]register, len(data.Addresses))
	for i, address := range data.Addresses {
		target, err := m.symbolAddress(address.Symbol)
		if err != nil {
			return err
		}
		targets[i] = m.moved(target, uint64(address.Addend))
	}
	if err := m.fill(o, uint64(data.Size)); err != nil {
		return err
	}
	copy(o.bytes, data.Bytes)
	for i, address := range data.Addresses {
		m.write(o, uint64(address.Offset), m.wordBytes, targets[i])
	}
	o.loaded, o.readOnly = true, !data.Writable
	return nil
}

func (m *memory) moved(p register, bytes uint64) register {
	return register{(p.bits + bytes) & m.wordMask, p.origin}
}

// locate checks an access, and returns its object and its offset there.
func (m *Machine) locate(p register, size, alignment uint64, writing bool) (*object, uint64, *Error) {
	o := m.live(p.origin)
	if o == nil || len(o.bytes) == 0 {
		var err *Error
		if o, err = m.find(p); err != nil {
			return nil, 0, err
		}
	}
	offset, length := p.bits-o.address, uint64(len(o.bytes))
	switch {
	case offset > length || size > length-offset:
		return nil, 0, newError(OutOfBounds, "%d bytes at offset %d are outside an object of %d bytes", size, int64(offset), length)
	case p.bits&(alignment-1) != 0:
		return nil, 0, newError(Misaligned, "offset %d is not aligned to %d bytes", offset, alignment)
	case writing && o.readOnly:
		return nil, 0, newError(ReadOnly, "%s cannot be written", m.module.Symbols[o.symbol].Name)
	}
	return o, offset, nil
}

// find returns the object that a pointer may access, with its content.
func (m *Machine) find(p register) (*object, *Error) {
	p = m.recover(p)
	switch o := m.live(p.origin); {
	case o != nil && p.origin.kind() == SymbolObject && !o.loaded:
		return o, m.loadSymbol(o)
	case o != nil:
		return o, nil
	case p.origin != 0:
		return nil, newError(UseAfterFree, "the pointer outlived its object")
	case p.bits < nullPage:
		return nil, newError(NullPointer, "the pointer is null")
	}
	return nil, newError(InvalidAddress, "the address %#x is not of any object", p.bits)
}

// nullPage is above the addresses that count as null plus a field's offset.
const nullPage = 4096

// read returns up to 8 bytes.
func (m *memory) read(o *object, offset, size uint64) register {
	var r register
	switch bytes := o.bytes[offset:]; size {
	case 1:
		r.bits = uint64(bytes[0])
	case 2:
		r.bits = uint64(binary.LittleEndian.Uint16(bytes))
	case 4:
		r.bits = uint64(binary.LittleEndian.Uint32(bytes))
	default:
		r.bits = binary.LittleEndian.Uint64(bytes)
	}
	if size >= m.wordBytes {
		r.origin = m.originAt(o, offset)
	}
	return r
}

// write stores up to 8 bytes.
func (m *memory) write(o *object, offset, size uint64, r register) {
	switch bytes := o.bytes[offset:]; size {
	case 1:
		bytes[0] = byte(r.bits)
	case 2:
		binary.LittleEndian.PutUint16(bytes, uint16(r.bits))
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(r.bits))
	default:
		binary.LittleEndian.PutUint64(bytes, r.bits)
	}
	if len(o.pointers) > 0 {
		m.forgetPointers(o, offset, size)
	}
	if r.origin != 0 && size >= m.wordBytes {
		m.rememberPointer(o, offset, r.origin)
	}
}

// alignmentOf returns what a load or a store asks of its address. No type needs more than a word's.
func (m *Machine) alignmentOf(size uint64, flags ssa.Flags) (uint64, *Error) {
	switch {
	case flags&ssa.Volatile != 0 && m.options.CompileTime:
		return 0, newError(VolatileAccess, "a volatile access needs the running program")
	case flags&ssa.Unaligned != 0:
		return 1, nil
	}
	return min(size, m.wordBytes), nil
}

func (m *Machine) load(into []register, t ssa.Type, p register, flags ssa.Flags) *Error {
	size := uint64(t.Size(int(m.wordBytes)))
	alignment, err := m.alignmentOf(size, flags)
	if err != nil {
		return err
	}
	o, offset, err := m.locate(p, size, alignment, false)
	if err != nil {
		return err
	}
	for done := uint64(0); done < size; done += 8 {
		into[done/8] = m.read(o, offset+done, min(size, 8))
	}
	if t == ssa.I1 {
		into[0].bits &= 1
	}
	if len(o.pointers) > 0 && (t != ssa.Ptr || into[0].origin == 0) {
		m.exposePointers(o, offset, size)
	}
	if t == ssa.Ptr {
		into[0] = m.recover(into[0])
	}
	return nil
}

func (m *Machine) store(from []register, t ssa.Type, p register, flags ssa.Flags) *Error {
	size := uint64(t.Size(int(m.wordBytes)))
	alignment, err := m.alignmentOf(size, flags)
	if err != nil {
		return err
	}
	o, offset, err := m.locate(p, size, alignment, true)
	if err != nil {
		return err
	}
	for done := uint64(0); done < size; done += 8 {
		m.write(o, offset+done, min(size, 8), from[done/8])
	}
	return nil
}

// bytesPerStep is how much bulk work counts as one instruction.
const bytesPerStep = 64

func (t *thread) moveBytes(to, from register, size, alignment uint64, mayOverlap bool) *Error {
	if size == 0 {
		return nil
	}
	source, start, err := t.locate(from, size, alignment, false)
	if err != nil {
		return err
	}
	target, offset, err := t.locate(to, size, alignment, true)
	if err != nil {
		return err
	}
	if !mayOverlap && source == target && start != offset && max(start, offset)-min(start, offset) < size {
		return newError(Overlap, "the regions of a copy overlap")
	}
	t.fuel -= int64(size / bytesPerStep)
	t.copied = t.copied[:0]
	for _, p := range t.pointersNear(source, start, size) {
		if p.origin != 0 && p.offset >= start && p.offset+t.wordBytes <= start+size {
			t.copied = append(t.copied, p)
		} else if t.overlaps(p, start, size) {
			t.expose(p.origin)
		}
	}
	copy(target.bytes[offset:], source.bytes[start:start+size])
	t.forgetPointers(target, offset, size)
	for _, p := range t.copied {
		t.rememberPointer(target, p.offset-start+offset, p.origin)
	}
	return nil
}

func (t *thread) fillBytes(to register, value byte, size, alignment uint64) *Error {
	if size == 0 {
		return nil
	}
	o, offset, err := t.locate(to, size, alignment, true)
	if err != nil {
		return err
	}
	t.fuel -= int64(size / bytesPerStep)
	bytes := o.bytes[offset : offset+size]
	for i := range bytes {
		bytes[i] = value
	}
	t.forgetPointers(o, offset, size)
	return nil
}

func (t *thread) allocateHeap(size uint64) (register, *Error) {
	t.fuel -= int64(min(size, defaultMemory) / bytesPerStep)
	return t.allocate(HeapObject, size, 2*int64(t.wordBytes))
}

func (t *thread) allocateStack(size, alignment int64) (register, *Error) {
	p, err := t.allocate(StackObject, uint64(size), alignment)
	if err == nil {
		t.fuel -= size / bytesPerStep
		t.stackObjects = append(t.stackObjects, p.origin)
	}
	return p, err
}

func (m *Machine) freeHeap(p register, size uint64) *Error {
	switch o := m.live(p.origin); {
	case p.origin.kind() != HeapObject || o != nil && p.bits != o.address:
		return newError(InvalidFree, "what is freed is not a block of the heap")
	case o == nil:
		return newError(UseAfterFree, "the block is freed twice")
	case size != uint64(len(o.bytes)):
		return newError(InvalidFree, "a block of %d bytes is freed as one of %d", len(o.bytes), size)
	}
	m.release(p.origin)
	return nil
}
