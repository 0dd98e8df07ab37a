package concurrent

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// An access is a use of a mutable static of the user's.
type access struct {
	place   *mir.Place
	changes bool
	span    source.Span
}

// staticAccesses returns a visitor that collects accesses. One at a computed index proves nothing.
func staticAccesses(found *[]access) mir.Visitor {
	return func(place *mir.Place, kind mir.Access, span source.Span) {
		isComputed := slices.ContainsFunc(place.Steps, func(s mir.Step) bool { return s.Kind == mir.Element })
		if s := place.Static; s != nil && s.Mutable && !place.Initial && !isComputed && kind != mir.Addresses && s.Type.Primitive() != types.ThreadKey {
			*found = append(*found, access{place, kind != mir.Reads && kind != mir.Inspects && kind != mir.Shares, span})
		}
	}
}

// accessesOf returns the accesses of a function and of all that it calls.
func (p *Program) accessesOf(root *node) []access {
	found, known := p.accesses[root]
	if known {
		return found
	}
	visit, seen := staticAccesses(&found), map[*node]bool{root: true}
	for queue := []*node{root}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; n.draft != nil && !n.Library {
			for i := range n.draft.Written {
				for _, statement := range n.draft.Written[i].Statements {
					visit.Statement(statement)
				}
				visit.Terminator(n.draft.Written[i].Terminator)
			}
		}
		for _, call := range queue[0].calls {
			if !call.isGuess && !seen[call.node] {
				seen[call.node], queue = true, append(queue, call.node)
			}
		}
	}
	p.accesses[root] = found
	return found
}

// entryOf returns the entry of the execution that a handle is known to stand for, or nil.
func (f *flow) entryOf(handle fact) *node {
	if call := handle.call(); call != nil && call.Func.Role == typed.Starts {
		if entry, ok := f.valueOf(&call.Arguments[2]).(*mir.Callable); ok {
			return f.functions[entry.Func]
		}
	}
	return nil
}

// checkRaces compares what a statement does to statics with what the running children do that never synchronize.
func (f *flow) checkRaces(statement mir.Statement) {
	for _, handle := range f.facts {
		child := f.entryOf(handle)
		if child == nil || child.synchronizes || child.Role == typed.ThreadEntry && !child.IsEager || handle.condition&unresolved == 0 {
			continue
		}
		var own []access
		staticAccesses(&own).Statement(statement)
		for _, each := range own {
			f.compare(each, each.span, child)
		}
		if assign, ok := statement.(*mir.Assign); ok {
			f.compareCallees(assign, child)
		}
	}
}

func (f *flow) compareCallees(assign *mir.Assign, child *node) {
	others := f.knownTargets(assign.Value)
	if sibling := f.entryOf(fact{origin: assign}); sibling != nil && !sibling.synchronizes {
		others = []*node{sibling}
	}
	for _, other := range others {
		for _, each := range f.accessesOf(other) {
			if !other.synchronizes {
				f.compare(each, assign.Span, child)
			}
		}
	}
}

func (f *flow) compare(own access, span source.Span, child *node) {
	for _, theirs := range f.accessesOf(child) {
		if (own.changes || theirs.changes) && own.place.Overlaps(theirs.place) {
			f.errorf(diag.DataRace, span, "this races with `%s` for the static `%s`", child.Name, own.place.Static.Name).
				NoteAt(child.Span, "it is spawned here, and may still run").NoteAt(theirs.span, "it uses the static here").
				Helpf("wait for it first, or keep the value in a `Mutex` or an `Atomic`")
			return
		}
	}
}
