package lower

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// The calling convention. A value that does not travel in memory is passed and returned as its
// pieces. Any other argument is the address of a copy that the callee owns, and any other result
// is written through a last, hidden parameter.

// signature returns the type of a function that takes the given scalars and then values of Sec's types.
func (u *unit) signature(leading []ssa.Param, params []*types.Type, result *types.Type) ssa.Signature {
	signature := ssa.Signature{Params: leading}
	owned := ssa.Param{Type: ssa.Ptr, Access: ssa.Exclusive}
	for _, param := range params {
		shape := u.forms.of(param)
		if shape.inMemory {
			signature.Params = append(signature.Params, owned)
		}
		for _, p := range shape.pieces {
			signature.Params = append(signature.Params, ssa.Param{Type: p.typ})
		}
	}
	shape := u.forms.of(result)
	if shape.inMemory {
		signature.Params = append(signature.Params, owned)
	}
	for _, p := range shape.pieces {
		signature.Results = append(signature.Results, p.typ)
	}
	return signature
}

func parameterTypes(params []*typed.Local) []*types.Type {
	list := make([]*types.Type, len(params))
	for i, param := range params {
		list[i] = param.Type
	}
	return list
}

func operandTypes(operands []mir.Operand) []*types.Type {
	list := make([]*types.Type, len(operands))
	for i := range operands {
		list[i] = operands[i].Type()
	}
	return list
}

// nextParameter returns the next of the function's parameters.
func (f *function) nextParameter() ssa.Value {
	f.paramsTaken++
	return f.Param(f.paramsTaken - 1)
}

// receive returns the next argument of the function.
func (f *function) receive(t *types.Type) location {
	shape := f.forms.of(t)
	if shape.inMemory {
		return inMemory(t, f.nextParameter())
	}
	value := f.newScalars(t)
	for i := range shape.pieces {
		value.scalars[i] = f.nextParameter()
	}
	return value
}

// pass appends what carries a value that the callee may have, memory included.
func (f *function) pass(args []ssa.Value, value location) []ssa.Value {
	shape := f.forms.of(value.typ)
	if shape.inMemory {
		return append(args, f.alignedAddress(value))
	}
	for _, p := range shape.pieces {
		args = append(args, f.read(value, p.offset, p.typ))
	}
	return args
}

// owned returns an argument in storage that the callee can take over.
func (f *function) owned(argument *mir.Operand) location {
	value := f.operand(argument)
	if value.base == 0 || f.isHandedOver(argument) {
		return value
	}
	copied := f.temporary(value.typ)
	f.store(copied, value)
	return copied
}

// callSite is a call whose arguments are still to be added.
type callSite struct {
	leading   []ssa.Value
	arguments []mir.Operand
	emit      func(args []ssa.Value) []ssa.Value
}

// call passes the arguments and stores the result.
func (f *function) call(place *mir.Place, site callSite) {
	args := site.leading
	for i := range site.arguments {
		args = f.pass(args, f.owned(&site.arguments[i]))
	}
	shape := f.forms.of(place.Type)
	if !shape.inMemory {
		f.assign(place, f.inScalars(place.Type, site.emit(args)))
		return
	}
	// The destination of a call is fresh: no argument can reach it.
	if to := f.place(*place); to.alignment >= place.Type.Layout().Alignment {
		site.emit(append(args, f.address(to)))
		return
	}
	result := f.temporary(place.Type)
	site.emit(append(args, result.base))
	f.assign(place, result)
}

func (f *function) directCall(place *mir.Place, call *mir.Call) {
	if call.Func.Extern && call.Func.Foreign {
		f.foreignCall(place, call)
		return
	}
	callee := functionEntity(call.Func)
	if f.evaluating && !f.body.Func.Library {
		callee.text = whyNotEvaluated(call.Func)
	}
	f.call(place, callSite{
		arguments: call.Arguments,
		emit:      func(args []ssa.Value) []ssa.Value { return f.callEntity(callee, args...) },
	})
}

func (f *function) callView(place *mir.Place, call *mir.CallView) {
	view := f.operand(&call.View).scalars
	method := f.tableEntry(view[1], call.Slot)
	signature := f.signature([]ssa.Param{{Type: ssa.Ptr}}, operandTypes(call.Arguments), place.Type)
	signature = through(signature, interfaceKind(call.View.Type().Carrier().Element), call.Slot)
	f.call(place, callSite{
		leading:   []ssa.Value{view[0]},
		arguments: call.Arguments,
		emit:      func(args []ssa.Value) []ssa.Value { return f.CallIndirect(signature, method, args...) },
	})
}

// tableEntry loads one address from a method table or a descriptor.
func (f *function) tableEntry(table ssa.Value, index int) ssa.Value {
	return f.Load(ssa.Ptr, table, int64(index)*f.wordBytes, 0)
}

// callCore calls a function of the core library whose arguments and result do not travel in memory.
func (f *function) callCore(name string, args ...ssa.Value) []ssa.Value {
	return f.callEntity(functionEntity(f.program.Core(name)), args...)
}
