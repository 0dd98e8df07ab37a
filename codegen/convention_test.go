package codegen

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/ssa"
)

// TestPairsInTheCConvention holds the places of arguments of one word (1) and of two (2) against each ABI's document.
func TestPairsInTheCConvention(t *testing.T) {
	for _, c := range []struct{ platform, words, want string }{
		{"linux-arm32", "121", "r0 r2 r3 0"},
		{"linux-arm32", "1112112", "r0 r1 r2 0 4 8 12 16 20"},
		{"linux-arm32", "2212", "r0 r1 r2 r3 0 8 12"},
		{"linux-riscv32", "122222", "a0 a1 a2 a3 a4 a5 a6 a7 0 8 12"},
		{"linux-arm64", "1211121", "x0 x2 x3 x4 x5 x6 0 8 16"},
		{"linux-amd64", "122211", "rdi rsi rdx rcx r8 0 8 r9 16"},
	} {
		m := machine{platform: c.platform}
		target := testtool.Must(backendFor(m.plan(t, "all")))(t)
		m.word = target.Legal.Word
		params := strings.NewReplacer("1", ", WORD", "2", ", "+(m.word+1).String()).Replace(c.words)
		module := testtool.Must(ssa.Parse("test", m.text("func f("+params[2:]+") c")))(t)
		testtool.Must(legalize.Prepare(module, &target.Legal))(t)
		var layout mach.CallLayout
		var got []string
		layout.Assign(&target.Target, &module.Symbols[0].Signature)
		for _, place := range layout.Arguments {
			if place.Phys == mach.NoPhys {
				got = append(got, fmt.Sprint(place.Offset))
			} else {
				got = append(got, target.Target.RegisterNames[place.Phys])
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s, %s: got %v, want %s", c.platform, c.words, got, c.want)
		}
	}
}

// With an FPU and a soft-float ABI, a float and the integer with its bits travel alike.
func TestFloatsInASoftConvention(t *testing.T) {
	for _, m := range []machine{
		{platform: "linux-arm32", abi: "aapcs", word: ssa.I32},
		{platform: "linux-riscv32", processor: "rv32imafdc", abi: "ilp32", word: ssa.I32},
	} {
		m.check(t, m.parse(t, `func scale(n i32, x f64, y f32, z f64) f64 c {
				a = int_to_float_s f64 n; b = float_to_float f64 y; c = float_mul a, x; d = float_mul b, z; r = float_add c, d
				return r
			}
			func halve(x f32) f32 c { r = float_mul x, 0.5; return r }
			func as_floats(x f64, y f32) f64 { h = call halve(y); s = call scale(2, x, h, x); r = float_add s, x; return r }
			data pointer size 4 align 4 address 0 @scale
			func as_integers() i64 {
				p = load ptr @pointer
				r = call_indirect p(2, 0x3ff8000000000000, 0x40800000, 0x3fd0000000000000) as (i32, i64, i32, i64) i64 c
				return r
			}`, "as_floats(1.5, 8) = 10.5\nas_integers() = 0x4010000000000000"), noneAndAll)
	}
}

func TestSignaturesThatCPassesOtherwiseAreRefused(t *testing.T) {
	m := machine{platform: "linux-riscv32", processor: "rv32imafdc", word: ssa.I32}
	for params, want := range map[string]string{
		"a i1":   "an i1 in the C convention",
		"a i128": "an integer wider than two words in the C convention",
		"a f32, b f32, c f32, d f32, e f64, f f64, g f64, h f64, i f32": "a float beyond the float registers",
	} {
		types, names := regexp.MustCompile(`\b[a-i] `).ReplaceAllString(params, ""), regexp.MustCompile(` [fi]\d+`).ReplaceAllString(params, "")
		for _, text := range []string{
			"func f(" + params + ") c exported { return }",
			"func callee(" + types + ") c\nfunc caller(" + params + ") exported { call callee(" + names + "); return }",
		} {
			if _, err := Compile(m.parse(t, text, "").Module(t), m.plan(t, "none"), Options{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", text, err, want)
			}
		}
	}
}
