package legalize

import "github.com/secc-lang/secc/ssa"

// This file has the operations on i8 and i16, in terms of i32.

// extension says what the bits above a narrow value are.
type extension uint8

const (
	anyBits extension = iota
	zeroBits
	signBits
)

// widen returns a narrow value as an i32.
func (l *legalizer) widen(x ssa.Value, want extension) ssa.Value {
	if l.f.Instrs[x].Op == ssa.OpTruncate && (want == anyBits || want == l.values[x].extension) {
		if source := l.f.Arg(x, 0); l.typeOf(source) == ssa.I32 {
			return source
		}
	}
	return l.resize(ssa.I32, x, want == signBits)
}

// narrow truncates an i32, and notes what its upper bits are.
func (l *legalizer) narrow(t ssa.Type, x ssa.Value, have extension) ssa.Value {
	v := l.resize(t, x, false)
	l.values[v].extension = have
	return v
}

func (l *legalizer) promoteUnary(op ssa.Op, x ssa.Value) ssa.Value {
	t, width := l.typeOf(x), l.width(x)
	switch op {
	case ssa.OpLeadingZeros:
		return l.narrow(t, l.with(ssa.OpSub, l.unary(op, l.widen(x, zeroBits)), 32-width), zeroBits)
	case ssa.OpTrailingZeros:
		return l.narrow(t, l.unary(op, l.with(ssa.OpOr, l.widen(x, anyBits), 1<<width)), zeroBits)
	case ssa.OpCountOnes:
		return l.narrow(t, l.unary(op, l.widen(x, zeroBits)), zeroBits)
	case ssa.OpSwapBytes:
		return l.with(ssa.OpRotateLeft, x, 8%width)
	case ssa.OpReverseBits:
		return l.narrow(t, l.with(ssa.OpShrU, l.unary(op, l.widen(x, anyBits)), 32-width), zeroBits)
	}
	return l.narrow(t, l.unary(op, l.widen(x, anyBits)), anyBits)
}

// extensions gives the upper bits that an operation needs in its arguments, and so leaves in its result.
var extensions = [ssa.OpCount]extension{
	ssa.OpMulHighS: signBits, ssa.OpDivS: signBits, ssa.OpRemS: signBits, ssa.OpShrS: signBits,
	ssa.OpMulHighU: zeroBits, ssa.OpDivU: zeroBits, ssa.OpRemU: zeroBits, ssa.OpShrU: zeroBits,
	ssa.OpLessS: signBits, ssa.OpLessEqS: signBits,
	ssa.OpLessU: zeroBits, ssa.OpLessEqU: zeroBits, ssa.OpEq: zeroBits, ssa.OpNe: zeroBits,
}

func (l *legalizer) promoteBinary(op ssa.Op, x, y ssa.Value) ssa.Value {
	t, upper := l.typeOf(x), extensions[op]
	x = l.widen(x, upper)
	if op >= ssa.OpShl && op <= ssa.OpShrU {
		y = l.widen(y, zeroBits)
	} else {
		y = l.widen(y, upper)
	}
	switch {
	case op.IsComparison():
		return l.binary(op, x, y)
	case op == ssa.OpMulHighS || op == ssa.OpMulHighU:
		return l.narrow(t, l.with(pick(upper == signBits, ssa.OpShrS, ssa.OpShrU), l.binary(ssa.OpMul, x, y), int64(t.Bits())), upper)
	}
	return l.narrow(t, l.binary(op, x, y), upper)
}
