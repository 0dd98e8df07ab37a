package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// intrinsicShape is how an intrinsic's arguments and result are typed.
type intrinsicShape uint8

const (
	sameType     intrinsicShape = iota // all arguments and the result have one type
	sameTypeTest                       // all arguments have one type, and the result is a bool
	converting                         // a type, then a value
	loading
	storing
	atomically
	special
)

type intrinsicRule struct {
	operation typed.Operation
	shape     intrinsicShape
	arity     int
}

var intrinsicRules = map[string]intrinsicRule{
	"WrappingAdd": {typed.WrappingAdd, sameType, 2}, "WrappingSubtract": {typed.WrappingSubtract, sameType, 2},
	"WrappingMultiply": {typed.WrappingMultiply, sameType, 2}, "MultiplyHigh": {typed.MultiplyHigh, sameType, 2},
	"Divide": {typed.Divide, sameType, 2}, "Remainder": {typed.Remainder, sameType, 2},
	"ShiftLeft": {typed.ShiftLeft, sameType, 2}, "ShiftRight": {typed.ShiftRight, sameType, 2},
	"RotateLeft": {typed.RotateLeft, sameType, 2}, "RotateRight": {typed.RotateRight, sameType, 2},
	"LeadingZeros": {typed.LeadingZeros, sameType, 1}, "TrailingZeros": {typed.TrailingZeros, sameType, 1},
	"CountOnes": {typed.CountOnes, sameType, 1}, "SwapBytes": {typed.SwapBytes, sameType, 1},
	"ReverseBits": {typed.ReverseBits, sameType, 1}, "FloatAbs": {typed.FloatAbs, sameType, 1},
	"SquareRoot": {typed.SquareRoot, sameType, 1}, "AddOverflows": {typed.AddOverflows, sameTypeTest, 2},
	"SubtractOverflows": {typed.SubtractOverflows, sameTypeTest, 2}, "MultiplyOverflows": {typed.MultiplyOverflows, sameTypeTest, 2},
	"Cast": {typed.Cast, converting, 2}, "Bitcast": {typed.Bitcast, converting, 2},
	"Load": {typed.Load, loading, 1}, "VolatileLoad": {typed.VolatileLoad, loading, 1},
	"Store": {typed.Store, storing, 2}, "VolatileStore": {typed.VolatileStore, storing, 2},
	"Destroy": {typed.Destroy, special, 1}, "PointerAdd": {typed.PointerAdd, special, 2},
	"MoveBytes": {typed.MoveBytes, special, 3}, "FillBytes": {typed.FillBytes, special, 3},
	"Allocate": {typed.Allocate, special, 1}, "Free": {typed.Free, special, 2},
	"MakeSlice": {typed.MakeSlice, special, 2}, "SliceData": {typed.SliceData, special, 1},
	"AtomicLoad": {typed.AtomicLoad, atomically, 2}, "AtomicStore": {typed.AtomicStore, atomically, 3},
	"AtomicSwap": {typed.AtomicSwap, atomically, 3}, "AtomicAdd": {typed.AtomicAdd, atomically, 3},
	"AtomicAnd": {typed.AtomicAnd, atomically, 3}, "AtomicOr": {typed.AtomicOr, atomically, 3},
	"AtomicXor": {typed.AtomicXor, atomically, 3}, "AtomicCompareSwap": {typed.AtomicCompareSwap, atomically, 4},
	"Fence":       {typed.Fence, atomically, 1},
	"VariantName": {typed.VariantName, special, 1},
}

// compilerCall checks `@intrinsic.Name(...)` and `@type.Name(...)`, which only the library may use.
func (b *body) compilerCall(call *ast.CompilerCall) typed.Node {
	var result typed.Node
	if b.inLibrary() && len(call.Path) == 2 {
		name := call.Path[1].Text
		switch rule, known := intrinsicRules[name]; {
		case call.Path[0].Text == "type" && len(call.Arguments) > 0:
			result = b.typeQuery(name, call)
		case call.Path[0].Text != "intrinsic":
		case known && len(call.Arguments) == rule.arity:
			result = b.operation(rule, call)
		default:
			result = b.pseudoIntrinsic(name, call)
		}
	}
	if result == nil {
		return b.fail(diag.UnknownName, call.Span, "the compiler defines no such `@` function")
	}
	return result
}

func (b *body) operation(rule intrinsicRule, call *ast.CompilerCall) typed.Node {
	span, exprs := call.Span, call.Arguments
	switch rule.shape {
	case sameType, sameTypeTest:
		nodes, t := b.ofOneType(nil, exprs...)
		for i, node := range nodes {
			nodes[i] = b.coerce(node, t)
		}
		if rule.shape == sameTypeTest {
			t = b.Types.Bool
		}
		return intrinsic(rule.operation, t, span, nodes...)
	case converting:
		t, operand := b.anyType(exprs[0]), b.scalar(b.indexOperand(exprs[1]))
		if value := constantOf(operand); rule.operation == typed.Cast && value != nil && value.Integer != nil && t.Is(types.Integer) {
			return bigInteger(fold.Wrap(value.Integer, t.Carrier()), t, span)
		}
		return intrinsic(rule.operation, t, span, operand)
	case atomically:
		return b.atomicIntrinsic(rule.operation, call)
	case special:
		return b.memoryOperation(rule.operation, call)
	default:
	}
	pointer := b.inferred(exprs[0])
	if !typeOf(pointer).Is(types.RawPointer) || typeOf(pointer).Carrier().Element == b.Types.Void || typeOf(pointer).Carrier().Element.IsIncomplete() {
		return b.fail(diag.TypeMismatch, span, "there is nothing to access through `%s`", typeOf(pointer))
	}
	element := typeOf(pointer).Carrier().Element
	if rule.shape == loading {
		return intrinsic(rule.operation, element, span, pointer)
	}
	return intrinsic(rule.operation, b.Types.Void, span, pointer, b.initializer(exprs[1], element))
}

func (b *body) memoryOperation(operation typed.Operation, call *ast.CompilerCall) typed.Node {
	u := b.Types
	nodes := make([]typed.Node, len(call.Arguments))
	for i, expr := range call.Arguments {
		want := u.Uint
		if operation == typed.FillBytes && i == 1 {
			want = u.Byte
		} else if operation == typed.PointerAdd {
			want = u.Int
		}
		nodes[i] = b.expr(expr, want)
		if typeOf(nodes[i]).Mutable {
			nodes[i] = b.reborrowAny(nodes[i], forReading)
		}
		nodes[i] = b.value(nodes[i])
	}
	if slices.ContainsFunc(nodes, isInvalid) {
		return b.invalid(call.Span)
	}
	result, first := u.Void, typeOf(nodes[0])
	switch operation {
	case typed.PointerAdd:
		result = first
	case typed.Allocate:
		result = u.RawPointer(u.Byte)
	case typed.MakeSlice:
		result = u.Slice(first.Element, forWriting)
	case typed.SliceData:
		result = u.RawPointer(first.Element)
	case typed.VariantName:
		result = u.String
		if first.Kind != types.Reference {
			nodes[0] = b.borrow(nodes[0], forReading)
		}
	default:
	}
	return intrinsic(operation, result, call.Span, nodes...)
}

// pseudoIntrinsic checks the intrinsics that become ordinary nodes.
func (b *body) pseudoIntrinsic(name string, call *ast.CompilerCall) typed.Node {
	span, exprs := call.Span, call.Arguments
	failure := func() *typed.Failure {
		return &typed.Failure{Reason: typed.Reason(b.exactInteger(exprs[len(exprs)-1], b.Types.Int).Int64())}
	}
	switch {
	case name == "Panic" && len(exprs) == 1:
		return &typed.Fail{Base: b.never(span), Failure: failure()}
	case name == "Require" && len(exprs) == 2:
		return b.require(b.condition(exprs[0]), failure(), span)
	case name == "Referent" && len(exprs) == 1:
		if pointer := b.inferred(exprs[0]); typeOf(pointer).Is(types.RawPointer) && typeOf(pointer).Element != b.Types.Void {
			return referent(pointer, span)
		}
		return b.fail(diag.TypeMismatch, span, "there is nothing to access through this pointer")
	case name == "HashParts" && len(exprs) == 2:
		return b.hashParts(call)
	case name == "Unwind" && len(exprs) == 0:
		return b.unwind(span)
	case name == "View" && len(exprs) == 1:
		return b.textView(through(b.expr(exprs[0], nil)))
	case name == "Main" && len(exprs) == 0:
		status := integer(0, b.Types.Int, span)
		if b.main == nil {
			return status
		}
		main := b.canonical(b.main).Func
		result := callOf(main, span)
		if main.Result == b.Types.Int {
			return result
		}
		return sequence(span, []typed.Node{result}, status)
	}
	return b.handlerIntrinsic(name, call)
}

// typeOrTypeOf returns the type that an expression names, or else the type that it has.
func (b *body) typeOrTypeOf(expr ast.Expr) *types.Type {
	op := b.resolve(expr, nil)
	if op.kind == typeOperand {
		return b.completeType(op.typeName, op.span)
	}
	return typeOf(b.evaluated(op, nil))
}

var kindTests = map[string]types.Kind{
	"IsBool": types.Bool, "IsInteger": types.Integer, "IsFloat": types.Float, "IsDecimal": types.Decimal,
	"IsChar": types.Char, "IsRune": types.Rune, "IsString": types.String, "IsStringView": types.StringView,
	"IsEnum": types.Enum, "IsUnion": types.Union, "IsError": types.Error, "IsArray": types.Array,
	"IsSlice": types.Slice, "IsReference": types.Reference,
}

func (b *body) typeQuery(name string, call *ast.CompilerCall) typed.Node {
	span := call.Span
	switch name {
	case "Reject":
		if message, ok := call.Arguments[0].(*ast.String); ok {
			b.errorf(diag.UnsatisfiedConstraint, span, "%s", message.Value)
			return b.invalidOf(b.Types.Never, span)
		}
	case "Unwrap":
		return b.unwrapNamed(b.expr(call.Arguments[0], nil))
	}
	t := b.typeOrTypeOf(call.Arguments[0])
	carrier := t.Carrier()
	if kind, ok := kindTests[name]; ok {
		return b.boolean(carrier.Kind == kind || kind == types.Array && carrier.Collection() == types.GrowableArray, span)
	}
	switch name {
	case "Name":
		if t.Kind == types.View { // like any reference, it is shown as what it refers to
			t = t.Element
		}
		return b.text(t.String(), span)
	case "IsTemporal":
		return b.boolean(b.isTemporal(t), span)
	case "IsSigned":
		return b.boolean(carrier.Signed, span)
	case "IsOpenEnum":
		return b.boolean(carrier.Kind == types.Enum && carrier.Shape().OpenBits > 0, span)
	case "IsCopyable":
		return b.boolean(t.IsCopyable(), span)
	case "ElementIsRune":
		return b.boolean(carrier.Item() == b.Types.Rune, span)
	case "ElementIsChar":
		return b.boolean(carrier.Item() == b.Types.Char, span)
	case "IsBounded":
		return b.boolean(carrier.IsCollection() && carrier.Bound() > 0, span)
	case "IsMap":
		return b.boolean(carrier.Collection() == types.Map, span)
	case "IsTrivial":
		return b.boolean(t.IsTrivial(), span)
	case "HasDefault":
		return b.boolean(b.hasDefault(t), span)
	case "Default":
		return b.requireDefault(t, span, "a value is needed")
	case "IsStored":
		return b.boolean(t.Stored() != nil, span)
	case "NeedsCleanup":
		return b.boolean(t.NeedsCleanup(), span)
	case "Alignment":
		return integer(t.Layout().Alignment, b.Types.Uint, span)
	case "Same":
		return b.boolean(t == b.typeOrTypeOf(call.Arguments[len(call.Arguments)-1]), span)
	case "HasToString":
		return b.boolean(b.declaresToString(t), span)
	}
	return nil
}

func (b *body) declaresToString(t *types.Type) bool {
	if t.Kind == types.View {
		return slices.ContainsFunc(b.interfaceOf(t.Element).slots, func(r *requirement) bool {
			return r.name.Text == "ToString" && !r.mutable && len(r.signature.Parameters) == 0 && r.signature.Result == b.textResult()
		})
	}
	decl := b.declOf(t)
	return decl != nil && decl.members["ToString"] != nil && slices.ContainsFunc(decl.members["ToString"].funcs, func(f *funcDecl) bool {
		return f.hasReceiver() && len(f.syntax.Parameters) == 0 && b.signatureOf(f).Result == b.textResult()
	})
}

// unwrapNamed views a value as its carrier, or an enum as its stored integer.
func (b *body) unwrapNamed(node typed.Node) typed.Node {
	t := typeOf(node).Carrier()
	if t.Kind == types.Enum {
		t = t.Stored()
	}
	switch {
	case t == typeOf(node):
		return node
	case typed.IsPlace(node):
		return referent(retype(b.borrow(node, forReading), b.Types.Reference(t, forReading)), spanOf(node))
	}
	return retype(node, t)
}

// isTypeCondition reports whether a library `if` is decided by types, so that its dead branch is not checked.
func isTypeCondition(expr ast.Expr) bool {
	switch expr := unparenthesised(expr).(type) {
	case *ast.CompilerCall:
		return expr.Path[0].Text == "type"
	case *ast.Member:
		return namesConfig(expr) || expr.Name.Text == "SizeOf" || expr.Name.Text == "Len" || expr.Name.Text == "Bits"
	case *ast.Unary:
		return isTypeCondition(expr.Operand)
	case *ast.Binary:
		return isTypeCondition(expr.Left) || isTypeCondition(expr.Right)
	}
	return false
}

// hashParts is `@intrinsic.HashParts(state, reference)`: the hash of the fields of a struct, or of a union's variant.
func (b *body) hashParts(call *ast.CompilerCall) typed.Node {
	span := call.Span
	state, whole := b.expr(call.Arguments[0], nil), through(b.expr(call.Arguments[1], nil))
	t := typeOf(whole)
	if part := unhashablePart(t); part != nil {
		b.reportUnhashable(t, part, span)
		return b.invalidOf(b.Types.Uint, span)
	}
	mixIn := func(state, part typed.Node) typed.Node {
		return b.callCore("_Hash", span, []*types.Type{typeOf(part)}, state, b.borrow(b.aligned(part), forReading))
	}
	if !t.Is(types.Union) {
		hash := take(state)
		for i := range t.Fields() {
			hash = mixIn(hash, field(whole, i, span))
		}
		return hash
	}
	var arms []typed.Arm
	for i, variant := range t.Variants() {
		arm := typed.Arm{Span: span, Pattern: variantPattern(i), Body: mixIn(take(state), integer(int64(i), b.Types.Uint, span))}
		if variant.Payload != nil {
			arm.Body = mixIn(arm.Body, referent(b.borrowPayload(&arm, variant.Payload), span))
		}
		arms = append(arms, arm)
	}
	return matchNode(b.Types.Uint, span, whole, arms...)
}
