package amd64

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/asm"
)

// parseMemory reads a memory operand, given the text on either side of its `[`.
func parseMemory(c *asm.Context, before, after string) (Operand, Size, error) {
	address, closed := strings.CutSuffix(after, "]")
	if !closed {
		return Operand{}, 0, errAddress
	}
	o, err := parseAddress(c, address)
	if err != nil {
		return o, 0, err
	}
	var width Size
	words := strings.Fields(strings.ToLower(before))
	if len(words) >= 2 && words[1] == "ptr" {
		if i := slices.Index(sizeNames[:], words[0]); i > 0 {
			width, words = Size(i), words[2:]
		}
	}
	switch strings.Join(words, "") {
	case "":
	case "fs:":
		o.segment = FS
	case "gs:":
		o.segment = GS
	default:
		return o, 0, fmt.Errorf("expected a size such as `qword ptr`, found `%s`", strings.TrimSpace(before))
	}
	return o, width, nil
}

// parseAddress reads a sum of registers, a scaled register, integers, and a symbol or a label.
func parseAddress(c *asm.Context, text string) (Operand, error) {
	a := addressParser{context: c, operand: Mem(NoRegister, 0)}
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "-") {
		text = "+" + text
	}
	for text != "" {
		negative := text[0] == '-'
		text = strings.TrimSpace(text[1:])
		end := len(text)
		if end > 0 { // the term may have a sign of its own
			if i := strings.IndexAny(text[1:], "+-"); i >= 0 {
				end = i + 1
			}
		}
		if err := a.term(strings.TrimSpace(text[:end]), negative); err != nil {
			return a.operand, err
		}
		text = text[end:]
	}
	o := a.operand
	if o.index == RSP && o.scale == 1 {
		o.register, o.index = o.index, o.register
	}
	if o.value < math.MinInt32 || o.value > math.MaxInt32 {
		return o, errDisplacement
	}
	o.narrow = a.width == Dword
	return o, nil
}

var errDisplacement = errors.New("the displacement is out of range")

type addressParser struct {
	context *asm.Context
	operand Operand
	width   Size // of the registers so far
}

func (a *addressParser) term(text string, negative bool) error {
	o := &a.operand
	left, right, scaled := strings.Cut(strings.ToLower(text), "*")
	_, _, isRegister := parseRegister(left)
	switch {
	case text == "":
		return errAddress
	case !scaled && !isRegister && !asm.IsLabel(text) && !asm.IsSymbol(text):
		value, err := asm.ParseInteger(text)
		if err == nil && (value < -math.MaxUint32 || value > math.MaxUint32) {
			err = errDisplacement
		}
		if negative {
			value = -value
		}
		o.value += value
		return err
	case negative:
		return errAddress
	case scaled:
		left, right = strings.TrimSpace(left), strings.TrimSpace(right)
		if !asm.IsSymbol(left) {
			left, right = right, left
		}
		scale, err := asm.ParseInteger(right)
		if err != nil || scale != 1 && scale != 2 && scale != 4 && scale != 8 {
			return errors.New("the scale must be 1, 2, 4 or 8")
		}
		o.scale = uint8(scale)
		return a.register(&o.index, left)
	case isRegister && o.register == NoRegister:
		return a.register(&o.register, left)
	case isRegister:
		return a.register(&o.index, left)
	case o.reference != noReference:
		return errAddress
	case asm.IsLabel(text):
		label, err := a.context.Label(text)
		o.reference, o.referent = labelReference, int32(label)
		return err
	}
	symbol, err := a.context.Symbol(text)
	*o = o.PlusSymbol(symbol)
	return err
}

func (a *addressParser) register(field *Register, name string) error {
	register, width, _ := parseRegister(name)
	if *field != NoRegister || width&dq == 0 || a.width != 0 && a.width != width {
		return errAddress
	}
	*field, a.width = register, width
	return nil
}
