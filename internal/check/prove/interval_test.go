package prove

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/secc-lang/secc/internal/ast"
)

func TestArithmeticHoldsEveryResult(t *testing.T) {
	operations := map[ast.Operator]func(x, y int64) int64{
		ast.Add:        func(x, y int64) int64 { return x + y },
		ast.Subtract:   func(x, y int64) int64 { return x - y },
		ast.Multiply:   func(x, y int64) int64 { return x * y },
		ast.Divide:     func(x, y int64) int64 { return x / y },
		ast.Remainder:  func(x, y int64) int64 { return x % y },
		ast.ShiftLeft:  func(x, y int64) int64 { return x << y },
		ast.ShiftRight: func(x, y int64) int64 { return x >> y },
		ast.BitAnd:     func(x, y int64) int64 { return x & y },
		ast.BitOr:      func(x, y int64) int64 { return x | y },
		ast.BitXor:     func(x, y int64) int64 { return x ^ y },
	}
	for operator, apply := range operations {
		random := rand.New(rand.NewPCG(1, uint64(operator)))
		pick := func() interval {
			low := random.Int64N(25) - 12
			return interval{big.NewInt(low), big.NewInt(low + random.Int64N(12))}
		}
		divides := operator == ast.Divide || operator == ast.Remainder
		shifts := operator == ast.ShiftLeft || operator == ast.ShiftRight
		for range 2000 {
			left, right := pick(), pick()
			result, known := arithmetic(operator, left, right)
			for x := left.low.Int64(); known && x <= left.high.Int64(); x++ {
				for y := right.low.Int64(); y <= right.high.Int64(); y++ {
					if divides && y == 0 || shifts && y < 0 {
						continue
					}
					if !result.has(big.NewInt(apply(x, y))) {
						t.Fatalf("%d %v %d is outside %v..%v", x, operator, y, result.low, result.high)
					}
				}
			}
		}
	}
}

func TestTablesAgreeWithMaps(t *testing.T) {
	const keys = 300
	random := rand.New(rand.NewPCG(2, 3))
	type version struct {
		table *table[int]
		items [keys]int
	}
	versions := []version{{}}
	for range 3000 {
		next := versions[len(versions)-1-random.IntN(min(len(versions), 4))]
		if random.IntN(8) > 0 {
			key, item := random.Int32N(keys), random.IntN(4)
			next.table, next.items[key] = next.table.with(key, item), item
		} else {
			other, work := versions[len(versions)-1-random.IntN(min(len(versions), 20))], budget(1<<20)
			next.table = next.table.intersect(other.table, &work, func(x, y int) int { return min(x, y) })
			for key := range next.items {
				next.items[key] = min(next.items[key], other.items[key])
			}
		}
		versions = append(versions, next)
	}
	for _, v := range versions {
		var listed [keys]int
		work := budget(1 << 20)
		v.table.beyond(nil, 0, &work, func(key int32, item int) { listed[key] = item })
		for key, want := range v.items {
			if got := v.table.get(int32(key)); got != want || listed[key] != want {
				t.Fatalf("key %d has %d and is listed with %d, want %d", key, got, listed[key], want)
			}
		}
	}
}
