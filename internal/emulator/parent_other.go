//go:build !linux

package emulator

import "os/exec"

// endWithParent has no means on this system.
func endWithParent(*exec.Cmd) {}
