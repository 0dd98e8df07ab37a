package codegen

import (
	"testing"

	"github.com/secc-lang/secc/ssa"
)

func TestARM64Instructions(t *testing.T) {
	machine{platform: "linux-arm64", word: ssa.I64}.pin(t, map[string]string{
		"(a i64, b i64) i64 { s = rotate_right b, 7; r = xor a, s; return r }":                                   "eor x0, x0, x1, ror #7; ret",
		"(a i32) i32 { s = shr_u a, 3; r = and s, 31; return r }":                                                "ubfx w0, w0, #3, #5; ret",
		"(a i64, b i64) i64 { c = and b, 63; r = shl a, c; return r }":                                           "lsl x0, x0, x1; ret",
		"(a i64, b i64) i64 { r = rem_u a, b; return r }":                                                        "udiv x2, x0, x1; msub x0, x2, x1, x0; ret",
		"(a i32, b i32) i64 { s = add a, b; r = zero_extend i64 s; return r }":                                   "add w0, w0, w1; ret",
		"(a i32, b i32) i32 { c = less_s a, b; r = select c, 0, a; return r }":                                   "cmp w0, w1; csel w0, w0, wzr, ge; ret",
		"(a i64, b i64) i64 { c = eq a, b; n = zero_extend i64 c; r = add a, n; return r }":                      "cmp x0, x1; csinc x0, x0, x0, ne; ret",
		"(p ptr, i i32) f64 { w = sign_extend i64 i; o = shl w, 3; q = ptr_add p, o; r = load f64 q; return r }": "ldr d0, [x0, w1, sxtw #3]; ret",
		"(a i64) i64 { r = add_checked_s a, 1 reason 1; return r }":                                              "adds x0, x0, #1; b.vs",
		"(a i128, b i128) i128 { r = add_checked_u a, b reason 1; return r }":                                    "adds x0, x0, x2; adcs x1, x1, x3; b.hs",
		"(p ptr) { store p+8, 0:i128; return }":                                                                  "stp xzr, xzr, [x0, #8]; ret",
		"(p ptr, a i32) ptr { store p, a; q = ptr_add p, 4; return q }":                                          "str w1, [x0], #4; ret",
		"(a i64) { b = and a, 256; c = ne b, 0; check c reason 1; return }":                                      "tbz x0, #8",
		"(a i64, b i32) { c = less_u a, 100; d = ne b, 3; e = or c, d; check e reason 1; return }":               "cmp x0, #100; ccmp w1, #3, #0, hs; b.eq",
		"(a f64) f64 { r = float_mul a, 0.5; return r }":                                                         "fmov d1, #0.5; fmul d0, d0, d1",
		"() { slot s size 70000 align 4; store &s, 1:i8; return }":                                               "sub sp, sp, #2048; str xzr, [sp]; cmp sp, x16; b.ne",
	})
}
