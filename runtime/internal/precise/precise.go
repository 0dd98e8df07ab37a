// Package precise computes elementary functions far more accurately than a float64 holds them.
// The tables of the `math` module come from it, and the tests of that module are judged by it.
package precise

import (
	"math"
	"math/big"
	"sync"
)

const (
	// precision is that of results, of which a few low bits may be wrong.
	precision = 192
	// longPrecision is enough to take the whole turns out of the largest float64.
	longPrecision = 1024 + 2*precision
)

func result() *big.Float { return new(big.Float).SetPrec(precision) }

// New returns a finite number.
func New(value float64) *big.Float { return result().SetFloat64(value) }

// Add returns a + b.
func Add(a, b *big.Float) *big.Float { return result().Add(a, b) }

// Sub returns a - b.
func Sub(a, b *big.Float) *big.Float { return result().Sub(a, b) }

// Mul returns a * b.
func Mul(a, b *big.Float) *big.Float { return result().Mul(a, b) }

// Quo returns a / b.
func Quo(a, b *big.Float) *big.Float { return result().Quo(a, b) }

// Sqrt returns the root of a number that is not negative.
func Sqrt(a *big.Float) *big.Float { return result().Sqrt(a) }

// Scale returns a times 2 to a power.
func Scale(a *big.Float, power int) *big.Float { return new(big.Float).SetMantExp(a, power) }

// Float returns the nearest float64.
func Float(a *big.Float) float64 {
	nearest, _ := a.Float64()
	return nearest
}

func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// oddSeries sums t + sign*t^3/3 + t^5/5 + ... at the precision of t: atan for -1, atanh for 1.
func oddSeries(t *big.Float, sign float64) *big.Float {
	sum, power, term := new(big.Float).Set(t), new(big.Float).Set(t), new(big.Float).Set(t)
	step := new(big.Float).Mul(t, t)
	step.Mul(step, big.NewFloat(sign))
	for n := 3.0; !negligible(term, sum); n += 2 {
		power.Mul(power, step)
		sum.Add(sum, term.Quo(power, big.NewFloat(n)))
	}
	return sum
}

func reciprocal(n float64) *big.Float {
	return new(big.Float).SetPrec(longPrecision).Quo(big.NewFloat(1), big.NewFloat(n))
}

// Pi returns pi to 1400 bits, by Machin's formula. The caller must not change it.
var Pi = sync.OnceValue(func() *big.Float {
	return new(big.Float).Sub(Scale(oddSeries(reciprocal(5), -1), 4), Scale(oddSeries(reciprocal(239), -1), 2))
})

// Ln2 returns the logarithm of 2. The caller must not change it.
var Ln2 = sync.OnceValue(func() *big.Float { return result().Set(Scale(oddSeries(reciprocal(3), 1), 1)) })

// factorialSeries sums first, which is x^n/n!, and the terms that follow it at a stride, each times the step.
func factorialSeries(first, step *big.Float, n, stride int) *big.Float {
	sum, term := result().Set(first), result().Set(first)
	for !negligible(term, sum) {
		divisor := 1
		for range stride {
			n++
			divisor *= n
		}
		sum.Add(sum, term.Quo(term.Mul(term, step), big.NewFloat(float64(divisor))))
	}
	return sum
}

// Exp returns e to a power of moderate size.
func Exp(x *big.Float) *big.Float {
	doublings := math.Round(Float(x) / math.Ln2)
	return Scale(factorialSeries(New(1), Sub(x, Mul(New(doublings), Ln2())), 0, 1), int(doublings))
}

// Sinh keeps its accuracy near zero.
func Sinh(x *big.Float) *big.Float {
	if math.Abs(Float(x)) < 1 {
		return factorialSeries(x, Mul(x, x), 1, 2)
	}
	rising := Exp(x)
	return Scale(Sub(rising, Quo(New(1), rising)), -1)
}

// Cosh returns the hyperbolic cosine.
func Cosh(x *big.Float) *big.Float {
	rising := Exp(x)
	return Scale(Add(rising, Quo(New(1), rising)), -1)
}

// Log returns the natural logarithm of a positive number.
func Log(x *big.Float) *big.Float {
	doublings := Mul(x, New(math.Sqrt2)).MantExp(nil) - 1
	near := Scale(x, -doublings)
	return Add(Mul(New(float64(doublings)), Ln2()), Scale(oddSeries(Quo(Sub(near, New(1)), Add(near, New(1))), 1), 1))
}

// withinTurn takes the whole turns out of an angle.
func withinTurn(x *big.Float) *big.Float {
	turn := Scale(Pi(), 1)
	turns, _ := new(big.Float).Quo(x, turn).Int(nil)
	return Sub(x, new(big.Float).Mul(new(big.Float).SetInt(turns), turn))
}

// Sin takes any angle that a float64 can hold.
func Sin(x *big.Float) *big.Float {
	x = withinTurn(x)
	return factorialSeries(x, result().Neg(Mul(x, x)), 1, 2)
}

// Cos takes any angle that a float64 can hold.
func Cos(x *big.Float) *big.Float {
	x = withinTurn(x)
	return factorialSeries(New(1), result().Neg(Mul(x, x)), 0, 2)
}

// Atan2 returns the angle of a point other than the origin.
func Atan2(y, x *big.Float) *big.Float {
	if x.Sign() < 0 {
		half := Pi()
		if y.Signbit() {
			half = result().Neg(half)
		}
		return Sub(half, Atan2(y, result().Neg(x)))
	}
	// Moving a point right by its distance from the origin halves its angle.
	const halvings = 3
	for range halvings {
		x = Add(x, Sqrt(Add(Mul(x, x), Mul(y, y))))
	}
	return Scale(oddSeries(Quo(y, x), -1), halvings)
}
