package opt

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// inliner copies the bodies of finished functions in place of their calls.
type inliner struct {
	*worker
	// The block being written. It changes at each call of a function with several blocks.
	current ssa.Block

	callee    *ssa.Func
	callPos   ssa.Pos
	firstSlot int64
	valueMap  []ssa.Value
	blockMap  []ssa.Block
	posMap    []ssa.Pos
	chain     []ssa.Pos
	passed    []ssa.Value
	pending   []ssa.Value
	returns   []ssa.Block // of the callee
}

// inlineCalls inlines every direct call for which choose gives a body, and reports whether there was one.
func (w *worker) inlineCalls(choose func(call ssa.Value) *ssa.Func) bool {
	in, f, changed := &w.inliner, w.f, false
	in.worker = w
	wanted := func(v ssa.Value) bool {
		if w.op(v) != ssa.OpCall {
			return false
		}
		in.callee = choose(v)
		if in.callee != nil {
			in.callee = w.options.Stored.Whole(in.callee)
		}
		return in.callee != nil
	}
	for block := range ssa.Block(len(f.Blocks)) {
		instrs := f.Blocks[block].Instrs
		first := slices.IndexFunc(instrs, wanted)
		if first < 0 {
			continue
		}
		changed = true
		succs := f.Blocks[block].Succs
		in.current, in.pending = block, append(in.pending[:0], instrs[first:]...)
		f.Blocks[block].Instrs, f.Blocks[block].Succs = instrs[:first], nil
		for i, v := range in.pending {
			if i == 0 || wanted(v) {
				in.splice(v, in.pending[i+1:], f.Blocks[block].Cold)
			} else if w.op(v) != ssa.OpInvalid {
				f.Instrs[v].Block = in.current
				f.Blocks[in.current].Instrs = append(f.Blocks[in.current].Instrs, v)
			}
		}
		f.Blocks[in.current].Succs = succs
		if in.current != block {
			for _, succ := range succs {
				f.Blocks[succ].Preds[analysis.PredIndex(f, block, succ)] = in.current
			}
		}
	}
	if changed {
		f.Layout = nil
		w.edgesChanged()
		w.needDominators()
	}
	return changed
}

// splice writes the callee's body, starting in the current block. rest follows the call.
func (in *inliner) splice(call ssa.Value, rest []ssa.Value, cold bool) {
	f, callee := in.f, in.callee
	in.callPos, in.firstSlot = f.Instrs[call].Pos, int64(len(f.Slots))
	in.passed = append(in.passed[:0], in.resolveArgs(call)...)
	in.valueMap, in.posMap = reset(in.valueMap, len(callee.Instrs)), reset(in.posMap, len(callee.Positions))
	in.blockMap, in.returns = reset(in.blockMap, len(callee.Blocks)), in.returns[:0]
	f.Slots = append(f.Slots, callee.Slots...)
	in.blockMap[0] = in.current
	for i := 1; i < len(callee.Blocks); i++ {
		if len(callee.Blocks[i].Instrs) > 0 {
			in.blockMap[i] = f.NewBlock()
			f.Blocks[in.blockMap[i]].Cold = cold || callee.Blocks[i].Cold
		}
	}
	firstCopy := ssa.Value(len(f.Instrs))
	for i := range callee.Blocks {
		if len(callee.Blocks[i].Instrs) > 0 {
			in.copyBlock(ssa.Block(i))
		}
	}
	for v := firstCopy; int(v) < len(f.Instrs); v++ {
		args := f.Args(v)
		for i, arg := range args {
			args[i] = in.valueMap[arg]
		}
	}
	in.importVariables()
	in.join(cold)
	if t := in.typeOf(call); t == ssa.Tuple {
		for _, v := range rest {
			if in.op(v) != ssa.OpResult {
				break
			}
			in.replace(v, in.result(int(f.Instrs[v].Aux), in.typeOf(v)))
		}
	} else if t != ssa.Void {
		in.replace(call, in.result(0, t))
		return
	}
	in.remove(call)
}

// copyBlock copies all but the returns. The copies' arguments are still the callee's values.
func (in *inliner) copyBlock(block ssa.Block) {
	f, callee, to := in.f, in.callee, in.blockMap[block]
	source := &callee.Blocks[block]
	pooled := in.options.Level != platform.OptimizeNone
	f.Blocks[to].Instrs = slices.Grow(f.Blocks[to].Instrs, len(source.Instrs))
	for _, v := range source.Instrs {
		switch instr := callee.Instrs[v]; {
		case instr.Op == ssa.OpDebugValue:
		case instr.Op == ssa.OpParam:
			in.valueMap[v] = in.passed[instr.Aux]
		case instr.Op == ssa.OpReturn:
			in.returns = append(in.returns, block)
		case pooled && isLeaf(instr.Op):
			in.valueMap[v] = in.leaf(instr.Op, instr.Type, in.importAux(&instr))
		default:
			instr.Aux, instr.Pos = in.importAux(&instr), in.importPos(instr.Pos)
			in.valueMap[v] = f.Append(to, instr, callee.Args(v)...)
		}
	}
	edges := make([]ssa.Block, 0, len(source.Preds)+len(source.Succs))
	for _, other := range source.Preds {
		edges = append(edges, in.blockMap[other])
	}
	if block != 0 {
		f.Blocks[to].Preds = slices.Clip(edges)
	}
	for _, other := range source.Succs {
		edges = append(edges, in.blockMap[other])
	}
	f.Blocks[to].Succs = edges[len(source.Preds):]
}

// importAux returns the Aux that an instruction of the callee has in the caller.
func (in *inliner) importAux(instr *ssa.Instr) int64 {
	f, callee := in.f, in.callee
	switch instr.Op {
	case ssa.OpSlotAddress:
		return in.firstSlot + instr.Aux
	case ssa.OpWideConst:
		return appendIndex(&f.WideConstants, callee.WideConstants[instr.Aux])
	case ssa.OpSwitch:
		return appendIndex(&f.Switches, slices.Clone(callee.Switches[instr.Aux]))
	case ssa.OpCallIndirect, ssa.OpCallClosure:
		return appendIndex(&f.Signatures, callee.Signatures[instr.Aux])
	case ssa.OpAsm:
		return appendIndex(&f.Assembly, callee.Assembly[instr.Aux])
	}
	return instr.Aux
}

func appendIndex[T any](table *[]T, entry T) int64 {
	*table = append(*table, entry)
	return int64(len(*table) - 1)
}

// importPos returns the position that one of the callee's has in the caller: its chain of
// inlined calls gains this call.
func (in *inliner) importPos(pos ssa.Pos) ssa.Pos {
	if in.callee.Inlining == ssa.InlineTransparent {
		return in.callPos
	}
	chain := in.chain[:0]
	for ; pos != 0 && in.posMap[pos] == 0; pos = in.callee.Positions[pos].InlinedAt {
		chain = append(chain, pos)
	}
	outer := in.callPos
	if pos != 0 {
		outer = in.posMap[pos]
	}
	for _, inner := range slices.Backward(chain) {
		position := in.callee.Positions[inner]
		position.InlinedAt = outer
		outer = ssa.Pos(appendIndex(&in.f.Positions, position))
		in.posMap[inner] = outer
	}
	in.chain = chain
	return outer
}

// join makes current the block where the caller goes on.
func (in *inliner) join(cold bool) {
	if len(in.returns) == 1 {
		in.current = in.blockMap[in.returns[0]]
		return
	}
	in.current = in.f.NewBlock()
	in.f.Blocks[in.current].Cold = cold
	for _, block := range in.returns {
		in.f.Append(in.blockMap[block], ssa.Instr{Op: ssa.OpJump, Pos: in.callPos})
		in.f.AddEdge(in.blockMap[block], in.current)
	}
}

// result returns one of the callee's results, as a value of the caller.
func (in *inliner) result(index int, t ssa.Type) ssa.Value {
	returned := in.values[:0]
	for _, block := range in.returns {
		returned = append(returned, in.valueMap[in.callee.Arg(in.callee.Terminator(block), index)])
	}
	in.values = returned
	if len(returned) == 1 {
		return returned[0]
	}
	return in.addPhi(in.current, t, returned...)
}
