// Package dominators finds which blocks of a flow graph lie on every path to which others, by the
// Semi-NCA algorithm of Georgiadis. It knows no IR, so that the IR's own builder and verifier can
// use it as well as the passes. Nothing here recurses.
package dominators

import "slices"

// None stands for the absence of a block.
const None = -1

// Tree is the dominator tree of the blocks that the entry, block 0, reaches. The zero value is ready
// for Compute, and computing it again reuses its storage.
type Tree[B ~int32] struct {
	// Order lists the blocks in reverse postorder. Where it is free to, it puts a
	// block's first successor before its second.
	Order []B
	// Preorder lists the blocks so that each is directly followed by those it dominates.
	// A block still comes after all its predecessors, but for those of cycles.
	Preorder []B

	nodes  []node[B]
	search []vertex[B]
	stack  []frame
}

type node[B ~int32] struct {
	parent      B
	visit       int32 // one more than the index into search, or 0 if unreachable
	rank        int32 // the index into Order
	first, size int32 // the subtree is Preorder[first:first+size]
	depth, used int32
}

// vertex is the state of the Semi-NCA algorithm, indexed by depth-first number.
type vertex[B ~int32] struct {
	block                            B
	dominator, ancestor, semi, label int32
}

type frame struct{ vertex, remaining int32 }

// reset returns a zeroed slice of n elements, in the storage of s if that is large enough.
func reset[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// Compute analyses a graph of count blocks, given the predecessors and the successors of each.
func (d *Tree[B]) Compute(count int, preds, succs func(B) []B) {
	d.nodes = reset(d.nodes, count)
	d.number(succs)
	d.findParents(preds)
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

func (d *Tree[B]) number(succs func(B) []B) {
	count := len(d.nodes)
	d.Order, d.search, d.stack = slices.Grow(d.Order[:0], count), slices.Grow(d.search[:0], count), slices.Grow(d.stack[:0], count)
	enter := func(block B, parent int32) {
		number := int32(len(d.search))
		d.search = append(d.search, vertex[B]{block, parent, parent, number, number})
		d.nodes[block].visit = number + 1
		d.stack = append(d.stack, frame{number, int32(len(succs(block)))})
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
		if next := succs(block)[top.remaining]; d.nodes[next].visit == 0 {
			enter(next, top.vertex)
		}
	}
	slices.Reverse(d.Order)
}

func (d *Tree[B]) findParents(preds func(B) []B) {
	search := d.search
	for i := int32(len(search)) - 1; i > 0; i-- {
		v := &search[i]
		v.semi = v.dominator
		for _, pred := range preds(v.block) {
			if visit := d.nodes[pred].visit; visit != 0 {
				v.semi = min(v.semi, search[d.lowest(visit-1, i)].semi)
			}
		}
	}
	d.nodes[0].parent = None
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
func (d *Tree[B]) lowest(v, limit int32) int32 {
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
func (d *Tree[B]) Reachable(block B) bool { return d.nodes[block].visit != 0 }

// Parent returns the immediate dominator of block, or None for the entry.
func (d *Tree[B]) Parent(block B) B { return d.nodes[block].parent }

// Rank returns the index of block in Order.
func (d *Tree[B]) Rank(block B) int { return int(d.nodes[block].rank) }

// Depth returns the number of blocks that strictly dominate block.
func (d *Tree[B]) Depth(block B) int { return int(d.nodes[block].depth) }

// Subtree returns where in Preorder the blocks that block dominates start, and where they end.
func (d *Tree[B]) Subtree(block B) (start, end int32) {
	n := &d.nodes[block]
	return n.first, n.first + n.size
}

// Dominates reports whether every path to b passes through a. A block dominates itself.
func (d *Tree[B]) Dominates(a, b B) bool {
	return uint32(d.nodes[b].first-d.nodes[a].first) < uint32(d.nodes[a].size)
}

// Common returns the nearest block that dominates both a and b.
func (d *Tree[B]) Common(a, b B) B {
	if d.Depth(a) > d.Depth(b) {
		a, b = b, a
	}
	for !d.Dominates(a, b) {
		a = d.nodes[a].parent
	}
	return a
}

// Frontiers returns the dominance frontier of each block. Every predecessor must be reachable.
func (d *Tree[B]) Frontiers(preds func(B) []B) [][]B {
	frontiers := make([][]B, len(d.nodes))
	for join := range B(len(d.nodes)) {
		for _, at := range preds(join) {
			for ; at != d.Parent(join); at = d.Parent(at) {
				if known := frontiers[at]; len(known) > 0 && known[len(known)-1] == join {
					break
				}
				frontiers[at] = append(frontiers[at], join)
			}
		}
	}
	return frontiers
}
