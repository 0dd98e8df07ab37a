package typecheck

import (
	"cmp"
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// fieldOperand is a stored field, which for a bit-field is not a place.
func (b *body) fieldOperand(owner typed.Node, index int, span source.Span) operand {
	op := valueOf(field(owner, index, span))
	switch f := &typeOf(owner).Fields()[index]; {
	case f.Declared != nil:
		op.kind, op.label, op.meaning = bitFieldOperand, f.Name, &meaning{bits: f}
	case f.Flexible:
		op.kind, op.label = flexibleOperand, f.Name
	}
	return op
}

// readBits extracts a bit-field from its unit.
func (b *body) readBits(unit typed.Node, f *types.Field, span source.Span) typed.Node {
	t := b.Types.Integer(f.Type.Bits, f.Declared.Signed)
	value := intrinsic(typed.Cast, t, span, take(unit))
	value = intrinsic(typed.ShiftLeft, t, span, value, integer(int64(t.Bits-f.BitOffset-f.BitWidth), t, span))
	value = intrinsic(typed.ShiftRight, t, span, value, integer(int64(t.Bits-f.BitWidth), t, span))
	if isCBool(f.Declared) {
		return retype(b.compare(ast.NotEqual, value, integer(0, t, span), span), f.Declared)
	}
	return retype(value, f.Declared)
}

// writeBits checks that a value fits a bit-field, and then changes just those bits of the unit.
func (b *body) writeBits(unit typed.Node, f *types.Field, value typed.Node, span source.Span) typed.Node {
	low, high := new(big.Int), fold.LowOnes(f.BitWidth)
	if f.Declared.Signed {
		high = fold.LowOnes(f.BitWidth - 1)
		low.Not(high)
	}
	switch known := constantOf(value); {
	case isInvalid(value):
		return value
	case known != nil && (known.Integer.Cmp(low) < 0 || known.Integer.Cmp(high) > 0):
		return b.fail(diag.LiteralDoesNotFit, spanOf(value), "%s does not fit the bit-field `%s`, which holds %s to %s", known.Integer, f.Name, low, high)
	case known != nil || isCBool(f.Declared):
		b.provenCheck("ConversionError")
	default:
		failure := b.checkOrPanic(typed.ReasonOverflow, "ConversionError", "OutOfRange", span)
		value = &typed.RequireWithin{Base: at(span, f.Declared), Operand: value, Low: low, High: high, Failure: failure}
	}
	return b.storeBits(unit, f, value, span)
}

// storeBits is writeBits for a value that is known to fit.
func (b *body) storeBits(unit typed.Node, f *types.Field, value typed.Node, span source.Span) typed.Node {
	t, mask := f.Type, new(big.Int).Lsh(fold.LowOnes(f.BitWidth), uint(f.BitOffset))
	shifted := intrinsic(typed.ShiftLeft, t, span, intrinsic(typed.Cast, t, span, value), integer(int64(f.BitOffset), t, span))
	declaration, bits := b.hold(bitwise(ast.BitAnd, shifted, bigInteger(mask, t, span)))
	current := b.temporary(t, span)
	others := bitwise(ast.BitAnd, take(variableNode(current, span)), bigInteger(fold.Unary(ast.Complement, mask, t), t, span))
	store := &typed.Assign{Base: b.void(span), Place: unit, Current: current, Value: bitwise(ast.BitOr, others, take(bits))}
	return &typed.Sequence{Base: b.void(span), Steps: []typed.Node{declaration, store}}
}

func (b *body) assignBits(target operand, statement *ast.Assign) typed.Node {
	span := statement.Span
	if !b.checkTarget(target.node, statement) {
		return b.invalid(span)
	}
	var steps []typed.Node
	if !isQuiet(target.node) {
		target.node = referent(b.holdIn(&steps, b.pointerTo(target.node, span)), span)
	}
	var value typed.Node
	if statement.Operator == ast.NoOperator {
		value = b.assigned(statement, target.bits.Declared)
	} else {
		value = b.combined(b.readBits(target.node, target.bits, span), statement)
	}
	return sequence(span, steps, b.writeBits(target.node, target.bits, value, span))
}

// externLiteral checks the literal of a C struct or union. It starts from zero bytes.
func (b *body) externLiteral(t *types.Type, expr *ast.Init) typed.Node {
	declaration, held := b.hold(&typed.Zero{Base: at(expr.Span, t)})
	steps, fields := []typed.Node{declaration}, t.Fields()
	store := func(index int, value typed.Node, span source.Span) typed.Node {
		if fields[index].Declared != nil {
			return b.writeBits(field(held, index, expr.Span), &fields[index], value, span)
		}
		return &typed.Assign{Base: b.void(expr.Span), Place: field(held, index, expr.Span), Value: value}
	}
	given, complete := make([]bool, len(fields)), false
	for _, item := range expr.Items {
		if item.Name.Text == "" {
			steps, complete = append(steps, b.spreadExtern(held, given, item.Value)...), true
			continue
		}
		index := b.fieldIndex(t, item.Name)
		switch {
		case index < 0:
			return b.invalidOf(t, expr.Span)
		case given[index] || fields[index].Flexible:
			return b.fail(diag.InvalidLiteral, item.Name.Span, "the field `%s` cannot be given here", item.Name.Text)
		}
		value := b.initializer(item.Value, cmp.Or(fields[index].Declared, fields[index].Type))
		steps, given[index] = append(steps, store(index, value, item.Value.Extent())), true
	}
	if t.Carrier().Shape().IsUnion && len(expr.Items) != 1 {
		return b.fail(diag.InvalidLiteral, expr.Span, "the literal of a C union names exactly one member")
	}
	for i, f := range fields {
		if !given[i] && !complete && f.Name != "_" && !f.Flexible && !t.Carrier().Shape().IsUnion {
			return b.fail(diag.InvalidLiteral, expr.Span, "the literal of a C struct gives every field, and this one lacks `%s`", f.Name)
		}
	}
	return sequence(expr.Span, steps, take(held))
}

// spreadExtern overwrites a C struct with a spread, but for the fields that its literal has named.
func (b *body) spreadExtern(target typed.Node, named []bool, spread ast.Expr) []typed.Node {
	t, span := typeOf(target), spread.Extent()
	declaration, next := b.hold(b.spreadStruct(spread, t))
	if isInvalid(next) {
		return []typed.Node{declaration}
	}
	steps := []typed.Node{declaration}
	for i, f := range t.Fields() {
		from, to := field(target, i, span), field(next, i, span)
		switch {
		case !named[i]:
		case f.Declared != nil:
			steps = append(steps, b.storeBits(to, &f, b.readBits(from, &f, span), span))
		default:
			steps = append(steps, &typed.Assign{Base: b.void(span), Place: to, Value: take(from)})
		}
	}
	return append(steps, &typed.Assign{Base: b.void(span), Place: target, Value: take(next)})
}
