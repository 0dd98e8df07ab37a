package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// callable is what a child runs. Its call is nil after an error.
type callable struct {
	name   string
	result *types.Type
	// call builds the call, given the place of each carried value.
	call func(carried func(index int) typed.Node) typed.Node
}

// argumentIn builds one argument of the child's call.
type argumentIn func(carried func(index int) typed.Node) typed.Node

func (l *launch) operand(expr *ast.Spawn, result *types.Type) callable {
	if expr.Body != nil {
		return l.invocation(l.spawnBlock(expr.Body, result))
	}
	node := l.expr(expr.Call, nil)
	if _, isCall := unparenthesised(expr.Call).(*ast.Call); !isCall {
		return l.invocation(node)
	}
	t := typeOf(node)
	for {
		switch wrapper := node.(type) {
		case *typed.Sequence:
			l.steps, node = append(l.steps, wrapper.Steps...), wrapper.Value
		case *typed.Retype:
			node = wrapper.Operand
		default:
			return l.postponed(node, t)
		}
	}
}

// postponed takes a call apart: the creator evaluates its arguments, and the child makes it.
func (l *launch) postponed(node typed.Node, result *types.Type) callable {
	base, child := *node.Info(), callable{name: "a function value", result: result}
	var build func(arguments []typed.Node) typed.Node
	var parts []argumentIn
	switch call := node.(type) {
	case *typed.Call:
		child.name, parts = call.Func.Name, l.arguments(call.Arguments, call.Func.Kind == typed.Lambda)
		build = func(all []typed.Node) typed.Node { return &typed.Call{Base: base, Func: call.Func, Arguments: all} }
	case *typed.CallValue:
		parts = l.arguments(slices.Insert(call.Arguments, 0, call.Callee), true)
		build = func(all []typed.Node) typed.Node {
			return &typed.CallValue{Base: base, Callee: all[0], Arguments: all[1:]}
		}
	case *typed.CallView:
		child.name, parts = "a method of "+typeOf(call.View).Element.String(), l.arguments(slices.Insert(call.Arguments, 0, call.View), false)
		build = func(all []typed.Node) typed.Node {
			return &typed.CallView{Base: base, View: all[0], Slot: call.Slot, Arguments: all[1:]}
		}
	case *typed.Invalid:
		l.steps = append(l.steps, call.Parts...)
		return child
	default:
		l.errorf(diag.InvalidSpawn, base.Span, "this is not the call of a function, so it cannot be spawned").Helpf("write `spawn { return ... }`")
		return callable{}
	}
	child.call = func(carried func(int) typed.Node) typed.Node {
		all := make([]typed.Node, len(parts))
		for i, part := range parts {
			all[i] = part(carried)
		}
		return retype(build(all), result)
	}
	return child
}

// arguments carries the arguments of a call. If the first is the borrow of a function value, the child
// gets the value itself where the creator has no more use for it, or can copy it.
func (l *launch) arguments(nodes []typed.Node, callsValue bool) []argumentIn {
	parts := make([]argumentIn, len(nodes))
	for i, node := range nodes {
		callee, isBorrow := node.(*typed.Borrow)
		if callsValue && i == 0 && isBorrow && (!typed.IsPlace(callee.Place) || !callee.Type.Mutable && typeOf(callee.Place).IsCopyable()) {
			index := l.carry(l.value(callee.Place))
			parts[i] = func(carried func(int) typed.Node) typed.Node {
				return &typed.Borrow{Base: callee.Base, Place: carried(index)}
			}
			continue
		}
		index := l.carry(node)
		parts[i] = func(carried func(int) typed.Node) typed.Node {
			place := carried(index)
			return &typed.Move{Base: *place.Info(), Place: place}
		}
	}
	return parts
}

// invocation is the call of a function value that has no parameters.
func (l *launch) invocation(function typed.Node) callable {
	span, signature := spanOf(function), typeOf(function).Carrier().Signature
	switch named, isNamed := function.(*typed.Callable); {
	case isInvalid(function):
		return callable{}
	case signature == nil || len(signature.Parameters) > 0:
		l.errorf(diag.InvalidSpawn, span, "`spawn` takes a call, a block or a function value without parameters, not `%s`", typeOf(function))
		return callable{}
	case isNamed && named.Closure == nil:
		return l.postponed(&typed.Call{Base: at(span, signature.Result), Func: named.Func}, signature.Result)
	}
	call := l.callValue(function, &ast.Call{Span: span, Callee: &ast.Name{Span: span}})
	return l.postponed(call, typeOf(call))
}

// spawnBlock checks a block as a lambda that captures nothing. Its result type is that of its `return` statements.
func (b *body) spawnBlock(block *ast.Block, result *types.Type) typed.Node {
	expr := &ast.Lambda{Span: block.Span, Body: block}
	if result == nil {
		result = b.resultOfBlock(expr)
	}
	return b.lambdaOf(expr, types.Signature{Result: result}, &closure{isSpawned: true})
}

// trial is what trying out a `spawn` block has found.
type trial struct {
	returns []returnedType
	report  diag.List
}

// resultOfBlock finds the type that a block returns. A literal gives it only if nothing else does.
func (b *body) resultOfBlock(expr *ast.Lambda) *types.Type {
	tried := b.tryOut(expr)
	if len(tried.returns) == 0 {
		return b.Types.Void
	}
	for _, wantsLiteral := range []bool{false, true} {
		for _, returned := range tried.returns {
			if returned.isLiteral == wantsLiteral && returned.typ != b.Types.Invalid {
				return returned.typ
			}
		}
	}
	forward(&tried.report, b.report)
	return b.Types.Invalid
}

// tryOut checks a block and throws its tree away. It does so once, or each level of nesting would double the work.
func (b *body) tryOut(expr *ast.Lambda) *trial {
	inst := b.instance
	if known := inst.trials[expr.Body]; known != nil {
		return known
	}
	tried, lambdas, receivers := &trial{}, inst.lambdas, inst.receivers
	report, sawInvalid, region := b.report, b.sawInvalid, b.region
	b.report, b.region = &tried.report, nil
	b.lambdaOf(expr, types.Signature{Result: b.Types.Invalid}, &closure{isSpawned: true, trial: tried})
	b.report, b.sawInvalid, b.region = report, sawInvalid, region
	inst.lambdas, inst.receivers = lambdas, receivers
	if inst.trials == nil {
		inst.trials = map[*ast.Block]*trial{}
	}
	inst.trials[expr.Body] = tried
	return tried
}

type returnedType struct {
	typ       *types.Type
	isLiteral bool
}

// noteReturned records the type of a `return` in a block that is being tried out, and reports whether it is in one.
func (b *body) noteReturned(value ast.Expr) bool {
	if b.closure == nil || b.closure.trial == nil {
		return false
	}
	if value != nil {
		b.markResult(value)
		returned := returnedType{typ: b.writtenType(typeOf(b.inferred(value))), isLiteral: b.needsContext(value)}
		b.closure.trial.returns = append(b.closure.trial.returns, returned)
	}
	return true
}
