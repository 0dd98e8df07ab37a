// Package arm64 is the back end for A64.
//
// The encoder keeps x16 to itself, for far offsets and constants. An i1 in a register is 0 or 1; the
// bits above any other integer are unspecified. An operation of fewer than eight bytes is done in four.
package arm64

import (
	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// The registers are numbered as the assembler numbers them, but for the stack pointer.
const (
	scratch      mach.Phys = 16
	callee       mach.Phys = 17
	framePointer           = mach.Phys(isa.FP)
	link                   = mach.Phys(isa.LR)
	stackPointer mach.Phys = 31
	firstFloat             = mach.Phys(isa.V0)
	zero                   = mach.NoPhys

	integerRegisters mach.RegSet = 1<<firstFloat - 1
	floatRegisters               = ^integerRegisters
	keptIntegers     mach.RegSet = 0x7ff << 19
	keptFloats       mach.RegSet = 0xff << (firstFloat + 8)

	stackAlignment = 16
)

// New returns the back end for a plan.
func New(plan *platform.Plan) *backend.Backend {
	return &backend.Backend{
		Legal:    legalRules(),
		Target:   describe(plan),
		Selector: isel.Selector{Rules: selectionRules(), Atomic: isel.Atomic(risc.Atomic, atomicTemporaries)},
		Peephole: peepholeRules,
		Emission: emit.Description{
			NewEncoder: func(e *emit.Emitter) emit.Encoder { return &encoder{e} },
			Dialect:    isa.Dialect(), FunctionAlignment: 16, LoopAlignment: 8,
			Unwinding: emit.Unwinding{Numbers: dwarfNumbers(), ReturnAddress: uint16(link)},
		},
	}
}

func legalRules() legalize.Rules {
	wide, narrow := legalize.Types(ssa.I32, ssa.I64), legalize.Types(ssa.I8, ssa.I16)
	rules := legalize.Rules{Word: ssa.I64, Unaligned: wide | narrow | legalize.Types(ssa.F32, ssa.F64, ssa.Ptr)}
	rules.Native.Allow(wide, ssa.OpDivS, ssa.OpDivU, ssa.OpCountOnes)
	arm.AllowShared(&rules)
	return rules
}

func describe(plan *platform.Plan) mach.Target {
	var names []string
	for p := range mach.Phys(mach.PhysCount) {
		names = append(names, register(p).Name(view(p, 8)))
	}
	integers := mach.ListOf(integerRegisters &^ mach.SetOf(scratch, stackPointer))
	floats := mach.ListOf(floatRegisters&^keptFloats, keptFloats)
	convention := func(integerCount int) mach.Convention {
		registers := [mach.ClassCount][]mach.Phys{integers[:integerCount], floats[:8]}
		return mach.Convention{Arguments: registers, Results: registers, CalleeSaved: keptIntegers | keptFloats, Pairs: mach.PairsEven, Extra: integers[8:9]}
	}
	return mach.Target{
		WordBytes: 8, StackAlignment: stackAlignment, AlwaysAligned: true, Probing: mach.ProbingWithLink(scratch),
		Ops:           mach.DescribeOps(ops[:]),
		RegisterNames: names, Floats: floatRegisters,
		Allocatable:  [mach.ClassCount][]mach.Phys{integers, floats},
		StackPointer: stackPointer, FramePointer: framePointer, Callee: callee,
		Conventions: [2]mach.Convention{ssa.Internal: convention(12), ssa.C: convention(8)},
		PlanSaves: func(frame *mach.Frame) int64 {
			frame.SaveLink(link)
			return mach.AlignUp(8*int64(frame.Saved.Len()), stackAlignment)
		},
		LookupRegister: lookupRegister,
		StubBits:       16,
	}
}

func register(p mach.Phys) isa.Register {
	switch p {
	case stackPointer:
		return isa.SP
	case zero:
		return isa.ZR
	}
	return isa.Register(p)
}

// view returns the part of p that holds size bytes.
func view(p mach.Phys, size uint8) isa.View {
	switch float := floatRegisters.Has(p); {
	case float && size == 8:
		return isa.D
	case float:
		return isa.S
	case size == 8:
		return isa.X
	}
	return isa.W
}

// sized returns p as an operand of size bytes.
func sized(p mach.Phys, size uint8) isa.Operand { return isa.Reg(register(p), view(p, size)) }

func whole(p mach.Phys) isa.Operand { return sized(p, 8) }

func lookupRegister(name string) (mach.NamedRegister, bool) {
	r, part, known := isa.LookupRegister(name)
	return mach.NamedRegister{Phys: mach.Phys(r), Bits: part.Bits()}, known
}

func dwarfNumbers() (numbers []uint16) {
	for p := range uint16(mach.PhysCount) {
		numbers = append(numbers, p+p&uint16(firstFloat)) // v0 is 64
	}
	return numbers
}
