package link

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

const flagRetain elf.SectionFlag = 0x200000 // SHF_GNU_RETAIN

const (
	maxReported  = 20 // undefined symbols
	maxReferrers = 3  // of each
)

// A marker finds the sections that the entry reaches. Only their references have to be defined.
type marker struct {
	*linker
	queue    []*chunk
	named    map[string][]*chunk // the sections that are reached by referring to their bounds
	problems []error
}

func (l *linker) markLive() error {
	m := marker{linker: l, named: map[string][]*chunk{}}
	l.table.Section = &obj.Section{Name: ".got", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Alignment: uint64(l.machine.AddressBytes())}
	l.entry = l.globals[l.Image.Entry]
	if l.entry == nil || !l.entry.defined() {
		return &UndefinedError{Symbol: l.Image.Entry}
	}
	m.mark(l.entry.chunk)
	if l.entry.chunk != nil && !l.entry.chunk.live {
		return fmt.Errorf("%s: the entry point `%s` lies in a section that is not loaded", l.entry.input.Name, l.entry.Name)
	}
	m.mark(l.lead())
	for _, in := range l.inputs {
		for i := range in.chunks {
			c := &in.chunks[i]
			if c.Flags&flagRetain != 0 {
				m.mark(c)
			}
			if name := outputName(c.Section); c.Flags&elf.SHF_ALLOC != 0 && (name == initArray || isIdentifier(name)) {
				m.named[name] = append(m.named[name], c)
			}
		}
	}
	for i := 0; i < len(m.queue); i++ { // it grows
		if err := m.scan(m.queue[i]); err != nil {
			return err
		}
	}
	for _, c := range m.named[initArray] {
		if !c.live && !c.discarded && c.Len() > 0 {
			return fmt.Errorf("%s has constructors (%s), and nothing in the program runs them", c.input.Name, c.Name)
		}
	}
	return errors.Join(m.problems...)
}

func (m *marker) mark(c *chunk) {
	if c != nil && !c.live && !c.discarded && c.Flags&elf.SHF_ALLOC != 0 {
		c.live, m.queue = true, append(m.queue, c)
	}
}

func (m *marker) scan(c *chunk) error {
	const writableCode = elf.SHF_WRITE | elf.SHF_EXECINSTR
	switch {
	case c.Flags&elf.SHF_TLS != 0:
		return fmt.Errorf("%s: section %s is thread-local, which is not supported", c.input.Name, c.Name)
	case c.Flags&writableCode == writableCode:
		return fmt.Errorf("%s: section %s is both writable and executable, which is not supported", c.input.Name, c.Name)
	case c.Flags&elf.SHF_COMPRESSED != 0:
		return fmt.Errorf("%s: section %s is compressed, and so cannot be loaded", c.input.Name, c.Name)
	}
	for _, r := range c.Relocations {
		kind := m.machine.Kind(r.Type)
		if kind == nil {
			return m.relocationError(c, r, errors.New("not supported"))
		}
		if r.Symbol == obj.NoSymbol {
			if kind.Target == reloc.Slot {
				return m.relocationError(c, r, errors.New("without a symbol"))
			}
			continue
		}
		s := c.input.symbols[r.Symbol]
		if err := m.reach(s, c, r, kind); err != nil {
			return m.relocationError(c, r, err)
		}
		if kind.Target == reloc.Slot && s.slot == 0 {
			m.slots = append(m.slots, s)
			s.slot = int32(len(m.slots))
		}
	}
	return nil
}

func (m *marker) reach(s *symbol, from *chunk, r obj.Relocation, kind *reloc.Kind) error {
	switch {
	case s.Type == elf.STT_GNU_IFUNC:
		return errors.New("an indirect function, which is not supported")
	case s.chunk != nil && (s.chunk.discarded || s.chunk.Flags&elf.SHF_ALLOC == 0):
		return fmt.Errorf("into section %s, which is not part of the program", s.chunk.Name)
	case s.defined():
		m.mark(s.chunk)
		return nil
	}
	if b, ok := m.lookUpBound(s.Name, m.named); ok {
		s.bound = &b
		for _, c := range m.named[b.name] {
			m.mark(c)
		}
	} else if from.input.Symbols[r.Symbol].Binding != elf.STB_WEAK && kind.Action != reloc.Ignore {
		m.reportUndefined(s, from, r.Offset)
	}
	return nil
}

func (m *marker) reportUndefined(s *symbol, from *chunk, offset uint64) {
	if s.undefined == nil && len(m.problems) < maxReported {
		s.undefined = &UndefinedError{Symbol: s.Name}
		m.problems = append(m.problems, s.undefined)
	}
	// Naming a place takes a search, so each section is asked only once.
	if e := s.undefined; e != nil && len(e.WantedBy) < maxReferrers && s.lastReferrer != from {
		s.lastReferrer = from
		if reference := from.describe(offset); !slices.Contains(e.WantedBy, reference) {
			e.WantedBy = append(e.WantedBy, reference)
		}
	}
}

func (l *linker) relocationError(c *chunk, r obj.Relocation, err error) error {
	target := ""
	if r.Symbol != obj.NoSymbol {
		s := c.input.symbols[r.Symbol]
		name := s.Name
		if name == "" && s.chunk != nil {
			name = s.chunk.Name
		}
		target = fmt.Sprintf(" against `%s`", name)
	}
	return fmt.Errorf("%v: relocation %s%s at %s+%#x is %w", c.describe(r.Offset), l.machine.Name(r.Type), target, c.Name, r.Offset, err)
}

func isIdentifier(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
	return name != "" && name[0] > '9' && strings.Trim(name, letters) == ""
}
