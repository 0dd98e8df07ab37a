package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
)

// Enter emits the prologue.
func (e *encoder) Enter() {
	frame, depth := &e.Func.Frame, int64(8)
	if frame.Realigns {
		e.push(rbp, 16)
		e.setFramePointer(16)
		e.put(x86.AND, 8, reg(rsp), x86.Imm(-e.Func.Target.StackAlignment))
		e.lower(mach.AlignUp(frame.Size, e.Func.Target.StackAlignment), r11, func(mach.Phys, int64) {})
		return
	}
	for p := range frame.Saved.All() {
		depth += 8
		e.push(p, depth)
	}
	e.lower(frame.Size, r11, func(base mach.Phys, lowered int64) { e.Unwind(emit.FrameAt, base, depth+lowered) })
	if frame.HasPointer {
		e.setFramePointer(depth + frame.Size)
	}
	if alignment := frame.CallAlignment; alignment > 0 {
		e.probe()
		e.lower(alignment, r11, func(mach.Phys, int64) {})
		e.put(x86.ADD, 8, reg(rsp), x86.Imm(alignment-e.Func.Target.StackAlignment))
		e.put(x86.AND, 8, reg(rsp), x86.Imm(-alignment))
	}
}

func (e *encoder) push(p mach.Phys, depth int64) {
	e.put(x86.PUSH, 8, reg(p))
	e.Unwind(emit.FrameAt, rsp, depth)
	e.Unwind(emit.SavedAt, p, depth)
}

func (e *encoder) setFramePointer(depth int64) {
	e.put(x86.MOV, 8, reg(rbp), reg(rsp))
	e.Unwind(emit.FrameAt, rbp, depth)
}

// lower moves the stack pointer down, touching each page so as not to step over a guard. It tells
// moved of each register that comes to lie some bytes below where the stack pointer was.
func (e *encoder) lower(bytes int64, scratch mach.Phys, moved func(base mach.Phys, lowered int64)) {
	const maxUnrolled = 4
	subtract := func(bytes int64) { e.put(x86.SUB, 8, reg(rsp), x86.Imm(bytes)) }
	pages := bytes / pageBytes * pageBytes
	if pages > maxUnrolled*pageBytes {
		e.put(x86.LEA, 8, reg(scratch), x86.Mem(x86.RSP, int32(-pages)))
		moved(scratch, pages)
		again := e.Buffer.NewLabel()
		e.Bind(again)
		subtract(pageBytes)
		e.probe()
		e.put(x86.CMP, 8, reg(rsp), reg(scratch))
		e.putIf(x86.NotEqual, x86.JCC, 0, x86.ToLabel(again))
		moved(rsp, pages)
	} else {
		for done := int64(pageBytes); done <= pages; done += pageBytes {
			subtract(pageBytes)
			moved(rsp, done)
			e.probe()
		}
	}
	if bytes > pages {
		subtract(bytes - pages)
		moved(rsp, bytes)
	}
}

func (e *encoder) probe() { e.put(x86.OR, 4, x86.Mem(x86.RSP, 0), x86.Imm(0)) }

func (e *encoder) allocate(def mach.Phys, bytes int64) {
	e.probe()
	e.lower(bytes, def, func(mach.Phys, int64) {})
	e.put(x86.LEA, 8, reg(def), x86.Mem(x86.RSP, int32(e.Func.Frame.OutgoingBytes)))
}

func (e *encoder) leave() {
	frame := &e.Func.Frame
	if frame.Size == 0 && frame.Saved == 0 {
		e.put(x86.RET, 0)
		return
	}
	e.Unwind(emit.Remember, 0, 0)
	if frame.HasPointer {
		e.put(x86.LEA, 8, reg(rsp), x86.Mem(x86.RBP, int32(frame.Size)))
	} else if frame.Size > 0 {
		e.put(x86.ADD, 8, reg(rsp), x86.Imm(frame.Size))
	}
	depth := frame.SaveBytes
	e.Unwind(emit.FrameAt, rsp, depth)
	for p := r15; depth > 8; p-- {
		if frame.Saved.Has(p) {
			depth -= 8
			e.put(x86.POP, 8, reg(p))
			e.Unwind(emit.FrameAt, rsp, depth)
		}
	}
	e.put(x86.RET, 0)
	e.Unwind(emit.Restore, 0, 0)
}
