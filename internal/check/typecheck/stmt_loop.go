package typecheck

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/contract"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// loop is the target of `break` and `continue`.
type loop struct {
	label  *typed.Label
	pass   *typed.Label // in an unrolled loop, what `continue` breaks out of
	broken bool
}

func newLoop(span source.Span) *loop { return &loop{label: &typed.Label{Span: span}} }

func (b *body) loopBody(l *loop, block *ast.Block, prologue ...typed.Node) *typed.Block {
	outer := b.loop
	b.loop = l
	result := b.branch(block)
	b.loop = outer
	result.Statements = append(prologue, result.Statements...)
	return result
}

func (b *body) while(statement *ast.While) typed.Node {
	defer b.closeScope(b.openScope())
	l := newLoop(statement.Span)
	result := &typed.While{Base: b.void(statement.Span), Label: l.label, Condition: b.condition(statement.Condition)}
	result.Body = b.loopBody(l, statement.Body)
	switch known := constantOf(result.Condition); {
	case isLiteral(statement.Condition, false):
		b.reportDeadBranch(statement.Body)
	case l.broken:
	case isLiteral(statement.Condition, true):
		b.setExit(result, leaves)
	case known != nil && known.Integer.Sign() != 0:
		b.setExit(result, leavesInFlow)
	}
	return result
}

func (b *body) forStatement(statement *ast.For) typed.Node {
	defer b.closeScope(b.openScope())
	l := newLoop(statement.Span)
	if statement.Source == nil {
		result := &typed.While{Base: b.void(statement.Span), Label: l.label, Body: b.loopBody(l, statement.Body)}
		if !l.broken {
			b.setExit(result, leaves)
		}
		return result
	}
	if bounds, isRange := statement.Source.(*ast.Range); isRange {
		return b.rangeLoop(l, statement, bounds)
	}
	op := b.receiverOperand(statement.Source)
	switch {
	case statement.Step != nil:
		return b.brokenLoop(l, statement, statement.Step.Extent(), "only a range has a `step`")
	case len(statement.Binders) > 2:
		return b.brokenLoop(l, statement, statement.Binders[2].Span, "a loop binds an element, and before it perhaps an index")
	}
	var items typed.Node
	if op.kind != packOperand {
		items = through(b.evaluated(op, nil))
		if typeOf(items).IsCollection() && !typeOf(items).IsSequence() {
			return b.keyedLoop(l, statement, items)
		}
	}
	switch {
	case items != nil && isInvalid(items):
		return b.brokenLoop(l, statement, source.Span{}, "")
	case len(statement.Binders) == 2 && statement.Binders[0].Mode != ast.BindValue:
		return b.brokenLoop(l, statement, statement.Binders[0].Span, "the index of a loop cannot be a `ref`")
	case items == nil:
		return b.unrolledLoop(l, statement, op.pack)
	}
	switch t := typeOf(items); {
	case t.IsSequence():
		return b.elementLoop(l, statement, items)
	case isText(t):
		return b.textLoop(l, statement, items)
	case b.isPack(t):
		return b.variadicLoop(l, statement, items)
	}
	return b.iteratorLoop(l, statement, items)
}

// brokenLoop reports a problem, unless that is empty, and checks the body for errors of its own.
func (b *body) brokenLoop(l *loop, statement *ast.For, span source.Span, problem string) typed.Node {
	if problem != "" {
		b.errorf(diag.InvalidLoop, span, "%s", problem)
	}
	var prologue []typed.Node
	for _, binder := range statement.Binders {
		prologue = append(prologue, b.bindLoopVariable(binder, b.invalid(binder.Span))...)
	}
	condition := b.invalidOf(b.Types.Bool, statement.Span)
	return &typed.While{Base: b.void(statement.Span), Label: l.label, Condition: condition, Body: b.loopBody(l, statement.Body, prologue...)}
}

// loopVariable declares a binder; it is nil for `_`.
func (b *body) loopVariable(binder ast.Binder, t *types.Type) *typed.Local {
	if binder.Name.Text == "_" {
		return nil
	}
	return b.declareImmutable(binder.Name, t)
}

func (b *body) bindLoopVariable(binder ast.Binder, value typed.Node) []typed.Node {
	if local := b.loopVariable(binder, typeOf(value)); local != nil {
		return []typed.Node{&typed.Declare{Base: b.void(binder.Span), Local: local, Value: value}}
	}
	return nil
}

func (b *body) rangeLoop(l *loop, statement *ast.For, bounds *ast.Range) typed.Node {
	switch {
	case bounds.Low == nil || bounds.High == nil:
		return b.brokenLoop(l, statement, bounds.Span, "the range of a loop needs both bounds")
	case len(statement.Binders) != 1 || statement.Binders[0].Mode != ast.BindValue:
		return b.brokenLoop(l, statement, statement.Binders[len(statement.Binders)-1].Span, "a loop over a range has one plain binder")
	}
	var common *types.Type
	hasWholeBounds := b.literalOf(bounds.Low).class == wholeLiteral && b.literalOf(bounds.High).class == wholeLiteral
	if hasWholeBounds && b.literalOf(statement.Step).class == notLiteral && !isQuantityLiteral(statement.Step) {
		common = b.Types.Int
	}
	nodes, t := b.ofOneType(common, bounds.Low, bounds.High, statement.Step)
	ends := nodes[:2]
	if problem := b.rangeProblem(ends, t, statement.Step != nil); problem != "" || slices.ContainsFunc(ends, isInvalid) {
		return b.brokenLoop(l, statement, bounds.Span, problem)
	}
	result := &typed.RangeLoop{Base: b.void(statement.Span), Label: l.label, Start: b.value(ends[0]), End: b.value(ends[1]), Inclusive: !bounds.Exclusive}
	b.checkLoopBounds(result, t)
	if statement.Step != nil {
		result.Step = retype(b.coerce(nodes[2], t), t.Carrier())
		b.checkStep(result)
	}
	if t.Is(types.Decimal) {
		return b.decimalLoop(l, statement, result, t)
	}
	result.Binder = b.loopVariable(statement.Binders[0], t)
	result.Body = b.loopBody(l, statement.Body)
	return result
}

func (b *body) rangeProblem(ends []typed.Node, t *types.Type, hasStep bool) string {
	switch {
	case slices.ContainsFunc(ends, isInvalid):
	case typeOf(ends[0]) != typeOf(ends[1]):
		return "the bounds of a range have one type, not `" + typeOf(ends[0]).String() + "` and `" + typeOf(ends[1]).String() + "`"
	case (t.Is(types.Char) || t.Is(types.Rune)) && hasStep:
		return "a range of characters has no `step`"
	case (t.Is(types.Float) || t.Is(types.Decimal)) && !hasStep:
		return "a range of floats or decimals needs a `step`"
	case !isNumber(t) && !t.Is(types.Char) && !t.Is(types.Rune):
		return "a loop cannot count in `" + t.String() + "`"
	case slices.ContainsFunc(b.contractsOf(t), func(c contract.Contract) bool { return c.Kind != contract.Range }):
		return "a loop cannot count in `" + t.String() + "`, whose contracts leave gaps"
	}
	return ""
}

// checkLoopBounds sees to it that literal bounds give no value outside the binder's contracts.
func (b *body) checkLoopBounds(loop *typed.RangeLoop, t *types.Type) {
	if start := constantOf(loop.Start); start != nil {
		b.checkContracts(start, t, spanOf(loop.Start))
	}
	end := constantOf(loop.End)
	if end == nil || b.contractsOf(t).Broken(end, t.Carrier()) == nil {
		return
	}
	if !loop.Inclusive && end.Integer != nil {
		low, high := t.Bounds()
		if one := big.NewInt(1); new(big.Int).Sub(end.Integer, one).Cmp(high) == 0 || new(big.Int).Add(end.Integer, one).Cmp(low) == 0 {
			return
		}
	}
	b.checkContracts(end, t, spanOf(loop.End))
}

func (b *body) checkStep(loop *typed.RangeLoop) {
	step, t := constantOf(loop.Step), typeOf(loop.Step)
	if step == nil {
		return
	}
	zero, start, end := constantOf(b.defaultValue(t, loop.Span)), constantOf(loop.Start), constantOf(loop.End)
	switch {
	case fold.Compare(ast.Equal, step, zero, t):
		b.errorf(diag.InvalidLoop, spanOf(loop.Step), "the step is zero, so the loop would never end")
	case start == nil || end == nil || fold.Compare(ast.Equal, start, end, t):
	case fold.Compare(ast.Less, start, end, t) != fold.Compare(ast.Greater, step, zero, t):
		b.errorf(diag.InvalidLoop, spanOf(loop.Step), "the step points away from the end of the range")
	}
}

func (b *body) elementLoop(l *loop, statement *ast.For, items typed.Node) typed.Node {
	binder, t := statement.Binders[len(statement.Binders)-1], typeOf(items).Carrier()
	result := &typed.ElementLoop{Base: b.void(statement.Span), Label: l.label, Place: items}
	element := t.Item()
	switch {
	case binder.Mode == ast.BindRefMut && t.Kind == types.Slice:
		b.requireExclusive(items, binder.Span, "mutably borrow the elements of")
	case binder.Mode == ast.BindRefMut:
		b.requireMutable(items, binder.Span, "mutably borrow the elements of")
		b.requireUnconstrained(items, binder.Span)
	case binder.Mode == ast.BindValue && binder.Name.Text != "_" && !element.IsCopyable():
		b.errorf(diag.NotCopyable, binder.Span, "`%s` is move-only, so a loop cannot copy it", element).Helpf("write `ref %s`", binder.Name.Text)
		return b.brokenLoop(l, statement, source.Span{}, "")
	}
	if binder.Mode != ast.BindValue {
		b.checkAligned(items, binder.Span)
		element, result.Mode = b.Types.Reference(element, binder.Mode == ast.BindRefMut), typed.ByReference
	}
	if len(statement.Binders) == 2 {
		result.Index = b.loopVariable(statement.Binders[0], b.Types.Int)
	}
	result.Binder = b.loopVariable(binder, element)
	result.Body = b.loopBody(l, statement.Body)
	return result
}

// bindElement binds the last binder of a loop to a place that the checker has made.
func (b *body) bindElement(statement *ast.For, element typed.Node) []typed.Node {
	binder := statement.Binders[len(statement.Binders)-1]
	switch t := typeOf(element); {
	case binder.Name.Text == "_":
		return nil
	case t.Kind == types.Reference && binder.Mode != ast.BindRef && t.Mutable || t.IsReference() && binder.Mode == ast.BindRefMut:
		return b.bindLoopVariable(binder, b.reborrowAny(element, forWriting))
	case binder.Mode == ast.BindValue:
		return b.bindLoopVariable(binder, b.value(element))
	case t.IsReference():
		return b.bindLoopVariable(binder, b.reborrowAny(element, forReading))
	}
	return b.bindLoopVariable(binder, b.borrowChecked(element, binder.Mode == ast.BindRefMut, binder.Span))
}

func (b *body) variadicLoop(l *loop, statement *ast.For, pack typed.Node) typed.Node {
	span := statement.Source.Extent()
	counter := b.temporary(b.Types.Uint, span)
	counter.Mutable = false
	position := take(variableNode(counter, span))
	var prologue []typed.Node
	if len(statement.Binders) == 2 {
		prologue = b.bindLoopVariable(statement.Binders[0], intrinsic(typed.Cast, b.Types.Int, span, position))
	}
	prologue = append(prologue, b.bindElement(statement, referent(b.variadicReference(pack, position, span), span))...)
	return &typed.RangeLoop{
		Base: b.void(statement.Span), Label: l.label, Binder: counter, Start: integer(0, b.Types.Uint, span), End: b.length(pack, span),
		Body: b.loopBody(l, statement.Body, prologue...),
	}
}

// unrolledLoop checks the body once for each element of a type pack.
func (b *body) unrolledLoop(l *loop, statement *ast.For, pack *typePack) typed.Node {
	if pack.opaque {
		return b.brokenLoop(l, statement, source.Span{}, "")
	}
	passes := b.block(statement.Span)
	for i, element := range pack.elements {
		mark := b.openScope()
		l.pass = &typed.Label{Span: statement.Span}
		var prologue []typed.Node
		if len(statement.Binders) == 2 {
			prologue = b.bindLoopVariable(statement.Binders[0], integer(int64(i), b.Types.Int, statement.Span))
		}
		prologue = append(prologue, b.bindElement(statement, variableNode(element, statement.Source.Extent()))...)
		passes.Statements = append(passes.Statements, &typed.Labelled{Base: passes.Base, Label: l.pass, Body: b.loopBody(l, statement.Body, prologue...)})
		b.closeScope(mark)
	}
	return &typed.Labelled{Base: passes.Base, Label: l.label, Body: passes}
}

func (b *body) textLoop(l *loop, statement *ast.For, text typed.Node) typed.Node {
	span := statement.Source.Extent()
	if binder := statement.Binders[len(statement.Binders)-1]; binder.Mode != ast.BindValue {
		return b.brokenLoop(l, statement, binder.Span, "the runes of a text are values, so they cannot be bound with `ref`")
	}
	keep, kept := b.hold(b.value(text))
	start, runes := b.hold(b.callCore("_Runes", span, nil, b.textView(kept)))
	steps := []typed.Node{keep, start}
	var prologue []typed.Node
	if len(statement.Binders) == 2 {
		declaration, counter := b.hold(integer(0, b.Types.Int, span))
		next := intrinsic(typed.WrappingAdd, b.Types.Int, span, take(counter), integer(1, b.Types.Int, span))
		steps = append(steps, declaration)
		prologue = append(b.bindLoopVariable(statement.Binders[0], take(counter)), &typed.Assign{Base: b.void(span), Place: counter, Value: next})
	}
	return b.drive(l, statement, steps, runes, b.Types.Rune, prologue)
}

func (b *body) iteratorLoop(l *loop, statement *ast.For, iterator typed.Node) typed.Node {
	span, t := statement.Source.Extent(), typeOf(iterator)
	implementer := referentOrSelf(t)
	yields := slices.DeleteFunc(b.conformances(implementer), func(iface *types.Type) bool { return !b.isCore(iface, "Iterator") })
	switch {
	case len(yields) != 1:
		return b.brokenLoop(l, statement, span, "`"+t.String()+"` is not an array, a slice, a collection, a text or an `Iterator`")
	case len(statement.Binders) != 1 || statement.Binders[0].Mode != ast.BindValue:
		return b.brokenLoop(l, statement, statement.Binders[0].Span, "a loop over an iterator has one plain binder")
	}
	if b.conformsOnlyInTests(implementer) {
		return b.brokenLoop(l, statement, span, "`"+t.String()+"` is an `Iterator` only in tests")
	}
	var declaration, held typed.Node
	switch {
	case t.Kind == types.View:
		declaration, held = b.hold(b.reborrow(iterator, forWriting, span))
	case typed.IsPlace(iterator):
		declaration, held = b.hold(b.borrowChecked(iterator, forWriting, span))
		held = referent(held, span)
	default:
		declaration, held = b.hold(iterator)
	}
	return b.drive(l, statement, []typed.Node{declaration}, held, yields[0].Arguments[0], nil)
}

// drive builds the loop that calls Next until it gives None.
func (b *body) drive(l *loop, statement *ast.For, steps []typed.Node, iterator typed.Node, element *types.Type, prologue []typed.Node) typed.Node {
	span := statement.Source.Extent()
	option := b.coreType("Option", element)
	next := b.callNext(iterator, option, span)
	found := typed.Arm{Span: span, Pattern: variantPattern(types.Some)}
	if local := b.loopVariable(statement.Binders[len(statement.Binders)-1], element); local != nil {
		found.Pattern.Bindings = bindingByValue(local)
	}
	found.Body = b.loopBody(l, statement.Body, prologue...)
	done := typed.Arm{Span: span, Body: &typed.Break{Base: b.never(span), Label: l.label}}
	repeat := &typed.While{Base: b.void(statement.Span), Label: l.label, Body: b.block(span, matchNode(b.Types.Void, span, next, found, done))}
	return &typed.Sequence{Base: repeat.Base, Steps: append(steps, repeat)}
}

// callNext calls an iterator's Next. If it has none that fits, its conformance has been reported.
func (b *body) callNext(iterator typed.Node, option *types.Type, span source.Span) typed.Node {
	if decl := b.declOf(typeOf(iterator)); decl != nil && decl.members["Next"] == nil {
		return b.invalidOf(option, span)
	}
	if op := b.valueMember(iterator, ast.Name{Span: span, Text: "Next"}, span); op.kind == functionOperand {
		for _, method := range op.callees {
			if chosen := method.plain(b.Checker); len(chosen.signature.Parameters) == 0 && chosen.signature.Result == option {
				return b.invoke(chosen, op.node, nil, span)
			}
		}
	}
	return b.invalidOf(option, span)
}

// keyedLoop is a loop over a set or a map.
func (b *body) keyedLoop(l *loop, statement *ast.For, table typed.Node) typed.Node {
	binders, isMap := statement.Binders, typeOf(table).Collection() == types.Map
	switch {
	case isMap && len(binders) != 2:
		return b.brokenLoop(l, statement, binders[0].Span, "a loop over a map binds a key and a value")
	case !isMap && len(binders) != 1:
		return b.brokenLoop(l, statement, binders[0].Span, "a loop over a set binds an element, and has no index")
	case binders[0].Mode == ast.BindRefMut:
		return b.brokenLoop(l, statement, binders[0].Span, "a key decides where it is stored, so it cannot be bound with `ref mut`")
	case !isMap:
		return b.elementLoop(l, statement, table)
	}
	span, changesValues := statement.Source.Extent(), binders[1].Mode == ast.BindRefMut
	if changesValues {
		b.requireMutable(table, binders[1].Span, "mutably borrow the values of")
		b.requireUnconstrained(table, binders[1].Span)
	}
	b.checkAligned(table, span)
	entry := b.temporary(b.Types.Reference(typeOf(table).Item(), changesValues), span)
	var prologue []typed.Node
	for i, binder := range binders {
		part := field(referent(variableNode(entry, binder.Span), binder.Span), i, binder.Span)
		switch {
		case binder.Name.Text == "_":
		case binder.Mode == ast.BindValue:
			prologue = append(prologue, b.bindLoopVariable(binder, b.value(part))...)
		default:
			prologue = append(prologue, b.bindLoopVariable(binder, b.borrow(part, binder.Mode == ast.BindRefMut))...)
		}
	}
	return &typed.ElementLoop{
		Base: b.void(statement.Span), Label: l.label, Place: table, Binder: entry, Mode: typed.ByReference,
		Body: b.loopBody(l, statement.Body, prologue...),
	}
}

// decimalLoop runs a checked range of decimals through the core's iterator.
func (b *body) decimalLoop(l *loop, statement *ast.For, bounds *typed.RangeLoop, t *types.Type) typed.Node {
	span, carrier := statement.Span, t.Carrier()
	step := bounds.Step
	if constantOf(step) == nil {
		step = b.nonZeroDecimal(step, &typed.Failure{Reason: typed.ReasonContract}, span)
	}
	declaration, held := b.hold(&typed.Struct{Base: at(span, b.coreType("_DecimalRange", t, carrier)), Fields: []typed.FieldValue{
		{Index: 0, Value: some(b.coreType("Option", carrier), retype(bounds.Start, carrier))},
		{Index: 1, Value: retype(bounds.End, carrier)},
		{Index: 2, Value: step},
		{Index: 3, Value: b.boolean(bounds.Inclusive, span)},
	}})
	return b.drive(l, statement, []typed.Node{declaration}, held, t, nil)
}
