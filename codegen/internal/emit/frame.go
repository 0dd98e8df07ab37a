package emit

import "github.com/secc-lang/secc/codegen/internal/mach"

// The parts of prologues and epilogues that do not depend on how a target saves registers.

// AfterPrologue is the depth of a stack pointer that the frame is no longer found by.
const AfterPrologue = -1

// CompleteFrame ends a prologue that has come depth bytes below the caller's stack pointer.
func (e *Emitter) CompleteFrame(depth int64) {
	frame, target := &e.Func.Frame, e.Func.Target
	whole := frame.SaveBytes + frame.Size
	e.LowerStack(whole-depth, depth, target.Probing.Limit)
	if frame.HasPointer || frame.Realigns {
		e.SetFramePointer(whole)
	}
}

// SetFramePointer copies the stack pointer, which is depth bytes below the caller's.
func (e *Emitter) SetFramePointer(depth int64) {
	target := e.Func.Target
	e.encoder.AddConstant(target.FramePointer, target.StackPointer, 0)
	e.Unwind(FrameAt, target.FramePointer, depth)
}

// Leave emits an epilogue. It raises the stack pointer to depth bytes below the caller's, and leaves
// the rest to restoreAndReturn.
func (e *Emitter) Leave(depth int64, restoreAndReturn func()) {
	frame, target := &e.Func.Frame, e.Func.Target
	if frame.Size == 0 && frame.Saved == 0 {
		restoreAndReturn()
		return
	}
	e.Unwind(remember, 0, 0)
	base := target.StackPointer
	if frame.HasPointer {
		base = target.FramePointer
	}
	e.encoder.AddConstant(target.StackPointer, base, frame.SaveBytes+frame.Size-depth)
	e.Unwind(FrameAt, target.StackPointer, depth)
	restoreAndReturn()
	e.Unwind(restore, 0, 0)
}

// Allocate expands a mach.OpStackAlloc on a machine whose calls do not touch the stack. It leaves
// slack more bytes below the result, for the target to align that.
func (e *Emitter) Allocate(result mach.Phys, bytes, slack int64) {
	target := e.Func.Target
	if bytes+slack > 0 {
		e.LowerStack(bytes+slack, AfterPrologue, target.Probing.Limit)
		e.encoder.Probe()
	}
	e.encoder.AddConstant(result, target.StackPointer, e.Func.Frame.OutgoingBytes+slack)
}

// LowerStack moves the stack pointer down, touching the stack often enough to meet a guard page.
// It starts depth bytes below the caller's stack pointer, unless that is AfterPrologue, and may change limit.
func (e *Emitter) LowerStack(bytes, depth int64, limit mach.Phys) {
	probing, stackPointer, lowered := &e.Func.Target.Probing, e.Func.Target.StackPointer, int64(0)
	moved := func(base mach.Phys) {
		if depth != AfterPrologue {
			e.Unwind(FrameAt, base, depth+lowered)
		}
	}
	if bytes > probing.Unrolled {
		lowered = bytes &^ (probing.Step - 1)
		e.encoder.AddConstant(limit, stackPointer, -lowered)
		moved(limit)
		again := e.Buffer.NewLabel()
		e.Bind(again)
		e.encoder.AddConstant(stackPointer, stackPointer, -probing.Step)
		e.encoder.Probe()
		e.encoder.RepeatAbove(limit, again)
		moved(stackPointer)
	}
	for lowered < bytes {
		step := min(bytes-lowered, probing.Step)
		lowered += step
		e.encoder.AddConstant(stackPointer, stackPointer, -step)
		moved(stackPointer)
		if step > probing.Untouched {
			e.encoder.Probe()
		}
	}
}
