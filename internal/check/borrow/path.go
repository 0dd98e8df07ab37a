package borrow

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type stepKind uint8

const (
	field stepKind = iota
	payload
	elements
	throughShared // to what a reference, a slice or a view points at
	throughExclusive
)

// A step goes to the fields, variants or elements from low up to high.
type step struct {
	kind       stepKind
	isFreed    bool // it starts from a value that has a `free` of its own
	isGrowable bool // it starts from a collection
	low, high  int64
}

var anyElement = step{kind: elements, high: math.MaxInt64}

func (s step) isIndirect() bool { return s.kind >= throughShared }

// A path is a place with each reference that it follows spelled out.
type path struct {
	static   *typed.Static
	local    mir.LocalID
	steps    []step
	t        *types.Type // of what is there; for what a slice points at, of one element
	isLocked bool        // it goes through a `MutexGuard`
	isRaw    bool        // the place goes on through the raw pointer that the path ends at
}

func (a *analysis) pathOf(place *mir.Place) path { return pathIn(a.body, place) }

func pathIn(body *mir.Body, place *mir.Place) path {
	p := path{static: place.Static, local: place.Local}
	switch local := &body.Locals[place.Local]; {
	case place.Static != nil:
		p.t, p.local = place.Static.Type, 0
	case local.Alias != nil:
		p = pathIn(body, local.Alias)
	default:
		p.t = local.Type
	}
	if len(place.Steps) > 0 && p.steps == nil {
		p.steps = make([]step, 0, len(place.Steps)+2)
	}
	for _, s := range place.Steps {
		p.isRaw = p.isRaw || s.Kind == mir.Referent && !p.t.Carrier().IsReference()
		if p.isRaw {
			break
		}
		p.take(s)
	}
	return p
}

func (p *path) take(s mir.Step) {
	p.isLocked = p.isLocked || p.t.Primitive() == types.Guard
	next := step{isFreed: hasOwnFree(p.t), isGrowable: p.t.IsCollection(), low: s.Index, high: s.Index + 1}
	switch s.Kind {
	case mir.Field:
		if p.t.Carrier().Shape().IsUnion { // the members of a C union share their bytes
			next.low, next.high = 0, math.MaxInt64
		}
	case mir.Payload, mir.ErrorValue:
		next.kind = payload
	case mir.Referent:
		p.follow()
		p.t = s.Type
		return
	case mir.Element, mir.ElementAt:
		next.kind = elements
		if p.t.Is(types.Slice) {
			p.follow()
			next.isFreed = false
		}
		if s.Kind == mir.Element {
			next.low, next.high = 0, math.MaxInt64
		}
	}
	p.steps, p.t = append(p.steps, next), s.Type
}

// hasOwnFree reports whether a type, or one that it is named over, has a `free` that is not a collection's.
func hasOwnFree(t *types.Type) bool {
	for ; t != nil && t.Kind == types.Named; t = t.Shape().Base {
		if t.HasFree() {
			return true
		}
	}
	return t != nil && t.HasFree() && !t.IsCollection()
}

// follow goes on to what the reference at the end of the path points at.
func (p *path) follow() {
	reference, kind := p.t.Carrier(), throughShared
	if reference.Mutable {
		kind = throughExclusive
	}
	p.steps, p.t = append(p.steps, step{kind: kind, isFreed: hasOwnFree(p.t), high: 1}), reference.Element
}

// overlaps reports whether two paths can reach the same storage, if they go deep enough.
func (p *path) overlaps(other *path) bool {
	if p.static != other.static || p.local != other.local {
		return false
	}
	for i := range min(len(p.steps), len(other.steps)) {
		x, y := p.steps[i], other.steps[i]
		if x.kind == y.kind && (x.high <= y.low || y.high <= x.low) {
			return false
		}
	}
	return true
}

// isIndirectAfter reports whether the path follows a reference beyond its first steps.
func (p *path) isIndirectAfter(steps int) bool {
	for i := steps; i < len(p.steps); i++ {
		if p.steps[i].isIndirect() {
			return true
		}
	}
	return false
}

// outlasts reports whether the place is untouched when the value at its first steps is destroyed:
// it lies behind a reference in that value, and no `free` can follow that reference.
func (p *path) outlasts(steps int) bool {
	for _, s := range p.steps[min(steps, len(p.steps)):] {
		if s.isFreed || s.isIndirect() {
			return !s.isFreed
		}
	}
	return false
}

// startsWith reports whether the path is certain to be in another, or to go through it.
func (p *path) startsWith(prefix *path) bool {
	return p.static == prefix.static && p.local == prefix.local &&
		len(p.steps) >= len(prefix.steps) && slices.Equal(p.steps[:len(prefix.steps)], prefix.steps)
}

// isConstant reports whether the place is a part of an immutable static.
func (p *path) isConstant() bool {
	return p.static != nil && !p.static.Mutable && !p.static.CanChange() && p.isDirect()
}

// isDirect reports whether the path stays in the storage of its root.
func (p *path) isDirect() bool { return !p.isIndirectAfter(0) }

func (p *path) has(kind stepKind) bool {
	for _, s := range p.steps {
		if s.kind == kind {
			return true
		}
	}
	return false
}

// isDefinite reports whether the steps name one place, whatever happens at run time.
func isDefinite(steps []step) bool {
	for _, s := range steps {
		if s.high-s.low != 1 {
			return false
		}
	}
	return true
}

// innermost returns the type that an array is made of in the end, or else the type itself.
func innermost(t *types.Type) *types.Type {
	for t = t.Carrier(); t.Kind == types.Array; {
		t = t.Element.Carrier()
	}
	return t
}

// anyPart reports whether test holds for a type or for one that it owns. If follow
// is set, the walk goes on through the references and raw pointers that it accepts.
func anyPart(whole *types.Type, follow, test func(*types.Type) bool) bool {
	inside := func(t *types.Type) []*types.Type {
		if follow != nil && (t.IsReference() || t.Kind == types.RawPointer) && follow(t) {
			return append(t.Owned(), t.Element)
		}
		return t.Owned()
	}
	for t := range whole.Reach(inside) {
		if test(t) {
			return true
		}
	}
	return false
}
