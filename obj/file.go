// Package obj reads and writes ELF relocatable objects and archives of them.
package obj

import "debug/elf"

// File is a relocatable object in memory. The linker takes these, whether they come
// straight from the code generator or from Read.
type File struct {
	Name     string // for messages
	Class    elf.Class
	Machine  elf.Machine
	Flags    uint32
	Sections []Section
	Symbols  []Symbol
	Stacks   []StackUse
	Groups   []Group
}

// Group is a COMDAT group: of all groups with one signature, the linker keeps only the first.
type Group struct {
	Signature SymbolIndex
	Sections  []SectionIndex
}

// Range is the offsets from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// SectionIndex is an index into File.Sections, or one of the constants below.
type SectionIndex int32

// The sections of symbols that lie in none.
const (
	Undefined SectionIndex = -1
	Absolute  SectionIndex = -2
	Common    SectionIndex = -3 // zeroed data that the linker allocates; the value is its alignment
)

// SymbolIndex is an index into File.Symbols.
type SymbolIndex int32

// NoSymbol is the symbol of a relocation that has none. Its address is zero.
const NoSymbol SymbolIndex = -1

// Section is a run of bytes that the linker keeps or drops whole.
type Section struct {
	Name        string
	Type        elf.SectionType
	Flags       elf.SectionFlag
	Alignment   uint64
	Data        []byte
	Size        uint64 // of an SHT_NOBITS section, which has no Data
	Relocations []Relocation
	DataRanges  []Range      // the parts of a code section that are not instructions, in order
	EntrySize   uint64       // of the elements of an SHF_MERGE section or a table
	LinkedTo    SectionIndex // of an SHF_LINK_ORDER section
}

// Len returns the size of the section in memory.
func (s *Section) Len() uint64 {
	if s.Type == elf.SHT_NOBITS {
		return s.Size
	}
	return uint64(len(s.Data))
}

// Symbol names an offset in a section. The value of a Thumb function has bit 0 set.
type Symbol struct {
	Name        string
	Binding     elf.SymBind
	Type        elf.SymType
	Section     SectionIndex
	Value, Size uint64
	Visibility  elf.SymVis
}

// Relocation asks the linker to patch Offset. The addend is always explicit here; Write and
// Read move it into and out of the section's bytes on machines that use REL. It is ELF's
// addend, so that of a Thumb branch or an amd64 call to the start of its symbol is -4.
type Relocation struct {
	Offset uint64
	Type   uint32 // the machine's ELF relocation number
	Symbol SymbolIndex
	Addend int64
}
