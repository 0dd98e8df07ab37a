package libtest

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

func TestMain(m *testing.M) {
	debug.SetGCPercent(800) // collecting often would take most of the time
	m.Run()
}

// targets returns all platforms in CI, and otherwise a 64-bit one and a 32-bit one.
func targets() []string {
	if os.Getenv("CI") != "" {
		return []string{"linux-amd64", "linux-arm64", "linux-arm32", "linux-riscv32"}
	}
	return []string{"linux-amd64", "linux-arm32"}
}

// program is the command line that runs an executable here.
type program []string

func compile(t *testing.T, name, target string, settings ...string) program {
	t.Helper()
	request := platform.Request{Target: target, Profile: "release", Settings: settings}
	plan, err := platform.Resolve(request)
	if err != nil {
		t.Fatal(err)
	}
	var line program
	if emulator := plan.Emulator(); emulator != "" {
		line = append(line, testtool.Need(t, emulator))
	}
	result, err := build.Compile(build.Options{Path: filepath.Join("testdata", name+".sec"), Platform: request})
	if err != nil || result.Output == nil {
		var text strings.Builder
		_ = result.Diagnostics.WriteText(&text, build.Style{}) // a strings.Builder never fails
		t.Fatalf("%v\n%s", err, &text)
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, result.Output, 0o700); err != nil {
		t.Fatal(err)
	}
	return append(line, path)
}

// onEachTarget runs a test for each build of a program. The tests are not parallel, because a
// process that starts while an executable is being written would keep that from running.
func onEachTarget(t *testing.T, name string, test func(*testing.T, program)) {
	for _, target := range targets() {
		t.Run(target, func(t *testing.T) { test(t, compile(t, name, target)) })
	}
}

func (p program) command(t *testing.T, arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, p[0], p[1:]...)
	command.Args = append(command.Args, arguments...)
	return command
}

// filter returns what the program makes of an input.
func (p program) filter(t *testing.T, input []byte, arguments ...string) []byte {
	t.Helper()
	command := p.command(t, arguments...)
	var errors strings.Builder
	command.Stdin, command.Stderr = bytes.NewReader(input), &errors
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &errors)
	}
	return output
}

// exchange is a line of input, and the line that it must bring.
type exchange struct{ question, answer string }

// converse checks the exchanges. Under an emulator, except in CI, it checks the first ones and a sample.
func (p program) converse(t *testing.T, exchanges []exchange, arguments ...string) {
	t.Helper()
	if len(p) > 1 && os.Getenv("CI") == "" {
		var sample []exchange
		for i, e := range exchanges {
			if i < 100 || i%13 == 0 {
				sample = append(sample, e)
			}
		}
		exchanges = sample
	}
	var input bytes.Buffer
	for _, e := range exchanges {
		input.WriteString(e.question + "\n")
	}
	lines := strings.Split(strings.TrimSuffix(string(p.filter(t, input.Bytes(), arguments...)), "\n"), "\n")
	if len(lines) != len(exchanges) {
		t.Fatalf("%d answers to %d questions", len(lines), len(exchanges))
	}
	wrong := 0
	for i, e := range exchanges {
		if lines[i] != e.answer {
			t.Errorf("%q gives %q, want %q", e.question, lines[i], e.answer)
			if wrong++; wrong == 10 {
				t.FailNow()
			}
		}
	}
}
