// Package amd64 is the back end for x86-64. Its code is for static executables in the low 2 GiB,
// where the address of a symbol fits a displacement.
package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// The registers, numbered as the assembler numbers them.
const (
	rax mach.Phys = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
	xmm0

	registerCount = 32
	wordBytes     = 8
	pageBytes     = 4096
)

// New returns the back end for a plan.
func New(plan *platform.Plan) *backend.Backend {
	return &backend.Backend{
		Legal:    legalRules(plan),
		Target:   newTarget(),
		Selector: isel.Selector{Rules: selectionRules(), Atomic: selectAtomic},
		Peephole: peepholeRules,
		Emission: emit.Description{
			NewEncoder:        func(e *emit.Emitter) emit.Encoder { return &encoder{e} },
			Dialect:           x86.Dialect(),
			FunctionAlignment: 16,
			LoopAlignment:     16,
			TableJump:         opJumpTable,
			Unwinding: emit.Unwinding{
				Numbers: []uint16{
					0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15,
					17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32,
				},
				ReturnAddress: 16,
				PushedByCall:  wordBytes,
			},
		},
	}
}

func newTarget() mach.Target {
	var names []string
	var floats []mach.Phys
	for p := range mach.Phys(registerCount) {
		names = append(names, x86.Register(p).String())
		if p >= xmm0 {
			floats = append(floats, p)
		}
	}
	type lists = [mach.ClassCount][]mach.Phys
	calleeSaved := mach.SetOf(rbx, rbp, r12, r13, r14, r15)
	return mach.Target{
		WordBytes: wordBytes, AlignsCalls: true, StackAlignment: 16,
		// A call touches the stack, so only whole pages need a probe.
		Probing:       mach.Probing{Step: pageBytes, Untouched: pageBytes - 1, Unrolled: 5*pageBytes - 1, Limit: r11},
		Ops:           mach.DescribeOps(ops[:]),
		RegisterNames: names,
		Floats:        mach.SetOf(floats...),
		Allocatable:   lists{{rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbx, rbp, r14, r15, r12, r13}, floats},
		StackPointer:  rsp, FramePointer: rbp, Callee: r11,
		Conventions: [...]mach.Convention{
			ssa.Internal: {
				Arguments:   lists{{rdi, rsi, rdx, rcx, r8, r9, r10, rax}, floats[:8]},
				Results:     lists{{rax, rdx, rcx, rsi, rdi, r8}, floats[:8]},
				CalleeSaved: calleeSaved,
			},
			ssa.C: {
				Arguments:   lists{{rdi, rsi, rdx, rcx, r8, r9}, floats[:8]},
				Results:     lists{{rax, rdx}, floats[:2]},
				Extra:       []mach.Phys{rax},
				CalleeSaved: calleeSaved,
			},
		},
		PlanSaves:      func(frame *mach.Frame) int64 { return wordBytes * int64(1+frame.Saved.Len()) },
		LookupRegister: lookupRegister,
		StubBits:       32,
	}
}

func lookupRegister(name string) (mach.NamedRegister, bool) {
	register, size, known := x86.LookupRegister(name)
	if register.IsFloat() {
		size = 0
	}
	return mach.NamedRegister{Phys: mach.Phys(register), Bits: 8 * int(size)}, known
}

func legalRules(plan *platform.Plan) legalize.Rules {
	wide, narrow := legalize.Types(ssa.I32, ssa.I64), legalize.Types(ssa.I8, ssa.I16)
	rules := legalize.Rules{Word: ssa.I64, Unaligned: wide | narrow | legalize.Types(ssa.I1, ssa.F32, ssa.F64, ssa.Ptr)}
	rules.Native.Allow(wide|narrow, legalize.LowBitOps...)
	rules.Native.Allow(wide|narrow, legalize.OverflowingSums...)
	rules.Native.Allow(wide|narrow,
		ssa.OpShrS, ssa.OpShrU, ssa.OpRotateLeft, ssa.OpRotateRight,
		ssa.OpEq, ssa.OpNe, ssa.OpLessS, ssa.OpLessEqS, ssa.OpLessU, ssa.OpLessEqU)
	rules.Native.Allow(wide, legalize.Divisions...)
	rules.Native.Allow(wide,
		ssa.OpMulHighS, ssa.OpMulHighU, ssa.OpMulCheckedS, ssa.OpMulCheckedU, ssa.OpMulOverflowsS,
		ssa.OpLeadingZeros, ssa.OpTrailingZeros, ssa.OpSwapBytes, ssa.OpIntToFloatU, ssa.OpFloatToIntU)
	rules.Native.Allow(legalize.Types(ssa.I1), ssa.OpEq, ssa.OpNe)
	rules.Native.Allow(legalize.Types(ssa.I64), ssa.OpMulWideS, ssa.OpMulWideU)
	if plan.Has(x86.POPCNT.Feature()) {
		rules.Native.Allow(wide, ssa.OpCountOnes)
	}
	return rules
}
