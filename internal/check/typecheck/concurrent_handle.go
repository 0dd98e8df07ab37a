package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// mayWaitHere rejects an operation of the scheduler in a constant.
func (b *body) mayWaitHere(span source.Span, what string) bool {
	switch {
	case b.constantOf != nil:
		b.errorf(diag.MisplacedWait, span, "%s cannot run at compile time", what)
	case !b.HasScheduler(): // the loader does not look for keywords in interpolated strings
		b.errorf(diag.MisplacedWait, span, "%s cannot stand here", what)
	default:
		return true
	}
	return false
}

// handle checks the operand of `await`, `join` or `detach`, and returns it with the name of its type; nil after an error.
func (b *body) handle(expr ast.Expr, keyword string) (node typed.Node, kind string) {
	node = b.unwrapped(b.expr(expr, nil))
	t := typeOf(node)
	switch isBorrowed := referentOrSelf(t) != t; {
	case isInvalid(node):
	case referentOrSelf(t).Primitive() != types.Handle:
		b.errorf(diag.NotAHandle, expr.Extent(), "`%s` takes the handle that a `spawn` gives, not `%s`", keyword, t)
	case isBorrowed && keyword != "join":
		b.errorf(diag.NotAHandle, expr.Extent(), "`%s` consumes a handle, and this one is only borrowed", keyword)
	case keyword == "await" && !b.isCore(t, "Task"):
		b.errorf(diag.NotAHandle, expr.Extent(), "a thread cannot be awaited").Helpf("`join` it, then read its `Value`")
	case b.mayWaitHere(expr.Extent(), "`"+keyword+"`"):
		return through(node), referentOrSelf(t).Origin.Name
	}
	return nil, ""
}

// awaited checks the operand of an `await`; it is nil after an error.
func (b *body) awaited(expr *ast.Unary) typed.Node {
	task, _ := b.handle(expr.Operand, "await")
	if task != nil && (b.inDefer || b.kind == freeFunc) {
		b.errorf(diag.MisplacedWait, expr.Span, "`await` cannot stand in a `defer` block or a `free`").Helpf("use `join`")
	}
	return task
}

func (b *body) await(expr *ast.Unary) typed.Node {
	task := b.awaited(expr)
	if task == nil {
		return b.invalid(expr.Span)
	}
	return b.callCore("_Await", expr.Span, typeOf(task).Arguments, b.move(task, spanOf(task)))
}

func (b *body) joinStatement(statement *ast.Join) typed.Node {
	handle, kind := b.handle(statement.Handle, "join")
	if handle == nil {
		return b.invalid(statement.Span)
	}
	return b.callCore("_Join"+kind, statement.Span, typeOf(handle).Arguments, b.borrow(handle, forReading))
}

func (b *body) detach(statement *ast.Detach) typed.Node {
	span := statement.Span
	handle, kind := b.handle(statement.Handle, "detach")
	if handle == nil {
		return b.invalid(span)
	}
	if result := typeOf(handle).Arguments[0]; result != b.Types.Void && !statement.Discard {
		b.errorf(diag.UnusedResult, span, "this drops the `%s` that the execution returns", result).Helpf("say so, by writing `discard` after the handle")
	}
	return b.callCore("_Detach"+kind, span, typeOf(handle).Arguments, b.move(handle, spanOf(handle)))
}

func (b *body) cancel(span source.Span) typed.Node {
	switch {
	case b.inDefer || b.kind == freeFunc:
		return b.fail(diag.MisplacedStatement, span, "`cancel` cannot stand in a `defer` block or a `free`")
	case !b.mayWaitHere(span, "`cancel`"):
		return b.invalid(span)
	}
	return sequence(span, []typed.Node{b.callCore("_Cancel", span, nil)}, b.unwind(span))
}

func (b *body) unwind(span source.Span) typed.Node {
	b.fn.Unwinds = true
	return &typed.Unwind{Base: b.never(span)}
}

// readsOutcome reports whether a node is the `Value` of a handle, which `<-` can take.
func readsOutcome(node typed.Node) bool {
	call, ok := node.(*typed.Call)
	return ok && call.Func.Role == typed.ReadsOutcome
}
