// Package prove decides which run-time checks cannot fail, and which code cannot be reached.
//
// It walks a settled body once, in reverse postorder. Every value that the code computes gets a
// number, which copies and exact conversions keep, so temporaries hide nothing. A state says which
// value each local holds and what is known about each value. Values never change, so an assignment
// has no facts to hunt down, and a loop needs no second pass: its head forgets the locals that it changes.
//
// The language defines what is proven, because that decides which programs are valid.
// The analysis is therefore no stronger than it has to be; the optimiser removes more.
package prove

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// Facts is what is known about one body.
type Facts struct {
	reachable []bool
	mayFail   map[*mir.Check]bool
}

// Reachable reports whether control can arrive at a block.
func (f *Facts) Reachable(block mir.BlockID) bool { return f.reachable[block] }

// Proven reports whether the check of a Require or a Guard never fails, if only by not being reached.
func (f *Facts) Proven(check *mir.Check) bool { return !f.mayFail[check] }

// Run analyses a body that the ownership analysis has settled.
func Run(body *mir.Body) *Facts {
	a := newAnalysis(body)
	for _, block := range a.order {
		if a.facts.reachable[block] {
			a.block(block)
		}
	}
	return a.facts
}

// Report adds the diagnostics of the failures that must be proven impossible, and are not.
func Report(body *mir.Body, diagnostics *diag.List) {
	type identity struct {
		id      diag.ID
		span    source.Span
		message string
	}
	var facts *Facts
	var reported map[identity]bool
	consider := func(block int, check *mir.Check, failure *typed.Failure) {
		if failure == nil || failure.Unproven == nil {
			return
		}
		if facts == nil {
			facts, reported = Run(body), map[identity]bool{}
		}
		d := failure.Unproven
		key := identity{d.ID, d.Span, d.Message}
		if facts.reachable[block] && (check == nil || !facts.Proven(check)) && !reported[key] {
			reported[key] = true
			diagnostics.Add(d)
		}
	}
	for id := range body.Blocks {
		block := &body.Blocks[id]
		for _, statement := range block.Statements {
			if s, ok := statement.(*mir.Require); ok {
				consider(id, &s.Check, s.Check.Failure)
			}
		}
		switch t := block.Terminator.(type) {
		case *mir.Guard:
			consider(id, &t.Check, t.Check.Failure)
		case *mir.Panic:
			consider(id, nil, t.Failure)
		}
	}
}
