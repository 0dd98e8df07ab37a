package cfg

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// construction is the state of an `init`. Its result is `self`, so if a `defer` names that, a
// successful return only sets a flag, and the result is made once the blocks have run.
type construction struct {
	self       mir.LocalID
	assigned   []int // the fields, in the order of their assignments
	isNamed    bool  // by a `defer`
	isConsumed bool  // in part, by a `defer`
	succeeded  mir.LocalID
	variant    *typed.Variant // that wraps the result, if one does
}

func (b *builder) isUnderConstruction(place *mir.Place) bool {
	return place.Static == nil && place.Local == b.construction.self && place.Local != 0
}

// noteDeferred notes what a `defer` names and consumes of `self`.
func (b *builder) noteDeferred(named, moved []mir.Mention) {
	c := &b.construction
	isSelf := func(m mir.Mention) bool { return b.isUnderConstruction(&m.Place) }
	c.isNamed = c.isNamed || slices.ContainsFunc(named, isSelf)
	c.isConsumed = c.isConsumed || slices.ContainsFunc(moved, isSelf)
}

// succeedLater reports whether a returned value is `self`, and has to wait for a `defer`.
func (b *builder) succeedLater(value typed.Node) bool {
	c := &b.construction
	if !c.isNamed || c.isConsumed {
		return false
	}
	variant, isWrapped := value.(*typed.Variant)
	if isWrapped {
		value = variant.Payload
	}
	move, isMove := value.(*typed.Move)
	if !isMove {
		return false
	}
	if self, ok := move.Place.(*typed.Variable); !ok || !self.Local.UnderConstruction {
		return false
	}
	if c.succeeded == 0 {
		c.succeeded, c.variant = b.newHidden(b.universe.Bool), variant
		b.locals[c.self].borrowed = true // so that its entry is never passed over
	}
	b.emit(&mir.Mention{Span: move.Span, Place: b.whole(c.self)})
	b.set(b.whole(c.succeeded), small(b.universe.Bool, 1))
	return true
}

// endConstruction makes the result that a return has put off, or else runs abandon.
func (b *builder) endConstruction(span source.Span, abandon func()) {
	c := &b.construction
	b.when(copyOf(b.whole(c.succeeded), span), func() {
		self := moveOf(b.whole(c.self), span)
		self.Place.Trusted = true
		if c.variant == nil {
			b.set(b.whole(mir.Result), self)
		} else {
			b.assign(b.whole(mir.Result), &mir.Variant{Index: c.variant.Index, Payload: &self}, span)
		}
	}, abandon)
}

// abandon destroys the fields of `self`, in the reverse order of their first assignments.
func (b *builder) abandon(place mir.Place, span source.Span) {
	count := len(place.Type.Fields())
	order, listed := make([]int, 0, count), make([]bool, count)
	for _, field := range b.construction.assigned {
		if field < count && !listed[field] {
			order, listed[field] = append(order, field), true
		}
	}
	for field := range count {
		if !listed[field] {
			order = append(order, field)
		}
	}
	slices.Reverse(order)
	b.emitUnsettled(&mir.Abandon{Span: span, Local: place.Local, Fields: order})
}
