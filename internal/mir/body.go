// Package mir is a function as a control-flow graph over typed places. Scopes, temporaries,
// `defer` and `try` have become plain statements and edges, so ownership, proofs and effects
// run on it as data flow, and lowering has nothing left to decide.
package mir

import (
	"math/big"

	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// LocalID indexes Body.Locals.
type LocalID int32

// BlockID indexes Body.Blocks. Block 0 is the entry, and no edge leads to it.
type BlockID int32

// Result is the local that Return hands back. The parameters follow it.
const Result LocalID = 0

// Receiver is the first parameter: `self` in a method, and the closure in a lambda.
const Receiver = Result + 1

// Body is one function instance. Some of its blocks may be unreachable.
type Body struct {
	Func   *typed.Func
	Locals []Local
	Blocks []Block
	// Written is the graph as it was built, with the statements of flow.go, for the borrow check.
	Written []Block
	// Settled says that Blocks is ready for lowering: the ownership analysis has run, or has nothing to do.
	Settled bool
}

// IsParameter reports whether a local is one of the function's parameters.
func (b *Body) IsParameter(id LocalID) bool { return id != Result && int(id) <= len(b.Func.Params) }

// Local is a variable, a temporary or a hidden flag.
type Local struct {
	Type   *types.Type
	Source *typed.Local // nil for temporaries and flags
	// Scope is the source in which a debugger shows a variable.
	Scope source.Span
	// Alias is the place of the reference or slice that this temporary is a snapshot of, if it is one.
	Alias *Place
	// Keeper is set for a raw pointer into the records of a loop's `defer` blocks. It is the head
	// of their list, which holds the loans of whatever is stored in them.
	Keeper LocalID
	// Unaliased is set by the borrow check for a parameter that is a reference or a slice. During the
	// call nothing else reaches the referent of an exclusive one, and that of a shared one does not change.
	Unaliased bool
}

// IsNamed reports whether a local is a variable that the program has given a name.
func (l *Local) IsNamed() bool { return l.Source != nil && l.Source.Name != "" }

// Block is a run of statements with one way in.
type Block struct {
	Statements []Statement
	Terminator Terminator
	// Cleanup is the `defer` that the block belongs to, if any.
	Cleanup source.Span
}

// Place is a root followed by steps. The root is Static if that is set, and otherwise Local.
type Place struct {
	Local   LocalID
	Initial bool // the root is a read-only copy of Static's first value
	Trusted bool // the access is the compiler's own, and needs no check that the value is there
	Static  *typed.Static
	Steps   []Step
	Type    *types.Type
}

// IsWhole reports whether a place is the whole of a local.
func (p *Place) IsWhole() bool { return p.Static == nil && len(p.Steps) == 0 }

// Overlaps reports whether two places can share storage, taking different roots to be disjoint.
func (p *Place) Overlaps(other *Place) bool {
	if p.Static != other.Static || p.Static == nil && p.Local != other.Local {
		return false
	}
	for i := range min(len(p.Steps), len(other.Steps)) {
		a, b := p.Steps[i], other.Steps[i]
		if a.Kind == b.Kind && a.Kind != Element && a.Index != b.Index {
			return false
		}
	}
	return true
}

// StepKind is a way from a place to a part of it.
type StepKind uint8

// The kinds of step. None is checked.
const (
	Field      StepKind = iota // field Index
	Payload                    // the payload of variant Index
	ErrorValue                 // the value inside an `error`
	Referent                   // through a Reference or a RawPointer
	Element                    // of an array or a slice, at the uint in LocalID(Index), which nothing else assigns
	ElementAt                  // the same, at the constant Index
)

// Step is one step, with the Type that it arrives at.
type Step struct {
	Kind  StepKind
	Index int64
	Type  *types.Type
}

// OperandKind says how an Operand gets its value.
type OperandKind uint8

// The kinds of operand.
const (
	Constant OperandKind = iota
	Copy                 // duplicates Place, counting what it holds
	Move                 // takes the bytes of Place, which is not used again until it is assigned
)

// Operand is a value that a statement consumes. Place.Type is its type, for a constant too.
// All operands of a statement are read before it writes anything.
type Operand struct {
	Kind  OperandKind
	Place Place
	Value *typed.Value
	Span  source.Span
}

// Type returns the type of the value.
func (o Operand) Type() *types.Type { return o.Place.Type }

// IsWhole reports whether an operand copies or moves the whole of a local.
func (o *Operand) IsWhole() bool { return o.Kind != Constant && o.Place.IsWhole() }

// CheckKind is what a Check tests. Below, a and b are its arguments.
type CheckKind uint8

// The kinds of check.
const (
	Holds   CheckKind = iota // the bool a is true
	NonZero                  // a != 0
	Within                   // Low <= a <= High, as exact numbers
	Below                    // 0 <= a < b, as exact numbers; b is a uint
	AtMost                   // 0 <= a <= b, likewise
	Fits                     // a Operator b does not overflow: Add, Subtract, Multiply, Divide, or ShiftLeft by a valid count
)

// Terminators.
type (
	// Terminator ends a block.
	Terminator interface{ Successors() []BlockID }

	// Jump goes to Target.
	Jump struct{ Target BlockID }
	// Branch tests a bool.
	Branch struct {
		Condition  Operand
		Then, Else BlockID
	}
	// Switch goes to the target of the case that equals Subject, whose type has a Stored form.
	Switch struct {
		Subject Operand
		Cases   []Case
		Default BlockID
	}
	// Guard is a check under `try`.
	Guard struct {
		Check      Check
		Pass, Fail BlockID
	}
	// Return hands back Result. All cleanup has been done.
	Return struct{ Span source.Span }
	// Panic ends the program.
	Panic struct {
		Span    source.Span
		Failure *typed.Failure
	}
	// Unreachable is never reached, as after a call that does not return.
	Unreachable struct{}
)

// Case is one value of a Switch. The values are distinct; targets may repeat.
type Case struct {
	Value  *big.Int
	Target BlockID
}

// Successors implements Terminator.
func (t *Jump) Successors() []BlockID { return []BlockID{t.Target} }

// Successors implements Terminator.
func (t *Branch) Successors() []BlockID { return []BlockID{t.Then, t.Else} }

// Successors implements Terminator.
func (t *Switch) Successors() []BlockID {
	targets := make([]BlockID, 0, len(t.Cases)+1)
	for _, c := range t.Cases {
		targets = append(targets, c.Target)
	}
	return append(targets, t.Default)
}

// Successors implements Terminator.
func (t *Guard) Successors() []BlockID { return []BlockID{t.Pass, t.Fail} }

// Successors implements Terminator.
func (*Return) Successors() []BlockID { return nil }

// Successors implements Terminator.
func (*Panic) Successors() []BlockID { return nil }

// Successors implements Terminator.
func (*Unreachable) Successors() []BlockID { return nil }
