package regalloc

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

type pointSet []uint64

func (s pointSet) has(p point) bool { return s[p>>6]>>(p&63)&1 != 0 }

func (s pointSet) add(p point) { s[p>>6] |= 1 << (p & 63) }

// toggle flips the points of a span.
func (s pointSet) toggle(from, to point) {
	first, last := from>>6, (to-1)>>6
	s[first] ^= 1<<(from&63) - 1
	for word := first; word <= last; word++ {
		s[word] = ^s[word]
	}
	s[last] ^= ^uint64(1) << ((to - 1) & 63)
}

// next returns the first point of the set in a span, or the span's end.
func (s pointSet) next(from, to point) point {
	for from < to {
		if word := s[from>>6] >> (from & 63); word != 0 {
			return min(from+point(bits.TrailingZeros64(word)), to)
		}
		from = from | 63 + 1
	}
	return to
}

// previous returns the last point of the set that is not after p. There must be one.
func (s pointSet) previous(p point) point {
	for {
		if word := s[p>>6] << (63 - p&63); word != 0 {
			return p - point(bits.LeadingZeros64(word))
		}
		p = p&^63 - 1
	}
}

// occupancy says when a machine register is taken.
type occupancy struct {
	fixed  pointSet // by an instruction that names it
	busy   pointSet // by a bundle
	starts pointSet // where a segment of a bundle starts
	owner  []int32  // the bundle, at each of starts
}

func (a *Allocator) reserveFixed() {
	f, points := a.f, 2*len(a.blockAt)
	words := points/64 + 1
	for p := range a.owned.All() {
		o := &a.occupancy[p]
		o.fixed, o.busy, o.starts = mach.Zeroed(o.fixed, words), mach.Zeroed(o.busy, words), mach.Zeroed(o.starts, words)
	}
	a.callsUpTo = append(a.callsUpTo[:0], 0)
	calls := mach.Frequency(0)
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		a.callsUpTo = append(a.callsUpTo, calls)
		for i := range block.Instrs {
			instr, at := &block.Instrs[i], 2*(a.start[id]+1+int32(i))
			written := f.Clobbers(instr)
			for _, operand := range f.Operands(instr) {
				if operand.Constraint == mach.FixedReg && operand.Role == mach.RoleUse {
					a.occupancy[operand.Phys].fixed.add(at)
				} else if operand.Constraint == mach.FixedReg {
					written |= operand.Phys.Set()
				}
			}
			for p := range (written & a.owned).All() {
				a.occupancy[p].fixed.add(at + 1)
			}
			a.unpaid &^= written
			if instr.Op == mach.OpCall || instr.Op == mach.OpCallIndirect {
				calls += block.Frequency
			}
			a.callsUpTo = append(a.callsUpTo, calls)
		}
	}
}

// reserved reports whether an instruction needs p for something other than r, between two points.
func (a *Allocator) reserved(p mach.Phys, r mach.Reg, from, to point) bool {
	if a.withheld.Has(p) && a.early.next(from, to) < to {
		return true
	}
	fixed := a.occupancy[p].fixed
	for at := fixed.next(from, to); at < to; at = fixed.next(at+1, to) {
		if at&1 != 0 {
			return true
		}
		for _, operand := range a.f.Operands(a.instrAt(at)) {
			if operand.Constraint == mach.FixedReg && operand.Role == mach.RoleUse && operand.Phys == p && operand.Reg != r {
				return true
			}
		}
	}
	return false
}

func (a *Allocator) isFree(p mach.Phys, r mach.Reg, from, to point) bool {
	return a.occupancy[p].busy.next(from, to) == to && !a.reserved(p, r, from, to)
}

func (a *Allocator) fits(b *bundle, p mach.Phys) bool {
	for i := range b.segments {
		if s := &b.segments[i]; !a.isFree(p, s.reg, s.from, s.to) {
			return false
		}
	}
	return true
}

// conflicts calls visit with each bundle in p that overlaps b, perhaps more than once, for as
// long as that returns true. It reports whether it got to the end.
func (a *Allocator) conflicts(b *bundle, p mach.Phys, visit func(other int32) bool) bool {
	o := &a.occupancy[p]
	for _, s := range b.segments {
		if o.busy.has(s.from) && !visit(o.owner[o.starts.previous(s.from)]) {
			return false
		}
		for at := o.starts.next(s.from+1, s.to); at < s.to; at = o.starts.next(at+1, s.to) {
			if !visit(o.owner[at]) {
				return false
			}
		}
	}
	return true
}

func (a *Allocator) assign(id int32, p mach.Phys) {
	b, o := &a.bundles[id], &a.occupancy[p]
	o.owner = mach.Resized(o.owner, 2*len(a.blockAt))
	for _, s := range b.segments {
		o.busy.toggle(s.from, s.to)
		o.starts.add(s.from)
		o.owner[s.from] = id
		a.regs[s.reg].recent = p
	}
	a.regs[a.regs[b.segments[0].reg].web].recent = p
	b.phys = p
	a.unpaid &^= p.Set()
}

func (a *Allocator) unassign(b *bundle) {
	o := &a.occupancy[b.phys]
	for _, s := range b.segments {
		o.busy.toggle(s.from, s.to)
		o.starts.toggle(s.from, s.from+1)
	}
	b.phys = mach.NoPhys
}

// freeAt returns the registers that hold nothing at a point, and cost nothing to use.
func (a *Allocator) freeAt(at point) (free mach.RegSet) {
	for p := range (a.owned &^ a.unpaid &^ a.withheld).All() {
		if o := &a.occupancy[p]; !o.busy.has(at) && !o.fixed.has(at) {
			free |= p.Set()
		}
	}
	return free
}
