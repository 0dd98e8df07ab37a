package ownership

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// A point is just before an event of a block.
type point struct {
	block mir.BlockID
	event int32
}

// inspect goes over the solved states once, to report errors and to plan the drops.
func (a *analysis) inspect() {
	for _, id := range a.order {
		if !a.reached[id] {
			continue
		}
		block := &a.body.Blocks[id]
		end := a.replay(id, func(s state, index int32) { a.inspectEvent(s, point{id, index}) })
		for i, statement := range block.Statements {
			if covers, ok := statement.(*mir.Covers); ok {
				a.checkCovered(covers, id, i)
			}
		}
		switch t := block.Terminator.(type) {
		case *mir.Return:
			a.checkRestored(end, point{id, a.starts[id+1]})
		case *mir.IfOwned:
			if _, mayBeOwned, mayNotBe := a.outcomes(t, end); !mayNotBe {
				block.Terminator = &mir.Jump{Target: t.Owned}
			} else if !mayBeOwned {
				block.Terminator = &mir.Jump{Target: t.Else}
			}
		}
	}
}

func (a *analysis) inspectEvent(s state, at point) {
	e := &a.events[at.event]
	e.wasOwned = s.of(e.part)&owned != 0
	switch e.kind {
	case used, registered:
		a.requireOwned(s, at, gone|empty)
	case moved:
		if !e.place.Trusted {
			a.requireOwned(s, at, gone|empty)
		}
		if !e.place.Trusted || len(e.place.Steps) > 0 {
			a.requireUnpinned(s, e)
		}
	case discarded:
		a.requireUnpinned(s, e)
		e.pieces = a.plan(s, e.part, nil)
	case dropped:
		e.pieces = a.planDrop(s, e, a.body.Blocks[at.block].Statements[e.statement])
	case written:
		a.requireEnclosing(s, at)
	case unmatched:
		if s.of(e.part)&empty != 0 {
			a.errorf(diag.UncoveredState, e.span, "this `match` does not cover `empty`, which `%s` may be", a.body.Describe(&e.part.place)).
				Helpf("add an `empty` arm, or give the variable a value on every path")
		}
	case tested:
		a.inspectTest(s, at, a.body.Blocks[at.block].Terminator.(*mir.IfOwned))
	case vacated, renewed, restarted, resumed, retired:
	}
}

func (a *analysis) inspectTest(s state, at point, test *mir.IfOwned) {
	e := &a.events[at.event]
	if test.Union && !test.Place.Trusted {
		a.requireOwned(s, at, gone)
	}
	if test.Explicit && s.of(e.part) == owned && !a.body.Func.Library {
		a.diagnostics.Warningf(diag.NeverEmpty, test.Span, "`%s` is never `empty` here", a.body.Describe(&test.Place)).
			Note("it has been given a value on every path that arrives")
	}
	if _, mayBeOwned, mayNotBe := a.outcomes(test, s); mayBeOwned && mayNotBe {
		for _, p := range a.parts[e.part.index:e.part.end] {
			if p.fields == nil && s.get(p.index) != owned {
				e.pieces = append(e.pieces, a.flagged(p))
			}
		}
	}
}

// requireOwned reports the event at a point if its part may be in one of the forbidden conditions.
func (a *analysis) requireOwned(s state, at point, forbidden status) {
	e := &a.events[at.event]
	if s.of(e.part)&forbidden == 0 || !a.isNamed(e.part.place.Local) {
		return
	}
	for _, p := range a.parts[e.part.index:e.part.end] {
		if s.get(p.index)&forbidden != 0 {
			a.reportMissing(s, at, p)
			return
		}
	}
}

// requireEnclosing reports the assignment of a field of a value that was moved as a whole.
func (a *analysis) requireEnclosing(s state, at point) {
	var outermost *part
	for p := a.events[at.event].part.parent; p != nil; p = p.parent {
		if s.get(p.index) != owned {
			outermost = p
		}
	}
	if outermost != nil {
		a.reportMissing(s, at, outermost)
	}
}

func (a *analysis) reportMissing(s state, at point, missing *part) {
	e, name, condition := &a.events[at.event], a.body.Describe(&missing.place), s.get(missing.index)
	verb := "is"
	if condition&owned != 0 {
		verb = "may be"
	}
	if condition&gone == 0 {
		a.errorf(diag.UseOfEmpty, e.span, "`%s` %s `empty` here", name, verb).
			NoteAt(a.body.Locals[missing.place.Local].Source.Span, "it is declared with no value").
			Helpf("assign it on every path, or test `%s is empty` first", name)
		return
	}
	cause := a.causeOf(missing, at)
	if cause == nil && a.isUnderConstruction(missing.place.Local) {
		a.errorf(diag.UnassignedField, e.span, "`%s` %s unassigned here", name, verb).
			Helpf("an `init` must assign it on every successful path, and before it or `self` is used")
		return
	}
	how := "moved"
	if cause != nil && cause.kind == discarded {
		how = "discarded"
	}
	tense := "has been"
	if condition&owned != 0 {
		tense = "may have been"
	}
	var report *diag.Diagnostic
	if missing.index > e.part.index {
		report = a.errorf(diag.UseAfterMove, e.span, "`%s` is not whole: `%s` %s %s", a.body.Describe(&e.part.place), name, tense, how)
	} else {
		report = a.errorf(diag.UseAfterMove, e.span, "`%s` is used after it %s %s", name, tense, how)
	}
	switch {
	case cause == nil:
	case cause.span.Start == e.span.Start || cause.span.Start >= e.span.End: // not an argument of the call that uses it
		report.NoteAt(cause.span, "it is %s here, in an earlier pass of the loop", how)
	default:
		report.NoteAt(cause.span, "it is %s here", how)
	}
	switch {
	case e.kind == written:
		report.Helpf("assign the whole of `%s`", name)
	case condition&owned != 0:
		report.Helpf("test `%s is available` first, or give it a new value on that path", name)
	case how == "moved" && missing.place.Type.IsCopyable():
		report.Helpf("leave out the `<-` to copy it instead")
	case how == "moved":
		report.Helpf("lend it with `ref` instead of moving it, or give it a new value first")
	default:
		report.Helpf("move the `discard` after this use")
	}
}

// causeOf returns a move or a discard that can leave a part gone at a point.
func (a *analysis) causeOf(p *part, at point) *event {
	seen := make([]bool, len(a.body.Blocks))
search:
	for queue := []point{at}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for index := from.event - 1; index >= a.starts[from.block]; index-- {
			switch e := &a.events[index]; {
			case e.part.index > p.index || p.index >= e.part.end:
			case e.kind == moved || e.kind == discarded:
				return e
			case e.kind == written || e.kind == vacated:
				continue search
			}
		}
		for _, block := range a.predecessorsOf(from.block) {
			if !seen[block] {
				seen[block] = true
				queue = append(queue, point{block, a.starts[block+1]})
			}
		}
	}
	return nil
}

func (a *analysis) requireUnpinned(s state, e *event) {
	for _, id := range a.roots[e.part.place.Local].pins {
		pin := &a.pins[id]
		if s.get(a.pinIndex(id)) == 0 || !pin.part.overlaps(e.part) {
			continue
		}
		name := a.body.Describe(&e.part.place)
		if contains(pin.deferral.Span, e.span) {
			a.errorf(diag.MoveOfDeferred, e.span, "a `defer` in a loop cannot consume `%s`, which is declared outside the loop", name).
				Note("the block runs once for each pass").Helpf("move the `defer` out of the loop")
		} else {
			a.errorf(diag.MoveOfDeferred, e.span, "`%s` cannot be moved or discarded while a `defer` needs it", name).
				NoteAt(pin.span, "the `defer` names it here, and runs when the function exits").
				Helpf("borrow it instead, or let the `defer` consume it")
		}
		return
	}
}

func contains(outer, inner source.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

// checkRestored notes the fields that a method always leaves moved out of its receiver, and reports
// the other parts of a receiver or a closure that may be gone.
func (a *analysis) checkRestored(s state, exit point) {
	if a.receiver == nil {
		return
	}
	for index := a.receiver.index; index < a.receiver.end; index++ {
		p, condition := a.parts[index], s.get(index)
		if condition == owned {
			continue
		}
		index = p.end - 1
		if fn := a.body.Func; condition == gone && fn.Kind == typed.Method && !fn.Library {
			var path []int
			for _, step := range p.place.Steps[1:] {
				path = append(path, int(step.Index))
			}
			fn.Takes = append(fn.Takes, path)
			continue
		}
		name, span := a.body.Describe(&p.place), a.body.Func.Span
		if cause := a.causeOf(p, exit); cause != nil {
			span = cause.span
		}
		a.errorf(diag.FieldNotRestored, span, "`%s` is moved out here, and is not put back on every way out of the function", name).
			Helpf("assign `%s` a new value before each `return`, and each `try` that can propagate", name)
	}
}

func (a *analysis) planDrop(s state, e *event, statement mir.Statement) (pieces []piece) {
	if e.renew != nil && !e.renew.Active {
		return nil
	}
	abandon, isAbandon := statement.(*mir.Abandon)
	if !isAbandon || !isBuiltByFields(e.part.place.Type) {
		return a.plan(s, e.part, nil)
	}
	for _, field := range abandon.Fields {
		pieces = a.plan(s, e.part.fields[field], pieces)
	}
	return pieces
}

// plan appends what destroying a part comes down to.
func (a *analysis) plan(s state, p *part, pieces []piece) []piece {
	switch all := s.of(p); {
	case all&owned == 0 || !p.place.Type.NeedsCleanup():
	case all == owned:
		pieces = append(pieces, piece{part: p})
	case p.fields == nil:
		pieces = append(pieces, a.flagged(p))
	default:
		for _, field := range slices.Backward(p.fields) {
			pieces = a.plan(s, field, pieces)
		}
	}
	return pieces
}

func (a *analysis) flagged(p *part) piece {
	if p.flag == 0 {
		p.flag = a.newLocal(a.universe.Bool).Local
	}
	return piece{p, true}
}
