package codegen

import (
	"debug/elf"
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/dwarfwrite"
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
		if err := dwarfwrite.Add(w.file, w.debugInformation()); err != nil {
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
func (w *objectWriter) define(number obj.SymbolIndex, kind elf.SymType, exported bool, section obj.Section) {
	symbol := &w.file.Symbols[number]
	symbol.Type, symbol.Section, symbol.Size = kind, obj.SectionIndex(len(w.file.Sections)), section.Len()
	if !exported {
		symbol.Binding = elf.STB_LOCAL
	}
	w.file.Sections = append(w.file.Sections, section)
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
	definition, alignment := &w.module.Symbols[symbol], emission.Dialect.InstructionAlignment
	if w.plan.Profile().Optimization == platform.OptimizeSpeed && !u.thunk {
		alignment = max(alignment, emission.FunctionAlignment)
	}
	w.define(number, elf.STT_FUNC, definition.Exported, u.code.Section(definition.Name, alignment))
	w.file.Symbols[number].Value = emission.Dialect.FunctionTag
	use := u.code.Stack
	use.Function, use.Groups = number, definition.Signature.Groups
	w.file.Stacks = append(w.file.Stacks, use)
}

func (w *objectWriter) addTable(function ssa.Symbol, index int, offsets []int) {
	name, word := fmt.Sprintf("%s.table%d", w.module.Symbols[function].Name, index), w.module.WordBytes
	section := obj.Section{
		Name: ".rodata." + name, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Alignment: uint64(word), Data: make([]byte, word*len(offsets)),
	}
	for i, offset := range offsets {
		section.Relocations = append(section.Relocations, w.addressAt(int64(i*word), function, int64(offset)))
	}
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
	section.Name += definition.Name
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
