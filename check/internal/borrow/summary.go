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
)

// A fact says that a loan may leave a function. Its loan is on a static, or stands for the caller's.
type fact struct {
	loan   loan
	role   role
	to     destination
	isDeep bool // it is stored not in what the parameter points at, but further on
}

// A summary only grows.
type summary struct{ facts []fact }

func (s *summary) size() int { return len(s.facts) }

// mostFacts is the size from which a summary stops telling parts of a parameter apart.
const mostFacts = 64

func (a *analysis) summarize(h holding, to destination, isDeep bool) {
	l, r, s := a.loans[h.loan()], h.role(), &a.function.summary
	switch {
	case l.kind == beyond && l.local == to && !isDeep:
		return
	case l.kind == outside || l.kind == beyond:
	case l.static != nil && l.isDirect():
		a.aliasing.taint(l.static.Type)
		if to == toStatic {
			return
		}
	default:
		return
	}
	if s.size() >= mostFacts {
		l.steps, l.t, r = nil, a.program.Types.Invalid, max(r, within)
	}
	isKnown := slices.ContainsFunc(s.facts, func(f fact) bool {
		return f.to == to && f.isDeep == isDeep && f.role == r && f.loan.kind == l.kind &&
			f.loan.static == l.static && f.loan.local == l.local && slices.Equal(f.loan.steps, l.steps)
	})
	if !isKnown {
		l.place = nil
		s.facts = append(s.facts, fact{l, r, to, isDeep})
	}
}

// canCarryLoans reports whether a function's signature lets a loan leave it.
func canCarryLoans(fn *typed.Func) bool {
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

// A site is a call, with the loans of its arguments as they were before it.
type site struct {
	assign    *mir.Assign
	arguments []set
	result    set
}

func (a *analysis) siteOf(assign *mir.Assign, first *mir.Operand, rest []mir.Operand) site {
	s := site{assign: assign, arguments: make([]set, 0, len(rest)+1)}
	if first != nil {
		s.arguments = append(s.arguments, a.operand(first))
	}
	for i := range rest {
		s.arguments = append(s.arguments, a.operand(&rest[i]))
	}
	return s
}

func (a *analysis) call(assign *mir.Assign, call *mir.Call) set {
	facts := a.callee(call.Func).summary.facts
	if len(facts) == 0 {
		return nil
	}
	s := a.siteOf(assign, nil, call.Arguments)
	for i := range facts {
		a.applyFact(&s, call.Func, &facts[i], s.arguments)
	}
	return s.result
}

// applyFact passes loans on as one fact of a callee says.
func (a *analysis) applyFact(s *site, callee *typed.Func, f *fact, arguments []set) {
	if int(f.loan.local) > len(arguments) || int(f.to) > len(arguments) { // only after an error
		return
	}
	staysExclusive := f.to != toCaller || s.assign.Place.Type.HoldsMutableReference()
	var loans set
	switch f.loan.kind {
	case outside:
		n := narrowing{to: f.loan.t, steps: f.loan.steps, role: f.role}
		if t := callee.Params[f.loan.local-1].Type.Carrier(); t.IsReference() {
			n.from = t.Element
		}
		loans = a.passOn(arguments[f.loan.local-1], n, staysExclusive)
	case beyond:
		loans = a.everything(arguments[f.loan.local-1]).atLeast(f.role)
	default:
		l := f.loan
		l.span = s.assign.Span
		if !staysExclusive {
			l.kind = shared
		}
		key := loanKey{statement: s.assign, kind: l.kind, steps: l.static.Symbol + "." + stepsKey(l.steps)}
		loans = set{hold(a.loanAt(key, l), f.role)}
	}
	switch {
	case f.to == toCaller:
		s.result = s.result.union(loans)
	case f.to == toStatic:
		a.storeInStatic(loans, s.assign.Span)
	case f.isDeep:
		a.storeThrough(a.everything(arguments[f.to-1]), loans, s.assign.Span)
	default:
		a.storeThrough(arguments[f.to-1], loans, s.assign.Span)
	}
}

// passOn returns the loans of a reference that a callee makes from an argument. Weakening them is
// safe, since any variable that can still write through one holds it in its own right.
func (a *analysis) passOn(argument set, n narrowing, staysExclusive bool) set {
	return argument.mapped(func(h holding) holding {
		kind := a.loans[h.loan()].kind
		if kind == exclusive && !staysExclusive {
			kind = shared
		}
		if h.role() == exact {
			return a.narrow(h, n, kind)
		}
		return a.narrow(h, narrowing{role: max(h.role(), n.role)}, kind)
	})
}

// unknownCall passes on every loan that the types allow, for the call of a value or through a view.
// What is stored in the callee, or by a method, is taken from the functions that the call may reach.
func (a *analysis) unknownCall(assign *mir.Assign, first *mir.Operand, rest []mir.Operand) set {
	s := a.siteOf(assign, first, rest)
	_, isValue := assign.Value.(*mir.CallValue)
	a.eachCallee(assign.Value, func(fn *typed.Func) {
		arguments := s.arguments
		if isValue && fn.Kind != typed.Lambda {
			arguments = arguments[1:]
		}
		for _, f := range a.callee(fn).summary.facts {
			if f.to != toCaller || f.loan.static != nil {
				a.applyFact(&s, fn, &f, arguments)
			}
		}
	})
	typeOf := func(i int) *types.Type {
		if i == 0 {
			return first.Type()
		}
		return rest[i-1].Type()
	}
	offered := func(i int, wanted *types.Type) set {
		loans := a.everything(s.arguments[i]).atLeast(within)
		// A lambda cannot hand out a reference to its own captures.
		if isClosure := isValue && i == 0 && first.Type().IsReference(); !isClosure && mayPointInto(wanted, typeOf(i)) {
			loans = loans.union(a.passOn(s.arguments[i], narrowing{role: within}, wanted.HoldsMutableReference()))
		}
		return loans
	}
	for i := range s.arguments {
		if len(s.arguments[i]) == 0 {
			continue
		}
		if result := assign.Place.Type; result.HoldsReference() {
			s.result = s.result.union(offered(i, result))
		}
		for to := 1; isValue && to < len(s.arguments); to++ {
			if t := typeOf(to).Carrier(); to != i && i > 0 && t.IsReference() && t.Kind != types.View && canTakeLoans(t) {
				a.storeThrough(s.arguments[to], offered(i, t.Element), assign.Span)
			}
		}
	}
	return s.result
}

// mayPointInto reports whether a reference in a value of one type can be made from an argument of another.
func mayPointInto(value, argument *types.Type) bool {
	if !argument.Carrier().IsReference() {
		return true
	}
	isOpaque := func(t *types.Type) bool { return t.Kind == types.Interface || t.Kind == types.Function }
	owns := func(t *types.Type) bool { return t.Mutable || t.Kind == types.RawPointer }
	return anyPart(value, nil, func(reference *types.Type) bool {
		switch {
		case reference.Kind == types.View || reference.Kind == types.Function:
			return true
		case reference.Kind == types.StringView:
			return anyPart(argument.Carrier().Element, owns, func(t *types.Type) bool { return isOpaque(t) || t.Kind == types.String || t.Bits == 8 })
		case reference.IsReference():
			return anyPart(argument.Carrier().Element, owns, func(t *types.Type) bool {
				return isOpaque(t) || innermost(t) == innermost(reference.Element) || t.Kind == types.String && reference.Element.Bits == 8
			})
		default:
			return false
		}
	})
}
