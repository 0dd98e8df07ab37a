// Package riscv encodes, decodes, prints and parses RV32 instructions (I, M, A, F, D, C, Zicsr and
// Zifencei), all from one table of forms. A compressed instruction is a form of the one it expands to.
package riscv

// Register is an integer or floating-point register.
type Register uint8

// The registers. The integer register xN is Register(N), and fN is F0+N.
const (
	Zero Register = iota
	RA
	SP
	GP
	TP
	T0
	T1
	T2
	S0
	S1
	A0
	A1
	A2
	A3
	A4
	A5
	A6
	A7
	S2
	S3
	S4
	S5
	S6
	S7
	S8
	S9
	S10
	S11
	T3
	T4
	T5
	T6
	F0

	regCount = 64
)

// Rounding is the rounding mode of a floating-point instruction.
type Rounding uint8

// The modes.
const (
	ToNearestEven Rounding = iota
	TowardZero
	Down
	Up
	ToNearestAway
	Dynamic Rounding = 7 // as the `fcsr` says
)

// Accesses is a set of the accesses that a fence orders.
type Accesses uint8

// The accesses.
const (
	Writes Accesses = 1 << iota
	Reads
	Outputs
	Inputs
)

// Ordering holds the suffixes of an atomic instruction.
type Ordering uint8

// The suffixes, which combine.
const (
	Release Ordering = 1 << iota
	Acquire
)

type operandKind uint8

const (
	noOperand operandKind = iota
	register
	immediate
	memory
	rounding
	accesses
	controlRegister
)

// Operand is an operand of an instruction. The zero Operand is none.
type Operand struct {
	kind  operandKind
	reg   Register
	value int32
}

// Reg returns a register as an operand.
func Reg(r Register) Operand { return Operand{kind: register, reg: r} }

// Imm returns an integer as an operand. For a branch it is the distance from the
// instruction, and for LUI and AUIPC the upper 20 bits, unsigned.
func Imm(value int32) Operand { return Operand{kind: immediate, value: value} }

// Mem returns the operand `offset(base)`.
func Mem(base Register, offset int32) Operand { return Operand{kind: memory, reg: base, value: offset} }

// Rounded returns a rounding mode as an operand.
func Rounded(mode Rounding) Operand { return Operand{kind: rounding, value: int32(mode)} }

// Fenced returns an operand of a fence.
func Fenced(set Accesses) Operand { return Operand{kind: accesses, value: int32(set)} }

// CSR returns a control and status register as an operand.
func CSR(number int32) Operand { return Operand{kind: controlRegister, value: number} }

// Instruction is an instruction, with its operands in the order of the standard syntax and none left
// implied: an operation that rounds takes its mode.
type Instruction struct {
	Op       Op
	Ordering Ordering
	Operands [5]Operand
}

// New returns an instruction.
func New(op Op, args ...Operand) Instruction {
	in := Instruction{Op: op}
	copy(in.Operands[:], args)
	return in
}

// Split returns the immediates of the LUI and the ADDI whose sum is value.
func Split(value int32) (upper, lower int32) {
	lower = value << 20 >> 20
	return int32(uint32(value-lower) >> 12), lower
}
