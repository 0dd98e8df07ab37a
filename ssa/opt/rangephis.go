package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

const (
	maxMergeBounds = 4  // kept for each reading of a phi, in each direction
	maxMergePreds  = 32 // nothing is learnt about the phis of a block with more
	maxRelatedPhis = 8  // of one loop, compared with each other
)

// merge is what holds for a phi's arguments on all the edges seen so far. For a loop's phi those
// are the back edges, and a bound may be the phi itself: that limits its step.
type merge struct {
	edges    int
	readings [2]mergedReading
	// The argument is the phi plus step, 1 or -1, and stops before it passes end by more than slack.
	end         ssa.Value
	step, slack int64
}

type mergedReading struct {
	interval
	bounds [2][maxMergeBounds]term // by direction; node 0 marks a free entry
}

// isDeferred reports whether a phi's argument on an edge is looked at only when its block is
// reached: it is a constant, or comes from the preheader, and so as much is known there.
func (r *rangeAnalysis) isDeferred(arg ssa.Value, from, to ssa.Block) bool {
	return r.op(arg) == ssa.OpConst || r.dominators.Parent(to) == from && len(r.succs(from)) == 1
}

// leave adds what is known on an edge to the merges of the phis that it leads to.
func (r *rangeAnalysis) leave(from, to ssa.Block) {
	isBack := r.dominators.Dominates(to, from)
	if len(r.preds(to)) > maxMergePreds || len(r.phis(to)) == 0 || isBack && r.final {
		return
	}
	index, start := slices.Index(r.preds(to), from), r.checkpoint()
	r.assumeEdge(from, to)
	for phi := range r.livePhis(to) {
		arg := r.arg(phi, index)
		if !isNarrow(r.typeOf(phi)) || r.isDeferred(arg, from, to) {
			continue
		}
		if r.mergeOf[phi] == 0 {
			r.mergeOf[phi] = int32(appendIndex(&r.merges, merge{})) + 1
		}
		m := &r.merges[r.mergeOf[phi]-1]
		r.onlyIntervals = !r.relevant[phi]
		r.link(arg)
		for s := unsigned; s <= signed; s++ {
			r.mergeReading(&m.readings[s], m.edges == 0, phi, r.term(arg, s), r.newValues(phi, arg, s, isBack))
		}
		r.onlyIntervals = false
		m.edges++
		if isBack && len(r.preds(to)) == 2 {
			r.findEnd(m, phi, arg)
		}
	}
	r.backOut(start)
}

func (r *rangeAnalysis) isDefinedBefore(v ssa.Value, block ssa.Block) bool {
	return r.blockOf(v) != block && r.dominators.Dominates(r.blockOf(v), block)
}

// newValues returns what an edge adds to the interval of a phi. A back edge that cannot raise
// the phi adds nothing at the top, and one that cannot lower it, nothing at the bottom.
func (r *rangeAnalysis) newValues(phi, arg ssa.Value, s sign, isBack bool) interval {
	next, all := r.term(arg, s), intervalOf(r.typeOf(phi), s)
	values := r.tighten(next)
	if isBack && r.provesAtMost(next, r.term(phi, s)) {
		values.high = all.low
	}
	if isBack && r.provesAtMost(r.term(phi, s), next) {
		values.low = all.high
	}
	return values
}

func (r *rangeAnalysis) mergeReading(m *mergedReading, isFirst bool, phi ssa.Value, arg term, values interval) {
	if isFirst {
		*m = mergedReading{interval: values}
	} else {
		m.interval = m.union(values)
	}
	for d := above; d <= below && !r.onlyIntervals; d++ {
		kept := m.bounds[d][:0]
		if isFirst {
			for _, bound := range r.bounds(arg, d) {
				if v := bound.node.value(); v != 0 && len(kept) < maxMergeBounds && (v == phi || r.isDefinedBefore(v, r.blockOf(phi))) {
					kept = append(kept, bound)
				}
			}
			continue
		}
		for i, bound := range m.bounds[d] {
			if bound.node != 0 {
				m.bounds[d][i] = r.loosen(bound, d, arg)
			}
		}
	}
}

// loosen moves a bound as far as it takes to hold for another term too. It gives up on a useless one.
func (r *rangeAnalysis) loosen(bound term, d direction, other term) term {
	excess := r.excess(other, d, r.terms[bound.node].plus(bound.offset))
	if excess.isNegative() == (d == below) {
		bound = bound.plus(excess)
	}
	if _, ok := bound.offset.small(); !ok {
		return term{}
	}
	return bound
}

// findEnd recognises a counter that goes on as long as it differs from a fixed value.
func (r *rangeAnalysis) findEnd(m *merge, phi, next ssa.Value) {
	x, step := r.splitSum(next)
	if x != phi || step != 1 && step != -1 {
		return
	}
	for _, c := range r.unequal[max(len(r.unequal)-8, 0):] {
		for range 2 {
			if (c.a == phi || c.a == next) && r.isDefinedBefore(c.b, r.blockOf(phi)) {
				m.end, m.step, m.slack = c.b, step, -step*bit(c.a == next)
			}
			c.a, c.b = c.b, c.a
		}
	}
}

// counter is one reading of a loop's phi, whose step lies in an interval.
type counter struct {
	self, start term
	step        [2]number // by direction
	hasStep     [2]bool
}

// enterPhis learns about the phis of block from their merges.
func (r *rangeAnalysis) enterPhis(block ssa.Block) {
	loop := r.loops.Of(block)
	isHeader := loop != nil && loop.Header == block
	var storage [2 * maxRelatedPhis]counter
	counters := storage[:0]
	for phi := range r.livePhis(block) {
		if !isNarrow(r.typeOf(phi)) {
			continue
		}
		r.introduce(phi)
		if len(r.preds(block)) > maxMergePreds || isHeader && r.first {
			continue
		}
		var m merge
		if index := r.mergeOf[phi]; index != 0 {
			m, r.merges[index-1] = r.merges[index-1], merge{}
		}
		if r.loops.Irreducible && !isHeader {
			continue // some edges are still to come
		}
		for s := unsigned; s <= signed; s++ {
			if c := r.enterReading(phi, s, &m); (c.hasStep[above] || c.hasStep[below]) && len(counters) < cap(counters) {
				counters = append(counters, c)
			}
		}
		if r.relevant[phi] {
			r.link(phi)
		} else {
			r.unify(phi)
		}
	}
	r.relateCounters(counters)
}

func (r *rangeAnalysis) enterReading(phi ssa.Value, s sign, m *merge) counter {
	block, merged := r.blockOf(phi), m.readings[s]
	c, deferred := counter{self: r.term(phi, s)}, 0
	for i, pred := range r.preds(block) {
		arg := r.arg(phi, i)
		if !r.isDeferred(arg, pred, block) {
			continue
		}
		c.start = r.term(arg, s)
		deferred++
		if m.edges+deferred == 1 {
			merged.interval = r.tighten(c.start)
		}
		merged.interval = merged.union(r.tighten(c.start))
		for d := above; d <= below; d++ {
			for j, bound := range merged.bounds[d] {
				if bound.node != 0 && bound.node.value() != phi {
					merged.bounds[d][j] = r.loosen(bound, d, c.start)
				}
			}
		}
	}
	r.confine(c.self, merged.interval)
	for d := above; d <= below; d++ {
		for _, bound := range merged.bounds[d] {
			switch {
			case bound.node == c.self.node && deferred == 1:
				c.step[d], c.hasStep[d] = bound.offset, true
			case bound.node != 0 && bound.node.value() != phi:
				r.limit(c.self, d, r.terms[bound.node].plus(bound.offset))
			}
		}
	}
	if m.end != 0 {
		r.enterEnd(&c, m, r.term(m.end, s).plus(signedNumber(m.slack)))
	}
	if c.hasStep[above] && !(number{}).less(c.step[above]) {
		r.order(c.self, c.start)
	}
	if c.hasStep[below] && !c.step[below].isNegative() {
		r.order(c.start, c.self)
	}
	return c
}

// enterEnd records that a counter that starts before its last value stays there, and so never wraps.
func (r *rangeAnalysis) enterEnd(c *counter, m *merge, last term) {
	if m.step > 0 && r.provesAtMost(c.start, last) {
		r.order(c.self, last)
	} else if m.step < 0 && r.provesAtMost(last, c.start) {
		r.order(last, c.self)
	} else {
		return
	}
	c.step, c.hasStep = [2]number{signedNumber(m.step), signedNumber(m.step)}, [2]bool{true, true}
}

// relateCounters records that a counter never gains on one whose steps are at least as long.
func (r *rangeAnalysis) relateCounters(counters []counter) {
	for _, slow := range counters {
		for _, fast := range counters {
			if slow.self.node.value() == fast.self.node.value() || !slow.hasStep[above] || !fast.hasStep[below] || fast.step[below].less(slow.step[above]) {
				continue
			}
			lead := r.maxDifference(slow.start, fast.start)
			if _, ok := lead.small(); ok {
				r.order(slow.self, fast.self.plus(lead))
			}
		}
	}
}
