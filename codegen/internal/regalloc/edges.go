package regalloc

import (
	"cmp"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/mach"
)

// splitEdge is a new block, and the index in the old numbering before which it is laid out.
type splitEdge struct {
	block  mach.BlockID
	before int32
}

// placeOnEdge puts instructions on the edge Blocks[to].Preds[pred], splitting it if it must.
func (a *Allocator) placeOnEdge(to mach.BlockID, pred int, instrs []mach.Instr) {
	if len(instrs) == 0 {
		return
	}
	f := a.f
	from := f.Blocks[to].Preds[pred].From
	block := &f.Blocks[from]
	if len(f.Blocks[to].Preds) == 1 && len(f.Blocks[to].Params) == 0 {
		f.Blocks[to].Instrs = slices.Insert(f.Blocks[to].Instrs, 0, instrs...)
		return
	}
	if block.Terminator().Op != mach.OpJump {
		before := a.positionFor(from, to, f.Edge(f.Blocks[to].Preds[pred]))
		id := f.SplitEdge(to, pred)
		a.splits = append(a.splits, splitEdge{id, before})
		block = &f.Blocks[id]
	}
	block.Instrs = slices.Insert(block.Instrs, len(block.Instrs)-1, instrs...)
}

// positionFor keeps an edge's block in line if it is the likely way on, and else out of the way.
// That of a loop's likely way round goes before the header, so that a round takes only one jump.
func (a *Allocator) positionFor(from, to mach.BlockID, edge *mach.Edge) int32 {
	blocks := a.f.Blocks
	likely := 2*edge.Frequency > blocks[from].Frequency
	if loop := blocks[to].Loop; likely && loop != 0 && a.f.Loops[loop].Header == to && a.start[to] <= a.start[from] &&
		a.f.CommonLoop(loop, blocks[a.blockAt[a.start[to]-1]].Loop) != loop {
		return a.start[to]
	}
	if a.end[from] == a.start[to] || likely {
		return a.end[from]
	}
	return int32(len(a.blockAt))
}

func (a *Allocator) layOutSplitEdges() {
	f := a.f
	if len(a.splits) == 0 {
		return
	}
	// Of two blocks at one position, the one that falls through to what follows goes last.
	fallsThrough := func(split splitEdge) int {
		if a.start[f.Blocks[split.block].Succs[0].To] == split.before {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(a.splits, func(x, y splitEdge) int {
		return cmp.Or(int(x.before-y.before), fallsThrough(x)-fallsThrough(y))
	})
	old := len(f.Layout) - 1
	f.Layout = slices.Grow(f.Layout, len(a.splits))[:len(f.Layout)+len(a.splits)]
	for i, split := range slices.Backward(a.splits) {
		for ; a.start[f.Layout[old]] >= split.before; old-- {
			f.Layout[old+i+1] = f.Layout[old]
		}
		f.Layout[old+i+1] = split.block
	}
}
