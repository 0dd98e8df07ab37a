package check

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/check/sharing"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// checkEffects verifies guarantees. If there are interrupt handlers, it also checks what they do and share.
func (p *provider) checkEffects(bodies []*mir.Body, borrows *borrow.Findings) {
	program, handlers := p.program, p.Handlers()
	if len(handlers) == 0 {
		effects.Check(program, bodies, p.Diagnostics)
		return
	}
	graph := calls.Build(program, slices.Concat(program.Functions, p.Recalled()), p.Analysed)
	input := sharing.Input{Plan: p.Plan, Graph: graph, Borrows: borrows, Ordinary: p.EntryPoints()}
	isHandler := map[*typed.Func]bool{}
	var own []*mir.Body
	for _, handler := range handlers {
		if body := p.bodies[handler.Func]; body != nil {
			isHandler[handler.Func], own = true, append(own, body)
		}
		if !handler.Line.IsFault && !handler.IsRejected {
			input.Handlers = append(input.Handlers, sharing.Handler{Func: handler.Func, Root: handler.Root})
		}
	}
	effects.Check(program, slices.DeleteFunc(slices.Clone(bodies), func(body *mir.Body) bool { return isHandler[body.Func] }), p.Diagnostics)
	effects.CheckHandlers(program, own, &graph.Values, p.Diagnostics)
	for _, entry := range slices.Concat(graph.Callbacks, graph.Entries) {
		input.Ordinary = append(input.Ordinary, entry.Func)
	}
	input.Ordinary = slices.DeleteFunc(input.Ordinary, func(fn *typed.Func) bool { return isHandler[fn] })
	sharesHeap := sharing.Check(input, p.Diagnostics)
	program.MasksHeap = sharesHeap && p.Plan.Require(platform.Heap) == nil && p.Plan.Execution().Controller != ""
}

// roots returns the user's functions that run outside any task: the entry points, and the handlers that are bound.
func (p *provider) roots() []*typed.Func {
	roots := p.EntryPoints()
	for _, handler := range p.Handlers() {
		if handler.Line.Name != "" {
			roots = append(roots, handler.Func)
		}
	}
	return roots
}

// policy returns what the plan holds the program to.
func (p *provider) policy() effects.Policy {
	policy := effects.Policy{
		Plan: p.Plan, Entries: p.roots(), Needs: p.Needs,
		WideAtomics: p.HasWideAtomics(), MayControlInterrupts: p.MayControlInterrupts(),
	}
	for _, handler := range p.Handlers() {
		if handler.Line.IsClocks {
			policy.TakesClock = handler.Func
		}
	}
	return policy
}
