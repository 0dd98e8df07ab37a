package build_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/project"
)

func TestEditsDuringACountedBuildSurvive(t *testing.T) {
	for _, c := range []struct {
		edit, want string
		failure    diag.ID
	}{
		{"build = 0 # mine", "build = 1 # mine", ""},
		{"build = 50", "build = 50", diag.BuildCounter},
	} {
		root := t.TempDir()
		if result := project.Init(project.InitOptions{Folder: root, Name: "app"}); result.Diagnostics.Failed() {
			t.Fatal(result.Diagnostics)
		}
		name := filepath.Join(root, ".sec", "sec.toml")
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		write := func(build string) string {
			text := strings.Replace(string(data), "build = 0", build, 1) + "build_counter = { enabled = true, scope = 'project' }\n"
			if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			return text
		}
		want := write(c.want)
		write("build = 0")
		batch, err := build.Build(build.Options{Path: root, Progress: func(build.Progress) { write(c.edit) }})
		var failure diag.ID
		if len(batch.Diagnostics) > 0 {
			failure = batch.Diagnostics[0].ID
		}
		if got, _ := os.ReadFile(name); err != nil || failure != c.failure || string(got) != want {
			t.Errorf("after %q: %v, %v, and\n%s", c.edit, err, batch.Diagnostics, got)
		}
	}
}
