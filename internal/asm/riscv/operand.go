package riscv

// The syntax of operands.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
)

var registersByName = sync.OnceValue(func() map[string]Register {
	byName := map[string]Register{"fp": S0}
	for r := range Register(regCount) {
		byName[r.String()] = r
		byName["xf"[r/F0:][:1]+strconv.Itoa(int(r%F0))] = r
	}
	return byName
})

// LookupRegister finds a register that inline assembly may name as an operand or a clobber: any
// but zero, sp, gp and tp, by its ABI name or its number.
func LookupRegister(name string) (Register, bool) {
	r, ok := registersByName()[name]
	return r, ok && (r == RA || r >= T0) && name != "fp"
}

func parseRegister(text string) (Register, error) {
	text = strings.TrimSpace(text)
	if r, ok := registersByName()[text]; ok {
		return r, nil
	}
	return 0, fmt.Errorf("`%s` is not a register", text)
}

func parseInteger(text string) (int32, error) {
	value, err := asm.ParseInteger(strings.TrimSpace(text))
	if err == nil && (value < math.MinInt32 || value > math.MaxInt32) {
		return 0, fmt.Errorf("%s is out of range", text)
	}
	return int32(value), err
}

func parseAddress(text string) (Operand, error) {
	before, inside, _ := strings.Cut(text, "(")
	inside, closed := strings.CutSuffix(inside, ")")
	if !closed {
		return Operand{}, fmt.Errorf("expected an address such as `0(a0)`, found `%s`", text)
	}
	base, err := parseRegister(inside)
	if err != nil || before == "" {
		return Mem(base, 0), err
	}
	offset, err := parseInteger(before)
	return Mem(base, offset), err
}

func parseAccesses(text string) (Operand, error) {
	var set Accesses
	rest := text
	for i := range len(accessLetters) {
		var found bool
		rest, found = strings.CutPrefix(rest, accessLetters[i:i+1])
		if found {
			set |= Inputs >> i
		}
	}
	if rest != "" {
		return Operand{}, fmt.Errorf("expected some of the letters `%s`, in that order, found `%s`", accessLetters, text)
	}
	return Fenced(set), nil
}

// parseOperand reads an operand of a known kind.
func parseOperand(text string, kind operandKind) (Operand, error) {
	text = strings.ToLower(text)
	switch kind {
	case register:
		r, err := parseRegister(text)
		return Reg(r), err
	case memory:
		return parseAddress(text)
	case accesses:
		return parseAccesses(text)
	case rounding:
		if mode := slices.Index(roundingNames[:], text); mode >= 0 {
			return Rounded(Rounding(mode)), nil
		}
		return Operand{}, fmt.Errorf("`%s` is not a rounding mode", text)
	case controlRegister:
		for _, known := range controlRegisters {
			if known.name == text {
				return CSR(known.number), nil
			}
		}
		if asm.IsSymbol(text) {
			return Operand{}, fmt.Errorf("`%s` is not a known CSR; write its number", text)
		}
	}
	value, err := parseInteger(text)
	return Operand{kind: kind, value: value}, err
}
