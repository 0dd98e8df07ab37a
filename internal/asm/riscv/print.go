package riscv

import (
	"fmt"
	"strconv"
	"strings"
)

var (
	registerNames = [regCount]string{
		"zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
		"a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
		"ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3", "fa4", "fa5",
		"fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11",
	}
	roundingNames = [...]string{"rne", "rtz", "rdn", "rup", "rmm", Dynamic: "dyn"}
	orderingNames = [...]string{Release: ".rl", Acquire: ".aq", Acquire | Release: ".aqrl"}

	controlRegisters = []struct {
		name   string
		number int32
	}{
		{"fflags", 0x001}, {"frm", 0x002}, {"fcsr", 0x003},
		{"cycle", 0xc00}, {"time", 0xc01}, {"instret", 0xc02}, {"cycleh", 0xc80}, {"timeh", 0xc81}, {"instreth", 0xc82},
		{"mstatus", 0x300}, {"misa", 0x301}, {"mie", 0x304}, {"mtvec", 0x305},
		{"mscratch", 0x340}, {"mepc", 0x341}, {"mcause", 0x342}, {"mtval", 0x343}, {"mip", 0x344},
		{"mcycle", 0xb00}, {"mcycleh", 0xb80}, {"mhartid", 0xf14},
	}
)

// accessLetters names the bits of Accesses, from the highest.
const accessLetters = "iorw"

// String returns the register's ABI name.
func (r Register) String() string { return registerNames[r%regCount] }

// String returns the instruction in the standard syntax, as a pseudo-instruction where one fits.
func (in Instruction) String() string {
	text, operands := in.Op.String()+orderingNames[in.Ordering&3], in.Operands[:]
	for i := range pseudos {
		if short, ok := pseudos[i].abbreviate(in); ok {
			text, operands = pseudos[i].name, short
			break
		}
	}
	separator := " "
	for _, operand := range operands {
		if operand.kind != noOperand && operand != Rounded(Dynamic) {
			text, separator = text+separator+operand.String(), ", "
		}
	}
	return text
}

// String returns the operand in the standard syntax.
func (o Operand) String() string {
	switch o.kind {
	case register:
		return o.reg.String()
	case memory:
		return fmt.Sprintf("%d(%s)", o.value, o.reg)
	case rounding:
		return roundingNames[o.value&7]
	case accesses:
		var letters []byte
		for i := range len(accessLetters) {
			if Accesses(o.value)&(Inputs>>i) != 0 {
				letters = append(letters, accessLetters[i])
			}
		}
		return string(letters)
	case controlRegister:
		for _, known := range controlRegisters {
			if known.number == o.value {
				return known.name
			}
		}
	}
	return strconv.Itoa(int(o.value))
}

// Disassemble returns the text and the length of the instruction at the start of code, which is
// not empty and lies at an address. What is no instruction prints as data.
func Disassemble(code []byte, address uint64) (text string, size int) {
	in, size := Decode(code)
	word, _ := fetch(code)
	switch {
	case size == 0:
		return fmt.Sprintf(".byte %#02x", code[0]), 1
	case in.Op == Invalid && size == 2:
		return fmt.Sprintf(".short %#04x", word), size
	case in.Op == Invalid:
		return fmt.Sprintf(".inst %#08x", word), size
	}
	text = in.String()
	if position, ok := in.Op.target(); ok {
		text = fmt.Sprintf("%s %#x", text[:strings.LastIndexByte(text, ' ')], uint32(address)+uint32(in.Operands[position].value))
	}
	return text, size
}

// target returns the position of the operand that is a distance from the instruction.
func (op Op) target() (position int, ok bool) {
	if op == JAL {
		return 1, true
	}
	return 2, op >= BEQ && op <= BGEU
}
