package amd64

import (
	"debug/elf"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// Dialect returns the description of amd64 assembly text: Intel syntax without prefixes.
//
// Where symbols are allowed, they are written `call name`, `[rip + name + 8]` and `offset name`.
func Dialect() *asm.Dialect {
	return &asm.Dialect{
		NewParser: func() asm.Parser { return parser{} },
		Class:     elf.ELFCLASS64, InstructionAlignment: 1, FunctionAlignment: 16,
		AddressRelocation: uint32(elf.R_X86_64_64), Padding: Pad,
	}
}

type parser struct{}

// A spelling is what a mnemonic can mean.
type spelling struct {
	ops       []Op
	condition Condition
}

var spellings = sync.OnceValue(func() map[string]spelling {
	table := map[string]spelling{}
	for op := invalidOp + 1; op < opCount; op++ {
		name := ops[op].name
		if ops[op].flags&conditional == 0 {
			table[name] = spelling{ops: append(table[name].ops, op)}
			continue
		}
		for condition, suffixes := range conditionNames {
			for _, suffix := range suffixes {
				table[name+suffix] = spelling{[]Op{op}, Condition(condition)}
			}
		}
	}
	table["sal"], table["pushf"], table["popf"] = table["shl"], table["pushfq"], table["popfq"]
	table["iret"] = table["iretq"]
	return table
})

func (parser) Boundary() error { return nil }

func (parser) Instruction(c *asm.Context, s asm.Statement) error {
	if s.Mnemonic == ".inst" {
		return asm.EmitWords(c.Buffer, s.Operands)
	}
	in, err := parseInstruction(c, s)
	if err != nil {
		return err
	}
	if err := c.Allow(in.traits()); err != nil {
		return err
	}
	if err := c.Require(in.Op.Feature()); err != nil {
		return err
	}
	return encode(c.Buffer, &in)
}

func (in *Instruction) traits() asm.Trait {
	info := &ops[in.Op]
	traits := info.traits
	if in.Op == JMP && in.Operands[0].kind != targetOperand {
		traits |= asm.JumpsIndirectly
	}
	if info.flags&keepsFirst == 0 && in.Operands[0] == Reg(RSP) || info.flags&writesSecond != 0 && in.Operands[1] == Reg(RSP) {
		traits |= asm.ChangesStack
	}
	return traits
}

func parseInstruction(c *asm.Context, s asm.Statement) (in Instruction, err error) {
	switch s.Mnemonic {
	case "lock":
		in.Prefix = Lock
	case "rep", "repe", "repz":
		in.Prefix = Rep
	}
	if in.Prefix != 0 {
		if s.Rest == "" {
			return in, errors.New("a prefix and its instruction must be one statement")
		}
		if s, err = asm.ParseStatement(s.Rest); err != nil {
			return in, err
		}
	}
	meaning, ok := spellings()[s.Mnemonic]
	if !ok {
		return in, fmt.Errorf("unknown mnemonic `%s`", s.Mnemonic)
	}
	in.Op, in.Condition = meaning.ops[0], meaning.condition
	if err := c.Allow(ops[in.Op].traits & (asm.Calls | asm.Returns)); err != nil {
		return in, err
	}
	if len(s.Operands) > len(in.Operands) {
		return in, errors.New("too many operands")
	}
	var widths [3]Size
	for i, text := range s.Operands {
		if in.Operands[i], widths[i], err = parseOperand(c, text); err != nil {
			return in, err
		}
	}
	if s.Mnemonic == "imul" && len(s.Operands) == 2 && in.Operands[1].kind == immediateOperand {
		in.Operands, widths = [3]Operand{in.Operands[0], in.Operands[0], in.Operands[1]}, [3]Size{widths[0], widths[0]}
	}
	return resolve(in, meaning.ops, widths)
}

// resolve finds the one Op and size at which the operands have the widths that were written.
func resolve(in Instruction, candidates []Op, widths [3]Size) (Instruction, error) {
	var found Instruction
	for _, in.Op = range candidates {
		for in.Size = Byte; in.Size <= Qword; in.Size <<= 1 {
			f, size := in.match()
			if f == nil || size != unsized && size != in.Size || !in.hasWidths(f, size, widths) {
				continue
			}
			if found.Op != invalidOp {
				return in, errors.New("the size of the memory operand is ambiguous; write `byte ptr`, `word ptr`, `dword ptr` or `qword ptr`")
			}
			found = in
			if size == unsized {
				break
			}
		}
	}
	if found.Op != invalidOp {
		return found, nil
	}
	for i, o := range in.Operands {
		if o.kind == immediateOperand && o.value != 0 {
			in.Operands[i] = Imm(0)
			if _, err := resolve(in, candidates, widths); err == nil {
				return in, errors.New("the immediate is out of range")
			}
		}
	}
	return in, errOperands
}

func (in *Instruction) hasWidths(f *form, size Size, widths [3]Size) bool {
	for i, written := range widths {
		isXMM := in.Operands[i].kind == registerOperand && in.Operands[i].register.IsFloat()
		if wanted := f.slots[i].widthAt(size); written != 0 && !isXMM && wanted != anyWidth && wanted != written {
			return false
		}
	}
	return true
}

// parseOperand returns an operand and its width, or 0 if the text gives none.
func parseOperand(c *asm.Context, text string) (Operand, Size, error) {
	if register, size, ok := parseRegister(strings.ToLower(text)); ok {
		return Reg(register), size, nil
	}
	if before, address, ok := strings.Cut(text, "["); ok {
		return parseMemory(c, before, address)
	}
	if words := strings.Fields(text); len(words) > 1 && strings.EqualFold(words[0], "offset") {
		o, err := parseAddress(c, strings.Join(words[1:], " "))
		if err == nil && (o.register != NoRegister || o.index != NoRegister || o.reference != symbolReference) {
			err = errors.New("`offset` takes a symbol and an optional addend")
		}
		return ImmSymbol(obj.SymbolIndex(o.referent), o.value), 0, err
	}
	switch {
	case asm.IsLabel(text):
		label, err := c.Label(text)
		return ToLabel(label), 0, err
	case asm.IsSymbol(text):
		symbol, err := c.Symbol(text)
		return ToSymbol(symbol), 0, err
	}
	value, err := asm.ParseBits(text, 64)
	return Imm(value), 0, err
}
