package codegen

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// patterns are runs of instructions that a selector or a peephole rule may make fewer of. Each gives
// the i32 r from the i32 a, b and c, of which x and y are two pairs. Each $n becomes a shift count,
// $m a mask of low bits, $k any constant and $K a wide one.
var patterns = []string{
	"s = shl a, $n; r = sub s, b",
	"s = shr_s a, $n; r = sub_checked_s s, b reason 1",
	"s = shr_u a, $n; r = add_checked_u s, b reason 1",
	"r = sub_checked_u $k, a reason 1",
	"s = rotate_left a, $n; t = xor s, b; r = add t, s",
	"s = rotate_right a, $n; t = not s; r = or t, b",
	"s = shr_u a, $n; t = not s; r = and b, t",
	"s = shr_s a, $n; r = and s, $m",
	"s = rotate_right a, $n; r = and s, $m",
	"s = shl a, $n; r = shr_s s, $n",
	"s = shl a, $n; r = shr_u s, $n",
	"s = shr_u a, $n; t = truncate i8 s; r = sign_extend i32 t",
	"s = shr_s a, $n; t = truncate i16 s; r = zero_extend i32 t",
	"s = mul a, $k; r = sub b, s",
	"s = mul a, b; r = add s, c",
	"r = mul_checked_s a, $k reason 1",
	"r = mul_checked_u a, $k reason 1",
	"s = shl a, $n; t = less_u s, b; r = select t, $k, c",
	"s = and a, $k; t = eq s, 0; r = select t, b, $k",
	"s = or a, b; t = ne s, 0; r = select i32 t, $k, $k",
	"s = add a, $k; t = less_s s, 0; branch t, yes, no\nyes: return s\nno: r = const i32 1",
	"s = shl a, $n; t = eq s, 0; branch t, yes, no\nyes: return b\nno: r = add s, b",
	"s = less_s a, b; t = less_u b, c; u = not t; v = and s, u; r = select v, a, c",
	"t = less_s $K, x; r = select t, a, c",
	"t = less_eq_u x, $K; r = zero_extend i32 t",
	"t = eq x, $K; r = zero_extend i32 t",
	"s = xor a, b; t = or c, s; u = ne t, 0; r = select u, a, c",
	"s = add_checked_u x, $K reason 1; t = sub_checked_s s, y reason 2; u = shr_u t, 20; r = truncate i32 u",
	"s = rotate_left x, 32; t = sub s, x; u = add t, s; v = shr_u u, 16; r = truncate i32 v",
	"s = eq a, $k; t = ne b, c; u = and s, t; r = select u, a, b",
	"s = eq x, y; t = ne c, $n; u = or s, t; r = select u, 1, b",
	"s = less_s a, $k; t = less_u b, c; u = and s, t; r = select u, a, b",
	"s = less_s x, y; t = less_u c, $n; u = or s, t; r = select u, 1, b",
	"s = less_eq_u a, $k; t = less_eq_s b, c; u = and s, t; r = select u, a, b",
	"s = less_eq_u x, y; t = less_eq_s c, $n; u = or s, t; r = select u, 1, b",
	"s = ne a, $k; t = eq b, c; u = and s, t; r = select u, a, b",
	"s = ne x, y; t = eq c, $n; u = or s, t; r = select u, 1, b",
	"s = less_u a, $k; t = less_s b, c; u = and s, t; r = select u, a, b",
	"s = less_u x, y; t = less_s c, $n; u = or s, t; r = select u, 1, b",
	"s = less_eq_s a, $k; t = less_eq_u b, c; u = and s, t; r = select u, a, b",
	"s = less_eq_s x, y; t = less_eq_u c, $n; u = or s, t; r = select u, 1, b",
	"s = sign_extend i64 a; t = shl s, $n; u = add y, t; v = shr_u u, 20; r = truncate i32 v",
	"s = zero_extend i64 a; t = mul s, $k; u = add t, y; v = shr_u u, 20; r = truncate i32 v",
	"s = sign_extend i64 a; t = sign_extend i64 b; u = mul s, t; v = sub y, u; w = shr_u v, 20; r = truncate i32 w",
	"s = shr_s x, $n; t = truncate i32 s; u = sign_extend i64 t; v = shr_u u, 20; r = truncate i32 v",
	"s = shr_u y, 30; t = truncate i16 s; r = sign_extend i32 t",
	"s = and a, $m; r = shl s, $n",
	"s = shl a, 11; t = shr_u b, 21; r = or t, s",
	"s = shl 1:i32, $n; t = and a, s; u = eq t, 0; check u reason 1; r = add a, b",
	"s = and a, 0x40000; t = ne s, 0; u = neg b; r = select t, u, c",
	"s = less_u a, b; t = zero_extend i32 s; r = add c, t",
	"s = add_checked_s x, $K reason 1; t = sub_checked_s s, $K reason 2; u = mul_checked_s t, 16 reason 3; r = truncate i32 u",
	"f = int_to_float_s f64 a; g = int_to_float_u f64 b; h = float_mul g, 0.1; i = float_sub f, h; j = bitcast i64 i; r = truncate i32 j",
	"f = int_to_float_s f32 a; g = int_to_float_u f32 b; h = float_mul g, 0.1; i = float_add h, f; r = bitcast i32 i",
}

func fillPattern(pattern string, random *rand.Rand) string {
	word := func() int32 {
		shift := random.IntN(32)
		return [...]int32{
			random.Int32N(9) - 4, random.Int32N(600) - 300, 1<<shift + random.Int32N(3) - 1, random.Int32N(256) << shift, int32(random.Uint32()),
		}[random.IntN(5)]
	}
	parts := strings.Split(pattern, "$")
	for i, part := range parts[1:] {
		value := int64(word())
		switch part[0] {
		case 'n':
			value = random.Int64N(32)
		case 'm':
			value = 2<<random.IntN(31) - 1
		case 'K':
			value += int64(word()) << 32
		}
		parts[i+1] = fmt.Sprint(value, part[1:])
	}
	return strings.Join(parts, "")
}

// TestPatterns compares each pattern with the interpreter.
func TestPatterns(t *testing.T) {
	const pairs = "a64 = zero_extend i64 a; b64 = sign_extend i64 b; c64 = zero_extend i64 c; high = shl b64, 32; x = or high, a64; y = sub c64, high"
	forEachMachine(t, func(t *testing.T, m machine) {
		random, edges := rand.New(rand.NewPCG(*firstSeed, 0)), irtest.EdgeValues(ssa.I32)
		var ir strings.Builder
		var runs []irtest.Run
		for i := range 12 * len(patterns) {
			name := fmt.Sprint("pattern", i%len(patterns), "_", i)
			fmt.Fprintf(&ir, "func %s(a i32, b i32, c i32) i32 {\n%s\n%s\nreturn r\n}\n", name, pairs, fillPattern(patterns[i%len(patterns)], random))
			for range 12 {
				args := make([]interp.Value, 3)
				for i := range args {
					if args[i] = edges[random.IntN(len(edges))]; random.IntN(2) == 0 {
						args[i] = irtest.RandomValue(random, ssa.I32)
					}
				}
				runs = append(runs, irtest.Run{Function: name, Args: args})
			}
		}
		c := &irtest.Case{Name: "patterns", Text: m.text(ir.String()), Runs: runs}
		module := c.Module(t)
		oracle := interp.New(module, interp.Options{})
		for i, run := range runs {
			symbol, _ := module.Lookup(run.Function)
			runs[i].Want = testtool.Must(irtest.OutcomeOf(oracle.Call(symbol, run.Args...)))(t)
		}
		m.check(t, c, noneAndAll)
	})
}
