package typecheck

import (
	"math/big"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
)

const configName = "config"

func namesConfig(member *ast.Member) bool { return isName(member.Operand, configName) }

func reportUnknownParameter(id diag.ID, member *ast.Member, plan *platform.Plan, report *diag.List) {
	var names []string
	for _, parameter := range plan.Parameters() {
		names = append(names, parameter.Name)
	}
	name := member.Name.Text
	d := report.Errorf(id, member.Span, "the build has no parameter `%s`", name)
	suggest(d, name, names)
	if len(d.Help) == 0 {
		d.Helpf("declare it in the manifest's `[parameters]`; without a manifest, pass `--param %s=VALUE`", name)
	}
}

// readsParameter reports whether an expression is `config.NAME`, where no declaration hides `config`.
func (e *env) readsParameter(member *ast.Member) bool {
	if !namesConfig(member) || e.isLocalOrMember(configName) {
		return false
	}
	_, typeParameter := e.typeArgument(configName)
	return typeParameter == nil && e.lookupModule(configName) == nil
}

// substituted returns the literal that `config.NAME` stands for, and any other expression as it is.
func (e *env) substituted(expr ast.Expr) ast.Expr {
	member, isMember := expr.(*ast.Member)
	if !isMember || !e.readsParameter(member) {
		return expr
	}
	parameter, _ := e.file.module.plan.Parameter(member.Name.Text)
	switch parameter.Kind {
	case platform.BoolParameter:
		return &ast.Bool{Span: member.Span, Value: parameter.Text == "true"}
	case platform.StringParameter:
		return &ast.String{Span: member.Span, Value: parameter.Text}
	case platform.IntegerParameter, platform.FloatParameter:
		magnitude, isNegative := strings.CutPrefix(parameter.Text, "-")
		whole, fraction, isReal := strings.Cut(magnitude, ".")
		digits, isNumber := new(big.Int).SetString(whole+fraction, 10)
		if !isNumber {
			return expr
		}
		number := &ast.Number{Span: member.Span, Digits: digits, Exponent: -int64(len(fraction)), Real: isReal}
		if isNegative {
			return &ast.Unary{Span: member.Span, Operator: ast.Subtract, Operand: number}
		}
		return number
	}
	return expr
}

// parameter checks `config.NAME`.
func (b *body) parameter(member *ast.Member, want *types.Type) operand {
	if literal := b.substituted(member); literal != ast.Expr(member) {
		return b.resolve(literal, want)
	}
	if b.meetsProbe(member.Name.Span) {
		b.offerParameters()
	}
	reportUnknownParameter(diag.UnknownMember, member, b.file.module.plan, b.report)
	return valueOf(b.invalid(member.Span))
}

// signedParameter is signedNumber for an expression whose number may be a parameter.
func (e *env) signedParameter(expr ast.Expr) (*ast.Number, bool) {
	negative := false
	for {
		switch part := e.substituted(unparenthesised(expr)).(type) {
		case *ast.Number:
			return part, negative
		case *ast.Unary:
			if part.Operator != ast.Add && part.Operator != ast.Subtract {
				return nil, false
			}
			expr, negative = part.Operand, negative != (part.Operator == ast.Subtract)
		default:
			return nil, false
		}
	}
}
