package typecheck

import (
	"fmt"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// conversion checks T(e) and T(e, mode).
func (b *body) conversion(t *types.Type, call *ast.Call, want *types.Type) typed.Node {
	span := call.Span
	if len(call.Arguments) != 1 && (len(call.Arguments) != 2 || !isNumber(t) && !b.isDuration(t)) {
		d := b.errorf(diag.WrongArguments, span, "`%s(...)` is a conversion, and takes one value", t)
		if t.Is(types.Struct) {
			d.Helpf("build one with `%s { ... }` or `new %s(...)`", t, t)
		}
		return b.invalid(span)
	}
	if t.Is(types.RawPointer) && b.unsafeCall != call {
		b.requireUnsafe(span, "making a raw pointer")
	}
	asResult := b.conversionResult(t, call, want)
	operand := b.conversionOperand(call.Arguments[0], t, len(call.Arguments) == 2)
	convert := func() typed.Node { return b.convertNode(operand, t, span) }
	switch toUnit := bareUnit(call.Callee) != nil; {
	case len(call.Arguments) == 2 && toUnit:
		rate := b.scalingOperand(call.Arguments[1], typeOf(operand))
		if typeOf(rate) != b.coreType("RoundingMode") {
			return b.exchange(operand, rate, t, span)
		}
		convert = func() typed.Node { return b.convertRounded(operand, b.value(rate), t, span) }
	case len(call.Arguments) == 2:
		mode := b.initializer(call.Arguments[1], b.coreType("RoundingMode"))
		convert = func() typed.Node { return b.convertRounded(operand, mode, t, span) }
	case toUnit:
		if converted := b.callConversion(operand, b.unitOf(t), span); converted != nil {
			return converted
		}
	}
	if asResult != nil {
		return b.capturedAs(asResult, span, convert)
	}
	return convert()
}

// conversionResult returns the Result as which a conversion is taken, or nil if it is not.
func (b *body) conversionResult(t *types.Type, call *ast.Call, want *types.Type) *types.Type {
	if t.Kind == types.String || b.resultSubject != call && (!b.isResult(want) || want.Arguments[0] != t) {
		return nil
	}
	cause := b.coreType("ConversionError")
	if t.Is(types.Enum) && len(b.contractsOf(t)) == 0 {
		cause = b.coreType("EnumValueError")
	}
	if result := b.coreType("Result", t, cause); b.resultSubject == call || want == result || b.results[call] && b.widensResult(result, want) {
		return result
	}
	return nil
}

func (b *body) conversionOperand(expr ast.Expr, t *types.Type, rounded bool) typed.Node {
	info := b.literalOf(expr)
	number, negative := signedNumber(expr)
	if literal, ok := quantityLiteralOf(expr); ok {
		// Only a literal that needs no conversion is shaped; any other has its own carrier.
		if own := b.silent().literalType(literal, nil); rounded || b.unitOf(own) != b.unitOf(t) {
			t = nil
		}
		return b.shapeQuantity(literal, b.literalType(literal, t), expr.Extent())
	}
	switch {
	case info.class == notLiteral:
		if b.needsContext(expr) {
			return b.expr(expr, t.Carrier())
		}
		return b.unwrapped(b.expr(expr, nil))
	case info.class.suits(t) && !rounded:
		return b.literal(expr, info, t.Carrier(), ignoringContracts)
	case info.isExactWhole():
		return b.exactOperand(expr)
	case info.class == fractionLiteral && number != nil && fold.DecimalLiteral(number, negative, b.Types.Decimal) == nil:
		return b.literal(expr, info, b.Types.Decimal128, ignoringContracts)
	}
	return b.literal(expr, info, nil, ignoringContracts)
}

// convertNode converts a checked operand to t.
func (b *body) convertNode(node typed.Node, t *types.Type, span source.Span) typed.Node {
	from := typeOf(node)
	if isInvalid(node) || t.Is(types.Invalid) {
		return b.invalid(span, node)
	}
	if b.defining[t] && t.Kind == types.Named {
		return b.fail(diag.NotConstant, span, "the contracts of `%s` need a value of that type", t)
	}
	if b.changesMeasure(from, t) {
		return b.convertQuantity(node, nil, t, span)
	}
	if b.isDuration(t) && isNumber(from) {
		return b.toDuration(node, nil, t, span)
	}
	if from.Carrier() == t.Carrier() && t.Kind != types.Parameter {
		return b.rename(node, t, span)
	}
	switch result := b.convertCarrier(node, t, span); {
	case result == nil:
		d := b.errorf(diag.UndefinedConversion, span, "there is no conversion from `%s` to `%s`", from, t)
		if from.Kind == types.Reference {
			d.Helpf("write `*` before the reference")
		}
		return b.invalid(span, node)
	case b.isResult(typeOf(result)):
		return result
	default:
		return b.finishConversion(result, t, 0, span)
	}
}

// rename converts between types of one carrier. The contracts that they share are not checked again.
func (b *body) rename(node typed.Node, t *types.Type, span source.Span) typed.Node {
	from := typeOf(node)
	theirs, ours, met := b.contractsOf(from), b.contractsOf(t), 0
	for met < min(len(theirs), len(ours)) && theirs[met].Span == ours[met].Span {
		met++
	}
	if len(ours) > 0 {
		b.provenCheck("ConversionError")
	}
	if (from.Stored() != nil || isNumber(from)) && from != t {
		node = b.scalar(node)
	}
	return b.finishConversion(b.value(node), t, met, span)
}

// finishConversion makes a value of t from one of its carrier, for which the first `met` contracts hold.
func (b *body) finishConversion(result typed.Node, t *types.Type, met int, span source.Span) typed.Node {
	if isInvalid(result) {
		return result
	}
	if value := constantOf(result); value != nil && !b.checkContracts(value, t, span) {
		return b.invalid(span)
	}
	result = b.enforceAfter(result, t, met, span)
	if constant, ok := result.(*typed.Constant); ok {
		constant.Span = span
	}
	return result
}

// convertCarrier converts to the carrier of t. It returns nil if there is no such conversion.
func (b *body) convertCarrier(node typed.Node, t *types.Type, span source.Span) typed.Node {
	from, to := typeOf(node).Carrier(), t.Carrier()
	isTextEnum := from.Kind == types.Enum && from.Shape().IsText
	isCounting := from.Stored() != nil && from.Kind != types.Bool && !isTextEnum
	switch {
	case from.Kind == types.Register || to.Kind == types.Register:
		return b.convertRegister(node, t, span)
	case to.Kind == types.RawPointer && from.Kind == types.Integer && b.closedByPlan(span, "making a pointer from an integer"):
		return b.invalid(span, node)
	case t.Kind == types.String && (isNumber(from) || from.Kind == types.Char || from.Kind == types.Rune):
		return b.defaultText(node, span)
	case to.Kind == types.String && isTextEnum:
		return b.enumText(node, span)
	case to.Kind == types.Enum:
		return b.toEnum(node, to, span)
	case to.Kind == types.Bool && isNumber(from):
		return b.compare(ast.NotEqual, retype(b.scalar(node), from), b.defaultValue(from, span), span)
	case to.Kind == types.RawPointer && (from.Kind == types.Integer || from.Kind == types.RawPointer),
		to == b.Types.Uint && from.Kind == types.RawPointer:
		return intrinsic(typed.Cast, to, span, b.scalar(node))
	case to.Kind == types.Integer && isCounting,
		to.Kind == types.Char && (from.Kind == types.Integer || from.Kind == types.Rune),
		to.Kind == types.Rune && (from.Kind == types.Integer || from.Kind == types.Char):
		return b.convertInteger(b.scalar(node), t, span)
	case isNumber(to) && isNumber(from):
		return b.convertNumber(b.numberConversion(node, nil, t, span))
	}
	return nil
}

// exactConversion lets `try` stand on a conversion that is checked on some other target, or for some other value.
func (b *body) exactConversion(value typed.Node, to *types.Type) {
	u, from := b.Types, typeOf(value)
	variesByTarget := func(t *types.Type) bool { return t == u.Int || t == u.Uint || t == u.Float }
	if variesByTarget(from) || variesByTarget(to) || from.Kind == types.Named || from.Kind == types.Enum || constantOf(value) != nil {
		b.provenCheck("ConversionError")
	}
}

// missingTry is the warning for a conversion between built-in types that may panic.
func (b *body) missingTry(from, to *types.Type, span source.Span) *diag.Diagnostic {
	if b.inLibrary() || b.region != nil || to.Kind == types.Named && !b.isQuantity(to) || b.constantOf != nil {
		return nil
	}
	d := &diag.Diagnostic{ID: diag.UncheckedConversion, Severity: diag.Warning, Span: span,
		Message: fmt.Sprintf("converting `%s` to `%s` can fail, and then panics", from, to)}
	if to.Kind == types.Integer && !from.Is(types.Decimal) {
		return d.Helpf("write `try` before it, or use `%s.Wrap` or `%s.Saturate`", to, to)
	}
	return d.Helpf("write `try` before it")
}

func (b *body) conversionFailure(variant string, from, to *types.Type, span source.Span) *typed.Failure {
	failure := b.checkOrPanic(typed.ReasonOverflow, "ConversionError", variant, span)
	failure.Unproven = b.missingTry(from, to, span)
	return failure
}

// convertInteger converts among integers, chars, runes and enums that are being read.
func (b *body) convertInteger(value typed.Node, t *types.Type, span source.Span) typed.Node {
	from, to := typeOf(value), t.Carrier()
	if constant := constantOf(value); constant != nil {
		if !fold.Fits(constant.Integer, to) {
			return b.fail(diag.ConstantFailure, span, "%s is not a value of `%s`", constant.Integer, to)
		}
		b.exactConversion(value, to)
		return bigInteger(constant.Integer, to, span)
	}
	low, high := to.Bounds()
	variant, safe := "OutOfRange", high
	if to.Kind == types.Rune {
		variant, safe = "InvalidScalar", big.NewInt(fold.FirstSurrogate-1)
	}
	if fold.Contains(low, safe, from) {
		b.exactConversion(value, to)
		return intrinsic(typed.Cast, to, span, value)
	}
	value = &typed.RequireWithin{Base: at(span, from), Operand: value, Low: low, High: high, Failure: b.conversionFailure(variant, from, t, span)}
	if to.Kind != types.Rune {
		return intrinsic(typed.Cast, to, span, value)
	}
	declaration, held := b.hold(intrinsic(typed.Cast, b.Types.Uint32, span, value))
	isScalar := b.logical(ast.Or, b.compare(ast.Less, held, integer(fold.FirstSurrogate, b.Types.Uint32, span), span),
		b.compare(ast.Greater, held, integer(fold.LastSurrogate, b.Types.Uint32, span), span))
	require := b.require(isScalar, b.conversionFailure(variant, from, t, span), span)
	return sequence(span, []typed.Node{declaration, require}, intrinsic(typed.Cast, to, span, take(held)))
}

// convertFloat converts a run-time value where at least one side is a binary float.
func (b *body) convertFloat(value typed.Node, t *types.Type, span source.Span) typed.Node {
	from, to := typeOf(value), t.Carrier()
	significand := big.NewInt(1 << 53)
	if to.Bits == 32 {
		significand = big.NewInt(1 << 24)
	}
	negative, carrier := new(big.Int).Neg(significand), from.Carrier()
	if to.Kind == types.Float && (carrier.Kind == types.Float && carrier.Bits <= to.Bits || carrier.Kind == types.Integer && fold.Contains(negative, significand, from)) {
		b.exactConversion(value, to)
		return intrinsic(typed.Cast, to, span, value)
	}
	checked := func(operand typed.Node) typed.Node {
		return b.checkedResult(b.callCore("_Convert", span, []*types.Type{to, carrier}, operand), typed.ReasonOverflow, b.missingTry(from, t, span))
	}
	if carrier.Kind == types.Float {
		return checked(retype(value, carrier))
	}
	// Small integers need no test, which also lets the prover see that they cannot fail.
	declaration, held := b.hold(retype(value, carrier))
	small := b.compare(ast.LessEqual, held, bigInteger(significand, carrier, span), span)
	if carrier.Signed {
		small = b.logical(ast.And, small, b.compare(ast.GreaterEqual, held, bigInteger(negative, carrier, span), span))
	}
	choice := &typed.If{Base: at(span, to), Condition: small, Then: intrinsic(typed.Cast, to, span, take(held)), Else: checked(take(held))}
	return sequence(span, []typed.Node{declaration}, choice)
}

// convertRounded is T(e, mode).
func (b *body) convertRounded(node, mode typed.Node, t *types.Type, span source.Span) typed.Node {
	switch from := typeOf(node); {
	case isInvalid(node) || typeOf(mode) != b.coreType("RoundingMode"):
		return b.invalid(span, node, mode)
	case !isNumber(from):
		return b.fail(diag.UndefinedConversion, span, "`%s` cannot be rounded to `%s`", from, t)
	case b.isDuration(t):
		return b.toDuration(node, mode, t, span)
	case b.changesMeasure(from, t):
		return b.convertQuantity(node, mode, t, span)
	}
	return b.finishConversion(b.convertNumber(b.numberConversion(node, mode, t, span)), t, 0, span)
}

// lowBits checks `bit[N](e)`, and also returns the type of e.
func (b *body) lowBits(width ast.Expr, call *ast.Call) (typed.Node, *types.Type) {
	span := call.Span
	if len(call.Arguments) != 1 || width == nil {
		return b.fail(diag.WrongArguments, span, "write `bit[N](value)`"), nil
	}
	node := b.unshapedOperand(call.Arguments[0])
	switch from := typeOf(node); {
	case isInvalid(node):
		return b.invalid(span, node), nil
	case from.Kind != types.Integer && from.Kind != types.Char && (!b.isQuantity(from) || !from.Is(types.Integer)):
		return b.fail(diag.UndefinedConversion, span, "`bit[N]` takes a built-in integer, a `char` or an integer quantity, not `%s`", from), nil
	}
	return b.maskBits(node, width, call), typeOf(node)
}

func (b *body) maskBits(node typed.Node, width ast.Expr, call *ast.Call) typed.Node {
	span, from := call.Span, typeOf(node)
	most := from.Stored().Bits
	if b.literalOf(call.Arguments[0]).class == wholeLiteral {
		most = 256
	}
	bits := b.bitWidth(width, most)
	if bits == 0 {
		return b.invalid(span, node)
	}
	t := b.Types.Integer(bits, false)
	mask := fold.LowOnes(bits)
	node = b.value(node)
	if constantOf(node) != nil {
		return bigInteger(new(big.Int).And(constantOf(node).Integer, mask), t, span)
	}
	node = intrinsic(typed.Cast, t, span, node)
	if bits == t.Bits {
		return node
	}
	return &typed.Binary{Base: at(span, t), Operator: ast.BitAnd, Left: node, Right: bigInteger(mask, t, span), At: span}
}
