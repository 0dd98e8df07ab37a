package borrow

import "github.com/secc-lang/secc/internal/mir"

// A tree maps holders to sets, or is just a set of holders. It is a radix tree that is never
// changed, so the states of neighbouring blocks share nearly all their nodes, and an operation
// on two of them costs only what they differ by. The empty tree is nil.
type tree struct {
	children [fanOut]*tree
	loans    set // in a leaf
}

const (
	digitBits = 3
	fanOut    = 1 << digitBits
)

// A height is the number of levels above the leaves. It is the same for all trees of one analysis.
type height uint8

// heightFor returns the height that has room for so many holders.
func heightFor(holders int) (h height) {
	for ; holders > 0; holders >>= digitBits {
		h++
	}
	return h
}

func (h height) digit(id mir.LocalID) int { return int(id>>((h-1)*digitBits)) % fanOut }

func (t *tree) child(i int) *tree {
	if t == nil {
		return nil
	}
	return t.children[i]
}

// leaf returns the leaf of a holder, or nil.
func (h height) leaf(t *tree, id mir.LocalID) *tree {
	for ; h > 0 && t != nil; h-- {
		t = t.children[h.digit(id)]
	}
	return t
}

// branch returns a node with some children, which is one of two known nodes if that will do.
func branch(children [fanOut]*tree, first, second *tree) *tree {
	switch {
	case children == [fanOut]*tree{}:
		return nil
	case first != nil && first.children == children:
		return first
	case second != nil && second.children == children:
		return second
	}
	return &tree{children: children}
}

// with returns a tree in which a holder has a leaf, or if that is nil has none.
func (h height) with(t *tree, id mir.LocalID, leaf *tree) *tree {
	if h == 0 {
		return leaf
	}
	var children [fanOut]*tree
	if t != nil {
		children = t.children
	}
	children[h.digit(id)] = (h - 1).with(children[h.digit(id)], id, leaf)
	return branch(children, t, nil)
}

// union joins two trees. The result is the first of them if the second adds nothing.
func (h height) union(a, b *tree) *tree {
	switch {
	case a == b || b == nil:
		return a
	case a == nil:
		return b
	case h > 0:
		var children [fanOut]*tree
		for i := range children {
			children[i] = (h - 1).union(a.children[i], b.children[i])
		}
		return branch(children, a, b)
	}
	switch all := a.loans.union(b.loans); len(all) {
	case len(a.loans):
		return a
	case len(b.loans):
		return b
	default:
		return &tree{loans: all}
	}
}

// eachChange calls see with the holders, from prefix on, whose leaves may differ in two trees, and with the second's leaf.
func (h height) eachChange(from, to *tree, prefix mir.LocalID, see func(mir.LocalID, *tree)) {
	switch {
	case from == to:
	case h == 0:
		see(prefix, to)
	default:
		for i := range fanOut {
			(h - 1).eachChange(from.child(i), to.child(i), prefix<<digitBits|mir.LocalID(i), see)
		}
	}
}

// without takes out of a tree the holders that are in before but not in after, except those that are kept.
func (h height) without(t, before, after *tree, prefix mir.LocalID, isKept func(mir.LocalID) bool) *tree {
	switch {
	case t == nil || before == nil || before == after:
		return t
	case h > 0:
		var children [fanOut]*tree
		for i := range children {
			children[i] = (h - 1).without(t.children[i], before.children[i], after.child(i), prefix<<digitBits|mir.LocalID(i), isKept)
		}
		return branch(children, t, nil)
	case after != nil || isKept(prefix):
		return t
	}
	return nil
}
