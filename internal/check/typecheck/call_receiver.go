package typecheck

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
)

// receiverUse is a method call whose borrow is shared or exclusive as the method turns out to be.
// That depends on other bodies, so it is settled after the caller has been checked.
type receiverUse struct {
	body    *body
	borrow  *typed.Borrow
	callee  *instance
	onSelf  bool // the receiver is `self` or a part of it
	isFixed bool // the borrow is held in a variable, whose type has been decided
}

// isMutating reports whether a method changes its receiver, itself or through the methods that it calls on it.
func (c *Checker) isMutating(method *instance) bool {
	if method.modeKnown {
		return method.mutates
	}
	complete := true
	queue, seen := []*instance{method}, map[*instance]bool{method: true}
	visit := func(next *instance) {
		if !seen[next] {
			seen[next], queue = true, append(queue, next)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if !next.Library {
			visit(c.canonical(next.decl))
		}
		if !next.opaque || next.Library || next == c.canonical(next.decl) {
			c.typeCheck(next)
		}
		if next.mutates {
			method.mutates, method.modeKnown = true, true
			return true
		}
		complete = complete && next.state != inProgress
		for _, use := range next.receivers {
			if use.onSelf && !next.modeKnown {
				visit(use.callee)
			}
		}
	}
	for reached := range seen {
		reached.modeKnown = reached.modeKnown || complete && reached.state >= typeChecked
	}
	return false
}

// mayTakeFields reports whether a method moves a field out of its receiver, itself or through the
// methods that it calls on it. Whether it puts that back is for the ownership analysis to find.
func (c *Checker) mayTakeFields(method *instance) bool {
	if method.takesKnown || method.Library {
		return method.takes && !method.Library
	}
	reached, seen, complete := []*instance{method}, map[*instance]bool{method: true}, true
	for i := 0; i < len(reached); i++ {
		next := reached[i]
		c.typeCheck(next)
		if next.takes {
			method.takes, method.takesKnown = true, true
			return true
		}
		complete = complete && next.state != inProgress
		for _, use := range next.receivers {
			if use.onSelf && !next.takesKnown && !use.callee.Library && !seen[use.callee] {
				seen[use.callee], reached = true, append(reached, use.callee)
			}
		}
	}
	for _, next := range reached {
		next.takesKnown = next.takesKnown || complete
	}
	return false
}

// CheckTakers reports the methods that implement an interface although they leave fields moved out.
// It needs the results of the ownership analysis.
func (c *Checker) CheckTakers(methods []*typed.Func) {
	reported := map[*funcDecl]bool{}
	for _, fn := range methods {
		if len(fn.Takes) == 0 {
			continue
		}
		decl := c.instances[fn].decl
		t := c.typeInstance(decl.owner, decl.owner.opaqueArguments())
		for _, iface := range c.conformances(t) {
			for _, r := range c.interfaceOf(iface).requirements {
				if !reported[decl] && c.implementation(t, r) == decl {
					reported[decl] = true
					c.Diagnostics.Errorf(diag.BrokenConformance, fn.Span, "`%s` leaves a field of `self` moved out, so it cannot implement `%s`", r.name.Text, iface).
						NoteAt(r.name.Span, "the requirement is here").Helpf("assign the field a new value before the method returns")
				}
			}
		}
	}
}

// settleNow decides the kind of a receiver's borrow that is going to be held in a variable.
func (b *body) settleNow(borrow *typed.Borrow) {
	for i := range b.instance.receivers {
		if use := b.instance.receivers[i]; use.borrow == borrow {
			borrow.Type, b.instance.receivers[i].isFixed = b.Types.Reference(borrow.Type.Element, b.isMutating(use.callee)), true
		}
	}
}

// settle fixes the kind of an instance's own `self` and of the receivers that it borrows.
func (c *Checker) settle(inst *instance) {
	if inst.Kind == typed.Method && !inst.decl.owner.selfByValue && c.isMutating(inst) {
		self := inst.Params[0]
		self.Type = c.Types.Reference(self.Type.Element, forWriting)
		for _, use := range inst.selfUses {
			use.Type = self.Type
		}
	}
	report := &diag.List{}
	for _, use := range inst.receivers {
		if c.isMutating(use.callee) {
			if use.isFixed && !use.borrow.Type.Mutable {
				report.Errorf(diag.InvalidSpawn, use.borrow.Span, "`%s` changes its receiver by way of this very function, so it cannot be spawned here", use.callee.Name)
			}
			use.borrow.Type = c.Types.Reference(use.borrow.Type.Element, forWriting)
			previous := use.body.report
			use.body.report = report
			action := "call the mutating method `" + use.callee.decl.name.Text + "` on"
			if use.callee.Library && use.callee.decl.name.Text[0] == '_' { // the program has not written that name
				action = "change"
			}
			use.body.requireMutable(use.borrow.Place, use.borrow.Span, action)
			use.body.report = previous
			if fn := use.body.fn; !inst.opaque && c.mayTakeFields(use.callee) {
				fn.Takers = append(fn.Takers, use.callee.Func)
			}
		}
	}
	if inst.decl == nil {
		forward(report, c.Diagnostics)
	} else {
		c.reportFor(inst, report)
	}
}
