package platform

import (
	"math"
	"slices"

	"github.com/secc-lang/secc/internal/execution"
)

// defaultSlots is how many tasks a program with no heap has room for, if `max_tasks` does not say.
const defaultSlots = 8

// StackBytes returns the size of each stack that the limit TaskStack or ThreadStack is about.
func (p *Plan) StackBytes(name LimitName) uint64 {
	switch limit := p.limits[name]; {
	case limit.Bound == Known:
		return limit.Value
	case p.isFirmware:
		return 2 << 10
	case name == TaskStack:
		return 256 << 10
	}
	return 1 << 20
}

// schedulerFacts returns the parameters of the scheduler's sources.
func (p *Plan) schedulerFacts() []Parameter {
	has := func(c Capability) bool { return p.capabilities[c].Enabled }
	most := func(name LimitName) uint64 {
		if limit := p.limits[name]; limit.binds() {
			return min(limit.Value, math.MaxUint32)
		}
		return math.MaxUint32
	}
	tasks, slots := most(MaxTasks), uint64(defaultSlots)
	if limit := p.limits[MaxTasks]; limit.Bound == Known {
		slots = min(limit.Value, math.MaxUint32)
	}
	if !has(Heap) {
		tasks = slots
	}
	pool := uint64(1 << 10)
	if limit := p.limits[ChannelStorage]; limit.Bound == Known {
		pool = limit.Value
	}
	return []Parameter{
		booleanFact("panicsNameFunctions", p.PanicsNameFunctions()),
		booleanFact("hasHeap", has(Heap)),
		booleanFact("panicsHaveCodes", p.HasPanicCodes()),
		booleanFact("usesChannels", p.uses.Has(execution.ChannelPart)),
		booleanFact("usesChannelOptions", p.uses.Has(execution.ChannelOptionsPart)),
		booleanFact("usesMutexes", p.uses.Has(execution.MutexPart)),
		booleanFact("usesContexts", p.uses.Has(execution.ContextPart)),
		booleanFact("usesObservers", p.uses.Has(execution.ObserverPart)),
		booleanFact("usesDetach", p.uses.Has(execution.DetachPart)),
		booleanFact("usesCallbacks", p.uses.Has(execution.CallbackPart)),
		booleanFact("hasThreads", has(Threads) && !p.Lacks(Facility(Threads))),
		booleanFact("hasThreadLocals", has(ThreadLocal) && !p.isFirmware),
		booleanFact("hasInterrupts", has(Interrupts) && p.isFirmware),
		numberFact("maxTasks", tasks),
		numberFact("taskSlots", slots),
		numberFact("maxThreads", most(MaxThreads)),
		numberFact("maxDetachedTasks", most(MaxDetachedTasks)),
		booleanFact("limitsDetachedTasks", p.limits[MaxDetachedTasks].binds()),
		numberFact("taskStackBytes", p.StackBytes(TaskStack)),
		numberFact("threadStackBytes", p.StackBytes(ThreadStack)),
		numberFact("channelBytes", pool),
		booleanFact("switchesStacks", p.uses.Tasks || p.uses.Threads),
		booleanFact("hasFloatRegisters", len(p.widths.floats) > 0),
		booleanFact("hasDoubleRegisters", slices.Contains(p.widths.floats, 64)),
	}
}

// Using returns the plan of a program that uses so much.
func (p *Plan) Using(uses execution.Uses) *Plan {
	other := *p
	other.uses = uses
	return &other
}

// Uses returns what Using has set.
func (p *Plan) Uses() execution.Uses { return p.uses }
