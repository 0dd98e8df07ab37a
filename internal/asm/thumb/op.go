package thumb

// Op is an operation. The precision of a floating-point one follows from its registers.
type Op uint8

// The operations. VCVT converts between the precisions, and its four variants to and from integers.
const (
	Invalid Op = iota
	ADC
	ADD
	ADDW
	ADR
	AND
	ASR
	B
	BFC
	BFI
	BIC
	BKPT
	BL
	BLX
	BX
	CBNZ
	CBZ
	CLREX
	CLZ
	CMN
	CMP
	CPSID
	CPSIE
	DMB
	DSB
	EOR
	ISB
	IT
	LDM
	LDMDB
	LDR
	LDRB
	LDRD
	LDREX
	LDREXB
	LDREXD
	LDREXH
	LDRH
	LDRSB
	LDRSH
	LSL
	LSR
	MLA
	MLS
	MOV
	MOVT
	MOVW
	MRS
	MSR
	MUL
	MVN
	NOP
	ORN
	ORR
	POP
	PUSH
	RBIT
	REV
	REV16
	REVSH
	ROR
	RRX
	RSB
	SBC
	SBFX
	SDIV
	SEV
	SMLAL
	SMMUL
	SMULL
	STM
	STMDB
	STR
	STRB
	STRD
	STREX
	STREXB
	STREXD
	STREXH
	STRH
	SUB
	SUBW
	SVC
	SXTAB
	SXTAH
	SXTB
	SXTH
	TBB
	TBH
	TEQ
	TST
	UBFX
	UDF
	UDIV
	UMAAL
	UMLAL
	UMULL
	UXTAB
	UXTAH
	UXTB
	UXTH
	WFE
	WFI
	YIELD
	VABS
	VADD
	VCMP
	VCMPE
	VCVT
	VCVTFromSigned
	VCVTFromUnsigned
	VCVTToSigned
	VCVTToUnsigned
	VDIV
	VLDM
	VLDR
	VMLA
	VMLS
	VMOV
	VMRS
	VMSR
	VMUL
	VNEG
	VNMUL
	VPOP
	VPUSH
	VSQRT
	VSTM
	VSTMDB
	VSTR
	VSUB

	opCount
)

var mnemonics = [opCount]string{
	ADC: "adc", ADD: "add", ADDW: "addw", ADR: "adr", AND: "and", ASR: "asr", B: "b", BFC: "bfc", BFI: "bfi",
	BIC: "bic", BKPT: "bkpt", BL: "bl", BLX: "blx", BX: "bx", CBNZ: "cbnz", CBZ: "cbz", CLREX: "clrex",
	CLZ: "clz", CMN: "cmn", CMP: "cmp", CPSID: "cpsid", CPSIE: "cpsie", DMB: "dmb", DSB: "dsb", EOR: "eor",
	ISB: "isb", IT: "it", LDM: "ldm", LDMDB: "ldmdb", LDR: "ldr", LDRB: "ldrb", LDRD: "ldrd", LDREX: "ldrex",
	LDREXB: "ldrexb", LDREXD: "ldrexd", LDREXH: "ldrexh", LDRH: "ldrh", LDRSB: "ldrsb", LDRSH: "ldrsh",
	LSL: "lsl", LSR: "lsr", MLA: "mla", MLS: "mls", MOV: "mov", MOVT: "movt", MOVW: "movw", MRS: "mrs",
	MSR: "msr", MUL: "mul", MVN: "mvn", NOP: "nop", ORN: "orn", ORR: "orr", POP: "pop", PUSH: "push",
	RBIT: "rbit", REV: "rev", REV16: "rev16", REVSH: "revsh", ROR: "ror", RRX: "rrx", RSB: "rsb", SBC: "sbc",
	SBFX: "sbfx", SDIV: "sdiv", SEV: "sev", SMLAL: "smlal", SMMUL: "smmul", SMULL: "smull", STM: "stm",
	STMDB: "stmdb", STR: "str", STRB: "strb", STRD: "strd", STREX: "strex", STREXB: "strexb", STREXD: "strexd",
	STREXH: "strexh", STRH: "strh", SUB: "sub", SUBW: "subw", SVC: "svc", SXTAB: "sxtab", SXTAH: "sxtah",
	SXTB: "sxtb", SXTH: "sxth", TBB: "tbb", TBH: "tbh", TEQ: "teq", TST: "tst", UBFX: "ubfx", UDF: "udf",
	UDIV: "udiv", UMAAL: "umaal", UMLAL: "umlal", UMULL: "umull", UXTAB: "uxtab", UXTAH: "uxtah", UXTB: "uxtb",
	UXTH: "uxth", WFE: "wfe", WFI: "wfi", YIELD: "yield", VABS: "vabs", VADD: "vadd", VCMP: "vcmp",
	VCMPE: "vcmpe", VCVT: "vcvt", VCVTFromSigned: "vcvt", VCVTFromUnsigned: "vcvt", VCVTToSigned: "vcvt",
	VCVTToUnsigned: "vcvt", VDIV: "vdiv", VLDM: "vldm", VLDR: "vldr", VMLA: "vmla", VMLS: "vmls", VMOV: "vmov",
	VMRS: "vmrs", VMSR: "vmsr", VMUL: "vmul", VNEG: "vneg", VNMUL: "vnmul", VPOP: "vpop", VPUSH: "vpush",
	VSQRT: "vsqrt", VSTM: "vstm", VSTMDB: "vstmdb", VSTR: "vstr", VSUB: "vsub",
}

// String returns the mnemonic.
func (op Op) String() string { return mnemonics[op] }

// Name is an operand that is a word of the syntax: a barrier's scope, interrupt masks or a special register.
type Name uint8

// The names.
const (
	SY Name = iota
	ST
	ISH
	ISHST
	NSH
	NSHST
	OSH
	OSHST
	MaskI
	MaskF
	MaskIF
	APSR
	APSRFlags      // apsr_nzcvq, as `msr` writes it
	APSRComparison // apsr_nzcv, as `vmrs` writes it
	FPSCR
	XPSR
	IPSR
	MSP
	PSP
	PRIMASK
	BASEPRI
	BASEPRIMax
	FAULTMASK
	CONTROL

	nameCount
)

var names = [nameCount]struct {
	text string
	code uint32
}{
	SY: {"sy", 15}, ST: {"st", 14}, ISH: {"ish", 11}, ISHST: {"ishst", 10},
	NSH: {"nsh", 7}, NSHST: {"nshst", 6}, OSH: {"osh", 3}, OSHST: {"oshst", 2},
	MaskI: {"i", 2}, MaskF: {"f", 1}, MaskIF: {"if", 3},
	APSR: {"apsr", 0}, APSRFlags: {"apsr_nzcvq", 0}, APSRComparison: {"apsr_nzcv", 0}, FPSCR: {"fpscr", 0},
	XPSR: {"xpsr", 3}, IPSR: {"ipsr", 5}, MSP: {"msp", 8}, PSP: {"psp", 9}, PRIMASK: {"primask", 16},
	BASEPRI: {"basepri", 17}, BASEPRIMax: {"basepri_max", 18}, FAULTMASK: {"faultmask", 19}, CONTROL: {"control", 20},
}
