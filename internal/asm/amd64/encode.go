package amd64

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// Encode appends the shortest encoding of an instruction to b. It does not check Op.Feature.
// After an error, b is unchanged.
func Encode(b *asm.Buffer, in Instruction) error {
	if err := encode(b, &in); err != nil {
		return fmt.Errorf("cannot encode `%s`: %w", in.String(), err)
	}
	return nil
}

var (
	errOperands = errors.New("the instruction has no form with these operands")
	errHighByte = errors.New("ah, ch, dh and bh go only into byte operands of an instruction without a REX prefix")
	errAddress  = errors.New("the address is not of the form [base + index*scale + displacement]")
	errPrefix   = errors.New("the prefix is not allowed on this instruction")
)

const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
	rexBase = 0x40
)

// An encoder builds one instruction. Operands are named by their index, so that nothing escapes.
type encoder struct {
	code   [32]byte
	length int

	rex, reg, vvvv, opcode byte // opcode is added to the form's last byte
	rm, immediate          int8 // -1 if there is none
	highByte               bool
	displacementAt         int
}

func encode(b *asm.Buffer, in *Instruction) error {
	f, size := in.match()
	if f == nil || in.Condition > Greater {
		return errOperands
	}
	if in.Prefix != 0 && !in.allowsPrefix() {
		return errPrefix
	}
	if f.slots[0].place == inTarget {
		encodeBranch(b, in)
		return nil
	}
	e := encoder{reg: f.digit, rm: -1, immediate: -1}
	if err := e.placeOperands(in, f, size); err != nil {
		return err
	}
	e.prefixesAndOpcode(in, f, size)
	if e.rm >= 0 {
		e.modRM(&in.Operands[e.rm])
	}
	if e.immediate >= 0 {
		e.putImmediate(b, &in.Operands[e.immediate], f, size)
	}
	if e.rm >= 0 && in.Operands[e.rm].reference != noReference {
		e.emitWithReference(b, &in.Operands[e.rm])
	} else {
		b.Emit(e.code[:e.length]...)
	}
	return nil
}

func (in *Instruction) allowsPrefix() bool {
	flags := ops[in.Op].flags
	if in.Prefix == Rep {
		return flags&repeatable != 0
	}
	writesMemory := in.Operands[0].kind == memoryOperand || flags&writesSecond != 0 && in.Operands[1].kind == memoryOperand
	return in.Prefix == Lock && flags&lockable != 0 && writesMemory
}

func (e *encoder) placeOperands(in *Instruction, f *form, size Size) error {
	if size == Qword && f.sizes != unsized && f.flags&noREXW == 0 {
		e.rex = rexBase | rexW
	}
	if f.flags&plusCondition != 0 {
		e.opcode = byte(in.Condition)
	}
	for i := range in.Operands {
		o, s := &in.Operands[i], f.slots[i]
		if o.reference != noReference && o.kind == registerOperand {
			return errOperands
		}
		switch {
		case s.place == implied:
		case s.place == inImmediate:
			if o.reference != noReference && e.rm >= 0 && in.Operands[e.rm].reference == labelReference {
				return errOperands // the relocation would lie beyond a fixup
			}
			e.immediate = int8(i)
		case o.kind == memoryOperand:
			if !o.validAddress() {
				return errAddress
			}
			e.rm = int8(i)
			e.extend(o.register, rexB)
			e.extend(o.index, rexX)
		default:
			if o.register >= AH && s.widthAt(size) != Byte {
				return errHighByte
			}
			e.placeRegister(i, o.register, s, size)
		}
	}
	if e.highByte && e.rex != 0 {
		return errHighByte
	}
	return nil
}

func (e *encoder) placeRegister(index int, register Register, s slot, size Size) {
	if register >= AH {
		e.highByte = true
	} else if register >= RSP && register <= RDI && s.widthAt(size) == Byte {
		e.rex |= rexBase // without a REX prefix, these numbers mean ah to bh
	}
	switch s.place {
	case inReg:
		e.reg = register.low()
		e.extend(register, rexR)
	case inRM:
		e.rm = int8(index)
		e.extend(register, rexB)
	case inOpcode:
		e.opcode = register.low()
		e.extend(register, rexB)
	case inVEX:
		e.vvvv = byte(register)
	}
}

func (r Register) low() byte {
	if r >= AH {
		return byte(r-AH) + 4
	}
	return byte(r) & 7
}

func (e *encoder) extend(register Register, bit byte) {
	if register <= XMM15 && register&8 != 0 {
		e.rex |= rexBase | bit
	}
}

func (o *Operand) validAddress() bool {
	if o.register == RIP {
		// The displacement is corrected by the length of the rest of the instruction.
		return o.index == NoRegister && (o.reference != labelReference || o.value >= math.MinInt32+4)
	}
	return (o.register <= R15 || o.register == NoRegister) && o.reference != labelReference &&
		(o.index == NoRegister || o.index <= R15 && o.index != RSP && o.scale <= 8 && bits.OnesCount8(o.scale) == 1)
}

func (e *encoder) put(value byte) {
	e.code[e.length] = value
	e.length++
}

func (e *encoder) putValue(value int64, width Size) {
	binary.LittleEndian.PutUint64(e.code[e.length:], uint64(value))
	e.length += int(width)
}

func (e *encoder) prefixesAndOpcode(in *Instruction, f *form, size Size) {
	if in.Prefix == Rep {
		e.put(byte(Rep))
	}
	if e.rm >= 0 {
		if o := &in.Operands[e.rm]; o.kind == memoryOperand {
			if o.segment != 0 {
				e.put(byte(o.segment))
			}
			if o.narrow {
				e.put(0x67)
			}
		}
	}
	if f.flags&useVEX != 0 {
		e.putVEX(f)
		return
	}
	if size == Word {
		e.put(0x66)
	}
	if in.Prefix == Lock {
		e.put(byte(Lock))
	}
	if f.prefix != 0 {
		e.put(f.prefix)
	}
	if e.rex != 0 {
		e.put(e.rex)
	}
	if f.opcode > 0xFFFF {
		e.put(byte(f.opcode >> 16))
	}
	if f.opcode > 0xFF {
		e.put(byte(f.opcode >> 8))
	}
	e.put(byte(f.opcode) + e.opcode)
}

// putVEX writes the three-byte VEX prefix, which the maps 0F38 and 0F3A always need, and the opcode.
func (e *encoder) putVEX(f *form) {
	opcodeMap, prefix := byte(2), byte(0)
	if f.opcode>>8 == 0x0F3A {
		opcodeMap = 3
	}
	switch f.prefix {
	case 0x66:
		prefix = 1
	case 0xF3:
		prefix = 2
	case 0xF2:
		prefix = 3
	}
	e.put(0xC4)
	e.put(^e.rex<<5 | opcodeMap)
	e.put(e.rex&rexW<<4 | ^e.vvvv&15<<3 | prefix)
	e.put(byte(f.opcode))
}

func (e *encoder) modRM(o *Operand) {
	const (
		withDisplacement8, withDisplacement32, direct = 0x40, 0x80, 0xC0

		useSIB, noIndex, noBase = 4, 4 << 3, 5
	)
	reg := e.reg << 3
	if o.kind == registerOperand {
		e.put(direct | reg | o.register.low())
		return
	}
	mode, width, base := byte(0), Dword, byte(noBase)
	if o.register <= R15 {
		base = o.register.low()
		switch {
		case o.reference != noReference || o.value != int64(int8(o.value)):
			mode = withDisplacement32
		case o.value != 0 || base == noBase:
			mode, width = withDisplacement8, Byte
		default:
			width = 0
		}
	}
	switch {
	case o.index != NoRegister:
		e.put(mode | reg | useSIB)
		e.put(byte(bits.TrailingZeros8(o.scale))<<6 | o.index.low()<<3 | base)
	case o.register == NoRegister || base == useSIB:
		e.put(mode | reg | useSIB)
		e.put(noIndex | base)
	default:
		e.put(mode | reg | base)
	}
	e.displacementAt = e.length
	if o.reference != noReference {
		e.putValue(0, width)
	} else {
		e.putValue(o.value, width)
	}
}

func (e *encoder) putImmediate(b *asm.Buffer, o *Operand, f *form, size Size) {
	s := f.slots[e.immediate]
	width := s.widthAt(size)
	if o.reference == noReference {
		e.putValue(o.value, width)
		return
	}
	kind := elf.R_X86_64_32
	if width == Qword {
		kind = elf.R_X86_64_64
	} else if size == Qword && s.accepts != isUint32 {
		kind = elf.R_X86_64_32S
	}
	b.Relocate(e.length, uint32(kind), obj.SymbolIndex(o.referent), o.value)
	e.putValue(0, width)
}

func (e *encoder) emitWithReference(b *asm.Buffer, address *Operand) {
	at := e.displacementAt
	switch {
	case address.reference == labelReference:
		b.Emit(e.code[:at]...)
		b.FixupFrom(&ripRelative, asm.Label(address.referent), 0, int32(address.value)-int32(e.length-at-4), 0)
		b.Emit(e.code[at+4 : e.length]...)
		return
	case address.register == RIP:
		b.Relocate(at, uint32(elf.R_X86_64_PC32), obj.SymbolIndex(address.referent), address.value-int64(e.length-at))
	default:
		b.Relocate(at, uint32(elf.R_X86_64_32S), obj.SymbolIndex(address.referent), address.value)
	}
	b.Emit(e.code[:e.length]...)
}
