package pcode

import (
	"encoding/binary"
	"fmt"
)

// Each static, slot and heap block is an object of its own. A pointer is a generation of 8 bits, an
// object's number of 24, and an offset of 32, which is biased so that it can go below the start.
// Number 0 is no object, and holds the functions.
const (
	mostObjects   = 1 << 24
	offsetBias    = 1 << 31
	largestObject = 1<<31 - 1
	firstFunction = offsetBias

	// objectOverhead is what an object counts for against the limit, besides its bytes.
	objectOverhead = 96
	// remembered is how many freed blocks keep their description, before their numbers are used again.
	remembered = 1 << 14
)

func pointerTo(number uint32, generation uint8) uint64 {
	return uint64(generation)<<56 | uint64(number)<<32 | offsetBias
}

func numberOf(pointer uint64) uint32 { return uint32(pointer>>32) & (mostObjects - 1) }

func offsetOf(pointer uint64) int64 { return int64(uint32(pointer)) - offsetBias }

func (p *Program) functionAt(pointer uint64) *function {
	if index := pointer - firstFunction; index < uint64(len(p.functions)) {
		return p.functions[index]
	}
	return nil
}

type objectKind uint8

const (
	heapObject objectKind = iota
	stackObject
	staticObject
	constantObject
)

var kindNames = [...]string{heapObject: "heap block", stackObject: "local", staticObject: "static", constantObject: "constant"}

type object struct {
	bytes      []byte
	size       int64
	owner      string   // what it is for: a static's name, or the function that made it, whose name has its type
	site       location // where the program asked for it
	kind       objectKind
	generation uint8
	isLive     bool
}

type memory struct {
	objects []object
	unused  []uint32 // numbers
	freed   []uint32 // those of heap blocks, oldest first
	room    int64    // the bytes that are left of the limit
}

// allocate returns null if there is no room. The bytes are zero.
func (m *memory) allocate(size uint64, kind objectKind, owner string, site location) uint64 {
	if size > largestObject || int64(size)+objectOverhead > m.room || len(m.unused) == 0 && len(m.objects) == mostObjects {
		return 0
	}
	if len(m.unused) == 0 {
		m.unused, m.objects = append(m.unused, uint32(len(m.objects))), append(m.objects, object{})
	}
	number := m.unused[len(m.unused)-1]
	m.unused, m.room = m.unused[:len(m.unused)-1], m.room-int64(size)-objectOverhead
	o := &m.objects[number]
	*o = object{
		bytes: append(o.bytes[:0], make([]byte, size)...), size: int64(size),
		owner: owner, site: site, kind: kind, generation: o.generation + 1, isLive: true,
	}
	return pointerTo(number, o.generation)
}

func (m *memory) release(pointer uint64) {
	const keptBytes = 256 // a small buffer serves the next object
	number := numberOf(pointer)
	o := &m.objects[number]
	o.isLive, m.room = false, m.room+o.size+objectOverhead
	if cap(o.bytes) > keptBytes {
		o.bytes = nil
	}
	if o.kind == heapObject {
		m.freed = append(m.freed, number)
		if len(m.freed) <= remembered {
			return
		}
		number, m.freed = m.freed[0], m.freed[1:]
	}
	m.unused = append(m.unused, number)
}

// violation is a misuse of memory. It unwinds to the machine's loop, so accesses need no test of their own.
type violation struct {
	what   string  // empty for a pointer to nothing
	object *object // nil if its number has been used again
}

func (m *memory) find(pointer uint64, whenDead string) *object {
	number := numberOf(pointer)
	if number == 0 || int(number) >= len(m.objects) {
		panic(violation{})
	}
	o := &m.objects[number]
	if o.generation != uint8(pointer>>56) {
		panic(violation{what: whenDead})
	}
	if !o.isLive {
		panic(violation{whenDead, o})
	}
	return o
}

// bytes returns a range of an object, for reading or for writing.
func (m *memory) bytes(pointer, size uint64, writes bool) []byte {
	if size == 0 {
		return nil
	}
	o, offset := m.find(pointer, "use after free"), offsetOf(pointer)
	if offset < 0 || size > largestObject || offset+int64(size) > o.size {
		panic(violation{fmt.Sprintf("out-of-bounds access of %d bytes from offset %d", size, offset), o})
	}
	if writes && o.kind == constantObject {
		panic(violation{"write to a constant", o})
	}
	return o.bytes[offset : offset+int64(size)]
}

func (m *memory) free(pointer, size uint64) {
	o := m.find(pointer, "double free")
	if o.kind != heapObject || offsetOf(pointer) != 0 || size != uint64(o.size) {
		panic(violation{fmt.Sprintf("free of %d bytes from offset %d", size, offsetOf(pointer)), o})
	}
	m.release(pointer)
}

func (m *memory) load(pointer uint64, width int64) uint64 {
	switch bytes := m.bytes(pointer, uint64(width+7)/8, false); len(bytes) {
	case 8:
		return binary.LittleEndian.Uint64(bytes)
	case 4:
		return uint64(binary.LittleEndian.Uint32(bytes))
	case 2:
		return uint64(binary.LittleEndian.Uint16(bytes))
	default:
		return uint64(bytes[0])
	}
}

func (m *memory) store(pointer uint64, width int64, value uint64) {
	switch bytes := m.bytes(pointer, uint64(width+7)/8, true); len(bytes) {
	case 8:
		binary.LittleEndian.PutUint64(bytes, value)
	case 4:
		binary.LittleEndian.PutUint32(bytes, uint32(value))
	case 2:
		binary.LittleEndian.PutUint16(bytes, uint16(value))
	default:
		bytes[0] = byte(unsigned(value, width))
	}
}

// text reads up to a NUL.
func (m *memory) text(pointer uint64) string {
	size := uint64(0)
	for m.load(pointer+size, 8) != 0 {
		size++
	}
	return string(m.bytes(pointer, size, false))
}
