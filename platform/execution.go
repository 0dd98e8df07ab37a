package platform

import (
	"strconv"

	"github.com/secc-lang/secc/internal/execution"
)

// Execution returns the execution model.
func (p *Plan) Execution() execution.Model { return p.execution }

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
	case family.controller == execution.NVIC:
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

// Forbidden returns what code must not do in a context.
func (p *Plan) Forbidden(context execution.Context) execution.Operations { return p.forbidden[context] }

// resolveContexts adds the highest level's list to those of the profiles, which it can only narrow.
func (r *resolver) resolveContexts() {
	r.plan.forbidden = map[execution.Context]execution.Operations{}
	for _, context := range execution.Contexts() {
		forbidden, fixity := setting[execution.Operations]{0, origin{level: familyLevel, why: "the default"}}, overridable
		narrow := func(more setting[execution.Operations]) {
			if more.value&^forbidden.value != 0 {
				forbidden = setting[execution.Operations]{forbidden.value | more.value, more.origin}
			}
		}
		if context == execution.InterruptContext {
			forbidden, fixity = setting[execution.Operations]{execution.AllOperations, origin{level: familyLevel, why: "the language"}}, fixedByTarget
		}
		for _, profile := range r.policies[:len(r.policies)-len(r.scopes)] {
			narrow(profile.forbidden[context])
		}
		narrow(highest(r.scopes, func(s *scope) setting[execution.Operations] { return s.forbidden[context] }))
		r.plan.forbidden[context] = forbidden.value
		r.recordAs("context."+string(context)+".forbid", orNone(forbidden.value.Names()), forbidden.origin, fixity)
	}
}
