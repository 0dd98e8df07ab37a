package riscv

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/riscv"
)

// The operations, grouped by their shape.
const (
	opAdd mach.Op = mach.FirstTargetOp + iota
	opSub
	opAnd
	opOr
	opXor
	opShiftLeft
	opShiftRight
	opShiftRightSigned
	opLessS
	opLessU
	opMul
	opMulHighS
	opMulHighU
	opDivS
	opDivU
	opRemS
	opRemU

	opFloatAdd
	opFloatSub
	opFloatMul
	opFloatDiv
	opFloatSqrt
	opFloatNeg
	opFloatAbs
	opFloatEq
	opFloatLess
	opFloatLessEq
	opFloatFromS
	opFloatFromU
	opFloatToS
	opFloatToU
	opFloatToFloat

	opLoad
	opLoadSigned
	opStore

	opUpper
	opLessPair
	opAtomic
	opBranch
	opSelect
	opSwitch

	opCount
)

// A shape says how the fields and places of a mach.Instr become machine instructions.
type shape uint8

const (
	shapeOwn shape = iota // the encoder has a case for the operation

	// The places in order, and with formImmediate then Imm.
	shapeInteger
	// The places in order. Size is that of the float; for opFloatToFloat, of the result.
	shapeFloat
	// The data, then a base unless Ref is in the frame. With a symbol in Ref, the base is its opUpper.
	shapeMemory
)

// The values of Form.
//
// opBranch ends in a test, as do opLessPair after its def, and opSelect after its def and the values
// for a true and a false Condition. A test is two places, and Condition counts the branches from BEQ.
// With formPair it is two high halves and two low ones, and only for order.
const (
	formImmediate = 1 + iota
	formPair
)

func conditionOf(branch isa.Op) mach.Condition { return mach.Condition(branch - isa.BEQ) }
func branchOf(c mach.Condition) isa.Op         { return isa.BEQ + isa.Op(c) }

type opDescription struct {
	name          string // if it is not the mnemonic
	op, immediate isa.Op
	shape         shape
	latency       uint8
	shortIfTied   bool
	effects       mach.Effects
}

// A division does not fault.
var ops = [opCount]opDescription{
	opAdd:              {op: isa.ADD, immediate: isa.ADDI, shape: shapeInteger, shortIfTied: true},
	opSub:              {op: isa.SUB, shape: shapeInteger, shortIfTied: true},
	opAnd:              {op: isa.AND, immediate: isa.ANDI, shape: shapeInteger, shortIfTied: true},
	opOr:               {op: isa.OR, immediate: isa.ORI, shape: shapeInteger, shortIfTied: true},
	opXor:              {op: isa.XOR, immediate: isa.XORI, shape: shapeInteger, shortIfTied: true},
	opShiftLeft:        {op: isa.SLL, immediate: isa.SLLI, shape: shapeInteger, shortIfTied: true},
	opShiftRight:       {op: isa.SRL, immediate: isa.SRLI, shape: shapeInteger, shortIfTied: true},
	opShiftRightSigned: {op: isa.SRA, immediate: isa.SRAI, shape: shapeInteger, shortIfTied: true},
	opLessS:            {op: isa.SLT, immediate: isa.SLTI, shape: shapeInteger},
	opLessU:            {op: isa.SLTU, immediate: isa.SLTIU, shape: shapeInteger},
	opMul:              {op: isa.MUL, shape: shapeInteger, latency: 3},
	opMulHighS:         {op: isa.MULH, shape: shapeInteger, latency: 3},
	opMulHighU:         {op: isa.MULHU, shape: shapeInteger, latency: 3},
	opDivS:             {op: isa.DIV, shape: shapeInteger, latency: 20},
	opDivU:             {op: isa.DIVU, shape: shapeInteger, latency: 20},
	opRemS:             {op: isa.REM, shape: shapeInteger, latency: 20},
	opRemU:             {op: isa.REMU, shape: shapeInteger, latency: 20},

	opFloatAdd:     {op: isa.FADDS, shape: shapeFloat, latency: 5},
	opFloatSub:     {op: isa.FSUBS, shape: shapeFloat, latency: 5},
	opFloatMul:     {op: isa.FMULS, shape: shapeFloat, latency: 5},
	opFloatDiv:     {op: isa.FDIVS, shape: shapeFloat, latency: 30},
	opFloatSqrt:    {op: isa.FSQRTS, shape: shapeFloat, latency: 30},
	opFloatNeg:     {op: isa.FSGNJNS, shape: shapeFloat, latency: 2},
	opFloatAbs:     {op: isa.FSGNJXS, shape: shapeFloat, latency: 2},
	opFloatEq:      {op: isa.FEQS, shape: shapeFloat, latency: 4},
	opFloatLess:    {op: isa.FLTS, shape: shapeFloat, latency: 4},
	opFloatLessEq:  {op: isa.FLES, shape: shapeFloat, latency: 4},
	opFloatFromS:   {op: isa.FCVTSW, shape: shapeFloat, latency: 3},
	opFloatFromU:   {op: isa.FCVTSWU, shape: shapeFloat, latency: 3},
	opFloatToS:     {op: isa.FCVTWS, shape: shapeFloat, latency: 4},
	opFloatToU:     {op: isa.FCVTWUS, shape: shapeFloat, latency: 4},
	opFloatToFloat: {op: isa.FCVTSD, shape: shapeFloat, latency: 3},

	opLoad:       {name: "load", shape: shapeMemory, effects: mach.Reads},
	opLoadSigned: {name: "load.signed", shape: shapeMemory, effects: mach.Reads},
	opStore:      {name: "store", shape: shapeMemory, effects: mach.Writes},

	opUpper:    {op: isa.LUI},
	opLessPair: {name: "less.pair", latency: 3},
	opAtomic:   {name: "atomic"},
	opBranch:   {name: "branch"},
	opSelect:   {name: "select", latency: 2},
	opSwitch:   {name: "switch", effects: mach.Barrier},
}

func opInfos(compressed bool) []mach.OpInfo {
	infos := make([]mach.OpInfo, opCount)
	for op, d := range ops {
		infos[op] = mach.OpInfo{Name: d.name, Latency: d.latency, Effects: d.effects}
		if d.name == "" {
			infos[op].Name = d.op.String()
		}
		if d.shortIfTied && compressed || mach.Op(op) == opSelect {
			infos[op].Traits = mach.PrefersTie
		}
	}
	return mach.WithSharedOps(infos)
}
