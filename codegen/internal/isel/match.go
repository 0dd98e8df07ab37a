package isel

// The patterns that several targets look for.

import (
	"math/bits"

	"github.com/secc-lang/secc/ssa"
)

// IsZero reports whether v is a constant with no bit set.
func (s *State) IsZero(v ssa.Value) bool {
	value, ok := s.Const(v)
	return ok && value == 0
}

// EitherArg finds an argument of v that is a foldable op, trying the second first.
func (s *State) EitherArg(v ssa.Value, op ssa.Op) (other, found ssa.Value, ok bool) {
	x, y := s.Args(v)
	if s.Foldable(y, op) {
		return x, y, true
	}
	return y, x, s.Foldable(x, op)
}

// ConstantLast returns the arguments of a commutative operation, with any constant second.
func (s *State) ConstantLast(v ssa.Value) (x, y ssa.Value) {
	x, y = s.Args(v)
	if s.Op(x) == ssa.OpConst {
		return y, x
	}
	return x, y
}

// WithoutNegations looks through the complements of an i1, and says whether their number is odd.
func (s *State) WithoutNegations(v ssa.Value) (inner ssa.Value, negated bool) {
	const maxNegations = 4 // keeps a long chain from taking quadratic time
	for step := 0; step < maxNegations && s.Op(v) == ssa.OpNot && s.Near(v); step++ {
		v, negated = s.Arg(v, 0), !negated
	}
	return v, negated
}

// Shift is a shift or a rotation by a constant.
type Shift struct {
	Source ssa.Value
	Op     ssa.Op // OpShl, OpShrU, OpShrS or OpRotateRight; the first if Amount is zero
	Amount uint8
}

// RegisterBits returns the width in which a machine with 32-bit operations computes the integer v.
func (s *State) RegisterBits(v ssa.Value) uint8 { return 8 * max(s.Size(v), 4) }

// AsShift sees v as a Shift. A product with a power of two is one.
func (s *State) AsShift(v ssa.Value) (Shift, bool) {
	op := s.Op(v)
	if op != ssa.OpMul && (op < ssa.OpShl || op > ssa.OpRotateRight) {
		return Shift{}, false
	}
	amount, ok := s.Const(s.Arg(v, 1))
	width := s.RegisterBits(v)
	switch op {
	case ssa.OpMul:
		factor := uint64(amount) << (64 - width) >> (64 - width)
		op, ok, amount = ssa.OpShl, ok && bits.OnesCount64(factor) == 1, int64(bits.TrailingZeros64(factor))
	case ssa.OpRotateLeft:
		op, amount = ssa.OpRotateRight, -amount
	}
	amount &= int64(width - 1)
	if amount == 0 {
		op = ssa.OpShl
	}
	return Shift{s.Arg(v, 0), op, uint8(amount)}, ok
}

// FreeToRepeat reports whether v is best left to its users, if each can compute it for nothing.
// That is so for any number of them, but its arguments then live as long as the last.
func (s *State) FreeToRepeat(v ssa.Value) bool {
	return s.SingleUse(v) && s.Near(v) || s.Instr(v).Block == s.block
}

// FoldableShift is AsShift for a shift that is FreeToRepeat.
func (s *State) FoldableShift(v ssa.Value) (Shift, bool) {
	shift, ok := s.AsShift(v)
	return shift, ok && s.FreeToRepeat(v)
}

// Field is some neighbouring bits of a value, moved down and extended.
type Field struct {
	Source          ssa.Value
	Position, Width uint8
	Signed          bool
}

// AsField sees the shift v as a Field: as one to the right that follows one to the left.
func (s *State) AsField(v ssa.Value, outer Shift) (Field, bool) {
	inner, ok := s.FoldableShift(outer.Source)
	field := Field{Source: inner.Source, Position: outer.Amount - inner.Amount, Width: s.RegisterBits(v) - outer.Amount, Signed: outer.Op == ssa.OpShrS}
	return field, ok && (field.Signed || outer.Op == ssa.OpShrU) && inner.Op == ssa.OpShl && inner.Amount <= outer.Amount
}

// AsLowBits sees v as a Field from bit 0 on, which a mask keeps.
func (s *State) AsLowBits(v ssa.Value) (Field, bool) {
	if s.Op(v) != ssa.OpAnd {
		return Field{}, false
	}
	x, y := s.ConstantLast(v)
	mask, ok := s.Const(y)
	return Field{Source: x, Width: uint8(bits.Len64(uint64(mask)))}, ok && mask > 0 && mask&(mask+1) == 0
}

// WithoutTruncation looks through one that is Foldable.
func (s *State) WithoutTruncation(v ssa.Value) ssa.Value {
	if s.Foldable(v, ssa.OpTruncate) {
		return s.Arg(v, 0)
	}
	return v
}

// AsComplemented sees the arguments of v, an integer wider than an i1, as x and the complement of y.
func (s *State) AsComplemented(v ssa.Value) (x, y ssa.Value, ok bool) {
	x, not, ok := s.EitherArg(v, ssa.OpNot)
	if !ok || s.Op(x) == ssa.OpConst || s.Type(v) == ssa.I1 {
		return 0, 0, false
	}
	return x, s.Arg(not, 0), true
}

// AsPowerOfTwo returns the exponent of a constant that is a power of two, from 2 on.
func (s *State) AsPowerOfTwo(v ssa.Value) (exponent uint8, ok bool) {
	value, ok := s.Const(v)
	return uint8(bits.TrailingZeros64(uint64(value))), ok && value > 1 && value&(value-1) == 0
}

// FoldsAway is Foldable for whatever operation v is.
func (s *State) FoldsAway(v ssa.Value) bool { return s.Foldable(v, s.Op(v)) }

// ShiftCount returns the count of the shift v, without a mask that a machine which takes counts
// modulo the register's width applies itself.
func (s *State) ShiftCount(v ssa.Value) ssa.Value {
	count, needed := s.Arg(v, 1), int64(s.RegisterBits(v)-1)
	if s.Op(count) == ssa.OpAnd && s.Near(count) {
		x, y := s.ConstantLast(count)
		if mask, ok := s.Const(y); ok && mask&needed == needed {
			return x
		}
	}
	return count
}
