package opt

import "github.com/secc-lang/secc/ssa"

// markRelevant finds the values whose relations to others may remove a check: counters, indices,
// lengths, and what they are computed from. For the rest, intervals are enough, and far cheaper.
func (r *rangeAnalysis) markRelevant() {
	r.relevant = reset(r.relevant, len(r.f.Instrs))
	work := r.values[:0]
	mark := func(values ...ssa.Value) {
		for _, v := range values {
			if !r.relevant[v] && isNarrow(r.typeOf(v)) && r.op(v) != ssa.OpConst {
				r.relevant[v], work = true, append(work, v)
			}
		}
	}
	for _, block := range r.dominators.Order {
		for _, v := range r.f.Blocks[block].Instrs {
			switch op := r.op(v); {
			case op == ssa.OpCheck, op == ssa.OpBranch && r.loops.Of(block) != nil && r.exits(r.loops.Of(block), block):
				mark(r.arg(v, 0))
			case op == ssa.OpSubCheckedU, op == ssa.OpSubOverflowsU:
				mark(v)
			case op == ssa.OpPhi && r.loops.Of(block) != nil:
				for _, arg := range r.f.Args(v) {
					if x, _ := r.splitSum(arg); x != arg && r.op(x) == ssa.OpPhi {
						mark(v, x)
					}
				}
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		op, args := r.op(v), r.f.Args(v)
		isMasked := (op == ssa.OpAnd || op == ssa.OpRemS || op == ssa.OpRemU) && r.op(args[1]) == ssa.OpConst
		if op == ssa.OpPhi || isChecked(op) || op.IsPure() && !isMasked && (r.typeOf(v) == ssa.I1 || op != ssa.OpOr && op != ssa.OpXor) {
			mark(args...)
		}
	}
	r.values = work
}
