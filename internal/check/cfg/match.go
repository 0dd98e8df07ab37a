package cfg

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A selection is a Match whose tests are being built.
type selection struct {
	*typed.Match
	subject    mir.Place
	span       source.Span
	mayBeEmpty bool
	looked     bool // some statement has checked that the subject is there
	drained    bool // every arm takes all that needs cleanup out of a temporary subject
	arms       []armBlocks
}

// armBlocks are where an arm's pattern has matched, and where to go if its guard fails.
type armBlocks struct{ matched, next mir.BlockID }

func startsEmpty(node typed.Node) bool {
	variable, ok := node.(*typed.Variable)
	return ok && variable.Local.StartsEmpty
}

func (b *builder) warnNeverEmpty(span source.Span) {
	if !b.fn.Library {
		b.diagnostics.Warningf(diag.NeverEmpty, span, "this is never `empty`").
			Note("only a variable that is declared with no value starts `empty`")
	}
}

func (b *builder) match(destination *mir.Place, node *typed.Match) {
	s := &selection{Match: node, subject: b.place(node.Place), span: node.Place.Info().Span, mayBeEmpty: startsEmpty(node.Place)}
	if !b.reachable() {
		return
	}
	s.drained = !typed.IsPlace(node.Place) && drains(node, s.subject.Type)
	if s.drained {
		b.consume(s.subject.Local)
	}
	if len(node.Missing) > 0 && s.subject.IsWhole() {
		b.emitUnsettled(&mir.Covers{Local: s.subject.Local, Match: node})
	}
	unmatched := nowhere
	if s.mayBeEmpty {
		unmatched = b.newBlock()
		b.body.Blocks[unmatched].Statements = []mir.Statement{&mir.Unmatched{Keyword: node.Keyword, Local: s.subject.Local}}
		b.body.Settled = false
	}
	s.arms = slices.Repeat([]armBlocks{{nowhere, nowhere}}, len(node.Arms))
	all := make([]int, len(node.Arms))
	for i := range all {
		all[i] = i
	}
	b.dispatch(s, s.subject, all, 0, unmatched)
	var done target
	for i := range node.Arms {
		b.current = s.arms[i].matched
		if b.reachable() {
			b.arm(destination, s, i)
			b.jump(&done)
		}
	}
	b.arrive(&done)
}

// drains reports whether no arm leaves anything of a subject to destroy, if copies are moved instead.
func drains(node *typed.Match, subject *types.Type) bool {
	for i := range node.Arms {
		arm, left := &node.Arms[i], subject
		if arm.Guard != nil {
			return false
		}
		for _, step := range arm.Pattern.Steps {
			if left == nil || mir.RunsFree(left) {
				return false
			}
			left = narrowed(left, step)
		}
		bindings := arm.Pattern.Bindings
		takesAll := len(bindings) == 1 && bindings[0].Field == typed.Whole && bindings[0].Mode != typed.ByReference
		if left != nil && left.NeedsCleanup() && !takesAll {
			return false
		}
	}
	return true
}

// narrowed returns the type that a step of a pattern goes on to, or nil if there is no payload.
func narrowed(t *types.Type, step typed.Step) *types.Type {
	switch step.Kind {
	case typed.IsVariant:
		if variants := t.Variants(); step.Variant < len(variants) {
			return variants[step.Variant].Payload
		}
		return nil
	case typed.IsErrorType:
		return step.Type
	default:
		return t
	}
}

func (b *builder) narrow(place mir.Place, step typed.Step) mir.Place {
	switch t := narrowed(place.Type, step); {
	case t == nil:
		return b.nothing()
	case step.Kind == typed.IsVariant:
		return extend(place, mir.Payload, int64(step.Variant), t)
	case step.Kind == typed.IsErrorType:
		return extend(place, mir.ErrorValue, 0, t)
	default:
		return place
	}
}

// dispatch picks among arms whose first steps, up to depth, have led to place. A run of arms
// that all test it further shares one Switch. If none fits it goes to unmatched, which may be nowhere.
func (b *builder) dispatch(s *selection, place mir.Place, arms []int, depth int, unmatched mir.BlockID) {
	for len(arms) > 0 && b.reachable() {
		count := 0
		for count < len(arms) && len(s.Arms[arms[count]].Pattern.Steps) > depth {
			count++
		}
		next := unmatched
		if len(arms) > max(count, 1) {
			next = b.newBlock()
		}
		if count == 0 {
			b.dispatchLeaf(s, arms[0], next)
		} else {
			b.dispatchRun(s, place, arms[:count], depth, next)
		}
		arms = arms[max(count, 1):]
		if len(arms) > 0 {
			b.current = next
		}
	}
	b.goTo(unmatched)
}

func (b *builder) dispatchLeaf(s *selection, index int, next mir.BlockID) {
	arm := &s.Arms[index]
	switch {
	case arm.Pattern.Empty && !s.mayBeEmpty:
		b.warnNeverEmpty(arm.Span)
		b.goTo(next)
		return
	case arm.Pattern.Empty:
		matched := b.newBlock()
		b.terminate(&mir.IfOwned{Span: arm.Span, Place: s.look(s.subject), Union: true, Explicit: true, Owned: next, Else: matched})
		b.current = matched
	case s.looked || !typed.IsPlace(s.Place):
	case s.mayBeEmpty:
		b.skipEmpty(s, nowhere)
	default:
		b.emitUnsettled(&mir.Mention{Span: s.span, Place: s.look(s.subject)})
	}
	s.arms[index] = armBlocks{b.current, next}
	b.current = nowhere
}

// look returns a place of the subject for a test. Only the first has to check that it is there.
func (s *selection) look(place mir.Place) mir.Place {
	place.Trusted = place.Trusted || s.looked
	s.looked = true
	return place
}

// skipEmpty goes to a block if the subject is `empty`; if that is nowhere it carries on either way.
func (b *builder) skipEmpty(s *selection, empty mir.BlockID) {
	filled := b.newBlock()
	if empty == nowhere {
		empty = filled
	}
	b.terminate(&mir.IfOwned{Span: s.span, Place: s.look(s.subject), Union: true, Owned: filled, Else: empty})
	b.current = filled
}

// stepKey identifies what a step tests for.
type stepKey struct {
	value valueKey
	t     *types.Type
}

func caseValue(step typed.Step) *big.Int {
	if step.Kind == typed.IsMember {
		return step.Value
	}
	return number(int64(step.Variant))
}

func (b *builder) dispatchRun(s *selection, place mir.Place, arms []int, depth int, unmatched mir.BlockID) {
	if depth == 0 && s.mayBeEmpty {
		b.skipEmpty(s, unmatched)
	}
	stepOf := func(group []int) typed.Step { return s.Arms[group[0]].Pattern.Steps[depth] }
	var groups [][]int
	indices := map[stepKey]int{}
	for i, arm := range arms {
		step := stepOf(arms[i:])
		key := stepKey{value: keyOf(caseValue(step))}
		if step.Kind == typed.IsErrorType {
			key.t = step.Type
		}
		if at, known := indices[key]; known {
			groups[at] = append(groups[at], arm)
		} else {
			indices[key] = len(groups)
			groups = append(groups, arms[i:i+1:i+1])
		}
	}
	first := stepOf(arms)
	isComplete := unmatched == nowhere || first.Kind == typed.IsVariant && len(groups) == len(place.Type.Variants())
	choice := &mir.Switch{Default: unmatched}
	if first.Kind != typed.IsErrorType {
		choice.Subject = b.discriminant(s.look(place), first, s.span)
		b.terminate(choice)
	}
	for i, group := range groups {
		step, matched, rest := stepOf(group), b.newBlock(), nowhere
		switch {
		case step.Kind == typed.IsErrorType:
			rest = b.newBlock()
			b.terminate(&mir.Branch{Condition: b.discriminant(s.look(place), step, s.span), Then: matched, Else: rest})
		case isComplete && i == len(groups)-1:
			choice.Default = matched
		default:
			choice.Cases = append(choice.Cases, mir.Case{Value: caseValue(step), Target: matched})
		}
		b.current = matched
		b.dispatch(s, b.narrow(place, step), group, depth+1, unmatched)
		b.current = rest
	}
	b.goTo(unmatched)
}

// discriminant reads what a step tests: a tag, an enum, or whether an `error` holds the step's type.
func (b *builder) discriminant(place mir.Place, step typed.Step, span source.Span) mir.Operand {
	switch step.Kind {
	case typed.IsVariant:
		return b.compute(b.universe.Uint32, &mir.Tag{Place: place}, span)
	case typed.IsErrorType:
		return b.compute(b.universe.Bool, &mir.HoldsError{Place: place, Step: mir.Step{Kind: mir.ErrorValue, Type: step.Type}}, span)
	default:
		return copyOf(place, span)
	}
}

func (b *builder) test(node *typed.Test, yes, no *target) {
	place, span := b.place(node.Place), node.Place.Info().Span
	switch {
	case startsEmpty(node.Place):
		var filled target
		test := &mir.IfOwned{Span: span, Place: place, Union: true, Explicit: node.Pattern.Empty}
		if node.Pattern.Empty {
			b.ifOwned(test, no, yes)
			return
		}
		b.ifOwned(test, &filled, no)
		b.arrive(&filled)
		place.Trusted = true
	case node.Pattern.Empty:
		b.warnNeverEmpty(node.Span)
		b.emitUnsettled(&mir.Mention{Span: span, Place: place})
		b.jump(no)
		return
	}
	for _, step := range node.Pattern.Steps {
		var passed target
		subject := b.discriminant(place, step, span)
		if step.Kind == typed.IsErrorType {
			b.branchOn(subject, &passed, no)
		} else {
			choice := &mir.Switch{Subject: subject, Cases: []mir.Case{{Value: caseValue(step)}}}
			b.fork(choice, &choice.Cases[0].Target, &passed, &choice.Default, no)
		}
		b.arrive(&passed)
		place = b.narrow(place, step)
	}
	b.jump(yes)
}

func (b *builder) arm(destination *mir.Place, s *selection, index int) {
	arm := &s.Arms[index]
	if arm.Propagates {
		b.excuse(false)
	}
	reached := s.subject
	reached.Trusted = true
	for _, step := range arm.Pattern.Steps {
		reached = b.narrow(reached, step)
	}
	if s.drained && destination != nil && yieldsBinding(arm) && reached.Type == destination.Type {
		b.assign(*destination, &mir.Use{Operand: moveOf(reached, arm.Span)}, arm.Body.Info().Span)
		return
	}
	depth, outer := len(b.entries), b.scope
	b.blocks++
	b.scope = b.blocks
	var rejected target
	for _, binding := range arm.Pattern.Bindings {
		id := b.newVariable(binding.Local)
		switch part := boundPart(reached, binding); {
		case binding.Mode == typed.ByMove:
			standIn := part
			b.rare(id).standIn = &standIn
		case binding.Mode == typed.ByCopy && s.drained && binding.Field == typed.Whole:
			b.bindTo(id, typed.ByMove, part)
		default:
			b.bindTo(id, binding.Mode, part)
		}
	}
	if arm.Guard != nil {
		b.guard(s, arm.Guard, &rejected)
	}
	b.moveBindings(s, arm, reached)
	b.yield(destination, arm.Body)
	b.close(depth, endOf(arm.Span))
	b.scope = outer
	if len(rejected.edges) > 0 {
		resume := b.current
		b.current = nowhere
		b.arrive(&rejected)
		b.goTo(s.arms[index].next)
		b.current = resume
	}
}

// yieldsBinding reports whether an arm only passes on what it binds, as that of a `try` does.
func yieldsBinding(arm *typed.Arm) bool {
	var read typed.Node
	switch body := arm.Body.(type) {
	case *typed.Move:
		read = body.Place
	case *typed.Copy:
		read = body.Place
	}
	variable, isVariable := read.(*typed.Variable)
	bindings := arm.Pattern.Bindings
	return isVariable && len(bindings) == 1 && bindings[0].Local == variable.Local &&
		bindings[0].Field == typed.Whole && bindings[0].Mode != typed.ByReference
}

func boundPart(reached mir.Place, binding typed.Binding) mir.Place {
	if fields := reached.Type.Fields(); binding.Field != typed.Whole && binding.Field < len(fields) {
		return extend(reached, mir.Field, int64(binding.Field), fields[binding.Field].Type)
	}
	return reached
}

// bindTo initializes and registers the variable of a pattern or a loop.
func (b *builder) bindTo(id mir.LocalID, mode typed.BindingMode, part mir.Place) {
	s, variable, span := b.start(id), b.whole(id), b.body.Locals[id].Source.Span
	switch {
	case !hasValue(part.Type):
		b.assign(variable, &mir.Zero{}, span)
	case mode == typed.ByCopy:
		b.set(variable, copyOf(part, span))
	case mode == typed.ByMove:
		b.set(variable, moveOf(part, span))
	default:
		if part.Type.Kind == types.Reference && variable.Type.Element == part.Type.Element {
			part = extend(part, mir.Referent, 0, part.Type.Element)
		}
		b.lent(&part, variable.Type)
		b.assign(variable, &mir.Borrow{Place: part}, span)
	}
	b.register(s)
}

func (b *builder) guard(s *selection, condition typed.Node, rejected *target) {
	var passed, failed target
	frozen := b.freeze(s.subject, s.span, true)
	b.fullCondition(condition, &passed, &failed)
	b.arrive(&failed)
	b.stillFrozen(&frozen)
	b.jump(rejected)
	b.arrive(&passed)
	b.stillFrozen(&frozen)
}

// moveBindings gives an arm's bindings what they take out of the subject, and destroys the rest of it.
func (b *builder) moveBindings(s *selection, arm *typed.Arm, reached mir.Place) {
	var left []types.Field // those of a struct-like variant that is taken field by field
	for _, binding := range arm.Pattern.Bindings {
		if binding.Mode != typed.ByMove {
			continue
		}
		id := b.variable(binding.Local)
		b.rare(id).standIn = nil
		part := boundPart(reached, binding)
		b.taken(&part, s.Place)
		b.bindTo(id, typed.ByMove, part)
		if binding.Field != typed.Whole && binding.Field < len(reached.Type.Fields()) {
			if left == nil {
				left = slices.Clone(reached.Type.Fields())
			}
			left[binding.Field].Type = b.universe.Void
		}
	}
	for i, field := range slices.Backward(left) {
		if field.Type.NeedsCleanup() {
			rest := b.start(b.newLocal(field.Type))
			b.set(b.whole(rest.local), moveOf(extend(reached, mir.Field, int64(i), field.Type), arm.Span))
			b.register(rest)
		}
	}
}
