package borrow

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The arguments of a variadic parameter travel in a struct of raw pointers, which the check sees
// through: the pack holds the loans of its elements, and a reference to one of them borrows the pack.

func isPack(t *types.Type) bool {
	return isCore(t, "_Pack")
}

// holds reports whether a value of a type can hold loans.
func holds(t *types.Type) bool {
	return t.HoldsReference() || isPack(t) || t.Kind == types.Array && isPack(t.Element)
}

// packedFrom returns the array or the slice that a pointer in a new pack was taken from, or nil.
func (a *analysis) packedFrom(pointer *mir.Operand) *mir.Place {
	for definition := a.definitionOf(pointer); definition != nil; {
		switch v := definition.Value.(type) {
		case *mir.Use:
			definition = a.definitionOf(&v.Operand)
			continue
		case *mir.Borrow:
			if elements := a.handedOver[v.Place.Local]; elements != nil {
				return elements
			}
			return &v.Place
		case *mir.Intrinsic:
			if v.Operation == typed.SliceData && v.Arguments[0].Kind != mir.Constant {
				return &v.Arguments[0].Place
			}
		}
		break
	}
	return nil
}

// noteHandOver notes a store of the elements that a callee destroys, into the untyped storage that its pack points at.
func (a *analysis) noteHandOver(store *mir.Intrinsic) {
	if store.Operation != typed.Store || a.body.Func.Library || store.Arguments[1].Kind != mir.Move {
		return
	}
	if storage := a.packedFrom(&store.Arguments[0]); storage != nil {
		if a.handedOver == nil {
			a.handedOver = map[mir.LocalID]*mir.Place{}
		}
		a.handedOver[storage.Local] = &store.Arguments[1].Place
	}
}

// eachPacked calls see with what the pack that an assignment builds is made from, if it builds one.
func (a *analysis) eachPacked(assign *mir.Assign, see func(*mir.Place)) {
	if parts, ok := assign.Value.(*mir.Aggregate); ok && isPack(assign.Place.Type) {
		for i := range parts.Parts {
			if source := a.packedFrom(&parts.Parts[i]); source != nil && source.Static == nil {
				see(source)
			}
		}
	}
}

func (a *analysis) packLoans(assign *mir.Assign) (all set) {
	a.eachPacked(assign, func(source *mir.Place) {
		loans := a.read(source)
		if source.Type.Is(types.Slice) {
			loans = loans.atLeast(ancestor).union(a.contents(loans))
		}
		all = all.union(loans)
	})
	return all
}

// packOf returns the pack that a place behind a raw pointer is an element of, or nil.
func (a *analysis) packOf(element *mir.Place) *mir.Place {
	if definition := a.holders[element.Local].definition; definition != nil && element.Static == nil {
		if call, ok := definition.Value.(*mir.Call); ok && len(call.Arguments) == 2 && isPack(call.Arguments[0].Type()) {
			if pack := &call.Arguments[0]; call.Func.Library && pack.Kind != mir.Constant && pack.Place.Static == nil {
				return &pack.Place
			}
		}
	}
	return nil
}
