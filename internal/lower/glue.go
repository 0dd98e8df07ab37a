package lower

import (
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// Glue is the functions that copy, destroy, compare and name the values of one type.

// The entries of the descriptor that identifies the type inside an `error`. Each is null if
// there is nothing to do, and otherwise a function of the value's address.
const (
	errorRetain = iota
	errorRelease
	errorName
	errorEntries
)

// The fields of a string.
const (
	textData = iota
	textSize
	textBlock
)

// glueFor returns the function for a type. It takes values by address unless their pieces will do.
func (u *unit) glueFor(kind entityKind, t *types.Type) entity {
	return entity{kind: kind, typ: t, byAddress: u.forms.of(t).inMemory || kind == dropGlue && !t.IsTrivial()}
}

func (u *unit) glueSignature(glue entity) ssa.Signature {
	var signature ssa.Signature
	if glue.byAddress {
		signature = takesAddress()
	} else {
		signature = u.signature(nil, []*types.Type{glue.typ}, u.program.Types.Void)
	}
	switch glue.kind {
	case equalGlue:
		signature.Params, signature.Results = slices.Concat(signature.Params, signature.Params), []ssa.Type{ssa.I1}
	case nameGlue:
		signature.Results = []ssa.Type{ssa.Ptr, u.word}
	default:
	}
	return signature
}

func (f *function) callGlue(kind entityKind, values ...location) []ssa.Value {
	glue := f.glueFor(kind, values[0].typ)
	var args []ssa.Value
	for _, value := range values {
		if glue.byAddress {
			args = append(args, f.alignedAddress(value))
		} else {
			args = f.pass(args, value)
		}
	}
	return f.callEntity(glue, args...)
}

func (f *function) glue(glue entity) {
	receive := func() location {
		if glue.byAddress {
			return inMemory(glue.typ, f.nextParameter())
		}
		return f.receive(glue.typ)
	}
	switch glue.kind {
	case retainGlue:
		f.retainParts(receive())
		f.Return()
	case dropGlue:
		if glue.typ.HasFree() && f.program.Destructor(glue.typ).Transparent {
			f.Func.Inlining = ssa.InlineTransparent
		}
		f.dropParts(receive())
		f.Return()
	case equalGlue:
		f.compareParts(receive(), receive())
		f.Return(f.Int(ssa.I1, 1))
	default:
		f.returnName(receive())
	}
}

// retain counts one more copy of a value.
func (f *function) retain(value location) {
	switch {
	case !value.typ.IsCounted():
	case value.typ.Is(types.String):
		f.countText("_RetainText", value)
	default:
		f.callGlue(retainGlue, value)
	}
}

// drop destroys a value.
func (f *function) drop(value location) {
	switch {
	case !value.typ.NeedsCleanup():
	case value.typ.Kind == types.String:
		f.countText("_ReleaseText", value)
	default:
		f.callGlue(dropGlue, value)
	}
}

func (f *function) countText(core string, text location) {
	block := f.read(text.field(textBlock), 0, ssa.Ptr)
	if f.Func.Instrs[block].Op != ssa.OpConst {
		f.when(f.isNotNull(block), func() { f.callCore(core, block) })
	}
}

func (f *function) retainParts(value location) {
	switch value.typ.Carrier().Kind {
	case types.Function:
		f.retainCallable(value)
	case types.Error:
		f.callErrorEntry(value, errorRetain)
	default:
		f.forEachPart(value, (*types.Type).IsCounted, f.retain)
	}
}

func (f *function) dropParts(value location) {
	if value.typ.HasFree() {
		f.callEntity(functionEntity(f.program.Destructor(value.typ)), value.base)
	}
	switch value.typ.Kind {
	case types.Named:
		f.drop(value.part(value.typ.Shape().Base, 0))
	case types.Function:
		f.releaseCallable(value)
	case types.Error:
		f.callErrorEntry(value, errorRelease)
	default:
		if !value.typ.IsCollection() {
			f.forEachPart(value, (*types.Type).NeedsCleanup, f.drop)
		}
	}
}

func (f *function) callErrorEntry(value location, entry int) {
	f.callIfPresent(f.read(value, 0, ssa.Ptr), errorKind, entry, f.address(value.payload(value.typ)))
}

// forEachPart visits the wanted fields, elements or active payload, last first.
func (f *function) forEachPart(value location, wanted func(*types.Type) bool, visit func(location)) {
	switch carrier := value.typ.Carrier(); carrier.Kind {
	case types.Array:
		if wanted(carrier.Element) {
			f.forEachElement(descending, func(at []location) { visit(at[0]) }, value)
		}
	case types.Union:
		f.forActivePayload(value, wanted, func(payload *types.Type) { visit(value.payload(payload)) })
	default:
		for i, field := range slices.Backward(carrier.Fields()) {
			if wanted(field.Type) {
				visit(value.field(i))
			}
		}
	}
}

// forActivePayload runs visit for the type of a union's payload, if it is wanted.
func (f *function) forActivePayload(union location, wanted func(*types.Type) bool, visit func(*types.Type)) {
	var cases []switchCase
	var payloads []*types.Type
	blocks := map[*types.Type]ssa.Block{}
	for i, variant := range union.typ.Variants() {
		if variant.Payload == nil || !wanted(variant.Payload) {
			continue
		}
		if _, known := blocks[variant.Payload]; !known {
			blocks[variant.Payload] = f.NewBlock()
			payloads = append(payloads, variant.Payload)
		}
		cases = append(cases, switchCase{big.NewInt(int64(i)), blocks[variant.Payload]})
	}
	done := f.NewBlock()
	f.dispatch(f.tag(union), cases, done)
	for _, payload := range payloads {
		f.startBlock(blocks[payload])
		visit(payload)
		f.Jump(done)
	}
	f.startBlock(done)
}

type direction bool

const (
	ascending  direction = false
	descending direction = true
)

// forEachElement visits the elements of some arrays of one type, side by side.
func (f *function) forEachElement(order direction, visit func([]location), arrays ...location) {
	array := arrays[0].typ.Carrier()
	at := make([]location, len(arrays))
	if array.Length <= mostPieces {
		for i := range array.Length {
			if order == descending {
				i = array.Length - 1 - i
			}
			for k := range arrays {
				at[k] = arrays[k].part(array.Element, i*array.Element.Layout().Size)
			}
			visit(at)
		}
		return
	}
	first, last, step := int64(0), array.Length-1, int64(1)
	if order == descending {
		first, last, step = last, first, -1
	}
	counter := f.newVariable(f.word, -1)
	f.setVariable(counter, f.Word(first))
	loop, done := f.NewBlock(), f.NewBlock()
	f.Jump(loop)
	f.startBlock(loop)
	index := f.Get(counter)
	for k := range arrays {
		at[k] = f.elements(arrays[k])
		if at[k].base != 0 { // otherwise the elements have no bytes
			at[k] = f.element(at[k], index)
		}
	}
	visit(at)
	next := f.Binary(ssa.OpAdd, index, f.Word(step))
	f.setVariable(counter, next)
	f.Branch(f.Binary(ssa.OpNe, next, f.Word(last+step)), loop, done)
	f.startBlock(done)
}

// isArrayOfIntegers reports whether two values of a type are equal just when their bytes are.
func isArrayOfIntegers(t *types.Type) bool {
	for t.Is(types.Array) {
		t = t.Carrier().Element
	}
	return t.Is(types.Integer)
}

// equal returns whether two values of one type are `==`.
func (f *function) equal(a, b location) ssa.Value {
	switch carrier := a.typ.Carrier(); carrier.Kind {
	case types.String, types.StringView:
		return f.callCore("_EqualText", slices.Concat(f.load(a), f.load(b))...)[0]
	case types.Decimal:
		name := "_CompareDecimal"
		if carrier != f.program.Types.Decimal {
			name = "_CompareDecimal128"
		}
		return f.Binary(ssa.OpEq, f.callCore(name, slices.Concat(f.load(a), f.load(b))...)[0], f.Word(0))
	case types.Array, types.Struct, types.Union:
		if size := carrier.Layout().Size; size > 2*f.wordBytes && isArrayOfIntegers(carrier) {
			return f.callCore("_SameBytes", f.alignedAddress(a), f.alignedAddress(b), f.Word(size))[0]
		}
		return f.callGlue(equalGlue, a, b)[0]
	case types.Void, types.Never:
		return f.Int(ssa.I1, 1)
	case types.Float:
		return f.Binary(ssa.OpFloatEq, f.load(a)[0], f.load(b)[0])
	default:
		return f.Binary(ssa.OpEq, f.load(a)[0], f.load(b)[0])
	}
}

// compareParts returns false from the function at the first difference.
func (f *function) compareParts(a, b location) {
	require := func(same ssa.Value) {
		next, different := f.NewBlock(), f.NewBlock()
		f.Branch(same, next, different)
		f.startBlock(different)
		f.Return(f.Int(ssa.I1, 0))
		f.startBlock(next)
	}
	switch a.typ.Carrier().Kind {
	case types.Array:
		f.forEachElement(ascending, func(at []location) { require(f.equal(at[0], at[1])) }, a, b)
	case types.Union:
		require(f.Binary(ssa.OpEq, f.tag(a), f.tag(b)))
		f.forActivePayload(a, func(*types.Type) bool { return true }, func(payload *types.Type) {
			require(f.equal(a.payload(payload), b.payload(payload)))
		})
	default:
		for i := range a.typ.Fields() {
			require(f.equal(a.field(i), b.field(i)))
		}
	}
}

// variantName returns the address and size of the name of a value's member or variant.
func (f *function) variantName(value location) []ssa.Value {
	value.typ = value.typ.Carrier()
	switch value.typ.Kind {
	case types.Error:
		f.namesErrors = true
		if f.transcript != nil {
			f.transcript.namesErrors = true
		}
		code := f.tableEntry(f.read(value, 0, ssa.Ptr), errorName)
		signature := f.glueSignature(entity{kind: nameGlue, byAddress: true})
		return f.CallIndirect(through(signature, errorKind, errorName), code, f.address(value.payload(value.typ)))
	case types.Enum, types.Union:
		return f.callGlue(nameGlue, value)
	default:
		return f.text("")
	}
}

func (f *function) returnName(value location) {
	var cases []switchCase
	var names []string
	var subject ssa.Value
	if carrier := value.typ.Carrier(); carrier.Kind == types.Union {
		subject = f.tag(value)
		for i, variant := range carrier.Variants() {
			cases, names = append(cases, switchCase{big.NewInt(int64(i)), f.NewBlock()}), append(names, variant.Name)
		}
	} else {
		subject = f.load(value)[0]
		seen := map[string]bool{}
		for _, member := range carrier.Shape().Members {
			if key := member.Value.String(); !seen[key] {
				seen[key] = true
				cases, names = append(cases, switchCase{member.Value, f.NewBlock()}), append(names, member.Name)
			}
		}
	}
	unnamed := f.NewBlock()
	f.dispatch(subject, cases, unnamed)
	for i, name := range names {
		f.startBlock(cases[i].target)
		f.Return(f.text(name)...)
	}
	f.startBlock(unnamed)
	f.Return(f.text("")...)
}
