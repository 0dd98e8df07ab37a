package types

import (
	"iter"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
)

// traits are the properties that a type has if any of its parts has them.
type traits uint16

const (
	traitsKnown traits = 1 << iota
	moveOnly
	nonTrivial
	runsOwnFree
	counted
	needsCleanup
	holdsReference
	holdsMutableReference
	incomparable
	opaque
	interiorMutable
)

// IsCopyable reports whether using a place of the type as a value copies it.
func (t *Type) IsCopyable() bool { return !t.has(moveOnly) }

// IsTrivial reports whether destroying a value runs no `free`, as the static rules see it.
func (t *Type) IsTrivial() bool { return !t.has(nonTrivial) }

// RunsOwnFree reports whether destroying a value runs a `free` other than those of collections.
func (t *Type) RunsOwnFree() bool { return t.has(runsOwnFree) }

// IsCounted reports whether a copy does more than copy bytes: it holds strings, callables or an `error`.
func (t *Type) IsCounted() bool { return t.has(counted) }

// NeedsCleanup reports whether destroying a value takes any code.
func (t *Type) NeedsCleanup() bool { return t.has(needsCleanup) }

// HoldsReference reports whether a value can carry a loan.
func (t *Type) HoldsReference() bool { return t.has(holdsReference) }

// HoldsMutableReference reports whether a value can carry an exclusive loan.
func (t *Type) HoldsMutableReference() bool { return t.has(holdsMutableReference) }

// HasEquality reports whether the type has `==`.
func (t *Type) HasEquality() bool { return !t.has(incomparable) }

// IsOpaque reports whether a value holds a type parameter, so that its size is unknown.
func (t *Type) IsOpaque() bool { return t.has(opaque) }

// IsInteriorMutable reports whether the bytes of a value can change while it is only shared.
func (t *Type) IsInteriorMutable() bool { return t.has(interiorMutable) }

// IsReference reports whether the type is a reference, a slice or a view.
func (t *Type) IsReference() bool { return t.Kind == Reference || t.Kind == Slice || t.Kind == View }

func (t *Type) has(trait traits) bool { return t.allTraits()&trait != 0 }

func (t *Type) allTraits() traits {
	if t.traits == 0 {
		t.traits = traitsKnown // ends the walk of a type that wrongly contains itself
		all := t.ownTraits()
		for _, part := range t.Parts() {
			all |= part.allTraits()
		}
		if t.Origin != nil && t.Origin.Collection != NoCollection {
			all = all&^counted | t.ownedTraits()
		}
		t.traits |= all
	}
	return t.traits
}

func (t *Type) ownTraits() traits {
	var own traits
	switch t.Kind {
	case String:
		own = counted | needsCleanup
	case StringView:
		own = holdsReference
	case Error:
		own = counted | needsCleanup | incomparable
	case Reference:
		own = holdsReference
	case Slice, View:
		own = holdsReference | incomparable
	case Function:
		own = counted | needsCleanup | holdsReference | incomparable
	case Closure, Interface:
		own = incomparable
	case Parameter:
		own = incomparable | opaque
	default:
	}
	if t.Mutable {
		own |= moveOnly | holdsMutableReference
	}
	if t.Signature != nil {
		capability := t.Signature.Capability
		if capability == ast.ConsumingCall || capability == ast.MutableCall && t.Kind == Function {
			own |= moveOnly
		}
		if capability != ast.SharedCall && t.Kind == Function {
			own |= holdsMutableReference
		}
	}
	if t.Kind == Struct && t.Shape().Overlaid {
		own |= incomparable
	}
	if t.Origin != nil && t.Origin.NoCopy {
		own |= moveOnly
	}
	if t.Origin != nil && t.Origin.Interior {
		own |= interiorMutable | incomparable
	}
	if t.Primitive() == Handle {
		own |= holdsReference | holdsMutableReference
	}
	if t.HasFree() {
		own |= moveOnly | nonTrivial | needsCleanup
		if t.Kind == Struct {
			own |= incomparable
		}
		if t.Origin.Collection == NoCollection {
			own |= runsOwnFree
		}
	}
	return own
}

// Parts returns the types that a value of t contains by value.
func (t *Type) Parts() []*Type {
	var parts []*Type
	switch t.Kind {
	case Array:
		parts = append(parts, t.Element)
	case Named:
		if base := t.Shape().Base; base != nil {
			parts = append(parts, base)
		}
	case Struct, Closure:
		for _, field := range t.Shape().Fields {
			parts = append(parts, field.Type)
		}
	case Union:
		for _, variant := range t.Shape().Variants {
			if variant.Payload != nil {
				parts = append(parts, variant.Payload)
			}
		}
	default:
	}
	return parts
}

// Reach lists t and, once each, all the types to which next leads from it. Parts come after their whole, in order.
func (t *Type) Reach(next func(*Type) []*Type) iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		seen := map[*Type]bool{}
		for pending := []*Type{t}; len(pending) > 0; {
			last := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if seen[last] {
				continue
			}
			seen[last] = true
			if !yield(last) {
				return
			}
			for _, part := range slices.Backward(next(last)) {
				pending = append(pending, part)
			}
		}
	}
}

// FindPart returns the first type that passes a test, among t and all that it contains by value, or nil.
func (t *Type) FindPart(passes func(*Type) bool) *Type {
	for part := range t.Reach((*Type).Parts) {
		if passes(part) {
			return part
		}
	}
	return nil
}
