package asm

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Statement is an instruction or a directive, without its labels and comment.
type Statement struct {
	Mnemonic string   // in lower case
	Operands []string // as written, trimmed, split at the commas outside (), [] and {}
	Rest     string   // all that follows the mnemonic
}

// ParseStatement splits the text of one statement. An instruction set uses it on what follows a prefix.
func ParseStatement(text string) (Statement, error) {
	text = strings.TrimSpace(text)
	end := strings.IndexAny(text, " \t[{#")
	if end <= 0 {
		end = len(text)
	}
	s := Statement{Mnemonic: strings.ToLower(text[:end]), Rest: strings.TrimSpace(text[end:])}
	var err error
	s.Operands, err = SplitOperands(s.Rest)
	return s, err
}

// SplitOperands splits text at the commas outside (), [] and {}, and trims the parts.
func SplitOperands(text string) ([]string, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var operands []string
	var closers []byte
	start := 0
	for i := 0; i <= len(text); i++ {
		if i == len(text) || text[i] == ',' && len(closers) == 0 {
			operand := strings.TrimSpace(text[start:i])
			if operand == "" {
				return nil, fmt.Errorf("operand %d is missing", len(operands)+1)
			}
			operands, start = append(operands, operand), i+1
		} else if kind := strings.IndexByte("([{", text[i]); kind >= 0 {
			closers = append(closers, ")]}"[kind])
		} else if strings.IndexByte(")]}", text[i]) >= 0 {
			if len(closers) == 0 || closers[len(closers)-1] != text[i] {
				return nil, fmt.Errorf("unexpected `%c`", text[i])
			}
			closers = closers[:len(closers)-1]
		}
	}
	if len(closers) > 0 {
		return nil, fmt.Errorf("`%c` is missing", closers[len(closers)-1])
	}
	return operands, nil
}

// ParseInteger reads a decimal or `0x` integer with an optional `-`, which must fit an int64.
func ParseInteger(text string) (int64, error) {
	magnitude, negative, err := parseMagnitude(text)
	switch {
	case err != nil:
		return 0, err
	case negative && magnitude <= 1<<63:
		return int64(-magnitude), nil
	case !negative && magnitude <= math.MaxInt64:
		return int64(magnitude), nil
	}
	return 0, fmt.Errorf("%s is out of range", text)
}

// ParseBits reads an integer that fits the given number of bits, signed or unsigned, and returns
// those bits sign-extended.
func ParseBits(text string, bits int) (int64, error) {
	magnitude, negative, err := parseMagnitude(text)
	if err != nil {
		return 0, err
	}
	if negative && magnitude > 1<<(bits-1) || magnitude > math.MaxUint64>>(64-bits) {
		return 0, fmt.Errorf("%s does not fit %d bits", text, bits)
	}
	if negative {
		magnitude = -magnitude
	}
	return int64(magnitude) << (64 - bits) >> (64 - bits), nil
}

func parseMagnitude(text string) (magnitude uint64, negative bool, err error) {
	digits, negative := strings.CutPrefix(text, "-")
	base, allowed := 10, "0123456789"
	if len(digits) > 2 && strings.EqualFold(digits[:2], "0x") {
		digits, base, allowed = digits[2:], 16, "0123456789abcdefABCDEF"
	}
	if digits == "" || strings.Trim(digits, allowed) != "" {
		return 0, false, fmt.Errorf("`%s` is not an integer", text)
	}
	if magnitude, err = strconv.ParseUint(digits, base, 64); err != nil {
		return 0, false, fmt.Errorf("%s is out of range", text)
	}
	return magnitude, negative, nil
}

// IsLabel reports whether an operand has the shape of a reference to a label, such as `2b` or `2f`.
func IsLabel(operand string) bool {
	last := len(operand) - 1
	return last > 0 && (operand[last] == 'b' || operand[last] == 'f') && isNumber(operand[:last])
}

// IsSymbol reports whether an operand has the shape of a symbol's name. Names of registers do too.
func IsSymbol(operand string) bool {
	for i, c := range []byte(operand) {
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.' || c == '$'
		if !letter && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return operand != ""
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// EmitWords appends the operands of a `.inst` directive as little-endian words of 32 bits.
func EmitWords(b *Buffer, operands []string) error {
	if len(operands) == 0 {
		return errors.New("expected an integer")
	}
	for _, operand := range operands {
		word, err := ParseBits(operand, 32)
		if err != nil {
			return err
		}
		b.Emit32(uint32(word))
	}
	return nil
}
