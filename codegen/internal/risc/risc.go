// Package risc holds what the selectors of load-store machines share: the names of the operations that
// several have, the rules that are the same for all, and the choice of an address. A target has a row
// for each of these operations that it uses, and numbers its own from FirstOwnOp.
package risc

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/ssa"
)

// The operations. The shape of a target's row says what their operands are.
const (
	Add = mach.FirstTargetOp + iota
	Sub
	And
	ClearBits // And with the complement of the last operand
	Or
	OrNot // likewise
	Xor
	Not
	ShiftLeft
	ShiftRight
	ShiftRightSigned
	Rotate

	Mul
	MulAdd // the product is added to the last operand
	MulSub // or taken from it
	MulHighS
	MulHighU
	DivS
	DivU
	LeadingZeros
	ReverseBits
	SwapBytes
	SwapHalfBytes // of an i16
	ExtractS      // Imm bits from bit Shift on
	ExtractU
	AddPair
	SubPair

	FloatAdd
	FloatSub
	FloatMul
	FloatDiv
	FloatNeg
	FloatAbs
	FloatSqrt

	FloatToFloat // the result of a conversion has Size bytes, and its argument Imm
	FloatFromS
	FloatFromU
	FloatToS
	FloatToU

	Load // of Size bytes, with zeros above
	LoadSigned
	Store
	LoadPair
	StorePair
	Upper // def: the upper bits of the address of Ref, for an access with the same Ref

	Atomic // see isel.Atomic
	Branch // a test and an Exit
	Select // a def, two values and a test
	Switch // see isel.JumpTable

	FirstOwnOp
)

// ModeImmediate is the bit of Instr.Mode which says that Imm takes the place of the last operand.
const ModeImmediate = 1 << 7

// Builder gathers an instruction whose last operand may be a constant or a modified register.
type Builder struct{ isel.Builder }

// Build starts an instruction.
func Build(op mach.Op, size uint8, operands ...mach.Operand) Builder {
	return Builder{isel.Build(op, size, operands...)}
}

// AddImmediate ends the operands with a constant.
func (b *Builder) AddImmediate(value int64) { b.Mode, b.Imm = ModeImmediate, value }

// EmitImmediate emits an operation on a register and a constant, and returns result.
func EmitImmediate(s *isel.State, op mach.Op, size uint8, result, source mach.Reg, value int64) mach.Reg {
	s.Emit(mach.Instr{Op: op, Size: size, Mode: ModeImmediate, Imm: value}, mach.Def(result), mach.Use(source))
	return result
}

var shiftOps = [...]mach.Op{
	ssa.OpShl: ShiftLeft, ssa.OpShrU: ShiftRight, ssa.OpShrS: ShiftRightSigned, ssa.OpRotateLeft: Rotate, ssa.OpRotateRight: Rotate,
}

// ShiftOp returns the operation for a shift. A rotation to the left needs its count negated.
func ShiftOp(op ssa.Op) mach.Op { return shiftOps[op] }
