// Package platform resolves a request for a target into a Plan, the one source of target facts.
//
// Resolve settles the platform and its device, then the processor, then the target profile with
// its capabilities, limits and policies. The plan that it returns never changes, and remembers
// which level of configuration gave each fact.
package platform

import (
	"slices"

	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/hardware"
)

// Architecture is an instruction set. Outside this package, only the table that picks a back end compares it.
type Architecture string

// The architectures of the registry.
const (
	AMD64   Architecture = "amd64"
	ARM64   Architecture = "arm64"
	ARM32   Architecture = "arm32"
	RISCV32 Architecture = "riscv32"
)

// Feature is an optional part of an instruction set, such as "popcnt" or "hwdiv".
type Feature string

// Machine holds the facts of the processor. Every one that secc knows is little-endian.
type Machine struct {
	Architecture Architecture
	WordBytes    int // also the size of a pointer, and the widest integer that needs no helper
	CPU, TuneCPU string
	ABI          string
}

// Tuning is what the scheduler knows of a CPU.
type Tuning struct {
	IssueWidth  int   // instructions in a cycle
	LoadLatency uint8 // cycles that a load adds to an instruction
}

// CData holds the facts about C's types that differ between targets of one word size.
type CData struct {
	SignedChar            bool
	LongDoubleBytes       int
	UnnamedBitFieldsAlign bool // an unnamed bit-field raises the alignment of its struct
	VariadicsOnStack      bool // the extra arguments of a variadic call use no register
	PackedArguments       bool // arguments skip no register, and one on the stack takes only its own size and alignment
}

// Image holds what the object writer and the linker need to know.
type Image struct {
	ELFMachine  uint16
	ELFFlags    uint32
	BaseAddress uint64
	PageBytes   uint64 // segments are aligned to it
	Entry       string
}

// Plan is the frozen result of resolution. Its accessors return copies, so stages share one freely.
//
// A new field that can change an output or a warning must also go into one of the Fingerprints.
type Plan struct {
	projectTarget, variant string

	name, os          string
	isFirmware        bool
	uses              execution.Uses
	machine           Machine
	cpuFamily         familyEntry // zero unless the CPU can run firmware
	features          []Feature
	widths            widths
	stackAlignment    int
	tuning            Tuning
	c                 CData
	image             Image
	format, extension string
	layers            []string
	standIns          int // how many layers after the first are borrowed
	device            *Device
	hardware          hardware.Setup
	execution         execution.Model
	toolchain         []string // what the variant says about C, which secc only keeps

	targetProfile string
	family        profileFamily
	capabilities  map[Capability]capabilityState
	limits        map[LimitName]Limit
	forbidden     map[execution.Context]execution.Operations
	panic         Panic
	allocation    allocationMode

	profile    Profile
	traits     BackendTraits // of the profile's back end
	parameters []Parameter
	devices    []*Device // the project's, whose names `@target` knows

	emulator    string
	isHosts     bool
	unbuildable *Error
	facts       []fact
}

// ProjectTarget returns the key of the manifest's target, or "".
func (p *Plan) ProjectTarget() string { return p.projectTarget }

// Variant returns the key of the manifest's variant, or "".
func (p *Plan) Variant() string { return p.variant }

// Name returns the platform's name, such as "linux-arm32".
func (p *Plan) Name() string { return p.name }

// OS returns the value that `@target(os: ...)` matches.
func (p *Plan) OS() string { return p.os }

// IsFirmware reports whether programs run without an operating system.
func (p *Plan) IsFirmware() bool { return p.isFirmware }

// IsVirtual reports whether programs run in a virtual machine, which has no inline assembly.
func (p *Plan) IsVirtual() bool { return p.name == virtualPlatform }

// Machine returns the facts of the processor.
func (p *Plan) Machine() Machine { return p.machine }

// Has reports whether the processor has a feature.
func (p *Plan) Has(feature Feature) bool { return slices.Contains(p.features, feature) }

// AtomicWidths returns the widths in bits that the processor has atomic instructions for.
func (p *Plan) AtomicWidths() []int { return slices.Clone(p.widths.atomics) }

// Tuning returns the costs of the CPU that the code is tuned for.
func (p *Plan) Tuning() Tuning { return p.tuning }

// C returns the facts about C's types.
func (p *Plan) C() CData { return p.c }

// Image returns the facts of the output file.
func (p *Plan) Image() Image { return p.image }

// Extension returns the usual ending of an executable's name, such as ".elf".
func (p *Plan) Extension() string { return p.extension }

// Profile returns the build profile.
func (p *Plan) Profile() Profile { return p.profile }

// Emulator returns the program that runs a hosted output here, or "" if it runs directly.
func (p *Plan) Emulator() string { return p.emulator }

// RunsNatively reports whether the plan's OS and architecture are the host's.
func (p *Plan) RunsNatively() bool { return p.isHosts }

// Buildable returns an *Error if secc can check programs for the plan, but not generate their code.
func (p *Plan) Buildable() error {
	if p.unbuildable == nil {
		return nil
	}
	return p.unbuildable
}
