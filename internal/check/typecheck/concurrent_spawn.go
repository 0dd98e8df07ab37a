package typecheck

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A spawn is a transaction in two steps. The first evaluates the arguments and reserves an
// execution, which can fail. The second moves them into it, with an entry that makes the call.

// transaction is a spawn whose steps have not been joined.
type transaction struct {
	reserve typed.Node // a Result
	start   func(reservation typed.Node) typed.Node
}

// launch gathers what goes to a child.
type launch struct {
	*body
	kind    string // "Task" or "Thread"
	span    source.Span
	steps   []typed.Node // the creator runs them first
	isEager bool         // it is a thread whose settings are seen not to defer it
	carried []typed.Node // the values that the child gets
}

func (b *body) spawn(expr *ast.Spawn, want *types.Type) typed.Node {
	l := &launch{body: b, kind: "Task", span: expr.Span}
	switch expr.Kind.Text {
	case "process":
		return b.unimplemented(expr.Span, "`spawn process` is")
	case "thread":
		l.kind = "Thread"
	}
	if !b.mayWaitHere(expr.Span, "`spawn`") {
		return b.invalid(expr.Span)
	}
	var settings []typed.Node
	if l.kind == "Thread" {
		settings = []typed.Node{l.configure(expr.Configuration)}
	}
	child := l.operand(expr, b.wantedResult(want))
	if child.call == nil || slices.ContainsFunc(l.carried, isInvalid) {
		return l.abandon(child)
	}
	return l.transact(child, settings)
}

// wantedResult returns the T of a wanted handle, or of a Result of one; otherwise nil.
func (b *body) wantedResult(want *types.Type) *types.Type {
	if b.isResult(want) {
		want = want.Arguments[0]
	}
	if want == nil || want.Primitive() != types.Handle {
		return nil
	}
	return want.Arguments[0]
}

// abandon stands in for a spawn with errors, or for one that calls a member of a type parameter.
func (l *launch) abandon(child callable) typed.Node {
	if child.result == nil || child.result == l.Types.Invalid {
		return l.invalid(l.span, l.steps...)
	}
	t := l.coreType("Result", l.coreType(l.kind, child.result), l.coreType(l.kind+"SpawnError"))
	return &typed.Invalid{Base: at(l.span, t), Parts: l.steps}
}

// configure evaluates the settings of a thread, and returns a reference to them. They go to the
// child as well, so that its handle holds the loan of its storage.
func (l *launch) configure(expr ast.Expr) typed.Node {
	t := l.coreType("ThreadConfig")
	var value typed.Node
	switch literal, isLiteral := expr.(*ast.Init); {
	case expr == nil:
		value, l.isEager = l.fieldValues(t, &ast.Init{Span: l.span}, nil), true
	case isLiteral:
		value = l.fieldValues(t, literal, nil)
		l.isEager = !slices.ContainsFunc(literal.Items, func(item ast.Item) bool { return item.Name.Text == "Start" })
	default:
		value = l.initializer(expr, t)
	}
	if moved, ok := l.carried[l.carry(value)].(*typed.Move); ok {
		return l.borrow(moved.Place, forReading)
	}
	return l.invalid(l.span)
}

// carry hands a value to the child, and returns its number.
func (l *launch) carry(value typed.Node) int {
	l.requireCrossing(typeOf(value), spanOf(value))
	l.carried = append(l.carried, l.reserved(value, &l.steps))
	return len(l.carried) - 1
}

// reserved evaluates a value among steps, and returns what takes it later. What `<-` moves stays in its place until then.
func (b *body) reserved(value typed.Node, steps *[]typed.Node) typed.Node {
	switch node := value.(type) {
	case *typed.Constant, *typed.Invalid:
		return value
	case *typed.Move:
		if typed.IsPlace(node.Place) {
			return value
		}
	case *typed.Borrow:
		node.Implicit = false
		b.settleNow(node)
	}
	held := b.holdIn(steps, value)
	return &typed.Move{Base: *held.Info(), Place: held}
}

func (l *launch) transact(child callable, settings []typed.Node) typed.Node {
	span, result := l.span, child.result
	if result.Kind == types.Never {
		result = l.Types.Void
	}
	l.requireCrossing(result, span)
	arguments := &typed.Struct{}
	fields := make([]types.Field, len(l.carried))
	for i, value := range l.carried {
		fields[i] = types.Field{Name: "argument", Type: typeOf(value)}
		arguments.Fields = append(arguments.Fields, typed.FieldValue{Index: i, Value: value})
	}
	arguments.Base = at(span, l.Types.Synthetic(types.Struct, "arguments", types.Shape{Fields: fields}))
	generics, entry := []*types.Type{arguments.Type, result}, l.entry(child, arguments.Type, result)
	reserve := l.callCore("_Reserve"+l.kind, span, generics, slices.Insert(settings, 0, l.text(child.name, span))...)
	t := &transaction{reserve: sequence(span, l.steps, reserve), start: func(reservation typed.Node) typed.Node {
		return l.callCore("_Start"+l.kind, span, generics, reservation, arguments, entry)
	}}
	outcome := l.coreType("Result", l.coreType(l.kind, result), typeOf(reserve).Arguments[1])
	wrapping := func(index int) func(typed.Node) typed.Node {
		return func(payload typed.Node) typed.Node {
			return &typed.Variant{Base: at(span, outcome), Index: index, Payload: payload}
		}
	}
	node := l.commit(t, outcome, wrapping(types.Ok), wrapping(types.Err))
	if l.spawns == nil {
		l.spawns = map[typed.Node]*transaction{}
	}
	l.spawns[node] = t
	return node
}

// commit joins the steps of a spawn, and gives the handle to started or the error to failed.
func (b *body) commit(t *transaction, result *types.Type, started, failed func(typed.Node) typed.Node) typed.Node {
	reserved, span := typeOf(t.reserve), spanOf(t.reserve)
	start := func(reservation typed.Node) typed.Node { return started(t.start(reservation)) }
	return matchNode(result, span, t.reserve, b.variantArm(reserved, types.Ok, span, start), b.variantArm(reserved, types.Err, span, failed))
}

// commitInArm starts a spawn that is matched directly in its `Ok` arm, so that the other arms still own what it moves.
func (b *body) commitInArm(match *typed.Match) {
	t := b.spawns[match.Place]
	if t == nil {
		return
	}
	takesHandle := func(arm typed.Arm) bool {
		return len(arm.Pattern.Steps) == 0 || arm.Pattern.Steps[0].Variant == types.Ok
	}
	index := slices.IndexFunc(match.Arms, takesHandle)
	if index < 0 {
		return
	}
	arm := &match.Arms[index]
	bindings := arm.Pattern.Bindings
	if arm.Guard != nil || len(arm.Pattern.Steps) != 1 || len(bindings) != 1 || bindings[0].Mode != typed.ByMove || bindings[0].Field != typed.Whole {
		return
	}
	body := arm.Body
	started := b.variantArm(typeOf(t.reserve), types.Ok, arm.Span, func(reservation typed.Node) typed.Node {
		handle := &typed.Declare{Base: b.void(arm.Span), Local: bindings[0].Local, Value: t.start(reservation)}
		return &typed.Block{Base: *body.Info(), Statements: []typed.Node{handle}, Value: body}
	})
	match.Place, *arm = t.reserve, started
}

// entry returns the function at which the child starts. It takes its arguments from one address, and leaves its result at another.
func (l *launch) entry(child callable, arguments, result *types.Type) typed.Node {
	span, u := l.span, l.Types
	fn := &typed.Func{Name: child.name, Span: span, Symbol: l.instance.Symbol + ".spawn", Result: u.Void, Library: true, Instance: l.instance.Instance}
	fn.Role = typed.TaskEntry
	if l.kind == "Thread" {
		fn.Role, fn.IsEager = typed.ThreadEntry, l.isEager
	}
	inner := newBody(l.env, l.instance, fn)
	signature := types.Signature{Result: u.Void}
	for _, t := range []*types.Type{u.RawPointer(arguments), u.RawPointer(result)} {
		fn.Params, signature.Parameters = append(fn.Params, inner.temporary(t, span)), append(signature.Parameters, types.Param{Type: t})
	}
	declaration, held := inner.hold(intrinsic(typed.Load, arguments, span, take(variableNode(fn.Params[0], span))))
	call := child.call(func(index int) typed.Node { return field(held, index, span) })
	if result != u.Void {
		call = intrinsic(typed.Store, u.Void, span, take(variableNode(fn.Params[1], span)), call)
	}
	fn.Body = l.block(span, declaration, call)
	return &typed.Callable{Base: at(span, u.Function(signature)), Func: fn}
}
