package manifest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/secc-lang/secc/internal/config"
)

// FuzzParse requires a manifest or an error, and problems that can be reported.
func FuzzParse(f *testing.F) {
	for _, pattern := range []string{"testdata/*.toml", "../../examples/*/.sec/*.toml"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if text, err := os.ReadFile(path); err == nil {
				f.Add(string(text))
			}
		}
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		var problems config.Problems
		if manifest := Parse(root, text, &problems); (manifest == nil) != problems.Report().Failed() {
			t.Errorf("the manifest is %v, with %d problems", manifest, len(problems.List))
		}
	})
}
