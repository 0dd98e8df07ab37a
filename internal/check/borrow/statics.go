package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// staticUses says which functions touch which mutable statics. It is made only when some call
// happens while a static is borrowed, since it needs the whole call graph.
type staticUses struct {
	questions int // how often it has been consulted
	accesses  map[*typed.Static][]staticAccess
	callers   map[*typed.Func][]*typed.Func
	// foreign stands for every extern function, any of which may call any of the program's entries.
	foreign typed.Func
	// offenders gives, for each function that can break a loan, an access by which it does.
	offenders map[offenceKey]map[*typed.Func]*staticAccess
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

// node returns what stands for a function in the call graph.
func (uses *staticUses) node(fn *typed.Func) *typed.Func {
	if fn.Extern {
		return &uses.foreign
	}
	return fn
}

func (c *checker) findStaticUses() {
	uses := &c.statics
	uses.accesses, uses.callers = map[*typed.Static][]staticAccess{}, map[*typed.Func][]*typed.Func{}
	uses.offenders = map[offenceKey]map[*typed.Func]*staticAccess{}
	queue, seen := append([]*mir.Body(nil), c.bodies...), map[*typed.Func]bool{}
	for _, entry := range c.spawned {
		if body := c.program.Body(entry); body != nil {
			queue = append(queue, body)
		}
	}
	for _, body := range queue {
		seen[body.Func] = true
	}
	for _, entry := range c.entries {
		uses.callers[entry] = []*typed.Func{&uses.foreign}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		body := queue[0]
		calls := func(callee *typed.Func) {
			if callers := uses.callers[uses.node(callee)]; len(callers) == 0 || callers[len(callers)-1] != body.Func {
				uses.callers[uses.node(callee)] = append(callers, body.Func)
			}
			if !seen[callee] && mayCallBack(callee) {
				seen[callee] = true
				if found := c.program.Body(callee); found != nil {
					queue = append(queue, found)
				}
			}
		}
		paths := &analysis{body: body}
		visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
			if access == mir.Destroys || access == mir.Discards || access == mir.Moves && place.Type.Is(types.Function) {
				c.eachDestructor(place.Type, calls)
			}
			if place.Static == nil && body.Locals[place.Local].Alias == nil || place.Initial {
				return
			}
			if p := paths.pathOf(place); p.static != nil && !p.isConstant() {
				uses.accesses[p.static] = append(uses.accesses[p.static], staticAccess{p, body.Func, access, span})
			}
		})
		for i := range body.Written {
			for _, statement := range body.Written[i].Statements {
				visit.Statement(statement)
				if abandon, ok := statement.(*mir.Abandon); ok {
					c.eachDestructor(body.Locals[abandon.Local].Type, calls)
				}
				if assign, ok := statement.(*mir.Assign); ok {
					c.eachCallee(assign.Value, calls)
					c.eachHiddenCallee(body, assign.Value, calls)
				}
			}
			visit.Terminator(body.Written[i].Terminator)
		}
	}
}

// eachHiddenCallee calls see with what the library reaches in ways that no call shows: the destructors
// of what it destroys through raw pointers, and its own lambdas.
func (c *checker) eachHiddenCallee(body *mir.Body, value mir.Value, see func(*typed.Func)) {
	switch v := value.(type) {
	case *mir.Intrinsic:
		if v.Operation == typed.Destroy {
			c.eachDestructor(v.Arguments[0].Type().Carrier().Element, see)
		}
	case *mir.Callable:
		if body.Func.Library {
			see(v.Func)
		}
	}
}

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
	uses := &c.statics
	if uses.questions++; uses.accesses == nil {
		c.findStaticUses()
	}
	key := offenceKey{l.static, stepsKey(l.steps), l.kind}
	if known, ok := uses.offenders[key]; ok {
		return known
	}
	offenders := map[*typed.Func]*staticAccess{}
	var queue []*typed.Func
	for i, use := range uses.accesses[l.static] {
		if offenders[use.fn] == nil && l.overlaps(&use.path) && forbids(l.kind, l, &use.path, use.access) {
			offenders[use.fn], queue = &uses.accesses[l.static][i], append(queue, use.fn)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, caller := range uses.callers[queue[0]] {
			if offenders[caller] == nil {
				offenders[caller], queue = offenders[queue[0]], append(queue, caller)
			}
		}
	}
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
			return len(c.closuresIn(t)) > 0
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
	a.eachStaticLoan(func(l *loan) { a.checkStatic(l, span, callees) })
}

// eachStaticLoan calls see with the live loans on statics that other code could break.
func (a *analysis) eachStaticLoan(see func(*loan)) {
	a.eachLiveLoan(noHolder, func(l *loan, _ mir.LocalID) {
		if l.static != nil && !l.isAllotted && (l.kind != iterated || l.mayMove() || l.t.IsCollection()) {
			see(l)
		}
	})
}

func (a *analysis) checkStatic(l *loan, span source.Span, callees func(see func(*typed.Func))) {
	if l.static.Mutable {
		if a.statics.questions++; a.aliasing.synchronizes {
			a.aliasing.expose(l)
		}
	}
	callees(func(fn *typed.Func) {
		switch offence := a.offendersOf(l)[a.statics.node(fn)]; {
		case offence == nil:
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
	if p := a.pathOf(place); p.static != nil && !p.isRaw {
		a.checkStatic(&loan{path: p, kind: exclusive, span: span}, span, destructors)
	}
}

// checkInitialLoans reports the accesses that a fragile loan in the first value of a static forbids.
// Such a loan lasts for the whole run.
func (c *checker) checkInitialLoans(diagnostics *diag.List) {
	var loans []*loan
	for i := 0; i < len(c.holdingStatics); i++ {
		initializer, ok := c.program.Initializer(c.holdingStatics[i])
		if !ok || initializer == nil || initializer.Library || initializer.HasErrors {
			continue
		}
		f := c.callee(initializer)
		c.stack = append(c.stack, f)
		c.solve()
		for k := range f.summary.facts {
			if l := &f.summary.facts[k].loan; l.static != nil {
				if c.noteStatic(l.static); l.kind != copied && c.isFragile(l) {
					loans = append(loans, l)
				}
			}
		}
	}
	if len(loans) > 0 && c.statics.accesses == nil {
		c.findStaticUses()
	}
	reported := map[source.Span]bool{}
	report := func(l *loan, span source.Span) {
		if !reported[span] {
			reported[span] = true
			diagnostics.Errorf(diag.BorrowConflict, span, "cannot use `%s` like this: another static borrows it for the whole run", l.static.Name).
				NoteAt(l.span, "it is borrowed here").Helpf("go through that static, or let it hold a copy")
		}
	}
	earlier := map[*typed.Static][]*loan{}
	for _, l := range loans {
		for _, other := range earlier[l.static] {
			// The type checker has reported those that are written in the initializers themselves.
			if l.overlaps(&other.path) && (l.kind == exclusive || other.kind == exclusive) && diagnostics.ErrorCount() == 0 {
				report(other, l.span)
			}
		}
		earlier[l.static] = append(earlier[l.static], l)
		for _, use := range c.statics.accesses[l.static] {
			if l.overlaps(&use.path) && forbids(l.kind, l, &use.path, use.access) {
				report(l, use.span)
			}
		}
	}
}

// noteStatic remembers a static whose first value may borrow another.
func (c *checker) noteStatic(static *typed.Static) {
	if static != nil && static.Type.HoldsReference() && !c.isHolding[static] {
		c.isHolding[static], c.holdingStatics = true, append(c.holdingStatics, static)
	}
}
