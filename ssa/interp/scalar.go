package interp

import (
	"math"
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// This file has the operations on values of up to 64 bits.

func badDivision() *Error { return newError(BadDivision, "division by zero, or of the minimum by -1") }

func canDivide(s *step, x, y uint64) bool {
	signed := s.op == ssa.OpDivS || s.op == ssa.OpRemS
	return y != 0 && (!signed || y != s.mask() || x != s.mask()>>1+1)
}

// arithmetic returns a result whose bits above the width are left for the caller to clear.
func arithmetic(s *step, x, y uint64) uint64 {
	width := uint64(64 - s.spare)
	switch s.op {
	case ssa.OpMulHighS:
		return multiplyHighSigned(int64(x<<s.spare), s.signed(y))
	case ssa.OpMulHighU:
		high, _ := bits.Mul64(x<<s.spare, y)
		return high
	case ssa.OpDivS:
		return uint64(s.signed(x) / s.signed(y))
	case ssa.OpDivU:
		return x / y
	case ssa.OpRemS:
		return uint64(s.signed(x) % s.signed(y))
	case ssa.OpRemU:
		return x % y
	case ssa.OpNeg:
		return -x
	case ssa.OpNot:
		return ^x
	case ssa.OpRotateLeft:
		return x<<(y%width) | x>>(width-y%width)
	case ssa.OpRotateRight:
		return x>>(y%width) | x<<(width-y%width)
	case ssa.OpLeadingZeros:
		return width - uint64(bits.Len64(x))
	case ssa.OpTrailingZeros:
		return min(uint64(bits.TrailingZeros64(x)), width)
	case ssa.OpCountOnes:
		return uint64(bits.OnesCount64(x))
	case ssa.OpSwapBytes:
		return bits.ReverseBytes64(x) >> s.spare
	}
	return bits.Reverse64(x) >> s.spare
}

// junk is the result of a shift by the width or more. No CPU gives it, so code that relies on what
// one does give fails its tests.
const junk = 0x5a3c96e1d2b4780f

func shift(s *step, x, count uint64) uint64 {
	switch {
	case count >= uint64(64-s.spare):
		return junk
	case s.op == ssa.OpShl:
		return x << count
	case s.op == ssa.OpShrU:
		return x >> count
	}
	return uint64(s.signed(x) >> count)
}

func multiplyHighSigned(x, y int64) uint64 {
	high, _ := bits.Mul64(uint64(x), uint64(y))
	return high - uint64(x>>63&y) - uint64(y>>63&x)
}

func checkedTwin(overflows ssa.Op) ssa.Op { return overflows - ssa.OpAddOverflowsS + ssa.OpAddCheckedS }

// exact does checked arithmetic at the top of a 64-bit word, where every width overflows alike.
func exact(op ssa.Op, s *step, x, y uint64) (result uint64, overflow bool) {
	spare := s.spare & 63
	a, b := x<<spare, y<<spare
	switch op {
	case ssa.OpAddCheckedS:
		result = a + b
		overflow = int64((result^a)&(result^b)) < 0
	case ssa.OpAddCheckedU:
		result, overflow = a+b, a+b < a
	case ssa.OpSubCheckedS:
		result = a - b
		overflow = int64((a^b)&(result^a)) < 0
	case ssa.OpSubCheckedU:
		result, overflow = a-b, a < b
	case ssa.OpMulCheckedS:
		result = a * uint64(s.signed(y))
		overflow = int64(multiplyHighSigned(int64(a), s.signed(y))) != int64(result)>>63
	default:
		high, low := bits.Mul64(a, y)
		result, overflow = low, high != 0
	}
	return result >> spare, overflow
}

func compare(s *step, x, y register) bool {
	switch s.op {
	case ssa.OpEq, ssa.OpNe:
		distinct := s.typ == ssa.Ptr && x.origin != y.origin && x.origin != 0 && y.origin != 0
		return (x.bits == y.bits && !distinct) == (s.op == ssa.OpEq)
	case ssa.OpLessEqS:
		return s.signed(x.bits) <= s.signed(y.bits)
	case ssa.OpLessEqU:
		return x.bits <= y.bits
	}
	a, b := floatOf(s.typ, x.bits), floatOf(s.typ, y.bits)
	switch s.op {
	case ssa.OpFloatEq:
		return a == b
	case ssa.OpFloatNe:
		return a != b
	case ssa.OpFloatLess:
		return a < b
	}
	return a <= b
}

func float32Of(x uint64) float32 { return math.Float32frombits(uint32(x)) }

func floatOf(t ssa.Type, x uint64) float64 {
	if t == ssa.F32 {
		return float64(float32Of(x))
	}
	return math.Float64frombits(x)
}

const quietNaN32, quietNaN64 = 0x7fc00000, 0x7ff8000000000000

// bits32 and bits64 give every NaN the same bits, since hosts differ in theirs.
func bits32(x float32) uint64 {
	if math.IsNaN(float64(x)) {
		return quietNaN32
	}
	return uint64(math.Float32bits(x))
}

func bits64(x float64) uint64 {
	if math.IsNaN(x) {
		return quietNaN64
	}
	return math.Float64bits(x)
}

// floatArithmetic works in f64 for both types: it has so many more digits than f32 that rounding
// twice changes nothing. Each result is rounded as it is stored, so the host cannot fuse two.
func floatArithmetic(s *step, x, y uint64) uint64 {
	a, b := floatOf(s.typ, x), floatOf(s.typ, y)
	switch s.op {
	case ssa.OpFloatNeg:
		return x ^ (s.mask()>>1 + 1)
	case ssa.OpFloatAbs:
		return x & (s.mask() >> 1)
	case ssa.OpFloatAdd:
		a += b
	case ssa.OpFloatSub:
		a -= b
	case ssa.OpFloatMul:
		a *= b
	case ssa.OpFloatDiv:
		a /= b
	default:
		a = math.Sqrt(a)
	}
	return Float(s.typ, a).Bits[0]
}

func (t *thread) convert(s *step, to ssa.Type, x register) register {
	switch s.op {
	case ssa.OpSignExtend:
		x.bits = uint64(s.signed(x.bits))
		fallthrough
	case ssa.OpTruncate, ssa.OpZeroExtend:
		x.bits &= s.aux
		if s.aux < t.wordMask {
			x.origin = 0
		}
		return x
	case ssa.OpBitcast:
		if to == ssa.Ptr {
			return t.recover(x)
		}
		t.expose(x.origin)
		return x
	case ssa.OpIntToFloatS:
		if n := s.signed(x.bits); n < 0 {
			return register{bits: unsignedToFloat(to, uint64(-n)) | 1<<(to.Bits()-1)}
		}
		fallthrough
	case ssa.OpIntToFloatU:
		return register{bits: unsignedToFloat(to, x.bits)}
	case ssa.OpFloatToFloat:
		return register{bits: Float(to, floatOf(s.typ, x.bits)).Bits[0]}
	}
	mask, whole := ^uint64(0)>>(64-to.Bits()), math.Trunc(floatOf(s.typ, x.bits))
	switch {
	case !fits(whole, to, s.op == ssa.OpFloatToIntS):
		return register{bits: junk & mask}
	case whole < 0:
		return register{bits: uint64(int64(whole)) & mask}
	}
	return register{bits: uint64(whole)}
}

func fits(whole float64, t ssa.Type, signed bool) bool {
	if signed {
		limit := math.Ldexp(1, t.Bits()-1)
		return whole >= -limit && whole < limit
	}
	return whole >= 0 && whole < math.Ldexp(1, t.Bits())
}

func unsignedToFloat(t ssa.Type, n uint64) uint64 {
	// Folding the low bits into one makes the step through f64 exact, and leaves f32's rounding the same.
	const low = 1<<11 - 1
	if t == ssa.F32 && n >= 1<<53 && n&low != 0 {
		n = n&^low | (low + 1)
	}
	return Float(t, float64(n)).Bits[0]
}
