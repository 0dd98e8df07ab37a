package typecheck

import (
	"math/big"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// bracketAt is the position of the brackets alone, where a failed index is reported.
func bracketAt(expr *ast.Brackets) source.Span {
	return source.Span{Start: expr.Operand.Extent().End, End: expr.End}
}

func (b *body) brackets(expr *ast.Brackets) operand {
	if isSlicing(expr) {
		return valueOf(b.slicing(expr, ast.NoOperator, false))
	}
	return b.bracketsOn(b.resolve(expr.Operand, nil), expr)
}

func (b *body) bracketsOn(op operand, expr *ast.Brackets) operand {
	switch op.kind {
	case typeOperand:
		return b.typeOperand(typeName{typ: b.anyType(expr)}, expr.Span)
	case functionOperand:
		if op.typeArguments != nil || len(expr.Arguments) == 0 {
			return valueOf(b.fail(diag.WrongTypeArguments, expr.Span, "`%s` takes one list of type arguments", op.label))
		}
		for _, argument := range expr.Arguments {
			t := b.valueType(argument)
			if t == b.Types.Invalid {
				return valueOf(b.invalid(expr.Span))
			}
			op.typeArguments = append(op.typeArguments, t)
		}
		op.span = expr.Span
		return op
	default:
	}
	if len(expr.Arguments) != 1 {
		if op.kind == valueOperand && isInvalid(op.node) {
			return op
		}
		return valueOf(b.fail(diag.MisplacedExpression, expr.Span, "an index is one integer"))
	}
	if op.kind == packOperand {
		return valueOf(b.packElement(op, expr))
	}
	return valueOf(b.index(through(b.unwrapped(b.evaluated(op, nil))), expr))
}

func (b *body) index(sequence typed.Node, expr *ast.Brackets) typed.Node {
	t := typeOf(sequence).Carrier()
	if t.Kind == types.Invalid {
		return b.invalid(expr.Span, sequence)
	}
	if t.Collection() == types.Map {
		return b.lookUp(sequence, expr)
	}
	index := b.integerOperand(expr.Arguments[0], "an index")
	switch {
	case isText(t):
		b.errorf(diag.UndefinedOperator, expr.Span, "text cannot be indexed").Helpf("use `RuneAt` or `ByteAt`")
		return b.invalid(expr.Span)
	case !b.hasElements(t) && !b.isPack(t):
		return b.fail(diag.UndefinedOperator, expr.Span, "`%s` cannot be indexed", typeOf(sequence))
	case isInvalid(index):
		return b.invalid(expr.Span, sequence, index)
	}
	if value := constantOf(index); value != nil {
		if value.Integer.Sign() < 0 || t.Kind == types.Array && value.Integer.Cmp(big.NewInt(t.Length)) >= 0 {
			return b.fail(diag.ConstantFailure, spanOf(index), "index %s is outside `%s`", value.Integer, typeOf(sequence))
		}
	}
	if b.isPack(t) {
		return b.variadicElement(sequence, index, expr)
	}
	failure := b.check(typed.ReasonBounds, "IndexError", "OutOfBounds", bracketAt(expr))
	return &typed.Element{Base: at(expr.Span, t.Item()), Place: sequence, Index: index, At: bracketAt(expr), Failure: failure}
}

// hasElements reports whether a type can be indexed and sliced. The library sees the entries of sets and maps too.
func (b *body) hasElements(t *types.Type) bool {
	return t.IsSequence() || b.inLibrary() && t.IsCollection()
}

func (b *body) integerOperand(expr ast.Expr, what string) typed.Node {
	node := b.indexOperand(expr)
	if isInvalid(node) {
		return node
	}
	if !typeOf(node).Is(types.Integer) {
		d := b.errorf(diag.TypeMismatch, expr.Extent(), "%s must be an integer, not `%s`", what, typeOf(node))
		if typeOf(node).Kind == types.Reference {
			d.Helpf("write `*` before the reference")
		}
		return b.invalid(expr.Extent(), node)
	}
	return b.scalar(node)
}

// toUint converts an integer that must not be negative or huge.
func (b *body) toUint(value typed.Node, failure *typed.Failure, span source.Span) typed.Node {
	low, high := b.Types.Uint.Limits()
	checked := &typed.RequireWithin{Base: at(span, typeOf(value)), Operand: value, Low: low, High: high, Failure: failure}
	return intrinsic(typed.Cast, b.Types.Uint, span, checked)
}

func (b *body) variadicElement(pack, index typed.Node, expr *ast.Brackets) typed.Node {
	span := bracketAt(expr)
	outside := func() *typed.Failure { return b.checkOrPanic(typed.ReasonBounds, "IndexError", "OutOfBounds", span) }
	declaration, held := b.hold(b.toUint(index, outside(), span))
	inside := b.require(b.compare(ast.Less, held, b.length(pack, span), span), outside(), span)
	return referent(sequence(span, []typed.Node{declaration, inside}, b.variadicReference(pack, take(held), span)), expr.Span)
}

// variadicReference is a shared reference to an element of a variadic parameter, at an index that is known to be valid.
func (b *body) variadicReference(pack, index typed.Node, span source.Span) typed.Node {
	return b.borrow(referent(b.callCore("_PackElement", span, typeOf(pack).Arguments, take(pack), index), span), forReading)
}

func (b *body) packElement(op operand, expr *ast.Brackets) typed.Node {
	index := b.constantInteger(expr.Arguments[0], "an index into a type pack")
	switch {
	case index == nil || op.pack.opaque:
		return b.invalid(expr.Span)
	case index.Sign() < 0 || index.Cmp(big.NewInt(int64(len(op.pack.elements)))) >= 0:
		return b.fail(diag.ConstantFailure, expr.Span, "`%s` has %s, so it has no element %s", op.label, count(len(op.pack.elements), "element"), index)
	}
	return variableNode(op.pack.elements[index.Int64()], expr.Span)
}

// slicing checks `a[i..<j]`, after `ref`, `ref mut` or neither. Only text and receivers can do without.
func (b *body) slicing(expr *ast.Brackets, prefix ast.Operator, isReceiver bool) typed.Node {
	bounds := expr.Arguments[0].(*ast.Range)
	whole := b.container(expr.Operand)
	var endpoints [2]typed.Node
	valid := !isInvalid(whole)
	for i, endpoint := range []ast.Expr{bounds.Low, bounds.High} {
		if endpoint != nil {
			endpoints[i] = b.integerOperand(endpoint, "the end of a range")
			valid = valid && !isInvalid(endpoints[i])
		}
	}
	t := typeOf(whole).Carrier()
	inclusive := bounds.High != nil && !bounds.Exclusive
	switch {
	case !valid:
	case bounds.Exclusive && bounds.High == nil:
		b.errorf(diag.MisplacedExpression, bounds.Span, "`..<` needs an end").Helpf("write `..` to go to the end")
	case !isText(t) && !b.hasElements(t):
		b.errorf(diag.UndefinedOperator, expr.Span, "`%s` cannot be sliced", typeOf(whole))
	case isText(t) && prefix != ast.NoOperator:
		b.errorf(diag.MisplacedExpression, expr.Span, "a range of text is a `StringView`, and is written without `ref`")
	case !isText(t) && prefix == ast.NoOperator && !isReceiver:
		b.errorf(diag.MisplacedExpression, expr.Span, "a slice is a borrow").Helpf("write `ref` or `ref mut` before it")
	case !b.checkEndpoints(whole, endpoints, inclusive, bounds.Span):
	case isText(t):
		return b.textRange(whole, endpoints, inclusive, expr)
	default:
		return b.subslice(whole, endpoints, inclusive, prefix == ast.RefMut, expr)
	}
	return b.invalid(expr.Span, whole)
}

func (b *body) checkEndpoints(whole typed.Node, endpoints [2]typed.Node, inclusive bool, span source.Span) bool {
	low, high := constantOf(endpoints[0]), constantOf(endpoints[1])
	t, text := typeOf(whole).Carrier(), constantOf(whole)
	length := big.NewInt(t.Length)
	if text != nil {
		length.SetInt64(int64(utf8.RuneCountInString(text.Text)))
	}
	problem := ""
	switch {
	case low != nil && !fold.Fits(low.Integer, b.Types.Uint) || high != nil && !fold.Fits(high.Integer, b.Types.Uint):
		problem = "has an end that is negative or too large"
	case low != nil && high != nil && low.Integer.Cmp(high.Integer) > 0:
		problem = "starts after its end"
	case t.Kind != types.Array && text == nil:
	case low != nil && low.Integer.Cmp(length) > 0, high != nil && !fold.Holds(ast.UpperRelation(inclusive), high.Integer.Cmp(length)):
		problem = "reaches past the end of `" + t.String() + "`"
	}
	if problem != "" {
		b.errorf(diag.ConstantFailure, span, "this range %s", problem)
	}
	return problem == ""
}

func (b *body) rangeCheck(variant string, span source.Span) *typed.Failure {
	return b.check(typed.ReasonBounds, "RangeError", variant, span)
}

func (b *body) subslice(whole typed.Node, endpoints [2]typed.Node, inclusive, mutable bool, expr *ast.Brackets) typed.Node {
	t, span := typeOf(whole).Carrier(), bracketAt(expr)
	switch {
	case !mutable:
	case t.Kind == types.Slice:
		b.requireExclusive(whole, expr.Span, "mutably borrow")
	default:
		b.requireMutable(whole, expr.Span, "mutably borrow")
		b.requireUnconstrained(whole, expr.Span)
	}
	if t.Kind != types.Slice {
		b.checkAligned(whole, expr.Span)
	}
	return &typed.Subslice{
		Base: at(expr.Span, b.Types.Slice(t.Item(), mutable)), Place: whole,
		Low: endpoints[0], High: endpoints[1], Inclusive: inclusive, At: span,
		Failures: [3]*typed.Failure{b.rangeCheck("InvalidRange", span), b.rangeCheck("StartAfterEnd", span), b.rangeCheck("OutOfBounds", span)},
	}
}

// textRange is a view of some of the runes of a string.
func (b *body) textRange(text typed.Node, endpoints [2]typed.Node, inclusive bool, expr *ast.Brackets) typed.Node {
	span := bracketAt(expr)
	var steps []typed.Node
	hold := func(value typed.Node) typed.Node { return b.holdIn(&steps, value) }
	require := func(relation ast.Operator, left, right typed.Node, variant string) {
		failure := b.checkOrPanic(typed.ReasonBounds, "RangeError", variant, span)
		steps = append(steps, b.require(b.compare(relation, left, right, span), failure, span))
	}
	view := hold(b.textView(text))
	for i, endpoint := range endpoints {
		if endpoint != nil {
			endpoints[i] = hold(endpoint)
		}
	}
	for i, endpoint := range endpoints {
		if endpoint != nil {
			endpoints[i] = hold(b.toUint(take(endpoint), b.checkOrPanic(typed.ReasonBounds, "RangeError", "InvalidRange", span), span))
		}
	}
	length := hold(b.callCore("_RuneCount", span, nil, take(view)))
	start, end := endpoints[0], endpoints[1]
	if start == nil {
		start = integer(0, b.Types.Uint, span)
	}
	if end == nil {
		end = length
		require(ast.LessEqual, start, length, "OutOfBounds")
	} else {
		require(ast.LessEqual, start, end, "StartAfterEnd")
		require(ast.UpperRelation(inclusive), end, length, "OutOfBounds")
	}
	end = take(end)
	if inclusive {
		end = intrinsic(typed.WrappingAdd, b.Types.Uint, span, end, integer(1, b.Types.Uint, span))
	}
	return sequence(expr.Span, steps, b.callCore("_TextRange", span, nil, take(view), take(start), end))
}
