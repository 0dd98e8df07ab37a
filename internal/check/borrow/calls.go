package borrow

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A site is a call or a destruction, with the loans of its arguments as they were before it.
type site struct {
	statement mir.Statement
	span      source.Span
	arguments []argument
	// isExclusive says that the result can change what it refers to.
	isExclusive bool
	result      set
	// entry is set if the callee runs in a new execution. The result is then its handle.
	entry *typed.Func
}

// An argument is the loans of one value.
type argument struct {
	loans set
	// isConsumed says that the callee gets a reference to the value, which ends with the call.
	isConsumed bool
}

// stored returns the loans that a callee can find in what its parameter points at, or further on.
func (a *analysis) stored(given argument) set {
	if given.isConsumed {
		return given.loans.union(a.everything(given.loans))
	}
	return a.everything(given.loans)
}

func (a *analysis) siteOf(assign *mir.Assign, first *mir.Operand, rest []mir.Operand) site {
	s := site{statement: assign, span: assign.Span, arguments: make([]argument, 0, len(rest)+1), isExclusive: a.keepsExclusive(assign.Place.Type)}
	if first != nil {
		s.arguments = append(s.arguments, argument{loans: a.operand(first)})
	}
	for i := range rest {
		s.arguments = append(s.arguments, argument{loans: a.operand(&rest[i])})
	}
	return s
}

func (a *analysis) call(assign *mir.Assign, call *mir.Call) set {
	if loans, isKnown := a.schedulerCall(assign, call); isKnown {
		return loans
	}
	if item := droppedItem(call.Func); item != nil && len(a.freedParts(item)) > 0 {
		a.destroy(assign, item, a.everything(a.operand(&call.Arguments[0])), assign.Span)
	}
	if a.callee(call.Func).summary.size() == 0 {
		return nil
	}
	s := a.siteOf(assign, nil, call.Arguments)
	a.applySummary(&s, call.Func, s.arguments, allFacts)
	return s.result
}

// destroy passes loans on as the destructors of a value do.
func (a *analysis) destroy(statement mir.Statement, t *types.Type, loans set, span source.Span) {
	a.eachDestructor(t, func(fn *typed.Func) {
		if a.callee(fn).summary.size() > 0 {
			a.applySummary(&site{statement: statement, span: span}, fn, []argument{{loans: loans, isConsumed: true}}, butArgumentsToResult)
		}
	})
}

// A selection says which facts of a summary apply at a site.
type selection uint8

const (
	allFacts             selection = iota
	butArgumentsToResult           // the caller works those out by itself
)

// applySummary passes loans on as a callee does.
func (a *analysis) applySummary(s *site, callee *typed.Func, arguments []argument, selected selection) {
	facts := a.callee(callee).summary.facts
	for _, resets := range [...]bool{true, false} { // a reset does not end what the call itself allocates
		for i := range facts {
			f := &facts[i]
			fits := int(f.loan.local) <= len(arguments) && int(f.to) <= len(arguments) // unless there was an error
			isSelected := selected == allFacts || f.to != toCaller || f.loan.static != nil
			if fits && isSelected && resets == (f.to == toReset) {
				a.applyFact(s, f, a.loansOf(s, callee, f, arguments), arguments)
			}
		}
	}
}

// loansOf returns the caller's loans that a fact is about.
func (a *analysis) loansOf(s *site, callee *typed.Func, f *fact, arguments []argument) (loans set) {
	staysExclusive := f.to != toCaller || s.isExclusive || f.loan.isAllotted
	switch {
	case f.loan.kind == beyond:
		loans = a.stored(arguments[f.loan.local-1]).atLeast(f.role)
	case f.loan.kind != outside:
		l := f.loan
		if !l.isSuspended() {
			l.span = s.span
		}
		if !staysExclusive && l.kind != copied {
			l.kind = shared
		}
		key := loanKey{statement: s.statement, kind: l.kind, static: l.static, steps: stepsKey(l.steps), allots: l.isAllotted, suspends: l.isSuspended()}
		return set{hold(a.loanAt(key, l), f.role)}
	case !arguments[f.loan.local-1].isConsumed:
		n := narrowing{to: f.loan.t, steps: f.loan.steps, role: f.role}
		if t := callee.Params[f.loan.local-1].Type.Carrier(); t.IsReference() {
			n.from = t.Element
		}
		loans = a.passOn(arguments[f.loan.local-1].loans, n, staysExclusive)
	}
	if f.loan.isAllotted {
		return a.allot(s, loans)
	}
	return loans
}

func (a *analysis) applyFact(s *site, f *fact, loans set, arguments []argument) {
	switch f.to {
	case toCaller:
		s.result = s.result.union(loans)
	case toStatic:
		if f.loan.static != nil {
			a.keepForGood(&path{}, loans, s.span) // the callee has suspended them
		} else {
			a.storeInStatic(loans, s.span)
		}
	case toWait:
		a.inheritSuspended(s, loans)
	case toReset:
		a.reset(loans, s.span)
	default:
		var pointer set
		if given := arguments[f.to-1]; f.isDeep {
			pointer = a.stored(given)
		} else if !given.isConsumed {
			pointer = given.loans
		}
		if f.inCells {
			pointer = a.allot(s, pointer)
		}
		a.storeThrough(pointer, loans, s.span)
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
	for i := range rest {
		if t := rest[i].Type().Carrier(); t.IsReference() && t.Mutable && a.holdsArena(t.Element) {
			a.reset(s.arguments[i+1].loans, s.span)
		}
	}
	a.eachCallee(assign.Value, func(fn *typed.Func) {
		arguments := s.arguments
		if isValue && fn.Kind != typed.Lambda {
			arguments = arguments[1:]
		} else if isValue {
			arguments[0].isConsumed = !first.Type().IsReference() && fn.Params[0].Type.IsReference()
		}
		a.applySummary(&s, fn, arguments, butArgumentsToResult)
	})
	if isValue && !first.Type().IsReference() {
		a.destroy(assign, first.Type(), s.arguments[0].loans, s.span)
	}
	for i, given := range s.arguments {
		if len(given.loans) == 0 {
			continue
		}
		from := first.Type()
		if i > 0 {
			from = rest[i-1].Type()
		}
		if result := assign.Place.Type; result.HoldsReference() {
			s.result = s.result.union(a.offered(given.loans, from, result, isValue && i == 0))
		}
		for to := 1; isValue && i > 0 && to < len(s.arguments); to++ {
			if t := rest[to-1].Type().Carrier(); to != i && t.IsReference() && t.Kind != types.View && canTakeLoans(t) {
				a.storeThrough(s.arguments[to].loans, a.offered(given.loans, from, t.Element, false), s.span)
			}
		}
	}
	return s.result
}

// offered returns the loans that an unknown callee can put in a value of the wanted type, from an argument or from itself.
func (a *analysis) offered(given set, from, wanted *types.Type, isCallee bool) set {
	loans := a.everything(given).atLeast(within)
	switch {
	case isCallee && from.IsReference():
		// A lambda cannot hand out a reference to its own captures, but it can one that it reaches through them.
		if a.keepsExclusive(from.Element) {
			loans = loans.union(a.passOn(given, narrowing{role: ancestor}, a.keepsExclusive(wanted)))
		}
	case !from.Carrier().IsReference() || a.mayDependOn(wanted, from.Carrier().Element):
		loans = loans.union(a.passOn(given, narrowing{role: within}, a.keepsExclusive(wanted)))
	}
	return loans
}
