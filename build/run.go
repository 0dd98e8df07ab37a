package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
)

// Command puts an executable output in a temporary folder, and returns the command that runs it:
// directly, or under the emulator of its platform or device; see also Connect. The caller calls remove when the program has ended.
// If Command fails, it adds a diagnostic and returns a nil command.
func (r *Result) Command(ctx context.Context, arguments ...string) (command *exec.Cmd, remove func()) {
	if r.options.Emit == Library {
		r.fail(&diag.Diagnostic{ID: diag.CannotRun, Message: fmt.Sprintf("`%s` is a library, so there is nothing to run", r.programName())})
		return nil, nil
	}
	if r.Output == nil || r.options.Emit != Executable {
		r.failToRun(errors.New("no executable was built"))
		return nil, nil
	}
	emulator := r.emulatorCommand(arguments)
	if emulator == nil {
		return nil, nil
	}
	folder, err := os.MkdirTemp("", "secc-run-")
	if err != nil {
		r.failToRun(err)
		return nil, nil
	}
	remove = func() { _ = os.RemoveAll(folder) } // the system clears its temporary files in the end
	program := filepath.Join(folder, r.programName())
	if r.plan.IsVirtual() {
		program += r.plan.Extension()
	}
	if err := disk.Create(program, 0o700, r.Output); err != nil {
		remove()
		r.failToRun(err)
		return nil, nil
	}
	r.runningFile = program
	for i, word := range emulator {
		emulator[i] = strings.ReplaceAll(word, imagePlaceholder, program)
	}
	return exec.CommandContext(ctx, emulator[0], append(emulator[1:], arguments...)...), remove
}

// emulatorCommand returns the words that come before the arguments, or adds a diagnostic and returns nil.
func (r *Result) emulatorCommand(arguments []string) []string {
	if r.plan.IsFirmware() {
		return r.boardCommand(arguments)
	}
	if r.plan.IsVirtual() {
		return r.machineCommand()
	}
	if r.plan.Emulator() == "" {
		return []string{imagePlaceholder}
	}
	if emulator, found := r.findEmulator(r.plan.Emulator()); found {
		return []string{emulator, imagePlaceholder}
	}
	return nil
}

func (r *Result) findEmulator(name string) (string, bool) {
	for _, candidate := range []string{name, name + "-static"} {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, true
		}
	}
	r.failForTool(fmt.Sprintf("a program for %s runs here under `%s`", r.plan.Name(), name),
		"install QEMU's user-mode emulators (`qemu-user` on Debian), or use `secc build`")
	return "", false
}

func (r *Result) failForTool(need, remedy string) {
	r.fail((&diag.Diagnostic{ID: diag.MissingToolchain, Message: need + ", which is not on the PATH", Help: []string{remedy}}).Categorize())
}

func (r *Result) failToRun(err error) {
	r.fail(&diag.Diagnostic{
		ID: diag.CannotRun, Message: fmt.Sprintf("cannot run the program: %v", err),
		Help: []string{"it runs from a temporary folder, which TMPDIR chooses"},
	})
}
