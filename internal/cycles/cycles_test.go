package cycles

import (
	"math/rand/v2"
	"testing"
)

func TestComponentsAreTheNodesThatReachEachOther(t *testing.T) {
	const nodes = 12
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var edges [nodes][]int
		var reaches [nodes][nodes]bool
		for range random.IntN(3 * nodes) {
			from, to := random.IntN(nodes), random.IntN(nodes)
			edges[from], reaches[from][to] = append(edges[from], to), true
		}
		var marks [nodes]Mark
		found := 0
		search := Search[int]{
			Mark: func(n int) *Mark { return &marks[n] }, Successors: func(n int) []int { return edges[n] },
			Found: func(members []int) { found += len(members) },
		}
		for via := range nodes {
			search.From(via)
			for from := range nodes {
				for to := range nodes {
					reaches[from][to] = reaches[from][to] || from == to || reaches[from][via] && reaches[via][to]
				}
			}
		}
		for from := range nodes {
			for to := range nodes {
				a, b := marks[from].Component(), marks[to].Component()
				if found != nodes || (a == b) != (reaches[from][to] && reaches[to][from]) || reaches[from][to] && a < b {
					t.Fatalf("seed %d: %d is in component %d and %d in %d, and %d nodes are in any", seed, from, a, to, b, found)
				}
			}
		}
	}
}
