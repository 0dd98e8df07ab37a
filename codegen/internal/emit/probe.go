package emit

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
)

// On a machine whose calls do not touch the stack, a function may leave UnprobedBytes untouched, and
// its callee then step down by ProbeStep. Together they stay short of a guard page.
const (
	UnprobedBytes = 1024
	ProbeStep     = 2048
)

// AfterPrologue is the depth of a stack pointer that the frame is no longer found by.
const AfterPrologue = -1

// StackMover emits the instructions that LowerStack is made of.
type StackMover interface {
	// Lower moves the stack pointer down by at most ProbeStep.
	Lower(bytes int64)
	// Probe touches the top of the stack.
	Probe()
	// SetLimit puts the address some bytes below the stack pointer in a scratch register, and returns that.
	SetLimit(bytes int64) mach.Phys
	// RepeatAboveLimit jumps unless the stack pointer has reached that address.
	RepeatAboveLimit(again asm.Label)
}

// LowerStack moves the stack pointer down, touching the stack often enough to meet a guard page.
// It starts depth bytes below the caller's stack pointer, unless that is AfterPrologue.
func (e *Emitter) LowerStack(mover StackMover, bytes, depth int64) {
	const maxUnrolled = 3
	lowered, stackPointer := int64(0), e.Func.Target.StackPointer
	moved := func(base mach.Phys) {
		if depth != AfterPrologue {
			e.Unwind(FrameAt, base, depth+lowered)
		}
	}
	if bytes > maxUnrolled*ProbeStep {
		lowered = bytes &^ (ProbeStep - 1)
		moved(mover.SetLimit(lowered))
		again := e.Buffer.NewLabel()
		e.Bind(again)
		mover.Lower(ProbeStep)
		mover.Probe()
		mover.RepeatAboveLimit(again)
		moved(stackPointer)
	}
	for lowered < bytes {
		step := min(bytes-lowered, ProbeStep)
		lowered += step
		mover.Lower(step)
		if moved(stackPointer); step > UnprobedBytes {
			mover.Probe()
		}
	}
}
