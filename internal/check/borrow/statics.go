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

// staticUses says which functions touch which mutable statics. It is filled in only when some call
// happens while a static is borrowed, since it needs the whole call graph.
type staticUses struct {
	questions int // how often it has been consulted
	accesses  map[*typed.Static][]staticAccess
	graph     *calls.Graph
	// offenders gives, for each function that can break a loan, an access by which it does.
	offenders map[offenceKey]map[*typed.Func]*staticAccess
	executions
}

type staticAccess struct {
	path
	fn     *typed.Func
	access mir.Access
	span   source.Span
}

type offenceKey struct {
	static *typed.Static
	steps  string
	kind   loanKind
}

// uses returns c.statics, filled in.
func (c *checker) uses() *staticUses {
	uses := &c.statics
	if uses.graph != nil {
		return uses
	}
	roots := make([]*typed.Func, len(c.bodies))
	for i, body := range c.bodies {
		roots[i] = body.Func
	}
	uses.graph = calls.Build(c.program, roots, func(fn *typed.Func) *mir.Body {
		if !fn.IsEntry() && !mayCallBack(fn) {
			return nil
		}
		return c.program.Analysed(fn)
	})
	uses.accesses, uses.offenders = map[*typed.Static][]staticAccess{}, map[offenceKey]map[*typed.Func]*staticAccess{}
	for _, n := range uses.graph.Nodes {
		if n.Body != nil && n.Kind != typed.Initializer { // which runs in the compiler
			uses.addAccesses(n.Body)
		}
	}
	return uses
}

func (uses *staticUses) addAccesses(body *mir.Body) {
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		if place.Static == nil && body.Locals[place.Local].Alias == nil || place.Initial {
			return
		}
		if p := pathIn(body, place); p.static != nil && !p.isConstant() {
			uses.accesses[p.static] = append(uses.accesses[p.static], staticAccess{p, body.Func, access, span})
		}
	})
	for i := range body.Written {
		visit.Block(&body.Written[i])
	}
}

// runningWays lead to all that a call may run, if isRun accepts them.
const runningWays = calls.Runs | calls.Reenters | calls.Makes

// isRun reports whether a caller may run what an edge leads to. The library runs the functions that
// it makes values of, in code that the graph may not look into.
func isRun(caller *calls.Node, e calls.Edge) bool { return e.Way != calls.Makes || caller.Library }

// mayCallBack reports whether a function can reach the program's own code. The library can only
// by way of a type argument, a view or a function value.
func mayCallBack(fn *typed.Func) bool {
	if !fn.Library || fn.Instance != "" {
		return true
	}
	isOpen := func(t *types.Type) bool {
		return t.Kind == types.Interface || t.Kind == types.Function || t.Origin != nil && len(t.Arguments) > 0 || t.Kind == types.Closure
	}
	for _, param := range fn.Params {
		if anyPart(param.Type, func(*types.Type) bool { return true }, isOpen) {
			return true
		}
	}
	return false
}

// offendersOf returns the functions whose call can do what a loan on a static forbids.
func (c *checker) offendersOf(l *loan) map[*typed.Func]*staticAccess {
	uses := c.uses()
	uses.questions++
	key := offenceKey{l.static, stepsKey(l.steps), l.kind}
	if known, ok := uses.offenders[key]; ok {
		return known
	}
	offenders := map[*typed.Func]*staticAccess{}
	var direct []*calls.Node
	for i, use := range uses.accesses[l.static] {
		if offenders[use.fn] == nil && l.overlaps(&use.path) && forbids(l.kind, l, &use.path, use.access) {
			offenders[use.fn], direct = &uses.accesses[l.static][i], append(direct, uses.graph.Node(use.fn))
		}
	}
	calls.Up(direct, runningWays, func(callee *calls.Node, caller calls.Edge) bool {
		isNews := offenders[caller.Func] == nil && isRun(caller.Node, caller)
		if isNews {
			offenders[caller.Func] = offenders[callee.Func]
		}
		return isNews
	})
	uses.offenders[key] = offenders
	return offenders
}

// isFragile reports whether changing a loan's place can leave a reference dangling.
func (c *checker) isFragile(l *loan) bool {
	return l.mayMove() || l.isThreadLocal() || anyPart(l.t, nil, func(t *types.Type) bool {
		switch t.Kind {
		case types.String, types.Error, types.Interface, types.Invalid:
			return true
		case types.Union:
			return len(t.Parts()) > 0
		case types.Function:
			return len(c.callables.Closures(t)) > 0
		default: // a `free` and a raw pointer mean memory of its own, and a `ref mut` leads to more that can change
			return t.Mutable || t.IsCollection() || t.HasFree() && anyPart(t, nil, func(part *types.Type) bool { return part.Kind == types.RawPointer })
		}
	})
}

// mayMove reports whether a path goes into storage that is not always there: a payload, or an element of a collection.
func (p *path) mayMove() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == payload || s.isGrowable })
}

// checkStatics checks a call of any of some functions against the live loans on statics.
func (a *analysis) checkStatics(span source.Span, callees func(see func(*typed.Func))) {
	if a.lentStatics.all == 0 {
		return
	}
	a.eachLiveLoan(noHolder, func(l *loan, _ mir.LocalID) {
		if !l.isAllotted && l.isBreakable() {
			a.checkStatic(l, span, callees)
		}
	})
}

// isBreakable reports whether a loan is on a static, and other code could break it.
func (l *loan) isBreakable() bool {
	return l.static != nil && l.restricts() && (l.kind != iterated || l.mayMove() || l.t.IsCollection())
}

func (a *analysis) checkStatic(l *loan, span source.Span, callees func(see func(*typed.Func))) {
	if l.static.Mutable {
		a.statics.questions++
		if a.aliasing.synchronizes {
			a.aliasing.expose(l)
		}
	}
	callees(func(fn *typed.Func) {
		switch offence := a.offendersOf(l)[fn]; {
		case offence == nil:
		case l.isSuspended():
			a.intrude(l, offence.fn, offence.span)
		case !a.isFragile(l):
			a.aliasing.expose(l)
		default:
			a.errorf(diag.FragileStaticUse, span, "`%s` may touch the static `%s` while its contents are borrowed", fn.Name, l.static.Name).
				NoteAt(l.span, "it is borrowed here").NoteAt(offence.span, "`%s` touches it here", offence.fn.Name).
				Helpf("copy what is needed out of `%s` before the call", l.static.Name)
		}
	})
}

// checkDestructors checks the destructors of a place, which must not see a static that is half destroyed.
func (a *analysis) checkDestructors(place *mir.Place, span source.Span) {
	if len(a.freedParts(place.Type)) == 0 {
		return
	}
	destructors := func(see func(*typed.Func)) { a.eachDestructor(place.Type, see) }
	a.checkStatics(span, destructors)
	p := a.pathOf(place)
	isStatic := p.static != nil && !p.isRaw
	destroyed := loan{path: p, kind: exclusive, span: span}
	if isStatic {
		a.checkStatic(&destroyed, span, destructors)
	}
	if (isStatic || a.lentStatics.all > 0) && a.destructionYields(place, span) {
		a.yield(span)
		if isStatic {
			a.holdAcross(destroyed, span)
		}
	}
}
