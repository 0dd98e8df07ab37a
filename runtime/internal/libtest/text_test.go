package libtest

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestText(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 4))
	parsing, printing, describing := parsingExchanges(random), printingExchanges(random), runeExchanges()
	onEachTarget(t, "text", func(t *testing.T, p program) {
		t.Run("parse", func(t *testing.T) { p.converse(t, parsing, "parse") })
		t.Run("print", func(t *testing.T) { p.converse(t, printing, "print") })
		t.Run("runes", func(t *testing.T) { p.converse(t, describing, "describe") })
		t.Run("lossy", func(t *testing.T) { p.converse(t, lossyExchanges(), "lossy") })
	})
}

func parsed(text string) exchange {
	var answers []string
	for _, f := range formats() {
		if value, err := strconv.ParseFloat(text, f.bits); err != nil {
			answers = append(answers, "Overflow")
		} else {
			answers = append(answers, strconv.FormatUint(f.encode(value), 16))
		}
	}
	return exchange{text, strings.Join(answers, " ")}
}

// aroundHalfway gives the exact point between a float and the next, and texts just beside it.
func (f format) aroundHalfway(bits uint64) []string {
	value := big.NewFloat(f.decode(bits)).SetPrec(64)
	step := big.NewFloat(math.Abs(f.decode(bits^1) - f.decode(bits)))
	digits, exponent, _ := strings.Cut(value.Add(value, step.SetMantExp(step, -1)).Text('e', 780), "e")
	digits = strings.TrimRight(digits[:3]+strings.TrimRight(digits[3:], "0"), ".")
	texts := []string{digits, digits + "0000000000000000000000001", digits[:max(3, len(digits)-1)], digits[:min(len(digits), 20)]}
	for i := range texts {
		texts[i] += "e" + exponent
	}
	return texts
}

func parsingExchanges(random *rand.Rand) (all []exchange) {
	for _, text := range []string{"", "+", "-", ".", ".5", "5.", "1e", "1e+", "e5", "1.e5", "1..2", "1.2.3", " 1", "1 ", "1_0", "0x10",
		"--1", "1e5.0", "1e--5", "inf", "nan", "-NaN", "+Infinity", "Infinity0", "1f", "١"} {
		all = append(all, exchange{text, "InvalidNumber InvalidNumber"})
	}
	all = append(all, exchange{"NaN", "7ff8000000000000 7fc00000"})
	zeros := strings.Repeat("0", 3000)
	// strconv misplaces the point of so long a whole part.
	all = append(all, exchange{"1" + zeros + "e-3000", parsed("1").answer})
	texts := []string{"0", "-0", "+0.000e99", "Infinity", "-Infinity", "1E+2", "007.50", "1e309", "-1e400", "1e-400", "-1e-400",
		"0e99999999999999999999999", "1e99999999999999999999999", "1e-99999999999999999999999",
		"0." + zeros + "1e3001", "9007199254740993." + zeros + "1", "9007199254740993." + zeros}
	for power := -345; power <= 310; power++ {
		texts = append(texts, fmt.Sprint("1e", power), fmt.Sprint("9.999999999999999999999e", power))
	}
	for _, f := range formats() {
		infinity, leastNormal := f.encode(math.Inf(1)), uint64(1)<<(f.precision-1)
		for _, bits := range []uint64{0, 1, 2, leastNormal - 1, leastNormal, f.encode(1) - 1, infinity - 2, infinity - 1} {
			texts = append(texts, f.aroundHalfway(bits)...)
		}
		for range 500 {
			texts = append(texts, f.aroundHalfway(random.Uint64N(infinity))...)
		}
		for range 5000 {
			value := f.decode(random.Uint64N(infinity))
			texts = append(texts, strconv.FormatFloat(value, 'e', -1, f.bits), strconv.FormatFloat(-value, 'e', random.IntN(25), 64),
				strconv.FormatFloat(1000*random.NormFloat64(), 'f', random.IntN(12), 64))
		}
	}
	for _, text := range texts {
		all = append(all, parsed(text))
	}
	return all
}

// scientific writes an exponent as Sec does, with no plus sign and no leading zero.
func scientific(value float64, decimals, bits int) string {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', decimals, bits), "e")
	power, _ := strconv.Atoi(exponent) // FormatFloat wrote it
	return fmt.Sprint(digits, "e", power)
}

func (f format) printed(value float64) string {
	shortest := strconv.FormatFloat(value, 'f', -1, f.bits)
	size, _ := strconv.ParseFloat(strings.TrimPrefix(shortest, "-"), 64) // FormatFloat wrote it
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		name := strings.NewReplacer("+", "", "Inf", "Infinity").Replace(shortest)
		return name + " " + name + " " + name
	case size != 0 && (size < 1e-4 || size >= 1e16):
		shortest = scientific(value, -1, f.bits)
	case !strings.Contains(shortest, "."):
		shortest += ".0"
	}
	return shortest + " " + strconv.FormatFloat(value, 'f', 3, 64) + " " + scientific(value, 20, 64)
}

func printingExchanges(random *rand.Rand) (all []exchange) {
	add := func(bits uint64) {
		var answers []string
		for _, f := range formats() {
			answers = append(answers, f.printed(f.decode(bits)))
		}
		all = append(all, exchange{strconv.FormatUint(bits, 16), strings.Join(answers, " ")})
	}
	for _, f := range formats() {
		for _, edge := range append(f.edges(), 1e-4, 1e16, 1e23, 0.0625, 0.1875) {
			add(f.encode(edge) - 1)
			add(f.encode(edge))
		}
		for power := f.leastExponent; power < -f.leastExponent; power++ {
			if power != -12 { // two shortest texts are equally near this float32, and strconv takes the odd one
				add(f.encode(math.Ldexp(1, power)))
			}
		}
		for range 2000 {
			add(f.encode(f.draw(random)))
		}
	}
	return all
}

// runeExchanges asks about the runes on both sides of every change in the answer.
func runeExchanges() (all []exchange) {
	type facts struct{ tests, lower, upper, title rune }
	tables := []*unicode.RangeTable{unicode.L, unicode.Ll, unicode.Lu, unicode.Lt, unicode.Nd, unicode.Cc, unicode.P, unicode.S,
		unicode.M, unicode.N, unicode.Z, unicode.White_Space}
	add := func(r rune, f facts) {
		if utf8.ValidRune(r) {
			all = append(all, exchange{fmt.Sprintf("%x", r), fmt.Sprintf("%b %x %x %x", f.tests, r+f.lower, r+f.upper, r+f.title)})
		}
	}
	var previous facts
	for r := rune(0); r <= unicode.MaxRune; r++ {
		current := facts{0, unicode.ToLower(r) - r, unicode.ToUpper(r) - r, unicode.ToTitle(r) - r}
		for _, table := range tables {
			if current.tests <<= 1; unicode.Is(table, r) {
				current.tests |= 1
			}
		}
		if current != previous || r%1000 == 0 || r == unicode.MaxRune {
			add(r-1, previous)
			add(r, current)
		}
		previous = current
	}
	return all
}

// lossyExchanges asks about every text of four bytes from the ends of the ranges that UTF-8 tells apart.
func lossyExchanges() (all []exchange) {
	const octets = "a\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xe0\xe1\xed\xf0\xf4\xf5"
	for number := range len(octets) * len(octets) * len(octets) * len(octets) {
		var text []byte
		for range 4 {
			text, number = append(text, octets[number%len(octets)]), number/len(octets)
		}
		var answer []rune
		for rest := text; len(rest) > 0; {
			r, size := utf8.DecodeRune(rest)
			// FullRune is false for just those texts that more bytes could complete.
			for size < len(rest) && !utf8.FullRune(rest[:size+1]) {
				size++
			}
			answer, rest = append(answer, r), rest[size:]
		}
		all = append(all, exchange{string(text), string(answer)})
	}
	return all
}
