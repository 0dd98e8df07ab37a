package amd64

import "github.com/secc-lang/secc/platform"

// Op is an operation. Its operands choose among its encodings.
type Op uint16

// The operations, named as in the Intel manual.
const (
	invalidOp Op = iota

	// Moves.

	MOV // takes the shortest form for an immediate, and keeps the flags
	MOVABS
	MOVZXB // from a byte
	MOVZXW // from a word
	MOVSXB
	MOVSXW
	MOVSXD
	MOVBE
	LEA
	XCHG
	XADD
	CMPXCHG
	PUSH
	POP
	CMOVCC
	SETCC

	// Arithmetic and logic.

	ADD
	OR
	ADC
	SBB
	AND
	SUB
	XOR
	CMP
	TEST
	INC
	DEC
	NOT
	NEG
	MUL      // one operand, into rdx:rax
	IMULWIDE // one operand, into rdx:rax
	DIV
	IDIV
	IMUL // r, r/m; or r, r/m, immediate
	CBW
	CWDE
	CDQE
	CWD
	CDQ
	CQO

	// Shifts and bits. A count is an immediate or Reg(RCX).

	ROL
	ROR
	RCL
	RCR
	SHL
	SHR
	SAR
	SHLD
	SHRD
	BT
	BTS
	BTR
	BTC
	BSF
	BSR
	POPCNT
	LZCNT
	TZCNT
	BSWAP
	ANDN
	BEXTR
	BLSR
	BLSMSK
	BLSI
	BZHI
	MULX
	PDEP
	PEXT
	RORX
	SHLX // the count is any register
	SHRX
	SARX

	// Control.

	JMP
	JCC
	CALL
	RET
	IRETQ
	LEAVE
	PUSHFQ
	POPFQ

	// Strings, which take the prefix Rep.

	MOVSB
	MOVSW
	MOVSL
	MOVSQ
	STOSB
	STOSW
	STOSL
	STOSQ
	CMPSB

	// The system.

	NOP // Pad makes longer ones
	PAUSE
	SYSCALL
	INT3
	UD2
	CPUID
	RDTSC
	RDTSCP
	MFENCE
	LFENCE
	SFENCE
	CLC
	STC
	CMC
	CLD
	STD
	INT
	PREFETCHT0
	LDMXCSR
	STMXCSR
	HLT
	CLI
	STI
	RDMSR
	WRMSR
	IN
	OUT

	// Moves of floats and vectors.

	MOVD
	MOVQ
	MOVSS
	MOVSD
	MOVAPS
	MOVAPD
	MOVUPS
	MOVUPD
	MOVDQA
	MOVDQU
	MOVMSKPS
	MOVMSKPD
	PMOVMSKB

	// Arithmetic on floats.

	ADDSS
	ADDSD
	SUBSS
	SUBSD
	MULSS
	MULSD
	DIVSS
	DIVSD
	SQRTSS
	SQRTSD
	MINSS
	MINSD
	MAXSS
	MAXSD
	ADDPS
	ADDPD
	SUBPS
	SUBPD
	MULPS
	MULPD
	DIVPS
	DIVPD
	SQRTPS
	SQRTPD
	ANDPS
	ANDPD
	ANDNPS
	ANDNPD
	ORPS
	ORPD
	XORPS
	XORPD
	UNPCKLPS
	UNPCKLPD
	UNPCKHPS
	UNPCKHPD
	SHUFPS
	SHUFPD
	UCOMISS
	UCOMISD
	COMISS
	COMISD
	CMPSS // the third operand is the predicate
	CMPSD
	ROUNDSS
	ROUNDSD
	CVTSS2SD
	CVTSD2SS
	CVTSI2SS
	CVTSI2SD
	CVTTSS2SI
	CVTTSD2SI
	CVTSS2SI
	CVTSD2SI

	// Arithmetic on vectors of integers.

	PAND
	PANDN
	POR
	PXOR
	PADDB
	PADDW
	PADDD
	PADDQ
	PSUBB
	PSUBW
	PSUBD
	PSUBQ
	PMULUDQ
	PCMPEQB
	PCMPEQW
	PCMPEQD
	PCMPGTB
	PCMPGTW
	PCMPGTD
	PUNPCKLBW
	PUNPCKLWD
	PUNPCKLDQ
	PUNPCKLQDQ
	PSHUFD
	PSLLD
	PSLLQ
	PSRLD
	PSRLQ
	PSRAD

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
	return &ops[op]
}
