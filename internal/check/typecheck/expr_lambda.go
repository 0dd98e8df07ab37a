package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/cfg"
	"github.com/secc-lang/secc/internal/check/ownership"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// closure is what a lambda's body does to its captures, from which its capability follows.
type closure struct {
	typ      *types.Type
	captures []*capture
	mutates  bool
	// moves and assigns say that the body does so to some capture, or to a field of one.
	moves, assigns bool
	isSpawned      bool   // it is a `spawn` block
	trial          *trial // set while such a block is tried out for its type
}

type capture struct {
	index    int
	borrowed bool
}

func (b *body) capturePlace(c *capture, span source.Span) typed.Node {
	place := field(&typed.Environment{Base: at(span, b.closure.typ)}, c.index, span)
	if c.borrowed {
		return referent(place, span)
	}
	return place
}

// note records that the body moves out of a capture, or assigns to it.
func (c *closure) note(place typed.Node, assigned bool) {
	for {
		part, ok := place.(*typed.Field)
		if !ok {
			return
		}
		if _, isCapture := part.Place.(*typed.Environment); isCapture {
			c.moves, c.assigns = c.moves || !assigned, c.assigns || assigned
			return
		}
		place = part.Place
	}
}

func (b *body) capability() ast.Capability {
	switch c := b.closure; {
	case c.moves && (!c.assigns || b.sawInvalid || b.leavesCapturesMoved()):
		return ast.ConsumingCall
	case c.mutates:
		return ast.MutableCall
	default:
		return ast.SharedCall
	}
}

// leavesCapturesMoved reports whether a lambda can return without putting back what it has moved
// out of its captures. It tries the ownership analysis on the body as that of a `mut fn`.
func (b *body) leavesCapturesMoved() bool {
	environment, found := b.fn.Params[0], &diag.List{}
	environment.Type = b.Types.Reference(b.closure.typ, forWriting)
	ownership.Check(cfg.Build(b.fn, b.Types, nil, found), b.Types, found)
	environment.Type = b.closure.typ
	return slices.ContainsFunc(found.Items(), func(d *diag.Diagnostic) bool { return d.ID == diag.FieldNotRestored })
}

func (b *body) lambda(expr *ast.Lambda) typed.Node {
	return b.lambdaOf(expr, b.signature(expr.Signature), &closure{})
}

func (b *body) lambdaOf(expr *ast.Lambda, signature types.Signature, state *closure) typed.Node {
	forbidden := b.lambdaForbids
	b.lambdaForbids = 0
	fn := &typed.Func{
		Name: "the lambda in " + b.instance.Name, Span: source.Span{Start: expr.Start, End: expr.Body.Start}, Kind: typed.Lambda,
		Result: signature.Result, Forbidden: forbidden, Library: b.inLibrary(), Instance: b.instance.Instance,
		Symbol: b.instance.Symbol + ".lambda", Params: []*typed.Local{{Span: expr.Span, Mutable: true}},
	}
	if state.isSpawned {
		fn.Name, fn.Span = "the spawn block in "+b.instance.Name, keywordOf(expr.Span, "{")
	} else if forbidden != 0 {
		fn.Name, fn.Span = b.lambdaName.Text, b.lambdaName.Span
	}
	for i, param := range signature.Parameters {
		fn.Params = append(fn.Params, newParameter(i+1, expr.Signature.Parameters[i], param.Type))
	}
	inner := newBody(b.env, b.instance, fn)
	inner.outer, inner.unsafe, inner.closure = b, b.unsafe, state
	value := &typed.Struct{}
	var fields []types.Field
	for _, binder := range expr.Captures {
		if node := b.capture(binder, inner); node != nil {
			value.Fields = append(value.Fields, typed.FieldValue{Index: len(fields), Value: node})
			fields = append(fields, types.Field{Name: binder.Name.Text, Span: binder.Name.Span, Type: typeOf(node)})
		}
	}
	t := b.Types.Synthetic(types.Closure, "closure", types.Shape{Fields: fields})
	t.Signature, inner.closure.typ = &signature, t
	for i, parameter := range expr.Signature.Parameters {
		inner.declare(&variable{name: parameter.Name, local: fn.Params[i+1], isParameter: true})
	}
	fn.Params[0].Type = t
	inner.finishBody(nil, expr.Body)
	signature.Capability = inner.capability()
	if signature.Capability != ast.ConsumingCall {
		fn.Params[0].Type, fn.Params[0].Mutable = b.Types.Reference(t, signature.Capability == ast.MutableCall), false
	}
	b.sawInvalid = b.sawInvalid || inner.sawInvalid
	b.lambdas[t], b.instance.lambdas = fn, append(b.instance.lambdas, fn)
	if signature.HasErrors() {
		return b.invalid(expr.Span)
	}
	value.Base = at(expr.Span, t)
	return value
}

// capture declares one capture in a lambda, and returns the value that the closure holds for it, or nil.
func (b *body) capture(binder ast.Binder, inner *body) typed.Node {
	name, span := binder.Name, binder.Span
	if earlier := inner.variables[name.Text]; earlier != nil {
		b.errorf(diag.InvalidCapture, span, "`%s` is captured twice", name.Text)
		return nil
	}
	entry := &capture{index: len(inner.closure.captures)}
	var value typed.Node
	switch v := b.variables[name.Text]; {
	case v == nil && b.lookupGlobal(name.Text) == nil && b.lookupMember(name.Text) == nil:
		value = b.expr(&name, nil)
	case v == nil || v.static != nil || v.pack != nil || v.local != nil && b.isPack(v.local.Type):
		b.errorf(diag.InvalidCapture, span, "only a local or a plain parameter can be captured, and `%s` is neither", name.Text)
		if v == nil || v.static != nil {
			return nil
		}
		value = b.invalid(span)
	case binder.Mode == ast.BindMove:
		value = b.move(b.variable(v, span).node, span)
	case binder.Mode == ast.BindRef || binder.Mode == ast.BindRefMut:
		value = b.borrowChecked(b.variable(v, span).node, binder.Mode == ast.BindRefMut, span)
		entry.borrowed = !isInvalid(value)
		inner.closure.mutates = inner.closure.mutates || binder.Mode == ast.BindRefMut
	default:
		value = b.value(b.variable(v, span).node)
	}
	inner.closure.captures = append(inner.closure.captures, entry)
	inner.declare(&variable{name: name, capture: entry})
	return value
}
