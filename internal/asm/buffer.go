// Package asm holds what the assemblers of all instruction sets share: a code buffer with labels
// and branch relaxation, and the frame of assembly text, into which each set plugs its instructions.
package asm

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/secc-lang/secc/obj"
)

// Label names a place in a Buffer. The zero Label is none.
type Label int32

// Padding fills a gap that alignment leaves. The gap arrives zeroed, and a nil Padding leaves it so.
type Padding func(gap []byte)

// A position is a place in the buffer whose offset is not known until the items before it have sizes.
type position struct {
	at    int32 // into Buffer.fixed
	items int32 // how many items come before; negative for an unbound label
}

// An item is a fixup or, without a form, an alignment. It takes no room in Buffer.fixed.
type item struct {
	at           int32
	form         *Form
	target, base Label
	addend       int32
	operand      uint32
	alignment    int32
	padding      Padding
}

type relocation struct {
	position
	obj.Relocation
}

// Buffer collects the code of one function. The zero value is ready for use, and Reset makes it so
// again without giving up its memory. Misuse is not reported at once, but by Finish.
type Buffer struct {
	fixed       []byte // the bytes that do not depend on layout
	items       []item
	labels      []position // of Label(i+1)
	relocations []relocation
	dataEdges   []position // starts and ends of data, alternating
	growth      []int64    // growth[i] is the size of items[:i] in the current layout
	maxGrowth   int64
	alignment   int
	err         error
}

// Reset empties the buffer and forgets its labels.
func (b *Buffer) Reset() {
	*b = Buffer{
		fixed: b.fixed[:0], items: b.items[:0], labels: b.labels[:0],
		relocations: b.relocations[:0], dataEdges: b.dataEdges[:0], growth: b.growth[:0],
	}
}

// Emit appends bytes.
func (b *Buffer) Emit(code ...byte) { b.fixed = append(b.fixed, code...) }

// Emit16 appends a little-endian value of two bytes.
func (b *Buffer) Emit16(value uint16) { b.fixed = binary.LittleEndian.AppendUint16(b.fixed, value) }

// Emit32 appends a little-endian value of four bytes.
func (b *Buffer) Emit32(value uint32) { b.fixed = binary.LittleEndian.AppendUint32(b.fixed, value) }

// MaxLen returns the length so far if every fixup took its longest form and every alignment its
// widest gap. The difference of two readings bounds the final distance between their places.
func (b *Buffer) MaxLen() int64 { return int64(len(b.fixed)) + b.maxGrowth }

// NewLabel returns a label that is not yet bound.
func (b *Buffer) NewLabel() Label {
	b.labels = append(b.labels, position{items: -1})
	return Label(len(b.labels))
}

// Bind puts a label at the end of the buffer.
func (b *Buffer) Bind(label Label) {
	switch {
	case !b.owns(label):
		b.fail(fmt.Errorf("label %d is not of this buffer", label))
	case b.Bound(label):
		b.fail(fmt.Errorf("label %d is bound twice", label))
	default:
		b.labels[label-1] = b.here()
	}
}

// Mark returns a new label at the end of the buffer, for Offset to read back.
func (b *Buffer) Mark() Label {
	b.labels = append(b.labels, b.here())
	return Label(len(b.labels))
}

// Align pads to a multiple of alignment, a power of two.
func (b *Buffer) Align(alignment int, padding Padding) {
	if alignment <= 0 || alignment > maxAlignment || alignment&(alignment-1) != 0 {
		b.fail(fmt.Errorf("alignment %d is not a power of two up to %d", alignment, maxAlignment))
		return
	}
	b.alignment = max(b.alignment, alignment)
	b.maxGrowth += int64(alignment - 1)
	b.items = append(b.items, item{at: b.here().at, alignment: int32(alignment), padding: padding})
}

// Fixup appends the bytes of a form, or of a longer one, that refer to target. The form's Patch
// gets operand, which holds whatever else it needs, such as a condition or a register.
func (b *Buffer) Fixup(form *Form, target Label, operand uint32) {
	b.FixupFrom(form, target, 0, 0, operand)
}

// FixupFrom is Fixup with addend added to the distance, which is measured from base unless that is zero.
func (b *Buffer) FixupFrom(form *Form, target, base Label, addend int32, operand uint32) {
	longest := 0
	for f := form; f != nil; f = f.Longer {
		longest = max(longest, f.Size)
	}
	b.maxGrowth += int64(longest)
	b.items = append(b.items, item{at: b.here().at, form: form, target: target, base: base, addend: addend, operand: operand})
}

// Difference appends an entry of a jump table: the distance from base to target.
func (b *Buffer) Difference(entry Entry, target, base Label) {
	b.FixupFrom(&entryForms[entry], target, base, 0, 0)
}

// Relocate asks the linker to patch the bytes that the next Emit calls append, from offset on.
// The symbol is the caller's own number, and comes back unchanged in Code.
func (b *Buffer) Relocate(offset int, kind uint32, symbol obj.SymbolIndex, addend int64) {
	at := b.here()
	at.at += int32(offset)
	b.relocations = append(b.relocations, relocation{at, obj.Relocation{Type: kind, Symbol: symbol, Addend: addend}})
}

// BeginData notes, for disassemblers, that what follows is data such as a literal pool or a jump table.
func (b *Buffer) BeginData() {
	if len(b.dataEdges)%2 == 0 {
		b.dataEdges = append(b.dataEdges, b.here())
	}
}

// EndData notes that what follows is instructions again.
func (b *Buffer) EndData() {
	if len(b.dataEdges)%2 == 1 {
		b.dataEdges = append(b.dataEdges, b.here())
	}
}

func (b *Buffer) here() position {
	return position{at: int32(len(b.fixed)), items: int32(len(b.items))}
}

func (b *Buffer) owns(label Label) bool { return label > 0 && int(label) <= len(b.labels) }

// Bound reports whether a label has been put somewhere, and so lies before what comes next.
func (b *Buffer) Bound(label Label) bool { return b.owns(label) && b.labels[label-1].items >= 0 }

func (b *Buffer) fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

const (
	maxAlignment = 1 << 16
	maxCodeBytes = 1 << 30
)

var errTooLarge = errors.New("function is larger than 1 GiB")
