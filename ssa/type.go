package ssa

import (
	"slices"
	"strconv"
)

// Type is the type of a value. Integers have no sign; operations do.
type Type uint8

// The types. Void is that of an instruction with no result, and Tuple of one with several.
const (
	Void Type = iota
	I1
	I8
	I16
	I32
	I64
	I128
	I256
	F32
	F64
	Ptr
	Tuple
)

var typeTable = [...]struct {
	name string
	bits int
}{
	Void: {"void", 0}, I1: {"i1", 1}, I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64},
	I128: {"i128", 128}, I256: {"i256", 256}, F32: {"f32", 32}, F64: {"f64", 64}, Ptr: {"ptr", 0}, Tuple: {"tuple", 0},
}

// String returns the type's name in the text form.
func (t Type) String() string {
	if t > Tuple {
		return "type" + strconv.Itoa(int(t))
	}
	return typeTable[t].name
}

// Bits returns the width of an integer or float type, and 0 for the others. See also Module.Bits.
func (t Type) Bits() int { return typeTable[t].bits }

// Size returns the bytes that a value takes in memory, on a machine with words of the given size.
func (t Type) Size(wordBytes int) int {
	if t == Ptr {
		return wordBytes
	}
	return (t.Bits() + 7) / 8
}

// IsInteger reports whether t is one of I1 to I256.
func (t Type) IsInteger() bool { return t >= I1 && t <= I256 }

// IsFloat reports whether t is F32 or F64.
func (t Type) IsFloat() bool { return t == F32 || t == F64 }

// IsValue reports whether an argument can have the type: it is neither Void nor Tuple.
func (t Type) IsValue() bool { return t >= I1 && t <= Ptr }

// Wrap cuts n to the width of an integer type, and returns it in the form of an OpConst's Aux.
// For other types it returns n.
func (t Type) Wrap(n int64) int64 {
	switch t {
	case I1:
		return n & 1
	case I8:
		return int64(int8(n))
	case I16:
		return int64(int16(n))
	case I32:
		return int64(int32(n))
	}
	return n
}

// IntegerType returns the integer type of a width, or Void if there is none.
func IntegerType(bits int) Type {
	for t := I1; t <= I256; t++ {
		if t.Bits() == bits {
			return t
		}
	}
	return Void
}

// Bits returns the width of a type, Ptr included.
func (m *Module) Bits(t Type) int {
	if t == Ptr {
		return 8 * m.WordBytes
	}
	return t.Bits()
}

// ResultType returns the type of a call: Void, that of the one result, or Tuple.
func (s *Signature) ResultType() Type {
	switch len(s.Results) {
	case 0:
		return Void
	case 1:
		return s.Results[0]
	}
	return Tuple
}

// Matches reports whether a function of one signature can be called as one of the other.
func (s *Signature) Matches(other *Signature) bool {
	return s.Convention == other.Convention && s.StackAlignment == other.StackAlignment && slices.Equal(s.Results, other.Results) &&
		slices.EqualFunc(s.Params, other.Params, func(a, b Param) bool { return a.Type == b.Type && a.Extra == b.Extra })
}

// Signature returns the types of the statement's inputs and outputs.
func (a *Assembly) Signature() Signature {
	signature := Signature{NoReturn: a.NoReturn}
	for _, input := range a.Inputs {
		signature.Params = append(signature.Params, Param{Type: input.Type})
	}
	for _, output := range a.Outputs {
		signature.Results = append(signature.Results, output.Type)
	}
	return signature
}
