package thumb

// Prologues and epilogues. Core registers are pushed first, and then a run of float registers from d8 on.

import (
	"math/bits"

	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

const stackAlignment = 8

// planSaves chooses what to push.
func planSaves(frame *mach.Frame) int64 {
	if frame.Realigns {
		frame.Saved |= framePointer.Set()
	}
	frame.SaveLink(link)
	if frame.Saved&coreRegisters != 0 {
		frame.Saved |= link.Set()
	}
	if floats := frame.Saved & floatRegisters; floats != 0 {
		frame.Saved |= keptFloats & (1<<bits.Len64(uint64(floats)) - 1)
	}
	// One more register aligns the stack for less than moving the pointer twice does.
	core := frame.Saved & coreRegisters
	if frame.Calls && core.Len()%2 == 1 && len(frame.Spills) == 0 && frame.OutgoingBytes == 0 {
		spare := (keptCore | mach.Phys(scratch).Set()) &^ core
		frame.Saved |= spare & -spare
	}
	return 4*int64((frame.Saved&coreRegisters).Len()) + 8*int64((frame.Saved&floatRegisters).Len())
}

func savedFloats(frame *mach.Frame) isa.Operand {
	return isa.FloatList(register(firstKept, 8), (frame.Saved & floatRegisters).Len())
}

// Enter emits the prologue.
func (e *encoder) Enter() {
	frame := &e.Func.Frame
	core, depth := frame.Saved&coreRegisters, int64(0)
	if core != 0 {
		e.op(isa.PUSH, isa.List(uint16(core)))
		depth = e.pushed(core, 4, depth)
	}
	if floats := frame.Saved & floatRegisters; floats != 0 {
		e.op(isa.VPUSH, savedFloats(frame))
		depth = e.pushed(floats, 8, depth)
	}
	e.CompleteFrame(depth)
	if frame.Realigns {
		e.op(isa.BIC, isa.Reg(scratch), isa.Reg(isa.Register(framePointer)), isa.Imm(stackAlignment-1))
		e.move(isa.SP, scratch, isa.Always)
	}
}

// pushed describes a push of registers of a size onto depth bytes, and returns the new depth.
func (e *encoder) pushed(registers mach.RegSet, size, depth int64) int64 {
	depth += size * int64(registers.Len())
	e.Unwind(emit.FrameAt, stackPointer, depth)
	at := depth
	for p := range registers.All() {
		e.Unwind(emit.SavedAt, p, at)
		at -= size
	}
	return depth
}

// AddConstant sets a register to base + value. The stack pointer can only be added to itself.
func (e *encoder) AddConstant(to, base mach.Phys, value int64) {
	if to == stackPointer && base != stackPointer {
		e.move(isa.SP, isa.Register(base), isa.Always)
		base = stackPointer
	}
	e.addConstant(isa.Register(to), isa.Register(base), int32(value))
}

// Probe touches the top of the stack.
func (e *encoder) Probe() { e.op(isa.STR, isa.Reg(isa.R0), isa.Mem(isa.SP, 0)) }

// RepeatAbove ends a loop of probes.
func (e *encoder) RepeatAbove(limit mach.Phys, again asm.Label) {
	e.op(isa.CMP, isa.Reg(isa.SP), isa.Reg(isa.Register(limit)))
	e.branch(isa.NE, again)
}

// allocate expands mach.OpStackAlloc, whose block is aligned more than the stack is.
func (e *encoder) allocate(result mach.Phys, bytes int64) {
	const alignment = 16
	e.Allocate(result, bytes, alignment-stackAlignment)
	block := isa.Reg(isa.Register(result))
	e.op(isa.BIC, block, block, isa.Imm(alignment-1))
}

func (e *encoder) leave() {
	frame := &e.Func.Frame
	if frame.Size == 0 && !frame.HasPointer && frame.Saved&floatRegisters == 0 {
		e.restoreAndReturn() // in one instruction, so a debugger sees no step between
	} else {
		e.Leave(frame.SaveBytes, e.restoreAndReturn)
	}
}

func (e *encoder) restoreAndReturn() {
	frame := &e.Func.Frame
	core := frame.Saved & coreRegisters
	if frame.Saved != core {
		e.op(isa.VPOP, savedFloats(frame))
		e.Unwind(emit.FrameAt, stackPointer, 4*int64(core.Len()))
	}
	if core != 0 {
		e.op(isa.POP, isa.List(uint16(core&^link.Set())|1<<isa.PC))
	} else {
		e.op(isa.BX, isa.Reg(isa.LR))
	}
}
