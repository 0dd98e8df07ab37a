package effects

import (
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// Policy is what a program is held to.
type Policy struct {
	Plan    *platform.Plan
	Entries []*typed.Func
	// Needs returns the capability that a library function declares, or "".
	Needs func(*typed.Func) platform.Capability
	// MayControlInterrupts is false if nothing in the program can need that capability.
	MayControlInterrupts bool
	// TakesClock is the handler that is bound to the timer of the device's clock, if one is.
	TakesClock *typed.Func
	// WideAtomics says that some function, reached or not, has an operation on an atomic that is too wide.
	WideAtomics bool
}

// A rule is an effect that the plan does not allow.
type rule struct {
	effect   effect
	id       diag.ID
	severity diag.Severity
	message  string // follows what the offending code does
	help     string
}

// Hold reports what the entry points can reach and the plan does not allow. Under a plan that
// allows everything it looks at no code.
func Hold(program *mir.Program, policy Policy, diagnostics *diag.List) {
	rules := rulesOf(policy.Plan)
	if policy.WideAtomics {
		rules = append(rules, rule{usesWideAtomics, diag.MissingBackendSupport, diag.Error,
			fmt.Sprintf("is atomic on more than %d bits, which secc cannot compile", typed.WidestAtomic), "use a narrower type"})
	}
	if !policy.Plan.Uses().Concurrency {
		rules = slices.DeleteFunc(rules, func(each rule) bool { return each.effect >= usesTasks && each.effect <= usesSynchronization })
	}
	forbidden := policy.Plan.Forbidden(execution.OrdinaryContext) | policy.Plan.Forbidden(execution.TaskContext) | policy.Plan.Forbidden(execution.ThreadContext)
	rules = policy.forInterrupts(rules)
	if len(rules) == 0 && forbidden == 0 {
		return
	}
	g := newGraph(program)
	g.whole = &wholeProgram{policy.Needs, map[*typed.Table]*node{}, map[*typed.Static]*node{}}
	var entries []*node
	for _, entry := range policy.Entries {
		entries = append(entries, g.function(entry))
	}
	g.explore()
	g.spread()
	h := holder{diagnostics: diagnostics, reported: map[offence]bool{}}
	h.walk(entries, rules, func(*node) bool { return true })
	h.holdContexts(g, policy.Plan, entries)
}

// walk applies rules to the user's functions that some nodes lead to. It goes breadth first, so that each chain is a shortest one.
func (h *holder) walk(starts []*node, rules []rule, enters func(callee *node) bool) {
	if len(rules) == 0 {
		return
	}
	h.arrivals, h.enters = map[*node]arrival{}, enters
	for _, start := range starts {
		h.arrivals[start] = arrival{entry: start}
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		for _, call := range n.calls {
			if _, known := h.arrivals[call.node]; known || !enters(call.node) {
				continue
			}
			h.arrivals[call.node], queue = h.arrivals[n], append(queue, call.node)
			if n.isUsers() {
				h.arrivals[call.node] = arrival{n, call, h.arrivals[n].entry}
			}
		}
		if n.isUsers() || n.fn != nil && n.fn.IsEntry() {
			for _, rule := range rules {
				h.apply(rule, n)
			}
		}
	}
}

func rulesOf(plan *platform.Plan) (rules []rule) {
	for _, each := range capabilityEffects {
		if refusal := plan.Require(each.capability); refusal != nil {
			message := fmt.Sprintf("needs the capability `%s`, %s", each.capability, refusal.Message)
			rules = append(rules, rule{each.effect, refusal.ID, diag.Error, message, refusal.Help})
		}
	}
	if heap := plan.Limit(platform.HeapLimit); heap.Bound != platform.Unlimited && heap.Enforcement != platform.Runtime && plan.Require(platform.Heap) == nil {
		unbounded := rule{usesHeap, diag.ProofUnavailable, diag.Error, "uses the heap, whose need has no known bound, but the limit `heap` is `static`",
			"enforce the limit at run time, with `enforcement = \"runtime\"`"}
		if heap.Enforcement == platform.Advisory {
			unbounded.id, unbounded.severity, unbounded.message = diag.UnprovedLimit, diag.Warning, "uses the heap, so the advisory limit `heap` may be exceeded"
		}
		rules = append(rules, unbounded)
	}
	return rules
}

// arrival is the last call in the user's code on the way to a node.
type arrival struct {
	from  *node // nil for an entry point
	call  edge
	entry *node
}

type offence struct {
	span   source.Span
	effect effect
}

type holder struct {
	diagnostics *diag.List
	arrivals    map[*node]arrival
	enters      func(callee *node) bool
	reported    map[offence]bool // a generic function is reported for one instance
}

// apply reports each place where a function of the user's breaks a rule, by itself or through the library.
func (h *holder) apply(broken rule, n *node) {
	e := broken.effect
	for _, site := range n.sites {
		if site.effects.has(e) {
			h.report(broken, n, site.span, "this", calls.Quote(n.fn)+" "+site.reason)
		}
	}
	for _, call := range n.calls {
		callee := call.node
		cause := callee.causes[e]
		if e == panics && cause == nil {
			cause = callee.causes[failsCheck]
		}
		// What the library does by calling back into the program is reported there.
		if cause != nil && !callee.isUsers() && h.enters(callee) && !cause.last.owner.isUsers() && !(promised(callee.fn) | callee.hides).has(e) {
			h.report(broken, n, call.span, subject(callee), "")
		}
	}
}

// subject names what is called at the start of a sentence.
func subject(n *node) string {
	switch {
	case n.kind == dropNode:
		return fmt.Sprintf("destroying this `%s`", n.subject)
	case n.kind == slotNode:
		return fmt.Sprintf("this method of `%s`", n.subject)
	case n.kind == valueNode:
		return "this function value"
	case n.kind == tableNode:
		return fmt.Sprintf("`%s`, used as `%s`,", n.table.Type, n.subject)
	case n.kind == staticNode:
		return fmt.Sprintf("a function in `%s`", n.static.Name)
	case n.fn.Library && (strings.HasPrefix(n.fn.Name, "_") || strings.Contains(n.fn.Name, "._")):
		return "this operation"
	}
	return calls.Quote(n.fn)
}

func (h *holder) report(broken rule, n *node, span source.Span, subject, reason string) {
	key := offence{span, broken.effect}
	if broken.severity != diag.Error || broken.id == diag.ProofUnavailable {
		key.span = source.Span{} // the limit concerns the program as a whole
	}
	if h.reported[key] {
		return
	}
	h.reported[key] = true
	d := &diag.Diagnostic{ID: broken.id, Severity: broken.severity, Span: span, Message: subject + " " + broken.message}
	h.diagnostics.Add(d.Categorize())
	if reason != "" {
		d.Note("%s", reason)
	}
	d.Related = h.chain(n)
	if broken.help != "" {
		d.Helpf("%s", broken.help)
	}
}

// chain returns the calls that lead from an entry point to a node. Of a long one it keeps the end.
func (h *holder) chain(n *node) []diag.Related {
	var notes []diag.Related
	for way := h.arrivals[n]; way.from != nil; way = h.arrivals[n] {
		if len(notes) == longestChain {
			notes = append(notes, diag.Related{Message: "more calls lead there"})
			n = way.entry
			break
		}
		verb := "calls"
		if way.call.node != n || n.fn.Kind == typed.Lambda {
			verb = "leads to"
		}
		notes = append(notes, diag.Related{Span: way.call.span, Message: fmt.Sprintf("%s %s %s", calls.Quote(way.from.fn), verb, calls.Quote(n.fn))})
		n = way.from
	}
	notes = append(notes, diag.Related{Span: n.fn.Span, Message: "the program enters at " + calls.Quote(n.fn)})
	slices.Reverse(notes)
	return notes
}
