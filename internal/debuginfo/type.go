// Package debuginfo describes types, scopes and variables to a debugger, in the terms of no language.
// The IR carries the types, the code generator adds the scopes, and dwarfwrite writes both as DWARF.
package debuginfo

import (
	"fmt"
	"slices"
)

// Kind is a family of types. Its value is its word in the IR's text form.
type Kind string

// The kinds. Each comment names the fields of Type that the kind uses, besides its name and size.
const (
	Signed    Kind = "signed"
	Unsigned  Kind = "unsigned"
	Float     Kind = "float"
	Bool      Kind = "bool"
	Character Kind = "character"
	Opaque    Kind = "opaque"
	Alias     Kind = "alias"   // Of
	Pointer   Kind = "pointer" // Of, which may be none
	Array     Kind = "array"   // Of, Count
	Struct    Kind = "struct"  // Members, which may overlap
	Enum      Kind = "enum"    // Of, an integer; Members, with their Value
	Variants  Kind = "variants"
	Slice     Kind = "slice" // two Members: a pointer to the first element, and the number of elements
	Text      Kind = "text"  // the same, for UTF-8
)

var kinds = []Kind{Signed, Unsigned, Float, Bool, Character, Opaque, Alias, Pointer, Array, Struct, Enum, Variants, Slice, Text}

// TypeNumber is one more than an index into a table of types, or 0 for none.
type TypeNumber int32

// Type is a type. One of the kind Variants starts with a tag of the type Of, and holds the Fields
// of the member whose index that is.
type Type struct {
	Key         string // by which variables name it; unique, or empty
	Name        string
	Kind        Kind
	Size, Count int64
	Of          TypeNumber
	Members     []Member
}

// Member is a field, a value of an enum, or a variant.
type Member struct {
	Name            string // empty for the only field of a variant
	Type            TypeNumber
	Offset          int64
	BitOffset, Bits int64 // of a bit field, from the least significant bit at Offset
	Value           int64
	Fields          []Member
}

// Global is a variable in static storage, or at a fixed address.
type Global struct {
	Name    string
	Type    TypeNumber
	Symbol  string // empty if it lies at Address
	Address uint64
}

// Validate returns the first fault in a table of types and in the globals that use it.
func Validate(types []Type, globals []Global) error {
	exists := func(number TypeNumber) bool { return number > 0 && int(number) <= len(types) }
	isBadField := func(field Member) bool {
		return !exists(field.Type) || field.Offset < 0 || field.BitOffset < 0 || field.Bits < 0
	}
	for i, t := range types {
		valid := slices.Contains(kinds, t.Kind) && t.Size >= 0 && t.Count >= 0 && (t.Of == 0 || exists(t.Of))
		switch t.Kind {
		case Alias, Array, Enum, Variants:
			valid = valid && t.Of != 0 && !slices.ContainsFunc(t.Members, func(m Member) bool { return slices.ContainsFunc(m.Fields, isBadField) })
		default:
			valid = valid && !slices.ContainsFunc(t.Members, isBadField) && (t.Kind != Slice && t.Kind != Text || len(t.Members) == 2)
		}
		if !valid {
			return fmt.Errorf("type t%d has a bad kind, size, element or member", i+1)
		}
	}
	for _, global := range globals {
		if !exists(global.Type) {
			return fmt.Errorf("global %s has no such type", global.Name)
		}
	}
	return nil
}
