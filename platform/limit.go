package platform

import (
	"strconv"
	"strings"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
)

// LimitName names a resource.
type LimitName string

// The limits. The first four are counts, and the rest are sizes in bytes.
const (
	MaxTasks         LimitName = "max_tasks"
	MaxThreads       LimitName = "max_threads"
	MaxDetachedTasks LimitName = "max_detached_tasks"
	SchedulerQueue   LimitName = "scheduler_queue"
	MainStack        LimitName = "main_stack"
	TaskStack        LimitName = "task_stack"
	ThreadStack      LimitName = "thread_stack"
	InterruptStack   LimitName = "interrupt_stack"
	StaticStorage    LimitName = "static_storage"
	HeapLimit        LimitName = "heap"
	ChannelStorage   LimitName = "channel_storage"
)

// limitNames lists the limits.
func limitNames() []LimitName {
	return []LimitName{
		MaxTasks, MaxThreads, MaxDetachedTasks, SchedulerQueue,
		MainStack, TaskStack, ThreadStack, InterruptStack, StaticStorage, HeapLimit, ChannelStorage,
	}
}

// isCount reports whether the limit counts things, not bytes.
func (n LimitName) isCount() bool { return strings.HasPrefix(string(n), "max_") || n == SchedulerQueue }

func (n LimitName) isStack() bool { return strings.HasSuffix(string(n), "_stack") }

// Bound says whether a limit has a value. An unknown one is neither zero nor infinite, and proves nothing.
type Bound string

// The kinds of bound.
const (
	Known        Bound = "known"
	Unlimited    Bound = "none"
	UnknownBound Bound = "unknown"
)

// Enforcement says who holds a program to a limit.
type Enforcement string

// The kinds of enforcement.
const (
	Static   Enforcement = "static"   // the build must prove it
	Runtime  Enforcement = "runtime"  // exhaustion has a defined result
	Advisory Enforcement = "advisory" // the build warns
)

// Limit is how much of a resource a program may use.
type Limit struct {
	Bound       Bound
	Value       uint64 // if the bound is Known
	Enforcement Enforcement
	// Assumed marks a stack of firmware that the user has said nothing about. A need that is known
	// must fit it, and one with no bound gets a warning.
	Assumed bool
}

// binds reports whether the run time must keep to the limit.
func (l Limit) binds() bool { return l.Bound == Known && l.Enforcement != Advisory }

// Limit returns a limit.
func (p *Plan) Limit(name LimitName) Limit { return p.limits[name] }

// format returns the limit's amount as a manifest would give it.
func (n LimitName) format(limit Limit) string {
	switch {
	case limit.Bound != Known:
		return string(limit.Bound)
	case n.isCount():
		return strconv.FormatUint(limit.Value, 10)
	}
	return config.FormatSize(limit.Value)
}

func (r *resolver) resolveLimits() {
	p, defaults := r.plan, newScope(familyLevel)
	defaults.readLimits(r.root.Get("target_profile").Get(string(p.family)).Get("limits"))
	p.limits, r.limitFrom = map[LimitName]Limit{}, map[LimitName]origin{}
	for _, name := range limitNames() {
		amount, enforcement := r.defaultLimit(name, defaults), setting[Enforcement]{value: Runtime}
		for _, s := range r.policies {
			// A new amount starts again from the default enforcement.
			if given := s.limits[name].amount; given.isSet() {
				amount, enforcement = given, setting[Enforcement]{value: Runtime}
				if name.isStack() && given.value.Bound == Known {
					enforcement.value = Static
				}
			}
			enforcement.override(s.limits[name].enforcement)
		}
		if name == StaticStorage {
			if enforcement.isSet() && enforcement.value != Static {
				r.problems.Errorf(diag.InvalidConfiguration, enforcement.at, "`static_storage` is always enforced as `static`, not as `%s`", enforcement.value)
			}
			enforcement.value = Static
		}
		limit := amount.value
		limit.Enforcement = enforcement.value
		limit.Assumed = p.isFirmware && name.isStack() && !amount.isUsers() && !enforcement.isSet()
		p.limits[name], r.limitFrom[name] = limit, amount.origin
		shown := name.format(limit)
		if limit.Bound == Known {
			shown += " (" + string(limit.Enforcement) + ")"
		}
		r.recordAs("limits."+string(name), shown, amount.origin, overridable)
	}
}

func (r *resolver) defaultLimit(name LimitName, defaults *scope) setting[Limit] {
	p := r.plan
	onDevice := p.isFirmware && p.device != nil
	switch {
	case name == SchedulerQueue:
		tasks := p.limits[MaxTasks]
		return setting[Limit]{Limit{Bound: tasks.Bound, Value: tasks.Value}, origin{level: familyLevel, why: "as max_tasks"}}
	case name == MainStack && onDevice:
		return setting[Limit]{Limit{Bound: Known, Value: p.device.DefaultStack}, p.device.origin("default_stack")}
	case name == StaticStorage && onDevice:
		return setting[Limit]{Limit{Bound: Known, Value: p.device.ramBytes()}, p.device.origin("memory." + p.device.Data().Name)}
	case name == HeapLimit && onDevice:
		return setting[Limit]{Limit{Bound: UnknownBound}, origin{level: deviceLevel, why: "the RAM that is left"}}
	}
	return defaults.limits[name].amount
}

// checkLimits holds the limits against each other, and against the machine.
func (r *resolver) checkLimits() {
	p := r.plan
	shown := func(name LimitName) string { return name.format(p.limits[name]) }
	tasks, queue := p.limits[MaxTasks], p.limits[SchedulerQueue]
	if queue.Bound == Known && (tasks.Bound == Unlimited || tasks.Bound == Known && queue.Value < tasks.Value) {
		r.problems.Errorf(diag.InvalidConfiguration, r.limitFrom[SchedulerQueue].at, "`scheduler_queue` is %s, which is below `max_tasks` (%s)", shown(SchedulerQueue), shown(MaxTasks)).
			Helpf("every task can be ready at once: raise `scheduler_queue`, or lower `max_tasks`")
	}
	if handlers, main := p.limits[InterruptStack], p.limits[MainStack]; handlers.Bound == Known && main.Bound == Known && handlers.Value > main.Value {
		r.problems.Errorf(diag.InvalidConfiguration, r.limitFrom[InterruptStack].at, "`interrupt_stack` is %s, but it is a share of `main_stack`, which is %s", shown(InterruptStack), shown(MainStack))
	}
	for _, name := range limitNames() {
		limit, from := p.limits[name], r.limitFrom[name]
		switch {
		case name.isCount() || limit.Bound != Known || !from.isUsers():
		case limit.Value >= 1<<(8*p.machine.WordBytes-1):
			r.conflict(from.at, "`%s` is %s, which is half or more of all the addresses of `%s`", name, shown(name), p.name)
		case p.isFirmware && p.device != nil && limit.Value > p.device.ramBytes():
			id := diag.ResourceBoundExceeded
			if name == StaticStorage {
				id = diag.UnsupportedCombination
			}
			r.problems.Errorf(id, from.at, "`%s` is %s, but device %s has %s of RAM", name, shown(name), p.device.Name, config.FormatSize(p.device.ramBytes())).
				NoteAt(p.device.origin("memory."+p.device.Data().Name).at, "its RAM is described here")
		}
	}
}
