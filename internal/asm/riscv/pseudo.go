package riscv

// A pseudo is a shorter way to write an instruction. The parser and the printer read the same list.
type pseudo struct {
	name string
	op   Op
	args [3]Operand // each is fixed, or stands for a written operand
	use  pseudoUse
}

type pseudoUse uint8

const (
	printed pseudoUse = iota
	parsedOnly
)

// written is the kind of an operand of a pseudo that stands for the written operand with its value.
const written operandKind = 0xff

var pseudos = func() []pseudo {
	a, b, c := Operand{kind: written}, Operand{kind: written, value: 1}, Operand{kind: written, value: 2}
	zero, ra, all := Reg(Zero), Reg(RA), Fenced(Inputs|Outputs|Reads|Writes)
	type args = [3]Operand
	return []pseudo{
		{"nop", ADDI, args{zero, zero, Imm(0)}, printed},
		{"li", ADDI, args{a, zero, b}, printed},
		{"mv", ADDI, args{a, b, Imm(0)}, printed},
		{"not", XORI, args{a, b, Imm(-1)}, printed},
		{"neg", SUB, args{a, zero, b}, printed},
		{"seqz", SLTIU, args{a, b, Imm(1)}, printed},
		{"snez", SLTU, args{a, zero, b}, printed},
		{"sltz", SLT, args{a, b, zero}, printed},
		{"sgtz", SLT, args{a, zero, b}, printed},
		{"sgt", SLT, args{a, c, b}, parsedOnly},
		{"sgtu", SLTU, args{a, c, b}, parsedOnly},
		{"beqz", BEQ, args{a, zero, b}, printed},
		{"bnez", BNE, args{a, zero, b}, printed},
		{"bltz", BLT, args{a, zero, b}, printed},
		{"bgez", BGE, args{a, zero, b}, printed},
		{"blez", BGE, args{zero, a, b}, printed},
		{"bgtz", BLT, args{zero, a, b}, printed},
		{"bgt", BLT, args{b, a, c}, parsedOnly},
		{"ble", BGE, args{b, a, c}, parsedOnly},
		{"bgtu", BLTU, args{b, a, c}, parsedOnly},
		{"bleu", BGEU, args{b, a, c}, parsedOnly},
		{"j", JAL, args{zero, a}, printed},
		{"jal", JAL, args{ra, a}, printed},
		{"ret", JALR, args{zero, Mem(RA, 0)}, printed},
		{"jr", JALR, args{zero, a}, printed},
		{"jalr", JALR, args{ra, a}, printed},
		{"fence", FENCE, args{all, all}, printed},
		{"csrr", CSRRS, args{a, b, zero}, printed},
		{"csrw", CSRRW, args{zero, a, b}, printed},
		{"csrs", CSRRS, args{zero, a, b}, printed},
		{"csrc", CSRRC, args{zero, a, b}, printed},
		{"csrwi", CSRRWI, args{zero, a, b}, printed},
		{"csrsi", CSRRSI, args{zero, a, b}, printed},
		{"csrci", CSRRCI, args{zero, a, b}, printed},
		{"fmv.s", FSGNJS, args{a, b, b}, printed},
		{"fneg.s", FSGNJNS, args{a, b, b}, printed},
		{"fabs.s", FSGNJXS, args{a, b, b}, printed},
		{"fmv.d", FSGNJD, args{a, b, b}, printed},
		{"fneg.d", FSGNJND, args{a, b, b}, printed},
		{"fabs.d", FSGNJXD, args{a, b, b}, printed},
	}
}()

func (p *pseudo) operandCount() (count int) {
	for _, arg := range p.args {
		if arg.kind == written {
			count = max(count, int(arg.value)+1)
		}
	}
	return count
}

func (p *pseudo) expand(operands []Operand) Instruction {
	in := New(p.op, p.args[:]...)
	for i, arg := range p.args {
		if arg.kind == written {
			in.Operands[i] = operands[arg.value]
		}
	}
	return in
}

// abbreviate returns the operands with which the pseudo means an instruction, if there are any.
func (p *pseudo) abbreviate(in Instruction) ([]Operand, bool) {
	if p.use == parsedOnly || p.op != in.Op {
		return nil, false
	}
	operands := make([]Operand, p.operandCount())
	for i, arg := range p.args {
		if arg.kind == written {
			operands[arg.value] = in.Operands[i]
		}
	}
	return operands, p.expand(operands) == in
}
