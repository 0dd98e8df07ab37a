package borrow

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// noHolder is passed where no holder is to be left out.
const noHolder mir.LocalID = -1

// eachLiveLoan calls see with the loans of the live holders but one, and those of the holders that these can reach.
// It leaves all those holders in a.queue.
func (a *analysis) eachLiveLoan(except mir.LocalID, see func(l *loan, by mir.LocalID)) {
	a.epoch++
	queue := a.queue[:0]
	enqueue := func(id mir.LocalID) {
		if h := &a.holders[id]; h.mark != a.epoch && id != except {
			h.mark, queue = a.epoch, append(queue, id)
		}
	}
	for _, id := range a.active {
		if a.holders[id].isLive {
			enqueue(id)
		}
	}
	for i := 0; i < len(queue); i++ {
		for _, h := range a.holders[queue[i]].loans {
			switch l := &a.loans[h.loan()]; {
			case l.kind == pending:
				for _, named := range l.deferral.Named {
					enqueue(named.Place.Local)
				}
			case l.isAllotted:
				cells := a.holders[l.local].cells
				if cells != queue[i] { // cells that point at each other matter only to those who hold one
					see(l, queue[i])
				}
				if cells != 0 {
					enqueue(cells)
				}
			case l.restricts():
				see(l, queue[i])
				if h.role() != ancestor && l.isOnLocal() && l.t.HoldsReference() {
					enqueue(l.local)
				}
			}
		}
	}
	a.queue = queue
}

// checkBefore checks all that a statement does but its store, which ends no loan that it uses.
func (a *analysis) checkBefore(statement mir.Statement, following []mir.Statement) {
	switch s := statement.(type) {
	case *mir.Assign:
		a.checkValue(s)
	case *mir.Dead:
		a.checkEnd(s.Local, s.Span, (*loan).isDirect)
	case *mir.Drop, *mir.Discard, *mir.RenewedDrop, *mir.Abandon:
		mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
			switch drop, isDrop := s.(*mir.Drop); {
			case access == mir.Discards:
				a.checkAccess(place, access, span)
			case isDrop && isReplaced(drop, following):
				a.checkAccess(place, mir.Writes, span)
			case place.IsWhole():
				a.checkEnd(place.Local, span, func(l *loan) bool { return !l.outlasts(0) })
			}
			a.checkDestructors(place, span)
		}).Destroyed(a.body, s)
	default:
		mir.Visitor(a.checkAccess).Statement(statement)
	}
}

// isReplaced reports whether a Drop is that of an assignment.
func isReplaced(drop *mir.Drop, following []mir.Statement) bool {
	if len(following) == 0 {
		return false
	}
	assign, ok := following[0].(*mir.Assign)
	return ok && assign.Span == drop.Span && assign.Place.Overlaps(&drop.Place)
}

func (a *analysis) checkValue(assign *mir.Assign) {
	if a.body.Locals[assign.Place.Local].Alias != nil && len(assign.Place.Steps) == 0 {
		return // the accesses through a snapshot are checked instead
	}
	a.isCarrying = a.movedArena(assign) != nil
	defer func() { a.isCarrying = false }()
	switch v := assign.Value.(type) {
	case *mir.Borrow:
		access := mir.BorrowAccess(assign.Place.Type)
		if access == mir.Excludes && a.reserves(assign.Place.Local) == assign {
			access = mir.Shares
		}
		a.checkBorrow(assign, &v.Place, access, noHolder)
	case *mir.Subslice:
		a.checkBorrow(assign, &v.Place, mir.BorrowAccess(assign.Place.Type), noHolder)
	case *mir.Length:
		if !v.Place.Trusted {
			a.checkAccess(&v.Place, mir.Inspects, assign.Span)
		}
	case *mir.MakeView, *mir.Upcast:
		if a.reserves(assign.Place.Local) == nil {
			mir.Visitor(a.checkOperand).Value(assign)
		}
	case *mir.Call, *mir.CallValue, *mir.CallView:
		mir.Visitor(a.checkOperand).Value(assign)
		a.checkStatics(assign.Span, func(see func(*typed.Func)) { a.eachCallee(assign.Value, see) })
		a.checkWait(assign)
	default:
		mir.Visitor(a.checkOperand).Value(assign)
	}
}

// reserves returns the implicit borrow that a temporary holds until a call, if it holds one.
func (a *analysis) reserves(id mir.LocalID) *mir.Assign {
	if definition := a.holders[id].definition; definition != nil && id != mir.Result {
		if borrow, ok := definition.Value.(*mir.Borrow); ok && borrow.Implicit {
			return definition
		}
	}
	return nil
}

// checkOperand checks an access, and if it passes on an implicit exclusive borrow, that borrow in full.
func (a *analysis) checkOperand(place *mir.Place, access mir.Access, span source.Span) {
	a.checkAccess(place, access, span)
	if !place.IsWhole() {
		return
	}
	if reserved := a.reserves(place.Local); reserved != nil && mir.BorrowAccess(reserved.Place.Type) == mir.Excludes {
		a.checkBorrow(reserved, &reserved.Value.(*mir.Borrow).Place, mir.Excludes, place.Local)
	}
}

func (a *analysis) mayBeLent(place *mir.Place) bool {
	if place.Static != nil {
		return a.lentStatics.all > 0
	}
	return a.holders[place.Local].lent.all > 0 || a.body.Locals[place.Local].Alias != nil && len(place.Steps) > 0
}

func (a *analysis) checkBorrow(assign *mir.Assign, place *mir.Place, access mir.Access, except mir.LocalID) {
	if access != mir.Addresses && a.mayBeLent(place) {
		a.checkPath(a.borrowedPath(assign, place), place, access, assign.Span, except)
	}
}

func (a *analysis) checkAccess(place *mir.Place, access mir.Access, span source.Span) {
	if access != mir.TestsOwned && a.mayBeLent(place) {
		a.checkPath(a.pathOf(place), place, access, span, noHolder)
	}
}

func (a *analysis) checkPath(p path, place *mir.Place, access mir.Access, span source.Span, except mir.LocalID) {
	if p.isRaw {
		access = mir.Reads
	}
	if lent := a.lendingOf(&p); lent.all == 0 || lent.exclusive == 0 && !access.Changes() {
		return
	}
	a.eachLiveLoan(except, func(l *loan, by mir.LocalID) {
		if l.restricts() && l.overlaps(&p) && forbids(a.kindFor(l, by), l, &p, access) && (!l.isAllotted || !a.isCarrying) {
			a.reportConflict(place, access, span, l, by)
		}
	})
}

// kindFor returns how a loan acts while a holder has it.
func (a *analysis) kindFor(l *loan, by mir.LocalID) loanKind {
	if l.kind == exclusive {
		if reserved := a.reserves(by); reserved != nil && l.place == &reserved.Value.(*mir.Borrow).Place {
			return shared
		}
	}
	return l.kind
}

// forbids reports whether a loan that acts as kind rules out an access that overlaps it.
func forbids(kind loanKind, l *loan, p *path, access mir.Access) bool {
	replaces := access == mir.Writes || access == mir.Destroys || access == mir.Discards
	if replaces && kind != guarded && l.outlasts(len(p.steps)) {
		return false // what a reference pointed at is not touched
	}
	if l.isAllotted {
		return replaces || access == mir.Moves
	}
	if kind == iterated {
		extra := len(p.steps) - len(l.steps)
		return access.Changes() && (extra <= 0 || extra == 1 && p.steps[len(l.steps)].isIndirect())
	}
	return kind == exclusive || access.Changes()
}

// checkEnd reports the loans that outlive a local, among those that its end affects.
func (a *analysis) checkEnd(local mir.LocalID, span source.Span, isAffected func(*loan) bool) {
	if a.holders[local].lent.all == 0 {
		return
	}
	a.eachLiveLoan(noHolder, func(l *loan, by mir.LocalID) {
		if l.local != local || l.static != nil || l.kind > exclusive || !isAffected(l) {
			return
		}
		if by == local && !a.readsWhenDestroyed(a.body.Locals[local].Type) {
			return
		}
		var report *diag.Diagnostic
		name := a.body.Describe(&mir.Place{Local: local})
		switch {
		case name != "" && by == local:
			a.errorf(diag.BorrowOutlives, l.span, "`%s` cannot hold a borrow of itself, which a `free` in it could follow", name).
				NoteAt(span, "`%s` is destroyed here", name).Helpf("keep what is borrowed in a variable of its own, declared earlier")
			return
		case name != "" && !l.isDirect():
			report = a.errorf(diag.BorrowOutlives, l.span, "this borrow outlives `%s`, whose `free` can change what it points at", name).
				NoteAt(span, "`%s` is destroyed here", name).Helpf("finish with the borrow first, or copy the value instead")
		case name != "":
			report = a.errorf(diag.BorrowOutlives, l.span, "`%s` does not live as long as this borrow of it", name).
				NoteAt(span, "`%s` ends here", name).Helpf("declare `%s` earlier, or in an outer scope, or copy the value instead", name)
		default:
			report = a.errorf(diag.BorrowOutlives, l.span, "this temporary value does not live as long as the borrow of it").
				Note("a temporary ends with its statement").Helpf("store the value in a variable first, and borrow that")
		}
		a.noteHolder(report, by)
	})
}
