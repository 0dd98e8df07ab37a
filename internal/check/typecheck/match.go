package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/coverage"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// armValues finds the one type that the arms of a `match` or the handlers of a `try` yield.
type armValues struct {
	used      bool
	returning bool
	want      *types.Type
	typ       *types.Type
}

// The values of a parameter that says whether a `match` or a `try` is used.
const asStatement, asValue = false, true

func (b *body) match(expr *ast.Match, want *types.Type, used bool) typed.Node {
	if slices.ContainsFunc(expr.Arms, func(arm ast.Arm) bool { return namesVariant(arm.Pattern, "Ok") || namesVariant(arm.Pattern, "Err") }) {
		b.resultSubject = unparenthesised(expr.Subject)
	}
	subject := through(b.expr(expr.Subject, nil))
	if !isMatchable(typeOf(subject)) {
		b.errorf(diag.InvalidPattern, expr.Subject.Extent(), "`match` takes a union or an enum, not `%s`", typeOf(subject)).Helpf("use `switch` or `if`")
		subject = b.invalid(expr.Subject.Extent(), subject)
	}
	result := &typed.Match{Keyword: keywordOf(expr.Span, "match"), Place: subject, Arms: make([]typed.Arm, len(expr.Arms))}
	values := &armValues{used: used, want: want, returning: b.results[expr]}
	valid := true
	// Arms with a type of their own come first, since they shape the others.
	for _, late := range []bool{false, true} {
		for i, syntax := range expr.Arms {
			if value := armValue(syntax.Body); late == (used && value != nil && b.needsContext(value)) {
				m := b.newMatcher(subject)
				result.Arms[i] = b.arm(syntax, m, func() { m.pattern(syntax.Pattern) }, values)
				valid = valid && !m.failed
			}
		}
	}
	if valid {
		b.checkCoverage(result)
	} else {
		b.matchAnything(result)
	}
	b.finishArms(result, expr.Span, values)
	b.commitInArm(result)
	return result
}

// matchAnything keeps a match with errors in its patterns from causing more.
func (b *body) matchAnything(match *typed.Match) {
	match.Place = b.invalid(match.Keyword, match.Place)
	for i := range match.Arms {
		arm := &match.Arms[i]
		var steps []typed.Node
		for _, binding := range arm.Pattern.Bindings {
			steps = append(steps, &typed.Declare{Base: b.void(arm.Span), Local: binding.Local, Value: b.invalidOf(binding.Local.Type, arm.Span)})
		}
		arm.Pattern, arm.Guard, arm.Body = typed.Pattern{}, nil, sequence(arm.Span, steps, arm.Body)
		if i < len(match.Arms)-1 {
			arm.Guard = b.invalidOf(b.Types.Bool, arm.Span)
		}
	}
}

func (b *body) finishArms(match *typed.Match, span source.Span, values *armValues) {
	match.Base = b.void(span)
	if values.typ != nil {
		match.Type = values.typ
	}
	way := leaves
	for _, arm := range match.Arms {
		way = min(way, b.exitOf(arm.Body))
	}
	b.setExit(match, way)
	if way != continues && values.used {
		match.Type = b.Types.Never
	}
}

// armValue returns the expression that an arm would yield, or nil.
func armValue(body ast.Stmt) ast.Expr {
	if block, ok := body.(*ast.Block); ok && len(block.Statements) > 0 {
		body = block.Statements[len(block.Statements)-1]
	}
	if statement, ok := body.(*ast.ExprStmt); ok {
		return statement.Value
	}
	return nil
}

// arm checks one arm, in a scope in which resolve declares the pattern's bindings.
func (b *body) arm(syntax ast.Arm, m *matcher, resolve func(), values *armValues) typed.Arm {
	defer b.closeScope(b.openScope())
	resolve()
	arm := typed.Arm{Span: syntax.Pattern.Span, Pattern: m.Pattern}
	if syntax.Guard != nil {
		arm.Guard = b.condition(syntax.Guard)
	}
	yield := func(expr ast.Expr) typed.Node {
		if values.returning || b.namesBinding(expr, m.Bindings) {
			b.markResult(expr)
		}
		return b.yield(expr, values)
	}
	block, isBlock := syntax.Body.(*ast.Block)
	switch value := armValue(syntax.Body); {
	case isBlock && (!values.used || value == nil):
		arm.Body = b.statements(block.Span, block.Statements)
	case isBlock:
		arm.Body = b.yieldingBlock(block, yield)
	case value != nil && values.used:
		arm.Body = yield(value)
	case value != nil:
		arm.Body = b.expressionStatement(value)
	default:
		arm.Body = b.statements(syntax.Body.Extent(), []ast.Stmt{syntax.Body})
	}
	if !values.used || armValue(syntax.Body) != nil {
		return arm
	}
	if b.exitOf(arm.Body) != continues {
		arm.Body.Info().Type = b.Types.Never
	} else if values.typ != b.Types.Invalid {
		b.errorf(diag.TypeMismatch, syntax.Span, "this arm must end with a value, or leave")
		arm.Body = b.invalid(syntax.Span, arm.Body)
	}
	return arm
}

func (b *body) namesBinding(expr ast.Expr, bindings []typed.Binding) bool {
	name, ok := unparenthesised(expr).(*ast.Name)
	return ok && slices.ContainsFunc(bindings, func(binding typed.Binding) bool { return binding.Local.Name == name.Text })
}

// yield checks the value of an arm. The first one decides the type.
func (b *body) yield(expr ast.Expr, values *armValues) typed.Node {
	want := values.typ
	if want == nil {
		want = values.want
	}
	node := b.resultMoved(expr, b.expr(expr, want), want)
	switch t := typeOf(node); {
	case t.Kind == types.Never:
		return node
	case values.typ != nil:
	case want != nil && (!want.IsReference() || b.assignable(t, want)):
		values.typ = want
	default:
		values.typ = b.writtenType(t)
	}
	if values.returning && b.widensResult(typeOf(node), values.typ) {
		return b.widenResult(b.value(node), values.typ)
	}
	return b.coerce(node, values.typ)
}

// coveredSteps returns what an arm covers. A guarded one covers nothing, but for `V(x) where x == E.Member`.
func coveredSteps(arm typed.Arm) ([]typed.Step, bool) {
	if arm.Guard == nil {
		return arm.Pattern.Steps, true
	}
	test, ok := arm.Guard.(*typed.Binary)
	if !ok || test.Operator != ast.Equal || len(arm.Pattern.Bindings) != 1 || arm.Pattern.Bindings[0].Field != typed.Whole {
		return nil, false
	}
	read, isRead := test.Left.(*typed.Copy)
	if !isRead || constantOf(test.Right) == nil || !read.Type.Is(types.Enum) || read.Type.Carrier().Shape().OpenBits > 0 {
		return nil, false
	}
	use, isVariable := read.Place.(*typed.Variable)
	return append(slices.Clone(arm.Pattern.Steps), typed.MemberStep(constantOf(test.Right).Integer)), isVariable && use.Local == arm.Pattern.Bindings[0].Local
}

func (b *body) checkCoverage(match *typed.Match) {
	t := typeOf(match.Place)
	covered := coverage.New(t)
	use, isVariable := match.Place.(*typed.Variable)
	emptyLeft := isVariable && use.Local.StartsEmpty
	sawEmpty, sawWildcard := false, false
	for i, arm := range match.Arms {
		isWildcard := len(arm.Pattern.Steps) == 0 && !arm.Pattern.Empty
		steps, counts := coveredSteps(arm)
		if !counts {
			steps = arm.Pattern.Steps
		}
		switch {
		case sawWildcard || arm.Pattern.Empty && sawEmpty:
			b.errorf(diag.UnreachableArm, arm.Span, "earlier arms cover all that this one matches")
		case arm.Pattern.Empty:
			sawEmpty = counts
			continue
		case isWildcard && b.isResult(t) && !covered.Covers(typed.VariantStep(types.Err)):
			b.errorf(diag.InvalidPattern, arm.Span, "`_` would hide the errors of a `Result`").Helpf("write `Err(_)`")
		case !covered.Covers(steps...) || isWildcard && emptyLeft && !sawEmpty:
		case isWildcard && i == len(match.Arms)-1:
			b.warningf(diag.NeedlessWildcard, arm.Span, "nothing is left for `_` to match")
		default:
			b.errorf(diag.UnreachableArm, arm.Span, "earlier arms cover all that this one matches")
		}
		if counts {
			covered.Add(steps)
			sawWildcard = sawWildcard || isWildcard
		}
	}
	b.reportMissing(match, covered, isVariable)
}

func (b *body) reportMissing(match *typed.Match, covered *coverage.Set, isVariable bool) {
	states, complete := covered.Missing()
	if covered.Covers() {
		return
	}
	if isVariable && complete {
		match.Missing = states
		return
	}
	var names []string
	for _, state := range states[:min(len(states), 5)] {
		names = append(names, "`"+state.Pattern+"`")
	}
	if !complete || len(states) > len(names) {
		names = append(names, "other values")
	}
	b.errorf(diag.IncompleteMatch, match.Keyword, "this `match` does not cover %s", strings.Join(names, ", ")).Helpf("add an arm for each, or `_`")
}

// bindingIf checks `if subject is Some(name) { } else { }`.
func (b *body) bindingIf(statement *ast.If, test *ast.Is) typed.Node {
	m := b.newMatcher(through(b.expr(test.Subject, nil)))
	if !b.isOption(m.reached.Carrier()) {
		m.reject(test.Span, "`is Some(...)` tests an `Option`, not `%s`", m.reached)
	}
	values := &armValues{}
	found := b.arm(ast.Arm{Span: test.Span, Pattern: test.State, Body: statement.Then}, m, func() { m.pattern(test.State) }, values)
	otherwise := typed.Arm{Span: statement.Span, Body: b.block(statement.Span)}
	if statement.Else != nil {
		otherwise.Body = b.branch(statement.Else)
	}
	result := &typed.Match{Keyword: test.Span, Place: m.subject, Arms: []typed.Arm{found, otherwise}}
	if m.failed {
		b.matchAnything(result)
	}
	b.finishArms(result, statement.Span, values)
	return result
}
