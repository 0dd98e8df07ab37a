package amd64

import (
	"debug/elf"
	"encoding/binary"
	"math"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// The operand of a branch's fixup is its condition.
var (
	ripRelative = nearForm("address")
	nearCall    = nearForm("call", 0xE8)
	nearJump    = nearForm("jmp", 0xE9)
	nearBranch  = nearForm("conditional jump", 0x0F, 0x80)
	shortJump   = shortForm(0xEB, &nearJump)
	shortBranch = shortForm(0x70, &nearBranch)
)

func shortForm(opcode byte, longer *asm.Form) asm.Form {
	return asm.Form{
		Name: longer.Name, Size: 2, Bias: 2, Min: math.MinInt8, Max: math.MaxInt8, Longer: longer,
		Patch: func(code []byte, condition uint32, distance int64) {
			code[0], code[1] = opcode+byte(condition), byte(distance)
		},
	}
}

func nearForm(name string, opcode ...byte) asm.Form {
	size := len(opcode) + 4
	return asm.Form{
		Name: name, Size: size, Bias: size, Min: math.MinInt32, Max: math.MaxInt32,
		Patch: func(code []byte, condition uint32, distance int64) {
			if n := copy(code, opcode); n > 0 {
				code[n-1] += byte(condition)
			}
			binary.LittleEndian.PutUint32(code[len(opcode):], uint32(distance))
		},
	}
}

func encodeBranch(b *asm.Buffer, in *Instruction) {
	first, near, condition := &shortJump, &nearJump, uint32(0)
	switch in.Op {
	case CALL:
		first, near = &nearCall, &nearCall
	case JCC:
		first, near, condition = &shortBranch, &nearBranch, uint32(in.Condition)
	}
	target := &in.Operands[0]
	if target.reference == labelReference {
		b.Fixup(first, asm.Label(target.referent), condition)
		return
	}
	b.Relocate(near.Size-4, uint32(elf.R_X86_64_PLT32), obj.SymbolIndex(target.referent), -4)
	opcode := ops[in.Op].forms[0].opcode + condition
	if opcode > 0xFF {
		b.Emit(byte(opcode >> 8))
	}
	b.Emit(byte(opcode), 0, 0, 0, 0)
}

// nops holds the no-operation of each length, as the optimisation manuals recommend them.
var nops = [...]string{
	1:  "\x90",
	2:  "\x66\x90",
	3:  "\x0F\x1F\x00",
	4:  "\x0F\x1F\x40\x00",
	5:  "\x0F\x1F\x44\x00\x00",
	6:  "\x66\x0F\x1F\x44\x00\x00",
	7:  "\x0F\x1F\x80\x00\x00\x00\x00",
	8:  "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	9:  "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
	10: "\x66\x2E\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

// Pad fills a gap with as few no-operations as it can. It is the asm.Padding of code.
func Pad(gap []byte) {
	for len(gap) > 0 {
		gap = gap[copy(gap, nops[min(len(gap), len(nops)-1)]):]
	}
}
