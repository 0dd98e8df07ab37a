// Package boardtest builds firmware for tests, and runs it on the device's emulator.
package boardtest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/testtool"
	"github.com/secc-lang/secc/platform"
)

// Boards lists the built-in devices.
func Boards() []string {
	return []string{"mps2-an385", "mps2-an386", "lm3s6965evb", "netduinoplus2", "qemu-virt-riscv32", "sifive_e"}
}

// Families lists one built-in device for each family of processors.
func Families() []string { return []string{"mps2-an385", "qemu-virt-riscv32"} }

// Firmware says what to build.
type Firmware struct {
	Source  string // the text of `main.sec`
	Path    string // or else a file, a folder or a project
	Device  string // a name or a file
	Variant string
	Profile string // empty for debug
	// TargetProfile is empty for `baremetal`.
	TargetProfile string
	Settings      []string // as for `--set`
	Emit          build.Emit
}

// Compile builds with the verifiers on. The result may hold errors.
func (f Firmware) Compile(t testing.TB) *build.Result {
	t.Helper()
	options := build.Options{Path: f.Path, Emit: f.Emit, Verify: true, Platform: platform.Request{Device: f.Device, Profile: f.Profile, TargetProfile: f.TargetProfile, Settings: f.Settings}}
	if f.Variant != "" {
		options.Filter.Variants = []string{f.Variant}
	}
	if f.Path == "" {
		options.Path = filepath.Join(t.TempDir(), "main.sec")
		if err := os.WriteFile(options.Path, []byte(f.Source), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	result, err := build.Compile(options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Build is Compile, but an error fails the test. The output is the ELF file.
func (f Firmware) Build(t testing.TB) *build.Result {
	t.Helper()
	result := f.Compile(t)
	if result.Diagnostics.Failed() {
		t.Fatalf("the firmware does not build:\n%s", Diagnostics(t, result))
	}
	return result
}

// Diagnostics returns the errors and warnings of a build as text.
func Diagnostics(t testing.TB, result *build.Result) string {
	t.Helper()
	var text strings.Builder
	if err := result.Diagnostics.WriteText(&text, build.Style{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// Outcome is what a run gave.
type Outcome struct {
	Console string
	Status  int
}

// timeout only keeps firmware that hangs from stalling the other tests.
const timeout = 30 * time.Second

// Run runs built firmware to its end. The arguments are added to the emulator's, as in
// `"-trace", "memory_region_ops_*", "-D", log`.
func Run(t testing.TB, firmware *build.Result, input string, arguments ...string) Outcome {
	t.Helper()
	testtool.Need(t, firmware.Plan().Device().Emulator[0])
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	command, remove := firmware.Command(ctx)
	if command == nil {
		t.Fatal(Diagnostics(t, firmware))
	}
	defer remove()
	var console, complaints strings.Builder
	command.Args = append(command.Args, arguments...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &console, &complaints
	finish, err := firmware.Connect(command)
	if err != nil {
		t.Fatal(err)
	}
	err = command.Run()
	finish()
	if ctx.Err() != nil || command.ProcessState == nil || !command.ProcessState.Exited() {
		t.Fatalf("the firmware did not end by itself (%v). It printed:\n%s%s", err, &console, &complaints)
	}
	if complaints.Len() > 0 {
		t.Logf("the emulator said: %s", &complaints)
	}
	return Outcome{console.String(), command.ProcessState.ExitCode()}
}
