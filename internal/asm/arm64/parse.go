package arm64

import (
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// Dialect returns the description of A64 assembly text.
//
// Where symbols are allowed, they are written `bl name`, `adrp x0, name+8` and `:lo12:name+8`.
func Dialect() *asm.Dialect {
	return &asm.Dialect{
		NewParser: func() asm.Parser { return parser{} },
		Class:     elf.ELFCLASS64, InstructionAlignment: 4, FunctionAlignment: 4,
		AddressRelocation: uint32(elf.R_AARCH64_ABS64), Padding: Pad,
	}
}

type parser struct{}

var spellings = sync.OnceValue(func() map[string]Op {
	table := map[string]Op{}
	for op := invalidOp + 1; op < opCount; op++ {
		table[ops()[op].name] = op
	}
	delete(table, ops()[BCC].name)
	return table
})

func (parser) Boundary() error { return nil }

func (parser) Instruction(c *asm.Context, s asm.Statement) error {
	if s.Mnemonic == ".inst" {
		return asm.EmitWords(c.Buffer, s.Operands)
	}
	op, known := spellings()[s.Mnemonic]
	if suffix, ok := strings.CutPrefix(s.Mnemonic, ops()[BCC].name); ok {
		_, known = parseCondition(suffix)
		op, s.Operands = BCC, append([]string{suffix}, s.Operands...)
	}
	if !known {
		return fmt.Errorf("unknown mnemonic `%s`", s.Mnemonic)
	}
	if err := c.Allow(ops()[op].traits); err != nil {
		return err
	}
	if err := c.Require(op.Feature()); err != nil {
		return err
	}
	in, err := parseOperands(c, op, s.Operands)
	if err != nil {
		return err
	}
	if in.Valid() && in.changesStack() {
		if err := c.Allow(asm.ChangesStack); err != nil {
			return err
		}
	}
	return encode(c.Buffer, &in, false)
}

func (in *Instruction) changesStack() bool {
	return ops()[in.Op].flags&keepsFirst == 0 && in.Operands[0].register == SP ||
		slices.ContainsFunc(in.Operands[:], func(o Operand) bool { return o.updatesBase() && o.base == SP })
}

func parseOperands(c *asm.Context, op Op, texts []string) (Instruction, error) {
	in, count := Instruction{Op: op}, 0
	for i, text := range texts {
		if count > 0 {
			if merged, err := in.Operands[count-1].continueWith(texts[i-1], text); err != nil {
				return in, err
			} else if merged {
				continue
			}
		}
		if count == len(in.Operands) {
			return in, errors.New("too many operands")
		}
		var err error
		if in.Operands[count], err = parseOperand(c, text, func(kind slotKind) bool {
			return slices.ContainsFunc(ops()[op].forms, func(f form) bool { return f.slots[count].kind == kind })
		}); err != nil {
			return in, err
		}
		count++
	}
	return in, nil
}

// continueWith takes what follows a comma into the operand, if it is a modifier or a post-index.
func (o *Operand) continueWith(previous, text string) (bool, error) {
	if o.kind == offsetOperand && strings.HasPrefix(previous, "[") && !strings.Contains(previous, ",") {
		var err error
		o.kind = postIndexOperand
		o.value, err = asm.ParseInteger(number(text))
		return true, err
	}
	s, _ := asm.ParseStatement(text)
	modifier := Modifier(max(slices.Index(modifierNames[:], s.Mnemonic), 0))
	if modifier == noModifier || o.modifier != noModifier || o.kind != registerOperand && o.kind != immediateOperand {
		return false, nil
	}
	o.modifier = modifier
	if s.Rest == "" && modifier >= ExtendUXTB {
		return true, nil
	}
	amount, err := asm.ParseInteger(number(s.Rest))
	if err == nil && (amount < 0 || amount > math.MaxUint8) {
		err = errRange
	}
	o.amount = uint8(amount)
	return true, err
}

func number(text string) string { return strings.TrimSpace(strings.TrimPrefix(text, "#")) }

// parseOperand reads an operand. What a word means depends on the slots that the instruction has for it.
func parseOperand(c *asm.Context, text string, wants func(slotKind) bool) (Operand, error) {
	lower := strings.ToLower(text)
	if r, view, ok := parseRegister(lower); ok {
		return Reg(r, view), nil
	}
	switch {
	case text[0] == '[':
		return parseMemory(c, text)
	case wants(conditionSlot) || wants(negatedConditionSlot):
		if condition, ok := parseCondition(lower); ok {
			return Cond(condition), nil
		}
		return Operand{}, fmt.Errorf("`%s` is not a condition", text)
	case wants(systemSlot):
		return parseSystemRegister(lower)
	case wants(barrierSlot) && asm.IsSymbol(text):
		if i := slices.Index(barrierNames[:], lower); i >= 0 {
			return Scope(Barrier(i)), nil
		}
		return Operand{}, fmt.Errorf("`%s` is not the scope of a barrier", text)
	case wants(floatZeroSlot) && !asm.IsSymbol(text):
		value, err := strconv.ParseFloat(number(text), 64)
		if err != nil {
			return Operand{}, fmt.Errorf("`%s` is not a number", text)
		}
		return Float(value), nil
	case asm.IsLabel(text):
		label, err := c.Label(text)
		return ToLabel(label), err
	case asm.IsSymbol(text[:1]):
		return parseSymbol(c, text)
	}
	if name, ok := strings.CutPrefix(number(text), ":lo12:"); ok {
		o, err := parseSymbol(c, name)
		return Low12(obj.SymbolIndex(o.referent), o.value), err
	}
	value, err := asm.ParseBits(number(text), 64)
	return Imm(value), err
}

func parseSymbol(c *asm.Context, text string) (Operand, error) {
	symbol, addend, err := c.Address(text)
	return ToSymbol(symbol, addend), err
}

var errAddress = errors.New("expected an address such as [x0], [x0, #8], [x0, #8]! or [x0, x1, lsl #3]")

func parseMemory(c *asm.Context, text string) (Operand, error) {
	text, updates := strings.CutSuffix(text, "!")
	inside, closed := strings.CutSuffix(strings.TrimSpace(text[1:]), "]")
	parts, err := asm.SplitOperands(inside)
	if !closed || err != nil || len(parts) == 0 || len(parts) > 3 || strings.Contains(inside, "[") {
		return Operand{}, errAddress
	}
	base, view, _ := parseRegister(strings.ToLower(parts[0]))
	o := Imm(0)
	if len(parts) > 1 {
		if o, err = parseOperand(c, parts[1], func(slotKind) bool { return false }); err != nil {
			return o, err
		}
	}
	if len(parts) > 2 {
		if merged, err := o.continueWith(parts[1], parts[2]); err != nil || !merged || o.kind != registerOperand {
			return o, errAddress
		}
	}
	o.base = base
	switch {
	case view != X:
		return o, errAddress
	case o.kind == registerOperand && !updates:
		o.kind = indexedOperand
	case o.kind == immediateOperand && !updates:
		o.kind = offsetOperand
	case o.kind == immediateOperand && len(parts) > 1:
		o.kind = preIndexOperand
	default:
		return o, errAddress
	}
	return o, nil
}

func parseCondition(name string) (Condition, bool) {
	switch name {
	case "cs":
		return HS, true
	case "cc":
		return LO, true
	}
	i := slices.Index(conditionNames[:], name)
	return Condition(i), i >= 0
}

func parseSystemRegister(name string) (Operand, error) {
	for _, known := range &systemRegisters {
		if known.name == name {
			return Sys(known.SystemRegister), nil
		}
	}
	var op0, op1, n, m, op2 uint16
	_, err := fmt.Sscanf(name, genericSystemRegister, &op0, &op1, &n, &m, &op2)
	if r := SystemRegister(op0<<14 | op1<<11 | n<<7 | m<<3 | op2); err == nil && r.genericName() == name {
		return Sys(r), nil
	}
	return Operand{}, fmt.Errorf("unknown system register `%s`", name)
}
