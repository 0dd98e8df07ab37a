package codegen

import (
	"fmt"
	"strings"
	"testing"

	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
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
		target := must(backendFor(m.plan(t, "all")))(t)
		m.word = target.Legal.Word
		params := strings.NewReplacer("1", ", WORD", "2", ", "+(m.word+1).String()).Replace(c.words)
		module := must(ssa.Parse("test", m.text("func f("+params[2:]+") c")))(t)
		must(legalize.Prepare(module, &target.Legal))(t)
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
