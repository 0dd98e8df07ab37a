package link

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/obj"
)

// Combine joins objects into one relocatable object, in which their references to each other are
// resolved. Sections of code and data stay apart, so a later link can still drop them. The result
// shares memory with the objects, and does not change them.
func Combine(files []*obj.File) (*obj.File, error) {
	if len(files) == 0 {
		return nil, errors.New("there are no objects to combine")
	}
	first := files[0]
	c := combiner{
		symbolTable: newSymbolTable(files), joined: map[string]obj.SectionIndex{}, places: map[*chunk]placement{},
		out: &obj.File{Name: first.Name, Class: first.Class, Machine: first.Machine, Flags: first.Flags},
	}
	for _, f := range files {
		if err := checkCompatible(f, c.out.Machine, c.out.Flags); err != nil {
			return nil, err
		}
		c.out.Flags |= f.Flags
		c.add(f, "")
	}
	if err := errors.Join(c.duplicates...); err != nil {
		return nil, err
	}
	for _, in := range c.inputs {
		c.addSections(in)
	}
	for _, s := range c.order {
		c.addSymbol(s)
	}
	for _, in := range c.inputs {
		if err := c.addReferences(in); err != nil {
			return nil, err
		}
	}
	return c.out, nil
}

type placement struct {
	section obj.SectionIndex
	offset  uint64
}

type combiner struct {
	symbolTable
	out        *obj.File
	places     map[*chunk]placement // without the chunks that are dropped
	joined     map[string]obj.SectionIndex
	attributes bool
}

func (c *combiner) addSections(in *input) {
	grouped := make([]bool, len(in.chunks))
	for _, group := range in.Groups {
		for _, section := range group.Sections {
			grouped[section] = true
		}
	}
	for i := range in.chunks {
		chunk := &in.chunks[i]
		isAttributes := chunk.Type == elfwrite.AttributesType
		if chunk.discarded || isAttributes && c.attributes || chunk.Flags&elf.SHF_LINK_ORDER != 0 && in.chunks[chunk.LinkedTo].discarded {
			continue
		}
		c.attributes = c.attributes || isAttributes
		// Readers expect one debug section of each name.
		joinable := isDebug(chunk.Section) && !grouped[i] && chunk.Flags&(elf.SHF_COMPRESSED|elf.SHF_LINK_ORDER) == 0
		if index, ok := c.joined[chunk.Name]; ok && joinable {
			c.places[chunk] = placement{index, join(&c.out.Sections[index], chunk.Section)}
			continue
		}
		index, section := obj.SectionIndex(len(c.out.Sections)), *chunk.Section
		section.Data, section.Relocations = slices.Clip(section.Data), nil
		c.out.Sections, c.places[chunk] = append(c.out.Sections, section), placement{section: index}
		if joinable {
			c.joined[chunk.Name] = index
		}
	}
}

// join appends the data of a section to another, and returns its offset there.
func join(to, from *obj.Section) uint64 {
	offset := elfwrite.AlignUp(to.Len(), min(from.Alignment, 8))
	to.Data = append(append(to.Data, make([]byte, offset-to.Len())...), from.Data...)
	to.Alignment = max(to.Alignment, from.Alignment)
	if to.Flags != from.Flags || to.EntrySize != from.EntrySize {
		to.Flags, to.EntrySize = 0, 0
	}
	return offset
}

func (c *combiner) addSymbol(s *symbol) {
	out := s.Symbol
	if s.chunk != nil {
		place, ok := c.places[s.chunk]
		if !ok {
			s.index = obj.NoSymbol
			return
		}
		out.Section = place.section
		if s.Type != elf.STT_SECTION {
			out.Value += place.offset
		}
	}
	s.index, c.out.Symbols = obj.SymbolIndex(len(c.out.Symbols)), append(c.out.Symbols, out)
}

func (c *combiner) addReferences(in *input) error {
	for _, s := range in.symbols {
		if s.Binding == elf.STB_LOCAL {
			c.addSymbol(s)
		}
	}
	for i := range in.chunks {
		if err := c.addRelocations(&in.chunks[i]); err != nil {
			return err
		}
	}
	for _, use := range in.Stacks {
		if s := in.symbols[use.Function]; s.input == in && s.index != obj.NoSymbol {
			use.Function = s.index
			c.out.Stacks = append(c.out.Stacks, use)
		}
	}
	for _, group := range in.Groups {
		kept := obj.Group{Signature: in.symbols[group.Signature].index}
		for _, section := range group.Sections {
			if place, ok := c.places[&in.chunks[section]]; ok {
				kept.Sections = append(kept.Sections, place.section)
			}
		}
		if len(kept.Sections) > 0 {
			c.out.Groups = append(c.out.Groups, kept)
		}
	}
	return nil
}

func (c *combiner) addRelocations(from *chunk) error {
	place, ok := c.places[from]
	if !ok {
		return nil
	}
	to := &c.out.Sections[place.section]
	if from.Flags&elf.SHF_LINK_ORDER != 0 {
		to.LinkedTo = c.places[&from.input.chunks[from.LinkedTo]].section
	}
	to.Relocations = slices.Grow(to.Relocations, len(from.Relocations))
	for _, r := range from.Relocations {
		if r.Symbol != obj.NoSymbol {
			s := from.input.symbols[r.Symbol]
			r.Symbol = s.index
			if s.index == obj.NoSymbol {
				// Only debug and unwinding tables may describe what was dropped.
				if from.Flags&elf.SHF_ALLOC != 0 && from.Name != ".eh_frame" {
					return fmt.Errorf("%v refers to section %s, which an earlier group replaces", from.describe(r.Offset), s.chunk.Name)
				}
				r.Type, r.Addend = 0, 0
			} else if s.Type == elf.STT_SECTION && s.chunk != nil {
				r.Addend += int64(c.places[s.chunk].offset)
			}
		}
		r.Offset += place.offset
		to.Relocations = append(to.Relocations, r)
	}
	return nil
}
