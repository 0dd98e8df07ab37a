package arm64

import (
	"encoding/binary"
	"fmt"
	"testing"

	goasm "github.com/twitchyliquid64/golang-asm"
	"github.com/twitchyliquid64/golang-asm/obj"
	goarm "github.com/twitchyliquid64/golang-asm/obj/arm64"

	"github.com/secc-lang/secc/internal/asm"
)

type goOps = map[string]obj.As

func goRegister(first int16, number int) obj.Addr {
	return obj.Addr{Type: obj.TYPE_REG, Reg: first + int16(number)}
}

func goConstant(value int64) obj.Addr { return obj.Addr{Type: obj.TYPE_CONST, Offset: value} }

// compareWithGo assembles each mnemonic with the same operands, here as text and there as fields.
func compareWithGo(t *testing.T, ops goOps, operands string, fields obj.Prog) {
	t.Helper()
	for mnemonic, op := range ops {
		theirs, err := goasm.NewBuilder("arm64", 2)
		if err != nil {
			t.Fatal(err)
		}
		head, instruction := theirs.NewProg(), theirs.NewProg() // it takes the first for the function's header
		head.As, fields.As, fields.Ctxt = obj.ANOP, op, instruction.Ctxt
		*instruction = fields
		theirs.AddInstruction(head)
		theirs.AddInstruction(instruction)
		var ours asm.Buffer
		err = asm.AssembleTemplate(&ours, asm.Template{Text: mnemonic + " " + operands}, Dialect(), processor{os: "linux", all: true})
		got, _ := words(t, &ours)
		if want := binary.LittleEndian.Uint32(theirs.Assemble()); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%s %s: got %08x, %v; Go has %08x", mnemonic, operands, got, err, want)
		}
	}
}

// Each field of these has its lowest and highest register once.
var registerTriples = [][3]int{{0, 30, 13}, {30, 5, 0}, {9, 0, 30}}

func TestArithmeticAgainstGolangAsm(t *testing.T) {
	sums := goOps{"add": goarm.AADD, "adds": goarm.AADDS, "sub": goarm.ASUB, "subs": goarm.ASUBS}
	logic := goOps{"and": goarm.AAND, "ands": goarm.AANDS, "orr": goarm.AORR, "eor": goarm.AEOR}
	shifts := goOps{"lsl": goarm.ALSL, "lsr": goarm.ALSR, "asr": goarm.AASR, "ror": goarm.AROR}
	others := goOps{"mul": goarm.AMUL, "sdiv": goarm.ASDIV, "udiv": goarm.AUDIV, "umulh": goarm.AUMULH, "adc": goarm.AADC, "sbcs": goarm.ASBCS, "bic": goarm.ABIC}
	narrow := goOps{"add": goarm.AADDW, "subs": goarm.ASUBSW, "eor": goarm.AEORW, "lsl": goarm.ALSLW, "mul": goarm.AMULW, "sdiv": goarm.ASDIVW}
	for _, r := range registerTriples {
		with := func(last obj.Addr) obj.Prog {
			return obj.Prog{To: goRegister(goarm.REG_R0, r[0]), Reg: goarm.REG_R0 + int16(r[1]), From: last}
		}
		two := fmt.Sprintf("x%d, x%d", r[0], r[1])
		for _, ops := range []goOps{sums, logic, shifts, others} {
			compareWithGo(t, ops, fmt.Sprintf("%s, x%d", two, r[2]), with(goRegister(goarm.REG_R0, r[2])))
		}
		compareWithGo(t, narrow, fmt.Sprintf("w%d, w%d, w%d", r[0], r[1], r[2]), with(goRegister(goarm.REG_R0, r[2])))
		for _, group := range []struct {
			ops    goOps
			values []int64
		}{
			{sums, []int64{1, 4095, 4096, 4095 << 12}},
			{logic, []int64{1, 0xff00, -2, 0x5555555555555555, 0x0ff00ff00ff00ff0, 0x7fffffff00000000, -1 << 63}},
			{shifts, []int64{1, 32, 63}},
		} {
			for _, value := range group.values {
				compareWithGo(t, group.ops, fmt.Sprintf("%s, #%d", two, value), with(goConstant(value)))
			}
		}
		for i, kind := range []string{"lsl", "lsr", "asr"} {
			shifted := with(obj.Addr{Type: obj.TYPE_SHIFT, Offset: int64(i<<22 | r[2]<<16 | 63<<10)})
			compareWithGo(t, sums, fmt.Sprintf("%s, x%d, %s #63", two, r[2], kind), shifted)
		}
		compareWithGo(t, goOps{"clz": goarm.ACLZ, "rbit": goarm.ARBIT, "rev": goarm.AREV, "neg": goarm.ANEG, "mvn": goarm.AMVN, "mov": goarm.AMOVD},
			two, obj.Prog{To: goRegister(goarm.REG_R0, r[0]), From: goRegister(goarm.REG_R0, r[1])})
		for _, value := range []int64{0x1234, 0x7bcd << 48, -0x1235} {
			compareWithGo(t, goOps{"mov": goarm.AMOVD}, fmt.Sprintf("x%d, #%d", r[0], value), obj.Prog{To: goRegister(goarm.REG_R0, r[0]), From: goConstant(value)})
		}
	}
}

func TestFloatsAgainstGolangAsm(t *testing.T) {
	for _, r := range registerTriples {
		to, from := goRegister(goarm.REG_F0, r[0]), goRegister(goarm.REG_F0, r[1])
		three := obj.Prog{To: to, Reg: from.Reg, From: goRegister(goarm.REG_F0, r[2])}
		compareWithGo(t, goOps{"fadd": goarm.AFADDD, "fsub": goarm.AFSUBD, "fmul": goarm.AFMULD, "fdiv": goarm.AFDIVD}, fmt.Sprintf("d%d, d%d, d%d", r[0], r[1], r[2]), three)
		compareWithGo(t, goOps{"fadd": goarm.AFADDS, "fdiv": goarm.AFDIVS}, fmt.Sprintf("s%d, s%d, s%d", r[0], r[1], r[2]), three)
		compareWithGo(t, goOps{"fneg": goarm.AFNEGD, "fabs": goarm.AFABSD, "fsqrt": goarm.AFSQRTD}, fmt.Sprintf("d%d, d%d", r[0], r[1]), obj.Prog{To: to, From: from})
		compareWithGo(t, goOps{"fcvt": goarm.AFCVTSD}, fmt.Sprintf("d%d, s%d", r[0], r[1]), obj.Prog{To: to, From: from})
		compareWithGo(t, goOps{"scvtf": goarm.ASCVTFD, "ucvtf": goarm.AUCVTFD, "fmov": goarm.AFMOVD},
			fmt.Sprintf("d%d, x%d", r[0], r[1]), obj.Prog{To: to, From: goRegister(goarm.REG_R0, r[1])})
		compareWithGo(t, goOps{"fcvtzs": goarm.AFCVTZSD, "fcvtzu": goarm.AFCVTZUD},
			fmt.Sprintf("x%d, d%d", r[0], r[1]), obj.Prog{To: goRegister(goarm.REG_R0, r[0]), From: from})
	}
}

func TestAccessesAgainstGolangAsm(t *testing.T) {
	for _, c := range []struct {
		load, store, register string
		op                    obj.As
		size                  int64
	}{
		{"ldr", "str", "x", goarm.AMOVD, 8}, {"ldr", "str", "w", goarm.AMOVWU, 4}, {"ldrh", "strh", "w", goarm.AMOVHU, 2}, {"ldrb", "strb", "w", goarm.AMOVBU, 1},
		{"ldrsw", "", "x", goarm.AMOVW, 4}, {"ldrsh", "", "x", goarm.AMOVH, 2}, {"ldrsb", "", "x", goarm.AMOVB, 1},
		{"ldr", "str", "d", goarm.AFMOVD, 8}, {"ldr", "str", "s", goarm.AFMOVS, 4},
	} {
		for _, r := range registerTriples {
			data := goRegister(goarm.REG_R0, r[0])
			if c.register == "d" || c.register == "s" {
				data = goRegister(goarm.REG_F0, r[0])
			}
			for _, mode := range []struct {
				format  string
				update  uint8
				offsets []int64
			}{
				{"%s%d, [x%d, #%d]", 0, []int64{0, c.size, 4095 * c.size, -1, -256}},
				{"%s%d, [x%d, #%d]!", goarm.C_XPRE, []int64{255, -256}},
				{"%s%d, [x%d], #%d", goarm.C_XPOST, []int64{255, -256}},
			} {
				for _, offset := range mode.offsets {
					text := fmt.Sprintf(mode.format, c.register, r[0], r[1], offset)
					memory := obj.Addr{Type: obj.TYPE_MEM, Reg: goarm.REG_R0 + int16(r[1]), Offset: offset}
					if compareWithGo(t, goOps{c.load: c.op}, text, obj.Prog{To: data, From: memory, Scond: mode.update}); c.store != "" {
						compareWithGo(t, goOps{c.store: c.op}, text, obj.Prog{To: memory, From: data, Scond: mode.update})
					}
				}
			}
		}
	}
}
