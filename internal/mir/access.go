package mir

import (
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
)

// Access is what a statement does to a place.
type Access uint8

// The accesses.
const (
	Reads      Access = iota // copies it
	Inspects                 // looks at its tag or length, or mentions it
	Moves                    // takes its value
	Shares                   // borrows it
	Excludes                 // borrows it exclusively
	Addresses                // makes a raw pointer to it
	Writes                   // stores in it
	Destroys                 // drops it
	Discards                 // discards it
	TestsOwned               // asks whether it holds a value
)

// Changes reports whether an access can leave another value in its place, or none.
func (a Access) Changes() bool {
	return a == Moves || a == Excludes || a == Writes || a == Destroys || a == Discards
}

// Visitor is told of an access, and where it is written.
type Visitor func(place *Place, access Access, span source.Span)

// Block visits the accesses of a block, in the order in which they happen.
func (visit Visitor) Block(block *Block) {
	for _, statement := range block.Statements {
		visit.Statement(statement)
	}
	visit.Terminator(block.Terminator)
}

// Destroyed visits what a statement of a body destroys, if it is one that does nothing else.
func (visit Visitor) Destroyed(body *Body, statement Statement) {
	switch s := statement.(type) {
	case *Drop, *Discard, *RenewedDrop:
		visit.Statement(s)
	case *Abandon:
		visit(&Place{Local: s.Local, Type: body.Locals[s.Local].Type}, Destroys, s.Span)
	}
}

// Statement visits the accesses of a statement, in the order in which they happen.
// The indices in places are left out.
func (visit Visitor) Statement(statement Statement) {
	switch s := statement.(type) {
	case *Assign:
		visit.Value(s)
		visit(&s.Place, Writes, s.Span)
	case *Require:
		visit.operands(s.Check.Arguments)
	case *Drop:
		visit(&s.Place, Destroys, s.Span)
	case *Asm:
		visit.operands(s.Inputs)
		for _, output := range s.Outputs {
			visit(&Place{Local: output}, Writes, s.Span)
		}
	case *Discard:
		visit(&s.Place, Discards, s.Span)
	case *Mention:
		visit(&s.Place, Inspects, s.Span)
	case *RenewedDrop:
		if s.Renew.Active {
			visit(&s.Drop.Place, Destroys, s.Drop.Span)
		}
	}
}

// Terminator visits the accesses of a terminator.
func (visit Visitor) Terminator(terminator Terminator) {
	switch t := terminator.(type) {
	case *Branch:
		visit.operand(&t.Condition)
	case *Switch:
		visit.operand(&t.Subject)
	case *Guard:
		visit.operands(t.Check.Arguments)
	case *IfOwned:
		visit(&t.Place, TestsOwned, t.Span)
	}
}

// Value visits the accesses of the right side of an assignment.
func (visit Visitor) Value(assign *Assign) {
	switch v := assign.Value.(type) {
	case *Use:
		visit.operand(&v.Operand)
	case *Borrow:
		visit(&v.Place, BorrowAccess(assign.Place.Type), assign.Span)
	case *Subslice:
		visit.operand(&v.Low)
		visit.operand(&v.High)
		visit(&v.Place, BorrowAccess(assign.Place.Type), assign.Span)
	case *Length:
		visit(&v.Place, Inspects, assign.Span)
	case *Tag:
		visit(&v.Place, Inspects, assign.Span)
	case *HoldsError:
		visit(&v.Place, Inspects, assign.Span)
	case *Unary:
		visit.operand(&v.Operand)
	case *Binary:
		visit.operand(&v.Left)
		visit.operand(&v.Right)
	case *Intrinsic:
		visit.operands(v.Arguments)
	case *Call:
		visit.operands(v.Arguments)
	case *CallValue:
		visit.operand(&v.Callee)
		visit.operands(v.Arguments)
	case *CallView:
		visit.operand(&v.View)
		visit.operands(v.Arguments)
	case *Aggregate:
		visit.operands(v.Parts)
	case *Variant:
		visit.operand(v.Payload)
	case *Repeat:
		visit.operand(&v.Element)
	case *Callable:
		visit.operand(v.Closure)
	case *MakeView:
		visit.operand(&v.Object)
	case *Upcast:
		visit.operand(&v.View)
	}
}

func (visit Visitor) operands(operands []Operand) {
	for i := range operands {
		visit.operand(&operands[i])
	}
}

func (visit Visitor) operand(operand *Operand) {
	switch {
	case operand == nil:
	case operand.Kind == Copy:
		visit(&operand.Place, Reads, operand.Span)
	case operand.Kind == Move:
		visit(&operand.Place, Moves, operand.Span)
	}
}

// BorrowAccess returns the access of a borrow that gives a value of type result.
func BorrowAccess(result *types.Type) Access {
	switch carrier := result.Carrier(); {
	case carrier.Kind == types.RawPointer:
		return Addresses
	case carrier.Mutable:
		return Excludes
	default:
		return Shares
	}
}
