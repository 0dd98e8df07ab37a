package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/formats"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/types"
)

// checkLiteralFormat looks at the parameter `format` of the library's functions.
func (b *body) checkLiteralFormat(chosen plan, exprs []ast.Expr) {
	decl := chosen.decl
	if decl == nil || !decl.file.module.library || b.inLibrary() {
		return
	}
	position := slices.IndexFunc(decl.syntax.Parameters, func(p ast.Parameter) bool { return p.Name.Text == "format" })
	if position < 0 || position >= len(exprs) || slices.ContainsFunc(exprs, isSpread) {
		return
	}
	literal, isLiteral := exprs[position].(*ast.String)
	switch {
	case !isLiteral:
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
		case t == b.Types.Invalid || mentionsParameter(t):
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
	decl := chosen.decl
	if decl == nil || !b.Plan.CountsBytes() || !decl.file.module.library || decl.file.module.path != "fmt" {
		return chosen
	}
	twin := decl.file.module.scope["_Plain"+decl.name.Text]
	position := slices.IndexFunc(decl.syntax.Parameters, func(p ast.Parameter) bool { return p.Name.Text == "format" })
	if twin == nil || position < 0 || position >= len(exprs) || slices.ContainsFunc(exprs, isSpread) {
		return chosen
	}
	literal, isLiteral := exprs[position].(*ast.String)
	fields := len(exprs) - position - 1
	if isLiteral && strings.Count(literal.Value, "{}") == fields && strings.Count(literal.Value, "{")+strings.Count(literal.Value, "}") == 2*fields {
		chosen.callee = b.calleeOf(twin.funcs[0], chosen.fixed)
	}
	return chosen
}
