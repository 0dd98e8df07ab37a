package cfg

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// An attempt is a Try whose Body is being built.
type attempt struct {
	node   *typed.Try
	caught mir.LocalID
	failed target
}

func (b *builder) try(destination *mir.Place, node *typed.Try) {
	a := &attempt{node: node}
	if node.Caught != nil {
		a.caught = b.newVariable(node.Caught)
	}
	depth := len(b.entries)
	b.tries = append(b.tries, a)
	b.evaluate(destination, node.Body)
	b.tries = b.tries[:len(b.tries)-1]
	if len(a.failed.edges) == 0 {
		return
	}
	var done target
	b.jump(&done)
	end := endOf(node.Span)
	for i := len(b.entries) - 1; i >= depth; i-- {
		if e := &b.entries[i]; b.drops(e) {
			b.intercept(&a.failed, e, func() { b.drop(e, end) })
		}
	}
	b.arrive(&a.failed)
	depth = len(b.entries)
	if node.Caught != nil {
		b.register(storage{local: a.caught})
	}
	b.yield(destination, node.Handler)
	b.close(depth, end)
	b.arrive(&done)
}

func (b *builder) throw(node *typed.Throw) {
	for i := len(b.tries) - 1; i >= 0; i-- {
		if a := b.tries[i]; a.node == node.Try {
			if a.caught != 0 {
				caught := b.whole(a.caught)
				b.yield(&caught, node.Value)
			}
			b.excuse(true)
			b.leave(&a.failed)
			return
		}
	}
	b.terminate(&mir.Unreachable{})
}
