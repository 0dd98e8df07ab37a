// Package platform resolves a request for a target into a Plan, the one source of target facts.
package platform

import "slices"

// Architecture is an instruction set. Only the table that picks a back end compares it.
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

// Optimization is what the optimiser aims for.
type Optimization uint8

// The aims of the `debug`, `release` and `size` profiles.
const (
	OptimizeNone Optimization = iota
	OptimizeSpeed
	OptimizeSize
)

// BackendPasses is a set of the three passes that follow selection.
type BackendPasses uint8

// The back-end passes, in the order in which they always run.
const (
	RegisterAllocation BackendPasses = 1 << iota
	InstructionScheduling
	Peephole

	AllBackendPasses = RegisterAllocation | InstructionScheduling | Peephole
)

// Has reports whether pass is in the set.
func (s BackendPasses) Has(pass BackendPasses) bool { return s&pass != 0 }

// Profile is a build profile.
type Profile struct {
	Name          string
	Optimization  Optimization
	Debug         bool // emit line tables and call-frame information
	BackendPasses BackendPasses
}

// Machine holds the facts of the processor.
type Machine struct {
	Architecture Architecture
	WordBytes    int
	CPU, TuneCPU string
	ABI          string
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
type Plan struct {
	name, os string
	machine  Machine
	features []Feature
	image    Image
	profile  Profile
	layers   []string
	emulator string
}

// Name returns the platform's name, such as "linux-arm32".
func (p *Plan) Name() string { return p.name }

// OS returns the value that `@target(os: ...)` matches.
func (p *Plan) OS() string { return p.os }

// Machine returns the facts of the processor.
func (p *Plan) Machine() Machine { return p.machine }

// Has reports whether the processor has a feature.
func (p *Plan) Has(feature Feature) bool { return slices.Contains(p.features, feature) }

// Image returns the facts of the output file.
func (p *Plan) Image() Image { return p.image }

// Profile returns the build profile.
func (p *Plan) Profile() Profile { return p.profile }

// Layers returns the folders of the run time that apply, most general first.
func (p *Plan) Layers() []string { return slices.Clone(p.layers) }

// Emulator returns the program that runs the output on this host, or "" if it runs directly.
func (p *Plan) Emulator() string { return p.emulator }
