package runtime_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

func TestLibrary(t *testing.T) { runSecTests(t, platform.Request{}) }

func TestLibraryOnArm32(t *testing.T) {
	testtool.Need(t, "qemu-arm")
	runSecTests(t, platform.Request{Target: "linux-arm32", Profile: "release"})
}

// runSecTests runs the library's own tests. They lie outside this folder, so that the compiler does not embed them.
func runSecTests(t *testing.T, request platform.Request) {
	folders, err := filepath.Glob("../testdata/library/*")
	if len(folders) == 0 {
		t.Fatalf("there are no tests: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Parallel()
			tests, err := build.CompileTests(build.Options{Platform: request}, []string{folder}, nil)
			if err != nil {
				t.Fatal(err)
			}
			var report strings.Builder
			summary, err := tests.Run(t.Context(), build.TestOptions{Stdout: &report, Stderr: &report, Timeout: 5 * time.Minute})
			if err != nil || tests.Diagnostics.Failed() || summary.Failed+summary.Faulted > 0 || summary.Passed == 0 {
				t.Errorf("%+v, %v\n%s", summary, err, &report)
				_ = tests.Diagnostics.WriteText(t.Output(), build.Style{})
			}
		})
	}
}
