package concurrent

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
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

// An accessList has the first access of each kind to each place.
type accessList struct {
	statics  []*typed.Static
	byStatic map[*typed.Static][]access
	isListed map[accessKey]bool
}

type accessKey struct {
	static  *typed.Static
	place   string
	changes bool
}

// note is a mir.Visitor. An access at a computed index proves nothing.
func (l *accessList) note(place *mir.Place, kind mir.Access, span source.Span) {
	static := place.Static
	if static == nil || !static.Mutable || place.Initial || kind == mir.Addresses || static.Type.Primitive() == types.ThreadKey {
		return
	}
	key := accessKey{static, place.String(), kind.Changes()}
	if l.isListed[key] || slices.ContainsFunc(place.Steps, func(s mir.Step) bool { return s.Kind == mir.Element }) {
		return
	}
	if l.isListed == nil {
		l.byStatic, l.isListed = map[*typed.Static][]access{}, map[accessKey]bool{}
	}
	if l.byStatic[static] == nil {
		l.statics = append(l.statics, static)
	}
	l.byStatic[static], l.isListed[key] = append(l.byStatic[static], access{place, key.changes, span}), true
}

// conflict returns an access of each list, of which one changes what the other uses.
func (l *accessList) conflict(other *accessList) (own, theirs *access) {
	for _, static := range l.statics {
		for _, own := range l.byStatic[static] {
			for _, theirs := range other.byStatic[static] {
				if (own.changes || theirs.changes) && own.place.Overlaps(theirs.place) {
					return &own, &theirs
				}
			}
		}
	}
	return nil, nil
}

// accessesOf returns the accesses of a function and of all that it calls.
func (p *Program) accessesOf(root *calls.Node) *accessList {
	if known := p.accesses[root]; known != nil {
		return known
	}
	found, seen := &accessList{}, calls.SetOf(root)
	list := func(n *calls.Node) {
		if n.Body == nil || n.Library {
			return
		}
		for i := range n.Body.Written {
			mir.Visitor(found.note).Block(&n.Body.Written[i])
		}
	}
	list(root)
	calls.Down([]*calls.Node{root}, knownCalls, func(caller *calls.Node, callee calls.Edge) bool {
		isNews := seen.Gain(caller, callee)
		if isNews {
			list(callee.Node)
		}
		return isNews
	})
	p.accesses[root] = found
	return found
}

// entryOf returns the entry of the execution that a handle is known to stand for, or nil.
func (f *flow) entryOf(handle fact) *calls.Node {
	if call := handle.call(); call != nil && call.Func.Role == typed.Starts {
		if entry, ok := f.valueOf(&call.Arguments[2]).(*mir.Callable); ok {
			return f.graph.Node(entry.Func)
		}
	}
	return nil
}

// racers returns the children that may be running, use statics, and never synchronize.
func (f *flow) racers() (children []*calls.Node) {
	for _, index := range f.present() {
		handle := f.facts[index]
		child := f.entryOf(handle)
		if child == nil || handle.condition&unresolved == 0 || f.synchronizes[child] {
			continue
		}
		if isRunning := child.Role == typed.TaskEntry || child.IsEager; isRunning && len(f.accessesOf(child).statics) > 0 {
			children = append(children, child)
		}
	}
	return children
}

// checkRaces compares what a statement does to statics, itself or through others, with what the racers do.
func (f *flow) checkRaces(statement mir.Statement) {
	var own accessList
	mir.Visitor(own.note).Statement(statement)
	f.compare(&own, source.Span{})
	assign, isAssign := statement.(*mir.Assign)
	if !isAssign {
		return
	}
	others := f.knownTargets(assign.Value)
	if sibling := f.entryOf(fact{origin: assign}); sibling != nil {
		others = []*calls.Node{sibling}
	}
	for _, other := range others {
		if !f.synchronizes[other] && len(f.racers()) > 0 {
			f.compare(f.accessesOf(other), assign.Span)
		}
	}
}

// checkTest is checkRaces for a terminator.
func (f *flow) checkTest(terminator mir.Terminator) {
	var own accessList
	mir.Visitor(own.note).Terminator(terminator)
	f.compare(&own, source.Span{})
}

// compare reports a race of some accesses at the call that leads to them, or if there is none, where it is.
func (f *flow) compare(accesses *accessList, call source.Span) {
	if len(accesses.statics) == 0 {
		return
	}
	for _, child := range f.racers() {
		if own, theirs := accesses.conflict(f.accessesOf(child)); own != nil {
			f.errorf(diag.DataRace, cmp.Or(call, own.span), "this races with `%s` for the static `%s`", child.Name, own.place.Static.Name).
				NoteAt(child.Span, "it is spawned here, and may still run").NoteAt(theirs.span, "it uses the static here").
				Helpf("wait for it first, or keep the value in a `Mutex` or an `Atomic`")
		}
	}
}
