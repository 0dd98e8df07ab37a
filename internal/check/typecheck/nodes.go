package typecheck

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The builders of this file check nothing.

func at(span source.Span, t *types.Type) typed.Base { return typed.Base{Span: span, Type: t} }

func (e *env) void(span source.Span) typed.Base  { return at(span, e.Types.Void) }
func (e *env) never(span source.Span) typed.Base { return at(span, e.Types.Never) }

func typeOf(node typed.Node) *types.Type { return node.Info().Type }
func spanOf(node typed.Node) source.Span { return node.Info().Span }
func isInvalid(node typed.Node) bool     { return typeOf(node).Is(types.Invalid) }

func variableNode(local *typed.Local, span source.Span) *typed.Variable {
	return &typed.Variable{Base: at(span, local.Type), Local: local}
}

func field(place typed.Node, index int, span source.Span) typed.Node {
	return &typed.Field{Base: at(span, typeOf(place).Fields()[index].Type), Place: place, Index: index}
}

func referent(reference typed.Node, span source.Span) typed.Node {
	t := typeOf(reference).Carrier()
	if t.Kind != types.Invalid { // as a pointer to an invalid type is
		t = t.Element
	}
	return &typed.Referent{Base: at(span, t), Place: reference}
}

// through follows plain references to the place that they refer to.
func through(node typed.Node) typed.Node {
	for typeOf(node).Kind == types.Reference {
		node = referent(node, spanOf(node))
	}
	return node
}

func (e *env) element(array typed.Node, index int64, span source.Span) typed.Node {
	return &typed.Element{Base: at(span, typeOf(array).Carrier().Element), Place: array, Index: integer(index, e.Types.Uint, span), At: span}
}

// The values of a parameter that says whether a borrow, or its type, is mutable.
const forReading, forWriting = false, true

func (e *env) borrow(place typed.Node, mutable bool) *typed.Borrow {
	return &typed.Borrow{Base: at(spanOf(place), e.Types.Reference(typeOf(place), mutable)), Place: place}
}

// pointerTo is the address of a place, which makes no loan.
func (e *env) pointerTo(place typed.Node, span source.Span) typed.Node {
	return &typed.Borrow{Base: at(span, e.Types.RawPointer(typeOf(place))), Place: place}
}

func integer(value int64, t *types.Type, span source.Span) typed.Node {
	return bigInteger(big.NewInt(value), t, span)
}

func bigInteger(value *big.Int, t *types.Type, span source.Span) typed.Node {
	return &typed.Constant{Base: at(span, t), Value: typed.Value{Integer: value}}
}

func (e *env) boolean(value bool, span source.Span) typed.Node {
	if value {
		return integer(1, e.Types.Bool, span)
	}
	return integer(0, e.Types.Bool, span)
}

func (e *env) text(value string, span source.Span) typed.Node {
	return &typed.Constant{Base: at(span, e.Types.String), Value: typed.Value{Text: value}}
}

// constantOf returns the value of a node that is a constant, and otherwise nil.
func constantOf(node typed.Node) *typed.Value {
	if constant, ok := node.(*typed.Constant); ok {
		return &constant.Value
	}
	return nil
}

func intrinsic(operation typed.Operation, t *types.Type, span source.Span, arguments ...typed.Node) typed.Node {
	return &typed.Intrinsic{Base: at(span, t), Operation: operation, Arguments: arguments}
}

// retype gives a value another type of the same representation.
func retype(value typed.Node, t *types.Type) typed.Node {
	if typeOf(value) == t {
		return value
	}
	if constant, ok := value.(*typed.Constant); ok && t.IsCopyable() {
		return &typed.Constant{Base: at(constant.Span, t), Value: constant.Value}
	}
	return &typed.Retype{Base: at(spanOf(value), t), Operand: value}
}

// take reads a place that the checker made up: a copy if it can be one, or else a move.
func take(place typed.Node) typed.Node {
	switch {
	case !typed.IsPlace(place):
		return place
	case typeOf(place).IsCopyable():
		return &typed.Copy{Base: *place.Info(), Place: place}
	}
	return &typed.Move{Base: *place.Info(), Place: place}
}

// hold stores a value in a temporary, and returns the statement that does so and the temporary.
func (b *body) hold(value typed.Node) (declaration, held typed.Node) {
	span := spanOf(value)
	local := b.temporary(typeOf(value), span)
	return &typed.Declare{Base: b.void(span), Local: local, Value: value}, variableNode(local, span)
}

// holdIn is hold, and adds the statement to some steps.
func (b *body) holdIn(steps *[]typed.Node, value typed.Node) typed.Node {
	declaration, held := b.hold(value)
	*steps = append(*steps, declaration)
	return held
}

func sequence(span source.Span, steps []typed.Node, value typed.Node) typed.Node {
	if len(steps) == 0 {
		return value
	}
	return &typed.Sequence{Base: at(span, typeOf(value)), Steps: steps, Value: value}
}

func (e *env) block(span source.Span, statements ...typed.Node) *typed.Block {
	return &typed.Block{Base: e.void(span), Statements: statements}
}

func (e *env) require(condition typed.Node, failure *typed.Failure, span source.Span) typed.Node {
	return &typed.Require{Base: e.void(span), Condition: condition, Failure: failure}
}

// logical joins two conditions; the left one may be nil.
func (e *env) logical(operator ast.Operator, left, right typed.Node) typed.Node {
	if left == nil {
		return right
	}
	span := spanOf(left).To(spanOf(right))
	if l, r := constantOf(left), constantOf(right); l != nil && r != nil {
		return e.boolean(fold.Bools(operator, l.Integer.Sign() != 0, r.Integer.Sign() != 0), span)
	}
	return &typed.Binary{Base: at(span, e.Types.Bool), Operator: operator, Left: left, Right: right, At: span}
}

func (e *env) not(condition typed.Node) typed.Node {
	if value := constantOf(condition); value != nil {
		return e.boolean(value.Integer.Sign() == 0, spanOf(condition))
	}
	return &typed.Unary{Base: at(spanOf(condition), e.Types.Bool), Operator: ast.Not, Operand: condition}
}

// coreValue builds a variant or a member of one of the core's types.
func (e *env) coreValue(typeName, variant string, payload typed.Node, span source.Span) typed.Node {
	t := e.coreType(typeName)
	index := e.declOf(t).members[variant].index
	if t.Kind == types.Enum {
		return e.enumMember(t, index, span)
	}
	return &typed.Variant{Base: at(span, t), Index: index, Payload: payload}
}

func (b *body) callCore(name string, span source.Span, typeArguments []*types.Type, arguments ...typed.Node) typed.Node {
	fn := b.instantiate(b.coreEntity(name).funcs[0], typeArguments, b.instance, span).Func
	return callOf(fn, span, arguments...)
}

func (c *Checker) textResult() *types.Type {
	return c.coreType("Result", c.Types.String, c.coreType("StringError"))
}

// isQuiet reports whether evaluating a node can neither fail nor change anything.
func isQuiet(node typed.Node) bool {
	for {
		switch part := node.(type) {
		case *typed.Constant, *typed.Zero, *typed.Variable, *typed.Global, *typed.Environment:
			return true
		case *typed.Field:
			node = part.Place
		case *typed.Referent:
			node = part.Place
		case *typed.Copy:
			node = part.Place
		default:
			return false
		}
	}
}

// after gives result once a receiver whose value is not needed has been evaluated.
func (b *body) after(receiver, result typed.Node) typed.Node {
	if isQuiet(receiver) {
		return result
	}
	if typed.IsPlace(receiver) {
		receiver = b.pointerTo(receiver, spanOf(receiver))
	}
	return sequence(spanOf(result), []typed.Node{receiver}, result)
}

// variantArm is an arm for one variant of a carrier. If that has a payload, body is given it as a value.
func (b *body) variantArm(t *types.Type, index int, span source.Span, body func(payload typed.Node) typed.Node) typed.Arm {
	arm := typed.Arm{Span: span, Pattern: variantPattern(index)}
	arm.Body = body(b.takePayload(&arm, t.Variants()[index].Payload))
	if arm.Body == nil {
		arm.Body = b.block(span)
	}
	return arm
}

// takePayload makes an arm bind the t that its pattern reaches, and returns that as a value. It is nil if t is.
func (b *body) takePayload(arm *typed.Arm, t *types.Type) typed.Node {
	if t == nil {
		return nil
	}
	local := b.temporary(t, arm.Span)
	arm.Pattern.Bindings = bindingByValue(local)
	return &typed.Move{Base: at(arm.Span, t), Place: variableNode(local, arm.Span)}
}

// borrowPayload makes an arm bind a shared reference to the t that its pattern reaches, and returns the variable that holds it.
func (b *body) borrowPayload(arm *typed.Arm, t *types.Type) typed.Node {
	local := b.temporary(b.Types.Reference(t, forReading), arm.Span)
	arm.Pattern.Bindings = []typed.Binding{{Local: local, Field: typed.Whole, Mode: typed.ByReference}}
	return variableNode(local, arm.Span)
}

// bindingByValue gives a local all that a pattern reaches: a copy if it can be one, or else the value itself.
func bindingByValue(local *typed.Local) []typed.Binding {
	if local.Type.IsCopyable() {
		return []typed.Binding{{Local: local, Field: typed.Whole, Mode: typed.ByCopy}}
	}
	return []typed.Binding{{Local: local, Field: typed.Whole, Mode: typed.ByMove}}
}

// errorPattern matches an `error` that holds a value of a local's type, and copies that to the local.
func errorPattern(local *typed.Local) typed.Pattern {
	return typed.Pattern{
		Steps:    []typed.Step{{Kind: typed.IsErrorType, Type: local.Type}},
		Bindings: []typed.Binding{{Local: local, Field: typed.Whole}},
	}
}

// unwrapOr gives the success of a Result or an Option, and otherwise what fail makes of the failure.
func (b *body) unwrapOr(carrier typed.Node, span source.Span, fail func(cause typed.Node) typed.Node) typed.Node {
	t := typeOf(carrier)
	return matchNode(t.Arguments[0], span, carrier, b.variantArm(t, types.Ok, span, itself), b.variantArm(t, types.Err, span, fail))
}

func variantPattern(index int) typed.Pattern {
	return typed.Pattern{Steps: []typed.Step{typed.VariantStep(index)}}
}

func matchNode(t *types.Type, span source.Span, subject typed.Node, arms ...typed.Arm) typed.Node {
	return &typed.Match{Base: at(span, t), Keyword: span, Place: subject, Arms: arms}
}

func callOf(fn *typed.Func, span source.Span, arguments ...typed.Node) typed.Node {
	return &typed.Call{Base: at(span, fn.Result), Func: fn, Arguments: arguments}
}

func constantNode(value *typed.Value, t *types.Type, span source.Span) typed.Node {
	return &typed.Constant{Base: at(span, t), Value: *value}
}

func some(t *types.Type, payload typed.Node) typed.Node {
	return &typed.Variant{Base: at(spanOf(payload), t), Index: types.Some, Payload: payload}
}

func none(t *types.Type, span source.Span) typed.Node {
	return &typed.Variant{Base: at(span, t), Index: types.None}
}

// sharedSlice borrows all of an array or a collection, or reborrows a slice.
func (b *body) sharedSlice(node typed.Node) typed.Node {
	return &typed.Borrow{Base: at(spanOf(node), b.Types.Slice(typeOf(node).Item(), forReading)), Place: node}
}

// bitwise applies `&`, `|` or `^` to unsigned integers, and folds what constants decide.
func bitwise(operator ast.Operator, left, right typed.Node) typed.Node {
	span, l, r := spanOf(left), constantOf(left), constantOf(right)
	switch {
	case l != nil && r != nil:
		return bigInteger(fold.Integers(operator, l.Integer, r.Integer), typeOf(left), span)
	case operator != ast.BitAnd && l != nil && l.IsZero():
		return right
	case operator != ast.BitAnd && r != nil && r.IsZero():
		return left
	}
	return &typed.Binary{Base: *left.Info(), Operator: operator, Left: left, Right: right, At: span}
}

func (b *body) unless(condition typed.Node, statements ...typed.Node) typed.Node {
	span := spanOf(condition)
	return &typed.If{Base: b.void(span), Condition: b.not(condition), Then: b.block(span, statements...)}
}

func itself(node typed.Node) typed.Node { return node }
