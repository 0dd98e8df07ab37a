package portable

import "github.com/secc-lang/secc/ssa"

var combiners = map[ssa.Op]ssa.Op{ssa.OpAtomicAdd: ssa.OpAdd, ssa.OpAtomicAnd: ssa.OpAnd, ssa.OpAtomicOr: ssa.OpOr, ssa.OpAtomicXor: ssa.OpXor}

// dropMachineOperations relies on there being one thread: atomic accesses become plain ones, and
// fences go. So does assembly with an empty template, which the library uses to mark a wait.
func dropMachineOperations(f *ssa.Func) {
	for block := range ssa.Block(len(f.Blocks)) {
		old := f.Blocks[block].Instrs
		f.Blocks[block].Instrs = make([]ssa.Value, 0, len(old))
		for _, v := range old {
			instr := f.Instrs[v]
			if instr.Op == ssa.OpFence || instr.Op == ssa.OpAsm && f.Assembly[instr.Aux].Template == "" && instr.Type == ssa.Void {
				f.Instrs[v].Op = ssa.OpInvalid
				continue
			}
			f.Blocks[block].Instrs = append(f.Blocks[block].Instrs, v)
			if instr.Op.IsAtomic() {
				makePlain(f, v)
			}
		}
	}
}

// makePlain rewrites the atomic access v, which is so far the last of its block.
func makePlain(f *ssa.Func, v ssa.Value) {
	instr, args := f.Instrs[v], append([]ssa.Value(nil), f.Args(v)...)
	add := func(op ssa.Op, t ssa.Type, args ...ssa.Value) ssa.Value {
		return f.Append(instr.Block, ssa.Instr{Op: op, Type: t, Pos: instr.Pos}, args...)
	}
	f.Instrs[v].Aux = 0
	if instr.Op == ssa.OpAtomicStore {
		f.Instrs[v].Op = ssa.OpStore
		return
	}
	f.Instrs[v].Op = ssa.OpLoad
	f.SetArgs(v, args[0])
	switch instr.Op {
	case ssa.OpAtomicLoad:
	case ssa.OpAtomicSwap:
		add(ssa.OpStore, ssa.Void, args[0], args[1])
	case ssa.OpAtomicCompareSwap:
		add(ssa.OpStore, ssa.Void, args[0], add(ssa.OpSelect, instr.Type, add(ssa.OpEq, ssa.I1, v, args[1]), args[2], v))
	default:
		add(ssa.OpStore, ssa.Void, args[0], add(combiners[instr.Op], instr.Type, v, args[1]))
	}
}
