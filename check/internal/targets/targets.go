// Package targets resolves calls against the whole program.
//
// A call through a function value can reach every function of its type that is made a value
// anywhere, and one through an interface every implementation. Finding them asks for every body,
// so only a program with interrupt handlers does it.
package targets

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Index knows what each statement of a program can run.
type Index struct {
	// Callbacks are the functions that the program hands to foreign code.
	Callbacks []*typed.Func

	program     *mir.Program
	bodies      map[*typed.Func]*mir.Body
	values      map[string][]*typed.Func // by CallKey
	closures    []*types.Type            // those of the values
	destructors map[*types.Type][]*typed.Func
}

// Find looks at the user's functions, and at all that they lead to. Those in funcs have no body yet.
func Find(program *mir.Program, bodies []*mir.Body, funcs []*typed.Func) *Index {
	x := &Index{program: program, bodies: map[*typed.Func]*mir.Body{}, values: map[string][]*typed.Func{}, destructors: map[*types.Type][]*typed.Func{}}
	s := surveyor{Index: x, isSeen: map[*typed.Func]bool{nil: true}, statics: map[*typed.Static]bool{nil: true}, made: map[made]bool{}}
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

// Values returns the functions that a value of a callable type, or a reference to one, can be.
func (x *Index) Values(callable *types.Type) []*typed.Func {
	if callable = callable.Carrier(); callable.Kind == types.Reference {
		callable = callable.Element.Carrier()
	}
	if callable.Signature == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(x.values[callable.Signature.CallKey()]), func(fn *typed.Func) bool {
		return fn.Kind == typed.Lambda && fn.Closure().Signature.Capability > callable.Signature.Capability
	})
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
	switch v := assign.Value.(type) {
	case *mir.Call:
		callees = []*typed.Func{v.Func}
	case *mir.CallValue:
		callees = x.Values(v.Callee.Type())
	case *mir.CallView:
		callees = x.program.Methods(v)
	case *mir.Intrinsic:
		if v.Operation == typed.Destroy {
			callees = x.destructorsOf(v.Arguments[0].Type().Carrier().Element)
		}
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

type made struct {
	fn         *typed.Func
	isCallback bool
}

type surveyor struct {
	*Index
	queue   []*typed.Func
	isSeen  map[*typed.Func]bool
	statics map[*typed.Static]bool
	made    map[made]bool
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
		key := made{v.Func, t.Kind == types.RawPointer}
		switch s.reach(v.Func); {
		case s.made[key]:
		case key.isCallback:
			s.Callbacks = append(s.Callbacks, v.Func)
		case t.Signature != nil:
			signature := t.Signature.CallKey()
			if s.values[signature] = append(s.values[signature], v.Func); v.Closure != nil {
				s.closures = append(s.closures, v.Closure.Type())
				s.reach(s.destructorsOf(v.Closure.Type())...)
			}
		}
		s.made[key] = true
	}
}
