package disasm

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/secc-lang/secc/internal/asm/arm64"
	"github.com/secc-lang/secc/internal/asm/riscv"
	"github.com/secc-lang/secc/internal/asm/thumb"
)

// decoder returns the text and length of the instruction at the start of code, which is not empty.
// What is no instruction prints as data, so the length is never zero.
type decoder func(code []byte, address uint64) (text string, length int)

type machine struct {
	name        string
	usualBytes  int    // few instructions are longer
	functionTag uint64 // the bits of a function's symbol that are not its address
	newDecoder  func() decoder
	relocation  func(number uint32) string
}

var machines = map[elf.Machine]machine{
	elf.EM_X86_64:  {name: "amd64", usualBytes: 10, newDecoder: stateless(decodeAMD64), relocation: relocationName[elf.R_X86_64]},
	elf.EM_AARCH64: {name: "arm64", usualBytes: 4, newDecoder: stateless(decodeARM64), relocation: relocationName[elf.R_AARCH64]},
	elf.EM_ARM:     {name: "arm32 (Thumb-2)", usualBytes: 4, functionTag: 1, newDecoder: newThumbDecoder, relocation: relocationName[elf.R_ARM]},
	elf.EM_RISCV:   {name: "riscv32", usualBytes: 4, newDecoder: stateless(riscv.Disassemble), relocation: relocationName[elf.R_RISCV]},
}

func newThumbDecoder() decoder { return new(thumb.Disassembler).Next }

func stateless(decode decoder) func() decoder { return func() decoder { return decode } }

func relocationName[R ~int](number uint32) string { return fmt.Sprint(R(number)) }

func decodeData(code []byte, _ uint64) (string, int) {
	if len(code) < 4 {
		return fmt.Sprintf(".byte %#02x", code[0]), 1
	}
	return fmt.Sprintf(".word %#08x", binary.LittleEndian.Uint32(code)), 4
}

func decodeARM64(code []byte, address uint64) (string, int) {
	instruction, err := arm64asm.Decode(code)
	if err != nil {
		if len(code) >= 4 {
			if atomic, ok := arm64.DecodeAtomic(binary.LittleEndian.Uint32(code)); ok {
				return atomic.String(), 4
			}
		}
		return decodeData(code, address)
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(instruction))
	for _, argument := range instruction.Args {
		if distance, ok := argument.(arm64asm.PCRel); ok {
			if instruction.Op == arm64asm.ADRP {
				address &^= 0xFFF
			}
			text = strings.Replace(text, strings.ToLower(distance.String()), fmt.Sprintf("%#x", address+uint64(distance)), 1)
		}
	}
	return text, 4
}
