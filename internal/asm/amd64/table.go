package amd64

import "github.com/secc-lang/secc/internal/asm"

// ops lists every encoding, from the Intel manual, volume 2.
var ops = [opCount]opInfo{
	invalidOp: {name: "?"},

	MOV: {name: "mov", forms: []form{
		enc(wdq, 0x89, rm, r), enc(wdq, 0x8B, r, m), enc(Byte, 0x88, rm, r), enc(Byte, 0x8A, r, m),
		enc(Word|Dword, 0xB8, rOp, imm), enc(Byte, 0xB0, rOp, imm), enc(Qword, 0xB8, rOp, uimm32).with(noREXW),
		enc(wdq, 0xC7, rm, imm), enc(Byte, 0xC6, m, imm), enc(Qword, 0xB8, rOp, imm64),
	}},
	MOVABS: {name: "movabs", forms: []form{enc(Qword, 0xB8, rOp, imm64)}},
	MOVZXB: {name: "movzx", forms: []form{enc(wdq, 0x0FB6, r, rm8)}},
	MOVZXW: {name: "movzx", forms: []form{enc(dq, 0x0FB7, r, rm16)}},
	MOVSXB: {name: "movsx", forms: []form{enc(wdq, 0x0FBE, r, rm8)}},
	MOVSXW: {name: "movsx", forms: []form{enc(dq, 0x0FBF, r, rm16)}},
	MOVSXD: {name: "movsxd", forms: []form{enc(Qword, 0x63, r, rm32)}},
	MOVBE:  {name: "movbe", forms: []form{enc(wdq, 0x0F38F0, r, m), enc(wdq, 0x0F38F1, m, r)}, feature: "movbe"},
	LEA:    {name: "lea", forms: []form{enc(wdq, 0x8D, r, mAny)}},
	XCHG: {name: "xchg", forms: []form{
		enc(wdq, 0x90, acc, rOp).with(notBothRAX), enc(wdq, 0x90, rOp, acc).with(notBothRAX),
		enc(wdq, 0x87, r, rm), enc(wdq, 0x87, m, r), enc(Byte, 0x86, r, rm), enc(Byte, 0x86, m, r),
	}, flags: lockable | writesSecond},
	XADD:    {name: "xadd", forms: []form{enc(wdq, 0x0FC1, rm, r), enc(Byte, 0x0FC0, rm, r)}, flags: lockable | writesSecond},
	CMPXCHG: {name: "cmpxchg", forms: []form{enc(wdq, 0x0FB1, rm, r), enc(Byte, 0x0FB0, rm, r)}, flags: lockable},
	PUSH: {name: "push", forms: []form{
		enc(Qword, 0x50, rOp).with(noREXW), enc(Qword, 0xFF, m).ext(6).with(noREXW),
		enc(Qword, 0x6A, simm8).with(noREXW), enc(Qword, 0x68, imm).with(noREXW),
	}, flags: keepsFirst, traits: asm.ChangesStack},
	POP:    {name: "pop", forms: []form{enc(Qword, 0x58, rOp).with(noREXW), enc(Qword, 0x8F, m).with(noREXW)}, traits: asm.ChangesStack},
	CMOVCC: {name: "cmov", forms: []form{enc(wdq, 0x0F40, r, rm).with(plusCondition)}, flags: conditional},
	SETCC:  {name: "set", forms: []form{enc(unsized, 0x0F90, rm8).with(plusCondition)}, flags: conditional},

	ADD: arithmetic("add", 0, lockable),
	OR:  arithmetic("or", 1, lockable),
	ADC: arithmetic("adc", 2, lockable),
	SBB: arithmetic("sbb", 3, lockable),
	AND: arithmetic("and", 4, lockable),
	SUB: arithmetic("sub", 5, lockable),
	XOR: arithmetic("xor", 6, lockable),
	CMP: arithmetic("cmp", 7, keepsFirst),
	TEST: {name: "test", forms: []form{
		enc(wdq, 0x85, rm, r), enc(wdq, 0x85, r, m), enc(wdq, 0xA9, acc, imm), enc(wdq, 0xF7, rm, imm),
		enc(Byte, 0x84, rm, r), enc(Byte, 0x84, r, m), enc(Byte, 0xA8, acc, imm), enc(Byte, 0xF6, rm, imm),
	}, flags: keepsFirst},
	INC:      unary("inc", 0xFF, 0, lockable),
	DEC:      unary("dec", 0xFF, 1, lockable),
	NOT:      unary("not", 0xF7, 2, lockable),
	NEG:      unary("neg", 0xF7, 3, lockable),
	MUL:      unary("mul", 0xF7, 4, keepsFirst),
	IMULWIDE: unary("imul", 0xF7, 5, keepsFirst),
	DIV:      unary("div", 0xF7, 6, keepsFirst),
	IDIV:     unary("idiv", 0xF7, 7, keepsFirst),
	IMUL:     {name: "imul", forms: []form{enc(wdq, 0x0FAF, r, rm), enc(wdq, 0x6B, r, rm, simm8), enc(wdq, 0x69, r, rm, imm)}},
	CBW:      {name: "cbw", forms: []form{enc(Word, 0x98)}},
	CWDE:     {name: "cwde", forms: []form{enc(Dword, 0x98)}},
	CDQE:     {name: "cdqe", forms: []form{enc(Qword, 0x98)}},
	CWD:      {name: "cwd", forms: []form{enc(Word, 0x99)}},
	CDQ:      {name: "cdq", forms: []form{enc(Dword, 0x99)}},
	CQO:      {name: "cqo", forms: []form{enc(Qword, 0x99)}},

	ROL:    shift("rol", 0),
	ROR:    shift("ror", 1),
	RCL:    shift("rcl", 2),
	RCR:    shift("rcr", 3),
	SHL:    shift("shl", 4),
	SHR:    shift("shr", 5),
	SAR:    shift("sar", 7),
	SHLD:   {name: "shld", forms: []form{enc(wdq, 0x0FA4, rm, r, imm8), enc(wdq, 0x0FA5, rm, r, cl)}},
	SHRD:   {name: "shrd", forms: []form{enc(wdq, 0x0FAC, rm, r, imm8), enc(wdq, 0x0FAD, rm, r, cl)}},
	BT:     bitTest("bt", 4, keepsFirst),
	BTS:    bitTest("bts", 5, lockable),
	BTR:    bitTest("btr", 6, lockable),
	BTC:    bitTest("btc", 7, lockable),
	BSF:    {name: "bsf", forms: []form{enc(wdq, 0x0FBC, r, rm)}},
	BSR:    {name: "bsr", forms: []form{enc(wdq, 0x0FBD, r, rm)}},
	POPCNT: {name: "popcnt", forms: []form{enc(wdq, 0x0FB8, r, rm).after(0xF3)}, feature: "popcnt"},
	LZCNT:  {name: "lzcnt", forms: []form{enc(wdq, 0x0FBD, r, rm).after(0xF3)}, feature: "lzcnt"},
	TZCNT:  {name: "tzcnt", forms: []form{enc(wdq, 0x0FBC, r, rm).after(0xF3)}, feature: "bmi1"},
	BSWAP:  {name: "bswap", forms: []form{enc(dq, 0x0FC8, rOp)}},
	ANDN:   {name: "andn", forms: []form{enc(dq, 0x0F38F2, r, rVEX, rm).with(useVEX)}, feature: "bmi1"},
	BEXTR:  {name: "bextr", forms: []form{enc(dq, 0x0F38F7, r, rm, rVEX).with(useVEX)}, feature: "bmi1"},
	BLSR:   {name: "blsr", forms: []form{enc(dq, 0x0F38F3, rVEX, rm).ext(1).with(useVEX)}, feature: "bmi1"},
	BLSMSK: {name: "blsmsk", forms: []form{enc(dq, 0x0F38F3, rVEX, rm).ext(2).with(useVEX)}, feature: "bmi1"},
	BLSI:   {name: "blsi", forms: []form{enc(dq, 0x0F38F3, rVEX, rm).ext(3).with(useVEX)}, feature: "bmi1"},
	BZHI:   {name: "bzhi", forms: []form{enc(dq, 0x0F38F5, r, rm, rVEX).with(useVEX)}, feature: "bmi2"},
	MULX:   {name: "mulx", forms: []form{enc(dq, 0x0F38F6, r, rVEX, rm).after(0xF2).with(useVEX)}, flags: writesSecond, feature: "bmi2"},
	PDEP:   {name: "pdep", forms: []form{enc(dq, 0x0F38F5, r, rVEX, rm).after(0xF2).with(useVEX)}, feature: "bmi2"},
	PEXT:   {name: "pext", forms: []form{enc(dq, 0x0F38F5, r, rVEX, rm).after(0xF3).with(useVEX)}, feature: "bmi2"},
	RORX:   {name: "rorx", forms: []form{enc(dq, 0x0F3AF0, r, rm, imm8).after(0xF2).with(useVEX)}, feature: "bmi2"},
	SHLX:   {name: "shlx", forms: []form{enc(dq, 0x0F38F7, r, rm, rVEX).after(0x66).with(useVEX)}, feature: "bmi2"},
	SHRX:   {name: "shrx", forms: []form{enc(dq, 0x0F38F7, r, rm, rVEX).after(0xF2).with(useVEX)}, feature: "bmi2"},
	SARX:   {name: "sarx", forms: []form{enc(dq, 0x0F38F7, r, rm, rVEX).after(0xF3).with(useVEX)}, feature: "bmi2"},

	JMP:    {name: "jmp", forms: []form{enc(unsized, 0xE9, rel), enc(Qword, 0xFF, rm).ext(4).with(noREXW)}, flags: keepsFirst},
	JCC:    {name: "j", forms: []form{enc(unsized, 0x0F80, rel).with(plusCondition)}, flags: conditional},
	CALL:   {name: "call", forms: []form{enc(unsized, 0xE8, rel), enc(Qword, 0xFF, rm).ext(2).with(noREXW)}, flags: keepsFirst, traits: asm.Calls},
	RET:    {name: "ret", forms: []form{enc(unsized, 0xC3), enc(unsized, 0xC2, imm16)}, traits: asm.Returns},
	IRETQ:  {name: "iretq", forms: []form{enc(Qword, 0xCF)}, traits: asm.Returns},
	LEAVE:  plain("leave", 0xC9, asm.ChangesStack),
	PUSHFQ: plain("pushfq", 0x9C, asm.ChangesStack),
	POPFQ:  plain("popfq", 0x9D, asm.ChangesStack),

	MOVSB: {name: "movsb", forms: []form{enc(Byte, 0xA4)}, flags: repeatable},
	MOVSW: {name: "movsw", forms: []form{enc(Word, 0xA5)}, flags: repeatable},
	MOVSL: {name: "movsd", forms: []form{enc(Dword, 0xA5)}, flags: repeatable},
	MOVSQ: {name: "movsq", forms: []form{enc(Qword, 0xA5)}, flags: repeatable},
	STOSB: {name: "stosb", forms: []form{enc(Byte, 0xAA)}, flags: repeatable},
	STOSW: {name: "stosw", forms: []form{enc(Word, 0xAB)}, flags: repeatable},
	STOSL: {name: "stosd", forms: []form{enc(Dword, 0xAB)}, flags: repeatable},
	STOSQ: {name: "stosq", forms: []form{enc(Qword, 0xAB)}, flags: repeatable},
	CMPSB: {name: "cmpsb", forms: []form{enc(Byte, 0xA6)}, flags: repeatable},

	NOP:        plain("nop", 0x90, 0),
	PAUSE:      plain("pause", 0xF390, 0),
	SYSCALL:    plain("syscall", 0xF05, 0),
	INT3:       plain("int3", 0xCC, 0),
	UD2:        plain("ud2", 0xF0B, 0),
	CPUID:      plain("cpuid", 0xFA2, 0),
	RDTSC:      plain("rdtsc", 0xF31, 0),
	RDTSCP:     plain("rdtscp", 0xF01F9, 0),
	MFENCE:     plain("mfence", 0xFAEF0, 0),
	LFENCE:     plain("lfence", 0xFAEE8, 0),
	SFENCE:     plain("sfence", 0xFAEF8, 0),
	CLC:        plain("clc", 0xF8, 0),
	STC:        plain("stc", 0xF9, 0),
	CMC:        plain("cmc", 0xF5, 0),
	CLD:        plain("cld", 0xFC, 0),
	STD:        plain("std", 0xFD, 0),
	INT:        {name: "int", forms: []form{enc(unsized, 0xCD, imm8)}},
	PREFETCHT0: {name: "prefetcht0", forms: []form{enc(unsized, 0x0F18, m8).ext(1)}},
	LDMXCSR:    {name: "ldmxcsr", forms: []form{enc(unsized, 0x0FAE, m32).ext(2)}},
	STMXCSR:    {name: "stmxcsr", forms: []form{enc(unsized, 0x0FAE, m32).ext(3)}},
	HLT:        plain("hlt", 0xF4, asm.Privileged),
	CLI:        plain("cli", 0xFA, asm.Privileged),
	STI:        plain("sti", 0xFB, asm.Privileged),
	RDMSR:      plain("rdmsr", 0xF32, asm.Privileged),
	WRMSR:      plain("wrmsr", 0xF30, asm.Privileged),
	IN: {name: "in", forms: []form{
		enc(Byte, 0xE4, acc, imm8), enc(Word|Dword, 0xE5, acc, imm8), enc(Byte, 0xEC, acc, dx), enc(Word|Dword, 0xED, acc, dx),
	}, traits: asm.Privileged},
	OUT: {name: "out", forms: []form{
		enc(Byte, 0xE6, imm8, acc), enc(Word|Dword, 0xE7, imm8, acc), enc(Byte, 0xEE, dx, acc), enc(Word|Dword, 0xEF, dx, acc),
	}, traits: asm.Privileged},

	MOVD: {name: "movd", forms: []form{enc(Dword, 0x0F6E, x, rm).after(0x66), enc(Dword, 0x0F7E, rm, x).after(0x66)}},
	MOVQ: {name: "movq", forms: []form{
		enc(unsized, 0x0F7E, x, xm64).after(0xF3), enc(unsized, 0x0FD6, m64, x).after(0x66),
		enc(Qword, 0x0F6E, x, rm).after(0x66), enc(Qword, 0x0F7E, rm, x).after(0x66),
	}},
	MOVSS:    sseMove("movss", 0xF3, 0x0F10, 0x0F11, xm32, m32),
	MOVSD:    sseMove("movsd", 0xF2, 0x0F10, 0x0F11, xm64, m64),
	MOVAPS:   sseMove("movaps", 0, 0x0F28, 0x0F29, xm128, m128),
	MOVAPD:   sseMove("movapd", 0x66, 0x0F28, 0x0F29, xm128, m128),
	MOVUPS:   sseMove("movups", 0, 0x0F10, 0x0F11, xm128, m128),
	MOVUPD:   sseMove("movupd", 0x66, 0x0F10, 0x0F11, xm128, m128),
	MOVDQA:   sseMove("movdqa", 0x66, 0x0F6F, 0x0F7F, xm128, m128),
	MOVDQU:   sseMove("movdqu", 0xF3, 0x0F6F, 0x0F7F, xm128, m128),
	MOVMSKPS: sse("movmskps", 0, 0x0F50, r32, xRM),
	MOVMSKPD: sse("movmskpd", 0x66, 0x0F50, r32, xRM),
	PMOVMSKB: sse("pmovmskb", 0x66, 0x0FD7, r32, xRM),

	ADDSS:     sse("addss", 0xF3, 0x0F58, x, xm32),
	ADDSD:     sse("addsd", 0xF2, 0x0F58, x, xm64),
	SUBSS:     sse("subss", 0xF3, 0x0F5C, x, xm32),
	SUBSD:     sse("subsd", 0xF2, 0x0F5C, x, xm64),
	MULSS:     sse("mulss", 0xF3, 0x0F59, x, xm32),
	MULSD:     sse("mulsd", 0xF2, 0x0F59, x, xm64),
	DIVSS:     sse("divss", 0xF3, 0x0F5E, x, xm32),
	DIVSD:     sse("divsd", 0xF2, 0x0F5E, x, xm64),
	SQRTSS:    sse("sqrtss", 0xF3, 0x0F51, x, xm32),
	SQRTSD:    sse("sqrtsd", 0xF2, 0x0F51, x, xm64),
	MINSS:     sse("minss", 0xF3, 0x0F5D, x, xm32),
	MINSD:     sse("minsd", 0xF2, 0x0F5D, x, xm64),
	MAXSS:     sse("maxss", 0xF3, 0x0F5F, x, xm32),
	MAXSD:     sse("maxsd", 0xF2, 0x0F5F, x, xm64),
	ADDPS:     sse("addps", 0, 0x0F58, x, xm128),
	ADDPD:     sse("addpd", 0x66, 0x0F58, x, xm128),
	SUBPS:     sse("subps", 0, 0x0F5C, x, xm128),
	SUBPD:     sse("subpd", 0x66, 0x0F5C, x, xm128),
	MULPS:     sse("mulps", 0, 0x0F59, x, xm128),
	MULPD:     sse("mulpd", 0x66, 0x0F59, x, xm128),
	DIVPS:     sse("divps", 0, 0x0F5E, x, xm128),
	DIVPD:     sse("divpd", 0x66, 0x0F5E, x, xm128),
	SQRTPS:    sse("sqrtps", 0, 0x0F51, x, xm128),
	SQRTPD:    sse("sqrtpd", 0x66, 0x0F51, x, xm128),
	ANDPS:     sse("andps", 0, 0x0F54, x, xm128),
	ANDPD:     sse("andpd", 0x66, 0x0F54, x, xm128),
	ANDNPS:    sse("andnps", 0, 0x0F55, x, xm128),
	ANDNPD:    sse("andnpd", 0x66, 0x0F55, x, xm128),
	ORPS:      sse("orps", 0, 0x0F56, x, xm128),
	ORPD:      sse("orpd", 0x66, 0x0F56, x, xm128),
	XORPS:     sse("xorps", 0, 0x0F57, x, xm128),
	XORPD:     sse("xorpd", 0x66, 0x0F57, x, xm128),
	UNPCKLPS:  sse("unpcklps", 0, 0x0F14, x, xm128),
	UNPCKLPD:  sse("unpcklpd", 0x66, 0x0F14, x, xm128),
	UNPCKHPS:  sse("unpckhps", 0, 0x0F15, x, xm128),
	UNPCKHPD:  sse("unpckhpd", 0x66, 0x0F15, x, xm128),
	SHUFPS:    sse("shufps", 0, 0x0FC6, x, xm128, imm8),
	SHUFPD:    sse("shufpd", 0x66, 0x0FC6, x, xm128, imm8),
	UCOMISS:   sse("ucomiss", 0, 0x0F2E, x, xm32),
	UCOMISD:   sse("ucomisd", 0x66, 0x0F2E, x, xm64),
	COMISS:    sse("comiss", 0, 0x0F2F, x, xm32),
	COMISD:    sse("comisd", 0x66, 0x0F2F, x, xm64),
	CMPSS:     sse("cmpss", 0xF3, 0x0FC2, x, xm32, imm8),
	CMPSD:     sse("cmpsd", 0xF2, 0x0FC2, x, xm64, imm8),
	ROUNDSS:   {name: "roundss", forms: []form{enc(unsized, 0x0F3A0A, x, xm32, imm8).after(0x66)}, feature: "sse4.1"},
	ROUNDSD:   {name: "roundsd", forms: []form{enc(unsized, 0x0F3A0B, x, xm64, imm8).after(0x66)}, feature: "sse4.1"},
	CVTSS2SD:  sse("cvtss2sd", 0xF3, 0x0F5A, x, xm32),
	CVTSD2SS:  sse("cvtsd2ss", 0xF2, 0x0F5A, x, xm64),
	CVTSI2SS:  {name: "cvtsi2ss", forms: []form{enc(dq, 0x0F2A, x, rm).after(0xF3)}},
	CVTSI2SD:  {name: "cvtsi2sd", forms: []form{enc(dq, 0x0F2A, x, rm).after(0xF2)}},
	CVTTSS2SI: {name: "cvttss2si", forms: []form{enc(dq, 0x0F2C, r, xm32).after(0xF3)}},
	CVTTSD2SI: {name: "cvttsd2si", forms: []form{enc(dq, 0x0F2C, r, xm64).after(0xF2)}},
	CVTSS2SI:  {name: "cvtss2si", forms: []form{enc(dq, 0x0F2D, r, xm32).after(0xF3)}},
	CVTSD2SI:  {name: "cvtsd2si", forms: []form{enc(dq, 0x0F2D, r, xm64).after(0xF2)}},

	PAND:       sse("pand", 0x66, 0x0FDB, x, xm128),
	PANDN:      sse("pandn", 0x66, 0x0FDF, x, xm128),
	POR:        sse("por", 0x66, 0x0FEB, x, xm128),
	PXOR:       sse("pxor", 0x66, 0x0FEF, x, xm128),
	PADDB:      sse("paddb", 0x66, 0x0FFC, x, xm128),
	PADDW:      sse("paddw", 0x66, 0x0FFD, x, xm128),
	PADDD:      sse("paddd", 0x66, 0x0FFE, x, xm128),
	PADDQ:      sse("paddq", 0x66, 0x0FD4, x, xm128),
	PSUBB:      sse("psubb", 0x66, 0x0FF8, x, xm128),
	PSUBW:      sse("psubw", 0x66, 0x0FF9, x, xm128),
	PSUBD:      sse("psubd", 0x66, 0x0FFA, x, xm128),
	PSUBQ:      sse("psubq", 0x66, 0x0FFB, x, xm128),
	PMULUDQ:    sse("pmuludq", 0x66, 0x0FF4, x, xm128),
	PCMPEQB:    sse("pcmpeqb", 0x66, 0x0F74, x, xm128),
	PCMPEQW:    sse("pcmpeqw", 0x66, 0x0F75, x, xm128),
	PCMPEQD:    sse("pcmpeqd", 0x66, 0x0F76, x, xm128),
	PCMPGTB:    sse("pcmpgtb", 0x66, 0x0F64, x, xm128),
	PCMPGTW:    sse("pcmpgtw", 0x66, 0x0F65, x, xm128),
	PCMPGTD:    sse("pcmpgtd", 0x66, 0x0F66, x, xm128),
	PUNPCKLBW:  sse("punpcklbw", 0x66, 0x0F60, x, xm128),
	PUNPCKLWD:  sse("punpcklwd", 0x66, 0x0F61, x, xm128),
	PUNPCKLDQ:  sse("punpckldq", 0x66, 0x0F62, x, xm128),
	PUNPCKLQDQ: sse("punpcklqdq", 0x66, 0x0F6C, x, xm128),
	PSHUFD:     sse("pshufd", 0x66, 0x0F70, x, xm128, imm8),
	PSLLD:      sseShift("pslld", 0x0FF2, 0x0F72, 6),
	PSLLQ:      sseShift("psllq", 0x0FF3, 0x0F73, 6),
	PSRLD:      sseShift("psrld", 0x0FD2, 0x0F72, 2),
	PSRLQ:      sseShift("psrlq", 0x0FD3, 0x0F73, 2),
	PSRAD:      sseShift("psrad", 0x0FE2, 0x0F72, 4),
}

func arithmetic(name string, digit byte, flags opFlags) opInfo {
	base := uint32(digit) << 3
	return opInfo{name: name, flags: flags, forms: []form{
		enc(wdq, base+1, rm, r), enc(wdq, 0x83, rm, simm8).ext(digit), enc(wdq, base+3, r, m),
		enc(wdq, base+5, acc, imm), enc(wdq, 0x81, rm, imm).ext(digit),
		enc(Byte, base, rm, r), enc(Byte, base+2, r, m), enc(Byte, base+4, acc, imm), enc(Byte, 0x80, rm, imm).ext(digit),
	}}
}

func unary(name string, opcode uint32, digit byte, flags opFlags) opInfo {
	return opInfo{name: name, flags: flags, forms: []form{enc(wdq, opcode, rm).ext(digit), enc(Byte, opcode-1, rm).ext(digit)}}
}

func shift(name string, digit byte) opInfo {
	return opInfo{name: name, forms: []form{
		enc(wdq, 0xD1, rm, one).ext(digit), enc(wdq, 0xC1, rm, imm8).ext(digit), enc(wdq, 0xD3, rm, cl).ext(digit),
		enc(Byte, 0xD0, rm, one).ext(digit), enc(Byte, 0xC0, rm, imm8).ext(digit), enc(Byte, 0xD2, rm, cl).ext(digit),
	}}
}

func bitTest(name string, digit byte, flags opFlags) opInfo {
	return opInfo{name: name, flags: flags, forms: []form{
		enc(wdq, 0x0F83+uint32(digit)<<3, rm, r), enc(wdq, 0x0FBA, rm, imm8).ext(digit),
	}}
}

func plain(name string, opcode uint32, traits asm.Trait) opInfo {
	return opInfo{name: name, traits: traits, forms: []form{enc(unsized, opcode)}}
}

func sse(name string, prefix byte, opcode uint32, slots ...slot) opInfo {
	return opInfo{name: name, forms: []form{enc(unsized, opcode, slots...).after(prefix)}}
}

func sseMove(name string, prefix byte, load, store uint32, source, memory slot) opInfo {
	return opInfo{name: name, forms: []form{
		enc(unsized, load, x, source).after(prefix), enc(unsized, store, memory, x).after(prefix),
	}}
}

func sseShift(name string, byVector, byImmediate uint32, digit byte) opInfo {
	return opInfo{name: name, forms: []form{
		enc(unsized, byVector, x, xm128).after(0x66), enc(unsized, byImmediate, xRM, imm8).ext(digit).after(0x66),
	}}
}
