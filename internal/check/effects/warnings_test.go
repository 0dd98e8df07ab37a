package effects_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
)

func TestWarnings(t *testing.T) {
	const path = "testdata/warnings.sec"
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var got, want []int
	for i, line := range strings.Split(string(text), "\n") {
		if strings.HasSuffix(line, "// WARNING") {
			want = append(want, i+1)
		}
	}
	result, err := build.Check(build.Options{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range result.Diagnostics {
		if entry.Severity != diag.Warning || entry.Primary == nil {
			t.Fatalf("unexpected %+v", entry)
		}
		got = append(got, entry.Primary.Start.Line)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("warnings on lines %v, want %v", got, want)
	}
}
