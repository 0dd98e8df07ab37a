package coverage

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/internal/typed"
)

func TestNumbersAgreeWithATable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var numbers Numbers
		var table [64]bool
		for range 40 {
			low := random.Int64N(58)
			high := low + random.Int64N(6)
			interval, cells := typed.Range{Low: big.NewInt(low), High: big.NewInt(high)}, table[low:high+1]
			if random.IntN(2) == 0 {
				numbers.Add(interval)
				for i := range cells {
					cells[i] = true
				}
			} else if numbers.Covers(interval) == slices.Contains(cells, false) || numbers.Overlaps(interval) != slices.Contains(cells, true) {
				t.Fatalf("%v is wrong about %d..%d", numbers.Runs(), low, high)
			}
		}
	}
}
