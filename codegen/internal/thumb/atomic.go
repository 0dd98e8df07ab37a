package thumb

// Atomic operations: plain or exclusive accesses between barriers. Only exclusives move two words at once.

import (
	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	"github.com/secc-lang/secc/internal/asm"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
	"github.com/secc-lang/secc/ssa"
)

var (
	exclusiveLoads  = [...]isa.Op{1: isa.LDREXB, 2: isa.LDREXH, 4: isa.LDREX, 8: isa.LDREXD}
	exclusiveStores = [...]isa.Op{1: isa.STREXB, 2: isa.STREXH, 4: isa.STREX, 8: isa.STREXD}

	// combiners holds the instruction for the low word and that for the high one.
	combiners = [...][2]isa.Op{
		ssa.OpAtomicAdd: {isa.ADD, isa.ADC}, ssa.OpAtomicAnd: {isa.AND, isa.AND},
		ssa.OpAtomicOr: {isa.ORR, isa.ORR}, ssa.OpAtomicXor: {isa.EOR, isa.EOR},
	}
)

func wordsIn(size uint8) int { return int(size+3) / 4 }

// atomicTemporaries asks for the registers of a value that is computed from the old one.
func atomicTemporaries(s *isel.State, v ssa.Value) int {
	if s.Instr(v).Atomic().Op.Combines() {
		return wordsIn(s.Size(v))
	}
	return 0
}

func (e *encoder) barrier(needed bool) {
	scope := isa.ISH
	if e.Plan.Has(isa.FeatureMProfile) {
		scope = isa.SY
	}
	if needed {
		e.op(isa.DMB, isa.Named(scope))
	}
}

func (e *encoder) atomic(instr *mach.Instr, o operands) {
	a, size := ssa.UnpackAtomic(instr.Imm), instr.Size
	e.barrier(a.Order.Releases() && a.Op != ssa.OpAtomicLoad && a.Op != ssa.OpFence)
	switch {
	case a.Op == ssa.OpFence:
	case a.Op == ssa.OpAtomicLoad && size == 8:
		e.op(isa.LDREXD, o.at(0), o.at(1), isa.Mem(o.reg(2), 0))
	case a.Op == ssa.OpAtomicLoad:
		e.op(accessOps[risc.Load][size], o.at(0), isa.Mem(o.reg(1), 0))
	case a.Op == ssa.OpAtomicStore && size < 8:
		e.op(accessOps[risc.Store][size], o.at(1), isa.Mem(o.reg(0), 0))
	default:
		e.exclusiveAtomic(a.Op, size, o)
	}
	e.barrier(a.Order.Acquires() || a.Op == ssa.OpFence)
}

func (e *encoder) exclusiveAtomic(op ssa.Op, size uint8, o operands) {
	words := wordsIn(size)
	old, next, rest := o[:words], o[len(o)-words:], o[words:]
	if op.Combines() {
		next, rest = rest[:words], rest[words:]
	}
	memory, value, status := isa.Mem(rest.reg(0), 0), rest[1:], isa.Reg(scratch)
	access := func(op isa.Op, data operands, args ...isa.Operand) {
		for i := range data {
			args = append(args, data.at(i))
		}
		e.op(op, append(args, memory)...)
	}
	e.ExclusiveLoop(op, emit.Exclusives{
		Load: func() { access(exclusiveLoads[size], old) },
		Compare: func(leave asm.Label) {
			for i := range old {
				expected := value.at(i)
				if size < 4 {
					e.op([...]isa.Op{1: isa.UXTB, 2: isa.UXTH}[size], status, expected)
					expected = status
				}
				e.op(isa.CMP, old.at(i), expected)
				e.branch(isa.NE, leave)
			}
		},
		Combine: func() {
			for i := range old {
				in := isa.New(combiners[op][i], next.at(i), old.at(i), value.at(i)).With(isa.AnyFlags)
				if i+1 < words {
					in.Flags = isa.SetFlags
				}
				e.put(in)
			}
		},
		Store: func(retry asm.Label) {
			access(exclusiveStores[size], next, status)
			e.op(isa.CMP, status, isa.Imm(0))
			e.branch(isa.NE, retry)
		},
	})
}
