package thumb

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/risc"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

// The operations besides those of package risc.
const (
	opReverseSub = risc.FirstOwnOp + iota
	opMulWideS
	opMulWideU
	opZeroExtend8
	opZeroExtend16
	opSignExtend8
	opSignExtend16
	opFloatFromPair
	opFloatToPair
	opFloatMulAdd
	opFloatMulSub
	opPackSingles
	opUpperSingle
	opCount
)

// The shapes, which say how the fields and places of a mach.Instr become machine instructions.
const (
	shapeOwn mach.Shape = iota // the encoder has a case for the operation

	// The operands in order, of which the last is flexible: see Mode below. With an Exit the
	// instruction sets the flags, and a branch follows.
	shapeFlexible
	// The operands in order; floats have Size bytes.
	shapePlain
	// As shapePlain, but operand 1 is tied to operand 0 and not written out.
	shapeAccumulate
	// A float register of Size bytes, from one of Imm bytes.
	shapeConvert
	// def, use: Imm bits from bit Shift on.
	shapeExtract
	// The def and the first use of the low half, the same of the high half, then a second pair.
	shapePair
	// The data, then a base unless Ref is set, then by Form an index or the updated base.
	shapeMemory
)

// Mode is an isa.Shift by Instr.Shift for a flexible operand in a register, or else one of these.
const (
	modeImmediate     = risc.ModeImmediate // the operand, or the low half of a second pair, is the low half of Imm
	modeHighImmediate = 1 << 3             // the high half of a second pair is the high half of Imm
	modeUnaligned     = 1 << 4             // of a memory access
)

// The Form of risc.Branch and risc.Select is a test, which takes their last operands and sets the flags.
const (
	testCompare   = iota // a register with a flexible operand
	testSum              // the same, adding
	testAnd              // the same, for common bits
	testOr               // the same, for any bits
	testSingle           // two floats, or with modeImmediate one with zero
	testDouble           // the same
	testPair             // two pairs, for order alone
	testPairEqual        // two pairs, for equality alone
	testMask      = 7

	// risc.Select has a def, the value for a false Condition and that for a true one. These bits of its
	// Form say that a value is no operand, but the low or the high half of Offset.
	formFalseImmediate = 1 << 3
	formTrueImmediate  = 1 << 4

	// The flags already hold the outcome of the test. Only the last pass, the peephole, can know that.
	formTested = 1 << 5
)

var ops = [opCount]mach.Row[isa.Op]{
	risc.Add:              {Code: isa.ADD, Shape: shapeFlexible, Traits: mach.PrefersTie},
	risc.Sub:              {Code: isa.SUB, Shape: shapeFlexible, Traits: mach.PrefersTie},
	opReverseSub:          {Code: isa.RSB, Shape: shapeFlexible},
	risc.And:              {Code: isa.AND, Shape: shapeFlexible, Traits: mach.PrefersTie},
	risc.ClearBits:        {Code: isa.BIC, Shape: shapeFlexible, Traits: mach.PrefersTie},
	risc.Or:               {Code: isa.ORR, Shape: shapeFlexible, Traits: mach.PrefersTie},
	risc.OrNot:            {Code: isa.ORN, Shape: shapeFlexible},
	risc.Xor:              {Code: isa.EOR, Shape: shapeFlexible, Traits: mach.PrefersTie},
	risc.Not:              {Code: isa.MVN, Shape: shapeFlexible},
	risc.ShiftLeft:        {Code: isa.LSL, Shape: shapeFlexible},
	risc.ShiftRight:       {Code: isa.LSR, Shape: shapeFlexible},
	risc.ShiftRightSigned: {Code: isa.ASR, Shape: shapeFlexible},
	risc.Rotate:           {Code: isa.ROR, Shape: shapeFlexible},

	risc.Mul:           {Code: isa.MUL, Shape: shapePlain, Latency: 3, Traits: mach.PrefersTie},
	risc.MulAdd:        {Code: isa.MLA, Shape: shapePlain, Latency: 3},
	risc.MulSub:        {Code: isa.MLS, Shape: shapePlain, Latency: 3},
	opMulWideS:         {Code: isa.SMULL, Shape: shapePlain, Latency: 4},
	opMulWideU:         {Code: isa.UMULL, Shape: shapePlain, Latency: 4},
	risc.DivS:          {Code: isa.SDIV, Shape: shapePlain, Latency: 10, Effects: mach.Guarded},
	risc.DivU:          {Code: isa.UDIV, Shape: shapePlain, Latency: 10, Effects: mach.Guarded},
	risc.LeadingZeros:  {Code: isa.CLZ, Shape: shapePlain},
	risc.ReverseBits:   {Code: isa.RBIT, Shape: shapePlain},
	risc.SwapBytes:     {Code: isa.REV, Shape: shapePlain},
	risc.SwapHalfBytes: {Code: isa.REV16, Shape: shapePlain},
	opZeroExtend8:      {Code: isa.UXTB, Shape: shapePlain},
	opZeroExtend16:     {Code: isa.UXTH, Shape: shapePlain},
	opSignExtend8:      {Code: isa.SXTB, Shape: shapePlain},
	opSignExtend16:     {Code: isa.SXTH, Shape: shapePlain},
	risc.FloatAdd:      {Code: isa.VADD, Shape: shapePlain, Latency: 4},
	risc.FloatSub:      {Code: isa.VSUB, Shape: shapePlain, Latency: 4},
	risc.FloatMul:      {Code: isa.VMUL, Shape: shapePlain, Latency: 6},
	risc.FloatDiv:      {Code: isa.VDIV, Shape: shapePlain, Latency: 25},
	risc.FloatNeg:      {Code: isa.VNEG, Shape: shapePlain, Latency: 2},
	risc.FloatAbs:      {Code: isa.VABS, Shape: shapePlain, Latency: 2},
	risc.FloatSqrt:     {Code: isa.VSQRT, Shape: shapePlain, Latency: 28},
	opFloatFromPair:    {Name: "vmov.join", Code: isa.VMOV, Shape: shapePlain, Latency: 2},
	opFloatToPair:      {Name: "vmov.split", Code: isa.VMOV, Shape: shapePlain, Latency: 3},

	opFloatMulAdd: {Code: isa.VMLA, Shape: shapeAccumulate, Latency: 9},
	opFloatMulSub: {Code: isa.VMLS, Shape: shapeAccumulate, Latency: 9},

	risc.FloatToFloat: {Code: isa.VCVT, Shape: shapeConvert, Latency: 4},
	risc.FloatFromS:   {Name: "vcvt.from.s", Code: isa.VCVTFromSigned, Shape: shapeConvert, Latency: 4},
	risc.FloatFromU:   {Name: "vcvt.from.u", Code: isa.VCVTFromUnsigned, Shape: shapeConvert, Latency: 4},
	risc.FloatToS:     {Name: "vcvt.to.s", Code: isa.VCVTToSigned, Shape: shapeConvert, Latency: 4},
	risc.FloatToU:     {Name: "vcvt.to.u", Code: isa.VCVTToUnsigned, Shape: shapeConvert, Latency: 4},

	risc.ExtractS: {Code: isa.SBFX, Shape: shapeExtract},
	risc.ExtractU: {Code: isa.UBFX, Shape: shapeExtract},

	risc.AddPair: {Name: "add.pair", Code: isa.ADD, Shape: shapePair, Latency: 2, Traits: mach.PrefersTie},
	risc.SubPair: {Name: "sub.pair", Code: isa.SUB, Shape: shapePair, Latency: 2, Traits: mach.PrefersTie},

	risc.Load:       {Name: "load", Shape: shapeMemory, Effects: mach.Reads},
	risc.LoadSigned: {Name: "load.signed", Shape: shapeMemory, Effects: mach.Reads},
	risc.Store:      {Name: "store", Shape: shapeMemory, Effects: mach.Writes},
	risc.LoadPair:   {Code: isa.LDRD, Shape: shapeMemory, Effects: mach.Reads},
	risc.StorePair:  {Code: isa.STRD, Shape: shapeMemory, Effects: mach.Writes},

	opPackSingles: {Name: "pack.singles", Traits: mach.PrefersTie},
	opUpperSingle: {Name: "upper.single"},
	risc.Atomic:   {Name: "atomic"},
	risc.Branch:   {Name: "branch"},
	risc.Select:   {Name: "select", Latency: 2, Traits: mach.PrefersTie},
	risc.Switch:   {Name: "switch", Effects: mach.Barrier},
}

// conditionOf returns the condition of an instruction as the assembler has it.
func conditionOf(instr *mach.Instr) isa.Condition { return isa.EQ + isa.Condition(instr.Condition) }
