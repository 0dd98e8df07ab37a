package amd64

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	goasm "github.com/twitchyliquid64/golang-asm"
	"github.com/twitchyliquid64/golang-asm/obj"
	"github.com/twitchyliquid64/golang-asm/obj/x86"

	"github.com/secc-lang/secc/internal/asm"
)

// twin is an operand for our assembler, and for Go's.
type twin struct {
	text string
	addr obj.Addr
}

func registerTwin(name string, register int16) twin {
	return twin{name, obj.Addr{Type: obj.TYPE_REG, Reg: register}}
}

func constantTwins(values ...int64) (all []twin) {
	for _, value := range values {
		all = append(all, twin{fmt.Sprint(value), obj.Addr{Type: obj.TYPE_CONST, Offset: value}})
	}
	return all
}

// memoryTwins has the bases that need a SIB byte or a displacement, at the limits of each displacement.
func memoryTwins(prefix string) (all []twin) {
	for _, base := range []twin{
		registerTwin("rax", x86.REG_AX), registerTwin("rsp", x86.REG_SP), registerTwin("rbp", x86.REG_BP),
		registerTwin("r12", x86.REG_R12), registerTwin("r13", x86.REG_R13),
	} {
		for _, offset := range []int64{0, 127, 128, -128, -129, math.MaxInt32, math.MinInt32} {
			addr := obj.Addr{Type: obj.TYPE_MEM, Reg: base.addr.Reg, Offset: offset}
			all = append(all, twin{fmt.Sprintf("%s[%s + %d]", prefix, base.text, offset), addr})
			addr.Index, addr.Scale = x86.REG_R9, 4
			all = append(all, twin{fmt.Sprintf("%s[%s + r9*4 + %d]", prefix, base.text, offset), addr})
		}
	}
	return all
}

func TestAgainstGolangAsm(t *testing.T) {
	var (
		r64 = []twin{registerTwin("rcx", x86.REG_CX), registerTwin("rsi", x86.REG_SI), registerTwin("r15", x86.REG_R15)}
		r32 = []twin{registerTwin("ecx", x86.REG_CX), registerTwin("ebp", x86.REG_BP), registerTwin("r8d", x86.REG_R8)}
		r16 = []twin{registerTwin("dx", x86.REG_DX), registerTwin("r10w", x86.REG_R10)}
		r8  = []twin{registerTwin("bl", x86.REG_BL), registerTwin("sil", x86.REG_SIB), registerTwin("r9b", x86.REG_R9B)}
		xmm = []twin{registerTwin("xmm0", x86.REG_X0), registerTwin("xmm15", x86.REG_X15)}

		m64, m32, m16, m8 = memoryTwins("qword ptr "), memoryTwins("dword ptr "), memoryTwins("word ptr "), memoryTwins("byte ptr ")
		constants         = constantTwins(1, 127, 128, -128, -129, math.MaxInt32, math.MinInt32)
		counts            = append(constantTwins(1, 2, 31), registerTwin("cl", x86.REG_CX))
		none              = []twin{{}}
	)
	type ops = map[string]obj.As
	quads := ops{"add": x86.AADDQ, "sub": x86.ASUBQ, "and": x86.AANDQ, "or": x86.AORQ, "xor": x86.AXORQ, "adc": x86.AADCQ, "sbb": x86.ASBBQ}
	longs := ops{"add": x86.AADDL, "sub": x86.ASUBL, "and": x86.AANDL, "or": x86.AORL, "xor": x86.AXORL, "mov": x86.AMOVL}
	loads := ops{"imul": x86.AIMULQ, "popcnt": x86.APOPCNTQ, "bsr": x86.ABSRQ, "cmovl": x86.ACMOVQLT, "cmovae": x86.ACMOVQCC, "mov": x86.AMOVQ}
	doubles := ops{"addsd": x86.AADDSD, "mulsd": x86.AMULSD, "divsd": x86.ADIVSD, "sqrtsd": x86.ASQRTSD, "ucomisd": x86.AUCOMISD, "cvtsd2ss": x86.ACVTSD2SS}
	for _, group := range []struct {
		ops      ops
		to, from []twin
	}{
		{quads, r64, r64}, {quads, r64, m64}, {quads, m64, r64}, {quads, r64, constants}, {quads, m64[:4], constants},
		{longs, r32, r32}, {longs, r32, m32}, {longs, m32, r32}, {longs, r32, constants},
		{loads, r64, r64}, {loads, r64, m64},
		{ops{"mov": x86.AMOVQ}, r64, constantTwins(-1, math.MaxUint32, math.MaxUint32+1, math.MinInt64)},
		{ops{"mov": x86.AMOVW, "add": x86.AADDW}, m16, r16},
		{ops{"mov": x86.AMOVB, "or": x86.AORB}, m8, r8},
		{ops{"lea": x86.ALEAQ}, r64, memoryTwins("")},
		{ops{"movzx": x86.AMOVBLZX, "movsx": x86.AMOVBLSX}, r32, append(r8, m8...)},
		{ops{"movzx": x86.AMOVWLZX, "movsx": x86.AMOVWLSX}, r32, append(r16, m16...)},
		{ops{"movsxd": x86.AMOVLQSX}, r64, append(r32, m32...)},
		{ops{"shl": x86.ASHLQ, "shr": x86.ASHRQ, "sar": x86.ASARQ, "rol": x86.AROLQ, "ror": x86.ARORQ}, r64, counts},
		{ops{"neg": x86.ANEGQ, "not": x86.ANOTQ, "inc": x86.AINCQ}, append(r64, m64...), none},
		{ops{"setl": x86.ASETLT, "seta": x86.ASETHI, "seto": x86.ASETOS}, r8, none},
		{doubles, xmm, append(xmm, m64...)},
		{ops{"addss": x86.AADDSS, "subss": x86.ASUBSS, "cvtss2sd": x86.ACVTSS2SD}, xmm, append(xmm, m32...)},
		{ops{"movsd": x86.AMOVSD}, m64, xmm},
		{ops{"cvtsi2sd": x86.ACVTSQ2SD, "movq": x86.AMOVQ}, xmm, r64},
		{ops{"cvttsd2si": x86.ACVTTSD2SQ, "movq": x86.AMOVQ}, r64, xmm},
	} {
		for mnemonic, op := range group.ops {
			compareWithGo(t, mnemonic, op, group.to, group.from)
		}
	}
}

func compareWithGo(t *testing.T, mnemonic string, op obj.As, destinations, sources []twin) {
	t.Helper()
	theirs, err := goasm.NewBuilder("amd64", len(destinations)*len(sources))
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, to := range destinations {
		for _, from := range sources {
			instruction := theirs.NewProg()
			instruction.As, instruction.From, instruction.To = op, from.addr, to.addr
			theirs.AddInstruction(instruction)
			texts = append(texts, strings.TrimSuffix(mnemonic+" "+to.text+", "+from.text, ", "))
		}
	}
	var ours asm.Buffer
	err = asm.AssembleTemplate(&ours, asm.Template{Text: strings.Join(texts, ";")}, Dialect(), processor{os: "linux", all: true})
	got, _ := ours.Finish()
	want := theirs.Assemble()
	if err != nil {
		t.Fatal(mnemonic, err)
	}
	instruction := theirs.Root()
	for _, text := range texts {
		if code := want[instruction.Pc:][:instruction.Isize]; !bytes.HasPrefix(got.Bytes[instruction.Pc:], code) {
			t.Errorf("%s: got %.15x; Go has %x", text, got.Bytes[instruction.Pc:], code)
			return
		}
		instruction = instruction.Link
	}
}
