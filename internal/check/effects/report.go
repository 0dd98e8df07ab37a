package effects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// longestChain is how many calls are shown before the rest is skipped.
const longestChain = 12

// wording has each effect as a verb, the attribute that forbids it, and advice.
var wording = [...]struct{ verb, attribute, help string }{
	panics:    {"panic", "@noPanic", "put a check under `try` with a handler, or test its operands first so that it is proven"},
	allocates: {"allocate", "@noAlloc", "use a fixed array, or storage that the caller provides"},
	blocks:    {"block", "@noBlock", ""},
	suspends:  {"suspend", "", ""},
	spawns:    {"spawn", "", ""},
	recurses:  {"recurse", "", "use a loop, so that the stack has a bound"},
}

type reporter struct {
	diagnostics *diag.List
	forHandlers bool
	reported    map[source.Span]bool // a generic function is reported for one instance
}

func (r *reporter) isNew(span source.Span) bool {
	known := r.reported[span]
	r.reported[span] = true
	return !known
}

func (r *reporter) guarantees(n *node) {
	var broken []effect
	var verbs, attributes []string
	for e := range effect(len(wording)) {
		if promised(n.fn).has(e) && n.causes[e] != nil {
			broken, verbs = append(broken, e), append(verbs, wording[e].verb)
			attributes = append(attributes, "`"+wording[e].attribute+"`")
		}
	}
	if len(broken) == 0 || !r.isNew(n.fn.Span) {
		return
	}
	if r.forHandlers {
		attributes = []string{"an interrupt handler"}
	} else if n.fn.InterruptSafe {
		attributes = []string{"`@interruptSafe`"}
	}
	d := r.diagnostics.Errorf(diag.BrokenGuarantee, n.fn.Span, "%s is %s, but may %s", calls.Quote(n.fn), list(attributes), list(verbs))
	explain(d, n, broken...)
}

func (r *reporter) cleanup(n *node, span source.Span, what string) {
	if n.causes[panics] != nil && r.isNew(span) {
		explain(r.diagnostics.Warningf(diag.CleanupMayPanic, span, "this %s may panic, which cleanup code must not", what), n, panics)
	}
}

// explain adds a chain of calls for each effect, leaving out those that repeat.
func explain(d *diag.Diagnostic, n *node, effects ...effect) {
	var chains [][]diag.Related
	for _, e := range effects {
		chain := notes(n.causes[e], e)
		if slices.ContainsFunc(chains, func(shown []diag.Related) bool { return slices.Equal(shown, chain) }) {
			continue
		}
		chains, d.Related = append(chains, chain), append(d.Related, chain...)
		if help := advice(n.causes[e].last, e); help != "" && !slices.Contains(d.Help, help) {
			d.Helpf("%s", help)
		}
	}
	if n.fn.Instance != "" {
		d.Note("%s", n.fn.Instance)
	}
}

func advice(last *trail, e effect) string {
	switch {
	case last.next != nil && last.next.owner.kind == externNode:
		return "if the foreign function allows it, put the guarantee on its declaration too"
	case last.reason == unknownCall:
		return "call the function by its name, or through an interface"
	case e == panics && !strings.HasPrefix(last.reason, "may "):
		return ""
	default:
		return wording[e].help
	}
}

func notes(first *trail, e effect) []diag.Related {
	var chain []diag.Related
	for step := first; ; step = step.next {
		prefix := ""
		if len(chain) == longestChain && step != first.last {
			step, prefix = first.last, "after more calls, "
		}
		subject := calls.Quote(step.owner.fn)
		if step.owner.kind == deferNode {
			subject = "the block"
		}
		chain = append(chain, diag.Related{Span: step.span, Message: prefix + subject + " " + step.describe(e)})
		if step == first.last {
			return chain
		}
	}
}

// describe completes a sentence about the step's owner.
func (t *trail) describe(e effect) string {
	if t.callee == nil {
		return t.reason
	}
	var action string
	switch callee := t.callee; {
	case callee.kind == dropNode:
		action = fmt.Sprintf("destroys a `%s`", callee.subject)
	case callee.kind == slotNode:
		action = fmt.Sprintf("calls a method through the interface `%s`", callee.subject)
	case callee.kind == valueNode:
		action = fmt.Sprintf("calls a value of the type `%s`", callee.subject)
	case callee.kind == externNode:
		return fmt.Sprintf("calls the extern function %s, which may do whatever its attributes do not rule out", calls.Quote(callee.fn))
	case callee.fn.Library && strings.HasPrefix(callee.fn.Name, "_"):
		action = "has an operation"
	default:
		action = "calls " + calls.Quote(callee.fn)
	}
	switch {
	case t.next == nil && t.callee == t.owner:
		return "calls itself"
	case t.next == nil:
		return action + ", which leads back to it"
	case t.last == t:
		return action + ", which may " + wording[e].verb
	default:
		return action
	}
}

const unknownCall = "calls a function value, which may do anything"

func describeFailure(reason typed.Reason) string {
	switch reason {
	case typed.ReasonOverflow:
		return "may overflow"
	case typed.ReasonDivisionByZero:
		return "may divide by zero"
	case typed.ReasonInvalidShift:
		return "may shift by an invalid count"
	case typed.ReasonBounds:
		return "may go out of bounds"
	case typed.ReasonContract:
		return "may break a contract"
	case typed.ReasonAssertion:
		return "has an `assert` that is not proven"
	case typed.ReasonUnreachable:
		return "has an `unreachable` that is not proven to be so"
	case typed.ReasonText, typed.ReasonOutOfMemory:
		return "panics if memory runs out"
	default:
		return "panics"
	}
}

func list(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}
