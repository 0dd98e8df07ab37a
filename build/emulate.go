package build

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/emulator"
	"github.com/secc-lang/secc/platform"
)

// imagePlaceholder stands for the program's file in a command.
const imagePlaceholder = "{elf}"

// boardCommand returns the command of the device's emulator, or adds a diagnostic and returns nil.
func (r *Result) boardCommand(arguments []string) []string {
	device := r.plan.Device()
	refuse := func(id diag.ID, help, format string, args ...any) []string {
		r.fail((&diag.Diagnostic{ID: id, Message: fmt.Sprintf(format, args...), Help: []string{help}}).Categorize())
		return nil
	}
	if len(arguments) > 0 {
		return refuse(diag.CannotRun, "give it input through its console", "firmware takes no arguments")
	}
	if len(device.Emulator) == 0 {
		return refuse(diag.MissingToolchain, "add an `[emulator]` with a `command` to its file, or flash what `secc build` makes",
			"device %s has no emulator to run the firmware on", device.Name)
	}
	name := device.Emulator[0]
	found, err := exec.LookPath(name)
	if err == nil {
		found, err = filepath.Abs(found) // tests run in their module's folder
	}
	if err != nil {
		return refuse(diag.MissingToolchain, howToInstall(name)+", or use `secc build`", "firmware for %s runs here under `%s`, which is not on the PATH", device.Name, name)
	}
	return append([]string{found}, device.Emulator[1:]...)
}

func howToInstall(program string) string {
	switch {
	case program == "qemu-system-arm":
		return "install QEMU (the package `qemu-system-arm` on Debian)"
	case strings.HasPrefix(program, "qemu-system-riscv"):
		return "install QEMU (the package `qemu-system-misc` on Debian 12, and `qemu-system-riscv` since)"
	}
	return "install it"
}

// Connect prepares the streams of a command from Command, which the caller has set. For firmware, it
// keeps the emulator from losing bytes, from changing the streams' modes and from adding noise of its
// own. The caller calls finish when the command has ended, or has failed to start.
func (r *Result) Connect(command *exec.Cmd) (finish func(), err error) {
	if !r.plan.IsFirmware() {
		return func() {}, nil
	}
	drops := r.plan.Device().EmulatorDrops
	return emulator.Connect(command, emulator.Losses{
		EarlyInput: slices.Contains(drops, platform.EarlyInput), UnreadOutput: slices.Contains(drops, platform.UnreadOutput),
	})
}
