// Package reloc describes the ELF relocations of each machine as data: what value each computes,
// its range, and which bits receive it. The object writer and the linker both work from it.
package reloc

import (
	"debug/elf"
	"fmt"
	"math"
)

// Machine is what objects and the linker need to know of an instruction set.
type Machine struct {
	Class          elf.Class
	InPlaceAddends bool     // it uses REL rather than RELA
	Address        uint32   // the relocation for a whole address
	Word           uint32   // the relocation for 32 bits, such as an offset into a debug section
	CodeMark       string   // the mapping symbol that precedes our instructions, if it has any
	FunctionTag    uint64   // the bits of a function's value that select its instruction set
	Fill           byte     // for gaps between sections of code
	ABIFlags       uint32   // the bits of e_flags on which objects must agree
	ABIOptional    bool     // an object with none of those bits suits any ABI
	Nops           []string // by length, for what is left of the padding of an Align relocation

	kinds []Kind
	name  func(uint32) string
}

// ForMachine returns the description of a machine, or nil if there is none.
func ForMachine(machine elf.Machine) *Machine {
	switch machine {
	case elf.EM_X86_64:
		return &amd64
	case elf.EM_ARM:
		return &arm
	case elf.EM_AARCH64:
		return &arm64
	case elf.EM_RISCV:
		return &riscv32
	}
	return nil
}

// AddressBytes returns the size of an address.
func (m *Machine) AddressBytes() int { return m.kinds[m.Address].Field.Size }

// Kind returns the description of a relocation type, or nil if it is not supported.
func (m *Machine) Kind(number uint32) *Kind {
	if number >= uint32(len(m.kinds)) || m.kinds[number].Field == nil {
		return nil
	}
	return &m.kinds[number]
}

// Name returns the name of a relocation type, supported or not.
func (m *Machine) Name(number uint32) string { return m.name(number) }

// Kind is a type of relocation. Its value is the target, plus the addend, less the origin.
type Kind struct {
	Field  *Field
	Target Target
	Origin Origin
	Action Action
	Branch *Branch
}

// Target is the address that a relocation starts from.
type Target uint8

// The targets.
const (
	Symbol Target = iota
	Slot          // the symbol's slot in the global offset table
	Table         // the global offset table
)

// Origin is what a relocation's value is relative to.
type Origin uint8

// The origins.
const (
	Zero        Origin = iota
	Place              // the patched address
	PlacePage          // its 4 KiB page; the target is rounded down to its page too
	TableStart         // the global offset table
	TablePage          // its 4 KiB page
	PairedPlace        // the value is that of the relocation at the symbol
)

// Action is what a relocation does with its value.
type Action uint8

// The actions.
const (
	Store    Action = iota
	Add             // to the field, which wraps
	Subtract        // from the field, which wraps
	Ignore
	Align // the addend counts bytes of padding, of which the linker removes the surplus
)

// Branch describes a relocation of a direct branch.
type Branch struct {
	Bias   int64   // how far beyond the place the processor measures from
	Tag    uint64  // the FunctionTag of the instruction set that the branch is in
	Veneer *Veneer // for a target that is out of reach or in the other instruction set

	// Link makes a call stay in its instruction set or leave it. It is nil for a jump.
	Link func(code []byte, exchange bool, distance int64)
}

// Veneer is code that jumps to any address and changes no register that a call must preserve.
type Veneer struct {
	Code        string // aligned to 4 bytes
	Relocations []VeneerRelocation
	Mark        string // its mapping symbol
	DataOffset  int    // where data follows the instructions, if it does
}

// VeneerRelocation is a relocation of a veneer against its destination.
type VeneerRelocation struct {
	Offset int
	Type   uint32
}

// A span copies count bits of a value, starting at bit from, to bit to of the little-endian field.
type span struct{ from, to, count uint8 }

// Field is the bits that receive a value.
type Field struct {
	Size     int
	Min, Max int64
	Multiple int64 // if set, the value must be a multiple of it

	spans       []span
	roundedFrom uint8  // if set, a span from this bit is rounded, since the low part is sign-extended
	thumbJ      bool   // bits 22 and 23 are stored as J2 and J1: inverted unless the value is negative
	addend      *Field // holds the addend under REL, if not the field itself
}

// Fits reports whether the field can hold a value.
func (f *Field) Fits(value int64) bool {
	return value >= f.Min && value <= f.Max && (f.Multiple == 0 || value&(f.Multiple-1) == 0)
}

// Put stores a value in the first Size bytes of code, unless it does not fit.
func (f *Field) Put(code []byte, value int64) error {
	switch {
	case f.Fits(value):
		f.put(code, value)
		return nil
	case value < f.Min || value > f.Max:
		return fmt.Errorf("out of range: %d is outside %d..%d", value, f.Min, f.Max)
	}
	return fmt.Errorf("misaligned: %d is not a multiple of %d", value, f.Multiple)
}

func (f *Field) put(code []byte, value int64) {
	if f.thumbJ && value >= 0 {
		value ^= 3 << 22
	}
	word := f.load(code)
	for _, s := range f.spans {
		part, mask := value, uint64(math.MaxUint64)>>(64-s.count)
		if s.from == f.roundedFrom && s.from != 0 {
			part += 1 << (s.from - 1)
		}
		word = word&^(mask<<s.to) | uint64(part>>s.from)&mask<<s.to
	}
	for i := range f.Size {
		code[i] = byte(word >> (8 * i))
	}
}

// Get returns the value in a field, sign-extended.
func (f *Field) Get(code []byte) int64 {
	word, value, top := f.load(code), uint64(0), uint8(0)
	for _, s := range f.spans {
		value |= word >> s.to & (math.MaxUint64 >> (64 - s.count)) << s.from
		top = max(top, s.from+s.count)
	}
	signed := int64(value) << (64 - top) >> (64 - top)
	if f.thumbJ && signed >= 0 {
		signed ^= 3 << 22
	}
	return signed
}

func (f *Field) load(code []byte) (word uint64) {
	for i, b := range code[:f.Size] {
		word |= uint64(b) << (8 * i)
	}
	return word
}

// Addend returns the field that holds the addend on a machine with InPlaceAddends.
func (f *Field) Addend() *Field {
	if f.addend != nil {
		return f.addend
	}
	return f
}

// signed returns a field for a signed value of the given number of bits, whose low bits must be zero
// unless a span holds them.
func signed(size int, bits uint8, spans ...span) *Field {
	lowest := bits
	for _, s := range spans {
		lowest = min(lowest, s.from)
	}
	return &Field{Size: size, Min: -1 << (bits - 1), Max: 1<<(bits-1) - 1, Multiple: 1 << lowest, spans: spans}
}

// part returns a field for some bits of a value whose other bits another relocation stores and checks.
func part(size int, spans ...span) *Field {
	return &Field{Size: size, Min: math.MinInt64, Max: math.MaxInt64, spans: spans}
}

func (f *Field) within(low, high int64) *Field { f.Min, f.Max = low, high; return f }
func (f *Field) multipleOf(n int64) *Field     { f.Multiple = n; return f }

// Fields of whole bytes. A data field takes both signed and unsigned values.
var (
	nothing = part(0)
	data8   = part(1, span{0, 0, 8}).within(math.MinInt8, math.MaxUint8)
	data16  = part(2, span{0, 0, 16}).within(math.MinInt16, math.MaxUint16)
	data32  = part(4, span{0, 0, 32}).within(math.MinInt32, math.MaxUint32)
	data64  = part(8, span{0, 0, 64})
	int8s   = signed(1, 8, span{0, 0, 8})
	int16s  = signed(2, 16, span{0, 0, 16})
	int32s  = signed(4, 32, span{0, 0, 32})
)
