package arm64

// Prologues and epilogues. The first store of saved registers makes room for all of them.

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
)

// A save is one register, or two of a class, in the save area.
type save struct {
	first, second mach.Phys
	offset        int64
}

func appendSaves(saves []save, saved mach.RegSet) []save {
	offset := int64(0)
	for p := range saved.All() {
		if last := len(saves) - 1; last >= 0 && saves[last].second == mach.NoPhys && saves[last].first/firstFloat == p/firstFloat {
			saves[last].second = p
		} else {
			saves = append(saves, save{p, mach.NoPhys, offset})
		}
		offset += 8
	}
	return saves
}

func (e *encoder) transfer(single, pair isa.Op, s save, address isa.Operand) {
	if s.second == mach.NoPhys {
		e.op(single, whole(s.first), address)
	} else {
		e.op(pair, whole(s.first), whole(s.second), address)
	}
}

const maxSaves = 10

// Enter emits the prologue.
func (e *encoder) Enter() {
	var room [maxSaves]save
	frame := &e.Func.Frame
	for _, s := range appendSaves(room[:0], frame.Saved) {
		if s.offset == 0 {
			e.transfer(isa.STR, isa.STP, s, isa.MemPre(isa.SP, -frame.SaveBytes))
			e.Unwind(emit.FrameAt, stackPointer, frame.SaveBytes)
		} else {
			e.transfer(isa.STR, isa.STP, s, isa.Mem(isa.SP, s.offset))
		}
		e.Unwind(emit.SavedAt, s.first, frame.SaveBytes-s.offset)
		if s.second != mach.NoPhys {
			e.Unwind(emit.SavedAt, s.second, frame.SaveBytes-s.offset-8)
		}
	}
	e.CompleteFrame(frame.SaveBytes)
}

// Probe touches the top of the stack.
func (e *encoder) Probe() { e.op(isa.STR, whole(zero), isa.Mem(isa.SP, 0)) }

// RepeatAbove ends a loop of probes.
func (e *encoder) RepeatAbove(limit mach.Phys, again asm.Label) {
	e.op(isa.CMP, whole(stackPointer), whole(limit))
	e.op(isa.BCC, isa.Cond(isa.NE), isa.ToLabel(again))
}

func (e *encoder) restoreAndReturn() {
	frame := &e.Func.Frame
	var room [maxSaves]save
	for _, s := range slices.Backward(appendSaves(room[:0], frame.Saved)) {
		if s.offset == 0 {
			e.transfer(isa.LDR, isa.LDP, s, isa.MemPost(isa.SP, frame.SaveBytes))
			e.Unwind(emit.FrameAt, stackPointer, 0)
		} else {
			e.transfer(isa.LDR, isa.LDP, s, isa.Mem(isa.SP, s.offset))
		}
	}
	e.op(isa.RET)
}
