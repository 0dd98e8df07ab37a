// Package elfwrite serialises little-endian ELF32 and ELF64 files, for both objects and executables.
package elfwrite

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"math"
)

// File is an ELF file. The header and the segment table come first, then the sections in order.
type File struct {
	Class    elf.Class
	Type     elf.Type
	Machine  elf.Machine
	Flags    uint32
	Entry    uint64
	Segments []elf.ProgHeader
	Sections []Section // Sections[i] gets the index i+1
}

// Section is a section's header and contents.
type Section struct {
	Name       string
	Type       elf.SectionType
	Flags      elf.SectionFlag
	Address    uint64
	Offset     uint64 // 0 puts it after the section before
	Alignment  uint64
	EntrySize  uint64
	Link, Info uint32
	Data       []byte
	Size       uint64 // if it is SHT_NOBITS
}

// Add appends a section and returns its index.
func (f *File) Add(s Section) uint32 {
	f.Sections = append(f.Sections, s)
	return uint32(len(f.Sections))
}

// Sizes are the sizes of the structures of one class.
type Sizes struct{ Address, Header, Segment, Section, Symbol uint64 }

// SizesOf returns the sizes of a class.
func SizesOf(class elf.Class) Sizes {
	if class == elf.ELFCLASS64 {
		return Sizes{Address: 8, Header: 64, Segment: 56, Section: 64, Symbol: 24}
	}
	return Sizes{Address: 4, Header: 52, Segment: 32, Section: 40, Symbol: 16}
}

// MaxFileBytes limits files to what every host can hold in a slice.
const MaxFileBytes = math.MaxInt32

// ErrTooLarge reports a file above MaxFileBytes.
var ErrTooLarge = errors.New("the file would be larger than 2 GiB")

// Bytes adds the table of section names and returns the file. It can be called once.
func (f *File) Bytes() ([]byte, error) {
	sizes := SizesOf(f.Class)
	names := Strings{0}
	f.Add(Section{Name: ".shstrtab", Type: elf.SHT_STRTAB, Alignment: 1})
	nameOffsets := make([]uint32, len(f.Sections))
	for i := range f.Sections {
		nameOffsets[i] = names.Add(f.Sections[i].Name)
	}
	f.Sections[len(f.Sections)-1].Data = names

	end := sizes.Header + sizes.Segment*uint64(len(f.Segments))
	for i := range f.Sections {
		s := &f.Sections[i]
		if s.Offset == 0 {
			s.Offset = AlignUp(end, min(s.Alignment, 16))
		}
		if s.Type != elf.SHT_NOBITS {
			s.Size = uint64(len(s.Data))
		}
		end = max(end, s.Offset+uint64(len(s.Data)))
	}
	tableOffset := AlignUp(end, sizes.Address)
	total := tableOffset + sizes.Section*uint64(len(f.Sections)+1)
	if total > MaxFileBytes {
		return nil, ErrTooLarge
	}

	out := make([]byte, total)
	e := Encoder{Class: f.Class, Data: out[:0]}
	f.putHeader(&e, tableOffset)
	e.Data = out[:tableOffset]
	// Counts that do not fit the header go into the null section.
	var null Section
	if count := uint32(len(f.Sections) + 1); count >= uint32(elf.SHN_LORESERVE) {
		null.Size = uint64(count)
		if count-1 >= uint32(elf.SHN_LORESERVE) {
			null.Link = count - 1
		}
	}
	e.sectionHeader(0, &null)
	for i := range f.Sections {
		s := &f.Sections[i]
		copy(out[s.Offset:], s.Data)
		e.sectionHeader(nameOffsets[i], s)
	}
	return out, nil
}

func (f *File) putHeader(e *Encoder, sectionsOffset uint64) {
	sizes := SizesOf(f.Class)
	ident := [elf.EI_NIDENT]byte{0x7F, 'E', 'L', 'F', byte(f.Class), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)}
	e.Data = append(e.Data, ident[:]...)
	e.Uint16(uint16(f.Type))
	e.Uint16(uint16(f.Machine))
	e.Uint32(uint32(elf.EV_CURRENT))
	e.Address(f.Entry)
	segmentsOffset, segmentSize := sizes.Header, sizes.Segment
	if len(f.Segments) == 0 {
		segmentsOffset, segmentSize = 0, 0
	}
	e.Address(segmentsOffset)
	e.Address(sectionsOffset)
	e.Uint32(f.Flags)
	count, namesIndex := len(f.Sections)+1, len(f.Sections)
	if count >= int(elf.SHN_LORESERVE) {
		count = 0
	}
	if namesIndex >= int(elf.SHN_LORESERVE) {
		namesIndex = int(elf.SHN_XINDEX)
	}
	for _, half := range [...]int{int(sizes.Header), int(segmentSize), len(f.Segments), int(sizes.Section), count, namesIndex} {
		e.Uint16(uint16(half))
	}
	for _, segment := range f.Segments {
		e.Uint32(uint32(segment.Type))
		if f.Class == elf.ELFCLASS64 {
			e.Uint32(uint32(segment.Flags))
		}
		for _, value := range [...]uint64{segment.Off, segment.Vaddr, segment.Paddr, segment.Filesz, segment.Memsz} {
			e.Address(value)
		}
		if f.Class != elf.ELFCLASS64 {
			e.Uint32(uint32(segment.Flags))
		}
		e.Address(segment.Align)
	}
}

// AlignUp rounds value up to a multiple of alignment, which is zero or a power of two.
func AlignUp(value, alignment uint64) uint64 { return value + -value&(max(alignment, 1)-1) }

// Encoder appends little-endian values.
type Encoder struct {
	Class elf.Class
	Data  []byte
}

// Uint16 appends two bytes.
func (e *Encoder) Uint16(value uint16) { e.Data = binary.LittleEndian.AppendUint16(e.Data, value) }

// Uint32 appends four bytes.
func (e *Encoder) Uint32(value uint32) { e.Data = binary.LittleEndian.AppendUint32(e.Data, value) }

// Address appends a value of the size of an address. The caller has checked that it fits.
func (e *Encoder) Address(value uint64) {
	if e.Class == elf.ELFCLASS64 {
		e.Data = binary.LittleEndian.AppendUint64(e.Data, value)
	} else {
		e.Uint32(uint32(value))
	}
}

func (e *Encoder) sectionHeader(name uint32, s *Section) {
	e.Uint32(name)
	e.Uint32(uint32(s.Type))
	e.Address(uint64(s.Flags))
	e.Address(s.Address)
	e.Address(s.Offset)
	e.Address(s.Size)
	e.Uint32(s.Link)
	e.Uint32(s.Info)
	e.Address(s.Alignment)
	e.Address(s.EntrySize)
}

// Strings is a string table. It starts with a zero byte.
type Strings []byte

// Add appends a string and returns its offset.
func (t *Strings) Add(text string) uint32 {
	if text == "" {
		return 0
	}
	offset := uint32(len(*t))
	*t = append(append(*t, text...), 0)
	return offset
}
