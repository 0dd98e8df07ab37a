package thumb

// A field says which values an operand may take in one form, and where their bits go. Each
// description is read in both directions, so the encoder and the decoder cannot disagree.

import "math/bits"

// A span copies count bits of a value, starting at bit from, to bit to of the instruction.
// The first halfword of a wide instruction is bits 16 to 31.
type span struct{ from, to, count uint8 }

func (s span) scatter(value uint32) uint32 { return value >> s.from & (1<<s.count - 1) << s.to }
func (s span) gather(word uint32) uint32   { return word >> s.to & (1<<s.count - 1) << s.from }

type regSet uint64

const (
	lowRegs      regSet = 0xff
	generalRegs  regSet = 0x1fff | 1<<LR
	onlySP       regSet = 1 << SP
	onlyPC       regSet = 1 << PC
	notPC               = generalRegs | onlySP
	coreRegs            = notPC | onlyPC
	singleRegs   regSet = (1<<32 - 1) << S0
	doubleRegs   regSet = (1<<16 - 1) << D0
	wideListRegs        = uint32(generalRegs)
)

func (s regSet) has(r Reg) bool { return s>>r&1 != 0 }
func (s regSet) first() Reg     { return Reg(bits.TrailingZeros64(uint64(s))) }

// A tie makes a register follow from another operand, so that it has no bits of its own.
type tie uint8

const (
	untied      tie = iota
	sameAsFirst     // it is the first operand again
	followsLast     // it is the register after the previous operand
)

type regField struct {
	allowed regSet
	spans   [2]span
	tie     tie
}

func (f *regField) tied(args *[4]Operand, position int) Reg {
	if f.tie == sameAsFirst {
		return args[0].reg
	}
	return args[position-1].reg + 1
}

func (f *regField) encode(r Reg) uint32 {
	number := uint32(r.Number())
	return f.spans[0].scatter(number) | f.spans[1].scatter(number)
}

func (f *regField) decode(word uint32) Reg {
	if f.spans[0].count == 0 {
		return f.allowed.first()
	}
	return f.allowed.first().bank() + Reg(f.spans[0].gather(word)|f.spans[1].gather(word))
}

// A coding turns the value of an operand into the bits that its spans place.
type coding uint8

const (
	plain         coding = iota // two's complement
	signMagnitude               // bit 31 is set for a value that is not negative
	negated
	modified // A6.3.2
	modifiedNegated
	modifiedInverted
	shiftBy       // the shift in bits 5 and 6, its amount below
	rotation      // of an extension: ror by whole bytes
	bitfieldEnd   // a width, placed as the last bit of the field that the previous operand starts
	bitfieldWidth // a width, placed less one
	bitSet        // at least min of the allowed bits
	singleBit     // one of the allowed bits, placed as its number
	floatCount    // the length of a list, placed as words
	floatValue    // A7.5.1
	nameCode      // one of the allowed names
	branch24      // the two bits below the sign are exclusive-ored with its inverse
	blockMask
)

type number struct {
	coding   coding
	min, max int32
	step     int32 // the value is a multiple of this power of two, if it is set
	allowed  uint32
	spans    []span
}

func (n *number) within(value int32) bool {
	return value >= n.min && value <= n.max && (n.step == 0 || value&(n.step-1) == 0)
}

// pack returns the bits of an operand's value, before they are placed.
func (n *number) pack(args *[4]Operand, position int) (uint32, bool) {
	arg := &args[position]
	value := arg.value
	if arg.shift != ShiftLeft && n.coding != shiftBy && n.coding != rotation {
		return 0, false
	}
	switch n.coding {
	case signMagnitude:
		if value < 0 {
			return uint32(-value), n.within(value)
		}
		return uint32(value) | 1<<31, n.within(value)
	case negated:
		return uint32(-value), n.within(value)
	case modified:
		return packModified(uint32(value))
	case modifiedNegated:
		return packModified(uint32(-value))
	case modifiedInverted:
		return packModified(^uint32(value))
	case shiftBy:
		least, most := shiftLimits(arg.shift)
		return uint32(arg.shift)<<5 | uint32(value)&31, value >= least && value <= most
	case rotation:
		return uint32(value), n.within(value) && (arg.shift == RotateRight || arg.shift == ShiftLeft && value == 0)
	case bitfieldEnd:
		return uint32(args[position-1].value + value - 1), value >= 1 && value <= 32-args[position-1].value
	case bitfieldWidth:
		return uint32(value - 1), value >= 1 && value <= 32-args[position-1].value
	case bitSet:
		return uint32(value), uint32(value)&^n.allowed == 0 && bits.OnesCount32(uint32(value)) >= int(n.min)
	case singleBit:
		return uint32(bits.TrailingZeros32(uint32(value))), uint32(value)&n.allowed != 0 && value&(value-1) == 0
	case floatCount:
		return uint32(value), value >= 1 && value <= n.max-int32(arg.reg.Number())
	case floatValue:
		packed := uint32(value)>>24&0x80 | uint32(value)>>19&0x7f
		return packed, unpackFloat(packed) == value
	case nameCode:
		if uint32(value) >= uint32(nameCount) || n.allowed>>value&1 == 0 {
			return 0, false
		}
		return names[value].code, true
	case branch24:
		return flipBelowSign(uint32(value)), n.within(value)
	case blockMask:
		return uint32(value), n.within(value) && value&15 != 0
	}
	return uint32(value), n.within(value)
}

// unpack is the inverse of pack. The decoder packs the result again to see whether it is valid.
func (n *number) unpack(packed uint32, args *[4]Operand, position int) {
	arg := &args[position]
	value := int32(packed)
	switch n.coding {
	case plain:
		if value > n.max {
			value = n.wrap(value)
		}
	case signMagnitude:
		if value &= 1<<31 - 1; packed>>31 == 0 {
			value = -value
		}
	case negated:
		value = -value
	case modified:
		value = int32(unpackModified(packed))
	case shiftBy:
		arg.shift, value = Shift(packed>>5), value&31
		if value == 0 && arg.shift != ShiftLeft {
			value = 32
		}
	case rotation:
		if value != 0 {
			arg.shift = RotateRight
		}
	case bitfieldEnd:
		value += 1 - args[position-1].value
	case bitfieldWidth:
		value++
	case singleBit:
		value = 1 << packed
	case floatValue:
		value = unpackFloat(packed)
	case nameCode:
		value = 0
		for value < int32(nameCount) && (n.allowed>>value&1 == 0 || names[value].code != packed) {
			value++
		}
	case branch24:
		if value = int32(flipBelowSign(packed)); value > n.max {
			value = n.wrap(value)
		}
	}
	if n.coding == plain && value == 0 && n.max == 32 {
		value = 32
	}
	arg.value = value
}

// wrap sign-extends a value that the decoder found above the maximum.
func (n *number) wrap(value int32) int32 { return value + 2*min(n.min, 0) }

func (n *number) scatter(packed uint32) (word uint32) {
	for _, s := range n.spans {
		word |= s.scatter(packed)
	}
	return word
}

func (n *number) gather(word uint32) (packed uint32) {
	for _, s := range n.spans {
		packed |= s.gather(word)
	}
	return packed
}

func shiftLimits(shift Shift) (least, most int32) {
	switch shift {
	case ShiftLeft:
		return 0, 31
	case RotateRight:
		return 1, 31
	case ShiftRight, ShiftRightSigned:
		return 1, 32
	}
	return 1, 0
}

func flipBelowSign(distance uint32) uint32 {
	if distance>>24&1 == 0 {
		return distance ^ 3<<22
	}
	return distance
}

func packModified(value uint32) (uint32, bool) {
	low, second := value&0xff, value>>8&0xff
	switch value {
	case low:
		return low, true
	case low * 0x00010001:
		return 0x100 | low, true
	case second * 0x01000100:
		return 0x200 | second, true
	case low * 0x01010101:
		return 0x300 | low, true
	}
	rotation := bits.LeadingZeros32(value) + 8
	unrotated := bits.RotateLeft32(value, rotation)
	return uint32(rotation)<<7 | unrotated&0x7f, unrotated <= 0xff
}

func unpackModified(packed uint32) uint32 {
	if packed < 0x400 {
		return packed & 0xff * [...]uint32{1, 0x00010001, 0x01000100, 0x01010101}[packed>>8]
	}
	return bits.RotateLeft32(0x80|packed&0x7f, -int(packed>>7))
}

func unpackFloat(packed uint32) int32 {
	exponent := uint32(0x40000000)
	if packed&0x40 != 0 {
		exponent = 0x3e000000
	}
	return int32(packed&0x80<<24 | exponent | packed&0x3f<<19)
}

type field struct {
	kind       operandKind
	reg, index regField
	number     *number // nil if the value must be zero
}

// A mismatch says why a form does not take an instruction. A later one is nearer to a match.
type mismatch uint8

const (
	wrongOperands mismatch = iota
	wrongFlags
	wrongRegister
	wrongValue
	wrongCombination
	wrongPlace
	wrongWidth
	matched
)

func (f *field) encode(args *[4]Operand, position int) (word uint32, result mismatch) {
	arg := &args[position]
	if f.reg.allowed != 0 {
		if !f.reg.allowed.has(arg.reg) || f.reg.tie != untied && arg.reg != f.reg.tied(args, position) {
			return 0, wrongRegister
		}
		word = f.reg.encode(arg.reg)
	}
	if f.index.allowed != 0 {
		if !f.index.allowed.has(arg.index) {
			return 0, wrongRegister
		}
		word |= f.index.encode(arg.index)
	}
	if f.number == nil {
		if arg.value != 0 || arg.shift != ShiftLeft {
			return 0, wrongValue
		}
		return word, matched
	}
	packed, ok := f.number.pack(args, position)
	if !ok {
		return 0, wrongValue
	}
	return word | f.number.scatter(packed), matched
}

func (f *field) decode(word uint32, args *[4]Operand, position int) {
	arg := &args[position]
	arg.kind = f.kind
	if f.reg.tie != untied {
		arg.reg = f.reg.tied(args, position)
	} else if f.reg.allowed != 0 {
		arg.reg = f.reg.decode(word)
	}
	if f.index.allowed != 0 {
		arg.index = f.index.decode(word)
	}
	switch {
	case f.number == nil:
	case f.number.coding == plain && len(f.number.spans) == 0:
		arg.value = f.number.min
	default:
		f.number.unpack(f.number.gather(word), args, position)
	}
}

// mask returns the bits of the instruction that the field fills.
func (f *field) mask() uint32 {
	const all = ^uint32(0)
	mask := f.reg.spans[0].scatter(all) | f.reg.spans[1].scatter(all) | f.index.spans[0].scatter(all)
	if f.number != nil {
		mask |= f.number.scatter(all)
	}
	return mask
}

// The rest of this file is the vocabulary of the table.

func regAt(allowed regSet, at uint8) regField {
	count := uint8(4)
	if allowed == lowRegs {
		count = 3
	}
	return regField{allowed: allowed, spans: [2]span{{0, at, count}}}
}

func reg(allowed regSet, at uint8) field { return field{kind: register, reg: regAt(allowed, at)} }
func low(at uint8) field                 { return reg(lowRegs, at) }
func general(at uint8) field             { return reg(generalRegs, at) }
func fixed(only regSet) field            { return field{kind: register, reg: regField{allowed: only}} }

func split(allowed regSet, first, second span) field {
	return field{kind: register, reg: regField{allowed: allowed, spans: [2]span{first, second}}}
}

func single(at, extra uint8) field { return split(singleRegs, span{1, at, 4}, span{0, extra, 1}) }
func double(at, _ uint8) field     { return reg(doubleRegs, at) }

func tiedTo(allowed regSet, tie tie) field {
	return field{kind: register, reg: regField{allowed: allowed, tie: tie}}
}

func (f field) as(kind operandKind) field {
	f.kind = kind
	return f
}

func (f field) with(n *number) field {
	f.number = n
	return f
}

func imm(n *number) field { return field{kind: immediate, number: n} }

func ranged(least, most, step int32, spans ...span) *number {
	return &number{min: least, max: most, step: step, spans: spans}
}

func (n number) coded(coding coding) *number {
	n.coding = coding
	return &n
}

// negative returns the number that takes the negation of each value of n but zero.
func (n number) negative() *number {
	n.coding, n.min, n.max = negated, -n.max, -1
	return &n
}

func mem(base field, n *number) field { return base.as(memory).with(n) }

func memIndexed(base, index field, shift *number) field {
	return field{kind: indexed, reg: base.reg, index: index.reg, number: shift}
}

func list(allowed uint32, least int32, spans ...span) field {
	return field{kind: coreList, number: &number{coding: bitSet, min: least, allowed: allowed, spans: spans}}
}

func oneOf(place span, choices ...Name) field {
	n := &number{coding: nameCode, spans: []span{place}}
	for _, name := range choices {
		n.allowed |= 1 << name
	}
	return field{kind: named, number: n}
}
