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

type row struct {
	code, single x86.Op // single replaces code for an f32
	latency      uint8
	traits       mach.OpTraits
	effects      mach.Effects
}

var rows = [opCount]row{
	opAdd:      {code: x86.ADD, traits: mach.Commutative},
	opSub:      {code: x86.SUB},
	opAnd:      {code: x86.AND, traits: mach.Commutative},
	opOr:       {code: x86.OR, traits: mach.Commutative},
	opXor:      {code: x86.XOR, traits: mach.Commutative},
	opMul:      {code: x86.IMUL, latency: 3, traits: mach.Commutative},
	opShl:      {code: x86.SHL},
	opShr:      {code: x86.SHR},
	opSar:      {code: x86.SAR},
	opRol:      {code: x86.ROL},
	opRor:      {code: x86.ROR},
	opFloatAdd: {code: x86.ADDSD, single: x86.ADDSS, latency: 3, traits: mach.Commutative},
	opFloatSub: {code: x86.SUBSD, single: x86.SUBSS, latency: 3},
	opFloatMul: {code: x86.MULSD, single: x86.MULSS, latency: 4, traits: mach.Commutative},
	opFloatDiv: {code: x86.DIVSD, single: x86.DIVSS, latency: 14},
	opFloatMin: {code: x86.MINSD, single: x86.MINSS, latency: 3},
	opFloatMax: {code: x86.MAXSD, single: x86.MAXSS, latency: 3},
	opFloatAnd: {code: x86.ANDPS},
	opFloatXor: {code: x86.XORPS},

	opNeg:       {code: x86.NEG},
	opNot:       {code: x86.NOT},
	opSwapBytes: {code: x86.BSWAP},
	opSqrt:      {code: x86.SQRTSD, single: x86.SQRTSS, latency: 18},
	opWiden:     {code: x86.CVTSS2SD, latency: 4},
	opNarrow:    {code: x86.CVTSD2SS, latency: 4},

	opLoad:          {code: x86.MOV},
	opLea:           {code: x86.LEA, traits: mach.PrefersTie},
	opZeroExtend8:   {code: x86.MOVZXB},
	opZeroExtend16:  {code: x86.MOVZXW},
	opSignExtend8:   {code: x86.MOVSXB},
	opSignExtend16:  {code: x86.MOVSXW},
	opSignExtend32:  {code: x86.MOVSXD},
	opMulImmediate:  {code: x86.IMUL, latency: 3},
	opCountOnes:     {code: x86.POPCNT, latency: 3},
	opLeadingZeros:  {code: x86.LZCNT, latency: 3},
	opTrailingZeros: {code: x86.TZCNT, latency: 3},
	opIntToSingle:   {code: x86.CVTSI2SS, latency: 5},
	opIntToDouble:   {code: x86.CVTSI2SD, latency: 5},
	opSingleToInt:   {code: x86.CVTTSS2SI, latency: 6},
	opDoubleToInt:   {code: x86.CVTTSD2SI, latency: 6},
	opLoadFloat:     {code: x86.MOVSD, single: x86.MOVSS, latency: 2},

	opShlAny:      {code: x86.SHLX},
	opShrAny:      {code: x86.SHRX},
	opSarAny:      {code: x86.SARX},
	opScanReverse: {code: x86.BSR, latency: 4},
	opScanForward: {code: x86.BSF, latency: 4},

	opMulWideS:   {code: x86.IMULWIDE, latency: 4},
	opMulWideU:   {code: x86.MUL, latency: 4},
	opDivS:       {code: x86.IDIV, latency: 20, effects: mach.Guarded},
	opDivU:       {code: x86.DIV, latency: 20, effects: mach.Guarded},
	opSpreadSign: {code: x86.CQO, single: x86.CDQ},

	opCompare:      {code: x86.CMP, latency: 2},
	opTest:         {code: x86.TEST, latency: 2},
	opBitTest:      {code: x86.BT, latency: 2},
	opFloatCompare: {code: x86.UCOMISD, single: x86.UCOMISS, latency: 4},
	opTryAdd:       {code: x86.ADD, latency: 2},
	opTryMul:       {code: x86.IMUL, latency: 4},

	opAtomic:    {code: x86.CMPXCHG},
	opJumpTable: {code: x86.JMP, effects: mach.Barrier},
}

var ops = describeOps()

func describeOps() []mach.OpInfo {
	infos := make([]mach.OpInfo, opCount)
	for op, row := range rows {
		infos[op] = mach.OpInfo{Name: row.code.String(), Latency: row.latency, Traits: row.traits, Effects: row.effects}
	}
	return mach.WithSharedOps(infos)
}

func codeOf(op mach.Op, size uint8) x86.Op {
	if row := &rows[op]; size == 4 && row.single != 0 {
		return row.single
	}
	return rows[op].code
}
