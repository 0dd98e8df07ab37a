package opt

import (
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// number is a 128-bit signed integer: room to reason exactly about 64-bit ones of either sign.
type number struct {
	high int64
	low  uint64
}

func signedNumber(n int64) number { return number{n >> 63, uint64(n)} }

func unsignedNumber(n uint64) number { return number{0, n} }

func (a number) plus(b number) number {
	low, carry := bits.Add64(a.low, b.low, 0)
	return number{a.high + b.high + int64(carry), low}
}

func (a number) minus(b number) number {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	return number{a.high - b.high - int64(borrow), low}
}

func (a number) negated() number { return number{}.minus(a) }

func (a number) less(b number) bool { return a.high < b.high || a.high == b.high && a.low < b.low }

func (a number) isNegative() bool { return a.high < 0 }

// small returns a as an int64, if it is far from the limits of every address.
func (a number) small() (int64, bool) {
	return int64(a.low), a == signedNumber(int64(a.low)) && isSmall(int64(a.low))
}

func (a number) magnitude() uint64 {
	if a.isNegative() {
		return -a.low
	}
	return a.low
}

// times multiplies numbers of at most 64 bits. A product far beyond that range is only kept far beyond it.
func (a number) times(b number) number {
	high, low := bits.Mul64(a.magnitude(), b.magnitude())
	product := number{int64(min(high, 1<<16)), low}
	if a.isNegative() != b.isNegative() {
		return product.negated()
	}
	return product
}

func (a number) shiftedRight(count uint64) number {
	return number{a.high >> count, a.low>>count | uint64(a.high)<<(64-count)}
}

func lesser(a, b number) number {
	if a.less(b) {
		return a
	}
	return b
}

func greater(a, b number) number {
	if a.less(b) {
		return b
	}
	return a
}

// interval is the numbers from low to high, inclusive.
type interval struct{ low, high number }

// sign says how the bits of an integer are read.
type sign int32

const (
	unsigned sign = iota
	signed
)

func signOf(isSigned bool) sign { return sign(bit(isSigned)) }

func intervalOf(t ssa.Type, s sign) interval {
	if s == signed {
		return interval{signedNumber(minSigned(t)), signedNumber(maxSigned(t))}
	}
	return upTo(maskOf(t))
}

func upTo(limit uint64) interval { return interval{high: unsignedNumber(limit)} }

func (i interval) within(outer interval) bool {
	return !i.low.less(outer.low) && !outer.high.less(i.high)
}

func (i interval) union(other interval) interval {
	return interval{lesser(i.low, other.low), greater(i.high, other.high)}
}

func (i interval) shifted(by number) interval { return interval{i.low.plus(by), i.high.plus(by)} }

// combine returns the exact results of an addition, a subtraction or a multiplication.
func combine(op ssa.Op, a, b interval) interval {
	switch op {
	case ssa.OpAdd:
		return interval{a.low.plus(b.low), a.high.plus(b.high)}
	case ssa.OpSub:
		return interval{a.low.minus(b.high), a.high.minus(b.low)}
	}
	p, q := a.low.times(b.low), a.high.times(b.high)
	if !a.low.isNegative() && !b.low.isNegative() {
		return interval{p, q}
	}
	r, s := a.low.times(b.high), a.high.times(b.low)
	return interval{lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s))}
}
