package thumb

import (
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/asm"
)

// Code is an encoded instruction. A wide one has its first halfword in the upper half.
type Code uint32

// Size returns the length in bytes.
func (c Code) Size() int {
	if c > 0xffff {
		return 4
	}
	return 2
}

// Emit appends the instruction to a buffer.
func (c Code) Emit(b *asm.Buffer) {
	if c > 0xffff {
		b.Emit16(uint16(c >> 16))
	}
	b.Emit16(uint16(c))
}

// put writes the instruction at the start of code, and returns the rest.
func (c Code) put(code []byte) []byte {
	if c > 0xffff {
		code[0], code[1] = byte(c>>16), byte(c>>24)
		code = code[2:]
	}
	code[0], code[1] = byte(c), byte(c>>8)
	return code[2:]
}

// Encode returns the shortest encoding of an instruction. It allocates only for an error.
func Encode(in Instruction) (Code, error) {
	f, code, nearest := match(&in)
	if f == nil {
		return 0, fmt.Errorf("`%s`: %w", in, explain(in, nearest))
	}
	return code, nil
}

// Size returns the length of an instruction's shortest encoding, or 0 if it has none.
func Size(in Instruction) int {
	if f, code, _ := match(&in); f != nil {
		return code.Size()
	}
	return 0
}

func match(in *Instruction) (found *form, code Code, nearest mismatch) {
	if in.Op >= opCount || in.Condition > LE {
		return nil, 0, wrongOperands
	}
	kinds := [4]operandKind{in.Operands[0].kind, in.Operands[1].kind, in.Operands[2].kind, in.Operands[3].kind}
	for _, f := range forms()[in.Op] {
		if f.kinds != kinds {
			continue
		}
		code, result := f.encode(in)
		if result == matched {
			return f, code, matched
		}
		nearest = max(nearest, result)
	}
	return nil, 0, nearest
}

// encode encodes an instruction whose operands are of the form's kinds.
func (f *form) encode(in *Instruction) (Code, mismatch) {
	word, inBlock := f.bits, in.inBlock()
	sets := f.flags == alwaysSets || f.flags == outsideBlock && !inBlock
	if f.flags == suffixBit && in.Flags == SetFlags {
		word, sets = word|setsFlagsBit, true
	}
	if in.Flags != AnyFlags && sets != (in.Flags == SetFlags) {
		return 0, wrongFlags
	}
	if ownCondition := in.Condition != Always && !inBlock; ownCondition != (f.marks&conditional != 0) {
		return 0, wrongOperands
	} else if ownCondition {
		word |= f.conditionSpan().Scatter(in.Condition.code())
	}
	for i := range f.fields {
		bits, result := f.fields[i].encode(&in.Operands, i)
		if result != matched {
			return 0, result
		}
		word |= bits
	}
	switch {
	case f.valid != nil && !f.valid(in.Operands):
		return 0, wrongCombination
	case inBlock && f.marks&notInBlock != 0:
		return 0, wrongPlace
	case in.Width != Shortest && f.wide() != (in.Width == Wide):
		return 0, wrongWidth
	}
	return Code(word), matched
}

func explain(in Instruction, nearest mismatch) error {
	switch nearest {
	case wrongFlags:
		return fmt.Errorf("`%s` cannot set the flags here", in.Op)
	case wrongRegister:
		return errors.New("the instruction cannot take these registers")
	case wrongValue:
		return errors.New("an operand is out of range, or has no encoding")
	case wrongCombination:
		return errors.New("this combination of operands is unpredictable")
	case wrongPlace:
		return errors.New("the instruction is not allowed in an IT block")
	case wrongWidth:
		return errors.New("the instruction has no encoding of that width")
	}
	return fmt.Errorf("`%s` does not take these operands", in.Op)
}
