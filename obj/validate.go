package obj

import (
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/secc-lang/secc/internal/reloc"
)

// Limits that keep sums of sizes from overflowing.
const (
	maxAlignment = 1 << 28
	maxSize      = 1 << 46
)

// Validate reports the first index, offset or size in the file that is out of range. Read and Write
// call it, as does the linker.
func (f *File) Validate() error {
	if err := f.validate(); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

func (f *File) validate() error {
	machine := reloc.ForMachine(f.Machine)
	if machine == nil || machine.Class != f.Class {
		return fmt.Errorf("%v with %v is not a supported machine", f.Machine, f.Class)
	}
	for i := range f.Sections {
		if err := f.validateSection(&f.Sections[i], machine); err != nil {
			return fmt.Errorf("section %q: %w", f.Sections[i].Name, err)
		}
	}
	for i := range f.Symbols {
		if err := f.validateSymbol(&f.Symbols[i]); err != nil {
			return fmt.Errorf("symbol %q: %w", f.Symbols[i].Name, err)
		}
	}
	for _, use := range f.Stacks {
		if !f.hasSymbol(use.Function) {
			return errors.New("a record of stack use names no symbol")
		}
	}
	grouped := make([]bool, len(f.Sections))
	for _, group := range f.Groups {
		if !f.hasSymbol(group.Signature) {
			return errors.New("a group has no signature")
		}
		for _, section := range group.Sections {
			if !f.hasSection(section) || grouped[section] {
				return errors.New("a group has an invalid member")
			}
			grouped[section] = true
		}
	}
	return nil
}

var errName = errors.New("the name contains a zero byte")

func (f *File) validateSection(s *Section, machine *reloc.Machine) error {
	switch {
	case strings.IndexByte(s.Name, 0) >= 0:
		return errName
	case !validAlignment(s.Alignment):
		return fmt.Errorf("invalid alignment %d", s.Alignment)
	case s.Len() > maxSize || !f.fitsAddress(s.Len()|s.EntrySize):
		return errors.New("too large")
	case s.Type == elf.SHT_NOBITS && len(s.Data)+len(s.Relocations) > 0:
		return errors.New("it has contents but takes no room in the file")
	case s.Flags&elf.SHF_LINK_ORDER != 0 && !f.hasSection(s.LinkedTo):
		return errors.New("it is linked to no section")
	}
	for _, r := range s.Relocations {
		if r.Symbol != NoSymbol && !f.hasSymbol(r.Symbol) {
			return fmt.Errorf("the relocation at %#x names no symbol", r.Offset)
		}
		if f.Class == elf.ELFCLASS32 && (r.Addend < math.MinInt32 || r.Addend > math.MaxUint32 || r.Type > math.MaxUint8) {
			return fmt.Errorf("the relocation at %#x does not fit a 32-bit object", r.Offset)
		}
		if s.Flags&(elf.SHF_COMPRESSED|elf.SHF_ALLOC) == elf.SHF_COMPRESSED {
			continue // its offset is into the expanded data
		}
		if kind := machine.Kind(r.Type); r.Offset > s.Len() || kind != nil && kind.Field.Measure(s.Data[r.Offset:]) == nil {
			return fmt.Errorf("the relocation at %#x lies outside it", r.Offset)
		}
	}
	return nil
}

func (f *File) validateSymbol(s *Symbol) error {
	switch {
	case strings.IndexByte(s.Name, 0) >= 0:
		return errName
	case s.Section < Common || int(s.Section) >= len(f.Sections):
		return errors.New("it lies in no section")
	case !f.fitsAddress(s.Value | s.Size):
		return errors.New("it does not fit a 32-bit object")
	case s.Section == Common && (!validAlignment(s.Value) || s.Size > maxSize || s.Binding == elf.STB_LOCAL):
		return errors.New("it is not a valid common symbol")
	}
	return nil
}

func validAlignment(alignment uint64) bool {
	return alignment <= maxAlignment && alignment&(alignment-1) == 0
}

func (f *File) fitsAddress(value uint64) bool {
	return f.Class == elf.ELFCLASS64 || value <= math.MaxUint32
}

func (f *File) hasSymbol(index SymbolIndex) bool { return index >= 0 && int(index) < len(f.Symbols) }

func (f *File) hasSection(index SectionIndex) bool { return index >= 0 && int(index) < len(f.Sections) }
