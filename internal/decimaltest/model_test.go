package decimaltest

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The model finds each result by search among exact fractions, and shares no code with the compiler.

type mode int

const (
	nearestEven mode = iota
	nearestAway
	towardZero
	awayFromZero
	ceiling
	floor
	exactly
)

func (m mode) String() string {
	return "RoundingMode." + [...]string{"NearestEven", "NearestAwayFromZero", "TowardZero", "AwayFromZero", "Ceil", "Floor"}[m]
}

// prefersAbove chooses between the two neighbours of a value. An exact conversion goes outward, to test the range.
func (m mode) prefersAbove(value, below, above *big.Rat, belowIsEven bool) bool {
	order := new(big.Rat).Sub(value, below).Cmp(new(big.Rat).Sub(above, value))
	switch {
	case m == ceiling || m == floor:
		return m == ceiling
	case m == towardZero:
		return value.Sign() < 0
	case m == awayFromZero || m == exactly || m == nearestAway && order == 0:
		return value.Sign() > 0
	}
	return order > 0 || order == 0 && !belowIsEven
}

func whole(n *big.Int) *big.Rat { return new(big.Rat).SetInt(n) }

func (m mode) round(value *big.Rat) *big.Int {
	below := new(big.Int).Div(value.Num(), value.Denom())
	above := new(big.Int).Add(below, big.NewInt(1))
	if !value.IsInt() && m.prefersAbove(value, whole(below), whole(above), below.Bit(0) == 0) {
		return above
	}
	return below
}

func shift(value *big.Rat, digits int) *big.Rat {
	power := whole(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(digits, -digits))), nil))
	if digits < 0 {
		power.Inv(power)
	}
	return power.Mul(power, value)
}

type pair struct {
	coefficient *big.Int
	scale       int
}

func (p pair) value() *big.Rat { return shift(whole(p.coefficient), -p.scale) }

func (p pair) literal() string { return fmt.Sprintf("%de%d", p.coefficient, -p.scale) }

func (p pair) String() string {
	digits := len(new(big.Int).Abs(p.coefficient).String())
	if exponent := digits - 1 - p.scale; p.scale < 0 || exponent < -6 {
		return fmt.Sprintf("%sE%+d", pair{p.coefficient, digits - 1}.value().FloatString(digits-1), exponent)
	}
	return p.value().FloatString(p.scale)
}

// width is the number of bits in a signed integer or a coefficient.
type width int

func (w width) least() *big.Int { return new(big.Int).Lsh(big.NewInt(-1), uint(w-1)) }
func (w width) most() *big.Int  { return new(big.Int).Not(w.least()) }

func (w width) holds(n *big.Int) bool { return n.Cmp(w.least()) >= 0 && n.Cmp(w.most()) <= 0 }

func (w width) name() string { return strings.TrimSuffix("decimal"+strconv.Itoa(int(w)), "64") }

// scales returns those at which a value that is not zero has from none to about 42 digits.
func scales(value *big.Rat) (first, last int) {
	first = len(value.Denom().String()) - len(value.Num().String()) - 2
	return first, first + 45
}

func (w width) exact(value *big.Rat, preferred int) (best pair, found bool) {
	if value.Sign() == 0 {
		return pair{new(big.Int), preferred}, true
	}
	distance := func(scale int) int { return max(scale-preferred, preferred-scale) }
	for scale, last := scales(value); scale <= last; scale++ {
		if c := shift(value, scale); c.IsInt() && w.holds(c.Num()) && (!found || distance(scale) < distance(best.scale)) {
			best, found = pair{c.Num(), scale}, true
		}
	}
	return best, found
}

func (w width) operate(operator rune, a, b pair) (pair, string) {
	x, y, result, preferred := a.value(), b.value(), new(big.Rat), max(a.scale, b.scale)
	switch {
	case operator == '+':
		result.Add(x, y)
	case operator == '-':
		result.Sub(x, y)
	case operator == '*':
		result, preferred = result.Mul(x, y), a.scale+b.scale
	case y.Sign() == 0:
		return pair{}, "DivisionByZero"
	case operator == '/':
		result.Quo(x, y)
	default:
		result.Sub(x, new(big.Rat).Mul(y, whole(towardZero.round(result.Quo(x, y)))))
	}
	if p, ok := w.exact(result, preferred); ok {
		return p, ""
	}
	for _, scale := scales(result); operator == '/' && scale >= 0; scale-- {
		if c := nearestEven.round(shift(result, scale)); w.holds(c) {
			return pair{c, scale}, ""
		}
	}
	return pair{}, "PrecisionExhausted"
}

func (w width) roundTo(a pair, scale int, m mode) string {
	switch value := shift(a.value(), scale); {
	case m == exactly && !value.IsInt():
		return "PrecisionLoss"
	case !w.holds(m.round(value)):
		return "PrecisionExhausted"
	default:
		return pair{m.round(value), scale}.String()
	}
}

// toDecimal takes the nearest pairs on both sides over all scales, each at the largest scale that has it.
func (w width) toDecimal(value *big.Rat, preferred int, m mode) string {
	if p, ok := w.exact(value, preferred); ok {
		return p.String()
	} else if m == exactly {
		return "PrecisionLoss"
	}
	var below, above pair
	for scale, last := scales(value); scale <= last; scale++ {
		digits := shift(value, scale)
		for _, c := range []*big.Int{floor.round(digits), ceiling.round(digits), w.least(), w.most()} {
			p := pair{c, scale}
			switch v := p.value(); {
			case !w.holds(c):
			case v.Cmp(value) < 0 && (below.coefficient == nil || v.Cmp(below.value()) >= 0):
				below = p
			case v.Cmp(value) > 0 && (above.coefficient == nil || v.Cmp(above.value()) <= 0):
				above = p
			}
		}
	}
	// Of two neighbours at different scales, the one nearer to zero settles a tie.
	belowIsEven := below.coefficient.Bit(0) == 0
	if value.Sign() < 0 {
		belowIsEven = above.coefficient.Bit(0) == 1
	}
	if m.prefersAbove(value, below.value(), above.value(), belowIsEven) {
		return above.String()
	}
	return below.String()
}

func toInteger(value *big.Rat, least, most *big.Int, m mode) string {
	switch n := m.round(value); {
	case n.Cmp(least) < 0 || n.Cmp(most) > 0:
		return "OutOfRange"
	case m == exactly && !value.IsInt():
		return "PrecisionLoss"
	default:
		return n.String()
	}
}

// toFloat gives the bits of the result as a float64. No value that the test tries is just beyond the largest float.
func toFloat(value *big.Rat, bits int, m mode) string {
	nearest, exact := value.Float64()
	next := math.Nextafter
	if bits == 32 {
		narrow, narrowIsExact := value.Float32()
		nearest, exact = float64(narrow), narrowIsExact
		next = func(x, toward float64) float64 { return float64(math.Nextafter32(float32(x), float32(toward))) }
	}
	switch {
	case math.IsInf(nearest, 0):
		return "OutOfRange"
	case !exact && m == exactly:
		return "PrecisionLoss"
	case !exact && m != nearestEven:
		below, above := nearest, next(nearest, math.Inf(1))
		if new(big.Rat).SetFloat64(nearest).Cmp(value) > 0 {
			below, above = next(nearest, math.Inf(-1)), nearest
		}
		if nearest = below; m.prefersAbove(value, new(big.Rat).SetFloat64(below), new(big.Rat).SetFloat64(above), false) {
			nearest = above
		}
	}
	return strconv.FormatUint(math.Float64bits(math.Copysign(nearest, float64(value.Sign()))), 10)
}

// toHot converts a temperature between the two scales of testdata/checks.sec.
func toHot(warm *big.Rat) *big.Rat {
	result := new(big.Rat).Mul(warm, big.NewRat(9, 5))
	return result.Add(result, big.NewRat(32, 1))
}
