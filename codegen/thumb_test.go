package codegen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/ssa"
)

var arm32 = machine{platform: "linux-arm32", word: ssa.I32}

func TestThumbInstructions(t *testing.T) {
	arm32.pin(t, map[string]string{
		"(a i32, b i32) i32 { s = rotate_right b, 7; r = xor a, s; return r }":                                   "eor r0, r0, r1, ror #7; bx lr",
		"(a i32) i32 { s = shr_u a, 3; r = and s, 31; return r }":                                                "ubfx r0, r0, #3, #5; bx lr",
		"(a i32, b i32) i32 { c = less_s a, b; r = select c, b, a; return r }":                                   "cmp r0, r1; it lt; movlt r0, r1; bx lr",
		"(p ptr, i i32) i32 { o = shl i, 1; q = ptr_add p, o; h = load i16 q; r = sign_extend i32 h; return r }": "ldrsh r0, [r0, r1, lsl #1]; bx lr",
		"(a i32) i32 { r = add_checked_s a, 1 reason 1; return r }":                                              "adds r0, r0, #1; bvs",
		"(a i64, b i64) i64 { r = add_checked_u a, b reason 1; return r }":                                       "adds r0, r0, r2; adcs r1, r1, r3; bhs",
		"(a i64, b i64) i64 { d = less_s b, a; r = select d, b, 7; return r }":                                   ", r2; it ge; movge r3, #0",
		"(a i64) i1 { r = eq a, 5; return r }":                                                                   "cmp r0, #5; it eq; cmpeq r1, #0",
		"(p ptr, a i64) { store p+8, a; return }":                                                                "strd r1, r2, [r0, #8]; bx lr",
		"(p ptr, a i32) ptr { store p, a; q = ptr_add p, 4; return q }":                                          "str r1, [r0], #4; bx lr",
		"(a i32) { c = ne a, 0; check c reason 1; return }":                                                      "cbz r0",
		"(a i32) i32 { r = sub a, 1; c = ne r, 0; check c reason 1; return r }":                                  "subs r0, r0, #1; beq",
		"(a f64) f64 { r = float_mul a, 0.5; return r }":                                                         "vmov.f64 d1, #0.5; vmul.f64 d0, d0, d1",
		"() { call f(); return }":                                                                                "bl f; pop {r4, pc}",
		"() { slot s size 70000 align 4; store &s, 1:i8; return }":                                               "sub sp, sp, #2048; str r0, [sp]; cmp sp, r12; bne",
	})
}

func TestThumbLiteralPools(t *testing.T) {
	m := arm32
	m.small = true
	m.pin(t, map[string]string{
		"() i32 { return 0x12345678:i32 }": ".long 0x12345678",
		"() ptr { return @f }":             ".long f+0",
	})
	// No load reaches the end of this block, so pools must interrupt it.
	var text strings.Builder
	want := uint32(1)
	for i := range uint32(1500) {
		number := 0x12345678 + i%700*0x10003
		want = want*3 ^ number
		fmt.Fprintf(&text, "t%d = mul v%[1]d, 3; v%d = xor t%[1]d, %[3]d\n", i, i+1, number)
	}
	m.check(t, m.parse(t, "func f(v0 i32) i32 {\n"+text.String()+"return v1500 }", fmt.Sprintf("f(1) = %d", int32(want))), []string{"all"})
}

func TestThumbHardwareDivision(t *testing.T) {
	m := arm32
	m.cpu, m.adjust = "cortex-a7", func(b *backend.Backend) {
		b.Legal.Native[ssa.OpDivS], b.Legal.Native[ssa.OpDivU] = legalize.Types(ssa.I32), legalize.Types(ssa.I32)
	}
	m.check(t, m.parse(t, "func f(a i32, b i32) (i32, i32, i32) { q = div_s a, b; r = rem_s a, b; u = rem_u a, b; return q, r, u }",
		"f(-7, 2) = -3, -1, 1\nf(7, -2) = -3, 1, 7"), noneAndAll)
}
