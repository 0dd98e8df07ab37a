package cfg

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// Outside loops a `defer` is a step on the function's one way out, behind a flag if it may not have been reached.

// deferred is a `defer` whose block has been built, but is not yet linked into the graph.
type deferred struct {
	*mir.Deferral
	first, last mir.BlockID // last is nowhere if the block never finishes
	flag        mir.LocalID // 0 if every later return has passed the `defer`
	boxed       []mir.LocalID
}

// keeping says how a local outlives its scope.
type keeping struct {
	kept     bool        // outside loops: it is destroyed at the function's exit
	keptFlag mir.LocalID // if it has one, it is kept only when that is set
	saved    *savedLocal // in a loop
}

func (b *builder) deferStatement(node *typed.Defer) {
	if b.cleanup.IsValid() {
		return // the checker has reported a nested `defer`
	}
	firstInner := mir.LocalID(len(b.locals))
	d := b.buildDeferred(node)
	b.exits++
	moved := b.findNamed(d, firstInner)
	b.noteDeferred(d.Named, moved)
	b.emitUnsettled(&mir.Register{Deferral: d.Deferral})
	if d.InLoop {
		b.registerInLoop(d, moved)
		return
	}
	if b.scope != 0 {
		d.flag = b.newHidden(b.universe.Bool)
		b.set(b.whole(d.flag), small(b.universe.Bool, 1))
	}
	for _, named := range d.Named {
		b.keep(named.Place.Local)
	}
	b.postponed = append(b.postponed, entry{serial: b.serial, deferred: d})
	b.serial++
	b.lastDefer = b.serial
}

func (b *builder) buildDeferred(node *typed.Defer) *deferred {
	d := &deferred{Deferral: &mir.Deferral{Span: node.Span, InLoop: b.records != nil}}
	resume, records, loops, tries := b.current, b.records, b.loops, b.tries
	b.cleanup, b.records, b.loops, b.tries = node.Span, nil, nil, nil
	d.first = b.newBlock()
	b.current = d.first
	b.emit(&mir.Resume{Deferral: d.Deferral})
	b.block(nil, node.Body)
	d.last = b.current
	b.cleanup, b.current, b.records, b.loops, b.tries = source.Span{}, resume, records, loops, tries
	return d
}

// findNamed fills in the places that a block names, and returns those that it consumes.
func (b *builder) findNamed(d *deferred, firstInner mir.LocalID) (moved []mir.Mention) {
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		if place.Static != nil || place.Local >= firstInner || b.body.Locals[place.Local].Source == nil || b.locals[place.Local].unknown {
			return
		}
		d.Named = append(d.Named, mir.Mention{Span: span, Place: *place})
		if access == mir.Moves || access == mir.Discards {
			moved = append(moved, mir.Mention{Span: span, Place: *place})
		}
	})
	for id := int(d.first); id < len(b.body.Blocks); id++ {
		visit.Block(&b.body.Blocks[id])
	}
	return moved
}

// keep makes a local of an inner scope last until the function exits, on the paths that pass here.
func (b *builder) keep(local mir.LocalID) {
	scope := b.locals[local].scope
	if scope == 0 {
		return
	}
	rare := b.rare(local)
	rare.kept = true
	if !b.body.Locals[local].Type.NeedsCleanup() {
		return
	}
	if rare.keptFlag == 0 {
		rare.keptFlag = b.newHidden(b.universe.Bool)
	}
	b.set(b.whole(rare.keptFlag), small(b.universe.Bool, 1))
}

func (b *builder) runDeferred(d *deferred) {
	b.emit(&mir.Retire{Deferral: d.Deferral})
	if d.flag == 0 {
		b.callDeferred(d)
		return
	}
	b.when(copyOf(b.whole(d.flag), d.Span), func() { b.callDeferred(d) }, nil)
}

func (b *builder) callDeferred(d *deferred) {
	b.terminate(&mir.Jump{Target: d.first})
	if d.last != nowhere {
		b.current = b.join([]edge{{block: d.last}})
	}
}
