package obj

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/internal/reloc"
)

// Read parses an ELF relocatable object. The result shares memory with data, and never changes it.
//
// Tables of symbols, strings, relocations and groups become fields of the File, not sections.
func Read(name string, data []byte) (*File, error) {
	r := reader{data: data, file: &File{Name: name}}
	for _, step := range []func() error{
		r.readHeader, r.readSections, r.readSymbols, r.readDependents, r.file.validate, r.takeAddends, r.readStacks, r.readABI,
	} {
		if err := step(); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return r.file, nil
}

type sectionHeader struct {
	Section
	nameOffset, link, info uint32
	offset                 uint64
	index                  SectionIndex // in the File, or Undefined
}

type reader struct {
	data    []byte
	file    *File
	machine *reloc.Machine
	sizes   elfwrite.Sizes
	headers []sectionHeader
	stacks  *sectionHeader
}

func damaged(format string, arguments ...any) error {
	return fmt.Errorf("damaged object: "+format, arguments...)
}

func (r *reader) cursor(data []byte) cursor {
	return cursor{data: data, addressBytes: int(r.sizes.Address)}
}

func (r *reader) readHeader() error {
	if len(r.data) < elf.EI_NIDENT || !bytes.HasPrefix(r.data, []byte(elf.ELFMAG)) {
		return errors.New("not an ELF object")
	}
	if elf.Data(r.data[elf.EI_DATA]) != elf.ELFDATA2LSB {
		return errors.New("not a little-endian object")
	}
	f := r.file
	f.Class = elf.Class(r.data[elf.EI_CLASS])
	r.sizes = elfwrite.SizesOf(f.Class)
	c := r.cursor(r.data[elf.EI_NIDENT:])
	kind := elf.Type(c.uint16())
	f.Machine = elf.Machine(c.uint16())
	c.take(4 + 2*r.sizes.Address) // version, entry, segments
	tableOffset := c.address()
	f.Flags = c.uint32()
	c.take(6) // sizes of the header and the segments
	entrySize, count, namesIndex := c.uint16(), c.uint16(), c.uint16()
	r.machine = reloc.ForMachine(f.Machine)
	switch {
	case c.short:
		return damaged("the header is cut short")
	case kind != elf.ET_REL:
		return fmt.Errorf("not a relocatable object, but %v", kind)
	case r.machine == nil || r.machine.Class != f.Class:
		return f.validate()
	case uint64(entrySize) != r.sizes.Section || tableOffset == 0 || tableOffset > uint64(len(r.data)):
		return damaged("invalid section table")
	}
	return r.readSectionHeaders(r.data[tableOffset:], uint64(count), uint32(namesIndex))
}

func (r *reader) readSectionHeaders(table []byte, count uint64, namesIndex uint32) error {
	c := r.cursor(table)
	null := readSectionHeader(&c)
	if count == 0 {
		count = null.Size
	}
	if namesIndex == uint32(elf.SHN_XINDEX) {
		namesIndex = null.link
	}
	if count == 0 || count > uint64(len(table))/r.sizes.Section {
		return damaged("the section table is cut short")
	}
	r.headers = make([]sectionHeader, count)
	// Bounding the sum as well keeps overlapping sections from multiplying the work.
	remaining := uint64(len(r.data))
	for i := 1; i < len(r.headers); i++ {
		h := readSectionHeader(&c)
		if h.Type != elf.SHT_NOBITS && h.Type != elf.SHT_NULL && h.Size > 0 {
			if h.Size > remaining || h.offset > uint64(len(r.data))-h.Size {
				return damaged("section %d lies outside the file", i)
			}
			remaining -= h.Size
			h.Data, h.Size = slices.Clip(r.data[h.offset:h.offset+h.Size]), 0
		}
		r.headers[i] = h
	}
	names := r.stringTable(namesIndex)
	for i := 1; i < len(r.headers); i++ {
		var ok bool
		if r.headers[i].Name, ok = stringAt(names, r.headers[i].nameOffset); !ok {
			return damaged("section %d has no name", i)
		}
	}
	return nil
}

func readSectionHeader(c *cursor) (h sectionHeader) {
	h.nameOffset, h.Type, h.Flags = c.uint32(), elf.SectionType(c.uint32()), elf.SectionFlag(c.address())
	c.address()
	h.offset, h.Size, h.link, h.info = c.address(), c.address(), c.uint32(), c.uint32()
	h.Alignment, h.EntrySize = c.address(), c.address()
	return h
}

// header returns the header with an ELF index, or that of the null section if there is none.
func (r *reader) header(index uint32) *sectionHeader {
	if uint64(index) >= uint64(len(r.headers)) {
		index = 0
	}
	return &r.headers[index]
}

func (r *reader) stringTable(index uint32) string {
	if h := r.header(index); h.Type == elf.SHT_STRTAB {
		return string(h.Data)
	}
	return ""
}

func stringAt(table string, offset uint32) (string, bool) {
	if uint64(offset) >= uint64(len(table)) {
		return "", false
	}
	text, _, terminated := strings.Cut(table[offset:], "\x00")
	return text, terminated
}

func (r *reader) readSections() error {
	const addressSignificance = 0x6FFF4C03 // LLVM's list of symbol indices, which we renumber
	f := r.file
	for i := range r.headers {
		h := &r.headers[i]
		h.index = Undefined
		switch h.Type {
		case elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_SYMTAB_SHNDX, elf.SHT_STRTAB, elf.SHT_REL, elf.SHT_RELA, elf.SHT_GROUP, addressSignificance:
			continue
		}
		switch {
		case h.Name == stackNote && h.Flags&elf.SHF_EXECINSTR != 0:
			return errors.New("the object needs an executable stack, which is not supported")
		case h.Name == stackNote:
		case h.Name == stacksSection:
			r.stacks = h
		default:
			h.index = SectionIndex(len(f.Sections))
			h.Flags &^= elf.SHF_GROUP
			f.Sections = append(f.Sections, h.Section)
		}
	}
	for i := range r.headers {
		if h := &r.headers[i]; h.index != Undefined && h.Flags&elf.SHF_LINK_ORDER != 0 {
			f.Sections[h.index].LinkedTo = r.header(h.link).index
		}
	}
	return nil
}

func (r *reader) readSymbols() error {
	var table *sectionHeader
	var extended cursor
	for i := range r.headers {
		switch h := &r.headers[i]; {
		case h.Type == elf.SHT_SYMTAB && table != nil:
			return damaged("there are two symbol tables")
		case h.Type == elf.SHT_SYMTAB:
			table = h
		case h.Type == elf.SHT_SYMTAB_SHNDX:
			extended = r.cursor(h.Data)
		}
	}
	if table == nil {
		return nil
	}
	if table.Len()%r.sizes.Symbol != 0 {
		return damaged("the symbol table is cut short")
	}
	names, c := r.stringTable(table.link), r.cursor(table.Data)
	c.take(r.sizes.Symbol)
	extended.take(4)
	r.file.Symbols = make([]Symbol, uint64(len(c.data))/r.sizes.Symbol)
	for i := range r.file.Symbols {
		if !r.readSymbol(&r.file.Symbols[i], &c, names, extended.uint32()) {
			return damaged("symbol %d has an invalid name or section", i+1)
		}
	}
	return nil
}

func (r *reader) readSymbol(s *Symbol, c *cursor, names string, extended uint32) (ok bool) {
	s.Name, ok = stringAt(names, c.uint32())
	if r.file.Class == elf.ELFCLASS32 {
		s.Value, s.Size = c.address(), c.address()
	}
	info, other, section := c.uint8(), c.uint8(), elf.SectionIndex(c.uint16())
	if r.file.Class == elf.ELFCLASS64 {
		s.Value, s.Size = c.address(), c.address()
	}
	s.Binding, s.Type, s.Visibility = elf.ST_BIND(info), elf.ST_TYPE(info), elf.ST_VISIBILITY(other)
	switch {
	case section == elf.SHN_UNDEF:
		s.Section = Undefined
	case section == elf.SHN_ABS:
		s.Section = Absolute
	case section == elf.SHN_COMMON:
		s.Section = Common
	case section >= elf.SHN_LORESERVE && section != elf.SHN_XINDEX:
		return false
	default:
		if section != elf.SHN_XINDEX {
			extended = uint32(section)
		}
		h := r.header(extended)
		s.Section = h.index
		if h.index == Undefined {
			// Assemblers make symbols for sections that we do not keep as such, groups above all.
			if s.Type == elf.STT_SECTION {
				s.Name, s.Type = h.Name, elf.STT_NOTYPE
			}
			s.Section = Absolute
			return ok && h.Type != elf.SHT_NULL && s.Binding == elf.STB_LOCAL
		}
	}
	return ok
}

// readDependents reads the sections that describe other sections.
func (r *reader) readDependents() error {
	for i := range r.headers {
		var err error
		switch h := &r.headers[i]; h.Type {
		case elf.SHT_REL, elf.SHT_RELA:
			err = r.readRelocations(h)
		case elf.SHT_GROUP:
			err = r.readGroup(h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// symbolIndex converts an ELF index, keeping one that is out of range out of range.
func (r *reader) symbolIndex(index uint32) SymbolIndex {
	return SymbolIndex(min(int64(index)-1, int64(len(r.file.Symbols))))
}

func (r *reader) readRelocations(h *sectionHeader) error {
	target, entrySize := r.header(h.info), 3*r.sizes.Address
	if h.Type == elf.SHT_REL {
		entrySize = 2 * r.sizes.Address
	}
	section := &target.Section
	if target.index != Undefined {
		section = &r.file.Sections[target.index]
	}
	if target.index == Undefined && target != r.stacks || section.Relocations != nil ||
		h.Len()%entrySize != 0 || (h.Type == elf.SHT_REL) != r.machine.InPlaceAddends {
		return damaged("invalid relocation section %q", h.Name)
	}
	c := r.cursor(h.Data)
	section.Relocations = make([]Relocation, h.Len()/entrySize)
	for i := range section.Relocations {
		offset, info := c.address(), c.address()
		var addend uint64
		if h.Type == elf.SHT_RELA {
			addend = c.address()
		}
		if r.file.Class == elf.ELFCLASS64 {
			section.Relocations[i] = Relocation{offset, elf.R_TYPE64(info), r.symbolIndex(elf.R_SYM64(info)), int64(addend)}
		} else {
			info := uint32(info)
			section.Relocations[i] = Relocation{offset, elf.R_TYPE32(info), r.symbolIndex(elf.R_SYM32(info)), int64(int32(addend))}
		}
	}
	return nil
}

func (r *reader) readGroup(h *sectionHeader) error {
	c := r.cursor(h.Data)
	flags, group := c.uint32(), Group{Signature: r.symbolIndex(h.info)}
	for len(c.data) > 0 {
		member := r.header(c.uint32())
		if member.index != Undefined {
			group.Sections = append(group.Sections, member.index)
		}
		c.short = c.short || member.Type == elf.SHT_NULL
	}
	if c.short {
		return damaged("invalid group %q", h.Name)
	}
	if flags&groupComdat != 0 {
		r.file.Groups = append(r.file.Groups, group)
	}
	return nil
}

// takeAddends makes in-place addends explicit. The linker overwrites the bits that held them.
func (r *reader) takeAddends() error {
	for _, s := range r.file.Sections {
		if !r.machine.InPlaceAddends || s.Flags&elf.SHF_COMPRESSED != 0 {
			continue
		}
		for i := range s.Relocations {
			if kind := r.machine.Kind(s.Relocations[i].Type); kind != nil {
				s.Relocations[i].Addend = kind.Field.Addend().Get(s.Data[s.Relocations[i].Offset:])
			}
		}
	}
	return nil
}

func (r *reader) readStacks() error {
	if r.stacks == nil {
		return nil
	}
	for _, relocation := range r.stacks.Relocations {
		c := r.cursor(r.stacks.Data)
		c.take(relocation.Offset)
		c.address()
		r.file.Stacks = append(r.file.Stacks, c.stackUse(relocation.Symbol))
		if c.short || !r.file.hasSymbol(relocation.Symbol) {
			return damaged("invalid record of stack use")
		}
	}
	return nil
}

func (r *reader) readABI() error {
	f := r.file
	for i := range f.Sections {
		if f.Machine == elf.EM_ARM && f.Sections[i].Type == elfwrite.AttributesType && f.Flags&r.machine.ABIFlags == 0 {
			flag, ok := armFloatABI(f.Sections[i].Data)
			if !ok {
				return damaged("invalid build attributes")
			}
			f.Flags |= flag
		}
	}
	return nil
}
