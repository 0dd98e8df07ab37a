// Package riscv is the back end for RV32I, with whichever of M, F, D and C the processor has.
//
// The encoder keeps t6 to itself, for far offsets, far jumps and constants. Symbols are reached by
// their absolute addresses. An i1 in a register is 0 or 1; the upper bits of an i8 or an i16 are unspecified.
package riscv

import (
	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// The registers are numbered as the assembler and DWARF number them.
const (
	link         = mach.Phys(isa.RA)
	stackPointer = mach.Phys(isa.SP)
	framePointer = mach.Phys(isa.S0)
	callee       = mach.Phys(isa.T1)
	firstFloat   = mach.Phys(isa.F0)

	scratch = isa.T6

	// These three have the same numbers in both files.
	arguments   mach.RegSet = 0xff << isa.A0
	kept        mach.RegSet = 3<<isa.S0 | 0x3ff<<isa.S2
	integerFile mach.RegSet = 1<<firstFloat - 1

	temporaries    mach.RegSet = 7<<isa.T0 | 7<<isa.T3
	floatRegisters             = ^integerFile

	stackAlignment = 16
)

// New returns the back end for a plan.
func New(plan *platform.Plan) *backend.Backend {
	compress := plan.Has(isa.FeatureCompressed)
	numbers := make([]uint16, mach.PhysCount)
	for p := range numbers {
		numbers[p] = uint16(p)
	}
	return &backend.Backend{
		Legal:    legalRules(plan),
		Target:   describe(plan),
		Selector: isel.Selector{Rules: selectionRules(), Atomic: selectAtomic},
		Peephole: peepholeRules,
		Emission: emit.Description{
			NewEncoder: func(e *emit.Emitter) emit.Encoder {
				return &encoder{Emitter: e, isa: isa.Encoder{Compress: compress}, floatBytes: floatBytes(plan)}
			},
			Dialect: isa.Dialect(compress), FunctionAlignment: 4,
			Unwinding: emit.Unwinding{Numbers: numbers, ReturnAddress: uint16(link)},
		},
	}
}

// floatBytes returns the size of a float register, or 0 if there are none. Calls under ilp32f
// preserve only 32 bits of one, so there doubles are left to software.
func floatBytes(plan *platform.Plan) uint8 {
	switch {
	case plan.Has(isa.FeatureDouble) && plan.Machine().ABI != "ilp32f":
		return 8
	case plan.Has(isa.FeatureSingle):
		return 4
	}
	return 0
}

// hasSoftConvention reports whether there are float registers that the ABI neither passes values in nor preserves.
func hasSoftConvention(plan *platform.Plan) bool {
	return floatBytes(plan) > 0 && plan.Machine().ABI == "ilp32"
}

// legalRules lists no unaligned access, as a core may trap on one.
func legalRules(plan *platform.Plan) legalize.Rules {
	rules := legalize.Rules{Word: ssa.I32, NoMultiplier: !plan.Has(isa.FeatureMultiply), SoftConvention: hasSoftConvention(plan)}
	rules.FloatArguments = arguments.Len()
	for _, float := range [...]ssa.Type{ssa.F32, ssa.F64} {
		if float.Bits() > 8*int(floatBytes(plan)) {
			rules.Soft |= legalize.Types(float)
		}
	}
	word := legalize.Types(ssa.I32)
	rules.Native.Allow(legalize.Types(ssa.I8, ssa.I16), legalize.LowBitOps...)
	rules.Native.Allow(word, ssa.OpLessPairS, ssa.OpLessPairU, ssa.OpIntToFloatU, ssa.OpFloatToIntU)
	if !rules.NoMultiplier {
		rules.Native.Allow(word, ssa.OpMulHighS, ssa.OpMulHighU)
		rules.Native.Allow(word, legalize.Divisions...)
	}
	return rules
}

func describe(plan *platform.Plan) mach.Target {
	var names []string
	for r := range isa.Register(mach.PhysCount) {
		names = append(names, r.String())
	}
	// The first arguments and the first kept registers are those that compressed instructions reach.
	allocatable := [mach.ClassCount][]mach.Phys{mach.ListOf(arguments, temporaries, kept, link.Set())}
	convention := mach.Convention{Arguments: [mach.ClassCount][]mach.Phys{mach.ListOf(arguments)}, CalleeSaved: kept, Pairs: mach.PairsStraddle}
	floatSize := floatBytes(plan)
	if floatSize > 0 {
		allocatable[mach.Float] = mach.ListOf(arguments<<firstFloat, integerFile&^(arguments|kept)<<firstFloat, kept<<firstFloat)
		convention.Arguments[mach.Float] = mach.ListOf(arguments << firstFloat)
		if !hasSoftConvention(plan) {
			convention.CalleeSaved |= kept << firstFloat
		}
	}
	convention.Results = convention.Arguments
	return mach.Target{
		WordBytes: 4, StackAlignment: stackAlignment, AlwaysAligned: true, Probing: mach.ProbingWithLink(mach.Phys(scratch)),
		Ops:           describeOps(plan.Has(isa.FeatureCompressed)),
		RegisterNames: names, Floats: floatRegisters, Allocatable: allocatable,
		StackPointer: stackPointer, FramePointer: framePointer, Callee: callee,
		Conventions: [2]mach.Convention{convention, convention},
		PlanSaves: func(frame *mach.Frame) int64 {
			frame.SaveLink(link)
			return 4*int64((frame.Saved&integerFile).Len()) + int64(floatSize)*int64((frame.Saved&floatRegisters).Len())
		},
		LookupRegister: func(name string) (mach.NamedRegister, bool) {
			r, known := isa.LookupRegister(name)
			named := mach.NamedRegister{Phys: mach.Phys(r), Bits: 32}
			if r >= isa.F0 && floatSize == 8 {
				named.Bits = 0
			}
			return named, known && (r < isa.F0 || floatSize > 0)
		},
		StubBits: 20, StubShift: 12, // one `lui`
		LinkRegister: "ra",
	}
}

func register(p mach.Phys) isa.Register {
	if p == mach.NoPhys {
		return isa.Zero
	}
	return isa.Register(p)
}
