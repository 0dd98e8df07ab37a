package build_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/inspect"
	"github.com/secc-lang/secc/platform"
)

var editedPrograms = flag.Int("edited", 6, "how many programs get random edits in a workspace")

// editor has one file open, and holds a workspace that has seen all edits to a new one and to `secc check`.
type editor struct {
	t         *testing.T
	path      string
	workspace inspect.Workspace
}

func newEditor(t *testing.T) *editor {
	return &editor{t, filepath.Join(t.TempDir(), "main.sec"), build.NewWorkspace(platform.Request{})}
}

func reportText(report build.Diagnostics) string {
	var text strings.Builder
	_ = report.WriteText(&text, build.Style{})
	return text.String()
}

func (e *editor) check(text string) inspect.Findings {
	e.t.Helper()
	if err := os.WriteFile(e.path, []byte(text), 0o666); err != nil {
		e.t.Fatal(err)
	}
	got := e.workspace.Check(inspect.State{}, []string{e.path})[0]
	cold, err := build.Check(build.Options{Path: e.path})
	if err != nil || got.Faults != nil {
		e.t.Fatalf("%v, %v in:\n%s", err, got.Faults, text)
	}
	want := cold.Diagnostics
	if !slices.ContainsFunc(cold.Timings, func(stage build.Timing) bool { return stage.Stage == "check" }) { // an editor goes further
		want = build.NewWorkspace(platform.Request{}).Check(inspect.State{}, []string{e.path})[0].Report
	}
	if reportText(got.Report) != reportText(want) {
		e.t.Fatalf("after the edit:\n%s\nfrom scratch:\n%s\nin:\n%s", reportText(got.Report), reportText(want), text)
	}
	return got
}

func TestAnEditRechecksWhatItAffects(t *testing.T) {
	t.Parallel()
	const program = `module main
type Counter struct { n: int }
impl Counter {
    fn Peek() int { return self.Inner() }
    fn Inner() int { return self.n }
}
fn Pick(a: ref int, b: ref int) ref int { return a }
fn Size() int { return 2 }
let Length := Size()
fn Leaf(n: int) int { return n }
fn UsesLeaf() int { return Leaf(1) }
@noPanic
fn Promises(n: int) int { return Leaf(n) }
fn UsesCounter(c: ref Counter) int { return c.Peek() }
fn UsesPick(a: ref int) ref int {
    let local := 1
    return Pick(a, ref local)
}
fn UsesLength() int {
    let all: int[Length] := [1, 2]
    return all[0]
}
fn main() int { return 0 }
`
	e := newEditor(t)
	for _, each := range []struct {
		old, text string
		fails     bool
		reused    int
	}{
		{"{ return 0 }", "{\n    return 1\n}", false, 9},
		{"{ return 0 }", "{ return nope }", true, 9},
		{"fn main", "// A comment.\nfn Added() void {}\nfn main", false, 10},
		{"{ return n }", "{ return n + 1 }", true, 9},
		{"Leaf(n: int)", "Leaf(n: bool)", true, 8},
		{"{ return self.n }", "{\n        self.n = 1\n        return 1\n    }", true, 7},
		{"{ return a }", "{ return b }", true, 8},
		{"{ return 2 }", "{ return 3 }", true, 0},
		{"n: int }", "m: int }", true, 0},
	} {
		e.check(program)
		if got := e.check(strings.Replace(program, each.old, each.text, 1)); got.Report.Failed() != each.fails || got.Reused != each.reused {
			t.Errorf("with %q, %d functions are reused, want %d:\n%s", each.text, got.Reused, each.reused, reportText(got.Report))
		}
	}
}

func TestAnAbandonedCheckLeavesNoTrace(t *testing.T) {
	t.Parallel()
	const program = "module main\nfn A() int { return 1 }\nfn B() int { return 2 }\nfn main() int { return A() }\n"
	e, edited := newEditor(t), strings.ReplaceAll(program, "int { return 1", "bool { return true")
	for polls := range 8 {
		e.check(program)
		e.workspace.Check(inspect.State{Unsaved: map[string]string{e.path: edited}, Abandoned: func() bool { polls--; return polls < 0 }}, []string{e.path})
		e.check(edited)
	}
}

func TestRandomEditsGiveWhatAColdCheckDoes(t *testing.T) {
	names, err := filepath.Glob("../testdata/conformance/*/*.sec")
	if err != nil {
		t.Fatal(err)
	}
	word := regexp.MustCompile(`\w+`)
	for seed := range *editedPrograms {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random, original := rand.New(rand.NewPCG(uint64(seed), 11)), ""
			for strings.Count(original, "\nfn ") < 4 || len(original) > 8000 {
				data, _ := os.ReadFile(names[random.IntN(len(names))])
				original = string(data)
			}
			e, text := newEditor(t), original
			for range 10 {
				e.check(text)
				if random.IntN(2) == 0 {
					text = original
				}
				lines, words := strings.SplitAfter(text, "\n"), word.FindAllStringIndex(text, -1)
				line, at, other := random.IntN(len(lines)), words[random.IntN(len(words))], words[random.IntN(len(words))]
				switch random.IntN(4) {
				case 0:
					text = strings.Join(slices.Delete(lines, line, line+1), "")
				case 1:
					text = strings.Join(slices.Insert(lines, line, lines[max(0, line-random.IntN(4))]), "")
				case 2:
					text = text[:at[0]] + text[other[0]:other[1]] + text[at[1]:]
				default:
					text = text[:at[0]] + []string{" ", "1 + ", "<-", "ref ", "mut "}[random.IntN(5)] + text[at[0]:]
				}
			}
		})
	}
}
