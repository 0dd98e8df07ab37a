package diag

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/source"
)

func TestRegistryIsWellFormed(t *testing.T) {
	idForm, nameForm := regexp.MustCompile(`^[LPSABF]\d{4}$`), regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`)
	seen := map[string]bool{}
	for _, d := range Definitions() {
		if !idForm.MatchString(string(d.ID)) || !nameForm.MatchString(d.Name) || d.Summary == "" {
			t.Errorf("malformed definition %v", d)
		}
		if seen[string(d.ID)] || seen[d.Name] {
			t.Errorf("%s %s repeats an id or a name", d.ID, d.Name)
		}
		seen[string(d.ID)], seen[d.Name] = true, true
	}
}

func TestEveryIDIsRegistered(t *testing.T) {
	names, _ := filepath.Glob("codes_*.go")
	count := 0
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if constant, ok := node.(*ast.ValueSpec); ok && constant.Type != nil {
				count++
				if _, found := Lookup(ID(strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`))); !found {
					t.Errorf("%s of %s is not in the registry", constant.Names[0], name)
				}
			}
			return true
		})
	}
	if count != len(Definitions()) {
		t.Errorf("%d constants, but %d definitions", count, len(Definitions()))
	}
}

// reportOn reports what add records about a file of the given text.
func reportOn(text string, add func(list *List, spanOf func(string) source.Span)) Report {
	var files source.FileSet
	var list List
	file := files.Add("a.sec", text)
	add(&list, func(part string) source.Span {
		start := strings.Index(text, part)
		return source.Span{Start: file.Pos(start), End: file.Pos(start + len(part))}
	})
	return NewReport(list.Items(), &files, func(file *source.File) string { return "dir/" + file.Name })
}

func textOf(t *testing.T, report Report, style Style) string {
	var out strings.Builder
	if err := report.WriteText(&out, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestText(t *testing.T) {
	report := reportOn("first\r\n\t合計 := bad\x1b\n", func(list *List, spanOf func(string) source.Span) {
		for range 2 {
			list.Errorf(SyntaxError, spanOf("bad"), "wrong").NoteAt(spanOf("first"), "here").Note("plain").Helpf("fix it")
		}
		list.Warningf(ModuleHidden, spanOf("rst\r\n\t"), "two\nlines")
		list.Errorf(UnreadableSource, source.Span{}, "no place")
	})
	want := "error[B5100]: no place\n" +
		"dir/a.sec:1:3: warning[B5108]: two\uFFFDlines\n    1 | first\n      |   ^^^\n" +
		"dir/a.sec:2:8: error[P2001]: wrong\n    2 | \t合計 := bad\uFFFD\n      | \t        ^^^\n" +
		"dir/a.sec:1:1: note: here\n    note: plain\n    help: fix it\n"
	if got := textOf(t, report, Style{}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := textOf(t, report[:1], Style{Color: true, Names: true}); !strings.HasPrefix(got, "\x1b[1;31merror[B5100 build.unreadable-source]:") {
		t.Errorf("with colour and names: %q", got)
	}
}

func TestLongLinesAreCut(t *testing.T) {
	padding := strings.Repeat("a", 5000)
	lines := strings.Split(textOf(t, reportOn(padding+"X"+padding, func(list *List, spanOf func(string) source.Span) {
		list.Errorf(SyntaxError, spanOf("X"), "wrong")
	}), Style{}), "\n")
	if len(lines[1]) > 200 || strings.Index(lines[1], "X") != strings.Index(lines[2], "^") {
		t.Errorf("got\n%s\n%s", lines[1], lines[2])
	}
}

func TestJSON(t *testing.T) {
	report := reportOn("a < b", func(list *List, spanOf func(string) source.Span) {
		list.Errorf(SyntaxError, spanOf("<"), "`<`")
	})
	for want, report := range map[string]Report{
		``: nil,
		`{"id":"P2001","name":"parser.syntax-error","severity":"error","message":"` + "`<`" + `","arguments":{},` +
			`"primary":{"file":"dir/a.sec","start":{"line":1,"column":3},"end":{"line":1,"column":4}},` +
			`"related":[],"notes":[],"help":[],"fixes":[]}`: report,
	} {
		var out strings.Builder
		want = `{"format":"sec.diagnostics","version":1,"diagnostics":[` + want + "]}\n"
		if err := report.WriteJSON(&out); err != nil || out.String() != want {
			t.Errorf("got %s, %v; want %s", &out, err, want)
		}
	}
}
