package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// A cell, which is storage from an arena, holds an allotted loan on the arena. That lets the arena be
// borrowed, even exclusively, so a reset cannot be judged by the name that it goes through: it is
// checked against the loans of that reference, which say what it may point at.

// mayBeOnArena reports whether a holding can be that of a reference through which an arena is changed.
func (a *analysis) mayBeOnArena(h holding) bool {
	l := &a.loans[h.loan()]
	isBase := l.isGiven() || l.kind == exclusive && (l.static != nil || l.isDirect())
	isUnknown := l.t.Kind == types.Invalid || l.t.Kind == types.Interface
	return isBase && h.role() != ancestor && !l.isAllotted && (isUnknown || a.holdsArena(l.t))
}

// allot returns the loans of a cell from an arena that a pointer reaches.
func (a *analysis) allot(s *site, pointer set) (cell set) {
	for _, h := range pointer {
		if !a.mayBeOnArena(h) {
			continue
		}
		l := a.loans[h.loan()]
		l.isAllotted, l.span = true, s.span
		if l.kind == exclusive {
			l.kind = shared
		}
		cell = append(cell, hold(a.derived(s.statement, l), within))
	}
	return sorted(cell)
}

// cellsOf returns the holder of the references that are stored in the cells of a root's arenas.
func (a *analysis) cellsOf(root mir.LocalID) mir.LocalID {
	if a.holders[root].cells == 0 {
		a.holders = append(a.holders, holder{holds: true, isKept: true})
		a.holders[root].cells = mir.LocalID(len(a.holders) - 1)
	}
	return a.holders[root].cells
}

func (a *analysis) storeInCell(cell *loan, loans set, span source.Span) {
	switch {
	case cell.static != nil:
		// The cells of a static arena may point at each other until it is reset.
		isOwn := func(h holding) bool { l := &a.loans[h.loan()]; return l.isAllotted && l.startsWith(&cell.path) }
		a.storeInStatic(loans.without(isOwn), span)
		return
	case cell.isGiven():
		loans = a.escape(loans, target{to: cell.local, isDeep: cell.kind == beyond, inCells: true}, span)
	}
	a.addLoans(a.cellsOf(cell.local), loans)
}

// reset ends the cells of the arenas that a pointer may point at.
func (a *analysis) reset(pointer set, span source.Span) {
	if !a.isFinal {
		return
	}
	for _, h := range pointer {
		if !a.mayBeOnArena(h) {
			continue
		}
		a.summarize(h, target{to: toReset})
		if arena := &a.loans[h.loan()]; a.function.isChecked {
			a.eachLiveLoan(noHolder, func(l *loan, by mir.LocalID) {
				if l.isAllotted && (l.kind == arena.kind || l.restricts() && arena.restricts()) && l.overlaps(&arena.path) {
					a.reportAllotted("reset or replace the arena", span, l, by)
				}
			})
		}
	}
}

// replaceArenas resets the arenas in a place that loses its value, unless it is a part of a local:
// an access to that conflicts with the loans on it in the usual way.
func (a *analysis) replaceArenas(place *mir.Place, span source.Span) {
	if place.IsWhole() || !a.holdsArena(place.Type) {
		return
	}
	p := a.pathOf(place)
	if p.isRaw {
		return
	}
	pointer, _ := a.reach(place, &p)
	pointer = a.narrowed(pointer, a.narrowingOf(place, &p))
	if p.static != nil {
		key := loanKey{number: -1, kind: exclusive, static: p.static, steps: stepsKey(p.steps)}
		pointer = pointer.union(set{hold(a.loanAt(key, loan{path: p, kind: exclusive, span: span}), exact)})
	}
	a.reset(pointer, span)
}

// movedArena returns the place that an assignment moves an arena from, if it goes from one local to another.
func (a *analysis) movedArena(assign *mir.Assign) *mir.Place {
	use, isUse := assign.Value.(*mir.Use)
	to := &assign.Place
	if !isUse || use.Operand.Kind != mir.Move || !isArena(to.Type) || !to.IsWhole() || a.body.Locals[to.Local].Source == nil {
		return nil
	}
	if from := a.pathOf(&use.Operand.Place); from.static != nil || from.isRaw || !from.isDirect() {
		return nil
	}
	return &use.Operand.Place
}

// carryCells makes the loans on an arena follow it to another local. It returns those of the arena itself.
func (a *analysis) carryCells(assign *mir.Assign, own set) set {
	moved := a.movedArena(assign)
	if moved == nil || a.holders[moved.Local].lent.all == 0 {
		return own
	}
	from, to := a.pathOf(moved), a.pathOf(&assign.Place)
	carry := func(loans set) (carried set) {
		for _, h := range loans {
			l := a.loans[h.loan()]
			if !l.isAllotted || !l.restricts() || !l.overlaps(&from) {
				carried = append(carried, h)
				continue
			}
			if !l.startsWith(&from) { // it may as well be on another arena of the same local
				carried = append(carried, h)
			}
			l.path, l.place = to, nil
			carried = append(carried, hold(a.derived(assign, l), within))
		}
		return sorted(carried)
	}
	for _, id := range slices.Clone(a.active) {
		a.setLoans(id, carry(a.holders[id].loans))
	}
	if cells := a.holders[from.local].cells; cells != 0 {
		a.addLoans(a.cellsOf(to.local), a.holders[cells].loans)
	}
	return carry(own)
}

func (a *analysis) reportAllotted(action string, span source.Span, l *loan, by mir.LocalID) {
	if l.isSuspended() {
		a.intrude(l, a.body.Func, span)
		return
	}
	report := a.errorf(diag.ArenaInUse, span, "cannot %s while storage from it is in use", action).NoteAt(l.span, "it is allocated here").
		Helpf("do this after the last use of that storage, or copy the value out first")
	a.noteHolder(report, by)
}
