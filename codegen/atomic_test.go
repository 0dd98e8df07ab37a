package codegen

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/ssa"
)

var atomicResults = []struct {
	name string
	next func(old, x, y uint64) uint64
}{
	{"load", func(old, _, _ uint64) uint64 { return old }},
	{"store", func(_, x, _ uint64) uint64 { return x }},
	{"swap", func(_, x, _ uint64) uint64 { return x }},
	{"add", func(old, x, _ uint64) uint64 { return old + x }},
	{"and", func(old, x, _ uint64) uint64 { return old & x }},
	{"or", func(old, x, _ uint64) uint64 { return old | x }},
	{"xor", func(old, x, _ uint64) uint64 { return old ^ x }},
	{"compare_swap", func(old, x, y uint64) uint64 {
		if old == x {
			return y
		}
		return old
	}},
}

// atomicCase does each access in each order, at each place in a 64-bit cell, with and without using
// its result. The arguments are truncations, so their registers hold other bits too.
func (m machine) atomicCase(t *testing.T, widest int) *irtest.Case {
	const cell, other = uint64(0x8F7E_FFFC_FB4A_F918), uint64(0xA5C3_9617_F0E1_D2B4)
	var ir, runs strings.Builder
	ir.WriteString("data cell writable size 8 align 8\n")
	for bits := 8; bits <= widest; bits *= 2 {
		mask, narrow, widen := ^uint64(0)>>(64-bits), fmt.Sprintf("x = truncate i%d a; y = truncate i%[1]d b", bits), "zero_extend i64 old"
		if bits == 64 {
			narrow, widen = "x = or a, a; y = or b, b", "or old, old"
		}
		for _, op := range atomicResults {
			for order := ssa.Relaxed; order <= ssa.Sequential; order++ {
				operands := map[string]string{"load": "p", "store": "p, x", "compare_swap": "p, x, y"}[op.name]
				access := fmt.Sprintf("old = atomic_%s i%d %s %s", op.name, bits, order, operands)
				switch partial := order != ssa.Sequential; {
				case op.name == "load" && partial && order.Releases(), op.name == "store" && partial && order.Acquires():
					continue
				case op.name == "store":
					access = fmt.Sprintf("old = load i%d p; atomic_store %s p, x", bits, order)
				case operands == "":
					access += "p, x"
				}
				result, name := widen, fmt.Sprintf("%s%d_%s", op.name, bits, order)
				isUnused := order == ssa.Release
				if isUnused {
					result = "const i64 0"
				}
				fmt.Fprintf(&ir, `func %s(offset WORD, a i64, b i64) (i64, i64) {
					store @cell, %#x:i64; p = ptr_add @cell, offset; %s
					%s; fence %s
					r = %s; after = load i64 @cell; return r, after
				}
				`, name, cell, narrow, access, max(order, ssa.Acquire), result)
				for shift := 0; shift < 64; shift += bits {
					old := cell >> shift & mask
					for _, x := range []uint64{other, old | other&^mask, old ^ 1<<(bits-1)} {
						after, shown := cell&^(mask<<shift)|op.next(old, x&mask, ^other&mask)&mask<<shift, old
						if isUnused {
							shown = 0
						}
						fmt.Fprintf(&runs, "%s(%d, %#x, %#x) = %#x, %#x\n", name, shift/8, x, ^other, shown, after)
					}
				}
			}
		}
	}
	return m.parse(t, ir.String(), runs.String())
}

func TestAtomics(t *testing.T) {
	forEachProcessor(t, map[string][]string{"linux-arm64": {"neoverse-n1"}}, func(t *testing.T, m machine) {
		if m.processor != "" {
			m.cpu = "max"
		}
		c := m.atomicCase(t, slices.Max(m.plan(t, "all").AtomicWidths()))
		c.Check(t, c.Module(t))
		text := c.Module(t).String()
		if again := testtool.Must(ssa.Parse(c.Name, text))(t).String(); again != text {
			t.Errorf("the text form changes when it is read:\n%s", again)
		}
		m.check(t, c, noneAndAll)
		m.optimize = true
		m.check(t, c, []string{"all"})
	})
}

// One thread cannot show a missing fence, so the instructions are pinned.
func TestAtomicOrders(t *testing.T) {
	const (
		load     = "(p ptr) i32 { r = atomic_load i32 sequential p; return r }"
		store    = "(p ptr, x i32) { atomic_store sequential p, x; return }"
		publish  = "(p ptr, x i32) { atomic_store release p, x; return }"
		add      = "(p ptr, x i32) i32 { r = atomic_add acquire p, x; return r }"
		exchange = "(p ptr, x i32, y i32) i32 { r = atomic_compare_swap sequential p, x, y; return r }"
		fence    = "() { fence sequential; return }"
	)
	machine{platform: "linux-amd64", word: ssa.I64}.pin(t, map[string]string{
		store: "xchg", publish: "mov dword ptr [rdi], esi; ret", add: "lock xadd", exchange: "lock cmpxchg", fence: "mfence",
	})
	machine{platform: "linux-arm64", word: ssa.I64}.pin(t, map[string]string{
		load: "ldar w0, [x0]", store: "stlr w1, [x0]", add: "ldaxr", exchange: "stlxr", fence: "dmb ish;",
	})
	machine{platform: "linux-arm64", processor: "neoverse-n1", word: ssa.I64}.pin(t, map[string]string{add: "ldadda w1", exchange: "casal"})
	machine{platform: "linux-arm32", word: ssa.I32}.pin(t, map[string]string{
		load: "ldr r0, [r0]; dmb ish", store: "dmb ish; str r1, [r0]; dmb ish", publish: "dmb ish; str r1, [r0]; bx lr", fence: "dmb ish",
		"(p ptr) i64 { r = atomic_load i64 relaxed p; return r }": "ldrexd",
	})
	machine{platform: "linux-riscv32", word: ssa.I32}.pin(t, map[string]string{
		load: "fence rw, rw; lw a0, 0(a0); fence r, rw", store: "fence rw, w; sw a1, 0(a0); fence rw, rw",
		add: "amoadd.w.aq ", exchange: "lr.w.aqrl", fence: "fence rw, rw",
	})
}
