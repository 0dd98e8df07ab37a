package platform

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
)

// catalogueVersion is that of the JSON form of a Catalogue.
const catalogueVersion = 1

// Catalogue lists what a request can name, and what secc can do for each.
type Catalogue struct {
	Version       int             `json:"version"`
	Platforms     []PlatformEntry `json:"platforms"`
	CPUs          []CPUEntry      `json:"cpus"`
	Features      []FeatureEntry  `json:"features"`
	Devices       []DeviceEntry   `json:"devices"`
	Profiles      []ProfileEntry  `json:"profiles"`
	BuildProfiles []string        `json:"build_profiles"`
}

// PlatformEntry describes a platform.
type PlatformEntry struct {
	Name         string       `json:"name"`
	OS           string       `json:"os"`
	Architecture Architecture `json:"arch"`
	CPU          string       `json:"default_cpu"`
	ABIs         []string     `json:"abis"`
	Commands     []string     `json:"commands"` // those of `plan`, `check`, `build` and `run` that work
}

// CPUEntry describes a CPU.
type CPUEntry struct {
	Name         string       `json:"name"`
	Architecture Architecture `json:"arch"`
	Features     []Feature    `json:"features"`
}

// FeatureEntry describes a feature.
type FeatureEntry struct {
	Name         Feature      `json:"name"`
	Architecture Architecture `json:"arch"`
	Needs        []Feature    `json:"needs"`
	Conflicts    []Feature    `json:"conflicts"`
}

// DeviceEntry describes a device.
type DeviceEntry struct {
	Name     string   `json:"name"`
	CPU      string   `json:"cpu"`
	Flash    uint64   `json:"flash"` // in bytes, as is RAM
	RAM      uint64   `json:"ram"`
	BuiltIn  bool     `json:"built_in"`
	Commands []string `json:"commands"`
}

// ProfileEntry describes a target profile.
type ProfileEntry struct {
	Name         string   `json:"name"`
	Base         string   `json:"base,omitempty"`
	Capabilities []string `json:"capabilities"` // that it switches on
}

// List returns the built-in definitions, with those of a project if it is not nil.
func List(project *Project) Catalogue {
	if project == nil {
		project = &Project{}
	}
	r := builtIn()
	c := Catalogue{Version: catalogueVersion, BuildProfiles: project.buildProfileNames()}
	for _, name := range sortedKeys(r.platforms) {
		t, _ := parseTarget(name)
		entry := r.platforms[name]
		if entry.abis == nil {
			entry.abis = r.architectures[t.architecture].abis
		}
		c.Platforms = append(c.Platforms, PlatformEntry{name, t.os, t.architecture, entry.cpu, slices.Clone(entry.abis), commands(entry)})
	}
	for _, name := range convert[Architecture](sortedKeys(r.architectures)) {
		table, cpus := r.architectures[name].features, r.architectures[name].cpus
		for _, cpu := range sortedKeys(cpus) {
			c.CPUs = append(c.CPUs, CPUEntry{cpu, name, append([]Feature{}, table.closure(cpus[cpu].features...)...)})
		}
		for _, feature := range convert[Feature](sortedKeys(table)) {
			c.Features = append(c.Features, FeatureEntry{feature, name, slices.Clone(table[feature].needs), slices.Clone(table[feature].conflicts)})
		}
	}
	addDevice := func(d *Device, isBuiltIn bool) {
		entry := r.platforms[target{os: "baremetal", architecture: d.Architecture}.name()]
		c.Devices = append(c.Devices, DeviceEntry{d.Name, d.CPU, d.first(FlashRegion).Size, d.ramBytes(), isBuiltIn, commands(entry)})
	}
	for _, name := range builtInDeviceNames() {
		file, _ := builtInDeviceFile(name)
		addDevice(readDevice(file, &config.Problems{}), true)
	}
	for _, device := range project.devices {
		addDevice(device, false)
	}
	c.Profiles = listProfiles(project)
	return c
}

func commands(entry platformEntry) []string {
	if entry.native {
		return []string{"plan", "check", "build", "run"}
	}
	return []string{"plan", "check"}
}

func listProfiles(project *Project) (profiles []ProfileEntry) {
	for _, family := range builtIn().root.Get("target_profile").Entries() {
		profiles = append(profiles, ProfileEntry{family.Key, "", slices.Concat(family.Get("required").Texts(), family.Get("on").Texts())})
	}
	for _, name := range sortedKeys(project.targetProfiles) {
		derived, on := project.targetProfiles[name], []string{}
		for _, capability := range switchedCapabilities() {
			if derived.capabilities[capability].value {
				on = append(on, string(capability))
			}
		}
		profiles = append(profiles, ProfileEntry{name, derived.base.value, on})
	}
	return profiles
}

// WriteText writes one table for each kind of definition.
func (c Catalogue) WriteText(w io.Writer) error {
	var rows strings.Builder
	rows.WriteString("PLATFORM\tDEFAULT CPU\tABIS\tSECC CAN\n")
	for _, p := range c.Platforms {
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\n", p.Name, p.CPU, join(p.ABIs), join(p.Commands))
	}
	rows.WriteString("\nCPU\tARCH\tFEATURES\n")
	for _, cpu := range c.CPUs {
		fmt.Fprintf(&rows, "%s\t%s\t%s\n", cpu.Name, cpu.Architecture, join(cpu.Features))
	}
	rows.WriteString("\nFEATURE\tARCH\tNEEDS\tCONFLICTS WITH\n")
	for _, f := range c.Features {
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\n", f.Name, f.Architecture, join(f.Needs), join(f.Conflicts))
	}
	rows.WriteString("\nDEVICE\tCPU\tFLASH\tRAM\tSECC CAN\n")
	for _, d := range c.Devices {
		flash := "none"
		if d.Flash != 0 {
			flash = config.FormatSize(d.Flash)
		}
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\t%s\n", d.Name, d.CPU, flash, config.FormatSize(d.RAM), join(d.Commands))
	}
	rows.WriteString("\nTARGET PROFILE\tBASE\tSWITCHES ON\n")
	for _, p := range c.Profiles {
		fmt.Fprintf(&rows, "%s\t%s\t%s\n", p.Name, p.Base, join(p.Capabilities))
	}
	fmt.Fprintf(&rows, "\nBUILD PROFILE\n%s\n", strings.Join(c.BuildProfiles, "\n"))
	return writeColumns(w, rows.String())
}
