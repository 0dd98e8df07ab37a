package arm64

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/arm64"
)

// The operations besides those of package risc.
const (
	opAddChecked = risc.FirstOwnOp + iota
	opSubChecked
	opNeg
	opXorNot
	opFunnel
	opMulLongS
	opMulLongU
	opMulAddLongS
	opMulAddLongU
	opDepositS
	opDepositU
	opSelectIncrement
	opSelectInvert
	opSelectNegate
	opSelectFloat
	opTruth
	opCountOnes
	opCount
)

// The shapes, which say how the fields and places of a mach.Instr become machine instructions.
const (
	shapeOwn mach.Shape = iota // the encoder has a case for the operation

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
	// With a symbol in Ref, the base is its risc.Upper.
	shapeMemory
	// A def, the value for a true Condition and that for a false one, and a test. opTruth has no values.
	shapeChoice
)

// The Mode of a flexible operand or an index is an isa.Modifier by Instr.Shift, or else risc.ModeImmediate.

// The Form of risc.Branch and of a choice is a test, which takes their last places and sets the flags.
const (
	testCompare = iota // a register with a flexible operand
	testSum            // the same, adding
	testAnd            // the same, for common bits
	testFloat          // two floats, or with risc.ModeImmediate one with zero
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
	condition             mach.Condition
	flags, size, constant uint8
}

const noConstant = 0xff

func (c chain) pack() int32 {
	return int32(c.condition)<<24 | int32(c.flags)<<16 | int32(c.size)<<8 | int32(c.constant)
}

func chainOf(instr *mach.Instr) chain {
	packed := instr.Offset
	return chain{mach.Condition(packed >> 24), uint8(packed >> 16), uint8(packed >> 8), uint8(packed)}
}

// The latencies are those of an in-order core, which is where the schedule matters. A division does not fault.
var ops = [opCount]mach.Row[isa.Op]{
	risc.Add:              {Code: isa.ADD, Shape: shapeFlexible},
	risc.Sub:              {Code: isa.SUB, Shape: shapeFlexible},
	opAddChecked:          {Code: isa.ADDS, Shape: shapeFlexible},
	opSubChecked:          {Code: isa.SUBS, Shape: shapeFlexible},
	opNeg:                 {Code: isa.NEG, Shape: shapeFlexible},
	risc.And:              {Code: isa.AND, Shape: shapeFlexible},
	risc.ClearBits:        {Code: isa.BIC, Shape: shapeFlexible},
	risc.Or:               {Code: isa.ORR, Shape: shapeFlexible},
	risc.OrNot:            {Code: isa.ORN, Shape: shapeFlexible},
	risc.Xor:              {Code: isa.EOR, Shape: shapeFlexible},
	opXorNot:              {Code: isa.EON, Shape: shapeFlexible},
	risc.Not:              {Code: isa.MVN, Shape: shapeFlexible},
	risc.ShiftLeft:        {Code: isa.LSL, Shape: shapeFlexible},
	risc.ShiftRight:       {Code: isa.LSR, Shape: shapeFlexible},
	risc.ShiftRightSigned: {Code: isa.ASR, Shape: shapeFlexible},
	risc.Rotate:           {Code: isa.ROR, Shape: shapeFlexible},
	opFunnel:              {Code: isa.EXTR, Shape: shapeFlexible},

	risc.Mul:           {Code: isa.MUL, Shape: shapePlain, Latency: 4},
	risc.MulAdd:        {Code: isa.MADD, Shape: shapePlain, Latency: 4},
	risc.MulSub:        {Code: isa.MSUB, Shape: shapePlain, Latency: 4},
	risc.MulHighS:      {Code: isa.SMULH, Shape: shapePlain, Latency: 6},
	risc.MulHighU:      {Code: isa.UMULH, Shape: shapePlain, Latency: 6},
	risc.DivS:          {Code: isa.SDIV, Shape: shapePlain, Latency: 12},
	risc.DivU:          {Code: isa.UDIV, Shape: shapePlain, Latency: 12},
	risc.LeadingZeros:  {Code: isa.CLZ, Shape: shapePlain},
	risc.ReverseBits:   {Code: isa.RBIT, Shape: shapePlain},
	risc.SwapBytes:     {Code: isa.REV, Shape: shapePlain},
	risc.SwapHalfBytes: {Code: isa.REV16, Shape: shapePlain},
	risc.FloatAdd:      {Code: isa.FADD, Shape: shapePlain, Latency: 4},
	risc.FloatSub:      {Code: isa.FSUB, Shape: shapePlain, Latency: 4},
	risc.FloatMul:      {Code: isa.FMUL, Shape: shapePlain, Latency: 4},
	risc.FloatDiv:      {Code: isa.FDIV, Shape: shapePlain, Latency: 20},
	risc.FloatNeg:      {Code: isa.FNEG, Shape: shapePlain, Latency: 2},
	risc.FloatAbs:      {Code: isa.FABS, Shape: shapePlain, Latency: 2},
	risc.FloatSqrt:     {Code: isa.FSQRT, Shape: shapePlain, Latency: 20},

	opMulLongS:        {Code: isa.SMULL, Shape: shapeConvert, Latency: 3},
	opMulLongU:        {Code: isa.UMULL, Shape: shapeConvert, Latency: 3},
	opMulAddLongS:     {Code: isa.SMADDL, Shape: shapeConvert, Latency: 3},
	opMulAddLongU:     {Code: isa.UMADDL, Shape: shapeConvert, Latency: 3},
	risc.FloatToFloat: {Code: isa.FCVT, Shape: shapeConvert, Latency: 4},
	risc.FloatFromS:   {Code: isa.SCVTF, Shape: shapeConvert, Latency: 5},
	risc.FloatFromU:   {Code: isa.UCVTF, Shape: shapeConvert, Latency: 5},
	risc.FloatToS:     {Code: isa.FCVTZS, Shape: shapeConvert, Latency: 4},
	risc.FloatToU:     {Code: isa.FCVTZU, Shape: shapeConvert, Latency: 4},

	risc.ExtractS: {Code: isa.SBFX, Shape: shapeField},
	risc.ExtractU: {Code: isa.UBFX, Shape: shapeField},
	opDepositS:    {Code: isa.SBFIZ, Shape: shapeField},
	opDepositU:    {Code: isa.UBFIZ, Shape: shapeField},

	risc.AddPair: {Name: "add.pair", Code: isa.ADDS, Shape: shapePair, Latency: 2},
	risc.SubPair: {Name: "sub.pair", Code: isa.SUBS, Shape: shapePair, Latency: 2},

	risc.Load:       {Name: "load", Shape: shapeMemory, Effects: mach.Reads},
	risc.LoadSigned: {Name: "load.signed", Shape: shapeMemory, Effects: mach.Reads},
	risc.Store:      {Name: "store", Shape: shapeMemory, Effects: mach.Writes},
	risc.LoadPair:   {Code: isa.LDP, Shape: shapeMemory, Effects: mach.Reads},
	risc.StorePair:  {Code: isa.STP, Shape: shapeMemory, Effects: mach.Writes},

	risc.Select:       {Code: isa.CSEL, Shape: shapeChoice, Latency: 2},
	opSelectIncrement: {Code: isa.CSINC, Shape: shapeChoice, Latency: 2},
	opSelectInvert:    {Code: isa.CSINV, Shape: shapeChoice, Latency: 2},
	opSelectNegate:    {Code: isa.CSNEG, Shape: shapeChoice, Latency: 2},
	opSelectFloat:     {Code: isa.FCSEL, Shape: shapeChoice, Latency: 4},
	opTruth:           {Code: isa.CSET, Shape: shapeChoice, Latency: 2},

	risc.Upper:  {Code: isa.ADRP},
	opCountOnes: {Code: isa.CNT, Latency: 10},
	risc.Atomic: {Name: "atomic"},
	risc.Branch: {Name: "branch"},
	risc.Switch: {Name: "switch", Effects: mach.Barrier},
}
