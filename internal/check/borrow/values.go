package borrow

import (
	"math"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// valueOf returns the loans that the right side of an assignment holds.
func (a *analysis) valueOf(assign *mir.Assign) set {
	switch v := assign.Value.(type) {
	case *mir.Call:
		return a.call(assign, v)
	case *mir.CallValue:
		return a.unknownCall(assign, &v.Callee, v.Arguments)
	case *mir.CallView:
		return a.unknownCall(assign, &v.View, v.Arguments)
	case *mir.Freeze:
		return a.freeze(assign, v)
	case *mir.Intrinsic:
		if v.Operation == typed.Store {
			a.storeRaw(a.operand(&v.Arguments[1]), assign.Span)
		}
	}
	result := assign.Place.Type
	if !holds(result) {
		return nil
	}
	switch v := assign.Value.(type) {
	case *mir.Borrow:
		if a.isLiteralText(&v.Place, result) {
			return nil
		}
		return a.borrow(assign, &v.Place)
	case *mir.Subslice:
		return a.borrow(assign, &v.Place)
	case *mir.Intrinsic:
		return a.forged()
	case *mir.Aggregate:
		if result.Is(types.StringView) {
			return a.forged()
		} else if isPack(result) {
			return a.packLoans(assign)
		}
	case *mir.MakeView:
		return a.operand(&v.Object).atLeast(within)
	}
	var all set
	mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) { all = all.union(a.read(place)) }).Value(assign)
	return all
}

// isLiteralText reports whether a borrow is a view of a string constant, whose text never ends.
func (a *analysis) isLiteralText(place *mir.Place, result *types.Type) bool {
	if definition := a.definitionOf(&mir.Operand{Kind: mir.Copy, Place: *place}); definition != nil && result.Is(types.StringView) {
		use, ok := definition.Value.(*mir.Use)
		return ok && use.Operand.Kind == mir.Constant
	}
	return false
}

func (a *analysis) operand(operand *mir.Operand) set {
	if operand.Kind == mir.Constant {
		return nil
	}
	return a.read(&operand.Place)
}

// read returns the loans of the value in a place.
func (a *analysis) read(place *mir.Place) set {
	if !holds(place.Type) {
		return nil
	}
	if place.Static != nil {
		return a.copiedFrom(place.Static)
	}
	if len(place.Steps) == 0 {
		return a.holders[place.Local].loans
	}
	p := a.pathOf(place)
	if keeper := a.body.Locals[place.Local].Keeper; keeper != 0 {
		return a.holders[keeper].loans
	} else if p.isRaw {
		return a.forged()
	}
	if p.isDirect() {
		return a.holders[p.local].loans.union(a.copiedFrom(p.static))
	}
	pointer, _ := a.reach(place, &p)
	return a.contents(pointer).union(a.copiedFrom(p.static))
}

// contents returns the loans of the references that are stored where a pointer may point.
func (a *analysis) contents(pointer set) (all set) {
	for _, h := range pointer {
		switch l := &a.loans[h.loan()]; {
		case h.role() == ancestor || !mayHoldReferences(l.t):
		case l.kind == copied:
			all = all.union(set{h})
		case l.isAllotted:
			if cells := a.holders[l.local].cells; cells != 0 {
				all = all.union(a.holders[cells].loans)
			}
		case l.isGiven():
			all = all.union(a.holders[a.region(l.local)].loans)
		case l.isOnLocal():
			all = all.union(a.holders[l.local].loans)
		}
	}
	return all
}

// reach returns the loans of the last reference that a path follows, and of those before it that
// must stay valid as long as a borrow of the path does: back to the last shared one, which could be copied out.
func (a *analysis) reach(place *mir.Place, p *path) (pointer, ancestors set) {
	if p.static == nil {
		pointer = a.holders[p.local].loans
	}
	isFirst := true
	for _, s := range p.steps {
		switch {
		case !s.isIndirect():
			continue
		case isFirst:
			isFirst = false
			continue
		case s.kind == throughShared:
			ancestors = nil
		default:
			ancestors = ancestors.union(pointer.atLeast(ancestor))
		}
		pointer = a.contents(pointer)
	}
	if isFirst {
		return nil, nil
	}
	if place.Static == nil && a.body.Locals[place.Local].Alias != nil {
		pointer = pointer.union(a.holders[place.Local].loans)
	}
	return pointer, ancestors
}

// borrowedPath returns what a Borrow or a Subslice of a place points at.
func (a *analysis) borrowedPath(assign *mir.Assign, place *mir.Place) path {
	p := a.pathOf(place)
	if kind := p.t.Carrier().Kind; !p.isRaw && (kind == types.Slice || kind == types.View) && assign.Place.Type.Is(kind) {
		p.follow()
	}
	if slice, ok := assign.Value.(*mir.Subslice); ok && !p.isRaw {
		part := a.rangeOf(slice)
		part.isGrowable = place.Type.IsCollection()
		p.steps = append(p.steps, part)
		if element := assign.Place.Type.Carrier().Element; element != nil {
			p.t = element
		}
	}
	return p
}

func (a *analysis) rangeOf(slice *mir.Subslice) step {
	known := func(end *mir.Operand) (int64, bool) {
		if end.Kind == mir.Constant && end.Value.Integer != nil && end.Value.Integer.IsInt64() {
			return end.Value.Integer.Int64(), true
		}
		return 0, false
	}
	low, isLowKnown := known(&slice.Low)
	high, isHighKnown := known(&slice.High)
	if definition := a.definitionOf(&slice.High); definition != nil {
		_, isHighKnown = definition.Value.(*mir.Length)
		high = math.MaxInt64
	}
	if !isLowKnown || !isHighKnown {
		return anyElement
	}
	return step{kind: elements, low: low, high: high}
}

func (a *analysis) borrow(assign *mir.Assign, place *mir.Place) set {
	if place.Type.Is(types.StringView) && assign.Place.Type.Is(types.StringView) {
		return a.read(place)
	}
	p := a.borrowedPath(assign, place)
	if pack := a.packOf(place); p.isRaw && pack != nil {
		own := loan{path: path{local: pack.Local, t: place.Type}, span: assign.Span, place: pack}
		return set{hold(a.loanAt(loanKey{statement: assign}, own), within)}
	} else if p.isRaw {
		return a.forged()
	}
	n := a.narrowingOf(place, &p)
	if place.Type.Is(types.Slice) && assign.Place.Type.Is(types.Slice) {
		n.from = place.Type.Carrier().Element
	}
	if _, isSubslice := assign.Value.(*mir.Subslice); isSubslice || !isDefinite(n.steps) || assign.Place.Type.Is(types.StringView) {
		n.role = within
	}
	pointer, loans := a.reach(place, &p)
	loans = loans.union(a.narrowed(pointer, n))
	if !p.isDirect() || mayHoldReferences(p.t) {
		loans = loans.union(a.copiedFrom(p.static))
	}
	if p.has(throughShared) || p.isConstant() || place.Initial {
		return loans // nothing can change the place by this path
	}
	own := loan{path: p, span: assign.Span, place: place}
	if mir.BorrowAccess(assign.Place.Type) == mir.Excludes {
		own.kind = exclusive
	}
	return loans.union(set{hold(a.loanAt(loanKey{statement: assign}, own), n.role)})
}

// narrowingOf returns the way to a place from the last reference that it follows.
func (a *analysis) narrowingOf(place *mir.Place, p *path) narrowing {
	last := len(p.steps)
	for last > 0 && !p.steps[last-1].isIndirect() {
		last--
	}
	n := narrowing{to: p.t, steps: p.steps[last:]}
	if place.Static != nil {
		return n
	}
	at := a.body.Locals[place.Local].Type
	for _, s := range place.Steps {
		if at.Carrier().IsReference() {
			n.from = at.Carrier().Element
		}
		at = s.Type
	}
	return n
}

// narrowed returns the loans of a reference to a part of what a pointer points at.
func (a *analysis) narrowed(pointer set, n narrowing) set {
	return pointer.mapped(func(h holding) holding {
		if h.role() == exact && a.loans[h.loan()].kind == outside {
			return a.narrow(h, n, outside)
		}
		return hold(h.loan(), max(h.role(), within))
	})
}

func (a *analysis) freeze(assign *mir.Assign, frozen *mir.Freeze) set {
	l := loan{path: a.pathOf(&frozen.Place), kind: iterated, span: assign.Span, place: &frozen.Place}
	if l.isRaw || l.has(throughShared) && !frozen.Guard {
		return nil
	}
	if frozen.Guard {
		l.kind = guarded
	}
	return set{hold(a.loanAt(loanKey{statement: assign}, l), ancestor)}
}
