package main

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/secc-lang/secc/runtime/internal/precise"
)

func literal(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }

// pieces cuts a number into floats that add up to it: a multiple of 2^-n for each n of cuts, and then the rest.
func pieces(value *big.Float, cuts ...int) (literals []string) {
	for _, cut := range cuts {
		piece := math.Ldexp(math.Round(math.Ldexp(precise.Float(value), cut)), -cut)
		literals, value = append(literals, literal(piece)), precise.Sub(value, precise.New(piece))
	}
	return append(literals, literal(precise.Float(value)))
}

// pair gives the nearest float and what that leaves.
func pair(value *big.Float) []string {
	high := precise.Float(value)
	return []string{literal(high), literal(precise.Float(precise.Sub(value, precise.New(high))))}
}

func (s *source) pair(name string, parts []string) {
	s.line("let %s := _Pair { high: %s, low: %s }", name, parts[0], parts[1])
}

func mathTables() string {
	s := newSource("math")
	one, halfPi := precise.New(1), precise.Scale(precise.Pi(), -1)
	s.line("")
	s.pair("_HalfPi", pair(halfPi))
	s.pair("_Log2OfE", pair(precise.Quo(one, precise.Ln2())))
	s.pair("_Log10OfE", pair(precise.Quo(one, precise.Log(precise.New(10)))))

	s.doc("The high part is a multiple of 2^-35, so its product with an 18-bit number is exact.")
	s.pair("_ShortLn2", pieces(precise.Ln2(), 35))

	s.doc("These add up to pi / 2. All but the last have at most 33 bits.")
	s.array("", "let _HalfPiPieces", "float64", pieces(halfPi, 32, 65, 98))

	s.doc("The bits of 2 / pi, after a word of zeros.")
	s.array("", "let _TwoOverPiBits", "uint64", fractionWords(new(big.Float).Quo(big.NewFloat(2), precise.Pi()), 20))

	var powers, logarithms, angles []string
	for step := range 64 {
		powers = append(powers, pair(precise.Exp(precise.Mul(precise.New(float64(step)/64), precise.Ln2())))...)
	}
	s.doc("A pair for 2^(n / 64), from n = 0.")
	s.array("", "let _PowersOfTwo", "float64", powers)

	for step := 96; step <= 192; step++ {
		inverse := math.Round(2048*128/float64(step)) / 2048
		logarithms = append(logarithms, literal(inverse))
		logarithms = append(logarithms, pieces(precise.Log(precise.Quo(one, precise.New(inverse))), 35)...)
	}
	s.doc("From n = 96: 128 / n in 12 bits, and the logarithm of that number's inverse, cut like `_ShortLn2`.")
	s.array("", "let _Logarithms", "float64", logarithms)

	for step := 0; step <= 32; step++ {
		angles = append(angles, pair(precise.Atan2(precise.New(float64(step)), precise.New(32)))...)
	}
	s.doc("A pair for atan(n / 32), from n = 0.")
	s.array("", "let _Angles", "float64", angles)
	return s.text()
}

// fractionWords gives a number's whole part and then its fraction, 64 bits at a time.
func fractionWords(value *big.Float, count int) []string {
	words := make([]string, count)
	for i := range words {
		whole, _ := precise.Scale(value, 64*i).Int(nil)
		words[i] = fmt.Sprintf("0x%016X", whole.And(whole, new(big.Int).SetUint64(math.MaxUint64)))
	}
	return words
}

func powerTables() string {
	const stride, least, greatest = 27, -351, 308
	var fives, tens []string
	for i, power := 0, uint64(1); i < stride; i, power = i+1, power*5 {
		fives = append(fives, strconv.FormatUint(power, 10))
	}
	for exponent := int64(least); exponent <= greatest; exponent += stride {
		power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(max(exponent, -exponent)), nil))
		if exponent < 0 {
			power.Inv(power)
		}
		cut := new(big.Float).SetPrec(64).SetMode(big.ToZero).SetRat(power)
		top, _ := precise.Scale(cut, 64-cut.MantExp(nil)).Uint64()
		tens = append(tens, fmt.Sprintf("0x%016X", top))
	}
	s := newSource("core", "The tables stand in bodies, which a build does not parse unless it needs them.")
	s.doc(fmt.Sprintf("5^n, for n below %d.", stride))
	s.line("fn _PowerOfFive(n: uint) uint64 {")
	s.array("    ", "static let powers", "uint64", fives)
	s.line("    return powers[n]\n}")
	s.doc(fmt.Sprintf("The first 64 bits of 10^(%d n - %d).", stride, -least))
	s.line("fn _LeadOfPowerOfTen(n: uint) uint64 {")
	s.array("    ", "static let powers", "uint64", tens)
	s.line("    return powers[n]\n}")
	return s.text()
}
