package cfg

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// The place of an element in a collection is good only while that keeps its length. Where code runs
// between finding the place and using it, as in `a[i] = F(ref mut a)`, the place is found again.

// A search is how the position of a map's entry was found.
type search struct {
	node *typed.Element
	key  mir.Operand
}

// entry returns the place of the entry that a search finds in a map.
func (b *builder) entry(table mir.Place, s search) mir.Place {
	at := position(s.node.At, s.node.Span)
	b.lent(&table, s.node.Locate.Params[0].Type)
	borrowed := b.compute(s.node.Locate.Params[0].Type, &mir.Borrow{Place: table}, at)
	index := b.compute(b.universe.Uint, &mir.Call{Func: s.node.Locate, Arguments: []mir.Operand{borrowed, s.key}}, at)
	b.checkBound(mir.Below, index, b.length(table, at), at, s.node.Failure)
	if b.searches == nil {
		b.searches = map[mir.LocalID]search{}
	}
	b.searches[index.Place.Local] = s
	return extend(table, mir.Element, int64(index.Place.Local), s.node.Type)
}

// mayShrink reports whether code with the given effects can take elements from a collection in a place.
// Any but a static takes an exclusive borrow, since a loan on a static keeps callees away from it.
func (b *builder) mayShrink(place *mir.Place, later effects) bool {
	root := place
	for root.Static == nil && b.body.Locals[root.Local].Alias != nil {
		root = b.body.Locals[root.Local].Alias
	}
	if later&changesLocals == 0 && (later == 0 || root.Static == nil) {
		return false
	}
	for i := range place.Steps {
		if prefix := b.prefix(place, i); prefix.Type.IsCollection() && !b.survives(&prefix, later) {
			return true
		}
	}
	return false
}

// refound returns a place that was found before code with the given effects, once that has run.
func (b *builder) refound(place mir.Place, later effects, span source.Span) mir.Place {
	if !b.mayShrink(&place, later) {
		return place
	}
	found := b.prefix(&place, 0)
	for _, step := range place.Steps {
		if s, isEntry := b.searches[mir.LocalID(step.Index)]; isEntry && step.Kind == mir.Element {
			again := *s.node
			again.Failure = nil
			found = b.entry(found, search{&again, s.key})
			continue
		}
		if found.Type.IsCollection() && step.Kind != mir.Field {
			index := small(b.universe.Uint, step.Index)
			if step.Kind == mir.Element {
				index = copyOf(b.whole(mir.LocalID(step.Index)), span)
			}
			b.checkBound(mir.Below, index, b.length(found, span), span, nil)
		}
		found = extend(found, step.Kind, step.Index, step.Type)
	}
	return found
}

// arguments evaluates those of a call. A method that changes a collection borrows it only once the
// other arguments are ready, so that they may change it too, as in `try memo[n] = Count(ref mut memo)`.
func (b *builder) arguments(call *typed.Call) []mir.Operand {
	receiver := changedCollection(call)
	if receiver == nil {
		return b.operands(call.Arguments)
	}
	var later effects
	for _, argument := range call.Arguments[1:] {
		if move, isMove := argument.(*typed.Move); isMove {
			argument = move.Place // which stays where it is until the call
		}
		later |= effectsOf(argument)
	}
	if later == 0 {
		return b.operands(call.Arguments)
	}
	place := b.hold(b.place(receiver.Place), later, receiver.Span)
	others := b.operands(call.Arguments[1:])
	place = b.refound(place, later, receiver.Span)
	b.lent(&place, receiver.Type)
	borrowed := b.compute(receiver.Type, &mir.Borrow{Place: place, Implicit: true}, call.Span)
	return append([]mir.Operand{borrowed}, others...)
}

// changedCollection returns the borrow of the receiver, if the call is that of a built-in method that changes a collection.
func changedCollection(call *typed.Call) *typed.Borrow {
	if !call.Func.Library || call.Func.Kind != typed.Method {
		return nil
	}
	receiver, isBorrow := call.Arguments[0].(*typed.Borrow)
	if !isBorrow || !receiver.Type.Mutable || !typed.IsPlace(receiver.Place) || !receiver.Place.Info().Type.IsCollection() {
		return nil
	}
	return receiver
}
