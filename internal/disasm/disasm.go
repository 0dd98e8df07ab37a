// Package disasm lists the machine code in ELF files.
package disasm

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/obj"
)

// section is a run of code, from an object or an executable.
type section struct {
	name        string
	address     uint64
	data        []byte
	marks       []mark // in order of offset
	relocations []relocation
}

// mark is a symbol, or a place where code turns into data or back.
type mark struct {
	offset uint64
	name   string // empty for a change between code and data
	isData bool
}

type relocation struct {
	offset uint64
	text   string
}

// List returns the listing of an executable, an object or an archive.
func List(name string, data []byte) ([]byte, error) {
	var objects []*obj.File
	var err error
	const typeOffset = 16
	switch {
	case obj.IsArchive(data):
		objects, err = obj.ReadArchive(name, data)
	case !bytes.HasPrefix(data, []byte(elf.ELFMAG)):
		return nil, fmt.Errorf("%s is neither an ELF file nor an archive", name)
	case len(data) > typeOffset && elf.Type(data[typeOffset]) != elf.ET_REL:
		machine, sections, err := readExecutable(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return list(nil, name, machine, sections)
	default:
		objects = make([]*obj.File, 1)
		objects[0], err = obj.Read(name, data)
	}
	out := []byte{}
	for i := 0; i < len(objects) && err == nil; i++ {
		out, err = list(out, objects[i].Name, objects[i].Machine, sectionsOf(objects[i]))
	}
	return out, err
}

func list(out []byte, name string, number elf.Machine, sections []section) ([]byte, error) {
	machine, known := machines[number]
	if !known {
		return nil, fmt.Errorf("%s is for %v, which secc cannot disassemble", name, number)
	}
	out = fmt.Appendf(out, "%s: %s\n", name, machine.name)
	names := map[uint64]string{}
	for _, s := range sections {
		for i := range s.marks {
			if mark := &s.marks[i]; mark.name != "" {
				mark.offset &^= machine.functionTag
				if address := s.address + mark.offset; s.address != 0 && names[address] == "" {
					names[address] = mark.name
				}
			}
		}
		slices.SortStableFunc(s.marks, func(a, b mark) int { return cmp.Compare(a.offset, b.offset) })
	}
	for _, s := range sections {
		out = s.list(fmt.Appendf(out, "\nsection %s\n", s.name), machine, names)
	}
	return out, nil
}

// list never lets an instruction run over a mark, so that padding cannot put it out of step.
func (s section) list(out []byte, machine machine, names map[uint64]string) []byte {
	decode, inData, size := machine.newDecoder(), false, uint64(len(s.data))
	for offset := uint64(0); offset < size; {
		for ; len(s.marks) > 0 && s.marks[0].offset <= offset; s.marks = s.marks[1:] {
			if mark := s.marks[0]; mark.name == "" {
				inData = mark.isData
			} else {
				out, decode = fmt.Appendf(out, "\n%s:\n", mark.name), machine.newDecoder()
			}
		}
		code := s.data[offset:]
		if len(s.marks) > 0 {
			code = s.data[offset:min(s.marks[0].offset, size)]
		}
		step := decode
		if inData {
			step = decodeData
		}
		text, length := step(code, s.address+offset)
		out = fmt.Appendf(out, "%8x:  %-*x  %s", s.address+offset, machine.usualBytes*2, code[:length], text)
		if target, err := strconv.ParseUint(text[strings.LastIndexByte(text, ' ')+1:], 0, 64); err == nil && names[target] != "" {
			out = fmt.Appendf(out, " <%s>", names[target])
		}
		for offset += uint64(length); len(s.relocations) > 0 && s.relocations[0].offset < offset; s.relocations = s.relocations[1:] {
			out = fmt.Appendf(out, "  // %s", s.relocations[0].text)
		}
		out = append(out, '\n')
	}
	return out
}

func sectionsOf(object *obj.File) []section {
	all := make([]section, len(object.Sections))
	for _, symbol := range object.Symbols {
		if symbol.Section >= 0 {
			all[symbol.Section].marks = addMark(all[symbol.Section].marks, symbol.Name, symbol.Type, symbol.Value)
		}
	}
	var code []section
	for i, from := range object.Sections {
		if from.Flags&elf.SHF_EXECINSTR == 0 || len(from.Data) == 0 {
			continue
		}
		s := section{name: from.Name, data: from.Data, marks: all[i].marks}
		for _, r := range from.Relocations {
			s.relocations = append(s.relocations, relocation{r.Offset, describe(object, r)})
		}
		slices.SortStableFunc(s.relocations, func(a, b relocation) int { return cmp.Compare(a.offset, b.offset) })
		code = append(code, s)
	}
	return code
}

// addMark adds the mark that a symbol makes, if it makes one. Those that start with `$` say what follows.
func addMark(marks []mark, name string, kind elf.SymType, offset uint64) []mark {
	switch {
	case name == "" || strings.HasPrefix(name, ".L") || kind != elf.STT_FUNC && kind != elf.STT_NOTYPE:
		return marks
	case name[0] == '$':
		return append(marks, mark{offset: offset, isData: strings.HasPrefix(name, "$d")})
	}
	return append(marks, mark{offset: offset, name: name})
}

func describe(object *obj.File, r obj.Relocation) string {
	text := machines[object.Machine].relocation(r.Type)
	if r.Symbol != obj.NoSymbol {
		symbol := object.Symbols[r.Symbol]
		if symbol.Name == "" && symbol.Section >= 0 {
			symbol.Name = object.Sections[symbol.Section].Name
		}
		text += " " + symbol.Name
	}
	if r.Addend != 0 {
		text += fmt.Sprintf("%+d", r.Addend)
	}
	return text
}

func readExecutable(data []byte) (machine elf.Machine, code []section, err error) {
	// debug/elf is not hardened against damaged files.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged ELF file: %v", cause)
		}
	}()
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return 0, nil, fmt.Errorf("damaged ELF file: %w", err)
	}
	if file.Data != elf.ELFDATA2LSB || file.Machine == elf.EM_RISCV && file.Class != elf.ELFCLASS32 {
		return 0, nil, fmt.Errorf("secc cannot disassemble %v with %v and %v", file.Machine, file.Class, file.Data)
	}
	marks := map[elf.SectionIndex][]mark{}
	symbols, _ := file.Symbols() // a stripped file has none
	for _, symbol := range symbols {
		if int(symbol.Section) >= len(file.Sections) {
			continue
		}
		offset := symbol.Value - file.Sections[symbol.Section].Addr
		marks[symbol.Section] = addMark(marks[symbol.Section], symbol.Name, elf.ST_TYPE(symbol.Info), offset)
	}
	for i, from := range file.Sections {
		if from.Type != elf.SHT_PROGBITS || from.Flags&elf.SHF_EXECINSTR == 0 {
			continue
		}
		contents, err := from.Data()
		if err != nil {
			return 0, nil, fmt.Errorf("damaged ELF file: section %s: %w", from.Name, err)
		}
		code = append(code, section{name: from.Name, address: from.Addr, data: contents, marks: marks[elf.SectionIndex(i)]})
	}
	if len(code) == 0 {
		return 0, nil, fmt.Errorf("this %v file has no section of code", file.Type)
	}
	return file.Machine, code, nil
}
