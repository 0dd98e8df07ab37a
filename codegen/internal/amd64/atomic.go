package amd64

// Atomic operations. Loads acquire and stores release as they are, and a locked instruction is a full fence.

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
	"github.com/secc-lang/secc/ssa"
)

var atomicCodes = [...]x86.Op{ssa.OpAtomicAdd: x86.ADD, ssa.OpAtomicAnd: x86.AND, ssa.OpAtomicOr: x86.OR, ssa.OpAtomicXor: x86.XOR}

// selectAtomic makes an opAtomic, whose last operand is the address, after the value if there is one.
func selectAtomic(s *isel.State, v ssa.Value) {
	a, b := s.Instr(v).Atomic(), s.BuildAtomic(opAtomic, v)
	add := func(operands ...mach.Operand) {
		for _, operand := range operands {
			b.Add(operand)
		}
	}
	switch {
	case a.Op == ssa.OpFence:
		b.Emit(s)
		return
	case a.Op == ssa.OpAtomicLoad:
		add(s.Def(v))
	case a.Op == ssa.OpAtomicStore && a.Order != ssa.Sequential, a.Op.Combines() && !s.Needed(v):
		b.Form = formMemoryRegister
		add(s.Use(s.Arg(v, 1)))
	case a.Op == ssa.OpAtomicCompareSwap:
		add(mach.DefFixed(s.Reg(v), rax), mach.UseFixed(s.Reg(s.Arg(v, 1)), rax), s.Use(s.Arg(v, 2)))
	case a.Op == ssa.OpAtomicStore:
		add(mach.DefTied(s.Temp(mach.Word)), mach.UseTied(s.Reg(s.Arg(v, 1))))
	case a.Op == ssa.OpAtomicSwap || a.Op == ssa.OpAtomicAdd:
		add(mach.DefTied(s.Reg(v)), mach.UseTied(s.Reg(s.Arg(v, 1))))
	default:
		// The first guess is a value of its own, which keeps the arguments out of rax while the loop runs.
		guess := s.Temp(mach.Word)
		load := s.BuildAtomic(opAtomic, v, mach.Def(guess), s.Use(s.Arg(v, 0)))
		load.Imm = ssa.Atomic{Op: ssa.OpAtomicLoad}.Pack()
		load.Emit(s)
		add(mach.DefFixed(s.Reg(v), rax), mach.DefEarly(s.Temp(mach.Word)), mach.UseFixed(guess, rax), s.Use(s.Arg(v, 1)))
	}
	add(s.Use(s.Arg(v, 0)))
	b.Emit(s)
}

func (e *encoder) locked(op x86.Op, size uint8, memory, source x86.Operand) {
	instruction := x86.New(op, x86.Size(size), memory, source)
	instruction.Prefix = x86.Lock
	e.write(instruction)
}

func (e *encoder) atomic(instr *mach.Instr, operands []mach.Operand) {
	a, size := ssa.UnpackAtomic(instr.Imm), instr.Size
	if a.Op == ssa.OpFence {
		if a.Order == ssa.Sequential {
			e.put(x86.MFENCE, 0)
		}
		return
	}
	last := len(operands) - 1
	memory, value := x86.MemIndexed(x86.Register(operands[last].Phys), x86.NoRegister, 1, 0), reg(operands[last-1].Phys)
	switch {
	case a.Op == ssa.OpAtomicLoad:
		e.put([...]x86.Op{1: x86.MOVZXB, 2: x86.MOVZXW, 4: x86.MOV, 8: x86.MOV}[size], max(size, 4), value, memory)
	case instr.Form == formMemoryRegister && a.Op == ssa.OpAtomicStore:
		e.put(x86.MOV, size, memory, value)
	case instr.Form == formMemoryRegister:
		e.locked(atomicCodes[a.Op], size, memory, value)
	case a.Op == ssa.OpAtomicCompareSwap:
		e.locked(x86.CMPXCHG, size, memory, value)
	case a.Op == ssa.OpAtomicAdd:
		e.locked(x86.XADD, size, memory, value)
	case a.Op.Combines():
		retry, next := e.Buffer.NewLabel(), reg(operands[1].Phys)
		e.Bind(retry)
		e.put(x86.MOV, max(size, 4), next, reg(rax))
		e.put(atomicCodes[a.Op], max(size, 4), next, value)
		e.locked(x86.CMPXCHG, size, memory, next)
		e.putIf(x86.NotEqual, x86.JCC, 0, x86.ToLabel(retry))
	default:
		e.put(x86.XCHG, size, memory, value)
	}
}
