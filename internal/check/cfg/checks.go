package cfg

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

var plainFailures = func() (failures [typed.ReasonOutOfMemory + 1]typed.Failure) {
	for reason := range failures {
		failures[reason].Reason = typed.Reason(reason)
	}
	return failures
}()

func failureOr(failure *typed.Failure, usual typed.Reason) *typed.Failure {
	if failure == nil {
		return &plainFailures[usual]
	}
	return failure
}

func (b *builder) check(check mir.Check) {
	if check.Failure.Throw == nil {
		b.emit(&mir.Require{Check: check})
		return
	}
	var passed, failed target
	guard := &mir.Guard{Check: check}
	b.fork(guard, &guard.Pass, &passed, &guard.Fail, &failed)
	b.arrive(&failed)
	b.fail(check.Failure, check.Span)
	b.arrive(&passed)
}

func (b *builder) fail(failure *typed.Failure, span source.Span) {
	if failure.Throw == nil {
		b.terminate(&mir.Panic{Span: span, Failure: failure})
		return
	}
	depth := len(b.entries)
	b.evaluate(nil, failure.Throw)
	b.close(depth, span)
}

// checkBound emits a Below or an AtMost.
func (b *builder) checkBound(kind mir.CheckKind, operand, limit mir.Operand, span source.Span, failure *typed.Failure) {
	if known := integerOf(operand); known != nil && known.Sign() >= 0 {
		bound := integerOf(limit)
		if bound == nil {
			bound = number(0)
		}
		if order := known.Cmp(bound); order < 0 || order == 0 && kind == mir.AtMost {
			return
		}
	}
	b.check(mir.Check{Kind: kind, Arguments: []mir.Operand{operand, limit}, Span: span, Failure: failureOr(failure, typed.ReasonBounds)})
}

func (b *builder) checkWithin(operand mir.Operand, low, high *big.Int, span source.Span, failure *typed.Failure) {
	stored := operand.Type().Stored()
	if stored == nil {
		return
	}
	least, greatest := stored.Limits()
	if low == nil {
		low = least
	}
	if high == nil {
		high = greatest
	}
	if known := integerOf(operand); known != nil {
		least, greatest = known, known
	}
	if least.Cmp(low) < 0 || greatest.Cmp(high) > 0 {
		b.check(mir.Check{Kind: mir.Within, Arguments: []mir.Operand{operand}, Low: low, High: high, Span: span, Failure: failure})
	}
}

func (b *builder) checkNonZero(operand mir.Operand, span source.Span, failure *typed.Failure) {
	if known := integerOf(operand); known == nil || known.Sign() == 0 {
		b.check(mir.Check{Kind: mir.NonZero, Arguments: []mir.Operand{operand}, Span: span, Failure: failure})
	}
}

func (b *builder) checkFits(operator ast.Operator, left, right mir.Operand, span source.Span, failure *typed.Failure) {
	b.check(mir.Check{
		Kind: mir.Fits, Operator: operator, Arguments: []mir.Operand{left, right},
		Span: span, Failure: failureOr(failure, typed.ReasonOverflow),
	})
}

func (b *builder) binary(node *typed.Binary) mir.Value {
	left, right := b.pair(node.Left, node.Right)
	result := &mir.Binary{Operator: node.Operator, Left: left, Right: right}
	integer := left.Type().Carrier()
	if integer.Kind != types.Integer {
		return result
	}
	switch node.Operator {
	case ast.Add, ast.Subtract, ast.Multiply, ast.Divide, ast.Remainder, ast.ShiftLeft, ast.ShiftRight:
	default:
		return result
	}
	left, right = b.simple(left), b.simple(right)
	result.Left, result.Right, result.Exact = left, right, true
	at := position(node.At, node.Span)
	switch node.Operator {
	case ast.Divide, ast.Remainder:
		b.checkNonZero(right, at, failureOr(node.Operand, typed.ReasonDivisionByZero))
		least, _ := integer.Limits()
		if integer.Signed && mayBe(right, minusOne) && mayBe(left, least) {
			b.checkFits(ast.Divide, left, right, at, node.Overflow)
		}
	case ast.ShiftLeft, ast.ShiftRight:
		b.checkWithin(right, number(0), number(int64(integer.Bits-1)), at, failureOr(node.Operand, typed.ReasonInvalidShift))
		result.Exact = integer.Signed && node.Operator == ast.ShiftLeft
		if result.Exact {
			b.checkFits(ast.ShiftLeft, left, right, at, node.Overflow)
		}
	default:
		b.checkFits(node.Operator, left, right, at, node.Overflow)
	}
	return result
}

var minusOne = big.NewInt(-1)

func mayBe(operand mir.Operand, value *big.Int) bool {
	known := integerOf(operand)
	return known == nil || known.Cmp(value) == 0
}

func (b *builder) unary(node *typed.Unary) mir.Value {
	operand := b.scalar(node.Operand)
	if node.Operator != ast.Subtract || !operand.Type().Is(types.Integer) {
		return &mir.Unary{Operator: node.Operator, Operand: operand}
	}
	zero, operand := small(operand.Type(), 0), b.simple(operand)
	b.checkFits(ast.Subtract, zero, operand, node.Span, node.Overflow)
	return &mir.Binary{Operator: ast.Subtract, Left: zero, Right: operand, Exact: true}
}

// exact computes arithmetic that is known not to wrap.
func (b *builder) exact(operator ast.Operator, left, right mir.Operand, span source.Span) mir.Operand {
	if x, y := integerOf(left), integerOf(right); x != nil && y != nil && operator == ast.Add {
		return constant(left.Type(), new(big.Int).Add(x, y))
	}
	return b.compute(left.Type(), &mir.Binary{Operator: operator, Left: left, Right: right, Exact: true}, span)
}

func (b *builder) compare(operator ast.Operator, left, right mir.Operand, span source.Span) mir.Operand {
	return b.compute(b.universe.Bool, &mir.Binary{Operator: operator, Left: left, Right: right}, span)
}

// require checks a condition. The parts of an `&&` are checked one by one, so that each is a known fact afterwards.
func (b *builder) require(condition typed.Node, span source.Span, failure *typed.Failure) {
	if n, ok := condition.(*typed.Binary); ok && n.Operator == ast.And {
		b.require(n.Left, span, failure)
		b.require(n.Right, span, failure)
		return
	}
	if !hasBranches(condition) {
		b.check(mir.Check{Kind: mir.Holds, Arguments: []mir.Operand{b.scalar(condition)}, Span: span, Failure: failure})
		return
	}
	var yes, no target
	b.branch(condition, &yes, &no)
	b.arrive(&no)
	b.fail(failure, span)
	b.arrive(&yes)
}
