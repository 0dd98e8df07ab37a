package scan

import (
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
)

// largestExponent is far beyond the scale of any decimal.
const largestExponent = 1 << 40

// numberReader walks one token of kind Number.
type numberReader struct {
	text string
	at   int
	base int
}

// longestNumber bounds a literal, whose conversion takes quadratic time.
const longestNumber = 100_000

// ReadNumber returns the value of a token of kind Number, without its span.
func ReadNumber(text string, token Token) (*ast.Number, *Fault) {
	r := numberReader{text: text[token.Start:token.End], base: 10}
	if len(r.text) > longestNumber {
		return nil, faultf(diag.MalformedNumber, int(token.Start), int(token.End), "this number has more than %d characters", longestNumber)
	}
	if r.text[0] == '0' {
		if prefix := strings.IndexByte("box", byteAt(r.text, 1)|0x20); prefix >= 0 {
			r.base, r.at = [...]int{2, 8, 16}[prefix], 2
		}
	}
	number := &ast.Number{}
	digits := r.digits()
	if r.base == 10 && byteAt(r.text, r.at) == '.' {
		r.at++
		fraction := r.digits()
		digits, number.Real, number.Exponent = digits+fraction, true, -int64(len(fraction))
	}
	if r.base == 10 && byteAt(r.text, r.at)|0x20 == 'e' {
		if exponent, ok := r.exponent(); ok {
			number.Real = true
			number.Exponent = max(number.Exponent+exponent, -largestExponent)
		}
	}
	rest := r.text[r.at:]
	if digits == "" || rest != "" && (len(rest) > 1 || !strings.Contains(suffixes(number.Real), rest)) {
		fault := faultf(diag.MalformedNumber, int(token.Start), int(token.End), "`%s` is not a number", Abbreviate(r.text))
		return nil, fault.withHelp(r.advice(digits, number.Real))
	}
	number.Digits, number.Suffix = integer(digits, r.base), byteAt(rest, 0)
	return number, nil
}

func suffixes(isReal bool) string {
	if isReal {
		return "gm"
	}
	return "iugmtr"
}

// digits reads a run of digits, and returns it without its separators.
func (r *numberReader) digits() string {
	start := r.at
	for digitValue(byteAt(r.text, r.at)) < r.base {
		r.at++
		if byteAt(r.text, r.at) == '_' && digitValue(byteAt(r.text, r.at+1)) < r.base {
			r.at++
		}
	}
	return strings.ReplaceAll(r.text[start:r.at], "_", "")
}

func (r *numberReader) exponent() (int64, bool) {
	start, sign := r.at, int64(1)
	r.at++
	switch byteAt(r.text, r.at) {
	case '-':
		sign = -1
		r.at++
	case '+':
		r.at++
	}
	digits := r.digits()
	if digits == "" {
		r.at = start
		return 0, false
	}
	var value int64
	for _, digit := range digits {
		value = min(value*10+int64(digit-'0'), largestExponent)
	}
	return sign * value, true
}

// advice says why reading stopped before the end of the token.
func (r *numberReader) advice(digits string, isReal bool) string {
	rest := r.text[r.at:]
	switch {
	case strings.HasPrefix(strings.TrimLeft(rest, "eE+-"), "_"):
		return "`_` stands only between two digits"
	case isDigit(byteAt(rest, 0)):
		return "`" + rest[:1] + "` is not a digit after `" + r.text[:2] + "`"
	case digits == "":
		return "digits must follow `" + r.text[:2] + "`"
	case rest[0] == '.':
		return "a number has one point at most, and only in base ten"
	case isReal:
		return "after a point or an exponent, the only suffixes are `g` (float) and `m` (decimal)"
	}
	return "the suffixes are `i`, `u`, `g` (float), `m` (decimal), `t` (char) and `r` (rune); for a width, convert: `uint8(3)`"
}

// digitValue returns 16 for a byte that is no digit of any base.
func digitValue(b byte) int {
	switch {
	case isDigit(b):
		return int(b - '0')
	case 'a' <= b|0x20 && b|0x20 <= 'f':
		return int(b|0x20-'a') + 10
	}
	return 16
}

func integer(digits string, base int) *big.Int {
	var value uint64
	for i := range len(digits) {
		if value > math.MaxUint64>>4 {
			large, _ := new(big.Int).SetString(digits, base)
			return large
		}
		value = value*uint64(base) + uint64(digitValue(digits[i]))
	}
	return new(big.Int).SetUint64(value)
}

// Abbreviate shortens source text so that it fits in a message.
func Abbreviate(text string) string {
	end := 40
	if len(text) <= end {
		return text
	}
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}
