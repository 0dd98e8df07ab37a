package check

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/secc-lang/secc/codegen"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/layers"
	"github.com/secc-lang/secc/internal/lower"
	"github.com/secc-lang/secc/internal/parse"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/runtime"
)

type registers struct{ plan *platform.Plan }

func (r registers) Register(name string) (Register, bool) {
	register, known := codegen.LookupRegister(r.plan, name)
	return Register(register), known
}

// Check accepts every template; the builds of other tests assemble them.
func (registers) Check(*typed.Assembly) error { return nil }

func libraryPaths(t *testing.T) []string {
	var paths []string
	err := fs.WalkDir(runtime.Files(), ".", func(name string, _ fs.DirEntry, err error) error {
		if parts := strings.Split(name, "/"); filepath.Ext(name) == ".sec" && len(parts) > 2 {
			paths = append(paths, strings.Join(parts[1:len(parts)-1], "/"))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// A build checks only the library code that it reaches, so this checks the rest.
func TestTheWholeLibraryChecks(t *testing.T) {
	for _, request := range []platform.Request{
		{Target: "linux-amd64"}, {Target: "linux-arm64"}, {Target: "linux-arm32"}, {Target: "linux-riscv32"},
		{Device: "mps2-an385"}, {Device: "sifive_e", Profile: "size"},
		{Device: "mps2-an386", TargetProfile: "rtos"}, {Device: "qemu-virt-riscv32", TargetProfile: "rtos", Settings: []string{"capabilities.heap=true"}},
	} {
		target := request.Target + request.Device
		plan, err := platform.Resolve(request)
		if err != nil {
			t.Fatal(err)
		}
		if request.Target != "linux-arm64" && request.Device != "mps2-an385" {
			plan = plan.Using(execution.Uses{Concurrency: true, Tasks: plan.Require(platform.Tasks) == nil, Threads: !plan.IsFirmware(), Parts: ^execution.PanicInfoPart})
		}
		input := Input{Plan: plan, Files: &source.FileSet{}, Diagnostics: &diag.List{}, Assembler: registers{plan}}
		input.Evaluator = lower.New(plan, input.Files)
		for _, path := range libraryPaths(t) {
			module := &Module{Path: path, Library: true}
			files := layers.Sources(path, plan.Layers())
			if path == "core/concurrency" {
				continue
			} else if path == "core" && plan.Uses().Concurrency {
				files = append(files, layers.Sources("core/concurrency", plan.Layers())...)
			}
			for _, file := range files {
				module.Files = append(module.Files, parse.File(input.Files.Add(file.Name, file.Text), input.Diagnostics))
			}
			input.Modules = append(input.Modules, module)
		}
		input.Modules = append(input.Modules, &Module{})
		program := Check(input)
		funcs := program.Provider.(*provider).CheckLibrary()
		for _, fn := range funcs {
			program.Body(fn)
		}
		if len(funcs) < 100 {
			t.Errorf("%s: only %d library functions were checked", target, len(funcs))
		}
		for _, d := range input.Diagnostics.Items() {
			t.Errorf("%s: %v: %s", target, input.Files.Position(d.Span.Start), d.Message)
		}
	}
}
