package opt

import (
	"math/big"
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

func isDivision(op ssa.Op) bool { return op >= ssa.OpDivS && op <= ssa.OpRemU }

// expandDivisions turns divisions by constants into multiplications and shifts, after Granlund
// and Montgomery. It is simplify with one more rule, which so knows the dividend's high zeros.
func expandDivisions(w *worker) bool {
	w.simplifier.expandsDivisions = true
	changed := simplify(w)
	w.simplifier.expandsDivisions = false
	return changed
}

func (s *simplifier) expandDivision(op ssa.Op, x, y ssa.Value) ssa.Value {
	t, isSigned := s.typeOf(x), op == ssa.OpDivS || op == ssa.OpRemS
	divisor := s.bigConstant(y, isSigned)
	if divisor == nil || divisor.Sign() == 0 {
		return 0
	}
	magnitude := new(big.Int).Abs(divisor)
	shift := int(magnitude.TrailingZeroBits())
	isPower := magnitude.BitLen() == shift+1
	var quotient ssa.Value
	switch {
	case isPower && isSigned:
		bias := s.shift(ssa.OpShrU, s.shift(ssa.OpShrS, x, t.Bits()-1), t.Bits()-max(shift, 1))
		quotient = x
		if shift > 0 {
			quotient = s.shift(ssa.OpShrS, s.make(ssa.OpAdd, t, x, bias), shift)
		}
	case isPower:
		quotient = s.shift(ssa.OpShrU, x, shift)
	case !s.forSpeed() && t <= s.word:
		return 0
	case isSigned:
		quotient = s.signedQuotient(x, magnitude)
	default:
		quotient = s.unsignedQuotient(x, magnitude)
	}
	if op == ssa.OpRemS || op == ssa.OpRemU {
		return s.make(ssa.OpSub, t, x, s.make(ssa.OpMul, t, quotient, s.bigInteger(t, magnitude)))
	}
	if divisor.Sign() < 0 {
		return s.make(ssa.OpNeg, t, quotient)
	}
	return quotient
}

func (s *simplifier) shift(op ssa.Op, x ssa.Value, count int) ssa.Value {
	return s.makeImmediate(op, x, int64(count))
}

func (s *simplifier) convert(x ssa.Value, t ssa.Type, extension ssa.Op) ssa.Value {
	switch from := s.typeOf(x); {
	case from == t:
		return x
	case from > t:
		extension = ssa.OpTruncate
	}
	return s.make(extension, t, x)
}

// reciprocal returns a multiplier and the smallest shift, from least on, such that
// x * multiplier >> shift is x / divisor for every x below 2^width.
func reciprocal(divisor *big.Int, width, least int) (multiplier *big.Int, shift int) {
	shift = max(width+divisor.BitLen(), least)
	// Any multiplier above low and up to high will do, so bits can go until the two would meet.
	low := powerOfTwo(shift)
	high := new(big.Int).SetBit(low, shift-width, 1)
	low.Quo(low, divisor)
	high.Quo(high, divisor)
	spare := min(low.Xor(low, high).BitLen()-1, shift-least)
	return high.Rsh(high, uint(spare)), shift - spare
}

func (s *simplifier) unsignedQuotient(x ssa.Value, divisor *big.Int) ssa.Value {
	t := s.typeOf(x)
	width := t.Bits()
	if isNarrow(t) {
		width = bits.Len64(^s.zerosOf(x))
	}
	if divisor.BitLen() >= width {
		return s.make(ssa.OpZeroExtend, t, s.make(ssa.OpLessEqU, ssa.I1, s.bigInteger(t, divisor), x))
	}
	multiplier, shift := reciprocal(divisor, width, width)
	for _, room := range []ssa.Type{ssa.I32, s.word} {
		if width+multiplier.BitLen() <= room.Bits() {
			product := s.make(ssa.OpMul, room, s.convert(x, room, ssa.OpZeroExtend), s.bigInteger(room, multiplier))
			return s.convert(s.shift(ssa.OpShrU, product, shift), t, ssa.OpZeroExtend)
		}
	}
	if zeros := int(divisor.TrailingZeroBits()); zeros > 0 && isNarrow(t) && multiplier.BitLen() > t.Bits() {
		return s.unsignedQuotient(s.shift(ssa.OpShrU, x, zeros), new(big.Int).Rsh(divisor, uint(zeros)))
	}
	room := max(t, s.word)
	wide := s.convert(x, room, ssa.OpZeroExtend)
	multiplier, shift = reciprocal(divisor, width, room.Bits())
	quotient := s.make(ssa.OpMulHighU, room, wide, s.bigInteger(room, multiplier))
	if multiplier.BitLen() > room.Bits() {
		// The multiplier's top bit was cut off; add x for it without overflowing.
		quotient = s.make(ssa.OpAdd, room, s.shift(ssa.OpShrU, s.make(ssa.OpSub, room, wide, quotient), 1), quotient)
		shift--
	}
	return s.convert(s.shift(ssa.OpShrU, quotient, shift-room.Bits()), t, ssa.OpZeroExtend)
}

func (s *simplifier) signedQuotient(x ssa.Value, divisor *big.Int) ssa.Value {
	t := s.typeOf(x)
	multiplier, shift := reciprocal(divisor, t.Bits()-1, t.Bits())
	var floor ssa.Value
	if t < s.word {
		product := s.make(ssa.OpMul, s.word, s.convert(x, s.word, ssa.OpSignExtend), s.bigInteger(s.word, multiplier))
		floor = s.make(ssa.OpTruncate, t, s.shift(ssa.OpShrS, product, shift))
	} else {
		floor = s.make(ssa.OpMulHighS, t, x, s.bigInteger(t, multiplier))
		if multiplier.BitLen() == t.Bits() {
			floor = s.make(ssa.OpAdd, t, floor, x)
		}
		floor = s.shift(ssa.OpShrS, floor, shift-t.Bits())
	}
	return s.make(ssa.OpSub, t, floor, s.shift(ssa.OpShrS, x, t.Bits()-1))
}
