package arm64

import "github.com/secc-lang/secc/platform"

// Op is an operation, or an alias of one. Its operands choose among its encodings.
type Op uint16

// The operations, named as in the Arm manual.
const (
	invalidOp Op = iota

	// Moves.

	MOV // an immediate must fit one instruction; see AppendConstant
	MOVZ
	MOVN
	MOVK
	ADR
	ADRP

	// Arithmetic. A negative immediate turns an addition into a subtraction, and the reverse.

	ADD
	ADDS
	SUB
	SUBS
	CMP
	CMN
	NEG
	NEGS
	ADC
	ADCS
	SBC
	SBCS
	NGC
	MUL
	MNEG
	UDIV
	SDIV
	MADD
	MSUB
	SMULL
	UMULL
	SMADDL
	SMSUBL
	UMADDL
	UMSUBL
	SMULH
	UMULH

	// Logic, shifts and bits.

	AND
	BIC
	ORR
	ORN
	EOR
	EON
	ANDS
	BICS
	TST
	MVN
	LSL
	LSR
	ASR
	ROR
	EXTR
	UBFX
	SBFX
	BFXIL
	UBFIZ
	SBFIZ
	BFI
	SXTB
	SXTH
	SXTW
	UXTB
	UXTH
	CLZ
	CLS
	RBIT
	REV16
	REV
	REV32

	// Conditional operations, whose last operand is a Cond.

	CSEL
	CSINC
	CSINV
	CSNEG
	CSET
	CSETM
	CINC
	CINV
	CNEG
	CCMP
	CCMN

	// Loads and stores.

	LDR
	STR
	LDRB
	LDRH
	STRB
	STRH
	LDRSB
	LDRSH
	LDRSW
	LDP
	STP

	// Atomic accesses. Those from LDADD on need the feature `lse`.

	LDAR
	LDARB
	LDARH
	STLR
	STLRB
	STLRH
	LDXR
	LDXRB
	LDXRH
	LDAXR
	LDAXRB
	LDAXRH
	STXR
	STXRB
	STXRH
	STLXR
	STLXRB
	STLXRH
	CLREX
	LDADD
	LDADDB
	LDADDH
	LDADDA
	LDADDAB
	LDADDAH
	LDADDL
	LDADDLB
	LDADDLH
	LDADDAL
	LDADDALB
	LDADDALH
	LDCLR
	LDCLRB
	LDCLRH
	LDCLRA
	LDCLRAB
	LDCLRAH
	LDCLRL
	LDCLRLB
	LDCLRLH
	LDCLRAL
	LDCLRALB
	LDCLRALH
	LDEOR
	LDEORB
	LDEORH
	LDEORA
	LDEORAB
	LDEORAH
	LDEORL
	LDEORLB
	LDEORLH
	LDEORAL
	LDEORALB
	LDEORALH
	LDSET
	LDSETB
	LDSETH
	LDSETA
	LDSETAB
	LDSETAH
	LDSETL
	LDSETLB
	LDSETLH
	LDSETAL
	LDSETALB
	LDSETALH
	SWP
	SWPB
	SWPH
	SWPA
	SWPAB
	SWPAH
	SWPL
	SWPLB
	SWPLH
	SWPAL
	SWPALB
	SWPALH
	CAS
	CASB
	CASH
	CASA
	CASAB
	CASAH
	CASL
	CASLB
	CASLH
	CASAL
	CASALB
	CASALH

	// Branches.

	BRANCH // b
	BCC    // b.cond
	CBZ
	CBNZ
	TBZ
	TBNZ
	BL
	BLR
	BR
	RET
	ERET

	// Floats and vectors.

	FMOV
	FABS
	FNEG
	FSQRT
	FRINTN
	FRINTP
	FRINTM
	FRINTZ
	FRINTA
	FMUL
	FDIV
	FADD
	FSUB
	FMAX
	FMIN
	FMAXNM
	FMINNM
	FNMUL
	FMADD
	FMSUB
	FNMADD
	FNMSUB
	FCMP
	FCMPE
	FCCMP
	FCSEL
	FCVT
	SCVTF
	UCVTF
	FCVTZS
	FCVTZU
	FCVTNS
	FCVTPS
	FCVTMS
	FCVTAS
	MOVI // only to clear a register
	CNT
	ADDV

	// The system.

	NOP
	YIELD
	WFE
	WFI
	SEV
	SEVL
	SVC
	BRK
	UDF
	DMB
	DSB
	ISB
	MRS
	MSR

	opCount
)

// String returns the mnemonic, without the condition if it takes one.
func (op Op) String() string { return op.info().name }

// Feature returns what a processor needs to have the operation, or "" if all have it.
func (op Op) Feature() platform.Feature { return op.info().feature }

func (op Op) info() *opInfo {
	if op >= opCount {
		op = invalidOp
	}
	return &ops()[op]
}
