package typecheck

import (
	"math"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func constantNode(value *typed.Value, t *types.Type, span source.Span) typed.Node {
	return &typed.Constant{Base: at(span, t), Value: *value}
}

// decimalLiteralValue is nil if t cannot hold the number exactly.
func decimalLiteralValue(number *ast.Number, negative bool, t *types.Type) *typed.Value {
	coefficient := number.Digits
	if negative {
		coefficient = new(big.Int).Neg(coefficient)
	}
	return fitDecimal(coefficient, -number.Exponent, t, -number.Exponent)
}

func (b *body) shapeDecimal(number *ast.Number, negative bool, t *types.Type, span source.Span) typed.Node {
	if value := decimalLiteralValue(number, negative, t); value != nil {
		return constantNode(value, t, span)
	}
	d := b.errorf(diag.LiteralDoesNotFit, span, "`%s` cannot hold this number exactly", t)
	if decimalLiteralValue(number, negative, b.Types.Decimal128) != nil {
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
	if !fits(opposite, coefficientType(t)) {
		return b.fail(diag.ConstantFailure, span, "negating %s overflows `%s`", spellValue(value, t), t)
	}
	b.provenCheck("ArithmeticError")
	return constantNode(decimalValue(opposite, value.Decimal.Scale), t, span)
}

// decimalOperation applies `+`, `-`, `*`, `/` or `%` to values of one built-in decimal type.
func (b *body) decimalOperation(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	t, l, r := typeOf(left), constantOf(left), constantOf(right)
	if r != nil && isDivision(operator) && r.Decimal.Coefficient.Sign() == 0 {
		return b.fail(diag.ConstantFailure, operatorAt, "division by zero")
	}
	b.provenCheck("ArithmeticError")
	if l != nil && r != nil && fractionOf(l) != nil && fractionOf(r) != nil {
		if folded := foldDecimals(operator, l, r, t); folded != nil {
			return constantNode(folded, t, span)
		}
		if b.region == nil && b.constantOf == nil {
			b.warningf(diag.ConstantOverflow, operatorAt, "%s %s %s has too many digits for `%s`, so this always panics",
				spellValue(l, t), operator, spellValue(r, t), t)
		}
	}
	if isDivision(operator) && r == nil {
		right = b.nonZeroDecimal(right, orPanic(b.check(typed.ReasonDivisionByZero, "ArithmeticError", "DivisionByZero", operatorAt), typed.ReasonDivisionByZero), operatorAt)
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
	return sequence(spanOf(value), []typed.Node{declaration, &typed.Require{Base: b.void(span), Condition: test, Failure: failure}}, take(held))
}

// decimalResult gives the value of an operator's call, which fails at the place of that call.
func (b *body) decimalResult(call typed.Node, span source.Span) typed.Node {
	t, operatorAt := typeOf(call), spanOf(call)
	fail := func(cause typed.Node) typed.Node {
		if b.region != nil && b.region.overflowConverts {
			cause = b.coreValue("ConversionError", "OutOfRange", nil, operatorAt)
		}
		return &typed.Fail{Base: b.never(operatorAt), Failure: b.failure(typed.ReasonOverflow, operatorAt, func() typed.Node { return cause })}
	}
	return matchNode(t.Arguments[0], span, call, b.variantArm(t, types.Ok, span, itself), b.variantArm(t, types.Err, span, fail))
}

func (b *body) compareDecimal(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	t := typeOf(left).Carrier()
	left, right = retype(b.scalar(left), t), retype(b.scalar(right), t)
	if l, r := constantOf(left), constantOf(right); l != nil && r != nil {
		return b.boolean(compareValues(relation, l, r, t), span)
	}
	return b.compare(relation, b.callCore("_OrderDecimals", span, []*types.Type{t}, left, right), integer(0, b.Types.Int, span), span)
}

// decimalLoop runs a checked range of decimals through the core's iterator.
func (b *body) decimalLoop(l *loop, statement *ast.For, bounds *typed.RangeLoop, t *types.Type) typed.Node {
	span, carrier := statement.Span, t.Carrier()
	step := bounds.Step
	if constantOf(step) == nil {
		step = b.nonZeroDecimal(step, &typed.Failure{Reason: typed.ReasonContract}, span)
	}
	declaration, held := b.hold(&typed.Struct{Base: at(span, b.coreType("_DecimalRange", t, carrier)), Fields: []typed.FieldValue{
		{Index: 0, Value: some(b.coreType("Option", carrier), retype(bounds.Start, carrier))},
		{Index: 1, Value: retype(bounds.End, carrier)},
		{Index: 2, Value: step},
		{Index: 3, Value: b.boolean(bounds.Inclusive, span)},
	}})
	return b.drive(l, statement, []typed.Node{declaration}, held, t, nil)
}

// decimalCandidates lists zero, the bounds of ranges, and the neighbour of an excluded bound.
func decimalCandidates(contracts []contract, carrier *types.Type) []*typed.Value {
	candidates := []*typed.Value{decimalValue(new(big.Int), 0)}
	scale := int64(math.MinInt32)
	for _, c := range contracts {
		for _, bound := range []*typed.Value{c.low, c.high} {
			if bound != nil {
				candidates, scale = append(candidates, bound), max(scale, scaleOf(bound))
			}
		}
	}
	step := decimalValue(big.NewInt(1), int32(scale))
	for _, c := range contracts {
		if c.high != nil && c.exclusive && fractionOf(c.high) != nil && fractionOf(step) != nil {
			if before := foldDecimals(ast.Subtract, c.high, step, carrier); before != nil {
				candidates = append(candidates, before)
			}
		}
	}
	return candidates
}

func decimalMagnitude(d *typed.Decimal) *typed.Decimal {
	return &typed.Decimal{Coefficient: new(big.Int).Abs(d.Coefficient), Scale: d.Scale}
}
