package arm64

// Atomic operations: one instruction where the processor has `lse`, and otherwise a loop of exclusives.

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

var atomicForms = [...]struct{ combine, single isa.Op }{
	ssa.OpAtomicSwap:        {single: isa.SWP},
	ssa.OpAtomicAdd:         {isa.ADD, isa.LDADD},
	ssa.OpAtomicAnd:         {isa.AND, isa.LDCLR},
	ssa.OpAtomicOr:          {isa.ORR, isa.LDSET},
	ssa.OpAtomicXor:         {isa.EOR, isa.LDEOR},
	ssa.OpAtomicCompareSwap: {single: isa.CAS},
}

func hasSingleAtomics(plan *platform.Plan) bool { return plan.Has(isa.CAS.Feature()) }

// atomicTemporaries asks for the register in which an exclusive store says whether it failed.
func atomicTemporaries(s *isel.State, v ssa.Value) int {
	if s.Op(v).Exchanges() && !hasSingleAtomics(s.Plan) {
		return 1
	}
	return 0
}

// variant returns a relative of an operation. Each comes for a register, a byte and a halfword, and
// those three again for each ordering.
func variant(op isa.Op, size uint8, orderings ...bool) isa.Op {
	for i, ordered := range orderings {
		if ordered {
			op += 3 << i
		}
	}
	return op + isa.Op(size%4)
}

func (e *encoder) atomic(instr *mach.Instr, o []mach.Phys) {
	a, size := ssa.UnpackAtomic(instr.Imm), instr.Size
	switch {
	case a.Op == ssa.OpFence && a.Order == ssa.Acquire:
		e.op(isa.DMB, isa.Scope(isa.InnerLoads))
	case a.Op == ssa.OpFence:
		e.op(isa.DMB, isa.Scope(isa.Inner))
	case a.Op == ssa.OpAtomicLoad:
		e.op(orderedAccess(a.Order, loads[size], isa.LDAR, size), sized(o[0], size), isa.Mem(register(o[1]), 0))
	case a.Op == ssa.OpAtomicStore:
		e.op(orderedAccess(a.Order, stores[size], isa.STLR, size), sized(o[1], size), isa.Mem(register(o[0]), 0))
	case hasSingleAtomics(e.Plan):
		e.singleAtomic(a, size, o)
	default:
		e.exclusiveAtomic(a, size, o)
	}
}

func orderedAccess(order ssa.Order, plain, ordered isa.Op, size uint8) isa.Op {
	if order == ssa.Relaxed {
		return plain
	}
	return variant(ordered, size)
}

func (e *encoder) singleAtomic(a ssa.Atomic, size uint8, o []mach.Phys) {
	op := variant(atomicForms[a.Op].single, size, a.Order.Acquires(), a.Order.Releases())
	old, memory, value := sized(o[0], size), isa.Mem(register(o[1]), 0), sized(o[2], size)
	switch a.Op {
	case ssa.OpAtomicCompareSwap:
		e.move(o[0], o[2], size)
		e.op(op, old, sized(o[3], size), memory)
	case ssa.OpAtomicAnd:
		e.op(isa.MVN, sized(scratch, size), value)
		e.op(op, sized(scratch, size), old, memory)
	default:
		e.op(op, value, old, memory)
	}
}

func (e *encoder) exclusiveAtomic(a ssa.Atomic, size uint8, o []mach.Phys) {
	old, failed, memory, value := sized(o[0], size), sized(o[1], 4), isa.Mem(register(o[2]), 0), sized(o[3], size)
	next := sized(o[len(o)-1], size)
	e.ExclusiveLoop(a.Op, emit.Exclusives{
		Load: func() { e.op(variant(isa.LDXR, size, a.Order.Acquires()), old, memory) },
		Compare: func(leave asm.Label) {
			if size < 4 {
				value = value.With(isa.ExtendUXTB+isa.Modifier(size-1), 0)
			}
			e.op(isa.CMP, old, value)
			e.op(isa.BCC, isa.Cond(isa.NE), isa.ToLabel(leave))
		},
		Combine: func() {
			next = sized(scratch, size)
			e.op(atomicForms[a.Op].combine, next, old, value)
		},
		Store: func(retry asm.Label) {
			e.op(variant(isa.STXR, size, a.Order.Releases()), failed, next, memory)
			e.op(isa.CBNZ, failed, isa.ToLabel(retry))
		},
	})
}
