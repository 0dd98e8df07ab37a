package riscv

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/secc-lang/secc/internal/asm"
)

// Code is an encoded instruction.
type Code uint32

// Size returns the length in bytes.
func (c Code) Size() int {
	if c&3 == 3 {
		return 4
	}
	return 2
}

// Emit appends the instruction to a buffer.
func (c Code) Emit(b *asm.Buffer) {
	if c.Size() == 4 {
		b.Emit32(uint32(c))
	} else {
		b.Emit16(uint16(c))
	}
}

// put writes the instruction at the start of code, and returns the rest.
func (c Code) put(code []byte) []byte {
	if c.Size() == 4 {
		binary.LittleEndian.PutUint32(code, uint32(c))
	} else {
		binary.LittleEndian.PutUint16(code, uint16(c))
	}
	return code[c.Size():]
}

// Encoder encodes instructions. It allocates only for an error.
type Encoder struct {
	Compress bool // use the 16-bit forms of FeatureCompressed where they fit
}

// Encode returns the shortest encoding of an instruction.
func (e Encoder) Encode(in Instruction) (Code, error) {
	f, code, nearest := e.match(&in)
	if f == nil {
		return 0, fmt.Errorf("`%s`: %w", in, explain(in.Op, nearest))
	}
	return code, nil
}

// Size returns the length of an instruction's shortest encoding, or 0 if it has none.
func (e Encoder) Size(in Instruction) int {
	if f, code, _ := e.match(&in); f != nil {
		return code.Size()
	}
	return 0
}

// put writes an instruction that is known to have an encoding, and returns the rest of code.
func (e Encoder) put(code []byte, in Instruction) []byte {
	_, encoded, _ := e.match(&in)
	return encoded.put(code)
}

// A mismatch says why a form does not take an instruction.
type mismatch uint8

const (
	wrongOperands mismatch = iota
	wrongRegister
	wrongValue
	matched
)

func (e Encoder) match(in *Instruction) (found *form, code Code, result mismatch) {
	if in.Op == Invalid || in.Op >= opCount {
		return nil, 0, wrongOperands
	}
	rows := forms()[in.Op]
	if !e.Compress {
		rows = rows[len(rows)-1:]
	}
	for _, f := range rows {
		code, result = f.encode(in)
		if result == matched {
			return f, code, matched
		}
	}
	return nil, 0, result
}

func (f *form) encode(in *Instruction) (Code, mismatch) {
	a := &in.Operands
	if f.kinds != [5]operandKind{a[0].kind, a[1].kind, a[2].kind, a[3].kind, a[4].kind} ||
		in.Ordering != 0 && !f.ordered || in.Ordering > Acquire|Release {
		return 0, wrongOperands
	}
	word := f.bits | orderingSpan.Scatter(uint32(in.Ordering))
	for i := range f.fields {
		bits, result := f.fields[i].encode(a, i)
		if result != matched {
			return 0, result
		}
		word |= bits
	}
	return Code(word), matched
}

func explain(op Op, result mismatch) error {
	switch result {
	case wrongRegister:
		return errors.New("the instruction cannot take these registers")
	case wrongValue:
		return errors.New("an operand is out of range")
	}
	return fmt.Errorf("`%s` does not take these operands", op)
}

// Decode reads the instruction at the start of code and returns its length, which is 0 if code is
// too short. The Op is Invalid for what the table lacks.
func Decode(code []byte) (in Instruction, size int) {
	word, size := fetch(code)
	if size == 0 {
		return Instruction{}, 0
	}
	for op, rows := range forms() {
		for _, f := range rows {
			if word&f.mask != f.bits || f.alias {
				continue
			}
			in = Instruction{Op: Op(op)}
			if f.ordered {
				in.Ordering = Ordering(orderingSpan.Gather(word))
			}
			for i := range f.fields {
				f.fields[i].decode(word, &in.Operands, i)
			}
			if _, result := f.encode(&in); result == matched {
				return in, size
			}
		}
	}
	return Instruction{}, size
}

func fetch(code []byte) (word uint32, size int) {
	if len(code) == 0 || len(code) < Code(code[0]).Size() {
		return 0, 0
	}
	if Code(code[0]).Size() == 2 {
		return uint32(binary.LittleEndian.Uint16(code)), 2
	}
	return binary.LittleEndian.Uint32(code), 4
}
