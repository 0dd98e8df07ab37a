// Package debugtest checks debug information from the outside: with gdb, with LLVM and with debug/dwarf.
package debugtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/boardtest"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

var machines = []platform.Request{
	{Target: "linux-amd64"}, {Target: "linux-arm64"}, {Target: "linux-arm32"}, {Target: "linux-riscv32"}, {Device: "mps2-an385"},
}

func forEachMachine(t *testing.T, test func(*testing.T, platform.Request)) {
	for _, machine := range machines {
		t.Run(machine.Target+machine.Device, func(t *testing.T) {
			t.Parallel()
			test(t, machine)
		})
	}
}

func write(t *testing.T, path string, data []byte) string {
	t.Helper()
	testtool.Must(0, os.MkdirAll(filepath.Dir(path), 0o777))(t)
	testtool.Must(0, os.WriteFile(path, data, 0o666))(t)
	return path
}

// project returns the options for a file of testdata, as a project with a profile and a setting of `debug`.
func project(t *testing.T, name string, request platform.Request, profile, debug string) build.Options {
	t.Helper()
	root, kind, variant := t.TempDir(), "command", `os = "linux"`+"\n"+`arch = "`+strings.TrimPrefix(request.Target, "linux-")+`"`
	if request.Device != "" {
		kind, variant = "firmware", `device = "`+request.Device+`"`
	}
	write(t, filepath.Join(root, "main.sec"), testtool.Must(os.ReadFile(filepath.Join("testdata", name)))(t))
	write(t, filepath.Join(root, ".sec", "sec.toml"), fmt.Appendf(testtool.Must(os.ReadFile("testdata/sec.toml"))(t),
		"kind = %q\n[variant.only]\n%s\n[build]\ndebug = %q\n", kind, variant, debug))
	request.Profile = profile
	return build.Options{Path: root, Verify: true, Platform: request}
}

func compile(t *testing.T, options build.Options) *build.Result {
	t.Helper()
	result := testtool.Must(build.Compile(options))(t)
	if result.Diagnostics.Failed() {
		t.Fatal(boardtest.Diagnostics(t, result))
	}
	return result
}

// numbered replaces each `@word` by the number of the line of a file that ends with the comment `word`.
func numbered(t *testing.T, name, text string) string {
	t.Helper()
	lines := strings.Split(string(testtool.Must(os.ReadFile(filepath.Join("testdata", name)))(t)), "\n")
	return regexp.MustCompile(`@[a-z]+`).ReplaceAllStringFunc(text, func(word string) string {
		return fmt.Sprint(1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, "// "+word[1:]) }))
	})
}

// debug runs a script in the debugger that `secc run --gdb` would name, and returns what that prints.
func debug(t *testing.T, result *build.Result, script string) string {
	t.Helper()
	gdb := testtool.Need(t, "gdb-multiarch")
	if plan := result.Plan(); plan.IsFirmware() {
		testtool.Need(t, plan.Device().Emulator[0])
	} else if plan.Emulator() != "" {
		testtool.Need(t, plan.Emulator())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	program, remove := result.Command(ctx)
	if program == nil {
		t.Fatal(boardtest.Diagnostics(t, result))
	}
	defer remove()
	attach := testtool.Must(result.StartForDebugger(ctx, program))(t)
	defer func() { _, _ = program.Process.Kill(), program.Wait() }()
	if at := slices.Index(attach, "-p"); at >= 0 && mayNotAttach() {
		attach = append(attach[:at], "-ex", "starti")
	}
	script = "set backtrace past-main\nset backtrace past-entry\nset print address off\n" + script
	arguments := slices.Concat([]string{"-nx", "-batch", "-iex", "set debuginfod enabled off"}, attach[1:],
		[]string{"-x", write(t, filepath.Join(t.TempDir(), "script"), []byte(script))})
	output, err := exec.CommandContext(ctx, gdb, arguments...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

// mayNotAttach reports whether the system lets a debugger trace only its own children.
func mayNotAttach() bool {
	scope, err := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	return err == nil && strings.TrimSpace(string(scope)) != "0"
}

// wantInOrder looks for each line of want after the one before, and for no sign of a broken backtrace.
func wantInOrder(t *testing.T, output, want string) {
	t.Helper()
	if _, session, _ := strings.Cut(output, "Breakpoint 1"); regexp.MustCompile(`\?\? \(|Backtrace stopped|received signal`).MatchString(session) {
		t.Errorf("the session has noise:\n%s", output)
	}
	rest, found := output, false
	for line := range strings.SplitSeq(strings.TrimSpace(want), "\n") {
		if _, rest, found = strings.Cut(rest, strings.TrimSpace(line)); !found {
			t.Fatalf("no %q in its place in\n%s", strings.TrimSpace(line), output)
		}
	}
}
