package concurrent

import (
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// longestChain is the most calls that a message lists.
const longestChain = 6

// A requirement has the functions that need some kind of execution, each with the call by which it does.
type requirement map[*calls.Node]cause

// A cause is a call. It is zero for the library's function in which a requirement starts.
type cause struct {
	callee *calls.Node
	at     source.Span
}

func (r requirement) has(n *calls.Node) bool {
	_, found := r[n]
	return found
}

// checkRequirements reports the calls that need a task, or an execution that can be cancelled, where there is none.
func (p *Program) checkRequirements(roots []*typed.Func, r *reporter) {
	for _, root := range roots {
		if n := p.graph.Node(root); n != nil {
			for _, call := range n.Calls {
				if call.Way&knownCalls != 0 {
					p.reportUnmet(r, call.Node, call.At, "`"+n.Name+"` runs in none")
				}
			}
		}
	}
	for _, entry := range p.graph.Entries {
		if entry.Role == typed.ThreadEntry && p.needsTask.has(entry) {
			p.needsTask.report(r, p.needsTask[entry].callee, entry.Span, "a task", "`spawn thread` makes none")
		}
		for _, call := range entry.Calls {
			if call.Way&possibleCalls != 0 && len(call.Takes) > 0 {
				r.errorf(diag.ConsumedReceiverPart, entry.Span, "`%s` moves a field out of its receiver, so it cannot be spawned", call.Name)
			}
		}
	}
}

// reportUnmet reports a function's requirement, if it has one.
func (p *Program) reportUnmet(r *reporter, callee *calls.Node, span source.Span, why string) {
	if p.needsTask.has(callee) {
		p.needsTask.report(r, callee, span, "a task", why)
	} else if p.needsCancellation.has(callee) {
		p.needsCancellation.report(r, callee, span, "a task or a spawned thread", why)
	}
}

func (r requirement) report(to *reporter, callee *calls.Node, span source.Span, what, why string) {
	report := to.errorf(diag.WrongExecution, span, "%s needs %s, and %s", spelling(callee), what, why)
	for n := callee; !n.Library && len(report.Related) < longestChain; n = r[n].callee {
		report.NoteAt(r[n].at, "%s leads to %s", spelling(n), spelling(r[n].callee))
	}
}

// spelling names a function as the program writes it.
func spelling(n *calls.Node) string {
	switch n.Name {
	case "_Cancel":
		return "`cancel`"
	case "_CurrentTask":
		return "`Task.Current()`"
	case "_YieldTask":
		return "`Task.Yield()`"
	}
	return "`" + n.Name + "`"
}

// checkValues rejects a requirement that a function value would hide, and a `cancel` that cleanup code leads to.
func (p *Program) checkValues(body *mir.Body, r *reporter) {
	var isRead []bool // by local; nil until it is needed
	for i := range body.Written {
		block := &body.Written[i]
		for _, statement := range block.Statements {
			assign, isAssign := statement.(*mir.Assign)
			if !isAssign {
				continue
			}
			if hidden := p.hiddenBy(assign); hidden != nil {
				if isRead == nil {
					isRead = findReads(body)
				}
				if !isOnlyNamed(body, &assign.Place, isRead) {
					p.reportUnmet(r, hidden, assign.Span, "a value of a written function type can be called anywhere")
				}
			}
			if isFree := body.Func.Kind == typed.Destructor; isFree || block.Cleanup.IsValid() {
				p.checkCleanup(assign, isFree, r)
			}
		}
	}
}

// hiddenBy returns the function that an assignment makes a value of, if that has a requirement.
func (p *Program) hiddenBy(assign *mir.Assign) *calls.Node {
	if v, isValue := assign.Value.(*mir.Callable); isValue && v.Func.Role == typed.NoRole {
		if n := p.graph.Node(v.Func); p.needsTask.has(n) || p.needsCancellation.has(n) {
			return n
		}
	}
	return nil
}

func (p *Program) checkCleanup(assign *mir.Assign, isFree bool, r *reporter) {
	for _, callee := range p.knownTargets(assign.Value) {
		if p.needsCancellation.has(callee) {
			p.needsCancellation.report(r, callee, assign.Span, "to leave its callers", "cleanup code cannot be left")
		} else if isFree {
			p.reportUnmet(r, callee, assign.Span, "a `free` can run anywhere")
		}
	}
}

// isOnlyNamed reports whether a place is a variable that merely names a function, which is then called directly.
func isOnlyNamed(body *mir.Body, place *mir.Place, isRead []bool) bool {
	local := body.Locals[place.Local].Source
	return place.IsWhole() && local != nil && !local.Mutable && !isRead[place.Local]
}

// findReads marks the locals that some value is made from.
func findReads(body *mir.Body) []bool {
	isRead := make([]bool, len(body.Locals))
	visit := mir.Visitor(func(used *mir.Place, _ mir.Access, _ source.Span) {
		if used.Static == nil {
			isRead[used.Local] = true
		}
	})
	for statement := range mir.Statements(body.Written) {
		if assign, ok := statement.(*mir.Assign); ok {
			visit.Value(assign)
		}
	}
	return isRead
}
