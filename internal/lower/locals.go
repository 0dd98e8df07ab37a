package lower

import (
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// local is what lowering knows about a local of the body.
type local struct {
	needsAddress bool // it is borrowed, or indexed at run time
	rawAddress   bool // a raw pointer may reach it
	assignments  int  // to it or to its parts
	hasHome      bool // it lies in memory, for a debugger

	firstRecord, records int32 // in Func.Variables

	placed  bool
	slot    ssa.Slot
	address ssa.Value // of memory that the caller provides
	first   ssa.Var   // of its pieces
}

// surveyLocals finds the locals that must lie in memory.
func (f *function) surveyLocals(order []mir.BlockID) {
	f.locals = make([]local, len(f.body.Locals))
	for i := range f.body.Func.Params {
		f.locals[i+1].assignments = 1
	}
	visit := mir.Visitor(f.surveyPlace)
	for _, id := range order {
		block := &f.body.Blocks[id]
		for _, statement := range block.Statements {
			visit.Statement(statement)
			if assign, ok := statement.(*mir.Assign); ok {
				f.surveyAssign(assign)
			}
		}
		visit.Terminator(block.Terminator)
	}
}

func (f *function) surveyAssign(assign *mir.Assign) {
	if f.isWithinLocal(&assign.Place) {
		f.locals[assign.Place.Local].assignments++
	}
	switch value := assign.Value.(type) {
	case *mir.Borrow:
		target := assign.Place.Type.Carrier()
		if target.Kind == types.Reference || target.Kind == types.RawPointer || holdsElements(value.Place.Type) {
			f.noteBorrow(&value.Place, target.Kind == types.RawPointer)
		}
	case *mir.Subslice:
		if holdsElements(value.Place.Type) {
			f.noteBorrow(&value.Place, false)
		}
	}
}

func (f *function) noteBorrow(place *mir.Place, raw bool) {
	if f.isWithinLocal(place) {
		local := &f.locals[place.Local]
		local.needsAddress, local.rawAddress = true, local.rawAddress || raw
	}
}

func (f *function) surveyPlace(place *mir.Place, _ mir.Access, _ source.Span) {
	if place.Static != nil {
		return
	}
	inside := f.body.Locals[place.Local].Type
	for _, step := range place.Steps {
		if leavesRoot(inside, step) {
			return
		}
		if step.Kind == mir.Element {
			f.locals[place.Local].needsAddress = true
		}
		inside = step.Type
	}
}

// leavesRoot reports whether a step from a value of the given type goes through a pointer.
func leavesRoot(from *types.Type, step mir.Step) bool {
	return step.Kind == mir.Referent || (step.Kind == mir.Element || step.Kind == mir.ElementAt) && !holdsElements(from)
}

// isWithinLocal reports whether a place is part of its root local's own storage.
func (f *function) isWithinLocal(place *mir.Place) bool {
	if place.Static != nil {
		return false
	}
	inside := f.body.Locals[place.Local].Type
	for _, step := range place.Steps {
		if leavesRoot(inside, step) {
			return false
		}
		inside = step.Type
	}
	return true
}

// returnedLocal finds a variable that can lie in the caller's memory for the result, as every
// return hands back that variable and nothing changes it afterwards. It is mir.Result if there is none.
func (f *function) returnedLocal(order []mir.BlockID) mir.LocalID {
	found := mir.Result
	for _, id := range order {
		block := &f.body.Blocks[id]
		if block.Cleanup.IsValid() {
			return mir.Result
		}
		for _, statement := range block.Statements {
			assign, _ := statement.(*mir.Assign)
			if assign == nil || assign.Place.Static != nil || assign.Place.Local != mir.Result {
				continue
			}
			use, _ := assign.Value.(*mir.Use)
			if use == nil || len(assign.Place.Steps) > 0 || !use.Operand.IsWhole() || found != mir.Result && found != use.Operand.Place.Local {
				return mir.Result
			}
			found = use.Operand.Place.Local
		}
	}
	if int(found) <= len(f.body.Func.Params) || f.locals[found].rawAddress || f.body.Locals[found].Type != f.body.Func.Result {
		return mir.Result
	}
	return found
}

// local returns the storage of a local, which it gets on first use.
func (f *function) local(id mir.LocalID) location {
	t, state := f.body.Locals[id].Type, &f.locals[id]
	shape := f.forms.of(t)
	switch {
	case state.address != 0:
		return inMemory(t, state.address)
	case f.isInSlot(id):
		if !state.placed {
			state.placed, state.slot = true, f.newSlot(t)
		}
		return inMemory(t, f.SlotAddress(state.slot))
	}
	if !state.placed {
		state.placed = true
		for i, p := range shape.pieces {
			variable := f.newVariable(p.typ, f.recordOf(id, i))
			if i == 0 {
				state.first = variable
			}
		}
	}
	return location{typ: t, whole: shape, first: state.first}
}

func (f *function) isInSlot(id mir.LocalID) bool {
	return f.locals[id].needsAddress || f.locals[id].hasHome || f.forms.of(f.body.Locals[id].Type).inMemory
}

// scratch is a slot that holds a value within one statement.
type scratch struct {
	typ  *types.Type
	slot ssa.Slot
}

// sharedScratchBytes is the size from which optimised code reuses temporaries. Smaller ones
// stay apart, so that one whose address escapes does not keep the others in memory.
const sharedScratchBytes = 128

// temporary returns memory that lasts until the end of the statement.
func (f *function) temporary(t *types.Type) location {
	taken := scratch{typ: t}
	if i := slices.IndexFunc(f.idleScratch, func(s scratch) bool { return s.typ == t }); i >= 0 {
		taken = f.idleScratch[i]
		f.idleScratch = slices.Delete(f.idleScratch, i, i+1)
	} else {
		taken.slot = f.newSlot(t)
	}
	if !f.optimized || t.Layout().Size >= sharedScratchBytes {
		f.busyScratch = append(f.busyScratch, taken)
	}
	return inMemory(t, f.SlotAddress(taken.slot))
}

func (f *function) releaseTemporaries() {
	const mostIdle = 32 // bounds the search
	f.idleScratch = append(f.idleScratch, f.busyScratch...)
	f.idleScratch = f.idleScratch[max(0, len(f.idleScratch)-mostIdle):]
	f.busyScratch = f.busyScratch[:0]
}

func (f *function) newSlot(t *types.Type) ssa.Slot {
	layout := t.Layout()
	return f.NewSlot(max(layout.Size, 1), layout.Alignment)
}

// canBuildIn reports whether writing a place piece by piece leaves the operands as they were.
func (f *function) canBuildIn(place *mir.Place, operands []mir.Operand) bool {
	private := f.isWithinLocal(place)
	for i := range operands {
		operand := &operands[i]
		if operand.Kind == mir.Constant || !f.forms.of(operand.Type()).inMemory {
			continue
		}
		switch other := &operand.Place; {
		case f.isWithinLocal(other) && private:
			if other.Local == place.Local {
				return false
			}
		case f.isWithinLocal(other):
			if f.locals[other.Local].needsAddress {
				return false
			}
		case !private || f.mayBeBorrowed(place.Local):
			return false
		}
	}
	return true
}

// mayBeBorrowed reports whether a reference can reach a local while it is being assigned.
func (f *function) mayBeBorrowed(id mir.LocalID) bool {
	return f.locals[id].needsAddress && f.locals[id].assignments > 1
}

// isHandedOver reports whether an argument's own storage can serve as the memory that the callee owns.
func (f *function) isHandedOver(argument *mir.Operand) bool {
	return argument.Kind == mir.Move && f.forms.of(argument.Type()).inMemory &&
		f.isWithinLocal(&argument.Place) && !f.locals[argument.Place.Local].rawAddress
}
