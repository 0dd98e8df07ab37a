// Package targets resolves calls against the whole program.
//
// A call through a function value can reach every function of its type that is made a value
// anywhere, and one through an interface every implementation. Values says so for all the
// analyses. An Index asks for every body, so only a program with interrupt handlers makes one.
package targets

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Index knows what each statement of a program can run.
type Index struct {
	// Callbacks are the functions that the program hands to foreign code.
	Callbacks []*typed.Func
	Values    Values

	program     *mir.Program
	bodies      map[*typed.Func]*mir.Body
	closures    []*types.Type // those of the Values
	destructors map[*types.Type][]*typed.Func
}

// Find looks at the user's functions, and at all that they lead to. Those in funcs have no body yet.
func Find(program *mir.Program, bodies []*mir.Body, funcs []*typed.Func) *Index {
	x := &Index{program: program, bodies: map[*typed.Func]*mir.Body{}, destructors: map[*types.Type][]*typed.Func{}}
	s := surveyor{Index: x, isSeen: map[*typed.Func]bool{nil: true}, statics: map[*typed.Static]bool{nil: true}, isCallback: map[*typed.Func]bool{}}
	for _, body := range bodies {
		x.bodies[body.Func] = body
		s.reach(body.Func)
	}
	for _, fn := range funcs {
		s.reach(fn)
	}
	for i := 0; i < len(s.queue); i++ {
		if body := x.Body(s.queue[i]); body != nil {
			s.survey(body)
		}
	}
	clear(x.destructors) // they were found before all closures were known
	return x
}

// Body returns the flow graph of a function, even one of the user's that has errors. It is nil for an extern.
func (x *Index) Body(fn *typed.Func) *mir.Body {
	if body := x.bodies[fn]; body != nil {
		return body
	}
	return x.program.Body(fn)
}

// Callees returns the functions that a statement can run, and where it stands.
func (x *Index) Callees(statement mir.Statement) ([]*typed.Func, source.Span) {
	if drop, isDrop := statement.(*mir.Drop); isDrop {
		return x.destructorsOf(drop.Place.Type), drop.Span
	}
	assign, isAssign := statement.(*mir.Assign)
	if !isAssign {
		return nil, source.Span{}
	}
	var callees []*typed.Func
	x.Values.EachCallee(x.program, assign.Value, func(fn *typed.Func) { callees = append(callees, fn) })
	if v, ok := assign.Value.(*mir.Intrinsic); ok && v.Operation == typed.Destroy {
		callees = x.destructorsOf(v.Arguments[0].Type().Carrier().Element)
	}
	return callees, assign.Span
}

// destructorsOf returns every `free` that destroying a value can run by itself.
func (x *Index) destructorsOf(whole *types.Type) []*typed.Func {
	found, isKnown := x.destructors[whole]
	if isKnown {
		return found
	}
	isSeen := map[*types.Type]bool{nil: true}
	for pending := []*types.Type{whole}; len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if isSeen[t] || !t.NeedsCleanup() || t.Kind == types.Array && t.Length == 0 {
			continue
		}
		if isSeen[t] = true; t.HasFree() {
			found = append(found, x.program.Destructor(t))
		}
		if pending = append(pending, t.Parts()...); t.Kind == types.Function {
			pending = append(pending, x.closures...)
		}
	}
	x.destructors[whole] = found
	return found
}

type surveyor struct {
	*Index
	queue      []*typed.Func
	isSeen     map[*typed.Func]bool
	statics    map[*typed.Static]bool
	isCallback map[*typed.Func]bool
}

func (s *surveyor) reach(funcs ...*typed.Func) {
	for _, fn := range funcs {
		if !s.isSeen[fn] {
			s.isSeen[fn], s.queue = true, append(s.queue, fn)
		}
	}
}

func (s *surveyor) survey(body *mir.Body) {
	visit := mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) {
		if !s.statics[place.Static] {
			s.statics[place.Static] = true
			if initializer, ok := s.program.Initializer(place.Static); ok {
				s.reach(initializer)
			}
		}
	})
	for _, id := range mir.ReversePostorder(body.Blocks) {
		for _, statement := range body.Blocks[id].Statements {
			visit.Statement(statement)
			callees, _ := s.Callees(statement)
			s.reach(callees...)
			if assign, ok := statement.(*mir.Assign); ok {
				s.noteValue(assign)
			}
		}
	}
}

func (s *surveyor) noteValue(assign *mir.Assign) {
	switch v, t := assign.Value, assign.Place.Type.Carrier(); v := v.(type) {
	case *mir.MakeView:
		s.reach(v.Table.Methods...)
	case *mir.Callable:
		switch s.reach(v.Func); {
		case t.Kind == types.RawPointer && !s.isCallback[v.Func]:
			s.isCallback[v.Func], s.Callbacks = true, append(s.Callbacks, v.Func)
		case t.Kind != types.RawPointer && s.Values.Add(t.Signature, v.Func) && v.Closure != nil:
			s.closures = append(s.closures, v.Closure.Type())
			s.reach(s.destructorsOf(v.Closure.Type())...)
		}
	}
}
