package typecheck

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The fields of the core's _Pack.
const packItemsField, packPartsField, packLengthField = 0, 1, 2

// calleeDestroys reports whether it shows who destroys variadic arguments of a type.
// Where it does not, as for strings, the caller does it.
func calleeDestroys(element *types.Type) bool { return !element.IsCopyable() && element.NeedsCleanup() }

// ownPack makes a function destroy the elements of its variadic parameter, unless it hands them on.
func (b *body) ownPack() []typed.Node {
	if len(b.fn.Params) == 0 || b.inLibrary() {
		return nil
	}
	param := b.fn.Params[len(b.fn.Params)-1]
	if !b.isPack(param.Type) || !calleeDestroys(param.Type.Arguments[0]) {
		return nil
	}
	span := param.Span
	keep, pack := b.hold(take(variableNode(param, span)))
	own, owned := b.hold(b.boolean(true, span))
	b.ownsPack = owned
	destroy := &typed.If{Base: b.void(span), Condition: take(owned), Then: b.block(span, b.callCore("_DestroyPack", span, param.Type.Arguments, take(pack)))}
	return []typed.Node{keep, own, &typed.Defer{Base: b.void(span), Body: b.block(span, destroy)}}
}

// packBuilder builds a pack in the caller's frame: one segment for each run of single arguments and each spread.
type packBuilder struct {
	*body
	pack              *types.Type
	span              source.Span
	steps, handOver   []typed.Node // handOver runs once no argument can fail any more
	segments, singles []typed.Node
}

func (b *body) variadicPack(items []*argument, pack *types.Type, span source.Span) typed.Node {
	if !b.isPack(pack) {
		return b.invalid(span)
	}
	p, element := &packBuilder{body: b, pack: pack, span: span}, pack.Arguments[0]
	for _, a := range items {
		switch {
		case a.run == nil:
			p.singles = append(p.singles, b.passArgument(a, types.Param{Type: element}))
		case a.run != element:
			return b.fail(diag.TypeMismatch, a.expr.Extent(), "expected elements of `%s`, found `%s`", element, a.run)
		default:
			p.endRun()
			p.spread(a.node)
		}
	}
	p.endRun()
	whole := p.whole()
	return sequence(span, append(p.steps, p.handOver...), whole)
}

func (p *packBuilder) keep(value typed.Node) typed.Node { return p.holdIn(&p.steps, value) }

// addressOf stores elements in the frame. Those that the callee destroys end up in untyped storage.
func (p *packBuilder) addressOf(elements []typed.Node, t *types.Type) typed.Node {
	array := p.keep(&typed.Array{Base: at(p.span, p.Types.Array(t, int64(len(elements)))), Elements: elements})
	pointer := func(place typed.Node, pointee *types.Type) typed.Node {
		return retype(p.pointerTo(place, p.span), p.Types.RawPointer(pointee))
	}
	if !calleeDestroys(t) || t.IsOpaque() {
		return pointer(array, t)
	}
	layout := typeOf(array).Layout()
	bytes := types.Shape{Fields: []types.Field{{Type: p.Types.Array(p.Types.Byte, layout.Size)}}, MinAlign: layout.Alignment}
	storage := p.keep(&typed.Zero{Base: at(p.span, p.Types.Synthetic(types.Struct, "storage", bytes))})
	p.handOver = append(p.handOver, intrinsic(typed.Store, p.Types.Void, p.span, pointer(storage, typeOf(array)), take(array)))
	return pointer(storage, t)
}

func (p *packBuilder) endRun() {
	if len(p.singles) > 0 {
		length := integer(int64(len(p.singles)), p.Types.Uint, p.span)
		segment := p.keep(packValue(p.pack, packItemsField, p.addressOf(p.singles, p.pack.Arguments[0]), length))
		p.segments, p.singles = append(p.segments, segment), nil
	}
}

// spread adds a slice, or the function's own pack, which is in a Move if it is handed on.
func (p *packBuilder) spread(node typed.Node) {
	if typeOf(node) != p.pack {
		slice := p.keep(p.sharedSlice(node))
		data := intrinsic(typed.SliceData, p.Types.RawPointer(p.pack.Arguments[0]), p.span, take(slice))
		p.segments = append(p.segments, p.keep(packValue(p.pack, packItemsField, data, p.length(slice, p.span))))
		return
	}
	p.segments = append(p.segments, p.keep(take(node)))
	if p.ownsPack != nil {
		p.handOver = append(p.handOver, &typed.Assign{Base: p.void(p.span), Place: p.ownsPack, Value: p.boolean(false, p.span)})
	}
}

func (p *packBuilder) whole() typed.Node {
	switch len(p.segments) {
	case 0:
		return &typed.Zero{Base: at(p.span, p.pack)}
	case 1:
		return take(p.segments[0])
	}
	length := integer(0, p.Types.Uint, p.span)
	for i, segment := range p.segments {
		length = intrinsic(typed.WrappingAdd, p.Types.Uint, p.span, length, p.length(segment, p.span))
		p.segments[i] = take(segment)
	}
	return packValue(p.pack, packPartsField, p.addressOf(p.segments, p.pack), length)
}

// packValue builds a _Pack with one of its two pointers set.
func packValue(pack *types.Type, pointerField int, pointer, length typed.Node) typed.Node {
	span, other := spanOf(pointer), packItemsField+packPartsField-pointerField
	return &typed.Struct{Base: at(span, pack), Fields: []typed.FieldValue{
		{Index: pointerField, Value: pointer},
		{Index: other, Value: integer(0, pack.Fields()[other].Type, span)},
		{Index: packLengthField, Value: length},
	}}
}
