package platform

// CData holds the facts about C's types that differ between targets of one word size.
type CData struct {
	SignedChar            bool
	LongDoubleBytes       int
	UnnamedBitFieldsAlign bool // an unnamed bit-field raises the alignment of its struct
}

var cData = map[Architecture]CData{
	AMD64:   {SignedChar: true, LongDoubleBytes: 16},
	ARM64:   {LongDoubleBytes: 16, UnnamedBitFieldsAlign: true},
	ARM32:   {LongDoubleBytes: 8, UnnamedBitFieldsAlign: true},
	RISCV32: {LongDoubleBytes: 16},
}

// C returns the facts about C's types.
func (p *Plan) C() CData { return cData[p.machine.Architecture] }
