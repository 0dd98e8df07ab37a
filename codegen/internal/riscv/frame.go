package riscv

// Prologues and epilogues. Float registers are saved highest, where they are aligned.

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
)

// firstStep returns how far the stack pointer moves before registers are saved: over the whole frame
// if compressed instructions then still reach them.
func firstStep(frame *mach.Frame) int64 {
	const reach = 256
	if whole := frame.SaveBytes + frame.Size; whole <= reach {
		return whole
	}
	return mach.AlignUp(frame.SaveBytes, stackAlignment)
}

// transferSaved stores or loads the saved registers, with the stack pointer at its first step.
func (e *encoder) transferSaved(op mach.Op) {
	frame, depth := &e.Func.Frame, int64(0)
	for _, file := range [...]struct {
		registers mach.RegSet
		size      uint8
	}{{floatRegisters, e.floatBytes}, {integerFile, 4}} {
		for p := range (frame.Saved & file.registers).All() {
			depth += int64(file.size)
			e.memory(accessOp(op, register(p), file.size), register(p), isa.SP, int32(firstStep(frame)-depth))
			if op == risc.Store {
				e.Unwind(emit.SavedAt, p, depth)
			}
		}
	}
}

// Enter emits the prologue.
func (e *encoder) Enter() {
	first := firstStep(&e.Func.Frame)
	if first > 0 {
		e.addConstant(isa.SP, isa.SP, -first)
		e.Unwind(emit.FrameAt, stackPointer, first)
	}
	e.transferSaved(risc.Store)
	e.CompleteFrame(first)
}

func (e *encoder) restoreAndReturn() {
	e.transferSaved(risc.Load)
	if first := firstStep(&e.Func.Frame); first > 0 {
		e.addConstant(isa.SP, isa.SP, first)
		e.Unwind(emit.FrameAt, stackPointer, 0)
	}
	e.memory(isa.JALR, isa.Zero, isa.RA, 0)
}

// AddConstant sets a register to base + value.
func (e *encoder) AddConstant(to, base mach.Phys, value int64) {
	e.addConstant(register(to), register(base), value)
}

// Probe touches the top of the stack.
func (e *encoder) Probe() { e.memory(isa.SW, isa.Zero, isa.SP, 0) }

// RepeatAbove ends a loop of probes.
func (e *encoder) RepeatAbove(limit mach.Phys, again asm.Label) {
	e.branch(isa.BNE, isa.SP, register(limit), again)
}
