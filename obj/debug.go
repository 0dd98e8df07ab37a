package obj

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"path"
	"strings"

	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/internal/reloc"
)

// Debug is the debug information of one object.
type Debug struct {
	Name      string   // of the compilation unit; without one, only the call frames are written
	Directory string   // that Files start from; empty for the debugger's own
	Producer  string   // the compiler
	Files     []string // relative paths; of an absolute one only the last element is kept
	Frames    FrameConvention
	Functions []DebugFunction

	Types   []debuginfo.Type
	Globals []debuginfo.Global // those whose symbol the file does not define are left out
	Callees []string           // the names of inlined functions
}

// DebugFunction describes one function.
type DebugFunction struct {
	Name       string            // as in the source
	Symbol     SymbolIndex       // gives its section, start and size
	File, Line int32             // of its declaration; File indexes Debug.Files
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

// AddDebug appends DWARF 5 sections for functions that the file already defines.
//
// Every function has its own range, line sequence and frame description, each starting with one
// relocated address, so the information stays valid when a linker drops or reorders functions.
func (f *File) AddDebug(debug *Debug) error {
	machine := reloc.ForMachine(f.Machine)
	if machine == nil {
		return f.Validate()
	}
	if len(debug.Functions) == 0 {
		return nil
	}
	if err := debuginfo.Validate(debug.Types, debug.Globals); err != nil {
		return fmt.Errorf("%s: debug information: %w", f.Name, err)
	}
	d := debugBuilder{Debug: debug, machine: machine, firstSymbol: SymbolIndex(len(f.Symbols))}
	d.symbols = make([]Symbol, len(debugSectionNames))
	for i := range debug.Functions {
		if err := d.locate(f, &debug.Functions[i]); err != nil {
			return fmt.Errorf("%s: debug information of %s: %w", f.Name, debug.Functions[i].Name, err)
		}
	}
	d.locateGlobals(f)
	sections := [len(debugSectionNames)]debugSection{debugFrames: d.frames()}
	if debug.Name != "" {
		sections[debugLines] = d.lines()
		d.unit(&sections)
	}
	// Nothing refers to a section that is left out, so any other can stand in for it.
	frames := SectionIndex(len(f.Sections))
	for i, s := range sections {
		d.symbols[i] = Symbol{Type: elf.STT_SECTION, Section: frames}
		if len(s.data) > 0 {
			d.symbols[i].Section = SectionIndex(len(f.Sections))
			f.Sections = append(f.Sections, Section{
				Name: debugSectionNames[i], Type: elf.SHT_PROGBITS, Alignment: 1, Data: s.data, Relocations: s.relocations,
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

var debugSectionNames = [...]string{".debug_frame", ".debug_abbrev", ".debug_info", ".debug_rnglists", ".debug_line", ".debug_loclists"}

// An extent is where a function's code lies. It is relative to the section's symbol, since the
// function's own may carry a tag or be overridden.
type extent struct {
	section     SymbolIndex
	start, size uint64
	external    bool
}

type debugBuilder struct {
	*Debug
	machine     *reloc.Machine
	firstSymbol SymbolIndex
	symbols     []Symbol // of the debug sections, then of the functions' sections
	extents     []extent
	storage     map[string]SymbolIndex // of the globals
}

func (d *debugBuilder) locateGlobals(f *File) {
	if len(d.Globals) == 0 {
		return
	}
	d.storage = map[string]SymbolIndex{}
	for i := range f.Symbols {
		if symbol := &f.Symbols[i]; symbol.Type == elf.STT_OBJECT && f.hasSection(symbol.Section) {
			d.storage[symbol.Name] = SymbolIndex(i)
		}
	}
}

func (d *debugBuilder) locate(f *File, function *DebugFunction) error {
	if !f.hasSymbol(function.Symbol) || !f.hasSection(f.Symbols[function.Symbol].Section) {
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
	if err := validateFrame(d.Frames.Initial, 0); err != nil {
		return err
	}
	d.extents = append(d.extents, extent{
		section: d.firstSymbol + SymbolIndex(len(d.symbols)), start: symbol.Value &^ d.machine.FunctionTag,
		size: symbol.Size, external: symbol.Binding != elf.STB_LOCAL,
	})
	d.symbols = append(d.symbols, Symbol{Type: elf.STT_SECTION, Section: symbol.Section})
	return nil
}

func (d *debugBuilder) validateScopes(scopes []debuginfo.Scope) error {
	deepest := int32(0)
	for i, scope := range scopes {
		if scope.Depth > deepest || i > 0 && scope.Depth < 1 || scope.Depth < 0 || scope.IsCall && (scope.Callee < 0 || int(scope.Callee) >= len(d.Callees)) {
			return fmt.Errorf("scope %d has a bad depth or callee", i)
		}
		deepest = scope.Depth + 1
	}
	return nil
}

func (d *debugBuilder) hasFile(file int32) bool { return file >= 0 && int(file) < len(d.Files) }

// relativePath keeps the directory of a build out of its output, on any host.
func relativePath(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/" {
		return path.Base(name)
	}
	return name
}

type debugSection struct {
	machine     *reloc.Machine
	data        []byte
	relocations []Relocation
}

func (s *debugSection) bytes(values ...byte) { s.data = append(s.data, values...) }

func (s *debugSection) unsigned(value uint64) { s.data = binary.AppendUvarint(s.data, value) }

func (s *debugSection) signed(value int64) {
	for ; value < -0x40 || value >= 0x40; value >>= 7 {
		s.bytes(byte(value) | 0x80)
	}
	s.bytes(byte(value) & 0x7F)
}

func (s *debugSection) number(value uint64, size int) {
	s.data = binary.LittleEndian.AppendUint64(s.data, value)[:len(s.data)+size]
}

func (s *debugSection) text(text string) {
	text, _, _ = strings.Cut(text, "\x00")
	s.data = append(append(s.data, text...), 0)
}

func (s *debugSection) address(e extent) {
	s.relocations = append(s.relocations, Relocation{uint64(len(s.data)), s.machine.Address, e.section, int64(e.start)})
	s.number(0, s.machine.AddressBytes())
}

// reference appends an offset into another debug section.
func (s *debugSection) reference(section SymbolIndex, offset int64) {
	s.relocations = append(s.relocations, Relocation{uint64(len(s.data)), s.machine.Word, section, offset})
	s.number(0, 4)
}

// beginLength leaves room for the length of what follows, and returns the argument for endLength.
func (s *debugSection) beginLength() int {
	s.number(0, 4)
	return len(s.data)
}

func (s *debugSection) endLength(start int) {
	binary.LittleEndian.PutUint32(s.data[start-4:], uint32(len(s.data)-start))
}
