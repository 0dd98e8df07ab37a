package interp

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// This file has what the host can do to a machine's memory, between calls or from Options.External.

// Pointer is what an address stands for.
type Pointer struct {
	Kind   ObjectKind
	Symbol ssa.Symbol // of a SymbolObject
	Offset int64      // from the object's start; with NoObject, the address itself
	Freed  bool       // the object is gone, as all those on the stack are once a call ends; Offset is then 0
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
	resolved := Pointer{Kind: p.origin.kind()}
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
