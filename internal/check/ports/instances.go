package ports

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// Root is the hardware instance that a reference leads to, as far as one body can tell: a binding,
// the referent of a parameter, or whatever some local last came to refer to.
type Root struct {
	Binding     *typed.Static
	Local       mir.LocalID
	IsParameter bool
}

// Instances follows the references to hardware instances within one body.
type Instances struct {
	body        *mir.Body
	assignments []int32       // how often each local is assigned as a whole
	definitions []*mir.Assign // the last of those
	exposed     []bool        // it can change through a reference
	roots       map[mir.LocalID]Root
}

func isInstance(t *types.Type) bool {
	return t.Origin != nil && t.Origin.Name == "HardwareInstance" && t.Origin.Module == "core"
}

func refersToInstance(t *types.Type) bool { return t.Kind == types.Reference && isInstance(t.Element) }

// Follow analyses a body.
func Follow(body *mir.Body) *Instances {
	count := len(body.Locals)
	in := &Instances{body: body, assignments: make([]int32, count), definitions: make([]*mir.Assign, count), exposed: make([]bool, count), roots: map[mir.LocalID]Root{}}
	expose := mir.Visitor(func(place *mir.Place, access mir.Access, _ source.Span) {
		if place.IsWhole() && (access == mir.Excludes || access == mir.Addresses) {
			in.exposed[place.Local] = true
		}
	})
	var references []*mir.Assign
	for statement := range mir.Reachable(body.Blocks) {
		expose.Statement(statement)
		assign, isAssign := statement.(*mir.Assign)
		if !isAssign || !assign.Place.IsWhole() {
			continue
		}
		in.assignments[assign.Place.Local]++
		in.definitions[assign.Place.Local] = assign
		if refersToInstance(assign.Place.Type) {
			references = append(references, assign)
		}
	}
	for _, assign := range references {
		local := assign.Place.Local
		from, isKnown := in.source(assign)
		if !isKnown || local == mir.Result || in.body.IsParameter(local) || !in.isSteady(local) {
			continue
		}
		// A temporary is used before its source can be assigned again.
		if from.Binding != nil || in.isSteady(from.Local) || in.body.Locals[local].Source == nil {
			in.roots[local] = from
		}
	}
	return in
}

// isSteady reports whether a local gets its value in one place only.
func (in *Instances) isSteady(local mir.LocalID) bool {
	if in.body.IsParameter(local) {
		return !in.exposed[local] && in.assignments[local] == 0
	}
	return !in.exposed[local] && in.assignments[local] == 1
}

func (in *Instances) ofLocal(local mir.LocalID) (Root, bool) {
	if root, isDerived := in.roots[local]; isDerived {
		return root, true
	}
	return Root{Local: local, IsParameter: in.body.IsParameter(local) && in.isSteady(local)}, !in.exposed[local]
}

// Of returns the root of a place that is a hardware instance or a reference to one, if the body can tell.
func (in *Instances) Of(place *mir.Place) (Root, bool) {
	switch {
	case place.Static != nil:
		return Root{Binding: place.Static}, place.Static.Port != nil && len(place.Steps) == 0
	case !refersToInstance(in.body.Locals[place.Local].Type) || len(place.Steps) > 1:
		return Root{}, false
	}
	return in.ofLocal(place.Local)
}

func (in *Instances) source(assign *mir.Assign) (Root, bool) {
	switch value := assign.Value.(type) {
	case *mir.Borrow:
		return in.Of(&value.Place)
	case *mir.Use:
		if value.Operand.Kind != mir.Constant {
			return in.Of(&value.Operand.Place)
		}
	}
	return Root{}, false
}

// AccessOf returns the operation on hardware that a statement is, or nil. The reference to its
// instance is nil for a handle.
func AccessOf(statement mir.Statement) (access *typed.Access, instance *mir.Place) {
	assign, _ := statement.(*mir.Assign)
	if assign == nil {
		return nil, nil
	}
	intrinsic, _ := assign.Value.(*mir.Intrinsic)
	switch {
	case intrinsic == nil || intrinsic.Access == nil:
		return nil, nil
	case intrinsic.Access.Handle != nil:
		return intrinsic.Access, nil
	}
	return intrinsic.Access, &intrinsic.Arguments[len(intrinsic.Arguments)-1].Place
}
