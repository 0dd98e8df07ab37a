package typecheck

import (
	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// exit says whether control passes a statement.
type exit uint8

const (
	continues    exit = iota
	leavesInFlow      // enough to need no `return`, but what follows is accepted
	leaves            // by its form, so what follows is an error
	leavesByType      // a library branch that types select; what follows is not checked
)

func (b *body) exitOf(node typed.Node) exit {
	switch node := node.(type) {
	case *typed.Return, *typed.Break, *typed.Continue, *typed.Fail, *typed.Unwind:
		return leaves
	case *typed.Sequence:
		if node.Value != nil {
			return b.exitOf(node.Value)
		}
	}
	if way, known := b.exits[node]; known {
		return way
	}
	if typeOf(node).Kind == types.Never {
		return leavesInFlow
	}
	return continues
}

func (b *body) setExit(node typed.Node, way exit) typed.Node {
	if way != continues {
		if b.exits == nil {
			b.exits = map[typed.Node]exit{}
		}
		b.exits[node] = way
	}
	return node
}

// statements checks a list of statements as a scope.
func (b *body) statements(span source.Span, list []ast.Stmt) *typed.Block {
	return b.scope(span, list, nil)
}

// yieldingBlock checks a block whose last statement is its value.
func (b *body) yieldingBlock(block *ast.Block, yield func(ast.Expr) typed.Node) *typed.Block {
	return b.scope(block.Span, block.Statements, yield)
}

func (b *body) scope(span source.Span, list []ast.Stmt, yield func(ast.Expr) typed.Node) *typed.Block {
	outer, mark := b.region, b.openScope()
	b.region = nil
	block := b.sequenceOf(span, list, yield)
	b.closeScope(mark)
	b.region = outer
	return block
}

func (b *body) sequenceOf(span source.Span, list []ast.Stmt, yield func(ast.Expr) typed.Node) *typed.Block {
	block := &typed.Block{Base: b.void(span), Statements: make([]typed.Node, 0, len(list))}
	way, reported := continues, false
	b.nesting++
	for i, statement := range list {
		if way == leavesByType {
			break
		}
		if jump, isJump := statement.(*ast.Jump); way == leaves && !reported && (!isJump || jump.Kind != ast.Unreachable) {
			b.errorf(diag.UnreachableStatement, statement.Extent(), "this statement can never run")
			reported = true
		}
		if yield != nil && i == len(list)-1 {
			block.Value = yield(statement.(*ast.ExprStmt).Value)
			block.Type, way = typeOf(block.Value), max(way, b.exitOf(block.Value))
			break
		}
		first := len(block.Statements)
		if let, isLet := statement.(*ast.Let); isLet {
			block.Statements = b.let(let, block.Statements)
		} else {
			block.Statements = append(block.Statements, b.statement(statement))
		}
		for _, node := range block.Statements[first:] {
			way = max(way, b.exitOf(node))
		}
	}
	b.nesting--
	b.setExit(block, way)
	return block
}

func (b *body) statement(statement ast.Stmt) typed.Node {
	span := statement.Extent()
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		return b.expressionStatement(statement.Value)
	case *ast.Assign:
		return b.assign(statement)
	case *ast.TryAssign:
		return b.tryAssign(statement)
	case *ast.Return:
		return b.returnStatement(statement)
	case *ast.If:
		return b.ifStatement(statement)
	case *ast.While:
		return b.while(statement)
	case *ast.For:
		return b.forStatement(statement)
	case *ast.Switch:
		return b.switchStatement(statement)
	case *ast.Jump:
		return b.jump(statement)
	case *ast.Defer:
		return b.deferStatement(statement)
	case *ast.UnsafeBlock:
		return b.unsafeBlock(statement)
	case *ast.Discard:
		return b.discard(statement)
	case *ast.Panic:
		return &typed.Fail{Base: b.never(span), Failure: failureWith(typed.ReasonExplicit, statement.Message)}
	case *ast.Assert:
		failure := failureWith(typed.ReasonAssertion, statement.Message)
		if isLiteral(statement.Condition, false) {
			return &typed.Fail{Base: b.never(span), Failure: failure}
		}
		return b.require(b.condition(statement.Condition), failure, span)
	case *ast.Asm:
		return b.asm(statement)
	case *ast.Select:
		return b.selectStatement(statement)
	case *ast.Detach:
		return b.detach(statement)
	case *ast.Join:
		return b.joinStatement(statement)
	}
	return b.unimplemented(span, "this statement is")
}

func failureWith(reason typed.Reason, message *ast.String) *typed.Failure {
	if message == nil {
		return &typed.Failure{Reason: reason}
	}
	return &typed.Failure{Reason: reason, Message: message.Value}
}

func (b *body) expressionStatement(expr ast.Expr) typed.Node {
	isCall := false
	switch inner := unparenthesised(expr).(type) {
	case *ast.Match:
		return b.match(inner, nil, asStatement)
	case *ast.Try:
		return b.try(inner, nil, asStatement)
	case *ast.Call, *ast.New, *ast.CompilerCall, *ast.Spawn:
		isCall = true
	case *ast.Unary:
		isCall = inner.Operator == ast.Unsafe || inner.Operator == ast.Await
		if inner.Operator == ast.Await {
			b.warningf(diag.DroppedOutcome, expr.Extent(), "this ignores how the task ended").Helpf("`match` the outcome, or write `discard` before it")
		}
	}
	node := b.expr(expr, nil)
	if isCall {
		b.checkDropped(node)
		return b.value(node)
	}
	if !isInvalid(node) {
		b.errorf(diag.MisplacedExpression, expr.Extent(), "this value is not used").Helpf("bind it with `let`, or write `discard` before it")
	}
	return b.invalid(expr.Extent(), node)
}

// checkDropped rejects a must-use value that a statement ignores.
func (b *body) checkDropped(node typed.Node) {
	if !b.isResult(typeOf(node)) {
		return
	}
	inner := node
	for wrapper, ok := inner.(*typed.Sequence); ok; wrapper, ok = inner.(*typed.Sequence) {
		inner = wrapper.Value
	}
	if call, ok := inner.(*typed.Call); ok && b.instances[call.Func] != nil && b.instances[call.Func].decl.attributes.discardable {
		return
	}
	if _, unknown := inner.(*typed.Invalid); !unknown || !b.sawInvalid {
		b.errorf(diag.UnusedResult, spanOf(node), "this `%s` must be used", typeOf(node)).Helpf("handle it with `try` or `match`, or write `discard` before it").
			Insert(diag.Suggestion, "discard the result", spanOf(node).Start, "discard ")
	}
}

func (b *body) discard(statement *ast.Discard) typed.Node {
	if end := b.endSection(statement); end != nil {
		return end
	}
	node := b.expr(statement.Value, nil)
	if !typed.IsPlace(node) {
		return b.block(statement.Span, node)
	}
	if part, isField := node.(*typed.Field); b.immovable(node) != "" && (!isField || ownerOfFree(typeOf(part.Place)) == nil) {
		return b.block(statement.Span, b.value(node))
	}
	if moved, ok := b.move(node, statement.Span).(*typed.Move); ok {
		return &typed.Discard{Base: b.void(statement.Span), Place: moved.Place}
	}
	return b.invalid(statement.Span)
}

func (b *body) returnStatement(statement *ast.Return) typed.Node {
	span, t := statement.Span, b.fn.Result
	result := &typed.Return{Base: b.never(span)}
	special := b.kind == initFunc || b.kind == setterFunc
	switch {
	case b.inDefer:
		return b.fail(diag.MisplacedStatement, span, "`return` cannot leave a `defer` block")
	case b.noteReturned(statement.Value):
	case t.Kind == types.Never:
		result.Value = b.fail(diag.MisplacedStatement, span, "a function whose result is `never` cannot return")
	case statement.Value == nil && special:
		return b.succeed(span)
	case statement.Value == nil:
		if t.Kind != types.Void {
			result.Value = b.invalid(span)
			if t != b.Types.Invalid {
				b.errorf(diag.TypeMismatch, span, "`return` needs a value of type `%s`", t)
			}
		}
	case special && (!b.isResult(t) || !isFailure(statement.Value)):
		result.Value = b.fail(diag.TypeMismatch, span, "an `init` or a setter succeeds with a bare `return`, and fails, if it can, with `return Err(...)`")
	case t.Kind == types.Void:
		node := b.expr(statement.Value, nil)
		if !isInvalid(node) {
			b.errorf(diag.TypeMismatch, statement.Value.Extent(), "`%s` returns `void`, so `return` takes no value", b.fn.Name)
		}
		result.Value = b.invalid(span, node)
	default:
		result.Value = b.returned(statement.Value, t)
	}
	return result
}

func (b *body) returned(expr ast.Expr, t *types.Type) typed.Node {
	b.markResult(expr)
	var node typed.Node
	if try, isTry := unparenthesised(expr).(*ast.Try); isTry && b.isResult(t) {
		b.markResult(try)
		success := t.Arguments[0]
		node = b.try(try, success, asValue)
		if span := spanOf(node); success.Kind == types.Void && typeOf(node) == success {
			return sequence(span, []typed.Node{node}, &typed.Variant{Base: at(span, t), Index: types.Ok})
		} else if b.assignable(typeOf(node), success) {
			return &typed.Variant{Base: at(span, t), Index: types.Ok, Payload: b.coerce(node, success)}
		}
	} else {
		node = b.resultMoved(expr, b.expr(expr, t), t)
	}
	if b.widensResult(typeOf(node), t) {
		return b.widenResult(b.value(node), t)
	}
	return b.coerce(node, t)
}

func (b *body) ifStatement(statement *ast.If) typed.Node {
	if test, ok := unparenthesised(statement.Condition).(*ast.Is); ok && !test.Negated && test.State.Binder != nil && namesVariant(test.State, "Some") {
		return b.bindingIf(statement, test)
	}
	mark := b.openScope()
	result := &typed.If{Base: b.void(statement.Span), Condition: b.condition(statement.Condition)}
	known := constantOf(result.Condition)
	if known != nil && b.inLibrary() && isTypeCondition(statement.Condition) {
		return b.liveBranch(statement, known.Integer.Sign() != 0)
	}
	ifTrue, ifFalse := b.settledNonNull(statement.Condition, true), b.settledNonNull(statement.Condition, false)
	b.assumeNonNull(ifTrue)
	result.Then = b.branch(statement.Then)
	b.closeScope(mark)
	then, otherwise := b.exitOf(result.Then), continues
	b.assumeNonNull(ifFalse)
	if statement.Else != nil {
		result.Else = b.branch(statement.Else)
		otherwise = b.exitOf(result.Else)
	}
	if then == continues {
		b.closeScope(mark)
	}
	if isLiteral(statement.Condition, false) {
		b.reportDeadBranch(statement.Then)
	} else if isLiteral(statement.Condition, true) {
		b.reportDeadBranch(statement.Else)
	}
	way := min(then, otherwise, leaves)
	if known != nil && known.Integer.Sign() != 0 {
		way = max(way, min(then, leavesInFlow))
	} else if known != nil {
		way = max(way, min(otherwise, leavesInFlow))
	}
	return b.setExit(result, way)
}

func (b *body) branch(statement ast.Stmt) *typed.Block {
	if block, ok := statement.(*ast.Block); ok {
		return b.statements(block.Span, block.Statements)
	}
	return b.statements(statement.Extent(), []ast.Stmt{statement})
}

// liveBranch checks only the branch that a library's test on types selects.
func (b *body) liveBranch(statement *ast.If, taken bool) typed.Node {
	result := b.block(statement.Span)
	if taken {
		result = b.branch(statement.Then)
	} else if statement.Else != nil {
		result = b.branch(statement.Else)
	}
	if b.exitOf(result) != continues {
		b.setExit(result, leavesByType)
	}
	return result
}

func (b *body) reportDeadBranch(branch ast.Stmt) {
	if block, ok := branch.(*ast.Block); ok {
		if len(block.Statements) == 0 {
			return
		}
		branch = block.Statements[0]
	}
	if branch != nil {
		b.errorf(diag.UnreachableBranch, branch.Extent(), "this can never run: the condition is a literal")
	}
}

func (b *body) jump(statement *ast.Jump) typed.Node {
	span := statement.Span
	switch {
	case statement.Kind == ast.Unreachable:
		return &typed.Fail{Base: b.never(span), Failure: &typed.Failure{Reason: typed.ReasonUnreachable}}
	case statement.Kind == ast.Cancel:
		return b.cancel(span)
	case statement.Kind == ast.Fallthrough:
		return b.fail(diag.MisplacedStatement, span, "`fallthrough` must be the last statement of a `case` that has a clause after it")
	case b.loop == nil && b.inDefer:
		return b.fail(diag.MisplacedStatement, span, "this cannot leave a `defer` block")
	case b.loop == nil:
		b.errorf(diag.MisplacedStatement, span, "there is no loop around this").Note("`switch` and `match` need no `break`")
		return b.invalid(span)
	case statement.Kind == ast.Break:
		b.loop.broken = true
		return &typed.Break{Base: b.never(span), Label: b.loop.label}
	case b.loop.pass != nil:
		return &typed.Break{Base: b.never(span), Label: b.loop.pass}
	}
	return &typed.Continue{Base: b.never(span), Label: b.loop.label}
}

func (b *body) deferStatement(statement *ast.Defer) typed.Node {
	if b.inDefer || b.kind == freeFunc {
		return b.fail(diag.MisplacedStatement, keywordOf(statement.Span, "defer"), "`defer` cannot stand inside `defer` or `free`")
	}
	outer := b.loop
	b.loop, b.inDefer = nil, true
	block := b.branch(statement.Body)
	b.loop, b.inDefer = outer, false
	return &typed.Defer{Base: b.void(statement.Span), Body: block}
}

// unsafeBlock is a scope, except that the outputs of an `asm` directly in it stay visible after it.
func (b *body) unsafeBlock(statement *ast.UnsafeBlock) typed.Node {
	outer, mark := b.unsafe, b.openScope()
	b.unsafe = true
	block := b.sequenceOf(statement.Span, statement.Body.Statements, nil)
	b.unsafe = outer
	var outputs []*variable
	for _, node := range block.Statements {
		if asm, ok := node.(*typed.Asm); ok {
			for _, output := range asm.Outputs {
				if v := b.variableOf(output); v != nil {
					outputs = append(outputs, v)
				}
			}
		}
	}
	// What its null tests have settled outlasts it too, since only `unsafe` can hold them.
	var settled []*variable
	for _, v := range b.declared[mark:] {
		if v.settles != nil && v.settles.nonNull {
			settled = append(settled, v)
		}
	}
	b.closeScope(mark)
	for _, v := range outputs {
		b.variables[v.name.Text], b.declared = v, append(b.declared, v)
	}
	for _, v := range settled {
		v.settles.nonNull, b.declared = true, append(b.declared, v)
	}
	return block
}
