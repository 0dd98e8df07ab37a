package disasm

import (
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

func decodeAMD64(code []byte, address uint64) (text string, length int) {
	text, length = decodeBitManipulation(code, address)
	if length > 0 {
		return text, length
	}
	text, length = decodeIntel(code, address)
	if length > 0 {
		return text, length
	}
	return fmt.Sprintf(".byte %#02x", code[0]), 1
}

// decodeIntel returns a length of zero for what x/arch does not know.
func decodeIntel(code []byte, address uint64) (text string, length int) {
	defer func() { _ = recover() }() // x/arch runs off the end of some truncated instructions
	instruction, err := x86asm.Decode(code, 64)
	if err != nil || instruction.Op == 0 {
		return "", 0
	}
	text = x86asm.IntelSyntax(instruction, address, nil)
	if distance, ok := instruction.Args[0].(x86asm.Rel); ok {
		text = fmt.Sprintf("%s %#x", text[:strings.LastIndexByte(text, ' ')], address+uint64(instruction.Len)+uint64(distance))
	}
	return text, instruction.Len
}

// vexKey is the opcode map, the implied prefix and the opcode of a VEX instruction.
type vexKey struct{ table, prefix, opcode byte }

// bitManipulation lists BMI1 and BMI2, which x/arch lacks. The operands are, in order, the
// register field, the register or memory field, and the register in the prefix.
var bitManipulation = map[vexKey]string{
	{2, 0, 0xF2}: "andn %[1]s, %[3]s, %[2]s", {2, 0, 0xF7}: "bextr %s, %s, %s", {2, 0, 0xF5}: "bzhi %s, %s, %s",
	{2, 3, 0xF6}: "mulx %[1]s, %[3]s, %[2]s", {2, 3, 0xF5}: "pdep %[1]s, %[3]s, %[2]s", {2, 2, 0xF5}: "pext %[1]s, %[3]s, %[2]s",
	{2, 1, 0xF7}: "shlx %s, %s, %s", {2, 3, 0xF7}: "shrx %s, %s, %s", {2, 2, 0xF7}: "sarx %s, %s, %s",
	{3, 3, 0xF0}: "rorx %[1]s, %[2]s",
}

// lowestBitOperations share one opcode, and differ in the register field.
var lowestBitOperations = [8]string{1: "blsr %[3]s, %[2]s", 2: "blsmsk %[3]s, %[2]s", 3: "blsi %[3]s, %[2]s"}

// decodeBitManipulation has x/arch decode the operands as those of a `mov` with the same fields.
func decodeBitManipulation(code []byte, address uint64) (string, int) {
	const threeByteVEX, prefixBytes, rex, move = 0xC4, 4, 0x40, 0x8B
	if len(code) <= prefixBytes || code[0] != threeByteVEX {
		return "", 0
	}
	key, wide := vexKey{code[1] & 0x1F, code[2] & 3, code[3]}, code[2]>>7
	format := bitManipulation[key]
	if key == (vexKey{2, 0, 0xF3}) {
		format = lowestBitOperations[code[prefixBytes]>>3&7]
	}
	if format == "" {
		return "", 0
	}
	text, length := decodeIntel(append([]byte{rex | wide<<3 | ^code[1]>>5, move}, code[prefixBytes:min(len(code), 16)]...), address)
	register, other, ok := strings.Cut(strings.TrimPrefix(text, "mov "), ", ")
	length += prefixBytes - 2
	if !ok {
		return "", 0
	}
	third := [...]x86asm.Reg{x86asm.EAX, x86asm.RAX}[wide] + x86asm.Reg(^code[2]>>3&15)
	name := strings.ToLower(third.String())
	if third >= x86asm.R8L && third <= x86asm.R15L {
		name = strings.TrimSuffix(name, "l") + "d"
	}
	text = fmt.Sprintf(format, register, other, name)
	if key.table != 3 {
		return text, length
	}
	if length == len(code) {
		return "", 0
	}
	return fmt.Sprintf("%s, %#x", text, code[length]), length + 1
}
