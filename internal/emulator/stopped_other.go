//go:build !linux

package emulator

import (
	"errors"
	"os/exec"
)

// StartStopped is for native programs, which run only on Linux.
func StartStopped(*exec.Cmd) error { return errors.ErrUnsupported }
