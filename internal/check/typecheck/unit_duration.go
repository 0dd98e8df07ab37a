package typecheck

import (
	"fmt"
	"maps"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The time values are structs of the core, whose fields programs cannot see.

// isTemporal reports whether the carrier is `duration`, `date`, `time` or `datetime`.
func (c *Checker) isTemporal(t *types.Type) bool {
	carrier := t.Carrier()
	return c.isCore(carrier, "duration") || c.isCore(carrier, "date") || c.isCore(carrier, "time") || c.isCore(carrier, "datetime")
}

// isSealed reports whether t is one of the core's structs that has no default, so that only the library can make one.
func (c *Checker) isSealed(t *types.Type) bool {
	return c.isTemporal(t) || c.isAtomic(t) || c.isCore(t.Carrier(), "Instant") || c.isCore(t.Carrier(), "UnitDimension")
}

func (c *Checker) isDuration(t *types.Type) bool {
	return t != nil && c.isCore(t.Carrier(), "duration")
}

func (b *body) nanoseconds(length typed.Node) typed.Node {
	return take(field(length, 0, spanOf(length)))
}

// durationOf makes a value of t, which is or is named after `duration`.
func (b *body) durationOf(nanoseconds typed.Node, t *types.Type, span source.Span) typed.Node {
	if isInvalid(nanoseconds) {
		return nanoseconds
	}
	return b.enforce(&typed.Struct{Base: at(span, t.Carrier()), Fields: []typed.FieldValue{{Value: nanoseconds}}}, t, span)
}

// compareTemporal compares two durations; the other time values have no operators.
func (b *body) compareTemporal(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	if typeOf(left) != typeOf(right) || !b.isDuration(typeOf(left)) {
		return b.undefinedOperator(relation, span, left, right)
	}
	return b.compare(relation, b.nanoseconds(left), b.nanoseconds(right), span)
}

// durationProblem says why values of a type do not convert to a duration. It is "" if they do.
func (c *Checker) durationProblem(t *types.Type) string {
	m := c.unitOf(t)
	switch facts := c.measureFacts(m); {
	case m == nil:
		return "it has no unit of time, as `20<ms>` has"
	case !facts.isLinear():
		return fmt.Sprintf("`%s` is %s", m, facts.role())
	case !maps.Equal(facts.dimension, dimension{axis{name: "time"}: 1}):
		return fmt.Sprintf("`%s` is not a unit of time", m)
	}
	return ""
}

// toDuration is `duration(q)`. The mode may be nil.
func (b *body) toDuration(node, mode typed.Node, t *types.Type, span source.Span) typed.Node {
	if problem := b.durationProblem(typeOf(node)); problem != "" {
		b.errorf(diag.InvalidDuration, span, "`%s` does not convert to a `duration`: %s", typeOf(node), problem)
		return b.invalid(span, node)
	}
	c := b.numberConversion(node, mode, t, span)
	c.to, c.scaling = b.Types.Int64, scalingBetween(b.measureFacts(b.unitOf(c.from)), b.predeclaredUnit("ns").facts)
	return b.durationOf(b.convertNumber(c), t, span)
}
