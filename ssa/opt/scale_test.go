package opt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/irtest"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// hugeShapes are functions made of one step, repeated. In a step, # is its number and % the next.
var hugeShapes = []struct{ name, step, end string }{
	{"straight", "x% = add_checked_s x#, # reason 1; ok# = less_u x%, n; check ok# reason 2; store p+#, x% unaligned; jump b%", ""},
	{"diamonds", "c# = less_s x#, n; branch c#, t#, j#\nt#:\ny# = call small(x#); store p, y#; jump j#\n" +
		"j#:\nx% = phi i64 [b#: x#, t#: y#]; jump b%", ""},
	{"exits", "x% = call small(x#); c# = eq x%, n; branch c#, out, b%", "out:\nr = phi i64 [*]; store p, r; return r"},
	{"tries", "x%, failed# = call fallible(x#); branch failed#, out, b%", "out:\nr = phi i64 [*]; store p, r; return r"},
	{"cases", "c# = eq n, #; x% = add n, 1; branch c#, out, b%", "out:\nr = phi i64 [*]; return r"},
	{"slots", "slot s# size 16 align 8; c# = less_s x#, n; branch c#, t#, j#\nt#:\nstore &s#, x#; store p, x#; jump j#\nj#:\n" +
		"y# = load i64 &s#; z# = select c#, y#, x#; x% = call small(z#); jump b%", ""},
	{"loops", "jump h#\nh#:\nc# = phi i64 [b#: 0, l#: k#]; x% = phi i64 [b#: x#, l#: s#]; m# = less_u c#, n; branch m#, l#, b%\nl#:\n" +
		"v# = load i64 p; s# = add_checked_u x%, v# reason 1; k# = add c#, 1; jump h#", ""},
}

func hugeCase(step, end string, steps int) *irtest.Case {
	var text strings.Builder
	var incoming []string
	text.WriteString("func small(x i64) i64 { c = less_s x, 0; branch c, a, b\na:\nreturn 1\nb:\ny = mul x, 3; return y }\n")
	text.WriteString("func fallible(x i64) (i64, i1) { c = eq x, 77; branch c, a, b\na:\nreturn 0, true\nb:\ny = mul x, 3; return y, false }\n")
	text.WriteString("data cells writable size 65536 align 8\n")
	text.WriteString("func main(x i64, n i64) i64 exported { r = call f(x, n, @cells); return r }\n")
	text.WriteString("func f(x0 i64, n i64, p ptr) i64 exported { jump b0\n")
	for i := range steps {
		fmt.Fprintf(&text, "b%d:\n%s\n", i, strings.NewReplacer("#", fmt.Sprint(i), "%", fmt.Sprint(i+1)).Replace(step))
		incoming = append(incoming, fmt.Sprintf("b%d: x%d", i, i))
	}
	fmt.Fprintf(&text, "b%d:\nreturn x%[1]d\n%s\n}", steps, strings.Replace(end, "*", strings.Join(incoming, ", "), 1))
	return &irtest.Case{Text: text.String()}
}

func TestHugeFunctions(t *testing.T) {
	for _, shape := range hugeShapes {
		t.Run(shape.name, func(t *testing.T) {
			t.Parallel()
			c := hugeCase(shape.step, shape.end, 1500)
			for _, x := range []int64{0, 77} {
				c.Runs = append(c.Runs, irtest.Run{Function: "main", Args: []interp.Value{interp.Int(ssa.I64, x), interp.Int(ssa.I64, 3)}})
			}
			before := c.Module(t)
			for i := range c.Runs {
				var err error
				if c.Runs[i].Want, err = c.Runs[i].Interpret(before); err != nil {
					t.Fatal(err)
				}
			}
			c.Check(t, optimized(t, c, Options{Level: platform.OptimizeSpeed}))
		})
	}
}

// BenchmarkHugeFunctions should show the same time for a step at each size.
func BenchmarkHugeFunctions(b *testing.B) {
	for _, shape := range hugeShapes {
		for _, steps := range []int{1000, 8000} {
			b.Run(fmt.Sprint(shape.name, "/", steps), func(b *testing.B) {
				c := hugeCase(shape.step, shape.end, steps)
				for range b.N {
					b.StopTimer()
					m := c.Module(b)
					b.StartTimer()
					if err := Run(m, Options{Level: platform.OptimizeSpeed}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*steps), "ns/step")
			})
		}
	}
}
