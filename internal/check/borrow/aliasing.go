package borrow

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// aliasing is the set of types of storage that can change behind a reference's back: statics that
// are exposed or whose loans leave a function, and whatever has had its raw address taken.
type aliasing struct {
	tainted  map[*types.Type]bool // with all their parts
	isRuined bool                 // by a view, behind which there can be any type
	// synchronizes says that the program orders its accesses with those of other executions. They may
	// then use a mutable static while it is lent here.
	synchronizes bool
	taints       int // how often a type has been offered
}

func (al *aliasing) taint(t *types.Type) {
	al.taints++
	if t == nil || al.tainted[t] {
		return
	}
	if al.tainted == nil {
		al.tainted = map[*types.Type]bool{}
	}
	anyPart(t, nil, func(part *types.Type) bool {
		al.tainted[part] = true
		al.isRuined = al.isRuined || part.Kind == types.Interface
		return false
	})
}

// expose notes that a static can change while a loan on it is live.
func (al *aliasing) expose(l *loan) {
	al.taint(l.static.Type)
	if !l.isDirect() && l.t.Kind != types.Invalid {
		al.taint(l.t)
	}
}

// noter returns a visitor that notes what the accesses of a body put out of the check's sight.
func (al *aliasing) noter(body *mir.Body) func(*mir.Place, mir.Access, source.Span) {
	return func(place *mir.Place, access mir.Access, _ source.Span) {
		if place.Static != nil && place.Static.Type.HoldsReference() { // its initializer may borrow another static
			anyPart(place.Static.Type, (*types.Type).IsReference, func(t *types.Type) bool {
				if t.IsReference() {
					al.taint(t.Element)
				}
				return false
			})
		}
		isTemporary := place.Static == nil && body.Locals[place.Local].Source == nil && !body.Locals[place.Local].Type.HoldsReference()
		if access == mir.Addresses && !isTemporary {
			al.taint(place.Type)
		}
	}
}

// Promises is what code generation may assume of references. It keeps no body alive.
type Promises struct{ of aliasing }

// Unaliased says for each parameter of a function whether it gets the promise of mir.Local.Unaliased.
func (p *Promises) Unaliased(fn *typed.Func) []bool {
	promises := make([]bool, len(fn.Params))
	if fn.Foreign || fn.Library || p.of.isRuined {
		return promises
	}
	isTainted := func(t *types.Type) bool { return p.of.tainted[t] }
	for i, param := range fn.Params {
		if t := param.Type; t.Kind == types.Reference || t.Kind == types.Slice {
			promises[i] = (t.Mutable || !t.Element.IsInteriorMutable()) && (len(p.of.tainted) == 0 || !anyPart(t.Element, nil, isTainted))
		}
	}
	return promises
}

// Mark sets Unaliased in a body.
func (p *Promises) Mark(body *mir.Body) {
	for i, promise := range p.Unaliased(body.Func) {
		body.Locals[i+1].Unaliased = promise
	}
}
