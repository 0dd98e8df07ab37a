package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Capability is something that a program may need of its environment.
type Capability string

// The capabilities that a target profile switches.
const (
	Process           Capability = "process"
	Heap              Capability = "heap"
	Threads           Capability = "threads"
	ThreadLocal       Capability = "thread_local"
	Tasks             Capability = "tasks"
	Scheduler         Capability = "scheduler"
	Detach            Capability = "detach"
	Synchronization   Capability = "synchronization"
	Atomics           Capability = "atomics"
	Interrupts        Capability = "interrupts"
	MMIO              Capability = "mmio"
	TaskLocal         Capability = "task_local"
	DynamicLinking    Capability = "dynamic_linking"
	StaticDestruction Capability = "static_destruction"
)

// The capabilities that have no switch: a program has them wherever the platform or device does.
const (
	Console     Capability = "console"
	Timer       Capability = "timer"
	Termination Capability = "termination"
)

// switchedCapabilities lists those that a target profile switches.
func switchedCapabilities() []Capability {
	return []Capability{
		Process, Heap, Threads, ThreadLocal, Tasks, Scheduler, Detach, Synchronization, Atomics, Interrupts, MMIO,
		TaskLocal, DynamicLinking, StaticDestruction,
	}
}

// availability says whether the platform has a capability.
type availability string

// The availabilities.
const (
	isSupported         availability = "supported"
	isUnsupported       availability = "unsupported"
	unknownAvailability availability = "unknown"
)

// capabilityStatus keeps apart what the platform can do, what the profile allows, and what secc can lower.
type capabilityStatus struct {
	Availability availability
	Enabled      bool
	Lowered      bool
}

type capabilityState struct {
	capabilityStatus
	from origin
}

// Require returns nil if a program may use a capability. Otherwise the message of the error
// completes "... needs the capability, ", and its help has the line to add, if one would do.
func (p *Plan) Require(c Capability) *Error {
	state := p.capabilities[c]
	refuse := func(id diag.ID, format string, args ...any) *config.Problem {
		return config.Errorf(id, config.Place{}, format, args...)
	}
	switch {
	case state.Availability != isSupported:
		return newError(p.explainMissing(c, refuse(diag.CapabilityMissing, "%s", p.whyMissing(c))))
	case !state.Enabled && c == MMIO && p.device == nil:
		return newError(refuse(diag.CapabilityDisabled, "which is disabled").
			Helpf("select a device that describes the registers, and %s", p.howToEnable(c)))
	case !state.Enabled && state.from.isUsers():
		return newError(refuse(diag.CapabilityDisabled, "which %s disables", state.from).Helpf("%s", p.howToEnable(c)))
	case !state.Enabled:
		return newError(refuse(diag.CapabilityDisabled, "which is off in the target profile `%s`", p.targetProfile).Helpf("%s", p.howToEnable(c)))
	case p.Lacks(Facility(c)):
		return newError(refuse(diag.MissingBackendSupport, "which the back end `%s` lacks", p.profile.Backend).Helpf("`secc backends` lists what each back end can do"))
	case !state.Lowered:
		return newError(refuse(diag.MissingBackendSupport, "which secc cannot generate code for yet"))
	case c == Process && !builtIn().systems[p.os].ported:
		return newError(refuse(diag.MissingPlatformImplementation, "but the library does not implement that for `%s`", p.os))
	}
	return nil
}

// whyMissing completes a sentence about a capability that is not available.
func (p *Plan) whyMissing(c Capability) string {
	switch {
	case p.capabilities[c].Availability == unknownAvailability:
		return fmt.Sprintf("which `%s` is not known to have without a device", p.name)
	case p.isFirmware && p.device != nil:
		return fmt.Sprintf("which device %s does not have", p.device.Name)
	}
	return fmt.Sprintf("which `%s` does not have", p.name)
}

func (p *Plan) explainMissing(c Capability, problem *config.Problem) *config.Problem {
	needed := map[Capability]string{
		Console: "a `[console]`", Timer: "a `[clock]`", MMIO: "a memory of the kind `mmio`", Interrupts: "a `[plic]` or a `[clint]`",
	}[c]
	switch {
	case needed == "" || !p.isFirmware:
	case p.device == nil:
		problem.Helpf("select a device, with `device` in the variant or with --device")
	default:
		problem.Helpf("if the hardware has it, add %s to the device file", needed)
	}
	return problem
}

func (p *Plan) howToEnable(c Capability) string {
	flag, from := fmt.Sprintf("`--set capabilities.%s=true`", c), p.capabilities[c].from
	switch {
	case from.level == manifestLevel:
		return fmt.Sprintf("write `capabilities = { %s = true }` in place of the setting at %s, or pass %s", c, from, flag)
	case from.level != commandLineLevel && p.variant != "":
		return fmt.Sprintf("add `capabilities = { %s = true }` to `[variant.%s]`, or pass %s", c, p.variant, flag)
	}
	return "pass " + flag
}

// availability asks the platform, and for firmware the device.
func (r *resolver) availability(c Capability, supported []Capability) availability {
	p := r.plan
	has := slices.Contains(supported, c)
	switch {
	case p.isFirmware && isDevices(c) && p.device == nil:
		return unknownAvailability
	case p.isFirmware && isDevices(c):
		has = p.device.has(c)
	case c == Atomics && !p.isFirmware:
		has = len(p.widths.atomics) > 0 // firmware can mask interrupts instead
	}
	if has {
		return isSupported
	}
	return isUnsupported
}

func (r *resolver) resolveCapabilities() {
	p, family := r.plan, r.root.Get("target_profile").Get(string(r.plan.family))
	supported := names[Capability](r.root.Get("environment").Get(r.systems[p.os].environment).Get("supports"))
	required, on := names[Capability](family.Get("required")), names[Capability](family.Get("on"))
	lowered := names[Capability](r.root.Get("compiler").Get("lowers"))
	all := append(switchedCapabilities(), Console, Timer, Termination)
	p.capabilities = make(map[Capability]capabilityState, len(all))
	for _, c := range all {
		state := capabilityState{from: origin{level: familyLevel, at: family.KeyAt}}
		state.Availability = r.availability(c, supported)
		state.Lowered = slices.Contains(lowered, c) && !p.Lacks(Facility(c))
		fixity, isRequired := overridable, slices.Contains(required, c)
		state.Enabled = state.Availability == isSupported && (isRequired || slices.Contains(on, c) || !isSwitched(c))
		if isRequired || state.Availability != isSupported || !isSwitched(c) {
			fixity = fixedByTarget
		}
		if state.Availability != isSupported || !isSwitched(c) {
			state.from = r.byPlatform()
			if p.isFirmware && p.device != nil && isDevices(c) {
				state.from, fixity = p.device.origin(strings.Replace(string(c), string(Timer), "clock", 1)), fixedByDevice
			}
		}
		p.capabilities[c] = state
		if r.switchCapability(c, isRequired) {
			fixity = derivedFact
		}
		state = p.capabilities[c]
		r.recordAs("capabilities."+string(c), state.String(), state.from, fixity)
	}
}

// isDevices reports whether firmware has a capability only if its device does.
func isDevices(c Capability) bool { return c == Interrupts || c == MMIO || c == Console || c == Timer }

func isSwitched(c Capability) bool { return c != Console && c != Timer && c != Termination }

func (s capabilityStatus) String() string {
	switch {
	case s.Availability != isSupported:
		return "disabled (" + string(s.Availability) + ")"
	case !s.Enabled:
		return "disabled"
	case !s.Lowered:
		return "enabled (no back-end support)"
	}
	return "enabled"
}

// switchCapability applies the user's choice, and reports whether another capability decides this one.
func (r *resolver) switchCapability(c Capability, isRequired bool) (isDerived bool) {
	p, state := r.plan, r.plan.capabilities[c]
	wanted := highest(r.policies, func(s *scope) setting[bool] { return s.capabilities[c] })
	tasks := p.capabilities[Tasks]
	isDerived = c == Scheduler && tasks.Enabled && !isRequired
	switch {
	case isRequired && state.Availability != isSupported:
		p.explainMissing(c, r.problems.Errorf(diag.CapabilityMissing, r.familyFrom.at, "the target profile `%s` requires `%s`, %s", p.targetProfile, c, p.whyMissing(c)))
	case wanted.isSet() && !wanted.value && isRequired:
		r.conflict(wanted.at, "the target profile family `%s` requires `%s`, but %s disables it", p.family, c, wanted.subject())
	case wanted.isSet() && !wanted.value && isDerived:
		r.conflict(wanted.at, "`tasks` needs `scheduler`, but %s disables it", wanted.subject()).
			NoteAt(config.Place{}, "`tasks` is enabled by %s", tasks.from).Helpf("disable `tasks` too")
	case isDerived && !state.Enabled:
		state.Enabled, state.from = true, tasks.from
	case !wanted.isSet():
	case wanted.value && slices.Contains(r.root.Get("compiler").Get("refuses").Texts(), string(c)):
		r.problems.Errorf(diag.MissingBackendSupport, wanted.at, "%s enables `%s`, which secc does not implement yet", wanted.subject(), c)
	case wanted.value && state.Availability != isSupported:
		p.explainMissing(c, r.problems.Errorf(diag.CapabilityMissing, wanted.at, "%s enables `%s`, %s", wanted.subject(), c, p.whyMissing(c)))
	case wanted.value && c == MMIO && p.device == nil:
		state.from = origin{level: wanted.level, why: "no device is selected"}
	default:
		state.Enabled, state.from = wanted.value, wanted.origin
	}
	p.capabilities[c] = state
	return isDerived
}

// runtimeService is a part of the run time, with what using it may do.
type runtimeService struct {
	Name          string `json:"name"`
	Allocates     bool   `json:"allocates"`
	Blocks        bool   `json:"blocks"`
	Panics        bool   `json:"panics"`
	InterruptSafe bool   `json:"interrupt_safe"`
}

// services returns the services that the plan offers to programs.
func (p *Plan) services() []runtimeService {
	services := []runtimeService{{Name: "startup"}, {Name: "panic", InterruptSafe: true}, {Name: "numeric-helpers", InterruptSafe: true}}
	offer := func(c Capability, service runtimeService) {
		if p.capabilities[c].Enabled {
			services = append(services, service)
		}
	}
	hasHeap := p.capabilities[Heap].Enabled
	offer(Heap, runtimeService{Name: "allocation", Allocates: true})
	offer(Console, runtimeService{Name: "console", Blocks: true})
	offer(Timer, runtimeService{Name: "timer", Blocks: true})
	offer(Threads, runtimeService{Name: "threads", Allocates: true, Blocks: true})
	offer(Tasks, runtimeService{Name: "tasks", Allocates: hasHeap, Blocks: true, Panics: true})
	offer(ThreadLocal, runtimeService{Name: "thread-local-storage"})
	return services
}
