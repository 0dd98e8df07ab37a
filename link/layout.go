package link

// Layout.
//
// Each set of permissions gets a segment on pages of its own. The file has no padding for that: a
// segment's address only has to equal its file offset modulo the page size, so each starts on a
// fresh page at the offset where the one before ended.

import (
	"debug/elf"
	"errors"
	"math"

	"github.com/secc-lang/secc/internal/elfwrite"
)

func (l *linker) layOut() error {
	assign := l.assignAddresses
	if l.Memory != nil {
		assign = l.assignMemory
	}
	for {
		if err := assign(); err != nil {
			return err
		}
		if !l.addVeneers() {
			return nil
		}
	}
}

// maxAddress is where the addresses of a 64-bit program end.
const maxAddress = 1 << 47

var errAddressSpace = errors.New("the program does not fit the address space")

func (l *linker) addressLimit() uint64 {
	if l.machine.Class == elf.ELFCLASS32 {
		return math.MaxUint32
	}
	return maxAddress
}

func (l *linker) assignAddresses() error {
	segments, permissions := uint64(2), elf.PF_R // the headers' and the stack's
	for _, o := range l.outputs {
		if err := o.assignOffsets(l.addressLimit()); err != nil {
			return err
		}
		if flags := regions[o.region].segmentFlags; o.size > 0 && flags != permissions && flags != 0 {
			segments, permissions = segments+1, flags
		}
	}
	sizes, page := elfwrite.SizesOf(l.machine.Class), l.Image.PageBytes
	headers := sizes.Header + segments*sizes.Segment
	current := elf.ProgHeader{Type: elf.PT_LOAD, Flags: elf.PF_R, Vaddr: l.Image.BaseAddress, Filesz: headers, Memsz: headers, Align: page}
	l.segments = l.segments[:0]
	for _, o := range l.outputs {
		if o.region == unloaded {
			break
		}
		if flags := regions[o.region].segmentFlags; o.size > 0 && flags != current.Flags {
			l.segments = append(l.segments, current)
			offset := elfwrite.AlignUp(current.Off+current.Filesz, min(o.alignment, page))
			address := elfwrite.AlignUp(current.Vaddr+current.Memsz, max(o.alignment, page)) + offset%page
			current = elf.ProgHeader{Type: elf.PT_LOAD, Flags: flags, Off: offset, Vaddr: address, Align: page}
		}
		o.address = elfwrite.AlignUp(current.Vaddr+current.Memsz, o.alignment)
		o.offset = current.Off + current.Filesz
		if o.size > 0 {
			current.Memsz = o.address + o.size - current.Vaddr
			if o.region != zeroed {
				o.offset, current.Filesz = current.Off+o.address-current.Vaddr, current.Memsz
			}
		}
		if o.address+o.size > l.addressLimit() {
			return errAddressSpace
		}
	}
	if current.Off+current.Filesz > elfwrite.MaxFileBytes {
		return elfwrite.ErrTooLarge
	}
	l.segments = append(l.segments, current, elf.ProgHeader{Type: elf.PT_GNU_STACK, Flags: elf.PF_R | elf.PF_W, Align: 16})
	for i := range l.segments {
		l.segments[i].Paddr = l.segments[i].Vaddr
	}
	l.anchorEmptyOutputs()
	return nil
}

// anchorEmptyOutputs moves an empty output to the start of the next one in its region, which may
// have begun a new segment, so that a region's bounds enclose nothing else.
func (l *linker) anchorEmptyOutputs() {
	for i := len(l.outputs) - 2; i >= 0; i-- {
		if o, next := l.outputs[i], l.outputs[i+1]; o.size == 0 && o.region == next.region {
			o.address = max(o.address, next.address)
		}
	}
}

func (o *output) assignOffsets(limit uint64) error {
	o.size = 0
	for _, c := range o.chunks {
		c.offset = elfwrite.AlignUp(o.size, c.Alignment)
		o.size = c.offset + c.Len()
		if c.veneers != nil {
			c.veneers.offset = elfwrite.AlignUp(o.size, veneerAlignment)
			o.size = c.veneers.offset + c.veneers.size
		}
		if o.size > limit {
			return errAddressSpace
		}
	}
	if o.region == unloaded && o.size > elfwrite.MaxFileBytes {
		return elfwrite.ErrTooLarge
	}
	return nil
}
