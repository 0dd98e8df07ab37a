package emulator

import (
	"os/exec"
	"syscall"
)

// endWithParent matters because firmware often never ends, and would spin on if secc were killed.
func endWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
