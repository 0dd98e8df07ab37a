package dwarfwrite

import (
	"debug/dwarf"
	"encoding/binary"
)

// The forms of attributes, from DWARF 5, §7.5.6.
const (
	formAddress       = 0x01
	formData4         = 0x06
	formString        = 0x08
	formBlock1        = 0x0A
	formData1         = 0x0B
	formSigned        = 0x0D
	formUnsigned      = 0x0F
	formReference     = 0x13
	formSectionOffset = 0x17
	formExpression    = 0x18
	formPresent       = 0x19
)

// entryWriter writes .debug_info, and makes an abbreviation for each shape of entry that it sees.
// There are fewer than 128 shapes, so an entry's code is one byte.
type entryWriter struct {
	section
	abbreviations []byte
	codes         map[string]byte
	shape         []byte // of the entry being written
	start         int
}

// begin starts an entry, and returns its offset. If it has children, they follow it, and then endChildren.
func (w *entryWriter) begin(tag dwarf.Tag, hasChildren bool) int {
	w.end()
	w.start, w.shape = len(w.data), append(w.shape, byte(tag), 0)
	if hasChildren {
		w.shape[1] = 1
	}
	w.bytes(0)
	return w.start
}

func (w *entryWriter) end() {
	if len(w.shape) == 0 {
		return
	}
	code, known := w.codes[string(w.shape)]
	if !known {
		code = byte(len(w.codes) + 1)
		w.codes[string(w.shape)] = code
		w.abbreviations = append(append(append(w.abbreviations, code), w.shape...), 0, 0)
	}
	w.data[w.start], w.shape = code, w.shape[:0]
}

func (w *entryWriter) endChildren() {
	w.end()
	w.bytes(0)
}

// attribute adds an attribute, whose value the caller writes to the section that it returns.
func (w *entryWriter) attribute(name dwarf.Attr, form byte) *section {
	w.shape = append(binary.AppendUvarint(w.shape, uint64(name)), form)
	return &w.section
}

func (w *entryWriter) name(name string) { w.attribute(dwarf.AttrName, formString).text(name) }

func (w *entryWriter) count(name dwarf.Attr, value int64) {
	w.attribute(name, formUnsigned).unsigned(uint64(value))
}

// source adds a file and a line, if there is one.
func (w *entryWriter) source(fileName, lineName dwarf.Attr, file, line int32) {
	if line > 0 {
		w.count(fileName, int64(file)+1)
		w.count(lineName, int64(line))
	}
}

// link adds a reference to an entry, and returns the argument for resolve.
func (w *entryWriter) link(name dwarf.Attr) int {
	w.attribute(name, formReference).number(0, 4)
	return len(w.data) - 4
}

func (w *entryWriter) resolve(link, entry int) {
	binary.LittleEndian.PutUint32(w.data[link:], uint32(entry))
}

// laterEntries are those that are written only if something refers to them.
type laterEntries struct {
	offsets map[int32]int
	links   []laterLink
}

type laterLink struct {
	at     int
	number int32
}

func (l *laterEntries) refer(w *entryWriter, name dwarf.Attr, number int32) {
	l.links = append(l.links, laterLink{w.link(name), number})
}

// writeAll calls write once for each entry that is referred to, if only by another of them.
func (l *laterEntries) writeAll(w *entryWriter, write func(number int32)) {
	l.offsets = map[int32]int{}
	for i := 0; i < len(l.links); i++ {
		link := l.links[i]
		if l.offsets[link.number] == 0 {
			l.offsets[link.number] = len(w.data)
			write(link.number)
		}
		w.resolve(link.at, l.offsets[link.number])
	}
}
