package typecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// misfit says why a callee cannot take a call. It has no message if an argument has an error already.
type misfit struct {
	id      diag.ID
	message string
}

type rankedPlan struct {
	plan
	ranks []rank
}

// choose picks the callee of a call and finds its type arguments. It reports what prevents that.
func (b *body) choose(op operand, syntax ast.Expr, list *argumentList, want *types.Type) (plan, bool) {
	candidates, fallback := op.callees, op.fallback
	if pinned := b.pinned[syntax]; pinned != nil && !b.instance.opaque {
		if i := slices.IndexFunc(slices.Concat(candidates, fallback), func(c *callee) bool { return c.decl == pinned }); i >= 0 {
			candidates, fallback = slices.Concat(candidates, fallback)[i:i+1], nil
		}
	}
	if len(candidates) == 1 && len(fallback) == 0 {
		chosen, problem := b.solve(candidates[0], op.typeArguments, list, want)
		if problem != nil && problem.message != "" {
			d := b.errorf(problem.id, syntax.Extent(), "`%s` %s", op.label, problem.message)
			b.noteCandidates(d, candidates)
		}
		return chosen, problem == nil
	}
	for _, a := range list.items {
		if b.checkEarly(a); a.node != nil && isInvalid(a.node) {
			return plan{}, false
		}
	}
	if list.broken {
		return plan{}, false
	}
	viable := b.viable(candidates, op, list)
	if len(viable) == 0 {
		viable = b.viable(fallback, op, list)
	}
	best, ok := b.best(viable, op, syntax, list)
	if ok && b.instance.opaque && !b.inLibrary() && best.decl != nil {
		b.pinned[syntax] = best.decl
	}
	return best, ok
}

func (b *body) viable(candidates []*callee, op operand, list *argumentList) []rankedPlan {
	var viable []rankedPlan
	for _, candidate := range candidates {
		if candidate.decl != nil && candidate.decl.hasReceiver() && op.node == nil {
			continue
		}
		next, problem := b.solve(candidate, op.typeArguments, list, nil)
		if problem != nil {
			continue
		}
		ranks := make([]rank, len(list.items))
		for i, a := range list.items {
			ranks[i] = b.rankArgument(a, b.parameterAt(next.signature, i).Type)
		}
		if !slices.Contains(ranks, noFit) {
			viable = append(viable, rankedPlan{next, ranks})
		}
	}
	return viable
}

func (b *body) best(viable []rankedPlan, op operand, syntax ast.Expr, list *argumentList) (plan, bool) {
	for i, candidate := range viable {
		wins := true
		for j, rival := range viable {
			wins = wins && (i == j || candidate.beats(rival, i < j))
		}
		if wins {
			return candidate.plan, true
		}
	}
	if len(viable) == 0 {
		for _, c := range op.callees {
			if b.Types.Function(c.signature) == b.Types.Invalid {
				return plan{}, false
			}
		}
		d := b.errorf(diag.WrongArguments, syntax.Extent(), "no overload of `%s` takes (%s)", op.label, b.spellArguments(list))
		b.noteCandidates(d, slices.Concat(op.callees, op.fallback))
		return plan{}, false
	}
	d := b.errorf(diag.AmbiguousCall, syntax.Extent(), "several overloads of `%s` fit (%s) equally well", op.label, b.spellArguments(list))
	for _, candidate := range viable {
		b.noteCandidates(d, []*callee{candidate.callee})
	}
	d.Helpf("convert an argument to the type that you mean")
	return plan{}, false
}

// beats ranks two overloads. In the library, a tie goes to the one declared first.
func (p rankedPlan) beats(rival rankedPlan, declaredFirst bool) bool {
	better := false
	for i, own := range p.ranks {
		if own > rival.ranks[i] {
			return false
		}
		better = better || own < rival.ranks[i]
	}
	switch {
	case better:
		return true
	case p.isVariadic() != rival.isVariadic():
		return rival.isVariadic()
	case p.isGeneric() != rival.isGeneric():
		return rival.isGeneric()
	}
	return declaredFirst && p.decl != nil && p.decl.file.module.library
}

func (f *callee) isVariadic() bool {
	return slices.ContainsFunc(f.signature.Parameters, func(param types.Param) bool { return param.Variadic })
}

func (f *callee) isGeneric() bool { return len(f.params) > len(f.fixed) }

func (b *body) noteCandidates(d *diag.Diagnostic, candidates []*callee) {
	for _, c := range candidates {
		if c.decl != nil && !c.decl.file.module.library {
			d.NoteAt(c.decl.name.Span, "`%s` is declared here", c.decl.name.Text)
		} else if signature := b.Types.Function(c.signature); signature != b.Types.Invalid {
			d.Note("it is a `%s`", signature)
		}
	}
}

func (b *body) spellArguments(list *argumentList) string {
	parts := make([]string, len(list.items))
	for i, a := range list.items {
		if parts[i] = b.spell(a.expr); a.node != nil {
			parts[i] = typeOf(a.node).String()
		}
	}
	return strings.Join(parts, ", ")
}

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
	return plan{f, arguments, b.instantiateSignature(f.signature, f.params, arguments)}, nil
}

// brokenPlan keeps the result type of a call whose arguments are unknown, as when a type pack is forwarded while opaque.
func (b *body) brokenPlan(f *callee) (plan, *misfit) {
	if mentionsParameter(f.signature.Result) {
		return plan{}, &misfit{}
	}
	return plan{f, []*types.Type{b.Types.Invalid}, types.Signature{Result: f.signature.Result}}, nil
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
		case t.Kind == types.Void || t.Kind == types.Never || b.isPack(t):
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
		if want == b.Types.Invalid || b.Types.Function(f.signature) == b.Types.Invalid {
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
		if takesExactConstants(f) && b.literalOf(a.expr).class == wholeLiteral && b.literalOf(a.expr).pure {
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

// defaultTypeOf returns the type that an untyped expression has without context, or nil if it has none.
func (b *body) defaultTypeOf(expr ast.Expr) *types.Type {
	if class := b.literalOf(expr).class; class != notLiteral {
		return class.defaultType(b.Types)
	}
	if literal, ok := quantityLiteralOf(expr); ok {
		return b.silent().literalType(literal, nil)
	}
	if payload := somePayload(expr); payload != nil && b.defaultTypeOf(payload) != nil {
		return b.coreType("Option", b.defaultTypeOf(payload))
	}
	switch expr := b.substituted(unparenthesised(expr)).(type) {
	case *ast.String:
		return b.Types.String
	case *ast.Bool:
		return b.Types.Bool
	case *ast.Array:
		if len(expr.Elements) > 0 && b.defaultTypeOf(expr.Elements[0]) != nil {
			return b.Types.Array(b.defaultTypeOf(expr.Elements[0]), int64(len(expr.Elements)))
		}
	}
	return nil
}
