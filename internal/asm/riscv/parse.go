package riscv

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/asm"
)

// Dialect returns the description of the standard syntax, for a processor with or without
// FeatureCompressed. Text is compressed only after `.compact`.
//
// In a file, `call`, `tail`, `j`, `jal` and `la` may name a symbol.
func Dialect(compressed bool) *asm.Dialect {
	alignment := 4
	if compressed {
		alignment = 2
	}
	return &asm.Dialect{
		NewParser: func() asm.Parser { return parser{} },
		Class:     elf.ELFCLASS32, InstructionAlignment: alignment, FunctionAlignment: 4,
		AddressRelocation: uint32(elf.R_RISCV_32), Padding: Pad,
	}
}

type parser struct{}

// Boundary never fails: no instruction depends on the next.
func (parser) Boundary() error { return nil }

// Instruction assembles one statement.
func (parser) Instruction(c *asm.Context, s asm.Statement) error {
	switch s.Mnemonic {
	case ".inst":
		return asm.EmitWords(c.Buffer, s.Operands)
	case "li", "la":
		return loadConstant(c, s)
	case "call", "tail":
		return callSymbol(c, s)
	}
	in, texts, err := spell(s)
	if err != nil {
		return err
	}
	position, relative := in.Op.target()
	target := texts[position]
	if relative {
		in.Operands[position], texts[position] = Imm(0), ""
	}
	code, err := complete(&in, texts)
	if err != nil {
		return err
	}
	if err := errors.Join(c.Require(in.Op.Feature()), c.Allow(in.traits())); err != nil {
		return err
	}
	if relative {
		return refer(c, &in, target)
	}
	if c.Compact && c.Platform.Has(FeatureCompressed) {
		_, code, _ = Encoder{Compress: true}.match(&in)
	}
	code.Emit(c.Buffer)
	return nil
}

// spell finds a statement's instruction. Its operands are either set already or returned as text.
func spell(s asm.Statement) (in Instruction, texts [5]string, err error) {
	known := false
	for i := range pseudos {
		p := &pseudos[i]
		known = known || p.name == s.Mnemonic
		if p.name == s.Mnemonic && p.operandCount() == len(s.Operands) {
			for position, arg := range p.args {
				if arg.kind == written {
					texts[position] = s.Operands[arg.value]
				}
			}
			return New(p.op, p.args[:]...), texts, nil
		}
	}
	name := s.Mnemonic
	for ordering, suffix := range orderingNames {
		if base, found := strings.CutSuffix(s.Mnemonic, suffix); found {
			name, in.Ordering = base, Ordering(ordering)
		}
	}
	index := slices.Index(mnemonics[:], name)
	if index <= 0 && known {
		return in, texts, fmt.Errorf("`%s` does not take %d operands", name, len(s.Operands))
	} else if index <= 0 {
		return in, texts, fmt.Errorf("unknown mnemonic `%s`", s.Mnemonic)
	}
	in.Op = Op(index)
	fields := in.Op.fullForm().fields
	count := len(fields)
	if count == len(s.Operands)+1 && fields[count-1].kind == rounding {
		count--
		in.Operands[count] = Rounded(Dynamic)
	}
	if count != len(s.Operands) {
		return in, texts, fmt.Errorf("`%s` does not take %d operands", name, len(s.Operands))
	}
	copy(texts[:], s.Operands)
	return in, texts, nil
}

func (op Op) fullForm() *form { return forms()[op][len(forms()[op])-1] }

// complete parses the operands that are still text, and encodes the instruction.
func complete(in *Instruction, texts [5]string) (Code, error) {
	for i, text := range texts {
		if text == "" {
			continue
		}
		kind := in.Op.fullForm().kinds[i]
		if in.Op == JALR && kind == memory && !strings.Contains(text, "(") {
			text = "(" + text + ")"
		}
		var err error
		if in.Operands[i], err = parseOperand(text, kind); err != nil {
			return 0, err
		}
	}
	f, code, result := Encoder{}.match(in)
	if f == nil {
		return 0, explain(in.Op, result)
	}
	return code, nil
}

func refer(c *asm.Context, in *Instruction, target string) error {
	if in.Op == JAL && asm.IsSymbol(target) {
		symbol, err := c.Symbol(target)
		if err == nil {
			c.Buffer.Relocate(0, uint32(elf.R_RISCV_JAL), symbol, 0)
			emit(c.Buffer, *in)
		}
		return err
	}
	label, err := c.Label(target)
	if err != nil {
		return err
	}
	form := exactBranch
	if in.Op == JAL {
		form = exactJump
	}
	c.Buffer.Fixup(form, label, reference{op: in.Op, left: in.Operands[0].reg, right: in.Operands[1].reg}.pack())
	return nil
}

// traits finds what an instruction does to the program counter and the stack pointer, and whom it is for.
func (in *Instruction) traits() (traits asm.Trait) {
	first, second := in.Operands[0], in.Operands[1]
	switch {
	case in.Op == MRET:
		return asm.Returns | asm.Privileged
	case in.Op == WFI:
		return asm.Privileged
	case (in.Op == JAL || in.Op == JALR) && first.reg != Zero:
		return asm.Calls
	case in.Op == JALR && second.reg == RA:
		return asm.Returns
	case in.Op == JALR:
		return asm.JumpsIndirectly
	case second.kind == controlRegister && second.value>>8&3 != 0:
		traits = asm.Privileged
	}
	if first == Reg(SP) && in.Op.fullForm().fields[0] == rd {
		traits |= asm.ChangesStack
	}
	return traits
}

// loadConstant assembles `li` and `la`.
func loadConstant(c *asm.Context, s asm.Statement) error {
	if len(s.Operands) != 2 {
		return fmt.Errorf("`%s` does not take %d operands", s.Mnemonic, len(s.Operands))
	}
	add := New(ADDI, Operand{}, Reg(Zero), Imm(0))
	if _, err := complete(&add, [5]string{s.Operands[0]}); err != nil {
		return err
	}
	if err := c.Allow(add.traits()); err != nil {
		return err
	}
	result := add.Operands[0]
	if s.Mnemonic == "la" {
		symbol, addend, err := c.Address(s.Operands[1])
		if err == nil {
			LoadAddress(c.Buffer, result.reg, symbol, addend)
		}
		return err
	}
	value, err := asm.ParseBits(s.Operands[1], 32)
	if err != nil {
		return err
	}
	upper, lower := Split(int32(value))
	if upper != 0 {
		emit(c.Buffer, New(LUI, result, Imm(upper)))
		add.Operands[1] = result
	}
	add.Operands[2] = Imm(lower)
	if upper == 0 || lower != 0 {
		emit(c.Buffer, add)
	}
	return nil
}

// callSymbol assembles `call` and `tail`.
func callSymbol(c *asm.Context, s asm.Statement) error {
	if err := c.Allow(asm.Calls); err != nil {
		return err
	}
	symbol, err := c.Symbol(s.Rest)
	if err == nil && s.Mnemonic == "call" {
		Call(c.Buffer, symbol)
	} else if err == nil {
		TailCall(c.Buffer, symbol)
	}
	return err
}
