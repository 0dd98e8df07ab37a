package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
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
	return b.enforce(&typed.Struct{Base: at(span, t.Carrier()), Fields: []typed.FieldValue{{Value: nanoseconds}}}, t, 0, span)
}

// compareTemporal compares two durations; the other time values have no operators.
func (b *body) compareTemporal(relation ast.Operator, left, right typed.Node, span source.Span) typed.Node {
	if typeOf(left) != typeOf(right) || !b.isDuration(typeOf(left)) {
		return b.undefinedOperator(relation, span, left, right)
	}
	return b.compare(relation, b.nanoseconds(left), b.nanoseconds(right), span)
}
