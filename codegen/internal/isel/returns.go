package isel

import (
	"slices"

	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// SeparateEarlyReturns gives each path that returns before any call a return of its own, so that
// it can do without the frame.
func SeparateEarlyReturns(f *ssa.Func) {
	const maxBlocks = 16
	calls := func(v ssa.Value) bool { return f.Instrs[v].Op.IsCall() }
	if slices.ContainsFunc(f.Blocks[0].Instrs, calls) ||
		!slices.ContainsFunc(f.Blocks, func(block ssa.BasicBlock) bool { return slices.ContainsFunc(block.Instrs, calls) }) {
		return
	}
	early := []ssa.Block{0}
	for next := 0; next < min(len(early), maxBlocks); next++ {
		for _, to := range f.Blocks[early[next]].Succs {
			if block := &f.Blocks[to]; len(block.Preds) > 1 && onlyReturns(f, to) {
				copyReturn(f, early[next], to)
			} else if len(block.Preds) == 1 && !slices.ContainsFunc(block.Instrs, calls) {
				early = append(early, to)
			}
		}
	}
}

func onlyReturns(f *ssa.Func, block ssa.Block) bool {
	const maxInstrs = 12
	instrs, count := f.Blocks[block].Instrs, 1
	if f.Instrs[f.Terminator(block)].Op != ssa.OpReturn {
		return false
	}
	for _, v := range instrs[:len(instrs)-1] {
		op := f.Instrs[v].Op
		if op == ssa.OpDebugValue {
			continue
		}
		count++
		if count > maxInstrs || op != ssa.OpPhi && op != ssa.OpStore && !op.IsPure() {
			return false
		}
	}
	return true
}

// copyReturn leads an edge to a copy of the block at its end.
func copyReturn(f *ssa.Func, from, to ssa.Block) {
	index, copied := analysis.PredIndex(f, from, to), f.NewBlock()
	copies := map[ssa.Value]ssa.Value{}
	for _, v := range f.Blocks[to].Instrs {
		if f.Instrs[v].Op == ssa.OpPhi {
			copies[v] = f.Arg(v, index)
			continue
		}
		args := slices.Clone(f.Args(v))
		for i, arg := range args {
			if replacement, known := copies[arg]; known {
				args[i] = replacement
			}
		}
		copies[v] = f.Append(copied, f.Instrs[v], args...)
	}
	analysis.RemovePred(f, to, index)
	successors := f.Blocks[from].Succs
	successors[slices.Index(successors, to)] = copied
	f.Blocks[copied].Preds, f.Blocks[copied].Cold = []ssa.Block{from}, f.Blocks[from].Cold
	if len(f.Layout) > 0 {
		at := len(f.Layout)
		if len(successors) == 1 {
			at = slices.Index(f.Layout, from) + 1
		}
		f.Layout = slices.Insert(f.Layout, at, copied)
	}
}
