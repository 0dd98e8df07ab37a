package opt

import (
	"math/bits"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// rangeAnalysis walks the dominator tree and learns about integers from their definitions, and
// from the branches and checks that have been passed. It removes the checks and settles the
// conditions that follow, and records the extents of memory accesses for alias analysis.
//
// A function with loops is walked more than once. The first walk assumes nothing about the phis
// of a loop, so what it finds on the back edges is true, and the next starts from that.
type rangeAnalysis struct {
	constraints
	scopes   []checkpoint // by depth in the dominator tree
	relevant []bool       // by value
	merges   []merge
	mergeOf  []int32 // by phi: one more than its index into merges
	first    bool    // nothing is known yet about back edges
	final    bool    // this is the walk that changes the function
	changed  bool
}

const conditionDepth = 3

func analyzeRanges(w *worker) bool {
	if !w.contains(func(op ssa.Op) bool { return op == ssa.OpBranch || op.HasReason() }) {
		return false
	}
	r := &w.ranges
	loops := w.needPreheaders()
	r.start(w)
	r.markRelevant()
	r.merges, r.mergeOf, r.changed = r.merges[:0], reset(r.mergeOf, len(w.f.Instrs)), false
	w.pointers.extents = reset(w.pointers.extents, len(w.f.Instrs))
	walks := 1
	for i := range loops.All {
		walks = max(walks, r.walksFor(&loops.All[i]))
	}
	for i := range walks {
		r.first, r.final = i == 0, i == walks-1
		r.walk()
	}
	return r.changed
}

// walksFor allows a third walk where the second has more to learn on a back edge: that a counter
// tested at the bottom does not wrap, or the interval of a phi that another one copies.
func (r *rangeAnalysis) walksFor(loop *analysis.Loop) int {
	latch := r.latchOf(loop)
	if latch == analysis.NoBlock {
		return 2
	}
	for _, phi := range r.phis(loop.Header) {
		if r.relevant[phi] && (r.exits(loop, latch) || r.op(r.arg(phi, analysis.PredIndex(r.f, latch, loop.Header))) == ssa.OpPhi) {
			return 3
		}
	}
	return 2
}

func (r *rangeAnalysis) walk() {
	r.scopes = r.scopes[:0]
	for _, block := range r.dominators.Preorder {
		if depth := r.dominators.Depth(block); depth < len(r.scopes) {
			r.backOut(r.scopes[depth])
			r.scopes = r.scopes[:depth]
		}
		r.scopes = append(r.scopes, r.checkpoint())
		if preds := r.preds(block); len(preds) == 1 {
			r.assumeEdge(preds[0], block)
		}
		r.enterPhis(block)
		if r.final {
			r.rebuild(block, r.visit)
		} else {
			for _, v := range r.f.Blocks[block].Instrs {
				r.visit(emitter{}, v)
			}
		}
		for _, succ := range r.succs(block) {
			r.leave(block, succ)
		}
	}
	r.backOut(r.scopes[0])
}

func (r *rangeAnalysis) assumeEdge(from, to ssa.Block) {
	last, isFirst := r.f.Terminator(from), r.succs(from)[0] == to
	switch r.op(last) {
	case ssa.OpBranch:
		r.assume(r.arg(last, 0), isFirst, conditionDepth)
	case ssa.OpSwitch:
		v, cases := r.arg(last, 0), r.f.Switches[r.f.Instrs[last].Aux]
		if t := r.typeOf(v); isFirst || !isNarrow(t) || t == ssa.I1 || len(cases) > 64 {
			return
		}
		values := interval{signedNumber(maxSigned(ssa.I64)), signedNumber(minSigned(ssa.I64))}
		for _, c := range cases {
			if r.succs(from)[c.Successor] == to {
				values = values.union(interval{signedNumber(c.Value), signedNumber(c.Value)})
			}
		}
		r.confine(r.term(v, signed), values)
		r.link(v)
	}
}

func (r *rangeAnalysis) visit(e emitter, v ssa.Value) {
	op, t := r.op(v), r.typeOf(v)
	if op == ssa.OpPhi || op == ssa.OpConst {
		return
	}
	if r.final {
		r.settleConditions(v)
	}
	switch {
	case op == ssa.OpCheck:
		r.assume(r.arg(v, 0), true, conditionDepth)
	case (op == ssa.OpLoad || op == ssa.OpStore) && r.final:
		r.recordExtent(v)
	}
	if !isNarrow(t) {
		return
	}
	r.introduce(v)
	if len(r.f.Args(v)) == 0 || t == ssa.I1 || !op.IsPure() && !isChecked(op) || !isNarrow(r.typeOf(r.arg(v, 0))) {
		return
	}
	r.onlyIntervals = !r.relevant[v]
	cannotFail := r.derive(v)
	r.onlyIntervals = false
	r.unify(v)
	if r.final {
		r.improve(e, v, cannotFail)
	}
}

// settleConditions replaces the arguments of v that are known to be true, or false.
func (r *rangeAnalysis) settleConditions(v ssa.Value) {
	for i := range r.f.Args(v) {
		arg := r.arg(v, i)
		if t := r.typeOf(arg); r.op(arg) == ssa.OpConst {
			continue
		} else if t == ssa.I1 {
			if truth, known := r.decide(arg); known {
				r.f.Args(v)[i], r.changed = r.boolean(truth), true
			}
		} else if r.op(v) == ssa.OpSwitch && isNarrow(t) {
			if values := r.valueRange(arg, unsigned); values.low == values.high {
				r.f.Args(v)[i], r.changed = r.integer(t, int64(values.low.low)), true
			}
		}
	}
}

// unify makes one node serve for both readings of a new value that is not negative.
func (r *rangeAnalysis) unify(v ssa.Value) {
	s, equal := r.nonNegativeSign(v)
	if !equal {
		return
	}
	other := readingOf(v, 1-s)
	if n := &r.nodes[other]; r.terms[other].node != other || n.first != [2]int32{} {
		r.link(v)
		return
	}
	r.confine(r.term(v, s), r.nodes[other].interval)
	r.terms[other] = r.term(v, s)
}

// derive learns about a new value from its operation. For checked arithmetic, it reports whether that cannot fail.
func (r *rangeAnalysis) derive(v ssa.Value) bool {
	op, t := r.op(v), r.typeOf(v)
	a, b := r.arg(v, 0), r.arg(v, len(r.f.Args(v))-1)
	result := r.term(v, unsigned)
	x, y := r.term(a, unsigned), r.term(b, unsigned)
	count, isCount := r.constant(b)
	isCount = isCount && uint64(count) < uint64(t.Bits())
	switch unchecked(op) {
	case ssa.OpAdd, ssa.OpSub, ssa.OpMul:
		return r.deriveArithmetic(v, a, b)
	case ssa.OpShl:
		for s := unsigned; s <= signed && isCount; s++ {
			r.deriveExact(v, s, ssa.OpMul, r.term(a, s), term{offset: unsignedNumber(1 << count)}, false)
		}
	case ssa.OpShrU, ssa.OpShrS:
		if s := signOf(op == ssa.OpShrS); isCount {
			i := r.tighten(r.term(a, s))
			r.confine(r.term(v, s), interval{i.low.shiftedRight(uint64(count)), i.high.shiftedRight(uint64(count))})
			r.deriveSmaller(r.term(v, s), r.term(a, s), count > 0)
		}
	case ssa.OpDivU, ssa.OpDivS, ssa.OpRemU, ssa.OpRemS:
		r.deriveDivision(v, a, b)
	case ssa.OpAnd:
		r.order(result, x)
		r.order(result, y)
	case ssa.OpOr, ssa.OpXor:
		r.confine(result, upTo(^zerosAbove(r.rangeOf(x).high.low|r.rangeOf(y).high.low)))
	case ssa.OpLeadingZeros, ssa.OpTrailingZeros, ssa.OpCountOnes:
		r.confine(result, upTo(uint64(t.Bits())))
	case ssa.OpZeroExtend:
		r.terms[readingOf(v, unsigned)], r.terms[readingOf(v, signed)] = x, x
	case ssa.OpSignExtend:
		r.terms[readingOf(v, signed)] = r.term(a, signed)
	case ssa.OpTruncate:
		r.deriveTruncation(v, a)
	case ssa.OpSelect:
		for s := unsigned; s <= signed; s++ {
			r.confine(r.term(v, s), r.valueRange(r.arg(v, 1), s).union(r.valueRange(b, s)))
		}
	}
	return false
}

// deriveSmaller records that a quotient is no more than its dividend, if that is not negative.
func (r *rangeAnalysis) deriveSmaller(quotient, dividend term, strictly bool) {
	if low := r.rangeOf(dividend).low; !low.isNegative() {
		r.order(quotient.plus(signedNumber(bit(strictly && low != number{}))), dividend)
	}
}

func (r *rangeAnalysis) deriveTruncation(v, a ssa.Value) {
	for s := unsigned; s <= signed; s++ {
		for from := unsigned; from <= signed; from++ {
			source := r.term(a, from)
			if i := r.tighten(source); i.within(intervalOf(r.typeOf(v), s)) {
				r.confine(source, i)
				r.terms[readingOf(v, s)] = source
				break
			}
		}
	}
}

func (r *rangeAnalysis) deriveDivision(v, a, b ssa.Value) {
	op := r.op(v)
	s := signOf(op == ssa.OpDivS || op == ssa.OpRemS)
	result, x, y := r.term(v, s), r.term(a, s), r.term(b, s)
	dividend, divisor := r.tighten(x), r.rangeOf(y)
	if divisor.low.isNegative() || divisor.high == (number{}) {
		return
	}
	if op == ssa.OpRemU || op == ssa.OpRemS {
		r.confine(result, interval{signedNumber(1).minus(divisor.high), divisor.high})
		r.order(result.plus(signedNumber(1)), y)
		if !dividend.low.isNegative() {
			r.confine(result, interval{high: dividend.high})
		}
		return
	}
	least := max(divisor.low.low, 1)
	quotients := interval{unsignedNumber(dividend.low.magnitude() / least).negated(), unsignedNumber(dividend.high.magnitude() / least)}
	if !dividend.low.isNegative() {
		quotients.low = unsignedNumber(dividend.low.low / divisor.high.low)
	}
	r.confine(result, quotients)
	r.deriveSmaller(result, x, least > 1)
}

func (r *rangeAnalysis) deriveArithmetic(v, a, b ssa.Value) (cannotFail bool) {
	op := r.op(v)
	r.link(a)
	r.link(b)
	for s := unsigned; s <= signed; s++ {
		isPromised, y := isChecked(op) && signOf(arithmetics[op].signed) == s, r.term(b, s)
		if n, ok := r.constant(b); ok && op == ssa.OpAdd {
			y = term{offset: signedNumber(n)} // x - 1 is written x + -1
		}
		fits := r.deriveExact(v, s, unchecked(op), r.term(a, s), y, isPromised)
		cannotFail = cannotFail || fits && isPromised
	}
	return cannotFail
}

// deriveExact relates v to its operands if the operation is checked or cannot wrap, and reports the latter.
func (r *rangeAnalysis) deriveExact(v ssa.Value, s sign, op ssa.Op, a, b term, isChecked bool) (fits bool) {
	results, all := r.exactResults(op, a, b), intervalOf(r.typeOf(v), s)
	fits = results.within(all)
	if !fits && !isChecked {
		if op == ssa.OpAdd && s == unsigned && b.node == 0 && !b.offset.isNegative() {
			r.order(r.term(v, s), a.plus(b.offset)) // wrapping only makes it smaller
		}
		return false
	}
	if op == ssa.OpAdd && a.node == 0 {
		a, b = b, a
	}
	result, x, y := r.term(v, s), r.rangeOf(a), r.rangeOf(b)
	if op == ssa.OpSub {
		y = interval{y.high.negated(), y.low.negated()}
	}
	switch {
	case op == ssa.OpMul:
		if !x.low.isNegative() && ((number{}).less(y.low) || a == b) {
			r.order(a, result)
		}
	case b.node == 0:
		// Only if the check can pass, so that no reading ever lies outside its type.
		if sum := a.plus(y.low); !all.high.less(r.rangeOf(sum).low) && !r.rangeOf(sum).high.less(all.low) {
			r.terms[readingOf(v, s)], result = sum, sum
			r.confine(result, all)
		}
	default:
		r.relateSum(result, a, y)
		if op == ssa.OpAdd {
			r.relateSum(result, b, x)
		} else if s == unsigned && !fits {
			r.order(b, a)
		}
	}
	r.confine(result, results)
	return fits
}

// relateSum records how far a sum can be from one operand, given the interval of the other.
func (r *rangeAnalysis) relateSum(sum, operand term, other interval) {
	if _, ok := other.low.small(); ok {
		r.order(operand.plus(other.low), sum)
	}
	if _, ok := other.high.small(); ok {
		r.order(sum, operand.plus(other.high))
	}
}

// improve replaces v by something cheaper that is the same for the values it can meet.
func (r *rangeAnalysis) improve(e emitter, v ssa.Value, cannotFail bool) {
	op, t := r.op(v), r.typeOf(v)
	a, b := r.arg(v, 0), r.arg(v, len(r.f.Args(v))-1)
	isNonNegative := func(v ssa.Value) bool { _, ok := r.nonNegativeSign(v); return ok }
	switch values := r.valueRange(v, unsigned); {
	case cannotFail:
		r.rewrite(v, unchecked(op), a, b)
	case isChecked(op):
		return
	case values.low == values.high:
		r.replace(v, r.integer(t, int64(values.low.low)))
	case op != unsignedTwin(op) && isNonNegative(a) && isNonNegative(b):
		r.f.Instrs[v].Op = unsignedTwin(op)
	case op == ssa.OpRemU && r.provesLess(r.term(a, unsigned), r.term(b, unsigned)), op == ssa.OpAnd && r.masksNothing(a, b):
		r.replace(v, a)
	case (op == ssa.OpDivU || op == ssa.OpRemU) && t == ssa.I64 && (r.op(b) != ssa.OpConst || t != r.word) &&
		r.valueRange(a, unsigned).union(r.valueRange(b, unsigned)).within(intervalOf(ssa.I32, unsigned)):
		r.rewrite(v, ssa.OpZeroExtend, e.binary(op, e.emit(ssa.OpTruncate, ssa.I32, a), e.emit(ssa.OpTruncate, ssa.I32, b)))
	default:
		return
	}
	r.changed = true
}

func (r *rangeAnalysis) masksNothing(a, b ssa.Value) bool {
	mask, ok := r.constant(b)
	return ok && bits.Len64(r.valueRange(a, unsigned).high.low) <= bits.TrailingZeros64(^uint64(mask))
}

func (r *rangeAnalysis) recordExtent(v ssa.Value) {
	pointer, aux := r.arg(v, 0), signedNumber(r.f.Instrs[v].Aux)
	offsets := interval{aux, aux}
	for steps := 0; steps < 8 && r.op(pointer) == ssa.OpPtrAdd; steps++ {
		offsets = combine(ssa.OpAdd, offsets, r.valueRange(r.arg(pointer, 1), signed))
		pointer = r.arg(pointer, 0)
	}
	low, lowIsSmall := offsets.low.small()
	if high, highIsSmall := offsets.high.small(); lowIsSmall && highIsSmall {
		r.pointers.extents[v] = extent{pointer, low, high}
	}
}
