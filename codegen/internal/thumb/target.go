// Package thumb is the back end for Thumb-2, with VFPv3-D16, its single-precision part, or no FPU.
//
// Flags are dead between machine instructions, so the encoder takes a narrow form that sets them
// wherever there is one. It keeps r12 to itself, for far offsets, constants and unwanted results.
// Only code that is optimised for size has literal pools. An i1 in a register is 0 or 1; the
// upper bits of an i8 or an i16 are unspecified.
package thumb

import (
	"slices"

	"github.com/secc-lang/secc/codegen/internal/arm"
	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// The core registers keep their numbers, and d0 to d15 follow. An f32 is the lower half of its register.
const (
	framePointer = mach.Phys(isa.R7)
	stackPointer = mach.Phys(isa.SP)
	link         = mach.Phys(isa.LR)
	firstFloat   = mach.Phys(16)
	firstKept    = firstFloat + 8 // the first float register that calls preserve

	scratch = isa.R12

	coreRegisters  mach.RegSet = 0xffff
	floatRegisters             = coreRegisters << firstFloat
	keptCore       mach.RegSet = 0x0ff0
	keptFloats     mach.RegSet = 0xff << firstKept
)

// New returns the back end for a plan.
func New(plan *platform.Plan) *backend.Backend {
	return &backend.Backend{
		Legal:    legalRules(plan),
		Target:   describe(plan),
		Selector: isel.Selector{Rules: selectionRules(), Atomic: isel.Atomic(risc.Atomic, atomicTemporaries), PackSingles: packSingles, UpperSingle: upperSingle},
		Peephole: peepholeRules,
		Emission: emit.Description{
			NewEncoder: func(e *emit.Emitter) emit.Encoder {
				return &encoder{Emitter: e, hasDoubles: plan.Has(isa.FeatureDouble)}
			},
			Dialect: isa.Dialect(), FunctionAlignment: 4,
			Unwinding: emit.Unwinding{Numbers: dwarfNumbers(), ReturnAddress: uint16(isa.LR)},
		},
	}
}

func legalRules(plan *platform.Plan) legalize.Rules {
	rules := legalize.Rules{Word: ssa.I32, Unaligned: legalize.Types(ssa.I16, ssa.I32, ssa.Ptr), SoftConvention: plan.Machine().ABI == "aapcs"}
	word := legalize.Types(ssa.I32)
	arm.AllowShared(&rules)
	rules.Native.Allow(word, ssa.OpMulWideS, ssa.OpMulWideU, ssa.OpTrailingZeros, ssa.OpFloatFromPair, ssa.OpFloatToPair)
	switch {
	case !plan.Has(isa.FeatureSingle):
		rules.Soft = legalize.Types(ssa.F32, ssa.F64)
	case !plan.Has(isa.FeatureDouble):
		rules.Inert = legalize.Types(ssa.F64)
	}
	if slices.Contains(plan.AtomicWidths(), 64) {
		rules.Native.Allow(word, ssa.OpAtomicPair)
	}
	if plan.Has(isa.FeatureDivide) {
		rules.Native.Allow(word, ssa.OpDivS, ssa.OpDivU)
	}
	return rules
}

func describe(plan *platform.Plan) mach.Target {
	var floats []mach.Phys
	var names []string
	for p := range (coreRegisters | floatRegisters).All() {
		names = append(names, register(p, 8).String())
		if p >= firstFloat {
			floats = append(floats, p)
		}
	}
	arguments := [mach.ClassCount][]mach.Phys{{0, 1, 2, 3}, floats[:8]}
	return mach.Target{
		WordBytes: 4, StackAlignment: stackAlignment, Probing: mach.ProbingWithLink(mach.Phys(scratch)),
		Ops:           mach.DescribeOps(ops[:]),
		RegisterNames: names, Floats: floatRegisters,
		Allocatable:  [mach.ClassCount][]mach.Phys{{0, 1, 2, 3, 4, 5, 6, 7, link, 8, 9, 10, 11}, floats},
		StackPointer: stackPointer, FramePointer: framePointer, Callee: link,
		Conventions: [2]mach.Convention{
			ssa.Internal: {Arguments: arguments, Results: arguments, CalleeSaved: keptCore | keptFloats},
			ssa.C:        {Arguments: arguments, Results: arguments, CalleeSaved: keptCore | keptFloats, PairsSingles: true, Pairs: mach.PairsEven},
		},
		PlanSaves: planSaves,
		LookupRegister: func(name string) (mach.NamedRegister, bool) {
			named, known := lookupRegister(name)
			return named, known && (named.Phys < firstFloat || plan.Has(isa.FeatureSingle))
		},
		StubBits: 16, LinkRegister: "lr", SavesFreely: plan.Profile().Optimization == platform.OptimizeSize,
	}
}

// register names p as the holder of size bytes.
func register(p mach.Phys, size uint8) isa.Register {
	switch {
	case p < firstFloat:
		return isa.Register(p)
	case size == 8:
		return isa.D0 + isa.Register(p-firstFloat)
	}
	return isa.S0 + 2*isa.Register(p-firstFloat)
}

func lookupRegister(name string) (mach.NamedRegister, bool) {
	r, known := isa.LookupRegister(name)
	switch number := mach.Phys(r.Number()); {
	case r >= isa.D0:
		return mach.NamedRegister{Phys: firstFloat + number, Bits: 64}, known
	case r >= isa.S0:
		return mach.NamedRegister{Phys: firstFloat + number/2, Bits: 32, Upper: number%2 == 1}, known
	default:
		return mach.NamedRegister{Phys: number, Bits: 32}, known
	}
}

func dwarfNumbers() (numbers []uint16) {
	const firstDouble = 256
	for p := range (coreRegisters | floatRegisters).All() {
		if p < firstFloat {
			numbers = append(numbers, uint16(p))
		} else {
			numbers = append(numbers, firstDouble+uint16(p-firstFloat))
		}
	}
	return numbers
}
