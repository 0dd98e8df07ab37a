package check

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/check/sharing"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// checkEffects verifies guarantees. If there are interrupt handlers, it also checks what they do and share.
func (p *provider) checkEffects(program *mir.Program, bodies []*mir.Body) {
	handlers := p.Handlers()
	if len(handlers) == 0 {
		effects.Check(program, bodies, p.Diagnostics)
		return
	}
	graph := calls.Build(program, slices.Concat(program.Functions, p.Recalled()), p.Analysed)
	input := sharing.Input{Plan: p.Plan, Graph: graph, Borrows: p.borrows, Ordinary: p.EntryPoints()}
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

// withHandlers adds to a policy what concerns interrupts.
func (p *provider) withHandlers(policy effects.Policy) effects.Policy {
	for _, handler := range p.Handlers() {
		if handler.Line.Name != "" {
			policy.Entries = append(policy.Entries, handler.Func)
		}
		if handler.Line.IsClocks {
			policy.TakesClock = handler.Func
		}
	}
	policy.MayControlInterrupts = p.MayControlInterrupts()
	return policy
}
