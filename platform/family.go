package platform

// FirmwareCPU is a CPU that a device can have, with what its family allows in a device file.
type FirmwareCPU struct {
	Name                string
	WordBytes           int
	Features            []Feature
	Controller          Controller
	FirstLine, LastLine int      // the numbers that a device's interrupts can have
	Interrupts          []string // the processor's own, whose names are taken
	StackGuard, Clock   string   // the values of `stack_guard` and of the clock's `source`
}

// FirmwareCPUs lists the CPUs that can run firmware, by architecture and name.
func FirmwareCPUs() (cpus []FirmwareCPU) {
	r := builtIn()
	for _, name := range convert[Architecture](sortedKeys(r.architectures)) {
		architecture := r.architectures[name]
		for _, key := range sortedKeys(architecture.cpus) {
			cpu := architecture.cpus[key]
			if family := r.family(cpu); family.controller != "" {
				cpus = append(cpus, FirmwareCPU{
					Name: key, WordBytes: int(architecture.wordBytes), Features: architecture.features.closure(cpu.features...),
					Controller: family.controller, FirstLine: family.firstLine, LastLine: family.lastLine,
					Interrupts: family.interrupts, StackGuard: family.stackGuard, Clock: family.clock,
				})
			}
		}
	}
	return cpus
}
