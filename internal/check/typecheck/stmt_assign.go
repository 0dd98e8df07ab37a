package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// let appends the declarations of a statement.
func (b *body) let(statement *ast.Let, nodes []typed.Node) []typed.Node {
	var forbidden typed.Effects
	if len(statement.Attributes) > 0 {
		forbidden = b.checkAttributes(statement.Attributes, letPlacement(statement)&^onLet).forbidden
	}
	for i := range statement.Bindings {
		binding := &statement.Bindings[i]
		if statement.Static {
			b.localStatic(binding, statement.Mutable)
			continue
		}
		b.lambdaForbids, b.lambdaName = forbidden, binding.Name
		nodes = append(nodes, b.local(binding, statement.Mutable))
	}
	return nodes
}

func (b *body) local(binding *ast.Binding, mutable bool) typed.Node {
	name := binding.Name
	var t *types.Type
	if binding.Type != nil {
		t = b.valueType(binding.Type)
		if !b.requireDefined(t, binding.Type.Extent()) {
			t = b.Types.Invalid
		}
	}
	b.permitSection(binding, mutable)
	value := b.initialLocalValue(binding, t, mutable)
	if t == nil {
		t = typeOf(value)
	}
	if !b.checkSize(t, name.Span) {
		t = b.Types.Invalid
	}
	v := b.declareLocal(name, t, mutable)
	v.local.StartsEmpty, v.nonNull = value == nil, !mutable && t.Kind == types.RawPointer && b.isNonNull(value)
	if callable, ok := value.(*typed.Callable); ok && !mutable && callable.Closure == nil && t.Kind == types.Function {
		v.target, callable.IsOnlyNamed = b.instances[callable.Func], binding.Type == nil
	}
	if t.Kind == types.Closure {
		v.binding = binding
	}
	if !mutable && isConstantType(t) {
		v.constant = constantOf(value)
	}
	return &typed.Declare{Base: b.void(name.Span), Local: v.local, Value: value}
}

// initialLocalValue is nil for a union that starts empty. The type is nil if none is written.
func (b *body) initialLocalValue(binding *ast.Binding, t *types.Type, mutable bool) typed.Node {
	name := binding.Name
	var value typed.Node
	switch {
	case binding.Value == nil && !mutable:
		b.reportUninitialized(name)
		return b.invalidOf(t, name.Span)
	case binding.Value == nil && t.Is(types.Union):
		return b.defaultValue(t, name.Span)
	case binding.Value == nil:
		return b.requireDefault(t, name.Span, "`"+name.Text+"` has no initializer")
	case binding.Move && t != nil:
		return b.coerce(b.explicitMove(binding.Value, t, binding.Value.Extent(), true), t)
	case binding.Move:
		value = b.someValue(b.explicitMove(binding.Value, nil, binding.Value.Extent(), true))
	case t != nil:
		return b.initializer(binding.Value, t)
	default:
		value = b.localValue(binding.Value, mutable)
	}
	if typeOf(value).Kind == types.Closure && b.reassigned[binding] {
		return b.written(value)
	}
	return value
}

func (b *body) localStatic(binding *ast.Binding, mutable bool) {
	home := *b.env
	s := home.declareStatic(binding, mutable, b.instance.Symbol)
	if binding.Value == nil && !mutable {
		b.reportUninitialized(binding.Name)
		s.failed = true
	}
	// The initializer is checked now, among the locals that it may name, but run only once
	// this body is complete, since it may call the function itself.
	b.checkInitializer(s)
	home.report = b.Diagnostics
	b.deferred = append(b.deferred, s)
	b.declare(&variable{name: binding.Name, static: s})
}

func (b *body) assign(statement *ast.Assign) typed.Node {
	span := statement.Span
	target, insertion := b.assignTarget(statement)
	if insertion != nil {
		return insertion
	}
	switch target.kind {
	case propertyOperand:
		return b.setProperty(target, statement)
	case registerFieldOperand:
		return b.assignField(target.field, statement)
	case bitFieldOperand:
		return b.assignBits(target, statement)
	default:
	}
	place := b.evaluated(target, nil)
	t := typeOf(place)
	if !b.checkTarget(place, statement) {
		return b.invalid(span, b.expr(statement.Value, b.Types.Invalid))
	}
	if use, ok := place.(*typed.Variable); ok && t.Kind == types.Closure {
		// The variable needs the written form from the start, so the body is checked again.
		if v := b.variableOf(use.Local); v != nil && v.binding != nil {
			b.reassigned[v.binding] = true
		}
	}
	if statement.Operator == ast.Add && t.Kind == types.String {
		return b.appendText(place, statement)
	}
	result := &typed.Assign{Base: b.void(span), Place: place}
	switch {
	case statement.Operator == ast.NoOperator:
		result.Value = b.assigned(statement, t)
	case !t.IsCopyable() && !isNumber(t):
		return b.undefinedOperator(statement.Operator, statement.OperatorAt, place, b.operand(statement.Value, nil))
	case !t.IsCopyable() && isQuiet(place):
		result.Value = b.combined(place, statement)
	case !t.IsCopyable():
		declaration, held := b.hold(b.borrow(place, forWriting))
		result.Place = referent(held, span)
		result.Value = b.combined(result.Place, statement)
		return sequence(span, []typed.Node{declaration}, result)
	default:
		result.Current = b.temporary(t, statement.Target.Extent())
		result.Value = b.combined(variableNode(result.Current, statement.Target.Extent()), statement)
	}
	if _, isCapture := rootOf(place).node.(*typed.Environment); isCapture {
		b.closure.note(place, true)
	}
	return result
}

func (b *body) checkTarget(place typed.Node, statement *ast.Assign) bool {
	span := statement.Target.Extent()
	if isInvalid(place) {
		return false
	}
	from := rootOf(place)
	switch from.node.(type) {
	case *typed.Variable, *typed.Global, *typed.Environment:
	default:
		if !from.indirect && (!b.propertyResults[from.node] || !typed.IsPlace(place)) {
			b.errorf(diag.NotAPlace, span, "only a variable, a field, an element or a property can be assigned")
			return false
		}
	}
	if use, ok := place.(*typed.Variable); ok && use.Type.Kind == types.Reference && (statement.Operator != ast.NoOperator || !use.Local.Mutable) {
		b.errorf(diag.NotMutable, span, "this would change the reference `%s` itself", use.Local.Name).Helpf("write `*%s` to change what it refers to", use.Local.Name)
		return false
	}
	b.requireMutable(place, span, "assign to")
	return true
}

// assigned checks the right side of `=` or `<-`.
func (b *body) assigned(statement *ast.Assign, t *types.Type) typed.Node {
	if len(b.contractsOf(t)) > 0 {
		b.provenCheck("ConversionError")
	}
	if statement.Move {
		return b.coerce(b.explicitMove(statement.Value, t, statement.Value.Extent(), true), t)
	}
	return b.initializer(statement.Value, t)
}

// combined applies the operator of a compound assignment to the old value.
func (b *body) combined(current typed.Node, statement *ast.Assign) typed.Node {
	t, operator := typeOf(current), statement.Operator
	if operator == ast.Add && b.joinsText(current) {
		return b.coerce(b.finishText(b.join(statement.Span, statement.OperatorAt, current, b.summand(statement.Value, nil))), t)
	}
	return b.compoundOperation(current, statement)
}

func (b *body) setProperty(target operand, statement *ast.Assign) typed.Node {
	span := statement.Span
	if target.setter == nil {
		b.errorf(diag.NotMutable, target.span, "the property `%s` has no setter", target.label)
		return b.invalid(span, b.expr(statement.Value, b.Types.Invalid))
	}
	setter := target.setter.plain(b.Checker)
	t := setter.signature.Parameters[0].Type
	steps := b.holdReceiver(&target, statement.Operator != ast.NoOperator, span)
	var value typed.Node
	if statement.Operator == ast.NoOperator {
		value = b.assigned(statement, t)
	} else {
		value = b.combined(b.getProperty(target), statement)
	}
	if len(steps) > 0 || target.node != nil && isQuiet(target.node) && !isQuiet(value) && !isInvalid(value) {
		// The getter and the value must be done with the receiver before the setter borrows it.
		value = take(b.holdIn(&steps, value))
	}
	result := b.invoke(setter, target.node, []typed.Node{value}, span)
	if b.isResult(typeOf(result)) {
		result = b.fallible(result, "setting `"+target.label+"` can fail")
	}
	return sequence(span, steps, result)
}

// holdReceiver demands a mutable receiver, and evaluates it ahead if it is used twice and that could be noticed.
func (b *body) holdReceiver(target *operand, twice bool, span source.Span) []typed.Node {
	receiver := target.node
	if receiver == nil {
		return nil
	}
	if typeOf(receiver).Kind != types.View {
		b.requireMutable(receiver, span, "set a property of")
	}
	if !twice || isQuiet(receiver) {
		return nil
	}
	if typeOf(receiver).Kind == types.View {
		declaration, held := b.hold(b.reborrow(receiver, forWriting, span))
		target.node = held
		return []typed.Node{declaration}
	}
	declaration, held := b.hold(b.borrow(receiver, forWriting))
	target.node = referent(held, span)
	return []typed.Node{declaration}
}
