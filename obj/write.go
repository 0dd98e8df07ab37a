package obj

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/internal/reloc"
)

const (
	// stackNote tells other linkers that the code needs no executable stack.
	stackNote   = ".note.GNU-stack"
	groupComdat = 1
)

// Write returns the file as an ELF relocatable object, with the mapping symbols and build
// attributes that the machine's tools expect.
func Write(f *File) ([]byte, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	w := writer{file: f, machine: reloc.ForMachine(f.Machine), sections: f.Sections}
	data, err := w.write()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	return data, nil
}

// MappingSymbols returns the symbols that tell a disassembler where instructions and data lie, for
// the code sections that have none yet. Some machines use none.
func (f *File) MappingSymbols() []Symbol {
	machine := reloc.ForMachine(f.Machine)
	if machine == nil || machine.CodeMark == "" {
		return nil
	}
	mapped := make([]bool, len(f.Sections))
	for i := range f.Symbols {
		if s := &f.Symbols[i]; s.Binding == elf.STB_LOCAL && f.hasSection(s.Section) && elfwrite.IsMappingSymbol(s.Name) {
			mapped[s.Section] = true
		}
	}
	var symbols []Symbol
	for i := range f.Sections {
		s := &f.Sections[i]
		if mapped[i] || s.Flags&elf.SHF_EXECINSTR == 0 {
			continue
		}
		mark := func(name string, start, end uint64) {
			if start < end {
				symbols = append(symbols, Symbol{Name: name, Section: SectionIndex(i), Value: start})
			}
		}
		code := uint64(0)
		for _, data := range s.DataRanges {
			mark(machine.CodeMark, code, data.Start)
			mark("$d", data.Start, data.End)
			code = data.End
		}
		mark(machine.CodeMark, code, s.Len())
	}
	return symbols
}

// A writer puts the groups first, as ELF requires; then the sections, the symbols, the relocations.
type writer struct {
	file     *File
	machine  *reloc.Machine
	sections []Section
	out      elfwrite.File
	symbols  []uint32 // the ELF index of each symbol
	table    uint32   // the ELF index of the symbol table
}

func (w *writer) write() ([]byte, error) {
	f := w.file
	w.out = elfwrite.File{Class: f.Class, Type: elf.ET_REL, Machine: f.Machine, Flags: f.Flags}
	w.out.Sections = make([]elfwrite.Section, len(f.Groups), len(f.Groups)+2*len(f.Sections)+8)
	if len(f.Stacks) > 0 {
		w.sections = append(slices.Clip(w.sections), w.stacks())
	}
	for i := range w.sections {
		if err := w.addSection(&w.sections[i]); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(f.Sections, func(s Section) bool { return s.Type == elfwrite.AttributesType }) {
		w.out.AddAttributes()
	}
	w.out.Add(elfwrite.Section{Name: stackNote, Type: elf.SHT_PROGBITS, Alignment: 1})
	w.addSymbols()
	relocations := make([]uint32, len(w.sections))
	for i := range w.sections {
		if len(w.sections[i].Relocations) > 0 {
			relocations[i] = w.addRelocations(SectionIndex(i))
		}
	}
	for i, group := range f.Groups {
		w.out.Sections[i] = w.group(group, relocations)
	}
	return w.out.Bytes()
}

func (w *writer) sectionIndex(section SectionIndex) uint32 {
	return uint32(len(w.file.Groups)) + uint32(section) + 1
}

func (w *writer) stacks() Section {
	s := Section{Name: stacksSection, Type: elf.SHT_PROGBITS, Alignment: 1}
	for _, use := range w.file.Stacks {
		s.Relocations = append(s.Relocations, Relocation{Offset: s.Len(), Type: w.machine.Address, Symbol: use.Function})
		s.Data = append(s.Data, make([]byte, w.machine.AddressBytes())...)
		s.Data = use.appendTo(s.Data)
	}
	return s
}

func (w *writer) addSection(s *Section) error {
	out := elfwrite.Section{
		Name: s.Name, Type: s.Type, Flags: s.Flags &^ elf.SHF_GROUP, Alignment: s.Alignment,
		EntrySize: s.EntrySize, Data: s.Data, Size: s.Size,
	}
	if s.Flags&elf.SHF_LINK_ORDER != 0 {
		out.Link = w.sectionIndex(s.LinkedTo)
	}
	if w.machine.InPlaceAddends && len(s.Relocations) > 0 && s.Flags&elf.SHF_COMPRESSED == 0 {
		out.Data = slices.Clone(s.Data)
		for _, r := range s.Relocations {
			if err := w.putAddend(out.Data[r.Offset:], r); err != nil {
				return fmt.Errorf("section %q: the addend of %s at %#x is %w", s.Name, w.machine.Name(r.Type), r.Offset, err)
			}
		}
	}
	w.out.Add(out)
	return nil
}

func (w *writer) putAddend(code []byte, r Relocation) error {
	if kind := w.machine.Kind(r.Type); kind != nil {
		return kind.Field.Addend().Put(code, r.Addend)
	} else if r.Addend != 0 {
		return fmt.Errorf("%d, but where it goes is not known", r.Addend)
	}
	return nil
}

func (w *writer) addSymbols() {
	marks := w.file.MappingSymbols()
	out := make([]elfwrite.Symbol, 0, len(w.file.Symbols)+len(marks))
	w.symbols = make([]uint32, len(w.file.Symbols))
	add := func(local bool) {
		for i := range w.file.Symbols {
			if s := &w.file.Symbols[i]; (s.Binding == elf.STB_LOCAL) == local {
				out = append(out, w.symbol(s))
				w.symbols[i] = uint32(len(out))
			}
		}
	}
	add(true)
	for i := range marks {
		out = append(out, w.symbol(&marks[i]))
	}
	add(false)
	w.table = w.out.AddSymbols(out)
}

func (w *writer) symbol(s *Symbol) elfwrite.Symbol {
	out := elfwrite.Symbol{Name: s.Name, Binding: s.Binding, Type: s.Type, Visibility: s.Visibility, Value: s.Value, Size: s.Size}
	switch s.Section {
	case Undefined:
	case Absolute:
		out.Special = elf.SHN_ABS
	case Common:
		out.Special = elf.SHN_COMMON
	default:
		out.Section = w.sectionIndex(s.Section)
	}
	return out
}

func (w *writer) addRelocations(index SectionIndex) uint32 {
	s, word := &w.sections[index], uint64(w.machine.AddressBytes())
	out := elfwrite.Section{
		Name: ".rela", Type: elf.SHT_RELA, Flags: elf.SHF_INFO_LINK, Alignment: word, EntrySize: 3 * word,
		Link: w.table, Info: w.sectionIndex(index),
	}
	if w.machine.InPlaceAddends {
		out.Name, out.Type, out.EntrySize = ".rel", elf.SHT_REL, 2*word
	}
	e := elfwrite.Encoder{Class: w.file.Class, Data: make([]byte, 0, int(out.EntrySize)*len(s.Relocations))}
	for _, r := range s.Relocations {
		symbol := uint32(0)
		if r.Symbol != NoSymbol {
			symbol = w.symbols[r.Symbol]
		}
		e.Address(r.Offset)
		if w.file.Class == elf.ELFCLASS64 {
			e.Address(elf.R_INFO(symbol, r.Type))
		} else {
			e.Uint32(elf.R_INFO32(symbol, r.Type))
		}
		if out.Type == elf.SHT_RELA {
			e.Address(uint64(r.Addend))
		}
	}
	out.Name, out.Data = out.Name+s.Name, e.Data
	return w.out.Add(out)
}

func (w *writer) group(group Group, relocations []uint32) elfwrite.Section {
	var e elfwrite.Encoder
	e.Uint32(groupComdat)
	for _, section := range group.Sections {
		for _, member := range [...]uint32{w.sectionIndex(section), relocations[section]} {
			if member != 0 {
				e.Uint32(member)
				w.out.Sections[member-1].Flags |= elf.SHF_GROUP
			}
		}
	}
	return elfwrite.Section{
		Name: ".group", Type: elf.SHT_GROUP, Alignment: 4, EntrySize: 4,
		Link: w.table, Info: w.symbols[group.Signature], Data: e.Data,
	}
}
