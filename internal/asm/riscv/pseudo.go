package riscv

// A pseudo is a shorter way to write an instruction. The parser and the printer read the same list.
type pseudo struct {
	name      string
	op        Op
	args      [3]Operand // each is fixed, or stands for a written operand
	parseOnly bool
}

// written is the kind of an operand of a pseudo that stands for the written operand with its value.
const written operandKind = 0xff

var pseudos = func() []pseudo {
	a, b, c := Operand{kind: written}, Operand{kind: written, value: 1}, Operand{kind: written, value: 2}
	zero, ra, all := Reg(Zero), Reg(RA), Fenced(Inputs|Outputs|Reads|Writes)
	type args = [3]Operand
	return []pseudo{
		{"nop", ADDI, args{zero, zero, Imm(0)}, false},
		{"li", ADDI, args{a, zero, b}, false},
		{"mv", ADDI, args{a, b, Imm(0)}, false},
		{"not", XORI, args{a, b, Imm(-1)}, false},
		{"neg", SUB, args{a, zero, b}, false},
		{"seqz", SLTIU, args{a, b, Imm(1)}, false},
		{"snez", SLTU, args{a, zero, b}, false},
		{"sltz", SLT, args{a, b, zero}, false},
		{"sgtz", SLT, args{a, zero, b}, false},
		{"sgt", SLT, args{a, c, b}, true},
		{"sgtu", SLTU, args{a, c, b}, true},
		{"beqz", BEQ, args{a, zero, b}, false},
		{"bnez", BNE, args{a, zero, b}, false},
		{"bltz", BLT, args{a, zero, b}, false},
		{"bgez", BGE, args{a, zero, b}, false},
		{"blez", BGE, args{zero, a, b}, false},
		{"bgtz", BLT, args{zero, a, b}, false},
		{"bgt", BLT, args{b, a, c}, true},
		{"ble", BGE, args{b, a, c}, true},
		{"bgtu", BLTU, args{b, a, c}, true},
		{"bleu", BGEU, args{b, a, c}, true},
		{"j", JAL, args{zero, a}, false},
		{"jal", JAL, args{ra, a}, false},
		{"ret", JALR, args{zero, Mem(RA, 0)}, false},
		{"jr", JALR, args{zero, a}, false},
		{"jalr", JALR, args{ra, a}, false},
		{"fence", FENCE, args{all, all}, false},
		{"csrr", CSRRS, args{a, b, zero}, false},
		{"csrw", CSRRW, args{zero, a, b}, false},
		{"csrs", CSRRS, args{zero, a, b}, false},
		{"csrc", CSRRC, args{zero, a, b}, false},
		{"csrwi", CSRRWI, args{zero, a, b}, false},
		{"csrsi", CSRRSI, args{zero, a, b}, false},
		{"csrci", CSRRCI, args{zero, a, b}, false},
		{"fmv.s", FSGNJS, args{a, b, b}, false},
		{"fneg.s", FSGNJNS, args{a, b, b}, false},
		{"fabs.s", FSGNJXS, args{a, b, b}, false},
		{"fmv.d", FSGNJD, args{a, b, b}, false},
		{"fneg.d", FSGNJND, args{a, b, b}, false},
		{"fabs.d", FSGNJXD, args{a, b, b}, false},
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
	if p.parseOnly || p.op != in.Op {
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
