package riscv

// Op is an operation, named as its mnemonic without the dots.
type Op uint8

// The operations. Those of single and of double precision are in the same order.
const (
	Invalid Op = iota

	LUI
	AUIPC
	JAL
	JALR
	BEQ
	BNE
	BLT
	BGE
	BLTU
	BGEU
	LB
	LH
	LW
	LBU
	LHU
	SB
	SH
	SW
	ADDI
	SLTI
	SLTIU
	XORI
	ORI
	ANDI
	SLLI
	SRLI
	SRAI
	ADD
	SUB
	SLL
	SLT
	SLTU
	XOR
	SRL
	SRA
	OR
	AND
	FENCE
	FENCEI
	ECALL
	EBREAK
	MRET
	WFI
	UNIMP
	CSRRW
	CSRRS
	CSRRC
	CSRRWI
	CSRRSI
	CSRRCI

	MUL
	MULH
	MULHSU
	MULHU
	DIV
	DIVU
	REM
	REMU

	LRW
	SCW
	AMOSWAPW
	AMOADDW
	AMOXORW
	AMOANDW
	AMOORW
	AMOMINW
	AMOMAXW
	AMOMINUW
	AMOMAXUW

	FLW
	FSW
	FMADDS
	FMSUBS
	FNMSUBS
	FNMADDS
	FADDS
	FSUBS
	FMULS
	FDIVS
	FSQRTS
	FSGNJS
	FSGNJNS
	FSGNJXS
	FMINS
	FMAXS
	FLES
	FLTS
	FEQS
	FCLASSS
	FCVTWS
	FCVTWUS
	FCVTSW
	FCVTSWU

	FLD
	FSD
	FMADDD
	FMSUBD
	FNMSUBD
	FNMADDD
	FADDD
	FSUBD
	FMULD
	FDIVD
	FSQRTD
	FSGNJD
	FSGNJND
	FSGNJXD
	FMIND
	FMAXD
	FLED
	FLTD
	FEQD
	FCLASSD
	FCVTWD
	FCVTWUD
	FCVTDW
	FCVTDWU

	FMVXW
	FMVWX
	FCVTSD
	FCVTDS

	opCount
)

var mnemonics = [opCount]string{
	LUI: "lui", AUIPC: "auipc", JAL: "jal", JALR: "jalr", BEQ: "beq", BNE: "bne", BLT: "blt", BGE: "bge",
	BLTU: "bltu", BGEU: "bgeu", LB: "lb", LH: "lh", LW: "lw", LBU: "lbu", LHU: "lhu", SB: "sb", SH: "sh",
	SW: "sw", ADDI: "addi", SLTI: "slti", SLTIU: "sltiu", XORI: "xori", ORI: "ori", ANDI: "andi", SLLI: "slli",
	SRLI: "srli", SRAI: "srai", ADD: "add", SUB: "sub", SLL: "sll", SLT: "slt", SLTU: "sltu", XOR: "xor",
	SRL: "srl", SRA: "sra", OR: "or", AND: "and", FENCE: "fence", FENCEI: "fence.i", ECALL: "ecall",
	EBREAK: "ebreak", MRET: "mret", WFI: "wfi", UNIMP: "unimp", CSRRW: "csrrw", CSRRS: "csrrs", CSRRC: "csrrc",
	CSRRWI: "csrrwi", CSRRSI: "csrrsi", CSRRCI: "csrrci",
	MUL: "mul", MULH: "mulh", MULHSU: "mulhsu", MULHU: "mulhu", DIV: "div", DIVU: "divu", REM: "rem",
	REMU: "remu",
	LRW:  "lr.w", SCW: "sc.w", AMOSWAPW: "amoswap.w", AMOADDW: "amoadd.w", AMOXORW: "amoxor.w",
	AMOANDW: "amoand.w", AMOORW: "amoor.w", AMOMINW: "amomin.w", AMOMAXW: "amomax.w", AMOMINUW: "amominu.w",
	AMOMAXUW: "amomaxu.w",
	FLW:      "flw", FSW: "fsw", FMADDS: "fmadd.s", FMSUBS: "fmsub.s", FNMSUBS: "fnmsub.s", FNMADDS: "fnmadd.s",
	FADDS: "fadd.s", FSUBS: "fsub.s", FMULS: "fmul.s", FDIVS: "fdiv.s", FSQRTS: "fsqrt.s", FSGNJS: "fsgnj.s",
	FSGNJNS: "fsgnjn.s", FSGNJXS: "fsgnjx.s", FMINS: "fmin.s", FMAXS: "fmax.s", FLES: "fle.s", FLTS: "flt.s",
	FEQS: "feq.s", FCLASSS: "fclass.s", FCVTWS: "fcvt.w.s", FCVTWUS: "fcvt.wu.s", FCVTSW: "fcvt.s.w",
	FCVTSWU: "fcvt.s.wu",
	FLD:     "fld", FSD: "fsd", FMADDD: "fmadd.d", FMSUBD: "fmsub.d", FNMSUBD: "fnmsub.d", FNMADDD: "fnmadd.d",
	FADDD: "fadd.d", FSUBD: "fsub.d", FMULD: "fmul.d", FDIVD: "fdiv.d", FSQRTD: "fsqrt.d", FSGNJD: "fsgnj.d",
	FSGNJND: "fsgnjn.d", FSGNJXD: "fsgnjx.d", FMIND: "fmin.d", FMAXD: "fmax.d", FLED: "fle.d", FLTD: "flt.d",
	FEQD: "feq.d", FCLASSD: "fclass.d", FCVTWD: "fcvt.w.d", FCVTWUD: "fcvt.wu.d", FCVTDW: "fcvt.d.w",
	FCVTDWU: "fcvt.d.wu",
	FMVXW:   "fmv.x.w", FMVWX: "fmv.w.x", FCVTSD: "fcvt.s.d", FCVTDS: "fcvt.d.s",
}

// String returns the mnemonic.
func (op Op) String() string { return mnemonics[op] }
