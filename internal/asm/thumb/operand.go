package thumb

// The syntax of operands.

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
)

var registersByName = sync.OnceValue(func() map[string]Register {
	byName := map[string]Register{"sb": R9, "sl": R10, "fp": R11, "ip": R12, "r13": SP, "r14": LR, "r15": PC}
	for r := range Register(regCount) {
		byName[r.String()] = r
	}
	return byName
})

// LookupRegister finds a register that inline assembly may name as an operand or a clobber:
// r0 to r12, lr, s0 to s31 and d0 to d15.
func LookupRegister(name string) (Register, bool) {
	r, ok := registersByName()[name]
	return r, ok && r != SP && r != PC && r.String() == name
}

func parseRegister(text string) (Register, error) {
	text = strings.TrimSpace(text)
	if r, ok := registersByName()[text]; ok {
		return r, nil
	}
	return 0, fmt.Errorf("`%s` is not a register", text)
}

func parseImmediate(text string) (int32, error) {
	digits, found := strings.CutPrefix(text, "#")
	if !found {
		return 0, fmt.Errorf("expected an immediate such as `#1`, found `%s`", text)
	}
	value, err := asm.ParseBits(strings.TrimSpace(digits), 32)
	return int32(value), err
}

// parseOffset reads the offset of an address, where 0xffffffff is not a way to write -1.
func parseOffset(text string) (int32, error) {
	value, err := parseImmediate(text)
	if err == nil && value < 0 && !strings.Contains(text, "-") {
		return 0, fmt.Errorf("the offset %s is out of range", text)
	}
	return value, err
}

func parseFloat(text string) (Operand, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(text[1:]), 64)
	if err != nil || float64(float32(value)) != value {
		return Operand{}, fmt.Errorf("`%s` is not a floating-point immediate", text)
	}
	return Float(float32(value)), nil
}

// cutShift splits text such as `lsl #2`.
func cutShift(text string) (shift Shift, amount string, ok bool) {
	if len(text) < 4 || !strings.Contains(" \t#", text[3:4]) {
		return 0, "", false
	}
	index := slices.Index(shiftNames[:], text[:3])
	return Shift(index), strings.TrimSpace(text[3:]), index >= 0
}

func parseAddress(text string) (Operand, error) {
	inside, after, _ := strings.Cut(text[1:], "]")
	parts, err := asm.SplitOperands(inside)
	after = strings.TrimSpace(after)
	if err != nil || len(parts) == 0 || len(parts) > 3 || after != "" && (after != "!" || len(parts) != 2) {
		return Operand{}, fmt.Errorf("`%s` is not an address", text)
	}
	base, err := parseRegister(parts[0])
	if err != nil || len(parts) == 1 {
		return Mem(base, 0), err
	}
	if len(parts) == 2 && (parts[1][0] == '#' || after == "!") {
		offset, err := parseOffset(parts[1])
		if after == "!" {
			return MemPre(base, offset), err
		}
		return Mem(base, offset), err
	}
	index, err := parseRegister(parts[1])
	if err != nil || len(parts) == 2 {
		return MemIndexed(base, index, 0), err
	}
	shift, amount, ok := cutShift(parts[2])
	if !ok || shift != ShiftLeft {
		return Operand{}, errors.New("an index can only be shifted by `lsl`")
	}
	scale, err := parseImmediate(amount)
	return MemIndexed(base, index, scale), err
}

func parseList(text string) (Operand, error) {
	inside, closed := strings.CutSuffix(text[1:], "}")
	if !closed {
		return Operand{}, fmt.Errorf("`%s` is not a list of registers", text)
	}
	var set regSet
	for item := range strings.SplitSeq(inside, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, err := parseRegister(from)
		if err != nil {
			return Operand{}, err
		}
		last, err := parseRegister(to)
		if err != nil {
			return Operand{}, err
		}
		if last < first || last.bank() != first.bank() {
			return Operand{}, fmt.Errorf("`%s` is not a range of registers", strings.TrimSpace(item))
		}
		set |= 2<<last - 1<<first
	}
	if set&^coreRegs == 0 {
		return List(uint16(set)), nil
	}
	first := set.First()
	count := (^(set >> first)).First()
	if set>>first>>count != 0 || first < S0 || first.bank() != (first+count-1).bank() {
		return Operand{}, errors.New("a list of floating-point registers must be consecutive")
	}
	return FloatList(first, int(count)), nil
}

func parseOperand(text string, op Op) (Operand, error) {
	switch {
	case text[0] == '[':
		return parseAddress(text)
	case text[0] == '{':
		return parseList(text)
	case text[0] == '#' && op == VMOV:
		return parseFloat(text)
	case text == "#0.0" && (op == VCMP || op == VCMPE):
		return Imm(0), nil
	case text[0] == '#':
		value, err := parseImmediate(text)
		return Imm(value), err
	case text[0] == '-' || text[0] >= '0' && text[0] <= '9':
		return Operand{}, fmt.Errorf("`%s` is not a valid operand; an immediate starts with `#`", text)
	}
	for name := range nameCount {
		if names[name].text == text {
			return Named(name), nil
		}
	}
	text, updated := strings.CutSuffix(text, "!")
	r, err := parseRegister(text)
	if updated {
		return Updated(r), err
	}
	return Reg(r), err
}

// parseOperands reads operands, joining a shift to its register and a post-index to its address.
func parseOperands(texts []string, op Op) ([]Operand, error) {
	var args []Operand
	for i, text := range texts {
		text = strings.ToLower(text)
		var last Operand
		if i > 0 {
			last = args[len(args)-1]
		}
		if shift, amount, ok := cutShift(text); ok && last == Reg(last.reg) {
			value, err := parseImmediate(amount)
			if err != nil {
				return nil, err
			}
			args[len(args)-1] = Shifted(last.reg, shift, value)
			continue
		}
		if last.kind == memory && strings.HasSuffix(texts[i-1], "]") && !strings.Contains(texts[i-1], ",") {
			offset, err := parseOffset(text)
			if err != nil {
				return nil, err
			}
			args[len(args)-1] = MemPost(last.reg, offset)
			continue
		}
		arg, err := parseOperand(text, op)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
	}
	return args, nil
}
