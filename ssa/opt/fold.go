package opt

import (
	"math"
	"math/big"
	"math/bits"
	"sort"

	"github.com/secc-lang/secc/ssa"
)

func isWide(t ssa.Type) bool { return t == ssa.I128 || t == ssa.I256 }

// isNarrow reports whether t is an integer type whose every constant is an OpConst.
func isNarrow(t ssa.Type) bool { return t >= ssa.I1 && t <= ssa.I64 }

// maskOf returns the bits of an integer type, up to 64.
func maskOf(t ssa.Type) uint64 { return ^uint64(0) >> (64 - min(t.Bits(), 64)) }

func unsignedOf(t ssa.Type, n int64) uint64 { return uint64(n) & maskOf(t) }

func maxSigned(t ssa.Type) int64 { return int64(maskOf(t) >> 1) }

func minSigned(t ssa.Type) int64 { return -maxSigned(t) - 1 }

func bit(truth bool) int64 {
	if truth {
		return 1
	}
	return 0
}

// arithmetic describes a checked operation or an overflow test.
type arithmetic struct {
	wrapping ssa.Op
	signed   bool
}

var arithmetics = [ssa.OpCount]arithmetic{
	ssa.OpAddCheckedS: {ssa.OpAdd, true}, ssa.OpAddCheckedU: {ssa.OpAdd, false},
	ssa.OpSubCheckedS: {ssa.OpSub, true}, ssa.OpSubCheckedU: {ssa.OpSub, false},
	ssa.OpMulCheckedS: {ssa.OpMul, true}, ssa.OpMulCheckedU: {ssa.OpMul, false},
	ssa.OpAddOverflowsS: {ssa.OpAdd, true}, ssa.OpAddOverflowsU: {ssa.OpAdd, false},
	ssa.OpSubOverflowsS: {ssa.OpSub, true}, ssa.OpSubOverflowsU: {ssa.OpSub, false},
	ssa.OpMulOverflowsS: {ssa.OpMul, true}, ssa.OpMulOverflowsU: {ssa.OpMul, false},
}

func isChecked(op ssa.Op) bool { return op >= ssa.OpAddCheckedS && op <= ssa.OpMulCheckedU }

func isOverflowTest(op ssa.Op) bool { return op >= ssa.OpAddOverflowsS && op <= ssa.OpMulOverflowsU }

// unchecked returns the operation that gives the same result as op whenever op does not panic.
func unchecked(op ssa.Op) ssa.Op {
	if isChecked(op) {
		return arithmetics[op].wrapping
	}
	return op
}

// fold computes an operation on one or two constants of type from, each in the form of an
// OpConst's Aux. It declines where the operation panics or its result is not fixed.
func (w *worker) fold(op ssa.Op, to, from ssa.Type, a, b int64) (int64, bool) {
	if from == ssa.Ptr {
		from = w.word
	}
	switch {
	case isWide(to) || isWide(from) || op == ssa.OpPtrAdd:
		return 0, false
	case op == ssa.OpBitcast && to == ssa.F32:
		return int64(uint32(a)), true
	case op == ssa.OpBitcast:
		return to.Wrap(a), true
	case from.IsFloat() || to.IsFloat():
		return foldFloat(op, to, from, a, b)
	case isOverflowTest(op):
		return bit(overflows(arithmetics[op], from, a, b)), true
	case isChecked(op) && overflows(arithmetics[op], from, a, b):
		return 0, false
	}
	n, ok := foldInteger(unchecked(op), from, a, b)
	return to.Wrap(n), ok
}

func overflows(kind arithmetic, t ssa.Type, a, b int64) bool {
	if kind.signed {
		exact, fits := exactSigned(kind.wrapping, a, b)
		return !fits || t.Wrap(exact) != exact
	}
	exact, fits := exactUnsigned(kind.wrapping, unsignedOf(t, a), unsignedOf(t, b))
	return !fits || exact > maskOf(t)
}

// exactSigned adds, subtracts or multiplies. What does not fit gives the nearest number that does.
func exactSigned(op ssa.Op, a, b int64) (n int64, fits bool) {
	negative := a < 0
	switch op {
	case ssa.OpAdd:
		n = a + b
		fits = (a^n)&(b^n) >= 0
	case ssa.OpSub:
		n = a - b
		fits = (a^b)&(a^n) >= 0
	default:
		n = a * b
		fits, negative = highSigned(a, b) == n>>63, a^b < 0
	}
	switch {
	case fits:
		return n, true
	case negative:
		return math.MinInt64, false
	}
	return math.MaxInt64, false
}

// exactUnsigned is the twin of exactSigned.
func exactUnsigned(op ssa.Op, a, b uint64) (n uint64, fits bool) {
	var over uint64
	switch op {
	case ssa.OpAdd:
		n, over = bits.Add64(a, b, 0)
	case ssa.OpSub:
		return a - min(a, b), a >= b
	default:
		over, n = bits.Mul64(a, b)
	}
	if over != 0 {
		return math.MaxUint64, false
	}
	return n, true
}

func highSigned(a, b int64) int64 {
	high, _ := bits.Mul64(uint64(a), uint64(b))
	return int64(high) - a>>63&b - b>>63&a
}

func foldInteger(op ssa.Op, t ssa.Type, a, b int64) (int64, bool) {
	ua, ub, width := unsignedOf(t, a), unsignedOf(t, b), uint64(t.Bits())
	switch op {
	case ssa.OpAdd:
		return a + b, true
	case ssa.OpSub:
		return a - b, true
	case ssa.OpMul:
		return a * b, true
	case ssa.OpMulHighS:
		return highSigned(a<<(64-width), b), true
	case ssa.OpMulHighU:
		high, _ := bits.Mul64(ua<<(64-width), ub)
		return int64(high), true
	case ssa.OpDivS, ssa.OpDivU, ssa.OpRemS, ssa.OpRemU:
		return foldDivision(op, t, a, b)
	case ssa.OpNeg:
		return -a, true
	case ssa.OpAnd:
		return a & b, true
	case ssa.OpOr:
		return a | b, true
	case ssa.OpXor:
		return a ^ b, true
	case ssa.OpNot:
		return ^a, true
	case ssa.OpShl:
		return a << ub, ub < width
	case ssa.OpShrS:
		return a >> ub, ub < width
	case ssa.OpShrU:
		return int64(ua >> ub), ub < width
	case ssa.OpRotateLeft:
		return int64(ua<<(ub%width) | ua>>(width-ub%width)), true
	case ssa.OpRotateRight:
		return int64(ua>>(ub%width) | ua<<(width-ub%width)), true
	case ssa.OpLeadingZeros:
		return int64(width) - int64(bits.Len64(ua)), true
	case ssa.OpTrailingZeros:
		return min(int64(width), int64(bits.TrailingZeros64(ua))), true
	case ssa.OpCountOnes:
		return int64(bits.OnesCount64(ua)), true
	case ssa.OpSwapBytes:
		return int64(bits.ReverseBytes64(ua) >> (64 - width)), true
	case ssa.OpReverseBits:
		return int64(bits.Reverse64(ua) >> (64 - width)), true
	case ssa.OpEq:
		return bit(ua == ub), true
	case ssa.OpNe:
		return bit(ua != ub), true
	case ssa.OpLessS:
		return bit(a < b), true
	case ssa.OpLessEqS:
		return bit(a <= b), true
	case ssa.OpLessU:
		return bit(ua < ub), true
	case ssa.OpLessEqU:
		return bit(ua <= ub), true
	case ssa.OpTruncate, ssa.OpZeroExtend:
		return int64(ua), true
	case ssa.OpSignExtend:
		return a << (64 - width) >> (64 - width), true
	}
	return 0, false
}

func foldDivision(op ssa.Op, t ssa.Type, a, b int64) (int64, bool) {
	switch {
	case b == 0:
		return 0, false
	case op == ssa.OpDivU:
		return int64(unsignedOf(t, a) / unsignedOf(t, b)), true
	case op == ssa.OpRemU:
		return int64(unsignedOf(t, a) % unsignedOf(t, b)), true
	case a == minSigned(t) && b == -1:
		return 0, false
	case op == ssa.OpDivS:
		return a / b, true
	}
	return a % b, true
}

func floatOf(t ssa.Type, n int64) float64 {
	if t == ssa.F32 {
		return float64(math.Float32frombits(uint32(n)))
	}
	return math.Float64frombits(uint64(n))
}

// bitsOf rounds x to t. It declines a NaN, whose bits differ between machines.
func bitsOf(t ssa.Type, x float64) (int64, bool) {
	if t == ssa.F32 {
		return int64(math.Float32bits(float32(x))), !math.IsNaN(x)
	}
	return int64(math.Float64bits(x)), !math.IsNaN(x)
}

// foldFloat computes f32 arithmetic in f64, which is wide enough for the second rounding to be harmless.
func foldFloat(op ssa.Op, to, from ssa.Type, a, b int64) (int64, bool) {
	x, y := floatOf(from, a), floatOf(from, b)
	switch op {
	case ssa.OpFloatAdd:
		return bitsOf(to, x+y)
	case ssa.OpFloatSub:
		return bitsOf(to, x-y)
	case ssa.OpFloatMul:
		return bitsOf(to, x*y)
	case ssa.OpFloatDiv:
		return bitsOf(to, x/y)
	case ssa.OpFloatNeg:
		return bitsOf(to, -x)
	case ssa.OpFloatAbs:
		return bitsOf(to, math.Abs(x))
	case ssa.OpFloatSqrt:
		return bitsOf(to, math.Sqrt(x))
	case ssa.OpFloatToFloat:
		return bitsOf(to, x)
	case ssa.OpFloatEq:
		return bit(x == y), true
	case ssa.OpFloatNe:
		return bit(x != y), true
	case ssa.OpFloatLess:
		return bit(x < y), true
	case ssa.OpFloatLessEq:
		return bit(x <= y), true
	case ssa.OpIntToFloatS, ssa.OpIntToFloatU:
		if op == ssa.OpIntToFloatU {
			a = int64(unsignedOf(from, a))
		}
		n, _ := bitsOf(to, float64(a))
		isExact := bits.Len64(uint64(max(a, -a)))-bits.TrailingZeros64(uint64(a)) <= 53 // or it would be rounded twice
		return n, isExact && (a >= 0 || op == ssa.OpIntToFloatS)
	case ssa.OpFloatToIntS:
		return int64(x), math.Abs(x) < 1<<62 && to.Wrap(int64(x)) == int64(x)
	case ssa.OpFloatToIntU:
		return to.Wrap(int64(x)), x >= 0 && x < 1<<62 && uint64(x) <= maskOf(to)
	}
	return 0, false
}

// bigConstant returns the number that an integer constant of any width stands for, or nil.
func (w *worker) bigConstant(v ssa.Value, signed bool) *big.Int {
	instr, n := &w.f.Instrs[v], new(big.Int)
	switch {
	case !instr.Type.IsInteger():
		return nil
	case instr.Op == ssa.OpConst && instr.Aux >= 0 && instr.Type != ssa.I1:
		return n.SetInt64(instr.Aux)
	case instr.Op == ssa.OpConst:
		n.SetInt64(instr.Aux)
	case instr.Op == ssa.OpWideConst:
		for i := 3; i >= 0; i-- {
			n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(w.f.WideConstants[instr.Aux][i]))
		}
	default:
		return nil
	}
	return wrapBig(n, instr.Type, signed)
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).SetBit(new(big.Int), exponent, 1) }

func wrapBig(n *big.Int, t ssa.Type, signed bool) *big.Int {
	modulus := powerOfTwo(t.Bits())
	wrapped := new(big.Int).Mod(n, modulus)
	if signed && wrapped.Bit(t.Bits()-1) == 1 {
		wrapped.Sub(wrapped, modulus)
	}
	return wrapped
}

// foldWide computes the common operations on constants that are, or become, wider than 64 bits.
func (w *worker) foldWide(op ssa.Op, to ssa.Type, x, y ssa.Value) ssa.Value {
	from := w.typeOf(x)
	signed := arithmetics[op].signed || op == ssa.OpSignExtend || op == ssa.OpShrS || op == ssa.OpLessS || op == ssa.OpLessEqS
	a, b := w.bigConstant(x, signed), w.bigConstant(y, signed)
	if a == nil || b == nil || !to.IsInteger() {
		return 0
	}
	n, isCount := new(big.Int), b.IsUint64() && b.Uint64() < uint64(from.Bits())
	switch kind := unchecked(op); {
	case kind == ssa.OpAdd:
		n.Add(a, b)
	case kind == ssa.OpSub:
		n.Sub(a, b)
	case kind == ssa.OpMul:
		n.Mul(a, b)
	case op == ssa.OpNeg:
		n.Neg(a)
	case op == ssa.OpNot:
		n.Not(a)
	case op == ssa.OpAnd:
		n.And(a, b)
	case op == ssa.OpOr:
		n.Or(a, b)
	case op == ssa.OpXor:
		n.Xor(a, b)
	case op == ssa.OpShl && isCount:
		n.Lsh(a, uint(b.Uint64()))
	case (op == ssa.OpShrS || op == ssa.OpShrU) && isCount:
		n.Rsh(a, uint(b.Uint64()))
	case op == ssa.OpEq, op == ssa.OpNe:
		return w.boolean((a.Cmp(b) == 0) == (op == ssa.OpEq))
	case op == ssa.OpLessS, op == ssa.OpLessU:
		return w.boolean(a.Cmp(b) < 0)
	case op == ssa.OpLessEqS, op == ssa.OpLessEqU:
		return w.boolean(a.Cmp(b) <= 0)
	case op == ssa.OpTruncate, op == ssa.OpZeroExtend, op == ssa.OpSignExtend:
		n = a
	default:
		return 0
	}
	if isChecked(op) && wrapBig(n, to, signed).Cmp(n) != 0 {
		return 0
	}
	return w.bigInteger(to, n)
}

// loadConstant returns what a load of type t finds at an offset of read-only data, or 0.
func (w *worker) loadConstant(e emitter, data *ssa.Data, offset int64, t ssa.Type) ssa.Value {
	size, wordBytes := w.sizeOf(t), int64(w.module.WordBytes)
	if offset < 0 || offset > data.Size-size || isWide(t) {
		return 0
	}
	next := sort.Search(len(data.Addresses), func(i int) bool { return data.Addresses[i].Offset+wordBytes > offset })
	if next < len(data.Addresses) && data.Addresses[next].Offset < offset+size {
		address := data.Addresses[next]
		if address.Offset != offset || t != ssa.Ptr {
			return 0
		}
		return e.offset(w.symbolAddress(address.Symbol), address.Addend)
	}
	n := int64(0)
	for at := min(offset+size, int64(len(data.Bytes))) - 1; at >= offset; at-- {
		n = n<<8 | int64(data.Bytes[at])
	}
	return w.integer(t, n)
}
