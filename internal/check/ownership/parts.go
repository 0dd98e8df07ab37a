package ownership

import (
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// A part is a tracked place: a local, or a field of a part that has been split because one of
// its fields is moved. The state of a split part itself says only whether it was moved as a whole.
type part struct {
	place      mir.Place
	parent     *part
	fields     []*part
	index, end int32       // it and the parts inside it are those from index up to end
	flag       mir.LocalID // says at run time whether a part with no fields is owned; 0 if none is needed
	pins       []int32     // of a root: those on it and its parts
}

func (p *part) overlaps(other *part) bool { return p.index < other.end && other.index < p.end }

// A pin keeps a part from being moved while a `defer` that names it is registered.
type pin struct {
	deferral *mir.Deferral
	part     *part
	span     source.Span
}

func (a *analysis) isReceiver(local mir.LocalID) bool {
	kind := a.body.Func.Kind
	return local == mir.Receiver && len(a.body.Func.Params) > 0 && a.body.Locals[local].Type.Kind == types.Reference &&
		(kind == typed.Method || kind == typed.Lambda || kind == typed.Destructor)
}

func (a *analysis) isNamed(local mir.LocalID) bool {
	variable := a.body.Locals[local].Source
	return variable != nil && (variable.Name != "" || int(local) <= len(a.body.Func.Params))
}

func (a *analysis) track(local mir.LocalID) *part {
	if a.roots[local] == nil {
		root := &part{place: mir.Place{Local: local, Type: a.body.Locals[local].Type}}
		if a.isReceiver(local) {
			root.place.Type = root.place.Type.Element
			root.place.Steps = []mir.Step{{Kind: mir.Referent, Type: root.place.Type}}
			a.receiver = root
		}
		a.roots[local] = root
	}
	return a.roots[local]
}

func (p *part) split() {
	if p.fields != nil {
		return
	}
	steps := p.place.Steps[:len(p.place.Steps):len(p.place.Steps)]
	for i, field := range p.place.Type.Fields() {
		step := mir.Step{Kind: mir.Field, Index: int64(i), Type: field.Type}
		p.fields = append(p.fields, &part{parent: p, place: mir.Place{Local: p.place.Local, Steps: append(steps, step), Type: field.Type}})
	}
}

// findParts decides what to track: what is dropped, and what the program moves.
func (a *analysis) findParts() {
	a.roots = make([]*part, len(a.body.Locals))
	var moves []mir.Mention
	visit := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		switch {
		case place.Static != nil:
		case access == mir.Destroys && len(place.Steps) == 0:
			a.track(place.Local)
		case access != mir.Moves && access != mir.Discards:
		case len(place.Steps) > 0:
			moves = append(moves, mir.Mention{Span: span, Place: *place})
		case a.isNamed(place.Local) && !a.isReceiver(place.Local):
			a.track(place.Local)
		}
	})
	for _, block := range a.order {
		for _, statement := range a.body.Blocks[block].Statements {
			switch s := statement.(type) {
			case *mir.Vacant:
				a.trackVacant(s.Local)
			case *mir.Abandon:
				a.trackVacant(s.Local)
			default:
				visit.Statement(statement)
			}
		}
	}
	for i := range moves {
		if local := moves[i].Place.Local; a.roots[local] != nil || a.isNamed(local) {
			a.trackMove(&moves[i])
		}
	}
	for _, root := range a.roots {
		if root != nil {
			a.number(root)
		}
	}
}

func (a *analysis) trackVacant(local mir.LocalID) {
	if root := a.track(local); a.isUnderConstruction(local) && isBuiltByFields(root.place.Type) {
		root.split()
	}
}

func (a *analysis) isUnderConstruction(local mir.LocalID) bool {
	variable := a.body.Locals[local].Source
	return variable != nil && variable.UnderConstruction
}

func isBuiltByFields(t *types.Type) bool {
	return t.Kind == types.Struct || t.Is(types.Struct) && !mir.RunsFree(t.Shape().Base)
}

// trackMove splits the structs on the way to a moved place.
func (a *analysis) trackMove(move *mir.Mention) {
	at := a.track(move.Place.Local)
	for _, step := range move.Place.Steps[len(at.place.Steps):] {
		t := at.place.Type
		switch {
		case step.Kind == mir.Payload || step.Kind == mir.ErrorValue:
		case t.Is(types.Invalid):
			return
		case step.Kind != mir.Field:
			a.immovable(move, "it is behind a reference or in an array")
			return
		case at.fields == nil && mir.RunsFree(t):
			a.immovable(move, "`"+t.String()+"` has a `free`, which needs all of its fields")
			return
		case step.Index < int64(len(t.Fields())):
			at.split()
			at = at.fields[step.Index]
			continue
		}
		break
	}
	if at == a.receiver {
		a.immovable(move, "a method borrows `self`, and cannot consume the whole of it")
	}
}

// immovable reports a move out of the receiver. The checker reports all others.
func (a *analysis) immovable(move *mir.Mention, reason string) {
	if move.Place.Local == mir.Receiver && a.body.Func.Kind != typed.Function && a.body.Func.Kind != typed.Constructor {
		a.errorf(diag.ImmovablePart, move.Span, "cannot move out of `%s`: %s", a.body.Describe(&move.Place), reason).
			Helpf("borrow it with `ref` instead")
	}
}

func (a *analysis) number(p *part) {
	p.index = int32(len(a.parts))
	a.parts = append(a.parts, p)
	for _, field := range p.fields {
		a.number(field)
	}
	p.end = int32(len(a.parts))
}

// find returns the innermost part that holds a place, if any, and the steps that lead on from it.
func (a *analysis) find(place *mir.Place) (found *part, rest []mir.Step) {
	if place.Static != nil || a.roots[place.Local] == nil {
		return nil, nil
	}
	found = a.roots[place.Local]
	if len(place.Steps) < len(found.place.Steps) { // the reference `self` stands for all that it points at
		return found, found.place.Steps
	}
	rest = place.Steps[len(found.place.Steps):]
	for len(rest) > 0 && rest[0].Kind == mir.Field && rest[0].Index < int64(len(found.fields)) {
		found, rest = found.fields[rest[0].Index], rest[1:]
	}
	return found, rest
}
