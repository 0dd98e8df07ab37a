package borrow

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// schedulerCall applies a call of the scheduler whose loans its body does not show, and reports whether it is one.
func (a *analysis) schedulerCall(assign *mir.Assign, call *mir.Call) (result set, isKnown bool) {
	switch call.Func.Role {
	case typed.Starts:
		result = a.start(assign, call)
	case typed.Joins:
		a.endLoans(&call.Arguments[0])
	case typed.Detaches:
		a.giveAway(a.operand(&call.Arguments[0]), assign.Span, "a detached execution")
	case typed.Sends:
		a.giveAway(a.operand(&call.Arguments[1]), assign.Span, "a message")
	case typed.BorrowsThreadLocal, typed.ChangesThreadLocal:
		if len(call.Arguments) > 1 {
			a.storeInStatic(a.operand(&call.Arguments[1]), assign.Span)
		} else {
			result = a.operand(&call.Arguments[0]).atLeast(within)
		}
	case typed.Receives: // a message borrows only statics
	default:
		return nil, false
	}
	return result, true
}

// start applies a spawn as a call of its entry, and returns the loans of the handle: those of the
// arguments and of the result, and those that the child suspends.
func (a *analysis) start(assign *mir.Assign, call *mir.Call) set {
	given := a.operand(&call.Arguments[1])
	s := site{statement: assign, span: assign.Span, isExclusive: true, result: given}
	if definition := a.definitionOf(&call.Arguments[2]); definition != nil {
		if entry, ok := definition.Value.(*mir.Callable); ok {
			s.entry = entry.Func
			a.applySummary(&s, s.entry, []argument{{loans: given}}, butArgumentsToResult)
		}
	}
	a.checkCrossing(s.result, assign.Span)
	return s.result
}

// giveAway lets loans last for good, as nobody can tell when their new holder is done.
func (a *analysis) giveAway(loans set, span source.Span, holder string) {
	if a.body.Func.Library {
		return
	}
	a.checkCrossing(loans, span)
	a.storeInStatic(loans.without(func(h holding) bool {
		l := &a.loans[h.loan()]
		if l.isOnLocal() {
			a.errorf(diag.CannotCross, span, "%s can borrow only statics, and this one borrows %s", holder, a.quoted(&mir.Place{Local: l.local})).
				NoteAt(l.span, "it is borrowed here").Helpf("move or copy the value instead")
		}
		return l.isOnLocal()
	}), span)
}

// checkCrossing rejects the loans that must stay in their execution.
func (a *analysis) checkCrossing(loans set, span source.Span) {
	for _, h := range loans.union(a.everything(loans)) {
		switch l := &a.loans[h.loan()]; {
		case l.isSuspended():
		case l.isLocked:
			a.errorf(diag.CannotCross, span, "a borrow through a `MutexGuard` cannot go to another task or thread").NoteAt(l.span, "it is borrowed here")
		case l.isThreadLocal():
			a.errorf(diag.CannotCross, span, "a borrow of a `ThreadLocal` cannot go to another task or thread").NoteAt(l.span, "it is borrowed here")
		case l.static != nil:
			a.aliasing.expose(l)
		}
	}
}

func (p *path) isThreadLocal() bool {
	return p.static != nil && p.static.Type.Primitive() == types.ThreadKey
}

// endLoans frees what a joined handle has borrowed, unless its value may still refer to that.
func (a *analysis) endLoans(reference *mir.Operand) {
	definition := a.definitionOf(reference)
	if definition == nil {
		return
	}
	if borrow, ok := definition.Value.(*mir.Borrow); ok && borrow.Place.IsWhole() && !borrow.Place.Type.Arguments[0].HoldsReference() {
		a.setLoans(borrow.Place.Local, nil)
	}
}
