package platform

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
)

// Fingerprints are hashes of what a plan means, however it was written. Only Optimization depends
// on the tune CPU and the build profile.
type Fingerprints struct {
	Architecture string `json:"architecture"`
	Layout       string `json:"layout"`
	Memory       string `json:"memory"`
	Runtime      string `json:"runtime"`
	Execution    string `json:"execution"`
	ABI          string `json:"abi"`
	Link         string `json:"link"`
	Optimization string `json:"optimization"`
}

// all returns the names and the values, in the order of the fields.
func (f Fingerprints) all() [8][2]string {
	return [8][2]string{
		{"architecture", f.Architecture}, {"layout", f.Layout}, {"memory", f.Memory}, {"runtime", f.Runtime},
		{"execution", f.Execution}, {"abi", f.ABI}, {"link", f.Link}, {"optimization", f.Optimization},
	}
}

// Changed returns the names of the fingerprints that differ from another plan's.
func (f Fingerprints) Changed(other Fingerprints) (names []string) {
	before := other.all()
	for i, now := range f.all() {
		if now != before[i] {
			names = append(names, now[0])
		}
	}
	return names
}

// fingerprintVersion changes when the same meaning gets another hash.
const fingerprintVersion = 1

// digest hashes plain data. JSON sorts maps, and leaves out the unexported fields, which hold provenance.
func digest(name string, parts ...any) string {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(fmt.Sprintf("the %s fingerprint is not of plain data: %v", name, err))
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s %s", fingerprintVersion, name, text))
	return hex.EncodeToString(sum[:16])
}

// Fingerprints returns the plan's eight fingerprints.
func (p *Plan) Fingerprints() Fingerprints {
	device, machine, profile := cmp.Or(p.device, &Device{}), p.machine, p.profile
	profile.Name = ""
	regions := slices.SortedFunc(slices.Values(device.Regions), func(a, b Region) int { return cmp.Compare(a.Name, b.Name) })
	capabilities := map[Capability]capabilityStatus{}
	for capability, state := range p.capabilities {
		capabilities[capability] = state.capabilityStatus
	}
	memoryLimits, executionLimits := map[LimitName]Limit{}, map[LimitName]Limit{}
	for name, limit := range p.limits {
		if name.isCount() || name.isStack() {
			executionLimits[name] = limit
		} else {
			memoryLimits[name] = limit
		}
	}
	if stack := p.limits[MainStack]; p.isFirmware && stack.Bound != Known {
		stack.Value = device.DefaultStack // which the linker sets aside
		executionLimits[MainStack] = stack
	}
	features := append([]Feature{}, p.features...)
	return Fingerprints{
		Architecture: digest("architecture", machine.Architecture, machine.CPU, features, p.widths.floats, p.widths.atomics),
		Layout:       digest("layout", machine.WordBytes, p.stackAlignment, p.c),
		Memory:       digest("memory", regions, device.mappings, device.peripherals, memoryLimits, p.hardware),
		Runtime: digest("runtime", p.os, p.isFirmware, profile.Backend, p.layers, p.standIns, p.family, capabilities, p.panic, p.allocation, p.limits[HeapLimit],
			p.toolchain, device.Name, device.Board, device.Console, device.Clock, device.Termination),
		Execution: digest("execution", p.execution, p.forbidden, executionLimits, capabilities[Tasks], capabilities[Threads], capabilities[Interrupts],
			device.interrupts, device.PriorityBits, device.PLIC, device.CLINT, device.StackGuard),
		ABI:          digest("abi", p.name, machine.ABI, p.c),
		Link:         digest("link", p.format, p.extension, p.image, device.Code(), device.Data()),
		Optimization: digest("optimization", profile, machine.TuneCPU, p.tuning),
	}
}

// ParametersFingerprint hashes what source can ask of the project: its parameters, and the names
// of devices and boards that `@target` knows.
func (p *Plan) ParametersFingerprint() string {
	return digest("parameters", append([]Parameter{}, p.parameters...), p.Choices(SelectDevice), p.Choices(SelectBoard))
}

// CheckKey hashes all that the checker can learn from the plan, but for the provenance that errors quote.
func (p *Plan) CheckKey() string {
	fingerprints := p.Fingerprints()
	fingerprints.Optimization = ""
	return digest("check", p.uses, fingerprints, p.ParametersFingerprint(), p.CountsBytes(), p.profile.Instrument)
}

// BuildKey hashes all of the plan that an output depends on.
func (p *Plan) BuildKey() string {
	return digest("build", p.uses, p.Fingerprints(), p.ParametersFingerprint())
}
