package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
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
