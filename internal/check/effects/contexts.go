package effects

import (
	"fmt"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// contexts are those whose code is not known by an attribute, with the role of the functions at which they start.
var contexts = []struct {
	name platform.Context
	role typed.Role
}{{platform.OrdinaryContext, typed.NoRole}, {platform.TaskContext, typed.TaskEntry}, {platform.ThreadContext, typed.ThreadEntry}}

// contextRules returns what the plan forbids in a context.
func contextRules(plan *platform.Plan, context platform.Context) (rules []rule) {
	forbidden := plan.Forbidden(context)
	if forbidden&platform.Blocking != 0 {
		forbidden &^= platform.BlockingIndefinitely
	}
	add := func(operation platform.Operations, e effect, verb string) {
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
	add(platform.Allocating, allocates, "allocate")
	add(platform.Panicking, panics, "panic")
	add(platform.Suspending, suspends, "suspend")
	add(platform.Blocking, blocks, "block")
	add(platform.BlockingIndefinitely, waits, "block indefinitely")
	if context == platform.TaskContext {
		add(platform.Suspending, schedules, "suspend")
	} else {
		add(platform.Blocking, schedules, "block")
		add(platform.BlockingIndefinitely, schedulesForEver, "block indefinitely")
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
