// Package thumb encodes, decodes, prints and parses Thumb-2 and VFPv3-D16 instructions, all from
// one table of forms. Section numbers refer to the ARMv7-A/R Architecture Reference Manual.
package thumb

import "math"

// Register is a core or floating-point register.
type Register uint8

// The registers. The single registers S0+2n and S0+2n+1 are the halves of D0+n.
const (
	R0 Register = iota
	R1
	R2
	R3
	R4
	R5
	R6
	R7
	R8
	R9
	R10
	R11
	R12
	SP
	LR
	PC

	S0 Register = 16 // to S0+31
	D0 Register = 48 // to D0+15

	regCount = 64
)

// Low reports whether r is one of the eight registers that narrow encodings can name.
func (r Register) Low() bool { return r <= R7 }

// Number returns the index of r in its bank.
func (r Register) Number() int { return int(r - r.bank()) }

func (r Register) bank() Register {
	switch {
	case r >= D0:
		return D0
	case r >= S0:
		return S0
	}
	return R0
}

// Condition is a condition on the flags.
type Condition uint8

// The conditions.
const (
	Always Condition = iota
	EQ
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
)

// Negate returns the condition that holds exactly when c, which is not Always, does not.
func (c Condition) Negate() Condition { return (c - 1) ^ 1 + 1 }

func (c Condition) code() uint32 { return uint32(c - 1) }

// FlagUse says what an instruction with an optional `s` suffix does to the flags.
type FlagUse uint8

// The uses.
const (
	KeepFlags FlagUse = iota
	SetFlags
	AnyFlags // the flags are dead, so the shortest encoding wins
)

// Width restricts the choice of encoding, as the suffixes `.n` and `.w` do.
type Width uint8

// The widths.
const (
	Shortest Width = iota
	Narrow
	Wide
)

// Shift is a way to shift a register operand.
type Shift uint8

// The shifts.
const (
	ShiftLeft Shift = iota
	ShiftRight
	ShiftRightSigned
	RotateRight
)

type operandKind uint8

const (
	noOperand operandKind = iota
	register              // perhaps shifted by value
	updatedRegister
	immediate
	floatImmediate // value holds the bits of a float32
	memory
	preIndexed
	postIndexed
	indexed // index is shifted left by value
	coreList
	floatList // value registers from reg on
	named
	conditions // value is the low byte of an IT instruction
)

// Operand is an operand of an instruction. The zero Operand is none.
type Operand struct {
	kind       operandKind
	reg, index Register
	shift      Shift
	value      int32
}

// Reg returns the operand `r`.
func Reg(r Register) Operand { return Operand{kind: register, reg: r} }

// Shifted returns the operand `r, shift #amount`.
func Shifted(r Register, shift Shift, amount int32) Operand {
	if amount == 0 && shift == ShiftLeft {
		return Reg(r)
	}
	return Operand{kind: register, reg: r, shift: shift, value: amount}
}

// Updated returns the operand `r!`, the base of a multiple load or store that is written back.
func Updated(r Register) Operand { return Operand{kind: updatedRegister, reg: r} }

// Imm returns the operand `#value`. For a branch it is the distance from the instruction plus four.
func Imm(value int32) Operand { return Operand{kind: immediate, value: value} }

// Float returns a floating-point immediate. Every one that has an encoding is exact as a float32.
func Float(value float32) Operand {
	return Operand{kind: floatImmediate, value: int32(math.Float32bits(value))}
}

// Mem returns the operand `[base, #offset]`.
func Mem(base Register, offset int32) Operand { return Operand{kind: memory, reg: base, value: offset} }

// MemPre returns the operand `[base, #offset]!`.
func MemPre(base Register, offset int32) Operand {
	return Operand{kind: preIndexed, reg: base, value: offset}
}

// MemPost returns the operand `[base], #offset`.
func MemPost(base Register, offset int32) Operand {
	return Operand{kind: postIndexed, reg: base, value: offset}
}

// MemIndexed returns the operand `[base, index, lsl #shift]`.
func MemIndexed(base, index Register, shift int32) Operand {
	return Operand{kind: indexed, reg: base, index: index, value: shift}
}

// List returns a list of core registers, given one bit for each.
func List(registers uint16) Operand { return Operand{kind: coreList, value: int32(registers)} }

// FloatList returns a list of consecutive floating-point registers.
func FloatList(first Register, count int) Operand {
	return Operand{kind: floatList, reg: first, value: int32(count)}
}

// Named returns an operand that is a word of the syntax.
func Named(name Name) Operand { return Operand{kind: named, value: int32(name)} }

// Instruction is an instruction, with its operands in the order of the unified syntax and none left implied.
type Instruction struct {
	Op        Op
	Condition Condition // a condition puts the instruction in an IT block, unless it is B
	Flags     FlagUse
	Width     Width
	Operands  [4]Operand

	branchInBlock bool // a B whose condition comes from an IT block
}

// New returns an unconditional instruction that keeps the flags.
func New(op Op, args ...Operand) Instruction {
	in := Instruction{Op: op}
	copy(in.Operands[:], args)
	return in
}

// With returns the instruction with another use of the flags.
func (in Instruction) With(flags FlagUse) Instruction {
	in.Flags = flags
	return in
}

// If returns the instruction with a condition.
func (in Instruction) If(cond Condition) Instruction {
	in.Condition = cond
	return in
}

func (in *Instruction) inBlock() bool {
	return in.Condition != Always && (in.Op != B || in.branchInBlock)
}

// Block returns the IT instruction for one to four conditions, each the first or its inverse.
// For any others it returns an instruction that has no encoding.
func Block(conds ...Condition) Instruction {
	if len(conds) == 0 || len(conds) > 4 || conds[0] == Always {
		return New(IT)
	}
	state := conds[0].code()<<4 | 0x10>>len(conds)
	for i, cond := range conds[1:] {
		if cond != conds[0] && cond != conds[0].Negate() {
			return New(IT)
		}
		state |= cond.code() & 1 << (3 - i)
	}
	return New(IT, Operand{kind: conditions, value: int32(state)})
}

// A blockState is the processor's ITSTATE (A2.5.2): zero outside an IT block.
type blockState uint8

func (s blockState) cond() Condition {
	if s == 0 {
		return Always
	}
	return Condition(s>>4) + 1
}

func (s blockState) last() bool { return s&7 == 0 }

func (s blockState) next() blockState {
	if s.last() {
		return 0
	}
	return s&0xe0 | s<<1&0x1f
}

// after returns the state that follows an instruction.
func (s blockState) after(in *Instruction) blockState {
	if in.Op == IT {
		return blockState(in.Operands[0].value)
	}
	return s.next()
}
