package concurrent

import (
	"fmt"
	"math"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

// A count is how often one run of a function can do something, at most.
type count struct {
	times     uint64
	site      source.Span // one place where the user's code does it; without a bound, where that is lost
	unbounded string      // why there is no bound, or ""
}

// A counter adds up, over all calls, what one limit counts. It takes no credit for executions that have ended.
type counter struct {
	*Program
	counts func(*mir.Assign) bool
	known  map[*node]*count // nil while a function is being counted
	cyclic map[*node]bool
}

// HoldCounts proves the limits on executions that the plan does not leave to the run time.
func (p *Program) HoldCounts(plan *platform.Plan, roots []*typed.Func, diagnostics *diag.List) {
	makes := func(role typed.Role) func(*mir.Assign) bool {
		return func(assign *mir.Assign) bool {
			entry, ok := assign.Value.(*mir.Callable)
			return ok && entry.Func.Role == role
		}
	}
	detachesTask := func(assign *mir.Assign) bool {
		call, ok := assign.Value.(*mir.Call)
		return ok && call.Func.Role == typed.Detaches && call.Arguments[0].Type().Origin.Name == "Task"
	}
	for _, each := range []struct {
		name   platform.LimitName
		counts func(*mir.Assign) bool
	}{{platform.MaxTasks, makes(typed.TaskEntry)}, {platform.MaxThreads, makes(typed.ThreadEntry)}, {platform.MaxDetachedTasks, detachesTask}} {
		if limit := plan.Limit(each.name); limit.Bound != platform.Unlimited && limit.Enforcement != platform.Runtime {
			c := &counter{p, each.counts, map[*node]*count{}, map[*node]bool{}}
			reportCount(each.name, limit, c.total(roots), diagnostics)
		}
	}
}

func reportCount(name platform.LimitName, limit platform.Limit, need count, diagnostics *diag.List) {
	id, message := diag.ProofUnavailable, ""
	switch {
	case need.times == 0 || need.unbounded == "" && limit.Bound == platform.Known && need.times <= limit.Value:
		return
	case need.unbounded != "":
		message = fmt.Sprintf("what `%s` counts has no bound: %s", name, need.unbounded)
	case limit.Bound != platform.Known:
		message = fmt.Sprintf("the limit `%s` is unknown, and the program may need %d", name, need.times)
	default:
		id, message = diag.ResourceBoundExceeded, fmt.Sprintf("the program may need %d, but `%s` is %d", need.times, name, limit.Value)
	}
	if limit.Enforcement == platform.Advisory {
		diagnostics.Warningf(diag.UnprovedLimit, need.site, "%s", message)
		return
	}
	diagnostics.Platformf(id, need.site, "%s", message).Helpf("enforce the limit at run time, with `enforcement = \"runtime\"`")
}

func (c *counter) total(roots []*typed.Func) (sum count) {
	for _, root := range roots {
		if n := c.functions[root]; n != nil && !n.shields() {
			sum.add(c.of(n))
		}
	}
	for _, n := range c.nodes {
		if n.shields() {
			sum.add(c.of(n).repeated(n.Span, "this function can run any number of times"))
		}
	}
	return sum
}

func (sum *count) add(more count) {
	if more.times > 0 && (sum.times == 0 || sum.unbounded == "" && more.unbounded != "") {
		sum.site, sum.unbounded = more.site, more.unbounded
	}
	sum.times = min(sum.times+more.times, math.MaxUint32)
}

func (sum count) repeated(site source.Span, why string) count {
	if sum.unbounded == "" {
		sum.site, sum.unbounded = site, why
	}
	return sum
}

func (c *counter) of(n *node) count {
	if known, isSeen := c.known[n]; isSeen && known == nil {
		c.cyclic[n] = true
		return count{}
	} else if isSeen {
		return *known
	}
	c.known[n] = nil
	var sum count
	for id := 0; n.draft != nil && id < len(n.draft.Written); id++ {
		own := c.inBlock(&n.draft.Written[id])
		if own.times > 0 && isInLoop(n.draft.Written, mir.BlockID(id)) {
			own = own.repeated(own.site, "a loop leads to this")
		}
		sum.add(own)
	}
	if c.cyclic[n] {
		sum = sum.repeated(n.Span, "this function calls itself")
	}
	c.known[n] = &sum
	return sum
}

func (c *counter) inBlock(block *mir.Block) (sum count) {
	for _, statement := range block.Statements {
		assign, ok := statement.(*mir.Assign)
		if !ok {
			continue
		}
		if c.counts(assign) {
			sum.add(count{times: 1, site: assign.Span})
		}
		callees := c.targets(assign.Value)
		if entry, ok := assign.Value.(*mir.Callable); ok && entry.Func.IsEntry() {
			callees = []*node{c.functions[entry.Func]}
		}
		for _, callee := range callees {
			sum.add(c.of(callee))
		}
	}
	return sum
}

func isInLoop(blocks []mir.Block, start mir.BlockID) bool {
	seen := make([]bool, len(blocks))
	for queue := blocks[start].Terminator.Successors(); len(queue) > 0; queue = queue[1:] {
		if raise(&seen[queue[0]]) {
			queue = append(queue, blocks[queue[0]].Terminator.Successors()...)
		}
	}
	return seen[start]
}
