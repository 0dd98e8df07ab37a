// Package concurrent applies the rules of tasks and threads that types alone do not.
//
// Survey builds the call graph from drafts of the flow graphs, and finds which functions wait, need a
// task or unwind. The final flow graphs depend on that. Check then follows handles, guards and
// endpoints through each of the user's functions.
package concurrent

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/check/cfg"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// The calls that the rules follow. Nothing unwinds through a `free`, and no error rests on a guess
// at what a function value is.
const (
	knownCalls    = calls.Direct | calls.ThroughView
	possibleCalls = knownCalls | calls.ThroughValue
)

// Program is what is known of the functions of a concurrent program.
type Program struct {
	program *mir.Program
	graph   *calls.Graph

	needsTask, needsCancellation requirement
	reachesCancellation          calls.Set
	synchronizes                 calls.Set

	accesses map[*calls.Node]*accessList
	tracked  map[*types.Type][]path
}

// Survey fills in the Concurrency of the user's functions and initializers, and of all that they lead to.
// A draft is a flow graph without cancellation.
func Survey(program *mir.Program, funcs []*typed.Func, draftOf func(*typed.Func) *mir.Body) *Program {
	roots := slices.Clone(funcs)
	for _, static := range program.Statics() {
		if initializer := calls.Initializer(program, static); initializer != nil {
			roots = append(roots, initializer)
		}
	}
	p := &Program{
		program: program, graph: calls.Build(program, roots, draftOf),
		accesses: map[*calls.Node]*accessList{}, tracked: map[*types.Type][]path{},
	}
	p.solve()
	return p
}

// targets returns the functions that a value may call. A `select` that polls waits for nothing, and so counts as no call.
func (p *Program) targets(value mir.Value) (found []*calls.Node) {
	if call, isDirect := value.(*mir.Call); isDirect && call.Polls() {
		return nil
	}
	p.graph.Values.EachCallee(p.program, value, func(fn *typed.Func) {
		if n := p.graph.Node(fn); n != nil {
			found = append(found, n)
		}
	})
	return found
}

// knownTargets is targets without the guesses.
func (p *Program) knownTargets(value mir.Value) []*calls.Node {
	if _, isValue := value.(*mir.CallValue); isValue {
		return nil
	}
	return p.targets(value)
}

// Cancellation returns what the final flow graphs are built with.
func (p *Program) Cancellation() *cfg.Cancellation {
	return &cfg.Cancellation{
		IsUnwinding: p.program.Core("_IsUnwinding"), Shield: p.program.Core("_Shield"), Unshield: p.program.Core("_Unshield"),
		Reaches: func(call mir.Value) bool {
			return len(p.graph.Entries) > 0 && slices.ContainsFunc(p.targets(call), func(n *calls.Node) bool { return p.reachesCancellation[n] })
		},
		Shields: func(fn *typed.Func) bool {
			n := p.graph.Node(fn)
			return n != nil && shields(n)
		},
	}
}

// Affects reports whether a function's final flow graph differs from its draft.
func (p *Program) Affects(fn *typed.Func) bool {
	n := p.graph.Node(fn)
	return n != nil && slices.ContainsFunc(n.Calls, func(e calls.Edge) bool { return e.Way&possibleCalls != 0 && p.reachesCancellation[e.Node] })
}

// Check reports what the user's functions do wrong. Execution starts at roots, outside any task.
// It lets go of the drafts, as the Cancellation needs only the calls.
func (p *Program) Check(bodies []*mir.Body, roots []*typed.Func, plan *platform.Plan, diagnostics *diag.List) {
	r := &reporter{diagnostics: diagnostics, reported: map[source.Span]bool{}}
	p.checkRequirements(roots, r)
	for _, n := range p.graph.Nodes {
		if n.Kind == typed.Initializer && !n.Library && n.Body != nil {
			p.checkValues(n.Body, r)
		}
	}
	for _, body := range bodies {
		if !body.Func.HasErrors {
			p.checkValues(body, r)
			p.follow(body, r)
		}
	}
	p.holdCounts(plan, roots, diagnostics)
	p.accesses = nil
	for _, n := range p.graph.Nodes {
		n.Body = nil
	}
}

// reporter reports each position once, however many instances or paths have the fault.
type reporter struct {
	diagnostics *diag.List
	reported    map[source.Span]bool
}

func (r *reporter) errorf(id diag.ID, span source.Span, format string, args ...any) *diag.Diagnostic {
	if r.reported[span] {
		return &diag.Diagnostic{}
	}
	r.reported[span] = true
	return r.diagnostics.Errorf(id, span, format, args...)
}
