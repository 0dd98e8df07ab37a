package cfg

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// hasBranches reports whether a condition is better tested by branch than computed as a bool.
func hasBranches(node typed.Node) bool {
	switch n := node.(type) {
	case *typed.Constant, *typed.Test, *typed.Available:
		return true
	case *typed.Unary:
		return hasBranches(n.Operand)
	case *typed.Binary:
		return n.Operator == ast.And || n.Operator == ast.Or
	case *typed.Sequence:
		return n.Value != nil && hasBranches(n.Value)
	default:
		return false
	}
}

// fullCondition is branch for a full expression: its temporaries end before either target.
func (b *builder) fullCondition(node typed.Node, yes, no *target) {
	depth := len(b.entries)
	b.branch(node, yes, no)
	b.close(depth, endOf(node.Info().Span))
}

// branch evaluates a bool and goes to one of two targets.
func (b *builder) branch(node typed.Node, yes, no *target) {
	if !b.reachable() {
		return
	}
	switch n := node.(type) {
	case *typed.Unary:
		if n.Operator == ast.Not {
			b.branch(n.Operand, no, yes)
			return
		}
	case *typed.Binary:
		if n.Operator == ast.And || n.Operator == ast.Or {
			var undecided target
			if n.Operator == ast.And {
				b.branch(n.Left, &undecided, no)
			} else {
				b.branch(n.Left, yes, &undecided)
			}
			b.arrive(&undecided)
			b.branch(n.Right, yes, no)
			return
		}
	case *typed.Sequence:
		if n.Value != nil {
			for _, step := range n.Steps {
				b.evaluate(nil, step)
			}
			b.branch(n.Value, yes, no)
			return
		}
	case *typed.Test:
		b.test(n, yes, no)
		return
	case *typed.Available:
		b.ifOwned(&mir.IfOwned{Span: n.Span, Place: b.place(n.Place)}, yes, no)
		return
	}
	b.branchOn(b.scalar(node), yes, no)
}

func (b *builder) branchOn(condition mir.Operand, yes, no *target) {
	switch known := integerOf(condition); {
	case known == nil:
		branch := &mir.Branch{Condition: condition}
		b.fork(branch, &branch.Then, yes, &branch.Else, no)
	case known.Sign() != 0:
		b.jump(yes)
	default:
		b.jump(no)
	}
}

// proceedIf carries on if a condition holds, and goes to a target if not.
func (b *builder) proceedIf(condition mir.Operand, otherwise *target) {
	var next target
	b.branchOn(condition, &next, otherwise)
	b.arrive(&next)
}

func (b *builder) ifOwned(test *mir.IfOwned, owned, otherwise *target) {
	b.body.Settled = false
	b.fork(test, &test.Owned, owned, &test.Else, otherwise)
}

// truth computes the bool of a condition that has branches.
func (b *builder) truth(destination *mir.Place, node typed.Node) {
	var yes, no, done target
	b.branch(node, &yes, &no)
	for value, outcome := range [...]*target{&no, &yes} {
		b.arrive(outcome)
		if destination != nil {
			b.assign(*destination, &mir.Use{Operand: small(destination.Type, int64(value))}, node.Info().Span)
		}
		b.jump(&done)
	}
	b.arrive(&done)
}

// ifChain runs an If and those that are its Else.
func (b *builder) ifChain(destination *mir.Place, node *typed.If, isStatement bool) {
	var done target
	for {
		var yes, no target
		if isStatement {
			b.fullCondition(node.Condition, &yes, &no)
		} else {
			b.branch(node.Condition, &yes, &no)
		}
		b.arrive(&yes)
		b.yield(destination, node.Then)
		b.jump(&done)
		b.arrive(&no)
		next, isChain := node.Else.(*typed.If)
		if !isChain {
			break
		}
		node = next
	}
	if isStatement && node.Else != nil {
		b.statement(node.Else)
	} else {
		b.yield(destination, node.Else)
	}
	b.arrive(&done)
}
