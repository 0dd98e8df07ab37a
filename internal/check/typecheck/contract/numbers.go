package contract

import (
	"math"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/typecheck/fold"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// IntegerBounds returns the interval that the `range` and `in` contracts leave.
func (l List) IntegerBounds(carrier *types.Type) (low, high *big.Int) {
	low, high = carrier.Limits()
	for _, c := range l {
		from, to := c.Low, c.High
		if c.Kind == In {
			order := func(a, b *typed.Value) int { return a.Integer.Cmp(b.Integer) }
			from, to = slices.MinFunc(c.Entries, order), slices.MaxFunc(c.Entries, order)
		}
		if from != nil && from.Integer.Cmp(low) > 0 {
			low = from.Integer
		}
		if to != nil && c.Exclusive {
			to = &typed.Value{Integer: new(big.Int).Sub(to.Integer, big.NewInt(1))}
		}
		if to != nil && to.Integer.Cmp(high) < 0 {
			high = to.Integer
		}
	}
	return low, high
}

// NearestToZero returns the valid numbers of least magnitude: none, one, or two of opposite signs.
func (l List) NearestToZero(carrier *types.Type) []*typed.Value {
	var candidates []*typed.Value
	for _, c := range l {
		candidates = append(candidates, c.Entries...)
	}
	switch carrier.Kind {
	case types.Integer:
		candidates = append(candidates, l.integerCandidates(carrier)...)
	case types.Decimal:
		candidates = append(candidates, l.decimalCandidates(carrier)...)
	default:
		candidates = append(candidates, l.floatCandidates(carrier)...)
	}
	var best []*typed.Value
	for _, candidate := range candidates {
		switch {
		case l.Broken(candidate, carrier) != nil:
		case len(best) == 0 || fold.Compare(ast.Less, magnitude(candidate), magnitude(best[0]), carrier):
			best = []*typed.Value{candidate}
		case fold.Compare(ast.Equal, magnitude(candidate), magnitude(best[0]), carrier) && !fold.Compare(ast.Equal, candidate, best[0], carrier):
			best = append(best[:1], candidate)
		}
	}
	return best
}

func magnitude(value *typed.Value) *typed.Value {
	switch {
	case value.Integer != nil:
		return &typed.Value{Integer: new(big.Int).Abs(value.Integer)}
	case value.Decimal != nil:
		return fold.Decimal(new(big.Int).Abs(value.Decimal.Coefficient), value.Decimal.Scale)
	}
	return &typed.Value{Float: math.Abs(value.Float)}
}

// integerCandidates lists the multiples of the contracts' common stride around the bound nearest to zero.
func (l List) integerCandidates(carrier *types.Type) []*typed.Value {
	low, high := l.IntegerBounds(carrier)
	stride := big.NewInt(1)
	for _, c := range l {
		if c.Kind == MultipleOf {
			divisor := new(big.Int).GCD(nil, nil, stride, c.Number)
			stride.Mul(stride, divisor.Quo(c.Number, divisor))
		}
	}
	centre := new(big.Int)
	if low.Sign() > 0 {
		centre.Quo(low, stride)
	} else if high.Sign() < 0 {
		centre.Quo(high, stride)
	}
	var candidates []*typed.Value
	for offset := int64(-2); offset <= 2; offset++ {
		n := new(big.Int).Add(centre, big.NewInt(offset))
		if fold.Fits(n.Mul(n, stride), carrier) {
			candidates = append(candidates, &typed.Value{Integer: n})
		}
	}
	return candidates
}

// floatCandidates lists zero, the bounds of ranges, and the neighbour of each upper bound.
func (l List) floatCandidates(carrier *types.Type) []*typed.Value {
	candidates := []*typed.Value{{}}
	for _, c := range l {
		if c.Low != nil {
			candidates = append(candidates, c.Low)
		}
		if c.High == nil {
			continue
		}
		before := math.Nextafter(c.High.Float, math.Inf(-1))
		if carrier.Bits == 32 {
			before = float64(math.Nextafter32(float32(c.High.Float), float32(math.Inf(-1))))
		}
		candidates = append(candidates, c.High, &typed.Value{Float: before})
	}
	return candidates
}

// decimalCandidates lists zero, the bounds of ranges, and the neighbour of an excluded bound.
func (l List) decimalCandidates(carrier *types.Type) []*typed.Value {
	candidates := []*typed.Value{fold.Decimal(new(big.Int), 0)}
	scale := int32(math.MinInt32)
	for _, c := range l {
		for _, bound := range []*typed.Value{c.Low, c.High} {
			if bound != nil {
				candidates, scale = append(candidates, bound), max(scale, bound.Decimal.Scale)
			}
		}
	}
	step := fold.Decimal(big.NewInt(1), scale)
	for _, c := range l {
		if c.High != nil && c.Exclusive && fold.Fraction(c.High) != nil && fold.Fraction(step) != nil {
			if before := fold.Decimals(ast.Subtract, c.High, step, carrier); before != nil {
				candidates = append(candidates, before)
			}
		}
	}
	return candidates
}
