package opt

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// constraints hold what is known about integers at one point of a walk of the dominator tree.
// Each value gives two mathematical numbers, its unsigned and its signed reading. A reading is
// a node of its own, or another node plus a constant. Nodes have intervals, and are joined by
// inequalities of the form x <= y + k. Everything learnt can be undone when the walk backs out.
type constraints struct {
	*worker
	terms   []term // by reading
	nodes   []node // by reading
	edges   []inequality
	undo    []savedNode
	unequal []comparison
	found   [2][]term

	onlyIntervals bool // for now, inequalities are neither recorded nor searched
}

// reading is twice a value, plus its sign. Reading 0 is the number zero.
type reading int32

func readingOf(v ssa.Value, s sign) reading { return reading(v)<<1 | reading(s) }

func (r reading) value() ssa.Value { return ssa.Value(r >> 1) }

// term is a node plus a constant.
type term struct {
	node   reading
	offset number
}

func (t term) plus(n number) term { return term{t.node, t.offset.plus(n)} }

type direction int

const (
	above direction = iota
	below
)

type node struct {
	interval
	first  [2]int32 // by direction: the latest inequality, or 0
	linked bool     // the two readings of its value are known to be equal
}

// inequality says that the node in whose list it is lies no further in the list's direction than bound.
type inequality struct {
	bound term
	next  int32
}

type savedNode struct {
	reading reading
	node    node
}

type checkpoint struct{ undo, edges, unequal int }

// Limits of one search of the inequalities.
const (
	maxFound    = 12
	maxFollowed = 40
)

func (c *constraints) start(w *worker) {
	c.worker = w
	count := 2 * len(w.f.Instrs)
	// Readings are set when their values are visited, so stale ones need not be cleared.
	c.terms, c.nodes = slices.Grow(c.terms[:0], count)[:count], slices.Grow(c.nodes[:0], count)[:count]
	c.nodes[0] = node{}
	c.edges, c.undo, c.unequal = reset(c.edges, 1), c.undo[:0], c.unequal[:0]
}

func (c *constraints) checkpoint() checkpoint {
	return checkpoint{len(c.undo), len(c.edges), len(c.unequal)}
}

func (c *constraints) backOut(to checkpoint) {
	for i := len(c.undo) - 1; i >= to.undo; i-- {
		c.nodes[c.undo[i].reading] = c.undo[i].node
	}
	c.undo, c.edges, c.unequal = c.undo[:to.undo], c.edges[:to.edges], c.unequal[:to.unequal]
}

func (c *constraints) edit(r reading) *node {
	c.undo = append(c.undo, savedNode{r, c.nodes[r]})
	return &c.nodes[r]
}

// introduce starts a value with nothing known about it.
func (c *constraints) introduce(v ssa.Value) {
	for s := unsigned; s <= signed; s++ {
		r := readingOf(v, s)
		c.terms[r], c.nodes[r] = term{node: r}, node{interval: intervalOf(c.typeOf(v), s)}
	}
}

func (c *constraints) term(v ssa.Value, s sign) term {
	instr := &c.f.Instrs[v]
	switch {
	case instr.Op != ssa.OpConst:
		return c.terms[readingOf(v, s)]
	case s == unsigned:
		return term{offset: unsignedNumber(unsignedOf(instr.Type, instr.Aux))}
	case instr.Type == ssa.I1:
		return term{offset: signedNumber(-instr.Aux)}
	}
	return term{offset: signedNumber(instr.Aux)}
}

func (c *constraints) rangeOf(t term) interval { return c.nodes[t.node].shifted(t.offset) }

func (c *constraints) valueRange(v ssa.Value, s sign) interval { return c.rangeOf(c.term(v, s)) }

// confine narrows the interval of a term. A contradiction, possible only in dead code, is ignored.
func (c *constraints) confine(t term, i interval) {
	old := c.nodes[t.node].interval
	i = interval{greater(i.low.minus(t.offset), old.low), lesser(i.high.minus(t.offset), old.high)}
	if i != old && !i.high.less(i.low) {
		c.edit(t.node).interval = i
	}
}

// order records that a <= b.
func (c *constraints) order(a, b term) {
	if a.node == b.node {
		return
	}
	x, y := c.rangeOf(a), c.rangeOf(b)
	c.confine(a, interval{x.low, y.high})
	c.confine(b, interval{x.low, y.high})
	if a.node == 0 || b.node == 0 || c.onlyIntervals {
		return
	}
	c.addBound(a.node, above, term{b.node, b.offset.minus(a.offset)})
	c.addBound(b.node, below, term{a.node, a.offset.minus(b.offset)})
}

func (c *constraints) addBound(r reading, d direction, bound term) {
	n := c.edit(r)
	c.edges = append(c.edges, inequality{bound, n.first[d]})
	n.first[d] = int32(len(c.edges) - 1)
}

// limit records that a lies no further in a direction than bound.
func (c *constraints) limit(a term, d direction, bound term) {
	if d == above {
		c.order(a, bound)
	} else {
		c.order(bound, a)
	}
}

// nonNegativeSign returns a sign in which v is known to read the same as in the other.
func (c *constraints) nonNegativeSign(v ssa.Value) (sign, bool) {
	if !c.valueRange(v, signed).low.isNegative() {
		return signed, true
	}
	return unsigned, c.valueRange(v, unsigned).high.low <= uint64(maxSigned(c.typeOf(v)))
}

// link records that the two readings of v are equal, if that has become known.
func (c *constraints) link(v ssa.Value) {
	a, b := c.term(v, unsigned), c.term(v, signed)
	if a.node == b.node || c.nodes[readingOf(v, unsigned)].linked {
		return
	}
	if _, equal := c.nonNegativeSign(v); equal {
		c.edit(readingOf(v, unsigned)).linked = !c.onlyIntervals
		c.order(a, b)
		c.order(b, a)
	}
}

// bounds returns t, and terms that it lies no further than. The result lasts until the next search in that direction.
func (c *constraints) bounds(t term, d direction) []term {
	found, followed := append(c.found[d][:0], t), 0
	for i := 0; i < len(found) && !c.onlyIntervals; i++ {
		for e := c.nodes[found[i].node].first[d]; e != 0 && followed < maxFollowed; e = c.edges[e].next {
			followed++
			bound := c.edges[e].bound.plus(found[i].offset)
			at := slices.IndexFunc(found, func(known term) bool { return known.node == bound.node })
			if at < 0 && len(found) < maxFound {
				found = append(found, bound)
			} else if at > 0 && bound.offset.less(found[at].offset) == (d == above) {
				found[at] = bound
			}
		}
	}
	c.found[d] = found
	return found
}

// tighten returns the interval of a term, narrowed by those of its bounds.
func (c *constraints) tighten(t term) interval {
	own := c.rangeOf(t)
	if c.onlyIntervals || t.node == 0 {
		return own
	}
	i := own
	for _, bound := range c.bounds(t, above)[1:] {
		i.high = lesser(i.high, c.rangeOf(bound).high)
	}
	for _, bound := range c.bounds(t, below)[1:] {
		i.low = greater(i.low, c.rangeOf(bound).low)
	}
	if i.high.less(i.low) {
		return own
	}
	return i
}

// maxDifference returns a number that a - b cannot exceed.
func (c *constraints) maxDifference(a, b term) number {
	if a.node == b.node {
		return a.offset.minus(b.offset)
	}
	uppers, lowers := c.bounds(a, above), c.bounds(b, below)
	high, low := c.rangeOf(a).high, c.rangeOf(b).low
	for _, upper := range uppers[1:] {
		high = lesser(high, c.rangeOf(upper).high)
	}
	for _, lower := range lowers[1:] {
		low = greater(low, c.rangeOf(lower).low)
	}
	best := high.minus(low)
	for _, upper := range uppers {
		for _, lower := range lowers {
			if upper.node == lower.node {
				best = lesser(best, upper.offset.minus(lower.offset))
			}
		}
	}
	return best
}

// excess returns how far beyond bound a may lie in a direction; below, that is a negative number.
func (c *constraints) excess(a term, d direction, bound term) number {
	if d == above {
		return c.maxDifference(a, bound)
	}
	return c.maxDifference(bound, a).negated()
}

func (c *constraints) provesLess(a, b term) bool { return c.maxDifference(a, b).isNegative() }

func (c *constraints) provesAtMost(a, b term) bool { return c.provesLess(a, b.plus(signedNumber(1))) }

// assume records that a condition has the given truth.
func (c *constraints) assume(condition ssa.Value, truth bool, depth int) {
	n := signedNumber(bit(truth))
	c.confine(c.term(condition, unsigned), interval{n, n})
	switch op := c.op(condition); {
	case depth == 0:
	case op == ssa.OpNot:
		c.assume(c.arg(condition, 0), !truth, depth-1)
	case op == ssa.OpAnd && truth, op == ssa.OpOr && !truth:
		c.assume(c.arg(condition, 0), truth, depth-1)
		c.assume(c.arg(condition, 1), truth, depth-1)
	default:
		if holds, ok := c.comparisonOf(condition, truth); ok && isNarrow(c.typeOf(holds.a)) {
			c.assumeComparison(holds)
		}
	}
}

func (c *constraints) assumeComparison(holds comparison) {
	one := signedNumber(1)
	for s := unsigned; s <= signed; s++ {
		a, b := c.term(holds.a, s), c.term(holds.b, s)
		switch {
		case holds.op == ssa.OpEq:
			c.order(a, b)
			c.order(b, a)
		case holds.op == ssa.OpNe && c.provesAtMost(a, b):
			c.order(a.plus(one), b)
		case holds.op == ssa.OpNe && c.provesAtMost(b, a):
			c.order(b.plus(one), a)
		case holds.isOrder() && s == signOf(holds.isSigned()):
			c.order(a.plus(signedNumber(bit(holds.isStrict()))), b)
		}
	}
	if holds.op == ssa.OpNe {
		c.unequal = append(c.unequal, holds)
	}
	c.link(holds.a)
	c.link(holds.b)
}

// decide returns the truth of a condition, if that follows from what is known.
func (c *constraints) decide(condition ssa.Value) (truth, known bool) {
	if i := c.valueRange(condition, unsigned); i.low == i.high {
		return i.low.low == 1, true
	}
	op := c.op(condition)
	if isOverflowTest(op) && isNarrow(c.typeOf(c.arg(condition, 0))) {
		a, b := c.operands(condition)
		return false, c.cannotOverflow(arithmetics[op], a, b)
	}
	test, ok := c.comparisonOf(condition, true)
	if !ok || !isNarrow(c.typeOf(test.a)) {
		return false, false
	}
	c.link(test.a)
	c.link(test.b)
	if test.isOrder() {
		s := signOf(test.isSigned())
		a, b := c.term(test.a, s).plus(signedNumber(bit(test.isStrict()))), c.term(test.b, s)
		if c.provesAtMost(a, b) {
			return true, true
		}
		return false, c.provesLess(b, a)
	}
	for s := unsigned; s <= signed; s++ {
		a, b := c.term(test.a, s), c.term(test.b, s)
		up, down := c.maxDifference(a, b), c.maxDifference(b, a)
		if differ := up.isNegative() || down.isNegative(); differ || up == (number{}) && down == (number{}) {
			return differ == (op == ssa.OpNe), true
		}
	}
	return false, false
}

// exactResults returns the interval of an operation's results, as if it could not wrap.
func (c *constraints) exactResults(op ssa.Op, a, b term) interval {
	if op == ssa.OpSub && !c.onlyIntervals {
		return interval{c.maxDifference(b, a).negated(), c.maxDifference(a, b)}
	}
	return combine(op, c.tighten(a), c.tighten(b))
}

func (c *constraints) cannotOverflow(kind arithmetic, a, b ssa.Value) bool {
	s := signOf(kind.signed)
	return c.exactResults(kind.wrapping, c.term(a, s), c.term(b, s)).within(intervalOf(c.typeOf(a), s))
}
