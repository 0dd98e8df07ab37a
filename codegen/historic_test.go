package codegen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/obj"
)

// These are shapes for which other compilers have shipped wrong code. TestLargeFunction,
// TestLargeFrames and the package internal/abitest have the rest.

// checkBothWays checks a case as it is written, and as the optimiser leaves it.
func (m machine) checkBothWays(t *testing.T, ir, runs string) {
	t.Helper()
	m.check(t, m.parse(t, ir, runs), noneAndAll)
	m.optimize = true
	m.check(t, m.parse(t, ir, runs), []string{"all"})
}

// each repeats a pattern with `#` replaced by the numbers from 0, and `~` by their partners in pairs.
func each(count int, pattern, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i), "~", fmt.Sprint(i^1)).Replace(pattern)
	}
	return strings.Join(parts, separator)
}

func TestBranchesAndChecksAcrossAMegabyte(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		nop := map[string]string{"linux-amd64": "0x00401f0f", "linux-arm64": "0xd503201f", "linux-arm32": "0xf3af8000", "linux-riscv32": "0x13"}[m.platform]
		nops := fmt.Sprintf("asm %q ()\n", strings.Repeat(".inst "+nop+";", 1024))
		c := m.parse(t, `func far(n i32, y f64) (i32, f64) exported {
				first = float_mul y, 1.1
				skip = eq n, 0
				branch skip, exit, loop
			loop:
				i = phi i32 [entry: n, loop: j]
				sum = phi i32 [entry: 0, loop: next]
				next = add_checked_s sum, 0x30000000 reason 1
				`+strings.Repeat(nops, 270)+`
				j = sub_checked_s i, 1 reason 2
				again = less_s 0, j
				branch again, loop, exit
			exit:
				r = phi i32 [entry: 7, loop: next]
				last = float_mul first, 0.0
				return r, last
			}`, "far(0, 2) = 7, 0\nfar(2, 2) = 0x60000000, 0\nfar(3, 2) = panic 1\nfar(-0x80000000, 2) = panic 2")
		symbols := m.compile(t, c.Module(t), "all", Options{}).Symbols
		if !slices.ContainsFunc(symbols, func(s obj.Symbol) bool { return s.Name == "far" && s.Size > 1<<20 }) {
			t.Error("the function is not over a megabyte")
		}
		m.check(t, c, noneAndAll)
	})
}

// The assembly overwrites what a signal or an interrupt would, while slots and spilled values are live.
func TestNothingLivesBelowTheStackPointer(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		template := map[string]string{
			"linux-amd64":   `"mov rcx, rsp;` + strings.Repeat("sub rcx, 8; mov [rcx], rax;", 64) + `" ("rax" WORD -1) clobber ("rcx")`,
			"linux-arm64":   `"mov x1, sp;` + strings.Repeat("str x0, [x1, #-8]!;", 64) + `" ("x0" WORD -1) clobber ("x1")`,
			"linux-arm32":   `"mov r1, sp;` + strings.Repeat("str r0, [r1, #-4]!;", 64) + `" ("r0" WORD -1) clobber ("r1")`,
			"linux-riscv32": `"mv a1, sp;` + strings.Repeat("addi a1, a1, -4; sw a0, 0(a1);", 64) + `" ("a0" WORD -1) clobber ("a1")`,
		}[m.platform]
		var ir, runs string
		for _, count := range []int{1, 40} {
			ir += fmt.Sprintf("func leaf%d(a i32) i32 {\nslot s size 8 align 4\nstore &s, a volatile\n%s\nasm %s\nsum = load i32 &s volatile\n%s\nreturn r }\n",
				count, each(count, "v# = load i32 &s volatile", "\n"), template, accumulate(count, "v#"))
			runs += fmt.Sprintf("leaf%d(3) = %d\n", count, 3*(count+1))
		}
		m.checkBothWays(t, ir, runs)
	})
}

// accumulate adds to `sum` the values that a pattern names, and calls the total `r`.
func accumulate(count int, pattern string) (ir string) {
	previous := "sum"
	for i, name := range strings.Fields(each(count, pattern, " ")) {
		ir += fmt.Sprintf("total%d = add %s, %s\n", i, previous, name)
		previous = fmt.Sprint("total", i)
	}
	return ir + "r = add " + previous + ", 0"
}

// More pairs swap than any processor has registers for, so some swap between two slots.
func TestSpilledValuesSwapOnALoopEdge(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		const count = 40
		ir := "func swap(a i32, n i32) i32 {\n" + each(count, "a# = add a, #", "\n") + "\njump loop\nloop:\n" +
			each(count, "x# = phi i32 [entry: a#, loop: x~]", "\n") +
			"\ni = phi i32 [entry: n, loop: j]\nj = sub i, 1\nagain = ne j, 0\nbranch again, loop, exit\nexit:\nsum = const i32 0\n" +
			each(count, "w# = mul x#, #", "\n") + "\n" + accumulate(count, "w#") + "\nreturn r }"
		straight, crossed := 0, 0
		for i := range count {
			straight, crossed = straight+(5+i)*i, crossed+(5+(i^1))*i
		}
		m.checkBothWays(t, ir, fmt.Sprintf("swap(5, 1) = %d\nswap(5, 2) = %d\nswap(5, 7) = %[1]d", straight, crossed))
	})
}

func TestWrappedSumsAreComparedAsTheyAre(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		var ir, runs string
		for _, bits := range []int{8, 16, 32, 64} {
			for use, ending := range []string{
				"r = zero_extend i32 c; return r",
				"r = select i32 c, 1, 0; return r",
				"branch c, yes, no\nyes: asm \"nop\" (); return 1\nno: return 0",
			} {
				ir += fmt.Sprintf("func f%d_%d(x i%[2]d) i32 { y = add x, 3; c = less_s y, 0; %s }\n", use, bits, ending)
				largest := uint64(1)<<(bits-1) - 1
				runs += fmt.Sprintf("f%d_%d(%d) = 1\nf%[1]d_%[2]d(%[4]d) = 0\nf%[1]d_%[2]d(-3) = 0\nf%[1]d_%[2]d(-4) = 1\n", use, bits, largest-2, largest-3)
			}
		}
		m.checkBothWays(t, ir, runs)
	})
}

func TestNarrowValuesAreSpilledBesideWideOnes(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		const count = 20
		ir := "data cell writable size 8 align 8\nfunc clobber() { asm \"\" () memory; store @cell, 0:i64; return }\nfunc mixed(a i64) i64 {\nstore @cell, a\n" +
			each(count, "b# = load i8 @cell volatile; asm \"\" () memory; q# = load i64 @cell; h# = load i16 @cell volatile; f# = load f32 @cell volatile; n# = add b#, 0x7f", "\n") +
			"\ncall clobber()\nsum = const i64 0\n" +
			each(count, "c# = zero_extend i64 n#; d# = sign_extend i64 h#; e# = bitcast i32 f#; g# = zero_extend i64 e#; "+
				"k# = add c#, d#; l# = add k#, g#; w# = add l#, q#", "\n") + "\n" + accumulate(count, "w#") + "\nreturn r }"
		const a = 0x01020304_4000fff0
		m.checkBothWays(t, ir, fmt.Sprintf("mixed(%d) = %d", int64(a), int64(count*(0x6f-0x10+0x4000fff0+a))))
	})
}

// Whichever registers the frame and far slots need, one of these functions names it.
func TestAssemblyMayNameEveryRegister(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		target := map[string]struct{ registers, increment, refused string }{
			"linux-amd64":   {"rax rbx rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15", "add %s, 1", "rbp rsp"},
			"linux-arm64":   {each(29, "x#", " ") + " x30", "add %s, %[1]s, 1", "x29 sp"},
			"linux-arm32":   {each(13, "r#", " ") + " lr", "add %s, %[1]s, #1", "sp pc"},
			"linux-riscv32": {"ra " + each(7, "t#", " ") + " " + each(12, "s#", " ") + " " + each(8, "a#", " "), "addi %s, %[1]s, 1", "sp gp tp"},
		}[m.platform]
		var ir, runs string
		for register := range strings.FieldsSeq(target.registers) {
			ir += fmt.Sprintf(`func use_%s(a WORD, b WORD) (WORD, WORD, WORD) {
				slot far size 70000 align 8
				p = stack_alloc 16
				store &far+69992, a volatile; store p, b volatile
				x = asm %q (%[1]q WORD a) out (%[1]q WORD)
				y = load WORD &far+69992 volatile; z = load WORD p volatile
				return x, y, z
			}
			`, register, fmt.Sprintf(target.increment, register))
			runs += "use_" + register + "(10, 20) = 11, 10, 20\n"
		}
		m.checkBothWays(t, ir, runs)
		for register := range strings.FieldsSeq(target.refused) {
			if _, known := LookupRegister(m.plan(t, "all"), register); known {
				t.Errorf("%s can be an operand", register)
			}
		}
	})
}

func TestAHighBitOfAVolatileWordTakesOneWholeLoad(t *testing.T) {
	forEachMachine(t, func(t *testing.T, m machine) {
		access := regexp.MustCompile(`(?m)^.*(\[(rdi|r0|x0)|\(a0\)).*$`)
		whole := regexp.MustCompile(`^\t(mov (e\w+|r\d+d), .*\[rdi ?\+ ?4\]|\w+ dword ptr \[rdi ?\+ ?4\], .*|ldr [rw]\d+, \[[rx]0, #4\]|lw \w+, 4\(a0\))$`)
		for _, test := range []string{
			"b = and w, 0x80000000; c = ne b, 0", "b = and w, 0x1000000; c = eq b, 0", "b = and w, 0x8000; c = ne b, 0", "c = less_s w, 0",
			"s = shr_u w, 24; b = truncate i8 s; c = less_s b, 0", "s = shr_u w, 16; b = and s, 1; c = ne b, 0", "b = truncate i8 w; c = less_s b, 0",
		} {
			for _, use := range []string{"return c", "branch c, yes, no\nyes: asm \"nop\" (); return true\nno: return false"} {
				for _, m.optimize = range []bool{false, true} {
					var listing strings.Builder
					ir := "func poll(p ptr) i1 exported { w = load i32 p+4 volatile; " + test + "; " + use + " }"
					m.compile(t, m.parse(t, ir, "").Module(t), "all", Options{Listing: &listing})
					if accesses := access.FindAllString(listing.String(), -1); len(accesses) != 1 || !whole.MatchString(accesses[0]) {
						t.Errorf("%s\nwant one 32-bit load in\n%s", ir, &listing)
					}
				}
			}
		}
	})
}
