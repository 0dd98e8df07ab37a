package isel

// The patterns and the plain rules that several targets have.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Builder gathers an instruction whose operands depend on what it folds.
type Builder struct {
	mach.Instr
	operands      [8]mach.Operand
	count, places int
}

// Build starts an instruction.
func Build(op mach.Op, size uint8, operands ...mach.Operand) Builder {
	b := Builder{Instr: mach.Instr{Op: op, Size: size}, count: len(operands), places: len(operands)}
	copy(b.operands[:], operands)
	return b
}

// Add appends an operand.
func (b *Builder) Add(operand mach.Operand) {
	b.operands[b.count] = operand
	b.count++
	b.places++
}

// AddZero appends the register that always holds zero.
func (b *Builder) AddZero() {
	b.Zeros |= 1 << b.places
	b.places++
}

// AddOrZero appends a use of v, or the register that always holds zero if that does as well.
func (b *Builder) AddOrZero(s *State, v ssa.Value) {
	if s.IsZero(v) && !s.IsFloat(v) {
		b.AddZero()
	} else {
		b.Add(s.Use(v))
	}
}

// Emit emits the instruction.
func (b *Builder) Emit(s *State) { s.Emit(b.Instr, b.operands[:b.count]...) }

// WithConditions completes the rules of a target that tests through its flags. The rule truth gets
// each comparison and overflow test that has none, and branch the branches and checks.
func WithConditions(truth, branch Rule, given []Rule) []Rule {
	rules := make([]Rule, ssa.OpCount)
	for op := ssa.OpAddOverflowsS; op <= ssa.OpFloatLessEq; op++ {
		rules[op] = truth
	}
	rules[ssa.OpLessPairS], rules[ssa.OpLessPairU], rules[ssa.OpCheck], rules[ssa.OpBranch] = truth, truth, branch, branch
	for op, rule := range given {
		if rule != nil {
			rules[op] = rule
		}
	}
	return rules
}

// Unary returns the rule for an operation that is one instruction on one register.
func Unary(op mach.Op) Rule {
	return func(s *State, v ssa.Value) {
		s.Emit(mach.Instr{Op: op, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)))
	}
}

// Binary returns the rule for an operation that is one instruction on two registers.
func Binary(op mach.Op) Rule {
	return func(s *State, v ssa.Value) {
		s.Emit(mach.Instr{Op: op, Size: s.Size(v)}, s.Def(v), s.Use(s.Arg(v, 0)), s.Use(s.Arg(v, 1)))
	}
}

// Truncate is the rule of a target that leaves the upper bits of a narrow integer unspecified.
func Truncate(s *State, v ssa.Value) { s.Alias(v, s.Reg(s.Arg(v, 0))) }

// Bitcast is the rule of a target whose OpMove goes between the classes.
func Bitcast(s *State, v ssa.Value) {
	if x := s.Arg(v, 0); s.IsFloat(x) == s.IsFloat(v) {
		s.Alias(v, s.Reg(x))
	} else {
		Unary(mach.OpMove)(s, v)
	}
}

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
	if x, y = s.Args(v); s.Op(x) == ssa.OpConst {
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
	if amount &= int64(width - 1); amount == 0 {
		op = ssa.OpShl
	}
	return Shift{s.Arg(v, 0), op, uint8(amount)}, ok
}

// FreeToRepeat reports whether v is best left to its users, if each can compute it for nothing.
// That is so for any number of them, but its arguments then live as long as the last.
func (s *State) FreeToRepeat(v ssa.Value) bool { return s.SingleUse(v) && s.Near(v) || s.InBlock(v) }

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
