package parse

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
)

// FuzzFile requires a tree or an error, and diagnostics that lie within the file and can be printed.
func FuzzFile(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/conformance/*/*.sec")
	for _, path := range paths {
		if text, err := os.ReadFile(path); err == nil && len(text) < 2000 {
			f.Add(string(text))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		var files source.FileSet
		var diagnostics diag.List
		file := files.Add("a.sec", text)
		if tree := File(file, &diagnostics); tree != nil {
			Bodies(tree, &diagnostics)
		} else if diagnostics.ErrorCount() == 0 {
			t.Error("no tree and no error")
		}
		for _, found := range diagnostics.Items() {
			if at := found.Span; at.Start < file.Pos(0) || at.End < at.Start || at.End > file.Pos(len(text)) {
				t.Errorf("%q is at %v, outside the file", found.Message, at)
			}
		}
		report := diag.NewReport(diagnostics.Items(), &files, func(file *source.File) string { return file.Name })
		if err := report.WriteText(io.Discard, diag.Style{}); err != nil {
			t.Error(err)
		}
	})
}
