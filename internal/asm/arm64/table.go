package arm64

import (
	"slices"
	"sync"

	"github.com/secc-lang/secc/internal/asm"
)

// ops lists every encoding, from the Arm Architecture Reference Manual for A-profile, chapters C6 and C7.
var ops = sync.OnceValue(buildTable)

func buildTable() *[opCount]opInfo {
	return &[opCount]opInfo{
		invalidOp: {name: "?"},

		MOV: op("mov",
			enc(0x2A0003E0, rd, rm), enc(0x11000000, rdSP, rnSP),
			enc(0x52800000, rd, slot{kind: movzSlot}), enc(0x12800000, rd, slot{kind: movnSlot}), enc(0x320003E0, rdSP, bitmask),
			enc(0x4EA01C00, reg(Vector16B, 0), slot{kind: registerSlot, view: Vector16B, at: 5, also: 16}),
		),
		MOVZ: op("movz", enc(0x52800000, rd, slot{kind: wideSlot})),
		MOVN: op("movn", enc(0x12800000, rd, slot{kind: wideSlot})),
		MOVK: op("movk", enc(0x72800000, rd, slot{kind: wideSlot})),
		ADR:  op("adr", enc(0x10000000, xd, target(&reachADR))),
		ADRP: op("adrp", enc(0x90000000, xd, target(&reachPage))),

		ADD:    arithmetic("add", 0, rdSP),
		ADDS:   arithmetic("adds", setsFlags, rd),
		SUB:    arithmetic("sub", subtracts, rdSP),
		SUBS:   arithmetic("subs", subtracts|setsFlags, rd),
		CMP:    compare("cmp", subtracts),
		CMN:    compare("cmn", 0),
		NEG:    op("neg", enc(0x4B0003E0, rd, shifted)),
		NEGS:   op("negs", enc(0x6B0003E0, rd, shifted)),
		ADC:    op("adc", enc(0x1A000000, rd, rn, rm)),
		ADCS:   op("adcs", enc(0x3A000000, rd, rn, rm)),
		SBC:    op("sbc", enc(0x5A000000, rd, rn, rm)),
		SBCS:   op("sbcs", enc(0x7A000000, rd, rn, rm)),
		NGC:    op("ngc", enc(0x5A0003E0, rd, rm)),
		MUL:    op("mul", enc(0x1B007C00, rd, rn, rm)),
		MNEG:   op("mneg", enc(0x1B00FC00, rd, rn, rm)),
		UDIV:   op("udiv", enc(0x1AC00800, rd, rn, rm)),
		SDIV:   op("sdiv", enc(0x1AC00C00, rd, rn, rm)),
		MADD:   op("madd", enc(0x1B000000, rd, rn, rm, ra)),
		MSUB:   op("msub", enc(0x1B008000, rd, rn, rm, ra)),
		SMULL:  op("smull", enc(0x9B207C00, xd, wn, wm)),
		UMULL:  op("umull", enc(0x9BA07C00, xd, wn, wm)),
		SMADDL: op("smaddl", enc(0x9B200000, xd, wn, wm, xa)),
		SMSUBL: op("smsubl", enc(0x9B208000, xd, wn, wm, xa)),
		UMADDL: op("umaddl", enc(0x9BA00000, xd, wn, wm, xa)),
		UMSUBL: op("umsubl", enc(0x9BA08000, xd, wn, wm, xa)),
		SMULH:  op("smulh", enc(0x9B407C00, xd, xn, xm)),
		UMULH:  op("umulh", enc(0x9BC07C00, xd, xn, xm)),

		AND:   op("and", enc(0x0A000000, rd, rn, rotated), enc(0x12000000, rdSP, rn, bitmask)),
		BIC:   op("bic", enc(0x0A200000, rd, rn, rotated), enc(0x12000000, rdSP, rn, invertedMask)),
		ORR:   op("orr", enc(0x2A000000, rd, rn, rotated), enc(0x32000000, rdSP, rn, bitmask)),
		ORN:   op("orn", enc(0x2A200000, rd, rn, rotated), enc(0x32000000, rdSP, rn, invertedMask)),
		EOR:   op("eor", enc(0x4A000000, rd, rn, rotated), enc(0x52000000, rdSP, rn, bitmask)),
		EON:   op("eon", enc(0x4A200000, rd, rn, rotated), enc(0x52000000, rdSP, rn, invertedMask)),
		ANDS:  op("ands", enc(0x6A000000, rd, rn, rotated), enc(0x72000000, rd, rn, bitmask)),
		BICS:  op("bics", enc(0x6A200000, rd, rn, rotated), enc(0x72000000, rd, rn, invertedMask)),
		TST:   op("tst", enc(0x6A00001F, rn, rotated), enc(0x7200001F, rn, bitmask)).with(keepsFirst),
		MVN:   op("mvn", enc(0x2A2003E0, rd, rotated)),
		LSL:   op("lsl", enc(0x1AC02000, rd, rn, rm), bitfield(ubfm, rd, rn, slot{kind: leftShiftSlot})),
		LSR:   op("lsr", enc(0x1AC02400, rd, rn, rm), bitfield(ubfm, rd, rn, slot{kind: rightShiftSlot})),
		ASR:   op("asr", enc(0x1AC02800, rd, rn, rm), bitfield(sbfm, rd, rn, slot{kind: rightShiftSlot})),
		ROR:   op("ror", enc(0x1AC02C00, rd, rn, rm), bitfield(0x13800000, rd, rnAndRm, imms)),
		EXTR:  op("extr", bitfield(0x13800000, rd, rn, rm, imms)),
		UBFX:  op("ubfx", bitfield(ubfm, rd, rn, immr, slot{kind: extractedWidthSlot})),
		SBFX:  op("sbfx", bitfield(sbfm, rd, rn, immr, slot{kind: extractedWidthSlot})),
		BFXIL: op("bfxil", bitfield(bfm, rd, rn, immr, slot{kind: extractedWidthSlot})),
		UBFIZ: op("ubfiz", bitfield(ubfm, rd, rn, slot{kind: insertedAtSlot}, slot{kind: insertedWidthSlot})),
		SBFIZ: op("sbfiz", bitfield(sbfm, rd, rn, slot{kind: insertedAtSlot}, slot{kind: insertedWidthSlot})),
		BFI:   op("bfi", bitfield(bfm, rd, rn, slot{kind: insertedAtSlot}, slot{kind: insertedWidthSlot})),
		SXTB:  op("sxtb", bitfield(sbfm|7<<10, rd, wn)),
		SXTH:  op("sxth", bitfield(sbfm|15<<10, rd, wn)),
		SXTW:  op("sxtw", enc(0x93407C00, xd, wn)),
		UXTB:  op("uxtb", enc(ubfm|7<<10, wd, wn)),
		UXTH:  op("uxth", enc(ubfm|15<<10, wd, wn)),
		CLZ:   op("clz", enc(0x5AC01000, rd, rn)),
		CLS:   op("cls", enc(0x5AC01400, rd, rn)),
		RBIT:  op("rbit", enc(0x5AC00000, rd, rn)),
		REV16: op("rev16", enc(0x5AC00400, rd, rn)),
		REV:   op("rev", enc(0x5AC00800, rd, rn).widenedBy(sf|1<<10)),
		REV32: op("rev32", enc(0xDAC00800, xd, xn)),

		CSEL:  op("csel", enc(0x1A800000, rd, rn, rm, cond)),
		CSINC: op("csinc", enc(0x1A800400, rd, rn, rm, cond)),
		CSINV: op("csinv", enc(0x5A800000, rd, rn, rm, cond)),
		CSNEG: op("csneg", enc(0x5A800400, rd, rn, rm, cond)),
		CSET:  op("cset", enc(0x1A9F07E0, rd, negatedCond)),
		CSETM: op("csetm", enc(0x5A9F03E0, rd, negatedCond)),
		CINC:  op("cinc", enc(0x1A800400, rd, rnAndRm, negatedCond)),
		CINV:  op("cinv", enc(0x5A800000, rd, rnAndRm, negatedCond)),
		CNEG:  op("cneg", enc(0x5A800400, rd, rnAndRm, negatedCond)),
		CCMP:  op("ccmp", enc(0x7A400000, rn, rm, nzcv, cond), enc(0x7A400800, rn, unsigned(16, 5), nzcv, cond)).with(keepsFirst),
		CCMN:  op("ccmn", enc(0x3A400000, rn, rm, nzcv, cond), enc(0x3A400800, rn, unsigned(16, 5), nzcv, cond)).with(keepsFirst),

		LDR: op("ldr", slices.Concat(
			accesses(0xF8400000, X, 3), accesses(0xB8400000, W, 2), accesses(0xFC400000, D, 3), accesses(0xBC400000, S, 2),
			accesses(0x3CC00000, Q, 4), accesses(0x7C400000, H, 1), accesses(0x3C400000, B, 0),
			[]form{literal(0x58, X), literal(0x18, W), literal(0x5C, D), literal(0x1C, S), literal(0x9C, Q)},
		)...),
		STR: op("str", slices.Concat(
			accesses(0xF8000000, X, 3), accesses(0xB8000000, W, 2), accesses(0xFC000000, D, 3), accesses(0xBC000000, S, 2),
			accesses(0x3C800000, Q, 4), accesses(0x7C000000, H, 1), accesses(0x3C000000, B, 0),
		)...),
		LDRB:  op("ldrb", accesses(0x38400000, W, 0)...),
		LDRH:  op("ldrh", accesses(0x78400000, W, 1)...),
		STRB:  op("strb", accesses(0x38000000, W, 0)...),
		STRH:  op("strh", accesses(0x78000000, W, 1)...),
		LDRSB: op("ldrsb", append(accesses(0x38C00000, W, 0), accesses(0x38800000, X, 0)...)...),
		LDRSH: op("ldrsh", append(accesses(0x78C00000, W, 1), accesses(0x78800000, X, 1)...)...),
		LDRSW: op("ldrsw", append(accesses(0xB8800000, X, 2), literal(0x98, X))...),
		LDP:   pair("ldp", 1<<22).with(loadsPair),
		STP:   pair("stp", 0),

		LDAR:     op("ldar", enc(0x88DFFC00, rd, baseOnly).widenedBy(1<<30)),
		LDARB:    op("ldarb", enc(0x08DFFC00, wd, baseOnly)),
		LDARH:    op("ldarh", enc(0x48DFFC00, wd, baseOnly)),
		STLR:     op("stlr", enc(0x889FFC00, rd, baseOnly).widenedBy(1<<30)),
		STLRB:    op("stlrb", enc(0x089FFC00, wd, baseOnly)),
		STLRH:    op("stlrh", enc(0x489FFC00, wd, baseOnly)),
		LDXR:     op("ldxr", enc(0x885F7C00, rd, baseOnly).widenedBy(1<<30)),
		LDXRB:    op("ldxrb", enc(0x085F7C00, wd, baseOnly)),
		LDXRH:    op("ldxrh", enc(0x485F7C00, wd, baseOnly)),
		LDAXR:    op("ldaxr", enc(0x885FFC00, rd, baseOnly).widenedBy(1<<30)),
		LDAXRB:   op("ldaxrb", enc(0x085FFC00, wd, baseOnly)),
		LDAXRH:   op("ldaxrh", enc(0x485FFC00, wd, baseOnly)),
		STXR:     op("stxr", enc(0x88007C00, wm, rd, baseOnly).widenedBy(1<<30)).with(storesExclusive),
		STXRB:    op("stxrb", enc(0x08007C00, wm, wd, baseOnly)).with(storesExclusive),
		STXRH:    op("stxrh", enc(0x48007C00, wm, wd, baseOnly)).with(storesExclusive),
		STLXR:    op("stlxr", enc(0x8800FC00, wm, rd, baseOnly).widenedBy(1<<30)).with(storesExclusive),
		STLXRB:   op("stlxrb", enc(0x0800FC00, wm, wd, baseOnly)).with(storesExclusive),
		STLXRH:   op("stlxrh", enc(0x4800FC00, wm, wd, baseOnly)).with(storesExclusive),
		CLREX:    op("clrex", enc(0xD5033F5F)),
		LDADD:    atomic("ldadd", 0xB8200000),
		LDADDB:   atomic("ldaddb", 0x38200000),
		LDADDH:   atomic("ldaddh", 0x78200000),
		LDADDA:   atomic("ldadda", 0xB8A00000),
		LDADDAB:  atomic("ldaddab", 0x38A00000),
		LDADDAH:  atomic("ldaddah", 0x78A00000),
		LDADDL:   atomic("ldaddl", 0xB8600000),
		LDADDLB:  atomic("ldaddlb", 0x38600000),
		LDADDLH:  atomic("ldaddlh", 0x78600000),
		LDADDAL:  atomic("ldaddal", 0xB8E00000),
		LDADDALB: atomic("ldaddalb", 0x38E00000),
		LDADDALH: atomic("ldaddalh", 0x78E00000),
		LDCLR:    atomic("ldclr", 0xB8201000),
		LDCLRB:   atomic("ldclrb", 0x38201000),
		LDCLRH:   atomic("ldclrh", 0x78201000),
		LDCLRA:   atomic("ldclra", 0xB8A01000),
		LDCLRAB:  atomic("ldclrab", 0x38A01000),
		LDCLRAH:  atomic("ldclrah", 0x78A01000),
		LDCLRL:   atomic("ldclrl", 0xB8601000),
		LDCLRLB:  atomic("ldclrlb", 0x38601000),
		LDCLRLH:  atomic("ldclrlh", 0x78601000),
		LDCLRAL:  atomic("ldclral", 0xB8E01000),
		LDCLRALB: atomic("ldclralb", 0x38E01000),
		LDCLRALH: atomic("ldclralh", 0x78E01000),
		LDEOR:    atomic("ldeor", 0xB8202000),
		LDEORB:   atomic("ldeorb", 0x38202000),
		LDEORH:   atomic("ldeorh", 0x78202000),
		LDEORA:   atomic("ldeora", 0xB8A02000),
		LDEORAB:  atomic("ldeorab", 0x38A02000),
		LDEORAH:  atomic("ldeorah", 0x78A02000),
		LDEORL:   atomic("ldeorl", 0xB8602000),
		LDEORLB:  atomic("ldeorlb", 0x38602000),
		LDEORLH:  atomic("ldeorlh", 0x78602000),
		LDEORAL:  atomic("ldeoral", 0xB8E02000),
		LDEORALB: atomic("ldeoralb", 0x38E02000),
		LDEORALH: atomic("ldeoralh", 0x78E02000),
		LDSET:    atomic("ldset", 0xB8203000),
		LDSETB:   atomic("ldsetb", 0x38203000),
		LDSETH:   atomic("ldseth", 0x78203000),
		LDSETA:   atomic("ldseta", 0xB8A03000),
		LDSETAB:  atomic("ldsetab", 0x38A03000),
		LDSETAH:  atomic("ldsetah", 0x78A03000),
		LDSETL:   atomic("ldsetl", 0xB8603000),
		LDSETLB:  atomic("ldsetlb", 0x38603000),
		LDSETLH:  atomic("ldsetlh", 0x78603000),
		LDSETAL:  atomic("ldsetal", 0xB8E03000),
		LDSETALB: atomic("ldsetalb", 0x38E03000),
		LDSETALH: atomic("ldsetalh", 0x78E03000),
		SWP:      atomic("swp", 0xB8208000),
		SWPB:     atomic("swpb", 0x38208000),
		SWPH:     atomic("swph", 0x78208000),
		SWPA:     atomic("swpa", 0xB8A08000),
		SWPAB:    atomic("swpab", 0x38A08000),
		SWPAH:    atomic("swpah", 0x78A08000),
		SWPL:     atomic("swpl", 0xB8608000),
		SWPLB:    atomic("swplb", 0x38608000),
		SWPLH:    atomic("swplh", 0x78608000),
		SWPAL:    atomic("swpal", 0xB8E08000),
		SWPALB:   atomic("swpalb", 0x38E08000),
		SWPALH:   atomic("swpalh", 0x78E08000),
		CAS:      atomic("cas", 0x88A07C00),
		CASB:     atomic("casb", 0x08A07C00),
		CASH:     atomic("cash", 0x48A07C00),
		CASA:     atomic("casa", 0x88E07C00),
		CASAB:    atomic("casab", 0x08E07C00),
		CASAH:    atomic("casah", 0x48E07C00),
		CASL:     atomic("casl", 0x88A0FC00),
		CASLB:    atomic("caslb", 0x08A0FC00),
		CASLH:    atomic("caslh", 0x48A0FC00),
		CASAL:    atomic("casal", 0x88E0FC00),
		CASALB:   atomic("casalb", 0x08E0FC00),
		CASALH:   atomic("casalh", 0x48E0FC00),

		BRANCH: op("b", enc(0x14000000, target(&reachJump))),
		BCC:    op("b.", enc(0x54000000, slot{kind: conditionSlot}, target(&reachConditional))),
		CBZ:    op("cbz", enc(0x34000000, rd, target(&reachConditional))),
		CBNZ:   op("cbnz", enc(0x35000000, rd, target(&reachConditional))),
		TBZ:    op("tbz", enc(0x36000000, rd, slot{kind: testedBitSlot}, target(&reachTest)).widenedBy(0)),
		TBNZ:   op("tbnz", enc(0x37000000, rd, slot{kind: testedBitSlot}, target(&reachTest)).widenedBy(0)),
		BL:     op("bl", enc(0x94000000, target(&reachCall))).does(asm.Calls),
		BLR:    op("blr", enc(0xD63F0000, xn)).does(asm.Calls),
		BR:     op("br", enc(0xD61F0000, xn)).does(asm.JumpsIndirectly),
		RET:    op("ret", enc(0xD65F03C0), enc(0xD65F0000, xn)).does(asm.Returns),
		ERET:   op("eret", enc(0xD69F03E0)).does(asm.Returns | asm.Privileged),

		FMOV: op("fmov",
			enc(0x1E204000, fd, fn), enc(0x1E201000, fd, slot{kind: floatSlot}),
			enc(0x1E260000, wd, sn), enc(0x1E270000, sd, wn), enc(0x9E660000, xd, dn), enc(0x9E670000, dd, xn),
			enc(0x1E2703E0, sd, slot{kind: floatZeroSlot}), enc(0x9E6703E0, dd, slot{kind: floatZeroSlot}),
		),
		FABS:   op("fabs", enc(0x1E20C000, fd, fn)),
		FNEG:   op("fneg", enc(0x1E214000, fd, fn)),
		FSQRT:  op("fsqrt", enc(0x1E21C000, fd, fn)),
		FRINTN: op("frintn", enc(0x1E244000, fd, fn)),
		FRINTP: op("frintp", enc(0x1E24C000, fd, fn)),
		FRINTM: op("frintm", enc(0x1E254000, fd, fn)),
		FRINTZ: op("frintz", enc(0x1E25C000, fd, fn)),
		FRINTA: op("frinta", enc(0x1E264000, fd, fn)),
		FMUL:   op("fmul", enc(0x1E200800, fd, fn, fm)),
		FDIV:   op("fdiv", enc(0x1E201800, fd, fn, fm)),
		FADD:   op("fadd", enc(0x1E202800, fd, fn, fm)),
		FSUB:   op("fsub", enc(0x1E203800, fd, fn, fm)),
		FMAX:   op("fmax", enc(0x1E204800, fd, fn, fm)),
		FMIN:   op("fmin", enc(0x1E205800, fd, fn, fm)),
		FMAXNM: op("fmaxnm", enc(0x1E206800, fd, fn, fm)),
		FMINNM: op("fminnm", enc(0x1E207800, fd, fn, fm)),
		FNMUL:  op("fnmul", enc(0x1E208800, fd, fn, fm)),
		FMADD:  op("fmadd", enc(0x1F000000, fd, fn, fm, fa)),
		FMSUB:  op("fmsub", enc(0x1F008000, fd, fn, fm, fa)),
		FNMADD: op("fnmadd", enc(0x1F200000, fd, fn, fm, fa)),
		FNMSUB: op("fnmsub", enc(0x1F208000, fd, fn, fm, fa)),
		FCMP:   op("fcmp", enc(0x1E202000, fn, fm), enc(0x1E202008, fn, slot{kind: floatZeroSlot})),
		FCMPE:  op("fcmpe", enc(0x1E202010, fn, fm), enc(0x1E202018, fn, slot{kind: floatZeroSlot})),
		FCCMP:  op("fccmp", enc(0x1E200400, fn, fm, nzcv, cond)),
		FCSEL:  op("fcsel", enc(0x1E200C00, fd, fn, fm, cond)),
		FCVT:   op("fcvt", enc(0x1E22C000, dd, sn), enc(0x1E624000, sd, dn)),
		SCVTF:  op("scvtf", enc(0x1E220000, fd, rn)),
		UCVTF:  op("ucvtf", enc(0x1E230000, fd, rn)),
		FCVTZS: op("fcvtzs", enc(0x1E380000, rd, fn)),
		FCVTZU: op("fcvtzu", enc(0x1E390000, rd, fn)),
		FCVTNS: op("fcvtns", enc(0x1E200000, rd, fn)),
		FCVTPS: op("fcvtps", enc(0x1E280000, rd, fn)),
		FCVTMS: op("fcvtms", enc(0x1E300000, rd, fn)),
		FCVTAS: op("fcvtas", enc(0x1E240000, rd, fn)),
		MOVI:   op("movi", enc(0x2F00E400, dd, slot{kind: zeroSlot})),
		CNT:    op("cnt", enc(0x0E205800, reg(Vector8B, 0), reg(Vector8B, 5)), enc(0x4E205800, reg(Vector16B, 0), reg(Vector16B, 5))),
		ADDV:   op("addv", enc(0x0E31B800, reg(B, 0), reg(Vector8B, 5)), enc(0x4E31B800, reg(B, 0), reg(Vector16B, 5))),

		NOP:   op("nop", enc(0xD503201F)),
		YIELD: op("yield", enc(0xD503203F)),
		WFE:   op("wfe", enc(0xD503205F)),
		WFI:   op("wfi", enc(0xD503207F)).does(asm.Privileged),
		SEV:   op("sev", enc(0xD503209F)),
		SEVL:  op("sevl", enc(0xD50320BF)),
		SVC:   op("svc", enc(0xD4000001, imm16)),
		BRK:   op("brk", enc(0xD4200000, imm16)),
		UDF:   op("udf", enc(0x00000000, unsigned(0, 16))),
		DMB:   op("dmb", enc(0xD50330BF, slot{kind: barrierSlot})),
		DSB:   op("dsb", enc(0xD503309F, slot{kind: barrierSlot})),
		ISB:   op("isb", enc(0xD5033FDF), enc(0xD50330DF, slot{kind: barrierSlot})),
		MRS:   op("mrs", enc(0xD5200000, xd, slot{kind: systemSlot})),
		MSR:   op("msr", enc(0xD5000000, slot{kind: systemSlot}, xd)),
	}
}

const (
	setsFlags, subtracts = 1 << 29, 1 << 30
	sbfm, bfm, ubfm      = 0x13000000, 0x33000000, 0x53000000
)

func arithmetic(name string, bits uint32, destination slot) opInfo {
	return op(name,
		enc(0x11000000|bits, destination, rnSP, addend), enc(0x0B000000|bits, rd, rn, shifted),
		enc(0x0B200000|bits, destination, rnSP, extended), enc(0x11000000|bits^subtracts, destination, rnSP, negated),
	)
}

// compare returns an addition or a subtraction that sets the flags and has ZR for its destination.
func compare(name string, bits uint32) opInfo {
	info := arithmetic(name, bits|setsFlags|uint32(ZR), rd)
	for i := range info.forms {
		f := &info.forms[i]
		f.slots = [4]slot{f.slots[1], f.slots[2]}
	}
	return info.with(keepsFirst)
}

func bitfield(bits uint32, slots ...slot) form { return enc(bits, slots...).widenedBy(sf | 1<<22) }

// accesses returns a load or a store of 1<<size bytes, in every mode of addressing.
func accesses(bits uint32, view View, size uint8) []form {
	rt := reg(view, 0)
	return []form{
		enc(bits|1<<24, rt, memory(scaledSlot, size)), enc(bits|0x200800, rt, memory(indexedSlot, size)),
		enc(bits, rt, memory(unscaledSlot, 0)), enc(bits, rt, memory(updatingSlot, 0)),
	}
}

func literal(top uint32, view View) form { return enc(top<<24, reg(view, 0), target(&reachLiteral)) }

func pair(name string, bits uint32) opInfo {
	variant := func(top uint32, view View, size uint8) form {
		return enc(top<<24|bits, reg(view, 0), reg(view, 10), memory(pairSlot, size))
	}
	return op(name, variant(0xA8, X, 3), variant(0x28, W, 2), variant(0x6C, D, 3), variant(0x2C, S, 2), variant(0xAC, Q, 4))
}

func atomic(name string, bits uint32) opInfo {
	f := enc(bits, wm, wd, baseOnly)
	if bits&sf != 0 { // of a whole register
		f = enc(bits, rm, rd, baseOnly).widenedBy(1 << 30)
	}
	return opInfo{name: name, forms: []form{f}, feature: "lse"}
}
