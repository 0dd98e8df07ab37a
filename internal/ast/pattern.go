package ast

import "github.com/secc-lang/secc/internal/source"

// BindMode says how a binder takes its value.
type BindMode uint8

// The binding modes: `x`, `mut x`, `ref x`, `ref mut x` and, in a capture list, `<-x`.
const (
	BindValue BindMode = iota
	BindMutable
	BindRef
	BindRefMut
	BindMove
)

// Binder is a loop variable, a capture or a name in a pattern. Its Name may be "_".
type Binder struct {
	source.Span
	Mode BindMode
	Name Name
}

// PatternKind tells the forms of Pattern apart.
type PatternKind uint8

// The kinds of pattern. Null and available occur only after `is`.
const (
	VariantPattern PatternKind = iota
	WildcardPattern
	EmptyPattern
	NullPattern
	AvailablePattern
)

// PayloadForm is the bracket after a variant's name in a pattern.
type PayloadForm uint8

// The payload forms: none, `( )` and `{ }`.
const (
	NoPayload PayloadForm = iota
	ParenPayload
	FieldsPayload
)

// Pattern is the left side of an arm, or the state after `is`.
type Pattern struct {
	source.Span
	Kind   PatternKind
	Path   []Name // the variant's name, last, after its qualifiers; `.Bad` has just the one
	Form   PayloadForm
	Binder *Binder        // inside ParenPayload, unless it is `()` or Inner is set
	Fields []FieldPattern // inside FieldsPayload
	Inner  *Pattern       // the error variant in Err(Kind.Bad) and Err(.Bad)
}

// FieldPattern binds one field. The short form `x` has the binder `x`.
type FieldPattern struct {
	Field  Name
	Binder Binder
}

// Arm is an arm of `match` or a handler of `try`. Body is a *Block, a *Return or an *ExprStmt.
type Arm struct {
	source.Span
	Pattern *Pattern
	Guard   Expr
	Body    Stmt
}
