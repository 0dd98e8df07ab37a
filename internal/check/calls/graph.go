// Package calls is the call graph that the analyses of the whole program share.
//
// A call through a function value can reach every function of its type that is made a value, one
// through a view every implementation, and a destruction every `free` in the value. Each analysis
// builds a graph of only the bodies that it has to look into, and follows only the ways that it cares for.
package calls

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Way is how one function leads to another, or a set of such ways.
type Way uint16

// The ways.
const (
	Direct Way = 1 << iota
	Polls      // the call of a `select` that has a `default`, and so never waits
	ThroughView
	ThroughValue // the callee may merely have the value's signature
	Destroys
	Spawns
	Makes       // it makes a value of the function, or a view that has it as a method
	Initializes // it names a static whose first value can lead to code or to other statics
	Reenters    // from an extern to Graph.Foreign, and from that to whatever C can call

	// Runs are the ways in which a statement runs a function before it is done.
	Runs   = Direct | Polls | ThroughView | ThroughValue | Destroys
	AnyWay = Runs | Spawns | Makes | Initializes | Reenters
)

// Node is a function.
type Node struct {
	*typed.Func
	Index          int       // in Graph.Nodes
	Body           *mir.Body // nil if it has none, or the graph does not look into it
	Calls, Callers []Edge    // the calls are in the order of the body
	IsCallback     bool      // the program hands it to C

	sites []site
	loops []bool // by block; nil until it is needed
}

// A site is a statement or a terminator that can lead to functions.
type site struct {
	block mir.BlockID
	// statement is set for a call or a destruction, whose callees are known only when the graph is whole.
	statement mir.Statement
	target    *Node
	way       Way
	at        source.Span
}

// Edge is a step from one function to another, seen from either end: Node is the other one.
type Edge struct {
	*Node
	Way Way
	At  source.Span

	caller *Node
	block  mir.BlockID
}

// Graph is all that some functions lead to.
type Graph struct {
	Nodes              []*Node // the roots first
	Entries, Callbacks []*Node // where tasks and threads start, and what the program hands to C
	Values             Values
	// Foreign stands for all the code that is not Sec. It is not among the Nodes.
	Foreign *Node

	program     *mir.Program
	nodes       map[*typed.Func]*Node
	destructors map[*types.Type][]*typed.Func
}

// Build follows some roots through the bodies that bodyOf gives. It returns nil for those that do not matter.
func Build(program *mir.Program, roots []*typed.Func, bodyOf func(*typed.Func) *mir.Body) *Graph {
	g := &Graph{
		Foreign: &Node{Func: &typed.Func{}, Index: -1}, program: program,
		nodes: make(map[*typed.Func]*Node, len(roots)), destructors: map[*types.Type][]*typed.Func{},
	}
	for _, root := range roots {
		g.reach(root)
	}
	s := surveyor{Graph: g, initializers: map[*typed.Static]*typed.Func{}}
	for done := 0; done < len(g.Nodes); {
		for ; done < len(g.Nodes); done++ {
			n := g.Nodes[done]
			n.Body = bodyOf(n.Func)
			if n.Body != nil {
				s.survey(n)
			}
		}
		for _, call := range s.viewCalls { // checking a body can make more tables
			g.Values.EachCallee(program, call, func(method *typed.Func) { g.reach(method) })
		}
	}
	clear(g.destructors) // they were found before all closures were known
	for _, n := range g.Nodes {
		g.link(n)
	}
	return g
}

// Node returns the node of a function, or nil if nothing leads to it.
func (g *Graph) Node(fn *typed.Func) *Node { return g.nodes[fn] }

func (g *Graph) reach(fn *typed.Func) *Node {
	n := g.nodes[fn]
	if n == nil {
		n = &Node{Func: fn, Index: len(g.Nodes)}
		g.nodes[fn], g.Nodes = n, append(g.Nodes, n)
	}
	return n
}

func (g *Graph) link(n *Node) {
	for _, s := range n.sites {
		if s.statement == nil {
			connect(n, s.target, s.way, s.at, s.block)
			continue
		}
		g.EachCallee(n.Body, s.statement, func(callee *typed.Func, way Way, at source.Span) {
			connect(n, g.nodes[callee], way, at, s.block)
		})
	}
	n.sites = nil
	if n.Extern {
		connect(n, g.Foreign, Reenters, source.Span{}, 0)
	} else if n.Exported || n.IsCallback {
		connect(g.Foreign, n, Reenters, source.Span{}, 0)
	}
}

func connect(caller, callee *Node, way Way, at source.Span, block mir.BlockID) {
	e := Edge{Node: callee, Way: way, At: at, caller: caller, block: block}
	caller.Calls = append(caller.Calls, e)
	e.Node = caller
	callee.Callers = append(callee.Callers, e)
}

// EachCallee calls see with every function that a statement of a body Runs.
func (g *Graph) EachCallee(body *mir.Body, statement mir.Statement, see func(callee *typed.Func, way Way, at source.Span)) {
	destroy := func(t *types.Type, at source.Span) {
		for _, free := range g.Destructors(t) {
			see(free, Destroys, at)
		}
	}
	assign, isAssign := statement.(*mir.Assign)
	if !isAssign {
		mir.Visitor(func(place *mir.Place, _ mir.Access, at source.Span) { destroy(place.Type, at) }).Destroyed(body, statement)
		return
	}
	way := Direct
	switch v := assign.Value.(type) {
	case *mir.Call:
		if v.Polls() {
			way = Polls
		}
	case *mir.CallView:
		way = ThroughView
	case *mir.CallValue:
		way = ThroughValue
		destroy(v.Callee.Type(), assign.Span) // unless the call borrows it
	case *mir.Intrinsic:
		if v.Operation == typed.Destroy {
			destroy(v.Arguments[0].Type().Carrier().Element, assign.Span)
		}
	}
	g.Values.EachCallee(g.program, assign.Value, func(callee *typed.Func) { see(callee, way, assign.Span) })
}

// Destructors returns every `free` that destroying a value runs by itself, those of its callables' captures included.
func (g *Graph) Destructors(whole *types.Type) []*typed.Func {
	if !mayRunFree(whole) {
		return nil
	}
	found, isKnown := g.destructors[whole]
	if isKnown {
		return found
	}
	for t := range whole.Reach(g.destroyedWith) {
		if t.HasFree() && !t.MentionsParameter() {
			found = append(found, g.program.Destructor(t))
		}
	}
	g.destructors[whole] = found
	return found
}

// destroyedWith returns the parts of a value in which a `free` may run.
func (g *Graph) destroyedWith(t *types.Type) []*types.Type {
	parts := t.Parts()
	if t.Kind == types.Function {
		parts = g.Values.Closures(t)
	}
	return slices.DeleteFunc(parts, func(part *types.Type) bool { return !mayRunFree(part) })
}

// mayRunFree is false for a type that is plainly destroyed without any `free`. A callable counts as holding references.
func mayRunFree(t *types.Type) bool {
	if t == nil || !t.NeedsCleanup() || t.Kind == types.Array && t.Length == 0 {
		return false
	}
	return !t.IsTrivial() || t.HoldsReference()
}

// Quote names a function in a message.
func Quote(fn *typed.Func) string {
	if fn.Kind == typed.Lambda {
		return "the lambda"
	}
	return "`" + fn.Name + "`"
}
