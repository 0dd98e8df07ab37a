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
	isUsed := p.usesOf(body)
	for i := range body.Written {
		block := &body.Written[i]
		for _, statement := range block.Statements {
			assign, isAssign := statement.(*mir.Assign)
			if !isAssign {
				continue
			}
			if value, isValue := assign.Value.(*mir.Callable); isValue && p.hasRequirement(value.Func) {
				if !value.IsOnlyNamed || isUsed(assign.Place.Local) {
					p.reportUnmet(r, p.graph.Node(value.Func), assign.Span, "a value of a written function type can be called anywhere")
				}
			}
			if isFree := body.Func.Kind == typed.Destructor; isFree || block.Cleanup.IsValid() {
				p.checkCleanup(assign, isFree, r)
			}
		}
	}
}

// hasRequirement is false for an entry, whose new execution meets it.
func (p *Program) hasRequirement(fn *typed.Func) bool {
	n := p.graph.Node(fn)
	return fn.Role == typed.NoRole && (p.needsTask.has(n) || p.needsCancellation.has(n))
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

// usesOf returns what tells whether the variable that a body puts a function in is used as a value. A call
// of one that only names the function is direct. The variable of an initializer is its static.
func (p *Program) usesOf(body *mir.Body) func(mir.LocalID) bool {
	var isRead []bool
	return func(local mir.LocalID) bool {
		if body.Func.Kind == typed.Initializer {
			return len(p.graph.Node(body.Func).Callers) > 0
		}
		if isRead == nil {
			isRead = findReads(body)
		}
		return isRead[local]
	}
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
