package effects

import (
	"fmt"
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// CheckHandlers is Check for the bodies of interrupt handlers, which that leaves out. Here no call is
// unknown: one through a function value has the effects of all that the value can be.
func CheckHandlers(program *mir.Program, handlers []*mir.Body, values *calls.Values, diagnostics *diag.List) {
	g := newGraph(program)
	g.values = values
	g.verify(handlers, diagnostics)
}

func calledType(callee *mir.Operand) *types.Type {
	if t := callee.Type(); t.Kind == types.Reference {
		return t.Element
	}
	return callee.Type()
}

// forInterrupts adapts the rules of a plan to what the program does with interrupts.
func (p Policy) forInterrupts(rules []rule) []rule {
	if !p.MayControlInterrupts {
		rules = slices.DeleteFunc(rules, func(each rule) bool { return each.effect == usesInterrupts })
	}
	if p.TakesClock != nil {
		message := fmt.Sprintf("needs the capability `timer`, which is gone, as the handler %s has the timer of the device's clock", calls.Quote(p.TakesClock))
		rules = append(rules, rule{usesTimer, diag.CapabilityMissing, diag.Error, message, "count the time in that handler, or bind another timer"})
	}
	return rules
}

// waitsInSections are the effects that a critical section forbids.
var waitsInSections = [...]effect{blocks, suspends, spawns}

// isSleep reports whether a function is the one that may block in a section, as masking does not keep it from waking.
func isSleep(fn *typed.Func) bool {
	return fn != nil && fn.Library && fn.Symbol == "platform/cpu.WaitForInterrupt"
}

// section reports each operation in a function's critical sections that may wait.
func (r *reporter) section(masked *node) {
	const help = "end the section first, with `discard` or with a block of its own"
	for _, site := range masked.sites {
		for _, e := range waitsInSections {
			if site.effects.has(e) && r.isNew(site.span) {
				d := r.waitInSection(site.span, "this", e).Note("%s %s", calls.Quote(masked.fn), site.reason)
				d.Helpf(help)
			}
		}
	}
	for _, call := range masked.calls {
		callee := call.node
		for _, e := range waitsInSections {
			cause := callee.causes[e]
			if cause == nil || (promised(callee.fn) | callee.hides).has(e) || isSleep(callee.fn) || !r.isNew(call.span) {
				continue
			}
			d := r.waitInSection(call.span, subject(callee), e)
			if cause.owner.isUsers() {
				d.Related = notes(cause, e)
			}
			d.Helpf(help)
		}
	}
}

func (r *reporter) waitInSection(span source.Span, subject string, e effect) *diag.Diagnostic {
	return r.diagnostics.Errorf(diag.WaitInSection, span, "%s may %s, but interrupts are masked here by a critical section", subject, wording[e].verb)
}
