package platform

import "slices"

// Control is something that a program can ask of an interrupt controller.
type Control string

// The controls.
const (
	Enabling     Control = "enable" // and disabling, and asking which holds
	Pending      Control = "set_pending"
	Clearing     Control = "clear_pending"
	Polling      Control = "test_pending"
	Prioritising Control = "priority"
)

// Line is an interrupt of the processor or of the device.
type Line struct {
	Name   string
	Vector int // its index in Vectors
	// Number is the device file's. The processor's own interrupts continue the numbers below zero.
	Number     int
	IsFault    bool
	IsReserved bool // it cannot have a handler
	IsClocks   bool // the device's clock needs it
	Controls   []Control
}

// Lines returns every interrupt, in the order of their vectors.
func (p *Plan) Lines() (lines []Line) {
	if p.execution.Controller == "" {
		return nil
	}
	family, own := builtIn().root.Get("family").Get(p.cpuEntry().family), p.processorInterrupts()
	for vector, name := range p.Vectors() {
		line, key := Line{Name: name, Vector: vector, Number: vector - firstLineVector}, name
		if name == "" || line.Number < 0 && !slices.Contains(own, name) {
			continue
		}
		if line.Number >= 0 {
			key = "*"
		}
		line.IsFault = slices.Contains(family.Get("faults").Texts(), key)
		line.IsReserved = slices.Contains(family.Get("reserved").Texts(), key) ||
			p.uses.Tasks && slices.Contains(family.Get("reserved_with_tasks").Texts(), key)
		line.IsClocks = p.device.Clock != nil && text(family.Get("clock_interrupt")) == key
		for _, control := range []Control{Enabling, Pending, Clearing, Polling, Prioritising} {
			if slices.Contains(family.Get("controls").Get(string(control)).Texts(), key) {
				line.Controls = append(line.Controls, control)
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func (p *Plan) cpuEntry() cpuEntry {
	return builtIn().architectures[p.machine.Architecture].cpus[p.machine.CPU]
}

// HandlersSaveRegisters reports whether the processor enters handlers without saving any register,
// so that an ordinary function cannot be one.
func (p *Plan) HandlersSaveRegisters() bool {
	return p.isFirmware && builtIn().family(p.cpuEntry()).controller == PLIC
}

// IsMaskable reports whether a critical section holds a handler off.
func (Execution) IsMaskable(handler Root) bool { return handler.Interrupt != nonMaskable }

// controllerLayers returns the layers of the run time that drive the device's interrupt controller.
func (r *resolver) controllerLayers() []string {
	if r.plan.device == nil {
		return nil
	}
	return r.root.Get("family").Get(r.cpu().family).Get("controller_layers").Texts()
}
