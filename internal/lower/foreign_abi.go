package lower

import (
	"slices"

	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// floatAggregates is how an ABI puts the floats of an aggregate in float registers.
type floatAggregates uint8

const (
	byEightBytes floatAggregates = iota // each eight bytes that hold only floats
	homogeneous                         // up to four floats of one type
	flattened                           // one or two floats, or a float and an integer
)

// cABI is a C calling convention as data.
type cABI struct {
	integerRegisters, floatRegisters int
	widestFloat                      int64 // in a float register; 0 for soft floats
	floats                           floatAggregates
	largestArgument, largestResult   int64 // of an aggregate in integer registers
	largestAlignment                 int64 // of an argument on the stack

	largeByPointer  bool // a larger argument is a pointer to a copy, and otherwise lies on the stack
	straddles       bool // a value may start in the last registers and go on in the stack
	closesRegisters bool // once a value finds too few registers, later ones get none of that class
	evenPairs       bool // a value aligned to two words starts at an even register
	alignsByMembers bool // an argument has the alignment of its fields, whatever the struct asks for
	backfills       bool // a float register holds two singles, and a later one takes a half that is left
	floatsSpill     bool // a float that finds no float register is passed as an integer

	extraResultPointer bool // the address for a large result has a register of its own
	returnsPointer     bool // and comes back as the result
	countsFloats       bool // a variadic call says in the extra register how many float registers it uses
	softVariadic       bool // a variadic function uses no float register
	softExtras         bool // its extra arguments use none, and start at an even register if aligned to two words
	stackExtras        bool // its extra arguments use no register at all

	packsStack bool // on the stack, a scalar or a group of floats takes only its own size and alignment
}

// on returns the convention as a platform varies it.
func (abi cABI) on(c platform.CData) cABI {
	abi.stackExtras = c.VariadicsOnStack
	if c.PackedArguments {
		abi.packsStack, abi.evenPairs, abi.alignsByMembers = true, false, false
	}
	return abi
}

// usualStackAlignment is the most that any convention gives the stack unless an argument asks for more.
const usualStackAlignment = 16

var cABIs = map[string]cABI{
	"sysv": {
		integerRegisters: 6, floatRegisters: 8, widestFloat: 8, floats: byEightBytes, largestArgument: 16, largestResult: 16,
		largestAlignment: types.TooLarge, returnsPointer: true, countsFloats: true,
	},
	"aapcs64": {
		integerRegisters: 8, floatRegisters: 8, widestFloat: 8, floats: homogeneous, largestArgument: 16, largestResult: 16,
		largestAlignment: 16, largeByPointer: true, closesRegisters: true, evenPairs: true, alignsByMembers: true, extraResultPointer: true,
	},
	"vm":        {integerRegisters: 64, floatRegisters: 64, widestFloat: 8, floats: byEightBytes, largestArgument: 16, largestResult: 16, largestAlignment: 16, largeByPointer: true},
	"aapcs":     aapcs(0),
	"aapcs-vfp": aapcs(8),
	"ilp32":     ilp32(0),
	"ilp32f":    ilp32(4),
	"ilp32d":    ilp32(8),
}

func aapcs(widestFloat int64) cABI {
	return cABI{
		integerRegisters: 4, floatRegisters: 8, widestFloat: widestFloat, floats: homogeneous, largestArgument: types.TooLarge, largestResult: 4,
		largestAlignment: 8, straddles: true, closesRegisters: true, evenPairs: true, alignsByMembers: true, backfills: true, softVariadic: true,
	}
}

func ilp32(widestFloat int64) cABI {
	return cABI{
		integerRegisters: 8, floatRegisters: 8, widestFloat: widestFloat, floats: flattened, largestArgument: 8, largestResult: 8,
		largestAlignment: 16, largeByPointer: true, straddles: true, floatsSpill: true, softExtras: true,
	}
}

// The sources of a cPart that are not arguments.
const (
	padding       = -1
	resultAddress = -2
	floatCount    = -3
	packedWord    = -4 // the word at its offset in the stack that cLayout.packed describes
)

// cPart is what one register or one word of the stack carries.
type cPart struct {
	source  int // an argument's index, or one of the constants above
	offset  int64
	typ     ssa.Type
	pointer bool // it is the address of a copy of the whole argument
}

// packedPart is a part that lies at an offset in a packed stack, where several may share a word.
type packedPart struct {
	cPart
	at int64
}

// cLayout is a C signature as scalars, in an order and with the padding that make the back end,
// which only deals out registers and then the stack, put each where the ABI wants it.
type cLayout struct {
	parts, results []cPart
	packed         []packedPart
	packedBytes    int64
	resultInMemory bool
	floatsUsed     int
	signature      ssa.Signature
}

// leaf is one scalar inside a value.
type leaf struct {
	offset, size   int64
	float, pointer bool
	bitField       bool
	spare          int64 // how many more bytes size has than the bit-field touches; it may be -1
}

func (l leaf) part(source int) cPart {
	if l.float {
		return cPart{source: source, offset: l.offset, typ: floatOfSize(l.size)}
	}
	return cPart{source: source, offset: l.offset, typ: integerOfSize(l.size)}
}

func floatOfSize(bytes int64) ssa.Type {
	if bytes == 4 {
		return ssa.F32
	}
	return ssa.F64
}

// bitFieldLeaf returns the smallest integer that holds a bit-field, from the byte in which it starts.
func bitFieldLeaf(field types.Field, offset int64) leaf {
	if field.Name != "_" { // the offset is that of its unit
		offset += int64(field.BitOffset / 8)
	}
	size := int64(1)
	for 8*size < int64(field.BitWidth) {
		size *= 2
	}
	return leaf{offset: offset, size: size, bitField: true, spare: size - int64(field.BitOffset%8+field.BitWidth+7)/8}
}

// appendLeaves lists the scalars of a small value. It sets overlaid if a union is among its parts.
func appendLeaves(leaves []leaf, t *types.Type, offset int64, overlaid *bool) []leaf {
	switch t = t.Carrier(); t.Kind {
	case types.Array:
		for i := range t.Length {
			if size := t.Element.Layout().Size; size > 0 {
				leaves = appendLeaves(leaves, t.Element, offset+i*size, overlaid)
			}
		}
	case types.Struct:
		*overlaid = *overlaid || t.Shape().IsUnion
		for i, field := range t.Fields() {
			if at := offset + t.Layout().Offsets[i]; field.Declared == nil {
				leaves = appendLeaves(leaves, field.Type, at, overlaid)
			} else if field.BitWidth > 0 {
				leaves = append(leaves, bitFieldLeaf(field, at))
			}
		}
		for _, gap := range t.Gaps() {
			for at := range gap.Size {
				leaves = append(leaves, leaf{offset: offset + gap.Offset + at, size: 1})
			}
		}
	default:
		leaves = append(leaves, leaf{offset: offset, size: t.Layout().Size, float: t.Kind == types.Float, pointer: t.Kind == types.RawPointer || t.Kind == types.Reference})
	}
	return leaves
}

// cAssigner deals out the registers and the stack of one list of values.
type cAssigner struct {
	cABI
	word            int64
	integers, stack []cPart
	floats          []cPart // with backfills, one for each single
	floatsClosed    bool
	stackAlignment  int64        // the largest of an argument on the stack
	packed          []packedPart // with packsStack, in place of stack
	packedBytes     int64
}

func (a *cAssigner) wordPart(source int, offset int64) cPart {
	return cPart{source: source, offset: offset, typ: integerOfSize(a.word)}
}

func (a *cAssigner) words(source int, t *types.Type) []cPart {
	if kind := t.Carrier().Kind; kind == types.RawPointer || kind == types.Reference {
		return []cPart{{source: source, typ: ssa.Ptr}}
	}
	var parts []cPart
	for offset := int64(0); offset < t.Layout().Size; offset += a.word {
		parts = append(parts, a.wordPart(source, offset))
	}
	return parts
}

func (a *cAssigner) alignment(t *types.Type) int64 {
	shape := t.Carrier().Shape()
	if !a.alignsByMembers || !t.Is(types.Struct) || shape.Overlaid {
		return t.Layout().Alignment
	}
	alignment := int64(1)
	for _, field := range shape.Fields {
		alignment = max(alignment, shape.FieldAlignment(field))
	}
	return alignment
}

// floatParts returns the registers' worth of a value that is dealt out by its contents, and otherwise nil.
func (a *cAssigner) floatParts(source int, t *types.Type) []cPart {
	size, overlaid := t.Layout().Size, false
	if a.widestFloat == 0 || size > 32 {
		return nil
	}
	leaves := appendLeaves(nil, t, 0, &overlaid)
	skipsPadding := a.cABI.floats == byEightBytes && t.Is(types.Struct) && len(leaves) > 0
	if !skipsPadding && !slices.ContainsFunc(leaves, func(l leaf) bool { return l.float }) {
		return nil
	}
	var parts []cPart
	switch first := leaves[0]; a.cABI.floats {
	case byEightBytes:
		for offset := int64(0); offset < size && size <= a.largestArgument; offset += 8 {
			within := func(l leaf) bool { return l.offset < offset+8 && l.offset+l.size-l.spare > offset }
			if slices.ContainsFunc(leaves, func(l leaf) bool { return within(l) && !l.float }) {
				parts = append(parts, a.wordPart(source, offset))
			} else if slices.ContainsFunc(leaves, within) {
				parts = append(parts, cPart{source: source, offset: offset, typ: floatOfSize(min(8, size-offset))})
			}
		}
	case homogeneous:
		for offset := int64(0); offset < size; offset += first.size {
			unlike := slices.ContainsFunc(leaves, func(l leaf) bool { return !l.float || l.size != first.size })
			if unlike || len(parts) == 4 || !slices.ContainsFunc(leaves, func(l leaf) bool { return l.offset == offset }) {
				return nil
			}
			parts = append(parts, leaf{offset: offset, size: first.size, float: true}.part(source))
		}
	case flattened:
		for _, l := range leaves {
			if overlaid || len(leaves) > 2 || l.pointer || l.float && l.size > a.widestFloat || !l.float && l.size > a.word {
				return nil
			}
			parts = append(parts, l.part(source))
		}
	}
	return parts
}

// isMisaligned reports whether packing has put a scalar of a small value at an address that does not suit it.
func isMisaligned(t *types.Type) bool {
	return slices.ContainsFunc(appendLeaves(nil, t, 0, new(bool)), func(l leaf) bool { return l.offset%l.size != 0 && !l.bitField })
}

// inMemoryOnly reports whether a value never uses registers, given the size limit for those that may.
func (a *cAssigner) inMemoryOnly(t *types.Type, largest int64) bool {
	return t.Is(types.Struct) && (t.Layout().Size > largest || a.cABI.floats == byEightBytes && isMisaligned(t))
}

// takeFloats places parts, of which some are floats, all in registers or not at all.
func (a *cAssigner) takeFloats(parts []cPart) bool {
	floats := slices.DeleteFunc(slices.Clone(parts), func(p cPart) bool { return !p.typ.IsFloat() })
	if a.floatsClosed || len(a.integers)+len(parts)-len(floats) > a.integerRegisters {
		return false
	}
	if a.backfills {
		return a.backfill(floats)
	}
	if len(a.floats)+len(floats) > a.floatRegisters {
		return false
	}
	a.floats = append(a.floats, floats...)
	a.integers = append(a.integers, slices.DeleteFunc(parts, func(p cPart) bool { return p.typ.IsFloat() })...)
	return true
}

// backfill takes the lowest run of free singles that holds the floats.
func (a *cAssigner) backfill(floats []cPart) bool {
	width := floats[0].typ.Size(int(a.word)) / 4
	isFree := func(i int) bool { return i >= len(a.floats) || a.floats[i].source == padding }
search:
	for start := 0; start+width*len(floats) <= 2*a.floatRegisters; start += width {
		for i := range width * len(floats) {
			if !isFree(start + i) {
				continue search
			}
		}
		for len(a.floats) < start+width*len(floats) {
			a.floats = append(a.floats, cPart{source: padding, typ: ssa.F32})
		}
		for i := range width * len(floats) {
			a.floats[start+i] = floats[i/width]
		}
		return true
	}
	return false
}

// floatRegisterParts lists the float registers in order, with a double once although it took two singles.
func (a *cAssigner) floatRegisterParts() []cPart {
	var parts []cPart
	for i := 0; i < len(a.floats); i++ {
		if parts = append(parts, a.floats[i]); a.backfills && a.floats[i].typ == ssa.F64 {
			i++
		}
	}
	return parts
}

func (a *cAssigner) argument(source int, t *types.Type, isExtra bool) {
	soft := isExtra && a.softExtras
	if parts := a.floatParts(source, t); parts != nil && !soft && (a.cABI.floats != byEightBytes || !a.inMemoryOnly(t, a.largestArgument)) {
		if a.takeFloats(parts) {
			return
		}
		a.floatsClosed = a.closesRegisters
		if a.packsStack && !isExtra {
			a.pack(parts, a.sizeOf(parts[0]))
			return
		}
		if !a.floatsSpill {
			a.push(a.words(source, t), a.alignment(t))
			return
		}
	}
	words, alignment := a.words(source, t), a.alignment(t)
	if a.inMemoryOnly(t, a.largestArgument) {
		if !a.largeByPointer {
			a.push(words, alignment)
			return
		}
		words, alignment = []cPart{{source: source, typ: ssa.Ptr, pointer: true}}, a.word
	}
	if (a.evenPairs || soft) && alignment > a.word && len(a.integers)%2 == 1 {
		a.integers = append(a.integers, a.wordPart(padding, 0))
	}
	switch free := a.integerRegisters - len(a.integers); {
	case len(words) <= free:
		a.integers = append(a.integers, words...)
	case a.straddles && free > 0 && len(a.stack) == 0:
		a.integers, a.stack = append(a.integers, words[:free]...), append(a.stack, words[free:]...)
	case a.packsStack && !isExtra && t.Stored() != nil && t.Layout().Size < a.word:
		size := t.Layout().Size
		a.pack([]cPart{{source: source, typ: integerOfSize(size)}}, size)
	default:
		if a.closesRegisters {
			a.fillIntegers()
		}
		a.push(words, alignment)
	}
}

func (a *cAssigner) push(words []cPart, alignment int64) {
	alignment = min(max(alignment, a.word), a.largestAlignment)
	a.stackAlignment = max(a.stackAlignment, alignment)
	if a.packsStack {
		a.pack(words, alignment)
		return
	}
	for int64(len(a.stack))*a.word%alignment != 0 {
		a.stack = append(a.stack, a.wordPart(padding, 0))
	}
	a.stack = append(a.stack, words...)
}

func (a *cAssigner) sizeOf(part cPart) int64 { return int64(part.typ.Size(int(a.word))) }

// pack puts parts in a packed stack, and adds the words that they reach into.
func (a *cAssigner) pack(parts []cPart, alignment int64) {
	a.packedBytes += -a.packedBytes & (alignment - 1)
	for _, part := range parts {
		a.packed = append(a.packed, packedPart{part, a.packedBytes})
		a.packedBytes += a.sizeOf(part)
	}
	for offset := int64(len(a.stack)) * a.word; offset < a.packedBytes; offset += a.word {
		a.stack = append(a.stack, a.wordPart(packedWord, offset))
	}
}

func (a *cAssigner) fillIntegers() {
	for len(a.integers) < a.integerRegisters {
		a.integers = append(a.integers, a.wordPart(padding, 0))
	}
}

// result returns the registers of a result, and false if it is written through a pointer.
func (a cAssigner) result(t *types.Type) ([]cPart, bool) {
	inMemory := a.inMemoryOnly(t, a.largestResult)
	if parts := a.floatParts(0, t); parts != nil && (a.cABI.floats != byEightBytes || !inMemory) {
		return parts, true
	}
	return a.words(0, t), !inMemory
}

// layOutC places the arguments of a call, of which those from `fixed` on are the extras of a variadic one.
func (abi cABI) layOutC(wordBytes int64, params []*types.Type, result *types.Type, variadic bool, fixed int) *cLayout {
	if variadic && abi.softVariadic {
		abi.widestFloat = 0
	}
	a := cAssigner{cABI: abi, word: wordBytes}
	layout := &cLayout{signature: ssa.Signature{Convention: ssa.C, NoReturn: result.Kind == types.Never}}
	var extra []cPart
	if parts, inRegisters := a.result(result); inRegisters {
		layout.results = parts
	} else {
		address := []cPart{{source: resultAddress, typ: ssa.Ptr}}
		if layout.resultInMemory = true; abi.extraResultPointer {
			extra = address
		} else {
			a.integers = address
		}
		if abi.returnsPointer {
			layout.results = address[:1:1]
		}
	}
	for i, param := range params {
		if variadic && i == fixed && abi.stackExtras {
			a.fillIntegers()
			a.floatsClosed = true
		}
		a.argument(i, param, variadic && i >= fixed)
	}
	if len(a.stack) > 0 {
		a.fillIntegers()
	}
	layout.packed, layout.packedBytes = a.packed, int64(len(a.stack))*wordBytes
	if a.stackAlignment > usualStackAlignment {
		layout.signature.StackAlignment = a.stackAlignment
	}
	if layout.floatsUsed = len(a.floats); variadic && abi.countsFloats {
		extra = []cPart{a.wordPart(floatCount, 0)}
	}
	layout.parts = slices.Concat(a.integers, a.floatRegisterParts(), a.stack, extra)
	for i, part := range layout.parts {
		layout.signature.Params = append(layout.signature.Params, ssa.Param{Type: part.typ, Extra: i >= len(layout.parts)-len(extra)})
	}
	for _, part := range layout.results {
		layout.signature.Results = append(layout.signature.Results, part.typ)
	}
	return layout
}
