// Package ast is the syntax tree of Sec. Types are expressions here, because only name
// resolution can tell `a[n]` the element from `a[n]` the array type.
package ast

import (
	"math/big"

	"github.com/secc-lang/secc/internal/source"
)

// Node is anything with a place in the source. Every node embeds its whole span.
type Node interface{ Extent() source.Span }

// Expr is an expression or a type.
type Expr interface {
	Node
	expr()
}

// Name is an identifier, or "_" where the grammar allows one. Text is empty if it was left out.
type Name struct {
	source.Span
	Text string
}

// Capability is the prefix of a function type. A greater one is stricter.
type Capability uint8

// The capabilities: `fn`, `mut fn` and `-> fn`.
const (
	SharedCall Capability = iota
	MutableCall
	ConsumingCall
)

// Expressions and types.
type (
	// Number is a numeric literal, whose exact value is Digits * 10^Exponent.
	Number struct {
		source.Span
		Digits   *big.Int
		Exponent int64 // saturates at ±2^40
		Real     bool  // written with a point or an exponent
		Suffix   byte  // 0, or one of "iugmtr"
	}
	// Character is a literal such as 'a'.
	Character struct {
		source.Span
		Value rune
	}
	// String is a plain or raw string literal, with escapes and line ends resolved.
	String struct {
		source.Span
		Value string
	}
	// Interpolation is $"...". Its text runs are *String parts; the other parts are holes.
	Interpolation struct {
		source.Span
		Parts []Expr
	}
	// Bool is `true` or `false`.
	Bool struct {
		source.Span
		Value bool
	}
	// Null is `null`.
	Null struct{ source.Span }
	// Self is `self`.
	Self struct{ source.Span }
	// Blank is `_` as an argument.
	Blank struct{ source.Span }
	// CName is c::a::b; Parts leaves out the leading c.
	CName struct {
		source.Span
		Parts []Name
	}
	// Unit is <m/s^2>, multiplied out, after Operand if there is one: `9<m>`, `float32<m>`.
	Unit struct {
		source.Span
		Operand Expr
		Factors []UnitFactor
	}
	// Paren is (Operand).
	Paren struct {
		source.Span
		Operand Expr
	}
	// Unary is a prefix operator. With Ref or RefMut it is also a reference type.
	Unary struct {
		source.Span
		Operator Operator
		Operand  Expr
	}
	// Binary is an infix operator. After In and NotIn, Right may be a *Range.
	Binary struct {
		source.Span
		Operator    Operator
		OperatorAt  source.Span
		Left, Right Expr
	}
	// Is tests a state. `null`, `available` and `empty` have pattern kinds of their own.
	Is struct {
		source.Span
		Subject Expr
		Negated bool
		State   *Pattern
	}
	// Range is Low..High or Low..<High; either bound may be nil.
	Range struct {
		source.Span
		Low, High Expr
		Exclusive bool
	}
	// Spread is Operand... in a list.
	Spread struct {
		source.Span
		Operand Expr
	}
	// Member is Operand.Name.
	Member struct {
		source.Span
		Operand Expr
		Name    Name
	}
	// Call is a call, a conversion or a variant's construction.
	Call struct {
		source.Span
		Callee    Expr
		Arguments []Expr
	}
	// Brackets is an index, a slice, an array type or a list of type arguments.
	Brackets struct {
		source.Span
		Operand   Expr
		Arguments []Expr
	}
	// Init is Type { Items }. Type is nil when it is the value of an item.
	Init struct {
		source.Span
		Type  Expr
		Items []Item
	}
	// Array is [Elements].
	Array struct {
		source.Span
		Elements []Expr
	}
	// New is `new Type(Arguments)`.
	New struct {
		source.Span
		Type      Expr
		Arguments []Expr
	}
	// Lambda is a function literal. Its body is parsed with the body around it.
	Lambda struct {
		source.Span
		Captures  []Binder
		Signature Signature
		Body      *Block
	}
	// Match is a `match`; its span starts at the keyword.
	Match struct {
		source.Span
		Subject Expr
		Arms    []Arm
	}
	// Try is a `try` expression; its span starts at the keyword.
	Try struct {
		source.Span
		Operand  Expr
		Handlers []Arm
	}
	// Spawn starts Call or Body. Kind is "task", "thread", "process" or empty.
	Spawn struct {
		source.Span
		Kind          Name
		Configuration Expr
		Call          Expr
		Body          *Block
	}
	// CompilerCall is @a.b(Arguments).
	CompilerCall struct {
		source.Span
		Path      []Name
		Arguments []Expr
	}
	// FuncType is a function type. Its parameters have no names.
	FuncType struct {
		source.Span
		Capability Capability
		Foreign    bool // c::fn
		Signature  Signature
	}
)

// UnitFactor is one named unit with its exponent.
type UnitFactor struct {
	Path     []Name
	Exponent int
}

// Item is `Name: Value`, or just Value.
type Item struct {
	Name  Name
	Value Expr
}

func (*Name) expr()          {}
func (*Number) expr()        {}
func (*Character) expr()     {}
func (*String) expr()        {}
func (*Interpolation) expr() {}
func (*Bool) expr()          {}
func (*Null) expr()          {}
func (*Self) expr()          {}
func (*Blank) expr()         {}
func (*CName) expr()         {}
func (*Unit) expr()          {}
func (*Paren) expr()         {}
func (*Unary) expr()         {}
func (*Binary) expr()        {}
func (*Is) expr()            {}
func (*Range) expr()         {}
func (*Spread) expr()        {}
func (*Member) expr()        {}
func (*Call) expr()          {}
func (*Brackets) expr()      {}
func (*Init) expr()          {}
func (*Array) expr()         {}
func (*New) expr()           {}
func (*Lambda) expr()        {}
func (*Match) expr()         {}
func (*Try) expr()           {}
func (*Spawn) expr()         {}
func (*CompilerCall) expr()  {}
func (*FuncType) expr()      {}
