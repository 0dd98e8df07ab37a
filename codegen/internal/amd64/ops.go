package amd64

import (
	"github.com/secc-lang/secc/codegen/internal/mach"
	x86 "github.com/secc-lang/secc/internal/asm/amd64"
)

// The operations. Where one takes a "source", its Form says what that is.
const (
	// A tied def and use, then a source; or, in the forms that write memory, only a source.
	opAdd = mach.FirstTargetOp + iota
	opSub
	opAnd
	opOr
	opXor
	opMul
	opShl // a count in a register is in rcx
	opShr
	opSar
	opRol
	opRor
	opFloatAdd
	opFloatSub
	opFloatMul
	opFloatDiv
	opFloatMin
	opFloatMax
	opFloatAnd
	opFloatXor

	// A tied def and use.
	opNeg
	opNot
	opSwapBytes
	opSqrt
	opWiden
	opNarrow

	// A def and a source.
	opLoad // also stores, in the forms that write memory
	opLea
	opZeroExtend8
	opZeroExtend16
	opSignExtend8
	opSignExtend16
	opSignExtend32
	opMulImmediate // by Imm
	opCountOnes
	opLeadingZeros
	opTrailingZeros
	opIntToSingle
	opIntToDouble
	opSingleToInt
	opDoubleToInt
	opLoadFloat // also stores

	// A def and two uses.
	opShlAny
	opShrAny
	opSarAny
	opScanReverse // the second use is the result for zero
	opScanForward

	// Fixed defs and uses in rax and rdx, and last a source.
	opMulWideS
	opMulWideU
	opDivS
	opDivU
	opSpreadSign // has no source

	// The operands of the action in Mode, then a left side and a source; or only a source in memory and Imm.
	opCompare
	opTest
	opBitTest
	opFloatCompare
	opTryAdd // these two have a temporary before the left side
	opTryMul

	opAtomic    // see selectAtomic
	opJumpTable // on a use; Imm indexes Func.Tables
	opCount
)

// The forms of a source. The registers of an address are the last operands.
const (
	formRegister uint8 = iota // the last operand, perhaps in its spill slot
	formImmediate
	formMemory
	formMemoryImmediate // memory is the destination, and Imm the source
	formMemoryRegister  // memory is the destination, and operand 0 the source
)

// The bits of Instr.Mode.
const (
	hasBase uint8 = 1 << iota
	hasIndex
	actionSet   // a comparison writes 0 or 1 to a def
	actionMove  // a comparison overwrites a tied def and use with a third operand, if it holds
	movesNarrow // that move is of 32 bits
	triesNarrow // a division, which gets zero in rdx, is done in 32 bits if its operands fit
	flagsReady  // the instruction before left the flags as this comparison would
)

// After a comparison of floats, equality also depends on the parity flag.
const (
	floatEqual    mach.Condition = 16
	floatNotEqual mach.Condition = 17
)

func condition(c x86.Condition) mach.Condition { return mach.Condition(c) }

// A Variant is for an operation of four bytes.
var ops = [opCount]mach.Row[x86.Op]{
	opAdd:      {Code: x86.ADD, Traits: mach.Commutative},
	opSub:      {Code: x86.SUB},
	opAnd:      {Code: x86.AND, Traits: mach.Commutative},
	opOr:       {Code: x86.OR, Traits: mach.Commutative},
	opXor:      {Code: x86.XOR, Traits: mach.Commutative},
	opMul:      {Code: x86.IMUL, Latency: 3, Traits: mach.Commutative},
	opShl:      {Code: x86.SHL},
	opShr:      {Code: x86.SHR},
	opSar:      {Code: x86.SAR},
	opRol:      {Code: x86.ROL},
	opRor:      {Code: x86.ROR},
	opFloatAdd: {Code: x86.ADDSD, Variant: x86.ADDSS, Latency: 3, Traits: mach.Commutative},
	opFloatSub: {Code: x86.SUBSD, Variant: x86.SUBSS, Latency: 3},
	opFloatMul: {Code: x86.MULSD, Variant: x86.MULSS, Latency: 4, Traits: mach.Commutative},
	opFloatDiv: {Code: x86.DIVSD, Variant: x86.DIVSS, Latency: 14},
	opFloatMin: {Code: x86.MINSD, Variant: x86.MINSS, Latency: 3},
	opFloatMax: {Code: x86.MAXSD, Variant: x86.MAXSS, Latency: 3},
	opFloatAnd: {Code: x86.ANDPS},
	opFloatXor: {Code: x86.XORPS},

	opNeg:       {Code: x86.NEG},
	opNot:       {Code: x86.NOT},
	opSwapBytes: {Code: x86.BSWAP},
	opSqrt:      {Code: x86.SQRTSD, Variant: x86.SQRTSS, Latency: 18},
	opWiden:     {Code: x86.CVTSS2SD, Latency: 4},
	opNarrow:    {Code: x86.CVTSD2SS, Latency: 4},

	opLoad:          {Code: x86.MOV},
	opLea:           {Code: x86.LEA, Traits: mach.PrefersTie},
	opZeroExtend8:   {Code: x86.MOVZXB},
	opZeroExtend16:  {Code: x86.MOVZXW},
	opSignExtend8:   {Code: x86.MOVSXB},
	opSignExtend16:  {Code: x86.MOVSXW},
	opSignExtend32:  {Code: x86.MOVSXD},
	opMulImmediate:  {Code: x86.IMUL, Latency: 3},
	opCountOnes:     {Code: x86.POPCNT, Latency: 3},
	opLeadingZeros:  {Code: x86.LZCNT, Latency: 3},
	opTrailingZeros: {Code: x86.TZCNT, Latency: 3},
	opIntToSingle:   {Code: x86.CVTSI2SS, Latency: 5},
	opIntToDouble:   {Code: x86.CVTSI2SD, Latency: 5},
	opSingleToInt:   {Code: x86.CVTTSS2SI, Latency: 6},
	opDoubleToInt:   {Code: x86.CVTTSD2SI, Latency: 6},
	opLoadFloat:     {Code: x86.MOVSD, Variant: x86.MOVSS, Latency: 2},

	opShlAny:      {Code: x86.SHLX},
	opShrAny:      {Code: x86.SHRX},
	opSarAny:      {Code: x86.SARX},
	opScanReverse: {Code: x86.BSR, Latency: 4},
	opScanForward: {Code: x86.BSF, Latency: 4},

	opMulWideS:   {Code: x86.IMULWIDE, Latency: 4},
	opMulWideU:   {Code: x86.MUL, Latency: 4},
	opDivS:       {Code: x86.IDIV, Latency: 20, Effects: mach.Guarded},
	opDivU:       {Code: x86.DIV, Latency: 20, Effects: mach.Guarded},
	opSpreadSign: {Code: x86.CQO, Variant: x86.CDQ},

	opCompare:      {Code: x86.CMP, Latency: 2},
	opTest:         {Code: x86.TEST, Latency: 2},
	opBitTest:      {Code: x86.BT, Latency: 2},
	opFloatCompare: {Code: x86.UCOMISD, Variant: x86.UCOMISS, Latency: 4},
	opTryAdd:       {Code: x86.ADD, Latency: 2},
	opTryMul:       {Code: x86.IMUL, Latency: 4},

	opAtomic:    {Code: x86.CMPXCHG},
	opJumpTable: {Code: x86.JMP, Effects: mach.Barrier},
}

func codeOf(op mach.Op, size uint8) x86.Op {
	if size == 4 && ops[op].Variant != 0 {
		return ops[op].Variant
	}
	return ops[op].Code
}
