package libtest

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/secc-lang/secc/runtime/internal/precise"
)

// function describes a function of `math`. The reference takes three arguments and ignores those it has no use for.
type function struct {
	name      string
	arity     int
	reference func(a, b, c *big.Float) *big.Float
	// special is Go's function, which is right about zeros, infinities and NaN but not always within 2 ulp.
	special func(a, b, c float64) float64
	ulps    float64
}

func unary(name string, reference func(*big.Float) *big.Float, special func(float64) float64, ulps float64) function {
	return function{
		name, 1,
		func(a, _, _ *big.Float) *big.Float { return reference(a) },
		func(a, _, _ float64) float64 { return special(a) }, ulps,
	}
}

// functions is in the order of testdata/math.sec. The bounds are tighter than the promised 2 ulp.
func functions() []function {
	one := precise.New(1)
	// bounded keeps an exponent to where the result is still far outside the floats.
	bounded := func(a *big.Float) *big.Float {
		if size := precise.Float(a); math.Abs(size) > 5000 {
			return precise.New(math.Copysign(5000, size))
		}
		return a
	}
	exp := func(a *big.Float) *big.Float { return precise.Exp(bounded(a)) }
	sinh := func(a *big.Float) *big.Float { return precise.Sinh(bounded(a)) }
	cosh := func(a *big.Float) *big.Float { return precise.Cosh(bounded(a)) }
	pow := func(a, b *big.Float, negate bool) *big.Float {
		size := exp(precise.Mul(precise.Log(new(big.Float).Abs(a)), b))
		if negate {
			size.Neg(size)
		}
		return size
	}
	side := func(a *big.Float) *big.Float { return precise.Sqrt(precise.Sub(one, precise.Mul(a, a))) }
	return []function{
		unary("Sqrt", precise.Sqrt, math.Sqrt, 0.5),
		unary("Cbrt", func(a *big.Float) *big.Float { return pow(a, precise.Quo(one, precise.New(3)), a.Signbit()) }, math.Cbrt, 0.6),
		unary("Exp", exp, math.Exp, 0.8),
		unary("Exp2", func(a *big.Float) *big.Float { return exp(precise.Mul(a, precise.Ln2())) }, math.Exp2, 0.8),
		unary("Log", precise.Log, math.Log, 0.6),
		unary("Log2", func(a *big.Float) *big.Float { return precise.Quo(precise.Log(a), precise.Ln2()) }, math.Log2, 0.6),
		unary("Log10", func(a *big.Float) *big.Float { return precise.Quo(precise.Log(a), precise.Log(precise.New(10))) }, math.Log10, 0.6),
		unary("Sin", precise.Sin, math.Sin, 1),
		unary("Cos", precise.Cos, math.Cos, 1),
		unary("Tan", func(a *big.Float) *big.Float { return precise.Quo(precise.Sin(a), precise.Cos(a)) }, math.Tan, 1.5),
		unary("Asin", func(a *big.Float) *big.Float { return precise.Atan2(a, side(a)) }, math.Asin, 0.6),
		unary("Acos", func(a *big.Float) *big.Float { return precise.Atan2(side(a), a) }, math.Acos, 0.6),
		unary("Atan", func(a *big.Float) *big.Float { return precise.Atan2(a, one) }, math.Atan, 0.6),
		unary("Sinh", sinh, math.Sinh, 0.7),
		unary("Cosh", cosh, math.Cosh, 0.6),
		unary("Tanh", func(a *big.Float) *big.Float { return precise.Quo(sinh(a), cosh(a)) }, math.Tanh, 0.7),
		{"Pow", 2, func(a, b, _ *big.Float) *big.Float {
			return pow(a, b, a.Signbit() && math.Mod(precise.Float(b), 2) != 0)
		}, func(a, b, _ float64) float64 { return math.Pow(a, b) }, 0.8},
		{"Atan2", 2, func(a, b, _ *big.Float) *big.Float { return precise.Atan2(a, b) },
			func(a, b, _ float64) float64 { return math.Atan2(a, b) }, 0.6},
		{"Hypot", 2, func(a, b, _ *big.Float) *big.Float {
			return precise.Sqrt(precise.Add(precise.Mul(a, a), precise.Mul(b, b)))
		}, func(a, b, _ float64) float64 { return math.Hypot(a, b) }, 0.8},
		{"Fma", 3, func(a, b, c *big.Float) *big.Float { return new(big.Float).SetPrec(4400).Add(precise.Mul(a, b), c) }, math.FMA, 0},
	}
}

// format is float64 or float32, whose values are all kept in float64.
type format struct{ bits, precision, leastExponent int }

func formats() []format { return []format{{64, 53, -1074}, {32, 24, -149}} }

func (f format) encode(value float64) uint64 {
	if f.bits == 32 {
		return uint64(math.Float32bits(float32(value)))
	}
	return math.Float64bits(value)
}

func (f format) decode(bits uint64) float64 {
	if f.bits == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (f format) round(value float64) float64 { return f.decode(f.encode(value)) }

func (f format) nearest(value *big.Float) float64 {
	if f.bits == 32 {
		single, _ := value.Float32()
		return float64(single)
	}
	return precise.Float(value)
}

func (f format) edges() []float64 {
	infinity := f.encode(math.Inf(1))
	edges := []float64{0, 0.5, 1, 2, 3, f.decode(1), f.decode(1 << (f.precision - 1)), f.decode(infinity - 1), math.Inf(1)}
	for _, edge := range edges {
		edges = append(edges, -edge)
	}
	return append(edges, math.NaN())
}

// draw gives any encoding, or a value where some function is hard or changes its method.
func (f format) draw(random *rand.Rand) float64 {
	around := func(centre float64) float64 { return f.decode(f.encode(centre) + uint64(random.IntN(5)) - 2) }
	var value float64
	switch random.IntN(10) {
	case 0, 1:
		value = f.decode(random.Uint64())
	case 2, 3:
		value = random.Float64()
	case 4:
		value = math.Ldexp(random.Float64(), random.IntN(64)-36)
	case 5:
		value = 1 + math.Ldexp(random.Float64()-0.5, -random.IntN(f.precision))
	case 6:
		value = around(float64(1+random.IntN(1<<random.IntN(24))) * math.Pi / 4)
	case 7:
		value = float64(-f.leastExponent) * []float64{1, math.Ln2}[random.IntN(2)] * (1.01 - random.Float64()/5)
	case 8:
		value = float64(random.IntN(40))
	default:
		value = 8 * random.Float64()
	}
	return f.round(math.Copysign(value, random.Float64()-0.35))
}

func (f format) arguments(fn function, random *rand.Rand) (all [][3]float64) {
	all = [][3]float64{{}}
	for position := range fn.arity {
		var longer [][3]float64
		for _, arguments := range all {
			for _, arguments[position] = range f.edges() {
				longer = append(longer, arguments)
			}
		}
		all = longer
	}
	// The float64 that is closest to a multiple of pi / 2.
	all = append(all, [3]float64{f.round(math.Ldexp(6381956970095103, 797))})
	for i := range 20 * f.bits * fn.arity {
		a, b, c := f.draw(random), f.draw(random), f.draw(random)
		switch {
		case fn.name == "Pow" && i%2 == 0: // a result anywhere in the range
			a = math.Abs(a)
			b = f.round(float64(f.leastExponent) * (2*random.Float64() - 1) / math.Log2(a))
		case fn.name == "Fma" && i%2 == 0: // a sum that cancels
			c = f.decode(f.encode(-a*b) + uint64(random.IntN(3)))
		case fn.arity == 2 && i%4 == 1:
			b = f.round(a * 4 * random.Float64())
		}
		all = append(all, [3]float64{a, b, c})
	}
	return all
}

// errorOf measures a result in units of the last place.
func (f format) errorOf(fn function, in [3]float64, got float64) float64 {
	want := f.round(fn.special(in[0], in[1], in[2]))
	isSpecial := func(value float64) bool { return value == 0 || math.IsInf(value, 0) || math.IsNaN(value) }
	var exact *big.Float
	if !math.IsNaN(want) && !slices.ContainsFunc(in[:fn.arity], isSpecial) {
		exact = fn.reference(precise.New(in[0]), precise.New(in[1]), precise.New(in[2]))
		want = f.nearest(exact)
	}
	switch {
	case math.Float64bits(got) == math.Float64bits(want) || math.IsNaN(got) && math.IsNaN(want):
		return 0
	case exact == nil || math.IsInf(got, 0) || math.IsNaN(got) || math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	}
	unit := max(exact.MantExp(nil)-f.precision, f.leastExponent)
	return math.Abs(precise.Float(precise.Scale(precise.Sub(precise.New(got), exact), -unit)))
}

func TestMath(t *testing.T) {
	type batch struct {
		function
		format
		arguments [][3]float64
	}
	random := rand.New(rand.NewPCG(13, 1))
	var batches []batch
	var input []byte
	for number, fn := range functions() {
		for _, f := range formats() {
			arguments := f.arguments(fn, random)
			for i := range arguments {
				clear(arguments[i][fn.arity:])
			}
			if fn.name == "Sqrt" { // the sign of its NaN is the processor's
				arguments = slices.DeleteFunc(arguments, func(in [3]float64) bool { return in[0] < 0 || math.IsNaN(in[0]) })
			}
			for _, in := range arguments {
				for _, word := range []uint64{uint64(number + 64 - f.bits), f.encode(in[0]), f.encode(in[1]), f.encode(in[2])} {
					input = binary.BigEndian.AppendUint64(input, word)
				}
			}
			batches = append(batches, batch{fn, f, arguments})
		}
	}
	var first []byte
	onEachTarget(t, "math", func(t *testing.T, p program) {
		output := p.filter(t, input)
		if len(output) != len(input)/4 {
			t.Fatalf("%d bytes answer %d", len(output), len(input))
		}
		if first != nil {
			if !bytes.Equal(output, first) {
				t.Error("the results differ from those of the first target")
			}
			return
		}
		first = output
		for _, b := range batches {
			var worst, worstResult float64
			var worstArguments [3]float64
			for _, in := range b.arguments {
				got := b.decode(binary.BigEndian.Uint64(output))
				output = output[8:]
				if ulps := b.errorOf(b.function, in, got); ulps > worst {
					worst, worstResult, worstArguments = ulps, got, in
				}
			}
			if worst > b.ulps {
				t.Errorf("%s%v in float%d gives %v, off by %.3f ulp", b.name, worstArguments[:b.arity], b.bits, worstResult, worst)
			}
		}
	})
}
