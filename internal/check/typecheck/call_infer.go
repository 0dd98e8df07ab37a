package typecheck

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// solve checks the number of arguments and infers the type arguments of one callee.
func (b *body) solve(f *callee, written []*types.Type, list *argumentList, want *types.Type) (plan, *misfit) {
	hasPack := f.decl != nil && f.decl.hasPack()
	if problem := b.arityProblem(f.signature, list, hasPack); problem != "" {
		return plan{}, &misfit{diag.WrongArguments, problem}
	}
	own := len(f.params) - len(f.fixed)
	if hasPack {
		own--
	}
	if len(written) > own {
		return plan{}, &misfit{diag.WrongTypeArguments, fmt.Sprintf("takes %s, not %d", count(own, "type argument"), len(written))}
	}
	if !f.isGeneric() {
		return f.plain(b.Checker), nil
	}
	if list.broken {
		return b.brokenPlan(f)
	}
	solver := b.newInference(f.params, slices.Concat(f.fixed, written))
	items := list.items
	var pack []*types.Type
	if last := len(f.signature.Parameters) - 1; hasPack && last >= 0 && last <= len(items) {
		items, pack = items[:last], b.packTypes(items[last:], f.signature.Parameters[last].Type)
	}
	if problem := b.infer(solver, f, items, want); problem != nil {
		return plan{}, problem
	}
	arguments := solver.arguments
	if hasPack {
		arguments = append(arguments[:len(arguments)-1], pack...)
	}
	if problem := b.unmetConstraint(f.params, arguments); problem != "" {
		return plan{}, &misfit{diag.UnsatisfiedConstraint, "cannot be used here: " + problem}
	}
	return plan{callee: f, arguments: arguments, signature: b.instantiateSignature(f.signature, f.params, arguments)}, nil
}

// brokenPlan keeps the result type of a call whose arguments are unknown, as when a type pack is forwarded while opaque.
func (b *body) brokenPlan(f *callee) (plan, *misfit) {
	if f.signature.Result.MentionsParameter() {
		return plan{}, &misfit{}
	}
	return plan{callee: f, arguments: []*types.Type{b.Types.Invalid}, signature: types.Signature{Result: f.signature.Result}}, nil
}

// packTypes returns the types that the arguments give a type pack.
func (b *body) packTypes(items []*argument, pattern *types.Type) []*types.Type {
	pack := make([]*types.Type, len(items))
	for i, a := range items {
		if a.node == nil {
			a.node = b.expr(a.expr, nil)
		}
		t := typeOf(a.node)
		switch {
		case isValueless(t) || b.isPack(t):
			a.node = b.someValue(a.node)
			t = b.Types.Invalid
		case pattern.Kind == types.Reference && t.Kind == types.Reference:
			t = t.Element
		case pattern.Kind != types.Reference:
			t = b.writtenType(t)
		}
		pack[i] = t
	}
	return pack
}

// infer finds type arguments from typed arguments, then from the expected result, then from literals.
func (b *body) infer(solver *inference, f *callee, items []*argument, want *types.Type) *misfit {
	for i, a := range items {
		pattern := b.parameterAt(f.signature, i).Type
		if solver.isOpen(pattern) {
			b.checkEarly(a)
		}
		switch {
		case a.run != nil:
			solver.match(pattern, a.run)
		case a.node == nil:
		case isInvalid(a.node):
			return &misfit{}
		case typeOf(a.node).Kind == types.Void:
			a.node = b.someValue(a.node)
			return &misfit{}
		case b.unwraps(a.node) && pattern.Origin != typeOf(a.node).Origin && referentOrSelf(pattern).Kind != types.Parameter:
			solver.matchArgument(pattern, typeOf(a.node).Arguments[0])
		default:
			solver.matchArgument(pattern, typeOf(a.node))
		}
	}
	solver.matchConstraints()
	if result := f.signature.Result; want != nil && want != b.Types.Invalid && solver.isOpen(result) {
		if b.region != nil && (b.isResult(result) || b.isOption(result)) && want.Origin != result.Origin {
			result = result.Arguments[0]
		}
		if result.Kind != types.Parameter || want.Kind != types.View && want.Kind != types.Reference {
			solver.hint(result, want)
		}
	}
	b.inferFromLiterals(solver, f, items)
	solver.matchConstraints()
	if solver.conflict != "" {
		return &misfit{diag.WrongTypeArguments, "cannot be used here: " + solver.conflict}
	}
	if open := solver.unsolved(); open != nil {
		if want == b.Types.Invalid || f.signature.HasErrors() {
			return &misfit{}
		}
		return &misfit{diag.WrongTypeArguments, fmt.Sprintf("needs its type argument `%s` written: nothing here gives it", open.name.Text)}
	}
	return nil
}

func (b *body) inferFromLiterals(solver *inference, f *callee, items []*argument) {
	// A quantity literal has a type of its own, which shapes the literals after it.
	for i, a := range items {
		if pattern := b.parameterAt(f.signature, i).Type; a.node == nil && isQuantityLiteral(a.expr) && solver.isOpen(pattern) {
			solver.matchArgument(pattern, b.defaultTypeOf(a.expr))
		}
	}
	var open []int
	for i, a := range items {
		if a.node == nil && solver.isOpen(b.parameterAt(f.signature, i).Type) {
			open = append(open, i)
		}
	}
	for _, i := range open {
		a, pattern := items[i], b.parameterAt(f.signature, i).Type
		if takesExactConstants(f) && b.literalOf(a.expr).isExactWhole() {
			a.node = b.exactOperand(a.expr)
			solver.match(pattern, typeOf(a.node))
		} else if t := b.defaultTypeOf(a.expr); t == b.Types.Decimal && takesExactConstants(f) {
			solver.match(pattern, b.Types.Float64)
		} else if t != nil {
			solver.matchArgument(pattern, t)
		} else if b.namesOpenFunction(unparenthesised(a.expr)) && pattern.Kind == types.Function {
			b.inferFromOverloads(solver, pattern, b.resolve(a.expr, nil))
		}
	}
}

// inferFromOverloads uses the one overload whose parameters agree with what is known.
func (b *body) inferFromOverloads(solver *inference, pattern *types.Type, op operand) {
	var agreeing []*types.Type
	for _, candidate := range op.callees {
		inner := b.newInference(candidate.params, candidate.fixed)
		known := solver.apply(pattern).Signature
		if len(known.Parameters) != len(candidate.signature.Parameters) {
			continue
		}
		agrees := true
		for i, param := range candidate.signature.Parameters {
			if !solver.isOpen(pattern.Signature.Parameters[i].Type) {
				inner.match(param.Type, known.Parameters[i].Type)
				agrees = agrees && inner.apply(param.Type) == known.Parameters[i].Type
			}
		}
		if agrees && inner.unsolved() == nil {
			agreeing = append(agreeing, inner.apply(b.Types.Function(candidate.signature)))
		}
	}
	if len(agreeing) == 1 {
		solver.match(pattern, agreeing[0])
	}
}

// takesExactConstants recognises T.Wrap and its like, which take an untyped constant at its exact value.
func takesExactConstants(f *callee) bool {
	return f.decl.owner != nil && f.decl.owner.builtin != nil && f.decl.static && f.decl.file.module.library
}
