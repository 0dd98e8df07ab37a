package asm

// Branch relaxation.
//
// Every fixup starts in its shortest form. A round lays the items out and lengthens the fixups that
// do not reach; forms never shrink, so this ends, and it ends with a layout in which every fixup has
// been checked. Real code settles in two or three rounds. But a chain of branches, each just within
// reach until the next one grows, would take a round for each. So after exactRounds a round also
// lengthens the fixups that are within a margin of their limit, and the margin doubles every round:
// that costs a few bytes in contrived code and bounds the rounds by a logarithm.

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/obj"
)

const exactRounds = 8

// Code is a finished function. It shares no memory with the Buffer.
type Code struct {
	Bytes       []byte
	Relocations []obj.Relocation
	DataRanges  []obj.Range // for obj.Section
	Alignment   uint64      // the largest that was asked for, and at least 1; the section needs it too
}

// Section returns the code as the section of a function, aligned at least as asked.
func (c *Code) Section(function string, alignment int) obj.Section {
	return obj.Section{
		Name: ".text." + function, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC | elf.SHF_EXECINSTR,
		Alignment: max(c.Alignment, uint64(alignment)), Data: c.Bytes, Relocations: c.Relocations, DataRanges: c.DataRanges,
	}
}

// Finish lays the buffer out and returns its code. An unreachable label gives a *RangeError.
func (b *Buffer) Finish() (Code, error) {
	if err := b.validate(); err != nil {
		return Code{}, err
	}
	margin := int64(0)
	for round := 1; b.relax(margin); round++ {
		if round >= exactRounds {
			margin = min(max(2*margin, 4), maxCodeBytes)
		}
	}
	code := Code{Alignment: uint64(max(b.alignment, 1))}
	var err error
	if code.Bytes, err = b.patch(); err != nil {
		return Code{}, err
	}
	code.Relocations = slices.Grow(code.Relocations, len(b.relocations))
	for _, r := range b.relocations {
		r.Offset = uint64(b.offset(r.position))
		code.Relocations = append(code.Relocations, r.Relocation)
	}
	b.EndData()
	for i := 0; i < len(b.dataEdges); i += 2 {
		start, end := uint64(b.offset(b.dataEdges[i])), uint64(b.offset(b.dataEdges[i+1]))
		if last := len(code.DataRanges) - 1; last >= 0 && code.DataRanges[last].End == start {
			code.DataRanges[last].End = end
		} else if start < end {
			code.DataRanges = append(code.DataRanges, obj.Range{Start: start, End: end})
		}
	}
	return code, nil
}

// Offset returns the final offset of a bound label. It is valid from Finish until the buffer changes.
func (b *Buffer) Offset(label Label) int { return int(b.offset(b.labels[label-1])) }

func (b *Buffer) offset(p position) int64 { return int64(p.at) + b.growth[p.items] }

func (b *Buffer) validate() error {
	if b.err != nil {
		return b.err
	}
	if b.MaxLen() > maxCodeBytes {
		return errTooLarge
	}
	for i := range b.items {
		it := &b.items[i]
		if it.form != nil && (!b.Bound(it.target) || it.base != 0 && !b.Bound(it.base)) {
			return fmt.Errorf("%s: label %d, or the base it is measured from, is never bound", it.form.Name, it.target)
		}
	}
	return nil
}

// relax lays the items out and reports whether it had to lengthen any.
func (b *Buffer) relax(margin int64) bool {
	b.place()
	changed := false
	for i := range b.items {
		it := &b.items[i]
		for it.form != nil && it.form.Longer != nil && !it.form.reaches(b.distance(i)) {
			it.form, changed = it.form.Longer, true
		}
	}
	if !changed || margin == 0 {
		return changed
	}
	for i := range b.items {
		if it := &b.items[i]; it.form != nil && it.form.Longer != nil {
			if d := b.distance(i); d >= 0 && d+margin > it.form.Max || d < 0 && d-margin < it.form.Min {
				it.form = it.form.Longer
			}
		}
	}
	return true
}

func (b *Buffer) place() {
	b.growth = append(b.growth[:0], 0)
	growth := int64(0)
	for i := range b.items {
		it := &b.items[i]
		if it.form != nil {
			growth += int64(it.form.Size)
		} else {
			growth += -(int64(it.at) + growth) & int64(it.alignment-1)
		}
		b.growth = append(b.growth, growth)
	}
}

func (b *Buffer) distance(index int) int64 {
	it := &b.items[index]
	target := b.offset(b.labels[it.target-1]) + int64(it.addend)
	if it.base != 0 {
		return target - b.offset(b.labels[it.base-1])
	}
	origin := int64(it.at) + b.growth[index] + int64(it.form.Bias)
	if it.form.OriginAlignment > 1 {
		origin &^= int64(it.form.OriginAlignment - 1)
	}
	return target - origin
}

func (b *Buffer) patch() ([]byte, error) {
	code := make([]byte, b.offset(b.here()))
	copied := int32(0)
	for i := range b.items {
		it := &b.items[i]
		copy(code[int64(copied)+b.growth[i]:], b.fixed[copied:it.at])
		copied = it.at
		start, end := int64(it.at)+b.growth[i], int64(it.at)+b.growth[i+1]
		if it.form == nil {
			if it.padding != nil && start < end {
				it.padding(code[start:end:end])
			}
			continue
		}
		distance := b.distance(i)
		if !it.form.reaches(distance) {
			return nil, &RangeError{Form: it.form, Target: it.target, Distance: distance, item: i}
		}
		it.form.Patch(code[start:end:end], it.operand, distance)
	}
	copy(code[int64(copied)+b.growth[len(b.items)]:], b.fixed[copied:])
	return code, nil
}
