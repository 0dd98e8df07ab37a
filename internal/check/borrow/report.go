package borrow

import (
	"fmt"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

func (a *analysis) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	report := &diag.Diagnostic{ID: id, Span: span, Message: fmt.Sprintf(format, args...)}
	if a.isFinal && !a.reported[span] {
		if a.reported == nil {
			a.reported = map[source.Span]bool{}
		}
		a.reported[span] = true
		a.function.reports = append(a.function.reports, report)
	}
	return report
}

// quoted names a place in a message.
func (a *analysis) quoted(place *mir.Place) string {
	if name := a.body.Describe(place); name != "" {
		return "`" + name + "`"
	}
	return "a temporary value"
}

func (a *analysis) noteHolder(report *diag.Diagnostic, by mir.LocalID) {
	switch {
	case by == a.lasting():
		report.Note("the borrow has been stored in a static, so it lasts for the rest of the run")
	case by > a.lasting():
		report.Note("the borrow has been stored in an arena, in a place that is still needed")
	case a.isMadeUp(by):
		report.Note("the borrow has been stored through a parameter, so it lasts beyond the function")
	case by == mir.Result:
		report.Note("the function's result holds the borrow")
	case a.body.Locals[by].IsNamed():
		variable := a.body.Locals[by].Source
		report.NoteAt(variable.Span, "`%s` holds the borrow, and is still needed afterwards", variable.Name)
	}
}

func (a *analysis) reportConflict(place *mir.Place, access mir.Access, span source.Span, l *loan, by mir.LocalID) {
	if l.isSuspended() {
		a.intrude(l, a.body.Func, span)
		return
	}
	verbs := [...]string{
		mir.Reads: "read", mir.Inspects: "read", mir.Moves: "move", mir.Shares: "borrow", mir.Excludes: "change or mutably borrow",
		mir.Writes: "assign to", mir.Destroys: "destroy", mir.Discards: "discard",
	}
	action, lent := verbs[access]+" "+a.quoted(place), "it"
	if l.place != nil && a.quoted(l.place) != a.quoted(place) {
		lent = a.quoted(l.place)
	}
	if l.isAllotted {
		a.reportAllotted(action, span, l, by)
		return
	}
	switch l.kind {
	case iterated:
		a.errorf(diag.FrozenPlace, span, "cannot %s while a loop runs over %s", action, lent).NoteAt(l.span, "the loop reads it here").
			Helpf("assign single elements, leave the loop first, or loop over a copy")
	case guarded:
		a.errorf(diag.FrozenPlace, span, "a guard cannot %s, the subject of its `match`", action).Helpf("do that in the arm's body")
	default:
		how := "borrowed"
		if l.kind == exclusive {
			how = "mutably borrowed"
		}
		report := a.errorf(diag.BorrowConflict, span, "cannot %s while %s is %s", action, lent, how).NoteAt(l.span, "it is %s here", how)
		a.noteHolder(report, by)
		if a.holders[by].definition != nil {
			report.Helpf("the borrows of one call must not overlap; put a copy of one argument in a variable first")
		} else {
			report.Helpf("do this after the last use of the reference, or go through the reference")
		}
		if a.reserves(by) != nil { // its own check at the call would say the same again
			a.reported[l.span] = true
		}
	}
}

func (a *analysis) reportEscape(l *loan, to destination, span source.Span) {
	if !a.isFinal {
		return
	}
	what := "a capture of this lambda"
	switch {
	case l.restricts() && l.isAllotted:
		what = "storage from the arena in " + a.quoted(&mir.Place{Local: l.local})
	case l.restricts():
		what = a.quoted(&mir.Place{Local: l.local})
	case a.body.Func.Kind == typed.Destructor:
		a.errorf(diag.BorrowEscapes, span, "a `free` cannot store a borrow of `self`, which is being destroyed").
			Helpf("store a copy of the value")
		return
	case to == toStatic:
		what = "what the parameter " + a.quoted(&mir.Place{Local: l.local}) + " points at"
	}
	var report *diag.Diagnostic
	switch to {
	case toCaller:
		report = a.errorf(diag.BorrowEscapes, span, "cannot return a borrow of %s, which does not outlive the call", what).
			Helpf("return the value itself, or borrow from a reference parameter")
	case toStatic:
		report = a.errorf(diag.BorrowEscapes, span, "cannot store a borrow of %s in a static", what).
			Helpf("a static can only borrow other statics; store a copy of the value")
	default:
		report = a.errorf(diag.BorrowEscapes, span, "cannot store a borrow of %s where the caller can reach it after the call", what).
			Helpf("store a copy of the value, or borrow from a reference parameter")
	}
	if l.span.IsValid() && l.span != span {
		report.NoteAt(l.span, "it is borrowed here")
	}
}
