package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// rawVolatile checks `VolatileRead` and `VolatileWrite` at each call. It returns nil for any other function.
func (b *body) rawVolatile(chosen plan, receiver typed.Node, arguments []typed.Node, span source.Span) typed.Node {
	name := chosen.decl.name.Text
	isRead := name == "VolatileRead"
	if !isRead && name != "VolatileWrite" || chosen.decl.owner != b.builtinImpls["RawPtr"] || receiver == nil {
		return nil
	}
	t, result := chosen.arguments[0], chosen.signature.Result
	if b.closedByPlan(span, "a volatile access through a raw pointer") {
		return b.invalidOf(result, span, arguments...)
	}
	if problem := b.volatileProblem(t, isRead); problem != "" {
		b.errorf(diag.InvalidVolatile, span, "`%s` cannot move a value of `%s`: %s", name, t, problem)
		return b.invalidOf(result, span, arguments...)
	}
	pointer := b.scalar(receiver)
	switch {
	case t.Kind == types.Parameter:
		return &typed.Invalid{Base: at(span, result), Parts: append(arguments, pointer)}
	case !isRead:
		return intrinsic(typed.VolatileStore, result, span, pointer, arguments[0])
	case t.Is(types.Bool):
		stored := intrinsic(typed.VolatileLoad, b.Types.Uint8, span, pointer)
		return retype(b.compare(ast.NotEqual, stored, integer(0, b.Types.Uint8, span), span), t)
	}
	return intrinsic(typed.VolatileLoad, t, span, pointer)
}

// volatileProblem says why one volatile access cannot read or write a type, or returns "".
func (b *body) volatileProblem(t *types.Type, isRead bool) string {
	carrier := t.Carrier()
	switch {
	case t.Kind == types.Parameter || carrier.Kind == types.Invalid:
		return ""
	case carrier.Stored() == nil && carrier.Kind != types.Float && carrier.Kind != types.RawPointer || !t.IsCopyable():
		return "it is not a plain number or pointer"
	case t.Layout().Size > int64(b.Types.WordBytes):
		return "it is wider than one access of this target"
	}
	isSparse := carrier.Kind == types.Rune || (carrier.Kind == types.Enum || carrier.Kind == types.Register) && carrier.Shape().OpenBits != carrier.Stored().Bits
	if isRead && (isSparse || len(b.contractsOf(t)) > 0) {
		return "not every bit pattern is one of its values; read an integer, and convert that"
	}
	return ""
}
