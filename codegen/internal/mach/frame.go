package mach

import (
	"cmp"
	"errors"
	"slices"
)

// MaxFrameBytes keeps every offset in a frame, plus one folded into it, within 32 signed bits.
const MaxFrameBytes = 1 << 30

// ErrLargeFrame reports a frame of MaxFrameBytes or more.
var ErrLargeFrame = errors.New("needs 1 GiB or more of stack for its variables")

// Spill is a slot that the allocator asked for.
type Spill struct {
	Size   uint8
	offset int32
}

// Frame is a function's part of the stack. From the stack pointer upwards it holds the outgoing
// area, spill slots, the function's own slots from small to large, and saved registers; then comes
// the caller's outgoing area. Nothing lives below the stack pointer.
type Frame struct {
	Spills        []Spill
	OutgoingBytes int64
	Calls         bool // it makes a call, apart from those of its stubs
	Checks        bool // it has stubs
	HasPointer    bool // it has an OpStackAlloc, or a CallAlignment
	// CallAlignment is set if a call needs the stack aligned more than usual. The prologue then lowers
	// the stack pointer to a multiple of it, by at most that much.
	CallAlignment int64
	// Realigns marks a panic thunk on a target that is not AlwaysAligned, where a function without calls
	// enters it on a stack that is only aligned to a word. It never returns.
	Realigns  bool
	Abandons  bool  // it never returns, so the registers of its callers need not be kept
	MayBeLate bool  // the prologue may be put off until a path needs it
	AsmBytes  int64 // the most that inline assembly uses below the stack pointer

	Written   RegSet // every register that the body changes
	Saved     RegSet
	SaveBytes int64 // the saved registers, and a return address that the call pushed
	Size      int64 // all below them

	slots []int32 // offsets, or -1 for a slot that nothing refers to
	order []int32
}

// SaveLink adds the register of the return address to Saved if the body destroys it, if only by the
// call of a panic stub: a debugger then finds the callers of a check that has failed.
func (frame *Frame) SaveLink(link Phys) {
	if frame.Written.Has(link) || frame.Calls || frame.Checks {
		frame.Saved |= link.Set()
	}
}

// LayOutFrame fixes the frame of an allocated function.
func (f *Func) LayOutFrame() error {
	frame, target := &f.Frame, f.Target
	frame.Checks = len(f.Stubs) > 0
	frame.Written = f.scanForFrame()
	frame.Saved = frame.Written & f.Convention.CalleeSaved
	if frame.Abandons {
		frame.Saved = 0
	}
	if frame.HasPointer {
		frame.Saved |= target.FramePointer.Set()
		frame.OutgoingBytes = AlignUp(frame.OutgoingBytes, target.StackAlignment)
	}
	frame.SaveBytes = target.PlanSaves(frame)

	offset, alignment := frame.OutgoingBytes, int64(target.WordBytes)
	place := func(size, align int64) int32 {
		at := AlignUp(offset, align)
		offset, alignment = min(at+min(size, MaxFrameBytes), MaxFrameBytes), max(alignment, align)
		return int32(at)
	}
	for i := range frame.Spills {
		spill := &frame.Spills[i]
		spill.offset = place(int64(spill.Size), int64(spill.Size))
	}
	slots := f.Source.Slots
	slices.SortFunc(frame.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(slots[a].Size, slots[b].Size), cmp.Compare(a, b))
	})
	for _, slot := range frame.order {
		frame.slots[slot] = place(slots[slot].Size, max(slots[slot].Alignment, 1))
	}
	if offset >= MaxFrameBytes {
		return ErrLargeFrame
	}
	if target.AlwaysAligned || frame.Calls || frame.HasPointer || len(f.Assembly) > 0 {
		alignment = target.StackAlignment
	}
	frame.Size = AlignUp(offset+frame.SaveBytes, alignment) - frame.SaveBytes
	f.delayPrologue()
	return nil
}

// scanForFrame lists the slots that are in use, and returns the registers that are written.
func (f *Func) scanForFrame() (written RegSet) {
	frame := &f.Frame
	frame.slots = Resized(frame.slots, len(f.Source.Slots))
	for i := range frame.slots {
		frame.slots[i] = -1
	}
	for _, id := range f.Layout {
		instrs := f.Blocks[id].Instrs
		for i := range instrs {
			instr := &instrs[i]
			written |= f.Clobbers(instr)
			for _, operand := range f.Operands(instr) {
				if operand.Role != RoleUse {
					written |= operand.Phys.Set()
				}
			}
			if slot := instr.Ref.Index(); instr.Ref.Kind() == RefSlot && frame.slots[slot] < 0 {
				frame.slots[slot] = 0
				frame.order = append(frame.order, slot)
			}
		}
	}
	return written
}

// FrameAddress returns the base register and the offset of a place in the laid-out frame.
func (f *Func) FrameAddress(ref Ref, offset int32) (base Phys, displacement int64) {
	frame := &f.Frame
	base, displacement = f.Target.StackPointer, int64(offset)
	switch ref.Kind() {
	case RefOutgoing:
		return base, displacement
	case RefSlot:
		displacement += int64(frame.slots[ref.Index()])
	case RefSpill:
		displacement += int64(frame.Spills[ref.Index()].offset)
	case RefIncoming:
		displacement += frame.Size + frame.SaveBytes
	}
	if frame.HasPointer {
		base = f.Target.FramePointer
	}
	return base, displacement
}

// FromCaller returns the offset of a slot or a spill from the caller's stack pointer, if it is in the frame.
func (f *Func) FromCaller(ref Ref) (offset int64, isUsed bool) {
	_, offset = f.FrameAddress(ref, 0)
	return offset - f.Frame.Size - f.Frame.SaveBytes, offset >= 0
}
