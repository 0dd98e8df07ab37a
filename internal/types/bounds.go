package types

import "math/big"

// Stored returns the integer type that holds a bool, char, rune, enum, register or integer, and otherwise nil.
func (t *Type) Stored() *Type {
	switch carrier := t.Carrier(); carrier.Kind {
	case Integer:
		return carrier
	case Bool, Char:
		return t.universe.Uint8
	case Rune:
		return t.universe.Uint32
	case Enum, Register:
		return carrier.Shape().Base
	default:
		return nil
	}
}

// Limits returns the least and greatest number that an integer type can hold.
func (t *Type) Limits() (low, high *big.Int) {
	limits := t.universe.limits[limitKey{t.Bits, t.Signed}]
	return limits[0], limits[1]
}

// Bounds returns the least and greatest value of a type that has a Stored form, as narrowed by
// contracts and enum members. The results must not be changed.
func (t *Type) Bounds() (low, high *big.Int) {
	switch t.Kind {
	case Bool:
		return new(big.Int), big.NewInt(1)
	case Rune:
		return new(big.Int), big.NewInt(0x10FFFF)
	case Enum, Register:
		return t.Shape().enumBounds()
	case Named:
		shape := t.Shape()
		low, high = shape.Base.Bounds()
		if shape.Low != nil && shape.Low.Cmp(low) > 0 {
			low = shape.Low
		}
		if shape.High != nil && shape.High.Cmp(high) < 0 {
			high = shape.High
		}
		return low, high
	default:
		return t.Stored().Limits()
	}
}

func (s *Shape) enumBounds() (low, high *big.Int) {
	if s.OpenBits > 0 && !s.Base.Signed {
		high = new(big.Int).Lsh(big.NewInt(1), uint(s.OpenBits))
		return new(big.Int), high.Sub(high, big.NewInt(1))
	}
	if len(s.Members) == 0 || s.OpenBits > 0 {
		return s.Base.Limits()
	}
	low, high = s.Members[0].Value, s.Members[0].Value
	for _, member := range s.Members {
		if member.Value.Cmp(low) < 0 {
			low = member.Value
		}
		if member.Value.Cmp(high) > 0 {
			high = member.Value
		}
	}
	return low, high
}
