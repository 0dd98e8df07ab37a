package thumb

import (
	"slices"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

// The optional parts of the instruction set.
const (
	FeatureDivide   platform.Feature = "hwdiv"
	FeatureDSP      platform.Feature = "dsp"
	FeatureSingle   platform.Feature = "vfp"
	FeatureDouble   platform.Feature = "vfp-double"
	FeatureMProfile platform.Feature = "m-profile"
)

// A flagRule says how a form treats the flags.
type flagRule uint8

const (
	noSuffix     flagRule = iota // it takes no `s`
	suffixBit                    // bit 20 sets them
	outsideBlock                 // it sets them outside an IT block, and keeps them inside
	alwaysSets
)

type mark uint8

const (
	alias       mark = 1 << iota // another spelling of a form, which the decoder never gives
	notInBlock                   // not allowed in an IT block
	conditional                  // holds a condition: at bit 8 if narrow, at bit 22 if wide
	privileged
	notMProfile
)

// A form is one encoding of an operation.
type form struct {
	kinds    [4]operandKind
	flags    flagRule
	marks    mark
	bits     uint32 // above 0xffff for a wide form
	mask     uint32 // the bits that are the same in every instance
	fields   []field
	valid    func(args [4]Operand) bool // rules out the unpredictable combinations
	feature  platform.Feature
	dataType string // such as ".f32"
}

const setsFlagsBit = 1 << 20

func (f *form) wide() bool { return f.bits > 0xffff }

func (f *form) conditionSpan() asm.Span {
	if f.wide() {
		return span(0, 22, 4)
	}
	return span(0, 8, 4)
}

// The options of a row. Each returns the form, so that they chain.

func (f *form) sets(rule flagRule) *form               { f.flags = rule; return f }
func (f *form) marked(marks mark) *form                { f.marks |= marks; return f }
func (f *form) when(valid func([4]Operand) bool) *form { f.valid = valid; return f }
func (f *form) needs(feature platform.Feature) *form   { f.feature = feature; return f }
func (f *form) typed(dataType string) *form            { f.dataType = dataType; return f }

// A table lists the forms of each operation. The first that takes an instruction encodes it, so
// narrow forms come before wide ones.
type table [opCount][]*form

var forms = sync.OnceValue(buildTable)

func buildTable() *table {
	t := new(table)
	t.narrowArithmetic()
	t.wideArithmetic()
	t.moves()
	t.shiftsAndBits()
	t.multiplication()
	t.loadsAndStores()
	t.multipleAndExclusive()
	t.control()
	t.system()
	t.floatArithmetic(single, 0, ".f32", FeatureSingle)
	t.floatArithmetic(double, 0x100, ".f64", FeatureDouble)
	t.floatTransfers()
	for _, rows := range t {
		for _, f := range rows {
			f.mask = ^f.variableBits()
		}
		slices.SortStableFunc(rows, func(a, b *form) int { return a.rank() - b.rank() })
	}
	return t
}

// rank orders the forms of an operation: narrow before wide, and then direct before alias.
func (f *form) rank() int {
	rank := int(f.marks & alias)
	if f.wide() {
		rank += 2
	}
	return rank
}

func (f *form) variableBits() (mask uint32) {
	for i := range f.fields {
		mask |= f.fields[i].mask()
	}
	if f.flags == suffixBit {
		mask |= setsFlagsBit
	}
	if f.marks&conditional != 0 {
		mask |= f.conditionSpan().Scatter(15)
	}
	return mask
}

func (t *table) row(op Op, bits uint32, fields ...field) *form {
	f := &form{bits: bits, fields: fields}
	for i := range fields {
		f.kinds[i] = fields[i].kind
	}
	t[op] = append(t[op], f)
	return f
}

// The places of the immediates that several groups share.
var (
	immediate12    = ranged(0, 4095, 0, span(0, 0, 8), span(8, 12, 3), span(11, 26, 1))
	immediate16    = ranged(0, 65535, 0, span(0, 0, 8), span(8, 12, 3), span(11, 26, 1), span(12, 16, 4))
	immediate8     = ranged(0, 255, 0, span(0, 0, 8))
	words8         = ranged(0, 1020, 4, span(2, 0, 8))
	signedWords8   = ranged(-1020, 1020, 4, span(2, 0, 8), span(31, 23, 1)).coded(signMagnitude)
	position5      = ranged(0, 31, 0, span(0, 6, 2), span(2, 12, 3))
	shiftAndAmount = placed(shiftBy, span(0, 6, 2), span(2, 12, 3), span(5, 4, 2))

	constant         = imm(immediate12.coded(modified))
	negatedConstant  = imm(immediate12.coded(modifiedNegated))
	invertedConstant = imm(immediate12.coded(modifiedInverted))
	shiftedRegister  = general(0).with(shiftAndAmount)
	firstAgain       = tiedTo(coreRegs, sameAsFirst)
)

func highSplit(allowed regSet) field { return split(allowed, span(0, 0, 3), span(3, 7, 1)) }

// narrowArithmetic holds A6.2.1 to A6.2.3.
func (t *table) narrowArithmetic() {
	immediate3, words7 := ranged(0, 7, 0, span(0, 6, 3)), ranged(0, 508, 4, span(2, 0, 7))
	for _, r := range []struct {
		op, opposite                       Op
		registers, small, inPlace, onStack uint32
	}{{ADD, SUB, 0x1800, 0x1c00, 0x3000, 0xb000}, {SUB, ADD, 0x1a00, 0x1e00, 0x3800, 0xb080}} {
		t.row(r.op, r.registers, low(0), low(3), low(6)).sets(outsideBlock)
		t.row(r.op, r.small, low(0), low(3), imm(immediate3)).sets(outsideBlock)
		t.row(r.op, r.inPlace, low(8), firstAgain, imm(immediate8)).sets(outsideBlock)
		t.row(r.op, r.onStack, fixed(onlySP), fixed(onlySP), imm(words7))
		t.row(r.opposite, r.small, low(0), low(3), imm(immediate3.negative())).sets(outsideBlock).marked(alias)
		t.row(r.opposite, r.inPlace, low(8), firstAgain, imm(immediate8.negative())).sets(outsideBlock).marked(alias)
		t.row(r.opposite, r.onStack, fixed(onlySP), fixed(onlySP), imm(words7.negative())).marked(alias)
	}
	t.row(ADD, 0xa800, low(8), fixed(onlySP), imm(words8))
	t.row(ADD, 0x4400, highSplit(notPC), firstAgain, reg(coreRegs, 3))
	t.row(ADD, 0x4400, highSplit(onlyPC), firstAgain, general(3))
	t.row(ADD, 0x4400, highSplit(generalRegs), reg(coreRegs, 3), firstAgain).marked(alias)

	for _, r := range []struct {
		op          Op
		bits        uint32
		commutative bool
	}{
		{AND, 0x4000, true}, {EOR, 0x4040, true}, {LSL, 0x4080, false}, {LSR, 0x40c0, false}, {ASR, 0x4100, false},
		{ADC, 0x4140, true}, {SBC, 0x4180, false}, {ROR, 0x41c0, false}, {ORR, 0x4300, true}, {BIC, 0x4380, false},
	} {
		t.row(r.op, r.bits, low(0), firstAgain, low(3)).sets(outsideBlock)
		if r.commutative {
			t.row(r.op, r.bits, low(0), low(3), firstAgain).sets(outsideBlock).marked(alias)
		}
	}
	t.row(MUL, 0x4340, low(0), low(3), firstAgain).sets(outsideBlock)
	t.row(MUL, 0x4340, low(0), firstAgain, low(3)).sets(outsideBlock).marked(alias)
	t.row(RSB, 0x4240, low(0), low(3), imm(nil)).sets(outsideBlock)
	t.row(MVN, 0x43c0, low(0), low(3)).sets(outsideBlock)
	t.row(TST, 0x4200, low(0), low(3))
	t.row(CMN, 0x42c0, low(0), low(3))
	t.row(CMP, 0x4280, low(0), low(3))
	t.row(CMP, 0x2800, low(8), imm(immediate8))
	t.row(CMP, 0x4500, highSplit(notPC), reg(notPC, 3)).when(func(a [4]Operand) bool { return !a[0].reg.Low() || !a[1].reg.Low() })
}

// wideArithmetic holds A6.3.1, A6.3.3 and A6.3.11.
func (t *table) wideArithmetic() {
	const withConstant, withRegister, noResult = 0xf0000000, 0xea000000, setsFlagsBit | 0xf00
	for _, r := range []struct {
		op, inverse, test Op
		code              uint32
	}{
		{AND, BIC, TST, 0}, {BIC, AND, Invalid, 1}, {ORR, ORN, Invalid, 2}, {ORN, ORR, Invalid, 3},
		{EOR, Invalid, TEQ, 4}, {ADC, SBC, Invalid, 10}, {SBC, ADC, Invalid, 11}, {RSB, Invalid, Invalid, 14},
	} {
		code := r.code << 21
		t.row(r.op, withConstant|code, general(8), general(16), constant).sets(suffixBit)
		t.row(r.op, withRegister|code, general(8), general(16), shiftedRegister).sets(suffixBit)
		if r.inverse != Invalid {
			t.row(r.inverse, withConstant|code, general(8), general(16), invertedConstant).sets(suffixBit).marked(alias)
		}
		if r.test != Invalid {
			t.row(r.test, withConstant|code|noResult, general(16), constant)
			t.row(r.test, withRegister|code|noResult, general(16), shiftedRegister)
		}
	}
	// Only the stack pointer itself may be the base of a sum that it receives.
	fromStack := func(a [4]Operand) bool {
		return a[0].reg != SP || a[1].reg == SP && (a[2].kind != register || a[2].shift == ShiftLeft && a[2].value <= 3)
	}
	result, base := reg(notPC, 8), reg(notPC, 16)
	for _, r := range []struct {
		op, opposite, plainOp, test, oppositeTest Op
		code, plain                               uint32
	}{{ADD, SUB, ADDW, CMN, CMP, 8 << 21, 0xf2000000}, {SUB, ADD, SUBW, CMP, CMN, 13 << 21, 0xf2a00000}} {
		t.row(r.op, withConstant|r.code, result, base, constant).sets(suffixBit).when(fromStack)
		t.row(r.op, withRegister|r.code, result, base, shiftedRegister).sets(suffixBit).when(fromStack)
		t.row(r.plainOp, r.plain, result, base, imm(immediate12)).when(fromStack)
		t.row(r.op, r.plain, result, base, imm(immediate12)).when(fromStack).marked(alias)
		t.row(r.opposite, withConstant|r.code, result, base, negatedConstant).sets(suffixBit).when(fromStack).marked(alias)
		t.row(r.opposite, r.plain, result, base, imm(immediate12.negative())).when(fromStack).marked(alias)
		t.row(r.test, withConstant|r.code|noResult, base, constant)
		t.row(r.test, withRegister|r.code|noResult, base, shiftedRegister)
		t.row(r.oppositeTest, withConstant|r.code|noResult, base, negatedConstant).marked(alias)
	}
}

func (t *table) moves() {
	t.row(MOV, 0x4600, highSplit(coreRegs), reg(coreRegs, 3))
	t.row(MOV, 0x0000, low(0), low(3)).sets(alwaysSets).marked(notInBlock)
	t.row(MOV, 0x2000, low(8), imm(immediate8)).sets(outsideBlock)
	t.row(MOV, 0xea4f0000, general(8), general(0)).sets(suffixBit)
	t.row(MOV, 0xea4f0000, reg(notPC, 8), reg(notPC, 0)).when(func(a [4]Operand) bool { return (a[0].reg == SP) != (a[1].reg == SP) })
	t.row(MOV, 0xf04f0000, general(8), constant).sets(suffixBit)
	t.row(MOV, 0xf2400000, general(8), imm(immediate16)).marked(alias)
	t.row(MOV, 0xf06f0000, general(8), invertedConstant).sets(suffixBit).marked(alias)
	t.row(MVN, 0xf06f0000, general(8), constant).sets(suffixBit)
	t.row(MVN, 0xea6f0000, general(8), shiftedRegister).sets(suffixBit)
	t.row(MVN, 0xf04f0000, general(8), invertedConstant).sets(suffixBit).marked(alias)
	t.row(MOVW, 0xf2400000, general(8), imm(immediate16))
	t.row(MOVT, 0xf2c00000, general(8), imm(immediate16))
	t.row(ADR, 0xa000, low(8), imm(words8))
	t.row(ADR, 0xf20f0000, general(8), imm(immediate12))
	t.row(ADR, 0xf2af0000, general(8), imm(immediate12.negative()))
}

func (t *table) shiftsAndBits() {
	for shift, op := range []Op{LSL, LSR, ASR, ROR} {
		_, most := shiftLimits(Shift(shift))
		if op != ROR {
			t.row(op, uint32(shift)<<11, low(0), low(3), imm(ranged(1, most, 0, span(0, 6, 5)))).sets(outsideBlock)
		}
		t.row(op, 0xea4f0000|uint32(shift)<<4, general(8), general(0), imm(ranged(1, most, 0, position5.Spans...))).sets(suffixBit)
		t.row(op, 0xfa00f000|uint32(shift)<<21, general(8), general(16), general(0)).sets(suffixBit)
	}
	t.row(LSL, 0x0000, low(0), low(3), imm(nil)).sets(alwaysSets).marked(alias | notInBlock)
	t.row(LSL, 0xea4f0000, general(8), general(0), imm(nil)).sets(suffixBit).marked(alias)
	t.row(RRX, 0xea4f0030, general(8), general(0)).sets(suffixBit)

	rotated := general(0).with(ranged(0, 24, 8, span(3, 4, 2)).coded(rotation))
	for _, r := range []struct {
		op, adding   Op
		narrow, wide uint32
	}{
		{SXTH, SXTAH, 0xb200, 0xfa00f080}, {SXTB, SXTAB, 0xb240, 0xfa40f080},
		{UXTH, UXTAH, 0xb280, 0xfa10f080}, {UXTB, UXTAB, 0xb2c0, 0xfa50f080},
	} {
		t.row(r.op, r.narrow, low(0), low(3))
		t.row(r.op, r.wide|0xf0000, general(8), rotated)
		t.row(r.adding, r.wide, general(8), general(16), rotated).needs(FeatureDSP)
	}

	twice := split(generalRegs, span(0, 0, 4), span(0, 16, 4))
	t.row(REV, 0xba00, low(0), low(3))
	t.row(REV16, 0xba40, low(0), low(3))
	t.row(REVSH, 0xbac0, low(0), low(3))
	t.row(REV, 0xfa90f080, general(8), twice)
	t.row(REV16, 0xfa90f090, general(8), twice)
	t.row(RBIT, 0xfa90f0a0, general(8), twice)
	t.row(REVSH, 0xfa90f0b0, general(8), twice)
	t.row(CLZ, 0xfab0f080, general(8), twice)

	width := ranged(1, 32, 0, span(0, 0, 5))
	t.row(SBFX, 0xf3400000, general(8), general(16), imm(position5), imm(width.coded(bitfieldWidth)))
	t.row(UBFX, 0xf3c00000, general(8), general(16), imm(position5), imm(width.coded(bitfieldWidth)))
	t.row(BFI, 0xf3600000, general(8), general(16), imm(position5), imm(width.coded(bitfieldEnd)))
	t.row(BFC, 0xf36f0000, general(8), imm(position5), imm(width.coded(bitfieldEnd)))
}

func firstTwoDiffer(a [4]Operand) bool { return a[0].reg != a[1].reg }

// multiplication holds A6.3.16 and A6.3.17.
func (t *table) multiplication() {
	t.row(MUL, 0xfb00f000, general(8), general(16), general(0))
	t.row(MLA, 0xfb000000, general(8), general(16), general(0), general(12))
	t.row(MLS, 0xfb000010, general(8), general(16), general(0), general(12))
	t.row(SMMUL, 0xfb50f000, general(8), general(16), general(0)).needs(FeatureDSP)
	t.row(SDIV, 0xfb90f0f0, general(8), general(16), general(0)).needs(FeatureDivide)
	t.row(UDIV, 0xfbb0f0f0, general(8), general(16), general(0)).needs(FeatureDivide)
	long := func(op Op, bits uint32) *form {
		return t.row(op, bits, general(12), general(8), general(16), general(0)).when(firstTwoDiffer)
	}
	long(SMULL, 0xfb800000)
	long(UMULL, 0xfba00000)
	long(SMLAL, 0xfbc00000)
	long(UMLAL, 0xfbe00000)
	long(UMAAL, 0xfbe00060).needs(FeatureDSP)
}

// loadsAndStores holds A6.2.4 and A6.3.7 to A6.3.10.
func (t *table) loadsAndStores() {
	base := reg(notPC, 16)
	step := ranged(-255, 255, 0, span(0, 0, 8), span(31, 9, 1)).coded(signMagnitude)
	literal := ranged(-4095, 4095, 0, span(0, 0, 12), span(31, 23, 1)).coded(signMagnitude)
	t.row(LDR, 0x4800, low(8), mem(fixed(onlyPC), words8))
	t.row(LDR, 0x9800, low(8), mem(fixed(onlySP), words8))
	t.row(STR, 0x9000, low(8), mem(fixed(onlySP), words8))
	for _, r := range []struct {
		op                          Op
		narrow, narrowIndexed, wide uint32
		data                        regSet
	}{
		{STR, 0x6000, 0x5000, 0xf8400000, notPC}, {LDR, 0x6800, 0x5800, 0xf8500000, coreRegs},
		{STRH, 0x8000, 0x5200, 0xf8200000, generalRegs}, {LDRH, 0x8800, 0x5a00, 0xf8300000, generalRegs},
		{STRB, 0x7000, 0x5400, 0xf8000000, generalRegs}, {LDRB, 0x7800, 0x5c00, 0xf8100000, generalRegs},
		{LDRSH, 0, 0x5e00, 0xf9300000, generalRegs}, {LDRSB, 0, 0x5600, 0xf9100000, generalRegs},
	} {
		if scale := uint8(r.wide >> 21 & 3); r.narrow != 0 {
			t.row(r.op, r.narrow, low(0), mem(low(3), ranged(0, 31<<scale, 1<<scale, span(scale, 6, 5))))
		}
		data := reg(r.data, 12)
		t.row(r.op, r.narrowIndexed, low(0), memIndexed(low(3), low(6), nil))
		t.row(r.op, r.wide|1<<23, data, mem(base, ranged(0, 4095, 0, span(0, 0, 12))))
		t.row(r.op, r.wide|0xc00, data, mem(base, immediate8.negative()))
		t.row(r.op, r.wide|0xd00, data, mem(base, step).as(preIndexed)).when(firstTwoDiffer)
		t.row(r.op, r.wide|0x900, data, mem(base, step).as(postIndexed)).when(firstTwoDiffer)
		t.row(r.op, r.wide, data, memIndexed(base, general(0), ranged(0, 3, 0, span(0, 4, 2))))
		if isLoad := r.wide>>20&1 != 0; isLoad {
			t.row(r.op, r.wide|0xf0000, data, mem(fixed(onlyPC), literal))
		}
	}

	apartFromBase := func(a [4]Operand) bool { return a[0].reg != a[2].reg && a[1].reg != a[2].reg }
	allApart := func(a [4]Operand) bool { return firstTwoDiffer(a) && apartFromBase(a) }
	pair := mem(base, signedWords8)
	t.row(STRD, 0xe9400000, general(12), general(8), pair)
	t.row(STRD, 0xe9600000, general(12), general(8), pair.as(preIndexed)).when(apartFromBase)
	t.row(STRD, 0xe8600000, general(12), general(8), pair.as(postIndexed)).when(apartFromBase)
	t.row(LDRD, 0xe9500000, general(12), general(8), mem(reg(coreRegs, 16), signedWords8)).when(firstTwoDiffer)
	t.row(LDRD, 0xe9700000, general(12), general(8), pair.as(preIndexed)).when(allApart)
	t.row(LDRD, 0xe8700000, general(12), general(8), pair.as(postIndexed)).when(allApart)
}

// multipleAndExclusive holds A6.3.5 and A6.3.6.
func (t *table) multipleAndExclusive() {
	const returning = 1<<LR | 1<<PC
	lowList := list(0xff, 1, span(0, 0, 8))
	stored, loaded := list(wideListRegs, 2, span(0, 0, 16)), list(wideListRegs|1<<PC, 2, span(0, 0, 16))
	baseListed := func(a [4]Operand) bool { return a[1].value>>a[0].reg&1 != 0 }
	sound := func(a [4]Operand) bool {
		return a[1].value&returning != returning && (a[0].kind != updatedRegister || !baseListed(a))
	}
	t.row(STM, 0xc000, low(8).as(updatedRegister), lowList).when(sound)
	t.row(LDM, 0xc800, low(8).as(updatedRegister), lowList).when(sound)
	t.row(LDM, 0xc800, low(8), lowList).when(baseListed)
	base := reg(notPC, 16)
	for _, r := range []struct {
		op   Op
		bits uint32
		list field
	}{{STM, 0xe8800000, stored}, {LDM, 0xe8900000, loaded}, {STMDB, 0xe9000000, stored}, {LDMDB, 0xe9100000, loaded}} {
		t.row(r.op, r.bits, base, r.list).when(sound)
		t.row(r.op, r.bits|1<<21, base.as(updatedRegister), r.list).when(sound)
	}
	just := func(allowed uint32) field {
		return field{kind: coreList, number: placed(singleBit, span(0, 12, 4)).allowing(allowed)}
	}
	t.row(PUSH, 0xb400, list(0xff|1<<LR, 1, span(0, 0, 8), span(14, 8, 1)))
	t.row(PUSH, 0xe92d0000, stored)
	t.row(PUSH, 0xf84d0d04, just(wideListRegs))
	t.row(POP, 0xbc00, list(0xff|1<<PC, 1, span(0, 0, 8), span(15, 8, 1)))
	t.row(POP, 0xe8bd0000, loaded).when(func(a [4]Operand) bool { return a[0].value&returning != returning })
	t.row(POP, 0xf85d0b04, just(wideListRegs|1<<PC))

	statusApart := func(a [4]Operand) bool {
		return firstTwoDiffer(a) && a[0].reg != a[2].reg && (a[3].kind == noOperand || a[0].reg != a[3].reg)
	}
	address := mem(base, nil)
	t.row(LDREX, 0xe8500f00, general(12), mem(base, words8))
	t.row(LDREXB, 0xe8d00f4f, general(12), address)
	t.row(LDREXH, 0xe8d00f5f, general(12), address)
	t.row(LDREXD, 0xe8d0007f, general(12), general(8), address).when(firstTwoDiffer).marked(notMProfile)
	t.row(STREX, 0xe8400000, general(8), general(12), mem(base, words8)).when(statusApart)
	t.row(STREXB, 0xe8c00f40, general(0), general(12), address).when(statusApart)
	t.row(STREXH, 0xe8c00f50, general(0), general(12), address).when(statusApart)
	t.row(STREXD, 0xe8c00070, general(0), general(12), general(8), address).when(statusApart).marked(notMProfile)
	t.row(CLREX, 0xf3bf8f2f)
}

// The distances of the branches.
var (
	branchNarrowIf = ranged(-256, 254, 2, span(1, 0, 8))
	branchNarrow   = ranged(-2048, 2046, 2, span(1, 0, 11))
	branchWideIf   = ranged(-1<<20, 1<<20-2, 2, span(1, 0, 11), span(12, 16, 6), span(18, 13, 1), span(19, 11, 1), span(20, 26, 1))
	branchWide     = ranged(-1<<24, 1<<24-2, 2, span(1, 0, 11), span(12, 16, 10), span(22, 11, 1), span(23, 13, 1), span(24, 26, 1)).coded(branch24)
	branchOnZero   = ranged(0, 126, 2, span(1, 3, 5), span(6, 9, 1))
)

func (t *table) control() {
	t.row(B, 0xd000, imm(branchNarrowIf)).marked(conditional)
	t.row(B, 0xe000, imm(branchNarrow))
	t.row(B, 0xf0008000, imm(branchWideIf)).marked(conditional)
	t.row(B, 0xf0009000, imm(branchWide))
	t.row(BL, 0xf000d000, imm(branchWide))
	t.row(BX, 0x4700, reg(notPC, 3))
	t.row(BLX, 0x4780, reg(notPC, 3))
	t.row(CBZ, 0xb100, low(0), imm(branchOnZero)).marked(notInBlock)
	t.row(CBNZ, 0xb900, low(0), imm(branchOnZero)).marked(notInBlock)
	tableBase := reg(generalRegs|onlyPC, 16)
	t.row(TBB, 0xe8d0f000, memIndexed(tableBase, general(0), nil))
	t.row(TBH, 0xe8d0f010, memIndexed(tableBase, general(0), ranged(1, 1, 0)))
	t.row(IT, 0xbf00, field{kind: conditions, number: ranged(1, 0xdf, 0, span(0, 0, 8)).coded(blockMask)}).marked(notInBlock)
}

func (t *table) system() {
	for code, op := range []Op{NOP, YIELD, WFE, WFI, SEV} {
		narrow, wide := t.row(op, 0xbf00|uint32(code)<<4), t.row(op, 0xf3af8000|uint32(code))
		if op == WFI {
			narrow.marked(privileged)
			wide.marked(privileged)
		}
	}
	t.row(SVC, 0xdf00, imm(immediate8))
	t.row(BKPT, 0xbe00, imm(immediate8))
	t.row(UDF, 0xde00, imm(immediate8))
	t.row(UDF, 0xf7f0a000, imm(ranged(0, 65535, 0, span(0, 0, 12), span(12, 16, 4))))

	scope := oneOf(span(0, 0, 4), SY, ST, ISH, ISHST, NSH, NSHST, OSH, OSHST)
	t.row(DSB, 0xf3bf8f40, scope)
	t.row(DMB, 0xf3bf8f50, scope)
	t.row(ISB, 0xf3bf8f60, oneOf(span(0, 0, 4), SY))
	masks := oneOf(span(0, 0, 2), MaskI, MaskF, MaskIF)
	t.row(CPSIE, 0xb660, masks).marked(privileged | notInBlock)
	t.row(CPSID, 0xb670, masks).marked(privileged | notInBlock)

	special := oneOf(span(0, 0, 8), XPSR, IPSR, MSP, PSP, PRIMASK, BASEPRI, BASEPRIMax, FAULTMASK, CONTROL)
	t.row(MRS, 0xf3ef8000, general(8), oneOf(asm.Span{}, APSR))
	t.row(MRS, 0xf3ef8000, general(8), special).needs(FeatureMProfile)
	t.row(MSR, 0xf3808800, oneOf(asm.Span{}, APSRFlags), general(16))
	t.row(MSR, 0xf3808800, special, general(16)).needs(FeatureMProfile)
}

// floatArithmetic holds A7.5 for one precision.
func (t *table) floatArithmetic(float func(at, extra uint8) field, size uint32, dataType string, feature platform.Feature) {
	d, n, m := float(12, 22), float(16, 7), float(0, 5)
	row := func(op Op, bits uint32, fields ...field) *form {
		return t.row(op, bits|size, fields...).typed(dataType).needs(feature)
	}
	row(VMLA, 0xee000a00, d, n, m)
	row(VMLS, 0xee000a40, d, n, m)
	row(VMUL, 0xee200a00, d, n, m)
	row(VNMUL, 0xee200a40, d, n, m)
	row(VADD, 0xee300a00, d, n, m)
	row(VSUB, 0xee300a40, d, n, m)
	row(VDIV, 0xee800a00, d, n, m)
	row(VMOV, 0xeeb00a00, d, field{kind: floatImmediate, number: placed(floatValue, span(0, 0, 4), span(4, 16, 4))})
	row(VMOV, 0xeeb00a40, d, m)
	row(VABS, 0xeeb00ac0, d, m)
	row(VNEG, 0xeeb10a40, d, m)
	row(VSQRT, 0xeeb10ac0, d, m)
	row(VCMP, 0xeeb40a40, d, m)
	row(VCMPE, 0xeeb40ac0, d, m)
	row(VCMP, 0xeeb50a40, d, imm(nil))
	row(VCMPE, 0xeeb50ac0, d, imm(nil))
	row(VCVTFromUnsigned, 0xeeb80a40, d, single(0, 5)).typed(dataType + ".u32")
	row(VCVTFromSigned, 0xeeb80ac0, d, single(0, 5)).typed(dataType + ".s32")
	row(VCVTToUnsigned, 0xeebc0ac0, single(12, 22), m).typed(".u32" + dataType)
	row(VCVTToSigned, 0xeebd0ac0, single(12, 22), m).typed(".s32" + dataType)
}

// floatTransfers holds A7.6 to A7.9. A single-precision unit can move doubles too.
func (t *table) floatTransfers() {
	t.row(VCVT, 0xeeb70ac0, double(12, 22), single(0, 5)).typed(".f64.f32").needs(FeatureDouble)
	t.row(VCVT, 0xeeb70bc0, single(12, 22), double(0, 5)).typed(".f32.f64").needs(FeatureDouble)
	row := func(op Op, bits uint32, fields ...field) *form {
		return t.row(op, bits, fields...).needs(FeatureSingle)
	}
	nextSingle := tiedTo(singleRegs, followsLast)
	row(VMOV, 0xee000a10, single(16, 7), general(12))
	row(VMOV, 0xee100a10, general(12), single(16, 7))
	row(VMOV, 0xec400b10, double(0, 5), general(12), general(16))
	row(VMOV, 0xec500b10, general(12), general(16), double(0, 5)).when(firstTwoDiffer)
	row(VMOV, 0xec400a10, single(0, 5), nextSingle, general(12), general(16))
	row(VMOV, 0xec500a10, general(12), general(16), single(0, 5), nextSingle).when(firstTwoDiffer)
	row(VMRS, 0xeef10a10, general(12), oneOf(asm.Span{}, FPSCR))
	row(VMRS, 0xeef1fa10, oneOf(asm.Span{}, APSRComparison), oneOf(asm.Span{}, FPSCR))
	row(VMSR, 0xeee10a10, oneOf(asm.Span{}, FPSCR), general(12))

	base := reg(notPC, 16)
	for _, r := range []struct {
		size  uint32
		d     field
		count *number
	}{
		{0, single(12, 22), ranged(1, 32, 0, span(0, 0, 8))},
		{0x100, double(12, 22), ranged(1, 16, 0, span(0, 1, 7))},
	} {
		registers := r.d.as(floatList).with(r.count.coded(floatCount))
		row(VLDR, 0xed100a00|r.size, r.d, mem(reg(coreRegs, 16), signedWords8))
		row(VSTR, 0xed000a00|r.size, r.d, mem(base, signedWords8))
		row(VPUSH, 0xed2d0a00|r.size, registers)
		row(VPOP, 0xecbd0a00|r.size, registers)
		row(VLDM, 0xec900a00|r.size, base, registers)
		row(VLDM, 0xecb00a00|r.size, base.as(updatedRegister), registers)
		row(VSTM, 0xec800a00|r.size, base, registers)
		row(VSTM, 0xeca00a00|r.size, base.as(updatedRegister), registers)
		row(VSTMDB, 0xed200a00|r.size, base.as(updatedRegister), registers)
	}
}
