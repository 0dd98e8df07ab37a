package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// StaticLoan is a reference into a mutable static. Whether a handler makes it unsafe is for others to say.
type StaticLoan struct {
	Static      *typed.Static
	IsExclusive bool
	Taken       source.Span
	Used        source.Span // after the end of a critical section; not valid if the reference leaves the function
}

// An outlastingLoan is live where a section ends.
type outlastingLoan struct {
	StaticLoan
	copyType *types.Type // if it stands for the loans that the static holds, the type of what has them now
}

// A storedLoan is a loan on a static, or one copied from a static, that is stored in a static.
type storedLoan struct {
	loan
	in *typed.Static // nil if it may be any
}

// Outlasting returns the references that are still needed where a function's outermost critical section ends.
func (f *Findings) Outlasting(fn *typed.Func) (loans []StaticLoan) {
	known := f.functions[fn]
	if known == nil {
		return nil
	}
	for _, next := range known.outlasting {
		if next.copyType == nil {
			loans = append(loans, next.StaticLoan)
			continue
		}
		for _, l := range f.heldBy(next.Static) {
			if f.mayLeadTo(next.copyType, l.t) {
				loans = append(loans, StaticLoan{l.static, l.kind == exclusive, next.Taken, next.Used})
			}
		}
	}
	return loans
}

// mayLeadTo is mayDependOn for all that a value reaches.
func (c *checker) mayLeadTo(value, place *types.Type) bool {
	return anyPart(value, (*types.Type).IsReference, func(part *types.Type) bool { return c.mayDependOn(part, place) })
}

// noteUnmasking records the loans on statics that are live at a statement, if that unmasks interrupts.
func (a *analysis) noteUnmasking(block mir.BlockID, index int) {
	if !a.sections.Unmasks(block, index) {
		return
	}
	note := func(l *loan, by mir.LocalID, copyType *types.Type) {
		found := outlastingLoan{StaticLoan{l.static, l.kind == exclusive, l.span, a.nextUse(by, block, index+1)}, copyType}
		if by != a.lasting() && !slices.Contains(a.function.outlasting, found) {
			a.function.outlasting = append(a.function.outlasting, found)
		}
	}
	a.eachLiveLoan(noHolder, func(l *loan, by mir.LocalID) {
		if l.static != nil && l.static.CanChange() && l.kind <= exclusive {
			note(l, by, nil)
		}
	})
	for _, by := range a.queue {
		t := a.program.Types.Invalid
		if !a.isMadeUp(by) {
			t = a.body.Locals[by].Type
		}
		for _, h := range a.holders[by].loans {
			if l := &a.loans[h.loan()]; l.kind == copied && h.role() != ancestor {
				note(l, by, t)
			}
		}
	}
}

// copiedFrom returns the loans of a reference that is read out of a static, which may be nil.
func (a *analysis) copiedFrom(static *typed.Static) set {
	if !a.followsCopies || static == nil || a.assign == nil || a.body.Func.Library || !static.Type.HoldsReference() {
		return nil
	}
	l := loan{path: path{static: static, t: a.program.Types.Invalid}, kind: copied, span: a.assign.Span}
	if l.isThreadLocal() {
		return nil
	}
	return set{hold(a.loanAt(loanKey{statement: a.assign, static: static, kind: copied}, l), within)}
}

// noteStored records which statics a place that a static reaches may now lead to.
func (a *analysis) noteStored(to *path, loans set) {
	if !a.isFinal || !a.followsCopies {
		return
	}
	in := to.static
	if !to.isDirect() {
		in = nil
	}
	for _, h := range loans {
		if l := a.loans[h.loan()]; l.static != nil {
			a.function.stored = append(a.function.stored, storedLoan{l, in})
		}
	}
}

// nextUse returns the nearest place, from a statement on, that reads a holder.
func (a *analysis) nextUse(holder mir.LocalID, block mir.BlockID, index int) (use source.Span) {
	isReplaced := false
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		switch {
		case place.Static != nil || place.Local != holder || use.IsValid() || isReplaced || access == mir.Destroys:
		case access == mir.Writes && len(place.Steps) == 0:
			isReplaced = true
		default:
			use = span
		}
	})
	isSeen := map[mir.BlockID]bool{}
	for queue := []mir.BlockID{block}; len(queue) > 0 && !use.IsValid(); queue, index, isReplaced = queue[1:], 0, false {
		next := &a.body.Written[queue[0]]
		for _, statement := range next.Statements[index:] {
			visit.Statement(statement)
		}
		visit.Terminator(next.Terminator)
		for _, successor := range next.Terminator.Successors() {
			if !isReplaced && !isSeen[successor] {
				isSeen[successor], queue = true, append(queue, successor)
			}
		}
	}
	return use
}

// HeldBy returns the references to other mutable statics that a static may lead to, by way of its
// first value or of what the program stores in it.
func (f *Findings) HeldBy(holder *typed.Static) (loans []StaticLoan) {
	for _, l := range f.heldBy(holder) {
		loans = append(loans, StaticLoan{Static: l.static, IsExclusive: l.kind == exclusive, Taken: l.span})
	}
	return loans
}

func (f *Findings) heldBy(first *typed.Static) []*loan {
	loans, isKnown := f.held[first]
	if isKnown || !first.Type.HoldsReference() {
		return loans
	}
	isSeen := map[*typed.Static]bool{first: true}
	for queue := []*typed.Static{first}; len(queue) > 0; queue = queue[1:] {
		f.eachHeld(queue[0], func(l *loan) {
			if l.kind != copied && l.static.CanChange() && l.static != first {
				loans = append(loans, l)
			}
			if !isSeen[l.static] && l.static.Type.HoldsReference() {
				isSeen[l.static], queue = true, append(queue, l.static)
			}
		})
	}
	if f.held == nil {
		f.held = map[*typed.Static][]*loan{}
	}
	f.held[first] = loans
	return loans
}

// eachHeld calls see with the loans on statics that may be in a static itself.
func (f *Findings) eachHeld(holder *typed.Static, see func(*loan)) {
	if initializer, _ := f.program.Initializer(holder); f.functions[initializer] != nil {
		facts := f.functions[initializer].summary.facts
		for i := range facts {
			if facts[i].loan.static != nil {
				see(&facts[i].loan)
			}
		}
	}
	for _, next := range f.reached {
		for i := range next.stored {
			if s := &next.stored[i]; s.in == holder || s.in == nil && holder.Mutable && f.mayDependOn(holder.Type, s.t) {
				see(&s.loan)
			}
		}
	}
}
