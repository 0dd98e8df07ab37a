package platform

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed registry.toml
var registryText string

// registry is the decoded form of registry.toml.
type registry struct {
	Systems       map[string]systemEntry               `toml:"os"`
	Architectures map[string]architectureEntry         `toml:"architecture"`
	Features      map[Architecture]featureTable        `toml:"feature"`
	CPUs          map[Architecture]map[string]cpuEntry `toml:"cpu"`
	ABIs          map[string]abiEntry                  `toml:"abi"`
	Platforms     map[string]platformEntry             `toml:"platform"`
}

type systemEntry struct {
	Aliases []string `toml:"aliases"`
	Layers  []string `toml:"layers"`
}

type architectureEntry struct {
	Aliases    []string `toml:"aliases"`
	WordBytes  int      `toml:"word_bytes"`
	ELFMachine uint16   `toml:"elf_machine"`
	Emulator   string   `toml:"emulator"`
	ABIs       []string `toml:"abis"`
}

type featureEntry struct {
	Needs    []Feature `toml:"needs"`
	Host     string    `toml:"host"`
	ELFFlags uint32    `toml:"elf_flags"`
}

type cpuEntry struct {
	Features []Feature `toml:"features"`
	Triple   string    `toml:"triple"`
	Tuning
}

// Tuning is what the scheduler knows of a CPU.
type Tuning struct {
	IssueWidth  int   `toml:"issue_width"`  // instructions in a cycle
	LoadLatency uint8 `toml:"load_latency"` // cycles that a load adds to an instruction
}

// Tuning returns the costs of the CPU that the code is tuned for.
func (p *Plan) Tuning() Tuning {
	return builtIn().CPUs[p.machine.Architecture][p.machine.TuneCPU].Tuning
}

type abiEntry struct {
	ELFFlags uint32    `toml:"elf_flags"`
	Endings  []string  `toml:"endings"`
	Needs    []Feature `toml:"needs"`
}

type platformEntry struct {
	CPU         string `toml:"cpu"`
	BaseAddress uint64 `toml:"base_address"`
	PageBytes   uint64 `toml:"page_bytes"`
}

// builtIn returns the embedded registry, which nothing may change.
var builtIn = sync.OnceValue(func() *registry {
	var definitions registry
	if err := toml.NewDecoder(strings.NewReader(registryText)).DisallowUnknownFields().Decode(&definitions); err != nil {
		panic(fmt.Sprintf("the embedded platform registry is malformed: %v", err))
	}
	return &definitions
})

// CanonicalOS returns the registry's name for an operating system or one of its aliases.
func CanonicalOS(name string) (string, bool) {
	name = strings.ToLower(name)
	for canonical, entry := range builtIn().Systems {
		if name == canonical || slices.Contains(entry.Aliases, name) {
			return canonical, true
		}
	}
	return "", false
}

// CanonicalArchitecture returns the registry's name for an instruction set or one of its aliases.
func CanonicalArchitecture(name string) (Architecture, bool) {
	name = strings.ToLower(name)
	for canonical, entry := range builtIn().Architectures {
		if name == canonical || slices.Contains(entry.Aliases, name) {
			return Architecture(canonical), true
		}
	}
	return "", false
}

// KnownCPU reports whether the registry has a CPU of this name, for any architecture.
func KnownCPU(name string) bool {
	for _, cpus := range builtIn().CPUs {
		if _, known := cpus[strings.ToLower(name)]; known {
			return true
		}
	}
	return false
}

// ArchitectureOfELF returns the architecture of the objects with an ELF machine number.
func ArchitectureOfELF(machine uint16) (Architecture, bool) {
	for name, entry := range builtIn().Architectures {
		if machine != 0 && entry.ELFMachine == machine {
			return Architecture(name), true
		}
	}
	return "", false
}
