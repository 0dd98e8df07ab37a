package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

// Selected reports whether the `@target` and `@when` among the attributes hold for the plan.
func Selected(attributes []ast.Attribute, plan *platform.Plan, report *diag.List) bool {
	selected := true
	for _, attribute := range attributes {
		switch attribute.Name.Text {
		case "target":
			selected = targetMatches(attribute, plan, report) && selected
		case "when":
			if len(attribute.Arguments) != 1 || attribute.Arguments[0].Name.Text != "" {
				report.Errorf(diag.InvalidAttribute, attribute.Span, "`@when` takes one condition")
				continue
			}
			selected = conditionHolds(attribute.Arguments[0].Value, plan, report) && selected
		}
	}
	return selected
}

// Inactive returns the parts of a file that a plan leaves out.
func Inactive(file *ast.File, plan *platform.Plan) (spans []source.Span) {
	var ignored diag.List
	if file.Target != nil && !Selected([]ast.Attribute{*file.Target}, plan, &ignored) {
		return []source.Span{file.Target.To(file.Source.Extent())}
	}
	for _, spec := range file.Imports {
		if !Selected(spec.Attributes, plan, &ignored) {
			spans = append(spans, spec.Span)
		}
	}
	for _, decl := range file.Declarations {
		if !Selected(attributesOf(decl), plan, &ignored) {
			spans = append(spans, decl.Extent())
		}
	}
	return spans
}

func targetMatches(attribute ast.Attribute, plan *platform.Plan, report *diag.List) bool {
	if len(attribute.Arguments) == 0 && attribute.Name.Start == attribute.Start+1 && attribute.End-attribute.Name.End <= 2 {
		report.Errorf(diag.InvalidAttribute, attribute.Span, "`@target` needs a selector, such as `os: \"linux\"`")
	}
	matches := true
	seen := map[string]bool{}
	for _, item := range attribute.Arguments {
		value, isString := item.Value.(*ast.String)
		switch {
		case !isString || item.Name.Text == "":
			report.Errorf(diag.InvalidAttribute, item.Value.Extent(), "a selector is a name and a string, such as `arch: \"amd64\"`")
		case seen[item.Name.Text]:
			report.Errorf(diag.InvalidAttribute, item.Name.Span, "the selector `%s` is written twice", item.Name.Text)
		default:
			matches = selectorMatches(item.Name, value, plan, report) && matches
		}
		seen[item.Name.Text] = true
	}
	return matches
}

// selectors has what the values of each selector are called, and whether an unknown one is an error.
var selectors = map[platform.Selector]struct {
	noun   string
	closed bool
}{
	platform.SelectOS: {"operating system", true}, platform.SelectArchitecture: {"architecture", true},
	platform.SelectCPU: {"CPU", false}, platform.SelectDevice: {"device", false}, platform.SelectBoard: {"board", false},
}

func selectorMatches(name ast.Name, value *ast.String, plan *platform.Plan, report *diag.List) bool {
	selector := platform.Selector(name.Text)
	rule, exists := selectors[selector]
	if !exists {
		report.Errorf(diag.InvalidAttribute, name.Span, "there is no selector `%s`", name.Text).
			Helpf("the selectors are `os`, `arch`, `cpu`, `device` and `board`")
		return true
	}
	matches, known := plan.Matches(selector, value.Value)
	switch {
	case known:
	case rule.closed:
		suggest(report.Errorf(diag.InvalidAttribute, value.Span, "%q is not a known %s", value.Value, rule.noun), value.Value, plan.Choices(selector))
	default:
		d := report.Warningf(diag.UnknownSelectorValue, value.Span, "%q is not a known %s, so it never matches", value.Value, rule.noun)
		suggest(d, value.Value, plan.Choices(selector))
	}
	return matches
}

func conditionHolds(condition ast.Expr, plan *platform.Plan, report *diag.List) bool {
	switch condition := condition.(type) {
	case *ast.Bool:
		return condition.Value
	case *ast.Paren:
		return conditionHolds(condition.Operand, plan, report)
	case *ast.Unary:
		if condition.Operator == ast.Not {
			return !conditionHolds(condition.Operand, plan, report)
		}
	case *ast.Binary:
		switch condition.Operator {
		case ast.And, ast.Or, ast.Equal, ast.NotEqual:
			left, right := conditionHolds(condition.Left, plan, report), conditionHolds(condition.Right, plan, report)
			return fold.Bools(condition.Operator, left, right)
		default:
		}
	case *ast.Member:
		if namesConfig(condition) {
			return parameterHolds(condition, plan, report)
		}
	}
	report.Errorf(diag.InvalidAttribute, condition.Extent(),
		"a `@when` condition holds only `config` parameters, `true`, `false`, `!`, `&&`, `||`, `==` and `!=`")
	return true
}

func parameterHolds(condition *ast.Member, plan *platform.Plan, report *diag.List) bool {
	parameter, known := plan.Parameter(condition.Name.Text)
	switch {
	case !known:
		reportUnknownParameter(diag.InvalidAttribute, condition, plan, report)
	case parameter.Kind != platform.BoolParameter:
		report.Errorf(diag.InvalidAttribute, condition.Span, "`@when` reads only bool parameters, but `%s` is the %s %s", parameter.Name, parameter.Kind, parameter)
	default:
		return parameter.Text == "true"
	}
	return true
}

// CheckExcluded reports the malformed attributes in the parts of a user's file that the plan
// excludes, and that the checker therefore never sees.
func CheckExcluded(file *ast.File, plan *platform.Plan, report *diag.List) {
	checkForms := func(list []ast.Attribute) {
		for index := range list {
			checkForm(list, index, false, report)
		}
	}
	isExcluded := file.Target != nil && !Selected([]ast.Attribute{*file.Target}, plan, report)
	for _, spec := range file.Imports {
		if !Selected(spec.Attributes, plan, report) || isExcluded {
			checkForms(spec.Attributes)
		}
	}
	for _, decl := range file.Declarations {
		if Selected(attributesOf(decl), plan, report) && !isExcluded {
			continue
		}
		checkForms(attributesOf(decl))
		if impl, isImpl := decl.(*ast.Impl); isImpl {
			for _, member := range impl.Members {
				checkForms(attributesOf(member))
			}
		}
	}
}

func declaredNames(decl ast.Decl) []string {
	var names []string
	switch decl := decl.(type) {
	case *ast.Func:
		names = append(names, decl.Name.Text)
	case *ast.TypeDecl:
		names = append(names, decl.Name.Text)
	case *ast.Let:
		for _, binding := range decl.Bindings {
			names = append(names, binding.Name.Text)
		}
	}
	return names
}

// compareAlternatives warns where an excluded public function or variable is written differently from the active one.
func (c *Checker) compareAlternatives(m *module) {
	for _, name := range sortedNames(m.excluded) {
		active := m.scope[name]
		if active == nil || name[0] == '_' {
			continue
		}
		for _, decl := range m.excluded[name] {
			if !c.hasTwin(active, decl) {
				c.Diagnostics.Warningf(diag.DifferingAlternatives, decl.Extent(),
					"this alternative of `%s` is declared differently from the active one", name).
					NoteAt(active.span, "the active one is here")
			}
		}
	}
}

func (c *Checker) hasTwin(active *entity, alternative ast.Decl) bool {
	switch alternative := alternative.(type) {
	case *ast.Func:
		for _, decl := range active.funcs {
			if len(decl.params) == len(alternative.Generics) && c.spellSignature(decl.syntax) == c.spellSignature(alternative.Signature) {
				return true
			}
		}
		return active.kind == brokenEntity
	case *ast.Let:
		for _, binding := range alternative.Bindings {
			if binding.Name.Text == active.name && active.kind == staticEntity {
				return active.static.mutable == alternative.Mutable && c.spell(active.static.binding.Type) == c.spell(binding.Type)
			}
		}
	}
	return true
}

func (c *Checker) spellSignature(signature ast.Signature) string {
	text := c.spell(signature.Result)
	for _, parameter := range signature.Parameters {
		text += "," + c.spell(parameter.Type)
	}
	return text
}
