package typecheck

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/ast"
)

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
