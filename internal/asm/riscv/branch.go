package riscv

// References to labels and symbols. A reference starts in its shortest form, and the buffer
// lengthens it along the chain until it reaches.

import (
	"debug/elf"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// A reference is what a fixup needs to build its instructions again, packed into its operand.
type reference struct {
	op                   Op // a branch, or JAL with its link in left
	left, right, scratch Register
}

func (r reference) pack() uint32 {
	return uint32(r.op) | uint32(r.left)<<8 | uint32(r.right)<<16 | uint32(r.scratch)<<24
}

func unpackReference(packed uint32) reference {
	return reference{Op(packed), Register(packed >> 8), Register(packed >> 16), Register(packed >> 24)}
}

func (r reference) inst(distance int32) Instruction {
	if r.op == JAL {
		return New(JAL, Reg(r.left), Imm(distance))
	}
	return New(r.op, Reg(r.left), Reg(r.right), Imm(distance))
}

// Negate returns the branch that is taken exactly when op, a branch, is not.
func (op Op) Negate() Op { return (op - BEQ) ^ 1 + BEQ }

// pairDistance is the reach of an AUIPC and a JALR.
var pairDistance = ranged(-1<<31+2048, 1<<31-2050, 2)

// direct returns the form of a reference that is a single instruction, or for 8 bytes that pair.
func direct(size int, reach *number, longer *asm.Form) *asm.Form {
	return &asm.Form{
		Name: "branch", Size: size, Min: int64(reach.Min), Max: int64(reach.Max), Multiple: 2, Longer: longer,
		Patch: func(code []byte, operand uint32, distance int64) {
			r, e := unpackReference(operand), Encoder{Compress: size == 2}
			if size < 8 {
				e.put(code, r.inst(int32(distance)))
				return
			}
			upper, lower := Split(int32(distance))
			code = e.put(code, New(AUIPC, Reg(r.scratch), Imm(upper)))
			e.put(code, New(JALR, Reg(r.left), Mem(r.scratch, lower)))
		},
	}
}

// around returns the form of a branch that skips a jump on the opposite condition.
func around(jump, longer *asm.Form) *asm.Form {
	form := *jump
	form.Size, form.Bias, form.Longer = 4+jump.Size, 4, longer
	form.Patch = func(code []byte, operand uint32, distance int64) {
		r := unpackReference(operand)
		r.op = r.op.Negate()
		code = Encoder{}.put(code, r.inst(int32(4+jump.Size)))
		jump.Patch(code, reference{op: JAL, scratch: r.scratch}.pack(), distance)
	}
	return &form
}

var (
	// Compiled code may become several instructions; assembly text gets the one that it names.
	exactBranch = direct(4, branchDistance, nil)
	exactJump   = direct(4, jumpDistance, nil)

	farJump     = direct(8, pairDistance, nil)
	anyJump     = direct(4, jumpDistance, farJump)
	shortJump   = direct(2, shortJumpDistance, anyJump)
	anyBranch   = direct(4, branchDistance, around(exactJump, around(farJump, nil)))
	shortBranch = direct(2, shortBranchDistance, anyBranch)
)

// Jump appends a jump to a label at any distance. Beyond 1 MiB it changes scratch.
func (e Encoder) Jump(b *asm.Buffer, target asm.Label, scratch Register) {
	form := anyJump
	if e.Compress {
		form = shortJump
	}
	b.Fixup(form, target, reference{op: JAL, scratch: scratch}.pack())
}

// Branch appends a conditional branch, BEQ to BGEU, to a label at any distance. Beyond 1 MiB it changes scratch.
func (e Encoder) Branch(b *asm.Buffer, op Op, left, right Register, target asm.Label, scratch Register) {
	form, r := anyBranch, reference{op, left, right, scratch}
	if e.Size(r.inst(0)) == 2 {
		form = shortBranch
	}
	b.Fixup(form, target, r.pack())
}

func emit(b *asm.Buffer, in Instruction) {
	_, code, _ := Encoder{}.match(&in)
	code.Emit(b)
}

// Call appends a call of a symbol.
func Call(b *asm.Buffer, symbol obj.SymbolIndex) { callThrough(b, RA, RA, symbol) }

// NearCall appends a call in one instruction. Beyond 1 MiB it needs a veneer from the linker, which changes T1.
func NearCall(b *asm.Buffer, symbol obj.SymbolIndex) {
	b.Relocate(0, uint32(elf.R_RISCV_JAL), symbol, 0)
	emit(b, New(JAL, Reg(RA), Imm(0)))
}

// TailCall appends a jump to a symbol, which changes T1.
func TailCall(b *asm.Buffer, symbol obj.SymbolIndex) { callThrough(b, Zero, T1, symbol) }

func callThrough(b *asm.Buffer, link, scratch Register, symbol obj.SymbolIndex) {
	b.Relocate(0, uint32(elf.R_RISCV_CALL), symbol, 0)
	emit(b, New(AUIPC, Reg(scratch), Imm(0)))
	emit(b, New(JALR, Reg(link), Mem(scratch, 0)))
}

// LoadAddress appends the pair that puts the address of a symbol, plus addend, in an integer register.
func LoadAddress(b *asm.Buffer, r Register, symbol obj.SymbolIndex, addend int64) {
	b.Relocate(0, uint32(elf.R_RISCV_HI20), symbol, addend)
	b.Relocate(4, uint32(elf.R_RISCV_LO12_I), symbol, addend)
	emit(b, New(LUI, Reg(r), Imm(0)))
	emit(b, New(ADDI, Reg(r), Reg(r), Imm(0)))
}

// Pad fills a gap in code with instructions that do nothing. Only compressed code leaves two bytes over.
func Pad(gap []byte) {
	for gap = gap[len(gap)%2:]; len(gap) > 0; {
		gap = Encoder{Compress: len(gap)%4 != 0}.put(gap, New(ADDI, Reg(Zero), Reg(Zero), Imm(0)))
	}
}
