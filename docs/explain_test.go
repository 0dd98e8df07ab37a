package docs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
)

// The first example of an explanation has the error that it explains and no other, and the second has none.
func TestExplanations(t *testing.T) {
	for _, d := range diag.Definitions() {
		_, examples, isExplained := strings.Cut(d.Explanation(), "\nRejected:\n")
		if !isExplained {
			continue
		}
		rejected, accepted, _ := strings.Cut(examples, "\nAccepted:\n")
		t.Run(string(d.ID), func(t *testing.T) {
			t.Parallel()
			if report := diagnosticsOf(t, rejected); strings.Count(report, "error[") != 1 || !strings.Contains(report, "error["+string(d.ID)) {
				t.Errorf("the rejected example gives:\n%s", report)
			}
			if report := diagnosticsOf(t, accepted); report != "" || accepted == "" {
				t.Errorf("the accepted example is missing, or gives:\n%s", report)
			}
		})
	}
}

func diagnosticsOf(t *testing.T, declarations string) string {
	options := build.Options{Path: filepath.Join(t.TempDir(), "example.sec"), Workers: 1}
	if err := os.WriteFile(options.Path, []byte("module example\n"+declarations), 0o666); err != nil {
		t.Fatal(err)
	}
	result, err := build.Check(options)
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	if err := result.Diagnostics.WriteText(&report, build.Style{}); err != nil {
		t.Fatal(err)
	}
	return report.String()
}
