// Package amd64 encodes, parses and prints x86-64 instructions, all from one table.
package amd64

import (
	"slices"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/obj"
)

// Register is a physical register. The instruction gives its width.
type Register uint8

// The registers. RAX to R15 are 0 to 15, and XMM0 to XMM15 are 16 to 31.
const (
	RAX Register = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	XMM0
	XMM1
	XMM2
	XMM3
	XMM4
	XMM5
	XMM6
	XMM7
	XMM8
	XMM9
	XMM10
	XMM11
	XMM12
	XMM13
	XMM14
	XMM15
	AH
	CH
	DH
	BH
	RIP        // only as a base
	NoRegister // an absent base or index
)

// Size is a width in bytes.
type Size uint8

// The widths. Only the first four are sizes of an Instruction.
const (
	Byte Size = 1 << iota
	Word
	Dword
	Qword
	Xmmword
)

var registerNames = [...]struct {
	size  Size
	first Register
	names []string
}{
	{Qword, RAX, []string{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"}},
	{Dword, RAX, []string{"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi", "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"}},
	{Word, RAX, []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"}},
	{Byte, RAX, []string{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"}},
	{Xmmword, XMM0, []string{"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"}},
	{Byte, AH, []string{"ah", "ch", "dh", "bh"}},
	{Qword, RIP, []string{"rip"}},
}

// Name returns the register's name at a width, which matters only from RAX to R15.
func (r Register) Name(size Size) string {
	for _, group := range &registerNames {
		if r >= group.first && int(r-group.first) < len(group.names) && (r > R15 || size == group.size) {
			return group.names[r-group.first]
		}
	}
	return "?"
}

func (r Register) String() string { return r.Name(Qword) }

// IsFloat reports whether r is one of XMM0 to XMM15.
func (r Register) IsFloat() bool { return r >= XMM0 && r <= XMM15 }

func parseRegister(name string) (Register, Size, bool) {
	for _, group := range &registerNames {
		if i := slices.Index(group.names, name); i >= 0 {
			return group.first + Register(i), group.size, true
		}
	}
	return NoRegister, 0, false
}

// LookupRegister finds a register that may be an operand or a clobber of inline assembly.
// The size of a float register is Xmmword.
func LookupRegister(name string) (Register, Size, bool) {
	r, size, _ := parseRegister(name)
	if r == RSP || r == RBP || r > XMM15 {
		return NoRegister, 0, false
	}
	return r, size, true
}

// Condition is a test of the flags.
type Condition uint8

// The conditions. Below and Above are unsigned, Less and Greater signed.
const (
	Overflow Condition = iota
	NoOverflow
	Below // carry
	AboveOrEqual
	Equal
	NotEqual
	BelowOrEqual
	Above
	Sign
	NoSign
	Parity // unordered, after a comparison of floats
	NoParity
	Less
	GreaterOrEqual
	LessOrEqual
	Greater
)

// conditionNames holds the usual suffix of each condition, and then its synonyms.
var conditionNames = [...][]string{
	{"o"}, {"no"}, {"b", "c", "nae"}, {"ae", "nc", "nb"}, {"e", "z"}, {"ne", "nz"}, {"be", "na"}, {"a", "nbe"},
	{"s"}, {"ns"}, {"p", "pe"}, {"np", "po"}, {"l", "nge"}, {"ge", "nl"}, {"le", "ng"}, {"g", "nle"},
}

func (c Condition) String() string {
	if c > Greater {
		return "?"
	}
	return conditionNames[c][0]
}

type operandKind uint8

const (
	noOperand operandKind = iota
	registerOperand
	immediateOperand
	memoryOperand
	targetOperand
)

// A reference is what an operand's value is relative to.
type reference uint8

const (
	noReference reference = iota
	symbolReference
	labelReference
)

// Operand is an operand of an instruction. The zero Operand is none.
type Operand struct {
	value     int64
	referent  int32 // a symbol or a label
	kind      operandKind
	reference reference
	register  Register // or base
	index     Register
	scale     uint8
	segment   Segment
	narrow    bool // the address is computed in 32 bits
}

// Reg returns a register operand.
func Reg(r Register) Operand { return Operand{kind: registerOperand, register: r} }

// Imm returns an immediate. It may be signed or unsigned at the size of the instruction; at Qword
// it must fit an int32, except in a MOV to a register.
func Imm(value int64) Operand { return Operand{kind: immediateOperand, value: value} }

// ImmSymbol returns the absolute address of a symbol as an immediate. The linker checks that it fits.
func ImmSymbol(symbol obj.SymbolIndex, addend int64) Operand { return Imm(addend).PlusSymbol(symbol) }

// Mem returns [base + displacement].
func Mem(base Register, displacement int32) Operand {
	return MemIndexed(base, NoRegister, 1, displacement)
}

// MemIndexed returns [base + index*scale + displacement]. Either register may be NoRegister.
func MemIndexed(base, index Register, scale uint8, displacement int32) Operand {
	return Operand{kind: memoryOperand, register: base, index: index, scale: scale, value: int64(displacement)}
}

// MemSymbol returns [rip + symbol + addend].
func MemSymbol(symbol obj.SymbolIndex, addend int32) Operand {
	return Mem(RIP, addend).PlusSymbol(symbol)
}

// ToLabel returns the target of a JMP, JCC or CALL within the buffer. Jumps are relaxed.
func ToLabel(label asm.Label) Operand {
	return Operand{kind: targetOperand, reference: labelReference, referent: int32(label)}
}

// ToSymbol returns the target of a JMP, JCC or CALL that the linker resolves.
func ToSymbol(symbol obj.SymbolIndex) Operand { return Operand{kind: targetOperand}.PlusSymbol(symbol) }

// PlusSymbol adds the address of a symbol to a memory operand: absolute, unless the base is RIP.
func (o Operand) PlusSymbol(symbol obj.SymbolIndex) Operand {
	o.reference, o.referent = symbolReference, int32(symbol)
	return o
}

// Segment is a segment register whose base is added to an address.
type Segment uint8

// The segments that have a base.
const (
	FS Segment = 0x64
	GS Segment = 0x65
)

// Prefix is a prefix that is written as a word of its own.
type Prefix uint8

// The prefixes.
const (
	Lock Prefix = 0xF0
	Rep  Prefix = 0xF3
)

// Instruction is one instruction, with its operands in Intel order: the destination first.
type Instruction struct {
	Op Op

	// Size is the width of the integer operation: of the destination in an extension, and of the
	// integer in a conversion. An Op that has only one size, or none, ignores it.
	Size      Size
	Condition Condition // of JCC, SETCC and CMOVCC
	Prefix    Prefix
	Operands  [3]Operand
}

// New returns an instruction with up to three operands.
func New(op Op, size Size, operands ...Operand) Instruction {
	in := Instruction{Op: op, Size: size}
	if copy(in.Operands[:], operands) < len(operands) {
		in.Op = invalidOp
	}
	return in
}

// If returns the instruction with a condition.
func (in Instruction) If(condition Condition) Instruction {
	in.Condition = condition
	return in
}
