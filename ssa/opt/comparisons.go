package opt

import "github.com/secc-lang/secc/ssa"

// opposite returns the comparison that is true just when op is false, and whether it takes
// its arguments the other way round. It gives OpInvalid if there is none.
func opposite(op ssa.Op) (inverse ssa.Op, swap bool) {
	switch op {
	case ssa.OpEq:
		return ssa.OpNe, false
	case ssa.OpNe:
		return ssa.OpEq, false
	case ssa.OpFloatEq:
		return ssa.OpFloatNe, false
	case ssa.OpFloatNe:
		return ssa.OpFloatEq, false
	case ssa.OpLessS:
		return ssa.OpLessEqS, true
	case ssa.OpLessEqS:
		return ssa.OpLessS, true
	case ssa.OpLessU:
		return ssa.OpLessEqU, true
	case ssa.OpLessEqU:
		return ssa.OpLessU, true
	}
	return ssa.OpInvalid, false
}

// comparison is a comparison of integers or pointers.
type comparison struct {
	op   ssa.Op
	a, b ssa.Value
}

func (c comparison) isOrder() bool  { return c.op >= ssa.OpLessS && c.op <= ssa.OpLessEqU }
func (c comparison) isSigned() bool { return c.op == ssa.OpLessS || c.op == ssa.OpLessEqS }
func (c comparison) isStrict() bool { return c.op == ssa.OpLessS || c.op == ssa.OpLessU }

// comparisonOf returns what holds if a condition has the given truth.
func (w *worker) comparisonOf(condition ssa.Value, truth bool) (comparison, bool) {
	c := comparison{op: w.op(condition)}
	if c.op < ssa.OpEq || c.op > ssa.OpLessEqU {
		return c, false
	}
	c.a, c.b = w.operands(condition)
	if !truth {
		var swap bool
		c.op, swap = opposite(c.op)
		if swap {
			c.a, c.b = c.b, c.a
		}
	}
	return c, true
}

func (s *simplifier) comparisonRules(v, a, b ssa.Value) ssa.Value {
	c := comparison{s.op(v), a, b}
	switch t := s.typeOf(a); {
	case a == b:
		return s.boolean(c.op != ssa.OpNe && !c.isStrict())
	case t == ssa.Ptr:
		if !c.isOrder() && s.isConstant(b, 0) && (s.op(a) == ssa.OpSlotAddress || s.dataAt(a) != nil) {
			return s.boolean(c.op == ssa.OpNe)
		}
	case isWide(t):
	case c.isOrder():
		return s.orderRules(v, c)
	case s.op(b) == ssa.OpConst:
		return s.equalityRules(v, a, s.f.Instrs[b].Aux)
	}
	return 0
}

func (s *simplifier) orderRules(v ssa.Value, c comparison) ssa.Value {
	t := s.typeOf(c.a)
	least, greatest, strict := int64(0), int64(-1), ssa.OpLessU
	if c.isSigned() {
		least, greatest, strict = minSigned(t), maxSigned(t), ssa.OpLessS
	}
	left, leftKnown := s.constant(c.a)
	right, rightKnown := s.constant(c.b)
	switch {
	case !c.isStrict() && (leftKnown && left == least || rightKnown && right == greatest):
		return s.boolean(true)
	case !c.isStrict() && rightKnown:
		return s.becomeImmediate(v, strict, c.a, right+1)
	case !c.isStrict() && leftKnown:
		return s.become(v, strict, s.integer(t, left-1), c.b)
	case !c.isStrict():
		return 0
	case leftKnown && left == greatest || rightKnown && right == least:
		return s.boolean(false)
	case c.isSigned():
		return 0
	case leftKnown && left == 0:
		return s.become(v, ssa.OpNe, c.b, c.a)
	case rightKnown && right == 1:
		return s.becomeImmediate(v, ssa.OpEq, c.a, 0)
	case rightKnown && ^s.zerosOf(c.a) < unsignedOf(t, right):
		return s.boolean(true)
	}
	return 0
}

// equalityRules simplify the test of whether a is, or is not, n.
func (s *simplifier) equalityRules(v, a ssa.Value, n int64) ssa.Value {
	op, t := s.op(v), s.typeOf(a)
	// whenEqual gives the result, from the condition under which a is n.
	whenEqual := func(condition ssa.Value, truth bool) ssa.Value {
		if truth == (op == ssa.OpEq) {
			return condition
		}
		return s.become(v, ssa.OpNot, condition)
	}
	if unsignedOf(t, n)&s.zerosOf(a) != 0 {
		return s.boolean(op == ssa.OpNe)
	}
	if t == ssa.I1 {
		return whenEqual(a, n == 1)
	}
	switch s.op(a) {
	case ssa.OpZeroExtend:
		if x := s.arg(a, 0); s.op(x) != ssa.OpLoad && unsignedOf(t, n) <= maskOf(s.typeOf(x)) { // a load extends for nothing
			return s.becomeImmediate(v, op, x, n)
		}
	case ssa.OpSub, ssa.OpXor:
		if n == 0 {
			return s.become(v, op, s.arg(a, 0), s.arg(a, 1))
		}
	case ssa.OpSelect:
		first, firstKnown := s.constant(s.arg(a, 1))
		second, secondKnown := s.constant(s.arg(a, 2))
		if !firstKnown || !secondKnown {
			return 0
		} else if first != n && second != n {
			return s.boolean(op == ssa.OpNe)
		} else if first != second {
			return whenEqual(s.arg(a, 0), first == n)
		}
	}
	return 0
}
