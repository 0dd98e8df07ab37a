package cfg

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// place evaluates a place that is about to be accessed, or stores a value in a temporary.
func (b *builder) place(node typed.Node) mir.Place {
	place := b.path(node)
	if place.Static == nil && b.locals[place.Local].reserved > 0 {
		b.checkReserved(&place, node.Info().Span)
	}
	return place
}

func (b *builder) path(node typed.Node) mir.Place {
	switch n := node.(type) {
	case *typed.Variable:
		id := b.variable(n.Local)
		facts := &b.locals[id]
		if facts.rare != nil && facts.rare.standIn != nil {
			return *facts.rare.standIn
		}
		place := b.whole(id)
		place.Trusted = facts.unknown
		return place
	case *typed.Global:
		return mir.Place{Static: n.Static, Initial: n.Initial, Type: n.Type}
	case *typed.Environment:
		closure := b.whole(b.variable(b.fn.Params[0]))
		if closure.Type.Kind == types.Reference {
			return extend(closure, mir.Referent, 0, closure.Type.Element)
		}
		return closure
	case *typed.Field:
		if copied, isBits := b.readBits(n); isBits {
			return copied
		}
		return extend(b.path(n.Place), mir.Field, int64(n.Index), n.Type)
	case *typed.Referent:
		return extend(b.path(uncopied(n.Place)), mir.Referent, 0, n.Type)
	case *typed.Element:
		return b.element(n)
	default:
		return b.temporary(node)
	}
}

// uncopied looks through the copy of a reference that is only going to be followed.
func uncopied(node typed.Node) typed.Node {
	if read, ok := node.(*typed.Copy); ok && read.Type.IsReference() {
		return read.Place
	}
	return node
}

func extend(place mir.Place, kind mir.StepKind, index int64, t *types.Type) mir.Place {
	steps := make([]mir.Step, len(place.Steps)+1)
	steps[copy(steps, place.Steps)] = mir.Step{Kind: kind, Index: index, Type: t}
	place.Steps, place.Type = steps, t
	return place
}

// temporary stores a value until the end of the full expression.
func (b *builder) temporary(node typed.Node) mir.Place {
	s := b.start(b.newLocal(node.Info().Type))
	place := b.whole(s.local)
	b.evaluate(&place, node)
	b.register(s)
	return place
}

func (b *builder) checkReserved(place *mir.Place, span source.Span) {
	for _, move := range b.reserved {
		if move.Kind == mir.Move && move.Place.Overlaps(place) {
			name := b.body.Describe(&move.Place)
			b.errorf(diag.ReservedPlace, span, "`%s` cannot be used here, because an earlier operand moves it", name).
				NoteAt(move.Span, "`%s` is moved here, once all the operands are ready", name).
				Helpf("put what is needed of it in a variable first")
			move.Kind, move.Place.Trusted = mir.Copy, true // so that the move causes no second error
		}
	}
}

// changed notes that a place is assigned, moved or borrowed exclusively.
func (b *builder) changed(place *mir.Place) {
	if place.Static != nil {
		return
	}
	b.locals[place.Local].changes++
	if alias := b.body.Locals[place.Local].Alias; alias != nil {
		b.changed(alias)
	}
}

// taken notes that the program moves or discards a place, which is written as node.
func (b *builder) taken(place *mir.Place, node typed.Node) {
	if binding := b.guardedBinding(node); binding != nil {
		b.errorf(diag.MoveInGuard, node.Info().Span, "a guard cannot consume `%s`", binding.Name).
			Note("the binding takes its value only once the guard has passed").Helpf("borrow it here, and move it in the arm")
		*place = mir.Place{Local: b.newLocal(place.Type), Type: place.Type}
		return
	}
	if place.Static != nil {
		return
	}
	b.changed(place)
	b.locals[place.Local].vacated = true
	if local := b.body.Locals[place.Local].Source; local != nil && (local.Name != "" || int(place.Local) <= len(b.fn.Params)) {
		b.body.Settled = false
	}
}

// guardedBinding returns the root of a place if it is a binding that its guard may only look at.
func (b *builder) guardedBinding(node typed.Node) *typed.Local {
	for {
		switch n := node.(type) {
		case *typed.Field:
			node = n.Place
		case *typed.Variable:
			if rare := b.locals[b.variable(n.Local)].rare; rare != nil && rare.standIn != nil {
				return n.Local
			}
			return nil
		default:
			return nil
		}
	}
}

// lent notes that a place is borrowed, giving a value of type result.
func (b *builder) lent(place *mir.Place, result *types.Type) {
	if place.Static != nil {
		return
	}
	mayChange := mir.BorrowAccess(result) != mir.Shares
	if mayChange {
		b.changed(place)
	}
	facts := &b.locals[place.Local]
	if root := b.body.Locals[place.Local].Type; !root.IsReference() || len(place.Steps) == 0 && result.Carrier().Element == root {
		facts.borrowed = true
		facts.exposed = facts.exposed || mayChange
	}
}

// indirection returns how many steps lead to the last reference that a place goes through, or -1.
func (b *builder) indirection(place *mir.Place) int {
	for i := len(place.Steps) - 1; i >= 0; i-- {
		switch place.Steps[i].Kind {
		case mir.Referent:
			return i
		case mir.Element, mir.ElementAt:
			if b.prefix(place, i).Type.Is(types.Slice) {
				return i
			}
		default:
		}
	}
	return -1
}

func (b *builder) prefix(place *mir.Place, steps int) mir.Place {
	prefix := *place
	prefix.Steps = place.Steps[:steps:steps]
	switch {
	case steps > 0:
		prefix.Type = place.Steps[steps-1].Type
	case place.Static != nil:
		prefix.Type = place.Static.Type
	default:
		prefix.Type = b.body.Locals[place.Local].Type
	}
	return prefix
}

// hold makes sure that a place still means the same storage after code with the given effects.
func (b *builder) hold(place mir.Place, later effects, span source.Span) mir.Place {
	if later == 0 {
		return place
	}
	return b.holdAt(place, b.indirection(&place), later, span)
}

// holdElements is hold for the elements of an array or a slice.
func (b *builder) holdElements(place mir.Place, later effects, span source.Span) mir.Place {
	if later != 0 && place.Type.Is(types.Slice) {
		return b.holdAt(place, len(place.Steps), later, span)
	}
	return b.hold(place, later, span)
}

func (b *builder) holdAt(place mir.Place, steps int, later effects, span source.Span) mir.Place {
	if steps < 0 {
		return place
	}
	reference := b.prefix(&place, steps)
	if b.isFixed(&reference) || b.survives(&reference, later) {
		return place
	}
	snapshot := b.compute(reference.Type, &mir.Use{Operand: copyOf(reference, span)}, span).Place
	alias := reference
	b.body.Locals[snapshot.Local].Alias = &alias
	snapshot.Steps, snapshot.Type = place.Steps[steps:], place.Type
	return snapshot
}

// isFixed reports whether a place is a whole local that is never assigned again.
func (b *builder) isFixed(place *mir.Place) bool {
	if !place.IsWhole() {
		return false
	}
	local := b.body.Locals[place.Local].Source
	return local == nil || !local.Mutable && (local.Name != "" || b.fn.Kind == typed.Lambda && local == b.fn.Params[0])
}
