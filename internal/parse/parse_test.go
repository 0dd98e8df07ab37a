package parse

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// parsed is a file with all its bodies parsed.
type parsed struct {
	*ast.File
	source *source.File
	errors []*diag.Diagnostic
}

func parseText(name, text string) parsed {
	var files source.FileSet
	var diagnostics diag.List
	file := files.Add(name, text)
	tree := File(file, &diagnostics)
	if tree != nil {
		Bodies(tree, &diagnostics)
	}
	return parsed{tree, file, diagnostics.Items()}
}

func (p parsed) problems() (out string) {
	for _, d := range p.errors {
		at := p.source.Position(d.Span.Start)
		out += fmt.Sprintf("%d:%d %s %s %s\n", at.Line, at.Column, d.ID, d.Message, d.Help)
	}
	return out
}

func readFile(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// show prints a tree without its positions and zero fields.
func show(node any) string {
	switch node := node.(type) {
	case ast.Name:
		return node.Text
	case ast.Operator, *big.Int:
		return fmt.Sprint(node)
	case ast.Body:
		return show(node.Parse(nil))
	case string:
		return fmt.Sprintf("%q", node)
	}
	var parts []string
	switch value := reflect.ValueOf(node); value.Kind() {
	case reflect.Pointer:
		return show(value.Elem().Interface())
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, show(value.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, member := range value.Fields() {
			switch {
			case member.IsZero() || field.Type == reflect.TypeFor[source.Span]() || field.Name == "Source" && member.Kind() == reflect.Pointer:
			case member.Kind() == reflect.Bool:
				parts = append(parts, field.Name)
			default:
				parts = append(parts, show(member.Interface()))
			}
		}
		switch name := value.Type().Name(); {
		case name == "Number" && len(parts) == 1, name == "ExprStmt", name == "String" && len(parts) == 1:
			return parts[0]
		case name != "Binary" && name != "Unary":
			parts = append([]string{name}, parts...)
		}
		return "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(node)
}

func TestStatementShapes(t *testing.T) {
	for text, want := range map[string]string{
		"a || b && c | d ^ e & f == g < h << i + j * -k": "(|| a (&& b (| c (^ d (& e (== f (< g (<< h (+ i (* j (- k)))))))))))",
		"a - b - c":                       "(- (- a b) c)",
		"a\n* b\n- 1":                     "(- (* a b) 1)",
		"a\n**p.q[0] = 1":                 "a (Assign (* (* (Brackets (Member p q) [0]))) 1)",
		"a\n(b)\n[c]":                     "a (Paren b) (Array [c])",
		"a /*\n*/ (b)":                    "a (Paren b)",
		"a\n<-b":                          "a (<- b)",
		"a<-1":                            "(Assign a 1 Move)",
		"a--":                             "(Assign a 1 -)",
		"return\na + 1":                   "(Return (+ a 1))",
		"return\na.b += 1":                "(Return) (Assign (Member a b) 1 +)",
		"return\nint: a":                  "(Return) (Let [(Binding a int)])",
		"return\ntry f()":                 "(Return) (Try (Call f))",
		"a in 1..\nb":                     "(in a (Range 1)) b",
		"f(1..<\nb)":                      "(Call f [(Range 1 b Exclusive)])",
		"a not in ..b + 1":                "(not in a (Range (+ b 1)))",
		"a is B\n-1":                      "(Is a (Pattern [B])) (- 1)",
		"a x b\nx(2)\nx c":                "(x a b) (x (Call x [2]) c)",
		"1 + try f() + 2":                 "(+ 1 (Try (+ (Call f) 2)))",
		"@type.IsBool(T)":                 "(CompilerCall [type IsBool] [T])",
		"await t + 1":                     "(+ (await t) 1)",
		"try a = b":                       "(TryAssign (Assign a b))",
		"try a { None => 1 } + 2":         "(+ (Try a [(Arm (Pattern [None]) 1)]) 2)",
		"try A { None }":                  "(Try (Init A [(Item None)]))",
		"if try a { Err(e) }":             "(If (Try a) (Block [(Call Err [e])]))",
		"match try a { None => 1 }\n-1":   "(Match (Try a) [(Arm (Pattern [None]) 1)]) (- 1)",
		"match a { A => return\nB => 1 }": "(Match a [(Arm (Pattern [A]) (Return)) (Arm (Pattern [B]) 1)])",
		"if a { } else if b { } else { }": "(If a (Block) (If b (Block) (Block)))",
		"for i in 0..step { }":            "(For [(Binder i)] (Range 0 step) (Block))",
		"5<s> == 5<s && a < b >> 1":       "(&& (== (Unit 5 [(UnitFactor [s] 1)]) (< 5 s)) (< a (>> b 1)))",
		"1<1/(a*b^2)^3>":                  "(Unit 1 [(UnitFactor [a] -3) (UnitFactor [b] -6)])",
		"a\n<m>.b":                        "a (Member (Unit [(UnitFactor [m] 1)]) b)",
		"f(a < b, c > d)":                 "(Call f [(< a b) (> c d)])",
		"join(a)\njoin a\nunreachable.b":  "(Call join [a]) (Join a) (Member unreachable b)",
		"spawn task.Run()":                "(Spawn (Call (Member task Run)))",
		"spawn thread { } f()":            "(Spawn thread (Init) (Call f))",
		"spawn thread { }\nf()":           "(Spawn thread (Block)) (Call f)",
		"ref byte[]: a":                   "(Let [(Binding a (ref (Brackets byte)))])",
		"f(0x1e+2, 0010, 0b1_1, 1..5)":    "(Call f [(+ 30 2) 10 3 (Range 1 5)])",
		"f(1_0.25e+1, .5m, 2E3)":          "(Call f [(Number 1025 -1 Real) (Number 5 -1 Real 109) (Number 2 3 Real)])",
		"f(0x1_0000_0000_0000_0000)":      "(Call f [18446744073709551616])",
		`f("\xE9\u{1F600}\0", '\'')`:      `(Call f ["é😀\x00" (Character 39)])`,
		"f(`a\r\n\\b\r`)":                 `(Call f ["a\n\\b\n"])`,
		`$"a{{{b}}}{"}"}\u{41}"`:          `(Interpolation ["a{" b "}" (Paren "}") "A"])`,
	} {
		file := parseText("a.sec", "module m\nfn F() void {\n"+text+"\n}")
		if len(file.errors) > 0 {
			t.Errorf("%q: %s", text, file.problems())
		} else if got := show(file.Declarations[0].(*ast.Func).Body); got != "(Block ["+want+"])" {
			t.Errorf("%q:\n got %s\nwant (Block [%s])", text, got, want)
		}
	}
}

func TestWholeGrammar(t *testing.T) {
	text := readFile(t, "grammar_test.sec")
	for _, variant := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
		file := parseText("grammar_test.sec", variant)
		if len(file.errors) > 0 {
			t.Fatal(file.problems())
		}
		got := show(file.Target) + "\n" + show(file.Imports) + "\n"
		for _, declaration := range file.Declarations {
			got += show(declaration) + "\n"
		}
		if os.Getenv("UPDATE") != "" {
			if err := os.WriteFile("testdata/grammar.txt", []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got != readFile(t, "grammar.txt") {
			t.Errorf("the tree is not that of grammar.txt, which UPDATE=1 rewrites:\n%s", got)
		}
		checkSpans(t, reflect.ValueOf(file.Declarations), source.Span{Start: file.source.Pos(0), End: file.source.Pos(len(variant))})
	}
}

// checkSpans makes sure that every node lies inside its parent.
func checkSpans(t *testing.T, value reflect.Value, parent source.Span) {
	if value.IsZero() || !value.CanInterface() {
		return
	}
	if body, ok := value.Interface().(ast.Body); ok {
		value = reflect.ValueOf(body.Parse(nil))
	}
	if node, ok := value.Interface().(ast.Node); ok {
		span := node.Extent()
		if span.Start < parent.Start || span.End > parent.End || span.Start >= span.End {
			t.Errorf("%s lies at %v, in a parent at %v", show(node), span, parent)
		}
		parent = span
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		checkSpans(t, value.Elem(), parent)
	case reflect.Slice:
		for i := range value.Len() {
			checkSpans(t, value.Index(i), parent)
		}
	case reflect.Struct:
		for _, member := range value.Fields() {
			checkSpans(t, member, parent)
		}
	}
}

func TestRejectedForms(t *testing.T) {
	for line := range strings.Lines(readFile(t, "rejected.txt")) {
		columns := strings.SplitN(strings.TrimSuffix(line, "\n"), " | ", 3)
		if line[0] == '#' || line[0] == '\n' {
			continue
		}
		text := strings.ReplaceAll(columns[2], "⏎", "\n")
		if statements, ok := strings.CutPrefix(text, "in:"); ok {
			text = "fn F() void {\n" + statements + "\n}\n"
		}
		text, alone := strings.CutPrefix(text, "file:")
		if !alone {
			text = "module m\n" + text
		}
		before, after, _ := strings.Cut(text, "‸")
		file := parseText("a.sec", before+after)
		if len(file.errors) != 1 || file.errors[0].ID != diag.ID(columns[0]) ||
			file.errors[0].Span.Start != file.source.Pos(len(before)) || !strings.Contains(file.problems(), columns[1]) {
			t.Errorf("%s%s", line, file.problems())
		}
	}
}

func TestEncodings(t *testing.T) {
	for text, want := range map[string]string{
		"\xFF\xFEm\x00o\x00":             "1:1 L5001 this file is UTF-16",
		"\x00m\x00o\x00d":                "1:1 L5001 this file is UTF-16",
		"\x7FELF\x02\x01\x01\x00\x00":    "1:1 L5001 this is a binary",
		"\x00\x00\x00\x00":               "1:1 L5001 this is a binary",
		"module m\n// \uFFFD caf\xE9 \n": "2:9 L5002",
		"\uFEFFmodule m\n\uFEFF":         "2:1 L5003",
		"\uFEFF":                         "1:1 P5001",
		"module m\n\x00":                 "2:1 L5004",
	} {
		if file := parseText("a.sec", text); len(file.errors) != 1 || !strings.HasPrefix(file.problems(), want) {
			t.Errorf("%q gives %s; want %s", text, file.problems(), want)
		}
	}
}

func TestRecovery(t *testing.T) {
	file := parseText("a.sec", `module m
fn A(a int) void {
    let x := 1
}
fn B() void { let := 1 }
type C struct { X int }
impl D {
    fn E( void { }
    fn F() void { 1 + }
}
let G := 1
`)
	var lines []int
	for _, problem := range file.errors {
		lines = append(lines, file.source.Position(problem.Span.Start).Line)
	}
	if got := fmt.Sprint(lines, show(file.Broken), len(file.Declarations), file.Incomplete); got != "[2 6 8 5 9][A C E]3 true" {
		t.Errorf("got %s from\n%s", got, file.problems())
	}
}

func TestBodiesWaitAndReportOnce(t *testing.T) {
	var files source.FileSet
	var diagnostics diag.List
	file := File(files.Add("a.sec", "module m\nfn F() void { + '}' /* } */ $\"{\"}\"}\" + }\nfn G() void { }"), &diagnostics)
	if diagnostics.ErrorCount() != 0 || len(file.Declarations) != 2 {
		t.Fatalf("skimming gave %d errors and %d declarations", diagnostics.ErrorCount(), len(file.Declarations))
	}
	body := file.Declarations[0].(*ast.Func).Body
	if first, second := body.Parse(&diagnostics), body.Parse(&diagnostics); first != nil || second != nil || diagnostics.ErrorCount() != 1 {
		t.Errorf("parsing twice gave %d errors", diagnostics.ErrorCount())
	}
}

func TestLimits(t *testing.T) {
	repeat := strings.Repeat
	for name, form := range map[string]func(n int) string{
		"parentheses": func(n int) string { return repeat("(", n) + "a" + repeat(")", n) },
		"prefixes":    func(n int) string { return repeat("!", n) + "a" },
		"try":         func(n int) string { return repeat("try ", n) + "a" },
		"blocks":      func(n int) string { return repeat("if a {", n) + repeat("}", n) },
		"select":      func(n int) string { return repeat("select { a => {", n) + repeat("}}", n) },
		"subjects":    func(n int) string { return repeat("match ", n) + "a" + repeat(" { _ => 1 }", n) },
		"holes":       func(n int) string { return repeat(`$"{`, n) + "a" + repeat(`}"`, n) },
		"types":       func(n int) string { return "let a: " + repeat("ref ", n) + "b" },
		"arrays":      func(n int) string { return "let a: b" + repeat("[1]", n) },
		"functions":   func(n int) string { return "let a: " + repeat("fn(", n) + repeat(") b", n) },
		"units":       func(n int) string { return "1<" + repeat("(", n) + "m" + repeat(")", n) + ">" },
		"sums":        func(n int) string { return "a" + repeat(repeat("+a", 100), n) },
		"members":     func(n int) string { return "a" + repeat(repeat(".a", 100), n) },
		"else":        func(n int) string { return "if a {}" + repeat(repeat("else if a {}", 100), n) },
		"stacked":     func(n int) string { return repeat("(", n/4) + "a" + repeat(repeat("+a", 400)+")", n/4) },
	} {
		if file := parseText("a.sec", "module m fn F() void {"+form(990)+"}"); len(file.errors) > 0 {
			t.Errorf("%s within the limit: %s", name, file.problems())
		}
		file := parseText("a.sec", "module m fn F() void {"+form(1010)+"}")
		if len(file.errors) != 1 || file.errors[0].ID != diag.NestedTooDeeply {
			t.Errorf("%s beyond the limit: %s", name, file.problems())
		}
	}
}

// TestMutations makes sure that damaged source never panics or hangs, and never fails silently.
func TestMutations(t *testing.T) {
	original := readFile(t, "grammar_test.sec")
	pieces := append(strings.Fields(original), strings.Split("{ } ( ) [ ] \" ' ` $\" \\ /* < > . , : ; @ \n é \x00", " ")...)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 1500 {
		text := original
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text) + 1)
			switch rest := text[at:]; random.IntN(8) {
			case 0:
				text = text[:at]
			case 1, 2, 3:
				text = text[:at] + rest[random.IntN(min(len(rest), 12)+1):]
			default:
				text = text[:at] + pieces[random.IntN(len(pieces))] + rest
			}
		}
		file := parseText("grammar_test.sec", text)
		if (file.File == nil || file.Incomplete) && len(file.errors) == 0 {
			t.Fatalf("round %d fails silently:\n%s", round, text)
		}
		for _, problem := range file.errors {
			offset := file.source.Offset(problem.Span.Start)
			if offset < 0 || offset > len(text) || strings.Contains(problem.Message, "something else") {
				t.Fatalf("round %d: %s\n%s", round, file.problems(), text)
			}
		}
	}
}

const typicalSource = `
type Entry struct {
    Key: string,
    Count: int,
}

// Find returns the index of key.
fn Find(entries: ref Entry[], key: string) Option[int] {
    let mut low := 0, high := entries.Len
    while low < high {
        let middle := low + (high - low) / 2
        if entries[middle].Key < key {
            low = middle + 1
        } else {
            high = middle
        }
    }
    for i in low..<entries.Len {
        discard fmt.Println("looking at", entries[i].Key, i * 2)
    }
    return Some(low)
}
`

func BenchmarkParse(b *testing.B) {
	text := "module m\n" + strings.Repeat(typicalSource, 500)
	for _, mode := range []string{"skim", "whole"} {
		b.Run(mode, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var files source.FileSet
				var diagnostics diag.List
				if file := File(files.Add("a.sec", text), &diagnostics); mode == "whole" {
					Bodies(file, &diagnostics)
				}
			}
			b.ReportMetric(float64(b.N*strings.Count(text, "\n"))/b.Elapsed().Seconds(), "lines/s")
		})
	}
}
