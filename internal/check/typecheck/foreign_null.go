package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// nullness is what is known of a variable that holds a `c::fn`, which can be called only if it is not null.
type nullness struct {
	nonNull      bool
	isNeededLast bool       // a `defer` block relies on a test that came before it
	inDefer      bool       // the test is in a `defer` block
	changedAt    source.Pos // the latest change that has been checked
}

func (b *body) isNonNull(pointer typed.Node) bool {
	switch node := pointer.(type) {
	case *typed.Callable:
		return true
	case *typed.Copy:
		return b.isNonNull(node.Place)
	case *typed.Variable:
		v := b.variableOf(node.Local)
		if v == nil || !v.nonNull {
			return false
		}
		v.isNeededLast = v.isNeededLast || b.inDefer && !v.inDefer
		return true
	}
	return false
}

// settledNonNull returns the variables that cannot be null where a condition has that outcome.
// The condition is the last thing that has been checked.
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
			if v != nil && v.local != nil && (!v.local.Mutable || v.isParameter && v.changedAt < test.Start && !b.overwritten[v.name.Span]) {
				return []*variable{v}
			}
		}
	}
	return nil
}

// assumeNonNull records what a condition has settled. It holds to the end of the current scope.
func (b *body) assumeNonNull(settled []*variable) {
	for _, v := range settled {
		if !v.nonNull {
			v.nonNull, v.inDefer = true, b.inDefer
			b.declared = append(b.declared, &variable{settles: v})
		}
	}
}

// forgetNonNull handles a change to a parameter that a test may have settled. In a loop, or after a `defer`,
// the change may run before a use that has been checked already, so the body is checked again without the fact.
func (b *body) forgetNonNull(local *typed.Local, span source.Span) {
	v := b.variableOf(local)
	if v == nil {
		return
	}
	if v.nonNull && b.loop != nil || v.isNeededLast {
		b.overwritten[v.name.Span] = true
	}
	v.nonNull, v.changedAt = false, span.Start
}

// forgetTests ends what null tests have settled since a mark, and leaves declarations alone.
func (b *body) forgetTests(mark int) {
	for _, v := range b.declared[mark:] {
		if v.settles != nil {
			v.settles.nonNull = false
		}
	}
}
