package platform

import (
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/secc-lang/secc/internal/config"
)

//go:embed registry.toml
var registryText string

// registry is the decoded form of registry.toml. What a plan needs one entry of stays undecoded.
type registry struct {
	systems       map[string]systemEntry
	architectures map[Architecture]architectureEntry
	platforms     map[string]platformEntry
	abis          map[string]abiEntry
	root          *config.Value
}

type systemEntry struct {
	aliases, layers                      []string
	environment, format, extension, libc string
	ported                               bool
}

type architectureEntry struct {
	aliases, abis             []string
	wordBytes, stackAlignment int
	elfMachine                uint16
	emulator                  string
	widths
	c        CData
	features featureTable
	cpus     map[string]cpuEntry
	at       config.Place
}

// widths are those in bits that instructions exist for.
type widths struct{ floats, atomics []int }

type featureEntry struct {
	needs, conflicts []Feature
	host             string
	elfFlags         uint32
	fixed            bool
	widths
}

type cpuEntry struct {
	features, lacks []Feature
	triple, family  string
	tuning          Tuning
	at              config.Place
	atomics         []int
}

type abiEntry struct {
	elfFlags uint32
	endings  []string
	needs    []Feature
}

type platformEntry struct {
	cpu, standIn           string
	native                 bool
	baseAddress, pageBytes uint64
	compilerFlags          []string
	abis                   []string // if they are not the architecture's
	c                      *CData   // likewise
	at                     config.Place
}

// builtIn returns the embedded registry, which nothing may change.
var builtIn = sync.OnceValue(func() *registry {
	var problems config.Problems
	definitions := readRegistry(config.Parse("registry.toml", registryText, &problems))
	if problems.Failed() {
		panic(fmt.Sprintf("the embedded platform registry is malformed: %v", problems.Report()))
	}
	return definitions
})

func readRegistry(root *config.Value) *registry {
	root.Only("os", "environment", "architecture", "feature", "cpu", "family", "console", "abi", "platform", "compiler", "target_profile", "profile")
	r := &registry{root: root, architectures: map[Architecture]architectureEntry{}}
	r.systems = readTable[string](root.Get("os"), func(v *config.Value) systemEntry {
		v.Only("aliases", "layers", "environment", "format", "extension", "libc", "ported")
		return systemEntry{
			aliases: v.Get("aliases").Texts(), layers: v.Get("layers").Texts(), environment: text(v.Get("environment")),
			format: text(v.Get("format")), extension: text(v.Get("extension")), libc: text(v.Get("libc")), ported: flag(v.Get("ported")),
		}
	})
	for _, v := range root.Get("architecture").Entries() {
		v.Only("aliases", "abis", "word_bytes", "stack_alignment", "elf_machine", "emulator", "floats", "atomics", "c")
		r.architectures[Architecture(v.Key)] = architectureEntry{
			aliases: v.Get("aliases").Texts(), abis: v.Get("abis").Texts(), emulator: text(v.Get("emulator")),
			wordBytes: number(v.Get("word_bytes")), stackAlignment: number(v.Get("stack_alignment")),
			elfMachine: uint16(number(v.Get("elf_machine"))), widths: readWidths(v), c: *readCData(v.Get("c")), at: v.KeyAt,
			features: readTable[Feature](root.Get("feature").Get(v.Key), readFeature),
			cpus:     readTable[string](root.Get("cpu").Get(v.Key), readCPU),
		}
	}
	r.abis = readTable[string](root.Get("abi"), func(v *config.Value) abiEntry {
		v.Only("elf_flags", "endings", "needs")
		return abiEntry{uint32(number(v.Get("elf_flags"))), v.Get("endings").Texts(), names[Feature](v.Get("needs"))}
	})
	r.platforms = readTable[string](root.Get("platform"), func(v *config.Value) platformEntry {
		v.Only("cpu", "stand_in", "native", "base_address", "page_bytes", "cc", "abis", "c")
		return platformEntry{
			cpu: text(v.Get("cpu")), standIn: text(v.Get("stand_in")), native: flag(v.Get("native")),
			baseAddress: uint64(number(v.Get("base_address"))), pageBytes: uint64(number(v.Get("page_bytes"))),
			compilerFlags: v.Get("cc").Texts(), abis: v.Get("abis").Texts(), c: readCData(v.Get("c")), at: v.KeyAt,
		}
	})
	return r
}

func readFeature(v *config.Value) featureEntry {
	v.Only("needs", "conflicts", "host", "elf_flags", "fixed", "floats", "atomics")
	return featureEntry{
		names[Feature](v.Get("needs")), names[Feature](v.Get("conflicts")), text(v.Get("host")),
		uint32(number(v.Get("elf_flags"))), flag(v.Get("fixed")), readWidths(v),
	}
}

func readCPU(v *config.Value) cpuEntry {
	v.Only("features", "lacks", "atomics", "triple", "family", "issue_width", "load_latency")
	return cpuEntry{
		features: names[Feature](v.Get("features")),
		lacks:    names[Feature](v.Get("lacks")),
		triple:   text(v.Get("triple")),
		family:   text(v.Get("family")),
		tuning:   Tuning{number(v.Get("issue_width")), uint8(number(v.Get("load_latency")))},
		at:       v.KeyAt,
		atomics:  numbers(v.Get("atomics")),
	}
}

func readWidths(v *config.Value) widths {
	return widths{numbers(v.Get("floats")), numbers(v.Get("atomics"))}
}

func readCData(v *config.Value) *CData {
	if v.Only("signed_char", "long_double_bytes", "unnamed_bit_fields_align", "variadics_on_stack", "packed_arguments") == nil {
		return nil
	}
	return &CData{
		SignedChar:            flag(v.Get("signed_char")),
		LongDoubleBytes:       number(v.Get("long_double_bytes")),
		UnnamedBitFieldsAlign: flag(v.Get("unnamed_bit_fields_align")),
		VariadicsOnStack:      flag(v.Get("variadics_on_stack")),
		PackedArguments:       flag(v.Get("packed_arguments")),
	}
}

// findCPU returns the architecture that has a CPU.
func (r *registry) findCPU(name string) (Architecture, cpuEntry, bool) {
	for architecture, entry := range r.architectures {
		if cpu, known := entry.cpus[name]; known {
			return architecture, cpu, true
		}
	}
	return "", cpuEntry{}, false
}

func readTable[K ~string, V any](table *config.Value, read func(*config.Value) V) map[K]V {
	entries := table.Entries()
	decoded := make(map[K]V, len(entries))
	for _, entry := range entries {
		decoded[K(entry.Key)] = read(entry)
	}
	return decoded
}

// The getters below give the zero value for what is absent.

func text(v *config.Value) string {
	value, _ := v.Text()
	return value
}

func flag(v *config.Value) bool {
	value, _ := v.Bool()
	return value
}

func number(v *config.Value) int {
	value, _ := v.Int(0, math.MaxInt32)
	return int(value)
}

func numbers(array *config.Value) (all []int) {
	for _, item := range array.Items() {
		all = append(all, number(item))
	}
	return all
}

func names[T ~string](array *config.Value) []T { return convert[T](array.Texts()) }

func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, name := range from {
		to[i] = To(name)
	}
	return to
}

func sortedKeys[K ~string, V any](table map[K]V) []string {
	return convert[string](slices.Sorted(maps.Keys(table)))
}

func join[T ~string](list []T) string { return strings.Join(convert[string](list), ", ") }

// CanonicalOS returns the registry's name for an operating system or one of its aliases.
func CanonicalOS(name string) (string, bool) {
	name = strings.ToLower(name)
	for canonical, entry := range builtIn().systems {
		if name == canonical || slices.Contains(entry.aliases, name) {
			return canonical, true
		}
	}
	return "", false
}

// CanonicalArchitecture returns the registry's name for an instruction set or one of its aliases.
func CanonicalArchitecture(name string) (Architecture, bool) {
	name = strings.ToLower(name)
	for canonical, entry := range builtIn().architectures {
		if name == string(canonical) || slices.Contains(entry.aliases, name) {
			return canonical, true
		}
	}
	return "", false
}

// ArchitectureOfELF returns the architecture of the objects with an ELF machine number.
func ArchitectureOfELF(machine uint16) (Architecture, bool) {
	for name, entry := range builtIn().architectures {
		if machine != 0 && entry.elfMachine == machine {
			return name, true
		}
	}
	return "", false
}
