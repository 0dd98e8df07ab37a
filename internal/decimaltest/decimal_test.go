package decimaltest

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

var (
	rounds = flag.Int("rounds", 300, "how many sets of values to try for each decimal type")
	seed   = flag.Uint64("seed", 1, "the seed of the values")
	target = flag.String("target", "", "the platform to build for, if not the host")
)

// script is the statements of a program, each with the line that it must print.
type script struct {
	*rand.Rand
	statements, lines []string
}

func (s *script) add(statement string, results ...string) {
	s.statements, s.lines = append(s.statements, statement), append(s.lines, strings.Join(results, " "))
}

// addConstant has the compiler work out what the library must also give, unless that is a failure.
func (s *script) addConstant(expression, result string) {
	if result[0] <= '9' {
		s.add("fmt.Println("+expression+")", result)
	}
}

// decimal favours the edges: the limits, halves, powers of ten and small numbers.
func (s *script) decimal(w width) pair {
	c := new(big.Int)
	for range 4 {
		c.Lsh(c, 32).Or(c, big.NewInt(int64(s.Uint32())))
	}
	c.Rsh(c, uint(129-int(w)+s.IntN(int(w))))
	switch s.IntN(8) {
	case 0:
		c.Sub(w.most(), big.NewInt(s.Int64N(3)))
	case 1:
		c.SetInt64(s.Int64N(20))
	case 2:
		c.Set(shift(big.NewRat(1+s.Int64N(8), 1), s.IntN(int(w)*28/100)).Num())
	case 3:
		c.Set(shift(whole(width(64).most()), s.IntN(3)).Num()).Add(c, big.NewInt(s.Int64N(30)))
	}
	if s.IntN(2) == 0 {
		c.Neg(c)
	}
	if !w.holds(c) {
		c = w.least()
	}
	spread := [...]int{2, 4, 20, 45, 330}[s.IntN(5)]
	return pair{c, s.IntN(2*spread) - spread + 2}
}

func (s *script) operate(w width) {
	a, b := s.decimal(w), s.decimal(w)
	left, right := w.name()+"("+a.literal()+")", w.name()+"("+b.literal()+")"
	var results []string
	for _, operator := range "+-*/%" {
		p, text := w.operate(operator, a, b)
		if text == "" {
			text = p.String()
		}
		if results = append(results, text); s.IntN(3) == 0 {
			s.addConstant(left+" "+string(operator)+" "+right, text)
		}
	}
	order := a.value().Cmp(b.value())
	s.add("Operate("+left+", "+right+")", append(results, fmt.Sprint(order < 0, order == 0))...)
}

func (s *script) convert(w width) {
	a, m := s.decimal(w), mode(s.IntN(int(exactly)))
	value, scale, written := a.value(), a.scale+s.IntN(30)-20, w.name()+"("+a.literal()+")"
	narrowed, float, hot := width(64).toDecimal(value, a.scale, m), toFloat(value, 64, m), w.toDecimal(toHot(value), a.scale, m)
	wide := toInteger(value, width(256).least(), width(256).most(), m)
	s.add(fmt.Sprintf("Convert(%s, %d, %s)", written, scale, m),
		w.roundTo(a, scale, m), w.roundTo(a, scale, exactly),
		toInteger(value, width(64).least(), width(64).most(), exactly), toInteger(value, new(big.Int), big.NewInt(255), m), wide,
		narrowed, toFloat(value, 64, exactly), float, toFloat(value, 32, m), hot,
		pair{nearestEven.round(shift(value, 3)), 3}.value().FloatString(3), a.String())
	switch s.IntN(4) {
	case 0:
		s.addConstant(fmt.Sprintf("decimal(%s, %s)", written, m), narrowed)
	case 1:
		s.addConstant(fmt.Sprintf("float64(%s, %s).ToBits()", written, m), float)
	case 2:
		s.addConstant(fmt.Sprintf("int256(%s, %s)", written, m), wide)
	default:
		s.addConstant(fmt.Sprintf("%s<hot>(%[1]s<warm>(%s), %s)", w.name(), written, m), hot)
	}
}

func (s *script) convertFloat(w width) {
	spread := [...]int{10, 70, 1020}[s.IntN(3)]
	float := math.Ldexp(float64(s.Int64()>>(10+s.IntN(53))|1)*float64(1-2*s.IntN(2)), s.IntN(2*spread)-spread-53)
	value, m, n := new(big.Rat).SetFloat64(float), mode(s.IntN(int(exactly))), int64(s.Uint64())>>s.IntN(64)
	s.add(fmt.Sprintf("ConvertFloat(%s(0), %d, %d, %s)", w.name(), math.Float64bits(float), n, m),
		w.toDecimal(value, 0, exactly), w.toDecimal(value, 0, m), toFloat(toHot(value), 64, m),
		toInteger(new(big.Rat).Mul(big.NewRat(n, 1), big.NewRat(50292, 10000)), width(32).least(), width(32).most(), m),
		toInteger(shift(big.NewRat(n, 1).Mul(big.NewRat(n, 1), big.NewRat(36, 1)), 11), width(64).least(), width(64).most(), exactly))
}

func (s *script) source(t *testing.T) string {
	checks, err := os.ReadFile("testdata/checks.sec")
	if err != nil {
		t.Fatal(err)
	}
	shared, repeated, _ := strings.Cut(string(checks), "in place of Number.")
	var text, main strings.Builder
	text.WriteString(shared + strings.ReplaceAll(repeated, "Number", "decimal") + strings.ReplaceAll(repeated, "Number", "decimal128"))
	const perFunction = 50
	for i := 0; i < len(s.statements); i += perFunction {
		fmt.Fprintf(&text, "fn Part%d() void {\n%s\n}\n", i, strings.Join(s.statements[i:min(i+perFunction, len(s.statements))], "\n"))
		fmt.Fprintf(&main, "Part%d()\n", i)
	}
	return text.String() + "fn main() void {\n" + main.String() + "}\n"
}

func run(t *testing.T, source string) []string {
	path := filepath.Join(t.TempDir(), "main.sec")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := build.Compile(build.Options{Path: path, Platform: platform.Request{Target: *target}})
	if err != nil {
		t.Fatal(err)
	}
	command, remove := result.Command(t.Context())
	if command == nil {
		var text strings.Builder
		_ = result.Diagnostics.WriteText(&text, build.Style{}) // a strings.Builder never fails
		t.Fatal(text.String())
	}
	defer remove()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("%v: %s", err, output[max(0, len(output)-300):])
	}
	return strings.Split(string(output), "\n")
}

func TestAgainstExactFractions(t *testing.T) {
	s := &script{Rand: rand.New(rand.NewPCG(*seed, 0))}
	for range *rounds {
		for _, w := range []width{64, 128} {
			s.operate(w)
			s.convert(w)
			s.convertFloat(w)
		}
	}
	lines, faults := run(t, s.source(t)), 0
	if len(lines) <= len(s.lines) {
		t.Fatalf("the program stops in %s", s.statements[len(lines)-1])
	}
	for i, want := range s.lines {
		if got := strings.TrimSpace(lines[i]); got != want {
			t.Errorf("%s\n got %s\nwant %s", s.statements[i], got, want)
			if faults++; faults == 10 {
				t.FailNow()
			}
		}
	}
}
