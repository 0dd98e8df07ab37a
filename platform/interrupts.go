package platform

import (
	"slices"

	"github.com/secc-lang/secc/internal/execution"
)

// firstLineVector is the vector of the device's interrupt 0, in every family.
const firstLineVector = 16

// Vectors returns the names of the interrupts by vector: the processor's own, and from 16 up those
// of the device. A vector that means nothing has the empty name.
func (p *Plan) Vectors() []string {
	if p.execution.Controller == "" {
		return nil
	}
	names := make([]string, firstLineVector)
	copy(names, p.cpuFamily.vectors)
	for _, interrupt := range p.device.interrupts {
		vector := firstLineVector + interrupt.Number
		names = append(names, make([]string, max(vector+1-len(names), 0))...)
		names[vector] = interrupt.Name
	}
	return names
}

// Lines returns every interrupt, in the order of their vectors.
func (p *Plan) Lines() (lines []execution.Line) {
	for vector, name := range p.Vectors() {
		switch {
		case name == "":
		case vector >= firstLineVector:
			lines = append(lines, p.line(name, vector, "*"))
		case p.device.CLINT != nil || name != "MachineSoftware" && name != "MachineTimer":
			lines = append(lines, p.line(name, vector, name))
		}
	}
	return lines
}

// line describes an interrupt that the lists of the CPU's family know by a key.
func (p *Plan) line(name string, vector int, key string) execution.Line {
	family := &p.cpuFamily
	line := execution.Line{
		Name: name, Vector: vector, Number: vector - firstLineVector,
		IsFault:    slices.Contains(family.faults, key),
		IsReserved: slices.Contains(family.reserved, key) || p.uses.Tasks && slices.Contains(family.reservedWithTasks, key),
		IsClocks:   p.device.Clock != nil && family.clockInterrupt == key,
	}
	for _, control := range []execution.Control{execution.Enabling, execution.Pending, execution.Clearing, execution.Polling, execution.Prioritising} {
		if slices.Contains(family.controls[control], key) {
			line.Controls = append(line.Controls, control)
		}
	}
	return line
}

// HandlersSaveRegisters reports whether the processor enters handlers without saving any register,
// so that an ordinary function cannot be one.
func (p *Plan) HandlersSaveRegisters() bool {
	return p.isFirmware && p.cpuFamily.controller == execution.PLIC
}
