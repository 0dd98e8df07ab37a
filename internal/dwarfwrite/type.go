package dwarfwrite

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"

	"github.com/secc-lang/secc/internal/debuginfo"
)

// encodings are those of DWARF 5, §7.8.
var encodings = map[debuginfo.Kind]int64{
	debuginfo.Bool: 0x02, debuginfo.Float: 0x04, debuginfo.Signed: 0x05, debuginfo.Unsigned: 0x07, debuginfo.Character: 0x10,
}

// The names by which gdb knows slices, strings and the fields of tuples.
const (
	sliceData, sliceLength = "data_ptr", "length"
	stringType             = "&str"
	unnamedField           = "__0"
)

func (u *unitWriter) typeOf(number debuginfo.TypeNumber) {
	if number != 0 {
		u.types.refer(&u.entryWriter, dwarf.AttrType, int32(number))
	}
}

func (u *unitWriter) beginType(tag dwarf.Tag, name string, size int64, hasChildren bool) int {
	entry := u.begin(tag, hasChildren)
	u.name(name)
	u.count(dwarf.AttrByteSize, size)
	return entry
}

func (u *unitWriter) describeType(t *debuginfo.Type) {
	switch t.Kind {
	case debuginfo.Alias:
		u.begin(dwarf.TagTypedef, false)
		u.name(t.Name)
		u.typeOf(t.Of)
	case debuginfo.Pointer:
		u.beginType(dwarf.TagPointerType, t.Name, t.Size, false)
		u.typeOf(t.Of)
	case debuginfo.Array:
		u.begin(dwarf.TagArrayType, true)
		u.typeOf(t.Of)
		u.begin(dwarf.TagSubrangeType, false)
		u.count(dwarf.AttrCount, t.Count)
		u.endChildren()
	case debuginfo.Opaque, debuginfo.Struct:
		u.structure(t.Name, t.Size, t.Members)
	case debuginfo.Slice:
		u.slice(t.Name, t)
	case debuginfo.Text:
		u.begin(dwarf.TagTypedef, false)
		u.name(t.Name)
		link := u.link(dwarf.AttrType)
		u.resolve(link, u.slice(stringType, t))
	case debuginfo.Enum:
		u.enumeration(t)
	case debuginfo.Variants:
		u.variants(t)
	default:
		u.beginType(dwarf.TagBaseType, t.Name, t.Size, false)
		u.count(dwarf.AttrEncoding, encodings[t.Kind])
	}
}

func (u *unitWriter) structure(name string, size int64, fields []debuginfo.Member) int {
	entry := u.beginType(dwarf.TagStructType, name, size, len(fields) > 0)
	for _, field := range fields {
		u.begin(dwarf.TagMember, false)
		u.name(cmp.Or(field.Name, unnamedField))
		u.typeOf(field.Type)
		if field.Bits == 0 {
			u.count(dwarf.AttrDataMemberLoc, field.Offset)
		} else {
			u.count(dwarf.AttrDataBitOffset, 8*field.Offset+field.BitOffset)
			u.count(dwarf.AttrBitSize, field.Bits)
		}
	}
	if len(fields) > 0 {
		u.endChildren()
	}
	return entry
}

func (u *unitWriter) slice(name string, t *debuginfo.Type) int {
	data, length := t.Members[0], t.Members[1]
	data.Name, length.Name = sliceData, sliceLength
	return u.structure(name, t.Size, []debuginfo.Member{data, length})
}

func (u *unitWriter) enumeration(t *debuginfo.Type) {
	u.beginType(dwarf.TagEnumerationType, t.Name, t.Size, len(t.Members) > 0)
	u.typeOf(t.Of)
	u.attribute(dwarf.AttrEnumClass, formPresent)
	for _, member := range t.Members {
		u.begin(dwarf.TagEnumerator, false)
		u.name(member.Name)
		if u.Types[t.Of-1].Kind == debuginfo.Signed {
			u.attribute(dwarf.AttrConstValue, formSigned).signed(member.Value)
		} else {
			u.count(dwarf.AttrConstValue, member.Value)
		}
	}
	if len(t.Members) > 0 {
		u.endChildren()
	}
}

// variants gives each variant a structure of its own, which lies over the whole value.
//
// In an element of an array, gdb 13 counts the members that are present up to the active variant,
// and then takes that many from the list of all members. So variant n is preceded by n hidden
// members that are present with it, and in the whole list the one after those has its type.
func (u *unitWriter) variants(t *debuginfo.Type) {
	u.beginType(dwarf.TagStructType, t.Name, t.Size, true)
	tag := u.begin(dwarf.TagMember, false)
	u.typeOf(t.Of)
	u.count(dwarf.AttrDataMemberLoc, 0)
	u.attribute(dwarf.AttrArtificial, formPresent)
	beginPart := func() {
		u.begin(dwarf.TagVariantPart, true)
		u.resolve(u.link(dwarf.AttrDiscr), tag)
	}
	member := func(name string) (link int) {
		u.begin(dwarf.TagMember, false)
		u.name(name)
		u.count(dwarf.AttrDataMemberLoc, 0)
		return u.link(dwarf.AttrType)
	}
	last := len(t.Members) - 1
	hidden, shown := make([]int, max(last, 0)), make([]int, len(t.Members))
	for i := range hidden {
		beginPart()
		u.begin(dwarf.TagVariant, true)
		tags := binary.AppendUvarint(binary.AppendUvarint([]byte{discriminantRange}, uint64(i+1)), uint64(last))
		u.attribute(dwarf.AttrDiscrList, formBlock1).bytes(append([]byte{byte(len(tags))}, tags...)...)
		hidden[i] = member("")
		u.attribute(dwarf.AttrArtificial, formPresent)
		u.endChildren()
		u.endChildren()
	}
	beginPart()
	for n := range t.Members {
		i := (n + last) % len(t.Members) // the last comes first, as it has no hidden member
		u.begin(dwarf.TagVariant, true)
		u.count(dwarf.AttrDiscrValue, int64(i))
		shown[i] = member(t.Members[i].Name)
		u.endChildren()
	}
	u.endChildren()
	for i, variant := range t.Members {
		entry := u.structure(variant.Name, t.Size, variant.Fields)
		u.resolve(shown[i], entry)
		if i < last {
			u.resolve(hidden[i], entry)
		}
	}
	u.endChildren()
}
