package build_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/secc-lang/secc/"

// mayImport is the import graph of docs/architecture.md. A package belongs to the longest key that
// its path starts with. Every part may import itself and those of everywhere.
var (
	mayImport = map[string][]string{
		"cmd/secc":   {"build", "project", "internal/lsp"},
		"build":      {"internal/parse", "internal/check", "ssa", "internal/lower", "ssa/opt", "ssa/interp", "codegen", "obj", "link", "internal/layers", "internal", "internal/cache", "internal/stored", "internal/disasm", "internal/stackbound", "internal/footprint", "internal/svd", "internal/instrument", "internal/pcode"},
		"project":    {"internal/parse", "internal/layers", "internal/svd", "internal"},
		"ssa/opt":    {"ssa", "internal/analysis", "internal/stored"},
		"ssa/interp": {"ssa"},
		"ssa":        {},
		"codegen":    {"ssa", "internal/analysis", "internal/asm", "obj", "internal/dwarfwrite", "internal/stackbound", "internal/stored", "internal/pcode"},
		"link":       {"obj", "internal/asm", "internal/footprint", "internal/elfwrite", "internal/reloc"},
		"obj":        {"internal/elfwrite", "internal/reloc"},
		"runtime":    {},
		"platform":   {"internal/config", "internal/hardware"},
		"internal":   {"internal/hardware"}, // the front end's trees

		"internal/parse":      {"internal"},
		"internal/check":      {"internal/parse", "internal/hardware", "internal"},
		"internal/lower":      {"internal/check", "ssa", "ssa/interp", "internal", "internal/stored"},
		"internal/analysis":   {"ssa"},
		"internal/dwarfwrite": {"obj", "internal/reloc"},
		"internal/asm":        {"obj", "internal/dwarfwrite", "internal/reloc"},
		"internal/layers":     {"runtime"},
		"internal/elfwrite":   {"internal/reloc"},
		"internal/reloc":      {},
		"internal/config":     {},
		"internal/stackbound": {"obj", "internal/reloc"},
		"internal/footprint":  {},
		"internal/svd":        {"internal/config", "internal/hardware"},
		"internal/hardware":   {"internal/config"},
		"internal/boardtest":  {"build"},
		"internal/instrument": {"ssa", "internal"},
		"internal/pcode":      {},
		"internal/lsp":        {"internal/parse", "internal/cache", "internal"},
		"internal/cache":      {},
		"internal/stored":     {"ssa"},
		"internal/disasm":     {"internal/asm", "obj"},
		"internal/irtest":     {"ssa", "ssa/interp"},
	}
	everywhere = []string{"platform", "internal/source", "internal/diag", "internal/memo", "internal/config", "internal/paniccode", "internal/testtool", "internal/cycles", "internal/dominators", "internal/execution", "internal/version", "internal/disk", "internal/entrypoint", "internal/debuginfo"}
)

func partOf(packagePath string) string {
	for ; packagePath != "."; packagePath = path.Dir(packagePath) {
		if _, ok := mayImport[packagePath]; ok {
			break
		}
	}
	return packagePath
}

func TestImportsFollowTheArchitecture(t *testing.T) {
	err := filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == ".git") {
			return filepath.SkipDir
		}
		if err != nil || filepath.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		name = strings.TrimPrefix(filepath.ToSlash(name), "../")
		from := partOf(path.Dir(name))
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath)
			if to := partOf(imported); ours && to != from && !slices.Contains(everywhere, imported) && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
