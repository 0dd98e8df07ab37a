package effects

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// wholeProgram is what a graph knows that starts at the entry points. No call is unknown there: a
// function counts as called where it is made a value, and a method where its table is put in a view,
// provided that something calls its slot.
type wholeProgram struct {
	needs   func(*typed.Func) platform.Capability
	tables  map[*typed.Table]*node
	statics map[*typed.Static]*node // nil for one that can hold no code
}

// capabilityEffects has the capabilities that code can need by what it calls.
var capabilityEffects = []struct {
	effect     effect
	capability platform.Capability
}{
	{usesHeap, platform.Heap}, {usesProcess, platform.Process}, {usesConsole, platform.Console}, {usesTimer, platform.Timer},
	{usesInterrupts, platform.Interrupts}, {usesAtomics, platform.Atomics},
	{usesTasks, platform.Tasks}, {usesThreads, platform.Threads}, {usesThreadLocal, platform.ThreadLocal},
	{usesDetach, platform.Detach}, {usesSynchronization, platform.Synchronization},
}

// declareNeeds applies a library function's `@needs`, and reports whether that says all about it.
// Whatever system calls a service makes on one platform, it needs no operating system for them.
func (g *graph) declareNeeds(n *node) (isComplete bool) {
	capability := g.whole.needs(n.fn)
	for _, each := range capabilityEffects {
		if each.capability == capability {
			n.has(each.effect.set(), source.Span{}, "")
		}
	}
	if capability != "" && capability != platform.Process {
		n.hides |= usesProcess.set()
	}
	if capability == platform.Timer {
		n.hides |= waits.set() | schedulesForEver.set()
	}
	return capability == platform.Termination
}

// refer makes the code in a callable or a view count as called.
func (g *graph) refer(n *node, value mir.Value, span source.Span) {
	if g.whole == nil {
		return
	}
	switch v := value.(type) {
	case *mir.Callable:
		n.call(g.function(v.Func), span)
	case *mir.MakeView:
		for _, table := range append([]*typed.Table{v.Table}, v.Table.Parents...) {
			if g.whole.tables[table] == nil {
				g.whole.tables[table] = g.add(&node{kind: tableNode, subject: table.Interface, table: table})
			}
			n.call(g.whole.tables[table], span)
		}
	}
}

// extendTable adds the methods whose slots have been found to be called.
func (g *graph) extendTable(n *node) {
	for slot, method := range n.table.Methods {
		isCall := func(e edge) bool { return e.node.fn == method }
		if method != nil && g.byType[typeKey{n.subject, slot}] != nil && !slices.ContainsFunc(n.calls, isCall) {
			n.call(g.function(method), source.Span{})
		}
	}
}

func (g *graph) referToStatics(n *node, block *mir.Block) {
	visit := mir.Visitor(func(place *mir.Place, _ mir.Access, span source.Span) {
		if place.Static == nil {
			return
		}
		found, known := g.whole.statics[place.Static]
		if !known && calls.HoldsCode(place.Static.Type) {
			found = g.add(&node{kind: staticNode, static: place.Static})
		}
		g.whole.statics[place.Static] = found
		if found != nil {
			n.call(found, span)
		}
	})
	visit.Block(block)
}

// findReferences looks through the code that computes a static. That code runs in the compiler, so
// what it does needs nothing of the target; only the callables and views that it makes remain.
func (g *graph) findReferences(n *node) {
	initializer, _ := g.program.Initializer(n.static)
	seen := map[*typed.Func]bool{nil: true}
	for pending := []*typed.Func{initializer}; len(pending) > 0; {
		fn := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[fn] {
			continue
		}
		seen[fn] = true
		body := g.program.Body(fn)
		if body == nil {
			continue
		}
		for i := range body.Blocks {
			g.referToStatics(n, &body.Blocks[i])
			for _, statement := range body.Blocks[i].Statements {
				assign, ok := statement.(*mir.Assign)
				if !ok {
					continue
				}
				if call, isCall := assign.Value.(*mir.Call); isCall {
					pending = append(pending, call.Func)
				}
				g.refer(n, assign.Value, source.Span{})
			}
		}
	}
}
