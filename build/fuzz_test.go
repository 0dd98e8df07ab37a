package build_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// requireAnswer demands an output or a diagnostic, and never an internal error.
func requireAnswer(t *testing.T, result *build.Result, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if describe(result.Diagnostics) == "" && result.Output == nil {
		t.Error("no output and no diagnostic")
	}
}

var irFunction = regexp.MustCompile(`(?m)^(data .*\n)*func .*\{(.*\}|(\n[^}].*)*\n\})$`)

// FuzzIR requires that what parses prints as text that parses to the same, and that what is also valid compiles.
func FuzzIR(f *testing.F) {
	for _, pattern := range []string{"../codegen/testdata/run/*.txtar", "../ssa/interp/testdata/*.txtar", "../ssa/opt/testdata/*.txtar", "../ssa/testdata/*.ssa"} {
		paths, _ := filepath.Glob(pattern)
		for i, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			// Single functions mutate better than whole files.
			for j, function := range irFunction.FindAllString(string(text), -1) {
				if len(function) < 600 && j%3 == 0 {
					f.Add(uint8(i+j), function)
				}
			}
			if filepath.Ext(path) == ".ssa" {
				f.Add(uint8(0), string(text))
			}
		}
	}
	f.Fuzz(func(t *testing.T, choice uint8, text string) {
		module, err := ssa.Parse("a.ssa", text)
		if err != nil || ssa.Verify(module) != nil {
			return
		}
		for i := range module.Symbols {
			if symbol := &module.Symbols[i]; symbol.Func != nil {
				symbol.Exported = true // or else it would not be compiled
			}
		}
		printed := module.String()
		if again, err := ssa.Parse("b.ssa", printed); err != nil || again.String() != printed {
			t.Fatalf("this does not read back (%v):\n%s", err, printed)
		}
		request := platform.Request{Target: targets[choice&1], Profile: []string{"debug", "release"}[choice>>1&1]}
		if module.WordBytes == 4 {
			request.Target = targets[2+choice&1]
		}
		result, err := build.CompileModule(module, build.Options{Platform: request, Emit: build.Object, Verify: true, Workers: 1})
		requireAnswer(t, result, err)
	})
}

// smallObjects returns an object for each architecture, with code, data and relocations.
func smallObjects(f *testing.F) (objects [][]byte) {
	for _, target := range targets {
		plan, err := platform.Resolve(platform.Request{Target: target})
		if err != nil {
			f.Fatal(err)
		}
		module := ssa.NewModule(plan.Machine().WordBytes)
		start := module.Declare(ssa.Definition{Name: "_start", Exported: true})
		b := ssa.NewBuilder(module, start)
		b.Call(start)
		b.Return()
		module.Symbols[start].Func = b.Finish()
		result, err := build.CompileModule(module, build.Options{Platform: platform.Request{Target: target}, Emit: build.Object})
		if err != nil || result.Output == nil {
			f.Fatal(err, describe(result.Diagnostics))
		}
		objects = append(objects, result.Output)
	}
	return objects
}

// fuzzObjects gives a file to every command that reads ELF.
func fuzzObjects(f *testing.F) {
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		result, err := build.Link([]string{path}, "", build.Options{Workers: 1})
		requireAnswer(t, result, err)
		if _, err = build.Disassemble(path); err != nil {
			t.Fatal(err)
		}
		if _, err = build.Size(path); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzELF(f *testing.F) {
	for _, object := range smallObjects(f) {
		f.Add(object)
	}
	firmware, err := build.Compile(build.Options{Path: "../examples/hello", Platform: platform.Request{Device: "lm3s6965evb", Profile: "size"}})
	if err != nil || firmware.Output == nil {
		f.Fatal(err, describe(firmware.Diagnostics))
	}
	f.Add(firmware.Output)
	fuzzObjects(f)
}

func FuzzArchive(f *testing.F) {
	for _, object := range smallObjects(f) {
		file, err := obj.Read("a name that is too long for a header.o", object)
		if err != nil {
			f.Fatal(err)
		}
		archive, err := obj.WriteArchive([]*obj.File{file})
		if err != nil {
			f.Fatal(err)
		}
		f.Add(archive)
	}
	fuzzObjects(f)
}
