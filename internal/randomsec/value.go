package randomsec

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A value is of any kind. A slice shares the parts of its array; a union has one part.
// A closure's parts are its captures, and each part of a map has a key and a value.
type value struct {
	truth    bool
	integer  *big.Int // never changed
	float    float64
	text     string
	variant  int
	parts    []value
	function *function
	referent *value // of a borrowed capture
	gone     bool   // it has been moved
}

func (v value) clone() value {
	v.parts = slices.Clone(v.parts)
	for i := range v.parts {
		v.parts[i] = v.parts[i].clone()
	}
	return v
}

// store overwrites a value where it is, so that places inside it stay valid.
func (v *value) store(k *kind, fresh value) {
	if k.class != array && k.class != structure {
		*v = fresh
		return
	}
	v.gone = false
	for i := range v.parts {
		v.parts[i].store(k.part(v, i), fresh.parts[i])
	}
}

func (k *kind) part(v *value, i int) *kind {
	switch k.class {
	case structure:
		return k.parts[i]
	case union:
		return k.parts[v.variant]
	case callable:
		return v.function.captures[i].kind
	default:
		return k.parts[0]
	}
}

func equal(k *kind, x, y value) bool {
	switch k.class {
	case boolean:
		return x.truth == y.truth
	case integer:
		return x.integer.Cmp(y.integer) == 0
	case float:
		return x.float == y.float
	case text:
		return x.text == y.text
	}
	if x.variant != y.variant {
		return false
	}
	for i := range x.parts {
		if !equal(k.part(&x, i), x.parts[i], y.parts[i]) {
			return false
		}
	}
	return true
}

// A failure is the reason of a panic, as the run time spells it. The empty one is success.
type failure string

const (
	overflow       failure = "arithmetic-overflow"
	divisionByZero failure = "division-by-zero"
	invalidShift   failure = "invalid-shift"
	outOfBounds    failure = "bounds"
	full           failure = "full" // of a bounded collection; never a panic
)

func whole(n int) value { return value{integer: big.NewInt(int64(n))} }

func (k *kind) wrap(n *big.Int) value {
	rest := new(big.Int).Sub(n, k.low)
	rest.Mod(rest, new(big.Int).Lsh(big.NewInt(1), uint(k.bits)))
	return value{integer: rest.Add(rest, k.low)}
}

func (k *kind) saturate(n *big.Int) value {
	switch {
	case k.holds(n):
		return value{integer: n}
	case n.Sign() < 0:
		return value{integer: k.low}
	default:
		return value{integer: k.high}
	}
}

func (k *kind) checked(n *big.Int) (value, failure) {
	if !k.holds(n) {
		return value{}, overflow
	}
	return value{integer: n}, ""
}

func (k *kind) round(f float64) value {
	if k.bits == 32 && !math.IsNaN(f) {
		narrow, _ := big.NewFloat(f).Float32() // a plain conversion is not defined beyond the range
		f = float64(narrow)
	}
	return value{float: f}
}

// operate applies an operator, other than && and ||, whose left operand is of kind k.
func operate(operator string, k *kind, x, y value) (value, failure) {
	switch operator {
	case "==", "!=":
		return value{truth: equal(k, x, y) == (operator == "==")}, ""
	case "<":
		return value{truth: less(k, x, y)}, ""
	case ">":
		return value{truth: less(k, y, x)}, ""
	case "<=":
		return value{truth: less(k, x, y) || equal(k, x, y)}, ""
	case ">=":
		return value{truth: less(k, y, x) || equal(k, x, y)}, ""
	}
	if k.class == integer {
		return operateOnIntegers(operator, k, x.integer, y.integer)
	}
	if k.class == text {
		return value{text: x.text + y.text}, ""
	}
	// A float64 has over twice the digits of a float32, so rounding twice is harmless.
	switch a, b := x.float, y.float; operator {
	case "+":
		return k.round(a + b), ""
	case "-":
		return k.round(a - b), ""
	case "*":
		return k.round(a * b), ""
	case "/":
		return k.round(a / b), ""
	default:
		return k.round(math.Mod(a, b)), ""
	}
}

func less(k *kind, x, y value) bool {
	switch k.class {
	case float:
		return x.float < y.float
	case text:
		return x.text < y.text
	default:
		return x.integer.Cmp(y.integer) < 0
	}
}

func operateOnIntegers(operator string, k *kind, a, b *big.Int) (value, failure) {
	n := new(big.Int)
	switch operator {
	case "+":
		n.Add(a, b)
	case "-":
		n.Sub(a, b)
	case "*":
		n.Mul(a, b)
	case "&":
		n.And(a, b)
	case "|":
		n.Or(a, b)
	case "^":
		n.Xor(a, b)
	case "/", "%":
		if b.Sign() == 0 {
			return value{}, divisionByZero
		}
		if n.Quo(a, b); operator == "%" && k.holds(n) {
			n.Rem(a, b)
		}
	default:
		if b.Sign() < 0 || b.Cmp(big.NewInt(int64(k.bits))) >= 0 {
			return value{}, invalidShift
		}
		if operator == ">>" {
			n.Rsh(a, uint(b.Uint64()))
		} else if n.Lsh(a, uint(b.Uint64())); !k.isSigned() {
			return k.wrap(n), ""
		}
	}
	return k.checked(n)
}

func operateOnOne(operator string, k *kind, x value) (value, failure) {
	switch {
	case operator == "!":
		return value{truth: !x.truth}, ""
	case operator == "~":
		return k.wrap(new(big.Int).Not(x.integer)), ""
	case k.class == float:
		return value{float: -x.float}, ""
	default:
		return k.checked(new(big.Int).Neg(x.integer))
	}
}

// callMember applies a library member of k. Only some have the argument y.
func callMember(name string, k *kind, x, y value) value {
	if k.class == text {
		return callTextMember(name, x.text, y.text)
	}
	n, a, b := new(big.Int), x.integer, y.integer
	switch name {
	case "Abs":
		return value{float: math.Abs(x.float)}
	case "WrappingAdd":
		return k.wrap(n.Add(a, b))
	case "WrappingSubtract":
		return k.wrap(n.Sub(a, b))
	case "WrappingMultiply":
		return k.wrap(n.Mul(a, b))
	case "WrappingNegate":
		return k.wrap(n.Neg(a))
	case "SaturatingAdd":
		return k.saturate(n.Add(a, b))
	case "SaturatingSubtract":
		return k.saturate(n.Sub(a, b))
	case "SaturatingMultiply":
		return k.saturate(n.Mul(a, b))
	case "MultiplyHigh":
		return value{integer: n.Rsh(n.Mul(a, b), uint(k.bits))}
	case "Min", "Max":
		if less(k, x, y) == (name == "Min") {
			return x
		}
		return y
	default:
		return callBitMember(name, k, a, b)
	}
}

func callTextMember(name, a, b string) value {
	const blanks = " \t"
	switch name {
	case "Len":
		return whole(utf8.RuneCountInString(a))
	case "SizeOf":
		return whole(len(a))
	case "StartsWith":
		return value{truth: strings.HasPrefix(a, b)}
	case "EndsWith":
		return value{truth: strings.HasSuffix(a, b)}
	case "Contains":
		return value{truth: strings.Contains(a, b)}
	case "TrimStart":
		return value{text: strings.TrimLeft(a, blanks)}
	case "TrimEnd":
		return value{text: strings.TrimRight(a, blanks)}
	default:
		return value{text: strings.Trim(a, blanks)}
	}
}

// cut takes a range of runes.
func cut(s string, start, end *big.Int) (value, failure) {
	runes := []rune(s)
	if start.Sign() < 0 || start.Cmp(end) > 0 || end.Cmp(big.NewInt(int64(len(runes)))) > 0 {
		return value{}, outOfBounds
	}
	return value{text: string(runes[start.Int64():end.Int64()])}, ""
}

// interpolate puts each hole between angle brackets.
func interpolate(holes []*node, values []value) (joined value) {
	for i, hole := range holes {
		shown := values[i].text
		switch hole.kind.class {
		case boolean:
			shown = strconv.FormatBool(values[i].truth)
		case integer:
			shown = values[i].integer.String()
		}
		joined.text += "<" + shown + ">"
	}
	return joined
}

func callBitMember(name string, k *kind, a, b *big.Int) value {
	count := 0
	switch name {
	case "CountOnes":
		for i := range k.bits {
			count += int(a.Bit(i))
		}
		return whole(count)
	case "LeadingZeros":
		for count < k.bits && a.Bit(k.bits-1-count) == 0 {
			count++
		}
		return whole(count)
	case "TrailingZeros":
		for count < k.bits && a.Bit(count) == 0 {
			count++
		}
		return whole(count)
	case "RotateLeft", "RotateRight":
		count = int(b.Uint64() % uint64(k.bits))
	}
	n := new(big.Int)
	for i := range k.bits {
		from := k.bits - 1 - i
		switch name {
		case "RotateLeft":
			from = (i + k.bits - count) % k.bits
		case "RotateRight":
			from = (i + count) % k.bits
		case "SwapBytes":
			from = from&^7 | i&7
		}
		n.SetBit(n, i, a.Bit(from))
	}
	return k.wrap(n)
}

// convertValue converts a number to another kind with a static member, or if there is none exactly.
func convertValue(name string, from, to *kind, x value) (value, failure) {
	switch {
	case name == "Wrap":
		return to.wrap(x.integer), ""
	case name == "FromBits" && to.bits == 32:
		return value{float: float64(math.Float32frombits(uint32(x.integer.Uint64())))}, ""
	case name == "FromBits":
		return value{float: math.Float64frombits(x.integer.Uint64())}, ""
	}
	result, exact := approximate(from, to, x)
	if name == "" && !exact {
		return value{}, overflow
	}
	return result, ""
}

// approximate is Saturate for an integer kind, and Nearest for a float.
func approximate(from, to *kind, x value) (result value, exact bool) {
	var number *big.Float
	switch {
	case from.class == integer:
		number = new(big.Float).SetInt(x.integer)
	case !math.IsNaN(x.float):
		number = big.NewFloat(x.float)
	case to.class == float:
		return x, true
	default:
		return whole(0), false
	}
	switch {
	case to.class == float && to.bits == 32:
		f, accuracy := number.Float32()
		return value{float: float64(f)}, accuracy == big.Exact
	case to.class == float:
		f, accuracy := number.Float64()
		return value{float: f}, accuracy == big.Exact
	case number.IsInf():
		return to.saturate(new(big.Int).Lsh(big.NewInt(int64(number.Sign())), uint(to.bits))), false
	default:
		n, _ := number.Int(nil)
		return to.saturate(n), number.IsInt() && to.holds(n)
	}
}
