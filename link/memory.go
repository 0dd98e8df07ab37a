package link

// Layout of firmware.
//
// Code memory holds the code, the constants and the first values of the data, in that order. RAM
// holds the guard, the stack, the data, the zeroed data and the heap. The stack comes first so that
// it grows away from all that the program keeps. If code memory is the RAM, all that follows the code.

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/platform"
)

// Memory says where firmware goes. With it the linker also defines `__data_load`, `__stack_guard`,
// `__stack_bottom`, `__stack_top`, `__heap_start` and `__heap_end`.
//
// The image starts with the section of `__vectors` if an object defines that, and else with the entry's.
// The data starts at the top of the stack. Its first values and the zeroed data each start at a word.
type Memory struct {
	Code, Data platform.Region // they may be the same
	StackBytes uint64
	GuardBytes uint64  // below the stack: 0 or a power of two, to which it is aligned
	HeapBytes  *uint64 // nil for all the RAM that is left; none is set aside unless the program refers to it
}

// MemoryOf returns nil unless the plan is for firmware on a device.
func MemoryOf(plan *platform.Plan) *Memory {
	device := plan.Device()
	if device == nil || !plan.IsFirmware() {
		return nil
	}
	memory := &Memory{Code: device.Code(), Data: device.Data(), StackBytes: device.DefaultStack}
	if stack := plan.Limit(platform.MainStack); stack.Bound == platform.Known {
		memory.StackBytes = stack.Value
	}
	if heap := plan.Limit(platform.HeapLimit); heap.Bound == platform.Known && heap.Enforcement != platform.Advisory {
		memory.HeapBytes = &heap.Value
	}
	return memory
}

const (
	vectorsSymbol  = "__vectors"
	heapSymbol     = "__heap_start"
	stackAlignment = 16 // the most that any ABI asks; it suits the heap too
)

// marks are the addresses in firmware that no section has.
type marks struct{ dataLoad, stackGuard, stackBottom, stackTop, heapStart, heapEnd uint64 }

func (m *marks) named(symbol string) *uint64 {
	switch symbol {
	case "__data_load":
		return &m.dataLoad
	case "__stack_guard":
		return &m.stackGuard
	case "__stack_bottom":
		return &m.stackBottom
	case "__stack_top":
		return &m.stackTop
	case heapSymbol:
		return &m.heapStart
	case "__heap_end":
		return &m.heapEnd
	}
	return nil
}

// lead returns the chunk that firmware starts with, or nil.
func (l *linker) lead() *chunk {
	if l.Memory == nil {
		return nil
	}
	if vectors := l.globals[vectorsSymbol]; vectors != nil && vectors.chunk != nil {
		return vectors.chunk
	}
	return l.entry.chunk
}

// orderForMemory puts the code before the constants, and the lead before both.
func (l *linker) orderForMemory() error {
	lead := l.lead()
	if lead == nil || lead.output == nil || lead.output.region > executable {
		return fmt.Errorf("firmware must start with code or constants, but `%s` or `%s` is neither", vectorsSymbol, l.Image.Entry)
	}
	rank := func(o *output) int {
		switch {
		case o == lead.output:
			return -2
		case o.region == executable:
			return -1
		}
		return int(o.region)
	}
	slices.SortStableFunc(l.outputs, func(a, b *output) int { return cmp.Compare(rank(a), rank(b)) })
	chunks := lead.output.chunks
	copy(chunks[1:], chunks[:slices.Index(chunks, lead)])
	chunks[0] = lead
	return nil
}

// A span is the addresses from start up to end.
type span struct{ start, end uint64 }

// placeOutputs gives consecutive addresses to the outputs of some regions.
func (l *linker) placeOutputs(start uint64, wanted ...region) span {
	end := start
	for _, o := range l.outputs {
		if slices.Contains(wanted, o.region) {
			o.address = elfwrite.AlignUp(end, o.alignment)
			end = o.address + o.size
		}
	}
	return span{start, end}
}

func (l *linker) assignMemory() error {
	word := uint64(l.machine.AddressBytes())
	alignments := [len(regions)]uint64{writable: word, zeroed: word}
	for _, o := range l.outputs {
		if err := o.assignOffsets(maxAddress); err != nil {
			return err
		}
		alignments[o.region] = max(alignments[o.region], o.alignment)
	}
	memory, m := l.Memory, &l.marks
	if first := l.outputs[0]; memory.Code.Base%first.alignment != 0 {
		return fmt.Errorf("the memory `%s` does not start at a multiple of %d, as %s needs", memory.Code.Name, first.alignment, first.name)
	}
	code := l.placeOutputs(memory.Code.Base, executable, readOnly)
	// The data is measured at 0, as its place depends on its size when it follows its own first values.
	dataBytes := l.placeOutputs(0, writable).end
	m.dataLoad = elfwrite.AlignUp(code.end, word)
	imageEnd, ram := code.end, memory.Data.Base
	if dataBytes > 0 {
		imageEnd = m.dataLoad + dataBytes
	}
	if memory.Code == memory.Data {
		ram = imageEnd
	}
	m.stackGuard = elfwrite.AlignUp(ram, max(memory.GuardBytes, stackAlignment))
	m.stackBottom = m.stackGuard + memory.GuardBytes
	m.stackTop = elfwrite.AlignUp(m.stackBottom+memory.StackBytes, max(stackAlignment, alignments[writable]))
	data := l.placeOutputs(m.stackTop, writable)
	end := l.placeOutputs(elfwrite.AlignUp(data.end, alignments[zeroed]), zeroed).end
	m.heapStart = elfwrite.AlignUp(end, stackAlignment)
	// The end of the heap must be an address, even where RAM ends with the address space.
	m.heapEnd = max(m.heapStart, min(memory.Data.Base+memory.Data.Size, l.addressLimit()))
	if l.hasFixedHeap() {
		m.heapEnd = m.heapStart + *memory.HeapBytes
		end = m.heapEnd
	}
	if memory.Code != memory.Data && imageEnd-memory.Code.Base > memory.Code.Size {
		return l.overflow(memory.Code, imageEnd)
	}
	if end-memory.Data.Base > memory.Data.Size {
		return l.overflow(memory.Data, end)
	}
	return l.assignSegments(code, data)
}

func (l *linker) hasFixedHeap() bool {
	heap := l.globals[heapSymbol]
	return l.Memory.HeapBytes != nil && heap != nil && heap.bound != nil
}

// assignSegments describes only the bytes that have to be programmed: start-up code clears the rest.
func (l *linker) assignSegments(code, data span) error {
	sizes, word := elfwrite.SizesOf(l.machine.Class), uint64(l.machine.AddressBytes())
	segment := func(flags elf.ProgFlag, offset uint64, run span, load uint64) elf.ProgHeader {
		size := run.end - run.start
		offset = elfwrite.AlignUp(offset, word) + run.start%word
		return elf.ProgHeader{Type: elf.PT_LOAD, Flags: flags, Off: offset, Vaddr: run.start, Paddr: load, Filesz: size, Memsz: size, Align: word}
	}
	text := segment(elf.PF_R|elf.PF_X, sizes.Header+2*sizes.Segment, code, code.start)
	values := segment(elf.PF_R|elf.PF_W, text.Off+text.Filesz, data, l.marks.dataLoad)
	l.segments = append(l.segments[:0], text)
	if values.Filesz > 0 {
		l.segments = append(l.segments, values)
	}
	if values.Off+values.Filesz > elfwrite.MaxFileBytes {
		return elfwrite.ErrTooLarge
	}
	for _, o := range l.outputs {
		switch o.region {
		case executable, readOnly:
			o.offset = text.Off + o.address - code.start
		case writable:
			o.offset = values.Off + o.address - data.start
		case zeroed:
			o.offset = values.Off + values.Filesz
		case unloaded:
		}
	}
	return nil
}

// Contributor is something that takes room in a memory.
type Contributor struct {
	Name  string // of a function or a variable, or else of a section
	Bytes uint64
}

// OverflowError reports firmware that does not fit a memory.
type OverflowError struct {
	Region                platform.Region
	Need                  uint64
	StackBytes, HeapBytes uint64        // their parts of the need; the stack's includes its guard
	Largest               []Contributor // of the rest, the largest first
}

func (e *OverflowError) Error() string {
	return fmt.Sprintf("the program needs %d bytes of the memory `%s`, which has %d", e.Need, e.Region.Name, e.Region.Size)
}

const maxContributors = 8

func (l *linker) overflow(full platform.Region, end uint64) error {
	e := &OverflowError{Region: full, Need: end - full.Base}
	isCode, isData := full == l.Memory.Code, full == l.Memory.Data
	if isData {
		e.StackBytes = l.marks.stackTop - l.marks.stackGuard
		if l.hasFixedHeap() {
			e.HeapBytes = *l.Memory.HeapBytes
		}
	}
	var chunks []*chunk
	for _, o := range l.outputs {
		if isCode && o.region <= writable || isData && (o.region == writable || o.region == zeroed) {
			chunks = append(chunks, o.chunks...)
		}
	}
	slices.SortStableFunc(chunks, func(a, b *chunk) int { return cmp.Compare(b.Len(), a.Len()) })
	for _, c := range chunks[:min(len(chunks), maxContributors)] {
		switch {
		case c.Len() == 0:
		case c.input == nil:
			e.Largest = append(e.Largest, Contributor{c.Name, c.Len()})
		default:
			e.Largest = append(e.Largest, Contributor{c.describe(0).Name, c.Len()})
		}
	}
	return e
}
