package typecheck

import (
	"math"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// typeConstant returns T.SizeOf, T.Max and their like, or nil.
func (b *body) typeConstant(t *types.Type, name ast.Name, span source.Span) typed.Node {
	if name.Text == "SizeOf" {
		return b.sizeOf(t, span)
	}
	carrier, result := t.Carrier(), t
	if len(b.contractsOf(t)) > 0 {
		result = carrier
	}
	switch carrier.Kind {
	case types.Integer:
		low, high := carrier.Limits()
		switch name.Text {
		case "Min":
			return bigInteger(low, result, span)
		case "Max":
			return bigInteger(high, result, span)
		case "Bits":
			return integer(int64(carrier.Bits), b.Types.Uint, span)
		}
	case types.Float:
		if value, ok := floatConstant(name.Text, carrier.Bits); ok {
			return &typed.Constant{Base: at(span, result), Value: typed.Value{Float: value}}
		}
	case types.Rune:
		if value, ok := map[string]int64{"MinValue": 0, "MaxValue": 0x10FFFF, "ReplacementCharacter": 0xFFFD}[name.Text]; ok {
			return integer(value, result, span)
		}
	default:
	}
	return nil
}

func floatConstant(name string, bits int) (float64, bool) {
	largest, epsilon := math.MaxFloat64, 0x1p-52
	if bits == 32 {
		largest, epsilon = math.MaxFloat32, 0x1p-23
	}
	value, ok := map[string]float64{
		"Max": largest, "Min": -largest, "Epsilon": epsilon,
		"Infinity": math.Inf(1), "NegativeInfinity": math.Inf(-1), "NaN": fold.NaN(),
	}[name]
	return value, ok
}

func (b *body) sizeOf(t *types.Type, span source.Span) typed.Node {
	switch {
	case isValueless(t) || t.Kind == types.Interface || t.IsIncomplete():
		return b.fail(diag.InvalidType, span, "`%s` has no size", t)
	case b.isBeingDefined(t):
		return b.fail(diag.NotConstant, span, "the size of `%s` depends on this constant", t)
	case t.IsOpaque():
		return b.invalidOf(b.Types.Uint, span)
	case !b.checkSize(t, span):
		return b.invalid(span)
	}
	return integer(t.Layout().Size, b.Types.Uint, span)
}

// builtinMember resolves the members of values that the checker implements itself.
func (b *body) builtinMember(node typed.Node, name ast.Name, span source.Span) (operand, bool) {
	t := typeOf(node)
	method := operand{kind: builtinOperand, span: span, label: name.Text, node: node}
	isSequence := t.Item() != nil || b.isPack(t)
	if b.isAtomicMethod(t, name.Text) {
		return method, true
	}
	switch name.Text {
	case "len", "ptr", "scale":
		if name.Text != "scale" && (isSequence || t.Is(types.String)) || name.Text == "scale" && t.Is(types.Decimal) {
			name.Text = map[string]string{"len": "Len", "ptr": "Ptr", "scale": "Scale"}[name.Text]
			b.report.Add(&diag.Diagnostic{ID: diag.OldSpelling, Severity: diag.Information, Span: name.Span, Message: "this is now spelled `" + name.Text + "`"})
			return b.valueMember(node, name, span), true
		}
	case "Len":
		if isSequence {
			return valueOf(b.length(node, span)), true
		}
	case "IsEmpty":
		if isSequence {
			return valueOf(b.compare(ast.Equal, b.length(node, span), integer(0, b.Types.Uint, span), span)), true
		}
	case "SizeOf":
		return valueOf(b.valueSize(node, span)), true
	case "Ptr":
		if !b.isPack(t) && (!t.IsCollection() || b.hasElements(t)) {
			return valueOf(b.address(node, span)), true
		}
	case "ToString":
		return method, t.Kind != types.Void
	case "Ok", "Err", "IsOk", "IsErr":
		return method, b.isResult(t)
	case "IsSome", "IsNone":
		return method, b.isOption(t)
	case "OkRef", "ErrRef":
		if b.isResult(t) {
			return valueOf(b.payloadReference(node, name.Text == "OkRef", span)), true
		}
	}
	return operand{}, false
}

// length is the number of elements of an array, a slice, a collection or a variadic pack.
func (b *body) length(node typed.Node, span source.Span) typed.Node {
	switch t := typeOf(node).Carrier(); {
	case t.Kind == types.Array:
		return b.after(node, integer(t.Length, b.Types.Uint, span))
	case t.Item() != nil:
		return &typed.Length{Base: at(span, b.Types.Uint), Place: node}
	default:
		return take(field(node, packLengthField, span))
	}
}

func (b *body) packLength(pack *typePack, span source.Span) typed.Node {
	if pack.opaque {
		return b.invalidOf(b.Types.Uint, span)
	}
	return integer(int64(len(pack.elements)), b.Types.Uint, span)
}

func (b *body) valueSize(node typed.Node, span source.Span) typed.Node {
	switch t := typeOf(node).Carrier(); {
	case isText(t):
		return b.textSize(node, span)
	case t.IsSequence() && t.Kind != types.Array:
		return intrinsic(typed.WrappingMultiply, b.Types.Uint, span, b.length(node, span), b.sizeOf(t.Item(), span))
	case t.IsCollection():
		return b.fail(diag.UnknownMember, span, "the contents of `%s` have no `SizeOf`", typeOf(node))
	default:
		return b.after(node, b.sizeOf(t, span))
	}
}

// address is `place.Ptr`.
func (b *body) address(node typed.Node, span source.Span) typed.Node {
	b.requireUnsafe(span, "`Ptr`")
	t := typeOf(node).Carrier()
	switch {
	case t.Kind == types.Slice || t.IsCollection() && typed.IsPlace(node):
		return intrinsic(typed.SliceData, b.Types.RawPointer(t.Item()), span, b.sharedSlice(node))
	case t.Kind == types.StringView || t.Kind == types.String && (typed.IsPlace(node) || constantOf(node) != nil):
		return take(field(node, textDataField, span))
	case !typed.IsPlace(node):
		return b.fail(diag.NotAPlace, span, "a temporary has no `Ptr`; bind it to a variable first")
	}
	pointer := b.pointerTo(node, span)
	if t.Kind == types.Array {
		return retype(pointer, b.Types.RawPointer(t.Element))
	}
	return pointer
}

// payloadReference is OkRef or ErrRef.
func (b *body) payloadReference(node typed.Node, ok bool, span source.Span) typed.Node {
	index := types.Err
	if ok {
		index = types.Ok
	}
	payload := typeOf(node).Variants()[index].Payload
	if payload == nil {
		return b.fail(diag.UnknownMember, span, "a `Result` of `void` has no `OkRef`")
	}
	found := typed.Arm{Span: span, Pattern: variantPattern(index)}
	reference := b.borrowPayload(&found, payload)
	result := b.coreType("Option", typeOf(reference))
	found.Body = some(result, take(reference))
	if !typed.IsPlace(node) {
		node = referent(b.borrow(node, forReading), span) // keeps the temporary to the end of the full expression
	}
	return matchNode(result, span, node, found, typed.Arm{Span: span, Body: none(result, span)})
}

func (b *body) callBuiltin(op operand, call *ast.Call, want *types.Type) typed.Node {
	span := call.Span
	switch op.label {
	case "len":
		return b.callLen(call)
	case "fill":
		return b.callFill(call, want)
	case "atomic.Fence":
		return b.callFence(call)
	}
	if op.node != nil && b.isAtomicMethod(typeOf(op.node), op.label) {
		return b.callAtomic(op, call)
	}
	if len(call.Arguments) > 0 {
		d := b.errorf(diag.WrongArguments, span, "`%s` takes no arguments", op.label)
		if op.label == "ToString" && typeOf(op.node).Item() != nil {
			d.Note("a format for the elements of an array or a collection is not implemented yet")
		}
		return b.invalid(span)
	}
	index := types.Ok
	if op.label == "Err" || op.label == "IsErr" || op.label == "IsNone" {
		index = types.Err
	}
	switch op.label {
	case "ToString":
		return b.defaultText(op.node, span)
	case "Ok", "Err":
		return b.projection(op.node, index, span)
	}
	return &typed.Test{Base: at(span, b.Types.Bool), Place: op.node, Pattern: variantPattern(index)}
}

func (b *body) defaultText(node typed.Node, span source.Span) typed.Node {
	return b.callCore("_ToString", span, []*types.Type{typeOf(node)}, b.borrow(b.aligned(node), forReading))
}

// projection is `r.Ok()` or `r.Err()`, which consume a receiver that can be moved.
func (b *body) projection(node typed.Node, index int, span source.Span) typed.Node {
	t := typeOf(node)
	if t.Variants()[index].Payload == nil {
		b.errorf(diag.UnknownMember, span, "a `Result` of `void` has no `Ok()`").Helpf("use `IsOk()`")
		return b.invalid(span)
	}
	result := b.coreType("Option", t.Arguments[index])
	wrap := func(payload typed.Node) typed.Node { return some(result, payload) }
	return matchNode(result, span, b.consumed(node), b.variantArm(t, index, span, wrap), typed.Arm{Span: span, Body: none(result, span)})
}

func (b *body) callLen(call *ast.Call) typed.Node {
	if len(call.Arguments) != 1 {
		return b.fail(diag.WrongArguments, call.Span, "`len` takes 1 argument")
	}
	b.asksLength = call.Arguments[0]
	node := b.container(call.Arguments[0])
	switch t := typeOf(node); {
	case isInvalid(node):
		return b.invalid(call.Span, node)
	case t.Item() != nil || b.isPack(t):
		return b.length(node, call.Span)
	case isText(t):
		return b.callCore("_RuneCount", call.Span, nil, b.textView(node))
	default:
		return b.fail(diag.WrongArguments, call.Span, "`len` takes a string, an array, a slice or a collection, not `%s`", t)
	}
}

// container checks an expression whose elements are wanted, and looks through references to it.
func (b *body) container(expr ast.Expr) typed.Node {
	return through(b.unwrapped(b.evaluated(b.receiverOperand(expr), nil)))
}

func (b *body) callFill(call *ast.Call, want *types.Type) typed.Node {
	switch {
	case want == b.Types.Invalid:
		return b.invalid(call.Span)
	case want == nil || !want.Is(types.Array) && !want.Is(types.String) && want.Collection() != types.GrowableArray:
		return b.fail(diag.MissingContext, call.Span, "`fill` needs an array type or `string` from its context")
	case !want.Is(types.Array) && len(call.Arguments) == 2:
		return b.repeated(call, want)
	case !want.Is(types.Array):
		return b.fail(diag.WrongArguments, call.Span, "`fill` takes a value and a count for `%s`", want)
	case len(call.Arguments) != 1:
		return b.fail(diag.WrongArguments, call.Span, "`fill` takes 1 argument for a fixed array")
	}
	array := want.Carrier()
	element := b.initializer(call.Arguments[0], array.Element)
	if !array.Element.IsCopyable() {
		return b.fail(diag.NotCopyable, call.Span, "`fill` copies its value, and `%s` is move-only", array.Element)
	}
	return b.enforce(&typed.Repeat{Base: at(call.Span, array), Element: element}, want, call.Span)
}
