package link

import (
	"cmp"
	"debug/elf"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/paniccode"
	"github.com/secc-lang/secc/obj"
)

// A region is a kind of output section. They are laid out in this order.
type region uint8

const (
	readOnly region = iota
	executable
	writable
	zeroed
	unloaded
)

var regions = [...]struct {
	name         string
	sectionFlags elf.SectionFlag
	segmentFlags elf.ProgFlag
}{
	readOnly:   {".rodata", elf.SHF_ALLOC, elf.PF_R},
	executable: {".text", elf.SHF_ALLOC | elf.SHF_EXECINSTR, elf.PF_R | elf.PF_X},
	writable:   {".data", elf.SHF_ALLOC | elf.SHF_WRITE, elf.PF_R | elf.PF_W},
	zeroed:     {".bss", elf.SHF_ALLOC | elf.SHF_WRITE, elf.PF_R | elf.PF_W},
	unloaded:   {},
}

const initArray = ".init_array"

type outputKey struct {
	name   string
	region region
}

// An output is a section of the executable. One without bytes has an address but is not written.
type output struct {
	outputKey
	chunks                []*chunk
	alignment             uint64
	address, offset, size uint64
	data                  []byte
	index                 uint32 // in the file
}

func hasSectionPrefix(name, prefix string) bool {
	return strings.HasPrefix(name, prefix) && (len(name) == len(prefix) || name[len(prefix)] == '.')
}

func regionOf(s *obj.Section) region {
	switch {
	case s.Flags&elf.SHF_ALLOC == 0:
		return unloaded
	case s.Flags&elf.SHF_EXECINSTR != 0:
		return executable
	case s.Flags&elf.SHF_WRITE == 0 || hasSectionPrefix(s.Name, ".data.rel.ro") || hasSectionPrefix(s.Name, initArray):
		return readOnly // in a static program, nothing is left to relocate at run time
	case s.Type == elf.SHT_NOBITS:
		return zeroed
	}
	return writable
}

func outputName(s *obj.Section) string {
	if hasSectionPrefix(s.Name, initArray) {
		return initArray
	}
	for _, prefix := range [...]string{".text", ".rodata", ".data", ".bss", ".srodata", ".sdata", ".sbss"} {
		if hasSectionPrefix(s.Name, prefix) && s.Flags&elf.SHF_ALLOC != 0 {
			return regions[regionOf(s)].name
		}
	}
	return s.Name
}

func (l *linker) output(key outputKey) *output {
	o := l.byName[key]
	if o == nil {
		o = &output{outputKey: key, alignment: 1}
		l.byName[key], l.outputs = o, append(l.outputs, o)
	}
	return o
}

func (l *linker) place(c *chunk) {
	c.live, c.output = true, l.output(outputKey{outputName(c.Section), regionOf(c.Section)})
	c.output.chunks = append(c.output.chunks, c)
	c.output.alignment = max(c.output.alignment, c.Alignment)
}

// assignOutputs puts the live sections, and the debug sections, into output sections.
func (l *linker) assignOutputs() error {
	l.byName = map[outputKey]*output{}
	for r := readOnly; r < unloaded; r++ {
		l.output(outputKey{regions[r].name, r})
	}
	constructors := l.output(outputKey{initArray, readOnly})
	pools := map[poolKey]*mergePool{}
	for _, in := range l.inputs {
		debug := !l.Strip && in.contributesDebug()
		for i := range in.chunks {
			c := &in.chunks[i]
			if !c.live && c.Name != paniccode.Section && (!debug || !isDebug(c.Section) || c.discarded) {
				continue
			}
			if !l.merge(c, pools) {
				l.place(c)
			}
		}
	}
	l.table.Data = make([]byte, len(l.slots)*l.machine.AddressBytes())
	if len(l.slots) == 0 {
		l.table.Alignment = 1
	}
	l.place(&l.table)
	slices.SortStableFunc(constructors.chunks, func(a, b *chunk) int { return cmp.Compare(priority(a), priority(b)) })
	slices.SortStableFunc(l.outputs, func(a, b *output) int { return cmp.Compare(a.region, b.region) })
	if l.Memory != nil {
		if err := l.orderForMemory(); err != nil {
			return err
		}
	}
	return l.bindBounds()
}

func priority(c *chunk) uint64 {
	if n, err := strconv.ParseUint(strings.TrimPrefix(c.Name, initArray+"."), 10, 32); err == nil {
		return n
	}
	return math.MaxUint64
}

func isDebug(s *obj.Section) bool {
	return s.Flags&elf.SHF_ALLOC == 0 && s.Type != elf.SHT_NOBITS && strings.HasPrefix(s.Name, ".debug_")
}

// contributesDebug reports whether the input's debug sections are kept: if any of it is live, and
// they are not compressed.
func (in *input) contributesDebug() bool {
	live := false
	for i := range in.chunks {
		if in.chunks[i].Flags&elf.SHF_COMPRESSED != 0 {
			return false
		}
		live = live || in.chunks[i].live
	}
	return live
}
