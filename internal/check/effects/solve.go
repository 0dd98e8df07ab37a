package effects

import (
	"slices"

	"github.com/secc-lang/secc/internal/cycles"
	"github.com/secc-lang/secc/internal/source"
)

// A trail leads to the source of an effect: in owner, at span, either a call and what follows it, or a reason.
// The library's calls among its own functions are left out.
type trail struct {
	owner  *node
	span   source.Span
	callee *node
	reason string
	// last is the last step in the user's code, or this one if there is none.
	next, last *trail
}

// markCycles gives the nodes on a call cycle that as a direct effect.
func (g *graph) markCycles() {
	search := cycles.Search[*node]{Mark: func(n *node) *cycles.Mark { return &n.mark }, Successors: (*node).callees}
	for _, n := range g.nodes {
		search.From(n)
	}
	for _, n := range g.nodes {
		if i := slices.IndexFunc(n.calls, func(e edge) bool { return e.node.mark.Component() == n.mark.Component() }); i >= 0 {
			n.has(recurses.set(), n.calls[i].span, "")
			n.causes[recurses].callee = n.calls[i].node
		}
	}
}

// spread passes effects on to callers, breadth first, so that each trail is a shortest one.
func (g *graph) spread() {
	type gain struct {
		node   *node
		effect effect
	}
	var queue []gain
	for _, n := range g.nodes {
		for e := range effectCount {
			if n.causes[e] != nil {
				queue = append(queue, gain{n, e})
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		callee, e := queue[i].node, queue[i].effect
		if (promised(callee.fn) | callee.hides).has(e) {
			continue
		}
		for _, caller := range callee.callers {
			if n := caller.node; n.inherit(e, callee, caller.span) {
				queue = append(queue, gain{n, n.sees(e)})
			}
		}
	}
}

// sees returns what an effect of a callee is for the node, or effectCount if it is none.
func (n *node) sees(e effect) effect {
	switch {
	case e != failsCheck || n.fn == nil || n.ownPanic().has(failsCheck):
		return e
	case n.isUsers():
		return panics
	default:
		return effectCount
	}
}

// inherit gives the node an effect of a callee, and reports whether that is news.
func (n *node) inherit(e effect, callee *node, span source.Span) bool {
	own := n.sees(e)
	if own == effectCount || n.causes[own] != nil {
		return false
	}
	cause := callee.causes[e]
	if n.isUsers() {
		cause = &trail{owner: n, span: span, callee: callee, next: cause, last: cause.last}
		if !cause.next.owner.isUsers() {
			cause.last = cause
		}
	}
	n.causes[own] = cause
	return true
}
