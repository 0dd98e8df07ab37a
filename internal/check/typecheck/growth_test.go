package typecheck_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

// numbered repeats a line, in which %[1]d is its number and %[2]d the next.
func numbered(count int, line string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, line+"\n", i, i+1)
	}
	return text.String()
}

// None of these would end if each level doubled the work.
func TestNestingStaysCheap(t *testing.T) {
	const depth = 50
	nested := func(opening, inner, closing string) string {
		return strings.Repeat(opening, depth) + inner + strings.Repeat(closing, depth)
	}
	const generics = "type Two[A, B] struct {}\nfn Double[T](x: T) Two[T, T] { return Two[T, T] {} }\nfn Take[T](x: T) void {}\n"
	for name, c := range map[string]struct{ declarations, body string }{
		"array literals": {generics, "Take(" + nested("[", "1", "]") + ")"},
		"options":        {generics, "Take(" + nested("Some(", "1", ")") + ")"},
		"inferred types": {generics, "let a0 := 1\n" + numbered(depth, "let a%[2]d := Double(a%[1]d)")},
		"spawn blocks":   {"", nested("let t := try spawn {\n", "", "\n} { Err(_) => return }\ndetach t")},
		"C structs": {
			"extern \"C\" type S0 struct {}\n" + numbered(depth, "extern \"C\" type S%[2]d struct { a: S%[1]d, b: S%[1]d }") +
				fmt.Sprintf("extern \"C\" fn f(s: S%d) void", depth), "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "a.sec")
			if err := os.WriteFile(path, []byte("module main\n"+c.declarations+"\nfn main() void {\n"+c.body+"\n}\n"), 0o600); err != nil {
				t.Fatal(err)
			}
			result, err := build.Check(build.Options{Path: path, Cache: t.TempDir(), Platform: platform.Request{Target: "linux-amd64"}})
			if err != nil || len(result.Diagnostics) > 0 {
				t.Errorf("got %v and %v", err, result.Diagnostics)
			}
		})
	}
}
