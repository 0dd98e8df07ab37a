package platform

import (
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/diag"
)

// profileFamily is one of the three built-in target profiles, from which all others derive.
type profileFamily string

// The families.
const (
	hostedFamily    profileFamily = "hosted"
	rtosFamily      profileFamily = "rtos"
	baremetalFamily profileFamily = "baremetal"
)

var families = []profileFamily{hostedFamily, rtosFamily, baremetalFamily}

func isFamily(name string) bool { return slices.Contains(families, profileFamily(name)) }

func (r *resolver) resolveTargetProfile() {
	p := r.plan
	profile := setting[string]{text(r.root.Get("environment").Get(r.systems[p.os].environment).Get("profile")), r.byPlatform()}
	profile.override(highest(r.scopes, func(s *scope) setting[string] { return s.profile }))
	if r.project.checkTargetProfile(profile, &r.problems); r.problems.Failed() {
		return
	}
	base := profile
	for !isFamily(base.value) {
		derived := r.project.targetProfiles[base.value]
		if derived == nil || len(r.policies) == len(r.project.targetProfiles) {
			r.problems.Errorf(diag.RegistryDefinition, profile.at, "the target profile `%s` does not derive from a family", profile.value)
			return
		}
		r.policies, base = append(r.policies, derived.scope), derived.base
	}
	slices.Reverse(r.policies)
	r.policies = append(r.policies, r.scopes...)
	p.targetProfile, p.family, r.familyFrom = profile.value, profileFamily(base.value), profile.origin
	r.record("profile", profile, overridable)
	r.record("family", base, derivedFact)
}

// allocationMode says where the allocation context takes its memory from.
type allocationMode string

// The allocation modes.
const (
	systemHeap allocationMode = "hosted"         // from the operating system
	regionHeap allocationMode = "embedded-arena" // from one fixed region
	noHeap     allocationMode = "noalloc"
)

func (a allocationMode) provider() string {
	return map[allocationMode]string{systemHeap: "system", regionHeap: "region"}[a]
}

func (r *resolver) resolveAllocation() {
	p, heap := r.plan, r.plan.capabilities[Heap]
	mode := setting[allocationMode]{systemHeap, heap.from}
	if p.isFirmware {
		mode.value = regionHeap
	}
	var provider setting[string]
	for _, s := range r.scopes {
		if s.allocation.isSet() && s.allocation.value != noHeap {
			mode, provider = s.allocation, setting[string]{}
		}
		provider.override(s.provider)
	}
	switch {
	case !heap.Enabled:
		mode = setting[allocationMode]{noHeap, heap.from}
	case mode.value == systemHeap && p.isFirmware:
		r.conflict(mode.at, "the allocation mode `hosted` needs an operating system, but the platform is `%s`", p.name).
			Helpf(`write ` + "`mode = \"embedded-arena\"`")
	case provider.isSet() && provider.value != mode.value.provider():
		r.conflict(provider.at, "the allocation mode `%s` has the provider `%s`, but %s selects `%s`", mode.value, mode.value.provider(), provider.subject(), provider.value)
	case mode.value == regionHeap && !p.isFirmware && p.limits[HeapLimit].Bound != Known:
		r.problems.Errorf(diag.InvalidConfiguration, mode.at, "the allocation mode `embedded-arena` needs the size of its region on `%s`", p.name).
			Helpf("add `limits = { heap = \"64KiB\" }`, with the size that the program needs")
	}
	p.allocation = mode.value
	r.recordAs("allocation", string(mode.value), mode.origin, overridable)
}

// Context is a kind of execution.
type Context string

// The contexts.
const (
	OrdinaryContext  Context = "ordinary"
	TaskContext      Context = "task"
	ThreadContext    Context = "thread"
	InterruptContext Context = "interrupt"
	StartupContext   Context = "startup"
	ShutdownContext  Context = "shutdown"
)

// allContexts lists the contexts.
func allContexts() []Context {
	return []Context{OrdinaryContext, TaskContext, ThreadContext, InterruptContext, StartupContext, ShutdownContext}
}

// Operations is a set of what a context can forbid.
type Operations uint8

// The operations.
const (
	Allocating Operations = 1 << iota
	Panicking
	Suspending
	Blocking
	BlockingIndefinitely

	allOperations = 1<<iota - 1
)

// operationNames names the bits of Operations, lowest first.
var operationNames = []string{"alloc", "panic", "suspend", "block", "block-indefinitely"}

// Names returns the operations as `forbid` lists them.
func (o Operations) Names() []string { return namesOfBits(uint8(o), operationNames) }

// Forbidden returns what code must not do in a context.
func (p *Plan) Forbidden(context Context) Operations { return p.forbidden[context] }

// resolveContexts adds the highest level's list to those of the profiles, which it can only narrow.
func (r *resolver) resolveContexts() {
	r.plan.forbidden = map[Context]Operations{}
	for _, context := range allContexts() {
		forbidden, fixity := setting[Operations]{0, origin{level: familyLevel, why: "the default"}}, overridable
		narrow := func(more setting[Operations]) {
			if more.value&^forbidden.value != 0 {
				forbidden = setting[Operations]{forbidden.value | more.value, more.origin}
			}
		}
		if context == InterruptContext {
			forbidden, fixity = setting[Operations]{allOperations, origin{level: familyLevel, why: "the language"}}, fixedByTarget
		}
		for _, profile := range r.policies[:len(r.policies)-len(r.scopes)] {
			narrow(profile.forbidden[context])
		}
		narrow(highest(r.scopes, func(s *scope) setting[Operations] { return s.forbidden[context] }))
		r.plan.forbidden[context] = forbidden.value
		r.recordAs("context."+string(context)+".forbid", orNone(forbidden.value.Names()), forbidden.origin, fixity)
	}
}

// PanicStrategy is what follows a panic that ends the program.
type PanicStrategy string

// The strategies.
const (
	ReportAndExit PanicStrategy = "report-and-exit"
	ReportAndHalt PanicStrategy = "report-and-halt"
	Halt          PanicStrategy = "halt"
	Reset         PanicStrategy = "reset"
	CallHandler   PanicStrategy = "handler"
)

var panicStrategies = []PanicStrategy{ReportAndExit, ReportAndHalt, Halt, Reset, CallHandler}

// Panic is the panic strategy, with its handler if it has one.
type Panic struct {
	Strategy PanicStrategy
	Module   string // an import path, or "main" for the entry module
	Function string
}

// Panic returns the panic strategy.
func (p *Plan) Panic() Panic { return p.panic }

func (r *resolver) resolvePanic() {
	p := r.plan
	strategy := setting[string]{string(ReportAndHalt), origin{level: familyLevel, why: "the default"}}
	if p.family == hostedFamily {
		strategy.value = string(ReportAndExit)
	}
	var handler setting[string]
	for _, s := range r.policies {
		if s.panic.isSet() && s.panic.value != string(CallHandler) {
			handler = setting[string]{} // a lower level's handler goes with its strategy
		}
		strategy.override(s.panic)
		handler.override(s.panicHandler)
	}
	p.panic.Strategy = PanicStrategy(strategy.value)
	r.record("panic", strategy, overridable)
	switch kind := p.panic.Strategy; {
	case kind == CallHandler && !handler.isSet():
		r.problems.Errorf(diag.InvalidConfiguration, strategy.at, "the panic strategy `handler` needs a `panic_handler`").
			Helpf("add `panic_handler = \"main.OnPanic\"`, which names a `fn(info: ref PanicInfo) never`")
	case kind == CallHandler:
		dot := strings.LastIndexByte(handler.value, '.')
		p.panic.Module, p.panic.Function = handler.value[:max(dot, 0)], handler.value[dot+1:]
		r.record("panic_handler", handler, overridable)
	case handler.isSet():
		r.problems.Errorf(diag.InvalidConfiguration, handler.at, "`panic_handler` is set, but the panic strategy is `%s`", kind).
			Helpf("add `panic = \"handler\"`")
	case kind == Reset && (p.device == nil || !p.isFirmware):
		r.conflict(strategy.at, "the panic strategy `reset` needs firmware on a device, but the platform is `%s`%s", p.name, map[bool]string{true: " without one"}[p.isFirmware])
	case kind == ReportAndExit && p.isFirmware:
		r.conflict(strategy.at, "the panic strategy `report-and-exit` needs an operating system, but the platform is `%s`", p.name).
			Helpf("`report-and-halt` runs the device's termination action")
	}
}
