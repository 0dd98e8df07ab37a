package mir

import (
	"iter"
	"slices"

	"github.com/secc-lang/secc/internal/cycles"
)

// Statements yields those of all the blocks, reachable or not.
func Statements(blocks []Block) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		for i := range blocks {
			for _, statement := range blocks[i].Statements {
				if !yield(statement) {
					return
				}
			}
		}
	}
}

// Reachable yields the statements that the entry leads to, in the order of ReversePostorder.
func Reachable(blocks []Block) iter.Seq[Statement] {
	return func(yield func(Statement) bool) {
		for _, id := range ReversePostorder(blocks) {
			for _, statement := range blocks[id].Statements {
				if !yield(statement) {
					return
				}
			}
		}
	}
}

// ReversePostorder returns the blocks that the entry reaches, each before its successors but for loops.
func ReversePostorder(blocks []Block) []BlockID {
	type frame struct {
		block BlockID
		rest  []BlockID
	}
	order := make([]BlockID, len(blocks))
	next := len(order)
	seen := make([]bool, len(blocks))
	seen[0] = true
	stack := []frame{{0, blocks[0].Terminator.Successors()}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.rest) == 0 {
			next--
			order[next] = top.block
			stack = stack[:len(stack)-1]
			continue
		}
		successor := top.rest[len(top.rest)-1]
		top.rest = top.rest[:len(top.rest)-1]
		if !seen[successor] {
			seen[successor] = true
			stack = append(stack, frame{successor, blocks[successor].Terminator.Successors()})
		}
	}
	return order[next:]
}

// InLoops marks the blocks that can run more than once in a call.
func InLoops(blocks []Block) []bool {
	marks, repeats := make([]cycles.Mark, len(blocks)), make([]bool, len(blocks))
	successors := func(id BlockID) []BlockID { return blocks[id].Terminator.Successors() }
	search := cycles.Search[BlockID]{
		Mark:       func(id BlockID) *cycles.Mark { return &marks[id] },
		Successors: successors,
		Found: func(members []BlockID) {
			for _, id := range members {
				repeats[id] = len(members) > 1 || slices.Contains(successors(id), id)
			}
		},
	}
	search.From(0)
	return repeats
}
