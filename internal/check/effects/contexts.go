package effects

import (
	"fmt"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/execution"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// contexts are those whose code is not known by an attribute, with the role of the functions at which they start.
var contexts = []struct {
	name execution.Context
	role typed.Role
}{{execution.OrdinaryContext, typed.NoRole}, {execution.TaskContext, typed.TaskEntry}, {execution.ThreadContext, typed.ThreadEntry}}

// contextRules returns what the plan forbids in a context.
func contextRules(plan *platform.Plan, context execution.Context) (rules []rule) {
	forbidden := plan.Forbidden(context)
	if forbidden&execution.Blocking != 0 {
		forbidden &^= execution.BlockingIndefinitely
	}
	add := func(operation execution.Operations, e effect, verb string) {
		if forbidden&operation == 0 {
			return
		}
		broken := rule{effect: e, id: diag.ContextPolicy}
		broken.message = fmt.Sprintf("may %s, but the context `%s` forbids `%s`", verb, context, operation.Names()[0])
		if e == panics || e == allocates {
			broken.help = wording[e].help
		}
		rules = append(rules, broken)
	}
	add(execution.Allocating, allocates, "allocate")
	add(execution.Panicking, panics, "panic")
	add(execution.Suspending, suspends, "suspend")
	add(execution.Blocking, blocks, "block")
	add(execution.BlockingIndefinitely, waits, "block indefinitely")
	if context == execution.TaskContext {
		add(execution.Suspending, schedules, "suspend")
	} else {
		add(execution.Blocking, schedules, "block")
		add(execution.BlockingIndefinitely, schedulesForEver, "block indefinitely")
	}
	return rules
}

// holdContexts applies the rules of each context to the code that runs in it.
func (h *holder) holdContexts(g *graph, plan *platform.Plan, entries []*node) {
	for _, context := range contexts {
		starts := entries
		if context.role != typed.NoRole {
			starts = nil
			for _, n := range g.nodes {
				if n.kind == functionNode && n.fn.Role == context.role {
					starts = append(starts, n)
				}
			}
		}
		h.walk(starts, contextRules(plan, context.name), func(callee *node) bool { return callee.fn == nil || !callee.fn.IsEntry() })
	}
}
