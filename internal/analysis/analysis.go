// Package analysis holds the control-flow analyses and edits that the optimiser and the
// back ends share. The zero value of each analysis is ready for Compute, and computing it
// again reuses its storage. Nothing here recurses.
package analysis

import (
	"github.com/secc-lang/secc/internal/dominators"
	"github.com/secc-lang/secc/ssa"
)

// NoBlock stands for the absence of a block.
const NoBlock ssa.Block = dominators.None

// Dominators is the dominator tree of the blocks that the entry reaches.
type Dominators struct{ dominators.Tree[ssa.Block] }

// Compute analyses f.
func (d *Dominators) Compute(f *ssa.Func) {
	d.Tree.Compute(len(f.Blocks),
		func(block ssa.Block) []ssa.Block { return f.Blocks[block].Preds },
		func(block ssa.Block) []ssa.Block { return f.Blocks[block].Succs })
}
