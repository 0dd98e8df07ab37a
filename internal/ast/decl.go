package ast

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// File is one parsed source file.
type File struct {
	Source       *source.File
	Target       *Attribute // the @target before `module`; #target arrives so too, without its "any" values
	Module       Name
	Imports      []Import
	Declarations []Decl
	Broken       []Name // names of declarations that were dropped for a syntax error
	Incomplete   bool   // some declaration or member was dropped, named or not
}

// Import is one import; those of a group share their attributes.
type Import struct {
	source.Span
	Attributes []Attribute
	Alias      Name
	Path       *String
}

// Attribute is @Name or @Name(Arguments).
type Attribute struct {
	source.Span
	Name         Name
	HasArguments bool
	Arguments    []Item
}

// Decl is a declaration in a module, an impl or an interface.
type Decl interface {
	Node
	decl()
}

// Body is a block that is parsed only when someone needs it.
type Body interface {
	Node
	// Parse returns the block, or nil if it has a syntax error. Only the first call does the
	// work and reports. It is safe for concurrent use.
	Parse(diagnostics *diag.List) *Block
	// Release lets the block's memory go. A later Parse makes a new tree, and reports nothing.
	Release()
}

// Signature is a parameter list with its result. Result is the error type of an `init`, or nil.
type Signature struct {
	Parameters []Parameter
	Result     Expr
	CVariadic  bool   // a bare `...` in a foreign signature
	Require    []Name // the words of a `require` clause
}

// Parameter is `Name: Type`, with `->` before it (Consuming) or `...` before its type (Variadic).
type Parameter struct {
	source.Span
	Name                Name
	Type                Expr
	Consuming, Variadic bool
}

// Generic is a type parameter, or a pack of them.
type Generic struct {
	Name        Name
	Pack        bool
	Constraints []Expr
}

// FuncKind tells functions from the two special members.
type FuncKind uint8

// The kinds of function. The Name of an `init` or a `free` is its keyword.
const (
	PlainFunc FuncKind = iota
	InitFunc
	FreeFunc
)

// Declarations. *Let is one too.
type (
	// Func is a function, a method, an `init`, a `free`, an interface's requirement or an extern.
	Func struct {
		source.Span
		Attributes              []Attribute
		Kind                    FuncKind
		Static, Unsafe, Mutable bool
		Extern                  *String
		Name                    Name
		Generics                []Generic
		Signature               Signature
		Body                    Body // nil for requirements and externs
	}
	// Property has at most one accessor of each kind.
	Property struct {
		source.Span
		Attributes     []Attribute
		Static         bool
		Name           Name
		Type           Expr
		Getter, Setter *Accessor
	}
	// TypeDecl declares a type; `enum E {}` and `type E enum {}` arrive alike.
	TypeDecl struct {
		source.Span
		Attributes []Attribute
		Extern     *String
		Name       Name
		Generics   []Generic
		Definition Definition
	}
	// Impl adds members to Target. A generic target `Slot[T]` arrives as Target `Slot` with Generics.
	Impl struct {
		source.Span
		Attributes []Attribute
		Extends    bool
		Target     Expr
		Generics   []Generic
		Implements []Expr
		Members    []Decl
	}
	// UnitDecl declares a unit.
	UnitDecl struct {
		source.Span
		Attributes     []Attribute
		Name, Category Name
		Carrier        Expr
	}
	// Metadata is `Key: Value` in the impl of a unit.
	Metadata struct {
		source.Span
		Item
	}
	// Event is `event Name[Type]` or `event Name using Using`.
	Event struct {
		source.Span
		Name, Using Name
		Type        Expr
	}
	// Hardware is `hardware Kind Name { Items }`.
	Hardware struct {
		source.Span
		Attributes []Attribute
		Kind, Name Name
		Items      []Item
	}
	// Test is `test "Title" Body`.
	Test struct {
		source.Span
		Attributes []Attribute
		Title      *String
		Body       Body
	}
	// CAlias is @cAlias(Items).
	CAlias struct {
		source.Span
		Items []Item
	}
)

// Accessor is `get`, `set Value` or `try set Value Error`. Body is nil in an interface.
type Accessor struct {
	source.Span
	Attributes []Attribute
	Keyword    Name
	Fallible   bool
	Value      Name
	Error      Expr
	Body       Body
}

// Definition is what a TypeDecl defines.
type Definition interface{ definition() }

// Definitions of types.
type (
	// NamedDef is a base type with contracts.
	NamedDef struct {
		Base      Expr
		Contracts []Contract
		Default   Expr
	}
	// StructDef is a struct. Layout holds `pack(n)` and `minAlign(n)`.
	StructDef struct {
		Layout []Item
		Fields []Field
		Opaque bool // an extern struct without braces
	}
	// UnionDef is a tagged union, or with Fields an extern one.
	UnionDef struct {
		Error    bool
		Variants []Variant
		Fields   []Field
	}
	// EnumDef is an enum; Base may be nil.
	EnumDef struct {
		Base    Expr
		Error   bool
		Members []EnumMember
	}
	// RegisterDef is a register. Hyphenated words arrive as one Name.
	RegisterDef struct {
		Width     Expr
		Modifiers []Name
		Fields    []Field
	}
	// InterfaceDef is an interface, whose members are *Func, *Property and *Event.
	InterfaceDef struct {
		Implements []Expr
		Members    []Decl
	}
)

// Contract is its word with its arguments: one *Range for `range`, the entries for `in`.
type Contract struct {
	source.Span
	Word      Name
	Arguments []Expr
}

// Field is a field of a struct, a variant or a register.
type Field struct {
	source.Span
	Name      Name
	Type      Expr
	BitWidth  Expr   // of a C bit-field
	Layout    []Item // minAlign(n), byteOffset(n)
	Modifiers []Name // a register field's access and shadow words
	Tag       *String
}

// Variant is a variant of a union, with a Payload, with Fields, or with neither.
type Variant struct {
	source.Span
	Name    Name
	Form    PayloadForm
	Payload Expr
	Fields  []Field
	Default bool
}

// EnumMember is a member of an enum; Value may be nil.
type EnumMember struct {
	Name    Name
	Default bool
	Value   Expr
}

func (*Let) decl()      {}
func (*Func) decl()     {}
func (*Property) decl() {}
func (*TypeDecl) decl() {}
func (*Impl) decl()     {}
func (*UnitDecl) decl() {}
func (*Metadata) decl() {}
func (*Event) decl()    {}
func (*Hardware) decl() {}
func (*Test) decl()     {}
func (*CAlias) decl()   {}

func (*NamedDef) definition()     {}
func (*StructDef) definition()    {}
func (*UnionDef) definition()     {}
func (*EnumDef) definition()      {}
func (*RegisterDef) definition()  {}
func (*InterfaceDef) definition() {}
