package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// A holder is a local that can hold loans. After the locals come the made-up holders: one for
// what each parameter points at, one for all statics, one for each `defer`, and one for what is
// stored in the cells of each root's arenas.
type holder struct {
	holds bool
	// isKept says that its loans matter even where it is not live: it is borrowed, or a `defer` names it.
	isKept bool
	isLive bool
	lent   lending // of the loans that have it as their root
	// definition is the assignment of a temporary; for one that is passed on as a view, the first one.
	definition *mir.Assign

	loans set
	cells mir.LocalID // the holder for the cells of its arenas, or 0
	slot  int32       // one more than its index in analysis.active, or 0
	mark  int32
}

// A mention is a use of a holder, or an assignment of the whole of it.
type mention struct {
	statement    int32 // its index in the block; one past the last for the terminator
	holder       mir.LocalID
	isDefinition bool
	isLast       bool // the holder is not live after it
}

func (a *analysis) mentionsOf(block mir.BlockID) []mention {
	return a.mentions[a.blocks[block].first:a.blocks[block].end]
}

// findHolders reports whether there is anything to analyse.
func (a *analysis) findHolders() (found bool) {
	locals := a.body.Locals
	a.holders = make([]holder, len(locals), len(locals)+len(a.body.Func.Params)+1)
	for i := range locals {
		if holds(locals[i].Type) {
			a.holders[i].holds, found = true, true
		}
		if keeper := locals[i].Keeper; keeper != 0 {
			a.holders[keeper].holds = true
		}
	}
	for statement := range mir.Statements(a.body.Written) {
		assign, ok := statement.(*mir.Assign)
		if !ok || !assign.Place.IsWhole() || locals[assign.Place.Local].Source != nil {
			continue
		}
		h := &a.holders[assign.Place.Local]
		switch v := assign.Value.(type) {
		case *mir.Freeze:
			h.holds, found = true, true
		case *mir.Intrinsic:
			a.noteHandOver(v)
		case *mir.MakeView:
			assign = a.definitionOf(&v.Object)
		case *mir.Upcast:
			assign = a.definitionOf(&v.View)
		}
		h.mark++
		if h.mark == 1 {
			h.definition = assign
		} else {
			h.definition = nil
		}
	}
	for i := range a.holders {
		a.holders[i].mark = 0
	}
	return found
}

// definitionOf returns the one assignment of the temporary that an operand reads, or nil.
func (a *analysis) definitionOf(operand *mir.Operand) *mir.Assign {
	if !operand.IsWhole() {
		return nil
	}
	return a.holders[operand.Place.Local].definition
}

// A mentionFinder lists the mentions of one statement after another.
type mentionFinder struct {
	*analysis
	at int32
}

func (f *mentionFinder) add(local mir.LocalID, isDefinition bool) {
	if f.holders[local].holds {
		f.mentions = append(f.mentions, mention{statement: f.at, holder: local, isDefinition: isDefinition})
	}
}

func (f *mentionFinder) access(place *mir.Place, access mir.Access, span source.Span) {
	if place.Static != nil {
		return
	}
	local := &f.body.Locals[place.Local]
	if local.Keeper != 0 && len(place.Steps) > 0 {
		f.add(local.Keeper, false)
	}
	if local.Alias != nil && len(place.Steps) > 0 {
		f.access(local.Alias, mir.Reads, span)
	}
	if pack := f.packOf(place); pack != nil {
		f.holders[pack.Local].isKept = true
	}
	if !f.holders[place.Local].holds {
		return
	}
	isDirect := func() bool { p := f.pathOf(place); return p.isDirect() }
	switch access {
	case mir.Writes:
		if len(place.Steps) == 0 {
			if local.Type.Kind != types.RawPointer { // the head of a list of records keeps its loans
				f.add(place.Local, true)
			}
		} else if !isDirect() {
			f.add(place.Local, false)
		}
	case mir.Destroys, mir.Discards:
		if f.usesWhenDestroyed(place.Type) || !isDirect() {
			f.add(place.Local, false)
		}
	case mir.Shares, mir.Excludes:
		if !local.Type.IsReference() || len(place.Steps) == 0 {
			f.holders[place.Local].isKept = true
		}
		f.add(place.Local, false)
	case mir.TestsOwned:
	default:
		f.add(place.Local, false)
	}
}

func (a *analysis) findMentions() {
	f := &mentionFinder{analysis: a}
	visit := mir.Visitor(f.access)
	for _, id := range a.order {
		block := &a.body.Written[id]
		a.blocks[id].first = int32(len(a.mentions))
		for i, statement := range block.Statements {
			f.at = int32(i)
			switch s := statement.(type) {
			case *mir.Register:
				for _, named := range s.Deferral.Named {
					a.holders[named.Place.Local].isKept = true
					f.add(named.Place.Local, false)
				}
			case *mir.Resume: // they are live on the paths that have registered it, and not on all that lead here
				for _, named := range s.Deferral.Named {
					f.add(named.Place.Local, true)
				}
			case *mir.Vacant:
				f.add(s.Local, true)
			case *mir.Abandon:
				f.access(a.whole(s.Local), mir.Destroys, s.Span)
			case *mir.Assign:
				a.eachPacked(s, func(source *mir.Place) { f.add(source.Local, false) })
				visit.Statement(statement)
			default:
				visit.Statement(statement)
			}
		}
		f.at = int32(len(block.Statements))
		visit.Terminator(block.Terminator)
		if _, returns := block.Terminator.(*mir.Return); returns {
			f.add(mir.Result, false)
		}
		a.blocks[id].end = int32(len(a.mentions))
	}
}

// findLiveness finds the holders that are still going to be used, at both ends of each block.
func (a *analysis) findLiveness() {
	member := &tree{}
	for isStale, isFirst := true, true; isStale; isFirst = false {
		isStale = false
		for _, id := range slices.Backward(a.order) {
			block := &a.blocks[id]
			live := block.liveOut
			for _, successor := range block.successors {
				live = a.height.union(live, a.blocks[successor].liveIn)
			}
			if live == block.liveOut && !isFirst {
				continue
			}
			block.liveOut, isStale = live, true
			a.epoch++
			for _, m := range a.mentionsOf(id) { // the first one decides
				if h := &a.holders[m.holder]; h.mark != a.epoch {
					h.mark = a.epoch
					if m.isDefinition {
						live = a.height.with(live, m.holder, nil)
					} else {
						live = a.height.with(live, m.holder, member)
					}
				}
			}
			block.liveIn = live
		}
	}
	for _, id := range a.order {
		a.findLastMentions(id)
	}
}

func (a *analysis) findLastMentions(block mir.BlockID) {
	mentions := a.mentionsOf(block)
	if len(mentions) == 0 {
		return
	}
	a.epoch++
	for _, m := range mentions {
		if a.height.leaf(a.blocks[block].liveOut, m.holder) != nil {
			a.holders[m.holder].mark = a.epoch
		}
	}
	for i := len(mentions) - 1; i >= 0; i-- {
		m := &mentions[i]
		h := &a.holders[m.holder]
		m.isLast, h.mark = h.mark != a.epoch, a.epoch
		if m.isDefinition {
			h.mark = 0
		}
	}
}
