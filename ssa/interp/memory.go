package interp

import (
	"math/bits"
	"sort"

	"github.com/secc-lang/secc/ssa"
)

// A pointer is an address together with its origin: the object that it was derived from, and the
// only one that it may access. Origins travel with values through registers and memory, and through
// integer arithmetic that stays inside the object. An object whose address has been seen as an
// integer is exposed, and an address that has lost its origin may find an exposed object again.

// ObjectKind says where an object came from.
type ObjectKind uint8

// The kinds of object.
const (
	NoObject     ObjectKind = iota // null, or an invented address
	SymbolObject                   // a function, or data
	StackObject
	HeapObject
	HostObject // made by Machine.Allocate
)

// handle names one life of an object: its index in the low half, then its kind, then a count of lives.
type handle uint64

const (
	kindShift = 32
	lifeShift = 35
)

func (h handle) kind() ObjectKind { return ObjectKind(h >> kindShift & (1<<(lifeShift-kindShift) - 1)) }

// object is a range of addresses. Once freed it is reused, with a new handle, for a similar size.
type object struct {
	handle   handle // of the current life; of kind NoObject while it is free
	address  uint64
	bytes    []byte          // empty while it is free, or a symbol's that is not loaded
	pointers []storedPointer // by the word that they start in; empty if there are none
	symbol   ssa.Symbol
	class    uint8 // the range has 1<<class addresses
	readOnly bool
	loaded   bool
	exposed  bool
}

type storedPointer struct {
	origin handle
	offset uint64
}

// objectOverhead is what an object costs beyond its bytes, so that empty ones count too.
const objectOverhead = 128

// keptBytes is the size of the largest buffer that a freed object keeps for its next life.
const keptBytes = 4096

type memory struct {
	wordBytes, wordMask uint64
	available           int64
	objects             []*object // in order of address; the first is never used
	free                [64][]uint32
	nextAddress         uint64
	anyExposed          bool
}

func newMemory(wordBytes int, limit int64) memory {
	m := memory{wordBytes: uint64(wordBytes), wordMask: ^uint64(0) >> (64 - 8*wordBytes), available: limit, objects: []*object{{}}}
	m.nextAddress = m.wordMask>>3 + 1
	return m
}

func (m *memory) charge(bytes uint64) *Error {
	if bytes > uint64(max(m.available, 0)) {
		return newError(MemoryLimit, "the limit on memory is reached")
	}
	m.available -= int64(bytes)
	return nil
}

// reserve returns an object with room for size bytes and the address just past them, but no content.
func (m *memory) reserve(kind ObjectKind, size uint64, alignment int64) (*object, *Error) {
	class := uint8(bits.Len64(size | uint64(alignment-1) | 15))
	if class >= 40 {
		return nil, newError(MemoryLimit, "an object of %d bytes is too large", size)
	}
	if len(m.free[class]) == 0 {
		span := uint64(1) << class
		address := (m.nextAddress + span - 1) &^ (span - 1)
		if address+span-1 > m.wordMask || address < m.nextAddress {
			return nil, newError(MemoryLimit, "there are no more addresses")
		}
		m.nextAddress = address + span
		m.free[class] = append(m.free[class], uint32(len(m.objects)))
		m.objects = append(m.objects, &object{handle: handle(len(m.objects)), address: address, class: class})
	}
	last := len(m.free[class]) - 1
	o := m.objects[m.free[class][last]]
	m.free[class] = m.free[class][:last]
	o.handle |= handle(kind) << kindShift
	o.exposed = false
	return o, nil
}

// fill gives an object size bytes of zeros.
func (m *memory) fill(o *object, size uint64) *Error {
	if err := m.charge(size + objectOverhead); err != nil {
		return err
	}
	o.bytes = append(o.bytes[:0], make([]byte, size)...)
	return nil
}

func (m *memory) allocate(kind ObjectKind, size uint64, alignment int64) (register, *Error) {
	o, err := m.reserve(kind, size, alignment)
	if err != nil {
		return register{}, err
	}
	if err := m.fill(o, size); err != nil {
		m.retire(o)
		return register{}, err
	}
	return register{o.address, o.handle}, nil
}

func (m *memory) release(h handle) {
	o := m.objects[uint32(h)]
	m.available += int64(len(o.bytes)) + objectOverhead
	m.retire(o)
}

func (m *memory) retire(o *object) {
	o.handle = (o.handle>>lifeShift+1)<<lifeShift | handle(uint32(o.handle))
	o.bytes, o.pointers = o.bytes[:0], o.pointers[:0]
	if cap(o.bytes) > keptBytes {
		o.bytes, o.pointers = nil, nil
	}
	m.free[o.class] = append(m.free[o.class], uint32(o.handle))
}

// live returns the object of a handle, or nil if there is none or that life is over.
func (m *memory) live(h handle) *object {
	if index := uint32(h); index != 0 && uint64(index) < uint64(len(m.objects)) && m.objects[index].handle == h {
		return m.objects[index]
	}
	return nil
}

func (m *memory) expose(h handle) {
	if o := m.live(h); o != nil {
		o.exposed, m.anyExposed = true, true
	}
}

// holds reports whether an address is in the object, or just past it.
func (o *object) holds(address uint64) bool {
	if o.handle.kind() == SymbolObject && !o.loaded {
		return address-o.address < 1<<o.class
	}
	return address-o.address <= uint64(len(o.bytes))
}

// recover gives an address that has no origin that of the exposed object that it is in, if any.
func (m *memory) recover(p register) register {
	if p.origin != 0 || !m.anyExposed {
		return p
	}
	after := sort.Search(len(m.objects), func(i int) bool { return m.objects[i].address > p.bits })
	if o := m.objects[after-1]; o.exposed && o.handle.kind() != NoObject && o.holds(p.bits) {
		p.origin = o.handle
	}
	return p
}

// derive returns the result of integer arithmetic on values of which one or both have an origin.
func (m *memory) derive(result uint64, x, y handle) register {
	if x == 0 || y == 0 {
		if o := m.live(x | y); o != nil && o.holds(result) {
			return register{result, o.handle}
		}
	}
	return register{bits: result}
}

// pointersNear returns the cells of the stored pointers that may overlap a range of bytes.
func (m *memory) pointersNear(o *object, offset, size uint64) []storedPointer {
	if len(o.pointers) == 0 || size == 0 {
		return nil
	}
	return o.pointers[max(offset/m.wordBytes, 1)-1 : (offset+size-1)/m.wordBytes+1]
}

func (m *memory) overlaps(p storedPointer, offset, size uint64) bool {
	return p.origin != 0 && p.offset < offset+size && offset < p.offset+m.wordBytes
}

// forgetPointers drops the origins of the pointers that a write touches.
func (m *memory) forgetPointers(o *object, offset, size uint64) {
	cells := m.pointersNear(o, offset, size)
	for i, p := range cells {
		if m.overlaps(p, offset, size) {
			cells[i].origin = 0
			if p.offset < offset || p.offset+m.wordBytes > offset+size {
				m.expose(p.origin)
			}
		}
	}
}

// exposePointers notes that a range of bytes is being read as something other than whole pointers.
func (m *memory) exposePointers(o *object, offset, size uint64) {
	for _, p := range m.pointersNear(o, offset, size) {
		if m.overlaps(p, offset, size) {
			m.expose(p.origin)
		}
	}
}

func (m *memory) rememberPointer(o *object, offset uint64, origin handle) {
	if len(o.pointers) == 0 {
		o.pointers = append(o.pointers, make([]storedPointer, uint64(len(o.bytes))/m.wordBytes+1)...)
	}
	o.pointers[offset/m.wordBytes] = storedPointer{origin, offset}
}

func (m *memory) originAt(o *object, offset uint64) handle {
	if len(o.pointers) > 0 && o.pointers[offset/m.wordBytes].offset == offset {
		return o.pointers[offset/m.wordBytes].origin
	}
	return 0
}
