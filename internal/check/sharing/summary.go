package sharing

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/check/prove"
	"github.com/secc-lang/secc/internal/check/section"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// A summary is what one function does by itself. The library guards its own statics, so its functions have no accesses.
type summary struct {
	accesses       []access // in source order
	calls          []call
	transfers      []transfer
	masksForAtomic bool // it is an atomic operation that the processor has no instruction for
	touchesHeap    bool
}

type access struct {
	static           *typed.Static
	through          *typed.Static // the static that is named, if that holds a reference to this one
	fn               *typed.Func
	span             source.Span
	writes, isMasked bool
}

type call struct {
	callee   *typed.Func
	span     source.Span
	isMasked bool
}

func (c *checker) summaryOf(fn *typed.Func) *summary {
	if known := c.summaries[fn]; known != nil {
		return known
	}
	s := &summarizer{checker: c, summary: &summary{}, subjects: map[*typed.Static]source.Span{}}
	c.summaries[fn] = s.summary
	if n := c.Graph.Node(fn); n != nil {
		s.body = n.Body
	}
	if s.body == nil {
		return s.summary
	}
	var facts *prove.Facts
	if !fn.Library && !fn.HasErrors {
		facts = prove.Run(s.body)
	}
	sections, visit := section.Find(s.body, s.body.Blocks), mir.Visitor(s.access)
	for _, id := range mir.ReversePostorder(s.body.Blocks) {
		if facts != nil && !facts.Reachable(id) {
			continue
		}
		block := &s.body.Blocks[id]
		for i, statement := range block.Statements {
			s.isMasked = sections.Before(id, i).IsMasked()
			visit.Statement(statement)
			s.statement(statement)
			s.findTransfers(statement)
		}
		s.isMasked = sections.Before(id, len(block.Statements)).IsMasked()
		visit.Terminator(block.Terminator)
	}
	s.accesses = merged(s.accesses)
	return s.summary
}

type summarizer struct {
	*checker
	*summary
	body      *mir.Body
	instances *ports.Instances // nil until it is needed
	isMasked  bool
	subjects  map[*typed.Static]source.Span // where each was last matched
}

func (s *summarizer) statement(statement mir.Statement) {
	s.Graph.EachCallee(s.body, statement, func(callee *typed.Func, _ calls.Way, at source.Span) {
		s.calls = append(s.calls, call{callee, at, s.isMasked})
	})
	if assign, ok := statement.(*mir.Assign); ok {
		if v, ok := assign.Value.(*mir.Intrinsic); ok {
			s.touchesHeap = s.touchesHeap || v.Operation == typed.Free || v.Operation == typed.Destroy
			s.masksForAtomic = s.masksForAtomic || v.NeedsExclusion(s.Plan.Machine().WordBytes, s.Plan.AtomicWidths())
		}
	}
}

func (s *summarizer) access(place *mir.Place, kind mir.Access, span source.Span) {
	if (kind == mir.Reads || kind == mir.Destroys || kind == mir.Moves) && place.Type != nil && place.Type.IsCounted() {
		s.touchesHeap = true
	}
	fn := s.body.Func
	if place.Static == nil || place.Initial || fn.Library || kind == mir.Addresses || kind == mir.TestsOwned {
		return
	}
	found := access{static: place.Static, fn: fn, span: cmp.Or(span, fn.Span), writes: kind.Changes(), isMasked: s.isMasked}
	// What a pattern binds is a part of the access to its subject.
	if subject, isMatched := s.subjects[place.Static]; isMatched && slices.ContainsFunc(place.Steps, func(step mir.Step) bool { return step.Kind == mir.Payload }) {
		found.span = subject
	} else if kind == mir.Inspects {
		s.subjects[place.Static] = found.span
	}
	if place.Static.CanChange() {
		s.accesses = append(s.accesses, found)
	}
	if len(place.Steps) == 0 && (kind == mir.Writes || kind == mir.Destroys) {
		return
	}
	for _, loan := range s.heldBy(place.Static) {
		s.accesses = append(s.accesses, access{loan.Static, place.Static, fn, found.span, found.writes && loan.IsExclusive, s.isMasked})
	}
}

// heldBy returns the references to mutable statics that a static can lead to.
func (c *checker) heldBy(holder *typed.Static) []borrow.StaticLoan {
	loans, isKnown := c.held[holder]
	if isKnown {
		return loans
	}
	loans = c.Borrows.HeldBy(holder)
	c.held[holder] = loans
	return loans
}

// merged sorts accesses, and makes one of those that a statement such as `Count += 1` has.
func merged(accesses []access) (result []access) {
	slices.SortStableFunc(accesses, func(a, b access) int {
		return cmp.Or(cmp.Compare(a.span.Start, b.span.Start), cmp.Compare(b.span.End, a.span.End))
	})
	last := map[*typed.Static]int{}
	for _, next := range accesses {
		if i, isKnown := last[next.static]; isKnown && next.span.End <= result[i].span.End && next.isMasked == result[i].isMasked {
			result[i].writes = result[i].writes || next.writes
			continue
		}
		last[next.static], result = len(result), append(result, next)
	}
	return result
}
