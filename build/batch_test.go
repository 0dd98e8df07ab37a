package build_test

import (
	"slices"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/project"
)

// Progress names each variant once and in order, however many are built at once, and goes on after a failure.
func TestProgressOfSeveralVariants(t *testing.T) {
	root := t.TempDir()
	variants := []string{"linux-arm64", "windows-amd64", "linux-riscv32"}
	for _, variant := range variants {
		result := project.Init(project.InitOptions{Folder: root, Name: "app", Platform: variant})
		if result.Diagnostics.Failed() {
			t.Fatal(result.Diagnostics)
		}
	}
	var seen []build.Progress
	batch, err := build.Build(build.Options{Path: root, Workers: 3, Progress: func(p build.Progress) { seen = append(seen, p) }})
	if err != nil || len(batch.Results) != len(variants) {
		t.Fatal(err, batch.Diagnostics)
	}
	var want []build.Progress
	for i, variant := range variants {
		want = append(want, build.Progress{Done: i, Total: len(variants), Target: "app", Variant: variant})
		if isSaved := batch.Results[i].File != ""; isSaved == (variant == "windows-amd64") {
			t.Errorf("%s was saved as %q", variant, batch.Results[i].File)
		}
	}
	if !slices.Equal(seen, want) {
		t.Errorf("the progress was %v, want %v", seen, want)
	}
}
