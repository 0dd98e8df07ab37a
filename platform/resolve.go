package platform

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Resolve turns a request into a plan. Its errors are of type *Error.
func Resolve(request Request) (*Plan, error) {
	plan, err := resolve(request, discoverHost())
	if err != nil {
		return nil, err
	}
	return plan, nil
}

func resolve(request Request, host host) (*Plan, *Error) {
	wanted, err := selectTarget(request.Target, host.target)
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
	plan := &Plan{
		name:    wanted.name(),
		os:      wanted.os,
		machine: Machine{Architecture: wanted.architecture, WordBytes: architecture.WordBytes},
		image: Image{
			ELFMachine:  architecture.ELFMachine,
			BaseAddress: entry.BaseAddress, PageBytes: entry.PageBytes, Entry: "_start",
		},
		profile: profile,
		layers:  slices.Concat([]string{"portable"}, definitions.Systems[wanted.os].Layers, []string{wanted.name()}),
	}
	if wanted.name() != host.name() {
		plan.emulator = architecture.Emulator
	}
	if err := plan.resolveMachine(request, wanted, host); err != nil {
		return nil, err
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
	return wanted, nil
}

// target is a platform as its name or a triple gives it.
type target struct {
	os           string
	architecture Architecture
	head, ending string // a triple's first part, and its ABI part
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
			return target{os, architecture, parts[0], strings.Join(parts[at+1:], "")}, true
		}
	}
	return target{}, false
}
