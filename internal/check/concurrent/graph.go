// Package concurrent applies the rules of tasks and threads that types alone do not.
//
// Survey builds the call graph from drafts of the flow graphs, and finds which functions wait, need a
// task or unwind. The final flow graphs depend on that. Check then follows handles, guards and
// endpoints through each of the user's functions.
package concurrent

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/cfg"
	"github.com/secc-lang/secc/internal/check/targets"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A node is a function.
type node struct {
	*typed.Func
	draft          *mir.Body // nil for an extern, and after errors
	calls, callers []edge

	// needsTask and needsCancellation are the calls by which it has those requirements.
	needsTask, needsCancellation *edge
	reachesCancellation          bool
	isSpawned                    bool // some task or thread may run it
	isCallback                   bool // C can call it
	synchronizes                 bool
}

// An edge is a call, seen from either end.
type edge struct {
	*node
	span source.Span
	// isGuess marks the call of a function value that merely has the callee's signature. No error rests on one.
	isGuess bool
}

// indirectCall is a call through a value or a view.
type indirectCall struct {
	from *node
	call *mir.Assign
}

// Program is the call graph of a concurrent program.
type Program struct {
	program *mir.Program
	draftOf func(*typed.Func) *mir.Body

	nodes     []*node
	functions map[*typed.Func]*node
	values    targets.Values
	indirect  []indirectCall
	entries   []*node // of tasks and threads

	accesses map[*node][]access
	tracked  map[*types.Type][]path
}

// Survey fills in the Concurrency of the user's functions, of those used as values, and of all that they reach.
// A draft is a flow graph without cancellation.
func Survey(program *mir.Program, funcs, valued []*typed.Func, draftOf func(*typed.Func) *mir.Body) *Program {
	p := &Program{
		program: program, draftOf: draftOf, functions: map[*typed.Func]*node{},
		accesses: map[*node][]access{}, tracked: map[*types.Type][]path{},
	}
	for _, fn := range funcs {
		if p.node(fn); fn.Kind == typed.Lambda {
			p.addValue(fn)
		}
	}
	for _, fn := range valued {
		p.addValue(fn)
	}
	p.explore()
	p.solve()
	return p
}

func (p *Program) node(fn *typed.Func) *node {
	if p.functions[fn] == nil {
		p.functions[fn] = &node{Func: fn}
		p.nodes = append(p.nodes, p.functions[fn])
	}
	return p.functions[fn]
}

func (p *Program) addValue(fn *typed.Func) {
	signature := types.Signature{Result: fn.Result}
	for i, param := range fn.Params {
		if i > 0 || fn.Kind != typed.Lambda {
			signature.Parameters = append(signature.Parameters, types.Param{Type: param.Type})
		}
	}
	p.values.Add(&signature, p.node(fn).Func)
}

// explore finds all nodes and their calls. Destructors are nodes, but no call leads to them: nothing unwinds through one.
func (p *Program) explore() {
	for done, typesSeen := 0, 0; done < len(p.nodes); {
		for ; done < len(p.nodes); done++ {
			p.expand(p.nodes[done])
		}
		for ; typesSeen < len(p.program.Types.All()); typesSeen++ {
			if t := p.program.Types.All()[typesSeen]; t.HasFree() && !t.IsCollection() && !t.MentionsParameter() {
				p.node(p.program.Destructor(t))
			}
		}
		for _, each := range p.indirect {
			p.targets(each.call.Value) // the methods of the tables made so far
		}
	}
	for _, each := range p.indirect {
		_, isGuess := each.call.Value.(*mir.CallValue)
		for _, callee := range p.targets(each.call.Value) {
			link(each.from, callee, each.call.Span, isGuess)
		}
	}
}

func link(caller, callee *node, span source.Span, isGuess bool) {
	caller.calls = append(caller.calls, edge{callee, span, isGuess})
	callee.callers = append(callee.callers, edge{caller, span, isGuess})
}

func (p *Program) expand(n *node) {
	if n.draft = p.draftOf(n.Func); n.draft == nil {
		return
	}
	eachAssign(n.draft, func(assign *mir.Assign, _ *mir.Block) {
		switch v := assign.Value.(type) {
		case *mir.Call:
			if !v.Polls() {
				link(n, p.node(v.Func), assign.Span, false)
			}
			n.synchronizes = n.synchronizes || v.Func.Role != typed.NoRole || v.Func.Synchronizes || v.Func.Extern
		case *mir.CallValue, *mir.CallView:
			p.indirect = append(p.indirect, indirectCall{n, assign})
		case *mir.Callable:
			switch {
			case v.Func.IsEntry():
				p.entries = append(p.entries, p.node(v.Func))
			case assign.Place.Type.Is(types.RawPointer):
				p.node(v.Func).isCallback = true
			default:
				p.addValue(v.Func)
			}
		}
	})
}

func eachAssign(body *mir.Body, see func(*mir.Assign, *mir.Block)) {
	for i := range body.Written {
		for _, statement := range body.Written[i].Statements {
			if assign, ok := statement.(*mir.Assign); ok {
				see(assign, &body.Written[i])
			}
		}
	}
}

// targets returns the functions that a value may call.
func (p *Program) targets(value mir.Value) (found []*node) {
	switch v := value.(type) {
	case *mir.Call:
		if n := p.functions[v.Func]; n != nil && !v.Polls() {
			return []*node{n}
		}
	case *mir.CallValue:
		for _, fn := range p.values.Alike(v.Callee.Type()) {
			found = append(found, p.functions[fn])
		}
	case *mir.CallView:
		for _, method := range p.program.Methods(v) {
			found = append(found, p.node(method))
		}
	}
	return found
}

// knownTargets is targets without the guesses.
func (p *Program) knownTargets(value mir.Value) []*node {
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
			return len(p.entries) > 0 && slices.ContainsFunc(p.targets(call), func(n *node) bool { return n.reachesCancellation })
		},
		Shields: func(fn *typed.Func) bool { return p.functions[fn] != nil && p.functions[fn].shields() },
	}
}

// Entries returns the functions at which tasks and threads start. A nil Program has none.
func (p *Program) Entries() (funcs []*typed.Func) {
	if p != nil {
		for _, entry := range p.entries {
			funcs = append(funcs, entry.Func)
		}
	}
	return funcs
}

// Affects reports whether a function's final flow graph differs from its draft.
func (p *Program) Affects(fn *typed.Func) bool {
	n := p.functions[fn]
	return n != nil && slices.ContainsFunc(n.calls, func(e edge) bool { return e.reachesCancellation })
}

// Check reports what the user's functions do wrong. Execution starts at roots, outside any task.
func (p *Program) Check(bodies []*mir.Body, roots []*typed.Func, diagnostics *diag.List) {
	r := &reporter{diagnostics: diagnostics, reported: map[source.Span]bool{}}
	p.checkRequirements(roots, r)
	for _, body := range bodies {
		if !body.Func.HasErrors {
			p.checkValues(body, r)
			p.follow(body, r)
		}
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
