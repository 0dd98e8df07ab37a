package emit

import (
	"fmt"
	"path"

	"github.com/secc-lang/secc/asm"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// Unwinding is what call-frame information needs to know about a target.
type Unwinding struct {
	Numbers       []uint16 // the DWARF number of each mach.Phys
	ReturnAddress uint16   // the DWARF number of its column
	PushedByCall  int64    // the bytes of a return address that is on the stack at entry, or 0
}

// Line says that the code from Offset on was written at a place.
type Line struct {
	Offset int
	ssa.Position
}

// StepKind is a kind of change to the frame.
type StepKind uint8

// The kinds of step.
const (
	FrameAt  StepKind = iota // the caller's stack pointer is Register + Bytes
	SavedAt                  // the caller's Register is kept Bytes below the caller's stack pointer
	Remember                 // before an epilogue
	Restore                  // after it: all is again as at Remember
)

// Step is a change to the frame that holds from Offset on.
type Step struct {
	Offset   int
	Bytes    int64
	Kind     StepKind
	Register mach.Phys
}

type lineMark struct {
	label asm.Label
	pos   ssa.Pos
}

type stepMark struct {
	label asm.Label
	Step
}

// Unwind records what the instruction just emitted did to the frame.
func (e *Emitter) Unwind(kind StepKind, register mach.Phys, bytes int64) {
	if e.debug {
		e.steps = append(e.steps, stepMark{e.Buffer.Mark(), Step{Kind: kind, Register: register, Bytes: bytes}})
	}
}

func (e *Emitter) markPosition(pos ssa.Pos) {
	if pos == 0 || pos == e.pos || !e.debug && !e.Listing {
		return
	}
	position, previous := &e.Func.Source.Positions[pos], &e.Func.Source.Positions[e.pos]
	sameLine := position.Line == previous.Line && position.File == previous.File
	if e.pos = pos; sameLine {
		return
	}
	if e.debug {
		e.lines = append(e.lines, lineMark{e.Buffer.Mark(), pos})
	}
	if e.Listing && int(position.File) < len(e.module.Files) {
		e.List(fmt.Sprintf("// %s:%d", path.Base(e.module.Files[position.File]), position.Line))
	}
}

func (e *Emitter) resolveMarks() ([]Line, []Step) {
	lines, steps := make([]Line, len(e.lines)), make([]Step, len(e.steps))
	for i, mark := range e.lines {
		lines[i] = Line{e.Buffer.Offset(mark.label), e.Func.Source.Positions[mark.pos]}
	}
	for i, mark := range e.steps {
		steps[i] = mark.Step
		steps[i].Offset = e.Buffer.Offset(mark.label)
	}
	return lines, steps
}
