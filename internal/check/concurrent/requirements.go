package concurrent

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// longestChain is the most calls that a message lists.
const longestChain = 6

// checkRequirements reports the calls that need a task, or an execution that can be cancelled, where there is none.
func (p *Program) checkRequirements(roots []*typed.Func, r *reporter) {
	for _, root := range roots {
		if n := p.functions[root]; n != nil {
			for _, call := range n.calls {
				if !call.isGuess {
					r.unmet(call.node, call.span, "`"+n.Name+"` runs in none")
				}
			}
		}
	}
	for _, entry := range p.entries {
		if entry.Role == typed.ThreadEntry && entry.needsTask != nil {
			r.requirement(entry.needsTask.node, entry.Span, taskRequirement, "a task", "`spawn thread` makes none")
		}
		for _, call := range entry.calls {
			if len(call.Takes) > 0 {
				r.errorf(diag.ConsumedReceiverPart, entry.Span, "`%s` moves a field out of its receiver, so it cannot be spawned", call.Name)
			}
		}
	}
}

func (r *reporter) unmet(callee *node, span source.Span, why string) {
	if callee.needsTask != nil {
		r.requirement(callee, span, taskRequirement, "a task", why)
	} else if callee.needsCancellation != nil {
		r.requirement(callee, span, cancellationRequirement, "a task or a spawned thread", why)
	}
}

func (r *reporter) requirement(callee *node, span source.Span, cause func(*node) **edge, what, why string) {
	report := r.errorf(diag.WrongExecution, span, "%s needs %s, and %s", callee.spelling(), what, why)
	for n := callee; !n.Library && len(report.Related) < longestChain; n = (*cause(n)).node {
		report.NoteAt((*cause(n)).span, "%s leads to %s", n.spelling(), (*cause(n)).spelling())
	}
}

// spelling names a function as the program writes it.
func (n *node) spelling() string {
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
	eachAssign(body, func(assign *mir.Assign, block *mir.Block) {
		if v, isValue := assign.Value.(*mir.Callable); isValue {
			if n := p.functions[v.Func]; n != nil && n.Role == typed.NoRole && (n.needsTask != nil || n.needsCancellation != nil) && isRead(body, &assign.Place) {
				r.unmet(n, assign.Span, "a value of a written function type can be called anywhere")
			}
		}
		if !block.Cleanup.IsValid() && body.Func.Kind != typed.Destructor {
			return
		}
		for _, callee := range p.knownTargets(assign.Value) {
			if callee.needsCancellation != nil {
				r.requirement(callee, assign.Span, cancellationRequirement, "to leave its callers", "cleanup code cannot be left")
			} else if body.Func.Kind == typed.Destructor {
				r.unmet(callee, assign.Span, "a `free` can run anywhere")
			}
		}
	})
}

// isRead reports whether the function value in a place is used. One that a variable merely names is called directly.
func isRead(body *mir.Body, place *mir.Place) (found bool) {
	if local := body.Locals[place.Local].Source; place.Static != nil || len(place.Steps) > 0 || local == nil || local.Mutable {
		return true
	}
	visit := mir.Visitor(func(used *mir.Place, access mir.Access, _ source.Span) {
		found = found || used.Static == nil && used.Local == place.Local && access != mir.Writes && access != mir.Destroys
	})
	eachAssign(body, func(assign *mir.Assign, _ *mir.Block) { visit.Value(assign) })
	return found
}
