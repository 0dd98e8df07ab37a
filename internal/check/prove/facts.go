package prove

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
)

// A value numbers something that the body computes; 0 is none. As a number, the value of a slice
// or of text is its length, and that of a reference is the value of what it refers to.
type value int32

// An order is the set of ways in which one number may compare with another.
type order uint8

const (
	below order = 1 << iota
	equal
	above

	unordered = below | equal | above
)

// orderOf returns when a comparison holds, or 0 for any other operator.
func orderOf(operator ast.Operator) order {
	switch operator {
	case ast.Less:
		return below
	case ast.LessEqual:
		return below | equal
	case ast.Equal:
		return equal
	case ast.NotEqual:
		return below | above
	case ast.GreaterEqual:
		return above | equal
	case ast.Greater:
		return above
	default:
		return 0
	}
}

func (o order) reversed() order { return o&equal | o&below<<2 | o&above>>2 }

type relation struct {
	other value
	order order
}

// mostRelations is how many one value keeps. Each is kept on both sides, and either will do.
const mostRelations = 24

// A fact is what is known about a value. It is never changed once it is in a state.
type fact struct {
	interval
	nonZero   bool
	relations []relation
}

func (f *fact) mayBeZero() bool { return !f.nonZero && f.has(zero) }

func (f *fact) orderWith(other value) order {
	for _, r := range f.relations {
		if r.other == other {
			return r.order
		}
	}
	return unordered
}

func (f *fact) relate(r relation) {
	known := f.orderWith(r.other)
	r.order &= known
	if r.order == known {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(f.relations), func(old relation) bool { return old.other == r.other })
	f.relations = append(kept[max(0, len(kept)+1-mostRelations):], r)
}

// A definition is what holds for a value wherever it exists.
type definition struct {
	fact *fact
	// A bool with a test is true just when left compares with right in that way.
	test        order
	left, right value
	// arrivals are set for a bool that depends on which way control came.
	arrivals *[2]arrival
}

// An arrival is one way into a join: the value that came by it, and what was known there.
type arrival struct {
	value value
	known *table[*fact]
}

// A state is what is known at one point.
type state struct {
	locals *table[value]
	known  *table[*fact] // where it goes beyond the definition
}

func (a *analysis) define(d definition) value {
	a.values = append(a.values, d)
	return value(len(a.values) - 1)
}

func (a *analysis) number(i interval) value { return a.define(definition{fact: &fact{interval: i}}) }

func (a *analysis) factIn(known *table[*fact], v value) *fact {
	if f := known.get(int32(v)); f != nil {
		return f
	}
	return a.values[v].fact
}

func (a *analysis) fact(v value) *fact { return a.factIn(a.known, v) }

// compare returns the ways in which x may compare with y.
func (a *analysis) compare(x, y value) order {
	if x == y {
		return equal
	}
	f, g := a.fact(x), a.fact(y)
	possible := f.orderWith(y) & g.orderWith(x).reversed()
	if f.low.Cmp(g.high) >= 0 {
		possible &^= below
	}
	if f.high.Cmp(g.low) <= 0 {
		possible &^= above
	}
	if common := f.meet(g.interval); common.isEmpty() || (f.nonZero || g.nonZero) && common.isPoint() && common.low.Sign() == 0 {
		possible &^= equal
	}
	return possible
}

// The methods below add to the current state. They return false if that contradicts it.

func (a *analysis) learn(v value, f fact) bool {
	if f.nonZero {
		f.interval = f.without(zero)
	}
	if f.isEmpty() {
		return false
	}
	a.known = a.known.with(int32(v), &f)
	return true
}

func (a *analysis) narrow(v value, limits interval) bool {
	f := *a.fact(v)
	if f.within(limits) {
		return true
	}
	f.interval = f.meet(limits)
	return a.learn(v, f)
}

// deepestCondition bounds how many bools in a row are looked through.
const deepestCondition = 16

// assume adds that x compares with y in one of the given ways.
func (a *analysis) assume(x value, wanted order, y value, depth int) bool {
	possible := a.compare(x, y)
	wanted &= possible
	if wanted == 0 || wanted == possible {
		return wanted != 0
	}
	f, g := a.fact(x), a.fact(y)
	return a.constrain(x, relation{y, wanted}, g, depth) && a.constrain(y, relation{x, wanted.reversed()}, f, depth)
}

// constrain adds one side of a relation.
func (a *analysis) constrain(v value, r relation, other *fact, depth int) bool {
	f := *a.fact(v)
	if f.isPoint() {
		return true
	}
	limits := other.interval
	if r.order&equal == 0 {
		limits = interval{add(other.low, one), subtract(other.high, one)}
	}
	if r.order&below == 0 {
		f.low = greater(f.low, limits.low)
	}
	if r.order&above == 0 {
		f.high = lesser(f.high, limits.high)
	}
	if !other.isPoint() {
		f.relate(r)
	} else if r.order&equal == 0 {
		f.interval, f.nonZero = f.without(other.low), f.nonZero || other.low.Sign() == 0
	}
	if !a.learn(v, f) {
		return false
	}
	return !f.isPoint() || depth >= deepestCondition || a.explain(v, f.low.Sign() != 0, depth+1)
}

func (a *analysis) assumeTruth(v value, truth bool, depth int) bool {
	if truth {
		return a.assume(v, above, a.zero, depth)
	}
	return a.assume(v, equal, a.zero, depth)
}

// explain adds what must be so for a bool to have come out as it did.
func (a *analysis) explain(v value, truth bool, depth int) bool {
	d := a.values[v]
	switch {
	case d.test != 0 && truth:
		return a.assume(d.left, d.test, d.right, depth)
	case d.test != 0:
		return a.assume(d.left, unordered&^d.test, d.right, depth)
	case d.arrivals == nil:
		return true
	}
	wanted := zero
	if truth {
		wanted = one
	}
	for i, excluded := range d.arrivals {
		if taken := d.arrivals[1-i]; !a.factIn(excluded.known, excluded.value).has(wanted) {
			return a.recall(taken.known) && a.assumeTruth(taken.value, truth, depth)
		}
	}
	return true
}

// recall adds what was known at a point that control has passed.
func (a *analysis) recall(known *table[*fact]) bool {
	consistent := true
	known.beyond(a.known, 0, &a.work, func(key int32, then *fact) {
		f := *a.fact(value(key))
		f.interval, f.nonZero = f.meet(then.interval), f.nonZero || then.nonZero
		for _, r := range then.relations {
			f.relate(r)
		}
		consistent = a.learn(value(key), f) && consistent
	})
	return consistent
}

// factCost is the work of making a fact, in visits to the nodes of a table.
const factCost = 16

// join returns what holds whichever of two states control comes from.
func (a *analysis) join(x, y state) state {
	var pairs [][2]value
	merged := map[[2]value]value{}
	locals := x.locals.intersect(y.locals, &a.work, func(v, w value) value {
		pair := [2]value{v, w}
		if merged[pair] == 0 {
			merged[pair], pairs = a.define(definition{}), append(pairs, pair)
		}
		return merged[pair]
	})
	either := func(f, g *fact) *fact {
		a.work.spend(factCost + len(f.relations)*len(g.relations)/factCost)
		return eitherFact(f, g, merged)
	}
	for _, pair := range pairs {
		d := &a.values[merged[pair]]
		d.fact = either(a.factIn(x.known, pair[0]), a.factIn(y.known, pair[1]))
		if d.fact.within(interval{zero, one}) {
			d.arrivals = &[2]arrival{{pair[0], x.known}, {pair[1], y.known}}
		}
	}
	return state{locals, x.known.intersect(y.known, &a.work, either)}
}

func eitherFact(f, g *fact, merged map[[2]value]value) *fact {
	result := &fact{interval: f.hull(g.interval), nonZero: !f.mayBeZero() && !g.mayBeZero()}
	for _, r := range f.relations {
		for _, s := range g.relations {
			other := r.other
			if s.other != other {
				other = merged[[2]value{r.other, s.other}]
			}
			if other != 0 {
				result.relate(relation{other, r.order | s.order})
			}
		}
	}
	return result
}
