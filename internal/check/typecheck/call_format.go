package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/formats"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// literalFormat returns the literal that a call gives to the parameter `format` of a library function,
// and the number of arguments after it. It is nil for any other call.
func literalFormat(decl *funcDecl, exprs []ast.Expr) (format *ast.String, values int) {
	if decl == nil || !decl.file.module.library {
		return nil, 0
	}
	position := slices.IndexFunc(decl.syntax.Parameters, func(p ast.Parameter) bool { return p.Name.Text == "format" })
	if position < 0 || position >= len(exprs) || slices.ContainsFunc(exprs, isSpread) {
		return nil, 0
	}
	format, _ = exprs[position].(*ast.String)
	return format, len(exprs) - position - 1
}

// checkLiteralFormat reports a format that the library would refuse at run time.
func (b *body) checkLiteralFormat(chosen plan, exprs []ast.Expr) {
	decl := chosen.decl
	switch literal, _ := literalFormat(decl, exprs); {
	case literal == nil || b.inLibrary():
	case decl.name.Text == "ToString":
		if err := formats.CheckNumber(literal.Value, decl.owner == b.builtinImpls["_Integer"]); err != nil {
			b.errorf(diag.BadNumberFormat, literal.Span, "%v", err).
				Note("every number takes `R`, `G`, `F`, `N` and `E`, and integers also `D`, `X`, `x`, `B` and `O`")
		}
	case decl.file.module.path == "fmt":
		if err := formats.Check(literal.Value, b.formatValues(chosen.arguments)); err != nil {
			b.warningf(diag.BadFormatString, literal.Span, "%v", err).Note("the call will write nothing, and give `StringError.Format`")
		}
	}
}

func (b *body) formatValues(arguments []*types.Type) []formats.Value {
	values := make([]formats.Value, len(arguments))
	for i, t := range arguments {
		for t.Kind == types.Reference {
			t = t.Element
		}
		values[i] = formats.Value{Type: t, Class: formats.Text}
		switch {
		case t == b.Types.Invalid || t.MentionsParameter():
			values[i].Class = formats.Any
		case !isNumber(t) || b.declaresToString(t):
		case t.Is(types.Integer):
			values[i].Class = formats.Integer
		default:
			values[i].Class = formats.Fraction
		}
	}
	return values
}

// plainTwin returns the call of `fmt._PlainNAME` in place of that of `fmt.NAME`, where bytes count
// and the format is a literal with one `{}` for each value and no other brace. The twin needs neither
// the parser of formats nor the code that pads.
func (b *body) plainTwin(chosen plan, exprs []ast.Expr) plan {
	literal, values := literalFormat(chosen.decl, exprs)
	if literal == nil || !b.Plan.CountsBytes() || chosen.decl.file.module.path != "fmt" {
		return chosen
	}
	twin, format := chosen.decl.file.module.scope["_Plain"+chosen.decl.name.Text], literal.Value
	if twin != nil && strings.Count(format, "{}") == values && strings.Count(format, "{")+strings.Count(format, "}") == 2*values {
		chosen.callee = b.calleeOf(twin.funcs[0], chosen.fixed)
	}
	return chosen
}
