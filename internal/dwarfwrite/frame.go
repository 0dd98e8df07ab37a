package dwarfwrite

import (
	"fmt"
	"math"
)

// FrameConvention is what the frames of all functions have in common. Registers have DWARF's numbers.
type FrameConvention struct {
	ReturnAddress uint16      // the register, real or not, that holds it
	Initial       []FrameRule // at offset 0 of every function
}

// FrameOp is a change in how to find the caller's registers. The canonical frame address, or CFA,
// is the value that the stack pointer had before the call.
type FrameOp uint8

// The changes.
const (
	FrameDefineCFA         FrameOp = iota // the CFA is Register + Value
	FrameDefineCFAOffset                  // the CFA is the same register + Value
	FrameDefineCFARegister                // the CFA is Register + the same value
	FrameSave                             // Register is saved at CFA + Value, a multiple of 4
	FrameRestore                          // Register is as it was on entry
	FrameUndefine                         // Register is lost; for the return address, there is no caller
	FrameRememberState                    // push all rules, as before an epilogue that code follows
	FrameRestoreState                     // pop them
)

// FrameRule is a change that holds from Offset on: the end of the instruction that caused it.
type FrameRule struct {
	Offset   uint32
	Op       FrameOp
	Register uint16
	Value    int64
}

// The call-frame instructions of DWARF 5, §6.4.2. The last three hold an operand in their low bits.
const (
	cfaNop             = 0x00
	cfaAdvance1        = 0x02
	cfaAdvance2        = 0x03
	cfaAdvance4        = 0x04
	cfaRestoreExtended = 0x06
	cfaUndefined       = 0x07
	cfaRememberState   = 0x0A
	cfaRestoreState    = 0x0B
	cfaDefine          = 0x0C
	cfaDefineRegister  = 0x0D
	cfaDefineOffset    = 0x0E
	cfaOffsetSigned    = 0x11
	cfaAdvance         = 0x40
	cfaOffset          = 0x80
	cfaRestore         = 0xC0

	cfaOperandLimit = 0x40
	frameDataFactor = -4
)

func validateFrame(rules []FrameRule, size uint64) error {
	offset := uint32(0)
	for _, rule := range rules {
		if rule.Offset < offset || uint64(rule.Offset) > size || rule.Op > FrameRestoreState ||
			rule.Op == FrameSave && rule.Value%frameDataFactor != 0 || rule.Op <= FrameDefineCFAOffset && rule.Value < 0 {
			return fmt.Errorf("invalid frame rule %+v", rule)
		}
		offset = rule.Offset
	}
	return nil
}

func (d *builder) frames() section {
	const version = 3 // the newest that every debugger reads
	s := section{machine: d.machine}
	common := s.beginLength()
	s.number(math.MaxUint32, 4)
	s.bytes(version)
	s.text("")
	s.unsigned(1)
	s.signed(frameDataFactor)
	s.unsigned(uint64(d.Frames.ReturnAddress))
	s.endFrame(common, d.Frames.Initial, 1)
	for i, e := range d.extents {
		length := s.beginLength()
		s.reference(d.firstSymbol+debugFrames, 0)
		s.address(e)
		s.number(e.size, d.machine.AddressBytes())
		s.endFrame(length, d.Functions[i].Frame, e.size)
	}
	return s
}

func (s *section) endFrame(length int, rules []FrameRule, size uint64) {
	offset := uint32(0)
	for _, rule := range rules {
		if uint64(rule.Offset) >= size {
			break
		}
		s.advanceFrame(uint64(rule.Offset - offset))
		s.frameRule(rule)
		offset = rule.Offset
	}
	for len(s.data)%s.machine.AddressBytes() != 0 {
		s.bytes(cfaNop)
	}
	s.endLength(length)
}

func (s *section) advanceFrame(bytes uint64) {
	switch {
	case bytes == 0:
	case bytes < cfaOperandLimit:
		s.bytes(cfaAdvance | byte(bytes))
	case bytes <= math.MaxUint8:
		s.bytes(cfaAdvance1, byte(bytes))
	case bytes <= math.MaxUint16:
		s.bytes(cfaAdvance2)
		s.number(bytes, 2)
	default:
		s.bytes(cfaAdvance4)
		s.number(bytes, 4)
	}
}

func (s *section) frameRule(rule FrameRule) {
	withRegister := func(opcode byte) {
		s.bytes(opcode)
		s.unsigned(uint64(rule.Register))
	}
	switch rule.Op {
	case FrameDefineCFA:
		withRegister(cfaDefine)
		s.unsigned(uint64(rule.Value))
	case FrameDefineCFAOffset:
		s.bytes(cfaDefineOffset)
		s.unsigned(uint64(rule.Value))
	case FrameDefineCFARegister:
		withRegister(cfaDefineRegister)
	case FrameSave:
		if rule.Register < cfaOperandLimit && rule.Value <= 0 {
			s.bytes(cfaOffset | byte(rule.Register))
			s.unsigned(uint64(rule.Value / frameDataFactor))
		} else {
			withRegister(cfaOffsetSigned)
			s.signed(rule.Value / frameDataFactor)
		}
	case FrameRestore:
		if rule.Register < cfaOperandLimit {
			s.bytes(cfaRestore | byte(rule.Register))
		} else {
			withRegister(cfaRestoreExtended)
		}
	case FrameUndefine:
		withRegister(cfaUndefined)
	case FrameRememberState:
		s.bytes(cfaRememberState)
	case FrameRestoreState:
		s.bytes(cfaRestoreState)
	}
}
