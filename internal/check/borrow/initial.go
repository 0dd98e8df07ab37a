package borrow

import (
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// surveyInitializers notes the function values that statics start with, and the statics that those lead to.
func (c *checker) surveyInitializers() {
	noteStatic := mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) { c.noteStatic(place.Static) })
	for i := 0; i < len(c.holdingStatics); i++ {
		initializer := calls.Initializer(c.program, c.holdingStatics[i])
		if initializer == nil || initializer.Library {
			continue
		}
		body := c.program.Body(initializer)
		if body == nil {
			continue
		}
		for statement := range mir.Statements(body.Written) {
			noteStatic.Statement(statement)
			if assign, ok := statement.(*mir.Assign); ok {
				if callable, ok := assign.Value.(*mir.Callable); ok {
					c.noteCallable(callable, assign.Place.Type)
				}
			}
		}
	}
}

// checkInitialLoans checks the loans in the first values of statics, which last for the whole run,
// against one another, and the fragile ones against every access.
func (c *checker) checkInitialLoans(diagnostics *diag.List) {
	reported := map[source.Span]bool{}
	report := func(l *loan, span source.Span) {
		if !reported[span] {
			reported[span] = true
			diagnostics.Errorf(diag.BorrowConflict, span, "cannot use `%s` like this: another static borrows it for the whole run", l.static.Name).
				NoteAt(l.span, "it is borrowed here").Helpf("go through that static, or let it hold a copy")
		}
	}
	earlier := map[*typed.Static][]*loan{}
	for _, loans := range c.initialLoans() {
		for _, l := range loans {
			for _, other := range earlier[l.static] {
				// The type checker has reported those that are written in the initializers themselves.
				if l.overlaps(&other.path) && (l.kind == exclusive || other.kind == exclusive) && diagnostics.ErrorCount() == 0 {
					report(other, l.span)
				}
			}
			if !c.isFragile(l) {
				continue
			}
			for _, use := range c.uses().accesses[l.static] {
				if l.overlaps(&use.path) && forbids(l.kind, l, &use.path, use.access) {
					report(l, use.span)
				}
			}
		}
		// Only now: the loans of one value were checked together, in its initializer.
		for _, l := range loans {
			earlier[l.static] = append(earlier[l.static], l)
		}
	}
}

// initialLoans returns the loans on statics that each first value holds.
func (c *checker) initialLoans() (byValue [][]*loan) {
	for i := 0; i < len(c.holdingStatics); i++ {
		initializer, ok := c.program.Initializer(c.holdingStatics[i])
		if !ok || initializer == nil || initializer.Library || initializer.HasErrors {
			continue
		}
		f := c.callee(initializer)
		c.stack = append(c.stack, f)
		c.solve()
		var loans []*loan
		for k := range f.summary.facts {
			if l := &f.summary.facts[k].loan; l.static != nil {
				c.noteStatic(l.static)
				if l.kind != copied {
					loans = append(loans, l)
				}
			}
		}
		byValue = append(byValue, loans)
	}
	return byValue
}

// noteStatic remembers a static whose first value may borrow another.
func (c *checker) noteStatic(static *typed.Static) {
	if static != nil && static.Type.HoldsReference() && !c.isHolding[static] {
		c.isHolding[static], c.holdingStatics = true, append(c.holdingStatics, static)
	}
}
