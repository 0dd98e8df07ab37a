// Package dwarfwrite adds DWARF 5 to an object: call frames, lines, scopes, variables and types.
// It knows no source language and no instruction set.
package dwarfwrite

import (
	"cmp"
	"debug/elf"
	"fmt"
	"path"
	"strings"

	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

// Unit is the debug information of one object.
type Unit struct {
	Name      string   // of the compilation unit; without one, only the call frames are written
	Directory string   // that Files start from; empty for the debugger's own
	Producer  string   // the compiler
	Files     []string // relative paths; of an absolute one only the last element is kept
	Frames    FrameConvention
	Functions []Function

	Types   []debuginfo.Type
	Globals []debuginfo.Global // those whose symbol the file does not define are left out
	Callees []string           // the names of inlined functions
}

// Function describes one function.
type Function struct {
	Name       string            // as in the source
	Symbol     obj.SymbolIndex   // gives its section, start and size
	File, Line int32             // of its declaration; File indexes Unit.Files
	Lines      []LineRow         // in order of offset
	Frame      []FrameRule       // in order of offset
	Scopes     []debuginfo.Scope // may be empty
}

// LineRow gives the source position of the code from Offset on. Of rows at one offset, the last counts.
type LineRow struct {
	Offset             uint32 // from the start of the function
	File, Line, Column int32  // Line 0 is no line, and Column 0 no column
	PrologueEnd        bool   // where a debugger puts a breakpoint on the function
}

// Add appends the sections for functions that the file already defines.
//
// Every function has its own range, line sequence and frame description, each starting with one
// relocated address, so the information stays valid when a linker drops or reorders functions.
func Add(f *obj.File, unit *Unit) error {
	machine := reloc.ForMachine(f.Machine)
	if machine == nil {
		return f.Validate()
	}
	if len(unit.Functions) == 0 {
		return nil
	}
	if err := cmp.Or(debuginfo.Validate(unit.Types, unit.Globals), validateFrame(unit.Frames.Initial, 0)); err != nil {
		return fmt.Errorf("%s: debug information: %w", f.Name, err)
	}
	d := builder{Unit: unit, machine: machine, firstSymbol: obj.SymbolIndex(len(f.Symbols))}
	d.symbols = make([]obj.Symbol, len(sectionNames))
	for i := range unit.Functions {
		if err := d.locate(f, &unit.Functions[i]); err != nil {
			return fmt.Errorf("%s: debug information of %s: %w", f.Name, unit.Functions[i].Name, err)
		}
	}
	d.locateGlobals(f)
	sections := [len(sectionNames)]section{debugFrames: d.frames()}
	if unit.Name != "" {
		sections[debugLines] = d.lines()
		d.unit(&sections)
	}
	// Nothing refers to a section that is left out, so any other can stand in for it.
	frames := obj.SectionIndex(len(f.Sections))
	for i, s := range sections {
		d.symbols[i] = obj.Symbol{Type: elf.STT_SECTION, Section: frames}
		if len(s.data) > 0 {
			d.symbols[i].Section = obj.SectionIndex(len(f.Sections))
			f.Sections = append(f.Sections, obj.Section{
				Name: sectionNames[i], Type: elf.SHT_PROGBITS, Alignment: 1, Data: s.data, Relocations: s.relocations,
			})
		}
	}
	f.Sections[frames].Alignment = uint64(machine.AddressBytes())
	f.Symbols = append(f.Symbols, d.symbols...)
	return nil
}

const (
	debugFrames = iota
	debugAbbreviations
	debugInfo
	debugRanges
	debugLines
	debugLocations
)

var sectionNames = [...]string{".debug_frame", ".debug_abbrev", ".debug_info", ".debug_rnglists", ".debug_line", ".debug_loclists"}

// An extent is where a function's code lies. It is relative to the section's symbol, since the
// function's own may carry a tag or be overridden.
type extent struct {
	section     obj.SymbolIndex
	start, size uint64
	external    bool
}

// end returns the place after the function. A linker that drops the function gives that the same
// address as its start, so it covers nothing; with a length it would wrap round into other code.
func (e extent) end() extent { return extent{section: e.section, start: e.start + e.size} }

type builder struct {
	*Unit
	machine     *reloc.Machine
	firstSymbol obj.SymbolIndex
	symbols     []obj.Symbol // of the debug sections, then of the functions' sections
	extents     []extent
	storage     map[string]obj.SymbolIndex // of the globals
}

func (d *builder) locateGlobals(f *obj.File) {
	if len(d.Globals) == 0 {
		return
	}
	d.storage = map[string]obj.SymbolIndex{}
	for i := range f.Symbols {
		if symbol := &f.Symbols[i]; symbol.Type == elf.STT_OBJECT && hasSection(f, symbol.Section) {
			d.storage[symbol.Name] = obj.SymbolIndex(i)
		}
	}
}

func (d *builder) locate(f *obj.File, function *Function) error {
	if function.Symbol < 0 || int(function.Symbol) >= len(f.Symbols) || !hasSection(f, f.Symbols[function.Symbol].Section) {
		return fmt.Errorf("symbol %d is not defined", function.Symbol)
	}
	symbol := &f.Symbols[function.Symbol]
	if !d.hasFile(function.File) && function.Line != 0 {
		return fmt.Errorf("there is no file %d", function.File)
	}
	offset := uint32(0)
	for _, row := range function.Lines {
		if row.Offset < offset || uint64(row.Offset) > symbol.Size || row.Line < 0 || row.Column < 0 || !d.hasFile(row.File) && row.Line != 0 {
			return fmt.Errorf("invalid line row %+v", row)
		}
		offset = row.Offset
	}
	if err := d.validateScopes(function.Scopes); err != nil {
		return err
	}
	if err := validateFrame(function.Frame, symbol.Size); err != nil {
		return err
	}
	d.extents = append(d.extents, extent{
		section: d.firstSymbol + obj.SymbolIndex(len(d.symbols)), start: symbol.Value &^ d.machine.FunctionTag,
		size: symbol.Size, external: symbol.Binding != elf.STB_LOCAL,
	})
	d.symbols = append(d.symbols, obj.Symbol{Type: elf.STT_SECTION, Section: symbol.Section})
	return nil
}

func (d *builder) validateScopes(scopes []debuginfo.Scope) error {
	deepest := int32(0)
	for i, scope := range scopes {
		if scope.Depth > deepest || i > 0 && scope.Depth < 1 || scope.Depth < 0 || scope.IsCall && (scope.Callee < 0 || int(scope.Callee) >= len(d.Callees)) {
			return fmt.Errorf("scope %d has a bad depth or callee", i)
		}
		deepest = scope.Depth + 1
	}
	return nil
}

func hasSection(f *obj.File, index obj.SectionIndex) bool {
	return index >= 0 && int(index) < len(f.Sections)
}

func (d *builder) hasFile(file int32) bool { return file >= 0 && int(file) < len(d.Files) }

// relativePath keeps the directory of a build out of its output, on any host.
func relativePath(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/" {
		return path.Base(name)
	}
	return name
}
