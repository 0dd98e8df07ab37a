package link

// Mergeable sections hold strings, or constants of one size, whose addresses do not have to differ.
// Each is cut into pieces, and equal pieces are stored once, in a pool that takes their place.

import (
	"bytes"
	"debug/elf"
	"sort"

	"github.com/secc-lang/secc/internal/elfwrite"
	"github.com/secc-lang/secc/obj"
)

type piece struct{ from, to uint64 } // its offsets in the section and in the pool

type poolKey struct {
	outputKey
	alignment uint64
}

type mergePool struct {
	chunk
	offsets map[string]uint64
}

// Padding every piece to a larger alignment would cost more than merging saves.
const maxMergedAlignment = 32

// merge moves the pieces of c into a pool, if it is mergeable.
func (l *linker) merge(c *chunk, pools map[poolKey]*mergePool) bool {
	if c.Flags&(elf.SHF_MERGE|elf.SHF_WRITE|elf.SHF_EXECINSTR) != elf.SHF_MERGE || len(c.Relocations) > 0 || len(c.Data) == 0 ||
		c.EntrySize == 0 || c.Len()%c.EntrySize != 0 || c.Alignment > maxMergedAlignment ||
		c.Flags&elf.SHF_STRINGS != 0 && (c.EntrySize != 1 || c.Data[len(c.Data)-1] != 0) || isIdentifier(c.Name) {
		return false
	}
	key := poolKey{outputKey{outputName(c.Section), regionOf(c.Section)}, c.Alignment}
	pool := pools[key]
	if pool == nil {
		pool = &mergePool{offsets: map[string]uint64{}}
		pool.Section = &obj.Section{Name: c.Name, Type: c.Type, Flags: c.Flags, Alignment: c.Alignment}
		pools[key] = pool
		l.place(&pool.chunk)
	}
	c.live, c.mergedInto, c.output = true, &pool.chunk, pool.output
	for from := 0; from < len(c.Data); {
		size := int(c.EntrySize)
		if c.Flags&elf.SHF_STRINGS != 0 {
			size = bytes.IndexByte(c.Data[from:], 0) + 1
		}
		c.pieces = append(c.pieces, piece{uint64(from), pool.add(c.Data[from : from+size])})
		from += size
	}
	return true
}

func (p *mergePool) add(data []byte) uint64 {
	offset, ok := p.offsets[string(data)]
	if !ok {
		offset = elfwrite.AlignUp(p.Len(), p.Alignment)
		p.Data = append(append(p.Data, make([]byte, offset-p.Len())...), data...)
		p.offsets[string(data)] = offset
	}
	return offset
}

// addressOf returns the final address of an offset in the input section.
func (c *chunk) addressOf(offset uint64) uint64 {
	if c.mergedInto == nil {
		return c.address() + offset
	}
	next := sort.Search(len(c.pieces), func(i int) bool { return int64(c.pieces[i].from) > int64(offset) })
	p := c.pieces[max(next-1, 0)]
	return c.mergedInto.address() + p.to + offset - p.from
}
