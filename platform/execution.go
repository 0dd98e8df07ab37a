package platform

import "strconv"

// Controller is a kind of interrupt controller.
type Controller string

// The controllers. A platform that takes no interrupts has the empty one.
const (
	NVIC Controller = "nvic" // handlers nest by priority
	PLIC Controller = "plic" // handlers never nest
)

// Execution says how the pieces of a program can interleave. Analyses ask its relations, and never
// compare priorities themselves.
type Execution struct {
	Controller  Controller
	MaxPriority int  // a larger number is more urgent
	EntryBytes  int  // what the processor pushes when it takes an interrupt
	Threads     bool // threads run at the same time as each other and as `main`
}

// Root is a place where execution starts: `main`, a task, a thread or a handler.
type Root struct {
	Context   Context
	Interrupt string // of a handler; empty for an `@isr` that is not bound
	Priority  int
	Varies    bool // the priority may change at run time
}

const nonMaskable = "NMI"

// Execution returns the execution model.
func (p *Plan) Execution() Execution { return p.execution }

// MayPreempt reports whether a can run between any two instructions of b, which is another root.
// Tasks give way only where they wait, so they preempt nothing.
func (e Execution) MayPreempt(a, b Root) bool {
	switch {
	case a.Context != InterruptContext:
		return e.Threads && b.Context != InterruptContext && (a.Context == ThreadContext || b.Context == ThreadContext)
	case e.Controller == "":
		return false
	case b.Context != InterruptContext:
		return true
	}
	return e.MayNest(a, b)
}

// IsMaskable reports whether a critical section holds a handler off.
func (Execution) IsMaskable(handler Root) bool { return handler.Interrupt != nonMaskable }

// MayNest reports whether the handler a can run on top of the handler b, on the same stack.
func (e Execution) MayNest(a, b Root) bool {
	switch {
	case e.Controller != NVIC || a.Context != InterruptContext || b.Context != InterruptContext:
		return false
	case b.Interrupt == nonMaskable || a.Interrupt != "" && a.Interrupt == b.Interrupt:
		return false
	}
	isFixed := func(root Root) bool { return !root.Varies && root.Interrupt != "" }
	return a.Interrupt == nonMaskable || !isFixed(a) || !isFixed(b) || a.Priority > b.Priority
}

func (r *resolver) resolveExecution() {
	p, device := r.plan, r.plan.device
	p.execution.Threads = !p.isFirmware
	if !p.isFirmware || device == nil {
		return
	}
	family := p.cpuFamily
	p.execution.Controller = family.controller
	from := device.origin("priority_bits")
	switch {
	case family.controller == NVIC:
		// The lowest of eight bits is a sub-priority, which does not preempt.
		p.execution.MaxPriority = 1<<min(device.PriorityBits, 7) - 1
		p.execution.EntryBytes = family.entryBytes[min(len(p.widths.floats), 1)]
	case device.PLIC != nil:
		p.execution.MaxPriority, from = device.PLIC.MaxPriority-1, device.origin("plic")
	}
	r.recordAs("interrupt_controller", string(family.controller), device.origin("cpu"), fixedByDevice)
	r.recordAs("max_priority", strconv.Itoa(p.execution.MaxPriority), from, derivedFact)
	r.recordAs("stack_guard", device.StackGuard, device.origin("stack_guard"), fixedByDevice)
}
