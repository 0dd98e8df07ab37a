package cfg

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A loop is what a Break or a Continue can aim at.
type loop struct {
	label      *typed.Label
	next, done target
	repeats    bool // it is not a Labelled
	outermost  bool
	firstLocal mir.LocalID // those from here on are declared in it; 0 for a Labelled
}

// enterLoop is called once the loop's source has been evaluated.
func (b *builder) enterLoop(label *typed.Label) *loop {
	l := &loop{label: label, repeats: true, outermost: b.records == nil, firstLocal: mir.LocalID(len(b.locals))}
	if l.outermost {
		b.records = &recordList{serial: b.serial, depth: len(b.entries), firstLocal: l.firstLocal}
		b.serial++
	}
	b.loops = append(b.loops, l)
	return l
}

// exitLoop jumps back to head, and continues after the loop.
func (b *builder) exitLoop(l *loop, head mir.BlockID) {
	b.goTo(head)
	b.loops = b.loops[:len(b.loops)-1]
	if l.outermost {
		b.records = nil
	}
	b.arrive(&l.done)
}

// pass runs a loop's body, in a scope where bind has declared the binders, and continues where a pass ends.
func (b *builder) pass(l *loop, body *typed.Block, bind func()) {
	depth := len(b.entries)
	if l.repeats {
		b.emit(&mir.Iterate{Span: body.Span})
	}
	first := len(b.body.Locals)
	bind()
	for i := first; i < len(b.body.Locals); i++ {
		b.body.Locals[i].Scope.Start = body.Span.Start
	}
	b.block(nil, body)
	b.close(depth, endOf(body.Span))
	b.arrive(&l.next)
}

func (b *builder) leaveLoop(label *typed.Label, continues bool) {
	for i := len(b.loops) - 1; i >= 0; i-- {
		switch l := b.loops[i]; {
		case l.label != label:
		case continues:
			b.leave(&l.next)
			return
		default:
			b.leave(&l.done)
			return
		}
	}
	b.terminate(&mir.Unreachable{})
}

func (b *builder) labelled(node *typed.Labelled) {
	l := &loop{label: node.Label}
	b.loops = append(b.loops, l)
	b.pass(l, node.Body, func() {})
	b.loops = b.loops[:len(b.loops)-1]
	b.arrive(&l.done)
}

func (b *builder) while(node *typed.While) {
	l := b.enterLoop(node.Label)
	head := b.startLoop()
	if node.Condition != nil {
		var holds target
		b.fullCondition(node.Condition, &holds, &l.done)
		b.arrive(&holds)
	}
	b.pass(l, node.Body, func() {})
	b.exitLoop(l, head)
}

func (b *builder) assume(left mir.Operand, operator ast.Operator, right mir.Operand) {
	b.emit(&mir.Assume{Operator: operator, Left: left, Right: right})
}

func (b *builder) elementLoop(node *typed.ElementLoop) {
	u, span := b.universe, node.Place.Info().Span
	source := b.place(uncopied(node.Place))
	var length mir.Operand
	if source.Type.Is(types.Array) {
		length = b.length(source, span)
		b.mention(source, span)
	} else {
		length = b.compute(u.Uint, &mir.Length{Place: source}, span)
	}
	elements := b.holdElements(source, changesAnything, span)
	elements.Trusted = true
	counter := b.whole(b.newLocal(u.Uint))
	b.set(counter, small(u.Uint, 0))
	frozen := b.freeze(source, span, false)
	l := b.enterLoop(node.Label)
	head := b.startLoop()
	index := b.snapshot(copyOf(counter, span))
	b.proceedIf(b.compare(ast.Less, index, length, span), &l.done)
	b.pass(l, node.Body, func() {
		if node.Index != nil {
			s := b.start(b.newVariable(node.Index))
			position := copyOf(b.whole(s.local), span)
			b.assign(position.Place, &mir.Intrinsic{Operation: typed.Cast, Arguments: []mir.Operand{index}}, span)
			b.register(s)
			b.assume(position, ast.GreaterEqual, small(position.Type(), 0))
			b.assume(position, ast.Less, length)
		}
		if element := source.Type.Item(); node.Binder != nil && element != nil {
			b.bindTo(b.newVariable(node.Binder), node.Mode, extend(elements, mir.Element, int64(index.Place.Local), element))
		}
	})
	b.stillFrozen(&frozen)
	b.assign(counter, &mir.Binary{Operator: ast.Add, Left: index, Right: small(u.Uint, 1), Exact: true}, span)
	b.exitLoop(l, head)
}

// mention checks that a place is there, if there can be any doubt.
func (b *builder) mention(place mir.Place, span source.Span) {
	if place.Static == nil && b.body.Locals[place.Local].Source != nil && (b.locals[place.Local].vacated || !b.knowsPast()) {
		b.emitUnsettled(&mir.Mention{Span: span, Place: place})
	}
}
