package thumb

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

var (
	condNames  = [...]string{"", "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}
	shiftNames = [...]string{"lsl", "lsr", "asr", "ror"}
	widthNames = [...]string{Narrow: ".n", Wide: ".w"}
)

// String returns the condition's suffix.
func (c Condition) String() string {
	if c > LE {
		return "?"
	}
	return condNames[c]
}

// String returns the register's name.
func (r Register) String() string {
	switch {
	case r >= D0:
		return "d" + strconv.Itoa(r.Number())
	case r >= S0:
		return "s" + strconv.Itoa(r.Number())
	case r >= SP:
		return [...]string{"sp", "lr", "pc"}[r-SP]
	}
	return "r" + strconv.Itoa(r.Number())
}

// String returns the instruction in unified syntax. Free flags print as the encoding treats them.
func (in Instruction) String() string {
	var text strings.Builder
	text.WriteString(in.Op.String())
	f, _, _ := match(&in)
	if in.Op == IT {
		first := blockState(in.Operands[0].value)
		for s := first.next(); s != 0; s = s.next() {
			text.WriteByte("te"[(s^first)>>4&1])
		}
	}
	if in.Flags == SetFlags || in.Flags == AnyFlags && f != nil && (f.flags == alwaysSets || f.flags == outsideBlock && !in.inBlock()) {
		text.WriteByte('s')
	}
	text.WriteString(in.Condition.String() + widthNames[in.Width])
	if f != nil {
		text.WriteString(f.dataType)
	}
	separator := " "
	for _, arg := range in.Operands {
		if arg.kind != noOperand {
			text.WriteString(separator + arg.String())
			separator = ", "
		}
	}
	return text.String()
}

// String returns the operand in unified syntax.
func (o Operand) String() string {
	switch o.kind {
	case register:
		if o.value != 0 || o.shift != ShiftLeft {
			return fmt.Sprintf("%s, %s #%d", o.reg, shiftNames[o.shift&3], o.value)
		}
		return o.reg.String()
	case updatedRegister:
		return o.reg.String() + "!"
	case immediate:
		if o.value >= -1<<24 && o.value <= 1<<16 {
			return fmt.Sprintf("#%d", o.value)
		}
		return fmt.Sprintf("#%#x", uint32(o.value))
	case floatImmediate:
		text := strconv.FormatFloat(float64(math.Float32frombits(uint32(o.value))), 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return "#" + text
	case memory:
		if o.value == 0 {
			return fmt.Sprintf("[%s]", o.reg)
		}
		return fmt.Sprintf("[%s, #%d]", o.reg, o.value)
	case preIndexed:
		return fmt.Sprintf("[%s, #%d]!", o.reg, o.value)
	case postIndexed:
		return fmt.Sprintf("[%s], #%d", o.reg, o.value)
	case indexed:
		return fmt.Sprintf("[%s, %s]", o.reg, Shifted(o.index, ShiftLeft, o.value))
	case coreList:
		var listed []string
		for r := R0; r <= PC; r++ {
			if o.value>>r&1 != 0 {
				listed = append(listed, r.String())
			}
		}
		return "{" + strings.Join(listed, ", ") + "}"
	case floatList:
		if o.value == 1 {
			return fmt.Sprintf("{%s}", o.reg)
		}
		return fmt.Sprintf("{%s-%s}", o.reg, o.reg+Register(o.value-1))
	case named:
		if o.value < int32(nameCount) {
			return names[o.value].text
		}
	case conditions:
		return blockState(o.value).cond().String()
	}
	return "?"
}

// Disassembler prints instructions in order. The zero Disassembler is ready for use.
type Disassembler struct{ decoder Decoder }

// Next returns the text and the length of the instruction at the start of code, which is not
// empty and lies at an address. What is no instruction prints as data.
func (d *Disassembler) Next(code []byte, address uint64) (text string, size int) {
	in, size := d.decoder.Decode(code)
	word, _ := fetch(code)
	switch {
	case size == 0:
		return fmt.Sprintf(".byte %#02x", code[0]), 1
	case in.Op == Invalid && size == 2:
		return fmt.Sprintf(".inst.n %#04x", word), size
	case in.Op == Invalid:
		return fmt.Sprintf(".inst.w %#08x", word), size
	}
	text = in.String()
	if position, ok := in.target(); ok {
		origin := uint32(address) + 4
		if in.Op == ADR {
			origin &^= 3
		}
		text = fmt.Sprintf("%s%#x", text[:strings.LastIndexByte(text, '#')], origin+uint32(in.Operands[position].value))
	}
	return text, size
}

// target returns the position of the operand that is a distance from the instruction.
func (in *Instruction) target() (position int, ok bool) {
	switch in.Op {
	case B, BL:
		return 0, true
	case CBZ, CBNZ, ADR:
		return 1, true
	}
	return 0, false
}
