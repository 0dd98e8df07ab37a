package cfg

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// takingCall calls a method that leaves fields moved out of its receiver. The caller then moves
// their stale bytes to temporaries that are never destroyed, which tells every analysis that they are gone.
func (b *builder) takingCall(destination *mir.Place, node *typed.Call) {
	borrow, isBorrow := node.Arguments[0].(*typed.Borrow)
	if b.receivers == nil {
		b.receivers = map[*typed.Borrow]mir.Place{}
	}
	b.receivers[borrow] = mir.Place{}
	call := b.value(node)
	take := func() {
		if receiver := b.receivers[borrow]; isBorrow && receiver.Type != nil {
			b.takeFields(node, borrow, receiver)
		}
	}
	switch {
	case destination != nil:
		b.performThen(*destination, call, node.Span, take)
	case hasValue(node.Type):
		s := b.start(b.newLocal(node.Type))
		b.performThen(b.whole(s.local), call, node.Span, take)
		b.register(s)
	default:
		b.performThen(b.nothing(), call, node.Span, take)
	}
}

func (b *builder) takeFields(node *typed.Call, borrow *typed.Borrow, receiver mir.Place) {
	if reason := b.immovable(&receiver); reason != "" {
		b.errorf(diag.ConsumedReceiverPart, node.Span, "`%s` moves a field out of its receiver, but %s", node.Func.Name, reason).
			NoteAt(node.Func.Span, "it does not put the field back").Helpf("call it on a variable that owns the value")
		return
	}
	for _, path := range node.Func.Takes {
		field := receiver
		for _, index := range path {
			field = extend(field, mir.Field, int64(index), field.Type.Fields()[index].Type)
		}
		b.taken(&field, borrow.Place)
		b.set(b.whole(b.newLocal(field.Type)), moveOf(field, node.Span))
	}
}

// immovable says why no field can be moved out of a place, or returns "".
func (b *builder) immovable(place *mir.Place) string {
	if place.Static != nil {
		return "this is a static"
	}
	hasSelf := place.Local == mir.Receiver && (b.fn.Kind == typed.Method || b.fn.Kind == typed.Lambda)
	for i, step := range place.Steps {
		switch whole := b.prefix(place, i).Type; {
		case step.Kind == mir.Referent && i == 0 && hasSelf:
		case step.Kind == mir.Referent:
			return "this is reached through a reference"
		case step.Kind != mir.Field:
			return "this is an element"
		case mir.RunsFree(whole):
			return "this is a part of `" + whole.String() + "`, which has a `free`"
		}
	}
	return ""
}
