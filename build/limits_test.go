package build_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// numbered repeats a line, in which %[1]d is its number and %[2]d the next.
func numbered(count int, line string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, line+"\n", i, i+1)
	}
	return text.String()
}

func writeProgram(t *testing.T, name, declarations, body string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte("module main\n"+declarations+"\nfn main() void {\n"+body+"\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLimits(t *testing.T) {
	const wrappers = "type A[T] struct { a: int }\ntype B[T] struct { a: int }\n"
	for _, c := range []struct{ want, declarations, body string }{
		{"more than 100000 instances of generic", wrappers + "fn F[T](x: T) void { F(A[T]{a: 1})\nF(B[T]{a: 1}) }", "F(1)"},
		{"a chain of more than 20000 declarations", numbered(20_001, "let A%d := A%d") + "let A20001 := 1", ""},
		{"more than 256 MiB of constant text", "let A0 := \"abc\"\n" + numbered(40, "let A%[2]d := A%[1]d + A%[1]d"), ""},
		{"ranges and spreads stand for more than", "", "let x := [0..<1000000, 0..<100000, 0..<1000000]"},
		{"more than 250000 fields", "type One int default 1\ntype T0 struct { a: One }\n" + numbered(26, "type T%[2]d struct { a: T%[1]d, b: T%[1]d }"), "let mut x: T26"},
		{"more than 100000 characters", "", "let x := 0." + strings.Repeat("1", 100_000)},
		{"a.sec:3:4: error[B5800]: `main.main` needs 1 GiB", "fn F(a: ref mut byte[1500000000]) void { a[1] = 1 }", "let mut x: byte[1500000000]\nF(ref mut x)"},
		{"initialised data is limited", "let A: byte[300000000] := fill(0)\nfn F(i: int) byte { return A[i] }", "discard F(1)"},
		{"statics take more memory than", numbered(3, "static let mut A%[1]dx%[2]d: byte[2000000000]"), "A0x1[1] = A1x2[1] + A2x3[1]\nA1x2[1] = A0x1[2]\nA2x3[1] = A0x1[3]"},
		{"... and 150 more errors\n", "", numbered(250, "discard missing%dx%d")},
	} {
		t.Run(c.want, func(t *testing.T) {
			result, err := build.Compile(build.Options{Path: writeProgram(t, "a.sec", c.declarations, c.body), Platform: platform.Request{Target: "linux-amd64"}})
			if got := describe(result.Diagnostics); err != nil || !strings.Contains(got, c.want) || strings.Count(got, "error[") > 100 {
				t.Errorf("got %v and:\n%.1000s", err, got)
			}
		})
	}
}

func TestIRThatTheTargetCannotExpress(t *testing.T) {
	for text, want := range map[string]string{
		"func f(a i128) c exported { return }": "C convention",
		"func secc.div_u64(i64) i64":           "wrong signature",
	} {
		module, err := ssa.Parse("a.ssa", "word 4\n"+text)
		if err != nil {
			t.Fatal(err)
		}
		result, err := build.CompileModule(module, build.Options{Emit: build.Object, Platform: platform.Request{Target: "linux-arm32"}})
		if got := describe(result.Diagnostics); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %v and %q", text, err, got)
		}
	}
}

func TestLargeFileIsNotRead(t *testing.T) {
	path := writeProgram(t, "a.sec", "", "")
	if err := os.Truncate(path, 64<<20+1); err != nil {
		t.Fatal(err)
	}
	if result, err := build.Check(build.Options{Path: path}); err != nil || !strings.Contains(describe(result.Diagnostics), "limited to 64 MiB") {
		t.Errorf("got %v and:\n%.1000s", err, describe(result.Diagnostics))
	}
}

func TestFileNameStaysText(t *testing.T) {
	if filepath.Separator != '/' {
		return // such a name cannot exist
	}
	path := writeProgram(t, "a\"\\??\nINJECTED.sec", "static let mut A := 1", "A += A")
	for _, options := range []build.Options{{Emit: build.Assembly}, {Emit: build.IR}, {Emit: build.CSource, Platform: platform.Request{Backend: "c"}}} {
		options.Path, options.Platform.Target = path, "linux-amd64"
		if text := string(mustCompile(t, options).Output); !strings.Contains(text, "INJECTED") || strings.Contains(text, "\nINJECTED") {
			t.Errorf("in output of kind %d, the name is missing or starts a line", options.Emit)
		}
	}
}
