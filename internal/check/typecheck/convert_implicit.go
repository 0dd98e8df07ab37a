package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// initializer checks an expression that must give a value of type t.
func (b *body) initializer(expr ast.Expr, t *types.Type) typed.Node {
	return b.coerce(b.resultMoved(expr, b.expr(expr, t), t), t)
}

// inferred checks an expression whose value gives a variable or a generic its type.
func (b *body) inferred(expr ast.Expr) typed.Node {
	return b.someValue(b.resultMoved(expr, b.expr(expr, nil), nil))
}

// someValue is value, but rejects an expression that has none.
func (b *body) someValue(node typed.Node) typed.Node {
	if t := typeOf(node); isValueless(t) {
		b.errorf(diag.TypeMismatch, spanOf(node), "this expression has no value")
		return b.invalid(spanOf(node), node)
	}
	return b.value(node)
}

// resultMoved moves a move-only place that is a part of what the function returns.
func (b *body) resultMoved(expr ast.Expr, node typed.Node, want *types.Type) typed.Node {
	t := typeOf(node)
	if !typed.IsPlace(node) || t.IsCopyable() || !b.results[expr] {
		return node
	}
	if b.immovable(node) != "" || b.isSelf(rootOf(node).node) {
		if t.IsReference() {
			return b.reborrowAny(node, want == nil || want.Mutable)
		}
		return node
	}
	return b.move(node, spanOf(node))
}

// written turns a closure into a value of its callable type.
func (b *body) written(value typed.Node) typed.Node {
	if t := typeOf(value); t.Kind == types.Closure {
		return b.coerce(value, b.writtenType(t))
	}
	return value
}

// reborrowAny borrows what a reference, a slice or a view refers to.
func (b *body) reborrowAny(holder typed.Node, mutable bool) *typed.Borrow {
	span := spanOf(holder)
	if typeOf(holder).Kind == types.Reference {
		return b.borrowChecked(referent(holder, span), mutable, span)
	}
	return b.reborrow(holder, mutable, span)
}

// coerce makes a value of type t from a place or a value, by the adaptations that need no conversion.
func (b *body) coerce(node typed.Node, t *types.Type) typed.Node {
	from, span := typeOf(node), spanOf(node)
	switch {
	case from == t:
		return b.value(node)
	case from.Kind == types.Never:
		return node
	case from.Is(types.Invalid) || t.Is(types.Invalid):
		return b.invalidOf(t, span, node)
	case !b.assignable(from, t):
		if standIn := b.selfAsInstance(node, t); standIn != nil {
			return standIn
		}
		if b.unwraps(node) {
			return b.coerce(b.unwrap(node), t)
		}
		b.reportMismatch(node, t)
		return b.invalidOf(t, span, node)
	}
	switch t.Kind {
	case types.Error:
		return b.widenError(b.value(node))
	case types.View:
		return b.makeView(node, t)
	case types.Named:
		return b.changeUnit(node, t)
	case types.Function:
		if from.Kind == types.Closure {
			return &typed.Callable{Base: at(span, t), Func: b.lambdas[from], Closure: b.value(node)}
		}
		return retype(b.value(node), t)
	default:
		if from.Kind != t.Kind {
			return b.wholeSlice(referent(node, span), t.Mutable, span)
		}
		return b.reborrowAny(node, forReading)
	}
}

// assignable reports whether a value of one type can be adapted to another.
func (c *Checker) assignable(from, to *types.Type) bool {
	if from == to {
		return true
	}
	switch to.Kind {
	case types.Error:
		return c.isErrorType(from)
	case types.Named:
		return c.convertsImplicitly(from, to)
	case types.Reference, types.Slice:
		// A binder or a generic can make a plain reference to a `T[]`, which a program would write as the slice.
		if from.Kind == types.Reference && from.Element.Kind == types.Struct && from.Element.Collection() == types.GrowableArray && c.slicesReference(from, to) {
			return true
		}
		return from.Kind == to.Kind && from.Element == to.Element && from.Mutable
	case types.View:
		return (from.Kind == types.Reference || from.Kind == types.View) && (from.Mutable || !to.Mutable) && c.conforms(from.Element, to.Element)
	case types.Function:
		return from.Signature != nil && from.Signature.Capability <= to.Signature.Capability && sameSignature(*from.Signature, *to.Signature)
	default:
		return false
	}
}

func (b *body) reportMismatch(node typed.Node, t *types.Type) {
	from := typeOf(node)
	d := b.errorf(diag.TypeMismatch, spanOf(node), "expected `%s`, found `%s`", t, from)
	switch {
	case from.String() == t.String():
		d.Note("these are different types with the same name, from different modules or files")
	case from.Kind == types.Reference && from.Element == t:
		d.Helpf("write `*` before it to use the value that it refers to")
	case t.Kind == types.Reference && t.Element == from:
		d.Helpf("write `ref` or `ref mut` before it")
	case t.Kind == types.Slice && from.IsSequence() && !from.Is(types.Slice):
		d.Helpf("slice it: `ref array[..]`")
	case t.IsCollection() && from.Is(types.Array):
		d.Note("a literal is a fixed array").Helpf("start with an empty `%s`, and add the elements", t)
	case t.Kind == types.View && !b.conforms(referentOrSelf(from), t.Element):
		d.Note("`%s` does not implement `%s`", referentOrSelf(from), t.Element)
	case b.isResult(t) && b.assignable(from, t.Arguments[0]):
		d.Helpf("write `Ok(...)` around it")
	case b.isOption(t) && b.assignable(from, t.Arguments[0]):
		d.Helpf("write `Some(...)` around it")
	case (b.isResult(from) || b.isOption(from)) && from.Arguments[0] == t:
		d.Helpf("unwrap it with `try` or `match`")
	case b.explainUnits(d, from, t):
	case from.Is(types.Decimal) && t.Is(types.Float):
		d.Helpf("a fraction without a type is a `decimal`; declare it as `%s`", t)
	case isNumber(from) && isNumber(t) || from.Carrier() == t.Carrier():
		d.Helpf("nothing converts by itself: write `%s(...)`", t)
	}
}

func (b *body) widenError(value typed.Node) typed.Node {
	t, span := typeOf(value), spanOf(value)
	if t.Kind == types.Error {
		return value
	}
	if layout := t.Layout(); !t.IsCopyable() || t.HoldsReference() || layout.Size > types.ErrorValueBytes || layout.Alignment > 8 {
		d := b.errorf(diag.TypeMismatch, span, "`%s` cannot become an `error`", t).Helpf("use `%s` itself as the error type", t)
		if !t.IsCopyable() || t.HoldsReference() {
			d.Note("an `error` that is move-only or holds a reference is not implemented yet")
		} else {
			d.Note("an `error` holds at most %d bytes, aligned to 8", types.ErrorValueBytes)
		}
		return b.invalidOf(b.Types.Error, span, value)
	}
	b.noteWidened(t)
	return intrinsic(typed.WidenError, b.Types.Error, span, value)
}

// widensResult reports whether `return` may turn a Result[T, E] into a Result[T, error].
func (c *Checker) widensResult(from, to *types.Type) bool {
	return from != to && c.isResult(from) && c.isResult(to) && from.Arguments[0] == to.Arguments[0] && to.Arguments[1] == c.Types.Error
}

func (b *body) widenResult(value typed.Node, t *types.Type) typed.Node {
	span := spanOf(value)
	succeed := func(payload typed.Node) typed.Node {
		return &typed.Variant{Base: at(span, t), Index: types.Ok, Payload: payload}
	}
	fail := func(cause typed.Node) typed.Node {
		return &typed.Variant{Base: at(span, t), Index: types.Err, Payload: b.widenError(cause)}
	}
	return matchNode(t, span, value, b.variantArm(typeOf(value), types.Ok, span, succeed), b.variantArm(typeOf(value), types.Err, span, fail))
}

// makeView makes a view from a reference or another view.
func (b *body) makeView(node typed.Node, t *types.Type) typed.Node {
	span, from := spanOf(node), typeOf(node).Element
	if _, fresh := node.(*typed.Borrow); !fresh || typeOf(node).Mutable != t.Mutable {
		node = b.reborrowAny(node, t.Mutable)
	}
	switch {
	case from == t.Element:
		return node
	case from.Kind == types.Interface:
		info := b.interfaceOf(from)
		return &typed.Upcast{Base: at(span, t), View: node, Parent: slices.Index(info.parents, t.Element), Slots: len(info.slots)}
	}
	b.requireConformanceHere(from, t.Element, span)
	b.noteViewOfRegister(from, t.Element, span)
	return &typed.MakeView{Base: at(span, t), Object: node, Table: b.table(from, t.Element, span)}
}

// borrowsFor returns the type that an argument has once it is borrowed for a reference parameter, or nil.
func (c *Checker) borrowsFor(from, param *types.Type) *types.Type {
	switch {
	case param.Kind == types.Reference && from == param.Element:
		return param
	case param.Kind == types.Slice && from.IsSequence() && !from.Is(types.Slice) && from.Item() == param.Element:
		return param
	case param.Kind == types.View && !from.IsReference() && c.conforms(from, param.Element):
		return c.Types.Reference(from, param.Mutable)
	}
	return nil
}

// slicesReference reports whether a reference to an array or a list can be passed as a slice.
func (c *Checker) slicesReference(from, param *types.Type) bool {
	return from.Kind == types.Reference && param.Kind == types.Slice && (from.Mutable || !param.Mutable) && c.borrowsFor(from.Element, param) != nil
}

// pass adapts an argument to its parameter, borrowing it if need be.
func (b *body) pass(node typed.Node, param types.Param) typed.Node {
	from, t, span := typeOf(node), param.Type, spanOf(node)
	if from.Is(types.Invalid) {
		return b.invalidOf(t, span, node)
	}
	if param.Consuming && typed.IsPlace(node) {
		b.errorf(diag.NotCopyable, span, "this parameter consumes its argument").Helpf("write `<-` before it")
		return b.invalidOf(t, span)
	}
	if b.slicesReference(from, t) {
		node, from = referent(node, span), from.Element
	}
	if from.Kind == types.Closure && t.Kind == types.Reference && b.assignable(from, t.Element) && !t.Mutable {
		node, from = b.coerce(node, t.Element), t.Element
	}
	var borrowed *typed.Borrow
	switch made := b.borrowsFor(from, t); {
	case made != nil:
		borrowed = b.borrowArgument(node, made)
	case from.Mutable && typed.IsPlace(node) && b.assignable(from, t):
		borrowed = b.reborrowAny(node, t.Mutable)
	case !b.assignable(from, t) && b.unwraps(node):
		return b.pass(b.unwrap(node), param)
	default:
		return b.coerce(node, t)
	}
	borrowed.Implicit = true
	return b.coerce(borrowed, t)
}

func (b *body) borrowArgument(node typed.Node, t *types.Type) *typed.Borrow {
	span := spanOf(node)
	if _, isMove := node.(*typed.Move); isMove {
		b.errorf(diag.MisplacedExpression, span, "this parameter borrows its argument, so there is nothing to move").Helpf("drop the `<-`")
	}
	if !t.Mutable {
		node = b.lasting(b.aligned(node))
	} else if t.Kind == types.Slice {
		b.requireUnconstrained(node, span)
	}
	borrowed := b.borrowChecked(node, t.Mutable, span)
	borrowed.Type = t
	return borrowed
}

// condition checks an expression that must be a bool.
func (b *body) condition(expr ast.Expr) typed.Node {
	node := b.unwrapped(b.expr(expr, nil))
	if t := typeOf(node); t != b.Types.Bool {
		if !isInvalid(node) {
			d := b.errorf(diag.TypeMismatch, expr.Extent(), "a condition must be a `bool`, not `%s`", t)
			if isNumber(t) {
				d.Helpf("compare it: `... != 0`")
			}
		}
		return b.invalidOf(b.Types.Bool, expr.Extent(), node)
	}
	return b.value(node)
}
