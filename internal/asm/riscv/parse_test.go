package riscv

import (
	"debug/elf"
	"fmt"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

type testPlatform struct{ os, features string }

func (p testPlatform) OS() string                  { return p.os }
func (p testPlatform) Has(f platform.Feature) bool { return strings.Contains(p.features, string(f)) }
func (p testPlatform) Image() platform.Image       { return platform.Image{ELFMachine: uint16(elf.EM_RISCV)} }

var hosted = testPlatform{"linux", "mafc"}

// disassemble finishes a buffer, and prints all but its last bytes.
func disassemble(t *testing.T, b *asm.Buffer, ignored int) string {
	t.Helper()
	code, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for at := 0; at < len(code.Bytes)-ignored; {
		text, size := Disassemble(code.Bytes[at:], uint64(at))
		lines, at = append(lines, text), at+size
	}
	return strings.Join(lines, "; ")
}

func TestTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"LI X10, 5; li a0, 0x12345800; li a0, 0x80000000":     "li a0, 5; lui a0, 74566; addi a0, a0, -2048; lui a0, 524288",
		"1: addi a0, a0, -1; bgt a0, a1, 1b; j 2f; 2: nop":    "addi a0, a0, -1; blt a1, a0, 0x0; j 0xc; nop",
		"lr.w.aq t0, (a0); sw sp, -4(fp); fence rw, w; fence": "lr.w.aq t0, 0(a0); sw sp, -4(s0); fence rw, w; fence",
		"fadd.s f0, f1, fa0; fcvt.w.s a0, f0, rtz":            "fadd.s ft0, ft1, fa0; fcvt.w.s a0, ft0, rtz",
		"csrr a0, 0xc00; .short 1; .inst 0x73, 0xffffffff":    "csrr a0, cycle; nop; ecall; .inst 0xffffffff",
	} {
		var b asm.Buffer
		if err := asm.AssembleTemplate(&b, asm.Template{Text: text}, Dialect(true), hosted); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := disassemble(t, &b, 0); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRejectedTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"frob a0": "unknown mnemonic", "mv a0": "1 operands", "add a0, a1": "2 operands", "add.aq a0, a0, a0": "does not take",
		"addi a0, a0, 2048": "out of range", "slli a0, a0, 32": "out of range", "lw a0, 0xffffffff(a0)": "out of range",
		"li a0, 0x100000000": "32 bits", "li f0, 1": "registers", "lw a0, a1": "an address", "add a0, a0, r1": "not a register",
		"beqz a0, 1f;" + strings.Repeat("nop;", 1024) + "1:": "out of range", "j 8": "expected a label", "j main": "symbol",
		"ret": "return", "call f": "call", "jal 1f; 1:": "call", "jr a0": "noReturn", "addi sp, sp, -16": "stack(N)", "li sp, 0": "stack(N)",
		"wfi": "privileged", "csrr a0, mhartid": "privileged", "csrw 0x300, a0": "privileged", "csrr a0, foo": "known CSR",
		"fadd.d f0, f0, f0": "`d`", "fence wr, w": "in that order", "fadd.s f0, f0, f0, up": "rounding mode",
	} {
		if err := asm.CheckTemplate(asm.Template{Text: text}, Dialect(true), hosted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

func TestSymbols(t *testing.T) {
	const text = ".function f\ncall Main; la a0, Main; csrw mtvec, a0; j f; tail f; mret"
	file, err := asm.AssembleFile("f.s", text, Dialect(false), testPlatform{os: "baremetal"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(file.Sections[0].Relocations), "[{0 18 1 0} {8 26 1 0} {12 27 1 0} {20 17 0 0} {24 18 0 0}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBranchesGrow(t *testing.T) {
	for gap, want := range map[int]string{
		250:     "beqz a0, 0xfe; j 0xfe",
		3000:    "beqz a0, 0xbc0; j 0xbc0",
		5000:    "bnez a0, 0x8; j 0x1394; j 0x1394",
		2 << 20: "bnez a0, 0xc; auipc t1, 512; jr 16(t1); auipc t1, 512; jr 8(t1)",
	} {
		var b asm.Buffer
		e, target := Encoder{Compress: true}, b.NewLabel()
		e.Branch(&b, BEQ, A0, Zero, target, T1)
		e.Jump(&b, target, T1)
		b.Emit(make([]byte, gap)...)
		b.Bind(target)
		if got := disassemble(t, &b, gap); got != want {
			t.Errorf("over %d bytes: got %s, want %s", gap, got, want)
		}
	}
}

func TestLookupRegister(t *testing.T) {
	for name, want := range map[string]bool{"ra": true, "x31": true, "f31": true, "fs0": true, "zero": false, "x2": false, "tp": false} {
		if _, got := LookupRegister(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
