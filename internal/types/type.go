// Package types holds Sec's types. They are interned, so identical types are equal pointers.
package types

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/source"
)

// Kind is a family of types.
type Kind uint8

// The kinds. Each comment names the fields of Type and Shape that the kind uses.
const (
	Invalid Kind = iota // stands in after an error, and suppresses further ones
	Void
	Never
	Bool
	Integer // Bits, Signed
	Float   // Bits
	Char
	Rune
	Decimal    // Fields: coefficient, scale
	String     // Fields: data, size, block; a copy counts a block that is not null
	StringView // the same Fields, without the count
	Array      // Element, Length
	Slice      // Element, Mutable; two words: data, length
	Reference  // Element, Mutable
	RawPointer // Element
	View       // Element (an Interface), Mutable; two words: object, table
	Function   // Signature; four words: descriptor, captures
	Closure    // Signature, Fields (the captures): the type of one lambda expression
	Error      // a descriptor's address, then ErrorValueBytes of value
	Struct     // Fields
	Union      // Variants
	Enum       // Base, Members, OpenBits
	Named      // Base, Low, High
	Interface  // only behind a View
	Parameter  // a type parameter; only while a generic body is checked, never in a typed program
	Count      // Length; only as the last type argument of a collection
	Register   // Base, OpenBits, and Fields with their BitOffset and BitWidth
)

// ErrorValueBytes is the room for a concrete error inside an `error`.
const ErrorValueBytes = 64

// Type is a type. It is immutable but for the parts that are worked out on first use.
type Type struct {
	Kind    Kind
	Signed  bool
	Mutable bool
	Foreign bool // one of the fundamental `c::` types
	Bits    int
	Length  int64
	Element *Type
	// ID numbers the types of a Universe from 0, for side tables.
	ID int

	Signature *Signature
	Origin    *Origin // of a declared type
	Arguments []*Type // of a generic instance

	name     string
	depth    int
	terms    int
	generic  bool
	universe *Universe
	shape    *Shape
	traits   traits
	layout   *Layout
}

// Origin is the declaration that a type comes from.
type Origin struct {
	Name    string // with its enclosing type, if it is nested
	Module  string // the import path
	Span    source.Span
	Serial  int // tells apart origins of one name
	IsError bool
	NoCopy  bool
	HasFree bool
	// Interior says that a value can change through a shared reference.
	Interior bool
	// Collection is set for the core's collections, whose `free` destroys all that they own.
	Collection Collection
	Primitive  Primitive
	// Extern marks a C type, and Incomplete one of those without a body.
	Extern, Incomplete bool
	// Define works out the shape of one instance.
	Define func(*Type, *Shape)
}

// Shape is what a declared or composite type is made of.
type Shape struct {
	Fields   []Field
	Variants []Variant
	Members  []Member
	Base     *Type // of a named type; for an enum, the integer type that stores it
	OpenBits int   // N of a `bit[N]` enum or a `register[N]`, else 0
	IsText   bool  // a string enum, stored as an index

	// Low and High bound the values of a named integer type, as its contracts allow; either may be nil.
	Low, High *big.Int

	// Overlaid says that fields may share bytes, as in a C union (IsUnion) or among bit-fields.
	Overlaid, IsUnion bool

	Pack, MinAlign int64 // layout modifiers, or 0
}

// Field is a stored field.
type Field struct {
	Name     string
	Type     *Type
	Span     source.Span
	MinAlign int64
	Offset   int64 // from byteOffset, if HasOffset
	// HasOffset is set by `byteOffset`.
	HasOffset bool
	Flexible  bool // a C flexible array; its Type has no elements

	// A bit-field has the type Declared, and is some bits of the unsigned unit that Type and Offset describe.
	Declared            *Type
	BitOffset, BitWidth int
}

// Variant is a case of a union. The Payload is nil if there is none or it is void;
// that of a struct-like variant is a struct of its own.
type Variant struct {
	Name    string
	Payload *Type
	Form    ast.PayloadForm
	Span    source.Span
}

// Member is a member of an enum. Value is what is stored.
type Member struct {
	Name  string
	Value *big.Int
	Text  string
}

// Signature is the type of a callable.
type Signature struct {
	Capability ast.Capability
	Parameters []Param
	Result     *Type
}

// Param is a parameter of a Signature. The Type of a variadic one is the pack that carries its arguments.
type Param struct {
	Type                *Type
	Consuming, Variadic bool
}

// HasErrors reports whether a parameter or the result is of the invalid type.
func (s *Signature) HasErrors() bool {
	return s.Result.Kind == Invalid || slices.ContainsFunc(s.Parameters, func(param Param) bool { return param.Type.Kind == Invalid })
}

// CallKey is the same for all the callable types that a function can be a value of.
func (s *Signature) CallKey() string {
	all := []*Type{s.Result}
	for _, param := range s.Parameters {
		all = append(all, param.Type)
	}
	return Key(all)
}

// The variants of Option and Result, by index.
const (
	Some, None = 0, 1
	Ok, Err    = 0, 1
)

// Shape returns the parts of the type itself, not those of its carrier.
func (t *Type) Shape() *Shape {
	if t.shape == nil {
		t.shape = &Shape{}
		if t.Origin != nil && t.Origin.Define != nil {
			t.Origin.Define(t, t.shape)
		}
	}
	return t.shape
}

// Carrier returns the first type down the chain of named types that is not one.
func (t *Type) Carrier() *Type {
	for t.Kind == Named {
		base := t.Shape().Base
		if base == nil {
			return t.universe.Invalid
		}
		t = base
	}
	return t
}

// Fields returns the stored fields of the carrier.
func (t *Type) Fields() []Field { return t.Carrier().Shape().Fields }

// Variants returns the variants of the carrier.
func (t *Type) Variants() []Variant { return t.Carrier().Shape().Variants }

// DistinctMembers returns the members of an enum, without those that repeat an earlier one's value.
func (t *Type) DistinctMembers() []Member {
	var members []Member
	seen := map[string]bool{}
	for _, member := range t.Carrier().Shape().Members {
		if key := member.Value.String(); !seen[key] {
			seen[key] = true
			members = append(members, member)
		}
	}
	return members
}

// MentionsParameter reports whether a type parameter occurs anywhere in the type's spelling.
func (t *Type) MentionsParameter() bool { return t.generic }

// Depth returns how deeply type arguments nest in the type's spelling.
func (t *Type) Depth() int { return t.depth }

// Terms returns how many types the type's spelling names, itself included, up to a million. That can
// double with each level of nesting, so a walk of an inferred type must not visit them all.
func (t *Type) Terms() int { return t.terms }

// Is reports whether the carrier is of the given kind.
func (t *Type) Is(kind Kind) bool { return t.Carrier().Kind == kind }

// HasFree reports whether the type itself declares a `free`.
func (t *Type) HasFree() bool { return t.Origin != nil && t.Origin.HasFree }
