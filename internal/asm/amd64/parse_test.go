package amd64

import (
	"encoding/hex"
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
	gap := func(size int) string { return strings.Repeat("nop;", size) }
	nops := func(size int) string { return strings.Repeat("90", size) }
	for text, want := range map[string]string{
		"XOR Eax, ECX; rol eax, 5":                "31c8c1c005",
		"mov rax, 0xffffffffffffffff":             "48c7c0ffffffff",
		"mov rax,[ rbx+rcx * 4-8 ]":               "488b448bf8",
		"lea rax, [4*rcx + rbx + 3 + -1]":         "488d448b02",
		"lea rax, [rcx + rsp]":                    "488d040c",
		"inc DWORD PTR[rax]; push [rax]":          "ff00ff30",
		"xchg al, ah; movzx ecx, bh":              "86c40fb6cf",
		"imul eax, 10; sal eax, 1; imul rcx":      "6bc00ad1e048f7e9",
		"setnz al; cmovc eax, ecx":                "0f95c00f42c1",
		"lock xadd [rdi], eax; rep movsb":         "f00fc107f3a4",
		"movq xmm0, [rax]; movd eax, xmm1":        "f30f7e00660f7ec8",
		"cmp rsp, rax; mov rax, rsp":              "4839c44889e0",
		".inst 0x01020304":                        "04030201",
		"lea rax, [rip + 1f]; nop; 1:":            "488d050100000090",
		"1: cmp byte ptr [rip + 1b + 1], 7":       "803dfaffffff07",
		"jz 1f;" + gap(127) + "1:":                "747f" + nops(127),
		"jz 1f;" + gap(128) + "1:":                "0f8480000000" + nops(128),
		"1:" + gap(126) + "jmp 1b":                nops(126) + "eb80",
		"1:" + gap(127) + "jmp 1b":                nops(127) + "e97cffffff",
		"nop; .balign 8; .byte 1, -1; .short 513": "900f1f800000000001ff0102",
	} {
		var b asm.Buffer
		err := asm.AssembleTemplate(&b, asm.Template{Text: text, StackBytes: 8}, Dialect(), processor{os: "linux"})
		if code, _ := b.Finish(); err != nil || hex.EncodeToString(code.Bytes) != want {
			t.Errorf("%s: got %x, %v; want %s", text, code.Bytes, err, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"frob eax":                     "unknown mnemonic `frob`",
		"mov eax, rbx":                 "no form with these operands",
		"mov eax, byte ptr [rax]":      "no form with these operands",
		"add eax, 1, 2, 3":             "too many operands",
		"shl eax, ecx":                 "no form with these operands",
		"inc [rax]":                    "ambiguous",
		"movzx eax, [rax]":             "ambiguous",
		"add al, 256":                  "out of range",
		"add rax, 0x80000000":          "out of range",
		"mov eax, [rax + 0x80000000]":  "out of range",
		"mov eax, [rax + rbx*3]":       "the scale must be",
		"mov eax, [rax - rbx]":         "not of the form",
		"mov eax, [rax + ebx]":         "not of the form",
		"mov eax, [rax + rbx + rcx]":   "not of the form",
		"mov eax, [rax +]":             "not of the form",
		"mov eax, []":                  "not of the form",
		"mov eax, [rax] + 1":           "not of the form",
		"mov eax, huge ptr [rax]":      "expected a size",
		"mov ah, sil":                  "REX",
		"lock add eax, 1":              "prefix is not allowed",
		"lock cmp [rax], eax":          "prefix is not allowed",
		"lock":                         "one statement",
		"mov rax, [rip + counter]":     "cannot name a symbol",
		"mov rax, offset counter":      "cannot name a symbol",
		"jmp elsewhere":                "cannot name a symbol",
		"call elsewhere":               "cannot make a call",
		"call rax":                     "cannot make a call",
		"ret":                          "cannot return",
		"iretq":                        "cannot return",
		"jmp rax":                      "`noReturn`",
		"jmp [rax]":                    "`noReturn`",
		"push rax":                     "`stack(N)`",
		"sub rsp, 8":                   "`stack(N)`",
		"xchg rax, rsp":                "`stack(N)`",
		"mov spl, 1":                   "`stack(N)`",
		"hlt":                          "privileged",
		"out dx, al":                   "privileged",
		"popcnt eax, ecx":              "`popcnt`",
		"tzcnt eax, ecx":               "`bmi1`",
		"mov rax, 0x10000000000000000": "out of range",
	} {
		if err := asm.CheckTemplate(asm.Template{Text: text}, Dialect(), processor{os: "linux"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", text, err, want)
		}
	}
	if err := asm.CheckTemplate(asm.Template{Text: "mov rsp, rdi; jmp rax", NoReturn: true}, Dialect(), processor{os: "linux"}); err != nil {
		t.Error(err)
	}
}

func TestLookupRegister(t *testing.T) {
	for name, want := range map[string]Size{
		"rax": Qword, "r15d": Dword, "si": Word, "dil": Byte, "xmm15": Xmmword,
		"rsp": 0, "ebp": 0, "bpl": 0, "ah": 0, "rip": 0, "xmm16": 0, "": 0,
	} {
		if r, size, ok := LookupRegister(name); size != want || ok != (want != 0) || ok && r.Name(size) != name {
			t.Errorf("%q is %v of size %d", name, r, size)
		}
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add("1: lock add qword ptr fs:[rax + rcx*8 - 3], -0x10; jnz 1b; .byte 1 // comment")
	f.Fuzz(func(t *testing.T, text string) {
		err := asm.CheckTemplate(asm.Template{Text: text}, Dialect(), processor{os: "linux"})
		if _, positioned := err.(*asm.Error); err != nil && !positioned {
			t.Errorf("%v has no position", err)
		}
	})
}
