package cfg

import (
	"math/big"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The surrogates, which no rune is.
const firstSurrogate, afterSurrogates = 0xD800, 0xE000

// A progression is a range loop whose bounds and step have been evaluated.
type progression struct {
	*typed.RangeLoop
	start, end, step mir.Operand
	isRune           bool
}

// test returns the comparison of a value with the end that lets a pass run.
func (p *progression) test(ascending bool) ast.Operator {
	switch {
	case ascending && p.Inclusive:
		return ast.LessEqual
	case ascending:
		return ast.Less
	case p.Inclusive:
		return ast.GreaterEqual
	default:
		return ast.Greater
	}
}

func (b *builder) rangeLoop(node *typed.RangeLoop) {
	p := &progression{RangeLoop: node}
	p.start = b.fixed(b.operand(node.Start))
	p.end = b.fixed(b.operand(node.End))
	if node.Step != nil {
		p.step = b.fixed(b.operand(node.Step))
	}
	t := p.start.Type()
	stored := t.Stored()
	if stored == nil {
		b.floatLoop(p)
		return
	}
	p.isRune = t.Is(types.Rune)
	p.start, p.end = b.convert(p.start, stored), b.convert(p.end, stored)
	if node.Step == nil {
		p.step = small(stored, 1)
	}
	p.step = b.convert(p.step, stored)
	b.checkNonZero(p.step, node.Span, failureOr(nil, typed.ReasonContract))
	if p.step.Kind != mir.Constant && stored.Signed {
		b.eitherWayLoop(p)
	} else {
		b.oneWayLoop(p)
	}
}

// bindValue declares the binder of a range loop, and returns it; if there is none, the value.
func (b *builder) bindValue(p *progression, value mir.Operand) mir.Operand {
	if p.Binder == nil {
		return value
	}
	s := b.start(b.newVariable(p.Binder))
	b.set(b.whole(s.local), value)
	b.register(s)
	return copyOf(b.whole(s.local), p.Span)
}

func (b *builder) assumeBetween(p *progression, binder mir.Operand, ascending bool) {
	if ascending {
		b.assume(binder, ast.GreaterEqual, p.start)
	} else {
		b.assume(binder, ast.LessEqual, p.start)
	}
	b.assume(binder, p.test(ascending), p.end)
}

// oneWayLoop counts with a step whose sign is known.
func (b *builder) oneWayLoop(p *progression) {
	t, span := p.start.Type(), p.Span
	step := integerOf(p.step)
	ascending := step == nil || step.Sign() >= 0
	onward, short := ast.GreaterEqual, ast.Less
	if !ascending {
		onward, short = ast.LessEqual, ast.Greater
	}
	last, mayOverflow := b.lastSafeValue(p, ascending)
	// A unit step meets an inclusive end exactly, so one test at the bottom does for both.
	bottomTested := mayOverflow && step != nil && step.CmpAbs(number(1)) == 0
	counter := copyOf(b.whole(b.newLocal(t)), span)
	b.set(counter.Place, p.start)
	l := b.enterLoop(p.Label)
	if bottomTested {
		b.proceedIf(b.compare(p.test(ascending), p.start, p.end, span), &l.done)
	}
	head := b.startLoop()
	if !bottomTested {
		b.proceedIf(b.compare(p.test(ascending), counter, p.end, span), &l.done)
	}
	b.pass(l, p.Body, func() {
		if binder := b.bindValue(p, counter); p.Binder != nil {
			b.assumeBetween(p, binder, ascending)
		}
	})
	switch {
	case bottomTested:
		b.proceedIf(b.compare(short, counter, p.end, span), &l.done)
	case mayOverflow:
		b.proceedIf(b.compare(onward, last, counter, span), &l.done)
	}
	b.assign(counter.Place, &mir.Binary{Operator: ast.Add, Left: counter, Right: p.step, Exact: true}, span)
	if p.isRune {
		b.when(b.compare(ast.Equal, counter, small(t, firstSurrogate), span), func() { b.set(counter.Place, small(t, afterSurrogates)) }, nil)
	}
	b.exitLoop(l, head)
}

// lastSafeValue returns the furthest value to which the step can be added, and whether a pass can have one beyond it.
func (b *builder) lastSafeValue(p *progression, ascending bool) (last mir.Operand, mayOverflow bool) {
	t := p.start.Type()
	least, limit := t.Limits()
	direction := 1
	if !ascending {
		limit, direction = least, -1
	}
	step := integerOf(p.step)
	if step == nil {
		return b.exact(ast.Subtract, constant(t, limit), p.step, p.Span), true
	}
	if p.isRune || !p.Inclusive && step.CmpAbs(number(1)) == 0 {
		return last, false
	}
	furthest := integerOf(p.end)
	if furthest == nil {
		furthest = limit
	}
	if !p.Inclusive {
		furthest = new(big.Int).Sub(furthest, number(int64(direction)))
	}
	safe := new(big.Int).Sub(limit, step)
	return constant(t, safe), furthest.Cmp(safe) == direction
}

// eitherWayLoop counts with a signed step that is known only at run time. It keeps the distance
// that is left to the last allowed value, as an unsigned number, so that a pass need not ask which way it goes.
func (b *builder) eitherWayLoop(p *progression) {
	t, span := p.start.Type(), p.Span
	unsigned := b.universe.Integer(t.Bits, false)
	counter := copyOf(b.whole(b.newLocal(t)), span)
	left, stride := copyOf(b.whole(b.newLocal(unsigned)), span), copyOf(b.whole(b.newLocal(unsigned)), span)
	distance := func(into, from, to mir.Operand) {
		b.assign(into.Place, &mir.Binary{Operator: ast.Subtract, Left: b.cast(to, unsigned), Right: b.cast(from, unsigned)}, span)
	}
	shorten := func(by mir.Operand) {
		b.assign(left.Place, &mir.Binary{Operator: ast.Subtract, Left: left, Right: by, Exact: true}, span)
	}
	l, zero := b.enterLoop(p.Label), small(t, 0)
	b.when(b.compare(ast.Greater, p.step, zero, span), func() {
		b.proceedIf(b.compare(p.test(true), p.start, p.end, span), &l.done)
		distance(left, p.start, p.end)
		b.set(stride.Place, b.cast(p.step, unsigned))
	}, func() {
		b.proceedIf(b.compare(p.test(false), p.start, p.end, span), &l.done)
		distance(left, p.end, p.start)
		distance(stride, p.step, zero)
	})
	if !p.Inclusive {
		shorten(small(unsigned, 1))
	}
	b.set(counter.Place, p.start)
	head := b.startLoop()
	b.pass(l, p.Body, func() {
		if binder := b.bindValue(p, counter); p.Binder != nil { // the branches have no code; the prover takes their hull
			b.when(b.compare(ast.Greater, p.step, zero, span),
				func() { b.assumeBetween(p, binder, true) }, func() { b.assumeBetween(p, binder, false) })
		}
	})
	b.proceedIf(b.compare(ast.GreaterEqual, left, stride, span), &l.done)
	shorten(stride)
	b.assign(counter.Place, &mir.Binary{Operator: ast.Add, Left: counter, Right: p.step, Exact: true}, span)
	b.exitLoop(l, head)
}

// floatLoop gives start + k*step for each k, so that rounding errors do not add up.
func (b *builder) floatLoop(p *progression) {
	t, span, u := p.start.Type(), p.Span, b.universe
	zero := mir.Operand{Place: mir.Place{Type: t}, Value: &typed.Value{}}
	if p.Step == nil { // only after an error
		p.step = zero
	}
	var ascending mir.Operand
	if p.step.Kind == mir.Constant {
		p.step.Place.Type = t
	} else if p.step.Type() != t {
		p.step = b.compute(t, &mir.Use{Operand: p.step}, span)
	}
	switch {
	case p.step.Kind != mir.Constant || p.step.Value.Float == 0:
		nonZero := []mir.Operand{b.compare(ast.NotEqual, p.step, zero, span)}
		b.check(mir.Check{Kind: mir.Holds, Arguments: nonZero, Span: span, Failure: failureOr(nil, typed.ReasonContract)})
		ascending = b.compare(ast.Greater, p.step, zero, span)
	case p.step.Value.Float > 0:
		ascending = small(u.Bool, 1)
	default:
		ascending = small(u.Bool, 0)
	}
	passes, value := copyOf(b.whole(b.newLocal(u.Int64)), span), copyOf(b.whole(b.newLocal(t)), span)
	b.set(passes.Place, small(u.Int64, 0))
	b.set(value.Place, p.start)
	l := b.enterLoop(p.Label)
	head := b.startLoop()
	b.when(ascending,
		func() { b.proceedIf(b.compare(p.test(true), value, p.end, span), &l.done) },
		func() { b.proceedIf(b.compare(p.test(false), value, p.end, span), &l.done) })
	b.pass(l, p.Body, func() { b.bindValue(p, value) })
	b.assign(passes.Place, &mir.Binary{Operator: ast.Add, Left: passes, Right: small(u.Int64, 1)}, span)
	offset := b.compute(t, &mir.Binary{Operator: ast.Multiply, Left: b.cast(passes, t), Right: p.step}, span)
	b.assign(value.Place, &mir.Binary{Operator: ast.Add, Left: p.start, Right: offset}, span)
	b.exitLoop(l, head)
}
