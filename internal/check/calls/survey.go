package calls

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A surveyor finds the sites of one body after another, and adds the nodes that they lead to.
type surveyor struct {
	*Graph
	node         *Node
	block        mir.BlockID
	viewCalls    []*mir.CallView
	initializers map[*typed.Static]*typed.Func // nil for those that lead nowhere
}

func (s *surveyor) survey(n *Node) {
	s.node = n
	visit := mir.Visitor(s.access)
	for _, s.block = range mir.ReversePostorder(n.Body.Blocks) {
		block := &n.Body.Blocks[s.block]
		visit.Block(block)
		for _, statement := range block.Statements {
			s.statement(statement)
		}
	}
}

func (s *surveyor) lead(way Way, fn *typed.Func, at source.Span) *Node {
	target := s.reach(fn)
	s.node.sites = append(s.node.sites, site{block: s.block, target: target, way: way, at: at})
	return target
}

func (s *surveyor) access(place *mir.Place, _ mir.Access, at source.Span) {
	if place.Static == nil {
		return
	}
	initializer, isKnown := s.initializers[place.Static]
	if !isKnown {
		initializer = Initializer(s.program, place.Static)
		s.initializers[place.Static] = initializer
	}
	if initializer != nil {
		s.lead(Initializes, initializer, at)
	}
}

// Initializer returns what computes a static's first value, if that can lead to code or to other statics.
func Initializer(program *mir.Program, static *typed.Static) *typed.Func {
	if static.Port != nil && !static.Port.HasState || !static.Type.HoldsReference() && !HoldsCode(static.Type) {
		return nil
	}
	if initializer, ok := program.Initializer(static); ok {
		return initializer
	}
	return nil
}

func (s *surveyor) statement(statement mir.Statement) {
	if !s.mayRun(statement) {
		return
	}
	s.node.sites = append(s.node.sites, site{block: s.block, statement: statement})
	s.EachCallee(s.node.Body, statement, func(callee *typed.Func, _ Way, _ source.Span) { s.reach(callee) })
}

// mayRun reports whether a statement can run a function. It notes what else the statement means for the graph.
func (s *surveyor) mayRun(statement mir.Statement) (found bool) {
	assign, isAssign := statement.(*mir.Assign)
	if !isAssign {
		mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) { found = mayRunFree(place.Type) }).Destroyed(s.node.Body, statement)
		return found
	}
	switch v := assign.Value.(type) {
	case *mir.Call, *mir.CallValue:
		return true
	case *mir.CallView:
		s.viewCalls = append(s.viewCalls, v)
		return true
	case *mir.Intrinsic:
		return v.Operation == typed.Destroy
	case *mir.Callable:
		s.callable(v, assign)
	case *mir.MakeView:
		for _, method := range v.Table.Methods { // which include the inherited ones
			if method != nil {
				s.lead(Makes, method, assign.Span)
			}
		}
	}
	return false
}

func (s *surveyor) callable(callable *mir.Callable, assign *mir.Assign) {
	if callable.Func.IsEntry() {
		s.Entries = append(s.Entries, s.lead(Spawns, callable.Func, assign.Span))
		return
	}
	made, t := s.lead(Makes, callable.Func, assign.Span), assign.Place.Type.Carrier()
	switch {
	case t.Kind != types.RawPointer:
		s.Values.Add(t.Signature, callable.Func)
		for _, free := range s.Destructors(callable.Func.Closure()) {
			s.lead(Makes, free, assign.Span)
		}
	case !made.IsCallback:
		made.IsCallback, s.Callbacks = true, append(s.Callbacks, made)
	}
}
