package irtest

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// EdgeValues returns the values of an integer or float type at which operations tend to go wrong.
func EdgeValues(t ssa.Type) []interp.Value {
	var values []interp.Value
	add := func(v interp.Value) {
		if !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	if t.IsFloat() {
		for _, x := range []float64{
			0, 0.5, 0.1, 1, 1.5, 127.9, 255, 32767, 1<<31 - 128, 1 << 31, 1<<32 - 256, 1<<32 - 1, 1 << 32, 1<<53 - 1, 1<<63 - 1<<39,
			1 << 63, 1<<64 - 1<<40, 1 << 64, 1e30, math.MaxFloat32, math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, math.Inf(1), math.NaN(),
		} {
			add(interp.Float(t, x))
			add(interp.Float(t, -x))
		}
		return values
	}
	width := t.Bits()
	for _, n := range []int{0, 1, -1, 2, -2, 3, 7, 10, -10, width/2 - 1, width / 2, width/2 + 1, width - 1, width} {
		add(interp.Int(t, int64(n)))
	}
	for _, bit := range []int{max(width/2-1, 0), width / 2, width - 1} {
		power := new(big.Int).Lsh(big.NewInt(1), uint(bit))
		for _, step := range []int64{-1, 0, 1} {
			n := new(big.Int).Add(power, big.NewInt(step))
			add(interp.BigInt(t, n))
			add(interp.BigInt(t, n.Neg(n)))
		}
	}
	return values
}

// RandomValue returns a value of an integer or float type, of any magnitude.
func RandomValue(random *rand.Rand, t ssa.Type) interp.Value {
	if t.IsFloat() {
		return interp.Float(t, math.Ldexp(float64(random.Int64()-math.MaxInt64/2), random.IntN(80)-72))
	}
	n := interp.Value{Bits: [4]uint64{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()}}.BigInt(false)
	if random.IntN(3) > 0 {
		n.Rsh(n, uint(255-random.IntN(t.Bits())))
		if random.IntN(2) == 0 {
			n.Neg(n)
		}
	}
	return interp.BigInt(t, n)
}
