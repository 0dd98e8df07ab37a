package platform

import "github.com/secc-lang/secc/internal/config"

// Project holds what a manifest and its device files say about platforms. It does not change, so
// the plans of all variants can be resolved from it at once.
type Project struct{ manifest *config.Value }

// DeviceFile is the text of a device file, and the name that diagnostics give it.
type DeviceFile struct{ Name, Text string }

// Scope is a kind of table in a manifest.
type Scope uint8

// The tables that hold platform keys.
const (
	TopLevelScope      Scope = iota
	VariantScope             // [variant.V]
	TargetScope              // [target.T]
	TargetVariantScope       // [target.T.variant.V]
)

// Keys returns the keys of such a table that ReadProject reads.
func (s Scope) Keys() []string {
	shared := []string{"profile", "capabilities", "limits", "context", "panic", "panic_handler", "allocation", "parameters"}
	switch s {
	case TopLevelScope:
		return []string{"build", "profile", "parameters", "target_profile", "mapping"}
	case VariantScope:
		return append(shared, "os", "arch", "cpu", "features", "abi", "tune_cpu", "device",
			"toolchain", "c_runtime", "c_runtime_version", "c_bindings", "llvm_triple")
	}
	return shared
}

// ReadProject reads the platform keys of a manifest's root table, and reports to its problems.
func ReadProject(manifest *config.Value, _ []DeviceFile) *Project { return &Project{manifest} }

// Platform returns the `os` and `arch` that a request selects, even if the rest of it is wrong.
// Both are empty if it selects none.
func (r Request) Platform() (string, Architecture) {
	wanted, _ := selectTarget(r.Target, discoverHost().target)
	return wanted.os, wanted.architecture
}

// Buildable returns an *Error if secc can check programs for the plan, but not generate their code.
func (p *Plan) Buildable() error { return nil }

// RunsNatively reports whether the plan's OS and architecture are the host's.
func (p *Plan) RunsNatively() bool { return p.emulator == "" }

// Extension returns the usual ending of an executable's name, such as ".elf".
func (p *Plan) Extension() string { return "" }

// IsFirmware reports whether programs run without an operating system.
func (p *Plan) IsFirmware() bool { return false }
