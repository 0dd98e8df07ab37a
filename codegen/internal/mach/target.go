package mach

import "github.com/secc-lang/secc/platform"

// NamedRegister is a register as inline assembly names it.
type NamedRegister struct {
	Phys  Phys
	Bits  int  // 0 for one that takes either float type
	Upper bool // the upper half of a float register, as s1 is of d0
}

// Target describes a machine. It is built once for a plan, and then shared by all workers.
type Target struct {
	WordBytes      int
	StackAlignment int64
	AlwaysAligned  bool // the stack pointer is aligned even in a function that makes no call
	AlignsCalls    bool // its prologue honours Frame.CallAlignment
	Probing        Probing

	Ops []OpInfo
	platform.Tuning

	RegisterNames []string // by Phys, for dumps
	Floats        RegSet
	// Allocatable lists the registers that the allocator owns, cheapest first. Those left out are
	// the encoder's to use within one instruction, or the stack pointer and its like.
	Allocatable [ClassCount][]Phys
	// FramePointer is a callee-saved register, taken from Allocatable only in a function with
	// Frame.HasPointer. It holds what the stack pointer was at the end of the prologue.
	StackPointer, FramePointer Phys
	// Callee holds the function of an indirect call. It is allocatable and never an argument.
	Callee Phys

	Conventions [2]Convention // by ssa.Convention

	// PlanSaves completes Frame.Saved, which arrives as the callee-saved registers that are
	// written, and returns the bytes from the caller's stack pointer to below the last of them.
	PlanSaves func(frame *Frame) (saveBytes int64)

	// SavesFreely says that saving one more register adds nothing to the code, which is what counts.
	// The values that are named most often then get the registers that come first.
	SavesFreely bool

	// LookupRegister knows the names that may be operands and clobbers of inline assembly.
	LookupRegister func(name string) (NamedRegister, bool)

	// StubBits is the width of the constants that are cheapest to load, at least 11. A panic stub
	// packs the low bits of its line and column into one, and shifts it left by StubShift.
	StubBits, StubShift int
	// LinkRegister names the register in which a call leaves its return address. Panic codes need one.
	LinkRegister string
}

// Probing says how a function touches the stack as it lowers it, so as not to step over a guard page.
type Probing struct {
	Step      int64 // the most that the stack pointer moves at once; a power of two
	Untouched int64 // a last step of at most so many bytes needs no touch
	Unrolled  int64 // more bytes than these take a loop
	Limit     Phys  // is free at the entry, and holds the address at which that loop ends
}

// ProbingWithLink is for a machine whose calls do not touch the stack. What a function leaves
// untouched, and the first step of its callee, together stay short of a page.
func ProbingWithLink(limit Phys) Probing {
	const step = 2048
	return Probing{Step: step, Untouched: step / 2, Unrolled: 3 * step, Limit: limit}
}

// ClassOf returns the register file of p.
func (t *Target) ClassOf(p Phys) Class {
	if t.Floats.Has(p) {
		return Float
	}
	return Integer
}

// SizeOf returns the bytes that a kind takes.
func (t *Target) SizeOf(kind Kind) uint8 {
	return [...]uint8{Word: uint8(t.WordBytes), Single: 4, Double: 8}[kind]
}
