package lower

import (
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/ssa"
)

// intrinsic lowers an operation and stores its result, if it has one.
func (f *function) intrinsic(place *mir.Place, intrinsic *mir.Intrinsic) {
	arguments := intrinsic.Arguments
	if intrinsic.Operation.IsAtomic() {
		f.atomic(place, intrinsic)
		return
	}
	argument := func(index int) ssa.Value { return f.scalar(&arguments[index]) }
	switch intrinsic.Operation {
	case typed.Cast:
		f.assignScalars(place, f.cast(&arguments[0], place.Type))
	case typed.Bitcast:
		f.assignScalars(place, f.fromBits(f.toBits(argument(0)), f.scalarType(place.Type)))
	case typed.Load:
		f.assign(place, f.snapshot(inMemory(place.Type, argument(0))))
	case typed.Store:
		f.store(inMemory(arguments[1].Type(), argument(0)), f.operand(&arguments[1]))
	case typed.VolatileLoad:
		f.assign(place, f.volatileLoad(inMemory(place.Type, argument(0)), siteOf(intrinsic)))
	case typed.VolatileStore:
		f.volatileStore(inMemory(arguments[1].Type(), argument(0)), f.operand(&arguments[1]), siteOf(intrinsic))
	case typed.Destroy:
		f.drop(inMemory(arguments[0].Type().Carrier().Element, argument(0)))
	case typed.PointerAdd:
		f.assignScalars(place, f.Binary(ssa.OpPtrAdd, argument(0), f.Resize(f.word, argument(1), isSigned(arguments[1].Type()))))
	case typed.MoveBytes:
		f.MoveBytes(argument(0), argument(1), argument(2), pointeeAlignment(arguments[:2]))
	case typed.FillBytes:
		f.FillBytes(argument(0), argument(1), argument(2), pointeeAlignment(arguments[:1]))
	case typed.Allocate:
		f.assignScalars(place, f.allocate(argument(0)))
	case typed.Free:
		f.free(argument(0), argument(1))
	case typed.MakeSlice:
		f.assignScalars(place, argument(0), argument(1))
	case typed.SliceData:
		f.assignScalars(place, f.read(f.operand(&arguments[0]), 0, ssa.Ptr))
	case typed.VariantName:
		name := f.variantName(inMemory(arguments[0].Type().Carrier().Element, argument(0)))
		f.assignScalars(place, name[0], name[1], f.Zero(ssa.Ptr))
	case typed.Equal:
		t := arguments[0].Type().Carrier().Element
		f.assignScalars(place, f.equal(inMemory(t, argument(0)), inMemory(t, argument(1))))
	case typed.WidenError:
		f.build(place, arguments, func(to location, parts []location) {
			f.store(to.payload(parts[0].typ), parts[0])
			f.write(to, 0, f.addressOf(typeEntity(errorDescriptor, parts[0].typ)))
		})
	default:
		f.assignScalars(place, f.numberIntrinsic(intrinsic, f.scalarType(place.Type)))
	}
}

func pointeeAlignment(pointers []mir.Operand) int64 {
	alignment := pointers[0].Type().Carrier().Element.Layout().Alignment
	for _, pointer := range pointers[1:] {
		alignment = min(alignment, pointer.Type().Carrier().Element.Layout().Alignment)
	}
	return alignment
}

func siteOf(intrinsic *mir.Intrinsic) int32 {
	if intrinsic.Access == nil {
		return 0
	}
	return intrinsic.Access.Site
}

func (f *function) volatileLoad(from location, site int32) location {
	f.requireScalars(from.typ, "a volatile read")
	value := f.newScalars(from.typ)
	for i, p := range value.whole.pieces {
		value.scalars[i] = f.Emit(ssa.Instr{Op: ssa.OpLoad, Type: p.typ, Aux: p.offset, Flags: ssa.Volatile, Site: site}, from.base)
	}
	return value
}

func (f *function) volatileStore(to, value location, site int32) {
	f.requireScalars(to.typ, "a volatile write")
	for _, p := range f.forms.of(to.typ).pieces {
		f.Emit(ssa.Instr{Op: ssa.OpStore, Aux: p.offset, Flags: ssa.Volatile, Site: site}, to.base, f.read(value, p.offset, p.typ))
	}
}

func (f *function) allocate(size ssa.Value) ssa.Value {
	f.needHelper(ssa.HelperAllocate)
	return f.HeapAlloc(size)
}

func (f *function) free(block, size ssa.Value) {
	f.needHelper(ssa.HelperFree)
	f.HeapFree(block, size)
}
