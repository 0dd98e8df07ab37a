package coverage

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/typed"
)

// Numbers is a set of whole numbers. The zero value is empty.
type Numbers struct {
	runs  []typed.Range // in order, with gaps between them
	added []typed.Range // since the last question; sorted together, they cost less than one by one
}

// Add adds the numbers of a range that is not empty.
func (n *Numbers) Add(numbers typed.Range) { n.added = append(n.added, numbers) }

// Runs returns the set as the fewest ranges, in order.
func (n *Numbers) Runs() []typed.Range {
	slices.SortFunc(n.added, func(a, b typed.Range) int { return a.Low.Cmp(b.Low) })
	for _, next := range n.added {
		n.insert(next)
	}
	n.added = nil
	return n.runs
}

// insert puts a range in the place of all the runs that it touches.
func (n *Numbers) insert(next typed.Range) {
	below, above := new(big.Int).Sub(next.Low, big.NewInt(1)), new(big.Int).Add(next.High, big.NewInt(1))
	first := firstReaching(n.runs, below)
	end := first
	for ; end < len(n.runs) && n.runs[end].Low.Cmp(above) <= 0; end++ {
		if n.runs[end].Low.Cmp(next.Low) < 0 {
			next.Low = n.runs[end].Low
		}
		if n.runs[end].High.Cmp(next.High) > 0 {
			next.High = n.runs[end].High
		}
	}
	n.runs = slices.Replace(n.runs, first, end, next)
}

// firstReaching returns the index of the first run that does not end below a number.
func firstReaching(runs []typed.Range, number *big.Int) int {
	index, _ := slices.BinarySearchFunc(runs, number, func(run typed.Range, number *big.Int) int { return run.High.Cmp(number) })
	return index
}

// Covers reports whether the set has all the numbers of a range.
func (n *Numbers) Covers(wanted typed.Range) bool {
	runs := n.Runs()
	index := firstReaching(runs, wanted.High)
	return index < len(runs) && runs[index].Low.Cmp(wanted.Low) <= 0
}

// Overlaps reports whether the set has any number of a range.
func (n *Numbers) Overlaps(wanted typed.Range) bool {
	runs := n.Runs()
	index := firstReaching(runs, wanted.Low)
	return index < len(runs) && runs[index].Low.Cmp(wanted.High) <= 0
}
