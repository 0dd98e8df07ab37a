package mir

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// Statement is a step of a block. A body that has passed the ownership analysis holds only
// the statements and values of this file.
type Statement interface{ statement() }

// Check is a run-time test. Its operands are scalars, and a panic is reported at the start of Span.
type Check struct {
	Kind      CheckKind
	Operator  ast.Operator
	Arguments []Operand
	Low, High *big.Int
	Span      source.Span
	Failure   *typed.Failure // never nil
}

// Statements.
type (
	// Assign stores Value in Place, which holds nothing that needs cleanup. Place.Type is the
	// value's type; if that is void or never, nothing is stored.
	Assign struct {
		Span  source.Span
		Place Place
		Value Value
	}
	// Require panics unless the check passes. A Fits check directly precedes its Binary.
	Require struct{ Check Check }
	// Assume tells the prover that Left Operator Right holds, as exact numbers. It has no code.
	Assume struct {
		Operator    ast.Operator
		Left, Right Operand
	}
	// Iterate starts a run of a loop's body, for a profile to count. Otherwise it has no code.
	Iterate struct{ Span source.Span }
	// Drop destroys the whole value in Place. After the ownership analysis the value is certain to be there.
	Drop struct {
		Span  source.Span
		Place Place
	}
	// Live starts the storage of a local, and Dead ends it. A local with neither lasts for the call.
	Live struct{ Local LocalID }
	// Dead ends the storage of a local.
	Dead struct {
		Span  source.Span
		Local LocalID
	}
	// Asm runs inline assembly.
	Asm struct {
		Span     source.Span
		Assembly *typed.Assembly
		Inputs   []Operand
		Outputs  []LocalID
	}
)

// Value is the right side of an Assign. Those named like a typed node mean the same, without its checks.
type Value interface{ value() }

// Values.
type (
	// Use is an operand, perhaps of another type with the same representation.
	Use struct{ Operand Operand }
	// Zero is all zero bytes.
	Zero struct{}
	// Borrow is as typed.Borrow.
	Borrow struct {
		Place    Place
		Implicit bool
	}
	// Subslice borrows the elements from Low up to High, both uint, of the array or slice in Place.
	Subslice struct {
		Place     Place
		Low, High Operand
	}
	// Length is the length of the slice in Place.
	Length struct{ Place Place }
	// Tag is the index of the variant in Place, as a uint32.
	Tag struct{ Place Place }
	// HoldsError is a bool: whether the `error` in Place holds a value of the step's type.
	HoldsError struct {
		Place Place
		Step  Step
	}
	// Unary wraps.
	Unary struct {
		Operator ast.Operator
		Operand  Operand
	}
	// Binary wraps, and is never And or Or. Exact says that the result is known not to wrap.
	Binary struct {
		Operator    ast.Operator
		Left, Right Operand
		Exact       bool
	}
	// Intrinsic is as typed.Intrinsic.
	Intrinsic struct {
		Operation typed.Operation
		Arguments []Operand
		Access    *typed.Access
	}
	// Call calls a function, which owns and destroys its arguments.
	Call struct {
		Func      *typed.Func
		Arguments []Operand
	}
	// CallValue is as typed.CallValue.
	CallValue struct {
		Callee    Operand
		Arguments []Operand
	}
	// CallView is as typed.CallView.
	CallView struct {
		View      Operand
		Slot      int
		Arguments []Operand
	}
	// Aggregate is all the fields, or all the elements, in their stored order.
	Aggregate struct{ Parts []Operand }
	// Variant builds a union; Payload may be nil.
	Variant struct {
		Index   int
		Payload *Operand
	}
	// Repeat is as typed.Repeat.
	Repeat struct{ Element Operand }
	// Callable is as typed.Callable.
	Callable struct {
		Func        *typed.Func
		Closure     *Operand
		IsOnlyNamed bool
		// InFrame is set by the borrow check if the value, and every copy of it, ends before the
		// function returns or makes it again. Captures that are not inline then need no heap.
		InFrame bool
	}
	// MakeView is as typed.MakeView.
	MakeView struct {
		Object Operand
		Table  *typed.Table
	}
	// Upcast is as typed.Upcast.
	Upcast struct {
		View          Operand
		Parent, Slots int
	}
	// StackAllocate is a RawPointer to fresh stack for one element, which lasts until the function returns.
	StackAllocate struct{}
)

func (*Assign) statement()  {}
func (*Require) statement() {}
func (*Assume) statement()  {}
func (*Iterate) statement() {}
func (*Drop) statement()    {}
func (*Live) statement()    {}
func (*Dead) statement()    {}
func (*Asm) statement()     {}

func (*Use) value()           {}
func (*Zero) value()          {}
func (*Borrow) value()        {}
func (*Subslice) value()      {}
func (*Length) value()        {}
func (*Tag) value()           {}
func (*HoldsError) value()    {}
func (*Unary) value()         {}
func (*Binary) value()        {}
func (*Intrinsic) value()     {}
func (*Call) value()          {}
func (*CallValue) value()     {}
func (*CallView) value()      {}
func (*Aggregate) value()     {}
func (*Variant) value()       {}
func (*Repeat) value()        {}
func (*Callable) value()      {}
func (*MakeView) value()      {}
func (*Upcast) value()        {}
func (*StackAllocate) value() {}

// Polls reports whether a call is that of a `select` with a `default`, which never waits.
func (c *Call) Polls() bool {
	return c.Func.Role == typed.Selects && c.Arguments[1].Kind == Constant && !c.Arguments[1].Value.IsZero()
}
