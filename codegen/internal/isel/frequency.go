package isel

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

const (
	loopTrips    = 8       // how often a loop is taken to run
	coldShare    = 256     // a cold edge is taken once in this many times
	maxFrequency = 1 << 36 // leaves room to sum over a whole function
)

// estimateFrequencies guesses how often each block and edge runs, in one pass in reverse postorder.
func (s *State) estimateFrequencies() {
	f := s.Func
	s.exits = mach.Zeroed(s.exits, len(f.Loops))
	for _, id := range f.Order {
		for _, edge := range f.Blocks[id].Succs {
			if left := s.loopLeft(id, edge.To); left != 0 && !s.isRare(id, edge.To) {
				s.exits[left]++
			}
		}
	}
	for _, id := range f.Order {
		block := &f.Blocks[id]
		if id == 0 {
			block.Frequency = mach.EntryFrequency
		}
		for _, pred := range block.Preds {
			block.Frequency += f.Edge(pred).Frequency // still zero for a back edge
		}
		if block.Loop != 0 && f.Loops[block.Loop].Header == id {
			block.Frequency *= loopTrips
		}
		block.Frequency = min(max(block.Frequency, 1), maxFrequency)
		s.shareOut(id)
	}
}

// shareOut divides a block's frequency among its edges. A loop is left as often as it is entered.
func (s *State) shareOut(id mach.BlockID) {
	f := s.Func
	block := &f.Blocks[id]
	rest, sharers := block.Frequency, mach.Frequency(0)
	for i := range block.Succs {
		edge := &block.Succs[i]
		if left := s.loopLeft(id, edge.To); s.isRare(id, edge.To) && len(block.Succs) > 1 {
			edge.Frequency = max(block.Frequency/coldShare, 1)
		} else if left != 0 && s.exits[left] > 0 {
			entered := f.Blocks[f.Loops[left].Header].Frequency / loopTrips
			edge.Frequency = max(min(entered/mach.Frequency(s.exits[left]), block.Frequency/2), 1)
			rest -= edge.Frequency
		} else {
			sharers++
		}
	}
	for i := range block.Succs {
		if edge := &block.Succs[i]; edge.Frequency == 0 {
			edge.Frequency = max(rest/sharers, 1)
		}
	}
}

func (s *State) isRare(from, to mach.BlockID) bool {
	if s.Func.Blocks[to].Cold && !s.Func.Blocks[from].Cold {
		return true
	}
	last := s.Op(s.Source.Terminator(ssa.Block(to)))
	return last == ssa.OpPanic || last == ssa.OpUnreachable
}

// loopLeft returns the outermost loop that an edge leaves, or 0.
func (s *State) loopLeft(from, to mach.BlockID) (left int32) {
	f := s.Func
	loop := f.Blocks[from].Loop
	for common := f.CommonLoop(loop, f.Blocks[to].Loop); loop != common; loop = f.Loops[loop].Parent {
		left = loop
	}
	return left
}
