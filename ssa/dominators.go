package ssa

// dominatorTree holds dominance among the blocks that the entry reaches. Its slices are indexed by Block.
type dominatorTree struct {
	parent []Block // the immediate dominator
	// A block's subtree has the numbers from enter up to, but not including, leave.
	// Both are 0 for a block that is not reached.
	enter, leave []int32
}

func (t *dominatorTree) reaches(block Block) bool { return t.leave[block] != 0 }

func (t *dominatorTree) dominates(above, below Block) bool {
	return t.enter[above] <= t.enter[below] && t.enter[below] < t.leave[above]
}

// newDominatorTree uses the semi-NCA algorithm of Georgiadis, on blocks numbered in depth-first order.
func newDominatorTree(f *Func) *dominatorTree {
	order, number, parent := searchDepthFirst(f)
	semi := semidominators(f, order, number, parent)
	size := make([]int32, len(order))
	for i := 1; i < len(order); i++ {
		for parent[i] > semi[i] {
			parent[i] = parent[parent[i]]
		}
	}
	for i := len(order) - 1; i > 0; i-- {
		size[i]++
		size[parent[i]] += size[i]
	}
	count := len(f.Blocks)
	t := &dominatorTree{make([]Block, count), make([]int32, count), make([]int32, count)}
	// leave serves as the next free number of a subtree, until all the children have theirs.
	t.leave[0] = 1
	for i := 1; i < len(order); i++ {
		block, above := order[i], order[parent[i]]
		t.parent[block] = above
		t.enter[block] = t.leave[above]
		t.leave[block] = t.enter[block] + 1
		t.leave[above] += size[i]
	}
	return t
}

// searchDepthFirst returns the reached blocks in preorder, each block's number in that order
// (or -1), and for each number that of its parent in the search.
func searchDepthFirst(f *Func) (order []Block, number, parent []int32) {
	number = make([]int32, len(f.Blocks))
	for i := range number {
		number[i] = -1
	}
	order, parent = make([]Block, 0, len(f.Blocks)), make([]int32, 0, len(f.Blocks))
	type visit struct {
		block Block
		from  int32
	}
	for stack := []visit{{}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if number[top.block] >= 0 {
			continue
		}
		number[top.block] = int32(len(order))
		order, parent = append(order, top.block), append(parent, top.from)
		for _, succ := range f.Blocks[top.block].Succs {
			stack = append(stack, visit{succ, number[top.block]})
		}
	}
	return order, number, parent
}

func semidominators(f *Func, order []Block, number, parent []int32) []int32 {
	semi := make([]int32, len(order))
	least := make([]int32, len(order)) // the least semidominator on the path up to ancestor
	ancestor := append([]int32(nil), parent...)
	var path []int32
	for i := int32(len(order)) - 1; i > 0; i-- {
		semi[i] = parent[i]
		for _, pred := range f.Blocks[order[i]].Preds {
			from := number[pred]
			if from > i {
				for at := from; ancestor[at] > i; at = ancestor[at] {
					path = append(path, at)
				}
				for ; len(path) > 0; path = path[:len(path)-1] {
					at := path[len(path)-1]
					least[at] = min(least[at], least[ancestor[at]])
					ancestor[at] = ancestor[ancestor[at]]
				}
				from = least[from]
			}
			if from >= 0 {
				semi[i] = min(semi[i], from)
			}
		}
		least[i] = semi[i]
	}
	return semi
}

// frontiers returns the dominance frontier of each block. Every predecessor must be reached.
func (t *dominatorTree) frontiers(f *Func) [][]Block {
	frontiers := make([][]Block, len(f.Blocks))
	for i := range f.Blocks {
		join := Block(i)
		for _, at := range f.Blocks[join].Preds {
			for ; at != t.parent[join]; at = t.parent[at] {
				if known := frontiers[at]; len(known) > 0 && known[len(known)-1] == join {
					break
				}
				frontiers[at] = append(frontiers[at], join)
			}
		}
	}
	return frontiers
}
