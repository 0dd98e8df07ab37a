package thumb

import (
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	isa "github.com/secc-lang/secc/internal/asm/thumb"
)

// The operations, grouped by their shape.
const (
	opAdd mach.Op = mach.FirstTargetOp + iota
	opSub
	opReverseSub
	opAnd
	opClearBits
	opOr
	opOrNot
	opXor
	opNot
	opShiftLeft // the four shifts are in the order of isa.Shift
	opShiftRight
	opShiftRightSigned
	opRotate

	opMul
	opMulAdd
	opMulSub
	opMulWideS
	opMulWideU
	opDivS
	opDivU
	opLeadingZeros
	opReverseBits
	opSwapBytes
	opSwapHalfBytes
	opZeroExtend8
	opZeroExtend16
	opSignExtend8
	opSignExtend16
	opFloatAdd
	opFloatSub
	opFloatMul
	opFloatDiv
	opFloatNeg
	opFloatAbs
	opFloatSqrt
	opFloatFromPair
	opFloatToPair

	opFloatMulAdd
	opFloatMulSub

	opFloatToFloat
	opFloatFromS
	opFloatFromU
	opFloatToS
	opFloatToU

	opExtractS
	opExtractU

	opAddPair
	opSubPair

	opLoad
	opLoadSigned
	opStore
	opLoadPair
	opStorePair

	opPackSingles
	opUpperSingle
	opAtomic
	opBranch
	opSelect
	opSwitch

	opCount
)

// A shape says how the fields and operands of a mach.Instr become machine instructions.
type shape uint8

const (
	shapeOwn shape = iota // the encoder has a case for the operation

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
	modeImmediate     = 1 << 2 // the operand, or the low half of a second pair, is the low half of Imm
	modeHighImmediate = 1 << 3 // the high half of a second pair is the high half of Imm
	modeUnaligned     = 1 << 4 // of a memory access
)

// The Form of a memory access.
const (
	formOffset      = iota
	formIndexed     // by the index shifted left by Shift
	formPostIndexed // Offset is added to the base afterwards
)

// The Form of opBranch and opSelect is a test, which takes their last operands and sets the flags.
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

	// opSelect has a def, the value for a false Condition and that for a true one. These bits of its
	// Form say that a value is no operand, but the low or the high half of Offset.
	formFalseImmediate = 1 << 3
	formTrueImmediate  = 1 << 4

	// The flags already hold the outcome of the test. Only the last pass, the peephole, can know that.
	formTested = 1 << 5
)

type opDescription struct {
	name    string // if it is not the mnemonic
	op      isa.Op
	shape   shape
	latency uint8
	traits  mach.OpTraits
	effects mach.Effects
}

const shortIfTied = mach.PrefersTie

var ops = [opCount]opDescription{
	opAdd:              {op: isa.ADD, shape: shapeFlexible, traits: shortIfTied},
	opSub:              {op: isa.SUB, shape: shapeFlexible, traits: shortIfTied},
	opReverseSub:       {op: isa.RSB, shape: shapeFlexible},
	opAnd:              {op: isa.AND, shape: shapeFlexible, traits: shortIfTied},
	opClearBits:        {op: isa.BIC, shape: shapeFlexible, traits: shortIfTied},
	opOr:               {op: isa.ORR, shape: shapeFlexible, traits: shortIfTied},
	opOrNot:            {op: isa.ORN, shape: shapeFlexible},
	opXor:              {op: isa.EOR, shape: shapeFlexible, traits: shortIfTied},
	opNot:              {op: isa.MVN, shape: shapeFlexible},
	opShiftLeft:        {op: isa.LSL, shape: shapeFlexible},
	opShiftRight:       {op: isa.LSR, shape: shapeFlexible},
	opShiftRightSigned: {op: isa.ASR, shape: shapeFlexible},
	opRotate:           {op: isa.ROR, shape: shapeFlexible},

	opMul:           {op: isa.MUL, shape: shapePlain, latency: 3, traits: shortIfTied},
	opMulAdd:        {op: isa.MLA, shape: shapePlain, latency: 3},
	opMulSub:        {op: isa.MLS, shape: shapePlain, latency: 3},
	opMulWideS:      {op: isa.SMULL, shape: shapePlain, latency: 4},
	opMulWideU:      {op: isa.UMULL, shape: shapePlain, latency: 4},
	opDivS:          {op: isa.SDIV, shape: shapePlain, latency: 10, effects: mach.Guarded},
	opDivU:          {op: isa.UDIV, shape: shapePlain, latency: 10, effects: mach.Guarded},
	opLeadingZeros:  {op: isa.CLZ, shape: shapePlain},
	opReverseBits:   {op: isa.RBIT, shape: shapePlain},
	opSwapBytes:     {op: isa.REV, shape: shapePlain},
	opSwapHalfBytes: {op: isa.REV16, shape: shapePlain},
	opZeroExtend8:   {op: isa.UXTB, shape: shapePlain},
	opZeroExtend16:  {op: isa.UXTH, shape: shapePlain},
	opSignExtend8:   {op: isa.SXTB, shape: shapePlain},
	opSignExtend16:  {op: isa.SXTH, shape: shapePlain},
	opFloatAdd:      {op: isa.VADD, shape: shapePlain, latency: 4},
	opFloatSub:      {op: isa.VSUB, shape: shapePlain, latency: 4},
	opFloatMul:      {op: isa.VMUL, shape: shapePlain, latency: 6},
	opFloatDiv:      {op: isa.VDIV, shape: shapePlain, latency: 25},
	opFloatNeg:      {op: isa.VNEG, shape: shapePlain, latency: 2},
	opFloatAbs:      {op: isa.VABS, shape: shapePlain, latency: 2},
	opFloatSqrt:     {op: isa.VSQRT, shape: shapePlain, latency: 28},
	opFloatFromPair: {name: "vmov.join", op: isa.VMOV, shape: shapePlain, latency: 2},
	opFloatToPair:   {name: "vmov.split", op: isa.VMOV, shape: shapePlain, latency: 3},

	opFloatMulAdd: {op: isa.VMLA, shape: shapeAccumulate, latency: 9},
	opFloatMulSub: {op: isa.VMLS, shape: shapeAccumulate, latency: 9},

	opFloatToFloat: {op: isa.VCVT, shape: shapeConvert, latency: 4},
	opFloatFromS:   {name: "vcvt.from.s", op: isa.VCVTFromSigned, shape: shapeConvert, latency: 4},
	opFloatFromU:   {name: "vcvt.from.u", op: isa.VCVTFromUnsigned, shape: shapeConvert, latency: 4},
	opFloatToS:     {name: "vcvt.to.s", op: isa.VCVTToSigned, shape: shapeConvert, latency: 4},
	opFloatToU:     {name: "vcvt.to.u", op: isa.VCVTToUnsigned, shape: shapeConvert, latency: 4},

	opExtractS: {op: isa.SBFX, shape: shapeExtract},
	opExtractU: {op: isa.UBFX, shape: shapeExtract},

	opAddPair: {name: "add.pair", op: isa.ADD, shape: shapePair, latency: 2, traits: mach.PrefersTie},
	opSubPair: {name: "sub.pair", op: isa.SUB, shape: shapePair, latency: 2, traits: mach.PrefersTie},

	opLoad:       {name: "load", shape: shapeMemory, effects: mach.Reads},
	opLoadSigned: {name: "load.signed", shape: shapeMemory, effects: mach.Reads},
	opStore:      {name: "store", shape: shapeMemory, effects: mach.Writes},
	opLoadPair:   {op: isa.LDRD, shape: shapeMemory, effects: mach.Reads},
	opStorePair:  {op: isa.STRD, shape: shapeMemory, effects: mach.Writes},

	opPackSingles: {name: "pack.singles", traits: mach.PrefersTie},
	opUpperSingle: {name: "upper.single"},
	opAtomic:      {name: "atomic"},
	opBranch:      {name: "branch"},
	opSelect:      {name: "select", latency: 2, traits: mach.PrefersTie},
	opSwitch:      {name: "switch", effects: mach.Barrier},
}

func opInfos() []mach.OpInfo {
	infos := make([]mach.OpInfo, opCount)
	for op, d := range ops {
		infos[op] = mach.OpInfo{Name: d.name, Latency: d.latency, Effects: d.effects, Traits: d.traits}
		if d.name == "" {
			infos[op].Name = d.op.String()
		}
	}
	return mach.WithSharedOps(infos)
}

func conditionOf(cond isa.Condition) mach.Condition { return mach.Condition(cond - isa.EQ) }
func condOf(instr *mach.Instr) isa.Condition        { return isa.EQ + isa.Condition(instr.Condition) }

type builder struct{ isel.Builder }

func build(op mach.Op, operands ...mach.Operand) builder {
	return builder{isel.Build(op, 4, operands...)}
}

func (b *builder) immediate(value int32) { b.Mode, b.Imm = modeImmediate, int64(value) }

func (b *builder) shifted(r mach.Reg, shift isa.Shift, amount uint8) {
	b.Mode, b.Shift = uint8(shift), amount
	b.Add(mach.Use(r))
}

func (b *builder) exit(exit mach.Exit, cond isa.Condition) {
	b.Exit, b.Condition = exit, conditionOf(cond)
}

// emitWord emits an operation on words that takes nothing but registers.
func emitWord(s *isel.State, op mach.Op, operands ...mach.Operand) {
	s.Emit(mach.Instr{Op: op, Size: 4}, operands...)
}

// emitImmediate emits a flexible operation on a register and a constant.
func emitImmediate(s *isel.State, op mach.Op, result, source mach.Reg, value int32) {
	s.Emit(mach.Instr{Op: op, Size: 4, Mode: modeImmediate, Imm: int64(value)}, mach.Def(result), mach.Use(source))
}
