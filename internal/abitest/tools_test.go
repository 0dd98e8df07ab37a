package abitest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/link"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
)

// abi is a configuration of secc, and the matching one of gcc.
type abi struct {
	name            string
	request         platform.Request
	compiler, flags string
}

var (
	abis = []abi{
		{"sysv", platform.Request{Target: "linux-amd64"}, "x86_64-linux-gnu-gcc", ""},
		{"aapcs64", platform.Request{Target: "linux-arm64"}, "aarch64-linux-gnu-gcc", ""},
		{"aapcs-vfp", platform.Request{Target: "linux-arm32"}, "arm-linux-gnueabihf-gcc", ""},
		{"aapcs", platform.Request{Target: "linux-arm32", ABI: "aapcs"}, "arm-linux-gnueabihf-gcc", "-mfloat-abi=softfp"},
		{"aapcs without an FPU", platform.Request{Target: "linux-arm32", Features: "-vfp"}, "arm-linux-gnueabihf-gcc", "-mfloat-abi=softfp"},
		{"aapcs-vfp without doubles", platform.Request{Target: "linux-arm32", Features: "-vfp-double"}, "arm-linux-gnueabihf-gcc", ""},
		{"ilp32f with doubles", platform.Request{Target: "linux-riscv32", CPU: "rv32imafdc", ABI: "ilp32f"}, "riscv64-unknown-elf-gcc", "-march=rv32imafdc -mabi=ilp32f"},
		{"ilp32 with an FPU", platform.Request{Target: "linux-riscv32", CPU: "rv32imafdc", ABI: "ilp32"}, "riscv64-unknown-elf-gcc", "-march=rv32imafdc -mabi=ilp32"},
		{"ilp32", platform.Request{Target: "linux-riscv32"}, "riscv64-unknown-elf-gcc", "-march=rv32imac -mabi=ilp32"},
		{"ilp32f", platform.Request{Target: "linux-riscv32", Features: "+f"}, "riscv64-unknown-elf-gcc", "-march=rv32imafc -mabi=ilp32f"},
		{"ilp32d", platform.Request{Target: "linux-riscv32", CPU: "rv32imafdc"}, "riscv64-unknown-elf-gcc", "-march=rv32imafdc -mabi=ilp32d"},
	}
	linkers = []string{"secc", "bfd", "lld"}
)

func forEachABI(t *testing.T, test func(*testing.T, abi)) {
	t.Parallel()
	for _, a := range abis {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			if got := a.plan(t).Machine().ABI; got != strings.Fields(a.name)[0] {
				t.Fatalf("the plan has the ABI %s", got)
			}
			test(t, a)
		})
	}
}

// save holds off forks, since a program that a child still has open for writing cannot be started.
func save(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.ArtifactDir(), name)
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func tool(t *testing.T, name string, arguments ...string) {
	t.Helper()
	if output, err := exec.Command(testtool.Need(t, name), arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%.3000s", name, err, output)
	}
}

func (a abi) plan(t *testing.T) *platform.Plan { return testtool.Must(platform.Resolve(a.request))(t) }

func (a abi) gcc(t *testing.T, flags string, arguments ...string) {
	t.Helper()
	tool(t, a.compiler, slices.Concat(strings.Fields(a.flags+" "+flags), arguments)...)
}

func (a abi) compileC(t *testing.T, source string, flags ...string) string {
	t.Helper()
	output := filepath.Join(t.ArtifactDir(), "c.o")
	a.gcc(t, "-c -O1 -ffreestanding -fno-stack-protector -fno-pie -fno-short-enums -Itestdata -w -Wno-psabi", append(flags, "-o", output, source)...)
	return output
}

func (a abi) compileSec(t *testing.T, source, profile string, emit build.Emit) string {
	t.Helper()
	a.request.Profile = profile
	result := testtool.Must(build.Compile(build.Options{Path: source, Platform: a.request, Emit: emit, Verify: true}))(t)
	path := filepath.Join(t.ArtifactDir(), result.DefaultName())
	if result.Diagnostics.Failed() || !result.Save(path) {
		var text strings.Builder
		_ = result.Diagnostics.WriteText(&text, build.Style{})
		t.Fatalf("%.3000s", &text)
	}
	return path
}

// link returns the path of a program made of objects and archives.
func (a abi) link(t *testing.T, linker string, inputs ...string) string {
	t.Helper()
	output := filepath.Join(t.ArtifactDir(), linker)
	switch linker {
	case "bfd":
		a.gcc(t, "-nostdlib -static -Wl,--fatal-warnings,--no-warn-rwx-segments -o", append([]string{output}, inputs...)...)
	case "lld":
		tool(t, "ld.lld", append([]string{"--fatal-warnings", "-o", output}, inputs...)...)
	default:
		request := link.Request{Image: a.plan(t).Image()}
		for _, input := range inputs {
			if data := testtool.Must(os.ReadFile(input))(t); filepath.Ext(input) == ".a" {
				request.Members = append(request.Members, testtool.Must(obj.ReadArchive(input, data))(t)...)
			} else {
				request.Objects = append(request.Objects, testtool.Must(obj.Read(input, data))(t))
			}
		}
		save(t, linker, testtool.Must(link.Link(request))(t))
	}
	return output
}

// run returns the words that a program writes, as testdata/support.h describes them.
func (a abi) run(t *testing.T, path string) []int {
	t.Helper()
	arguments := []string{path}
	if emulator := a.plan(t).Emulator(); emulator != "" {
		arguments = []string{testtool.Need(t, emulator), path}
	}
	limit, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var errors strings.Builder
	command := exec.CommandContext(limit, arguments[0], arguments[1:]...)
	command.Dir, command.Stderr = filepath.Dir(path), &errors
	output, err := command.Output()
	if err != nil || len(output) == 0 {
		t.Errorf("%s: %v %s", filepath.Base(path), err, &errors)
		return append(words(output), 0)
	}
	return words(output)
}
