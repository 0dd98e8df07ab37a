package effects

import (
	"github.com/secc-lang/secc/internal/check/prove"
	"github.com/secc-lang/secc/internal/check/section"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A summary gathers the direct effects and the calls of one body.
type summary struct {
	*graph
	body    *mir.Body
	facts   *prove.Facts // nil where checks are trusted
	targets map[mir.LocalID]*typed.Func
}

// summarize fills in the node of a function. One with errors has no effects, so as to cause no more.
func (g *graph) summarize(n *node) {
	if n.fn.Extern {
		n.kind = externNode
		effects := everything
		if n.fn.Forbidden&typed.MayBlock != 0 {
			effects &^= suspends.set() | spawns.set()
		}
		n.has(effects, source.Span{}, "")
		return
	}
	if n.fn.Waits != 0 {
		n.hides = machinery
	}
	if n.fn.Allocates {
		n.has(allocates.set(), source.Span{}, "")
	}
	if g.whole != nil && g.declareNeeds(n) {
		return
	}
	body := g.program.Analysed(n.fn)
	if body == nil || n.fn.HasErrors {
		return
	}
	s := &summary{graph: g, body: body}
	if !n.fn.Library || n.fn.Transparent {
		s.facts = prove.Run(body)
	}
	deferred, sections := map[source.Span]*node{}, section.Find(body, body.Blocks)
	if sections != nil {
		n.masked = g.add(&node{kind: maskedNode, fn: n.fn})
	}
	for _, id := range mir.ReversePostorder(body.Blocks) {
		if s.facts != nil && !s.facts.Reachable(id) {
			continue
		}
		block := &body.Blocks[id]
		s.block(n, block)
		for i, statement := range block.Statements {
			if sections.Before(id, i).MayBeMasked() {
				s.statement(n.masked, statement)
			}
		}
		if at := block.Cleanup; at.IsValid() && n.isUsers() {
			if deferred[at] == nil {
				deferred[at] = g.add(&node{kind: deferNode, fn: n.fn, cleanup: at})
				n.deferred = append(n.deferred, deferred[at])
			}
			s.block(deferred[at], block)
		}
	}
}

// has records direct effects. The reason completes a sentence about the function.
func (n *node) has(effects set, span source.Span, reason string) {
	if n.isUsers() {
		n.sites = append(n.sites, site{effects, span, reason})
	}
	var cause *trail
	for e := range effectCount {
		if effects.has(e) && n.causes[e] == nil {
			if cause == nil {
				cause = &trail{owner: n, span: span, reason: reason}
				cause.last = cause
			}
			n.causes[e] = cause
		}
	}
}

// ownPanic returns what a panic in the node's own code counts as.
func (n *node) ownPanic() set {
	switch {
	case n.isUsers():
		return panics.set()
	case n.fn != nil && n.fn.Transparent:
		return failsCheck.set()
	default:
		return 0
	}
}

func (s *summary) block(n *node, block *mir.Block) {
	if s.whole != nil {
		s.referToStatics(n, block)
	}
	for _, statement := range block.Statements {
		s.statement(n, statement)
	}
	if t, ok := block.Terminator.(*mir.Panic); ok {
		n.has(n.ownPanic(), t.Span, describeFailure(t.Failure.Reason))
	}
}

func (s *summary) statement(n *node, statement mir.Statement) {
	switch t := statement.(type) {
	case *mir.Assign:
		s.value(n, t)
	case *mir.Require:
		if s.facts != nil && !s.facts.Proven(&t.Check) {
			n.has(n.ownPanic(), t.Check.Span, describeFailure(t.Check.Failure.Reason))
		}
	case *mir.Drop:
		s.destroy(n, t.Place.Type, t.Span)
	case *mir.Asm:
		if !t.Assembly.NoBlock {
			n.has(blocks.set()|waits.set(), t.Span, "has an `asm` without the option `noBlock`")
		}
	}
}

func (s *summary) value(n *node, assign *mir.Assign) {
	span := assign.Span
	switch v := assign.Value.(type) {
	case *mir.Call:
		n.call(s.function(v.Func), span)
		s.wait(n, v, span)
	case *mir.CallValue:
		if target := s.target(&v.Callee); target != nil {
			n.call(s.function(target), span)
		} else if s.values != nil {
			n.call(s.ofType(valueNode, calledType(&v.Callee), 0), span)
		} else if s.whole == nil {
			n.has(everything, span, unknownCall)
		}
	case *mir.CallView:
		if view := v.View.Type().Carrier(); view.Kind == types.View {
			n.call(s.ofType(slotNode, view.Element, v.Slot), span)
		}
	case *mir.Callable:
		if v.NeedsHeap(s.program.Types.WordBytes) {
			n.has(allocates.set()|usesHeap.set()|n.ownPanic(), span, "makes a closure whose captures need a heap block")
		}
		s.refer(n, v, span)
	case *mir.MakeView:
		s.refer(n, v, span)
	case *mir.Intrinsic:
		if v.AtomicBits() > typed.WidestAtomic {
			n.has(usesWideAtomics.set(), span, "")
		}
		switch v.Operation {
		case typed.Allocate:
			n.has(allocates.set()|usesHeap.set(), span, "allocates")
		case typed.Destroy:
			if element := v.Arguments[0].Type().Carrier().Element; element != nil {
				s.destroy(n, element, span)
			}
		default:
		}
	}
}

// target returns the function that a callee is known to be, or nil.
func (s *summary) target(callee *mir.Operand) *typed.Func {
	if s.targets == nil {
		s.findTargets()
	}
	if callee.Kind == mir.Constant {
		return nil
	}
	return s.targetIn(&callee.Place)
}

func (s *summary) targetIn(place *mir.Place) *typed.Func {
	if !place.IsWhole() {
		return nil
	}
	return s.targets[place.Local]
}

// findTargets finds the immutable locals that are initialized directly with a function
// or a lambda, and the temporaries that hold or borrow them.
func (s *summary) findTargets() {
	s.targets = map[mir.LocalID]*typed.Func{}
	writes := make([]int32, len(s.body.Locals))
	var candidates []*mir.Assign
	for statement := range mir.Reachable(s.body.Blocks) {
		if assign, ok := statement.(*mir.Assign); ok && assign.Place.IsWhole() {
			writes[assign.Place.Local]++
			candidates = append(candidates, assign)
		}
	}
	for _, assign := range candidates {
		id := assign.Place.Local
		local := &s.body.Locals[id]
		if writes[id] > 1 || local.Source != nil && local.Source.Mutable {
			continue
		}
		isTemporary := !local.IsNamed()
		switch v := assign.Value.(type) {
		case *mir.Callable:
			s.targets[id] = v.Func
		case *mir.Borrow:
			if isTemporary {
				s.targets[id] = s.targetIn(&v.Place)
			}
		case *mir.Use:
			if isTemporary {
				s.targets[id] = s.target(&v.Operand)
			}
		}
	}
}
