package platform

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
)

// Request is what a user asks for. The empty string selects the default of each field.
type Request struct {
	Target               string // a platform's name, an alias or a triple; by default the host
	CPU                  string // a processor of the platform's architecture; by default its baseline
	Profile              string // "debug" (the default), "release" or "size"
	BackendOptimizations string // "all", "none" or a comma-separated list; by default the profile's
}

// Resolve turns a request into a plan. Its errors are of type *Error.
func Resolve(request Request) (*Plan, error) {
	plan, err := resolve(request, discoverHost())
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// discoverHost names the machine that secc runs on. Nothing else looks at the host.
func discoverHost() target {
	host, ok := parseTarget(runtime.GOOS + "-" + runtime.GOARCH)
	if !ok {
		return target{os: runtime.GOOS, architecture: Architecture(runtime.GOARCH)}
	}
	return host
}

func resolve(request Request, host target) (*Plan, *Error) {
	wanted, err := selectTarget(request.Target, host)
	if err != nil {
		return nil, err
	}
	profile, err := resolveProfile(request)
	if err != nil {
		return nil, err
	}
	definitions := builtIn()
	entry := definitions.Platforms[wanted.name()]
	architecture := definitions.Architectures[string(wanted.architecture)]
	entry.CPU = cmp.Or(strings.ToLower(request.CPU), entry.CPU)
	cpu := definitions.CPUs[entry.CPU]
	if cpu.Architecture != wanted.architecture {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(definitions.CPUs)), func(name string) bool {
			return definitions.CPUs[name].Architecture != wanted.architecture
		})
		return nil, unknown(UnknownDefinition, string(wanted.architecture)+" processor", request.CPU, names)
	}
	entry.ABI = cmp.Or(cpu.ABI, entry.ABI)
	plan := &Plan{
		name:     wanted.name(),
		os:       wanted.os,
		machine:  Machine{wanted.architecture, architecture.WordBytes, entry.CPU, entry.CPU, entry.ABI},
		features: cpu.Features,
		image: Image{
			ELFMachine: architecture.ELFMachine, ELFFlags: definitions.ABIs[entry.ABI].ELFFlags | cpu.ELFFlags,
			BaseAddress: entry.BaseAddress, PageBytes: entry.PageBytes, Entry: "_start",
		},
		profile: profile,
		layers:  slices.Concat([]string{"portable"}, definitions.Systems[wanted.os].Layers, []string{wanted.name()}),
	}
	if wanted.name() != host.name() {
		plan.emulator = architecture.Emulator
	}
	return plan, nil
}

// selectTarget finds the platform that text names, and makes sure that secc can build for it.
func selectTarget(text string, host target) (target, *Error) {
	definitions := builtIn()
	names := slices.Sorted(maps.Keys(definitions.Platforms))
	wanted := host
	if text != "" {
		var ok bool
		if wanted, ok = parseTarget(text); !ok {
			return wanted, unknown(UnknownDefinition, "platform", text, names)
		}
	}
	entry := definitions.Platforms[wanted.name()]
	if entry.CPU == "" {
		buildable := slices.DeleteFunc(names, func(name string) bool { return definitions.Platforms[name].CPU == "" })
		return wanted, &Error{
			MissingBackendSupport, fmt.Sprintf("the platform `%s` is not implemented yet", wanted.name()),
			"choose one with --target: " + strings.Join(buildable, ", "),
		}
	}
	switch wanted.ending {
	case "", "gnu", "musl":
	default:
		if !slices.Contains(definitions.ABIs[entry.ABI].Endings, wanted.ending) {
			return wanted, &Error{
				UnsupportedCombination, fmt.Sprintf("secc has no ABI `%s` for `%s`", wanted.ending, wanted.name()),
				fmt.Sprintf("`--target %s` selects the ABI %s", wanted.name(), entry.ABI),
			}
		}
	}
	return wanted, nil
}

// target is a platform as its name or a triple gives it.
type target struct {
	os           string
	architecture Architecture
	ending       string // a triple's ABI part
}

func (t target) name() string {
	if t.os == string(t.architecture) {
		return t.os
	}
	return t.os + "-" + string(t.architecture)
}

// parseTarget reads OS-ARCH or ARCH[-VENDOR]-OS[VERSION][-ABI].
func parseTarget(text string) (target, bool) {
	parts := strings.Split(strings.ToLower(text), "-")
	if os, isOS := CanonicalOS(parts[0]); isOS && len(parts) <= 2 {
		architecture, ok := CanonicalArchitecture(parts[len(parts)-1])
		return target{os: os, architecture: architecture}, ok
	}
	architecture, ok := CanonicalArchitecture(parts[0])
	if !ok {
		return target{}, false
	}
	// The vendor may be "none", which also names an OS, so the later place is tried first.
	for at := min(2, len(parts)-1); at >= 1 && len(parts)-at <= 2; at-- {
		if os, isOS := CanonicalOS(strings.TrimRight(parts[at], "0123456789.")); isOS {
			return target{os, architecture, strings.Join(parts[at+1:], "")}, true
		}
	}
	return target{}, false
}
