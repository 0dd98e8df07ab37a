// Package project starts, extends and cleans projects, and makes and checks device files. Package
// build compiles them.
package project

import (
	"errors"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/platform"
)

// Diagnostics is a sorted list of errors and warnings, the same type as build.Diagnostics.
type Diagnostics = diag.Report

// CheckDevice validates a device file. The device is nil if the diagnostics have errors.
func CheckDevice(path string) (*platform.Device, Diagnostics) {
	device, err := platform.ReadDevice(path)
	if refusal, ok := errors.AsType[*platform.Error](err); ok {
		return nil, refusal.Report()
	}
	return device, nil
}
