package borrow

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/internal/mir"
)

// A version is a tree, and the plain map that it must agree with.
type version struct {
	tree  *tree
	model map[mir.LocalID]set
}

func TestTreesAgreeWithMaps(t *testing.T) {
	const holders = 100
	h, random := heightFor(holders), rand.New(rand.NewPCG(1, 2))
	versions := []version{{model: map[mir.LocalID]set{}}}
	pick := func() version { return versions[len(versions)-1-random.IntN(min(len(versions), 8))] }
	isKept := func(id mir.LocalID) bool { return id%2 == 0 }
	for step := range 3000 {
		from, second, third := pick(), pick(), pick()
		next := version{model: maps.Clone(from.model)}
		switch id := mir.LocalID(random.IntN(holders)); random.IntN(5) {
		case 0:
			next.tree = h.with(from.tree, id, nil)
			delete(next.model, id)
		case 1:
			next.tree = h.union(from.tree, second.tree)
			for id, loans := range second.model {
				next.model[id] = next.model[id].union(loans)
			}
			if maps.EqualFunc(next.model, from.model, slices.Equal) && next.tree != from.tree {
				t.Fatalf("step %d: a union that adds nothing made a new tree", step)
			}
		case 2:
			next.tree = h.without(from.tree, second.tree, third.tree, 0, isKept)
			maps.DeleteFunc(next.model, func(id mir.LocalID, _ set) bool {
				return second.model[id] != nil && third.model[id] == nil && !isKept(id)
			})
		default:
			next.model[id] = set{holding(random.IntN(4))}
			next.tree = h.with(from.tree, id, &tree{loans: next.model[id]})
		}
		found := maps.Clone(third.model)
		h.eachChange(third.tree, next.tree, 0, func(id mir.LocalID, leaf *tree) {
			if delete(found, id); leaf != nil {
				found[id] = leaf.loans
			}
		})
		if !maps.EqualFunc(found, next.model, slices.Equal) {
			t.Fatalf("step %d: the tree has %v, want %v", step, found, next.model)
		}
		versions = append(versions, next)
	}
}
