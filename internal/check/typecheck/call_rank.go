package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// rank says how well an argument fits a parameter; lower is better.
type rank int

const (
	exactFit rank = iota
	closeFit
	looseFit
	adaptedFit
	unwrappedFit // plus the rank of the payload, so that an overload that takes the carrier itself wins
	noFit        = 2 * unwrappedFit
)

func (b *body) rankArgument(a *argument, param *types.Type) rank {
	switch {
	case a.run != nil && a.run == param:
		return exactFit
	case a.run != nil:
		return noFit
	case a.node == nil:
		return b.rankUntyped(a.expr, param)
	}
	result := b.rankType(typeOf(a.node), param)
	if result == noFit && b.unwraps(a.node) {
		return min(unwrappedFit+b.rankType(typeOf(a.node).Arguments[0], param), noFit)
	}
	if _, isMove := a.node.(*typed.Move); isMove && b.borrowsFor(typeOf(a.node), param) != nil {
		return noFit
	}
	if param.Mutable && result == looseFit && typed.IsPlace(a.node) && !b.looksMutable(a.node) {
		return noFit
	}
	return result
}

// looksMutable is requireMutable as a question, with no effect on the body's mode.
func (b *body) looksMutable(place typed.Node) bool {
	from := rootOf(place)
	switch node := from.node.(type) {
	case *typed.Variable:
		return b.isSelf(node) || !from.shared && (from.indirect || node.Local.Mutable)
	case *typed.Global:
		return !from.shared && (from.indirect || node.Static.Mutable)
	}
	return !from.shared
}

func (c *Checker) rankType(from, param *types.Type) rank {
	switch {
	case from == param || from.Kind == types.Never || from.Kind == types.Closure && c.writtenType(from) == param:
		return exactFit
	case param.Kind != types.View && (c.borrowsFor(from, param) != nil || c.slicesReference(from, param)):
		if param.Mutable {
			return looseFit
		}
		return closeFit
	case c.assignable(from, param) && from.Element == param.Element && from.Kind == param.Kind && param.IsReference():
		return closeFit
	case c.assignable(from, param) || c.borrowsFor(from, param) != nil:
		return adaptedFit
	}
	return noFit
}

// rankUntyped ranks an argument that takes its type from the parameter.
func (b *body) rankUntyped(expr ast.Expr, param *types.Type) rank {
	if param.Kind == types.Reference {
		return max(b.rankUntyped(expr, param.Element), b.rankType(param.Element, param))
	}
	fitsIf := func(condition bool) rank {
		if condition {
			return exactFit
		}
		return noFit
	}
	if info := b.literalOf(expr); info.class != notLiteral {
		return b.rankLiteral(expr, info, param)
	}
	if literal, ok := quantityLiteralOf(expr); ok {
		return b.rankQuantityLiteral(literal, param)
	}
	switch inner := b.substituted(unparenthesised(expr)).(type) {
	case *ast.String, *ast.Bool:
		if own := b.defaultTypeOf(inner); own != param && own == param.Carrier() {
			return looseFit
		}
		return fitsIf(b.defaultTypeOf(inner) == param)
	case *ast.Null:
		return fitsIf(param.Is(types.RawPointer))
	case *ast.Array:
		return b.rankElements(inner, param)
	case *ast.Call:
		if payload := somePayload(inner); payload != nil && b.isOption(param) {
			return b.rankUntyped(payload, param.Arguments[0])
		}
		return fitsIf(isName(inner.Callee, "fill") && param.Is(types.Array) || !isName(inner.Callee, "fill") && somePayload(inner) == nil && b.isResult(param))
	default:
		if b.namesOpenFunction(inner) {
			return fitsIf(param.Kind == types.Function && slices.ContainsFunc(b.functionsFitting(b.resolve(inner, nil), param),
				func(p plan) bool { return sameSignature(p.signature, *param.Signature) }))
		}
		return fitsIf(b.isOption(param))
	}
}

func (b *body) rankElements(literal *ast.Array, param *types.Type) rank {
	carrier := param.Carrier()
	if carrier.Collection() == types.GrowableArray && len(literal.Elements) == 0 {
		return exactFit
	}
	if carrier.Kind != types.Array && carrier.Kind != types.Slice {
		return noFit
	}
	result, counted := exactFit, true
	for _, element := range literal.Elements {
		if _, isRange := element.(*ast.Range); isRange {
			counted = false
		} else {
			result = max(result, b.rankUntyped(element, carrier.Element))
		}
	}
	if carrier.Kind == types.Slice {
		return max(result, closeFit)
	}
	if counted && carrier.Length != int64(len(literal.Elements)) {
		return noFit
	}
	return result
}

func (b *body) rankLiteral(expr ast.Expr, info literal, param *types.Type) rank {
	if !info.class.suits(param) {
		return noFit
	}
	if param.Stored() != nil && info.pure {
		value := b.silent().exactInteger(expr, param.Carrier())
		if value != nil && (!fold.Fits(value, param) || b.contractsOf(param).Broken(&typed.Value{Integer: value}, param.Carrier()) != nil) {
			return noFit
		}
	}
	switch own := info.class.defaultType(b.Types); {
	case own == param:
		return exactFit
	case own.Kind == param.Kind:
		return closeFit
	}
	return looseFit
}
