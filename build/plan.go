package build

import (
	"errors"

	"github.com/secc-lang/secc/platform"
)

// Targets lists what a build can name: the built-in definitions, and those of the project that a
// folder lies in. It leaves the project out if the diagnostics have errors.
func Targets(folder string) (platform.Catalogue, Diagnostics) {
	named, diagnostics := locate(folder)
	if named.project == nil || diagnostics.Failed() {
		return platform.List(nil), diagnostics
	}
	return platform.List(named.project.Platform), diagnostics
}

// CheckDevice validates a device file. The device is nil if the diagnostics have errors.
func CheckDevice(path string) (*platform.Device, Diagnostics) {
	device, err := platform.ReadDevice(path)
	if refusal, ok := errors.AsType[*platform.Error](err); ok {
		return nil, refusal.Report()
	}
	return device, nil
}
