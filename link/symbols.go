package link

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

// A symbol is a local symbol, or the strongest that the inputs have of one global name.
type symbol struct {
	obj.Symbol
	input  *input // that defines it, or first mentions it
	chunk  *chunk // if it lies in one
	needed bool   // some input has a reference to it that is not weak

	bound        *bound // if the linker defines it
	slot         int32  // in the global offset table, from 1
	undefined    *UndefinedError
	lastReferrer *chunk
	index        obj.SymbolIndex // in the output of Combine
}

func (s *symbol) defined() bool { return s.Section != obj.Undefined || s.bound != nil }

// strength orders the definitions of one name.
type strength uint8

const (
	undefined strength = iota
	weak
	common
	strong
)

func strengthOf(s *obj.Symbol) strength {
	switch {
	case s.Section == obj.Undefined:
		return undefined
	case s.Section == obj.Common:
		return common
	case s.Binding == elf.STB_WEAK:
		return weak
	}
	return strong
}

type symbolTable struct {
	inputs     []*input
	globals    map[string]*symbol
	order      []*symbol // of globals, by first mention
	signatures map[string]bool
	duplicates []error
}

func newSymbolTable(files []*obj.File) symbolTable {
	count := 0
	for _, f := range files {
		count += len(f.Symbols)
	}
	return symbolTable{globals: make(map[string]*symbol, count), signatures: map[string]bool{}}
}

// add resolves the symbols of a valid file. The reason is why an archive's member is linked.
func (t *symbolTable) add(f *obj.File, reason string) {
	in := &input{File: f, chunks: make([]chunk, len(f.Sections)), symbols: make([]*symbol, len(f.Symbols))}
	t.inputs = append(t.inputs, in)
	for i := range in.chunks {
		in.chunks[i] = chunk{Section: &f.Sections[i], input: in}
	}
	for _, group := range f.Groups {
		name := signature(f, group)
		for _, section := range group.Sections {
			in.chunks[section].discarded = t.signatures[name]
		}
		t.signatures[name] = true
	}
	symbols := make([]symbol, len(f.Symbols))
	for i := range symbols {
		s := &symbols[i]
		s.Symbol, s.input = f.Symbols[i], in
		if s.Section >= 0 {
			s.chunk = &in.chunks[s.Section]
		}
		in.symbols[i] = s
		if s.Binding != elf.STB_LOCAL {
			in.symbols[i] = t.resolve(s, reason)
		}
	}
}

func signature(f *obj.File, group obj.Group) string {
	s := &f.Symbols[group.Signature]
	if s.Type == elf.STT_SECTION && s.Section >= 0 {
		return f.Sections[s.Section].Name
	}
	return s.Name
}

func (t *symbolTable) resolve(s *symbol, reason string) *symbol {
	if s.chunk != nil && s.chunk.discarded {
		s.Section, s.chunk, s.Value, s.Size, s.Binding = obj.Undefined, nil, 0, 0, elf.STB_GLOBAL
	}
	s.needed = s.Section == obj.Undefined && s.Binding != elf.STB_WEAK
	old := t.globals[s.Name]
	if old == nil {
		t.globals[s.Name], t.order = s, append(t.order, s)
		return s
	}
	visibility := old.Visibility
	if visibility == elf.STV_DEFAULT || s.Visibility != elf.STV_DEFAULT && s.Visibility < visibility {
		visibility = s.Visibility
	}
	switch have, offered := strengthOf(&old.Symbol), strengthOf(&s.Symbol); {
	case offered > have || have == undefined && s.needed && !old.needed:
		*old = *s
	case offered == common && have == common:
		old.Value, old.Size = max(old.Value, s.Value), max(old.Size, s.Size)
	case offered == strong:
		t.duplicates = append(t.duplicates, &DuplicateError{s.Name, old.input.Name, s.input.Name, reason})
	}
	old.Visibility = visibility
	return old
}

// checkCompatible reports why a file cannot be part of an output with this machine and these flags.
func checkCompatible(f *obj.File, machine elf.Machine, flags uint32) error {
	if f.Machine != machine {
		return fmt.Errorf("%s is for another architecture: %v, not %v", f.Name, f.Machine, machine)
	}
	if err := f.Validate(); err != nil {
		return err
	}
	m := reloc.ForMachine(machine)
	have, want := f.Flags&m.ABIFlags, flags&m.ABIFlags
	if have != want && (!m.ABIOptional || have != 0 && want != 0) {
		return fmt.Errorf("%s is for another ABI: it passes floats differently (its ELF flags are %#x, not %#x)", f.Name, f.Flags, flags)
	}
	return nil
}

// load resolves the symbols of the objects, and of the members of archives that they need.
func (l *linker) load() error {
	l.symbolTable = newSymbolTable(l.Objects)
	for _, f := range l.Objects {
		if err := l.loadFile(f, ""); err != nil {
			return err
		}
	}
	if err := l.loadMembers(); err != nil {
		return err
	}
	l.allocateCommons()
	return errors.Join(l.duplicates...)
}

func (l *linker) loadFile(f *obj.File, reason string) error {
	if err := checkCompatible(f, elf.Machine(l.Image.ELFMachine), l.Image.ELFFlags); err != nil {
		return err
	}
	f, err := removePadding(f, l.machine)
	if err == nil {
		l.add(f, reason)
	}
	return err
}

func (l *linker) loadMembers() error {
	if len(l.Members) == 0 {
		return nil
	}
	providers := map[string]int{}
	for i := len(l.Members) - 1; i >= 0; i-- {
		member := l.Members[i]
		if member.Machine != elf.Machine(l.Image.ELFMachine) {
			return checkCompatible(member, elf.Machine(l.Image.ELFMachine), 0)
		}
		for _, s := range member.Symbols {
			if s.Binding != elf.STB_LOCAL && s.Section != obj.Undefined {
				providers[s.Name] = i
			}
		}
	}
	loaded := make([]bool, len(l.Members))
	want := func(name, by string) error {
		member, ok := providers[name]
		if s := l.globals[name]; !ok || loaded[member] || s != nil && s.defined() {
			return nil
		}
		loaded[member] = true
		return l.loadFile(l.Members[member], fmt.Sprintf("because %s wanted `%s`", by, name))
	}
	if err := want(l.Image.Entry, "the entry point"); err != nil {
		return err
	}
	for i := 0; i < len(l.inputs); i++ { // it grows
		in := l.inputs[i]
		for _, s := range in.Symbols {
			if s.Section == obj.Undefined && s.Binding == elf.STB_GLOBAL {
				if err := want(s.Name, in.Name); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// allocateCommons gives each common symbol a section of its own, in an input of the linker's making.
func (l *linker) allocateCommons() {
	var commons []*symbol
	file := &obj.File{Name: "common symbols"}
	for _, s := range l.order {
		if s.Section == obj.Common {
			commons = append(commons, s)
			file.Sections = append(file.Sections, obj.Section{
				Name: ".bss." + s.Name, Type: elf.SHT_NOBITS, Flags: elf.SHF_ALLOC | elf.SHF_WRITE, Alignment: s.Value, Size: s.Size,
			})
		}
	}
	l.add(file, "")
	chunks := l.inputs[len(l.inputs)-1].chunks
	for i, s := range commons {
		s.Section, s.chunk, s.Value, s.Type = obj.SectionIndex(i), &chunks[i], 0, elf.STT_OBJECT
	}
}
