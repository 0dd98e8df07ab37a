package stackbound

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/internal/execution"
)

// Handler is a function that the processor may enter at any time, on the stack that is in use.
type Handler struct {
	Symbol  string
	Root    execution.Root
	IsFault bool
}

// escalation is the fault that a fault in the handler of another becomes.
const escalation = "HardFault"

// Handlers returns the need of the deepest nest of handlers.
//
// Those whose priority is not fixed can all be active at once. Those with a fixed one form a chain
// in which each preempts the one before. A fault can come on top of anything.
func (g *Graph) Handlers(handlers []Handler, model execution.Model) Need {
	var free, fault, escalated Need
	var fixed []link
	for _, h := range handlers {
		name := cmp.Or(h.Root.Interrupt, h.Symbol)
		need := Entry(name, model).Then(g.NeedOf(h.Symbol))
		other := execution.Root{Context: execution.InterruptContext, Interrupt: "not " + name}
		switch {
		case h.IsFault && h.Root.Interrupt == escalation:
			escalated = need
		case h.IsFault:
			fault = fault.Or(need)
		case model.MayNest(h.Root, other) && model.MayNest(other, h.Root):
			free = free.Then(need)
		default:
			fixed = append(fixed, link{root: h.Root, need: need})
		}
	}
	return free.Then(deepestChain(fixed, model)).Then(fault).Then(escalated)
}

// Entry returns the need of what the processor pushes when it takes an interrupt.
func Entry(interrupt string, model execution.Model) Need {
	if bytes := uint64(model.EntryBytes); bytes > 0 {
		return Need{Bytes: bytes, Path: []Frame{{Name: interrupt, Bytes: bytes, IsEntry: true}}}
	}
	return Need{}
}

// A link is a handler of fixed priority, with the deepest chain that ends in it.
type link struct {
	root   execution.Root
	need   Need
	below  int // how many others it preempts
	bytes  uint64
	before *link
}

func deepestChain(links []link, model execution.Model) (deepest Need) {
	for i := range links {
		for _, other := range links {
			if model.MayNest(links[i].root, other.root) {
				links[i].below++
			}
		}
	}
	// Preemption is transitive, so this puts each after all that it preempts.
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.below, b.below) })
	var last *link
	for i := range links {
		l := &links[i]
		for j := range i {
			if model.MayNest(l.root, links[j].root) && links[j].bytes > l.bytes {
				l.bytes, l.before = links[j].bytes, &links[j]
			}
		}
		l.bytes += l.need.Bytes
		if last == nil || l.bytes > last.bytes {
			last = l
		}
		deepest.Obstacle = cmp.Or(deepest.Obstacle, l.need.Obstacle)
	}
	for ; last != nil; last = last.before {
		deepest = last.need.Then(deepest)
	}
	return deepest
}
