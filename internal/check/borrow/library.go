package borrow

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

// The library keeps values behind raw pointers, where loans cannot be followed. By convention, the
// raw memory that one of its functions touches belongs to that function's first argument.

func isCore(t *types.Type, name string) bool {
	return t.Origin != nil && t.Origin.Name == name && t.Origin.Module == "core"
}

func isArena(t *types.Type) bool { return isCore(t, "Arena") }

// givenType returns the type of the value that a parameter hands over. An execution's entry gets its arguments by address.
func (a *analysis) givenType(parameter mir.LocalID) *types.Type {
	t := a.body.Locals[parameter].Type
	if parameter == mir.Receiver && a.body.Func.IsEntry() {
		return t.Element
	}
	return t
}

// forged returns the loans of a reference that is made from a raw pointer. In the program's own
// code there are none. The library makes one to hand out a part of its first argument that has any.
func (a *analysis) forged() set {
	if !a.body.Func.Library || len(a.given) == 0 {
		return nil
	}
	first := a.given[0]
	if t := a.body.Locals[first.holder].Type; t.Kind == types.Reference && t.Element.HoldsReference() {
		return a.contents(first.loans)
	}
	return first.loans.atLeast(within)
}

// storeRaw gives the library's first argument the loans of a value that is stored through a raw pointer.
func (a *analysis) storeRaw(loans set, span source.Span) {
	if a.body.Func.IsEntry() { // it stores only the execution's result
		a.escape(loans, target{to: toCaller}, span)
	} else if a.body.Func.Library && len(a.given) > 0 && a.given[0].holder == mir.Receiver {
		a.storeThrough(a.given[0].loans, loans, span)
	}
}

// receiverOf returns the reference through which a method of the library gets its receiver, or nil.
func receiverOf(fn *typed.Func) *types.Type {
	if fn.Library && fn.Kind == typed.Method && fn.Params[0].Type.Kind == types.Reference {
		return fn.Params[0].Type
	}
	return nil
}

// droppedItem returns the type of the elements that a function may destroy, if it is a method that changes a collection.
func droppedItem(fn *typed.Func) *types.Type {
	if self := receiverOf(fn); self != nil && self.Mutable && self.Element.IsCollection() {
		return self.Element.Item()
	}
	return nil
}

func isArenaMethod(fn *typed.Func) bool {
	self := receiverOf(fn)
	return self != nil && isArena(self.Element)
}

// arenaFacts returns what a library function does to arenas, which its body does not show.
func (c *checker) arenaFacts(fn *typed.Func) (facts []fact) {
	if !fn.Library {
		return nil
	}
	for i, param := range fn.Params {
		t := param.Type
		if !t.IsReference() || !c.holdsArena(t.Element) {
			continue
		}
		given := loan{path: path{local: mir.LocalID(i + 1), t: t.Element}, kind: outside}
		switch {
		case isArenaMethod(fn) && fn.Result.HoldsReference():
			given.isAllotted = true
			facts = append(facts, fact{given, within, target{to: toCaller}})
		case t.Mutable: // a `Reset`, or code that may move or destroy the arenas among some elements
			facts = append(facts, fact{given, within, target{to: toReset}})
		}
	}
	return facts
}
