package concurrent

import "github.com/secc-lang/secc/internal/typed"

// spread calls gain for each edge that leaves a node for which it has returned true, starting from the seeds.
func (p *Program) spread(isSeed func(*node) bool, edges func(*node) []edge, gain func(from *node, e edge) bool) {
	var queue []*node
	for _, n := range p.nodes {
		if isSeed(n) {
			queue = append(queue, n)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, e := range edges(queue[0]) {
			if gain(queue[0], e) {
				queue = append(queue, e.node)
			}
		}
	}
}

func callers(n *node) []edge { return n.callers }
func callees(n *node) []edge { return n.calls }

// raise sets a flag, and reports whether that is news.
func raise(flag *bool) bool {
	was := *flag
	*flag = true
	return !was
}

func (p *Program) solve() {
	p.solveWaits()
	p.solveRequirements()
	p.spread(func(n *node) bool { return n.synchronizes }, callers, func(_ *node, e edge) bool { return raise(&e.synchronizes) })
	for _, entry := range p.entries {
		entry.isSpawned, entry.InTask = true, entry.Role == typed.TaskEntry
	}
	p.spread(func(n *node) bool { return n.InTask }, callees, func(_ *node, e edge) bool { return !e.isGuess && raise(&e.InTask) })
	p.spread(func(n *node) bool { return n.isSpawned }, callees, func(_ *node, e edge) bool { return raise(&e.isSpawned) })
	p.solveUnwinding()
}

// solveWaits takes a function of the library that declares how it waits at its word.
func (p *Program) solveWaits() {
	for _, n := range p.nodes {
		n.MayWait = n.Waits & typed.AnyWait
	}
	p.spread(func(n *node) bool { return n.MayWait != 0 }, callers, func(from *node, e edge) bool {
		isNews := !e.isGuess && e.Waits == 0 && from.MayWait&^e.MayWait != 0
		if isNews {
			e.MayWait |= from.MayWait
		}
		return isNews
	})
}

func (p *Program) solveRequirements() {
	inherit := func(role typed.Role, requirement func(*node) **edge) {
		for _, n := range p.nodes {
			if n.Role == role {
				*requirement(n) = &edge{}
			}
		}
		p.spread(func(n *node) bool { return n.Role == role }, callers, func(from *node, e edge) bool {
			isNews := !e.isGuess && *requirement(e.node) == nil && e.Waits == 0
			if isNews {
				*requirement(e.node) = &edge{node: from, span: e.span}
			}
			return isNews
		})
	}
	inherit(typed.AsksTask, taskRequirement)
	inherit(typed.Cancels, cancellationRequirement)
	for _, n := range p.nodes {
		n.NeedsTask = n.needsTask != nil
	}
}

func taskRequirement(n *node) **edge         { return &n.needsTask }
func cancellationRequirement(n *node) **edge { return &n.needsCancellation }

// shields reports whether a function is called by code that cannot unwind.
func (n *node) shields() bool { return n.Kind == typed.Destructor || n.Exported || n.isCallback }

// solveUnwinding leaves alone the functions that only `main` runs, as nothing cancels that.
func (p *Program) solveUnwinding() {
	for _, n := range p.nodes {
		n.reachesCancellation = n.Unwinds
	}
	p.spread(func(n *node) bool { return n.Unwinds }, callers, func(_ *node, e edge) bool {
		return !e.Catches && !e.shields() && raise(&e.reachesCancellation)
	})
	for _, n := range p.nodes {
		n.Unwinds = n.Unwinds || n.reachesCancellation && n.isSpawned
	}
}
