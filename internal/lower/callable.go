package lower

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// A callable is the address of a descriptor and three words. These hold the captures, or the
// address of a block, on the heap or in a frame, with a count and then the captures.
// The descriptor holds two functions: the call, which takes the callable's address first, and
// for a block that has something to give back, the release of one count.
//
// A consuming call is a call and then a release, whatever the lambda's own capability. A lambda
// that consumes its captures frees the block during the call and leaves null in its place.
const (
	descriptorCall = iota
	descriptorRelease
)

func (u *unit) hasBlock(closure *types.Type) bool {
	return closure != nil && !mir.FitsInline(closure, int(u.wordBytes))
}

// blockSize has room for the count and for aligning the captures.
func (f *function) blockSize(closure *types.Type) ssa.Value {
	layout := closure.Layout()
	return f.Word(max(f.wordBytes, layout.Alignment) + layout.Size)
}

func (f *function) capturesInBlock(closure *types.Type, block ssa.Value) location {
	alignment := closure.Layout().Alignment
	if alignment <= 2*f.wordBytes {
		return location{typ: closure, base: block, offset: max(f.wordBytes, alignment), alignment: alignment}
	}
	return inMemory(closure, f.alignUp(f.Offset(block, f.wordBytes), alignment))
}

func (f *function) callable(place *mir.Place, callable *mir.Callable) {
	if place.Type.Is(types.RawPointer) {
		f.assignScalars(place, f.addressOf(entity{kind: foreignEntry, function: callable.Func}))
		return
	}
	var operands []mir.Operand
	if callable.Closure != nil {
		operands = []mir.Operand{*callable.Closure}
	}
	f.build(place, operands, func(field location, parts []location) {
		to := field
		if to.alignment < f.wordBytes {
			to = f.temporary(to.typ)
		}
		for _, captures := range parts {
			f.storeCaptures(to, captures, callable.InFrame)
		}
		descriptor := f.symbol(entity{kind: callableDescriptor, function: callable.Func, inFrame: callable.InFrame, text: callableKind(place.Type)})
		f.MakeClosure(f.address(to), descriptor)
		f.store(field, to)
	})
}

func (f *function) storeCaptures(callable, captures location, inFrame bool) {
	if !f.hasBlock(captures.typ) {
		f.store(callable.part(captures.typ, f.wordBytes), captures)
		return
	}
	var block ssa.Value
	if inFrame {
		u := f.program.Types
		shape := types.Shape{Fields: []types.Field{{Type: u.Uint}, {Type: captures.typ}}}
		block = f.SlotAddress(f.newSlot(u.Synthetic(types.Struct, "captures", shape)))
	} else {
		block = f.allocate(f.blockSize(captures.typ))
		f.emitAux(ssa.OpCheck, ssa.Void, int64(typed.ReasonOutOfMemory), f.isNotNull(block))
	}
	f.Store(block, 0, f.Word(1), 0)
	f.store(f.capturesInBlock(captures.typ, block), captures)
	f.write(callable, f.wordBytes, block)
}

func (f *function) callValue(place *mir.Place, call *mir.CallValue) {
	var callee location
	consuming := call.Callee.Type().Is(types.Function)
	if consuming {
		callee = inMemory(call.Callee.Type(), f.alignedAddress(f.owned(&call.Callee)))
	} else {
		callee.base = f.scalar(&call.Callee)
	}
	signature := f.signature([]ssa.Param{{Type: ssa.Ptr}}, operandTypes(call.Arguments), place.Type)
	signature = through(signature, callableKind(call.Callee.Type()), descriptorCall)
	f.call(place, callSite{
		arguments: call.Arguments,
		emit:      func(args []ssa.Value) []ssa.Value { return f.CallClosure(signature, callee.base, args...) },
	})
	if consuming {
		f.releaseCallable(callee)
	}
}

func (f *function) retainCallable(callable location) {
	f.when(f.isNotNull(f.tableEntry(f.read(callable, 0, ssa.Ptr), descriptorRelease)), func() {
		f.addToCount(f.read(callable, f.wordBytes, ssa.Ptr), 1)
	})
}

func (f *function) releaseCallable(callable location) {
	f.callIfPresent(f.read(callable, 0, ssa.Ptr), callableKind(callable.typ), descriptorRelease, f.read(callable, f.wordBytes, ssa.Ptr))
}

// callIfPresent calls an entry of a descriptor with one address, unless the entry is null.
func (f *function) callIfPresent(descriptor ssa.Value, kind string, entry int, argument ssa.Value) {
	code := f.tableEntry(descriptor, entry)
	f.when(f.isNotNull(code), func() { f.CallIndirect(through(takesAddress(), kind, entry), code, argument) })
}

func takesAddress() ssa.Signature { return ssa.Signature{Params: []ssa.Param{{Type: ssa.Ptr}}} }

func (f *function) addToCount(block ssa.Value, change int64) ssa.Value {
	if f.plan.Uses().Threads {
		return f.callCore("_AddToCount", block, f.Word(change))[0]
	}
	mask := f.maskHandlers()
	count := f.Binary(ssa.OpAdd, f.Load(f.word, block, 0, 0), f.Word(change))
	f.Store(block, 0, count, 0)
	f.unmaskHandlers(mask)
	return count
}

func (u *unit) thunkSignature(function *typed.Func) ssa.Signature {
	return u.signature([]ssa.Param{{Type: ssa.Ptr}}, parameterTypes(writtenParameters(function)), function.Result)
}

func writtenParameters(function *typed.Func) []*typed.Local {
	if function.Kind == typed.Lambda {
		return function.Params[1:]
	}
	return function.Params
}

// thunk is the body of a descriptor's call.
func (f *function) thunk(target *typed.Func, inFrame bool) {
	callable := location{base: f.nextParameter(), alignment: f.wordBytes}
	args, after := f.passCaptures(callable, target, inFrame)
	for _, param := range writtenParameters(target) {
		args = f.pass(args, f.receive(param.Type))
	}
	result := f.forms.of(target.Result)
	if result.inMemory {
		args = append(args, f.nextParameter())
	}
	results := f.callEntity(functionEntity(target), args...)
	after()
	for i, p := range result.pieces {
		results[i] = f.Resize(p.typ, results[i], false)
	}
	f.Return(results...)
}

// passCaptures returns the arguments that give a lambda its closure, and what must follow the call.
func (f *function) passCaptures(callable location, target *typed.Func, inFrame bool) (args []ssa.Value, after func()) {
	closure, consumed := target.Closure(), target.ConsumesClosure()
	after = func() {}
	if closure == nil {
		return nil, after
	}
	captures := callable.part(closure, f.wordBytes)
	if f.hasBlock(closure) {
		block := f.read(callable, f.wordBytes, ssa.Ptr)
		captures = f.capturesInBlock(closure, block)
		if consumed {
			after = func() {
				f.freeBlock(block, closure, inFrame)
				f.write(callable, f.wordBytes, f.Zero(ssa.Ptr))
			}
		}
	}
	if consumed {
		return f.pass(nil, captures), after
	}
	address := f.alignedAddress(captures)
	if captures.alignment < closure.Layout().Alignment && target.Params[0].Type.Mutable {
		after = func() { f.store(captures, inMemory(closure, address)) }
	}
	return []ssa.Value{address}, after
}

func (f *function) freeBlock(block ssa.Value, closure *types.Type, inFrame bool) {
	if !inFrame {
		f.free(block, f.blockSize(closure))
	}
}

// releaseBlock is the body of a descriptor's release.
func (f *function) releaseBlock(target *typed.Func, inFrame bool) {
	closure, consumed := target.Closure(), target.ConsumesClosure()
	block := f.nextParameter()
	var last ssa.Value
	if consumed {
		last = f.isNotNull(block)
	} else {
		last = f.Binary(ssa.OpEq, f.addToCount(block, -1), f.Word(0))
	}
	f.when(last, func() {
		f.drop(f.capturesInBlock(closure, block))
		f.freeBlock(block, closure, inFrame)
	})
	f.Return()
}
