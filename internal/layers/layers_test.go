package layers

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/runtime"
)

func names(files []File) []string {
	var list []string
	for _, file := range files {
		list = append(list, file.Name)
	}
	return list
}

func TestAModuleIsTheUnionOfItsLayers(t *testing.T) {
	for _, c := range []struct {
		importPath string
		layers     []string
		want       []string
	}{
		{"random", []string{"portable", "posix", "linux"}, []string{"portable/random/random.sec", "posix/random/seed.sec", "linux/random/entropy.sec"}},
		{"os/process", []string{"portable"}, []string{"portable/os/process/exit.sec"}},
		{"core", []string{"linux-amd64", "linux-arm32"}, []string{"linux-arm32/core/calls.sec"}},
		{"os", []string{"portable"}, nil},
		{"absent", []string{"portable"}, nil},
		{"../portable/fmt", []string{"portable"}, nil},
		{"", []string{"portable"}, nil},
	} {
		if got := names(Sources(c.importPath, c.layers)); !slices.Equal(got, c.want) {
			t.Errorf("Sources(%q, %v) = %v, want %v", c.importPath, c.layers, got, c.want)
		}
	}
	if got := names(Assembly([]string{"portable", "linux-arm32"})); !slices.Equal(got, []string{"linux-arm32/start.s", "linux-arm32/switch.s"}) {
		t.Errorf("Assembly = %v", got)
	}
}

func TestIncludedAssemblyIsFound(t *testing.T) {
	for _, layer := range []string{"rv32", "linux-riscv32"} {
		files := Assembly([]string{layer})
		if text := files[len(files)-1].Text; strings.Contains(text, ".include") || !strings.Contains(text, "lw s11") {
			t.Errorf("the switch of %s is:\n%s", layer, text)
		}
	}
}

func TestEveryFileParses(t *testing.T) {
	var files source.FileSet
	var diagnostics diag.List
	err := fs.WalkDir(runtime.Files(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".sec" {
			return err
		}
		text, err := fs.ReadFile(runtime.Files(), name)
		if file := parse.File(files.Add(name, string(text)), &diagnostics); file != nil {
			parse.Bodies(file, &diagnostics)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range diagnostics.Items() {
		t.Errorf("%v: %s", files.Position(d.Span.Start), d.Message)
	}
}
