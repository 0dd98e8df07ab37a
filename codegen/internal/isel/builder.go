package isel

import (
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

// Operand returns one that has been added.
func (b *Builder) Operand(index int) mach.Operand { return b.operands[index] }

// AddArguments appends a use of each argument of v.
func (b *Builder) AddArguments(s *State, v ssa.Value) {
	for _, arg := range s.Source.Args(v) {
		b.Add(s.Use(arg))
	}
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

// Decide makes the instruction the branch or the check v, whose argument is true under a condition.
func (b *Builder) Decide(s *State, v ssa.Value, holds mach.Condition) {
	if s.Op(v) == ssa.OpCheck {
		holds = holds.Negated()
	}
	b.Exit, b.Condition = s.Exit(v), holds
}
