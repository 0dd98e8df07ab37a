package typecheck

import (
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
		b.checkEarly(a)
		if a.node != nil && isInvalid(a.node) {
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
			if c.signature.HasErrors() {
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
		parts[i] = b.spell(a.expr)
		if a.node != nil {
			parts[i] = typeOf(a.node).String()
		}
	}
	return strings.Join(parts, ", ")
}
