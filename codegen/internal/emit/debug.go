package emit

import (
	"path"
	"strconv"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/dwarfwrite"
	"github.com/secc-lang/secc/ssa"
)

// Unwinding is what call-frame information needs to know about a target.
type Unwinding struct {
	Numbers       []uint16 // the DWARF number of each mach.Phys
	ReturnAddress uint16   // the DWARF number of its column
	PushedByCall  int64    // the bytes of a return address that is on the stack at entry, or 0
}

// Convention returns the state of every frame at its function's first instruction.
func (u *Unwinding) Convention(target *mach.Target) dwarfwrite.FrameConvention {
	rules := []dwarfwrite.FrameRule{{Op: dwarfwrite.FrameDefineCFA, Register: u.Numbers[target.StackPointer], Value: u.PushedByCall}}
	if u.PushedByCall > 0 {
		rules = append(rules, dwarfwrite.FrameRule{Op: dwarfwrite.FrameSave, Register: u.ReturnAddress, Value: -u.PushedByCall})
	}
	return dwarfwrite.FrameConvention{ReturnAddress: u.ReturnAddress, Initial: rules}
}

// StepKind is a kind of change to the frame.
type StepKind uint8

// The kinds of step.
const (
	FrameAt  StepKind = iota // the caller's stack pointer is Register + Bytes
	SavedAt                  // the caller's Register is kept Bytes below the caller's stack pointer
	remember                 // before an epilogue
	restore                  // after it: all is again as at remember
	lost                     // the caller's Register is gone
)

var frameOps = [...]dwarfwrite.FrameOp{
	FrameAt: dwarfwrite.FrameDefineCFA, SavedAt: dwarfwrite.FrameSave, remember: dwarfwrite.FrameRememberState, restore: dwarfwrite.FrameRestoreState,
	lost: dwarfwrite.FrameUndefine,
}

type lineMark struct {
	label       asm.Label
	pos         ssa.Pos
	prologueEnd bool
}

type stepMark struct {
	label asm.Label
	rule  dwarfwrite.FrameRule
}

// Unwind records what the instruction just emitted did to the frame.
func (e *Emitter) Unwind(kind StepKind, register mach.Phys, bytes int64) {
	if !e.debug {
		return
	}
	if kind == SavedAt {
		bytes = -bytes
	}
	rule := dwarfwrite.FrameRule{Op: frameOps[kind], Register: e.description.Unwinding.Numbers[register], Value: bytes}
	e.steps = append(e.steps, stepMark{e.Buffer.Mark(), rule})
}

// takeBackPrologue starts the function again, and keeps only what the prologue said about the frame.
func (e *Emitter) takeBackPrologue() {
	e.prologue, e.steps, e.lines = append(e.prologue[:0], e.steps...), e.steps[:0], e.lines[:0]
	e.text, e.pos = nil, 0
	e.Buffer.Reset()
	e.markPosition(e.Func.Source.Pos)
}

// describeFrame says whether the code from here on has the frame, which the code before need not lead to.
func (e *Emitter) describeFrame(frameless bool) {
	if frameless == e.frameless {
		return
	}
	e.frameless = frameless
	for _, step := range e.prologue {
		if !frameless {
			e.steps = append(e.steps, stepMark{e.Buffer.Mark(), step.rule})
		} else if step.rule.Op == dwarfwrite.FrameSave {
			e.steps = append(e.steps, stepMark{e.Buffer.Mark(), dwarfwrite.FrameRule{Op: dwarfwrite.FrameRestore, Register: step.rule.Register}})
		}
	}
	if frameless {
		e.Unwind(FrameAt, e.Func.Target.StackPointer, e.description.Unwinding.PushedByCall)
	}
}

func (e *Emitter) startDebug() {
	e.inBody = false
	if e.debug {
		e.scopes.reset(e.Func.Source)
		e.tracker.analyse(e.Func)
	}
}

// noteAbandoned says which registers of its callers a function that never returns has not kept.
func (e *Emitter) noteAbandoned() {
	for register := range (e.Func.Frame.Written & e.Func.Convention.CalleeSaved &^ e.Func.Frame.Saved).All() {
		e.Unwind(lost, register, 0)
	}
}

func (e *Emitter) markIfTracking() asm.Label {
	if !e.tracker.isActive() {
		return 0
	}
	return e.Buffer.Mark()
}

// resumeTracking starts a block or a stub with what is known there. Past the list, nothing is.
func (e *Emitter) resumeTracking(known []knowledge, index int) {
	if at := e.markIfTracking(); at != 0 && index < len(known) {
		e.tracker.resume(known[index].held, at)
	} else if at != 0 {
		e.tracker.resume(nil, at)
	}
}

// emitTrackedStub emits a stub that lies apart from the code that jumps to it.
func (e *Emitter) emitTrackedStub(exit mach.Exit) {
	e.resumeTracking(e.tracker.stubs, int(exit-1))
	start := e.markIfTracking()
	e.emitStub(exit)
	if start != 0 {
		e.tracker.run(&mach.Instr{Op: mach.OpTrap}, start, e.Buffer.Mark())
	}
}

// positionOf gives what the allocator has added the position of the code that it serves: a store
// that of the instruction before, and the rest that of the next. ahead is where the last search ended.
func positionOf(instrs []mach.Instr, index int, ahead *int) ssa.Pos {
	if instr := &instrs[index]; instr.Pos != 0 || instr.Op == mach.OpEntry || instr.Op == mach.OpStoreFrame && index > 0 {
		return instr.Pos
	}
	*ahead = max(*ahead, index)
	for instrs[*ahead].Pos == 0 && *ahead+1 < len(instrs) {
		*ahead++
	}
	return instrs[*ahead].Pos
}

func (e *Emitter) markPosition(pos ssa.Pos) {
	if pos == 0 || pos == e.pos || !e.debug && !e.Listing {
		return
	}
	position, previous := &e.Func.Source.Positions[pos], &e.Func.Source.Positions[e.pos]
	sameLine := position.Line == previous.Line && position.File == previous.File
	e.pos = pos
	if e.debug {
		endsPrologue := !e.inBody && pos != e.Func.Source.Pos
		e.inBody = e.inBody || endsPrologue
		if endsPrologue || !sameLine {
			e.lines = append(e.lines, lineMark{e.Buffer.Mark(), pos, endsPrologue})
		}
		e.scopes.enter(pos, &e.Buffer)
	}
	if e.Listing && !sameLine && int(position.File) < len(e.module.Files) {
		name := strconv.Quote(path.Base(e.module.FileName(position.File))) // so that it stays within the comment
		e.Listf("// %s:%d", name[1:len(name)-1], position.Line)
	}
}

func (e *Emitter) resolveMarks() ([]dwarfwrite.LineRow, []dwarfwrite.FrameRule) {
	lines, rules := make([]dwarfwrite.LineRow, len(e.lines)), make([]dwarfwrite.FrameRule, len(e.steps))
	for i, mark := range e.lines {
		position := &e.Func.Source.Positions[mark.pos]
		lines[i] = dwarfwrite.LineRow{
			Offset: uint32(e.Buffer.Offset(mark.label)), PrologueEnd: mark.prologueEnd,
			File: position.File, Line: position.Line, Column: position.Column,
		}
	}
	for i, mark := range e.steps {
		rules[i] = mark.rule
		rules[i].Offset = uint32(e.Buffer.Offset(mark.label))
	}
	return lines, rules
}
