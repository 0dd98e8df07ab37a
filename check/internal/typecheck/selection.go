package typecheck

import (
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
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
			selected = conditionHolds(attribute.Arguments[0].Value, report) && selected
		}
	}
	return selected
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

func selectorMatches(selector ast.Name, value *ast.String, plan *platform.Plan, report *diag.List) bool {
	switch selector.Text {
	case "os":
		name, known := platform.CanonicalOS(value.Value)
		if !known {
			report.Errorf(diag.InvalidAttribute, value.Span, "%q is not a known operating system", value.Value)
		}
		return name == plan.OS()
	case "arch":
		name, known := platform.CanonicalArchitecture(value.Value)
		if !known {
			report.Errorf(diag.InvalidAttribute, value.Span, "%q is not a known architecture", value.Value)
		}
		return name == plan.Machine().Architecture
	case "cpu":
		if !platform.KnownCPU(value.Value) {
			report.Warningf(diag.InvalidAttribute, value.Span, "%q is not a known CPU, so it never matches", value.Value)
		}
		return strings.EqualFold(value.Value, plan.Machine().CPU)
	case "device", "board":
		report.Warningf(diag.InvalidAttribute, value.Span, "%q is not a known %s, so it never matches", value.Value, selector.Text)
		return false
	}
	report.Errorf(diag.InvalidAttribute, selector.Span, "there is no selector `%s`", selector.Text).
		Helpf("the selectors are `os`, `arch`, `cpu`, `device` and `board`")
	return true
}

func conditionHolds(condition ast.Expr, report *diag.List) bool {
	switch condition := condition.(type) {
	case *ast.Bool:
		return condition.Value
	case *ast.Paren:
		return conditionHolds(condition.Operand, report)
	case *ast.Unary:
		if condition.Operator == ast.Not {
			return !conditionHolds(condition.Operand, report)
		}
	case *ast.Binary:
		switch condition.Operator {
		case ast.And, ast.Or, ast.Equal, ast.NotEqual:
			left, right := conditionHolds(condition.Left, report), conditionHolds(condition.Right, report)
			return foldBools(condition.Operator, left, right)
		default:
		}
	case *ast.Member:
		if root, ok := condition.Operand.(*ast.Name); ok && root.Text == "config" {
			report.Errorf(diag.InvalidAttribute, condition.Span, "the build has no parameter `%s`", condition.Name.Text)
			return true
		}
	}
	report.Errorf(diag.InvalidAttribute, condition.Extent(),
		"a `@when` condition holds only `config` parameters, `true`, `false`, `!`, `&&`, `||`, `==` and `!=`")
	return true
}

func foldBools(operator ast.Operator, left, right bool) bool {
	switch operator {
	case ast.And:
		return left && right
	case ast.Or:
		return left || right
	default:
		return (left == right) == (operator == ast.Equal)
	}
}
