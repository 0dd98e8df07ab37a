package riscv

// Prologues and epilogues. Float registers are saved highest, where they are aligned.

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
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
			if e.memory(accessOp(op, register(p), file.size), register(p), isa.SP, int32(firstStep(frame)-depth)); op == opStore {
				e.Unwind(emit.SavedAt, p, depth)
			}
		}
	}
}

// Enter emits the prologue.
func (e *encoder) Enter() {
	frame := &e.Func.Frame
	first, whole := firstStep(frame), frame.SaveBytes+frame.Size
	if first > 0 {
		e.Lower(first)
		e.Unwind(emit.FrameAt, stackPointer, first)
	}
	e.transferSaved(opStore)
	e.LowerStack(e, whole-first, first)
	if frame.HasPointer {
		e.move(register(framePointer), isa.SP, 4)
		e.Unwind(emit.FrameAt, framePointer, whole)
	}
}

// Lower is for emit.StackMover, as are the next three.
func (e *encoder) Lower(bytes int64) { e.addConstant(isa.SP, isa.SP, -bytes) }

func (e *encoder) Probe() { e.memory(isa.SW, isa.Zero, isa.SP, 0) }

func (e *encoder) SetLimit(bytes int64) mach.Phys {
	e.addConstant(scratch, isa.SP, -bytes)
	return mach.Phys(scratch)
}

func (e *encoder) RepeatAboveLimit(again asm.Label) { e.branch(isa.BNE, isa.SP, scratch, again) }

// allocate expands mach.OpStackAlloc.
func (e *encoder) allocate(result isa.Register, bytes int64) {
	if e.LowerStack(e, bytes, emit.AfterPrologue); bytes > 0 {
		e.Probe()
	}
	e.addConstant(result, isa.SP, e.Func.Frame.OutgoingBytes)
}

// leave emits the epilogue.
func (e *encoder) leave() {
	frame := &e.Func.Frame
	first, whole := firstStep(frame), frame.SaveBytes+frame.Size
	if whole > 0 {
		e.Unwind(emit.Remember, 0, 0)
		base := isa.SP
		if frame.HasPointer {
			base = register(framePointer)
		}
		e.addConstant(isa.SP, base, whole-first)
		e.Unwind(emit.FrameAt, stackPointer, first)
		e.transferSaved(opLoad)
		e.Lower(-first)
		e.Unwind(emit.FrameAt, stackPointer, 0)
	}
	if e.memory(isa.JALR, isa.Zero, isa.RA, 0); whole > 0 {
		e.Unwind(emit.Restore, 0, 0)
	}
}
