package ast

import "github.com/secc-lang/secc/internal/source"

// Stmt is a statement.
type Stmt interface {
	Node
	stmt()
}

// JumpKind is a statement that is one word.
type JumpKind uint8

// The one-word statements.
const (
	Break JumpKind = iota
	Continue
	Fallthrough
	Cancel
	Unreachable
)

// Statements.
type (
	// Block is { Statements }.
	Block struct {
		source.Span
		Statements []Stmt
	}
	// Let is any form of variable declaration, in a block, a module or an impl.
	// In the type-first forms every binding has the same Type node.
	Let struct {
		source.Span
		Attributes      []Attribute
		Static, Mutable bool
		Bindings        []Binding
	}
	// Assign is `=`, `<-` (Move), or a compound assignment (Operator).
	// `p++` arrives as `p += 1`.
	Assign struct {
		source.Span
		Target, Value Expr
		Operator      Operator
		OperatorAt    source.Span
		Move          bool
	}
	// TryAssign is an assignment under `try`.
	TryAssign struct {
		source.Span
		Assign   *Assign
		Handlers []Arm
	}
	// ExprStmt is an expression that stands alone.
	ExprStmt struct {
		source.Span
		Value Expr
	}
	// Return has a nil Value if it is bare. `return <-a` has a *Unary Move.
	Return struct {
		source.Span
		Value Expr
	}
	// If has an Else that is nil, an *If or a *Block.
	If struct {
		source.Span
		Condition Expr
		Then      *Block
		Else      Stmt
	}
	// While is a `while` loop.
	While struct {
		source.Span
		Condition Expr
		Body      *Block
	}
	// For has no binders and no source when it is endless.
	For struct {
		source.Span
		Binders      []Binder
		Source, Step Expr
		Body         *Block
	}
	// Switch may have no Subject.
	Switch struct {
		source.Span
		Subject Expr
		Clauses []Clause
	}
	// Select waits on several operations.
	Select struct {
		source.Span
		Branches []SelectBranch
	}
	// Jump is a one-word statement.
	Jump struct {
		source.Span
		Kind JumpKind
	}
	// Defer is `defer Body`.
	Defer struct {
		source.Span
		Body *Block
	}
	// UnsafeBlock is `unsafe Body`.
	UnsafeBlock struct {
		source.Span
		Body *Block
	}
	// Discard is `discard Value`.
	Discard struct {
		source.Span
		Value Expr
	}
	// Panic may have no Message.
	Panic struct {
		source.Span
		Message *String
	}
	// Assert may have no Message.
	Assert struct {
		source.Span
		Condition Expr
		Message   *String
	}
	// Detach is `detach Handle [discard]`.
	Detach struct {
		source.Span
		Handle  Expr
		Discard bool
	}
	// Join is `join Handle`.
	Join struct {
		source.Span
		Handle Expr
	}
	// Asm is inline assembly. An input is Item{register, value}, an option Item{word, number or nil}.
	Asm struct {
		source.Span
		Template *String
		Inputs   []Item
		Outputs  []AsmOutput
		Clobbers []Name
		Options  []Item
	}
)

// Binding declares one variable. Move is set for `:<-` and `<-`.
type Binding struct {
	Name        Name
	Type, Value Expr
	Move        bool
}

// Clause is a `case`, or `default` when it has no items.
type Clause struct {
	source.Span
	Items []CaseItem
	Body  []Stmt
}

// CaseItem is a value or *Range (Relation is NoOperator), or a relation such as `>= Value`.
type CaseItem struct {
	source.Span
	Relation Operator
	Value    Expr
}

// SelectBranch is one branch. Keyword is "default", "after", "join" or empty.
type SelectBranch struct {
	source.Span
	Keyword, Binding Name
	Operation        Expr
	Body             *Block
}

// AsmOutput is `Register(Name: Type)`; the name and the type are optional.
type AsmOutput struct {
	Register, Name Name
	Type           Expr
}

func (*Block) stmt()       {}
func (*Let) stmt()         {}
func (*Assign) stmt()      {}
func (*TryAssign) stmt()   {}
func (*ExprStmt) stmt()    {}
func (*Return) stmt()      {}
func (*If) stmt()          {}
func (*While) stmt()       {}
func (*For) stmt()         {}
func (*Switch) stmt()      {}
func (*Select) stmt()      {}
func (*Jump) stmt()        {}
func (*Defer) stmt()       {}
func (*UnsafeBlock) stmt() {}
func (*Discard) stmt()     {}
func (*Panic) stmt()       {}
func (*Assert) stmt()      {}
func (*Detach) stmt()      {}
func (*Join) stmt()        {}
func (*Asm) stmt()         {}
