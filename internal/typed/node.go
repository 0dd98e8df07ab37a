package typed

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// Node is a place, a value or a statement. A statement has the type void. A node of type never
// does not complete, and may stand for a value of any type. Parts are evaluated in the order of
// their fields. Wherever a kind of type is called for, a named type over it will do.
type Node interface{ Info() *Base }

// Base is what all nodes have. A panic is reported at the start of Span, unless the node has an At.
type Base struct {
	Span source.Span
	Type *types.Type
}

// Info returns the node's Base.
func (b *Base) Info() *Base { return b }

// Places. Where a field called Place holds a value instead, that value is first stored in a
// temporary. A place is never used as a value: Copy or Move reads it.
type (
	// Variable is a local.
	Variable struct {
		Base
		Local *Local
	}
	// Global is a static. With Initial set it is a read-only copy of the static's first value.
	Global struct {
		Base
		Static  *Static
		Initial bool
	}
	// Environment is the closure of the enclosing lambda: Params[0], or what that refers to.
	Environment struct{ Base }
	// Field is a stored field, or some bits of a register.
	Field struct {
		Base
		Place Node
		Index int
	}
	// Element is an element of an array, a slice or a collection. Index is of any integer type;
	// or it is a reference to a key, from which Locate, given a reference to Place too, finds the position.
	Element struct {
		Base
		Place, Index Node
		Locate       *Func
		At           source.Span
		Failure      *Failure
	}
	// Referent is what the reference or raw pointer in Place points at. It does not consume that.
	Referent struct {
		Base
		Place Node
	}
)

// IsPlace reports whether a node is one of the places.
func IsPlace(node Node) bool {
	switch node.(type) {
	case *Variable, *Global, *Environment, *Field, *Element, *Referent:
		return true
	}
	return false
}

// Values.
type (
	// Invalid stands for an expression with an error. Its Parts are still evaluated, for their effects on flow.
	Invalid struct {
		Base
		Parts []Node
	}
	// Constant is a scalar, a string or a null pointer.
	Constant struct {
		Base
		Value
	}
	// Zero is the value whose bytes are all zero.
	Zero struct{ Base }
	// Copy duplicates a copyable place.
	Copy struct {
		Base
		Place Node
	}
	// Move takes the value out of a place. The checker has ruled out places that can never be
	// moved from, except for fields of `self` and captures.
	Move struct {
		Base
		Place Node
	}
	// Borrow makes a value of its Type, which says whether it is exclusive:
	//   - a Reference or a RawPointer: the address of Place;
	//   - a Slice: all of the array or collection in Place, or a reborrow of the slice in Place;
	//   - a View: a reborrow of the view in Place;
	//   - a StringView: the text of the string in Place.
	// Implicit marks a receiver or an argument without `ref`, which counts as shared until the call.
	Borrow struct {
		Base
		Place    Node
		Implicit bool
	}
	// Subslice borrows a part of the array, slice or collection in Place. Low and High, of any integer types,
	// may be nil. Failures are those of a negative or huge endpoint, start after end, and out of bounds.
	Subslice struct {
		Base
		Place, Low, High Node
		Inclusive        bool
		At               source.Span
		Failures         [3]*Failure
	}
	// Length is the length of the slice or collection in Place.
	Length struct {
		Base
		Place Node
	}
	// Unary is Subtract, Not or Complement.
	Unary struct {
		Base
		Operator ast.Operator
		Operand  Node
		Overflow *Failure
	}
	// Binary is arithmetic on numbers (but no float Remainder), a comparison of scalars, references
	// or pointers, or a short-circuit And or Or. Both sides have one type, except in a shift.
	// Integer arithmetic is checked: Operand is the failure of a zero divisor or a bad count.
	Binary struct {
		Base
		Operator          ast.Operator
		Left, Right       Node
		At                source.Span
		Operand, Overflow *Failure
	}
	// Retype gives a value another type with the same representation.
	Retype struct {
		Base
		Operand Node
	}
	// Intrinsic is an operation that has no checks.
	Intrinsic struct {
		Base
		Operation Operation
		Arguments []Node
		Access    *Access // if it is an operation on a hardware register
	}
	// Call calls a function directly.
	Call struct {
		Base
		Func      *Func
		Arguments []Node
	}
	// CallValue calls the value of a written callable type. Callee is a Reference to it, or for a
	// consuming call the value itself.
	CallValue struct {
		Base
		Callee    Node
		Arguments []Node
	}
	// CallView calls a slot of the View's table.
	CallView struct {
		Base
		View      Node
		Slot      int
		Arguments []Node
	}
	// Struct builds a value from all its fields: a struct, a closure, or one of the built-in types that have fields.
	Struct struct {
		Base
		Fields []FieldValue
	}
	// Variant builds a union; Payload may be nil.
	Variant struct {
		Base
		Index   int
		Payload Node
	}
	// Array builds an array from all its elements.
	Array struct {
		Base
		Elements []Node
	}
	// Repeat builds an array whose elements all are Element, evaluated once. Unless that is
	// copyable it is a default value, whose bytes can be repeated.
	Repeat struct {
		Base
		Element Node
	}
	// Callable makes a value of a written callable type from a function, or from a Lambda and its Closure.
	// If its Type is a `c::fn`, it is the address of an entry through which C can call Func.
	Callable struct {
		Base
		Func    *Func
		Closure Node
		// IsOnlyNamed says that an immutable variable with no written type takes it, and so is called directly.
		IsOnlyNamed bool
	}
	// MakeView makes a View from a Reference.
	MakeView struct {
		Base
		Object Node
		Table  *Table
	}
	// Upcast makes a View from another, with entry Parent of its table's Parents. Slots is the
	// number of methods in that table.
	Upcast struct {
		Base
		View          Node
		Parent, Slots int
	}
	// Test is a bool: whether Place matches a pattern that has no bindings.
	Test struct {
		Base
		Place   Node
		Pattern Pattern
	}
	// Available is a bool: whether a movable place still owns all of its value.
	Available struct {
		Base
		Place Node
	}
	// Sequence runs Steps and gives Value, if there is one. It opens no scope: its variables are
	// temporaries of the full expression around it.
	Sequence struct {
		Base
		Steps []Node
		Value Node
	}
	// Try gives Body, unless that reaches a Throw; then Caught holds the failure, and Handler gives
	// the value. If Type is void, both values are dropped. Caught is nil if the failure carries nothing.
	Try struct {
		Base
		Body    Node
		Caught  *Local
		Handler Node
	}
	// Throw abandons the Body of its Try with Value, which is nil if Caught is.
	Throw struct {
		Base
		Try   *Try
		Value Node
	}
	// Match runs the first arm that fits Place. If Type is void, the arms' values are dropped.
	// Missing lists what no arm covers; it is empty unless Place is a Variable, and the flow
	// analysis reports at Keyword those that the variable can hold, and an uncovered `empty`.
	Match struct {
		Base
		Keyword source.Span
		Place   Node
		Arms    []Arm
		Missing []Uncovered
	}
)

// FieldValue gives one field of a Struct.
type FieldValue struct {
	Index int
	Value Node
}
