package arm64

// DecodeAtomic returns the instruction of the feature `lse` that a word encodes, if it is one.
func DecodeAtomic(word uint32) (Instruction, bool) {
	const registerFields = 31<<16 | 31<<5 | 31
	first, second, base := Register(word>>16&31), Register(word&31), Register(word>>5&31)
	if base == ZR {
		base = SP
	}
	for op := LDADD; op < opCount; op++ {
		if ops()[op].feature != "lse" {
			continue
		}
		switch f, fixed := &ops()[op].forms[0], word&^registerFields; {
		case fixed == f.bits:
			return New(op, Reg(first, W), Reg(second, W), Mem(base, 0)), true
		case fixed == f.bits|f.wide && f.slots[0].view == wOrX:
			return New(op, Reg(first, X), Reg(second, X), Mem(base, 0)), true
		}
	}
	return Instruction{}, false
}
