package lower

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/debuginfo"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
)

// deepestDescribed ends the types that a generic can lead to through pointers, which may have no end.
const deepestDescribed = 10

// debugTypes fills the module's table of types.
type debugTypes struct {
	numbers map[*types.Type]ssa.DebugTypeNumber
	keys    map[string]int // how many types have wanted each
	listed  []*types.Type  // by index in the table

	bindings map[*typed.Static]bool // of hardware, that the code names
}

// typeNumber reserves a type's entry, for describeTypes to fill in.
func (u *unit) typeNumber(t *types.Type) ssa.DebugTypeNumber {
	d := &u.debugTypes
	if d.numbers == nil {
		d.numbers, d.keys = map[*types.Type]ssa.DebugTypeNumber{}, map[string]int{}
	}
	if d.numbers[t] == 0 {
		d.listed, u.module.Types = append(d.listed, t), append(u.module.Types, ssa.DebugType{})
		d.numbers[t] = ssa.DebugTypeNumber(len(d.listed))
	}
	return d.numbers[t]
}

// typeKey returns the name by which variables refer to a type.
func (u *unit) typeKey(t *types.Type) string {
	number := u.typeNumber(t)
	entry := &u.module.Types[number-1]
	if entry.Key == "" {
		entry.Key = t.Symbol()
		u.debugTypes.keys[entry.Key]++
		if u.debugTypes.keys[entry.Key] > 1 {
			entry.Key += "#" + strconv.Itoa(u.debugTypes.keys[entry.Key])
		}
	}
	u.transcript.mentionType(t, entry.Key)
	return entry.Key
}

// noteBinding needs no transcript, as a function that names a hardware binding is never reused.
func (u *unit) noteBinding(static *typed.Static) {
	if u.debugTypes.bindings == nil {
		u.debugTypes.bindings = map[*typed.Static]bool{}
	}
	u.debugTypes.bindings[static] = true
}

// describeData lists the statics and registers in use, and then all the types that they and the variables lead to.
func (u *unit) describeData() {
	statics := slices.AppendSeq(u.program.Statics(), maps.Keys(u.debugTypes.bindings))
	slices.SortStableFunc(statics, func(a, b *typed.Static) int {
		return cmp.Or(cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Symbol, b.Symbol))
	})
	for _, static := range statics {
		global := ssa.DebugGlobal{Name: static.Name}
		switch symbol, isUsed := u.symbols[staticEntity(static, false)]; {
		case static.Port != nil && len(static.Type.Arguments) > 0:
			global.Address, global.Type = static.Port.Address, u.typeNumber(static.Type.Arguments[0])
		case isUsed:
			global.Symbol, global.Type = u.module.Symbols[symbol].Name, u.typeNumber(static.Type)
		default:
			continue
		}
		u.module.Globals = append(u.module.Globals, global)
	}
	for i := 0; i < len(u.debugTypes.listed); i++ {
		described := u.describeType(u.debugTypes.listed[i])
		described.Key = u.module.Types[i].Key
		u.module.Types[i] = described
	}
}

var simpleKinds = map[types.Kind]debuginfo.Kind{
	types.Bool: debuginfo.Bool, types.Float: debuginfo.Float, types.Char: debuginfo.Character, types.Rune: debuginfo.Character,
}

func (u *unit) describeType(t *types.Type) ssa.DebugType {
	d, universe := ssa.DebugType{Name: t.String(), Kind: debuginfo.Opaque}, u.program.Types
	if t.Depth() > deepestDescribed {
		return d
	}
	d.Size = t.Layout().Size
	address := universe.RawPointer(universe.Void)
	switch t.Kind {
	case types.Integer:
		d.Kind = debuginfo.Unsigned
		if t.Signed {
			d.Kind = debuginfo.Signed
		}
	case types.Named:
		d.Kind, d.Of = debuginfo.Alias, u.typeNumber(t.Shape().Base)
	case types.Reference, types.RawPointer:
		d.Kind = debuginfo.Pointer
		if t.Element != nil && t.Element.Kind != types.Void {
			d.Of = u.typeNumber(t.Element)
		}
	case types.Array:
		d.Kind, d.Of, d.Count = debuginfo.Array, u.typeNumber(t.Element), t.Length
	case types.Slice:
		d.Kind, d.Members = debuginfo.Slice, u.pair("data", universe.RawPointer(t.Element), "length", universe.Uint, u.wordBytes)
	case types.String, types.StringView:
		d.Kind, d.Members = debuginfo.Text, u.fields(t, 0)[:2]
	case types.View:
		d.Kind, d.Members = debuginfo.Struct, u.pair("object", address, "table", address, u.wordBytes)
	case types.Function:
		d.Kind, d.Members = debuginfo.Struct, u.pair("descriptor", address, "captures", universe.Array(universe.Uint, 3), u.wordBytes)
	case types.Error:
		d.Kind, d.Members = debuginfo.Struct, u.pair("descriptor", address, "value", universe.Array(universe.Uint8, types.ErrorValueBytes), t.Layout().PayloadOffset)
	case types.Struct, types.Closure, types.Decimal, types.Register:
		d.Kind, d.Members = debuginfo.Struct, u.fields(t, 0)
		if t.IsCollection() {
			d.Members = d.Members[:types.LengthField+1]
			if t.Bound() == 0 {
				d.Kind = debuginfo.Slice
			}
		}
	case types.Enum:
		u.describeEnum(&d, t.Shape())
	case types.Union:
		u.describeUnion(&d, t)
	default:
		if kind, isSimple := simpleKinds[t.Kind]; isSimple {
			d.Kind = kind
		}
	}
	return d
}

func (u *unit) pair(firstName string, first *types.Type, secondName string, second *types.Type, offset int64) []ssa.DebugMember {
	return []ssa.DebugMember{{Name: firstName, Type: u.typeNumber(first)}, {Name: secondName, Type: u.typeNumber(second), Offset: offset}}
}

// fields describes those of a value that lies at an offset.
func (u *unit) fields(t *types.Type, offset int64) (members []ssa.DebugMember) {
	for i, field := range t.Fields() {
		member, shown := ssa.DebugMember{Name: field.Name, Offset: offset, BitOffset: int64(field.BitOffset), Bits: int64(field.BitWidth)}, field.Type
		if !t.Is(types.Register) {
			member.Offset += t.Layout().Offsets[i]
		}
		if field.Declared != nil {
			shown = field.Declared
		}
		if field.Name == "_" || field.Name == "" || shown == nil {
			continue
		}
		if member.Bits > 0 && shown.Is(types.Register) { // a bit field is a scalar
			shown = shown.Stored()
		}
		member.Type = u.typeNumber(shown)
		members = append(members, member)
	}
	return members
}

func (u *unit) describeEnum(d *ssa.DebugType, shape *types.Shape) {
	d.Kind, d.Of = debuginfo.Alias, u.typeNumber(shape.Base.Carrier())
	if d.Size > 8 {
		return
	}
	d.Kind, d.Members = debuginfo.Enum, slices.Grow(d.Members, len(shape.Members))
	for _, member := range shape.Members {
		value := member.Value.Int64()
		if member.Value.IsUint64() {
			value = int64(member.Value.Uint64())
		}
		d.Members = append(d.Members, ssa.DebugMember{Name: member.Name, Value: value})
	}
}

func (u *unit) describeUnion(d *ssa.DebugType, t *types.Type) {
	layout := t.Layout()
	d.Kind, d.Of = debuginfo.Variants, u.typeNumber(u.program.Types.Integer(8*int(layout.TagBytes), false))
	for _, variant := range t.Variants() {
		member := ssa.DebugMember{Name: variant.Name}
		if variant.Payload != nil && variant.Form == ast.FieldsPayload {
			member.Fields = u.fields(variant.Payload, layout.PayloadOffset)
		} else if variant.Payload != nil {
			member.Fields = []ssa.DebugMember{{Type: u.typeNumber(variant.Payload), Offset: layout.PayloadOffset}}
		}
		d.Members = append(d.Members, member)
	}
}
