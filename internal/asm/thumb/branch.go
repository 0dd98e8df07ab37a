package thumb

// References to labels and symbols. A reference starts in its shortest form, and the buffer
// lengthens it along the chain until it reaches.

import (
	"debug/elf"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// The relocations of Thumb code. Package elf knows the first by an older name.
const (
	relocationCall = uint32(elf.R_ARM_THM_PC22)
	relocationJump = uint32(elf.R_ARM_THM_JUMP24)
	relocationLow  = uint32(elf.R_ARM_THM_MOVW_ABS_NC)
	relocationHigh = uint32(elf.R_ARM_THM_MOVT_ABS)
)

// pcBias is how far the program counter reads ahead of an instruction.
const pcBias = 4

// A reference is what a fixup needs to build its instruction again, packed into its operand.
type reference struct {
	op      Op
	cond    Condition
	reg     Register
	inBlock bool
}

func (r reference) pack() uint32 {
	packed := uint32(r.op) | uint32(r.cond)<<8 | uint32(r.reg)<<16
	if r.inBlock {
		packed |= 1 << 24
	}
	return packed
}

func unpackReference(packed uint32) reference {
	return reference{Op(packed), Condition(packed >> 8), Register(packed >> 16), packed>>24 != 0}
}

func (r reference) inst(width Width, distance int64) Instruction {
	in := Instruction{Op: r.op, Condition: r.cond, Width: width, branchInBlock: r.inBlock}
	if position, ok := in.target(); ok {
		in.Operands[0] = Reg(r.reg)
		in.Operands[position] = Imm(int32(distance))
	} else {
		in.Operands[0], in.Operands[1] = Reg(r.reg), Mem(PC, int32(distance))
	}
	return in
}

// put writes an instruction that is known to have an encoding, and returns the rest of code.
func put(code []byte, in Instruction) []byte {
	_, encoded, _ := match(&in)
	return encoded.put(code)
}

// A lead writes the two bytes that come before the last branch of a pair, and returns that branch.
type lead func(code []byte, r reference) reference

// skipUnless jumps over a wide branch on the opposite condition.
func skipUnless(code []byte, r reference) reference {
	switch r.op {
	case CBZ:
		r.op = CBNZ
	case CBNZ:
		r.op = CBZ
	default:
		r.cond = r.cond.Negate()
	}
	put(code, r.inst(Narrow, 2))
	return reference{op: B}
}

func compareWithZero(code []byte, r reference) reference {
	put(code, New(CMP, Reg(r.reg), Imm(0)))
	if r.op == CBZ {
		return reference{op: B, cond: EQ}
	}
	return reference{op: B, cond: NE}
}

func fixupForm(name string, width Width, reach *number, before lead, longer *asm.Form) *asm.Form {
	form := &asm.Form{
		Name: name, Size: 2 * int(width), Bias: pcBias, Longer: longer,
		Min: int64(reach.Min), Max: int64(reach.Max), Multiple: int(reach.Step),
	}
	if before != nil {
		form.Size, form.Bias = form.Size+2, form.Bias+2
	}
	form.Patch = func(code []byte, operand uint32, distance int64) {
		r := unpackReference(operand)
		if before != nil {
			r, code = before(code, r), code[2:]
		}
		put(code, r.inst(width, distance))
	}
	return form
}

func literalForm(width Width, reach *number, longer *asm.Form) *asm.Form {
	form := fixupForm("literal", width, reach, nil, longer)
	form.OriginAlignment = 4
	return form
}

// A choice holds the forms of one instruction, by Width.
type choice [3]*asm.Form

func newChoice(narrow, wide *number, build func(Width, *number, *asm.Form) *asm.Form) choice {
	long := build(Wide, wide, nil)
	return choice{Shortest: build(Narrow, narrow, long), Narrow: build(Narrow, narrow, nil), Wide: long}
}

func branchForm(width Width, reach *number, longer *asm.Form) *asm.Form {
	return fixupForm("branch", width, reach, nil, longer)
}

var (
	jumpForms    = newChoice(branchNarrow, branchWide, branchForm)
	branchForms  = newChoice(branchNarrowIf, branchWideIf, branchForm)
	literalForms = newChoice(words8, ranged(-4095, 4095, 0), literalForm)
	floatLiteral = literalForm(Wide, signedWords8, nil)
	zeroTest     = branchForm(Narrow, branchOnZero, nil)

	// Compiled code may become two instructions; assembly text gets the one that it names.
	farBranch   = fixupForm("branch", Wide, branchWide, skipUnless, nil)
	anyBranch   = branchForm(Narrow, branchNarrowIf, branchForm(Wide, branchWideIf, farBranch))
	anyZeroTest = branchForm(Narrow, branchOnZero,
		fixupForm("branch", Narrow, branchNarrowIf, compareWithZero,
			fixupForm("branch", Wide, branchWideIf, compareWithZero, farBranch)))
)

// Branch appends a branch, outside an IT block, to a label within 16 MiB.
func Branch(b *asm.Buffer, cond Condition, target asm.Label) {
	form := anyBranch
	if cond == Always {
		form = jumpForms[Shortest]
	}
	b.Fixup(form, target, reference{op: B, cond: cond}.pack())
}

// BranchOnZero appends a branch that is taken if a low register is zero (for EQ) or is not (for NE).
// It may change the flags.
func BranchOnZero(b *asm.Buffer, cond Condition, r Register, target asm.Label) {
	op := CBNZ
	if cond == EQ {
		op = CBZ
	}
	b.Fixup(anyZeroTest, target, reference{op: op, reg: r}.pack())
}

// LoadLiteral appends a load of a register, core or floating-point, from a label that is aligned
// to four bytes and lies within 1020 of the load.
func LoadLiteral(b *asm.Buffer, r Register, literal asm.Label) {
	op := LDR
	if r >= S0 {
		op = VLDR
	}
	b.Fixup(literalFormFor(op, r, Shortest), literal, reference{op: op, reg: r}.pack())
}

func literalFormFor(op Op, r Register, width Width) *asm.Form {
	switch {
	case op == VLDR:
		return floatLiteral
	case op != LDR && op != ADR || !r.Low():
		return literalForms[Wide]
	}
	return literalForms[width]
}

// Call appends a call of a symbol.
func Call(b *asm.Buffer, symbol obj.SymbolIndex) {
	b.Relocate(0, relocationCall, symbol, -pcBias)
	Code(0xf7fffffe).Emit(b)
}

// Jump appends a branch to a symbol.
func Jump(b *asm.Buffer, symbol obj.SymbolIndex) {
	b.Relocate(0, relocationJump, symbol, -pcBias)
	Code(0xf7ffbffe).Emit(b)
}

// LoadAddress appends the pair that puts the address of a symbol, plus addend, in a general register.
func LoadAddress(b *asm.Buffer, r Register, symbol obj.SymbolIndex, addend int16) {
	b.Relocate(0, relocationLow, symbol, int64(addend))
	b.Relocate(4, relocationHigh, symbol, int64(addend))
	(0xf2400000 | Code(r)<<8).Emit(b)
	(0xf2c00000 | Code(r)<<8).Emit(b)
}

// Pad fills a gap in code with instructions that do nothing.
func Pad(gap []byte) {
	for gap = gap[len(gap)%2:]; len(gap) > 0; {
		gap = put(gap, New(NOP))
	}
}
