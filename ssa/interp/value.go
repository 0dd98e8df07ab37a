package interp

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/secc-lang/secc/ssa"
)

// Value is an argument or a result. Values can be compared with ==. The null pointer is Value{Type: ssa.Ptr}.
type Value struct {
	Type ssa.Type
	Bits [4]uint64 // least significant first, zero-extended

	origin handle
}

// Int returns n cut or sign-extended to the width of an integer type.
func Int(t ssa.Type, n int64) Value { return BigInt(t, big.NewInt(n)) }

// BigInt returns n cut to the width of an integer type.
func BigInt(t ssa.Type, n *big.Int) Value {
	var bytes [32]byte
	new(big.Int).And(n, lowBits(t.Bits())).FillBytes(bytes[:])
	v := Value{Type: t}
	for i := range v.Bits {
		v.Bits[i] = binary.BigEndian.Uint64(bytes[24-8*i:])
	}
	return v
}

// Float returns x rounded to a float type.
func Float(t ssa.Type, x float64) Value {
	if t == ssa.F32 {
		return Value{Type: t, Bits: [4]uint64{bits32(float32(x))}}
	}
	return Value{Type: t, Bits: [4]uint64{bits64(x)}}
}

// Uint64 returns the low 64 bits.
func (v Value) Uint64() uint64 { return v.Bits[0] }

// Int64 returns the low 64 bits of an integer, taken as signed. An i1 is 0 or 1.
func (v Value) Int64() int64 { return v.Type.Wrap(int64(v.Bits[0])) }

// BigInt returns an integer's value.
func (v Value) BigInt(signed bool) *big.Int {
	var bytes [32]byte
	for i, word := range v.Bits {
		binary.BigEndian.PutUint64(bytes[24-8*i:], word)
	}
	n := new(big.Int).SetBytes(bytes[:])
	if signed && v.Type.IsInteger() {
		return asSigned(n, v.Type.Bits())
	}
	return n
}

// Float returns a float's value.
func (v Value) Float() float64 {
	if v.Type == ssa.F32 {
		return float64(float32Of(v.Bits[0]))
	}
	return math.Float64frombits(v.Bits[0])
}

// String returns the value as a literal of the text form.
func (v Value) String() string {
	switch {
	case v.Type.IsFloat() && math.IsNaN(v.Float()):
		return fmt.Sprintf("nan(%#x)", v.Bits[0])
	case v.Type.IsFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type.Bits())
	case v.Type == ssa.Ptr:
		return fmt.Sprintf("%#x", v.Bits[0])
	}
	return v.BigInt(v.Type != ssa.I1).String()
}

// register holds a value of up to 64 bits, zero-extended, or that much of a wider one.
type register struct {
	bits   uint64
	origin handle // the object that the low word points into, if that is known
}

// registerCount returns how many registers a value of the type takes.
func registerCount(t ssa.Type) int32 {
	if !t.IsValue() {
		return 0
	}
	return int32(max(t.Bits()/64, 1))
}

func flatten(registers []register, values []Value) []register {
	for _, v := range values {
		registers = append(registers, register{v.Bits[0], v.origin})
		for _, word := range v.Bits[1:registerCount(v.Type)] {
			registers = append(registers, register{bits: word})
		}
	}
	return registers
}

func valueOf(t ssa.Type, registers []register) Value {
	v := Value{Type: t, origin: registers[0].origin}
	for i := range registerCount(t) {
		v.Bits[i] = registers[i].bits
	}
	return v
}

func unflatten(registers []register, types []ssa.Type) []Value {
	values := make([]Value, len(types))
	for i, t := range types {
		values[i], registers = valueOf(t, registers), registers[registerCount(t):]
	}
	return values
}

func haveTypes(values []Value, types []ssa.Type) bool {
	return slices.EqualFunc(values, types, func(v Value, t ssa.Type) bool { return v.Type == t })
}

func bit(truth bool) uint64 {
	if truth {
		return 1
	}
	return 0
}
