package typecheck

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The fields of a string or a view.
const textDataField, textSizeField = 0, 1

// textChain is a run of `+` and interpolations that is still growing. It becomes one allocation.
type textChain struct {
	typed.Base
	parts        []typed.Node
	operatorAt   source.Span
	interpolated bool
}

func (b *body) textView(node typed.Node) typed.Node {
	if typeOf(node).Is(types.StringView) {
		return retype(b.value(node), b.Types.StringView)
	}
	return &typed.Borrow{Base: at(spanOf(node), b.Types.StringView), Place: b.lasting(node)}
}

// lasting puts a string literal in static storage, so that a borrow of it may outlive the expression.
func (b *body) lasting(node typed.Node) typed.Node {
	value := constantOf(node)
	if value == nil || typeOf(node) != b.Types.String {
		return node
	}
	return &typed.Global{Base: at(spanOf(node), b.Types.String), Static: b.literalText(value.Text, spanOf(node)).Static}
}

func (c *Checker) literalText(text string, span source.Span) *static {
	s := c.literalTexts[text]
	if s == nil {
		s = c.fileEnv(c.core.files[0]).newStatic(ast.Name{Span: span, Text: strconv.Quote(text)}, false)
		s.Type, s.Symbol = c.Types.String, fmt.Sprintf("literal:%08x", crc32.ChecksumIEEE([]byte(text)))
		s.value = &ast.String{Span: span, Value: text}
		c.literalTexts[text] = s
	}
	return s
}

func (b *body) textSize(node typed.Node, span source.Span) typed.Node {
	if value := b.peek(node); value != nil {
		return integer(int64(len(value.Text)), b.Types.Uint, span)
	}
	return take(field(node, textSizeField, span))
}

// summand checks an operand of `+`, and leaves a chain of text open.
func (b *body) summand(expr ast.Expr, want *types.Type) typed.Node {
	switch inner := unparenthesised(expr).(type) {
	case *ast.Interpolation:
		return b.interpolation(inner)
	case *ast.Binary:
		if inner.Operator == ast.Add && b.literalOf(inner).class == notLiteral {
			return b.binary(inner, nil)
		}
	}
	if want != nil && want.Is(types.Char) {
		want = nil // a character that is joined need not fit the other one's type
	}
	return b.operand(expr, want)
}

func (b *body) joinsText(node typed.Node) bool {
	t := typeOf(node)
	return isText(t) || t.Is(types.Char) || t.Is(types.Rune) || b.isResult(t) && t == b.textResult()
}

// join adds operands of `+` to a chain.
func (b *body) join(span, operatorAt source.Span, operands ...typed.Node) typed.Node {
	chain := &textChain{Base: at(span, b.Types.String), operatorAt: operatorAt}
	for i, operand := range operands {
		if inner, ok := operand.(*textChain); ok {
			if i == 0 {
				chain.parts, chain.operatorAt = inner.parts, inner.operatorAt
			} else {
				chain.parts = append(chain.parts, inner.parts...)
			}
			chain.interpolated = chain.interpolated || inner.interpolated
			continue
		}
		operand = b.textOfResult(operand)
		switch typeOf(operand).Kind {
		case types.String, types.Char, types.Rune:
			chain.parts = append(chain.parts, operand)
		case types.Invalid:
			return b.invalid(span)
		default:
			b.errorf(diag.InvalidTextOperand, span, "`+` cannot join `%s` and `%s`", typeOf(operands[0]), typeOf(operands[1])).
				With("left", typeOf(operands[0])).With("right", typeOf(operands[1])).
				Helpf("use an interpolated string, or `ToString()` under `try`")
			return b.invalid(span)
		}
	}
	return chain
}

// textOfResult unwraps a part that is a Result[string, StringError].
func (b *body) textOfResult(part typed.Node) typed.Node {
	if t := typeOf(part); !b.isResult(t) || t != b.textResult() {
		return part
	}
	if b.region == nil {
		return b.fail(diag.TextNeedsTry, spanOf(part), "this part of the text can fail, so the whole needs `try`")
	}
	return b.unwrap(part)
}

func (b *body) interpolation(expr *ast.Interpolation) typed.Node {
	chain := &textChain{Base: at(expr.Span, b.Types.String), operatorAt: expr.Span}
	for _, part := range expr.Parts {
		node := b.textOfResult(through(b.expr(part, nil)))
		switch t := typeOf(node); {
		case t.Is(types.Invalid):
			return b.invalid(expr.Span)
		case isValueless(t) || b.isPack(t):
			return b.fail(diag.TypeMismatch, part.Extent(), "this hole has no value to show")
		}
		_, folds := b.constantText(node)
		chain.interpolated = chain.interpolated || !folds && !b.isConstantNumber(node)
		chain.parts = append(chain.parts, node)
	}
	return chain
}

// isConstantNumber recognises the constant numbers whose text is left to the library.
func (b *body) isConstantNumber(node typed.Node) bool {
	_, isDecimal := node.(*typed.Struct)
	return isNumber(typeOf(node)) && (isDecimal || b.peek(node) != nil)
}

// constantText returns the text of a part that is known now.
func (b *body) constantText(part typed.Node) (string, bool) {
	value := b.peek(part)
	if value == nil {
		return "", false
	}
	switch typeOf(part).Kind {
	case types.String:
		return value.Text, true
	case types.Char, types.Rune:
		return string(rune(value.Integer.Int64())), true
	case types.Integer:
		return value.Integer.String(), true
	case types.Bool:
		return strconv.FormatBool(value.Integer.Sign() != 0), true
	default:
		return "", false
	}
}

// mergeConstants joins neighbouring parts that are known now.
func (b *body) mergeConstants(chain *textChain) []typed.Node {
	var parts []typed.Node
	var run strings.Builder
	flush := func() {
		if run.Len() > 0 {
			parts = append(parts, b.text(run.String(), chain.Span))
			run.Reset()
		}
	}
	for _, part := range chain.parts {
		if text, known := b.constantText(part); known {
			b.countJoined(text, chain.Span)
			run.WriteString(text)
			continue
		}
		flush()
		parts = append(parts, part)
	}
	flush()
	return parts
}

// finishText turns a chain into a string, and leaves any other node as it is.
func (b *body) finishText(node typed.Node) typed.Node {
	chain, ok := node.(*textChain)
	if !ok {
		return node
	}
	parts := b.mergeConstants(chain)
	if len(parts) == 0 || len(parts) == 1 && constantOf(parts[0]) != nil && typeOf(parts[0]) == b.Types.String {
		b.provenCheck("StringError")
		return append(parts, b.text("", chain.Span))[0]
	}
	partTypes, arguments := b.textArguments(chain, parts, false)
	return b.checkedResult(b.callCore("_Join", chain.operatorAt, partTypes, arguments...), typed.ReasonText, nil)
}

// textArguments borrows each part. With copied set, or before a part that could change it, it borrows a copy.
func (b *body) textArguments(chain *textChain, parts []typed.Node, copied bool) (partTypes []*types.Type, arguments []typed.Node) {
	if chain.interpolated && b.region == nil {
		b.errorf(diag.TextNeedsTry, chain.Span, "building this text can fail, so it needs `try`").
			Helpf("write `try` before it, with a handler if the function cannot return a `StringError`")
	}
	lastLoud := -1
	for i, part := range parts {
		if !isQuiet(part) {
			lastLoud = i
		}
	}
	for i, part := range parts {
		if (copied || i < lastLoud) && typeOf(part).IsCopyable() {
			part = b.value(part)
		}
		partTypes, arguments = append(partTypes, typeOf(part)), append(arguments, b.borrow(b.lasting(b.aligned(part)), forReading))
	}
	return partTypes, arguments
}

// appendText is `place += value`, which can grow the string where it is.
func (b *body) appendText(place typed.Node, assign *ast.Assign) typed.Node {
	chain, ok := b.join(assign.Span, assign.OperatorAt, b.text("", assign.Span), b.summand(assign.Value, nil)).(*textChain)
	if !ok {
		return b.invalid(assign.Span)
	}
	_, isStatic := rootOf(place).node.(*typed.Global)
	if isStatic && slices.ContainsFunc(chain.parts, func(part typed.Node) bool { return !isQuiet(part) }) || isMisaligned(place) {
		// The right side may change the static, and that change must be overwritten.
		current := b.temporary(typeOf(place), assign.Span)
		chain.parts[0] = variableNode(current, assign.Span)
		return &typed.Assign{Base: b.void(assign.Span), Place: place, Current: current, Value: b.finishText(chain)}
	}
	partTypes, arguments := b.textArguments(chain, b.mergeConstants(chain), true)
	target := b.borrow(place, forWriting)
	target.Implicit = true
	call := b.callCore("_Append", assign.OperatorAt, partTypes, append([]typed.Node{target}, arguments...)...)
	return b.checkedResult(call, typed.ReasonText, nil)
}
