package riscv

// Atomic operations, with the fences of the psABI. The feature `a` changes only whole words, so a byte
// or a halfword is changed under a mask, in the word that holds it.

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
	"github.com/secc-lang/secc/ssa"
)

var atomicForms = [...]struct{ combine, single isa.Op }{
	ssa.OpAtomicSwap: {single: isa.AMOSWAPW},
	ssa.OpAtomicAdd:  {isa.ADD, isa.AMOADDW},
	ssa.OpAtomicAnd:  {isa.AND, isa.AMOANDW},
	ssa.OpAtomicOr:   {isa.OR, isa.AMOORW},
	ssa.OpAtomicXor:  {isa.XOR, isa.AMOXORW},
}

// selectAtomic gives a narrow exchange the operands old word, address of the word, shifted values and mask.
func selectAtomic(s *isel.State, v ssa.Value) {
	if !s.Op(v).Exchanges() || s.Size(v) == 4 {
		isel.Atomic(risc.Atomic, func(*isel.State, ssa.Value) int { return 0 })(s, v)
		return
	}
	address, old := s.Reg(s.Arg(v, 0)), s.Temp(mach.Word)
	count := emitImmediate(s, risc.ShiftLeft, s.Temp(mach.Word), address, 3) // a shift reads five bits of it
	shifted := func(r mach.Reg) mach.Operand {
		result := s.Temp(mach.Word)
		s.Emit(mach.Instr{Op: risc.ShiftLeft, Size: 4}, mach.Def(result), mach.Use(r), mach.Use(count))
		return mach.Use(result)
	}
	b := s.BuildAtomic(risc.Atomic, v, mach.DefEarly(old), mach.Use(emitImmediate(s, risc.And, s.Temp(mach.Word), address, -4)))
	for _, arg := range s.Source.Args(v)[1:] {
		b.Add(shifted(s.Reg(arg)))
	}
	b.Add(shifted(s.Integer(1<<(8*s.Size(v))-1, 4)))
	b.Emit(s)
	if s.Needed(v) {
		s.Emit(mach.Instr{Op: risc.ShiftRight, Size: 4}, s.Def(v), mach.Use(old), mach.Use(count))
	}
}

// fence emits one that gives an order to the plain accesses around it.
func (e *encoder) fence(order ssa.Order) {
	before, after := isa.Reads|isa.Writes, isa.Reads|isa.Writes
	switch order {
	case ssa.Acquire:
		before = isa.Reads
	case ssa.Release:
		after = isa.Writes
	}
	e.put(isa.New(isa.FENCE, isa.Fenced(before), isa.Fenced(after)))
}

func (e *encoder) fenceIf(needed bool, order ssa.Order) {
	if needed {
		e.fence(order)
	}
}

func (e *encoder) ordered(op isa.Op, acquires, releases bool, args ...isa.Operand) {
	in := isa.New(op, args...)
	if acquires {
		in.Ordering |= isa.Acquire
	}
	if releases {
		in.Ordering |= isa.Release
	}
	e.put(in)
}

func (e *encoder) atomic(instr *mach.Instr, o []isa.Register) {
	switch a, size := ssa.UnpackAtomic(instr.Imm), instr.Size; {
	case a.Op == ssa.OpFence:
		e.fence(a.Order)
	case a.Op == ssa.OpAtomicLoad:
		e.fenceIf(a.Order == ssa.Sequential, ssa.Sequential)
		e.memory(accessOp(risc.Load, o[0], size), o[0], o[1], 0)
		e.fenceIf(a.Order.Acquires(), ssa.Acquire)
	case a.Op == ssa.OpAtomicStore:
		e.fenceIf(a.Order.Releases(), ssa.Release)
		e.memory(accessOp(risc.Store, o[1], size), o[1], o[0], 0)
		e.fenceIf(a.Order == ssa.Sequential, ssa.Sequential)
	case size == 4 && a.Op != ssa.OpAtomicCompareSwap:
		e.ordered(atomicForms[a.Op].single, a.Order.Acquires(), a.Order.Releases(), isa.Reg(o[0]), isa.Reg(o[2]), isa.Mem(o[1], 0))
	default:
		e.exclusiveAtomic(a, size < 4, o)
	}
}

func (e *encoder) exclusiveAtomic(a ssa.Atomic, isMasked bool, o []isa.Register) {
	old, memory, value, mask := o[0], isa.Mem(o[1], 0), o[2], o[len(o)-1]
	next := value
	differences := func(from isa.Register) {
		e.registers(isa.XOR, scratch, from, old)
		e.registers(isa.AND, scratch, scratch, mask)
	}
	e.ExclusiveLoop(a.Op, emit.Exclusives{
		Load: func() { e.ordered(isa.LRW, a.Order.Acquires(), a.Order == ssa.Sequential, isa.Reg(old), memory) },
		Compare: func(leave asm.Label) {
			next = o[3]
			if isMasked {
				differences(value)
				e.branch(isa.BNE, scratch, isa.Zero, leave)
			} else {
				e.branch(isa.BNE, old, value, leave)
			}
		},
		Combine: func() {
			next = scratch
			e.registers(atomicForms[a.Op].combine, next, old, value)
		},
		Store: func(retry asm.Label) {
			if isMasked {
				differences(next)
				next = scratch
				e.registers(isa.XOR, next, next, old)
			}
			e.ordered(isa.SCW, false, a.Order.Releases(), isa.Reg(scratch), isa.Reg(next), memory)
			e.branch(isa.BNE, scratch, isa.Zero, retry)
		},
	})
}
