package arm64

import (
	"debug/elf"
	"math"
	"math/bits"
)

func (e *encoder) immediate(s *slot, o *Operand) bool {
	if o.modifier > ShiftLSL {
		return false
	}
	value := o.value
	switch s.kind {
	case unsignedSlot:
		e.put(value, 1<<s.size, s.at)
	case zeroSlot:
		e.require(value == 0)
	case addendSlot, negatedSlot:
		return e.addend(s, o)
	case bitmaskSlot:
		e.bitmask(e.pattern(value))
	case invertedMaskSlot:
		e.bitmask(e.pattern(value) ^ e.ones())
	case wideSlot:
		e.put(value, 1<<16, 5)
		e.require(o.amount%16 == 0)
		e.put(int64(o.amount/16), e.bits()/16, 21)
	case movzSlot:
		e.halfword(e.pattern(value))
	case movnSlot:
		e.halfword(e.pattern(value) ^ e.ones())
	default:
		e.bitPosition(s, value)
	}
	return true
}

func (e *encoder) addend(s *slot, o *Operand) bool {
	if o.low12 {
		e.reference, e.relocation = *o, elf.R_AARCH64_ADD_ABS_LO12_NC
		return o.modifier == noModifier && e.word&subtracts == 0
	}
	value, shift := o.value, o.amount
	if s.kind == negatedSlot {
		value = -value
	}
	if o.modifier == noModifier && value != 0 && value&0xFFF == 0 {
		value, shift = value>>12, 12
	}
	e.require(shift == 0 || shift == 12)
	e.word |= uint32(shift/12) << 22
	e.put(value, 1<<12, 10)
	return true
}

// bitPosition encodes the operands of shifts and bit fields, most of which are aliases of UBFM and its kin.
func (e *encoder) bitPosition(s *slot, value int64) {
	const immrAt, immsAt = 16, 10
	width := e.bits()
	if s.kind == insertedWidthSlot || s.kind == extractedWidthSlot {
		e.require(value >= 1 && value <= width-e.lowestBit)
	} else {
		e.require(value >= 0 && value < width)
		e.lowestBit = value
	}
	switch s.kind {
	case bitSlot:
		e.put(value, width, s.at)
	case testedBitSlot:
		e.word |= uint32(value&31)<<19 | uint32(value>>5)<<31
	case leftShiftSlot:
		e.put(-value&(width-1), width, immrAt)
		e.put(width-1-value, width, immsAt)
	case rightShiftSlot:
		e.put(value, width, immrAt)
		e.put(width-1, width, immsAt)
	case insertedAtSlot:
		e.put(-value&(width-1), width, immrAt)
	case insertedWidthSlot:
		e.put(value-1, width, immsAt)
	case extractedWidthSlot:
		e.put(e.lowestBit+value-1, width, immsAt)
	}
}

func (e *encoder) ones() uint64 { return math.MaxUint64 >> (64 - e.bits()) }

// pattern returns a signed or unsigned value as the bits of a register.
func (e *encoder) pattern(value int64) uint64 {
	e.require(e.integer == X || value >= math.MinInt32 && value <= math.MaxUint32)
	return uint64(value) & e.ones()
}

func (e *encoder) halfword(pattern uint64) {
	shift := bits.TrailingZeros64(pattern) % 64 &^ 15
	e.word |= uint32(shift/16) << 21
	e.put(int64(pattern>>shift), 1<<16, 5)
}

// bitmask encodes a run of ones, rotated within an element of 2 to 64 bits that is then repeated.
func (e *encoder) bitmask(pattern uint64) {
	if e.integer == W {
		pattern |= pattern << 32
	}
	// Turn the pattern until a run starts at bit 0. That run and the gap after it are the element.
	rotation := bits.TrailingZeros64(pattern &^ bits.RotateLeft64(pattern, 1))
	turned := bits.RotateLeft64(pattern, -rotation)
	run := bits.TrailingZeros64(^turned)
	size := min(run+bits.TrailingZeros64(turned>>run), 64)
	e.require(rotation < 64 && bits.RotateLeft64(pattern, size) == pattern)
	e.word |= uint32(size/64)<<22 | uint32(-rotation&(size-1))<<16 | uint32((-2*size|(run-1))&63)<<10
}

// floatImmediate encodes ±(16..31)/16 × 2^(-3..4), given the bits of a float64.
func (e *encoder) floatImmediate(value uint64) {
	exponentHigh := value >> 54 & 0x1FF
	e.require(value<<16 == 0 && (exponentHigh == 0x100 || exponentHigh == 0x0FF))
	e.word |= uint32(value>>63<<7|value>>48&0x7F) << 13
}

// AppendConstant appends up to four instructions that put a value in a register of view W or X. They
// keep the flags. Of a value for W, only the low 32 bits count.
func AppendConstant(instructions []Instruction, r Register, view View, value int64) []Instruction {
	if view == W || value>>32 == 0 {
		view, value = W, int64(int32(value))
	}
	destination := Reg(r, view)
	if single := New(MOV, destination, Imm(value)); single.Valid() {
		return append(instructions, single)
	}
	var zeros, ones int
	for shift := 0; shift < view.Bits(); shift += 16 {
		switch uint16(value >> shift) {
		case 0:
			zeros++
		case math.MaxUint16:
			ones++
		}
	}
	op, background := MOVZ, uint16(0)
	if ones > zeros {
		op, background = MOVN, math.MaxUint16
	}
	for shift := 0; shift < view.Bits(); shift += 16 {
		if part := uint16(value >> shift); part != background {
			if op == MOVN {
				part = ^part
			}
			instructions, op = append(instructions, New(op, destination, Imm(int64(part)).With(ShiftLSL, uint8(shift)))), MOVK
		}
	}
	return instructions
}
