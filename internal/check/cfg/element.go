package cfg

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

func (b *builder) element(node *typed.Element) mir.Place {
	later := effectsOf(node.Index)
	base := b.holdElements(b.path(uncopied(node.Place)), later, node.Place.Info().Span)
	index := b.simple(b.operand(node.Index))
	base = b.refound(base, later, node.Place.Info().Span)
	if node.Locate != nil {
		return b.entry(base, search{node, index})
	}
	at := position(node.At, node.Span)
	b.checkBound(mir.Below, index, b.length(base, at), at, node.Failure)
	if known := integerOf(index); known != nil && known.IsInt64() {
		return extend(base, mir.ElementAt, known.Int64(), node.Type)
	}
	index = b.convert(index, b.universe.Uint)
	if index.Kind == mir.Constant || !b.isFixed(&index.Place) {
		index = b.compute(b.universe.Uint, &mir.Use{Operand: index}, index.Span)
	}
	return extend(base, mir.Element, int64(index.Place.Local), node.Type)
}

// length returns the length of an array, a slice or a collection, for a check.
func (b *builder) length(place mir.Place, span source.Span) mir.Operand {
	if carrier := place.Type.Carrier(); carrier.Kind == types.Array {
		return small(b.universe.Uint, carrier.Length)
	}
	place.Trusted = true
	return b.compute(b.universe.Uint, &mir.Length{Place: place}, span)
}

// convert gives an integer that is known to fit another type with a Stored form that type.
func (b *builder) convert(operand mir.Operand, t *types.Type) mir.Operand {
	from, to := operand.Type().Stored(), t.Stored()
	switch {
	case operand.Type() == t:
		return operand
	case operand.Kind == mir.Constant:
		operand.Place.Type = t
		return operand
	case from != nil && to != nil && from.Bits == to.Bits && from.Signed == to.Signed:
		return b.compute(t, &mir.Use{Operand: operand}, operand.Span)
	default:
		return b.cast(operand, t)
	}
}

func (b *builder) cast(operand mir.Operand, t *types.Type) mir.Operand {
	return b.compute(t, &mir.Intrinsic{Operation: typed.Cast, Arguments: []mir.Operand{operand}}, operand.Span)
}

func (b *builder) subslice(node *typed.Subslice) mir.Value {
	u := b.universe
	var ends []typed.Node
	var later effects
	for _, end := range [...]typed.Node{node.Low, node.High} {
		if end != nil {
			ends, later = append(ends, end), later|effectsOf(end)
		}
	}
	base := b.holdElements(b.place(uncopied(node.Place)), later, node.Place.Info().Span)
	b.lent(&base, node.Type)
	at := position(node.At, node.Span)
	bounds := b.operands(ends)
	base = b.refound(base, later, node.Place.Info().Span)
	least, greatest := u.Uint.Limits()
	for i := range bounds {
		bounds[i] = b.simple(bounds[i])
		b.checkWithin(bounds[i], least, greatest, at, failureOr(node.Failures[0], typed.ReasonBounds))
	}
	low := small(u.Uint, 0)
	if node.Low != nil {
		low = bounds[0]
	}
	if node.High == nil {
		length := b.length(base, at)
		b.checkBound(mir.AtMost, low, length, at, node.Failures[2])
		return &mir.Subslice{Place: base, Low: b.convert(low, u.Uint), High: length}
	}
	written := bounds[len(bounds)-1]
	high := b.convert(written, u.Uint)
	b.checkBound(mir.AtMost, low, high, at, node.Failures[1])
	if node.Inclusive {
		b.checkBound(mir.Below, written, b.length(base, at), at, node.Failures[2])
		high = b.exact(ast.Add, high, small(u.Uint, 1), at)
	} else {
		b.checkBound(mir.AtMost, written, b.length(base, at), at, node.Failures[2])
	}
	return &mir.Subslice{Place: base, Low: b.convert(low, u.Uint), High: high}
}

func position(at, otherwise source.Span) source.Span {
	if at.IsValid() {
		return at
	}
	return otherwise
}
