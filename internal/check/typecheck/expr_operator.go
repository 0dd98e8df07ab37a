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

func (b *body) unary(expr *ast.Unary, want *types.Type) typed.Node {
	switch expr.Operator {
	case ast.Ref, ast.RefMut:
		return b.reference(expr)
	case ast.Move:
		return b.explicitMove(expr.Operand, nil, expr.Span, false)
	case ast.Dereference:
		return b.dereference(expr)
	case ast.Await:
		return b.await(expr)
	case ast.Unsafe:
		call, isCall := expr.Operand.(*ast.Call)
		if !isCall {
			b.errorf(diag.MisplacedExpression, expr.Span, "`unsafe` before an expression covers one call").Helpf("use an `unsafe { }` block")
			return b.invalid(expr.Span)
		}
		outer := b.unsafeCall
		defer func() { b.unsafeCall = outer }()
		b.unsafeCall = call
		return b.expr(call, want)
	case ast.Not:
		operand := b.operand(expr.Operand, nil)
		if !isCondition(typeOf(operand)) {
			return b.undefinedOperator(expr.Operator, expr.Span, operand)
		}
		result := retype(b.not(b.value(operand)), typeOf(operand))
		result.Info().Span = expr.Span
		return result
	default:
		if b.literalOf(expr.Operand).class == notLiteral {
			want = nil
		}
		return b.sign(expr.Operator, b.operand(expr.Operand, want), expr.Span)
	}
}

// sign applies prefix `+`, `-` or `~`.
func (b *body) sign(operator ast.Operator, operand typed.Node, span source.Span) typed.Node {
	t := typeOf(operand)
	carrier := t.Carrier()
	isInteger := carrier.Kind == types.Integer
	switch {
	case !isInteger && (!isNumber(t) || operator == ast.Complement), b.unitOf(t) != nil && b.measureFacts(b.unitOf(t)).isLogarithmic(),
		isInteger && !carrier.Signed && operator == ast.Subtract:
		return b.undefinedOperator(operator, span, operand)
	case operator == ast.Add:
		return b.value(operand)
	}
	operand = retype(b.scalar(operand), carrier)
	result := &typed.Unary{Base: at(span, carrier), Operator: operator, Operand: operand}
	value := constantOf(operand)
	switch {
	case carrier.Kind == types.Decimal:
		return b.finishOperation(b.negateDecimal(operand, span), t, span)
	case value != nil && !isInteger:
		return b.enforce(&typed.Constant{Base: result.Base, Value: typed.Value{Float: -value.Float}}, t, span)
	case value != nil:
		folded := fold.Unary(operator, value.Integer, carrier)
		if !fold.Fits(folded, carrier) {
			return b.fail(diag.ConstantFailure, span, "negating %s overflows `%s`", value.Integer, t)
		}
		b.provenCheck("ArithmeticError")
		return b.enforce(bigInteger(folded, carrier, span), t, span)
	case isInteger && operator == ast.Subtract:
		result.Overflow = b.check(typed.ReasonOverflow, "ArithmeticError", "Overflow", span)
	}
	return b.enforce(result, t, span)
}

func (b *body) undefinedOperator(operator ast.Operator, span source.Span, operands ...typed.Node) typed.Node {
	for _, operand := range operands {
		if isInvalid(operand) {
			return b.invalid(span, operands...)
		}
	}
	first, last := typeOf(operands[0]), typeOf(operands[len(operands)-1])
	var d *diag.Diagnostic
	if first == last {
		d = b.errorf(diag.UndefinedOperator, span, "`%s` is not defined for `%s`", operator, first)
	} else {
		d = b.errorf(diag.UndefinedOperator, span, "`%s` is not defined for `%s` and `%s`", operator, first, last)
	}
	switch {
	case first.Kind == types.Reference || last.Kind == types.Reference:
		d.Helpf("write `*` before a reference to use the value that it refers to")
	case operator.IsBitwise() && first.Is(types.Bool) != last.Is(types.Bool):
		d.Helpf("a comparison binds tighter than `%s`: write `(a %s b) == c`", operator, operator)
	case operator.IsBitwise() && first.Is(types.Bool):
		d.Helpf("use `&&`, `||` or `!=` on `bool`")
	case operator.IsScaling() && isNumber(first) && isNumber(last) && (b.unitOf(first) != nil || b.unitOf(last) != nil):
		d.Helpf("both sides need one carrier: write `%s(...)` around the right", b.quantityType(first.Carrier(), b.unitOf(last)))
	case first != last && !operator.IsScaling() && !operator.IsShift() && b.explainUnits(d, last, first):
	case first != last && isNumber(first) && isNumber(last):
		d.Helpf("nothing converts by itself: write `%s(...)` around one side", first)
	case first.Kind == types.Parameter:
		d.Note("a generic body cannot use operators on a type parameter")
	}
	return b.invalid(span, operands...)
}

// operand checks one side of an operator, as a place or a value.
func (b *body) operand(expr ast.Expr, want *types.Type) typed.Node {
	if info := b.literalOf(expr); info.class != notLiteral {
		if want != nil && want.Kind == types.Reference {
			want = nil
		}
		return unowned(b.literal(expr, info, want, ignoringContracts))
	}
	if literal, ok := quantityLiteralOf(expr); ok {
		return unowned(b.quantityLiteral(literal, want, expr.Extent(), ignoringContracts))
	}
	if text, ok := b.substituted(expr).(*ast.String); ok && want != nil && want.Is(types.String) {
		return unowned(retype(b.text(text.Value, text.Span), want))
	}
	return b.unwrapped(b.expr(expr, want))
}

// unowned keeps a literal operand from being a value of its own, on which the `free` of its type would run.
func unowned(literal typed.Node) typed.Node {
	if owned, ok := literal.(*typed.Retype); ok && constantOf(owned.Operand) != nil {
		return &typed.Constant{Base: owned.Base, Value: *constantOf(owned.Operand)}
	}
	return literal
}

// operands checks both sides, so that one without a type of its own takes that of the other.
func (b *body) operands(left, right ast.Expr, want *types.Type, check func(ast.Expr, *types.Type) typed.Node) (l, r typed.Node) {
	if !b.needsContext(left) {
		want = nil
	} else if b.shapesLeft(left, right) {
		r = check(right, want)
		return check(left, typeOf(r)), r
	}
	l = check(left, want)
	return l, check(right, typeOf(l))
}

// shapesLeft reports whether the right side says more about the type than a left one that has none of its own.
func (b *body) shapesLeft(left, right ast.Expr) bool {
	if !b.needsContext(right) {
		return true
	}
	if class := b.literalOf(left).class; class != notLiteral {
		return b.literalOf(right).class > class || isQuantityLiteral(right)
	}
	return b.defaultTypeOf(left) == nil && b.defaultTypeOf(right) != nil
}

// binary checks an infix operator. A chain of text comes back unfinished.
func (b *body) binary(expr *ast.Binary, want *types.Type) typed.Node {
	operator := expr.Operator
	if b.literalOf(expr).class == notLiteral && (b.unitOf(want) == nil || !b.needsContext(expr.Left) || !b.needsContext(expr.Right)) {
		want = nil
	}
	switch {
	case operator == ast.And || operator == ast.Or:
		return b.shortCircuit(expr)
	case operator == ast.In:
		return b.membership(expr)
	case operator == ast.NotIn:
		return b.not(b.membership(expr))
	case operator == ast.MatrixProduct:
		return b.unimplemented(expr.OperatorAt, "the matrix product `x` is")
	case operator.IsShift():
		left := b.operand(expr.Left, want)
		return b.arithmetic(operator, left, b.indexOperand(expr.Right), expr.Span, expr.OperatorAt)
	case operator.IsScaling():
		left, right := b.operands(expr.Left, expr.Right, want, b.scalingOperand)
		return b.arithmetic(operator, left, right, expr.Span, expr.OperatorAt)
	case operator == ast.Add:
		left, right := b.operands(expr.Left, expr.Right, want, b.summand)
		if b.joinsText(left) || b.joinsText(right) {
			return b.join(expr.Span, expr.OperatorAt, left, right)
		}
		return b.arithmetic(operator, left, right, expr.Span, expr.OperatorAt)
	case operator.IsArithmetic():
		left, right := b.operands(expr.Left, expr.Right, want, b.operand)
		return b.arithmetic(operator, left, right, expr.Span, expr.OperatorAt)
	}
	if _, isNull := expr.Right.(*ast.Null); isNull {
		b.errorf(diag.UndefinedOperator, expr.Span, "a pointer is not compared with `null`").Helpf("write `is null` or `is not null`")
		return b.invalid(expr.Span)
	}
	left, right := b.operands(expr.Left, expr.Right, nil, b.operand)
	return b.compare(operator, left, right, expr.Span)
}

// indexOperand checks a shift count, an index or an endpoint, which may be of any integer type without a unit.
func (b *body) indexOperand(expr ast.Expr) typed.Node {
	node := b.unshapedOperand(expr)
	if t := typeOf(node); b.unitOf(t) != nil && !b.inLibrary() {
		b.errorf(diag.TypeMismatch, expr.Extent(), "an index or a count has no unit, and this is a `%s`", t).Helpf("drop the unit with `%s(...)`", t.Carrier())
		return b.invalid(expr.Extent(), node)
	}
	return node
}

// unshapedOperand takes a whole literal at its exact value.
func (b *body) unshapedOperand(expr ast.Expr) typed.Node {
	if b.literalOf(expr).isExactWhole() {
		return b.exactOperand(expr)
	}
	return b.operand(expr, nil)
}

// exactOperand gives a whole literal the first integer type that holds it.
func (b *body) exactOperand(expr ast.Expr) typed.Node {
	value := b.exactInteger(expr, b.Types.Int)
	if value == nil {
		return b.invalid(expr.Extent())
	}
	for _, t := range []*types.Type{b.Types.Int, b.Types.Int64, b.Types.Uint64, b.Types.Integer(256, true), b.Types.Integer(256, false)} {
		if fold.Fits(value, t) {
			return bigInteger(value, t, expr.Extent())
		}
	}
	return b.fail(diag.LiteralDoesNotFit, expr.Extent(), "%s does not fit any integer type", fold.Abbreviate(value))
}

func (b *body) shortCircuit(expr *ast.Binary) typed.Node {
	left, mark := b.operand(expr.Left, nil), b.openScope()
	if _, isTest := unparenthesised(expr.Left).(*ast.Is); isTest {
		b.assumeNonNull(b.settledNonNull(expr.Left, expr.Operator == ast.And))
	}
	right := b.operand(expr.Right, nil)
	b.forgetTests(mark)
	if !isCondition(typeOf(left)) || !isCondition(typeOf(right)) {
		return b.undefinedOperator(expr.Operator, expr.OperatorAt, left, right)
	}
	result := b.logical(expr.Operator, retype(b.value(left), b.Types.Bool), retype(b.value(right), b.Types.Bool))
	result.Info().Span = expr.Span
	return result
}

// arithmetic applies an arithmetic, bitwise or shift operator to checked operands.
func (b *body) arithmetic(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	t := typeOf(left)
	if b.unitOf(t) != nil || b.unitOf(typeOf(right)) != nil {
		if result := b.quantityArithmetic(operator, left, right, span, operatorAt); result != nil {
			return result
		}
		if !operator.IsShift() && !operator.IsBitwise() {
			right = b.inUnitOf(right, t)
		}
	}
	carrier := t.Carrier()
	matched := typeOf(right) == t || operator.IsShift() && typeOf(right).Is(types.Integer)
	switch {
	case !matched:
	case carrier.Kind == types.Integer:
		left, right = retype(b.scalar(left), carrier), b.scalar(right)
		result := b.integerOperation(operator, left, retype(right, typeOf(right).Carrier()), span, operatorAt)
		return b.enforce(result, t, operatorAt)
	case operator.IsShift() || operator.IsBitwise():
	case carrier.Kind == types.Float:
		result := b.floatOperation(operator, retype(b.scalar(left), carrier), retype(b.scalar(right), carrier), span)
		return b.enforce(result, t, operatorAt)
	case b.isDuration(t) && (operator == ast.Add || operator == ast.Subtract):
		return b.durationOf(b.integerOperation(operator, b.nanoseconds(left), b.nanoseconds(right), span, operatorAt), t, span)
	case carrier.Kind == types.Decimal:
		result := b.decimalOperation(operator, retype(b.scalar(left), carrier), retype(b.scalar(right), carrier), span, operatorAt)
		return b.finishOperation(result, t, operatorAt)
	}
	return b.undefinedOperator(operator, operatorAt, left, right)
}

// finishOperation gives the result of an operator on carriers the type t.
func (b *body) finishOperation(result typed.Node, t *types.Type, span source.Span) typed.Node {
	if isInvalid(result) {
		return result
	}
	return b.enforce(result, t, span)
}

// compoundOperation is the value that `current op= value` stores.
func (b *body) compoundOperation(current typed.Node, statement *ast.Assign) typed.Node {
	t, operator, check := typeOf(current), statement.Operator, b.operand
	switch {
	case operator.IsShift():
		check = func(count ast.Expr, _ *types.Type) typed.Node { return b.indexOperand(count) }
	case operator.IsScaling():
		check = b.scalingOperand
	}
	right := check(statement.Value, t)
	if b.region != nil && len(b.contractsOf(t)) > 0 {
		b.region.overflowConverts = true
	}
	result := b.arithmetic(operator, current, right, statement.Span, statement.OperatorAt)
	if b.unitOf(t) != nil && typeOf(result) == b.plainQuantity(t) {
		return b.enforce(result, t, statement.OperatorAt) // a product has left the named type
	}
	return b.coerce(result, t)
}

func (b *body) floatOperation(operator ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	t := typeOf(left)
	if l, r := constantOf(left), constantOf(right); l != nil && r != nil {
		return &typed.Constant{Base: at(span, t), Value: typed.Value{Float: fold.Floats(operator, l.Float, r.Float, t.Bits)}}
	}
	if operator == ast.Remainder {
		return b.callCore("_FloatRemainder", span, []*types.Type{t}, left, right)
	}
	return &typed.Binary{Base: at(span, t), Operator: operator, Left: left, Right: right, At: span}
}

func (b *body) integerOperation(operator ast.Operator, left, right typed.Node, span, operatorAt source.Span) typed.Node {
	t := typeOf(left)
	l, r := constantOf(left), constantOf(right)
	switch {
	case r == nil:
	case operator.IsDivision() && r.Integer.Sign() == 0:
		return b.fail(diag.ConstantFailure, operatorAt, "division by zero")
	case operator.IsShift() && (r.Integer.Sign() < 0 || r.Integer.Cmp(big.NewInt(int64(t.Bits))) >= 0):
		return b.fail(diag.ConstantFailure, operatorAt, "cannot shift `%s` by %s: the count must be from 0 to %d", t, r.Integer, t.Bits-1)
	case l != nil:
		if folded := b.foldOperation(operator, l.Integer, r.Integer, t, span, operatorAt); folded != nil {
			return folded
		}
	}
	result := &typed.Binary{Base: at(span, t), Operator: operator, Left: left, Right: right, At: operatorAt}
	if b.region == nil || operator.IsBitwise() {
		return result
	}
	if operator.IsDivision() {
		result.Operand = b.check(typed.ReasonDivisionByZero, "ArithmeticError", "DivisionByZero", operatorAt)
	} else if operator.IsShift() {
		result.Operand = b.check(typed.ReasonInvalidShift, "ArithmeticError", "InvalidShift", operatorAt)
	}
	if operator != ast.ShiftRight && (t.Signed || result.Operand == nil) {
		if b.region.overflowConverts {
			result.Overflow = b.check(typed.ReasonOverflow, "ConversionError", "OutOfRange", operatorAt)
		} else {
			result.Overflow = b.check(typed.ReasonOverflow, "ArithmeticError", "Overflow", operatorAt)
		}
	}
	return result
}

// foldOperation computes an operation on constants. It returns nil for an overflow that is left to run time.
func (b *body) foldOperation(operator ast.Operator, left, right *big.Int, t *types.Type, span, operatorAt source.Span) typed.Node {
	result := fold.Integers(operator, left, right)
	if operator == ast.ShiftLeft && !t.Signed {
		result = fold.Wrap(result, t)
	}
	if fold.Fits(result, t) && (operator != ast.Remainder || fold.Fits(fold.Integers(ast.Divide, left, right), t)) {
		if !operator.IsBitwise() {
			b.provenCheck("ArithmeticError")
		}
		return bigInteger(result, t, span)
	}
	if operator == ast.ShiftLeft {
		return b.fail(diag.ConstantFailure, operatorAt, "%s %s %s overflows `%s`", left, operator, right, t)
	}
	if b.region == nil && b.constantOf == nil {
		b.warningf(diag.ConstantOverflow, operatorAt, "%s %s %s overflows `%s`, so this always panics", left, operator, right, t)
	}
	return nil
}
