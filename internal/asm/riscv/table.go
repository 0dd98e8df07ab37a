package riscv

import (
	"slices"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

// The optional parts of the instruction set.
const (
	FeatureMultiply   platform.Feature = "m"
	FeatureAtomic     platform.Feature = "a"
	FeatureSingle     platform.Feature = "f"
	FeatureDouble     platform.Feature = "d"
	FeatureCompressed platform.Feature = "c"
)

// A form is one encoding of an operation.
type form struct {
	kinds   [5]operandKind
	alias   bool // it has the effect of another instruction, which is what the decoder gives
	ordered bool // it takes an Ordering
	bits    uint32
	mask    uint32 // the bits that are the same in every instance
	fields  []field
}

var orderingSpan = span(0, 25, 2)

// A table lists the forms of each operation: any compressed ones, and last the full one.
type table [opCount][]*form

var forms = sync.OnceValue(buildTable)

func buildTable() *table {
	t := new(table)
	t.compressedArithmetic()
	t.compressedTransfers()
	t.base()
	t.system()
	t.atomic()
	t.float(FLW, 0)
	t.float(FLD, 1)
	t.row(FMVXW, 0xe0000053, rd, fs1)
	t.row(FMVWX, 0xf0000053, fd, rs1)
	t.row(FCVTSD, 0x40100053, fd, fs1, roundingMode)
	t.row(FCVTDS, 0x42000053, fd, fs1)
	for _, f := range slices.Concat(t[:]...) {
		f.mask = ^uint32(0)
		for i := range f.fields {
			f.mask &^= f.fields[i].mask()
		}
		if f.ordered {
			f.mask &^= orderingSpan.Scatter(3)
		}
	}
	return t
}

func (t *table) row(op Op, bits uint32, fields ...field) *form {
	f := &form{bits: bits, fields: fields}
	for i := range fields {
		f.kinds[i] = fields[i].kind
	}
	t[op] = append(t[op], f)
	return f
}

// rows adds operations that differ in bits 12 to 14, which count up from 0. Invalid skips a number.
func (t *table) rows(ops []Op, bits uint32, fields ...field) {
	for function, op := range ops {
		if op != Invalid {
			t.row(op, bits|uint32(function)<<12, fields...)
		}
	}
}

// Feature returns the feature that the operation needs, or "".
func (op Op) Feature() platform.Feature {
	switch {
	case op >= FCVTSD, op >= FLD && op < FMVXW:
		return FeatureDouble
	case op >= FLW:
		return FeatureSingle
	case op >= LRW:
		return FeatureAtomic
	case op >= MUL:
		return FeatureMultiply
	}
	return ""
}

var (
	rd, rs1, rs2      = reg(integerRegs, 7), reg(integerRegs, 15), reg(integerRegs, 20)
	fd, fs1, fs2, fs3 = reg(floatRegs, 7), reg(floatRegs, 15), reg(floatRegs, 20), reg(floatRegs, 27)

	immediate12  = ranged(-2048, 2047, 0, span(0, 20, 12))
	loadAddress  = mem(rs1, immediate12)
	storeAddress = mem(rs1, ranged(-2048, 2047, 0, span(0, 7, 5), span(5, 25, 7)))
	roundingMode = field{kind: rounding, number: &number{
		Number: asm.Number{Max: int32(Dynamic), Spans: []asm.Span{span(0, 12, 3)}},
		valid:  func(mode int32) bool { return mode <= int32(ToNearestAway) || mode == int32(Dynamic) },
	}}

	branchDistance      = ranged(-1<<12, 1<<12-2, 2, span(1, 8, 4), span(5, 25, 6), span(11, 7, 1), span(12, 31, 1))
	jumpDistance        = ranged(-1<<20, 1<<20-2, 2, span(1, 21, 10), span(11, 20, 1), span(12, 12, 8), span(20, 31, 1))
	shortBranchDistance = ranged(-256, 254, 2, span(1, 3, 2), span(3, 10, 2), span(5, 2, 1), span(6, 5, 2), span(8, 12, 1))
	shortJumpDistance   = ranged(-2048, 2046, 2,
		span(1, 3, 3), span(4, 11, 1), span(5, 2, 1), span(6, 7, 1), span(7, 6, 1), span(8, 9, 2), span(10, 8, 1), span(11, 12, 1))
)

func (t *table) base() {
	upper, shift := imm(ranged(0, 1<<20-1, 0, span(0, 12, 20))), imm(ranged(0, 31, 0, span(0, 20, 5)))
	t.row(LUI, 0x37, rd, upper)
	t.row(AUIPC, 0x17, rd, upper)
	t.row(JAL, 0x6f, rd, imm(jumpDistance))
	t.row(JALR, 0x67, rd, loadAddress)
	t.rows([]Op{BEQ, BNE, 4: BLT, BGE, BLTU, BGEU}, 0x63, rs1, rs2, imm(branchDistance))
	t.rows([]Op{LB, LH, LW, 4: LBU, LHU}, 0x03, rd, loadAddress)
	t.rows([]Op{SB, SH, SW}, 0x23, rs2, storeAddress)
	t.rows([]Op{ADDI, 2: SLTI, SLTIU, XORI, 6: ORI, ANDI}, 0x13, rd, rs1, imm(immediate12))
	t.rows([]Op{1: SLLI, 5: SRLI}, 0x13, rd, rs1, shift)
	t.rows([]Op{5: SRAI}, 0x40000013, rd, rs1, shift)
	t.rows([]Op{ADD, SLL, SLT, SLTU, XOR, SRL, OR, AND}, 0x33, rd, rs1, rs2)
	t.rows([]Op{SUB, 5: SRA}, 0x40000033, rd, rs1, rs2)
	t.rows([]Op{MUL, MULH, MULHSU, MULHU, DIV, DIVU, REM, REMU}, 0x02000033, rd, rs1, rs2)
}

func (t *table) system() {
	set := func(at uint8) field {
		return field{kind: accesses, number: ranged(0, 15, 0, span(0, at, 4)).withoutZero()}
	}
	t.row(FENCE, 0x0f, set(24), set(20))
	t.row(FENCEI, 0x100f)
	t.row(ECALL, 0x73)
	t.row(EBREAK, 0x00100073)
	t.row(MRET, 0x30200073)
	t.row(WFI, 0x10500073)
	t.row(UNIMP, 0xc0001073)
	csr := field{kind: controlRegister, number: ranged(0, 4095, 0, span(0, 20, 12))}
	t.rows([]Op{1: CSRRW, CSRRS, CSRRC}, 0x73, rd, csr, rs1)
	t.rows([]Op{5: CSRRWI, CSRRSI, CSRRCI}, 0x73, rd, csr, imm(ranged(0, 31, 0, span(0, 15, 5))))
}

func (t *table) atomic() {
	t.row(LRW, 0x1000202f, rd, mem(rs1, nil)).ordered = true
	for function, op := range []Op{
		AMOADDW, AMOSWAPW, 3: SCW, AMOXORW, 8: AMOORW, 12: AMOANDW, 16: AMOMINW, 20: AMOMAXW, 24: AMOMINUW, 28: AMOMAXUW,
	} {
		if op != Invalid {
			t.row(op, uint32(function)<<27|0x202f, rd, rs2, mem(rs1, nil)).ordered = true
		}
	}
}

// float adds the operations of one precision, which start at load.
func (t *table) float(load Op, format uint32) {
	row := func(single Op, bits uint32, fields ...field) { t.row(single-FLW+load, bits|format<<25, fields...) }
	t.row(load, 0x2007|format<<12, fd, loadAddress)
	t.row(load+1, 0x2027|format<<12, fs2, storeAddress)
	for i := range Op(4) {
		row(FMADDS+i, 0x43|uint32(i)<<2, fd, fs1, fs2, fs3, roundingMode)
		row(FADDS+i, 0x53|uint32(i)<<27, fd, fs1, fs2, roundingMode)
	}
	row(FSQRTS, 0x58000053, fd, fs1, roundingMode)
	for i := range Op(3) {
		row(FSGNJS+i, 0x20000053|uint32(i)<<12, fd, fs1, fs2)
		row(FLES+i, 0xa0000053|uint32(i)<<12, rd, fs1, fs2)
	}
	row(FCLASSS, 0xe0001053, rd, fs1)
	fromInteger := []field{fd, rs1, roundingMode}
	if load == FLD {
		fromInteger = fromInteger[:2] // every word is exact as a double
	}
	for i := range Op(2) {
		row(FMINS+i, 0x28000053|uint32(i)<<12, fd, fs1, fs2)
		row(FCVTWS+i, 0xc0000053|uint32(i)<<20, rd, fs1, roundingMode)
		row(FCVTSW+i, 0xd0000053|uint32(i)<<20, fromInteger...)
	}
}

func (t *table) compressedArithmetic() {
	result, source := reg(nonZeroRegs, 7), reg(nonZeroRegs, 2)
	popularResult, popularSource := reg(popularRegs, 7), reg(popularRegs, 2)
	again := field{kind: register, allowed: integerRegs, tied: true}
	small := ranged(-32, 31, 0, span(0, 2, 5), span(5, 12, 1))
	shift := imm(ranged(0, 31, 0, span(0, 2, 5)).withoutZero())

	t.row(ADDI, 0x0001, fixed(Zero), fixed(Zero), imm(nil))
	t.row(ADDI, 0x0000, popularSource, fixed(SP),
		imm(ranged(0, 1020, 4, span(2, 6, 1), span(3, 5, 1), span(4, 11, 2), span(6, 7, 4)).withoutZero()))
	t.row(ADDI, 0x0001, result, again, imm(small.withoutZero()))
	t.row(ADDI, 0x4001, result, fixed(Zero), imm(small))
	t.row(ADDI, 0x6101, fixed(SP), fixed(SP),
		imm(ranged(-512, 496, 16, span(4, 6, 1), span(5, 2, 1), span(6, 5, 1), span(7, 3, 2), span(9, 12, 1)).withoutZero()))
	t.row(ADDI, 0x8002, result, source, imm(nil))
	upperResult := reg(nonZeroRegs&^(1<<SP), 7)
	t.row(LUI, 0x6001, upperResult, imm(ranged(0, 31, 0, span(0, 2, 5)).withoutZero()))
	t.row(LUI, 0x7001, upperResult, imm(ranged(1<<20-32, 1<<20-1, 0, span(0, 2, 5))))
	t.row(SLLI, 0x0002, result, again, shift)
	t.row(SRLI, 0x8001, popularResult, again, shift)
	t.row(SRAI, 0x8401, popularResult, again, shift)
	t.row(ANDI, 0x8801, popularResult, again, imm(small))
	for function, op := range []Op{SUB, XOR, OR, AND} {
		t.row(op, 0x8c01|uint32(function)<<5, popularResult, again, popularSource)
		if op != SUB {
			t.row(op, 0x8c01|uint32(function)<<5, popularResult, popularSource, again).alias = true
		}
	}
	t.row(ADD, 0x8002, result, fixed(Zero), source).alias = true
	t.row(ADD, 0x8002, result, source, fixed(Zero)).alias = true
	t.row(ADD, 0x9002, result, again, source)
	t.row(ADD, 0x9002, result, source, again).alias = true
}

func (t *table) compressedTransfers() {
	base := reg(popularRegs, 7)
	word := mem(base, ranged(0, 124, 4, span(2, 6, 1), span(3, 10, 3), span(6, 5, 1)))
	double := mem(base, ranged(0, 248, 8, span(3, 10, 3), span(6, 5, 2)))
	loadWord := mem(fixed(SP), ranged(0, 252, 4, span(2, 4, 3), span(5, 12, 1), span(6, 2, 2)))
	loadDouble := mem(fixed(SP), ranged(0, 504, 8, span(3, 5, 2), span(5, 12, 1), span(6, 2, 3)))
	storeWord := mem(fixed(SP), ranged(0, 252, 4, span(2, 9, 4), span(6, 7, 2)))
	storeDouble := mem(fixed(SP), ranged(0, 504, 8, span(3, 10, 3), span(6, 7, 3)))
	for _, r := range []struct {
		load, store                 Op
		bits                        uint32
		popular, loaded, stored     regSet
		address, fromStack, toStack field
	}{
		{FLD, FSD, 0x2000, popularRegs << F0, floatRegs, floatRegs, double, loadDouble, storeDouble},
		{LW, SW, 0x4000, popularRegs, nonZeroRegs, integerRegs, word, loadWord, storeWord},
		{FLW, FSW, 0x6000, popularRegs << F0, floatRegs, floatRegs, word, loadWord, storeWord},
	} {
		t.row(r.load, r.bits, reg(r.popular, 2), r.address)
		t.row(r.load, r.bits|2, reg(r.loaded, 7), r.fromStack)
		t.row(r.store, r.bits|0x8000, reg(r.popular, 2), r.address)
		t.row(r.store, r.bits|0x8002, reg(r.stored, 2), r.toStack)
	}

	target := mem(reg(nonZeroRegs, 7), nil)
	t.row(JAL, 0x2001, fixed(RA), imm(shortJumpDistance))
	t.row(JAL, 0xa001, fixed(Zero), imm(shortJumpDistance))
	t.row(JALR, 0x8002, fixed(Zero), target)
	t.row(JALR, 0x9002, fixed(RA), target)
	t.row(BEQ, 0xc001, base, fixed(Zero), imm(shortBranchDistance))
	t.row(BNE, 0xe001, base, fixed(Zero), imm(shortBranchDistance))
	t.row(EBREAK, 0x9002)
	t.row(UNIMP, 0x0000)
}
