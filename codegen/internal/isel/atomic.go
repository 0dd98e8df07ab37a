package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// An atomic operation is one machine instruction, which the encoder expands, with its fences and its
// loop. So nothing is scheduled across it, and no spill can fall between an exclusive load and its store.

// BuildAtomic starts the instruction for the atomic operation v. Imm is the packed ssa.Atomic, and Size that of the memory.
func (s *State) BuildAtomic(op mach.Op, v ssa.Value, operands ...mach.Operand) Builder {
	instr, sized := s.Instr(v), v
	if instr.Op == ssa.OpAtomicStore {
		sized = s.Arg(v, 1)
	}
	b := Build(op, s.Size(sized), operands...)
	b.Imm, b.Effects = instr.Atomic().Pack(), mach.Reads|mach.Writes|mach.Barrier
	return b
}

// Atomic returns a rule whose operands are the results, as many temporaries as the given function asks
// for, and the arguments. Results and temporaries share no register with an argument.
func Atomic(op mach.Op, temporaries func(s *State, v ssa.Value) int) Rule {
	return func(s *State, v ssa.Value) {
		b := s.BuildAtomic(op, v)
		switch s.Type(v) {
		case ssa.Void:
		case ssa.Tuple:
			b.Add(mach.DefEarly(s.Result(0)))
			b.Add(mach.DefEarly(s.Result(1)))
		default:
			if s.Op(v) == ssa.OpAtomicLoad {
				b.Add(s.Def(v))
			} else {
				b.Add(mach.DefEarly(s.Reg(v)))
			}
		}
		for range temporaries(s, v) {
			b.Add(mach.DefEarly(s.Temp(mach.Word)))
		}
		b.AddArguments(s, v)
		b.Emit(s)
	}
}
