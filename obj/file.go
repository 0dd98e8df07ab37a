// Package obj reads and writes ELF relocatable objects.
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
}

// StackUse says how many bytes of stack a function uses, without those of its callees.
type StackUse struct {
	Function SymbolIndex
	Bytes    uint64
}

// Range is the offsets from Start up to, but not including, End.
type Range struct{ Start, End uint64 }

// SectionIndex is an index into File.Sections, or Undefined or Absolute.
type SectionIndex int32

// The sections of symbols that lie in none.
const (
	Undefined SectionIndex = -1
	Absolute  SectionIndex = -2
)

// SymbolIndex is an index into File.Symbols.
type SymbolIndex int32

// Section is a run of bytes that the linker keeps or drops whole.
type Section struct {
	Name        string
	Type        elf.SectionType
	Flags       elf.SectionFlag
	Alignment   uint64
	Data        []byte
	Size        uint64 // of an SHT_NOBITS section, which has no Data
	Relocations []Relocation
	DataRanges  []Range // the parts of a code section that are not instructions, in order
}

// Symbol names an offset in a section. The value of a Thumb function has bit 0 set.
type Symbol struct {
	Name        string
	Binding     elf.SymBind
	Type        elf.SymType
	Section     SectionIndex
	Value, Size uint64
}

// Relocation asks the linker to patch Offset. The addend is always explicit here; Write and
// Read move it into and out of the section's bytes on machines that use REL.
type Relocation struct {
	Offset uint64
	Type   uint32 // the machine's ELF relocation number
	Symbol SymbolIndex
	Addend int64
}
