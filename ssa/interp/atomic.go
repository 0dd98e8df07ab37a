package interp

import "github.com/secc-lang/secc/ssa"

// atomic runs an atomic step. With one thread, it is a load and a store, and orders mean nothing.
func (t *thread) atomic(f *function, s *step, r []register) *Error {
	instr, args := &f.source.Instrs[s.source], f.lists[s.y:s.z]
	op, typ := instr.Atomic().Op, s.typ
	switch {
	case t.options.CompileTime:
		return newError(VolatileAccess, "an atomic operation needs the running program")
	case op == ssa.OpFence:
		return nil
	case instr.Op == ssa.OpAtomicPair:
		typ = ssa.I64
	case op == ssa.OpAtomicLoad:
		typ = instr.Type
	}
	operand := func(index int) register {
		if instr.Op == ssa.OpAtomicPair {
			return register{bits: r[args[1+2*index]].bits | r[args[2+2*index]].bits<<32}
		}
		return r[args[1+index]]
	}
	address := r[args[0]]
	if op == ssa.OpAtomicStore {
		return t.store([]register{operand(0)}, typ, address, 0)
	}
	var loaded [1]register
	if err := t.load(loaded[:], typ, address, 0); err != nil {
		return err
	}
	old, next := loaded[0], register{}
	r[s.to] = old
	if instr.Op == ssa.OpAtomicPair {
		r[s.to], r[s.to+1] = register{bits: uint64(uint32(old.bits))}, register{bits: old.bits >> 32}
	}
	switch op {
	case ssa.OpAtomicLoad:
		return nil
	case ssa.OpAtomicSwap:
		next = operand(0)
	case ssa.OpAtomicAdd:
		next.bits = old.bits + operand(0).bits
	case ssa.OpAtomicAnd:
		next.bits = old.bits & operand(0).bits
	case ssa.OpAtomicOr:
		next.bits = old.bits | operand(0).bits
	case ssa.OpAtomicXor:
		next.bits = old.bits ^ operand(0).bits
	default:
		next = old
		if old.bits == operand(0).bits {
			next = operand(1)
		}
	}
	return t.store([]register{next}, typ, address, 0)
}
