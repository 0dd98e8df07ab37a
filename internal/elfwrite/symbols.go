package elfwrite

import (
	"debug/elf"
	"strings"
)

// Symbol is an entry of a symbol table.
type Symbol struct {
	Name        string
	Binding     elf.SymBind
	Type        elf.SymType
	Visibility  elf.SymVis
	Section     uint32           // if Special is zero
	Special     elf.SectionIndex // SHN_ABS or SHN_COMMON
	Value, Size uint64
}

// AddSymbols appends a symbol table, with the sections that go with it, and returns its index.
// The local symbols must come first, and symbols[i] gets the index i+1.
func (f *File) AddSymbols(symbols []Symbol) uint32 {
	sizes := SizesOf(f.Class)
	table := Encoder{f.Class, make([]byte, sizes.Symbol, sizes.Symbol*uint64(len(symbols)+1))}
	var extended Encoder
	if len(f.Sections) >= int(elf.SHN_LORESERVE) {
		extended.Uint32(0)
	}
	names, locals := Strings{0}, uint32(1)
	for i := range symbols {
		s := &symbols[i]
		if s.Binding == elf.STB_LOCAL {
			locals++
		}
		section, overflow := uint16(s.Section), uint32(0)
		if s.Special != 0 {
			section = uint16(s.Special)
		} else if s.Section >= uint32(elf.SHN_LORESERVE) {
			section, overflow = uint16(elf.SHN_XINDEX), s.Section
		}
		if extended.Data != nil {
			extended.Uint32(overflow)
		}
		table.symbol(names.Add(s.Name), section, s)
	}
	index := uint32(len(f.Sections) + 1)
	f.Add(Section{
		Name: ".symtab", Type: elf.SHT_SYMTAB, Alignment: sizes.Address, EntrySize: sizes.Symbol,
		Link: index + 1, Info: locals, Data: table.Data,
	})
	f.Add(Section{Name: ".strtab", Type: elf.SHT_STRTAB, Alignment: 1, Data: names})
	if extended.Data != nil {
		f.Add(Section{Name: ".symtab_shndx", Type: elf.SHT_SYMTAB_SHNDX, Alignment: 4, EntrySize: 4, Link: index, Data: extended.Data})
	}
	return index
}

func (e *Encoder) symbol(name uint32, section uint16, s *Symbol) {
	e.Uint32(name)
	if e.Class == elf.ELFCLASS32 {
		e.Address(s.Value)
		e.Address(s.Size)
	}
	e.Data = append(e.Data, elf.ST_INFO(s.Binding, s.Type), byte(s.Visibility))
	e.Uint16(section)
	if e.Class == elf.ELFCLASS64 {
		e.Address(s.Value)
		e.Address(s.Size)
	}
}

// IsMappingSymbol reports whether a local symbol's name says what kind of bytes follow it: `$d` for
// data, and `$a`, `$t` or `$x` for instructions.
func IsMappingSymbol(name string) bool {
	return len(name) >= 2 && name[0] == '$' && strings.IndexByte("adtx", name[1]) >= 0 &&
		(len(name) == 2 || name[2] == '.' || strings.HasPrefix(name, "$xrv"))
}
