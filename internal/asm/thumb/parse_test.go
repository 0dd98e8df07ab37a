package thumb

import (
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/platform"
)

type testPlatform struct {
	os       string
	features []platform.Feature
}

func (p testPlatform) OS() string                        { return p.os }
func (p testPlatform) Has(feature platform.Feature) bool { return slices.Contains(p.features, feature) }
func (p testPlatform) Image() platform.Image             { return platform.Image{ELFMachine: uint16(elf.EM_ARM)} }

var (
	hosted   = testPlatform{"linux", []platform.Feature{FeatureDSP, FeatureSingle, FeatureDouble}}
	firmware = testPlatform{"baremetal", []platform.Feature{FeatureDivide, FeatureMProfile}}
)

func disassemble(code []byte) string {
	var d Disassembler
	var lines []string
	for at := 0; at < len(code); {
		text, size := d.Next(code[at:], uint64(at))
		lines, at = append(lines, text), at+size
	}
	return strings.Join(lines, "; ")
}

func finish(t *testing.T, b *asm.Buffer) []byte {
	t.Helper()
	code, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return code.Bytes
}

func TestTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"ADDS R0, #200; add r0, r1; add r0, r1, r0":               "adds r0, r0, #200; add r0, r0, r1; add r0, r0, r1",
		"add r0, r1, #-4; and r0, #0xffffff00; cmp r0, #-1":       "sub r0, r1, #4; bic r0, r0, #255; cmp r0, #-1",
		"mov r0, #0x1234; mov r0, r1, lsl #3; negs r0, r1":        "movw r0, #4660; lsl r0, r1, #3; rsbs r0, r1, #0",
		"adds.w r0, r0, #1; muls r0, r1; mul r0, r1":              "adds.w r0, r0, #1; muls r0, r1, r0; mul r0, r1, r0",
		"ite cs; movcs r0, #1; movcc r0, #0":                      "ite hs; movhs r0, #1; movlo r0, #0",
		"1: subs r0, #1; bne 1b; bls 2f; cbz r0, 2f; nop; 2:":     "subs r0, r0, #1; bne 0x0; bls 0xa; cbz r0, 0xa; nop",
		"it eq; beq 1f; b.w 1f; 1:":                               "it eq; beq 0x8; b.w 0x8",
		"ldr r0, [r1], #-4; ldrd r2, [ip, #8]!; ldr r0, [r1, r2]": "ldr r0, [r1], #-4; ldrd r2, r3, [r12, #8]!; ldr r0, [r1, r2]",
		"nop; ldr r0, 1f; adr r8, 1f; 1: .inst 0xbf00":            "nop; ldr r0, [pc, #4]; adr r8, 0x8; nop",
		"push {r4-r6, lr}; vpush {d8-d9}; pop {r8}":               "push {r4, r5, r6, lr}; vpush {d8-d9}; pop {r8}",
		"vmov s0, s1; vmov.f64 d1, #-0.5; vldr.32 s1, [r0]":       "vmov.f32 s0, s1; vmov.f64 d1, #-0.5; vldr s1, [r0]",
		"vcmp.f32 s0, #0.0; vmrs APSR_nzcv, fpscr; dmb":           "vcmp.f32 s0, #0; vmrs apsr_nzcv, fpscr; dmb sy",
		"it ne; .inst.w 0xfb90f0f1; .inst.n 0xb650":               "it ne; sdivne r0, r0, r1; .inst.n 0xb650",
	} {
		var b asm.Buffer
		if err := asm.AssembleTemplate(&b, asm.Template{Text: text, StackBytes: 64}, Dialect(), hosted); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := disassemble(finish(t, &b)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestRejectedTemplates(t *testing.T) {
	far := strings.Repeat("nop;", 200)
	for text, want := range map[string]string{
		"frob r0": "unknown mnemonic", "cmps r0, r1": "unknown mnemonic", "add r0": "does not take",
		"mov r0, #0x12345": "out of range", "ldr r0, [r1, #4096]": "out of range", "ldr r0, [r1, #0xffffffff]": "out of range",
		"lsl r0, r1, #32": "out of range", "ubfx r0, r1, #20, #13": "out of range", "add r0, r1, r2, lsr #0": "out of range",
		"mov r0, 1": "starts with `#`", "mov r0, x0": "not a register", "vadd.f64 d16, d0, d0": "not a register",
		"ldr r0, [r0], #4": "unpredictable", "strex r0, r0, [r1]": "unpredictable", "add.n r0, r1, #1": "width",
		"moveq r0, r1": "needs an `it`", "itt eq; moveq r0, r1": "lacks an instruction", "it eq; movne r0, r1": "condition `eq`",
		"itt eq; beq 1f; nopeq; 1:": "last instruction", "it eq; cbzeq r0, 1f; 1:": "IT block", "muls r8, r1, r8": "registers",
		"cbz r0, 1f;" + far + "1:": "out of range", "beq.n 1f;" + far + "1:": "out of range", "b #4": "expected a label",
		"bx lr": "return", "pop {pc}": "return", "mov pc, lr": "return", "bl 1f; 1:": "call", "blx r0": "call",
		"bx r0": "noReturn", "mov pc, r0": "noReturn", "ldr pc, [r0]": "noReturn", "ldm r0, {r1, pc}": "noReturn", "b main": "symbol",
		"push {r0}": "stack(N)", "sub sp, #8": "stack(N)", "mov sp, r0": "stack(N)", "str r0, [sp, #-4]!": "stack(N)",
		"wfi": "privileged", "cpsid i": "privileged", "udiv r0, r0, r1": "hwdiv", "mrs r0, primask": "m-profile",
		"vadd s0, s0, s1": "data type", "vadd.f64 s0, s0, s1": "does not suit", "vmov.f32 s0, #0.1": "immediate",
		"vpush {d0, d2}": "consecutive", "ldr r0, []": "not an address", ".inst.n 0xf000": "16-bit", ".inst.w 1": "32-bit",
	} {
		if err := asm.CheckTemplate(asm.Template{Text: text}, Dialect(), hosted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

func TestFirmware(t *testing.T) {
	if err := asm.CheckTemplate(asm.Template{Text: "mrs r0, PRIMASK; cpsid i; wfi; msr basepri_max, r0; udiv r0, r1"}, Dialect(), firmware); err != nil {
		t.Error(err)
	}
	for _, text := range []string{"vmov r0, s0", "ldrexd r0, r1, [r2]", "msr msp, r0"} {
		if asm.CheckTemplate(asm.Template{Text: text}, Dialect(), firmware) == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

func TestSymbols(t *testing.T) {
	const text = ".function f\nbl Main; movw r0, #:lower16:Main; movt r0, #:upper16:Main; b f"
	file, err := asm.AssembleFile("f.s", text, Dialect(), hosted)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(file.Sections[0].Relocations), "[{0 10 1 -4} {4 47 1 0} {8 48 1 0} {12 30 0 -4}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBranchesGrow(t *testing.T) {
	for gap, want := range map[int]string{
		0:       "bgt 0x6; cmp r3, #0; beq 0x6",
		128:     "bgt 0x84; cbz r3, 0x84",
		1000:    "bgt 0x3f2; cmp r3, #0; beq 0x3f2",
		2 << 20: "ble 0x6; b 0x20000c; cbnz r3, 0xc; b 0x20000c",
	} {
		var b asm.Buffer
		target := b.NewLabel()
		Branch(&b, GT, target)
		BranchOnZero(&b, EQ, R3, target)
		b.Emit(make([]byte, gap)...)
		b.Bind(target)
		code := finish(t, &b)
		if got := disassemble(code[:len(code)-gap]); got != want {
			t.Errorf("over %d bytes: got %s, want %s", gap, got, want)
		}
	}
}

func TestLookupRegister(t *testing.T) {
	for name, want := range map[string]bool{"r12": true, "lr": true, "s31": true, "d15": true, "sp": false, "pc": false, "ip": false, "r14": false} {
		if _, got := LookupRegister(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestEncodingDoesNotAllocate(t *testing.T) {
	in := New(LDR, Reg(R8), MemPost(R1, 4))
	if count := testing.AllocsPerRun(10, func() { _, _ = Encode(in) }); count != 0 {
		t.Errorf("%v allocations", count)
	}
}
