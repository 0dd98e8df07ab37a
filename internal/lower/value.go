package lower

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// operand returns the value of an operand, which the caller now owns; see snapshot.
func (f *function) operand(operand *mir.Operand) location {
	if operand.Kind == mir.Constant {
		return f.literal(operand.Type(), operand.Value)
	}
	value := f.snapshot(f.place(operand.Place))
	if operand.Kind == mir.Copy {
		f.retain(value)
	}
	return value
}

// scalar returns the value of an operand that has one piece.
func (f *function) scalar(operand *mir.Operand) ssa.Value {
	t := f.scalarType(operand.Type())
	if operand.Kind == mir.Constant {
		return f.scalarLiteral(t, operand.Value)
	}
	return f.read(f.place(operand.Place), 0, t)
}

// integer is scalar, with a bool as a byte.
func (f *function) integer(operand *mir.Operand) ssa.Value {
	value := f.scalar(operand)
	return f.Resize(max(f.Type(value), ssa.I8), value, false)
}

func (f *function) scalarType(t *types.Type) ssa.Type { return f.forms.of(t).pieces[0].typ }

func (f *function) literal(t *types.Type, value *typed.Value) location {
	result := f.newScalars(t)
	switch {
	case len(result.scalars) == 1:
		result.scalars[0] = f.scalarLiteral(f.scalarType(t), value)
	case t.Is(types.Decimal):
		result.scalars[0] = f.BigInt(f.scalarType(t), value.Decimal.Coefficient)
		result.scalars[1] = f.Int(ssa.I32, int64(value.Decimal.Scale))
	case t.Is(types.String) || t.Is(types.StringView):
		copy(result.scalars, f.text(value.Text))
		result.scalars[2] = f.Zero(ssa.Ptr)
	}
	return result
}

// text returns the address and the size of static text.
func (f *function) text(text string) []ssa.Value {
	return []ssa.Value{f.addressOf(textEntity(text)), f.Word(int64(len(text)))}
}

func (f *function) scalarLiteral(t ssa.Type, value *typed.Value) ssa.Value {
	if t.IsFloat() {
		return f.FloatBits(t, floatBits(t, value.Float))
	}
	return f.BigInt(t, integerOf(value))
}

// floatBits encodes a float. All NaNs become one, as the sign and payload of Go's depend on the host.
func floatBits(t ssa.Type, value float64) uint64 {
	switch {
	case t == ssa.F32 && math.IsNaN(value):
		return 0x7FC00000
	case t == ssa.F32:
		return uint64(math.Float32bits(float32(value)))
	case math.IsNaN(value):
		return 0x7FF8 << 48
	default:
		return math.Float64bits(value)
	}
}

func integerOf(value *typed.Value) *big.Int {
	if value == nil || value.Integer == nil {
		return new(big.Int)
	}
	return value.Integer
}

// putInteger writes a number in two's complement, least significant byte first.
func putInteger(bytes []byte, value *big.Int) {
	if value.IsInt64() {
		for i, rest := 0, value.Int64(); i < len(bytes); i, rest = i+1, rest>>8 {
			bytes[i] = byte(rest)
		}
		return
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes)))
	new(big.Int).Mod(value, modulus).FillBytes(bytes)
	slices.Reverse(bytes)
}

// assign stores a value in a place.
func (f *function) assign(place *mir.Place, value location) {
	if place.Type.Layout().Size > 0 {
		f.store(f.place(*place), value)
	}
}

// assignScalars stores a value that is given as its pieces.
func (f *function) assignScalars(place *mir.Place, scalars ...ssa.Value) {
	to := f.place(*place)
	for i, p := range f.forms.of(place.Type).pieces {
		f.write(to, p.offset, scalars[i])
	}
}

// build reads the operands and has fill make a value of them, in the place itself if that is safe.
func (f *function) build(place *mir.Place, operands []mir.Operand, fill func(to location, parts []location)) {
	parts := make([]location, len(operands))
	for i := range operands {
		parts[i] = f.operand(&operands[i])
	}
	var to location
	switch {
	case !f.forms.of(place.Type).inMemory:
		to = f.newScalars(place.Type)
	case f.canBuildIn(place, operands):
		fill(f.place(*place), parts)
		return
	default:
		to = f.temporary(place.Type)
	}
	fill(to, parts)
	f.assign(place, to)
}

func (f *function) assignment(assign *mir.Assign) {
	place := &assign.Place
	switch value := assign.Value.(type) {
	case *mir.Use:
		f.assign(place, f.operand(&value.Operand))
	case *mir.Zero:
		f.clear(f.place(*place))
	case *mir.Borrow:
		f.borrow(place, f.place(value.Place))
	case *mir.Subslice:
		low, high := f.scalar(&value.Low), f.scalar(&value.High)
		first := f.element(f.elements(f.place(value.Place)), low)
		f.assignScalars(place, first.base, f.Binary(ssa.OpSub, high, low))
	case *mir.Length:
		f.assignScalars(place, f.length(f.place(value.Place)))
	case *mir.Tag:
		f.assignScalars(place, f.Resize(ssa.I32, f.tag(f.place(value.Place)), false))
	case *mir.HoldsError:
		wanted := f.addressOf(typeEntity(errorDescriptor, value.Step.Type))
		f.assignScalars(place, f.Binary(ssa.OpEq, f.read(f.place(value.Place), 0, ssa.Ptr), wanted))
	case *mir.Unary:
		f.assignScalars(place, f.unary(value))
	case *mir.Binary:
		f.assignScalars(place, f.binary(value))
	case *mir.Intrinsic:
		f.intrinsic(place, value)
	case *mir.Call:
		f.directCall(place, value)
	case *mir.CallValue:
		f.callValue(place, value)
	case *mir.CallView:
		f.callView(place, value)
	case *mir.Aggregate:
		f.aggregate(place, value.Parts)
	case *mir.Variant:
		f.variant(place, value)
	case *mir.Repeat:
		f.repeat(place, value.Element)
	case *mir.Callable:
		f.callable(place, value)
	case *mir.MakeView:
		f.assignScalars(place, f.scalar(&value.Object), f.addressOf(entity{kind: methodTable, table: value.Table}))
	case *mir.Upcast:
		view := f.operand(&value.View).scalars
		f.assignScalars(place, view[0], f.tableEntry(view[1], value.Slots+value.Parent))
	case *mir.StackAllocate:
		f.assignScalars(place, f.stackAllocate(place.Type.Carrier().Element.Layout()))
	default:
		f.unsupported("a value of the kind %T", value)
	}
}

func (f *function) borrow(place *mir.Place, source location) {
	switch target := place.Type.Carrier(); {
	case target.Kind == types.Reference || target.Kind == types.RawPointer:
		f.assignScalars(place, f.address(source))
	case source.typ.Is(types.Array) || source.typ.IsCollection():
		f.assignScalars(place, f.address(f.elements(source)), f.length(source))
	default:
		f.assign(place, f.snapshot(source))
	}
}

func (f *function) length(sequence location) ssa.Value {
	if carrier := sequence.typ.Carrier(); carrier.Kind == types.Array {
		return f.Word(carrier.Length)
	}
	if sequence.typ.IsCollection() {
		return f.read(sequence.field(types.LengthField), 0, f.word)
	}
	return f.read(sequence, f.wordBytes, f.word)
}

func (f *function) stackAllocate(layout *types.Layout) ssa.Value {
	const given = 16
	address := f.StackAlloc(max(layout.Size, 1) + max(layout.Alignment-given, 0))
	if device := f.plan.Device(); f.plan.IsFirmware() && device != nil && device.StackGuard == "none" && !f.evaluating {
		f.callCore("_MeetStackLimit")
	}
	if layout.Alignment > given {
		return f.alignUp(address, layout.Alignment)
	}
	return address
}

func (f *function) alignUp(address ssa.Value, alignment int64) ssa.Value {
	gap := f.Binary(ssa.OpAnd, f.emit(ssa.OpNeg, f.word, f.toBits(address)), f.Word(alignment-1))
	return f.Binary(ssa.OpPtrAdd, address, gap)
}

func (f *function) aggregate(place *mir.Place, operands []mir.Operand) {
	if bytes := f.constantTable(place.Type, operands); bytes != nil {
		table := entity{kind: constantBytes, text: string(bytes), alignment: place.Type.Layout().Alignment}
		f.assign(place, inMemory(place.Type, f.addressOf(table)))
		return
	}
	f.build(place, operands, func(to location, parts []location) {
		for i, part := range parts {
			if to.typ.Is(types.Array) {
				f.store(to.part(part.typ, int64(i)*part.typ.Layout().Size), part)
			} else {
				f.store(to.field(i), part)
			}
		}
	})
}

// constantTable returns the bytes of an array of constant numbers that is cheaper to copy than to store one by one.
func (f *function) constantTable(array *types.Type, elements []mir.Operand) []byte {
	const fewest = 9
	if !array.Is(types.Array) || len(elements) < fewest {
		return nil
	}
	element := array.Carrier().Element
	if !isNumber(element) {
		return nil
	}
	for i := range elements {
		if elements[i].Kind != mir.Constant {
			return nil
		}
	}
	size := int(element.Layout().Size)
	bytes := make([]byte, len(elements)*size)
	for i := range elements {
		if t := f.scalarType(element); t.IsFloat() {
			copy(bytes[i*size:][:size], binary.LittleEndian.AppendUint64(nil, floatBits(t, elements[i].Value.Float)))
		} else {
			putInteger(bytes[i*size:][:size], integerOf(elements[i].Value))
		}
	}
	return bytes
}

func (f *function) variant(place *mir.Place, variant *mir.Variant) {
	var operands []mir.Operand
	if variant.Payload != nil {
		operands = []mir.Operand{*variant.Payload}
	}
	f.build(place, operands, func(to location, parts []location) {
		f.write(to, 0, f.Int(integerOfSize(to.typ.Layout().TagBytes), int64(variant.Index)))
		for _, payload := range parts {
			f.store(to.payload(payload.typ), payload)
		}
	})
}

func (f *function) repeat(place *mir.Place, operand mir.Operand) {
	f.build(place, []mir.Operand{operand}, func(to location, parts []location) {
		element := parts[0]
		if filler := f.repeatedByte(element); filler != 0 && to.base != 0 {
			f.fill(to, filler)
			return
		}
		counted := element.typ.IsCopyable() && element.typ.IsCounted()
		if to.typ.Layout().Size > 0 {
			f.forEachElement(ascending, func(at []location) {
				f.store(at[0], element)
				if counted {
					f.retain(element)
				}
			}, to)
		}
		if counted {
			f.drop(element)
		}
	})
}

// repeatedByte returns the byte that a value consists of, if that is plain to see, and otherwise zero.
func (f *function) repeatedByte(value location) ssa.Value {
	if value.base != 0 {
		return 0
	}
	if len(value.scalars) == 1 && value.typ.Layout().Size == 1 {
		return f.Resize(ssa.I8, value.scalars[0], false)
	}
	for _, scalar := range value.scalars {
		if instr := &f.Func.Instrs[scalar]; instr.Op != ssa.OpConst || instr.Aux != 0 {
			return 0
		}
	}
	return f.Int(ssa.I8, 0)
}
