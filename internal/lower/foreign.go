package lower

import (
	"fmt"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// Sec functions always have the internal convention. C reaches one through an entry that takes its
// arguments apart, and a call of C puts them together. Both pass each value through a padded slot,
// which the optimiser removes.

// foreignParameters returns the parameters that C sees.
func foreignParameters(function *typed.Func) []*typed.Local {
	if function.Indirect {
		return function.Params[1:]
	}
	return writtenParameters(function)
}

func (u *unit) foreignLayout(function *typed.Func, extras int) *cLayout {
	abi, known := cABIs[u.plan.Machine().ABI]
	if !known {
		u.fail(fmt.Errorf("the ABI %s has no C convention", u.plan.Machine().ABI))
		abi = cABIs["sysv"]
	}
	abi = abi.on(u.plan.C())
	params := parameterTypes(foreignParameters(function))
	return abi.layOutC(u.wordBytes, params[:len(params)-function.Extras+extras], function.Result, function.Variadic, len(params)-function.Extras)
}

// staging returns memory for a value, with room to read and write whole words of it.
func (f *function) staging(t *types.Type) location {
	layout := t.Layout()
	slot := f.NewSlot((layout.Size+7)/8*8+8, max(layout.Alignment, 8))
	return inMemory(t, f.SlotAddress(slot))
}

// partFlags allows for packing, which can misalign a field that travels on its own.
func (f *function) partFlags(part cPart) ssa.Flags {
	if part.offset%int64(part.typ.Size(int(f.wordBytes))) != 0 {
		return ssa.Unaligned
	}
	return 0
}

// staged copies a value to where its parts can be loaded. A narrow integer is extended to a word.
func (f *function) staged(value location) location {
	memory := f.staging(value.typ)
	if size := value.typ.Layout().Size; value.typ.Stored() != nil && size < f.wordBytes {
		narrow := f.read(value, 0, f.scalarType(value.typ))
		f.Store(memory.base, 0, f.Resize(f.word, narrow, isSigned(value.typ)), 0)
	} else {
		f.store(memory, value)
	}
	return memory
}

// packedStack returns memory in which the packed parts of a call meet their words, if it has any.
func (f *function) packedStack(layout *cLayout) ssa.Value {
	if len(layout.packed) == 0 {
		return 0
	}
	return f.SlotAddress(f.NewSlot(layout.packedBytes, usualStackAlignment))
}

func (f *function) foreignCall(place *mir.Place, call *mir.Call) {
	function, operands := call.Func, call.Arguments
	var code ssa.Value
	if function.Indirect {
		code, operands = f.scalar(&operands[0]), operands[1:]
	}
	arguments := make([]location, len(operands))
	for i := range operands {
		arguments[i] = f.staged(f.operand(&operands[i]))
	}
	layout, result := f.foreignLayout(function, function.Extras), f.staging(place.Type)
	valueOf := func(part cPart) ssa.Value {
		if part.pointer {
			return arguments[part.source].base
		}
		return f.Load(part.typ, arguments[part.source].base, part.offset, f.partFlags(part))
	}
	stack := f.packedStack(layout)
	for _, part := range layout.packed {
		f.Store(stack, part.at, valueOf(part.cPart), 0)
	}
	args := make([]ssa.Value, len(layout.parts))
	for i, part := range layout.parts {
		switch part.source {
		case padding:
			args[i] = f.Undefined(part.typ)
		case resultAddress:
			args[i] = result.base
		case floatCount:
			args[i] = f.Word(int64(layout.floatsUsed))
		case packedWord:
			args[i] = f.Load(part.typ, stack, part.offset, 0)
		default:
			args[i] = valueOf(part)
		}
	}
	results := f.callForeign(function, layout, code, args)
	for i, part := range layout.results {
		if !layout.resultInMemory {
			f.Store(result.base, part.offset, results[i], f.partFlags(part))
		}
	}
	if place.Type.Layout().Size > 0 {
		f.assign(place, result)
	}
}

// callForeign calls directly, unless the signature is not the one that the symbol was declared with.
func (f *function) callForeign(function *typed.Func, layout *cLayout, code ssa.Value, args []ssa.Value) []ssa.Value {
	if code == 0 {
		symbol := f.symbol(entity{kind: foreignSymbol, function: function})
		if f.module.Symbols[symbol].Signature.Matches(&layout.signature) {
			return f.Call(symbol, args...)
		}
		code = f.SymbolAddress(symbol)
	}
	return f.CallIndirect(layout.signature, code, args...)
}

// foreignEntry builds the function through which C calls a Sec function.
func (f *function) foreignEntry(target *typed.Func) {
	f.moveTo(target.Span)
	f.Func.Pos = f.Pos()
	layout := f.foreignLayout(target, 0)
	var arguments []location
	for _, param := range foreignParameters(target) {
		arguments = append(arguments, f.staging(param.Type))
	}
	result := f.staging(target.Result)
	receive := func(part cPart, value ssa.Value) {
		if argument := &arguments[part.source]; part.pointer {
			*argument = inMemory(argument.typ, value)
		} else {
			f.Store(argument.base, part.offset, value, f.partFlags(part))
		}
	}
	stack := f.packedStack(layout)
	for i, part := range layout.parts {
		switch {
		case part.source == resultAddress:
			result = inMemory(target.Result, f.Param(i))
		case part.source == packedWord:
			f.Store(stack, part.offset, f.Param(i), 0)
		case part.source >= 0:
			receive(part, f.Param(i))
		}
	}
	for _, part := range layout.packed {
		receive(part.cPart, f.Load(part.typ, stack, part.at, 0))
	}
	var args []ssa.Value
	if target.Kind == typed.Lambda {
		args = append(args, f.Zero(ssa.Ptr)) // it captures nothing
	}
	for _, argument := range arguments {
		args = f.pass(args, argument)
	}
	leave := f.enterFromC(target)
	if shape := f.forms.of(target.Result); shape.inMemory {
		f.callEntity(functionEntity(target), append(args, result.base)...)
	} else if scalars := f.callEntity(functionEntity(target), args...); layout.resultInMemory {
		f.store(result, f.inScalars(target.Result, scalars))
	} else if len(scalars) > 0 {
		result = f.staged(f.inScalars(target.Result, scalars))
	}
	leave()
	f.returnToC(layout, result)
}

// enterFromC tells the scheduler that a panic must end the program, and returns what takes that back.
func (f *function) enterFromC(target *typed.Func) (leave func()) {
	if uses := f.plan.Uses(); target.Library || !uses.Tasks && !uses.Threads {
		return func() {}
	}
	was := f.callCore("_SetUnderC", f.Bool(true))
	return func() { f.callCore("_SetUnderC", was...) }
}

func (f *function) returnToC(layout *cLayout, result location) {
	if layout.signature.NoReturn {
		f.Unreachable()
		return
	}
	results := make([]ssa.Value, len(layout.results))
	for i, part := range layout.results {
		if results[i] = result.base; !layout.resultInMemory {
			results[i] = f.Load(part.typ, result.base, part.offset, f.partFlags(part))
		}
	}
	f.Return(results...)
}
