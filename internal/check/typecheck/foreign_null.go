package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/typed"
)

func (b *body) isNonNull(pointer typed.Node) bool {
	switch node := pointer.(type) {
	case *typed.Callable:
		return true
	case *typed.Copy:
		return b.isNonNull(node.Place)
	case *typed.Variable:
		v := b.variableOf(node.Local)
		return v != nil && v.nonNull
	}
	return false
}

// settledNonNull returns the variables that cannot be null where a condition has that outcome.
func (b *body) settledNonNull(condition ast.Expr, outcome bool) []*variable {
	switch test := unparenthesised(condition).(type) {
	case *ast.Unary:
		if test.Operator == ast.Not {
			return b.settledNonNull(test.Operand, !outcome)
		}
	case *ast.Binary:
		if test.Operator == ast.And && outcome || test.Operator == ast.Or && !outcome {
			return append(b.settledNonNull(test.Left, outcome), b.settledNonNull(test.Right, outcome)...)
		}
	case *ast.Is:
		if name, ok := test.Subject.(*ast.Name); ok && test.State.Kind == ast.NullPattern && test.Negated == outcome {
			v := b.variables[name.Text]
			if v != nil && v.local != nil && !v.nonNull && (!v.local.Mutable || v.local.ID < len(b.fn.Params) && !b.overwritten[v.name.Span]) {
				return []*variable{v}
			}
		}
	}
	return nil
}

// assumeNonNull records what a condition has settled. It holds to the end of the current scope.
func (b *body) assumeNonNull(condition ast.Expr, outcome bool) {
	for _, v := range b.settledNonNull(condition, outcome) {
		v.nonNull = true
		b.declared = append(b.declared, &variable{settles: v})
	}
}

// forgetNonNull handles a change to a parameter that a test has settled. In a loop the change may come
// before a use that has been checked already, so there the body is checked again without the fact.
func (b *body) forgetNonNull(local *typed.Local) {
	if v := b.variableOf(local); v != nil && v.nonNull {
		if v.nonNull = false; b.loop != nil {
			b.overwritten[v.name.Span] = true
		}
	}
}

// forgetTests ends what null tests have settled since a mark, and leaves declarations alone.
func (b *body) forgetTests(mark int) {
	for _, v := range b.declared[mark:] {
		if v.settles != nil {
			v.settles.nonNull = false
		}
	}
}
