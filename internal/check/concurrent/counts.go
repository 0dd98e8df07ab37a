package concurrent

import (
	"fmt"
	"math"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/cycles"
	"github.com/secc-lang/secc/internal/diag"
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

// countedWays leave out destructors, which count as running any number of times.
const countedWays = possibleCalls | calls.Spawns

// A counter adds up, over all calls, what one limit counts. It takes no credit for executions that have ended.
type counter struct {
	isCounted func(calls.Edge) bool
	counts    []count // by node
	marks     []cycles.Mark
}

// holdCounts proves the limits on executions that the plan does not leave to the run time.
func (p *Program) holdCounts(plan *platform.Plan, roots []*typed.Func, diagnostics *diag.List) {
	hold := func(name platform.LimitName, isCounted func(calls.Edge) bool) {
		if limit := plan.Limit(name); limit.Bound != platform.Unlimited && limit.Enforcement != platform.Runtime {
			reportCount(name, limit, p.total(roots, isCounted), diagnostics)
		}
	}
	hold(platform.MaxTasks, func(e calls.Edge) bool { return e.Role == typed.TaskEntry })
	hold(platform.MaxThreads, func(e calls.Edge) bool { return e.Role == typed.ThreadEntry })
	hold(platform.MaxDetachedTasks, func(e calls.Edge) bool {
		return e.Role == typed.Detaches && e.Params[0].Type.Origin.Name == "Task"
	})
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

// total returns how often a run of the program can take the edges that are counted.
func (p *Program) total(roots []*typed.Func, isCounted func(calls.Edge) bool) (sum count) {
	nodes := p.graph.Nodes
	c := &counter{isCounted: isCounted, counts: make([]count, len(nodes)), marks: make([]cycles.Mark, len(nodes))}
	search := cycles.Search[*calls.Node]{Mark: c.mark, Successors: countedCallees, Found: c.settle}
	of := func(n *calls.Node) count {
		search.From(n)
		return c.counts[n.Index]
	}
	for _, root := range roots {
		if n := p.graph.Node(root); n != nil && !shields(n) {
			sum.add(of(n))
		}
	}
	for _, n := range p.graph.Where(shields) {
		sum.add(of(n).repeated(n.Span, "this function can run any number of times"))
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

func (c *counter) mark(n *calls.Node) *cycles.Mark { return &c.marks[n.Index] }

func countedCallees(n *calls.Node) (callees []*calls.Node) {
	for _, e := range n.Calls {
		if e.Way&countedWays != 0 {
			callees = append(callees, e.Node)
		}
	}
	return callees
}

// settle counts for some functions that call each other, once all their other callees are counted.
func (c *counter) settle(members []*calls.Node) {
	var sum count
	first, isCycle := members[len(members)-1], false
	for _, n := range members {
		for _, e := range n.Calls {
			if e.Way&countedWays != 0 {
				sum.add(c.along(e))
				isCycle = isCycle || c.mark(e.Node).Component() == c.mark(first).Component()
			}
		}
	}
	if isCycle {
		sum = sum.repeated(first.Span, "this function calls itself")
	}
	for _, n := range members {
		c.counts[n.Index] = sum
	}
}

func (c *counter) along(e calls.Edge) (sum count) {
	if c.isCounted(e) {
		sum.add(count{times: 1, site: e.At})
	}
	sum.add(c.counts[e.Index])
	if sum.times > 0 && e.InLoop() {
		return sum.repeated(sum.site, "a loop leads to this")
	}
	return sum
}
