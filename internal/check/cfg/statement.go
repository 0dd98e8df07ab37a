package cfg

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

func (b *builder) block(destination *mir.Place, node *typed.Block) {
	if !b.reachable() {
		return
	}
	depth, outer, recorded := len(b.entries), b.scope, b.recorded
	b.blocks++
	b.scope = b.blocks
	b.statements(node.Statements)
	b.yield(destination, node.Value)
	b.close(depth, endOf(node.Span))
	b.scope, b.recorded = outer, recorded
}

func (b *builder) statements(nodes []typed.Node) {
	for _, node := range nodes {
		if !b.reachable() {
			return
		}
		b.statement(node)
	}
}

// statement runs a full expression that stands directly in a Block.
func (b *builder) statement(node typed.Node) {
	depth, end := len(b.entries), endOf(node.Info().Span)
	switch n := node.(type) {
	case *typed.Declare:
		s := b.declare(n)
		b.close(depth, end)
		b.register(s)
		if n.Value != nil {
			b.body.Locals[s.local].Scope.Start = max(end.End, n.Value.Info().Span.End)
		}
		return
	case *typed.Assign:
		renew := b.assignment(n, true)
		b.close(depth, end)
		if renew != nil {
			b.push(entry{storage: storage{local: renew.Local}, renew: renew})
		}
		return
	case *typed.If:
		b.ifChain(nil, n, true)
	default:
		b.evaluate(nil, node)
	}
	b.close(depth, end)
}

// simpleStatement runs a node that never has a value, and reports whether it is one.
func (b *builder) simpleStatement(node typed.Node) bool {
	switch n := node.(type) {
	case *typed.Declare:
		b.register(b.declare(n))
	case *typed.Assign:
		b.assignment(n, false)
	case *typed.Discard:
		place := b.place(n.Place)
		b.taken(&place, n.Place)
		b.emitUnsettled(&mir.Discard{Span: n.Span, Place: place})
	case *typed.While:
		b.while(n)
	case *typed.RangeLoop:
		b.rangeLoop(n)
	case *typed.ElementLoop:
		b.elementLoop(n)
	case *typed.Labelled:
		b.labelled(n)
	case *typed.Break:
		b.leaveLoop(n.Label, false)
	case *typed.Continue:
		b.leaveLoop(n.Label, true)
	case *typed.Switch:
		b.switchStatement(n)
	case *typed.Return:
		b.returnStatement(n)
	case *typed.Unwind:
		b.unwind(n.Span)
	case *typed.Throw:
		b.throw(n)
	case *typed.Defer:
		b.deferStatement(n)
	case *typed.Fail:
		b.fail(failureOr(n.Failure, typed.ReasonExplicit), n.Span)
	case *typed.Require:
		b.require(n.Condition, n.Span, failureOr(n.Failure, typed.ReasonAssertion))
	case *typed.Asm:
		b.asm(n)
	default:
		return false
	}
	return true
}

// declare initializes a variable, for the caller to register.
func (b *builder) declare(node *typed.Declare) storage {
	s := b.start(b.newVariable(node.Local))
	if node.Local.UnderConstruction {
		b.construction.self = s.local
	}
	if node.Value == nil && (node.Local.StartsEmpty || node.Local.UnderConstruction) {
		b.locals[s.local].vacated = true
		b.emitUnsettled(&mir.Vacant{Local: s.local})
		return s
	}
	b.locals[s.local].isNull = !node.Local.Mutable && b.isNullPointer(node.Value)
	place := b.whole(s.local)
	b.yield(&place, node.Value)
	return s
}

// assignment returns the Renew of an assignment that may register its variable anew.
func (b *builder) assignment(node *typed.Assign, isStatement bool) (renew *mir.Renew) {
	if b.assignBits(node) {
		return nil
	}
	later, placeSpan := effectsOf(node.Value), node.Place.Info().Span
	written := b.place(node.Place)
	place := b.hold(written, later, placeSpan)
	isWhole := place.IsWhole()
	switch {
	case node.Current == nil:
	case isWhole && later == 0 && isPlain(place.Type):
		b.bind(node.Current, place.Local)
	default:
		s := b.start(b.newVariable(node.Current))
		b.set(b.whole(s.local), copyOf(place, placeSpan))
		b.register(s)
	}
	value := b.assigned(node, &written)
	if b.mayShrink(&place, later) {
		if _, isOperand := value.(*mir.Use); !isOperand {
			value = &mir.Use{Operand: b.compute(place.Type, value, node.Span)}
		}
		place = b.refound(place, later, placeSpan)
	}
	b.changed(&place)
	if place.Type.NeedsCleanup() {
		if facts := &b.locals[place.Local]; isStatement && isWhole && facts.vacated && facts.scope == b.scope && !b.isUnderConstruction(&place) {
			renew = &mir.Renew{Local: place.Local}
			b.emit(renew)
		}
		b.dropPlace(place, node.Span)
	}
	if len(place.Steps) == 1 && b.isUnderConstruction(&place) {
		b.construction.assigned = append(b.construction.assigned, int(place.Steps[0].Index))
	}
	b.assign(place, value, node.Span)
	return renew
}

// assigned evaluates the right side of an assignment, up to a last step that is safe to take
// after the old value is destroyed, and that does not depend on the target while it writes it.
func (b *builder) assigned(node *typed.Assign, target *mir.Place) mir.Value {
	if isPlain(target.Type) && hasValue(node.Value.Info().Type) {
		switch node.Value.(type) {
		case *typed.Binary, *typed.Unary, *typed.Intrinsic:
			if !hasBranches(node.Value) {
				return b.value(node.Value)
			}
		}
	}
	operand := b.operand(node.Value)
	switch {
	case operand.Kind == mir.Move && operand.Place.Overlaps(target) && b.body.Describe(target) != "":
		b.errorf(diag.OverlappingMove, operand.Span, "`%s` cannot be moved to `%s`, which it overlaps",
			b.body.Describe(&operand.Place), b.body.Describe(target)).Helpf("move it to a variable first, or remove the assignment")
		return &mir.Zero{}
	case operand.Kind == mir.Copy && target.Type.NeedsCleanup(),
		operand.Kind == mir.Move && operand.Place.Overlaps(target):
		operand = b.spill(operand)
		b.consume(operand.Place.Local)
	}
	return &mir.Use{Operand: operand}
}

func (b *builder) returnStatement(node *typed.Return) {
	switch result := b.whole(mir.Result); {
	case b.succeedLater(node.Value):
	case hasValue(result.Type):
		b.yield(&result, node.Value)
	default:
		b.yield(nil, node.Value)
	}
	if b.cleanup.IsValid() { // the checker has reported it
		b.terminate(&mir.Unreachable{})
	}
	b.leave(&b.exit)
}

func (b *builder) asm(node *typed.Asm) {
	statement := &mir.Asm{Span: node.Span, Assembly: node.Assembly, Inputs: b.operands(node.Inputs)}
	for _, output := range node.Outputs {
		statement.Outputs = append(statement.Outputs, b.newVariable(output))
	}
	b.emit(statement)
	if node.Assembly.NoReturn {
		b.terminate(&mir.Unreachable{})
	}
}
