package cfg

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// evaluate runs any node. Its value goes to destination, which holds nothing and which the node
// cannot see; if that is nil the value is destroyed with the full expression.
func (b *builder) evaluate(destination *mir.Place, node typed.Node) {
	if !b.reachable() {
		return
	}
	base := node.Info()
	if !hasValue(base.Type) {
		destination = nil
	}
	switch {
	case b.control(destination, node):
	case destination != nil:
		b.perform(*destination, b.value(node), base.Span)
	case base.Type.Kind == types.Void:
		b.perform(b.nothing(), b.value(node), base.Span)
	case isPlain(base.Type):
		value := b.value(node)
		b.perform(b.whole(b.newLocal(base.Type)), value, base.Span)
	default:
		b.temporary(node)
	}
	if base.Type.Kind == types.Never {
		b.terminate(&mir.Unreachable{})
	}
}

// control runs a node that has branches or is a statement, and reports whether it is one.
func (b *builder) control(destination *mir.Place, node typed.Node) bool {
	switch n := node.(type) {
	case *typed.Block:
		b.block(destination, n)
	case *typed.If:
		b.ifChain(destination, n, false)
	case *typed.Match:
		b.match(destination, n)
	case *typed.Try:
		b.try(destination, n)
	case *typed.Sequence:
		for _, step := range n.Steps {
			b.evaluate(nil, step)
		}
		b.yield(destination, n.Value)
	case *typed.Test, *typed.Available:
		b.truth(destination, node)
	case *typed.Binary:
		if n.Operator != ast.And && n.Operator != ast.Or {
			return false
		}
		b.truth(destination, node)
	case *typed.Call:
		b.checkNullAccess(n)
		if len(n.Func.Takes) == 0 {
			return false
		}
		b.takingCall(destination, n)
	case *typed.Invalid:
		for _, part := range n.Parts {
			if typed.IsPlace(part) {
				b.path(part)
			} else if part != nil {
				b.evaluate(nil, part)
			}
		}
		b.yield(destination, nil)
	default:
		if !b.simpleStatement(node) {
			return false
		}
		b.yield(destination, nil)
	}
	return true
}

// yield evaluates a value that only a void node, or one with errors, lacks.
func (b *builder) yield(destination *mir.Place, value typed.Node) {
	if value != nil {
		b.evaluate(destination, value)
	}
	if destination != nil && (value == nil || value.Info().Type.Kind == types.Void) {
		b.assign(*destination, &mir.Zero{}, endOf(b.fn.Span))
	}
}

// value evaluates the parts of a node, and returns its last step for the very next statement.
func (b *builder) value(node typed.Node) mir.Value {
	switch n := node.(type) {
	case *typed.Constant, *typed.Copy, *typed.Move:
		return &mir.Use{Operand: b.operand(node)}
	case *typed.Retype:
		return &mir.Use{Operand: b.operand(n.Operand)}
	case *typed.Binary:
		return b.binary(n)
	case *typed.Unary:
		return b.unary(n)
	case *typed.RequireWithin:
		operand := b.simple(b.operand(n.Operand))
		b.checkWithin(operand, n.Low, n.High, n.Span, failureOr(n.Failure, typed.ReasonOverflow))
		return &mir.Use{Operand: operand}
	case *typed.Borrow:
		return b.borrow(n)
	case *typed.Subslice:
		return b.subslice(n)
	case *typed.Length:
		return &mir.Length{Place: b.place(uncopied(n.Place))}
	case *typed.Intrinsic:
		return &mir.Intrinsic{Operation: n.Operation, Arguments: b.operands(n.Arguments), Access: n.Access}
	case *typed.Call:
		return &mir.Call{Func: n.Func, Arguments: b.arguments(n)}
	case *typed.CallValue:
		all := b.operands(append([]typed.Node{n.Callee}, n.Arguments...))
		return &mir.CallValue{Callee: all[0], Arguments: all[1:]}
	case *typed.CallView:
		all := b.operands(append([]typed.Node{n.View}, n.Arguments...))
		return &mir.CallView{View: all[0], Slot: n.Slot, Arguments: all[1:]}
	case *typed.Struct:
		return b.structure(n)
	case *typed.Variant:
		return &mir.Variant{Index: n.Index, Payload: b.optional(n.Payload)}
	case *typed.Array:
		return &mir.Aggregate{Parts: b.operands(n.Elements)}
	case *typed.Repeat:
		return &mir.Repeat{Element: b.operand(n.Element)}
	case *typed.Callable:
		return &mir.Callable{Func: n.Func, Closure: b.optional(n.Closure), IsOnlyNamed: n.IsOnlyNamed}
	case *typed.MakeView:
		return &mir.MakeView{Object: b.operand(n.Object), Table: n.Table}
	case *typed.Upcast:
		return &mir.Upcast{View: b.operand(n.View), Parent: n.Parent, Slots: n.Slots}
	}
	if typed.IsPlace(node) { // only after an error
		b.path(node)
	}
	return &mir.Zero{}
}

func (b *builder) borrow(node *typed.Borrow) mir.Value {
	if value, isBits := b.borrowBits(node); isBits {
		return value
	}
	place := b.place(node.Place)
	if _, isLiteral := node.Place.(*typed.Constant); isLiteral && mir.BorrowAccess(node.Type) == mir.Shares {
		b.consume(place.Local) // a literal has no count to give back
	}
	if _, isWanted := b.receivers[node]; isWanted {
		b.receivers[node] = place
	}
	b.lent(&place, node.Type)
	return &mir.Borrow{Place: place, Implicit: node.Implicit}
}

func (b *builder) structure(node *typed.Struct) mir.Value {
	values := make([]typed.Node, len(node.Fields))
	inOrder := true
	for i, field := range node.Fields {
		values[i], inOrder = field.Value, inOrder && field.Index == i
	}
	written := b.operands(values)
	if inOrder || b.fn.HasErrors {
		return &mir.Aggregate{Parts: written}
	}
	parts := make([]mir.Operand, len(written))
	for i, field := range node.Fields {
		parts[field.Index] = written[i]
	}
	return &mir.Aggregate{Parts: parts}
}
