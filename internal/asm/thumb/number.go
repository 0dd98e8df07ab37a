package thumb

import (
	"math/bits"

	"github.com/secc-lang/secc/internal/asm"
)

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
	asm.Number
	coding  coding
	allowed uint32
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
			return uint32(-value), n.Within(value)
		}
		return uint32(value) | 1<<31, n.Within(value)
	case negated:
		return uint32(-value), n.Within(value)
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
		return uint32(value), n.Within(value) && (arg.shift == RotateRight || arg.shift == ShiftLeft && value == 0)
	case bitfieldEnd:
		return uint32(args[position-1].value + value - 1), value >= 1 && value <= 32-args[position-1].value
	case bitfieldWidth:
		return uint32(value - 1), value >= 1 && value <= 32-args[position-1].value
	case bitSet:
		return uint32(value), uint32(value)&^n.allowed == 0 && bits.OnesCount32(uint32(value)) >= int(n.Min)
	case singleBit:
		return uint32(bits.TrailingZeros32(uint32(value))), uint32(value)&n.allowed != 0 && value&(value-1) == 0
	case floatCount:
		return uint32(value), value >= 1 && value <= n.Max-int32(arg.reg.Number())
	case floatValue:
		packed := uint32(value)>>24&0x80 | uint32(value)>>19&0x7f
		return packed, unpackFloat(packed) == value
	case nameCode:
		if uint32(value) >= uint32(nameCount) || n.allowed>>value&1 == 0 {
			return 0, false
		}
		return names[value].code, true
	case branch24:
		return flipBelowSign(uint32(value)), n.Within(value)
	case blockMask:
		return uint32(value), n.Within(value) && value&15 != 0
	}
	return uint32(value), n.Within(value)
}

// unpack is the inverse of pack. The decoder packs the result again to see whether it is valid.
func (n *number) unpack(packed uint32, args *[4]Operand, position int) {
	arg := &args[position]
	value := int32(packed)
	switch n.coding {
	case plain:
		value = n.SignExtend(value)
	case signMagnitude:
		value &= 1<<31 - 1
		if packed>>31 == 0 {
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
		value = n.SignExtend(int32(flipBelowSign(packed)))
	}
	if n.coding == plain && value == 0 && n.Max == 32 {
		value = 32
	}
	arg.value = value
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
