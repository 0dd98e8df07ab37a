package platform

import (
	"slices"
	"strings"
)

const virtualPlatform = "vm"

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
	parts := strings.Split(strings.ToLower(strings.TrimSpace(text)), "-")
	if os, isOS := CanonicalOS(parts[0]); isOS && len(parts) <= 2 {
		architecture, ok := CanonicalArchitecture(parts[len(parts)-1])
		return target{os: os, architecture: architecture, head: parts[len(parts)-1]}, ok
	}
	architecture, ok := CanonicalArchitecture(parts[0])
	if !ok {
		return target{}, false
	}
	// The vendor may be "none", which also names an OS, so the later place is tried first.
	for at := min(2, len(parts)-1); at >= 1 && len(parts)-at <= 2; at-- {
		os, isOS := CanonicalOS(parts[at])
		if !isOS {
			os, isOS = CanonicalOS(strings.TrimRight(parts[at], "0123456789."))
		}
		if isOS {
			return target{os, architecture, parts[0], strings.Join(parts[at+1:], "")}, true
		}
	}
	return target{}, false
}

// Selector is an argument of `@target`.
type Selector string

// The selectors.
const (
	SelectOS           Selector = "os"
	SelectArchitecture Selector = "arch"
	SelectCPU          Selector = "cpu"
	SelectDevice       Selector = "device"
	SelectBoard        Selector = "board"
)

// Matches reports whether a selector's value is the plan's, and whether any plan could have it.
func (p *Plan) Matches(selector Selector, value string) (matches, known bool) {
	value = strings.ToLower(value)
	switch selector {
	case SelectOS:
		os, known := CanonicalOS(value)
		return os == p.os, known
	case SelectArchitecture:
		architecture, known := CanonicalArchitecture(value)
		return architecture == p.machine.Architecture, known
	case SelectCPU:
		matches = value == p.machine.CPU
	case SelectDevice:
		matches = p.device != nil && value == p.device.Name
	case SelectBoard:
		matches = p.device != nil && value == p.device.Board
	}
	return matches, matches || slices.Contains(p.Choices(selector), value)
}

// Choices returns the values that a selector can have, sorted, without aliases.
func (p *Plan) Choices(selector Selector) []string {
	var choices []string
	switch selector {
	case SelectOS:
		return sortedKeys(builtIn().systems)
	case SelectArchitecture:
		return sortedKeys(builtIn().architectures)
	case SelectCPU:
		return allCPUs()
	case SelectDevice, SelectBoard:
		choices = builtInDeviceNames() // each of these is its own board
		for _, device := range p.devices {
			if selector == SelectDevice {
				choices = append(choices, device.Name)
			} else {
				choices = append(choices, device.Board)
			}
		}
	}
	slices.Sort(choices)
	return slices.Compact(choices)
}

func allCPUs() (all []string) {
	for _, architecture := range builtIn().architectures {
		all = append(all, sortedKeys(architecture.cpus)...)
	}
	slices.Sort(all)
	return all
}
