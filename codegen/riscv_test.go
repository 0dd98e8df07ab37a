package codegen

import (
	"testing"

	"github.com/secc-lang/secc/ssa"
)

func TestRISCVInstructions(t *testing.T) {
	machine{platform: "linux-riscv32", word: ssa.I32}.pin(t, map[string]string{
		"(a i32) i32 { s = shr_u a, 3; r = and s, 0xffff; return r }":             "slli a0, a0, 13; srli a0, a0, 16; ret",
		"(a i32, b i32) i32 { c = and b, 31; r = shl a, c; return r }":            "sll a0, a0, a1; ret",
		"(a i32, b i32) i32 { c = less_s a, b; r = select c, a, b; return r }":    "blt a0, a1",
		"(a i32) i1 { r = less_eq_u a, 9; return r }":                             "sltiu a0, a0, 10; ret",
		"(a i32) { r = add_checked_s a, 1 reason 1; return }":                     "addi a1, a0, 1; blt a1, a0",
		"(a i64, b i64) { c = less_s a, b; d = not c; check d reason 1; return }": "blt a1, a3",
		"(a i32) { b = and a, 0x10000; c = eq b, 0; check c reason 1; return }":   "slli a0, a0, 15; blt a0, zero",
		"(p ptr) { store p+8, 0:i64; return }":                                    "sw zero, 8(a0); sw zero, 12(a0); ret",
		"(a i32) i32 { r = sub_checked_u a, 1 reason 1; return r }":               "beq a0, zero, .L4; addi a0, a0, -1",
		"(p ptr, a i32) { store p, a unaligned; return }":                         "srli a1, a1, 24; sb a1, 3(a0); ret",
		"(a f64) f64 { r = float_abs a; return r }":                               "slli a1, a1, 1; srli a1, a1, 1; ret",
		"() { panic reason 1 at \"a.sec\":1000:70 }":                              "lui a0, 256070; call",
		"() { slot s size 70000 align 4; store &s, 1:i8; return }":                "addi sp, sp, -2048; sw zero, 0(sp); bne sp, t6",
	})
}
