package borrow

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// staticUses says which functions touch which mutable statics. It is made only when some call
// happens while a static is borrowed, since it needs the whole call graph.
type staticUses struct {
	accesses map[*typed.Static][]staticAccess
	callers  map[*typed.Func][]*typed.Func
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
	static      *typed.Static
	steps       string
	isExclusive bool
}

// node returns what stands for a function in the call graph.
func (uses *staticUses) node(fn *typed.Func) *typed.Func {
	if fn.Extern {
		return &uses.foreign
	}
	return fn
}

func (c *checker) eachDestructor(t *types.Type, see func(*typed.Func)) {
	if t.IsTrivial() {
		return
	}
	anyPart(t, nil, func(part *types.Type) bool {
		if part.HasFree() {
			if fn := c.program.Destructor(part); fn != nil {
				see(fn)
			}
		}
		return false
	})
}

func (c *checker) findStaticUses() {
	uses := &c.statics
	uses.accesses, uses.callers = map[*typed.Static][]staticAccess{}, map[*typed.Func][]*typed.Func{}
	uses.offenders = map[offenceKey]map[*typed.Func]*staticAccess{}
	queue, seen := append([]*mir.Body(nil), c.bodies...), map[*typed.Func]bool{}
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
			if access == mir.Destroys || access == mir.Discards {
				c.eachDestructor(place.Type, calls)
			}
			if place.Static == nil && body.Locals[place.Local].Alias == nil || place.Initial {
				return
			}
			if p := paths.pathOf(place); p.static != nil && p.static.Mutable {
				uses.accesses[p.static] = append(uses.accesses[p.static], staticAccess{p, body.Func, access, span})
			}
		})
		for i := range body.Written {
			for _, statement := range body.Written[i].Statements {
				visit.Statement(statement)
				if assign, ok := statement.(*mir.Assign); ok {
					c.eachCallee(assign.Value, calls)
				}
			}
			visit.Terminator(body.Written[i].Terminator)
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
	if uses.accesses == nil {
		c.findStaticUses()
	}
	key := offenceKey{l.static, stepsKey(l.steps), l.kind == exclusive}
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
func isFragile(l *loan) bool {
	return l.has(payload) || anyPart(l.t, nil, func(t *types.Type) bool {
		return t.Kind == types.String || t.Kind == types.Error || t.Kind == types.Union && len(t.Parts()) > 0
	})
}

// checkStatics checks a call of any of some functions against the live loans on statics.
func (a *analysis) checkStatics(span source.Span, callees func(see func(*typed.Func))) {
	a.eachLiveLoan(noHolder, func(l *loan, _ mir.LocalID) {
		if l.static == nil || l.kind == iterated {
			return
		}
		callees(func(fn *typed.Func) {
			switch offence := a.offendersOf(l)[a.statics.node(fn)]; {
			case offence == nil:
			case !isFragile(l):
				a.aliasing.taint(l.static.Type)
			default:
				a.errorf(diag.FragileStaticUse, span, "`%s` may touch the static `%s` while its contents are borrowed", fn.Name, l.static.Name).
					NoteAt(l.span, "it is borrowed here").NoteAt(offence.span, "`%s` touches it here", offence.fn.Name).
					Helpf("copy what is needed out of `%s` before the call", l.static.Name)
			}
		})
	})
}
