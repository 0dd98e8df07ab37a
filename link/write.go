package link

import (
	"cmp"
	"debug/elf"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/obj"
)

func (l *linker) write() ([]byte, error) {
	file := elfwrite.File{
		Class: l.machine.Class, Type: elf.ET_EXEC, Machine: elf.Machine(l.Image.ELFMachine), Flags: l.Image.ELFFlags,
		Entry: l.addressOf(l.entry, 0), Segments: l.segments,
	}
	for _, o := range l.outputs {
		if o.size == 0 {
			continue
		}
		section := elfwrite.Section{
			Name: o.name, Type: elf.SHT_PROGBITS, Flags: regions[o.region].sectionFlags,
			Address: o.address, Offset: o.offset, Alignment: o.alignment, Data: o.data,
		}
		if o.region == zeroed {
			section.Type, section.Size = elf.SHT_NOBITS, o.size
		} else if o.name == initArray {
			section.Type, section.EntrySize = elf.SHT_INIT_ARRAY, uint64(l.machine.AddressBytes())
		}
		o.index = file.Add(section)
	}
	if err := l.addFootprint(&file); err != nil {
		return nil, err
	}
	if l.CompressDebug {
		if err := compressDebug(&file); err != nil {
			return nil, err
		}
	}
	file.AddAttributes()
	if !l.Strip {
		file.AddSymbols(l.outputSymbols())
	}
	return file.Bytes()
}

// listed reports whether a symbol belongs in the symbol table and the map.
func (s *symbol) listed() bool {
	if s.Name == "" || s.Type == elf.STT_SECTION || s.Type == elf.STT_FILE || !s.defined() {
		return false
	}
	if s.Binding == elf.STB_LOCAL && (strings.HasPrefix(s.Name, ".L") || elfwrite.IsMappingSymbol(s.Name) || s.chunk == nil) {
		return false
	}
	return s.chunk == nil || s.chunk.live && s.chunk.output.region != unloaded
}

// listedSymbols returns the local symbols that are listed, then the others.
func (l *linker) listedSymbols() []*symbol {
	var symbols []*symbol
	for _, in := range l.inputs {
		for _, s := range in.symbols {
			if s.Binding == elf.STB_LOCAL && s.listed() {
				symbols = append(symbols, s)
			}
		}
	}
	for _, s := range l.order {
		if s.listed() {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

func (l *linker) outputSymbols() []elfwrite.Symbol {
	listed := l.listedSymbols()
	symbols := slices.Grow(l.mappingSymbols(), len(listed))
	for _, s := range listed {
		out := elfwrite.Symbol{Name: s.Name, Binding: s.Binding, Type: s.Type, Visibility: s.Visibility, Value: l.addressOf(s, 0), Size: s.Size}
		if s.Binding > elf.STB_WEAK {
			out.Binding = elf.STB_GLOBAL
		}
		if s.chunk != nil {
			out.Section = s.chunk.output.index
		}
		if out.Section == 0 {
			out.Special = elf.SHN_ABS
		}
		symbols = append(symbols, out)
	}
	return symbols
}

// mappingSymbols returns one symbol for each change between instructions and data.
func (l *linker) mappingSymbols() []elfwrite.Symbol {
	if l.machine.CodeMark == "" {
		return nil
	}
	var marks []elfwrite.Symbol
	for _, in := range l.inputs {
		for _, symbols := range [...][]obj.Symbol{in.Symbols, in.MappingSymbols()} {
			for i := range symbols {
				s := &symbols[i]
				if s.Binding != elf.STB_LOCAL || s.Section < 0 || !elfwrite.IsMappingSymbol(s.Name) {
					continue
				}
				if c := &in.chunks[s.Section]; c.live && c.output.region == executable && s.Value < c.Len() {
					marks = append(marks, elfwrite.Symbol{Name: s.Name[:2], Section: c.output.index, Value: c.addressOf(s.Value)})
				}
			}
		}
		for i := range in.chunks {
			marks = in.chunks[i].appendVeneerMarks(marks)
		}
	}
	slices.SortStableFunc(marks, func(a, b elfwrite.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	return slices.CompactFunc(marks, func(a, b elfwrite.Symbol) bool { return a.Name == b.Name && a.Section == b.Section })
}

func (c *chunk) appendVeneerMarks(marks []elfwrite.Symbol) []elfwrite.Symbol {
	if c.veneers == nil {
		return marks
	}
	for _, key := range c.veneers.order {
		address, _ := c.veneerAddress(key)
		marks = append(marks, elfwrite.Symbol{Name: key.branch.Mark, Section: c.output.index, Value: address})
		if offset := key.branch.DataOffset; offset > 0 {
			marks = append(marks, elfwrite.Symbol{Name: "$d", Section: c.output.index, Value: address + uint64(offset)})
		}
	}
	return marks
}
