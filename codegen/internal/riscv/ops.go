package riscv

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
)

// The operations besides those of package risc.
const (
	opLessS = risc.FirstOwnOp + iota
	opLessU
	opRemS
	opRemU
	opFloatEq
	opFloatLess
	opFloatLessEq
	opLessPair
	opCount
)

// The shapes, which say how the fields and places of a mach.Instr become machine instructions.
const (
	shapeOwn mach.Shape = iota // the encoder has a case for the operation

	// The places in order, and with risc.ModeImmediate then Imm.
	shapeInteger
	// The places in order. Size is that of the float; for risc.FloatToFloat, of the result.
	shapeFloat
	// The data, then a base unless Ref is in the frame. With a symbol in Ref, the base is its risc.Upper.
	shapeMemory
)

// formPair is a value of Form.
//
// risc.Branch ends in a test, as do opLessPair after its def, and risc.Select after its def and the values
// for a true and a false Condition. A test is two places, and Condition counts the branches from BEQ.
// With formPair it is two high halves and two low ones, and only for order.
const formPair = 1

func conditionOf(branch isa.Op) mach.Condition { return mach.Condition(branch - isa.BEQ) }
func branchOf(c mach.Condition) isa.Op         { return isa.BEQ + isa.Op(c) }

// A Variant takes an immediate. A division does not fault.
var ops = [opCount]mach.Row[isa.Op]{
	risc.Add:              {Code: isa.ADD, Variant: isa.ADDI, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.Sub:              {Code: isa.SUB, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.And:              {Code: isa.AND, Variant: isa.ANDI, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.Or:               {Code: isa.OR, Variant: isa.ORI, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.Xor:              {Code: isa.XOR, Variant: isa.XORI, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.ShiftLeft:        {Code: isa.SLL, Variant: isa.SLLI, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.ShiftRight:       {Code: isa.SRL, Variant: isa.SRLI, Shape: shapeInteger, Traits: mach.PrefersTie},
	risc.ShiftRightSigned: {Code: isa.SRA, Variant: isa.SRAI, Shape: shapeInteger, Traits: mach.PrefersTie},
	opLessS:               {Code: isa.SLT, Variant: isa.SLTI, Shape: shapeInteger},
	opLessU:               {Code: isa.SLTU, Variant: isa.SLTIU, Shape: shapeInteger},
	risc.Mul:              {Code: isa.MUL, Shape: shapeInteger, Latency: 3},
	risc.MulHighS:         {Code: isa.MULH, Shape: shapeInteger, Latency: 3},
	risc.MulHighU:         {Code: isa.MULHU, Shape: shapeInteger, Latency: 3},
	risc.DivS:             {Code: isa.DIV, Shape: shapeInteger, Latency: 20},
	risc.DivU:             {Code: isa.DIVU, Shape: shapeInteger, Latency: 20},
	opRemS:                {Code: isa.REM, Shape: shapeInteger, Latency: 20},
	opRemU:                {Code: isa.REMU, Shape: shapeInteger, Latency: 20},

	risc.FloatAdd:     {Code: isa.FADDS, Shape: shapeFloat, Latency: 5},
	risc.FloatSub:     {Code: isa.FSUBS, Shape: shapeFloat, Latency: 5},
	risc.FloatMul:     {Code: isa.FMULS, Shape: shapeFloat, Latency: 5},
	risc.FloatDiv:     {Code: isa.FDIVS, Shape: shapeFloat, Latency: 30},
	risc.FloatSqrt:    {Code: isa.FSQRTS, Shape: shapeFloat, Latency: 30},
	risc.FloatNeg:     {Code: isa.FSGNJNS, Shape: shapeFloat, Latency: 2},
	risc.FloatAbs:     {Code: isa.FSGNJXS, Shape: shapeFloat, Latency: 2},
	opFloatEq:         {Code: isa.FEQS, Shape: shapeFloat, Latency: 4},
	opFloatLess:       {Code: isa.FLTS, Shape: shapeFloat, Latency: 4},
	opFloatLessEq:     {Code: isa.FLES, Shape: shapeFloat, Latency: 4},
	risc.FloatFromS:   {Code: isa.FCVTSW, Shape: shapeFloat, Latency: 3},
	risc.FloatFromU:   {Code: isa.FCVTSWU, Shape: shapeFloat, Latency: 3},
	risc.FloatToS:     {Code: isa.FCVTWS, Shape: shapeFloat, Latency: 4},
	risc.FloatToU:     {Code: isa.FCVTWUS, Shape: shapeFloat, Latency: 4},
	risc.FloatToFloat: {Code: isa.FCVTSD, Shape: shapeFloat, Latency: 3},

	risc.Load:       {Name: "load", Shape: shapeMemory, Effects: mach.Reads},
	risc.LoadSigned: {Name: "load.signed", Shape: shapeMemory, Effects: mach.Reads},
	risc.Store:      {Name: "store", Shape: shapeMemory, Effects: mach.Writes},

	risc.Upper:  {Code: isa.LUI},
	opLessPair:  {Name: "less.pair", Latency: 3},
	risc.Atomic: {Name: "atomic"},
	risc.Branch: {Name: "branch"},
	risc.Select: {Name: "select", Latency: 2, Traits: mach.PrefersTie},
	risc.Switch: {Name: "switch", Effects: mach.Barrier},
}

// describeOps knows that only a compressed instruction is shorter for being tied.
func describeOps(compressed bool) []mach.OpInfo {
	infos := mach.DescribeOps(ops[:])
	for op := range infos {
		if !compressed && ops[op].Shape == shapeInteger {
			infos[op].Traits = 0
		}
	}
	return infos
}
