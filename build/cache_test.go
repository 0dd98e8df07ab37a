package build_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

// TestRecalledPrograms builds each conformance case from what a build of its object has left in the
// cache, so that every kind of function is played back, reused or checked again.
func TestRecalledPrograms(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/conformance/*/*.sec")
	for number, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		c := program{path, strings.Split(string(text), "\n")}
		target := targets[number%len(targets)]
		if !slices.Contains(c.headers("expect"), "exit 0") || !c.appliesTo(t, target) || !thorough && number%5 != 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			options := build.Options{Path: path, Platform: platform.Request{Target: target, Profile: []string{"release", "debug", "size"}[number%3]}}
			fresh := mustCompile(t, options)
			options.Cache, options.Emit = t.TempDir(), build.Object
			mustCompile(t, options)
			options.Emit = build.Executable
			cached := mustCompile(t, options)
			isExcused := func(line string) bool {
				return line == "reused the checks of 1 of 1 modules" || strings.Contains(line, "the program is concurrent")
			}
			if !slices.ContainsFunc(cached.Reuse, isExcused) && len(fresh.Diagnostics) == 0 {
				t.Errorf("the module was checked again: %q", cached.Reuse)
			}
			if !bytes.Equal(cached.Output, fresh.Output) || describe(cached.Diagnostics) != describe(fresh.Diagnostics) {
				t.Errorf("the cached build differs: %q\n%s", cached.Reuse, describe(cached.Diagnostics))
			}
		})
	}
}
