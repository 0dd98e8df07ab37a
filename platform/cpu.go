package platform

const nativeCPU = "native"

func (r *resolver) cpu() cpuEntry {
	return r.architectures[r.plan.machine.Architecture].cpus[r.plan.machine.CPU]
}

func (r *resolver) wantedCPU() setting[string] {
	return highest(r.scopes, func(s *scope) setting[string] { return s.cpu })
}

func (r *resolver) resolveCPU() {
	p, wanted := r.plan, r.wantedCPU()
	cpus := r.architectures[p.machine.Architecture].cpus
	cpu, fixity := setting[string]{r.platforms[p.name].cpu, r.byPlatform()}, overridable
	for name, entry := range cpus {
		if entry.triple != "" && entry.triple == r.wanted.head {
			cpu = setting[string]{name, r.wantedFrom}
		}
	}
	if device := p.device; device != nil {
		cpu, fixity = setting[string]{device.CPU, device.origin("cpu")}, fixedByDevice
		if _, _, known := r.findCPU(wanted.value); (known || wanted.value == nativeCPU) && wanted.value != device.CPU {
			r.conflict(wanted.at, "device %s needs CPU %s, but %s selects %s", device.Name, device.CPU, wanted.subject(), wanted.value).
				NoteAt(cpu.at, "the requirement is here")
			return
		}
	}
	if cpu = r.chooseCPU(wanted, cpu); p.isFirmware && cpus[cpu.value].family == "" {
		r.conflict(cpu.at, "the CPU `%s` needs an operating system, but the platform is `%s`", cpu.value, p.name)
	}
	tuned := setting[string]{cpu.value, origin{level: cpu.level, why: "as cpu"}}
	tuned = r.chooseCPU(highest(r.scopes, func(s *scope) setting[string] { return s.tuneCPU }), tuned)
	p.machine.CPU, p.machine.TuneCPU, p.tuning = cpu.value, tuned.value, cpus[tuned.value].tuning
	p.cpuFamily = r.family(r.cpu())
	r.record("cpu", cpu, fixity)
	r.record("tune_cpu", tuned, overridable)
}

// chooseCPU checks a CPU that the user names. That called "native" is the default, with more features.
func (r *resolver) chooseCPU(wanted, byDefault setting[string]) setting[string] {
	if !wanted.isSet() {
		return byDefault
	}
	own := r.plan.machine.Architecture
	architecture, _, known := r.findCPU(wanted.value)
	if wanted.value == nativeCPU {
		architecture, known = r.host.architecture, true
	}
	switch choices := sortedKeys(r.architectures[own].cpus); {
	case !known:
		unknown(&r.problems, wanted.at, "CPU", wanted.value, choices)
	case architecture != own:
		r.conflict(wanted.at, "the CPU `%s` is for %s, but the platform is `%s`", wanted.value, architecture, r.plan.name).
			Helpf("choose another platform, or one of %s", join(choices))
	case wanted.value != nativeCPU:
		return wanted
	}
	return byDefault
}
