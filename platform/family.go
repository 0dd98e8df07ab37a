package platform

import (
	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/hardware"
)

// familyEntry describes the processors that take interrupts in one way. registry.toml explains the fields.
type familyEntry struct {
	controller          execution.Controller
	firstLine, lastLine int
	interrupts, vectors []string
	entryBytes          []int
	stackGuard, clock   string
	layers              []string // those of the controller

	clockInterrupt                      string
	faults, reserved, reservedWithTasks []string
	controls                            map[execution.Control][]string
}

// family returns the entry of a CPU's family, which is zero if the CPU runs no firmware.
func (r *registry) family(cpu cpuEntry) familyEntry {
	v := r.root.Get("family").Get(cpu.family)
	if v == nil {
		return familyEntry{}
	}
	return familyEntry{
		controller:        execution.Controller(text(v.Get("controller"))),
		firstLine:         number(v.Get("first_line")),
		lastLine:          number(v.Get("last_line")),
		interrupts:        v.Get("interrupts").Texts(),
		vectors:           v.Get("vectors").Texts(),
		entryBytes:        numbers(v.Get("entry_bytes")),
		stackGuard:        text(v.Get("stack_guard")),
		clock:             text(v.Get("clock")),
		layers:            v.Get("controller_layers").Texts(),
		clockInterrupt:    text(v.Get("clock_interrupt")),
		faults:            v.Get("faults").Texts(),
		reserved:          v.Get("reserved").Texts(),
		reservedWithTasks: v.Get("reserved_with_tasks").Texts(),
		controls:          readTable[execution.Control](v.Get("controls"), (*config.Value).Texts),
	}
}

// FirmwareCPUs lists the CPUs that can run firmware, by architecture and name. It serves `secc device import`.
func FirmwareCPUs() (cpus []hardware.CPU) {
	r := builtIn()
	for _, name := range convert[Architecture](sortedKeys(r.architectures)) {
		architecture := r.architectures[name]
		for _, key := range sortedKeys(architecture.cpus) {
			cpu := architecture.cpus[key]
			if family := r.family(cpu); family.controller != "" {
				cpus = append(cpus, hardware.CPU{
					Name: key, WordBytes: architecture.wordBytes, Features: convert[string](architecture.features.closure(cpu.features...)),
					HasNVIC: family.controller == execution.NVIC, NeedsPLIC: family.controller == execution.PLIC,
					FirstLine: family.firstLine, LastLine: family.lastLine,
					Interrupts: family.interrupts, StackGuard: family.stackGuard, Clock: family.clock,
				})
			}
		}
	}
	return cpus
}
