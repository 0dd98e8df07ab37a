package legalize

import "github.com/secc-lang/secc/ssa"

// Splitting makes many halves that are constants, most of all zero, and no optimiser runs after it.
// So the simplest identities are applied as instructions are made. Each function here returns 0 if
// it finds nothing.

// fold expects a constant argument of a commutative operation to be y.
func (l *legalizer) fold(op ssa.Op, x, y ssa.Value) ssa.Value {
	t, isShift := l.typeOf(x), op >= ssa.OpShl && op <= ssa.OpRotateRight
	b, known := l.known(y)
	if a, bothKnown := l.known(x); known && bothKnown && t <= ssa.I64 {
		if n, folded := foldConstants(op, t, a, b); folded {
			return l.constant(pick(op.IsComparison(), ssa.I1, t), n)
		}
	}
	switch {
	case isShift && l.is(x, 0):
		return x
	case !known:
	case b == 0 && (isShift || op == ssa.OpAdd || op == ssa.OpSub || op == ssa.OpOr || op == ssa.OpXor),
		b == 1 && op == ssa.OpMul, b == t.Wrap(-1) && op == ssa.OpAnd:
		return x
	case b == 0 && (op == ssa.OpAnd || op >= ssa.OpMul && op <= ssa.OpMulHighU), b == t.Wrap(-1) && op == ssa.OpOr:
		return y
	case b == 0 && op == ssa.OpLessU:
		return l.constant(ssa.I1, 0)
	}
	return 0
}

func unsigned(t ssa.Type, n int64) uint64 { return uint64(n) & (^uint64(0) >> (64 - t.Bits())) }

func number(truth bool) int64 { return pick[int64](truth, 1, 0) }

func foldConstants(op ssa.Op, t ssa.Type, a, b int64) (int64, bool) {
	switch op {
	case ssa.OpAdd:
		return a + b, true
	case ssa.OpSub:
		return a - b, true
	case ssa.OpMul:
		return a * b, true
	case ssa.OpAnd:
		return a & b, true
	case ssa.OpOr:
		return a | b, true
	case ssa.OpXor:
		return a ^ b, true
	case ssa.OpShl:
		return a << uint64(b), true
	case ssa.OpShrS:
		return a >> uint64(b), true
	case ssa.OpShrU:
		return int64(unsigned(t, a) >> uint64(b)), true
	case ssa.OpEq, ssa.OpNe:
		return number((a == b) == (op == ssa.OpEq)), true
	case ssa.OpLessS:
		return number(a < b), true
	case ssa.OpLessU:
		return number(uint64(a) < uint64(b)), true
	}
	return 0, false
}

func (l *legalizer) foldNot(x ssa.Value) ssa.Value {
	if n, known := l.known(x); known {
		return l.constant(l.typeOf(x), ^n)
	}
	var opposite ssa.Op
	switch l.f.Instrs[x].Op {
	case ssa.OpNot:
		return l.f.Arg(x, 0)
	case ssa.OpEq:
		opposite = ssa.OpNe
	case ssa.OpNe:
		opposite = ssa.OpEq
	case ssa.OpLessS:
		opposite = ssa.OpLessEqS
	case ssa.OpLessEqS:
		opposite = ssa.OpLessS
	case ssa.OpLessU:
		opposite = ssa.OpLessEqU
	case ssa.OpLessEqU:
		opposite = ssa.OpLessU
	default:
		return 0
	}
	return l.binary(opposite, l.f.Arg(x, 1), l.f.Arg(x, 0))
}

// isSignExtended reports whether a wide value is seen to be its low half, sign-extended.
func (l *legalizer) isSignExtended(x ssa.Value) bool {
	low, high := l.split(x)
	if n, known := l.known(low); known {
		return l.is(high, n>>63)
	}
	return l.f.Instrs[high].Op == ssa.OpShrS && l.f.Arg(high, 0) == low && l.is(l.f.Arg(high, 1), l.width(low)-1)
}
