package riscv

// A field says which values an operand may take in one form, and where their bits go. Each
// description is read in both directions, so the encoder and the decoder cannot disagree.

import "math/bits"

// A span copies count bits of a value, starting at bit from, to bit to of the instruction.
type span struct{ from, to, count uint8 }

func (s span) scatter(value uint32) uint32 { return value >> s.from & (1<<s.count - 1) << s.to }
func (s span) gather(word uint32) uint32   { return word >> s.to & (1<<s.count - 1) << s.from }

type regSet uint64

const (
	integerRegs regSet = 1<<32 - 1
	floatRegs          = integerRegs << F0
	nonZeroRegs        = integerRegs &^ (1 << Zero)
	popularRegs regSet = 0xff << S0 // those that three bits name
)

func (s regSet) has(r Reg) bool { return s>>r&1 != 0 }
func (s regSet) first() Reg     { return Reg(bits.TrailingZeros64(uint64(s))) }

type number struct {
	min, max int32
	step     int32 // the value is a multiple of this power of two, if it is set
	nonZero  bool
	spans    []span
	valid    func(int32) bool
}

func ranged(least, most, step int32, spans ...span) *number {
	return &number{min: least, max: most, step: step, spans: spans}
}

func (n number) withoutZero() *number {
	n.nonZero = true
	return &n
}

func (n *number) takes(value int32) bool {
	return value >= n.min && value <= n.max && (n.step == 0 || value&(n.step-1) == 0) &&
		(value != 0 || !n.nonZero) && (n.valid == nil || n.valid(value))
}

func (n *number) scatter(value uint32) (word uint32) {
	for _, s := range n.spans {
		word |= s.scatter(value)
	}
	return word
}

// gather reads a value back. Bits that the spans leave out are those of the minimum, or of the sign.
func (n *number) gather(word uint32) int32 {
	var packed, placed uint32
	for _, s := range n.spans {
		packed, placed = packed|s.gather(word), placed|s.gather(^uint32(0))
	}
	value := int32(packed)
	if n.min >= 0 {
		return value | n.min&^int32(placed)
	}
	if value > n.max {
		value += 2 * n.min
	}
	return value
}

type field struct {
	kind    operandKind
	allowed regSet
	place   span
	tied    bool    // the register is the first operand again
	number  *number // nil if the value must be zero
}

func (f *field) encode(args *[5]Operand, position int) (word uint32, result mismatch) {
	arg := &args[position]
	if f.allowed != 0 && (!f.allowed.has(arg.reg) || f.tied && arg.reg != args[0].reg) {
		return 0, wrongRegister
	}
	word = f.place.scatter(uint32(arg.reg))
	switch {
	case f.number == nil && arg.value == 0:
		return word, matched
	case f.number != nil && f.number.takes(arg.value):
		return word | f.number.scatter(uint32(arg.value)), matched
	}
	return 0, wrongValue
}

func (f *field) decode(word uint32, args *[5]Operand, position int) {
	arg := &args[position]
	arg.kind = f.kind
	if f.tied {
		arg.reg = args[0].reg
	} else if f.allowed != 0 {
		arg.reg = f.allowed.first()>>f.place.count<<f.place.count | Reg(f.place.gather(word))
	}
	if f.number != nil {
		arg.value = f.number.gather(word)
	}
}

// mask returns the bits of the instruction that the field fills.
func (f *field) mask() uint32 {
	mask := f.place.scatter(^uint32(0))
	if f.number != nil {
		mask |= f.number.scatter(^uint32(0))
	}
	return mask
}

// The rest of this file is the vocabulary of the table.

func reg(allowed regSet, at uint8) field {
	count := uint8(bits.Len(uint(bits.OnesCount64(uint64(allowed)) - 1)))
	return field{kind: register, allowed: allowed, place: span{0, at, count}}
}

func fixed(r Reg) field   { return field{kind: register, allowed: 1 << r} }
func imm(n *number) field { return field{kind: immediate, number: n} }

func mem(base field, offset *number) field {
	base.kind, base.number = memory, offset
	return base
}
