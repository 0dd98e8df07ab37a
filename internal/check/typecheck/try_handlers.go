package typecheck

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/coverage"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// catcher turns the handlers of a `try` into a match on whatever its region fails with.
// Several error types become the variants of a made-up union; errors and None, those of another around it.
type catcher struct {
	*body
	*region
	keyword source.Span

	causes    []*types.Type // the error types
	absence   bool
	errors    *types.Type
	caught    typed.Node
	covered   *coverage.Set
	abandoned map[*types.Type]bool // causes that are left to panic
}

func (b *body) finishTry(r *region, span source.Span, handlers []ast.Arm, values *armValues) typed.Node {
	outer := b.region
	b.region = nil // handlers need a `try` of their own
	defer func() { b.region = outer }()
	success := typeOf(r.try.Body)
	if r.broken {
		b.sawInvalid = true
	}
	values.used = values.used && success.Kind != types.Void
	r.try.Base = b.void(span)
	if values.used {
		values.typ, r.try.Type = b.writtenType(success), b.writtenType(success)
		r.try.Body = b.written(r.try.Body)
	}
	c := &catcher{body: b, region: r, keyword: keywordOf(span, "try"), abandoned: map[*types.Type]bool{}}
	c.gather()
	match := &typed.Match{Base: r.try.Base, Keyword: c.keyword, Place: c.caught}
	valid := !r.broken
	for _, handler := range handlers {
		m := b.newMatcher(c.caught)
		m.failed = r.broken
		arm := b.arm(handler, m, func() { c.handlerPattern(m, handler.Pattern) }, values)
		match.Arms, valid = append(match.Arms, arm), valid && !m.failed
		if !m.failed {
			c.cover(arm)
		}
	}
	if valid {
		match.Arms = append(match.Arms, c.propagation()...)
	} else {
		match.Arms = append(match.Arms, typed.Arm{Span: span, Body: b.invalidOf(r.try.Type, span)})
		b.matchAnything(match)
	}
	r.try.Handler = match
	if !r.broken && len(r.sources) == 0 && values.used {
		return r.try.Body
	}
	return r.try
}

// gather decides the type in which failures travel, and makes each source give it.
func (c *catcher) gather() {
	for _, s := range c.sources {
		c.absence = c.absence || s.cause == nil
		if s.cause != nil {
			c.causes = appendNew(c.causes, s.cause)
		}
	}
	if slices.Contains(c.causes, c.Types.Error) {
		for _, s := range c.sources {
			if s.cause != nil {
				s.cause, s.throw.Value = c.Types.Error, c.widenError(s.throw.Value)
			}
		}
		c.causes = []*types.Type{c.Types.Error}
	} else {
		c.causes = appendNew(c.causes, c.proven...)
	}
	t := c.caughtType()
	c.region.try.Caught = c.temporary(t, c.keyword)
	c.caught, c.covered = variableNode(c.region.try.Caught, c.keyword), coverage.New(t)
	for _, s := range c.sources {
		steps := c.stepsTo(s.cause)
		for i, step := range slices.Backward(steps) {
			union := t
			if i > 0 {
				union = c.errors
			}
			s.throw.Value = &typed.Variant{Base: at(s.throw.Span, union), Index: step.Variant, Payload: s.throw.Value}
		}
	}
}

func (c *catcher) caughtType() *types.Type {
	if len(c.causes) == 1 {
		c.errors = c.causes[0]
	} else if len(c.causes) > 1 {
		c.errors = c.failureUnion(c.causes...)
	}
	if c.absence || c.errors == nil {
		return c.failureUnion(c.errors, nil)
	}
	return c.errors
}

func (c *catcher) failureUnion(payloads ...*types.Type) *types.Type {
	variants := make([]types.Variant, len(payloads))
	for i, payload := range payloads {
		variants[i] = types.Variant{Name: "Failure", Payload: payload}
	}
	return c.Types.Synthetic(types.Union, "failure", types.Shape{Variants: variants})
}

// errorSteps leads from the caught value to all errors.
func (c *catcher) errorSteps() []typed.Step {
	if c.absence || c.errors == nil {
		return []typed.Step{typed.VariantStep(0)}
	}
	return nil
}

// stepsTo leads from the caught value to one error type, or for nil to None.
func (c *catcher) stepsTo(cause *types.Type) []typed.Step {
	if cause == nil {
		return []typed.Step{typed.VariantStep(1)}
	}
	if len(c.causes) == 1 {
		return c.errorSteps()
	}
	return append(c.errorSteps(), typed.VariantStep(slices.Index(c.causes, cause)))
}

func (c *catcher) isProven(cause *types.Type) bool {
	return !slices.ContainsFunc(c.sources, func(s *failureSource) bool { return s.cause == cause })
}

func (c *catcher) handlerPattern(m *matcher, syntax *ast.Pattern) {
	switch {
	case namesVariant(syntax, "None") && syntax.Form == ast.NoPayload:
		m.Steps = c.stepsTo(nil)
		if !c.absence {
			m.reject(syntax.Span, "nothing under this `try` gives `None`")
		}
		return
	case !namesVariant(syntax, "Err") || syntax.Inner == nil && syntax.Binder == nil:
		m.reject(syntax.Span, "a handler's pattern is `Err(...)` or `None`")
	case len(c.causes) == 0:
		m.reject(syntax.Span, "nothing under this `try` gives an `Err`")
	}
	var cause *types.Type
	switch {
	case m.failed:
	case syntax.Inner == nil && syntax.Binder.Name.Text == "_":
		m.Steps = c.errorSteps()
		return
	case syntax.Inner == nil:
		cause = c.soleCause(m, syntax, func(t *types.Type) bool { return !c.covered.Covers(c.stepsTo(t)...) })
	case len(syntax.Inner.Path) == 1:
		cause = c.soleCause(m, syntax, func(*types.Type) bool { return true })
	default:
		cause = c.namedCause(m, syntax.Inner)
	}
	m.reached = cause
	if !m.failed {
		m.Steps = c.stepsTo(cause)
	}
	if syntax.Inner != nil {
		m.pattern(syntax.Inner)
	} else if syntax.Binder != nil {
		m.bind(*syntax.Binder, typed.Whole)
	}
}

func (c *catcher) namedCause(m *matcher, pattern *ast.Pattern) *types.Type {
	qualifier := c.qualifierOf(pattern.Path)
	if qualifier.typ == c.Types.Invalid {
		m.failed = true
		return nil
	}
	for _, cause := range c.causes {
		if cause.Kind == types.Error || qualifier.names(cause) {
			return cause
		}
	}
	m.reject(pattern.Span, "nothing under this `try` fails with this error type")
	return nil
}

// soleCause finds the one error type that a handler needs, leaving checks of other types to panic.
func (c *catcher) soleCause(m *matcher, syntax *ast.Pattern, counts func(*types.Type) bool) *types.Type {
	var all, possible, explicit []*types.Type
	for _, cause := range c.causes {
		if !counts(cause) || c.abandoned[cause] {
			continue
		}
		all = append(all, cause)
		if !c.isProven(cause) {
			possible = append(possible, cause)
		}
		if c.hasExplicit(func(t *types.Type) bool { return t == cause }) {
			explicit = append(explicit, cause)
		}
	}
	switch {
	case len(explicit) > 1:
		m.reject(syntax.Span, "this handler needs one error type, and both `%s` and `%s` can reach it", explicit[0], explicit[1]).
			Helpf("handle one of them by its variants first, or write `Err(_)`")
		return nil
	case len(all) == 0:
		return c.causes[0] // the handler is reported as covered
	case len(possible) == 0:
		return all[0]
	}
	kept := possible[len(possible)-1]
	if len(explicit) == 1 {
		kept = explicit[0]
	}
	for _, cause := range possible {
		if cause != kept {
			c.abandon(cause, syntax.Span, diag.InvalidHandler, fmt.Sprintf("this handler needs one error type, and both `%s` and `%s` can reach it", kept, cause))
		}
	}
	return kept
}

// abandon leaves the checks of one error type to panic. Unless they are proven, that is an error,
// or beside an explicit source a warning.
func (c *catcher) abandon(cause *types.Type, span source.Span, id diag.ID, problem string) {
	c.abandoned[cause] = true
	d := &diag.Diagnostic{ID: id, Span: span, Message: problem}
	if c.hasExplicit(func(*types.Type) bool { return true }) {
		d = &diag.Diagnostic{ID: diag.UnprotectedCheck, Severity: diag.Warning, Span: c.keyword, Message: problem + ", so that check panics on failure"}
	}
	for _, s := range c.sources {
		if s.cause == cause {
			s.check.Throw = nil
			if !c.inLibrary() {
				s.check.Unproven = d
			}
		}
	}
}

func (c *catcher) cover(arm typed.Arm) {
	steps, counts := coveredSteps(arm)
	if !counts {
		steps = arm.Pattern.Steps
	}
	if c.covered.Covers(steps...) {
		c.errorf(diag.UnreachableArm, arm.Span, "earlier handlers cover all that this one matches")
	}
	if counts {
		c.covered.Add(steps)
	}
}

// propagation returns the arms that hand on what no handler covers.
func (c *catcher) propagation() []typed.Arm {
	causes := c.causes
	if c.absence {
		causes = append(slices.Clone(causes), nil)
	}
	var arms []typed.Arm
	for _, cause := range causes {
		arm := typed.Arm{Span: c.keyword, Pattern: typed.Pattern{Steps: c.stepsTo(cause)}, Propagates: true}
		switch {
		case c.covered.Covers(arm.Pattern.Steps...) || c.abandoned[cause] || c.isProven(cause):
			continue
		case c.fn.Result == c.Types.Invalid:
			arm.Body = c.invalidOf(c.Types.Never, c.keyword)
		case c.isTestBody() && !c.inDefer:
			arm.Body = c.endWithError(c.takePayload(&arm, cause), c.keyword)
		case c.canPropagate(cause):
			arm.Body = c.propagate(c.takePayload(&arm, cause), c.keyword)
		case c.hasExplicit(func(t *types.Type) bool { return t == cause }):
			c.errorf(diag.CannotPropagate, c.keyword, "%s", c.propagationProblem(cause)).Helpf("add a handler after the expression, such as `{ %s => ... }`", handlerFor(cause))
			arm.Body = c.invalidOf(c.Types.Never, c.keyword)
		default:
			c.abandon(cause, c.keyword, diag.CannotPropagate, c.propagationProblem(cause))
			continue
		}
		arms = append(arms, arm)
	}
	return arms
}

func handlerFor(cause *types.Type) string {
	if cause == nil {
		return "None"
	}
	return "Err(_)"
}

func (c *catcher) propagationProblem(cause *types.Type) string {
	what := "None"
	if cause != nil {
		what = cause.String()
	}
	switch {
	case c.inDefer:
		return fmt.Sprintf("`%s` cannot leave a `defer` block", what)
	case c.kind == getterFunc || c.kind == freeFunc || c.constantOf != nil:
		return fmt.Sprintf("`%s` is not handled, and nothing can propagate from here", what)
	}
	return fmt.Sprintf("`%s` is not handled, and a function that returns `%s` cannot pass it on", what, c.fn.Result)
}
