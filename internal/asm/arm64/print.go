package arm64

import (
	"fmt"
	"math"
	"strconv"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// String returns the instruction in Arm's syntax, with numbers for names.
func (in Instruction) String() string { return string(in.AppendText(nil, asm.Names{})) }

// AppendText appends the instruction in Arm's syntax.
func (in Instruction) AppendText(text []byte, names asm.Names) []byte {
	text = append(text, in.Op.String()...)
	operands, separator := in.Operands[:], " "
	if in.Op == BCC {
		text, operands = operands[0].appendText(text, names), operands[1:]
	}
	for _, o := range operands {
		if o.kind != noOperand {
			text, separator = o.appendText(append(text, separator...), names), ", "
		}
	}
	return text
}

func (o Operand) appendText(text []byte, names asm.Names) []byte {
	switch o.kind {
	case registerOperand:
		return o.appendModifier(append(text, o.register.Name(o.view)...))
	case immediateOperand:
		return o.appendModifier(o.appendValue(text, names))
	case floatOperand:
		value, digits := math.Float64frombits(uint64(o.value)), -1
		if value == math.Trunc(value) {
			digits = 1
		}
		return strconv.AppendFloat(append(text, '#'), value, 'f', digits, 64)
	case offsetOperand, preIndexOperand, postIndexOperand, indexedOperand:
		return o.appendAddress(text, names)
	case labelOperand:
		return names.AppendLabel(text, asm.Label(o.referent))
	case symbolOperand:
		return o.appendSymbol(text, names)
	case conditionOperand:
		return append(text, Condition(o.value).String()...)
	case systemOperand:
		return append(text, SystemRegister(o.value).String()...)
	case barrierOperand:
		if o.value < int64(len(barrierNames)) && barrierNames[o.value] != "" {
			return append(text, barrierNames[o.value]...)
		}
	}
	return o.appendValue(text, names)
}

func (o Operand) appendValue(text []byte, names asm.Names) []byte {
	if o.low12 {
		return o.appendSymbol(append(text, ":lo12:"...), names)
	}
	return asm.AppendInteger(append(text, '#'), o.value)
}

func (o Operand) appendSymbol(text []byte, names asm.Names) []byte {
	text = names.AppendSymbol(text, obj.SymbolIndex(o.referent))
	if o.value > 0 {
		text = append(text, '+')
	}
	if o.value != 0 {
		text = asm.AppendInteger(text, o.value)
	}
	return text
}

func (o Operand) appendModifier(text []byte) []byte {
	if o.modifier == noModifier || o.modifier > ExtendSXTX || o.kind == indexedOperand && o.modifier == ShiftLSL && o.amount == 0 {
		return text
	}
	text = append(append(text, ", "...), modifierNames[o.modifier]...)
	if o.amount != 0 || o.modifier <= ShiftROR {
		text = strconv.AppendUint(append(text, " #"...), uint64(o.amount), 10)
	}
	return text
}

func (o Operand) appendAddress(text []byte, names asm.Names) []byte {
	text = append(append(text, '['), o.base.Name(X)...)
	switch {
	case o.kind == postIndexOperand:
		return o.appendValue(append(text, "], "...), names)
	case o.kind == preIndexOperand:
		return append(o.appendValue(append(text, ", "...), names), "]!"...)
	case o.kind == indexedOperand:
		text = o.appendModifier(append(append(text, ", "...), o.register.Name(o.view)...))
	case o.value != 0 || o.low12:
		text = o.appendValue(append(text, ", "...), names)
	}
	return append(text, ']')
}

func (r SystemRegister) String() string {
	for _, known := range &systemRegisters {
		if known.SystemRegister == r {
			return known.name
		}
	}
	return r.genericName()
}

const genericSystemRegister = "s%d_%d_c%d_c%d_%d"

func (r SystemRegister) genericName() string {
	n := uint16(r)
	return fmt.Sprintf(genericSystemRegister, n>>14, n>>11&7, n>>7&15, n>>3&15, n&7)
}
