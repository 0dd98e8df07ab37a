package emit

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/platform"
)

// placeBlocks gives each block a label, and lists those that need code. A block that only jumps
// shares the label of where it leads, and one that only panics that of its stub.
func (e *Emitter) placeBlocks() {
	f := e.Func
	e.labels = mach.Zeroed(e.labels, len(f.Blocks))
	for i := range e.stubs {
		e.stubs[i] = mach.Zeroed(e.stubs[i], len(f.Stubs))
	}
	e.aligned = mach.Zeroed(e.aligned, len(f.Loops))
	e.forward = mach.Resized(e.forward, len(f.Blocks))
	for id := range e.forward {
		e.forward[id] = mach.BlockID(id)
	}
	e.placed = e.placed[:0]
	for _, id := range f.Layout {
		block := &f.Blocks[id]
		only := &block.Instrs[0]
		switch {
		case id != 0 && only.Op == mach.OpJump && e.final(block.Succs[0].To) != id:
			e.forward[id] = block.Succs[0].To
		case id != 0 && only.Op == mach.OpTrap && only.Exit != mach.NoExit:
			e.labels[id] = e.stubLabel(only.Exit, block.Frameless)
		default:
			e.labels[id] = e.Buffer.NewLabel()
			e.placed = append(e.placed, id)
		}
	}
	for _, id := range f.Layout {
		e.labels[id] = e.labels[e.final(id)]
	}
}

// final follows jumps from a block, and halves the way for the next time.
func (e *Emitter) final(id mach.BlockID) mach.BlockID {
	for e.forward[id] != id {
		e.forward[id] = e.forward[e.forward[id]]
		id = e.forward[id]
	}
	return id
}

// alignLoop pads before the first block of a hot innermost loop.
func (e *Emitter) alignLoop(id mach.BlockID) {
	block, alignment := &e.Func.Blocks[id], e.description.LoopAlignment
	if e.aligned[block.Loop] || !e.Func.Loops[block.Loop].Innermost || block.Cold {
		return
	}
	e.aligned[block.Loop] = true
	if alignment > 1 && e.Plan.Profile().Optimization == platform.OptimizeSpeed && block.Frequency > mach.EntryFrequency/4 {
		e.Buffer.Align(alignment, e.description.Dialect.Padding)
	}
}
