package portable

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// longestChain bounds the following of jumps, which an empty endless loop would not.
const longestChain = 8

// shortenJumps is the part of the peephole pass that all targets share. It leads edges past the blocks
// that only jump, drops those blocks, and lets a block fall through to the next.
func (f *Function) shortenJumps() {
	for _, block := range f.Blocks {
		for i, to := range block.Successors {
			for range longestChain {
				if next := &f.Blocks[to]; len(next.Statements) == 0 && next.Exit.Op == ssa.OpJump {
					to = next.Successors[0]
				}
			}
			block.Successors[i] = to
		}
	}
	f.dropUnreachedBlocks()
	f.fallsThrough = true
}

func (f *Function) dropUnreachedBlocks() {
	reached := make([]bool, len(f.Blocks))
	reached[0] = true
	for pending := []Label{0}; len(pending) > 0; pending = pending[1:] {
		for _, to := range f.Blocks[pending[0]].Successors {
			if !reached[to] {
				reached[to], pending = true, append(pending, to)
			}
		}
	}
	labels, kept := make([]Label, len(f.Blocks)), f.Blocks[:0]
	for label, block := range f.Blocks {
		if reached[label] {
			labels[label], kept = Label(len(kept)), append(kept, block)
		}
	}
	for _, block := range kept {
		for i, to := range block.Successors {
			block.Successors[i] = labels[to]
		}
	}
	f.Blocks = slices.Clip(kept)
}

func (f *Function) markTargets() {
	for from := range Label(len(f.Blocks)) {
		for _, to := range f.Blocks[from].Successors {
			if !f.reachesByFalling(from, to) {
				f.Blocks[to].IsTarget = true
			}
		}
	}
}
