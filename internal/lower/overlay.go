package lower

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
)

// Locals in memory share a slot if they are never in use together. One is in use from a mention
// until its Dead if it is borrowed, and otherwise only as long as a later statement may read it.
// Two conflict if a statement mentions one while the other is in use. A variable with a home also
// conflicts with all that is mentioned in its scope.

// mostOverlaid bounds the work for each statement. The largest locals are the ones that take part.
const mostOverlaid = 256

// localSet holds indices into overlay.members.
type localSet [mostOverlaid / 64]uint64

func (s *localSet) add(i int)     { s[i/64] |= 1 << (i % 64) }
func (s localSet) has(i int) bool { return s[i/64]>>(i%64)&1 != 0 }

func (s localSet) with(other localSet) localSet {
	for i := range s {
		s[i] |= other[i]
	}
	return s
}

func (s localSet) without(other localSet) localSet {
	for i := range s {
		s[i] &^= other[i]
	}
	return s
}

func (s localSet) within(other localSet) localSet { return s.without(s.without(other)) }

func (s localSet) all(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// touch is what one statement or terminator does to the members.
type touch struct {
	reads    localSet // it depends on what they held, or writes only a part
	replaces localSet
	starts   localSet // by a Live
	ends     localSet // by a Dead
	needed   localSet // what may be read after it
}

func (t *touch) mentions() localSet { return t.reads.with(t.replaces) }

type overlay struct {
	*function
	members  []mir.LocalID // the largest first
	index    []int16       // by local: one more than its place in members, or 0
	borrowed localSet
	touches  [][]touch     // by block
	extents  []source.Span // by member: a scope, or else from the first mention to the last
}

// overlayLocals places the locals that can share a slot. The others get theirs on first use.
func (f *function) overlayLocals(order []mir.BlockID) {
	o := overlay{function: f}
	o.chooseMembers()
	if len(o.members) < 2 {
		return
	}
	o.index, o.touches = make([]int16, len(f.locals)), make([][]touch, len(f.body.Blocks))
	o.extents = make([]source.Span, len(o.members))
	for i, id := range o.members {
		o.index[id] = int16(i + 1)
		if o.locals[id].hasHome {
			o.extents[i] = o.body.Locals[id].Scope
		}
	}
	for _, id := range order {
		o.findTouches(id)
	}
	o.findNeeded(order)
	conflicts := o.findConflicts(order)
	o.protectHomes(conflicts)
	o.place(conflicts)
}

func (o *overlay) protectHomes(conflicts []localSet) {
	for i, id := range o.members {
		if !o.locals[id].hasHome {
			continue
		}
		for j, other := range o.extents {
			if other.Start < o.extents[i].End && o.extents[i].Start < other.End {
				conflicts[i].add(j)
			}
		}
	}
}

// extend makes the extent of a member reach a place that mentions it.
func (o *overlay) extend(id mir.LocalID, span source.Span) {
	if o.index[id] == 0 || !span.IsValid() {
		return
	}
	extent := &o.extents[o.index[id]-1]
	if !extent.IsValid() {
		*extent = span
	}
	extent.Start, extent.End = min(extent.Start, span.Start), max(extent.End, span.End)
}

func (o *overlay) sizeOf(id mir.LocalID) int64 { return o.body.Locals[id].Type.Layout().Size }

func (o *overlay) chooseMembers() {
	if o.evaluating { // the interpreter tells objects apart by their slots
		return
	}
	for i := len(o.body.Func.Params) + 1; i < len(o.locals); i++ {
		id, state := mir.LocalID(i), &o.locals[i]
		if state.hasHome && o.sizeOf(id) < sharedScratchBytes && o.body.Locals[id].Scope.End == o.body.Func.Body.Span.End {
			continue // it could share with little
		}
		inMemory := state.needsAddress || state.hasHome || state.assignments > 0 && o.forms.of(o.body.Locals[id].Type).inMemory
		if inMemory && state.address == 0 && !state.rawAddress && (!o.optimized || o.sizeOf(id) >= sharedScratchBytes) {
			o.members = append(o.members, id)
		}
	}
	slices.SortStableFunc(o.members, func(a, b mir.LocalID) int { return cmp.Compare(o.sizeOf(b), o.sizeOf(a)) })
	o.members = o.members[:min(len(o.members), mostOverlaid)]
}

func (o *overlay) note(set *localSet, id mir.LocalID) {
	if o.index[id] != 0 {
		set.add(int(o.index[id]) - 1)
	}
}

func (o *overlay) findTouches(id mir.BlockID) {
	var t touch
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		if place.Static == nil {
			o.extend(place.Local, span)
		}
		for _, step := range place.Steps {
			if step.Kind == mir.Element {
				o.note(&t.reads, mir.LocalID(step.Index))
			}
		}
		switch {
		case place.Static != nil:
		case access == mir.Writes && len(place.Steps) == 0:
			o.note(&t.replaces, place.Local)
		case access == mir.Shares || access == mir.Excludes || access == mir.Addresses:
			o.note(&o.borrowed, place.Local)
			fallthrough
		default:
			o.note(&t.reads, place.Local)
		}
	})
	finish := func() {
		if t != (touch{}) {
			o.touches[id], t = append(o.touches[id], t), touch{}
		}
	}
	for _, statement := range o.body.Blocks[id].Statements {
		switch s := statement.(type) {
		case *mir.Live:
			o.note(&t.starts, s.Local)
		case *mir.Dead:
			o.note(&t.ends, s.Local)
		default:
			visit.Statement(statement)
		}
		finish()
	}
	visit.Terminator(o.body.Blocks[id].Terminator)
	finish()
}

func (o *overlay) findNeeded(order []mir.BlockID) {
	atStart := make([]localSet, len(o.body.Blocks))
	for changed := true; changed; {
		changed = false
		for _, id := range slices.Backward(order) {
			var needed localSet
			for _, next := range o.body.Blocks[id].Terminator.Successors() {
				needed = needed.with(atStart[next])
			}
			for i := len(o.touches[id]) - 1; i >= 0; i-- {
				t := &o.touches[id][i]
				t.needed, needed = needed, needed.without(t.replaces).without(t.starts).with(t.reads)
			}
			changed, atStart[id] = changed || needed != atStart[id], needed
		}
	}
}

// findConflicts returns, for each member, those that are in use where it is mentioned.
func (o *overlay) findConflicts(order []mir.BlockID) []localSet {
	conflicts, atStart := make([]localSet, len(o.members)), make([]localSet, len(o.body.Blocks))
	for changed := true; changed; {
		changed = false
		for _, id := range order {
			filled := atStart[id]
			for i := range o.touches[id] {
				t := &o.touches[id][i]
				filled = filled.without(t.ends).with(t.mentions())
				inUse := filled.within(t.needed.with(o.borrowed)).with(t.mentions())
				for member := range t.mentions().all {
					conflicts[member] = conflicts[member].with(inUse)
				}
			}
			for _, next := range o.body.Blocks[id].Terminator.Successors() {
				merged := atStart[next].with(filled)
				changed, atStart[next] = changed || merged != atStart[next], merged
			}
		}
	}
	return conflicts
}

// place gives each member the first slot in which it meets no conflict.
func (o *overlay) place(conflicts []localSet) {
	type group struct{ members, conflicts localSet }
	var groups []group
	for i := range o.members {
		at := slices.IndexFunc(groups, func(g group) bool {
			return !g.conflicts.has(i) && g.members.within(conflicts[i]) == localSet{}
		})
		if at < 0 {
			at, groups = len(groups), append(groups, group{})
		}
		groups[at].members.add(i)
		groups[at].conflicts = groups[at].conflicts.with(conflicts[i])
	}
	for _, g := range groups {
		var sharers []mir.LocalID
		for i := range g.members.all {
			sharers = append(sharers, o.members[i])
		}
		if len(sharers) == 1 {
			continue
		}
		slot := o.newSlot(o.body.Locals[sharers[0]].Type)
		for _, id := range sharers {
			o.locals[id].placed, o.locals[id].slot = true, slot
			o.Func.Slots[slot].Alignment = max(o.Func.Slots[slot].Alignment, o.body.Locals[id].Type.Layout().Alignment)
		}
	}
}
