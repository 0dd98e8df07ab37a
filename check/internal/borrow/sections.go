package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// StaticLoan is a reference into a mutable static. Whether a handler makes it unsafe is for others to say.
type StaticLoan struct {
	Static      *typed.Static
	IsExclusive bool
	Taken       source.Span
	Used        source.Span // after the end of a critical section; not valid if the reference leaves the function
}

// Outlasting returns the references that are still needed where a function's outermost critical section ends.
func (f *Findings) Outlasting(fn *typed.Func) []StaticLoan {
	if known := f.functions[fn]; known != nil {
		return known.outlasting
	}
	return nil
}

// noteUnmasking records the loans on statics that are live at a statement, if that unmasks interrupts.
func (a *analysis) noteUnmasking(block mir.BlockID, index int) {
	if a.lentStatics.all == 0 || !a.sections.Unmasks(block, index) {
		return
	}
	a.eachLiveLoan(noHolder, func(l *loan, by mir.LocalID) {
		if l.static != nil && l.static.Mutable && l.kind <= exclusive && by != a.lasting() {
			found := StaticLoan{l.static, l.kind == exclusive, l.span, a.nextUse(by, block, index+1)}
			if !slices.Contains(a.function.outlasting, found) {
				a.function.outlasting = append(a.function.outlasting, found)
			}
		}
	})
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

// HeldBy returns the references to other statics that a static may hold: those in its first value,
// and if it is mutable, those of a fitting type that the program stores in any static.
func (f *Findings) HeldBy(holder *typed.Static) (loans []StaticLoan) {
	if !holder.Type.HoldsReference() {
		return nil
	}
	initializer, _ := f.program.Initializer(holder)
	for _, next := range f.reached {
		for _, fact := range next.summary.facts {
			l := &fact.loan
			if l.static == nil || !l.static.Mutable || l.static == holder {
				continue
			}
			if next.body.Func == initializer || fact.to == toStatic && holder.Mutable && f.mayDependOn(holder.Type, l.t) {
				loans = append(loans, StaticLoan{Static: l.static, IsExclusive: l.kind == exclusive, Taken: l.span})
			}
		}
	}
	return loans
}
