package thumb

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/asm"
)

// Dialect returns the description of Arm's unified syntax.
//
// In a file, `b` and `bl` may name a symbol, and `movw` and `movt` may take `#:lower16:NAME` and `#:upper16:NAME`.
func Dialect() *asm.Dialect {
	return &asm.Dialect{
		NewParser: func() asm.Parser { return new(parser) },
		Class:     elf.ELFCLASS32, InstructionAlignment: 2, FunctionAlignment: 2, FunctionTag: 1,
		AddressRelocation: uint32(elf.R_ARM_ABS32), Padding: Pad,
	}
}

type parser struct{ block blockState }

// Boundary fails inside an IT block.
func (p *parser) Boundary() error {
	if p.block != 0 {
		return errors.New("the IT block lacks an instruction")
	}
	return nil
}

// Instruction assembles one statement.
func (p *parser) Instruction(c *asm.Context, s asm.Statement) error {
	if strings.HasPrefix(s.Mnemonic, ".") {
		return p.rawInstructions(c, s)
	}
	if in, isBlock, err := parseBlock(s); err != nil {
		return err
	} else if isBlock && p.block != 0 {
		return errors.New("`it` is not allowed in an IT block")
	} else if isBlock {
		_, code, _ := match(&in)
		code.Emit(c.Buffer)
		p.block = p.block.after(&in)
		return nil
	}
	m, err := parseMnemonic(s.Mnemonic)
	if err != nil {
		return err
	}
	m.inst.branchInBlock = p.block != 0 && m.ops[0] == B
	if err := p.checkCondition(&m); err != nil {
		return err
	}
	target, args, err := parseWithTarget(&m, s.Operands)
	if err != nil {
		return err
	}
	in, f, code, err := m.resolve(args)
	if err != nil {
		return err
	}
	if err := p.permit(c, &in, f); err != nil {
		return err
	}
	p.block = p.block.next()
	if target != "" {
		return refer(c, &in, target)
	}
	code.Emit(c.Buffer)
	return nil
}

func (p *parser) checkCondition(m *mnemonic) error {
	switch cond := p.block.cond(); {
	case cond == Always && m.inst.Condition != Always && m.ops[0] != B:
		return errors.New("a conditional instruction needs an `it` before it")
	case cond != Always && m.inst.Condition != cond && m.ops[0] != BKPT:
		return fmt.Errorf("the IT block needs the condition `%s` here", cond)
	}
	return nil
}

// parseWithTarget reads operands. If the last is a label or a symbol, it stands in as a zero.
func parseWithTarget(m *mnemonic, texts []string) (target string, args []Operand, err error) {
	op, placeholder := m.ops[0], Imm(0)
	if len(texts) > 0 {
		last := texts[len(texts)-1]
		_, relative := (&Instruction{Op: op}).target()
		switch {
		case relative, (op == MOVW || op == MOVT) && strings.Contains(last, ":"):
			target = last
		case asm.IsLabel(last) && slices.Contains([]Op{LDR, LDRB, LDRH, LDRSB, LDRSH, VLDR}, op):
			target, placeholder = last, Mem(PC, 0)
		}
	}
	if target == "" {
		args, err = parseOperands(texts, op)
		return "", args, err
	}
	args, err = parseOperands(texts[:len(texts)-1], op)
	return target, append(args, placeholder), err
}

func refer(c *asm.Context, in *Instruction, target string) error {
	if in.Op == MOVW || in.Op == MOVT || (in.Op == B || in.Op == BL) && asm.IsSymbol(target) {
		return referToSymbol(c, in, target)
	}
	label, err := c.Label(target)
	if err != nil {
		return err
	}
	var form *asm.Form
	switch {
	case in.Op == BL:
		form = jumpForms[Wide]
	case in.Op == B && in.Condition != Always && !in.branchInBlock:
		form = branchForms[in.Width]
	case in.Op == B:
		form = jumpForms[in.Width]
	case in.Op == CBZ || in.Op == CBNZ:
		form = zeroTest
	default:
		form = literalFormFor(in.Op, in.Operands[0].reg, in.Width)
	}
	c.Buffer.Fixup(form, label, reference{in.Op, in.Condition, in.Operands[0].reg, in.branchInBlock}.pack())
	return nil
}

func referToSymbol(c *asm.Context, in *Instruction, target string) error {
	relocation, prefix := relocationLow, ":lower16:"
	if in.Op == MOVT {
		relocation, prefix = relocationHigh, ":upper16:"
	}
	if in.Op == MOVW || in.Op == MOVT {
		var found bool
		target, found = strings.CutPrefix(strings.TrimPrefix(target, "#"), prefix)
		if !found {
			return fmt.Errorf("expected `#%sNAME`", prefix)
		}
	}
	symbol, err := c.Symbol(target)
	switch {
	case err != nil:
		return err
	case in.Op == BL:
		Call(c.Buffer, symbol)
	case in.Op == B && (in.Width == Narrow || in.Condition != Always && !in.branchInBlock):
		return errors.New("a branch to a symbol must be wide, and needs an `it` for a condition")
	case in.Op == B:
		Jump(c.Buffer, symbol)
	default:
		_, code, _ := match(in)
		c.Buffer.Relocate(0, relocation, symbol, 0)
		code.Emit(c.Buffer)
	}
	return nil
}

func (p *parser) permit(c *asm.Context, in *Instruction, f *form) error {
	traits := in.traits()
	if f.marks&privileged != 0 {
		traits |= asm.Privileged
	}
	if branches := in.Op == B || traits&(asm.Returns|asm.Calls|asm.JumpsIndirectly) != 0; branches && !p.block.last() {
		return errors.New("a branch must be the last instruction of its IT block")
	}
	if f.marks&notMProfile != 0 && c.Platform.Has(FeatureMProfile) {
		return errors.New("the selected processor lacks this instruction")
	}
	if err := c.Require(f.feature); err != nil {
		return err
	}
	return c.Allow(traits)
}

// traits finds what an instruction does to the program counter and the stack pointer.
func (in *Instruction) traits() (traits asm.Trait) {
	first, second := in.Operands[0], in.Operands[1]
	for _, arg := range in.Operands {
		if arg.reg == SP && (arg.kind == updatedRegister || arg.kind == preIndexed || arg.kind == postIndexed) {
			traits |= asm.ChangesStack
		}
	}
	jump := asm.JumpsIndirectly
	switch in.Op {
	case BL, BLX:
		return asm.Calls
	case BX:
		if first.reg == LR {
			return asm.Returns
		}
		return jump
	case TBB, TBH:
		return jump
	case PUSH, POP, VPUSH, VPOP:
		if in.Op == POP && first.value>>PC&1 != 0 {
			return asm.Returns
		}
		return asm.ChangesStack
	case LDM, LDMDB:
		if first.reg == SP {
			jump = asm.Returns
		}
		if second.value>>PC&1 != 0 {
			traits |= jump
		}
	case MSR:
		if first == Named(MSP) {
			return asm.ChangesStack
		}
	case MOV, ADD, ADDW, SUB, SUBW, LDR: // no other result may be one of these two registers
		if in.Op == MOV && second.reg == LR || in.Op == LDR && second.reg == SP {
			jump = asm.Returns
		}
		switch first.reg {
		case SP:
			traits |= asm.ChangesStack
		case PC:
			traits |= jump
		}
	}
	return traits
}

// rawInstructions assembles `.inst` and its variants.
func (p *parser) rawInstructions(c *asm.Context, s asm.Statement) error {
	width := Width(slices.Index(widthNames[:], strings.TrimPrefix(s.Mnemonic, ".inst")))
	if width > Wide {
		return fmt.Errorf("the directive `%s` is not allowed", s.Mnemonic)
	}
	if len(s.Operands) == 0 {
		return errors.New("expected an integer")
	}
	for _, operand := range s.Operands {
		value, err := asm.ParseBits(operand, 32)
		if err != nil {
			return err
		}
		code := Code(value)
		switch wide := code.Size() == 4; {
		case width == Narrow && (wide || startsWide(uint32(code))):
			return fmt.Errorf("%s is not a 16-bit instruction", operand)
		case (width == Wide || wide || startsWide(uint32(code))) && !startsWide(uint32(code>>16)):
			return fmt.Errorf("%s is not a 32-bit instruction", operand)
		}
		code.Emit(c.Buffer)
		p.block = p.block.next()
	}
	return nil
}
