package typecheck

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// selector builds a `select`: each operation becomes a case, the scheduler picks one, and its branch finishes the operation.
type selector struct {
	*body
	steps []typed.Node
	cases []typed.Node
	used  []typed.Node // the places that only one branch may name
	timer source.Span  // a constant `after`
}

func (b *body) selectStatement(statement *ast.Select) typed.Node {
	span, s := statement.Span, &selector{body: b}
	if !b.mayWaitHere(span, "`select`") {
		return b.invalid(span)
	}
	if len(statement.Branches) == 0 {
		return b.fail(diag.InvalidSelect, span, "a `select` needs a branch")
	}
	finishes := make([]typed.Node, len(statement.Branches))
	for i, branch := range statement.Branches {
		finishes[i] = s.operation(branch, i == len(finishes)-1)
	}
	choice, way := &typed.Switch{Base: b.void(span), Exhaustive: true}, leaves
	for i, branch := range statement.Branches {
		clause := typed.Clause{Body: s.branch(branch, finishes[i])}
		if number := big.NewInt(int64(i)); i < len(finishes)-1 {
			clause.Ranges = []typed.Range{{Low: number, High: number}}
		}
		choice.Clauses, way = append(choice.Clauses, clause), min(way, b.exitOf(clause.Body))
	}
	choice.Subject = s.wait(span, statement.Branches[len(finishes)-1].Keyword.Text == "default")
	return b.setExit(b.block(span, append(s.steps, choice)...), way)
}

func (s *selector) wait(span source.Span, hasDefault bool) typed.Node {
	element := s.coreType("_Case")
	cases := s.holdIn(&s.steps, &typed.Array{Base: at(span, s.Types.Array(element, int64(len(s.cases)))), Elements: s.cases})
	all := &typed.Borrow{Base: at(span, s.Types.Slice(element, forWriting)), Place: cases}
	return s.callCore("_Select", span, nil, all, s.boolean(hasDefault, span))
}

// operation adds the case of a branch, and returns what completes it, if anything does.
func (s *selector) operation(branch ast.SelectBranch, isLast bool) typed.Node {
	switch branch.Keyword.Text {
	case "default":
		if !isLast {
			s.errorf(diag.InvalidSelect, branch.Keyword.Span, "`default` must be the last branch")
		} else if s.timer.IsValid() {
			s.errorf(diag.InvalidSelect, branch.Keyword.Span, "with a `default`, the constant `after` or this branch can never run").NoteAt(s.timer, "the `after` is here")
		}
		return nil
	case "after":
		s.after(branch.Operation)
		return nil
	case "join":
		handle, kind := s.handle(branch.Operation, "join")
		if handle == nil {
			return s.invalid(branch.Span)
		}
		return s.callCore("_Join"+kind, branch.Keyword.Span, typeOf(handle).Arguments, s.borrow(s.watch(handle, kind), forReading))
	}
	span := branch.Operation.Extent()
	if unary, ok := unparenthesised(branch.Operation).(*ast.Unary); ok && unary.Operator == ast.Await {
		task := s.awaited(unary)
		if task == nil {
			return s.invalid(span)
		}
		return s.callCore("_Await", span, typeOf(task).Arguments, s.move(s.watch(task, "Task"), spanOf(task)))
	}
	return s.exchange(s.expr(branch.Operation, nil), span)
}

func (s *selector) addCase(name string, span source.Span, generics []*types.Type, operands ...typed.Node) {
	s.cases = append(s.cases, s.reserved(s.callCore("_"+name+"Case", span, generics, operands...), &s.steps))
}

func (s *selector) after(expr ast.Expr) {
	timeout := s.initializer(expr, s.coreType("duration"))
	if isQuantityLiteral(expr) || s.peek(timeout) != nil {
		s.timer = expr.Extent()
	}
	if literal, ok := quantityLiteralOf(expr); ok && (literal.negative || literal.number.Digits.Sign() == 0) {
		s.addCase("Elapsed", expr.Extent(), nil) // which needs no clock
		return
	}
	s.addCase("After", expr.Extent(), nil, timeout)
}

// watch adds the case of a handle, and returns the place that has it.
func (s *selector) watch(handle typed.Node, kind string) typed.Node {
	s.claim(handle)
	handle = s.stored(handle)
	if s.immovable(handle) != "" {
		handle = through(s.stored(s.borrow(handle, forReading)))
	}
	s.addCase(kind, spanOf(handle), typeOf(handle).Arguments, s.borrow(handle, forReading))
	return handle
}

// exchange adds the case of a send or a receive, which has been checked as the call that it is outside a `select`.
func (s *selector) exchange(node typed.Node, span source.Span) typed.Node {
	call, isCall := node.(*typed.Call)
	if !isCall || call.Func.Waits&typed.ForChannel == 0 || call.Func.Role != typed.Sends && call.Func.Role != typed.Receives {
		if !isInvalid(node) {
			s.errorf(diag.InvalidSelect, span, "a `select` waits only for `Receive`, `Send`, `SendRevocable`, `await`, `join` and `after`")
		}
		return s.invalid(span, node)
	}
	method, borrow := s.instances[call.Func], call.Arguments[0].(*typed.Borrow)
	if call.Func.Role == typed.Receives {
		s.claim(borrow.Place)
	}
	borrow.Place, borrow.Implicit = s.stored(borrow.Place), false
	endpoint := s.stored(borrow)
	arguments := []typed.Node{take(endpoint)}
	if call.Func.Role == typed.Receives {
		room := s.stored(&typed.Variant{Base: call.Base, Index: types.Err})
		s.addCase("Receive", span, method.arguments, take(endpoint), s.pointerTo(room, spanOf(room)))
	} else {
		arguments = append(arguments, s.offer(call, endpoint))
	}
	finish := method.decl.owner.members["_Finish"+method.decl.name.Text].funcs[0]
	return &typed.Call{Base: call.Base, Func: s.instantiate(finish, method.arguments, s.instance, span).Func, Arguments: arguments}
}

// offer adds the case of a send, and returns the move of its message. The scheduler takes that where it lies.
func (s *selector) offer(call *typed.Call, endpoint typed.Node) typed.Node {
	method, message := s.instances[call.Func], call.Arguments[1]
	moved, isMove := message.(*typed.Move)
	if isMove && typed.IsPlace(moved.Place) {
		s.claim(moved.Place)
	} else {
		moved = &typed.Move{Base: *message.Info(), Place: s.stored(message)}
	}
	kind := "Send"
	if method.decl.name.Text == "SendRevocable" {
		kind = "Revocable"
	}
	if len(call.Arguments) > 2 {
		kind = "Expiring" + kind
	}
	s.addCase(kind, call.Span, method.arguments, append([]typed.Node{take(endpoint), s.pointerTo(moved.Place, spanOf(moved.Place))}, call.Arguments[2:]...)...)
	return moved
}

// stored returns a place that has a value for as long as the `select` runs.
func (s *selector) stored(node typed.Node) typed.Node {
	if typed.IsPlace(node) {
		return node
	}
	return s.holdIn(&s.steps, node)
}

// claim rejects a receiver, a handle or a moved message that an earlier branch names.
func (s *selector) claim(place typed.Node) {
	if i := slices.IndexFunc(s.used, func(earlier typed.Node) bool { return samePlace(earlier, place) }); i >= 0 {
		s.errorf(diag.InvalidSelect, spanOf(place), "only one branch of a `select` can use this").NoteAt(spanOf(s.used[i]), "an earlier one does so here")
	}
	s.used = append(s.used, place)
}

// samePlace reports whether two nodes are certain to name the same storage.
func samePlace(left, right typed.Node) bool {
	switch l := left.(type) {
	case *typed.Variable:
		r, ok := right.(*typed.Variable)
		return ok && l.Local == r.Local
	case *typed.Global:
		r, ok := right.(*typed.Global)
		return ok && l.Static == r.Static
	case *typed.Environment:
		_, ok := right.(*typed.Environment)
		return ok
	case *typed.Field:
		r, ok := right.(*typed.Field)
		return ok && l.Index == r.Index && samePlace(l.Place, r.Place)
	case *typed.Referent:
		r, ok := right.(*typed.Referent)
		return ok && samePlace(l.Place, r.Place)
	}
	return false
}

func (s *selector) branch(branch ast.SelectBranch, finish typed.Node) *typed.Block {
	defer s.closeScope(s.openScope())
	result := s.block(branch.Span)
	switch name := branch.Binding; {
	case name.Text != "" && (finish == nil || typeOf(finish) == s.Types.Void):
		s.errorf(diag.InvalidSelect, name.Span, "this branch has no value to bind")
	case name.Text != "":
		local := s.declareImmutable(name, typeOf(finish))
		result.Statements = append(result.Statements, &typed.Declare{Base: s.void(name.Span), Local: local, Value: finish})
	case finish != nil:
		result.Statements = append(result.Statements, finish)
	}
	body := s.statements(branch.Body.Span, branch.Body.Statements)
	result.Statements = append(result.Statements, body)
	s.setExit(result, s.exitOf(body))
	return result
}
