package emulator

import (
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
)

// StartStopped starts a native program and leaves it stopped before its first instruction, for a
// debugger to attach to.
func StartStopped(command *exec.Cmd) error {
	runtime.LockOSThread() // a tracer is one thread
	defer runtime.UnlockOSThread()
	endWithParent(command)
	command.SysProcAttr.Ptrace = true
	if err := command.Start(); err != nil {
		return err
	}
	var status syscall.WaitStatus
	process, err := command.Process.Pid, error(syscall.EINTR)
	for err == syscall.EINTR { //nolint:errorlint // a system call returns the number itself
		_, err = syscall.Wait4(process, &status, 0, nil)
	}
	if err == nil {
		err = syscall.Kill(process, syscall.SIGSTOP) // it arrives once the program is let go
	}
	if err == nil {
		err = syscall.PtraceDetach(process)
	}
	if err != nil {
		abandon(command)
		return fmt.Errorf("cannot stop it for the debugger: %w", err)
	}
	return nil
}
