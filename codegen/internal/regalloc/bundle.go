package regalloc

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// segment is a stretch of one register's life, with the uses that lie in it.
type segment struct {
	span
	reg               mach.Reg
	firstUse, lastUse int32 // Allocator.uses[firstUse:lastUse]
}

// stage is how far a bundle has come. It only ever rises, which makes allocation end.
type stage uint8

const (
	stageWhole    stage = iota // may evict, and be split around loops
	stageOutside               // what was left outside those loops; may evict
	stageRegion                // waits until all others have chosen, and is then split around them
	stageLeftover              // may be split in that way once more
	stageLast                  // goes to memory unless a register is free
	stageMinimal               // one instruction, which must have a register
)

// bundle is segments that do not overlap, and get one register or none.
type bundle struct {
	segments  []segment
	cost      mach.Frequency // of keeping it in memory
	weight    int64          // the cost for each point that it holds a register
	length    int32
	phys      mach.Phys
	stage     stage
	evictions uint8
}

// copyHint is two registers that a move would otherwise join.
type copyHint struct {
	frequency mach.Frequency
	order     int32
	a, b      mach.Reg
}

// commute swaps the uses of two-address instructions where that saves a move.
func (a *Allocator) commute() {
	f, changed := a.f, false
	for _, id := range f.Layout {
		for i := range f.Blocks[id].Instrs {
			instr := &f.Blocks[id].Instrs[i]
			operands := f.Operands(instr)
			if f.Target.Ops[instr.Op].Traits&mach.Commutative == 0 || len(operands) != 3 || instr.Effects != 0 {
				continue
			}
			after := 2*(a.start[id]+1+int32(i)) + 1
			def, left, right := operands[0].Reg, operands[1].Reg, operands[2].Reg
			if !f.Regs[left].Floating && a.tieScore(def, right, after) > a.tieScore(def, left, after) {
				operands[1].Reg, operands[2].Reg, changed = right, left, true
			}
		}
	}
	if changed {
		a.computeLiveness()
	}
}

// tieScore rates overwriting source with def. It is best if source dies, and def takes its place in a loop.
func (a *Allocator) tieScore(def, source mach.Reg, after point) int {
	if a.isConstant(source) || a.liveAt(source, after) {
		return 0
	}
	if a.regs[source].defKind != writesAtEntry {
		return 1
	}
	if uses := a.usesOf(def); uses[len(uses)-1].partner == source {
		return 3
	}
	return 2
}

// makeBundles gives each register a bundle, and merges them along the most frequent copies first.
func (a *Allocator) makeBundles() {
	a.bundles, a.segments, a.copies = slices.Grow(a.bundles[:0], 2*len(a.regs)), slices.Grow(a.segments[:0], 2*len(a.regs)), a.copies[:0]
	for r := range a.regs {
		info := &a.regs[r]
		first, next, end := len(a.segments), info.firstUse, info.firstUse+info.useCount
		for _, s := range a.spansOf(mach.Reg(r)) {
			from := next
			for next < end && a.uses[next].at < s.to {
				next++
			}
			for from < next && a.uses[from].at < s.from {
				from++
			}
			a.segments = append(a.segments, segment{s, mach.Reg(r), from, next})
		}
		a.bundles = append(a.bundles, bundle{segments: slices.Clip(a.segments[first:]), phys: mach.NoPhys})
	}
	a.collectCopies()
	slices.SortFunc(a.copies, func(x, y copyHint) int {
		if x.frequency != y.frequency {
			return cmp.Compare(y.frequency, x.frequency)
		}
		return int(x.order - y.order)
	})
	for _, hint := range a.copies {
		a.merge(a.webOf(hint.a), a.webOf(hint.b))
	}
	for r := range a.regs {
		a.regs[r].web = a.webOf(mach.Reg(r))
	}
	for r := range a.regs {
		a.markFreeCopies(mach.Reg(r))
	}
}

func (a *Allocator) collectCopies() {
	f := a.f
	add := func(x, y mach.Reg, frequency mach.Frequency) {
		if !a.isConstant(y) && f.Regs[x].Kind == f.Regs[y].Kind && a.regs[y].spanCount > 0 {
			a.copies = append(a.copies, copyHint{frequency, int32(len(a.copies)), x, y})
		}
	}
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		for i := range block.Instrs {
			if operands := f.Operands(&block.Instrs[i]); len(operands) > 1 && operands[0].Constraint == mach.Tied {
				add(operands[0].Reg, operands[1].Reg, block.Frequency)
			}
		}
		for i := range block.Succs {
			edge := &block.Succs[i]
			for index, r := range f.Arguments(edge) {
				// A move on an edge may need a jump too.
				add(f.Blocks[edge.To].Params[index], r, edge.Frequency*mach.Frequency(min(len(block.Succs), 2)))
			}
		}
	}
}

func (a *Allocator) webOf(r mach.Reg) mach.Reg {
	for a.regs[r].web != r {
		a.regs[r].web = a.regs[a.regs[r].web].web
		r = a.regs[r].web
	}
	return r
}

// merge joins two webs unless they overlap.
func (a *Allocator) merge(x, y mach.Reg) {
	if len(a.bundles[x].segments) < len(a.bundles[y].segments) {
		x, y = y, x
	}
	large, small := a.bundles[x].segments, a.bundles[y].segments
	if x == y {
		return
	}
	for _, s := range small {
		i := sort.Search(len(large), func(i int) bool { return large[i].to > s.from })
		if i < len(large) && large[i].from < s.to {
			return
		}
	}
	unmoved, total := len(large), len(large)+len(small)
	if total > cap(large) {
		large = append(a.carve(2*total), large...)
	}
	large = large[:total]
	for j := len(small) - 1; j >= 0; j-- {
		at := sort.Search(unmoved, func(i int) bool { return large[i].from > small[j].from })
		copy(large[at+j+1:], large[at:unmoved])
		large[at+j], unmoved = small[j], at
	}
	a.bundles[x].segments, a.bundles[y].segments, a.regs[y].web = large, nil, x
}

// carve returns an empty list with room for count segments.
func (a *Allocator) carve(count int) []segment {
	if cap(a.segments)-len(a.segments) < count {
		a.segments = make([]segment, 0, 2*cap(a.segments)+count)
	}
	first := len(a.segments)
	a.segments = a.segments[:first+count]
	return a.segments[first : first : first+count]
}

// markFreeCopies notes the edges that pass r within its web, as they move nothing even in memory.
// The parameters of the other edges learn where their values come from.
func (a *Allocator) markFreeCopies(r mach.Reg) {
	uses := a.usesOf(r)
	for i := range uses {
		u := &uses[i]
		if u.kind != readsByMove || u.partner == 0 || a.regs[u.partner].defKind != writesAtEntry {
			continue
		}
		u.free = a.regs[u.partner].web == a.regs[r].web
		if !u.free {
			if def := &a.usesOf(u.partner)[0]; def.writes() {
				def.partner = r
			}
		}
	}
}

// newBundle copies segments into a bundle, and returns its number.
func (a *Allocator) newBundle(segments []segment, stage stage) int32 {
	a.bundles = append(a.bundles, bundle{segments: append(a.carve(len(segments)), segments...), stage: stage, phys: mach.NoPhys})
	id := int32(len(a.bundles) - 1)
	a.weigh(&a.bundles[id])
	return id
}

func (a *Allocator) weigh(b *bundle) {
	const shortest = 16 // keeps the lengths of short bundles from outweighing their frequencies
	for _, s := range b.segments {
		b.length += s.to - s.from
		for i := s.firstUse; i < s.lastUse; i++ {
			b.cost += a.useCost(&a.uses[i])
		}
	}
	if a.isConstant(b.segments[0].reg) {
		b.cost = (b.cost + 1) / 2
	}
	b.weight = min(int64(b.cost), 1<<50) << 10 / (int64(b.length) + shortest)
	if b.stage == stageMinimal {
		b.weight = math.MaxInt64
	}
}

// useCost is what it costs if the value is in memory at a use. A load or a store counts as two.
func (a *Allocator) useCost(u *use) mach.Frequency {
	switch {
	case u.free:
		return 0
	case u.kind == readsEither:
		return a.frequencyAt(u.at)
	}
	return 2 * a.frequencyAt(u.at)
}

// cut returns the part of s from one point to another.
func (a *Allocator) cut(s segment, from, to point) segment {
	uses := a.uses[s.firstUse:s.lastUse]
	first := sort.Search(len(uses), func(i int) bool { return uses[i].at >= from })
	last := sort.Search(len(uses), func(i int) bool { return uses[i].at >= to })
	return segment{span{from, to}, s.reg, s.firstUse + int32(first), s.firstUse + int32(last)}
}

// appendSegment adds s to a list, as part of the last segment if it continues that.
func appendSegment(list []segment, s segment) []segment {
	if last := len(list) - 1; last >= 0 && list[last].reg == s.reg && list[last].to == s.from {
		list[last].to, list[last].lastUse = s.to, s.lastUse
		return list
	}
	return append(list, s)
}
