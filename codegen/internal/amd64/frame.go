package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
)

// Prologues and epilogues. Registers are pushed in the order of their numbers.

// Enter emits the prologue.
func (e *encoder) Enter() {
	frame, target := &e.Func.Frame, e.Func.Target
	depth := int64(wordBytes) // the return address
	if frame.Realigns {
		e.SetFramePointer(e.push(rbp, depth))
		e.put(x86.AND, 8, reg(rsp), x86.Imm(-target.StackAlignment))
		e.LowerStack(mach.AlignUp(frame.Size, target.StackAlignment), emit.AfterPrologue, target.Probing.Limit)
		return
	}
	for p := range frame.Saved.All() {
		depth = e.push(p, depth)
	}
	e.CompleteFrame(depth)
	if alignment := frame.CallAlignment; alignment > 0 {
		e.Probe()
		e.LowerStack(alignment, emit.AfterPrologue, target.Probing.Limit)
		e.AddConstant(rsp, rsp, alignment-target.StackAlignment)
		e.put(x86.AND, 8, reg(rsp), x86.Imm(-alignment))
	}
}

// push saves a register below depth bytes, and returns the new depth.
func (e *encoder) push(p mach.Phys, depth int64) int64 {
	depth += wordBytes
	e.put(x86.PUSH, 8, reg(p))
	e.Unwind(emit.FrameAt, rsp, depth)
	e.Unwind(emit.SavedAt, p, depth)
	return depth
}

func (e *encoder) restoreAndReturn() {
	frame := &e.Func.Frame
	for p, depth := r15, frame.SaveBytes; depth > wordBytes; p-- {
		if frame.Saved.Has(p) {
			depth -= wordBytes
			e.put(x86.POP, 8, reg(p))
			e.Unwind(emit.FrameAt, rsp, depth)
		}
	}
	e.put(x86.RET, 0)
}

// AddConstant sets a register to base + value.
func (e *encoder) AddConstant(to, base mach.Phys, value int64) {
	switch {
	case to != base && value == 0:
		e.move(to, base, 8)
	case to != base:
		e.put(x86.LEA, 8, reg(to), x86.Mem(x86.Register(base), int32(value)))
	case value < 0:
		e.put(x86.SUB, 8, reg(to), x86.Imm(-value))
	case value > 0:
		e.put(x86.ADD, 8, reg(to), x86.Imm(value))
	}
}

// Probe touches the top of the stack, and leaves it as it is.
func (e *encoder) Probe() { e.put(x86.OR, 4, x86.Mem(x86.RSP, 0), x86.Imm(0)) }

// RepeatAbove ends a loop of probes.
func (e *encoder) RepeatAbove(limit mach.Phys, again asm.Label) {
	e.put(x86.CMP, 8, reg(rsp), reg(limit))
	e.putIf(x86.NotEqual, x86.JCC, 0, x86.ToLabel(again))
}

// allocate expands mach.OpStackAlloc. It first touches what an earlier step may have left untouched.
func (e *encoder) allocate(result mach.Phys, bytes int64) {
	e.Probe()
	e.LowerStack(bytes, emit.AfterPrologue, result)
	e.put(x86.LEA, 8, reg(result), x86.Mem(x86.RSP, int32(e.Func.Frame.OutgoingBytes)))
}
