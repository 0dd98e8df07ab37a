package cfg

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
)

// A frost forbids changes to a place for a stretch of code. It leaves no trace unless that code
// changes something under the same root.
type frost struct {
	value   mir.Freeze
	span    source.Span
	start   gap
	changes int32
	token   mir.LocalID
}

func (b *builder) freeze(place mir.Place, span source.Span, isGuard bool) frost {
	f := frost{value: mir.Freeze{Place: place, Guard: isGuard}, span: span, start: b.leaveGap()}
	if place.Static == nil {
		f.changes = b.locals[place.Local].changes
	}
	return f
}

// stillFrozen makes a frost last to the current point.
func (b *builder) stillFrozen(f *frost) {
	place := &f.value.Place
	if place.Static != nil && !place.Static.Mutable && b.indirection(place) < 0 || place.Static == nil && b.locals[place.Local].changes == f.changes {
		return
	}
	if f.token == 0 {
		f.token = b.newLocal(b.universe.Void)
		value := f.value
		b.fill(f.start, &mir.Assign{Span: f.span, Place: b.whole(f.token), Value: &value})
		b.body.Settled = false
	}
	b.emit(&mir.Mention{Span: f.span, Place: b.whole(f.token)})
}
