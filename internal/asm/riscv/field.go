package riscv

// A field says which values an operand may take in one form, and where their bits go.

import (
	"math/bits"

	"github.com/secc-lang/secc/internal/asm"
)

type regSet = asm.RegisterSet[Register]

const (
	integerRegs regSet = 1<<32 - 1
	floatRegs          = integerRegs << F0
	nonZeroRegs        = integerRegs &^ (1 << Zero)
	popularRegs regSet = 0xff << S0 // those that three bits name
)

type number struct {
	asm.Number
	nonZero bool
	valid   func(int32) bool
}

func span(from, to, count uint8) asm.Span { return asm.Span{From: from, To: to, Count: count} }

func ranged(least, most, step int32, spans ...asm.Span) *number {
	return &number{Number: asm.Number{Min: least, Max: most, Step: step, Spans: spans}}
}

func (n number) withoutZero() *number {
	n.nonZero = true
	return &n
}

func (n *number) takes(value int32) bool {
	return n.Within(value) && (value != 0 || !n.nonZero) && (n.valid == nil || n.valid(value))
}

// decode reads a value back. Bits that the spans leave out are those of the minimum, or of the sign.
func (n *number) decode(word uint32) int32 {
	value, placed := int32(n.Gather(word)), int32(n.Gather(^uint32(0)))
	if n.Min >= 0 {
		return value | n.Min&^placed
	}
	return n.SignExtend(value)
}

type field struct {
	kind    operandKind
	allowed regSet
	place   asm.Span
	tied    bool    // the register is the first operand again
	number  *number // nil if the value must be zero
}

func (f *field) encode(args *[5]Operand, position int) (word uint32, result mismatch) {
	arg := &args[position]
	if f.allowed != 0 && (!f.allowed.Has(arg.reg) || f.tied && arg.reg != args[0].reg) {
		return 0, wrongRegister
	}
	word = f.place.Scatter(uint32(arg.reg))
	switch {
	case f.number == nil && arg.value == 0:
		return word, matched
	case f.number != nil && f.number.takes(arg.value):
		return word | f.number.Scatter(uint32(arg.value)), matched
	}
	return 0, wrongValue
}

func (f *field) decode(word uint32, args *[5]Operand, position int) {
	arg := &args[position]
	arg.kind = f.kind
	if f.tied {
		arg.reg = args[0].reg
	} else if f.allowed != 0 {
		arg.reg = f.allowed.First()>>f.place.Count<<f.place.Count | Register(f.place.Gather(word))
	}
	if f.number != nil {
		arg.value = f.number.decode(word)
	}
}

// mask returns the bits of the instruction that the field fills.
func (f *field) mask() uint32 {
	mask := f.place.Scatter(^uint32(0))
	if f.number != nil {
		mask |= f.number.Scatter(^uint32(0))
	}
	return mask
}

// The rest of this file is the vocabulary of the table.

func reg(allowed regSet, at uint8) field {
	count := uint8(bits.Len(uint(bits.OnesCount64(uint64(allowed)) - 1)))
	return field{kind: register, allowed: allowed, place: span(0, at, count)}
}

func fixed(r Register) field { return field{kind: register, allowed: 1 << r} }
func imm(n *number) field    { return field{kind: immediate, number: n} }

func mem(base field, offset *number) field {
	base.kind, base.number = memory, offset
	return base
}
