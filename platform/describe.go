package platform

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/secc-lang/secc/internal/execution"
)

// descriptionVersion is that of the JSON form of a plan.
const descriptionVersion = 1

type capabilityDescription struct {
	Availability availability `json:"availability"`
	Activation   string       `json:"activation"`
	Enabled      bool         `json:"enabled"`
	Lowered      bool         `json:"compiler_support"`
}

type limitDescription struct {
	Value       any         `json:"value"` // a number, "none" or "unknown"
	Unit        string      `json:"unit"`
	Enforcement Enforcement `json:"enforcement"`
}

type deviceDescription struct {
	*Device
	Mappings    []deviceMapping    `json:"mappings,omitempty"`
	Peripherals []devicePeripheral `json:"peripherals,omitempty"`
	Interrupts  []deviceInterrupt  `json:"interrupts,omitempty"`
}

// description is the JSON form of a plan.
type description struct {
	Version       int                                       `json:"version"`
	Target        string                                    `json:"target,omitempty"`
	Variant       string                                    `json:"variant,omitempty"`
	Platform      string                                    `json:"platform"`
	OS            string                                    `json:"os"`
	Architecture  Architecture                              `json:"arch"`
	CPU           string                                    `json:"cpu"`
	TuneCPU       string                                    `json:"tune_cpu"`
	Features      []Feature                                 `json:"features"`
	ABI           string                                    `json:"abi"`
	WordBits      int                                       `json:"word_bits"`
	DeviceName    string                                    `json:"device,omitempty"`
	Device        *deviceDescription                        `json:"device_description,omitempty"`
	Layers        []string                                  `json:"layers"`
	Profile       string                                    `json:"profile"`
	Family        profileFamily                             `json:"family"`
	Capabilities  map[Capability]capabilityDescription      `json:"capabilities"`
	Limits        map[LimitName]limitDescription            `json:"limits"`
	Contexts      map[execution.Context]map[string][]string `json:"context"`
	Allocation    allocationMode                            `json:"allocation"`
	Panic         PanicStrategy                             `json:"panic"`
	Services      []runtimeService                          `json:"services"`
	Parameters    map[string]json.RawMessage                `json:"parameters"`
	BuildProfile  string                                    `json:"build_profile"`
	Optimization  string                                    `json:"optimization"`
	Backend       Backend                                   `json:"backend"`
	BackendPasses []string                                  `json:"backend_optimizations"`
	Buildable     bool                                      `json:"buildable"`
	Provenance    map[string]describedFact                  `json:"provenance"`
	Fingerprints  Fingerprints                              `json:"fingerprints"`
}

// MarshalJSON implements json.Marshaler.
func (p *Plan) MarshalJSON() ([]byte, error) {
	d := description{
		Version: descriptionVersion, Target: p.projectTarget, Variant: p.variant, Platform: p.name, OS: p.os,
		Architecture: p.machine.Architecture, CPU: p.machine.CPU, TuneCPU: p.machine.TuneCPU, Features: append([]Feature{}, p.features...),
		ABI: p.machine.ABI, WordBits: 8 * p.machine.WordBytes, Layers: p.OwnLayers(),
		Profile: p.targetProfile, Family: p.family, Allocation: p.allocation, Panic: p.panic.Strategy, Services: p.services(),
		BuildProfile: p.profile.Name, Optimization: p.profile.Optimization.String(), Backend: p.profile.Backend,
		BackendPasses: p.profile.BackendPasses.Names(), Buildable: p.unbuildable == nil, Fingerprints: p.Fingerprints(),
		Capabilities: map[Capability]capabilityDescription{}, Limits: map[LimitName]limitDescription{},
		Contexts: map[execution.Context]map[string][]string{}, Parameters: map[string]json.RawMessage{}, Provenance: map[string]describedFact{},
	}
	if device := p.device; device != nil {
		d.DeviceName, d.Device = device.Name, &deviceDescription{device, device.mappings, device.peripherals, device.interrupts}
	}
	for capability, state := range p.capabilities {
		activation := "disabled"
		if state.Enabled {
			activation = "enabled"
		}
		d.Capabilities[capability] = capabilityDescription{state.Availability, activation, state.Enabled, state.Lowered}
	}
	for name, limit := range p.limits {
		described := limitDescription{Value: limit.Bound, Unit: "bytes", Enforcement: limit.Enforcement}
		if name.isCount() {
			described.Unit = "count"
		}
		if limit.Bound == Known {
			described.Value = limit.Value
		}
		d.Limits[name] = described
	}
	for context, forbidden := range p.forbidden {
		d.Contexts[context] = map[string][]string{"forbid": forbidden.Names()}
	}
	for _, parameter := range p.parameters {
		if d.Parameters[parameter.Name] = json.RawMessage(parameter.Text); parameter.Kind == StringParameter {
			d.Parameters[parameter.Name], _ = json.Marshal(parameter.Text) // every string has a JSON form
		}
	}
	for _, fact := range p.describeFacts() {
		d.Provenance[fact.Name] = fact
	}
	return json.Marshal(d)
}

// WriteText writes the facts as a table with their provenance, and then the fingerprints.
func (p *Plan) WriteText(w io.Writer) error {
	const widest = 44 // a longer list goes on in the next row
	var rows strings.Builder
	rows.WriteString("FACT\tVALUE\tLEVEL\tFROM\n")
	for _, fact := range p.describeFacts() {
		if fact.Fixity != overridable {
			fact.Source += " (" + string(fact.Fixity) + ")"
		}
		lines := wrapList(fact.Value, widest)
		fmt.Fprintf(&rows, "%s\t%s\t%s\t%s\n", fact.Name, lines[0], fact.Level, fact.Source)
		for _, line := range lines[1:] {
			fmt.Fprintf(&rows, "\t%s\t\t\n", line)
		}
	}
	rows.WriteString("\nFINGERPRINT\tHASH\n")
	for _, fingerprint := range p.Fingerprints().all() {
		fmt.Fprintf(&rows, "%s\t%s\n", fingerprint[0], fingerprint[1])
	}
	if p.unbuildable != nil {
		fmt.Fprintf(&rows, "\n%v\n", p.unbuildable)
	}
	return writeColumns(w, rows.String())
}

// wrapList breaks text after commas, into lines that are within a width where they can be.
func wrapList(text string, width int) []string {
	lines := []string{""}
	for item := range strings.SplitAfterSeq(text, ", ") {
		if last := lines[len(lines)-1]; last != "" && len(last)+len(item) > width {
			lines = append(lines, "")
		}
		lines[len(lines)-1] += item
	}
	return lines
}

// writeColumns aligns cells that are separated by tabs.
func writeColumns(w io.Writer, rows string) error {
	var aligned, trimmed strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, rows); err != nil {
		return err
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, trimmed.String())
	return err
}
