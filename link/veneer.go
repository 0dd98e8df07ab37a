package link

// Veneers.
//
// A direct branch has a limited reach, and on Arm only a call can change the instruction set. A
// branch that cannot get to its destination goes to a veneer instead, which can go anywhere. The
// veneers of a section follow it at once, so they are in reach unless that section alone is too
// large. Adding them moves other code, so layout repeats until no more are needed; none is ever
// removed, so that ends.

import (
	"debug/elf"

	"github.com/secc-lang/secc/internal/reloc"
	"github.com/secc-lang/secc/obj"
)

const veneerAlignment = 4

type veneerKey struct {
	symbol *symbol
	addend int64 // to the destination
	branch *reloc.Veneer
	tag    uint64
}

type veneerPool struct {
	offset, size uint64 // in the output
	order        []veneerKey
	offsets      map[veneerKey]uint64 // in the pool
}

// A route is how a branch gets to its destination.
type route struct {
	distance int64
	exchange bool // it changes the instruction set
	direct   bool // it needs no veneer
}

// destination returns where a branch goes, with the tag of the instruction set there.
func (l *linker) destination(s *symbol, addend int64, tag uint64) uint64 {
	address := l.addressOf(s, addend)
	if s.Type != elf.STT_FUNC {
		address = address&^l.machine.FunctionTag | tag
	}
	return address
}

func (l *linker) route(place, destination uint64, kind *reloc.Kind) route {
	branch := kind.Branch
	r := route{exchange: destination&l.machine.FunctionTag != branch.Tag}
	destination &^= l.machine.FunctionTag
	if r.exchange {
		place &^= 3
	}
	r.distance = l.wrap(destination - place - uint64(branch.Bias))
	r.direct = kind.Field.Fits(r.distance) && (!r.exchange || branch.Link != nil)
	return r
}

func (l *linker) addVeneers() (added bool) {
	for _, o := range l.outputs {
		if o.region != executable {
			continue
		}
		for _, c := range o.chunks {
			for _, r := range c.Relocations {
				kind := l.machine.Kind(r.Type)
				if kind.Branch == nil || kind.Branch.Veneer == nil || r.Symbol == obj.NoSymbol {
					continue
				}
				key := veneerFor(c, r, kind.Branch)
				if key.symbol.defined() && !l.route(c.address()+r.Offset, l.destination(key.symbol, key.addend, key.tag), kind).direct {
					added = c.addVeneer(key) || added
				}
			}
		}
	}
	return added
}

func veneerFor(c *chunk, r obj.Relocation, branch *reloc.Branch) veneerKey {
	return veneerKey{c.input.symbols[r.Symbol], r.Addend + branch.Bias, branch.Veneer, branch.Tag}
}

func (c *chunk) addVeneer(key veneerKey) bool {
	if c.veneers == nil {
		c.veneers = &veneerPool{offsets: map[veneerKey]uint64{}}
		c.output.alignment = max(c.output.alignment, veneerAlignment)
	}
	pool := c.veneers
	if _, ok := pool.offsets[key]; ok {
		return false
	}
	pool.order, pool.offsets[key] = append(pool.order, key), pool.size
	pool.size += uint64(len(key.branch.Code))
	return true
}

// veneerAddress returns the address of the chunk's veneer, if it has one.
func (c *chunk) veneerAddress(key veneerKey) (uint64, bool) {
	if c.veneers == nil {
		return 0, false
	}
	offset, ok := c.veneers.offsets[key]
	return c.output.address + c.veneers.offset + offset, ok
}
