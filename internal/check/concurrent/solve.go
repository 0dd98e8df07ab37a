package concurrent

import (
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/typed"
)

func (p *Program) solve() {
	p.solveWaits()
	p.needsTask, p.needsCancellation = p.inherit(typed.AsksTask), p.inherit(typed.Cancels)
	p.solveSynchronization()
	tasks := p.graph.Where(func(n *calls.Node) bool { return n.Role == typed.TaskEntry })
	inTask := calls.Reached(tasks, knownCalls)
	for _, n := range p.graph.Nodes {
		n.NeedsTask, n.InTask = p.needsTask.has(n), inTask[n]
	}
	p.solveUnwinding()
}

// solveWaits takes a function of the library that declares how it waits at its word.
func (p *Program) solveWaits() {
	for _, n := range p.graph.Nodes {
		n.MayWait = n.Waits & typed.AnyWait
	}
	waiting := p.graph.Where(func(n *calls.Node) bool { return n.MayWait != 0 })
	calls.Up(waiting, knownCalls, func(callee *calls.Node, caller calls.Edge) bool {
		isNews := caller.Waits == 0 && callee.MayWait&^caller.MayWait != 0
		if isNews {
			caller.MayWait |= callee.MayWait
		}
		return isNews
	})
}

// inherit finds the functions that lead to one with a role.
func (p *Program) inherit(role typed.Role) requirement {
	found, sources := requirement{}, p.graph.Where(func(n *calls.Node) bool { return n.Role == role })
	for _, n := range sources {
		found[n] = cause{}
	}
	calls.Up(sources, knownCalls, func(callee *calls.Node, caller calls.Edge) bool {
		isNews := caller.Waits == 0 && !found.has(caller.Node)
		if isNews {
			found[caller.Node] = cause{callee, caller.At}
		}
		return isNews
	})
	return found
}

// solveSynchronization counts destructors too, as closing an endpoint orders accesses.
func (p *Program) solveSynchronization() {
	operations := p.graph.Where(func(n *calls.Node) bool {
		return n.Role != typed.NoRole && !n.IsEntry() || n.Synchronizes || n.Extern
	})
	p.synchronizes = calls.SetOf(operations...)
	calls.Up(operations, calls.Runs, p.synchronizes.Gain)
}

// shields reports whether a function is called by code that cannot unwind.
func shields(n *calls.Node) bool { return n.Kind == typed.Destructor || n.Exported || n.IsCallback }

// solveUnwinding leaves alone the functions that only `main` runs, as nothing cancels that.
func (p *Program) solveUnwinding() {
	sources := p.graph.Where(func(n *calls.Node) bool { return n.Unwinds })
	p.reachesCancellation = calls.SetOf(sources...)
	calls.Up(sources, possibleCalls, func(callee *calls.Node, caller calls.Edge) bool {
		return !caller.Catches && !shields(caller.Node) && p.reachesCancellation.Gain(callee, caller)
	})
	isSpawned := calls.Reached(p.graph.Entries, possibleCalls)
	for _, n := range p.graph.Nodes {
		n.Unwinds = n.Unwinds || p.reachesCancellation[n] && isSpawned[n]
	}
}
