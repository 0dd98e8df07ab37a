package arm64

import (
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

type processor struct {
	os  string
	all bool // it has every feature, or none
}

func (p processor) OS() string                { return p.os }
func (p processor) Has(platform.Feature) bool { return p.all }
func (p processor) Image() platform.Image     { return platform.Image{} }

func TestTemplates(t *testing.T) {
	for text, want := range map[string][]uint32{
		"ADD X0, LR, X2, LSL#3; svc 0":                 {0x8B020FC0, 0xD4000001},
		"1: subs w0, w0, #1; b.cs 1b":                  {0x71000400, 0x54FFFFE2},
		"str x0, [ sp , #-16 ] !; ldr x0, [sp], #0x10": {0xF81F0FE0, 0xF84107E0},
		"mrs x0, S3_3_C14_C0_2; fcmp d0, #0":           {0xD53BE040, 0x1E602008},
		"mov x0, #0xffffffffffff0000":                  {0x929FFFE0},
		".inst 1; .byte 2; .balign 16":                 {1, 2, nop, nop},
	} {
		var b asm.Buffer
		err := asm.AssembleTemplate(&b, asm.Template{Text: text, StackBytes: 16}, Dialect(), processor{os: "linux"})
		if got, _ := words(t, &b); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %08x, %v; want %08x", text, got, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"b.xx 1f; 1:":              "unknown mnemonic",
		"add x0, x1, w2":           "no form",
		"add x31, x1, x2":          "cannot name a symbol",
		"add x0, x1, #4097":        "out of range",
		"lsl w0, w0, #32":          "out of range",
		"add x0, x0, x0, lsl #256": "out of range",
		"ldr x0, [x1, #8], #8":     "no form",
		"ldr x0, [w1]":             "expected an address",
		"ldr x0, [x1]!":            "expected an address",
		"ldr x0, [x0], #8":         "unpredictable",
		"mov x0, x0, x0, x0, x0":   "too many operands",
		"cset w0, maybe":           "not a condition",
		"dmb all":                  "not the scope",
		"mrs x0, s3_8_c0_c0_0":     "unknown system register",
		"adrp x0, 1f; 1:":          "no form",
		"adrp x0, counter":         "cannot name a symbol",
		"bl f":                     "cannot make a call",
		"ret":                      "cannot return",
		"br x0":                    "`noReturn`",
		"sub sp, sp, #16":          "`stack(N)`",
		"stp x0, x1, [sp, #-16]!":  "`stack(N)`",
		"wfi":                      "privileged",
		"ldadd x0, x1, [x2]":       "`lse`",
		"tbz x0, #0, 1f;" + strings.Repeat("nop;", 8191) + "1:": "out of range",
	} {
		if err := asm.CheckTemplate(asm.Template{Text: text}, Dialect(), processor{os: "linux"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want an error with %q", text, err, want)
		}
	}
	if err := asm.CheckTemplate(asm.Template{Text: "cmp sp, #0; mov x0, sp; ldr x0, [sp]"}, Dialect(), processor{os: "linux"}); err != nil {
		t.Error(err)
	}
}

func TestLookupRegister(t *testing.T) {
	for name, want := range map[string]View{
		"x0": X, "w28": W, "lr": X, "s31": S, "d0": D, "v7": Q,
		"sp": 0, "x29": 0, "w29": 0, "fp": 0, "xzr": 0, "x31": 0, "x01": 0, "q0": 0, "v32": 0, "v0.8b": 0, "": 0,
	} {
		if _, view, ok := LookupRegister(name); view != want || ok != (want != 0) {
			t.Errorf("%q has the view %d", name, view)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add("1: ldr x0, [x1, w2, sxtw #3]; stp d0, d1, [x0], #-16; fmov s0, #1.5; csel x0, x1, xzr, eq; tbz w0, #3, 1b; mrs x0, s3_3_c1_c0_2")
	f.Fuzz(func(t *testing.T, text string) {
		err := asm.CheckTemplate(asm.Template{Text: text}, Dialect(), processor{os: "linux"})
		if _, positioned := err.(*asm.Error); err != nil && !positioned {
			t.Errorf("%v has no position", err)
		}
	})
}
