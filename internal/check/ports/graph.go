// Package ports follows hardware instances through the whole program. It proves that shadow fields
// are known where they are read, holds each access to the access plan, and writes the evidence.
package ports

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

// Input is what the analyses work on.
type Input struct {
	Program     *mir.Program
	Funcs       []*typed.Func // the user's, as far as this build has checked them
	Entries     []*typed.Func
	Bindings    []*typed.Static
	Plan        *platform.Plan
	Files       *source.FileSet
	Diagnostics *diag.List
	// IsDeclared is false for a lambda, and for what the checker makes up, such as the start of a task.
	IsDeclared func(*typed.Func) bool
	// Predicates decides the predicates, given which statics run-time code reaches.
	Predicates func(isReached func(*typed.Static) bool) []*hardware.Predicate
}

// Check runs the analyses. It returns the evidence, if there is an access plan and no error.
func Check(input Input) []byte {
	plan := input.Plan.Hardware().Access
	if plan == nil && len(input.Bindings) == 0 {
		return nil
	}
	g := newGraph(input)
	g.checkShadows()
	if plan == nil {
		return nil
	}
	return g.prove(plan)
}

// function is a body that can handle the program's own values.
type function struct {
	*mir.Body
	*Instances
	node     *calls.Node
	isCalled bool // from where nothing is known: as an entry point, a destructor, a value or through a view

	shadowSummary
}

// unseenWays are those in which a function comes to run with arguments that no call shows.
const unseenWays = calls.Destroys | calls.Spawns | calls.Makes

type graph struct {
	Input
	entries   []*calls.Node
	functions map[*typed.Func]*function // those that are followed
	order     []*function
}

func newGraph(input Input) *graph {
	all := calls.Build(input.Program, slices.Concat(input.Funcs, input.Entries), func(fn *typed.Func) *mir.Body {
		if fn.Library && fn.Instance == "" && input.IsDeclared(fn) { // it knows nothing of the program's types
			return nil
		}
		return input.Program.Analysed(fn)
	})
	g := &graph{Input: input, functions: map[*typed.Func]*function{}}
	for _, entry := range input.Entries {
		g.entries = append(g.entries, all.Node(entry))
	}
	isEntry := calls.SetOf(g.entries...)
	for _, n := range all.Nodes {
		if n.Body == nil {
			continue
		}
		isUnseen := slices.ContainsFunc(n.Callers, func(e calls.Edge) bool { return e.Way&unseenWays != 0 })
		f := &function{Body: n.Body, Instances: Follow(n.Body), node: n, isCalled: isEntry[n] || isUnseen}
		g.functions[n.Func], g.order = f, append(g.order, f)
	}
	return g
}

// reached returns the functions that the entry points can run, or let others run, and the statics that those use.
func (g *graph) reached() (functions map[*function]bool, statics map[*typed.Static]bool) {
	functions, statics = map[*function]bool{}, map[*typed.Static]bool{}
	visit := mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) {
		if place.Static != nil {
			statics[place.Static] = true
		}
	})
	isReached := calls.Reached(g.entries, calls.Direct|calls.Polls|calls.Initializes|unseenWays)
	for _, f := range g.order {
		if !isReached[f.node] {
			continue
		}
		functions[f] = true
		for _, id := range mir.ReversePostorder(f.Blocks) {
			visit.Block(&f.Blocks[id])
		}
	}
	return functions, statics
}

// A holder is something that refers to hardware instances: a binding, a parameter, or, by the type
// of the instance, any reference that is not followed.
type holder struct {
	binding   *typed.Static
	function  *function
	parameter mir.LocalID
	unknown   *types.Type
}

// holderOf takes a place that is an instance, or a reference to one.
func (f *function) holderOf(place *mir.Place) holder {
	switch root, isKnown := f.Of(place); {
	case isKnown && root.Binding != nil:
		return holder{binding: root.Binding}
	case isKnown && root.IsParameter:
		return holder{function: f, parameter: root.Local}
	}
	return unfollowed(place.Type)
}

func unfollowed(t *types.Type) holder {
	if t.Kind == types.Reference {
		t = t.Element
	}
	return holder{unknown: t}
}

func (f *function) parameter(index int) *mir.Place {
	return &mir.Place{Local: mir.LocalID(index + 1), Type: f.Locals[index+1].Type}
}

// bindingsOfHolders returns the bindings that can arrive at each holder, in the order of their declarations.
func (g *graph) bindingsOfHolders() map[holder][]*typed.Static {
	edges := map[holder][]holder{}
	for _, f := range g.order {
		g.addFlows(f, func(from, to holder) { edges[from] = append(edges[from], to) })
	}
	arriving := map[holder][]*typed.Static{}
	for _, binding := range g.Bindings {
		queue := []holder{{binding: binding}}
		if binding.Port.InConstant {
			queue = append(queue, unfollowed(binding.Type))
		}
		for ; len(queue) > 0; queue = queue[1:] {
			if known := arriving[queue[0]]; len(known) == 0 || known[len(known)-1] != binding {
				arriving[queue[0]], queue = append(known, binding), append(queue, edges[queue[0]]...)
			}
		}
	}
	return arriving
}

func (g *graph) addFlows(f *function, flow func(from, to holder)) {
	for i, param := range f.Func.Params {
		if f.isCalled && refersToInstance(param.Type) {
			flow(unfollowed(param.Type), f.holderOf(f.parameter(i)))
		}
	}
	escape := mir.Visitor(func(place *mir.Place, access mir.Access, _ source.Span) {
		if access != mir.Writes && (isInstance(place.Type) || refersToInstance(place.Type)) {
			flow(f.holderOf(place), unfollowed(place.Type))
		}
	})
	for statement := range mir.Reachable(f.Blocks) {
		assign, isAssign := statement.(*mir.Assign)
		if !isAssign {
			continue
		}
		_, isFollowed := f.roots[assign.Place.Local]
		if access, _ := AccessOf(assign); access != nil || isFollowed && assign.Place.IsWhole() {
			continue
		}
		call, isCall := assign.Value.(*mir.Call)
		if !isCall || g.functions[call.Func] == nil {
			escape.Value(assign)
			continue
		}
		callee := g.functions[call.Func]
		for i := range min(len(call.Arguments), len(callee.Func.Params)) {
			if argument := &call.Arguments[i].Place; refersToInstance(argument.Type) {
				flow(f.holderOf(argument), callee.holderOf(callee.parameter(i)))
			}
		}
	}
}
