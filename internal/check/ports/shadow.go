package ports

import (
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
)

// A shadow field that has a value never loses it, so what is known only grows along a path, and is
// what all paths agree on at a join. What functions give is settled first, from everything downward;
// then what they need, from nothing upward.

// knowledge is the bits of the shadow fields that are known, by instance. It is never changed in
// place. It is nil where control does not arrive.
type knowledge map[Root]uint64

func (k knowledge) with(root Root, bits uint64) knowledge {
	if k[root] == bits {
		return k
	}
	changed := maps.Clone(k)
	changed[root] = bits
	if bits == 0 {
		delete(changed, root)
	}
	return changed
}

func (k knowledge) meet(other knowledge) knowledge {
	switch {
	case k == nil:
		return other
	case other == nil || maps.Equal(k, other):
		return k
	}
	common := knowledge{}
	for root, bits := range k {
		bits &= other[root]
		if bits != 0 {
			common[root] = bits
		}
	}
	return common
}

func (k knowledge) equals(other knowledge) bool {
	return (k == nil) == (other == nil) && maps.Equal(k, other)
}

// fields is some shadow fields of an instance.
type fields struct {
	root Root
	bits uint64
}

// need is a read of shadow fields that nothing before it in some function has made known.
type need struct {
	fields
	read *typed.Access
	at   source.Span // the read, or the call that leads to it
}

type shadowSummary struct {
	gives   knowledge // on every return; nil if it never returns
	entries []knowledge
	needs   []need
	tests   *fields // what its result, a bool, says is known
	isTried bool    // tests has been looked for
}

// settle runs step on all functions, and again on the callers of each for which it reports a change.
func (g *graph) settle(step func(*function) bool) {
	queue, waiting := slices.Clone(g.order), map[*function]bool{}
	slices.Reverse(queue)
	for _, f := range queue {
		waiting[f] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		waiting[f] = false
		if !step(f) {
			continue
		}
		for _, e := range f.node.Callers {
			if caller := g.functions[e.Func]; e.Way == calls.Direct && !waiting[caller] {
				waiting[caller], queue = true, append(queue, caller)
			}
		}
	}
}

func (g *graph) checkShadows() {
	isNeeded := false
	for _, f := range g.order {
		for statement := range mir.Reachable(f.Blocks) {
			access, _ := AccessOf(statement)
			isNeeded = isNeeded || access != nil && access.Kind == typed.ShadowRead
		}
	}
	if !isNeeded {
		return
	}
	g.settle(g.findGifts)
	g.settle(func(f *function) bool {
		before := len(f.needs)
		g.eachUnmet(f, func(n need, isPassedOn bool) {
			isSame := func(other need) bool { return other.fields == n.fields }
			if isPassedOn && !slices.ContainsFunc(f.needs, isSame) {
				f.needs = append(f.needs, n)
			}
		})
		return len(f.needs) > before
	})
	reported := map[source.Span]bool{}
	for _, f := range g.order {
		g.eachUnmet(f, func(n need, isPassedOn bool) {
			if !isPassedOn && !reported[n.at] {
				reported[n.at] = true
				g.reportUnknown(f, n)
			}
		})
	}
}

func (g *graph) reportUnknown(f *function, n need) {
	d := g.Diagnostics.Errorf(diag.UnknownShadow, n.at, "the shadow field `%s` is not proven to have a value here", n.read.Field)
	if n.at != n.read.Span {
		d.NoteAt(n.read.Span, "the call reads it here")
	}
	if n.root.Binding != nil || n.root.IsParameter {
		d.Note("nothing is known when `%s` starts", f.Func.Name)
	} else {
		d.Note("what is known follows only bindings, parameters and local references")
	}
	d.Helpf("give it one first, with `Read()`, `Write(value)` or an assignment, or test `IsShadowKnown`")
}

// findGifts finds what is known at the start of each block, and reports whether the function now gives less.
func (g *graph) findGifts(f *function) bool {
	f.entries = make([]knowledge, len(f.Blocks))
	f.entries[0] = knowledge{}
	order := mir.ReversePostorder(f.Blocks)
	var gives knowledge
	for changed := true; changed; {
		changed, gives = false, nil
		for _, id := range order {
			known, terminator := g.walk(f, id, nil), f.Blocks[id].Terminator
			if _, returns := terminator.(*mir.Return); returns {
				gives = gives.meet(known)
			}
			for i, next := range terminator.Successors() {
				along := known
				if branch, ok := terminator.(*mir.Branch); ok {
					along = g.assuming(f, known, &branch.Condition, i == 0)
				}
				if met := f.entries[next].meet(along); !met.equals(f.entries[next]) {
					f.entries[next], changed = met, true
				}
			}
		}
	}
	gives = maps.Clone(gives)
	if gives != nil {
		maps.DeleteFunc(gives, func(root Root, _ uint64) bool { return root.Binding == nil && !root.IsParameter })
	}
	isSame := gives.equals(f.gives)
	f.gives = gives
	return !isSame
}

// eachUnmet visits the needs of a body, and says whether its callers can meet them.
func (g *graph) eachUnmet(f *function, visit func(n need, isPassedOn bool)) {
	for _, id := range mir.ReversePostorder(f.Blocks) {
		g.walk(f, id, func(n need) { visit(n, !f.isCalled && (n.root.Binding != nil || n.root.IsParameter)) })
	}
}

// walk returns what is known at the end of a block. It tells unmet, unless that is nil, what is needed and not known.
func (g *graph) walk(f *function, id mir.BlockID, unmet func(need)) knowledge {
	known := f.entries[id]
	require := func(n need, isFollowed bool) {
		if !isFollowed {
			n.root = Root{}
		}
		n.bits &^= known[n.root]
		if n.bits != 0 && unmet != nil {
			unmet(n)
		}
	}
	for _, statement := range f.Blocks[id].Statements {
		if known == nil {
			break
		}
		switch s := statement.(type) {
		case *mir.Require:
			if s.Check.Kind == mir.Holds {
				known = g.assuming(f, known, &s.Check.Arguments[0], true)
			}
		case *mir.Assign:
			if access, instance := AccessOf(s); instance != nil {
				if root, isFollowed := f.Of(instance); access.Kind == typed.ShadowRead {
					require(need{fields{root, access.Shadow}, access, access.Span}, isFollowed)
				} else if isFollowed && access.Kind != typed.ShadowTest {
					known = known.with(root, known[root]|access.Shadow)
				}
			} else if call, isCall := s.Value.(*mir.Call); isCall {
				known = g.call(f, call, s.Span, known, require)
			}
			if known != nil && s.Place.IsWhole() {
				known = known.with(Root{Local: s.Place.Local}, 0)
			}
		}
	}
	return known
}

// atCall translates a root of the callee.
func (f *function) atCall(call *mir.Call, root Root) (Root, bool) {
	if root.Binding != nil {
		return root, true
	}
	if int(root.Local) > len(call.Arguments) {
		return Root{}, false
	}
	return f.Of(&call.Arguments[root.Local-1].Place)
}

func (g *graph) call(f *function, call *mir.Call, span source.Span, known knowledge, require func(need, bool)) knowledge {
	callee := g.functions[call.Func]
	switch {
	case callee == nil && call.Func.HasErrors:
		return nil // what it gives is not known, and nothing after it is to be blamed
	case callee == nil:
		return known
	}
	for _, n := range callee.needs {
		root, isFollowed := f.atCall(call, n.root)
		require(need{fields{root, n.bits}, n.read, span}, isFollowed)
	}
	if callee.gives == nil {
		return nil
	}
	for given, bits := range callee.gives {
		if root, isFollowed := f.atCall(call, given); isFollowed {
			known = known.with(root, known[root]|bits)
		}
	}
	return known
}

// assuming adds what follows from the value of a condition.
func (g *graph) assuming(f *function, known knowledge, condition *mir.Operand, value bool) knowledge {
	if known == nil || condition.Kind == mir.Constant || !condition.Place.IsWhole() {
		return known
	}
	if tested, isNegated := g.testIn(f, condition.Place.Local); tested != nil && value != isNegated {
		return known.with(tested.root, known[tested.root]|tested.bits)
	}
	return known
}

// testIn returns the fields for which a local holds the result of `IsShadowKnown`, or nil.
func (g *graph) testIn(f *function, local mir.LocalID) (tested *fields, isNegated bool) {
	isKept := false // in a variable, so that a local reference may have moved on since
	accept := func(root Root, bits uint64, isFollowed bool) (*fields, bool) {
		if !isFollowed || isKept && root.Binding == nil && !f.isSteady(root.Local) {
			return nil, false
		}
		return &fields{root, bits}, isNegated
	}
	for range f.Locals {
		if f.IsParameter(local) || !f.isSteady(local) {
			break
		}
		isKept = isKept || f.Locals[local].Source != nil
		var from mir.Operand
		switch value := f.definitions[local].Value.(type) {
		case *mir.Use:
			from = value.Operand
		case *mir.Unary:
			if value.Operator == ast.Not {
				from, isNegated = value.Operand, !isNegated
			}
		case *mir.Intrinsic:
			if access, instance := AccessOf(f.definitions[local]); access != nil && access.Kind == typed.ShadowTest {
				root, isFollowed := f.Of(instance)
				return accept(root, access.Shadow, isFollowed)
			}
		case *mir.Call:
			if inner := g.testOf(g.functions[value.Func]); inner != nil {
				root, isFollowed := f.atCall(value, inner.root)
				return accept(root, inner.bits, isFollowed)
			}
		}
		if from.Kind == mir.Constant || !from.Place.IsWhole() {
			break
		}
		local = from.Place.Local
	}
	return nil, false
}

// testOf returns the fields for which a function only returns the result of `IsShadowKnown`, or nil.
func (g *graph) testOf(f *function) *fields {
	if f == nil {
		return nil
	}
	if !f.isTried {
		f.isTried = true
		if tested, isNegated := g.testIn(f, mir.Result); tested != nil && !isNegated && (tested.root.Binding != nil || tested.root.IsParameter) {
			f.tests = tested
		}
	}
	return f.tests
}
