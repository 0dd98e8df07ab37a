package typed

import (
	"math"
	"math/big"
)

// Value is a constant. Its type says which field holds it: Integer for every type that has a
// Stored form and for a raw address, Float for a float (already rounded), Decimal for a decimal, Text for a string.
type Value struct {
	Integer *big.Int
	Float   float64
	Decimal *Decimal
	Text    string
}

// Decimal is the number Coefficient over ten to the Scale.
type Decimal struct {
	Coefficient *big.Int
	Scale       int32
}

// IsZero reports whether every byte of the stored constant is zero, which is not so for -0.0 or 0.00.
func (v *Value) IsZero() bool {
	if v.Decimal != nil {
		return v.Decimal.Coefficient.Sign() == 0 && v.Decimal.Scale == 0
	}
	return (v.Integer == nil || v.Integer.Sign() == 0) && math.Float64bits(v.Float) == 0 && v.Text == ""
}
