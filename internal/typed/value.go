package typed

import "math"

// IsZero reports whether every byte of the stored constant is zero, which is not so for -0.0 or 0.00.
func (v *Value) IsZero() bool {
	if v.Decimal != nil {
		return v.Decimal.Coefficient.Sign() == 0 && v.Decimal.Scale == 0
	}
	return (v.Integer == nil || v.Integer.Sign() == 0) && math.Float64bits(v.Float) == 0 && v.Text == ""
}
