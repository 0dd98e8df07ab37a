package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/analysis"
	"github.com/secc-lang/secc/ssa"
)

// buildGraph copies the blocks, loops and edges, and turns phis into parameters.
func (s *State) buildGraph() {
	f, source := s.Func, s.Source
	for range source.Blocks {
		f.NewBlock()
	}
	s.copyLoops()
	for _, id := range s.loops.Order {
		f.Order = append(f.Order, mach.BlockID(id))
		block := &f.Blocks[id]
		block.Loop, block.Cold = s.loopNumber(s.loops.Of(id)), source.Blocks[id].Cold
		block.Succs = mach.Resized(block.Succs, len(source.Blocks[id].Succs))
		for i, to := range source.Blocks[id].Succs {
			f.Blocks[to].Preds = append(f.Blocks[to].Preds, mach.Pred{From: mach.BlockID(id), Succ: int32(i)})
		}
	}
	s.predIndex = mach.Resized(s.predIndex, len(source.Blocks))
	for _, id := range s.loops.Order {
		s.connect(id)
	}
	for _, id := range source.Layout {
		if s.dominators.Reachable(id) {
			f.Layout = append(f.Layout, mach.BlockID(id))
		}
	}
	if len(f.Layout) != len(f.Order) {
		f.Layout = f.Layout[:0]
		for _, cold := range []bool{false, true} {
			for _, id := range f.Order {
				if (f.Blocks[id].Cold && id != 0) == cold {
					f.Layout = append(f.Layout, id)
				}
			}
		}
	}
}

// connect makes the parameters of a block, and the edges that lead to it.
func (s *State) connect(id ssa.Block) {
	f, source := s.Func, s.Source
	s.results = s.results[:0]
	for _, phi := range analysis.Phis(source, id) {
		if s.values[phi].uses > 0 {
			s.results = append(s.results, phi)
			f.Blocks[id].Params = append(f.Blocks[id].Params, s.Reg(phi))
		}
	}
	for index, pred := range source.Blocks[id].Preds {
		s.predIndex[pred] = index
	}
	preds := f.Blocks[id].Preds
	f.Blocks[id].Preds = preds[:0]
	for _, from := range preds {
		s.registers = s.registers[:0]
		for _, phi := range s.results {
			s.registers = append(s.registers, s.Reg(s.Arg(phi, s.predIndex[from.From])))
		}
		f.SetEdge(from, mach.BlockID(id), s.registers)
	}
}

// copyLoops leaves out the loops of absurd depth, so that walking up a nest takes bounded time.
func (s *State) copyLoops() {
	const maxDepth = 12
	f := s.Func
	s.loopNumbers = mach.Resized(s.loopNumbers, len(s.loops.All))
	for i := len(s.loops.All) - 1; i >= 0; i-- {
		loop := &s.loops.All[i]
		parent := s.loopNumber(loop.Parent)
		s.loopNumbers[i] = parent
		if loop.Depth <= maxDepth {
			s.loopNumbers[i] = int32(len(f.Loops))
			f.Loops = append(f.Loops, mach.Loop{Parent: parent, Depth: int32(loop.Depth), Header: mach.BlockID(loop.Header), Innermost: loop.Innermost})
		}
	}
}

func (s *State) loopNumber(loop *analysis.Loop) int32 {
	if loop == nil {
		return 0
	}
	return s.loopNumbers[loop.Index]
}
