package platform

import (
	"cmp"
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// Resolve turns a request into a plan. Its errors are of type *Error.
func Resolve(request Request) (*Plan, error) {
	plan, err := resolve(request, discoverHost())
	if err != nil {
		return nil, err
	}
	return plan, nil
}

// Platform returns the `os` and `arch` that a request selects, even if the rest of it is wrong.
// Both are empty if it selects none.
func (r Request) Platform() (string, Architecture) {
	resolver := newResolver(r, discoverHost())
	resolver.resolveOptions()
	resolver.resolveDevice()
	resolver.selectPlatform()
	return resolver.wanted.os, resolver.wanted.architecture
}

// resolver holds the state of one resolution.
type resolver struct {
	*registry
	request  Request
	project  *Project
	host     host
	scopes   []*scope // the manifest's levels and then the command line
	problems config.Problems
	plan     *Plan

	flagOptions, options options
	buildProfile         setting[string]
	deviceFrom           origin
	wanted               target
	wantedFrom           origin
	policies             []*scope // the derived profiles, base first, and then scopes
	familyFrom           origin
	limitFrom            map[LimitName]origin
}

func newResolver(request Request, host host) *resolver {
	r := &resolver{registry: builtIn(), request: request, project: cmp.Or(request.Project, &Project{}), host: host}
	r.plan = &Plan{projectTarget: request.ProjectTarget, variant: request.Variant, devices: r.project.devices, facts: make([]fact, 0, 64)}
	var flags *scope
	flags, r.flagOptions = readCommandLine(request, &r.problems)
	r.scopes = append(r.project.scopes(request.ProjectTarget, request.Variant), flags)
	return r
}

func resolve(request Request, host host) (*Plan, *Error) {
	r := newResolver(request, host)
	// Each step may rely on those before it, so the first that fails is the last.
	for _, step := range []func(){
		r.checkKeys, r.resolveOptions, r.resolveDevice, r.selectPlatform, r.resolvePlatform, r.resolveBackend,
		r.resolveCPU, r.resolveFeatures, r.resolveABI, r.resolveMappings, r.resolveHardware, r.resolveExecution, r.resolveLink,
		r.resolveTargetProfile, r.resolveCapabilities, r.resolveLimits, r.checkLimits, r.resolveAllocation, r.resolveLayers,
		r.resolveContexts, r.resolvePanic, r.resolveProfile, r.resolveParameters, r.resolveSupport,
	} {
		if step(); r.problems.Failed() {
			return nil, newError(r.problems.List...)
		}
	}
	return r.plan, nil
}

// highest returns the value of the highest scope that has one.
func highest[T any](scopes []*scope, get func(*scope) setting[T]) (value setting[T]) {
	for _, s := range scopes {
		value.override(get(s))
	}
	return value
}

func (r *resolver) record(name string, value setting[string], fixity factFixity) {
	r.recordAs(name, value.value, value.origin, fixity)
}

func (r *resolver) recordAs(name, value string, from origin, fixity factFixity) {
	r.plan.facts = append(r.plan.facts, fact{name, value, from, fixity})
}

func (r *resolver) byPlatform() origin {
	return origin{level: platformLevel, at: r.platforms[r.plan.name].at}
}

func (r *resolver) conflict(at config.Place, format string, args ...any) *config.Problem {
	return r.problems.Errorf(diag.UnsupportedCombination, at, format, args...)
}

func (r *resolver) checkKeys() {
	if key := r.request.Variant; key != "" && r.project.variants[key] == nil {
		unknown(&r.problems, config.Place{}, "variant", key, sortedKeys(r.project.variants))
	}
	if key := r.request.ProjectTarget; key != "" && r.project.targets[key].scope == nil {
		unknown(&r.problems, config.Place{}, "target", key, sortedKeys(r.project.targets))
	}
}

// selectPlatform finds the OS and the architecture: those named, the device's, or else the host's.
func (r *resolver) selectPlatform() {
	if backend := Backend(r.options.backend.value); backend == PCodeBackend || backend == JVMBackend {
		r.selectVirtual()
		return
	}
	wanted, os, architecture := r.host.target, origin{level: platformLevel, why: "the host"}, origin{}
	device := r.plan.device
	if device != nil {
		wanted, os = target{os: "baremetal", architecture: device.Architecture}, device.origin("cpu")
	}
	for _, s := range r.scopes {
		if s.target.isSet() {
			var ok bool
			if wanted, ok = parseTarget(s.target.value); !ok {
				unknown(&r.problems, s.target.at, "platform", r.request.Target, sortedKeys(r.platforms))
				return
			}
			os, architecture = s.target.origin, s.target.origin
		}
		if s.os.isSet() {
			if wanted.os, _ = CanonicalOS(s.os.value); wanted.os == "" {
				unknown(&r.problems, s.os.at, "operating system", s.os.value, sortedKeys(r.systems))
			}
			os = s.os.origin
		}
		if s.architecture.isSet() {
			if wanted.architecture, _ = CanonicalArchitecture(s.architecture.value); wanted.architecture == "" {
				unknown(&r.problems, s.architecture.at, "architecture", s.architecture.value, sortedKeys(r.architectures))
			}
			wanted.head, architecture = s.architecture.value, s.architecture.origin
		}
		if wanted.os == "" || wanted.architecture == "" {
			return
		}
	}
	if device == nil && !os.isUsers() && r.request.Runs && !r.platforms[wanted.name()].native {
		wanted, os = target{os: virtualPlatform, architecture: virtualPlatform}, origin{level: platformLevel, why: "the host has no native back end"}
	}
	r.wanted, r.wantedFrom = wanted, os
	r.recordPlatform(os, cmp.Or(architecture, os))
}

func (r *resolver) recordPlatform(os, architecture origin) {
	fixity := overridable
	if device := r.plan.device; device != nil {
		if fixity = fixedByDevice; r.wanted.architecture != device.Architecture {
			r.conflict(architecture.at, "device %s needs the architecture %s, but %s selects %s", device.Name, device.Architecture, architecture.subject(), r.wanted.architecture).
				NoteAt(device.origin("cpu").at, "the requirement is here")
		}
	}
	r.recordAs("platform", r.wanted.name(), os, overridable)
	r.recordAs("os", r.wanted.os, os, overridable)
	r.recordAs("arch", string(r.wanted.architecture), architecture, fixity)
}

// selectVirtual follows a back end that has its own platform. What a variant says of a real machine is then void.
func (r *resolver) selectVirtual() {
	backend, flags := r.options.backend, r.scopes[len(r.scopes)-1]
	if named, _ := parseTarget(flags.target.value); flags.target.isSet() && named.name() != virtualPlatform {
		r.conflict(backend.at, "the back end `%s` builds for the platform `vm`, but --target selects `%s`", backend.value, r.request.Target)
	}
	for i, s := range r.scopes[:len(r.scopes)-1] {
		portable := *s
		portable.cpu, portable.tuneCPU, portable.abi, portable.features = setting[string]{}, setting[string]{}, setting[string]{}, nil
		r.scopes[i] = &portable
	}
	r.wanted, r.wantedFrom = target{os: virtualPlatform, architecture: virtualPlatform}, backend.origin
	r.recordPlatform(backend.origin, backend.origin)
}

// resolvePlatform looks the selected platform up.
func (r *resolver) resolvePlatform() {
	p, wanted := r.plan, r.wanted
	system, architecture := r.systems[wanted.os], r.architectures[wanted.architecture]
	entry, known := r.platforms[wanted.name()]
	switch {
	case known:
	case !r.wantedFrom.isUsers() && p.device == nil:
		r.problems.Errorf(diag.MissingBackendSupport, config.Place{}, "this machine is `%s`, which secc cannot build for", wanted.name()).
			Helpf("choose a platform with --target: %s", join(r.nativePlatforms()))
	case system.environment == "":
		r.problems.Errorf(diag.MissingPlatformImplementation, r.wantedFrom.at, "secc has no run time for the operating system `%s`", wanted.os).
			Helpf("the target profile `rtos` runs secc's own scheduler, on the `os` \"baremetal\"")
	default:
		r.conflict(r.wantedFrom.at, "there is no platform with the OS `%s` and the architecture `%s`", wanted.os, wanted.architecture).
			Suggest(wanted.name(), sortedKeys(r.platforms))
	}
	p.name, p.os, p.isFirmware = wanted.name(), wanted.os, system.environment == "firmware"
	p.machine = Machine{Architecture: wanted.architecture, WordBytes: architecture.wordBytes}
	p.stackAlignment, p.c = architecture.stackAlignment, *cmp.Or(entry.c, &architecture.c)
	if p.isHosts = p.name == r.host.name(); !p.isHosts && entry.native && !p.isFirmware {
		p.emulator = architecture.emulator
	}
	if p.device != nil {
		r.recordAs("device", p.device.Name, r.deviceFrom, overridable)
		r.recordAs("board", p.device.Board, p.device.origin("board"), fixedByDevice)
	}
	kept := map[string]fact{}
	for _, s := range r.scopes {
		for _, statement := range s.toolchain {
			kept[statement.name] = statement
		}
	}
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		p.toolchain, p.facts = append(p.toolchain, name+"="+kept[name].value), append(p.facts, kept[name])
	}
}

func (r *registry) nativePlatforms() []string {
	return slices.DeleteFunc(sortedKeys(r.platforms), func(name string) bool { return !r.platforms[name].native })
}

func (r *resolver) resolveLink() {
	p, entry, system := r.plan, r.platforms[r.plan.name], r.systems[r.plan.os]
	architecture := r.architectures[p.machine.Architecture]
	p.format, p.extension = cmp.Or(system.format, "elf"), cmp.Or(p.traits.extension, system.extension)
	p.image = Image{architecture.elfMachine, r.abis[p.machine.ABI].elfFlags, entry.baseAddress, entry.pageBytes, "_start"}
	for _, feature := range p.features {
		p.image.ELFFlags |= architecture.features[feature].elfFlags
	}
	r.recordAs("object_format", p.format, r.byPlatform(), fixedByTarget)
	if p.isFirmware && p.device != nil {
		code, data := p.device.Code(), p.device.Data()
		p.image.BaseAddress = code.Base
		r.recordAs("code_region", code.Name, p.device.origin("memory."+code.Name), fixedByDevice)
		r.recordAs("data_region", data.Name, p.device.origin("memory."+data.Name), fixedByDevice)
	}
}

// resolveSupport decides whether secc can generate code for the plan, which checking does not need.
func (r *resolver) resolveSupport() {
	p := r.plan
	var problem *config.Problem
	refuse := func(from origin, format string, args ...any) {
		if !from.isUsers() {
			from.at = config.Place{}
		}
		problem = config.Errorf(diag.MissingBackendSupport, from.at, format, args...)
	}
	switch stack := p.limits[MainStack]; {
	case p.profile.Backend == CBackend && r.systems[p.os].libc == "":
		refuse(r.options.backend.origin, "the back end `c` builds for Linux and macOS, but the platform is `%s`", p.name)
	case p.IsPortable() && stack.binds():
		refuse(r.limitFrom[MainStack], "the back end `%s` cannot hold a program to `main_stack`", p.profile.Backend)
	case p.IsVirtual() && !p.IsPortable():
		refuse(r.options.backend.origin, "the platform `vm` is built by the back ends `pcode` and `jvm`")
	case !p.IsPortable() && r.systems[p.os].libc != "" && !r.platforms[p.name].native:
		refuse(r.wantedFrom, "the native back end cannot generate code for `%s`", p.name)
		problem.Helpf("pass `--backend c`, which builds it through a C compiler")
	case !p.IsPortable() && !r.platforms[p.name].native:
		refuse(cmp.Or(r.deviceFrom, r.wantedFrom), "secc can check programs for `%s`, but cannot generate code for it yet", p.name)
		problem.Helpf("it builds for %s", join(r.nativePlatforms()))
	case stack.Enforcement == Static && stack.Bound == UnknownBound:
		problem = config.Errorf(diag.ProofUnavailable, r.limitFrom[MainStack].at, "`main_stack` is to be proved, but its size is unknown")
	default:
		return
	}
	p.unbuildable = newError(problem)
}
