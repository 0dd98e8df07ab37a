package link

// An assembler that expects the linker to shorten code cannot align any. So it emits the most
// padding that could be needed, marked by a relocation, and the linker must remove the surplus.
// Since nothing else is shortened here, that depends only on offsets within the section, provided
// the section is as aligned as anything in it; so it is done to the object before linking starts.

import (
	"cmp"
	"debug/elf"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

// A cut is a range of a section that is removed.
type cut struct {
	obj.Range
	before uint64 // bytes removed by earlier cuts
}

type cuts []cut

// shift returns the new offset of an old one.
func (c cuts) shift(offset uint64) uint64 {
	i := sort.Search(len(c), func(i int) bool { return c[i].Start >= offset }) - 1
	if i < 0 {
		return offset
	}
	return offset - c[i].before - (min(offset, c[i].End) - c[i].Start)
}

// removePadding returns the file, or a copy without surplus padding.
func removePadding(f *obj.File, machine *reloc.Machine) (*obj.File, error) {
	hasPadding := func(s obj.Section) bool {
		return slices.ContainsFunc(s.Relocations, func(r obj.Relocation) bool { return isPadding(r, machine) })
	}
	if machine.Nops == nil || !slices.ContainsFunc(f.Sections, hasPadding) {
		return f, nil
	}
	out := *f
	out.Sections, out.Symbols = slices.Clone(f.Sections), slices.Clone(f.Symbols)
	removed := make([]cuts, len(f.Sections))
	for i := range out.Sections {
		var err error
		if removed[i], err = cutSection(&out.Sections[i], machine); err != nil {
			return nil, fmt.Errorf("%s: section %s: %w", f.Name, f.Sections[i].Name, err)
		}
	}
	for i := range out.Sections {
		s := &out.Sections[i]
		s.Relocations = slices.Clone(s.Relocations)
		for j := range s.Relocations {
			r := &s.Relocations[j]
			r.Offset = removed[i].shift(r.Offset)
			if r.Symbol == obj.NoSymbol {
				continue
			}
			if target := &f.Symbols[r.Symbol]; target.Type == elf.STT_SECTION && target.Section >= 0 && r.Addend > 0 {
				r.Addend = int64(removed[target.Section].shift(uint64(r.Addend)))
			}
		}
	}
	for i := range out.Symbols {
		if s := &out.Symbols[i]; s.Section >= 0 {
			start, end := removed[s.Section].shift(s.Value), removed[s.Section].shift(s.Value+s.Size)
			s.Value, s.Size = start, end-start
		}
	}
	return &out, out.Validate()
}

func isPadding(r obj.Relocation, machine *reloc.Machine) bool {
	kind := machine.Kind(r.Type)
	return kind != nil && kind.Action == reloc.Align && r.Addend != 0
}

func cutSection(s *obj.Section, machine *reloc.Machine) (cuts, error) {
	var paddings []obj.Relocation
	for _, r := range s.Relocations {
		if isPadding(r, machine) {
			paddings = append(paddings, r)
		}
	}
	if len(paddings) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(paddings, func(a, b obj.Relocation) int { return cmp.Compare(a.Offset, b.Offset) })
	var removed cuts
	data, copied := make([]byte, 0, len(s.Data)), uint64(0)
	for _, r := range paddings {
		size := uint64(r.Addend)
		if r.Offset < copied || size > s.Len() || r.Offset > s.Len()-size {
			return nil, fmt.Errorf("the padding at %#x is damaged", r.Offset)
		}
		data = append(data, s.Data[copied:r.Offset]...)
		alignment := uint64(1) << bits.Len64(size)
		needed := -uint64(len(data)) & (alignment - 1)
		before := r.Offset - uint64(len(data))
		var ok bool
		if data, ok = appendNops(data, needed, machine.Nops); !ok || needed > size {
			return nil, fmt.Errorf("the padding at %#x cannot align what follows it to %d", r.Offset, alignment)
		}
		copied, s.Alignment = r.Offset+size, max(s.Alignment, alignment)
		removed = append(removed, cut{obj.Range{Start: r.Offset + needed, End: copied}, before})
	}
	s.Data = append(data, s.Data[copied:]...)
	return removed, nil
}

func appendNops(data []byte, count uint64, nops []string) ([]byte, bool) {
	for count > 0 {
		nop := nops[min(count, uint64(len(nops)-1))]
		if nop == "" {
			return data, false
		}
		data, count = append(data, nop...), count-uint64(len(nop))
	}
	return data, true
}
