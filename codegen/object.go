package codegen

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// objectWriter gathers the units into a file, in the order of their symbols.
type objectWriter struct {
	*compilation
	file      *obj.File
	numbers   []obj.SymbolIndex // by ssa.Symbol
	checks    []codedCheck
	dataBytes int64
}

// maxDataBytes bounds the data that is not all zeros and writable, which a build holds in memory twice.
const maxDataBytes = 256 << 20

func (c *compilation) object() (*obj.File, error) {
	image, dialect := c.plan.Image(), c.backend.Emission.Dialect
	w := objectWriter{compilation: c, numbers: make([]obj.SymbolIndex, len(c.units))}
	w.file = &obj.File{Name: "the program", Class: dialect.Class, Machine: elf.Machine(image.ELFMachine), Flags: image.ELFFlags}
	for symbol := range c.units {
		if c.units[symbol].reached {
			w.numbers[symbol] = w.addSymbol(obj.Symbol{Name: c.module.Symbols[symbol].Name, Binding: elf.STB_GLOBAL, Section: obj.Undefined})
		}
	}
	for symbol := range c.units {
		switch definition := &c.module.Symbols[symbol]; {
		case !c.units[symbol].reached:
		case definition.Func != nil:
			w.addFunction(ssa.Symbol(symbol))
		case definition.Data != nil:
			if err := w.addData(ssa.Symbol(symbol)); err != nil {
				return nil, err
			}
		}
	}
	if err := w.addPanicCodes(); err != nil {
		return nil, err
	}
	if c.plan.Profile().Debug {
		if err := w.file.AddDebug(w.debugInformation()); err != nil {
			return nil, err
		}
	}
	return w.file, nil
}

func (w *objectWriter) addSymbol(symbol obj.Symbol) obj.SymbolIndex {
	w.file.Symbols = append(w.file.Symbols, symbol)
	return obj.SymbolIndex(len(w.file.Symbols) - 1)
}

// define adds a section, all of which is one symbol.
func (w *objectWriter) define(number obj.SymbolIndex, kind elf.SymType, exported bool, section obj.Section) *obj.Symbol {
	symbol := &w.file.Symbols[number]
	section.Name += symbol.Name
	symbol.Type, symbol.Section, symbol.Size = kind, obj.SectionIndex(len(w.file.Sections)), section.Len()
	if !exported {
		symbol.Binding = elf.STB_LOCAL
	}
	w.file.Sections = append(w.file.Sections, section)
	return symbol
}

func (w *objectWriter) addFunction(symbol ssa.Symbol) {
	u, emission, number := &w.units[symbol], &w.backend.Emission, w.numbers[symbol]
	firstTable := obj.SymbolIndex(len(w.file.Symbols))
	for index, offsets := range u.code.Tables {
		w.addTable(symbol, index, offsets)
	}
	for i := range u.code.Relocations {
		target := &u.code.Relocations[i].Symbol
		switch ref := mach.Ref(*target); {
		case *target == obj.NoSymbol:
		case ref.Kind() == mach.RefSymbol:
			*target = w.numbers[ref.Index()]
		case ref.Kind() == mach.RefExternal:
			*target = w.numbers[u.made[ref.Index()]]
			w.noteCheck(symbol, u.code.Relocations[i].Offset, u.externals[ref.Index()])
		default:
			*target = firstTable + obj.SymbolIndex(ref.Index())
		}
	}
	alignment := max(u.code.Alignment, uint64(emission.Dialect.InstructionAlignment))
	if w.plan.Profile().Optimization == platform.OptimizeSpeed && !u.thunk {
		alignment = max(alignment, uint64(emission.FunctionAlignment))
	}
	w.define(number, elf.STT_FUNC, w.module.Symbols[symbol].Exported, obj.Section{
		Name: ".text.", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR, Alignment: alignment,
		Data: u.code.Bytes, Relocations: u.code.Relocations, DataRanges: u.code.DataRanges,
	}).Value = emission.Dialect.FunctionTag
	use := u.code.Stack
	use.Function, use.Groups = number, w.module.Symbols[symbol].Signature.Groups
	w.file.Stacks = append(w.file.Stacks, use)
}

func (w *objectWriter) addTable(function ssa.Symbol, index int, offsets []int) {
	word := w.module.WordBytes
	section := obj.Section{
		Name: ".rodata.", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Alignment: uint64(word), Data: make([]byte, word*len(offsets)),
	}
	for i, offset := range offsets {
		section.Relocations = append(section.Relocations, w.addressAt(int64(i*word), function, int64(offset)))
	}
	name := fmt.Sprintf("%s.table%d", w.module.Symbols[function].Name, index)
	w.define(w.addSymbol(obj.Symbol{Name: name}), elf.STT_OBJECT, false, section)
}

func (w *objectWriter) addressAt(offset int64, symbol ssa.Symbol, addend int64) obj.Relocation {
	return obj.Relocation{Offset: uint64(offset), Type: w.backend.Emission.Dialect.AddressRelocation, Symbol: w.numbers[symbol], Addend: addend}
}

func (w *objectWriter) addData(symbol ssa.Symbol) error {
	definition := &w.module.Symbols[symbol]
	data := definition.Data
	section := obj.Section{Name: ".rodata.", Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Alignment: uint64(max(data.Alignment, 1))}
	if data.Writable {
		section.Name, section.Flags = ".data.", elf.SHF_ALLOC|elf.SHF_WRITE
	}
	switch {
	case data.Writable && len(data.Addresses) == 0 && allZero(data.Bytes):
		section.Name, section.Type, section.Size = ".bss.", elf.SHT_NOBITS, uint64(data.Size)
	case data.Size > maxDataBytes-w.dataBytes:
		return &Refusal{Function: definition.Name, Reason: fmt.Sprintf("takes %d bytes, but a program's initialised data is limited to %d MiB", data.Size, maxDataBytes>>20)}
	case int64(len(data.Bytes)) == data.Size:
		section.Data = data.Bytes
	default:
		section.Data = make([]byte, data.Size)
		copy(section.Data, data.Bytes)
	}
	w.dataBytes += int64(len(section.Data))
	for _, address := range data.Addresses {
		section.Relocations = append(section.Relocations, w.addressAt(address.Offset, address.Symbol, address.Addend))
	}
	w.define(w.numbers[symbol], elf.STT_OBJECT, definition.Exported, section)
	return nil
}

func allZero(bytes []byte) bool {
	for _, b := range bytes {
		if b != 0 {
			return false
		}
	}
	return true
}

// producer starts as it does because on amd64, gdb steps to the marked end of a prologue only in such units.
const producer = "clang compatible (secc)"

func (w *objectWriter) debugInformation() *obj.Debug {
	debug := &obj.Debug{
		Name: "program", Directory: w.plan.Profile().SourceRoot, Producer: producer, Frames: w.backend.Emission.Unwinding.Convention(&w.backend.Target),
		Types: w.module.Types, Globals: w.module.Globals, Callees: make([]string, len(w.units)),
	}
	for index := range w.module.Files {
		debug.Files = append(debug.Files, w.module.FileName(int32(index)))
	}
	if len(debug.Files) == 0 {
		debug.Files = []string{debug.Name}
	}
	// The library's files come first, and a debugger takes this name for that of the program.
	debug.Name = debug.Files[max(slices.IndexFunc(debug.Files, func(name string) bool { return !strings.HasPrefix(name, "<") }), 0)]
	for symbol := range w.units {
		u, definition := &w.units[symbol], &w.module.Symbols[symbol]
		if debug.Callees[symbol] = cmp.Or(definition.SourceName, definition.Name); !u.reached || definition.Func == nil {
			continue
		}
		declared, frame := definition.Func.Positions[definition.Func.Pos], u.code.Frame
		if slices.Contains(w.options.Outermost, definition.Name) {
			frame = withoutCaller(frame, debug.Frames.ReturnAddress)
		}
		debug.Functions = append(debug.Functions, obj.DebugFunction{
			Name: debug.Callees[symbol], Symbol: w.numbers[symbol], File: declared.File, Line: declared.Line,
			Lines: u.code.Lines, Frame: frame, Scopes: u.code.Scopes,
		})
	}
	return debug
}

// withoutCaller returns the rules for a frame at which backtraces end.
func withoutCaller(rules []obj.FrameRule, returnAddress uint16) []obj.FrameRule {
	kept := []obj.FrameRule{{Op: obj.FrameUndefine, Register: returnAddress}}
	for _, rule := range rules {
		if rule.Register != returnAddress || rule.Op != obj.FrameSave && rule.Op != obj.FrameRestore {
			kept = append(kept, rule)
		}
	}
	return kept
}
