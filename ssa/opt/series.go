package opt

// A series is a value that is first + k*step, modulo its width, in pass k of a loop. One that does
// not wrap on the way is a straight line, so what holds at its ends holds in between.

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

const (
	maxStep        = 1 << 20
	maxSeriesDepth = 4
)

// requirement is the truth that op(a, b) must have, or a itself if there is no op.
type requirement struct {
	comparison
	truth bool
}

// series has its values in the first and in the last pass, as they are computed before the loop.
type series struct {
	first, last ssa.Value
	step        int64
}

// prover finds the requirements under which the checks of a loop cannot fail.
type prover struct {
	*worker
	loop         *analysis.Loop
	lastPass     ssa.Value // no pass has a higher number, counting from 0
	known        map[ssa.Value]series
	requirements []requirement
}

// stepOf reports whether v is a series. One that is extended is so only if it does not wrap.
func (p *prover) stepOf(v ssa.Value, depth int) (step int64, ok bool) {
	switch op, t := unchecked(p.op(v)), p.typeOf(v); {
	case !isNarrow(t) || t == ssa.I1:
	case p.isInvariant(p.loop, v):
		ok = true
	case op == ssa.OpPhi:
		var iv induction
		iv, _, ok = p.inductionOf(p.loop, v)
		step = iv.step
	case depth == maxSeriesDepth:
	case op == ssa.OpZeroExtend, op == ssa.OpSignExtend, op == ssa.OpTruncate:
		step, ok = p.stepOf(p.arg(v, 0), depth+1)
	case op == ssa.OpAdd, op == ssa.OpSub:
		a, okA := p.stepOf(p.arg(v, 0), depth+1)
		b, okB := p.stepOf(p.arg(v, 1), depth+1)
		if step, ok = a+b, okA && okB; op == ssa.OpSub {
			step = a - b
		}
	case op == ssa.OpMul, op == ssa.OpShl:
		factor, isConstant := p.constant(p.arg(v, 1))
		if op == ssa.OpShl {
			isConstant = isConstant && uint64(factor) < uint64(t.Bits())
			factor = 1 << (factor & 63)
		}
		if isConstant && 0 < factor && factor < maxStep {
			step, ok = p.stepOf(p.arg(v, 0), depth+1)
			step *= factor
		}
	}
	return step, ok && -maxStep < step && step < maxStep
}

// gapStep returns how much a gains on b in each pass, if both are series.
func (p *prover) gapStep(c comparison) (int64, bool) {
	a, okA := p.stepOf(c.a, 0)
	b, okB := p.stepOf(c.b, 0)
	return a - b, okA && okB
}

// isCounting reports whether the two sides of a loop's test close in on each other.
func (p *prover) isCounting(test comparison) bool {
	gain, ok := p.gapStep(test)
	return ok && (test.isOrder() && gain > 0 || test.op == ssa.OpNe && gain != 0)
}

// isPredictable reports whether v is a check that prove can take.
func (p *prover) isPredictable(v ssa.Value) bool {
	if isChecked(p.op(v)) {
		_, ok := p.stepOf(v, 0)
		return ok
	}
	if p.op(v) != ssa.OpCheck {
		return false
	}
	if p.isInvariant(p.loop, p.arg(v, 0)) {
		return true
	}
	c, ok := p.comparisonOf(p.arg(v, 0), true)
	if ok = ok && c.isOrder(); ok {
		_, ok = p.gapStep(c)
	}
	return ok
}

func (p *prover) require(op ssa.Op, a, b ssa.Value, truth bool) {
	if r := (requirement{comparison{op, a, b}, truth}); !slices.Contains(p.requirements, r) {
		p.requirements = append(p.requirements, r)
	}
}

// findLastPass works out when the test should fail, and requires that it does. So nothing rests on
// the formula, which is wrong for a counter that wraps or starts beyond its limit.
func (p *prover) findLastPass(e emitter, test comparison) {
	gain, _ := p.gapStep(test)
	behind, ahead := p.inFirstPass(e, test.a), p.inFirstPass(e, test.b)
	if gain < 0 {
		behind, ahead, gain = ahead, behind, -gain
	}
	distance := e.immediate(ssa.OpAdd, e.binary(ssa.OpSub, ahead, behind), gain-bit(test.isStrict() || !test.isOrder()))
	p.lastPass, p.known = distance, map[ssa.Value]series{}
	if gain > 1 {
		p.lastPass = e.immediate(ssa.OpDivU, distance, min(gain, maxSigned(p.typeOf(distance))))
	}
	p.require(test.op, p.seriesOf(e, test.a).last, p.seriesOf(e, test.b).last, false)
}

func (p *prover) inFirstPass(e emitter, v ssa.Value) ssa.Value {
	switch {
	case p.isInvariant(p.loop, v):
		return v
	case p.op(v) == ssa.OpPhi:
		iv, _, _ := p.inductionOf(p.loop, v)
		return iv.start
	}
	args := slices.Clone(p.resolveArgs(v))
	for i, arg := range args {
		args[i] = p.inFirstPass(e, arg)
	}
	return e.emit(unchecked(p.op(v)), p.typeOf(v), args...)
}

// seriesOf takes a value that stepOf accepts.
func (p *prover) seriesOf(e emitter, v ssa.Value) series {
	if p.isInvariant(p.loop, v) {
		return series{first: v, last: v}
	}
	if s, ok := p.known[v]; ok {
		return s
	}
	op, t := unchecked(p.op(v)), p.typeOf(v)
	s := series{first: p.inFirstPass(e, v)}
	s.step, _ = p.stepOf(v, 0)
	switch op {
	case ssa.OpPhi:
		s.last = e.binary(ssa.OpAdd, s.first, e.immediate(ssa.OpMul, e.resize(p.lastPass, t, ssa.OpZeroExtend), s.step))
	case ssa.OpTruncate:
		s.last = e.emit(op, t, p.seriesOf(e, p.arg(v, 0)).last)
	case ssa.OpZeroExtend, ssa.OpSignExtend:
		s.last = e.emit(op, t, p.straight(e, p.arg(v, 0), op == ssa.OpSignExtend).last)
	default:
		s.last = e.binary(op, p.seriesOf(e, p.arg(v, 0)).last, p.seriesOf(e, p.arg(v, 1)).last)
	}
	p.known[v] = s
	return s
}

// straight requires that a series does not wrap: it travels less than a full turn, and ends on the side that it moves to.
func (p *prover) straight(e emitter, v ssa.Value, signed bool) series {
	s := p.seriesOf(e, v)
	if s.step == 0 {
		return s
	}
	low, high, stride, atMost := s.first, s.last, s.step, ssa.OpLessEqU
	if stride < 0 {
		low, high, stride = high, low, -stride
	}
	if signed {
		atMost = ssa.OpLessEqS
	}
	counter := p.typeOf(p.lastPass)
	if most := maskOf(p.typeOf(v)) / uint64(stride); most < maskOf(counter) {
		p.require(ssa.OpLessEqU, p.lastPass, p.integer(counter, int64(most)), true)
	}
	p.require(atMost, low, high, true)
	return s
}

// prove requires what makes a predictable check pass up to the last pass.
func (p *prover) prove(e emitter, check ssa.Value) {
	if op := p.op(check); isChecked(op) {
		// The exact result starts within the range, and moves as the wrapped one does.
		signed := arithmetics[op].signed
		a, b := p.straight(e, p.arg(check, 0), signed), p.straight(e, p.arg(check, 1), signed)
		p.require(op-ssa.OpAddCheckedS+ssa.OpAddOverflowsS, a.first, b.first, false)
		p.straight(e, check, signed)
		return
	}
	condition := p.arg(check, 0)
	if p.isInvariant(p.loop, condition) {
		p.require(ssa.OpInvalid, condition, 0, true)
		return
	}
	c, _ := p.comparisonOf(condition, true)
	if a, b := p.straight(e, c.a, c.isSigned()), p.straight(e, c.b, c.isSigned()); a.step > b.step {
		p.require(c.op, a.last, b.last, true)
	} else {
		p.require(c.op, a.first, b.first, true)
	}
}
