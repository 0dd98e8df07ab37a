package effects

import (
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/cycles"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// An effect is the position of its bit in a set. The first five are those of typed.Effects.
type effect uint8

const (
	panics effect = iota
	allocates
	blocks
	suspends
	spawns
	recurses
	// failsCheck is a panic in a transparent library function. It is one for a user who calls
	// that, but not for the rest of the library, which is trusted to call it rightly.
	failsCheck
	// waits is blocking with no end in sight, which a sleep is not.
	waits
	// schedules is a wait in the scheduler, which suspends a task and blocks anything else.
	schedules
	schedulesForEver

	// The rest say that a capability is needed.
	usesHeap
	usesProcess
	usesConsole
	usesTimer
	usesInterrupts
	usesAtomics
	usesTasks
	usesThreads
	usesThreadLocal
	usesDetach
	usesSynchronization
	usesWideAtomics // which no target has

	effectCount
)

type set uint32

const everything = set(typed.AllEffects) | 1<<waits

func (e effect) set() set       { return 1 << e }
func (s set) has(e effect) bool { return s&e.set() != 0 }

// promised returns the effects that a function's attributes rule out.
func promised(fn *typed.Func) set {
	if fn == nil {
		return 0
	}
	ruledOut := set(fn.Forbidden)
	if fn.InterruptSafe {
		ruledOut = everything | recurses.set()
	}
	if ruledOut.has(panics) {
		ruledOut |= failsCheck.set()
	}
	if ruledOut.has(blocks) {
		ruledOut |= waits.set()
	}
	return ruledOut
}

type nodeKind uint8

const (
	functionNode nodeKind = iota // fn
	externNode                   // fn
	deferNode                    // the block at cleanup in fn
	maskedNode                   // what fn does in critical sections
	valueNode                    // a call through a value of the type subject
	dropNode                     // the destruction of a subject
	slotNode                     // a slot of the interface subject
	tableNode                    // the methods in table that the program calls
	staticNode                   // the code that the first value of static refers to
)

// A node is something that can be run.
type node struct {
	kind    nodeKind
	fn      *typed.Func
	cleanup source.Span
	subject *types.Type
	slot    int
	table   *typed.Table
	static  *typed.Static

	calls, callers []edge
	deferred       []*node
	masked         *node
	// seen counts the tables or the types that have been looked at, for a node that stands for all of some kind.
	seen int
	// causes has a trail for each effect that the node has.
	causes [effectCount]*trail
	// sites has every direct effect in the user's code, of which causes has only the first.
	sites []site
	// hides has the effects of its callees that a library function answers for.
	hides set

	mark cycles.Mark
}

type site struct {
	effects set
	span    source.Span
	reason  string
}

// An edge is a call, seen from either end: node is the other one.
type edge struct {
	node *node
	span source.Span
}

// isUsers reports whether messages can point into a node.
func (n *node) isUsers() bool { return n.fn != nil && n.kind != externNode && !n.fn.Library }

func (n *node) callees() []*node {
	callees := make([]*node, len(n.calls))
	for i, call := range n.calls {
		callees[i] = call.node
	}
	return callees
}

type typeKey struct {
	subject *types.Type
	slot    int
}

type graph struct {
	program *mir.Program

	nodes     []*node
	functions map[*typed.Func]*node
	byType    map[typeKey]*node
	open      []*node // those that gain calls as more of the library is checked

	values *calls.Values // set if it starts at interrupt handlers
	whole  *wholeProgram // set if the graph starts at the entry points
}

func newGraph(program *mir.Program) *graph {
	return &graph{program: program, functions: map[*typed.Func]*node{}, byType: map[typeKey]*node{}}
}

func (g *graph) add(n *node) *node {
	g.nodes = append(g.nodes, n)
	return n
}

func (g *graph) function(fn *typed.Func) *node {
	if g.functions[fn] == nil {
		g.functions[fn] = g.add(&node{fn: fn})
	}
	return g.functions[fn]
}

func (g *graph) ofType(kind nodeKind, subject *types.Type, slot int) *node {
	key := typeKey{subject, slot}
	if g.byType[key] == nil {
		g.byType[key] = g.add(&node{kind: kind, subject: subject, slot: slot})
	}
	return g.byType[key]
}

func (n *node) call(callee *node, span source.Span) {
	n.calls = append(n.calls, edge{callee, span})
	callee.callers = append(callee.callers, edge{n, span})
}

func (g *graph) destroy(n *node, t *types.Type, span source.Span) {
	if t.NeedsCleanup() && !isInert(t) {
		n.call(g.ofType(dropNode, t, 0), span)
	}
}

// isInert reports whether a type is plainly destroyed without running any `free`.
func isInert(t *types.Type) bool {
	return t.IsTrivial() && !t.HoldsReference() || t.Kind == types.Array && t.Length == 0
}

// explore finds the calls of every node, and so all the nodes.
func (g *graph) explore() {
	for done := 0; done < len(g.nodes); {
		for ; done < len(g.nodes); done++ {
			g.expand(g.nodes[done])
		}
		for _, n := range g.open {
			g.extend(n)
		}
	}
}

func (g *graph) expand(n *node) {
	switch {
	case n.kind == functionNode:
		g.summarize(n)
	case n.kind == valueNode:
		g.values.Each(n.subject, func(target *typed.Func) { n.call(g.function(target), source.Span{}) })
	case n.kind == staticNode:
		g.findReferences(n)
	case n.kind == slotNode && g.whole != nil:
	case n.kind == slotNode, n.kind == tableNode, n.kind == dropNode && n.subject.Kind == types.Function:
		g.open = append(g.open, n)
	case n.kind == dropNode:
		g.resolveImplicitly(n)
		if n.subject.HasFree() {
			if free := g.program.Destructor(n.subject); free != nil {
				n.call(g.function(free), source.Span{})
			}
		}
		for _, part := range n.subject.Parts() {
			g.destroy(n, part, source.Span{})
		}
	}
}

// extend adds the implementations of a slot, or the closures that a callable can hold.
func (g *graph) extend(n *node) {
	if n.kind == tableNode {
		g.extendTable(n)
		return
	}
	if n.kind == slotNode {
		tables := g.program.Tables(n.subject)
		for _, table := range tables[n.seen:] {
			if n.slot < len(table.Methods) && table.Methods[n.slot] != nil {
				n.call(g.function(table.Methods[n.slot]), source.Span{})
			}
		}
		n.seen = len(tables)
		return
	}
	all := g.program.Types.All()
	for _, t := range all[n.seen:] {
		if t.Kind == types.Closure && !t.IsTrivial() && !t.IsOpaque() {
			g.destroy(n, t, source.Span{})
		}
	}
	n.seen = len(all)
}
