package dwarfwrite

import (
	"encoding/binary"
	"strings"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

// section is a debug section while it is written.
type section struct {
	machine     *reloc.Machine
	data        []byte
	relocations []obj.Relocation
}

func (s *section) bytes(values ...byte) { s.data = append(s.data, values...) }

func (s *section) unsigned(value uint64) { s.data = binary.AppendUvarint(s.data, value) }

func (s *section) signed(value int64) {
	for ; value < -0x40 || value >= 0x40; value >>= 7 {
		s.bytes(byte(value) | 0x80)
	}
	s.bytes(byte(value) & 0x7F)
}

func (s *section) number(value uint64, size int) {
	s.data = binary.LittleEndian.AppendUint64(s.data, value)[:len(s.data)+size]
}

func (s *section) text(text string) {
	text, _, _ = strings.Cut(text, "\x00")
	s.data = append(append(s.data, text...), 0)
}

func (s *section) address(e extent) {
	s.relocations = append(s.relocations, obj.Relocation{Offset: uint64(len(s.data)), Type: s.machine.Address, Symbol: e.section, Addend: int64(e.start)})
	s.number(0, s.machine.AddressBytes())
}

// reference appends an offset into another debug section.
func (s *section) reference(other obj.SymbolIndex, offset int64) {
	s.relocations = append(s.relocations, obj.Relocation{Offset: uint64(len(s.data)), Type: s.machine.Word, Symbol: other, Addend: offset})
	s.number(0, 4)
}

// beginLength leaves room for the length of what follows, and returns the argument for endLength.
func (s *section) beginLength() int {
	s.number(0, 4)
	return len(s.data)
}

func (s *section) endLength(start int) {
	binary.LittleEndian.PutUint32(s.data[start-4:], uint32(len(s.data)-start))
}
