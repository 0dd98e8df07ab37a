package thumb

import "encoding/binary"

// Decoder reads instructions in order, following IT blocks. The zero Decoder is outside one.
type Decoder struct{ block blockState }

// Decode reads the instruction at the start of code and returns its length, which is 0 if code is
// too short. The Op is Invalid for what the table lacks, and for any but its own encoding of an operand.
func (d *Decoder) Decode(code []byte) (in Instruction, size int) {
	word, size := fetch(code)
	if size == 0 {
		return Instruction{}, 0
	}
	in = decode(word, d.block.cond())
	d.block = d.block.after(&in)
	return in, size
}

func fetch(code []byte) (word uint32, size int) {
	if len(code) < 2 {
		return 0, 0
	}
	word = uint32(binary.LittleEndian.Uint16(code))
	switch {
	case !startsWide(word):
		return word, 2
	case len(code) < 4:
		return 0, 0
	}
	return word<<16 | uint32(binary.LittleEndian.Uint16(code[2:])), 4
}

func startsWide(halfword uint32) bool { return halfword >= 0xe800 }

// decodeFirst holds the operations that are special cases of others, and read better.
var decodeFirst = [...]Op{PUSH, POP, VPUSH, VPOP}

func decode(word uint32, cond Condition) Instruction {
	for _, op := range decodeFirst {
		if in, ok := decodeAs(op, word, cond); ok {
			return in
		}
	}
	for op := range opCount {
		if in, ok := decodeAs(op, word, cond); ok {
			return in
		}
	}
	return Instruction{}
}

func decodeAs(op Op, word uint32, cond Condition) (Instruction, bool) {
	for _, f := range forms()[op] {
		if word&f.mask != f.bits || f.marks&alias != 0 {
			continue
		}
		in := Instruction{Op: op, Condition: cond, branchInBlock: op == B && cond != Always}
		if f.marks&conditional != 0 {
			in.Condition = Condition(f.conditionSpan().Gather(word)) + 1
		}
		if f.flags == alwaysSets || f.flags == outsideBlock && cond == Always || f.flags == suffixBit && word&setsFlagsBit != 0 {
			in.Flags = SetFlags
		}
		for i := range f.fields {
			f.fields[i].decode(word, &in.Operands, i)
		}
		if code, result := f.encode(&in); result != matched || code != Code(word) || in.Condition > LE {
			continue
		}
		if f.wide() && Size(in) == 2 {
			in.Width = Wide
		}
		return in, true
	}
	return Instruction{}, false
}
