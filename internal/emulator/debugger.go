package emulator

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A debugger reaches an emulator through a Unix socket, which the permissions of its folder guard.
// QEMU's user-mode emulators would open a TCP port on every interface.

// longestSocketPath is the least that any system allows.
const longestSocketPath = 103

// StartForDebugger starts an emulator that holds its program before the first instruction, and
// returns once a debugger can connect to the socket.
func StartForDebugger(ctx context.Context, command *exec.Cmd, socket string, isSystem bool) error {
	if len(socket) > longestSocketPath {
		return fmt.Errorf("the path %s is too long for a socket", socket)
	}
	options := []string{"-g", socket}
	if isSystem {
		options = []string{"-S", "-chardev", "socket,id=gdb,server=on,wait=off,path=" + strings.ReplaceAll(socket, ",", ",,"), "-gdb", "chardev:gdb"}
	}
	command.Args = slices.Insert(command.Args, 1, options...)
	endWithParent(command)
	if err := command.Start(); err != nil {
		return err
	}
	const patience = 20 * time.Second
	for deadline := time.Now().Add(patience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(tailInterval) {
		if _, err := os.Stat(socket); err == nil {
			return nil
		}
	}
	abandon(command)
	return errors.New("the emulator opened no socket for the debugger")
}

func abandon(command *exec.Cmd) {
	_, _ = command.Process.Kill(), command.Wait() // it may have ended by itself
}
