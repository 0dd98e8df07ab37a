package codegen

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

// TestFiles runs testdata/run on each target, or on the one that a file's platform section names.
func TestFiles(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		for _, path := range testtool.Must(filepath.Glob("testdata/run/*.txtar"))(t) {
			sections := map[string]string{"platform": m.platform}
			for _, file := range testtool.Must(txtar.ParseFile(path))(t).Files {
				sections[file.Name] = string(file.Data)
			}
			if strings.TrimSpace(sections["platform"]) == m.platform {
				t.Run(filepath.Base(path), func(t *testing.T) { m.check(t, m.parse(t, sections["in.ssa"], sections["run"]), allSubsets) })
			}
		}
	})
}

func TestLargeFrames(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		ir, runs := "func scribble(p ptr) { slot own size 64 align 8; fill_bytes &own, -1, 64; store p, 3:i8; return }\n", ""
		for _, size := range []int{5459, 70_000, 2 << 20} {
			ir += fmt.Sprintf(`func frame%d(a i8, b i64, c i64, d i64, e i64, f i64, g i64, h i64, i i64, j i64) (i8, i8, i8, i8, i64) {
				slot big size %[1]d align 1
				store &big+4095, a; store &big+4096, 2:i8; store &big+%d, 4:i8
				call scribble(&big)
				w = load i8 &big+4095; x = load i8 &big+4096; y = load i8 &big; z = load i8 &big+%[2]d
				r = add b, j
				return w, x, y, z, r
			}
			`, size, size-1)
			runs += fmt.Sprintf("frame%d(1, 20, 0, 0, 0, 0, 0, 0, 0, 22) = 1, 2, 3, 4, 42\n", size)
		}
		m.check(t, m.parse(t, ir, runs), noneAndAll)
	})
}

// TestLargeFunction has a table of over 4 KB between float constants, and checks whose stubs are
// beyond the reach of every short branch.
func TestLargeFunction(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		const arms, checks = 2500, 45_000
		var ir strings.Builder
		ir.WriteString("func table(x i32, y f64) f64 {\nz = float_mul y, 1.25\nswitch x, other [0: arm0")
		for i := 1; i < arms; i++ {
			fmt.Fprintf(&ir, ", %d: arm%[1]d", i)
		}
		ir.WriteString("]\nother:\nreturn z\n")
		for i := range arms {
			fmt.Fprintf(&ir, "arm%d:\nr%[1]d = float_add z, %[1]d.5\nreturn r%[1]d\n", i)
		}
		ir.WriteString("}\nfunc checks(x0 i32) i32 {\n")
		for i := range checks {
			fmt.Fprintf(&ir, "x%d = add_checked_s x%d, 0x1001 reason %d at \"big.sec\":%[1]d:9\n", i+1, i, 1+i/(checks/2))
		}
		fmt.Fprintf(&ir, "return x%d\n}\n", checks)
		runs := fmt.Sprintf("table(0, 4) = 5.5\ntable(2499, 4) = 2504.5\ntable(2500, 4) = 5\n"+
			"checks(0) = %d\nchecks(0x7fffffff) = panic 1\nchecks(%d) = panic 2", checks*0x1001, 1<<31-checks*0x1001)
		m.check(t, m.parse(t, ir.String(), runs), noneAndAll)
	})
}

func TestPanicPositions(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		c := m.parse(t, `data text bytes "oops!"
			func near(x i32) i32 { y = add_checked_u x, 1 reason 1 at "a.sec":7:5; return y }
			func far(ok i1) { check ok reason 200 at "b.sec":2000000001:70001; return }
			func plain() { panic reason 3 at "a.sec":300:256 }
			func message() { panic @text, 5 reason 4 at "c.sec":9:2 }`,
			"near(-1) = panic 1\nfar(false) = panic 200\nplain() = panic 3\nmessage() = panic 4")
		want := []uint32{1, 1, 7, 5, 'a', 0, 0, 0, 1, 200, 2000000001, 70001, 'b', 0, 0, 0, 1, 3, 300, 256, 'a', 0, 0, 0, 1, 4, 9, 2, 'c', 0, 5, 0}
		for _, passes := range noneAndAll {
			got := make([]uint32, len(want))
			testtool.Must(binary.Decode(testtool.Must(m.execute(t, m.build(t, c, passes)))(t), binary.LittleEndian, got))(t)
			if !slices.Equal(got, want) {
				t.Errorf("with %s: got %v, want %v", passes, got, want)
			}
		}
	})
}

func TestVolatileAccessesKeepTheirWidthAndCount(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		c := m.parse(t, `func poll(p ptr) i1 exported {
			unused = load i32 p+8 volatile
			word = load i32 p+4 volatile; bit = and word, 0x40000000; set = ne bit, 0
			return set
		}`, "")
		var listing bytes.Buffer
		m.compile(t, c.Module(t), "all", Options{Listing: &listing})
		loads := regexp.MustCompile(`(?m)^\t(mov e\w+, (?:dword ptr )?\[.*|ldr [rw]\d+, \[.*|lw \w+, )([48])(\]|\(a0\))$`).FindAllStringSubmatch(listing.String(), -1)
		if strings.Count(listing.String(), "[")+strings.Count(listing.String(), "(a") != 2 || len(loads) != 2 || loads[0][2] != "8" || loads[1][2] != "4" {
			t.Errorf("want two 32-bit loads in order:\n%s", &listing)
		}
	})
}

func TestOnlyWhatIsReachedIsCompiled(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		c := m.parse(t, `func secc.panic(a i32, b ptr, c i32, d i32) noreturn { unreachable }
			func inner() { return }
			func outside() c
			data zeros writable size 4096 align 8
			data pointers size 8 align 8 address 0 @inner
			func entry() ptr exported { call outside(); store @zeros, 1:i8; return @pointers }`, "")
		file := m.compile(t, c.Module(t), "all", Options{})
		var got []string
		for _, symbol := range file.Symbols {
			section := "undefined"
			if symbol.Section != obj.Undefined {
				section = file.Sections[symbol.Section].Name
			}
			if symbol.Name != "" {
				got = append(got, fmt.Sprint(symbol.Name, " ", symbol.Binding, " ", section))
			}
		}
		want := []string{
			"inner STB_LOCAL .text.inner", "outside STB_GLOBAL undefined", "zeros STB_LOCAL .bss.zeros",
			"pointers STB_LOCAL .rodata.pointers", "entry STB_GLOBAL .text.entry",
		}
		if !slices.Equal(got, want) || len(file.Stacks) != 2 || file.Stacks[1].Bytes == 0 {
			t.Errorf("got %q and stacks %v, want %q", got, file.Stacks, want)
		}
	})
}

func TestErrorsNameTheFunction(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		for want, ir := range map[string]string{
			"`f` needs 1 GiB or more of stack":           "slot s size 0x7000000000000000 align 8; store &s, 1:i8; return",
			"selection of f: inline assembly cannot use": `asm "" () clobber ("nonsense"); return`,
			"emission of f: inline assembly":             `asm "nonsense" (); return`,
			"internal error in":                          "call f(); return",
		} {
			module := testtool.Must(ssa.Parse("test", m.text("func f() exported { "+ir+" }")))(t)
			if f := module.Symbols[0].Func; want == "internal error in" {
				f.Blocks[0].Succs = []ssa.Block{99}
			}
			if _, err := Compile(module, m.plan(t, "all"), Options{Workers: 2}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}

func TestEarlyReturnsBuildNoFrame(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		c := m.parse(t, `func count(n i32) i32 exported {
				done = eq n, 0
				branch done, exit, recurse
			recurse:
				fewer = sub n, 1; rest = call count(fewer); sum = add rest, n
				jump exit
			exit:
				r = phi i32 [entry: 7, recurse: sum]
				return r
			}`, "")
		var listing bytes.Buffer
		m.compile(t, c.Module(t), "all", Options{Listing: &listing})
		beforeFirstJump := regexp.MustCompile(`(?s)^.*? \.L`).FindString(listing.String())
		if beforeFirstJump == "" || strings.Contains(beforeFirstJump, "push") || strings.Contains(beforeFirstJump, "sp") {
			t.Errorf("the early path has a frame:\n%s", &listing)
		}
	})
}
