// Package footprint is the record of what a program takes of its memories, which travels in a
// section of the ELF file that is not loaded, and the two ways to show it.
package footprint

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/secc-lang/secc/internal/entrypoint"
)

// Section is the name of the section. It holds the version and a CRC-32 of the rest, four bytes
// each, and then a Report as JSON.
const Section = ".secc.size"

const (
	version     = 1
	headerBytes = 8
)

// Kind says which memories a part takes room in.
type Kind uint8

// The kinds. Data takes RAM, and flash for its first values.
const (
	Code Kind = iota
	Constants
	Data
	Zeroed
	kindCount
)

// Part is a function or a variable. One without a name is all else of its kind, such as padding.
type Part struct {
	Name   string `json:",omitempty"`
	Origin string `json:",omitempty"` // the object that it comes from, unless its name tells its module
	Kind   Kind   `json:",omitempty"`
	Bytes  uint64
	Frame  uint64 `json:",omitempty"` // of a function, on the stack
}

// Budget is how much of a memory is in use. Size is 0 if there is no limit.
type Budget struct {
	Memory     string
	Used, Size uint64
}

// Frame is one step of the deepest path down the stack.
type Frame struct {
	Name    string
	Bytes   uint64
	IsEntry bool `json:",omitempty"` // it is what taking the interrupt of that name pushes
}

// Stack is the main stack. With an obstacle, its need is that of the part that has a bound.
type Stack struct {
	Need, Size uint64
	Path       []Frame
	Obstacle   string // why there is no bound, if there is none
	Protection string // what catches an overflow; empty if there can be none
}

// Report is the footprint of one program.
type Report struct {
	Platform, Profile string // the platform is the device, if there is one
	Flash, RAM        Budget
	Reserved          []Part // the RAM that is in no section: the stack, its guard, the heap
	Parts             []Part
	Stack             *Stack // nil if it was not measured
}

// Bytes returns the contents of the section.
func (r *Report) Bytes() ([]byte, error) {
	text, err := json.Marshal(r)
	header := binary.LittleEndian.AppendUint32(nil, version)
	return append(binary.LittleEndian.AppendUint32(header, crc32.ChecksumIEEE(text)), text...), err
}

// Placed is a part and its address.
type Placed struct {
	Part
	Address uint64
}

// SetParts takes the symbols of a program and the total size of each kind. It also sets what is in use from those.
func (r *Report) SetParts(symbols []Placed, totals map[Kind]uint64) {
	var named [kindCount]uint64
	isTaken := map[uint64]bool{}
	for _, symbol := range symbols {
		if kind := symbol.Kind; symbol.Bytes > 0 && !isTaken[symbol.Address] && symbol.Bytes <= totals[kind]-named[kind] {
			r.Parts, isTaken[symbol.Address] = append(r.Parts, symbol.Part), true
			named[kind] += symbol.Bytes
		}
	}
	for kind := range kindCount {
		if rest := totals[kind] - named[kind]; rest > 0 {
			r.Parts = append(r.Parts, Part{Kind: kind, Bytes: rest})
		}
	}
	r.Flash.Used, r.RAM.Used = totals[Code]+totals[Constants]+totals[Data], totals[Data]+totals[Zeroed]
}

var errDamaged = errors.New("its record of sizes is damaged")

// Read returns the report of an executable that secc has made.
func Read(image []byte) (*Report, error) {
	file, err := elf.NewFile(bytes.NewReader(image))
	switch {
	case err != nil && bytes.HasPrefix(image, []byte(elf.ELFMAG)):
		return nil, errors.New("it is a damaged ELF file")
	case err != nil:
		return nil, errors.New("it is not an ELF file")
	case file.Type != elf.ET_EXEC:
		return nil, errors.New("it is not a static executable")
	}
	section := file.Section(Section)
	if section == nil {
		return fromSymbols(file)
	}
	if section.Flags&elf.SHF_COMPRESSED != 0 {
		return nil, errDamaged
	}
	data, err := io.ReadAll(section.Open())
	switch {
	case err != nil || len(data) < headerBytes:
		return nil, errDamaged
	case binary.LittleEndian.Uint32(data) != version:
		return nil, errors.New("its record of sizes is from another version of secc; build it again")
	}
	var report Report
	text := data[headerBytes:]
	if binary.LittleEndian.Uint32(data[4:]) != crc32.ChecksumIEEE(text) || json.Unmarshal(text, &report) != nil ||
		slices.ContainsFunc(report.Parts, func(part Part) bool { return part.Kind >= kindCount }) {
		return nil, errDamaged
	}
	return &report, nil
}

// KindOf returns the kind of what lies in a section that is loaded.
func KindOf(flags elf.SectionFlag, hasBytes bool) Kind {
	switch {
	case flags&elf.SHF_EXECINSTR != 0:
		return Code
	case flags&elf.SHF_WRITE == 0:
		return Constants
	case hasBytes:
		return Data
	}
	return Zeroed
}

// fromSymbols measures a hosted program, which has a record only if its stack has a limit.
func fromSymbols(file *elf.File) (*Report, error) {
	symbols, _ := file.Symbols() // a stripped file has none
	if !slices.ContainsFunc(symbols, func(symbol elf.Symbol) bool { return symbol.Name == entrypoint.Start }) {
		return nil, errors.New("secc did not build it, or it is stripped and has no record of sizes")
	}
	kindOf := func(section *elf.Section) Kind { return KindOf(section.Flags, section.Type != elf.SHT_NOBITS) }
	totals := map[Kind]uint64{}
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 {
			totals[kindOf(section)] += section.Size
		}
	}
	var placed []Placed
	for _, symbol := range symbols {
		if int(symbol.Section) < len(file.Sections) && file.Sections[symbol.Section].Flags&elf.SHF_ALLOC != 0 {
			placed = append(placed, Placed{Part{Name: symbol.Name, Kind: kindOf(file.Sections[symbol.Section]), Bytes: symbol.Size}, symbol.Value})
		}
	}
	report := &Report{}
	report.SetParts(placed, totals)
	return report, nil
}
