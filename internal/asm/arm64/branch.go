package arm64

import (
	"debug/elf"
	"encoding/binary"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/reloc"
)

// A reach is a field that holds a distance. The operand of its fixups is the rest of the instruction.
type reach struct {
	relocation elf.R_AARCH64
	exact      asm.Form // one instruction, as assembly text asks for
	relaxed    asm.Form // with a longer form, if there is one
}

var (
	reachJump        = newReach("branch", elf.R_AARCH64_JUMP26, nil)
	reachCall        = newReach("call", elf.R_AARCH64_CALL26, nil)
	reachConditional = newReach("conditional branch", elf.R_AARCH64_CONDBR19, &farBranch)
	reachTest        = newReach("test and branch", elf.R_AARCH64_TSTBR14, &farBranch)
	reachLiteral     = newReach("load", elf.R_AARCH64_LD_PREL_LO19, nil)
	reachADR         = newReach("adr", elf.R_AARCH64_ADR_PREL_LO21, nil)
	reachPage        = reach{relocation: elf.R_AARCH64_ADR_PREL_PG_HI21} // only the linker knows a label's page

	// farBranch skips an unconditional branch if the condition does not hold.
	farBranch = asm.Form{
		Name: "conditional branch", Size: 8, Bias: 4, Min: reachJump.exact.Min, Max: reachJump.exact.Max, Multiple: 4,
		Patch: func(code []byte, word uint32, distance int64) {
			const conditional, always, jump, skip = 0x54, 0x54000000 | uint32(AL), 0x14000000, 2 << 5
			switch {
			case word == always:
				word = nop
			case word>>24 == conditional:
				word = word ^ 1 | skip
			default:
				word = word ^ 1<<24 | skip
			}
			binary.LittleEndian.PutUint32(code, word)
			reachJump.exact.Patch(code[4:], jump, distance)
		},
	}
)

// newReach takes the range and the bits of a field from the linker's description of it.
func newReach(name string, relocation elf.R_AARCH64, longer *asm.Form) reach {
	field := reloc.ForMachine(elf.EM_AARCH64).Kind(uint32(relocation)).Field
	r := reach{relocation: relocation, exact: asm.Form{
		Name: name, Size: 4, Min: field.Min, Max: field.Max, Multiple: int(field.Multiple),
		Patch: func(code []byte, word uint32, distance int64) {
			binary.LittleEndian.PutUint32(code, word)
			_ = field.Put(code, distance) // the buffer has checked the same range
		},
	}}
	r.relaxed = r.exact
	r.relaxed.Longer = longer
	return r
}

const nop = 0xD503201F

// Pad fills a gap with no-operations, after any odd bytes. It is the asm.Padding of code.
func Pad(gap []byte) {
	for at := len(gap) % 4; at < len(gap); at += 4 {
		binary.LittleEndian.PutUint32(gap[at:], nop)
	}
}
