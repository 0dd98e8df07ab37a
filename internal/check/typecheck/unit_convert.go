package typecheck

import (
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// changesMeasure reports whether a conversion goes from one unit to another.
func (c *Checker) changesMeasure(from, to *types.Type) bool {
	f, t := c.unitOf(from), c.unitOf(to)
	return f != nil && t != nil && f != t
}

// convertQuantity is `C<u>(q)` for a q of another unit. The mode may be nil.
func (b *body) convertQuantity(node, mode typed.Node, t *types.Type, span source.Span) typed.Node {
	from, to := b.unitOf(typeOf(node)), b.unitOf(t)
	f, g := b.measureFacts(from), b.measureFacts(to)
	if f.isLogarithmic() || g.isLogarithmic() {
		return b.unimplemented(span, "converting logarithmic units is")
	}
	if problem := b.explicitProblem(from, to); problem != "" {
		b.explainUnits(b.errorf(diag.IncompatibleUnits, span, "there is no conversion from `%s` to `%s`", typeOf(node), t), typeOf(node), t)
		return b.invalid(span, node)
	}
	c := b.numberConversion(node, mode, t, span)
	switch {
	case f.kind.enum == nil || g.kind.enum == nil || f.kind == g.kind:
		c.scaling = scalingBetween(f, g)
	case slices.Contains(to.named().conversions(), b.instance.decl):
	default:
		converted := b.callConversion(c.value, to, span)
		if converted == nil {
			b.errorf(diag.IncompatibleUnits, span, "`%s` is of the Kind `%s`, and `%s` of `%s`", from, f.kind.name(), to, g.kind.name()).
				Helpf("declare `fn %s(from: %s) %s` in `impl %s`", to.named().name, typeOf(node), to, to)
			return b.invalid(span, c.value)
		}
		if isInvalid(converted) {
			return converted
		}
		c = b.numberConversion(converted, mode, t, span)
	}
	return b.finishConversion(b.convertNumber(c), t, 0, span)
}

// callConversion calls the conversion function of a unit for a quantity. It returns nil if there is none.
func (b *body) callConversion(node typed.Node, to *measure, span source.Span) typed.Node {
	if to == nil {
		return nil
	}
	from := typeOf(node)
	for _, wanted := range []*types.Type{from, b.plainQuantity(from)} {
		for _, function := range b.calleesOf(to.named().conversions(), nil) {
			if parameters := function.signature.Parameters; len(function.params) == 0 && len(parameters) == 1 && parameters[0].Type == wanted {
				if b.unitOf(function.signature.Result) != to {
					return b.invalid(span, node) // reported at its declaration
				}
				if function.decl.unsafe {
					b.requireUnsafe(span, "calling this conversion function")
				}
				return b.invoke(function.plain(b.Checker), nil, []typed.Node{retype(b.scalar(node), wanted)}, span)
			}
		}
	}
	return nil
}

// exchange is `<u>(q, factor)`.
func (b *body) exchange(amount, rate typed.Node, t *types.Type, span source.Span) typed.Node {
	needed := b.measureOf(append(b.unitOf(t).powers(1), b.unitOf(typeOf(amount)).powers(-1)...)...)
	if own := b.unitOf(typeOf(rate)); own != needed && !isInvalid(amount) && !isInvalid(rate) {
		b.errorf(diag.IncompatibleUnits, spanOf(rate), "to give `%s`, this factor needs the unit `%s`, not `%s`", b.unitOf(t), needed, own)
		return b.invalid(span, amount, rate)
	}
	return b.arithmetic(ast.Multiply, amount, rate, span, span)
}

// scalingBetween maps a number in one unit to the same amount in another.
func scalingBetween(from, to *unitFacts) scaling {
	plus := new(big.Rat).Sub(from.offset, to.offset)
	return scaling{new(big.Rat).Quo(from.scale, to.scale), plus.Quo(plus, to.scale)}
}

// explicitProblem says why no conversion leads from one unit to a different one, whatever their Kinds. It is "" if one does.
func (c *Checker) explicitProblem(from, to *measure) string {
	f, t := c.measureFacts(from), c.measureFacts(to)
	isAbsolute := func(point, other *unitFacts) bool {
		return point.origin == c.legacyTag("UnitOrigin", "AbsoluteZero") && !other.isPoint() && !other.isDerived
	}
	switch {
	case f.isLogarithmic() || t.isLogarithmic():
		return "converting logarithmic units is not implemented yet"
	case f.isUnknown:
		return fmt.Sprintf("`%s` has no `Dimension`", from)
	case t.isUnknown:
		return fmt.Sprintf("`%s` has no `Dimension`", to)
	case maps.Equal(f.dimension, t.dimension):
	case f.dimension.String() == t.dimension.String():
		return "their axes belong to different modules, and sharing an axis is not implemented yet"
	default:
		return fmt.Sprintf("`%s` has the dimension %s, and `%s` has %s", from, f.dimension, to, t.dimension)
	}
	if f.origin != t.origin && !isAbsolute(f, t) && !isAbsolute(t, f) {
		return fmt.Sprintf("`%s` and `%s` do not have the same `Origin`", from, to)
	}
	return ""
}

// implicitProblem says why a different unit does not convert by itself, even where that would be exact. It is "" if it does.
func (c *Checker) implicitProblem(from, to *measure) string {
	f, t := c.measureFacts(from), c.measureFacts(to)
	switch problem := c.explicitProblem(from, to); {
	case problem != "":
		return problem
	case f.origin != t.origin || f.tags["Transform"].name() == "Affine" || t.tags["Transform"].name() == "Affine" || f.offset.Sign() != 0 || t.offset.Sign() != 0:
		return "only linear units convert by themselves"
	case f.isDerived || t.isDerived:
		return ""
	case f.kind.enum == nil || t.kind.enum == nil:
		return "named units convert by themselves only if both declare one `Kind`"
	case f.kind != t.kind:
		return fmt.Sprintf("`%s` is of the Kind `%s`, and `%s` of `%s`", from, f.kind.name(), to, t.kind.name())
	}
	return ""
}

// convertsImplicitly reports whether a quantity goes to another unit by itself, where that is exact.
func (c *Checker) convertsImplicitly(from, to *types.Type) bool {
	return c.isQuantity(from) && c.isQuantity(to) && from.Carrier() == to.Carrier() && c.implicitProblem(c.unitOf(from), c.unitOf(to)) == ""
}

// explainUnits adds to a mismatch of two types what their units have to do with it. It reports whether they have.
func (c *Checker) explainUnits(d *diag.Diagnostic, from, to *types.Type) bool {
	f, t := c.unitOf(from), c.unitOf(to)
	switch {
	case c.isDuration(to) && isNumber(from) && f == nil:
		d.Helpf("a duration needs a unit, as in `20<ms>`")
	case c.isDuration(to) && f != nil && c.durationProblem(from) == "":
		d.Helpf("only a literal converts by itself: write `duration(...)`")
	case f == nil && t == nil || !isNumber(from) || !isNumber(to):
		return false
	case f == t:
		d.Helpf("nothing converts by itself: write `%s(...)`", to)
	case f == nil:
		d.Helpf("only a literal takes a unit by itself: write `%s(...)`", to)
	case t == nil:
		d.Helpf("drop the unit with `%s(...)`", to)
	case c.explicitProblem(f, t) != "":
		d.Note("%s", c.explicitProblem(f, t))
		if u := t.named(); u != nil && u.category() == "currency" {
			d.Helpf("change currency at a rate: `%s(amount, rate)`", t)
		}
	default:
		if problem := c.implicitProblem(f, t); problem != "" {
			d.Note("%s", problem)
		}
		d.Helpf("convert it with `%s(...)`", to)
	}
	return true
}

// changeUnit is the implicit conversion between two quantities for which convertsImplicitly holds.
func (b *body) changeUnit(node typed.Node, t *types.Type) typed.Node {
	from, carrier, span := typeOf(node), t.Carrier(), spanOf(node)
	times := scalingBetween(b.measureFacts(b.unitOf(from)), b.measureFacts(b.unitOf(t))).times
	value := retype(b.scalar(node), carrier)
	if isOne(times) {
		return retype(value, t)
	}
	var factor *typed.Value
	if carrier.Kind != types.Float {
		factor = fold.Number(times, carrier, fold.NoRounding, 0)
	}
	known := constantOf(value)
	switch {
	case known != nil && (factor == nil || carrier.Kind == types.Integer):
		c := b.numberConversion(retype(value, from), nil, t, span)
		c.times = times
		if folded := b.foldConversion(c); folded != nil && isInvalid(folded) {
			return folded
		} else if folded != nil {
			return retype(folded, t)
		}
	case factor != nil:
		return retype(b.arithmetic(ast.Multiply, value, constantNode(factor, carrier, span), span, span), t)
	}
	b.errorf(diag.IncompatibleUnits, span, "`%s` does not become `%s` by itself: the factor %s is not exact for every value", from, t, times.RatString()).
		Helpf("write `%s(...)`, with a `RoundingMode` if it may round", t)
	return b.invalidOf(t, span, value)
}

// inUnitOf converts an operand to the other's unit if that can be implicit, and otherwise leaves it.
func (b *body) inUnitOf(node typed.Node, t *types.Type) typed.Node {
	if typeOf(node) != t && b.convertsImplicitly(typeOf(node), t) {
		return b.changeUnit(node, t)
	}
	return node
}
