package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/hardware"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// predicate is a `let` under `@predicate`. Its static only stands for it in other predicates, and is never evaluated.
type predicate struct {
	*static
	name, source string
	attribute    source.Span
}

func (e *env) collectPredicate(attribute ast.Attribute, syntax *ast.Let) entity {
	binding := &syntax.Bindings[0]
	values, ok := namedArguments(attribute, "name", "source")
	name, hasName := values[0].(*ast.String)
	origin, hasSource := values[1].(*ast.String)
	switch {
	case !ok || !hasName || name.Value == "" || !hasSource && values[1] != nil:
		e.errorf(diag.InvalidPredicate, attribute.Span, "`@predicate` takes a `name` and a `source`, both string literals").
			Helpf("write `@predicate(name: \"whole-ticks\", source: \"Clock plan, section 2\")`")
		return entity{}
	case syntax.Mutable || binding.Value == nil || binding.Move:
		e.errorf(diag.InvalidPredicate, binding.Name.Span, "a predicate is an immutable `let` with a condition after `:=`")
		return entity{}
	}
	p := &predicate{static: e.newStatic(binding.Name, false), name: name.Value, attribute: attribute.Span}
	p.Type, p.written, p.value, p.state = e.Types.Bool, binding.Type, binding.Value, finished
	if hasSource {
		p.source = origin.Value
	}
	e.hardware.predicates, e.hardware.predicateOf[p.Static] = append(e.hardware.predicates, p), p
	return entity{kind: predicateEntity, predicate: p}
}

func (b *body) inPredicate() bool {
	return b.constantOf != nil && b.hardware.predicateOf[b.constantOf.Static] != nil
}

func (b *body) predicateValue(p *predicate, span source.Span) typed.Node {
	if !b.inPredicate() {
		b.errorf(diag.InvalidPredicate, span, "`%s` is a predicate, so it has no value outside other predicates", p.Name).
			NoteAt(p.Span, "it is declared here")
		return b.invalid(span)
	}
	return &typed.Global{Base: at(span, b.Types.Bool), Static: p.Static}
}

// conditionBody is a place to check expressions of a module, as a part of a predicate, and to throw the trees away.
func (p *predicate) conditionBody(home *env) *body {
	fn := &typed.Func{Name: p.Name, Span: p.Span, Kind: typed.Initializer}
	b := newBody(home.silent(), &instance{Func: fn, state: typeChecked}, fn)
	b.constantOf = p.static
	return b
}

// checkPredicates finds the type errors of all predicates. What a number does not fit is none: their integers are mathematical.
func (c *Checker) checkPredicates() {
	byName := map[string]*predicate{}
	for _, p := range c.hardware.predicates {
		if earlier := byName[p.name]; earlier != nil {
			c.Diagnostics.Errorf(diag.InvalidPredicate, p.attribute, "two predicates are named `%s`", p.name).NoteAt(earlier.attribute, "the other one is here")
		}
		byName[p.name] = p
		b := p.conditionBody(p.env)
		if p.written != nil {
			if t := b.valueType(p.written); t != c.Types.Bool && t != c.Types.Invalid {
				b.errorf(diag.InvalidPredicate, p.written.Extent(), "a predicate is a `bool`, not `%s`", t)
			}
		}
		b.condition(p.value)
		for _, d := range b.report.Items() {
			if d.Severity == diag.Error && d.ID != diag.ConstantFailure && d.ID != diag.LiteralDoesNotFit {
				p.failed = true
				c.Diagnostics.Add(d)
			}
		}
	}
}

// Predicates decides all predicates, given which statics the program's run-time code reaches.
func (c *Checker) Predicates(isReached func(*typed.Static) bool) []*hardware.Predicate {
	var decided []*hardware.Predicate
	known := map[*static]*namedFact{}
	for _, p := range c.hardware.predicates {
		d := &decider{Checker: c, predicate: p, isReached: isReached, known: known}
		own := d.named(p.static)
		result := &hardware.Predicate{
			Name: p.name, Source: p.source, Condition: c.spell(p.value), Span: p.Span,
			State: hardware.Pending, Reason: own.reason, ReasonAt: own.at, Dependencies: own.dependencies(p.env.file.module),
		}
		if own.kind == truthFact {
			result.State = map[bool]hardware.State{true: hardware.Established, false: hardware.Refuted}[own.holds()]
		}
		decided = append(decided, result)
	}
	return decided
}
