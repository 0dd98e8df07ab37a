package amd64

import (
	"strconv"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

var sizeNames = [...]string{Byte: "byte", Word: "word", Dword: "dword", Qword: "qword", Xmmword: "xmmword"}

// String returns the instruction in Intel syntax, with numbers for names.
func (in Instruction) String() string { return string(in.AppendText(nil, asm.Names{})) }

// AppendText appends the instruction in Intel syntax.
func (in Instruction) AppendText(text []byte, names asm.Names) []byte {
	switch in.Prefix {
	case Lock:
		text = append(text, "lock "...)
	case Rep:
		text = append(text, "rep "...)
	}
	text = append(text, in.Op.String()...)
	if in.Op.info().flags&conditional != 0 {
		text = append(text, in.Condition.String()...)
	}
	f, size := in.match()
	separator := " "
	for i, o := range in.Operands {
		if o.kind == noOperand {
			continue
		}
		width := size
		if f != nil {
			width = f.slots[i].widthAt(size)
		}
		text = o.appendText(append(text, separator...), width, names)
		separator = ", "
	}
	return text
}

func (o Operand) appendText(text []byte, width Size, names asm.Names) []byte {
	switch {
	case o.kind == registerOperand:
		return append(text, o.register.Name(width)...)
	case o.kind == memoryOperand:
		return o.appendAddress(text, width, names)
	case o.reference == noReference:
		return asm.AppendInteger(text, o.value)
	case o.kind == immediateOperand:
		text = append(text, "offset "...)
	}
	return appendOffset(o.appendReferent(text, names), o.value)
}

func (o Operand) appendAddress(text []byte, width Size, names asm.Names) []byte {
	if int(width) < len(sizeNames) && sizeNames[width] != "" {
		text = append(append(text, sizeNames[width]...), " ptr "...)
	}
	switch o.segment {
	case FS:
		text = append(text, "fs:"...)
	case GS:
		text = append(text, "gs:"...)
	}
	addressSize, separator := Qword, ""
	if o.narrow {
		addressSize = Dword
	}
	text = append(text, '[')
	if o.register != NoRegister {
		text, separator = append(text, o.register.Name(addressSize)...), " + "
	}
	if o.index != NoRegister {
		text = append(append(text, separator...), o.index.Name(addressSize)...)
		if o.scale != 1 || o.register == NoRegister {
			text = strconv.AppendUint(append(text, '*'), uint64(o.scale), 10)
		}
		separator = " + "
	}
	if o.reference != noReference {
		text, separator = o.appendReferent(append(text, separator...), names), " + "
	}
	if separator == "" {
		return append(asm.AppendInteger(text, o.value), ']')
	}
	return append(appendOffset(text, o.value), ']')
}

func (o Operand) appendReferent(text []byte, names asm.Names) []byte {
	if o.reference == labelReference {
		return names.AppendLabel(text, asm.Label(o.referent))
	}
	return names.AppendSymbol(text, obj.SymbolIndex(o.referent))
}

func appendOffset(text []byte, offset int64) []byte {
	switch {
	case offset > 0:
		return asm.AppendInteger(append(text, " + "...), offset)
	case offset < 0:
		return asm.AppendInteger(append(text, " - "...), -offset)
	}
	return text
}
