package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A fragile loan on a static is suspended where its execution lets others run. No other may break it.
//
// The executions that lead to the waiting one are checked in the order of their code. The loan goes
// into the summary, and from there to the handle of each spawn that can lead to the wait. So `main`
// can fill a static before it spawns those that read it, and again once it has awaited them.
//
// Any other task or thread counts as running at all times.

// An intrusion is an access that breaks a suspended loan.
type intrusion struct {
	loan loan
	by   *typed.Func
	at   source.Span
}

// executions is what the call graph says of tasks and threads. Each part is nil until it is needed.
type executions struct {
	yielding  calls.Set                 // the functions during which other executions can run
	scheduled calls.Set                 // those that can run on the thread that carries the tasks
	apartFrom map[*calls.Node]calls.Set // for an entry: those that can run without its having led to them
}

// checkWait suspends the live loans on statics if a call can let other executions run.
func (a *analysis) checkWait(assign *mir.Assign) {
	call, isDirect := assign.Value.(*mir.Call)
	if a.lentStatics.all == 0 || !a.spawns || isDirect && call.Polls() {
		return
	}
	waits, yields := false, false
	a.eachCallee(assign.Value, func(callee *typed.Func) {
		waits, yields = waits || callee.MayWait != 0, yields || a.mayYield(callee)
	})
	if value, isValue := assign.Value.(*mir.CallValue); isValue { // it may destroy the captures
		yields = yields || slices.ContainsFunc(a.uses().graph.Destructors(value.Callee.Type()), a.mayYield)
	}
	if waits && a.body.Func.InTask {
		a.checkThreadLocals(assign.Span)
	}
	if yields {
		a.yield(assign.Span)
	}
}

func (a *analysis) checkThreadLocals(span source.Span) {
	a.eachLiveLoan(noHolder, func(l *loan, _ mir.LocalID) {
		if l.isThreadLocal() && !l.isSuspended() {
			a.errorf(diag.MisplacedWait, span, "a task cannot wait while it borrows the `ThreadLocal` `%s`", l.static.Name).
				NoteAt(l.span, "it is borrowed here").Note("other tasks use the same thread meanwhile")
		}
	})
}

// A destruction identifies a statement that destroys a place, or a part of it.
type destruction struct {
	local mir.LocalID
	span  source.Span
}

// destructionYields reports whether destroying a place can let other executions run. Most handles are gone by then.
func (a *analysis) destructionYields(place *mir.Place, span source.Span) bool {
	if !a.spawns || !slices.ContainsFunc(a.uses().graph.Destructors(place.Type), a.mayYield) {
		return false
	}
	if a.drops == nil {
		a.drops = map[destruction]bool{}
		for statement := range mir.Statements(a.body.Blocks) {
			if drop, ok := statement.(*mir.Drop); ok {
				a.drops[destruction{drop.Place.Local, drop.Span}] = true
			}
		}
	}
	return a.drops[destruction{place.Local, span}]
}

// yield suspends the live loans at a point where other executions can run. Those that last for good are suspended already.
func (a *analysis) yield(span source.Span) {
	var live []loan
	a.eachLiveLoan(noHolder, func(l *loan, by mir.LocalID) {
		if l.static != nil && by != a.lasting() {
			live = append(live, *l)
		}
	})
	for _, l := range live {
		a.holdAcross(l, span)
	}
}

// holdAcross suspends a loan, and adds that to the summary.
func (a *analysis) holdAcross(l loan, wait source.Span) {
	if !l.isThreadLocal() {
		a.aliasing.expose(&l)
	}
	if a.suspend(l, wait) {
		l.wait = wait
		a.summarize(hold(a.newLoan(l), ancestor), target{to: toWait})
	}
}

// suspend notes a loan for checkSuspended, and reports whether it is one that another execution could break.
func (a *analysis) suspend(l loan, wait source.Span) bool {
	if !a.isFinal || !a.spawns || a.reported[wait] || l.isSuspended() || !l.isBreakable() || !l.isAllotted && !a.isFragile(&l) {
		return false
	}
	l.wait = wait
	a.function.suspended = append(a.function.suspended, l)
	return true
}

// inheritSuspended passes on the loans that a callee suspends. If that is a child, its handle holds them too.
func (a *analysis) inheritSuspended(s *site, loans set) {
	if s.entry != nil {
		if s.entry.Role == typed.ThreadEntry { // it has thread-locals of its own
			loans = loans.without(func(h holding) bool { return a.loans[h.loan()].isThreadLocal() })
		}
		s.result = s.result.union(loans)
	}
	for _, h := range loans {
		a.summarize(h, target{to: toWait})
	}
}

// intrude notes an access that breaks a loan of a child's.
func (a *analysis) intrude(l *loan, by *typed.Func, at source.Span) {
	a.function.intrusions = append(a.function.intrusions, intrusion{*l, by, at})
}

// mayYield reports whether other executions can run during a call of a function.
func (c *checker) mayYield(fn *typed.Func) bool {
	uses := c.uses()
	if uses.yielding == nil {
		uses.findYielding()
	}
	return fn.MayWait != 0 || uses.yielding[uses.graph.Node(fn)]
}

// findYielding goes beyond typed.Func.MayWait, which follows neither function values nor destructors.
func (uses *staticUses) findYielding() {
	uses.yielding = calls.Set{}
	spread := func(isSource func(*calls.Node) bool, stops ...typed.Role) {
		sources := uses.graph.Where(isSource)
		for _, n := range sources {
			uses.yielding[n] = true
		}
		calls.Up(sources, runningWays&^calls.Polls, func(callee *calls.Node, caller calls.Edge) bool {
			isSettled := caller.Way == calls.Direct && callee.MayWait != 0 // by the caller's own MayWait
			return !isSettled && isRun(caller.Node, caller) && !slices.Contains(stops, caller.Role) && uses.yielding.Gain(callee, caller)
		})
	}
	spread(func(n *calls.Node) bool { return n.MayWait != 0 || mir.YieldsThread(n.Func) }, typed.Starts)
	// Destroying a handle waits for its execution. `detach` destroys only one that has ended.
	spread(func(n *calls.Node) bool {
		return n.Kind == typed.Destructor && n.Params[0].Type.Element.Primitive() == types.Handle
	}, typed.Starts, typed.Detaches)
}

// checkSuspended reports each wait across which another execution can break a loan. All summaries are solved by now.
func (c *checker) checkSuspended(bodies []*mir.Body, diagnostics *diag.List) {
	reported := map[source.Span]bool{}
	report := func(i intrusion, name string) *diag.Diagnostic {
		l := &i.loan
		if reported[l.wait] {
			return &diag.Diagnostic{}
		}
		reported[l.wait] = true
		return diagnostics.Errorf(diag.FragileStaticUse, l.wait, "`%s` may touch the static `%s` while its contents are borrowed", name, l.static.Name).
			NoteAt(l.span, "it is borrowed here").NoteAt(i.at, "`%s` touches it here", i.by.Name).
			Helpf("copy what is needed out of `%s` before the call", l.static.Name)
	}
	for _, body := range bodies {
		for _, l := range c.functions[body.Func].suspended {
			if rival, found := c.rivalOf(body.Func, &l); rival != nil {
				report(found, rival.Name).Note("`%s` counts as running at any time, even after it has been awaited", rival.Name)
			}
		}
	}
	for _, body := range bodies {
		for _, found := range c.functions[body.Func].intrusions {
			report(found, body.Func.Name).Note("this runs in a task or thread that `%s` may not have awaited by then", body.Func.Name)
		}
	}
}

// rivalOf returns the entry of an execution that can break a loan which a function suspends, or nil.
func (c *checker) rivalOf(waiter *typed.Func, l *loan) (*calls.Node, intrusion) {
	uses := c.uses()
	n := uses.graph.Node(waiter)
	if n == nil || l.isThreadLocal() && !uses.isScheduled(n) {
		return nil, intrusion{}
	}
	for _, entry := range uses.graph.Entries {
		if l.isThreadLocal() && entry.Role != typed.TaskEntry {
			continue
		}
		if found, breaks := c.breaks(entry.Func, l); breaks && !uses.alwaysLeadsTo(entry, n) {
			return entry, found
		}
	}
	return nil, intrusion{}
}

// breaks returns how an execution can do what a loan forbids, if it can.
func (c *checker) breaks(entry *typed.Func, l *loan) (intrusion, bool) {
	if offence := c.offendersOf(l)[entry]; offence != nil {
		return intrusion{*l, offence.fn, offence.span}, true
	}
	for _, f := range c.callee(entry).summary.facts {
		if l.isAllotted && f.to == toReset && f.loan.overlaps(&l.path) {
			return intrusion{*l, entry, f.loan.span}, true
		}
	}
	return intrusion{}, false
}

// isRoot reports whether only the run time or C can enter a function.
func isRoot(n *calls.Node) bool { return len(n.Callers) == 0 || n.Exported }

// isScheduled reports whether `main` or a task can run a function. They share the thread-locals of one thread.
func (uses *staticUses) isScheduled(n *calls.Node) bool {
	if uses.scheduled == nil {
		starts := uses.graph.Where(func(n *calls.Node) bool { return isRoot(n) || n.Role == typed.TaskEntry })
		uses.scheduled = calls.SetOf(starts...)
		calls.Down(starts, runningWays, func(caller *calls.Node, e calls.Edge) bool {
			return isRun(caller, e) && uses.scheduled.Gain(caller, e)
		})
	}
	return uses.scheduled[n]
}

// alwaysLeadsTo reports whether a function runs only in the one execution of an entry, or in what that
// spawns. Like `main`, such an execution has been checked in the order of its code.
func (uses *staticUses) alwaysLeadsTo(entry, n *calls.Node) bool {
	if !uses.graph.RunsOnce(entry) {
		return false
	}
	if uses.apartFrom == nil {
		uses.apartFrom = map[*calls.Node]calls.Set{}
	}
	if uses.apartFrom[entry] == nil {
		roots := uses.graph.Where(isRoot)
		apart := calls.SetOf(roots...)
		calls.Down(roots, calls.AnyWay, func(caller *calls.Node, e calls.Edge) bool { return e.Node != entry && apart.Gain(caller, e) })
		uses.apartFrom[entry] = apart
	}
	return !uses.apartFrom[entry][n]
}
