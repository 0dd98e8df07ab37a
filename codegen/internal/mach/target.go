package mach

import (
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// OpTraits tells the allocator what freedom it has with operands 0 (a def), 1 and 2 (uses).
type OpTraits uint8

// The traits.
const (
	// Commutative lets the registers of operands 1 and 2 be exchanged, when operand 0 is tied,
	// there are just these three, and the instruction has no Effects.
	Commutative OpTraits = 1 << iota
	// PrefersTie says that the code is shorter if operands 0 and 1 share a register.
	PrefersTie
)

// OpInfo describes an operation.
type OpInfo struct {
	Name     string
	Latency  uint8 // cycles until its defs are ready, without Target.LoadLatency; 0 counts as 1
	Effects  Effects
	Traits   OpTraits
	Clobbers RegSet
}

// WithSharedOps fills in the rows of a target's table that lie below FirstTargetOp.
func WithSharedOps(ops []OpInfo) []OpInfo {
	copy(ops, []OpInfo{
		OpNop:          {Name: "nop"},
		OpEntry:        {Name: "entry", Effects: Barrier},
		OpEnter:        {Name: "enter", Effects: Barrier},
		OpMove:         {Name: "move"},
		OpLoadFrame:    {Name: "load.frame", Effects: Reads},
		OpStoreFrame:   {Name: "store.frame", Effects: Writes},
		OpConstant:     {Name: "constant"},
		OpAddress:      {Name: "address"},
		OpStackAlloc:   {Name: "stack.alloc", Effects: Barrier},
		OpCall:         {Name: "call", Effects: Barrier},
		OpCallIndirect: {Name: "call.indirect", Effects: Barrier},
		OpAsm:          {Name: "asm", Effects: Barrier},
		OpPush:         {Name: "push", Effects: Barrier},
		OpPop:          {Name: "pop", Effects: Barrier},
		OpJump:         {Name: "jump", Effects: Barrier},
		OpReturn:       {Name: "return", Effects: Barrier},
		OpTrap:         {Name: "trap", Effects: Barrier},
	})
	return ops
}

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
	AlwaysAligned  bool  // the stack pointer is aligned even in a function that makes no call
	AlignsCalls    bool  // its prologue honours Frame.CallAlignment
	ProbeBytes     int64 // the stack pointer may move this far without the stack being touched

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

// Convention describes a calling convention for legal scalars. What gets no register goes on the
// stack, in order and aligned to its size: first the arguments, then the results.
type Convention struct {
	Arguments, Results [ClassCount][]Phys
	CalleeSaved        RegSet
	// PairsSingles says that a float register carries two f32 values, and that a later f32 takes
	// an upper half that an earlier one left free, until some float has gone on the stack.
	PairsSingles bool
	Pairs        PairRule
	// Extra holds the register, if there is one, for a parameter that is marked so.
	Extra []Phys
}

// PairRule says which registers an argument of two words takes. If it starts on the stack, it is aligned to its size.
type PairRule uint8

// The rules.
const (
	PairsWhole    PairRule = iota // the next two; if just one is left, that stays free for a later argument
	PairsEven                     // an even one and the next; one that is skipped stays unused
	PairsStraddle                 // the next two; if just one is left, that and the stack
)

// Place is where an argument or a result travels.
type Place struct {
	Offset int32 // from the stack pointer at the call, if Phys is NoPhys
	Phys   Phys
	Upper  bool
	Kind   Kind
}

// CallLayout is the places of a signature. Caller and callee work it out in the same way.
type CallLayout struct {
	Arguments, Results []Place
	StackBytes         int64
}

// Assign lays out a legal signature, reusing the storage of l.
func (l *CallLayout) Assign(target *Target, signature *ssa.Signature) {
	convention := &target.Conventions[signature.Convention]
	l.Arguments, l.Results, l.StackBytes = l.Arguments[:0], l.Results[:0], 0
	free := freePlaces{registers: convention.Arguments, half: NoPhys}
	for _, param := range signature.Params {
		if param.Extra && len(convention.Extra) > 0 {
			l.Arguments = append(l.Arguments, Place{Kind: KindOf(param.Type), Phys: convention.Extra[0]})
			continue
		}
		if param.Paired {
			l.startPair(target, convention, &free)
		}
		l.Arguments = append(l.Arguments, l.take(target, convention, &free, KindOf(param.Type)))
	}
	free = freePlaces{registers: convention.Results, half: NoPhys}
	for _, result := range signature.Results {
		l.Results = append(l.Results, l.take(target, convention, &free, KindOf(result)))
	}
}

type freePlaces struct {
	registers [ClassCount][]Phys
	half      Phys // its upper half is free
	stacked   int  // so many words go on the stack, whatever is free
}

func (l *CallLayout) startPair(target *Target, convention *Convention, free *freePlaces) {
	registers := &free.registers[Integer]
	if taken := len(convention.Arguments[Integer]) - len(*registers); convention.Pairs == PairsEven && taken%2 == 1 && len(*registers) > 0 {
		*registers = (*registers)[1:]
	}
	if len(*registers) == 0 || len(*registers) == 1 && convention.Pairs != PairsStraddle {
		l.StackBytes, free.stacked = AlignUp(l.StackBytes, 2*int64(target.WordBytes)), 2
	}
}

func (l *CallLayout) take(target *Target, convention *Convention, free *freePlaces, kind Kind) Place {
	place := Place{Kind: kind, Phys: NoPhys}
	switch registers := free.registers[kind.Class()]; {
	case kind == Single && free.half != NoPhys:
		place.Phys, place.Upper, free.half = free.half, true, NoPhys
	case len(registers) > 0 && free.stacked == 0:
		place.Phys, free.registers[kind.Class()] = registers[0], registers[1:]
		if kind == Single && convention.PairsSingles {
			free.half = place.Phys
		}
	default:
		if free.stacked = max(free.stacked-1, 0); kind != Word {
			free.half = NoPhys
		}
		size := int64(max(int(target.SizeOf(kind)), target.WordBytes))
		offset := AlignUp(l.StackBytes, size)
		place.Offset, l.StackBytes = int32(offset), offset+size
	}
	return place
}
