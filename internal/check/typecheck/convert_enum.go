package typecheck

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/coverage"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// enumText is string(e) for a string enum.
func (b *body) enumText(node typed.Node, span source.Span) typed.Node {
	var arms []typed.Arm
	known := b.peek(node)
	for _, member := range typeOf(node).DistinctMembers() {
		if known != nil && known.Integer.Cmp(member.Value) == 0 {
			return b.text(member.Text, span)
		}
		pattern := typed.Pattern{Steps: []typed.Step{typed.MemberStep(member.Value)}}
		arms = append(arms, typed.Arm{Span: span, Pattern: pattern, Body: b.text(member.Text, span)})
	}
	return matchNode(b.Types.String, span, node, arms...)
}

// toEnum converts a number or a string to an enum; it returns nil for any other operand.
func (b *body) toEnum(node typed.Node, t *types.Type, span source.Span) typed.Node {
	shape, from := t.Shape(), typeOf(node)
	if shape.IsText && !isText(from) || !shape.IsText && !from.Is(types.Integer) {
		return nil
	}
	if value := b.peek(node); value != nil {
		return b.constantToEnum(value, from, t, span)
	}
	var needsTry *diag.Diagnostic
	if b.region == nil && !b.inLibrary() {
		needsTry = &diag.Diagnostic{ID: diag.UncheckedConversion, Span: span,
			Message: fmt.Sprintf("not every `%s` is a value of `%s`, so this conversion needs `try`", from, t)}
	}
	failure := func(variant string) *typed.Failure {
		result := b.checkOrPanic(typed.ReasonOverflow, "EnumValueError", variant, span)
		result.Unproven = needsTry
		return result
	}
	if shape.IsText {
		return b.textToEnum(node, t, failure("UndeclaredValue"), span)
	}
	low, high := shape.Base.Limits()
	if shape.OpenBits > 0 {
		low, high = t.Bounds()
	}
	inRange := &typed.RequireWithin{Base: at(span, from), Operand: b.scalar(node), Low: low, High: high, Failure: failure("OutOfRange")}
	if shape.OpenBits > 0 {
		return intrinsic(typed.Cast, t, span, inRange)
	}
	declaration, held := b.hold(intrinsic(typed.Cast, shape.Base, span, inRange))
	var declared typed.Node
	for _, run := range memberRuns(t) {
		declared = b.logical(ast.Or, declared, b.inRange(held, bigInteger(run.Low, shape.Base, span), bigInteger(run.High, shape.Base, span), false, span))
	}
	require := b.require(declared, failure("UndeclaredValue"), span)
	return sequence(span, []typed.Node{declaration, require}, intrinsic(typed.Cast, t, span, take(held)))
}

func (b *body) constantToEnum(value *typed.Value, from, t *types.Type, span source.Span) typed.Node {
	shape := t.Shape()
	b.provenCheck("EnumValueError")
	if shape.OpenBits > 0 && fold.Fits(value.Integer, t) {
		return bigInteger(value.Integer, t, span)
	}
	index := slices.IndexFunc(shape.Members, func(member types.Member) bool {
		return shape.IsText && member.Text == value.Text || !shape.IsText && member.Value.Cmp(value.Integer) == 0
	})
	if index < 0 {
		return b.fail(diag.ConstantFailure, span, "%s is not a value of `%s`", fold.Spell(value, from), t)
	}
	return b.enumMember(t, index, span)
}

// memberRuns returns an enum's values as runs of consecutive numbers.
func memberRuns(t *types.Type) []typed.Range {
	var values coverage.Numbers
	for _, member := range t.Carrier().Shape().Members {
		values.Add(typed.Range{Low: member.Value, High: member.Value})
	}
	return values.Runs()
}

func (b *body) textToEnum(node typed.Node, t *types.Type, failure *typed.Failure, span source.Span) typed.Node {
	declaration, held := b.hold(b.textView(node))
	var result typed.Node = &typed.Fail{Base: b.never(span), Failure: failure}
	for _, member := range slices.Backward(t.DistinctMembers()) {
		same := b.compareText(ast.Equal, held, b.text(member.Text, span), span)
		result = &typed.If{Base: at(span, t), Condition: same, Then: bigInteger(member.Value, t, span), Else: result}
	}
	return sequence(span, []typed.Node{declaration}, result)
}
