package analysis

import (
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// Loop is a natural loop: a header, and the blocks that it dominates and that lead back to it.
type Loop struct {
	Header    ssa.Block
	Parent    *Loop // the enclosing loop, or nil
	Depth     int   // 1 for an outermost loop
	Index     int   // into Loops.All
	Innermost bool
	Blocks    []ssa.Block // a part of Loops.Order; the header is first, and inner loops are included

	first, size, used int32
	outermost         *Loop // a shortcut up the nest while it is being found
}

// Loops is the loop nest of a function. A cycle with several ways in is not a loop.
type Loops struct {
	// All lists the loops, each before the one that encloses it.
	All []Loop
	// Order lists the reachable blocks in a reverse postorder in which every loop is contiguous.
	Order []ssa.Block
	// Irreducible says that some cycle is not a loop.
	Irreducible bool

	of    []*Loop
	place []int32 // one more than the index into Order
	stack []ssa.Block
}

// Compute analyses f, whose dominators are d.
func (l *Loops) Compute(f *ssa.Func, d *Dominators) {
	l.of, l.place = reset(l.of, len(f.Blocks)), reset(l.place, len(f.Blocks))
	l.All, l.Irreducible = l.All[:0], false
	for i := len(d.Order) - 1; i > 0; i-- {
		block, header := d.Order[i], false
		for _, pred := range f.Blocks[block].Preds {
			if d.Reachable(pred) && d.Rank(pred) >= i {
				back := d.Dominates(block, pred)
				header, l.Irreducible = header || back, l.Irreducible || !back
			}
		}
		if header {
			l.All = append(l.All, Loop{Header: block, Index: len(l.All), Innermost: true})
		}
	}
	for i := range l.All {
		l.gather(f, d, &l.All[i])
	}
	l.arrange(d)
}

// gather walks back from the latches of loop, stepping over the inner loops already found.
func (l *Loops) gather(f *ssa.Func, d *Dominators, loop *Loop) {
	l.of[loop.Header], loop.size = loop, 1
	stack := append(l.stack[:0], f.Blocks[loop.Header].Preds...)
	for len(stack) > 0 {
		block := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !d.Reachable(block) || !d.Dominates(loop.Header, block) {
			continue
		}
		if l.of[block] == nil {
			l.of[block] = loop
			loop.size++
		} else if inner := l.of[block].root(); inner != loop {
			inner.Parent, inner.outermost, loop.Innermost = loop, loop, false
			loop.size += inner.size
			block = inner.Header
		} else {
			continue
		}
		stack = append(stack, f.Blocks[block].Preds...)
	}
	l.stack = stack
}

func (loop *Loop) root() *Loop {
	for loop.outermost != nil {
		if above := loop.outermost.outermost; above != nil {
			loop.outermost = above
		}
		loop = loop.outermost
	}
	return loop
}

func (l *Loops) arrange(d *Dominators) {
	l.Order = reset(l.Order, len(d.Order))
	var whole Loop
	for _, block := range d.Order {
		loop := l.of[block]
		if loop == nil {
			loop = &whole
		} else if loop.Header == block {
			parent := loop.Parent
			if parent == nil {
				parent = &whole
			}
			loop.first, loop.Depth = parent.first+parent.used, parent.Depth+1
			parent.used += loop.size
			loop.Blocks = l.Order[loop.first : loop.first+loop.size]
		}
		l.Order[loop.first+loop.used] = block
		loop.used++
		l.place[block] = loop.first + loop.used
	}
}

// Of returns the innermost loop that holds block, or nil. A block newer than the analysis has none.
func (l *Loops) Of(block ssa.Block) *Loop {
	if int(block) >= len(l.of) {
		return nil
	}
	return l.of[block]
}

// Depth returns the number of loops that hold block.
func (l *Loops) Depth(block ssa.Block) int {
	if loop := l.Of(block); loop != nil {
		return loop.Depth
	}
	return 0
}

// Contains reports whether block is in loop, or in a loop inside it.
func (l *Loops) Contains(loop *Loop, block ssa.Block) bool {
	return int(block) < len(l.place) && uint32(l.place[block]-1-loop.first) < uint32(loop.size)
}

// reset returns a zeroed slice of n elements, in the storage of s if that is large enough.
func reset[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
