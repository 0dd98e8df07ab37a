package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// callValue calls a closure or a value of a callable type.
func (b *body) callValue(function typed.Node, call *ast.Call) typed.Node {
	t, span := typeOf(function).Carrier(), call.Span
	if signature, _ := t.CSignature(); signature != nil {
		return b.callCFunction(function, call)
	}
	list := b.argumentList(call.Arguments)
	if t.Signature == nil {
		if !isInvalid(function) {
			b.errorf(diag.WrongKindOfName, call.Callee.Extent(), "a value of type `%s` cannot be called", typeOf(function))
		}
		return b.abandonCall(operand{}, list, span)
	}
	if problem := b.arityProblem(*t.Signature, list, false); problem != "" {
		b.errorf(diag.WrongArguments, span, "this function %s", problem)
		return b.abandonCall(operand{}, list, span)
	}
	base := at(span, t.Signature.Result)
	if target := b.knownTarget(function); target != nil {
		return sequence(span, list.prelude, &typed.Call{Base: base, Func: target.Func, Arguments: b.passAll(list, *t.Signature, span)})
	}
	var self typed.Node
	if t.Signature.Capability == ast.ConsumingCall {
		self = retype(b.move(function, spanOf(function)), t)
	} else {
		mutable := t.Signature.Capability == ast.MutableCall
		if mutable {
			b.requireMutable(function, span, "call the `mut fn` in")
		} else if global, ok := rootOf(function).node.(*typed.Global); ok && global.Static.Mutable && t.IsCopyable() {
			function = b.value(function) // an argument, or the call itself, may replace the static
		}
		b.checkAligned(function, span)
		self = &typed.Borrow{Base: at(spanOf(function), b.Types.Reference(t, mutable)), Place: function, Implicit: true}
	}
	arguments := b.passAll(list, *t.Signature, span)
	if t.Kind == types.Closure {
		return sequence(span, list.prelude, &typed.Call{Base: base, Func: b.lambdas[t], Arguments: slices.Insert(arguments, 0, self)})
	}
	return sequence(span, list.prelude, &typed.CallValue{Base: base, Callee: self, Arguments: arguments})
}

// knownTarget returns the function that an immutable variable was initialized with, or nil.
func (b *body) knownTarget(function typed.Node) *instance {
	switch place := function.(type) {
	case *typed.Variable:
		if v := b.variableOf(place.Local); v != nil {
			return v.target
		}
	case *typed.Global:
		if s := b.statics[place.Static]; !s.Mutable {
			b.checkInitializer(s)
			return s.target
		}
	}
	return nil
}

// functionValue uses the name of a function as a value.
func (b *body) functionValue(op operand, want *types.Type) typed.Node {
	if want == b.Types.Invalid {
		return b.invalid(op.span)
	}
	fitting := b.functionsFitting(op, want)
	switch {
	case len(fitting) == 0 && len(op.callees) == 1 && len(op.callees[0].params) > len(op.callees[0].fixed):
		return b.fail(diag.WrongTypeArguments, op.span, "the type arguments of `%s` must be written, or follow from the type that is expected", op.label)
	case len(fitting) != 1:
		return b.fail(diag.AmbiguousCall, op.span, "`%s` is overloaded, and the expected type does not select one", op.label)
	}
	chosen := fitting[0]
	b.referToOverload(chosen, op.span)
	switch {
	case chosen.decl == nil && chosen.requirement.static:
		return &typed.Invalid{Base: at(op.span, b.Types.Function(chosen.signature))}
	case chosen.decl == nil || chosen.decl.hasReceiver():
		b.errorf(diag.WrongKindOfName, op.span, "the method `%s` is not a value", op.label).Helpf("call it, or wrap it in a lambda")
		return b.invalid(op.span)
	case chosen.decl.unsafe || chosen.decl.extern != nil:
		b.errorf(diag.WrongKindOfName, op.span, "`%s` is `unsafe` or `extern`, so it is not a value", op.label).Helpf("wrap it in a lambda")
		return b.invalid(op.span)
	}
	b.refuseHandler(chosen.decl, op.span, "used as a value")
	if b.opensSection(chosen.decl) {
		b.misplacedSection(op.span)
	}
	target := b.instantiate(chosen.decl, chosen.arguments, b.instance, op.span)
	return &typed.Callable{Base: at(op.span, b.Types.Function(target.signature)), Func: target.Func}
}

// functionsFitting returns the overloads that can be a value of the wanted type. A lone one need not fit.
func (b *body) functionsFitting(op operand, want *types.Type) []plan {
	var fitting []plan
	var wanted *types.Type
	if want != nil && referentOrSelf(want).Kind == types.Function {
		wanted = referentOrSelf(want)
	}
	for _, candidate := range op.callees {
		given := slices.Concat(candidate.fixed, op.typeArguments)
		if len(given) > len(candidate.params) || candidate.decl != nil && candidate.decl.hasPack() {
			continue
		}
		solver := b.newInference(candidate.params, given)
		if wanted != nil {
			solver.match(b.Types.Function(candidate.signature), wanted)
		}
		if solver.unsolved() != nil || b.unmetConstraint(candidate.params, solver.arguments) != "" {
			continue
		}
		next := plan{
			callee: candidate, arguments: solver.arguments, signature: b.instantiateSignature(candidate.signature, candidate.params, solver.arguments),
		}
		if len(op.callees) == 1 || wanted != nil && sameSignature(next.signature, *wanted.Signature) {
			fitting = append(fitting, next)
		}
	}
	return fitting
}
