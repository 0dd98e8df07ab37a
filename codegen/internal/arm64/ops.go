package arm64

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
)

// The operations, grouped by their shape.
const (
	opAdd mach.Op = mach.FirstTargetOp + iota
	opSub
	opAddChecked
	opSubChecked
	opNeg
	opAnd
	opClearBits
	opOr
	opOrNot
	opXor
	opXorNot
	opNot
	opShiftLeft
	opShiftRight
	opShiftRightSigned
	opRotate
	opFunnel

	opMul
	opMulAdd
	opMulSub
	opMulHighS
	opMulHighU
	opDivS
	opDivU
	opLeadingZeros
	opReverseBits
	opSwapBytes
	opSwapHalfBytes
	opFloatAdd
	opFloatSub
	opFloatMul
	opFloatDiv
	opFloatNeg
	opFloatAbs
	opFloatSqrt

	opMulLongS
	opMulLongU
	opMulAddLongS
	opMulAddLongU
	opFloatToFloat
	opFloatFromS
	opFloatFromU
	opFloatToS
	opFloatToU

	opExtractS
	opExtractU
	opDepositS
	opDepositU

	opAddPair
	opSubPair

	opLoad
	opLoadSigned
	opStore
	opLoadPair
	opStorePair

	opSelect
	opSelectIncrement
	opSelectInvert
	opSelectNegate
	opSelectFloat
	opTruth

	opPage
	opCountOnes
	opAtomic
	opBranch
	opSwitch

	opCount
)

// A shape says how the fields and places of a mach.Instr become machine instructions.
type shape uint8

const (
	shapeOwn shape = iota // the encoder has a case for the operation

	// The places in order, of which the last is flexible: see Mode below. A branch follows for an Exit.
	shapeFlexible
	// The places in order.
	shapePlain
	// The same, but places 1 and 2 have Imm bytes.
	shapeConvert
	// def, use: a field of Imm bits, from or to bit Shift.
	shapeField
	// The def and the two uses of the low half, and the same of the high half.
	shapePair
	// The data, then a base unless Ref is in the frame, then by Form an index or the updated base.
	// With a symbol in Ref, the base is its opPage.
	shapeMemory
	// A def, the value for a true Condition and that for a false one, and a test. opTruth has no values.
	shapeChoice
)

// The Mode of a flexible operand or an index is an isa.Modifier by Instr.Shift. Or it is this, and the operand is Imm.
const modeImmediate = 0x80

// The Form of a memory access.
const (
	formOffset = iota
	formIndexed
	formPostIndexed // Offset is added to the base afterwards
)

// The Form of opBranch and of a choice is a test, which takes their last places and sets the flags.
const (
	testCompare = iota // a register with a flexible operand
	testSum            // the same, adding
	testAnd            // the same, for common bits
	testFloat          // two floats, or with modeImmediate one with zero
	testPair           // two low halves and two high ones, for order alone
	testMask    = 7

	formWide = 1 << 3 // the test is on eight bytes

	// The flags already hold the outcome of the test. Only the last pass, the peephole, can know that.
	formTested = 1 << 4

	// A conditional comparison follows the test. It takes the places after it, and Offset holds its chain.
	formChained = 1 << 5
)

// A chain describes a comparison that is made only if the test before it ends in a condition. Otherwise
// it sets flags. Its second operand is constant, unless that is noConstant.
type chain struct {
	condition             isa.Condition
	flags, size, constant uint8
}

const noConstant = 0xff

func (c chain) pack() int32 {
	return int32(c.condition)<<24 | int32(c.flags)<<16 | int32(c.size)<<8 | int32(c.constant)
}

func chainOf(instr *mach.Instr) chain {
	packed := instr.Offset
	return chain{isa.Condition(packed >> 24), uint8(packed >> 16), uint8(packed >> 8), uint8(packed)}
}

type opDescription struct {
	name    string // if it is not the mnemonic
	op      isa.Op
	shape   shape
	latency uint8
	effects mach.Effects
}

// The latencies are those of an in-order core, which is where the schedule matters. A division does not fault.
var ops = [opCount]opDescription{
	opAdd:              {op: isa.ADD, shape: shapeFlexible},
	opSub:              {op: isa.SUB, shape: shapeFlexible},
	opAddChecked:       {op: isa.ADDS, shape: shapeFlexible},
	opSubChecked:       {op: isa.SUBS, shape: shapeFlexible},
	opNeg:              {op: isa.NEG, shape: shapeFlexible},
	opAnd:              {op: isa.AND, shape: shapeFlexible},
	opClearBits:        {op: isa.BIC, shape: shapeFlexible},
	opOr:               {op: isa.ORR, shape: shapeFlexible},
	opOrNot:            {op: isa.ORN, shape: shapeFlexible},
	opXor:              {op: isa.EOR, shape: shapeFlexible},
	opXorNot:           {op: isa.EON, shape: shapeFlexible},
	opNot:              {op: isa.MVN, shape: shapeFlexible},
	opShiftLeft:        {op: isa.LSL, shape: shapeFlexible},
	opShiftRight:       {op: isa.LSR, shape: shapeFlexible},
	opShiftRightSigned: {op: isa.ASR, shape: shapeFlexible},
	opRotate:           {op: isa.ROR, shape: shapeFlexible},
	opFunnel:           {op: isa.EXTR, shape: shapeFlexible},

	opMul:           {op: isa.MUL, shape: shapePlain, latency: 4},
	opMulAdd:        {op: isa.MADD, shape: shapePlain, latency: 4},
	opMulSub:        {op: isa.MSUB, shape: shapePlain, latency: 4},
	opMulHighS:      {op: isa.SMULH, shape: shapePlain, latency: 6},
	opMulHighU:      {op: isa.UMULH, shape: shapePlain, latency: 6},
	opDivS:          {op: isa.SDIV, shape: shapePlain, latency: 12},
	opDivU:          {op: isa.UDIV, shape: shapePlain, latency: 12},
	opLeadingZeros:  {op: isa.CLZ, shape: shapePlain},
	opReverseBits:   {op: isa.RBIT, shape: shapePlain},
	opSwapBytes:     {op: isa.REV, shape: shapePlain},
	opSwapHalfBytes: {op: isa.REV16, shape: shapePlain},
	opFloatAdd:      {op: isa.FADD, shape: shapePlain, latency: 4},
	opFloatSub:      {op: isa.FSUB, shape: shapePlain, latency: 4},
	opFloatMul:      {op: isa.FMUL, shape: shapePlain, latency: 4},
	opFloatDiv:      {op: isa.FDIV, shape: shapePlain, latency: 20},
	opFloatNeg:      {op: isa.FNEG, shape: shapePlain, latency: 2},
	opFloatAbs:      {op: isa.FABS, shape: shapePlain, latency: 2},
	opFloatSqrt:     {op: isa.FSQRT, shape: shapePlain, latency: 20},

	opMulLongS:     {op: isa.SMULL, shape: shapeConvert, latency: 3},
	opMulLongU:     {op: isa.UMULL, shape: shapeConvert, latency: 3},
	opMulAddLongS:  {op: isa.SMADDL, shape: shapeConvert, latency: 3},
	opMulAddLongU:  {op: isa.UMADDL, shape: shapeConvert, latency: 3},
	opFloatToFloat: {op: isa.FCVT, shape: shapeConvert, latency: 4},
	opFloatFromS:   {op: isa.SCVTF, shape: shapeConvert, latency: 5},
	opFloatFromU:   {op: isa.UCVTF, shape: shapeConvert, latency: 5},
	opFloatToS:     {op: isa.FCVTZS, shape: shapeConvert, latency: 4},
	opFloatToU:     {op: isa.FCVTZU, shape: shapeConvert, latency: 4},

	opExtractS: {op: isa.SBFX, shape: shapeField},
	opExtractU: {op: isa.UBFX, shape: shapeField},
	opDepositS: {op: isa.SBFIZ, shape: shapeField},
	opDepositU: {op: isa.UBFIZ, shape: shapeField},

	opAddPair: {name: "add.pair", op: isa.ADDS, shape: shapePair, latency: 2},
	opSubPair: {name: "sub.pair", op: isa.SUBS, shape: shapePair, latency: 2},

	opLoad:       {name: "load", shape: shapeMemory, effects: mach.Reads},
	opLoadSigned: {name: "load.signed", shape: shapeMemory, effects: mach.Reads},
	opStore:      {name: "store", shape: shapeMemory, effects: mach.Writes},
	opLoadPair:   {op: isa.LDP, shape: shapeMemory, effects: mach.Reads},
	opStorePair:  {op: isa.STP, shape: shapeMemory, effects: mach.Writes},

	opSelect:          {op: isa.CSEL, shape: shapeChoice, latency: 2},
	opSelectIncrement: {op: isa.CSINC, shape: shapeChoice, latency: 2},
	opSelectInvert:    {op: isa.CSINV, shape: shapeChoice, latency: 2},
	opSelectNegate:    {op: isa.CSNEG, shape: shapeChoice, latency: 2},
	opSelectFloat:     {op: isa.FCSEL, shape: shapeChoice, latency: 4},
	opTruth:           {op: isa.CSET, shape: shapeChoice, latency: 2},

	opPage:      {op: isa.ADRP},
	opCountOnes: {op: isa.CNT, latency: 10},
	opAtomic:    {name: "atomic"},
	opBranch:    {name: "branch"},
	opSwitch:    {name: "switch", effects: mach.Barrier},
}

func opInfos() []mach.OpInfo {
	infos := make([]mach.OpInfo, opCount)
	for op, d := range ops {
		infos[op] = mach.OpInfo{Name: d.name, Latency: d.latency, Effects: d.effects}
		if d.name == "" {
			infos[op].Name = d.op.String()
		}
	}
	return mach.WithSharedOps(infos)
}
