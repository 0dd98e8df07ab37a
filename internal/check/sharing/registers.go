package sharing

import (
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// A transfer is an operation on a hardware instance, or a call that hands one on.
type transfer struct {
	call
	root      ports.Root
	access    *typed.Access // nil for a call
	parameter mir.LocalID   // of the callee
}

// A store is a write to a register, in the context that makes it.
type store struct {
	transfer
	at      visit
	binding *typed.Static
}

func (s *summarizer) findTransfers(statement mir.Statement) {
	note := func(place *mir.Place, found transfer) {
		if s.instances == nil {
			s.instances = ports.Follow(s.body)
		}
		if root, isKnown := s.instances.Of(place); isKnown && (root.Binding != nil || root.IsParameter) {
			found.root, found.isMasked = root, s.isMasked
			s.transfers = append(s.transfers, found)
		}
	}
	if access, instance := ports.AccessOf(statement); instance != nil {
		note(instance, transfer{call: call{span: access.Span}, access: access})
		return
	}
	assign, _ := statement.(*mir.Assign)
	if assign == nil || s.body.Func.Library {
		return
	}
	if v, isCall := assign.Value.(*mir.Call); isCall {
		for i := range v.Arguments {
			if argument := &v.Arguments[i]; argument.Kind != mir.Constant && argument.Type().IsReference() {
				note(&argument.Place, transfer{call: call{callee: v.Func, span: assign.Span}, parameter: mir.LocalID(i + 1)})
			}
		}
	}
}

// followInstances finds the registers that a context stores to, following each binding through the calls that it is passed to.
func (c *checker) followInstances(x *context) {
	type holding struct {
		at   visit
		root ports.Root // a parameter; the zero Root stands for the bindings that the function names
		held *typed.Static
	}
	var queue []holding
	for _, at := range x.visits {
		queue = append(queue, holding{at: at})
	}
	isSeen := map[holding]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		now := queue[0]
		for _, t := range c.summaries[now.at.fn].transfers {
			binding := now.held
			if binding == nil {
				binding = t.root.Binding
			} else if t.root != now.root {
				continue
			}
			next := holding{visit{t.callee, now.at.isMasked || t.isMasked}, ports.Root{Local: t.parameter, IsParameter: true}, binding}
			switch {
			case binding == nil:
			case t.access == nil && !isSeen[next]:
				isSeen[next], queue = true, append(queue, next)
			case t.access == nil:
			case t.access.Kind == typed.BusStore:
				x.stores = append(x.stores, store{t, now.at, binding})
			case t.access.Kind == typed.BusLoad && t.access.Shadow != 0:
				// A load refreshes the shadow fields, even through a shared reference.
				x.uses[binding] = &access{static: binding, fn: now.at.fn, span: t.span, writes: true}
			}
		}
	}
}

// judgeStores warns of each assignment that can undo a handler's store to the same register.
func (c *checker) judgeStores(victim *context) {
	execution := c.Plan.Execution()
	for _, own := range victim.stores {
		if !own.access.Updates {
			continue
		}
		for _, rival := range c.writers[own.binding.Port.Address] {
			isProtected := (own.at.isMasked || own.isMasked) && execution.IsMaskable(rival.root)
			if rival.context == victim || isProtected || !execution.MayPreempt(rival.root, victim.root) || !c.isNew(own.span, own.binding) {
				continue
			}
			d := c.diagnostics.Warningf(diag.InterruptedWrite, own.span, "this assignment loads and stores `%s`, and %s can write that register in between",
				own.binding.Name, calls.Quote(rival.handler))
			c.explain(d, victim, own.at, rival.context, rival.write).Helpf(openSection)
		}
	}
}

// A writer is a handler that stores to a register.
type writer struct {
	*context
	write *access
}

func (c *checker) noteWriter(handler *context) {
	for _, s := range handler.stores {
		address := s.binding.Port.Address
		if known := c.writers[address]; len(known) == 0 || known[len(known)-1].context != handler {
			c.writers[address] = append(known, writer{handler, &access{static: s.binding, fn: s.at.fn, span: s.span, writes: true}})
		}
	}
}
