package opt

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

var seeds = flag.Uint64("seeds", 40, "how many random programs each test tries")

var levels = []platform.Optimization{platform.OptimizeSpeed, platform.OptimizeSize, platform.OptimizeNone}

func optimized(t testing.TB, c *irtest.Case, options Options) *ssa.Module {
	t.Helper()
	m := c.Module(t)
	if err := Run(m, options); err != nil {
		t.Fatalf("%s: %v", c.Name, err)
	}
	return m
}

func TestRandomPrograms(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c := irtest.Generate(t, seed, irtest.Config{
				WordBytes: 4 << (seed % 2), Widest: []ssa.Type{ssa.I64, ssa.I32, ssa.I256}[seed%3], Statements: 10 + int(seed%50), Managed: true,
			})
			for _, level := range levels {
				c.Check(t, optimized(t, c, Options{Level: level, Verify: true}))
			}
		})
	}
}

// TestFiles runs each file at every level. A section named after a level says how many
// instructions of some kinds a function has there, in all or in its loops:
//
//	sum: check 0, load 2, load in loops 1
func TestFiles(t *testing.T) {
	for _, c := range irtest.Load(t, "testdata/*.txtar") {
		for i, section := range []string{"speed", "size", "none"} {
			t.Run(c.Name+"/"+section, func(t *testing.T) {
				m := optimized(t, c, Options{Level: levels[i], Verify: true})
				c.Check(t, m)
				for line := range strings.Lines(c.Sections[section]) {
					checkCounts(t, m, strings.TrimSpace(line))
				}
				if t.Failed() {
					t.Log(m)
				}
			})
		}
	}
}

func checkCounts(t *testing.T, m *ssa.Module, line string) {
	name, expectations, _ := strings.Cut(line, ": ")
	symbol, known := m.Lookup(name)
	if !known {
		t.Fatalf("there is no %q", name)
	}
	definition := m.Symbols[symbol]
	if removed := definition.Func == nil && definition.Data == nil; removed || expectations == "removed" || expectations == "kept" {
		if removed != (expectations == "removed") {
			t.Errorf("%s: removed is %v", line, removed)
		}
		return
	}
	w := worker{f: definition.Func}
	counts := map[string]int{"slot": len(w.f.Slots), "loop": len(w.needLoops().All)}
	for _, block := range w.loops.Order {
		for _, v := range w.f.Blocks[block].Instrs {
			counts[w.op(v).String()]++
			counts[w.op(v).String()+" in loops"] += min(w.loops.Depth(block), 1)
		}
	}
	for expectation := range strings.SplitSeq(expectations, ", ") {
		kind := expectation[:strings.LastIndex(expectation, " ")]
		if got := fmt.Sprint(kind, " ", counts[kind]); got != expectation {
			t.Errorf("%s has %s, not %s", name, got, expectation)
		}
	}
}

func TestDivisionByConstants(t *testing.T) {
	for _, wordBytes := range []int{4, 8} {
		for width := ssa.I8; width <= ssa.I256; width++ {
			random := rand.New(rand.NewPCG(uint64(width), 1))
			divisors := irtest.EdgeValues(width)
			for _, n := range []int64{3, 6, 7, 10, 14, 25, 100, 641, 1000000007, -3, -7} {
				divisors = append(divisors, interp.Int(width, n), irtest.RandomValue(random, width))
			}
			for _, divisor := range divisors {
				if d := divisor.BigInt(true); d.Sign() != 0 {
					checkDivision(t, wordBytes, width, d, random)
				}
			}
		}
	}
}

func checkDivision(t *testing.T, wordBytes int, width ssa.Type, divisor *big.Int, random *rand.Rand) {
	c := irtest.Case{Name: fmt.Sprint(width, "/", divisor), Text: fmt.Sprintf(`word %d
		func f(x %[2]s) (%[2]s, %[2]s, %[2]s, %[2]s, %[2]s) exported {
			a = div_u x, %[3]d; b = rem_u x, %[3]d; c = div_s x, %[3]d; d = rem_s x, %[3]d
			small = shr_u x, 3; e = div_u small, %[3]d
			return a, b, c, d, e
		}`, wordBytes, width, divisor)}
	before := c.Module(t)
	dividends := irtest.EdgeValues(width)
	for _, signed := range []bool{false, true} {
		// The largest multiples of the divisor are where a multiplier that is too short fails first.
		largest := powerOfTwo(width.Bits() - int(bit(signed)))
		largest.Sub(largest, new(big.Int).Mod(largest, wrapBig(divisor, width, signed)))
		for _, n := range []*big.Int{largest, new(big.Int).Sub(largest, big.NewInt(1)), new(big.Int).Neg(largest)} {
			dividends = append(dividends, interp.BigInt(width, n), irtest.RandomValue(random, width))
		}
	}
	for _, dividend := range dividends {
		run := irtest.Run{Function: "f", Args: []interp.Value{dividend}}
		if want, err := run.Interpret(before); err == nil {
			run.Want = want
			c.Runs = append(c.Runs, run)
		}
	}
	after := optimized(t, &c, Options{Level: platform.OptimizeSpeed})
	c.Check(t, after)
	checkCounts(t, after, "f: div_u 0, rem_u 0, div_s 0, rem_s 0")
}

// TestFolding compares the folding of each operation on constants with the interpreter.
func TestFolding(t *testing.T) {
	m := ssa.NewModule(8)
	w := worker{program: &program{module: m, word: m.Word()}}
	for op := ssa.OpAdd; op <= ssa.OpFloatToFloat; op++ {
		for from := ssa.I1; from <= ssa.F64; from++ {
			for to := ssa.I1; to <= ssa.F64; to++ {
				for arity := 1; arity <= 2 && !isWide(from) && !isWide(to); arity++ {
					checkFolding(t, &w, op, to, from, arity)
				}
			}
		}
	}
}

func checkFolding(t *testing.T, w *worker, op ssa.Op, to, from ssa.Type, arity int) {
	m := ssa.NewModule(8)
	b := ssa.NewBuilder(m, m.Declare(ssa.Definition{Name: "f", Signature: ssa.Signature{
		Params: []ssa.Param{{Type: from}, {Type: from}}, Results: []ssa.Type{to},
	}}))
	b.Return(b.Emit(ssa.Instr{Op: op, Type: to}, []ssa.Value{b.Param(0), b.Param(1)}[:arity]...))
	if ssa.VerifyFunc(m, b.Finish()) != nil {
		return
	}
	machine, values := interp.New(m, interp.Options{}), irtest.EdgeValues(from)
	for i, x := range values {
		for j, y := range values {
			folded, ok := w.fold(op, to, from, from.Wrap(int64(x.Uint64())), from.Wrap(int64(y.Uint64())))
			if !ok || arity == 1 && i != j {
				continue
			}
			if want, err := machine.Call(0, x, y); err != nil || to.Wrap(int64(want[0].Uint64())) != folded {
				t.Fatalf("%v %v of %v %v, %v folds to %#x, but runs to %v, %v", op, to, from, x, y, folded, want, err)
			}
		}
	}
}

func TestSameOutputWithAnyWorkers(t *testing.T) {
	for seed := range uint64(8) {
		c := irtest.Generate(t, seed, irtest.Config{Managed: true})
		one := optimized(t, c, Options{Level: platform.OptimizeSpeed, Workers: 1})
		if many := optimized(t, c, Options{Level: platform.OptimizeSpeed, Workers: 8}); one.String() != many.String() {
			t.Errorf("seed %d: the output depends on the number of workers", seed)
		}
	}
}

func TestCrashBecomesError(t *testing.T) {
	m := (&irtest.Case{Text: "func f(x i32) i32 exported { y = add x, 1; return y }"}).Module(t)
	f := m.Symbols[0].Func
	f.SetArgs(f.Terminator(0), 1000)
	err := Run(m, Options{Level: platform.OptimizeSpeed})
	if err == nil || !strings.HasPrefix(err.Error(), `optimising f, pass "`) {
		t.Errorf("the error is %v", err)
	}
}
