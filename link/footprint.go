package link

import (
	"debug/elf"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/internal/footprint"
	"github.com/secc-lang/secc/obj"
)

// Footprint asks for the record that `secc size` reads. It is secc's own.
type Footprint struct {
	Report footprint.Report // with all but what only the layout tells
	// Describe adds to a part what the linker does not know.
	Describe func(part *footprint.Part, from *obj.File)
}

func (o *output) kind() footprint.Kind {
	return footprint.KindOf(regions[o.region].sectionFlags, o.region != zeroed)
}

func (l *linker) addFootprint(file *elfwrite.File) error {
	if l.Footprint == nil {
		return nil
	}
	report, totals := l.Footprint.Report, map[footprint.Kind]uint64{}
	for _, o := range l.outputs {
		if o.region != unloaded {
			totals[o.kind()] += o.size
		}
	}
	var symbols []footprint.Placed
	for _, s := range l.listedSymbols() {
		if s.chunk != nil {
			part := footprint.Part{Name: s.Name, Kind: s.chunk.output.kind(), Bytes: s.Size}
			l.Footprint.Describe(&part, s.chunk.input.File)
			symbols = append(symbols, footprint.Placed{Part: part, Address: l.startOf(s)})
		}
	}
	report.SetParts(symbols, totals)
	if l.Memory != nil {
		l.measureMemory(&report)
	}
	data, err := report.Bytes()
	file.Add(elfwrite.Section{Name: footprint.Section, Type: elf.SHT_PROGBITS, Alignment: 1, Data: data})
	return err
}

// measureMemory counts as the layout does, with the gaps that alignment leaves.
func (l *linker) measureMemory(report *footprint.Report) {
	memory, m := l.Memory, &l.marks
	last, end := l.segments[len(l.segments)-1], m.stackTop
	for _, o := range l.outputs {
		if o.region == writable || o.region == zeroed {
			end = max(end, o.address+o.size)
		}
	}
	reserve := func(name string, bytes uint64) {
		if bytes > 0 {
			report.Reserved = append(report.Reserved, footprint.Part{Name: name, Kind: footprint.Zeroed, Bytes: bytes})
		}
	}
	reserve("stack", m.stackTop-m.stackBottom)
	reserve("stack guard", memory.GuardBytes)
	if l.hasFixedHeap() {
		reserve("heap", m.heapEnd-m.heapStart)
		end = m.heapEnd
	}
	report.Flash = footprint.Budget{Memory: memory.Code.Name, Used: last.Paddr + last.Filesz - memory.Code.Base, Size: memory.Code.Size}
	report.RAM = footprint.Budget{Memory: memory.Data.Name, Used: end - memory.Data.Base, Size: memory.Data.Size}
}
