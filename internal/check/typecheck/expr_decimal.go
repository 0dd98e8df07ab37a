package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func (b *body) shapeDecimal(number *ast.Number, negative bool, t *types.Type, span source.Span) typed.Node {
	if value := fold.DecimalLiteral(number, negative, t); value != nil {
		return constantNode(value, t, span)
	}
	d := b.errorf(diag.LiteralDoesNotFit, span, "`%s` cannot hold this number exactly", t)
	if fold.DecimalLiteral(number, negative, b.Types.Decimal128) != nil {
		d.Helpf("`decimal128` has room for it, and a binary float rounds it")
	}
	return b.invalid(span)
}

func (b *body) negateDecimal(operand typed.Node, span source.Span) typed.Node {
	t, value := typeOf(operand), constantOf(operand)
	if value == nil {
		return b.decimalResult(b.callCore("_NegateDecimal", span, []*types.Type{t}, operand), span)
	}
	opposite := new(big.Int).Neg(value.Decimal.Coefficient)
	if !fold.Fits(opposite, fold.CoefficientType(t)) {
		return b.fail(diag.ConstantFailure, span, "negating %s overflows `%s`", fold.Spell(value, t), t)
	}
	b.provenCheck("ArithmeticError")
	return constantNode(fold.Decimal(opposite, value.Decimal.Scale), t, span)
}

// decimalOperation applies `+`, `-`, `*`, `/` or `%` to values of one built-in decimal type.
func (b *body) decimalOperation(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	t, l, r := typeOf(left), constantOf(left), constantOf(right)
	if r != nil && operator.IsDivision() && r.Decimal.Coefficient.Sign() == 0 {
		return b.fail(diag.ConstantFailure, operatorAt, "division by zero")
	}
	b.provenCheck("ArithmeticError")
	if l != nil && r != nil && fold.Fraction(l) != nil && fold.Fraction(r) != nil {
		if folded := fold.Decimals(operator, l, r, t); folded != nil {
			return constantNode(folded, t, span)
		}
		if b.region == nil && b.constantOf == nil {
			b.warningf(diag.ConstantOverflow, operatorAt, "%s %s %s has too many digits for `%s`, so this always panics",
				fold.Spell(l, t), operator, fold.Spell(r, t), t)
		}
	}
	if operator.IsDivision() && r == nil {
		right = b.nonZeroDecimal(right, b.checkOrPanic(typed.ReasonDivisionByZero, "ArithmeticError", "DivisionByZero", operatorAt), operatorAt)
	}
	name := [...]string{
		ast.Add: "_AddDecimals", ast.Subtract: "_SubtractDecimals", ast.Multiply: "_MultiplyDecimals",
		ast.Divide: "_DivideDecimals", ast.Remainder: "_DecimalRemainder",
	}[operator]
	result := b.callCore(name, operatorAt, []*types.Type{t, b.Types.Integer(2*t.Bits, false)}, left, right)
	if operator == ast.Remainder {
		result.Info().Span = span
		return result
	}
	return b.decimalResult(result, span)
}

// nonZeroDecimal gives a value once it has been seen not to be zero.
func (b *body) nonZeroDecimal(value typed.Node, failure *typed.Failure, span source.Span) typed.Node {
	declaration, held := b.hold(value)
	coefficient := field(held, 0, span)
	test := b.compare(ast.NotEqual, coefficient, integer(0, typeOf(coefficient), span), span)
	return sequence(spanOf(value), []typed.Node{declaration, b.require(test, failure, span)}, take(held))
}

// decimalResult gives the value of an operator's call, which fails at the place of that call.
func (b *body) decimalResult(call typed.Node, span source.Span) typed.Node {
	operatorAt := spanOf(call)
	fail := func(cause typed.Node) typed.Node {
		if b.region != nil && b.region.overflowConverts {
			cause = b.coreValue("ConversionError", "OutOfRange", nil, operatorAt)
		}
		return &typed.Fail{Base: b.never(operatorAt), Failure: b.failure(typed.ReasonOverflow, operatorAt, func() typed.Node { return cause })}
	}
	return b.unwrapOr(call, span, fail)
}

func (b *body) compareDecimal(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	t := typeOf(left).Carrier()
	left, right = retype(b.scalar(left), t), retype(b.scalar(right), t)
	if l, r := constantOf(left), constantOf(right); l != nil && r != nil {
		return b.boolean(fold.Compare(relation, l, r, t), span)
	}
	return b.compare(relation, b.callCore("_OrderDecimals", span, []*types.Type{t}, left, right), integer(0, b.Types.Int, span), span)
}
