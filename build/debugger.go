package build

import (
	"context"
	"os/exec"
	"strconv"

	"github.com/secc-lang/secc/internal/emulator"
)

// StartForDebugger starts the latest command from Command with the program held before its first
// instruction, and returns the words of a gdb command that attaches to it. It opens no network port.
func (r *Result) StartForDebugger(ctx context.Context, command *exec.Cmd) (attach []string, err error) {
	attach = []string{"gdb-multiarch", r.runningFile}
	if _, err := exec.LookPath(attach[0]); err != nil || command.Path == r.runningFile {
		attach[0] = "gdb"
	}
	if r.sourceRoot != "" {
		attach = append(attach, "-d", r.sourceRoot)
	}
	if command.Path != r.runningFile {
		socket := r.runningFile + ".gdb"
		return append(attach, "-ex", "target remote "+socket), emulator.StartForDebugger(ctx, command, socket, r.plan.IsFirmware())
	}
	if err := emulator.StartStopped(command); err != nil {
		return nil, err
	}
	// Once gdb holds the program, that must forget having been stopped, or it would stop again.
	process := strconv.Itoa(command.Process.Pid)
	return append(attach, "-p", process, "-ex", "handle SIGCONT nostop noprint", "-ex", "shell kill -CONT "+process), nil
}
