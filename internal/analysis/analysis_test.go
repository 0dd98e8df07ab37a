package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/ssa"
)

func randomGraph(seed uint64) *ssa.Func {
	random := rand.New(rand.NewPCG(seed, 1))
	f := ssa.NewFunc(0)
	n := 2 + random.IntN(14)
	for range n - 1 {
		f.NewBlock()
	}
	for from := range ssa.Block(n) {
		f.Append(from, ssa.Instr{Op: ssa.OpJump})
		for range 1 + random.IntN(2) {
			if to := ssa.Block(1 + random.IntN(n-1)); !slices.Contains(f.Blocks[from].Succs, to) {
				f.AddEdge(from, to)
			}
		}
	}
	return f
}

// reaches reports whether a path leads from one block to another without passing through avoid.
func reaches(f *ssa.Func, from, to, avoid ssa.Block) bool {
	seen := []ssa.Block{from}
	for i := 0; i < len(seen) && from != avoid; i++ {
		for _, next := range f.Blocks[seen[i]].Succs {
			if next != avoid && !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return from != avoid && slices.Contains(seen, to)
}

func TestAgainstDefinitions(t *testing.T) {
	var d Dominators
	var l Loops
	for seed := range uint64(2000) {
		f := randomGraph(seed)
		d.Compute(f)
		RemoveUnreachable(f, &d)
		l.Compute(f, &d)
		for _, a := range d.Order {
			for _, b := range d.Order {
				if got, want := d.Dominates(a, b), !reaches(f, 0, b, a); got != want {
					t.Fatalf("seed %d: Dominates(%d, %d) = %v", seed, a, b, got)
				}
			}
		}
		for i := range l.All {
			loop := &l.All[i]
			for _, block := range d.Order {
				want := block == loop.Header || slices.ContainsFunc(f.Blocks[loop.Header].Preds, func(latch ssa.Block) bool {
					return d.Dominates(loop.Header, latch) && reaches(f, block, latch, loop.Header)
				})
				if l.Contains(loop, block) != want || slices.Contains(loop.Blocks, block) != want {
					t.Fatalf("seed %d: block %d in loop %d should be %v", seed, block, loop.Header, want)
				}
			}
		}
	}
}

func TestSplitEdge(t *testing.T) {
	for seed := range uint64(200) {
		f := randomGraph(seed)
		for from := range ssa.Block(len(f.Blocks)) {
			for i, to := range slices.Clone(f.Blocks[from].Succs) {
				at := PredIndex(f, from, to)
				middle := SplitEdge(f, from, to)
				if f.Blocks[from].Succs[i] != middle || f.Blocks[to].Preds[at] != middle || PredIndex(f, from, middle) != 0 || f.Blocks[middle].Succs[0] != to {
					t.Fatalf("seed %d: bad edge from %d to %d", seed, from, to)
				}
			}
		}
	}
}
