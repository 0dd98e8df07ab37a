package borrow

import (
	"encoding/binary"
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type loanKind uint8

const (
	shared loanKind = iota
	exclusive
	iterated // on the source of a loop, whose elements may still change
	guarded  // on the subject of a guard

	// The rest forbid nothing.

	outside // stands for the caller's loans in the parameter path.local, narrowed by path.steps
	beyond  // stands for the loans stored in whatever those reach
	copied  // stands for the loans that the static path.static holds
	pending // keeps live what a registered `defer` names
)

// A loan is one borrow. Its index in analysis.loans identifies it.
type loan struct {
	path
	kind     loanKind
	span     source.Span
	place    *mir.Place // as it is written, if it is
	origin   int32      // the loan that this one narrows, or itself
	deferral *mir.Deferral
	// isAllotted says that the holder points not at the place, but at storage from an arena in it.
	isAllotted bool
	// wait is set for a loan of another execution's, which a handle stands in for. That has it across this wait.
	wait source.Span
}

func (l *loan) isSuspended() bool { return l.wait.IsValid() }

// isGiven reports whether the loan stands for some of the caller's.
func (l *loan) isGiven() bool { return l.kind == outside || l.kind == beyond }

func (l *loan) restricts() bool { return l.kind < outside }

// isOnLocal reports whether the loan is on storage that ends when the function returns.
func (l *loan) isOnLocal() bool { return l.restricts() && l.static == nil && l.isDirect() }

// A role says how a value depends on a loan that it holds.
type role uint8

const (
	exact    role = iota // it may point at the place of the loan
	within               // it may point somewhere in that place
	ancestor             // it was borrowed through a reference to that place

	roleBits = 2
)

// A holding is a loan and its role.
type holding int32

func hold(loan int32, r role) holding { return holding(loan<<roleBits | int32(r)) }

func (h holding) loan() int32 { return int32(h >> roleBits) }

func (h holding) role() role { return role(h & (1<<roleBits - 1)) }

// A set is sorted, and never changed once it is made.
type set []holding

func (s set) includes(other set) bool {
	i := 0
	for _, h := range other {
		for i < len(s) && s[i] < h {
			i++
		}
		if i == len(s) || s[i] != h {
			return false
		}
	}
	return true
}

func (s set) union(other set) set {
	switch {
	case s.includes(other):
		return s
	case other.includes(s):
		return other
	default:
		return sorted(slices.Concat(s, other))
	}
}

func sorted(s set) set {
	slices.Sort(s)
	return slices.Compact(s)
}

func (s set) without(unwanted func(holding) bool) set {
	if !slices.ContainsFunc(s, unwanted) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), unwanted)
}

func (s set) mapped(change func(holding) holding) set {
	for i, h := range s {
		if changed := change(h); changed != h {
			result := slices.Clone(s)
			for result[i], i = changed, i+1; i < len(s); i++ {
				result[i] = change(s[i])
			}
			return sorted(result)
		}
	}
	return s
}

// atLeast makes every role as loose as the given one.
func (s set) atLeast(r role) set {
	return s.mapped(func(h holding) holding { return hold(h.loan(), max(h.role(), r)) })
}

// loanKey identifies a loan that the analysis can come to more than once.
type loanKey struct {
	statement mir.Statement
	static    *typed.Static
	number    int32
	kind      loanKind
	steps     string
	allots    bool
	suspends  bool
}

func (a *analysis) newLoan(l loan) int32 {
	l.origin = int32(len(a.loans))
	a.loans = append(a.loans, l)
	return l.origin
}

// loanAt returns the loan with a key, which is l if there is none yet.
func (a *analysis) loanAt(key loanKey, l loan) int32 {
	id, known := a.loanIDs[key]
	if !known {
		if a.loanIDs == nil {
			a.loanIDs = map[loanKey]int32{}
		}
		id = a.newLoan(l)
		a.loanIDs[key] = id
	}
	return id
}

func stepsKey(steps []step) string {
	var key []byte
	for _, s := range steps {
		key = binary.AppendVarint(binary.AppendVarint(append(key, byte(s.kind)), s.low), s.high)
	}
	return string(key)
}

// longestPath bounds the narrowing of loans, which a loop could otherwise go on with for ever.
const longestPath = 12

// A narrowing goes from a referent of one type to a part of it.
type narrowing struct {
	from, to *types.Type
	steps    []step
	role     role
}

// narrow returns the holding of a reference that is made from one with an exact holding.
func (a *analysis) narrow(h holding, n narrowing, kind loanKind) holding {
	l := a.loans[h.loan()]
	switch {
	case n.from == nil || innermost(l.t) != innermost(n.from) || len(l.steps)+len(n.steps) > longestPath:
		n.role = max(n.role, within)
	case len(n.steps) > 0:
		l.steps, l.t = slices.Concat(l.steps, n.steps), n.to
	}
	if base := &a.loans[h.loan()]; kind == base.kind && len(l.steps) == len(base.steps) {
		return hold(h.loan(), n.role)
	}
	l.kind = kind
	return hold(a.derived(nil, l), n.role)
}

// derived returns a changed copy of a loan, which a statement may have made.
func (a *analysis) derived(by mir.Statement, l loan) int32 {
	id := a.loanAt(loanKey{statement: by, number: l.origin, kind: l.kind, steps: stepsKey(l.steps), allots: l.isAllotted}, l)
	a.loans[id].origin = l.origin
	return id
}

// A lending counts how often the loans on one root are held at the current point, so that most
// accesses need no search.
type lending struct{ all, exclusive int32 }

func (a *analysis) lendingOf(p *path) *lending {
	if p.static != nil {
		return &a.lentStatics
	}
	return &a.holders[p.local].lent
}

func (a *analysis) count(loans set, change int32) {
	for _, h := range loans {
		if l := &a.loans[h.loan()]; l.restricts() {
			lent := a.lendingOf(&l.path)
			lent.all += change
			if l.kind == exclusive {
				lent.exclusive += change
			}
		}
	}
}
