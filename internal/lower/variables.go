package lower

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// Without optimisation, each of the user's variables has a home: a slot that holds it for all of
// its scope, where a debugger can read, change and watch it. That is so with and without debug
// information, which thus never changes the code.

// isUsers reports whether the body is one that the user can step through.
func (f *function) isUsers() bool { return !f.body.Func.Library && !f.body.Func.Transparent }

// isNamed reports whether a local is a variable of the source, or a closure with some.
func (f *function) isNamed(id mir.LocalID) bool {
	declared := f.body.Locals[id].Source
	return declared != nil && declared.Name != "" && declared.Name != "_" || len(f.captures(id)) > 0
}

// captures returns those in a local, if that is the closure which a lambda is given.
func (f *function) captures(id mir.LocalID) []types.Field {
	if f.body.Func.Kind != typed.Lambda || id != mir.Receiver {
		return nil
	}
	return closureOf(f.body.Locals[id].Type).Fields()
}

func closureOf(parameter *types.Type) *types.Type {
	if parameter.Kind == types.Reference {
		return parameter.Element
	}
	return parameter
}

func (f *function) chooseHomes() {
	if f.optimized || f.evaluating || f.plan.IsPortable() || !f.isUsers() {
		return
	}
	for id := range mir.LocalID(len(f.locals)) {
		f.locals[id].hasHome = f.isNamed(id) && f.body.Locals[id].Type.Layout().Size > 0
	}
}

// keepAddress gives a parameter that lies in the caller's memory a home for its address.
func (f *function) keepAddress(state *local) {
	if state.hasHome {
		state.placed, state.slot = true, f.NewSlot(f.wordBytes, f.wordBytes)
		f.emit(ssa.OpStore, ssa.Void, f.SlotAddress(state.slot), state.address)
	}
}

// declareVariables adds the debug records: one for each piece of a variable that is not in memory.
// Those of portable code only give names to its locals.
func (f *function) declareVariables() {
	if !f.debug || !f.isUsers() && !f.plan.IsPortable() {
		return
	}
	for id := range mir.LocalID(len(f.locals)) {
		if !f.isNamed(id) {
			continue
		}
		declared, state := &f.body.Locals[id], &f.locals[id]
		first := int32(len(f.Func.Variables))
		if captures := f.captures(id); len(captures) > 0 {
			f.declareCaptures(captures, declared.Type)
			state.firstRecord, state.records = first, int32(len(captures))
			continue
		}
		record := ssa.Variable{Name: declared.Source.Name, TypeName: f.typeKey(declared.Type), Pos: f.position(declared.Source.Span), Parameter: f.body.IsParameter(id)}
		if !record.Parameter {
			record.Scope = f.extentOf(declared.Scope)
		}
		if pieces := f.forms.of(declared.Type).pieces; f.isInSlot(id) || len(pieces) == 0 {
			f.NewVariable(record)
		} else {
			for _, p := range pieces {
				record.Offset = p.offset
				f.NewVariable(record)
			}
		}
		state.firstRecord, state.records = first, int32(len(f.Func.Variables))-first
	}
}

func (f *function) declareCaptures(captures []types.Field, parameter *types.Type) {
	for i, capture := range captures {
		f.NewVariable(ssa.Variable{
			Name: capture.Name, TypeName: f.typeKey(capture.Type), Pos: f.position(capture.Span),
			Offset: closureOf(parameter).Layout().Offsets[i], Indirect: parameter.Kind == types.Reference,
		})
	}
}

func (f *function) extentOf(span source.Span) ssa.Extent {
	start, end := f.files.Position(span.Start), f.files.Position(span.End)
	return ssa.Extent{Line: int32(start.Line), Column: int32(start.Column), EndLine: int32(end.Line), EndColumn: int32(end.Column)}
}

// recordOf returns the debug record of a piece of a local, or -1 if it has none.
func (f *function) recordOf(id mir.LocalID, piece int) int32 {
	if state := &f.locals[id]; state.records > 0 && len(f.captures(id)) == 0 {
		return state.firstRecord + int32(piece)
	}
	return -1
}

// locateVariables tells the records of variables in slots which those are.
func (f *function) locateVariables() {
	for i := range f.locals {
		state := &f.locals[i]
		if !state.placed || !f.isInSlot(mir.LocalID(i)) {
			continue
		}
		for j := range state.records {
			record := &f.Func.Variables[state.firstRecord+j]
			record.Slot, record.Indirect = int32(state.slot)+1, record.Indirect || state.address != 0
		}
	}
}

// sourceName returns the name by which a debugger knows a function.
func sourceName(function *typed.Func) string {
	if function.Kind == typed.Lambda { // whose own is a phrase
		return function.Symbol
	}
	return function.Name
}
