// Package ports follows hardware instances through the whole program. It proves that shadow fields
// are known where they are read, holds each access to the access plan, and writes the evidence.
package ports

import (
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
	Bodies      []*mir.Body // the user's, as far as this build has checked them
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
	callers  []*function
	runs     []*function // all that it can run, or lets others run
	statics  []*typed.Static
	isCalled bool // from where nothing is known: as an entry point, a destructor, a value or through a view

	shadowSummary
}

type graph struct {
	Input
	given     map[*typed.Func]*mir.Body
	functions map[*typed.Func]*function // nil for one that is not followed
	order     []*function
}

func newGraph(input Input) *graph {
	g := &graph{Input: input, given: map[*typed.Func]*mir.Body{}, functions: map[*typed.Func]*function{}}
	for _, body := range input.Bodies {
		g.given[body.Func] = body
	}
	for _, body := range input.Bodies {
		g.function(body.Func)
	}
	for _, entry := range input.Entries {
		if f := g.function(entry); f != nil {
			f.isCalled = true
		}
	}
	for i := 0; i < len(g.order); i++ {
		g.survey(g.order[i])
	}
	return g
}

// function is nil for the library's plain functions, which know nothing of the program's types, and for those without a body.
func (g *graph) function(fn *typed.Func) *function {
	f, isKnown := g.functions[fn]
	if isKnown {
		return f
	}
	body := g.given[fn]
	if body == nil && (!fn.Library || fn.Instance != "" || !g.IsDeclared(fn)) && !fn.HasErrors {
		body = g.Program.Body(fn)
	}
	if body != nil {
		f = &function{Body: body, Instances: Follow(body)}
		g.order = append(g.order, f)
	}
	g.functions[fn] = f
	return f
}

// eachStatement visits the statements that the entry leads to.
func (f *function) eachStatement(visit func(mir.Statement)) {
	for _, block := range mir.ReversePostorder(f.Blocks) {
		for _, statement := range f.Blocks[block].Statements {
			visit(statement)
		}
	}
}

func (g *graph) survey(f *function) {
	indirect := func(fn *typed.Func) {
		if callee := g.function(fn); callee != nil {
			callee.isCalled, f.runs = true, append(f.runs, callee)
		}
	}
	destroyed := map[*types.Type]bool{}
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, _ source.Span) {
		if place.Static != nil {
			f.statics = append(f.statics, place.Static)
		}
		if access == mir.Destroys {
			g.eachDestructor(place.Type, destroyed, indirect)
		}
	})
	for i := range f.Blocks {
		visit.Terminator(f.Blocks[i].Terminator)
	}
	f.eachStatement(func(statement mir.Statement) {
		visit.Statement(statement)
		assign, _ := statement.(*mir.Assign)
		if assign == nil {
			return
		}
		switch value := assign.Value.(type) {
		case *mir.Call:
			if callee := g.function(value.Func); callee != nil {
				callee.callers, f.runs = append(callee.callers, f), append(f.runs, callee)
			}
		case *mir.Callable:
			if indirect(value.Func); value.Closure != nil {
				g.eachDestructor(value.Closure.Type(), destroyed, indirect)
			}
		case *mir.MakeView:
			for _, method := range value.Table.Methods { // which include the inherited ones
				indirect(method)
			}
		case *mir.Intrinsic:
			if value.Operation == typed.Destroy {
				g.eachDestructor(value.Arguments[0].Type().Carrier().Element, destroyed, indirect)
			}
		}
	})
	g.surveyStatics(f)
}

// surveyStatics follows the first values that can hold functions, views or references to other statics.
func (g *graph) surveyStatics(f *function) {
	for _, static := range f.statics {
		if !static.Type.HoldsReference() || static.Port != nil && !static.Port.HasState {
			continue
		}
		if initializer, ok := g.Program.Initializer(static); ok && initializer != nil {
			if found := g.function(initializer); found != nil {
				f.runs = append(f.runs, found)
			}
		}
	}
}

func (g *graph) eachDestructor(t *types.Type, seen map[*types.Type]bool, visit func(*typed.Func)) {
	for queue := []*types.Type{t}; len(queue) > 0; queue = queue[1:] {
		if t := queue[0]; !seen[t] && t.RunsOwnFree() {
			if seen[t], queue = true, append(queue, t.Parts()...); t.HasFree() {
				visit(g.Program.Destructor(t))
			}
		}
	}
}

// reached returns the functions that the entry points lead to, and the statics that those use.
func (g *graph) reached() (functions map[*function]bool, statics map[*typed.Static]bool) {
	functions, statics = map[*function]bool{}, map[*typed.Static]bool{}
	var queue []*function
	for _, entry := range g.Entries {
		queue = append(queue, g.functions[entry])
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; f != nil && !functions[f] {
			functions[f], queue = true, append(queue, f.runs...)
			for _, static := range f.statics {
				statics[static] = true
			}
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
	f.eachStatement(func(statement mir.Statement) {
		assign, _ := statement.(*mir.Assign)
		if assign == nil {
			return
		}
		if _, isFollowed := f.roots[assign.Place.Local]; isFollowed && isWhole(&assign.Place) {
			return
		}
		call, isCall := assign.Value.(*mir.Call)
		if access, _ := AccessOf(assign); access != nil {
			return
		} else if !isCall || g.functions[call.Func] == nil {
			escape.Value(assign)
			return
		}
		callee := g.functions[call.Func]
		for i := range min(len(call.Arguments), len(callee.Func.Params)) {
			if argument := &call.Arguments[i].Place; refersToInstance(argument.Type) {
				flow(f.holderOf(argument), callee.holderOf(callee.parameter(i)))
			}
		}
	})
}
