package cfg

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// A cancelled execution unwinds by ordinary returns. The scheduler sets a flag, and after each call
// that can set it the caller tests it and leaves. Cleanup code cannot leave, so it shields such calls.

// Cancellation is how the functions of a concurrent program unwind.
type Cancellation struct {
	IsUnwinding, Shield, Unshield *typed.Func
	// Reaches reports whether a call can arrive at a point of cancellation.
	Reaches func(call mir.Value) bool
	// Shields reports whether a function's callers cannot unwind.
	Shields func(*typed.Func) bool
}

// perform assigns a value, which may be a call that is cancelled.
func (b *builder) perform(place mir.Place, value mir.Value, span source.Span) {
	b.performThen(place, value, span, func() {})
}

// performThen is perform, with what follows the call even if that is cancelled.
func (b *builder) performThen(place mir.Place, value mir.Value, span source.Span, then func()) {
	switch c := b.cancellation; {
	case c == nil || !c.Reaches(value):
		b.assign(place, value, span)
		then()
	case b.cleanup.IsValid() || c.Shields(b.fn):
		b.assign(b.nothing(), &mir.Call{Func: c.Shield}, span)
		b.assign(place, value, span)
		then()
		b.assign(b.nothing(), &mir.Call{Func: c.Unshield}, span)
	case !b.fn.Unwinds:
		b.assign(place, value, span)
		then()
	case place.Type.NeedsCleanup(): // what a cancelled call leaves is no value, so nothing may own it
		result := b.whole(b.newLocal(place.Type))
		b.assign(result, value, span)
		then()
		b.leaveIfUnwinding(span)
		b.set(place, moveOf(result, span))
	default:
		b.assign(place, value, span)
		then()
		b.leaveIfUnwinding(span)
	}
}

func (b *builder) leaveIfUnwinding(span source.Span) {
	b.when(b.compute(b.universe.Bool, &mir.Call{Func: b.cancellation.IsUnwinding}, span), func() { b.unwind(span) }, nil)
}

func (b *builder) unwind(span source.Span) {
	if result := b.whole(mir.Result); hasValue(result.Type) {
		b.assign(result, &mir.Zero{}, span)
	}
	b.excuse(false)
	b.leave(&b.exit)
}

// excuse marks an exit that may leave handles unresolved.
func (b *builder) excuse(onlyTemporaries bool) {
	if b.cancellation != nil {
		b.emitUnsettled(&mir.Excuse{OnlyTemporaries: onlyTemporaries})
	}
}
