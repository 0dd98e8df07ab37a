package effects

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// Behaviours infers what each of some functions may do, guarantee or not.
func Behaviours(program *mir.Program, functions []*typed.Func) []mir.Behaviour {
	g := newGraph(program)
	nodes := make([]*node, len(functions))
	for i, fn := range functions {
		nodes[i] = g.function(fn)
	}
	g.explore()
	g.spread()
	behaviours := make([]mir.Behaviour, len(nodes))
	for i, n := range nodes {
		behaviours[i] = n.behaviour()
	}
	return behaviours
}

func (n *node) behaviour() (b mir.Behaviour) {
	for e, shown := range [effectCount]typed.Effects{
		panics: typed.MayPanic, allocates: typed.MayAllocate, blocks: typed.MayBlock, suspends: typed.MaySuspend, spawns: typed.MaySpawn,
		schedules: typed.MayBlock | typed.MaySuspend,
	} {
		if n.causes[e] != nil {
			b.Effects |= shown
		}
	}
	for _, direct := range n.sites {
		if direct.effects.has(allocates) {
			b.Allocations = append(b.Allocations, direct.span)
		}
	}
	for _, call := range n.calls {
		if !call.node.isUsers() && call.node.causes[allocates] != nil && call.span.IsValid() {
			b.Allocations = append(b.Allocations, call.span)
		}
	}
	return b
}
