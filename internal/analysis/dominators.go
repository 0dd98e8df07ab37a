// Package analysis holds the control-flow analyses and edits that the optimiser and the
// back ends share. The zero value of each analysis is ready for Compute, and computing it
// again reuses its storage. Nothing here recurses.
package analysis

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// NoBlock stands for the absence of a block.
const NoBlock ssa.Block = -1

// Dominators is the dominator tree of the blocks that the entry reaches.
type Dominators struct {
	// Order lists the blocks in reverse postorder. Where it is free to, it puts a
	// block's first successor before its second.
	Order []ssa.Block
	// Preorder lists the blocks so that each is directly followed by those it dominates.
	// A block still comes after all its predecessors, but for those of cycles.
	Preorder []ssa.Block

	nodes  []node
	search []vertex
	stack  []frame
}

type node struct {
	parent      ssa.Block
	visit       int32 // one more than the index into search, or 0 if unreachable
	rank        int32 // the index into Order
	first, size int32 // the subtree is Preorder[first:first+size]
	depth, used int32
}

// vertex is the state of the Semi-NCA algorithm, indexed by depth-first number.
type vertex struct {
	block                            ssa.Block
	dominator, ancestor, semi, label int32
}

type frame struct{ vertex, remaining int32 }

// reset returns a zeroed slice of n elements, in the storage of s if that is large enough.
func reset[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Compute analyses f.
func (d *Dominators) Compute(f *ssa.Func) {
	d.nodes = reset(d.nodes, len(f.Blocks))
	d.number(f)
	d.findParents(f)
	for i := len(d.Order) - 1; i >= 0; i-- {
		n := &d.nodes[d.Order[i]]
		n.rank = int32(i)
		n.size++
		n.used = 1
		if i > 0 {
			d.nodes[n.parent].size += n.size
		}
	}
	d.Preorder = reset(d.Preorder, len(d.Order))
	for _, block := range d.Order[1:] {
		n := &d.nodes[block]
		parent := &d.nodes[n.parent]
		n.first, n.depth = parent.first+parent.used, parent.depth+1
		parent.used += n.size
		d.Preorder[n.first] = block
	}
}

func (d *Dominators) number(f *ssa.Func) {
	d.Order, d.search, d.stack = d.Order[:0], d.search[:0], d.stack[:0]
	enter := func(block ssa.Block, parent int32) {
		number := int32(len(d.search))
		d.search = append(d.search, vertex{block, parent, parent, number, number})
		d.nodes[block].visit = number + 1
		d.stack = append(d.stack, frame{number, int32(len(f.Blocks[block].Succs))})
	}
	enter(0, 0)
	for len(d.stack) > 0 {
		top := &d.stack[len(d.stack)-1]
		block := d.search[top.vertex].block
		if top.remaining == 0 {
			d.Order = append(d.Order, block)
			d.stack = d.stack[:len(d.stack)-1]
			continue
		}
		top.remaining--
		if next := f.Blocks[block].Succs[top.remaining]; d.nodes[next].visit == 0 {
			enter(next, top.vertex)
		}
	}
	slices.Reverse(d.Order)
}

func (d *Dominators) findParents(f *ssa.Func) {
	search := d.search
	for i := int32(len(search)) - 1; i > 0; i-- {
		v := &search[i]
		v.semi = v.dominator
		for _, pred := range f.Blocks[v.block].Preds {
			if visit := d.nodes[pred].visit; visit != 0 {
				v.semi = min(v.semi, search[d.lowest(visit-1, i)].semi)
			}
		}
	}
	d.nodes[0].parent = NoBlock
	for i := 1; i < len(search); i++ {
		v := &search[i]
		for v.dominator > v.semi {
			v.dominator = search[v.dominator].dominator
		}
		d.nodes[v.block].parent = search[v.dominator].block
	}
}

// lowest returns the vertex of least semidominator among v and its ancestors numbered above
// limit, and compresses that path.
func (d *Dominators) lowest(v, limit int32) int32 {
	search, path := d.search, d.stack[:0]
	for ; search[v].ancestor > limit; v = search[v].ancestor {
		path = append(path, frame{vertex: v})
	}
	for i := len(path) - 1; i >= 0; i-- {
		above, below := &search[v], &search[path[i].vertex]
		below.ancestor = above.ancestor
		if search[above.label].semi < search[below.label].semi {
			below.label = above.label
		}
		v = path[i].vertex
	}
	d.stack = path
	return search[v].label
}

// Reachable reports whether the entry reaches block. The other queries need reachable blocks.
func (d *Dominators) Reachable(block ssa.Block) bool { return d.nodes[block].visit != 0 }

// Parent returns the immediate dominator of block, or NoBlock for the entry.
func (d *Dominators) Parent(block ssa.Block) ssa.Block { return d.nodes[block].parent }

// Rank returns the index of block in Order.
func (d *Dominators) Rank(block ssa.Block) int { return int(d.nodes[block].rank) }

// Depth returns the number of blocks that strictly dominate block.
func (d *Dominators) Depth(block ssa.Block) int { return int(d.nodes[block].depth) }

// Dominates reports whether every path to b passes through a. A block dominates itself.
func (d *Dominators) Dominates(a, b ssa.Block) bool {
	return uint32(d.nodes[b].first-d.nodes[a].first) < uint32(d.nodes[a].size)
}

// Common returns the nearest block that dominates both a and b.
func (d *Dominators) Common(a, b ssa.Block) ssa.Block {
	if d.Depth(a) > d.Depth(b) {
		a, b = b, a
	}
	for !d.Dominates(a, b) {
		a = d.nodes[a].parent
	}
	return a
}
