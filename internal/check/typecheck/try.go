package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// region is the expression under a `try`.
type region struct {
	try              *typed.Try
	sources          []*failureSource
	proven           []*types.Type // the error types of checks that constants or types show to pass
	broken           bool          // it has an error, so its sources are not all known
	overflowConverts bool          // overflow is a ConversionError, as in `try level += 1` with contracts
}

// failureSource is one way in which a region can fail.
type failureSource struct {
	cause *types.Type // nil for None
	throw *typed.Throw
	check *typed.Failure // set if it is implicit, and so can be left to panic
}

func (b *body) throw(value typed.Node, span source.Span, check *typed.Failure) *typed.Throw {
	source := &failureSource{throw: &typed.Throw{Base: b.never(span), Try: b.region.try, Value: value}, check: check}
	if value != nil {
		source.cause = typeOf(value)
	}
	b.region.sources = append(b.region.sources, source)
	return source.throw
}

// failure says what a failed check does here. The error is only built under `try`.
func (b *body) failure(reason typed.Reason, span source.Span, cause func() typed.Node) *typed.Failure {
	failure := &typed.Failure{Reason: reason}
	if b.region != nil {
		failure.Throw = b.throw(cause(), span, failure)
	}
	return failure
}

// checkOrPanic is failure for an error that is a plain variant of a core type.
func (b *body) checkOrPanic(reason typed.Reason, errorType, variant string, span source.Span) *typed.Failure {
	return b.failure(reason, span, func() typed.Node { return b.coreValue(errorType, variant, nil, span) })
}

// check is checkOrPanic for the nodes in which a nil failure stands for the usual panic.
func (b *body) check(reason typed.Reason, errorType, variant string, span source.Span) *typed.Failure {
	if b.region == nil {
		return nil
	}
	return b.checkOrPanic(reason, errorType, variant, span)
}

func (b *body) provenCheck(errorType string) {
	if b.region != nil {
		b.region.proven = appendNew(b.region.proven, b.coreType(errorType))
	}
}

// checkedResult gives the success of a library call that stands for a check of the language.
func (b *body) checkedResult(call typed.Node, reason typed.Reason, unproven *diag.Diagnostic) typed.Node {
	span := spanOf(call)
	fail := func(cause typed.Node) typed.Node {
		failure := b.failure(reason, span, func() typed.Node { return cause })
		failure.Unproven = unproven
		return &typed.Fail{Base: b.never(span), Failure: failure}
	}
	return b.unwrapOr(call, span, fail)
}

// unwraps reports whether a node is a call under `try` whose carrier gives way where it cannot be used.
func (b *body) unwraps(node typed.Node) bool {
	if b.region == nil || typed.IsPlace(node) || !b.isResult(typeOf(node)) && !b.isOption(typeOf(node)) {
		return false
	}
	switch node.(type) {
	case *typed.Variant, *typed.Copy, *typed.Move:
		return false
	}
	return true
}

func (b *body) unwrapped(node typed.Node) typed.Node {
	if b.unwraps(node) {
		return b.unwrap(node)
	}
	return node
}

// unwrap gives the success of a Result or an Option, and makes its failure one of the region's.
func (b *body) unwrap(node typed.Node) typed.Node {
	t, span := typeOf(node), spanOf(node)
	if typed.IsPlace(node) && !t.IsCopyable() {
		node = b.move(node, span)
	}
	fail := func(cause typed.Node) typed.Node { return b.throw(cause, span, nil) }
	if spawn := b.spawns[node]; spawn != nil {
		return b.commit(spawn, t.Arguments[0], itself, fail)
	}
	return b.unwrapOr(node, span, fail)
}

// within checks something as a region.
func (b *body) within(check func() typed.Node) *region {
	outer := b.region
	r := &region{try: &typed.Try{}}
	b.region = r
	r.try.Body = check()
	b.region = outer
	return r
}

// capturedAs turns the failure of a conversion into the Err of a Result.
func (b *body) capturedAs(result *types.Type, span source.Span, convert func() typed.Node) typed.Node {
	r := b.within(func() typed.Node {
		return &typed.Variant{Base: at(span, result), Index: types.Ok, Payload: convert()}
	})
	if len(r.sources) == 0 {
		return r.try.Body
	}
	if slices.ContainsFunc(r.sources, func(s *failureSource) bool { return s.cause != result.Arguments[1] }) {
		return b.fail(diag.TypeMismatch, span, "this conversion can fail with two error types, so it cannot be taken as one `Result`")
	}
	r.try.Base, r.try.Caught = at(span, result), b.temporary(result.Arguments[1], span)
	r.try.Handler = &typed.Variant{Base: at(span, result), Index: types.Err, Payload: take(variableNode(r.try.Caught, span))}
	return r.try
}

func (b *body) try(expr *ast.Try, want *types.Type, used bool) typed.Node {
	r := b.within(func() typed.Node {
		operand := unparenthesised(expr.Operand)
		if match, isMatch := operand.(*ast.Match); isMatch && !used {
			return b.match(match, nil, asStatement)
		}
		b.passResult(expr, operand)
		node := b.expr(operand, want)
		if b.isCarrierToUnwrap(node, operand, want) {
			return b.unwrap(node)
		}
		return b.value(b.resultMoved(operand, node, want))
	})
	if !used {
		b.checkDropped(r.try.Body)
	}
	if len(r.sources) == 0 && len(r.proven) == 0 && !r.broken {
		b.errorf(diag.NothingToTry, keywordOf(expr.Span, "try"), "nothing under this `try` can fail").Helpf("drop the `try`")
		r.broken = true
	}
	return b.finishTry(r, expr.Span, expr.Handlers, &armValues{used: used, returning: b.results[expr]})
}

// isCarrierToUnwrap leaves alone a carrier that is being built, as in `try Ok(a + b)`, or that is the result of unwrapping.
func (b *body) isCarrierToUnwrap(node typed.Node, operand ast.Expr, want *types.Type) bool {
	if !b.isResult(typeOf(node)) && !b.isOption(typeOf(node)) {
		return false
	}
	_, isNew := operand.(*ast.New)
	_, isBuilt := node.(*typed.Variant)
	return !isNew && (!isBuilt || typeOf(node) != want)
}

func (b *body) tryAssign(statement *ast.TryAssign) typed.Node {
	r := b.within(func() typed.Node { return b.assign(statement.Assign) })
	if len(r.sources) == 0 && len(r.proven) == 0 && !r.broken {
		b.errorf(diag.InfallibleAssignment, keywordOf(statement.Span, "try"), "nothing in this assignment can fail").Helpf("drop the `try`")
		r.broken = true
	}
	return b.finishTry(r, statement.Span, statement.Handlers, &armValues{})
}

// channel returns the error type that the function can fail with, and whether it can return None.
func (b *body) channel() (cause *types.Type, absence bool) {
	switch {
	case b.inDefer || b.kind == getterFunc || b.constantOf != nil:
	case b.isResult(b.fn.Result):
		return b.fn.Result.Arguments[1], false
	case b.isOption(b.fn.Result):
		return nil, true
	}
	return nil, false
}

func (b *body) canPropagate(cause *types.Type) bool {
	own, absence := b.channel()
	if cause == nil {
		return absence
	}
	return own == cause || own == b.Types.Error
}

// propagate returns a failure from the function; value is nil for None.
func (b *body) propagate(value typed.Node, span source.Span) typed.Node {
	if value != nil {
		value = b.coerce(value, b.fn.Result.Arguments[1])
	}
	return &typed.Return{Base: b.never(span), Value: &typed.Variant{Base: at(span, b.fn.Result), Index: types.Err, Payload: value}}
}

func (r *region) hasExplicit(matches func(*types.Type) bool) bool {
	return slices.ContainsFunc(r.sources, func(s *failureSource) bool { return s.check == nil && matches(s.cause) })
}
