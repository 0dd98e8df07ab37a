package borrow

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// store gives the target of an assignment the loans of its value.
func (a *analysis) store(assign *mir.Assign, loans set) {
	place := &assign.Place
	if _, isFreeze := assign.Value.(*mir.Freeze); !isFreeze && !holds(place.Type) {
		return
	}
	if place.IsWhole() && a.body.Locals[place.Local].Alias != nil {
		a.setLoans(place.Local, loans)
		return
	}
	p := a.pathOf(place)
	if p.isRaw {
		if keeper := a.body.Locals[place.Local].Keeper; place.Static == nil && keeper != 0 {
			a.addLoans(keeper, loans)
		} else {
			a.storeRaw(loans, assign.Span)
		}
		return
	}
	pointer, ancestors := a.reach(place, &p)
	if a.lendingOf(&p).all > 0 && isDefinite(p.steps) {
		// The references that were in the place are gone, so nothing conflicts with what they reached.
		isEnded := func(h holding) bool {
			l := &a.loans[h.loan()]
			return l.kind <= iterated && l.startsWith(&p) && l.isIndirectAfter(len(p.steps))
		}
		a.strip(isEnded)
		if rest := loans.without(isEnded); len(rest) < len(loans) {
			// A reborrow that takes the place of its parent does not keep what is around it borrowed.
			around := ancestors.union(pointer.atLeast(ancestor))
			loans = rest.without(func(h holding) bool { return h.role() == ancestor && a.isAround(h, around) })
		}
	}
	switch {
	case p.isLocked && !a.body.Func.Library:
		a.giveAway(loans, assign.Span, "the value in a `Mutex`")
	case p.static != nil:
		a.storeAt(&p, loans, assign.Span)
	case !p.isDirect():
		a.storeThrough(pointer, loans, assign.Span)
	case p.local == mir.Result:
		a.setLoans(mir.Result, a.escape(loans, target{to: toCaller}, assign.Span))
	case len(p.steps) == 0:
		a.setLoans(p.local, loans)
	default:
		a.addLoans(p.local, loans)
	}
}

func (a *analysis) isAround(h holding, around set) bool {
	for _, other := range around {
		if a.loans[other.loan()].origin == a.loans[h.loan()].origin {
			return true
		}
	}
	return false
}

// storable leaves out the exclusive loans that nothing in a place of a type can depend on. A holder's
// loans are not kept apart by field, so a store from one of its fields through another would otherwise
// make the target borrow itself for good.
func (a *analysis) storable(loans set, t *types.Type) set {
	return loans.without(func(h holding) bool {
		l := &a.loans[h.loan()]
		return l.kind == exclusive && l.t.HoldsReference() && !a.mayDependOn(t, l.t)
	})
}

// storeThrough adds loans to whatever a pointer may point at.
func (a *analysis) storeThrough(pointer, loans set, span source.Span) {
	if len(loans) == 0 {
		return
	}
	for _, h := range pointer {
		l := a.loans[h.loan()]
		if h.role() == ancestor || !mayHoldReferences(l.t) && !l.isThreadLocal() {
			continue
		}
		switch loans := a.storable(loans, l.t); {
		case l.isLocked:
			a.giveAway(loans, span, "the value in a `Mutex`")
		case l.isAllotted:
			a.storeInCell(&l, loans, span)
		case l.isGiven():
			if a.keepsExclusive(a.givenType(l.local)) {
				a.addLoans(a.region(l.local), a.escape(loans, target{to: l.local, isDeep: l.kind == beyond}, span))
			}
		case l.kind != exclusive:
		case l.static != nil:
			a.storeAt(&l.path, loans, span)
		case l.isDirect():
			a.addLoans(l.local, loans)
		}
	}
}

// storeInStatic is storeAt for a place that is not known.
func (a *analysis) storeInStatic(loans set, span source.Span) { a.storeAt(&path{}, loans, span) }

// storeAt lets loans last for good, in a place that a static reaches. Every other execution can run meanwhile.
func (a *analysis) storeAt(to *path, loans set, span source.Span) {
	for _, h := range a.keepForGood(to, loans, span) {
		a.suspend(a.loans[h.loan()], span)
	}
}

// keepForGood makes loans last, and returns those that go on to forbid anything: the fragile ones.
func (a *analysis) keepForGood(to *path, loans set, span source.Span) set {
	a.noteStored(to, loans)
	kept := a.escape(loans, target{to: toStatic}, span).without(func(h holding) bool {
		l := &a.loans[h.loan()]
		return !l.isAllotted && (l.static == nil || l.kind == copied || !a.isFragile(l))
	})
	a.addLoans(a.lasting(), kept)
	return kept
}

// escape returns those of some loans that may leave the function for a target, and reports the rest.
func (a *analysis) escape(loans set, t target, span source.Span) set {
	kind := a.body.Func.Kind
	return loans.without(func(h holding) bool {
		l := &a.loans[h.loan()]
		isReferent := l.kind == outside && a.body.Locals[l.local].Type.IsReference()
		isOwn := isReferent && l.local == mir.Receiver && h.role() != ancestor && (kind == typed.Lambda || kind == typed.Destructor)
		if l.isOnLocal() || isOwn || isReferent && t.to == toStatic && h.role() != ancestor {
			a.reportEscape(l, t.to, span)
			return true
		}
		a.summarize(h, t)
		return false
	})
}
