package pcode

import (
	"math"
	"math/bits"
)

func unsigned(x uint64, width int64) uint64 { return x << (64 - width) >> (64 - width) }

func signed(x uint64, width int64) int64 { return int64(x) << (64 - width) >> (64 - width) }

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

// toFloat widens a single. Rounding a double's sum, product, quotient or root to a single is then exact.
func toFloat(x uint64, width int64) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func fromFloat(x float64, width int64) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func unary(in *instruction, x uint64) uint64 {
	switch width := in.operands[0]; in.op {
	case opAddConstant:
		return x + uint64(in.operands[1])
	case opZeroExtend:
		return unsigned(x, width)
	case opSignExtend:
		return uint64(signed(x, width))
	case opNeg:
		return -x
	case opNot:
		return ^x
	case opLeadingZeros:
		return uint64(width) - uint64(bits.Len64(unsigned(x, width)))
	case opTrailingZeros:
		return min(uint64(bits.TrailingZeros64(x)), uint64(width))
	case opFloatNeg:
		return x ^ 1<<(width-1)
	case opFloatAbs:
		return x &^ (1 << (width - 1))
	case opFloatSqrt:
		return fromFloat(math.Sqrt(toFloat(x, width)), width)
	case opIntToFloat:
		if in.operands[1] == 32 { // by way of a double, it would round twice
			return uint64(math.Float32bits(float32(signed(x, width))))
		}
		return math.Float64bits(float64(signed(x, width)))
	case opFloatToInt:
		if number := toFloat(x, width); math.Abs(number) < 1<<63 {
			return uint64(int64(number))
		}
		return 1 << 63
	default:
		return fromFloat(toFloat(x, width), 96-width)
	}
}

// integer does the operations on two integers that cannot fail.
func integer(op opcode, width int64, a, b uint64) uint64 {
	switch op {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opAnd:
		return a & b
	case opOr:
		return a | b
	case opXor:
		return a ^ b
	case opShl:
		return a << (b & uint64(width-1))
	case opShrS:
		return uint64(signed(a, width) >> (b & uint64(width-1)))
	case opShrU:
		return unsigned(a, width) >> (b & uint64(width-1))
	case opEq:
		return truth(unsigned(a^b, width) == 0)
	case opNe:
		return truth(unsigned(a^b, width) != 0)
	case opLessS:
		return truth(signed(a, width) < signed(b, width))
	case opLessEqS:
		return truth(signed(a, width) <= signed(b, width))
	case opLessU:
		return truth(unsigned(a, width) < unsigned(b, width))
	case opLessEqU:
		return truth(unsigned(a, width) <= unsigned(b, width))
	default:
		high, _ := multiply(op == opMulHighS, width, a, b)
		return high
	}
}

// multiply returns the high half of a product, and the low half moved to the top of its word.
func multiply(isSigned bool, width int64, a, b uint64) (high, low uint64) {
	a <<= 64 - width
	if !isSigned {
		return bits.Mul64(a, unsigned(b, width))
	}
	b = uint64(signed(b, width))
	high, low = bits.Mul64(a, b)
	return high - a>>63*b - b>>63*a, low
}

// divide needs a divisor that is not zero.
func divide(op opcode, width int64, a, b uint64) uint64 {
	switch op {
	case opDivS:
		return uint64(signed(a, width) / signed(b, width))
	case opRemS:
		return uint64(signed(a, width) % signed(b, width))
	case opDivU:
		return unsigned(a, width) / unsigned(b, width)
	default:
		return unsigned(a, width) % unsigned(b, width)
	}
}

func checked(op opcode, width int64, a, b uint64) (result uint64, fits bool) {
	switch op {
	case opAddCheckedS:
		return a + b, signed((a+b^a)&(a+b^b), width) >= 0
	case opSubCheckedS:
		return a - b, signed((a^b)&(a-b^a), width) >= 0
	case opAddCheckedU:
		return a + b, unsigned(a+b, width) >= unsigned(a, width)
	case opSubCheckedU:
		return a - b, unsigned(a, width) >= unsigned(b, width)
	case opMulCheckedS:
		high, low := multiply(true, width, a, b)
		return a * b, int64(high) == int64(low)>>63
	default:
		high, _ := multiply(false, width, a, b)
		return a * b, high == 0
	}
}

func floating(op opcode, width int64, first, second uint64) uint64 {
	switch a, b := toFloat(first, width), toFloat(second, width); op {
	case opFloatAdd:
		return fromFloat(a+b, width)
	case opFloatSub:
		return fromFloat(a-b, width)
	case opFloatMul:
		return fromFloat(a*b, width)
	case opFloatDiv:
		return fromFloat(a/b, width)
	case opFloatEq:
		return truth(a == b)
	case opFloatNe:
		return truth(a != b)
	case opFloatLess:
		return truth(a < b)
	default:
		return truth(a <= b)
	}
}
