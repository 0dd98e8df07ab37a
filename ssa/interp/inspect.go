package interp

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Object names an object of a machine. Objects can be compared with ==, and used as keys.
type Object struct{ handle handle }

// Pointer is what an address stands for.
type Pointer struct {
	Kind   ObjectKind
	Object Object
	Symbol ssa.Symbol // of a SymbolObject
	Offset int64      // from the object's start; with NoObject, the address itself
	Freed  bool       // the object is gone, as all those on the stack are once a call ends; Offset is then 0
}

// StoredPointer is a pointer in the word at offset At of an object.
type StoredPointer struct {
	At int64
	Pointer
}

// Snapshot is a copy of an object that does not depend on a machine's addresses.
type Snapshot struct {
	Alignment int64
	Bytes     []byte          // zero where a pointer is
	Pointers  []StoredPointer // in order; none is of kind NoObject
}

func pointerValue(p register) Value { return Value{ssa.Ptr, [4]uint64{p.bits}, p.origin} }

func (v Value) register() register { return register{v.Bits[0], v.origin} }

// Allocate returns a pointer to a new HostObject, full of zeros, that lasts as long as the machine.
func (m *Machine) Allocate(size, alignment int64) (Value, error) {
	p, err := m.allocate(HostObject, uint64(size), max(alignment, 1))
	return pointerValue(p), asError(err)
}

// Offset returns a pointer moved by a number of bytes.
func (m *Machine) Offset(pointer Value, bytes int64) Value {
	return pointerValue(m.moved(pointer.register(), uint64(bytes)))
}

// Load returns the value that a pointer points to.
func (m *Machine) Load(t ssa.Type, pointer Value) (Value, error) {
	var registers [4]register
	err := m.load(registers[:], t, pointer.register(), ssa.Unaligned)
	return valueOf(t, registers[:]), asError(err)
}

// Store writes a value where a pointer points.
func (m *Machine) Store(pointer, value Value) error {
	return asError(m.store(flatten(nil, []Value{value}), value.Type, pointer.register(), ssa.Unaligned))
}

// Read returns a copy of the bytes that a pointer points to.
func (m *Machine) Read(pointer Value, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	o, offset, err := m.locate(pointer.register(), uint64(size), 1, false)
	if err != nil {
		return nil, err
	}
	return slices.Clone(o.bytes[offset:][:size]), nil
}

// Write copies bytes to where a pointer points.
func (m *Machine) Write(pointer Value, bytes []byte) error {
	if len(bytes) == 0 {
		return nil
	}
	o, offset, err := m.locate(pointer.register(), uint64(len(bytes)), 1, true)
	if err != nil {
		return err
	}
	copy(o.bytes[offset:], bytes)
	m.forgetPointers(o, offset, uint64(len(bytes)))
	return nil
}

// Resolve says what a pointer, or an integer made from one, points to.
func (m *Machine) Resolve(pointer Value) Pointer { return m.resolve(pointer.register()) }

func (m *Machine) resolve(p register) Pointer {
	resolved := Pointer{Kind: p.origin.kind(), Object: Object{p.origin}}
	switch o := m.live(p.origin); {
	case p.origin == 0:
		resolved.Offset = int64(p.bits)
	case o == nil:
		resolved.Freed = true
	default:
		resolved.Symbol, resolved.Offset = o.symbol, m.module.Word().Wrap(int64(p.bits-o.address))
	}
	return resolved
}

// Snapshot copies an object. It fails with InvalidAddress if a word seems to hold an address that
// was taken apart or scrambled, since that number means nothing outside this machine.
func (m *Machine) Snapshot(of Object) (Snapshot, error) {
	o, err := m.find(register{origin: of.handle})
	if err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Alignment: o.alignment, Bytes: slices.Clone(o.bytes)}
	for _, p := range o.pointers {
		if p.origin != 0 {
			snapshot.Pointers = append(snapshot.Pointers, StoredPointer{int64(p.offset), m.resolve(m.read(o, p.offset, m.wordBytes))})
			clear(snapshot.Bytes[p.offset:][:m.wordBytes])
		}
	}
	rest := &object{bytes: snapshot.Bytes}
	for offset := uint64(0); m.anyExposed && offset+m.wordBytes <= uint64(len(rest.bytes)); offset += m.wordBytes {
		if m.recover(m.read(rest, offset, m.wordBytes)).origin != 0 {
			return Snapshot{}, newError(InvalidAddress, "the number at offset %d was computed from an address", offset)
		}
	}
	return snapshot, nil
}
