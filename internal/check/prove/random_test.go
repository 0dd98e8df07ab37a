package prove_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
)

// A machine runs generated code, which has the int8 variables a, b and c, and the bool p.
type machine struct {
	variables [3]int
	p         bool
	// ended is set by a return or a panic, and failed says that it was the assert's.
	ended, failed bool
}

// code is source text, and what running it does.
type code[T any] struct {
	text string
	run  func(*machine) T
}

type generator struct{ *rand.Rand }

func (g generator) variable() (int, string) {
	i := g.IntN(3)
	return i, "abc"[i : i+1]
}

func (g generator) read() code[int] {
	i, name := g.variable()
	return code[int]{name, func(m *machine) int { return m.variables[i] }}
}

func (g generator) atom() code[int] {
	if g.IntN(2) == 0 {
		return g.read()
	}
	n := g.IntN(9) - 3
	return code[int]{fmt.Sprint(n), func(*machine) int { return n }}
}

// number is an atom, or arithmetic that gives 0 if it fails.
func (g generator) number() code[int] {
	if g.IntN(2) == 0 {
		return g.atom()
	}
	left, right, operator := g.read(), g.atom(), "+-*/%&|^"[g.IntN(8)]
	if right.text == "0" {
		return left
	}
	text := fmt.Sprintf("%s %c %s", left.text, operator, right.text)
	if strings.IndexByte("&|^", operator) < 0 {
		text = "try " + text + " { Err(_) => 0 }"
	}
	return code[int]{text, func(m *machine) int { return apply(operator, left.run(m), right.run(m)) }}
}

func apply(operator byte, x, y int) (result int) {
	switch {
	case operator == '+':
		result = x + y
	case operator == '-':
		result = x - y
	case operator == '*':
		result = x * y
	case operator == '&':
		result = x & y
	case operator == '|':
		result = x | y
	case operator == '^':
		result = x ^ y
	case y == 0:
	case operator == '/':
		result = x / y
	default:
		result = x % y
	}
	if result != int(int8(result)) {
		return 0
	}
	return result
}

func (g generator) condition(depth int) code[bool] {
	choice := g.IntN(8)
	if choice == 0 {
		return code[bool]{"p", func(m *machine) bool { return m.p }}
	}
	if depth == 0 || choice > 3 {
		left, right, which := g.read(), g.atom(), g.IntN(6)
		text := left.text + [...]string{" < ", " <= ", " == ", " != ", " >= ", " > "}[which] + right.text
		return code[bool]{text, func(m *machine) bool {
			x, y := left.run(m), right.run(m)
			return [...]bool{x < y, x <= y, x == y, x != y, x >= y, x > y}[which]
		}}
	}
	left, right := g.condition(depth-1), g.condition(depth-1)
	switch choice {
	case 1:
		return code[bool]{"!(" + left.text + ")", func(m *machine) bool { return !left.run(m) }}
	case 2:
		return code[bool]{"(" + left.text + " && " + right.text + ")", func(m *machine) bool { return left.run(m) && right.run(m) }}
	default:
		return code[bool]{"(" + left.text + " || " + right.text + ")", func(m *machine) bool { return left.run(m) || right.run(m) }}
	}
}

type statement struct {
	text string
	run  func(*machine)
}

// block has the function's one assert if asserts is set.
func (g generator) block(depth int, asserts bool) statement {
	parts := make([]statement, 1+g.IntN(3))
	chosen, text := max(g.IntN(len(parts)), g.IntN(len(parts))), "{ "
	for i := range parts {
		parts[i] = g.statement(depth, asserts && i == chosen)
		text += parts[i].text + "\n"
	}
	return statement{text + "}", func(m *machine) {
		for _, part := range parts {
			if !m.ended {
				part.run(m)
			}
		}
	}}
}

func (g generator) statement(depth int, asserts bool) statement {
	test := g.condition(2)
	switch choice := g.IntN(8); {
	case depth > 0 && choice < 3:
		first := g.IntN(2) == 0
		then, otherwise := g.block(depth-1, asserts && first), g.block(depth-1, asserts && !first)
		return statement{"if " + test.text + " " + then.text + " else " + otherwise.text, func(m *machine) {
			if test.run(m) {
				then.run(m)
			} else {
				otherwise.run(m)
			}
		}}
	case depth > 0 && choice == 3:
		body := g.block(depth-1, asserts)
		return statement{"while " + test.text + " " + body.text, func(m *machine) {
			for passes := 0; !m.ended && test.run(m); passes++ {
				body.run(m)
				m.ended = m.ended || passes > 4
			}
		}}
	case asserts:
		return statement{"assert " + test.text, func(m *machine) { m.failed = !test.run(m); m.ended = m.failed }}
	case choice == 4:
		return statement{"if " + test.text + " { return }", func(m *machine) { m.ended = test.run(m) }}
	case choice == 5:
		return statement{"p = " + test.text, func(m *machine) { m.p = test.run(m) }}
	default:
		i, name := g.variable()
		value := g.number()
		return statement{name + " = " + value.text, func(m *machine) { m.variables[i] = value.run(m) }}
	}
}

func TestProvenAssertsNeverFail(t *testing.T) {
	const count = 2000
	g := generator{rand.New(rand.NewPCG(4, 5))}
	var text strings.Builder
	text.WriteString("module main\nfn main() int { return 0 }\n")
	functions, line := map[int]statement{}, 3
	for i := range count {
		body := g.block(2, true)
		function := fmt.Sprintf("@noPanic\nfn F%d(x: int8, y: int8, z: int8) void {\n"+
			"let mut a := x\nlet mut b := y\nlet mut c := z\nlet mut p := x < y\n%s\n", i, body.text[1:])
		functions[line+1], line = body, line+strings.Count(function, "\n")
		text.WriteString(function)
	}
	path := filepath.Join(t.TempDir(), "random.sec")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := build.Check(build.Options{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range result.Diagnostics {
		if entry.ID == diag.BrokenGuarantee {
			delete(functions, entry.Primary.Start.Line)
		} else if entry.Severity == diag.Error {
			t.Fatalf("unexpected %+v", entry)
		}
	}
	if len(functions) < count/10 {
		t.Fatalf("only %d asserts are proven", len(functions))
	}
	inputs := []int{-128, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 127}
	for _, body := range functions {
		for i, n := 0, len(inputs); i < n*n*n; i++ {
			start := [3]int{inputs[i%n], inputs[i/n%n], inputs[i/n/n]}
			m := &machine{variables: start, p: start[0] < start[1]}
			if body.run(m); m.failed {
				t.Fatalf("the assert is proven, but fails for %v:\n%s", start, body.text)
			}
		}
	}
}
