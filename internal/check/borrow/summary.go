package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A destination is where loans leave a function for: the parameter with that number, or one of these.
type destination = mir.LocalID

const (
	toCaller destination = mir.Result
	toStatic destination = -1
	toReset  destination = -2 // they do not leave: the arenas in their places are reset or replaced
	toWait   destination = -3 // nor do these: they are suspended, and so matter to whoever spawns the function
)

// A target is a destination, and for a parameter, where in its reach a loan is stored.
type target struct {
	to      destination
	isDeep  bool // not in what the parameter points at, but further on
	inCells bool // in storage from an arena that is there
}

// A fact says that a loan may leave a function. Its loan is on a static, or stands for the caller's.
type fact struct {
	loan loan
	role role
	target
}

// A summary only grows.
type summary struct{ facts []fact }

func (s *summary) size() int { return len(s.facts) }

// mostFacts is the size from which a summary stops telling parts of a parameter apart.
const mostFacts = 64

func (a *analysis) summarize(h holding, t target) {
	if !a.isFinal {
		return
	}
	l, r, s := a.loans[h.loan()], h.role(), &a.function.summary
	switch {
	case l.kind == beyond && !l.isAllotted && t == (target{to: l.local}):
		return
	case l.isGiven():
	case l.static == nil:
		return
	case l.kind == copied:
		if t.to == toStatic {
			return
		}
	case t.to != toReset:
		a.aliasing.expose(&l)
		if t.to == toStatic && !a.isFragile(&l) {
			return
		}
	}
	if s.size() >= mostFacts {
		l.steps, l.t, r = nil, a.program.Types.Invalid, max(r, within)
	}
	isKnown := slices.ContainsFunc(s.facts, func(f fact) bool {
		return f.target == t && f.role == r && f.loan.kind == l.kind && f.loan.isAllotted == l.isAllotted &&
			f.loan.isSuspended() == l.isSuspended() && f.loan.static == l.static && f.loan.local == l.local && slices.Equal(f.loan.steps, l.steps)
	})
	if !isKnown {
		l.place = nil
		s.facts = append(s.facts, fact{l, r, t})
	}
}

// involvesStatics reports whether a fact can matter to a caller that passes nothing mutable and gets nothing back.
func (f *fact) involvesStatics() bool {
	return f.to == toStatic || f.to == toWait || f.to == toReset && f.loan.static != nil
}

// CanCarryLoans reports whether a function's signature lets a loan leave it.
func CanCarryLoans(fn *typed.Func) bool {
	return fn.Result.HoldsReference() || slices.ContainsFunc(fn.Params, func(param *typed.Local) bool { return canTakeLoans(param.Type) })
}

// canTakeLoans reports whether a reference can be stored through a value of a type.
func canTakeLoans(t *types.Type) bool {
	if carrier := t.Carrier(); carrier.IsReference() {
		return carrier.Mutable && mayHoldReferences(carrier.Element)
	}
	return t.HoldsMutableReference()
}

// everything returns the loans stored in what a pointer reaches, at any depth.
func (a *analysis) everything(pointer set) set {
	all := a.contents(pointer)
	for {
		more := all.union(a.contents(all))
		if len(more) == len(all) {
			return all
		}
		all = more
	}
}
