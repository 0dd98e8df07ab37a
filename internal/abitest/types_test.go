package abitest

import (
	"fmt"
	"strings"
)

type class uint8

const (
	signed class = iota
	unsigned
	boolean
	floating
	enumeration
	pointer
	array
	structure
	union
)

// cType is a type as both languages spell it.
type cType struct {
	class      class
	c, sec     string
	bits       int // of a scalar: as many as it has on every target
	element    *cType
	length     int
	fields     []field
	pack       int
	minAlign   int
	isDeclared bool
}

type field struct {
	*cType
	isBitField, isUnnamed bool
	width, alignment      int
}

func scalar(class class, c, sec string, bits int) *cType {
	return &cType{class: class, c: c, sec: sec, bits: bits}
}

var (
	cChar     = scalar(signed, "signed char", "c::schar", 8)
	cInt      = scalar(signed, "int", "c::int", 32)
	cLongLong = scalar(signed, "long long", "c::long_long", 64)
	cFloat    = scalar(floating, "float", "c::float", 32)
	cDouble   = scalar(floating, "double", "c::double", 64)
	cPointer  = scalar(pointer, "void *", "RawPtr[byte]", 0)

	integers = []*cType{
		cChar, cInt, cLongLong, scalar(boolean, "_Bool", "c::bool", 1), scalar(unsigned, "unsigned char", "c::uchar", 8),
		scalar(signed, "short", "c::short", 16), scalar(unsigned, "unsigned short", "c::ushort", 16),
		scalar(unsigned, "unsigned", "c::uint", 32), scalar(unsigned, "unsigned long long", "c::ulong_long", 64),
	}
	// variadicScalars are those that may be passed for `...`.
	variadicScalars = append([]*cType{
		cFloat, cFloat, cDouble, cDouble, cDouble, cPointer, scalar(signed, "long", "c::long", 32),
		scalar(unsigned, "char", "c::char", 7), scalar(enumeration, "enum Mode", "Mode", 32),
	}, integers...)
	scalars = append([]*cType{
		scalar(signed, "int8_t", "int8", 8), scalar(unsigned, "uint16_t", "uint16", 16), scalar(signed, "int64_t", "int64", 64),
		scalar(unsigned, "uintptr_t", "uint", 32), scalar(floating, "float", "float32", 32), scalar(floating, "double", "float64", 64),
	}, variadicScalars...)
)

func structOf(members ...*cType) *cType {
	t := &cType{class: structure}
	for _, member := range members {
		t.fields = append(t.fields, field{cType: member})
	}
	return t
}

func arrayOf(element *cType, length int) *cType {
	return &cType{class: array, element: element, length: length}
}

func pick[T any](p *program, choices ...T) T { return choices[p.random.IntN(len(choices))] }

func (p *program) oneIn(n int) bool { return p.random.IntN(n) == 0 }

// aggregate makes a struct or union. Most are small, and many hold only floats, as ABIs treat those apart.
func (p *program) aggregate(leaves []*cType, depth int) *cType {
	t := &cType{class: pick(p, structure, structure, structure, structure, union)}
	hasBitFields := p.oneIn(5)
	hasModifiers := !hasBitFields && t.class == structure && p.oneIn(3)
	for range pick(p, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5) {
		f := field{cType: pick(p, leaves...)}
		switch {
		case hasBitFields && p.oneIn(2):
			f = field{cType: pick(p, integers...), isBitField: true, isUnnamed: len(t.fields) > 0 && t.class == structure && p.oneIn(3)}
			if f.width = 1 + p.random.IntN(f.bits); f.isUnnamed && p.oneIn(2) {
				f.width = 0
			}
		case depth > 0 && p.oneIn(5):
			f.cType = p.aggregate(leaves, depth-1)
		}
		if !f.isBitField && p.oneIn(6) {
			f.cType = arrayOf(f.cType, pick(p, 1, 2, 2, 3, 4))
		}
		if hasModifiers && p.oneIn(6) {
			f.alignment = pick(p, 2, 4, 8, 16)
		}
		t.fields = append(t.fields, f)
	}
	if hasModifiers {
		t.pack, t.minAlign = pick(p, 0, 0, 1, 1, 2, 4), pick(p, 0, 0, 0, 8, 16, 32)
	}
	return t
}

func (p *program) anyType() *cType {
	if p.oneIn(2) {
		return pick(p, scalars...)
	}
	return p.aggregate(pick(p, scalars, scalars, []*cType{cFloat}, []*cType{cDouble}, []*cType{cFloat, cDouble}, []*cType{cFloat, cDouble, cInt, cChar}), 2)
}

// declare names a type and its parts in both languages, and has their layouts compared.
func (p *program) declare(t *cType) {
	if t.class < array || t.isDeclared {
		return
	}
	t.isDeclared = true
	if t.class == array {
		p.declare(t.element)
		t.c, t.sec = p.name("A"), fmt.Sprintf("%s[%d]", t.element.sec, t.length)
		fmt.Fprintf(&p.c, "typedef %s %s[%d];\n", t.element.c, t.c, t.length)
		return
	}
	var c, sec strings.Builder
	for i, f := range t.fields {
		p.declare(f.cType)
		inC, inSec := f.spell(i, t.pack)
		c.WriteString(inC + "; ")
		sec.WriteString(inSec + ", ")
	}
	keyword, attribute, modifiers := "struct", "", ""
	if t.class == union {
		keyword = "union"
	}
	if t.pack > 0 {
		modifiers = fmt.Sprintf(" pack(%d)", t.pack)
	}
	if t.minAlign > 0 {
		attribute, modifiers = fmt.Sprintf(" __attribute__((aligned(%d)))", t.minAlign), fmt.Sprintf("%s minAlign(%d)", modifiers, t.minAlign)
	}
	t.sec = p.name("T")
	t.c = t.sec
	fmt.Fprintf(&p.c, "typedef %s%s { %s} %s;\n", keyword, attribute, &c, t.c)
	fmt.Fprintf(&p.sec, "extern \"C\" type %s %s%s { %s}\n", t.sec, keyword, modifiers, &sec)
	p.declarations[t.sec] = fmt.Sprintf("%s%s { %s}", keyword, modifiers, &sec)
	p.compareLayout(t)
}

func (f field) spell(index, pack int) (c, sec string) {
	c, sec = fmt.Sprintf("%s f%d", f.c, index), fmt.Sprintf("f%d: %s", index, f.sec)
	if f.isUnnamed {
		c, sec = f.c, "_: "+f.sec
	}
	if f.isBitField {
		return fmt.Sprintf("%s : %d", c, f.width), fmt.Sprintf("%s bit[%d]", sec, f.width)
	}
	if pack > 0 { // `#pragma pack` would also cap the alignment that a field asks for
		c += fmt.Sprintf(" __attribute__((packed, aligned(_Alignof(%s) < %d ? _Alignof(%[1]s) : %[2]d)))", f.c, pack)
	}
	if f.alignment > 0 {
		c, sec = fmt.Sprintf("%s __attribute__((aligned(%d)))", c, f.alignment), fmt.Sprintf("%s minAlign(%d)", sec, f.alignment)
	}
	return c, sec
}

// compareLayout has Sec check its sizes and offsets against a table that C works out.
func (p *program) compareLayout(t *cType) {
	fact := func(c, sec string) string {
		p.facts = append(p.facts, c)
		return fmt.Sprintf("expect(%d, c::bool(%s == fact(%d)))\n", p.check(t.sec, c), sec, len(p.facts)-1)
	}
	body := fact("sizeof("+t.c+")", "int("+t.sec+".SizeOf)") + fact("_Alignof("+t.c+")", fmt.Sprintf("int(After%s.SizeOf - %[1]s.SizeOf)", t.sec))
	for i, f := range t.fields {
		if t.class == structure && !f.isBitField && t.pack == 0 { // a misaligned field has no address
			body += fact(fmt.Sprintf("offsetof(%s, f%d)", t.c, i), fmt.Sprintf("RawPtr[byte](x.f%d.Ptr).Difference(RawPtr[byte](x.Ptr))", i))
		}
	}
	fmt.Fprintf(&p.sec, "extern \"C\" type After%s struct { first: byte, second: %[1]s }\n", t.sec)
	fmt.Fprintf(&p.sec, "@export fn layout_%s(x: ref %[1]s) void { unsafe {\n%s} }\n", t.sec, body)
	fmt.Fprintf(&p.run, "{ void layout_%s(%[1]s *); static %[1]s x; layout_%[1]s(&x); }\n", t.c)
}

// value is a constant as both languages write it, with the scalars inside it.
type value struct {
	c, sec string
	leaves []leaf
}

type leaf struct {
	*cType
	path   string
	c, sec string
}

func (p *program) value(t *cType, bits int) value {
	var c, sec string
	switch n := p.random.Uint64(); t.class {
	case signed:
		c, sec = fmt.Sprintf("%#xull", uint64(int64(n)>>(64-bits))), fmt.Sprint(int64(n)>>(64-bits))
	case unsigned:
		c, sec = fmt.Sprintf("%#xull", n>>(64-bits)), fmt.Sprint(n>>(64-bits))
	case boolean:
		c, sec = fmt.Sprint(n&1), fmt.Sprint(n&1 == 1)
	case floating:
		c = fmt.Sprintf("%d.25", int64(n)>>(80-bits)) // exact in either width
		sec = c
	case enumeration:
		c = pick(p, "Back", "Ahead")
		sec = "Mode." + c
	case pointer:
		c, sec = fmt.Sprintf("memory + %d", n&255), fmt.Sprintf("pointer_to(%d)", n&255)
	default:
		return p.composite(t)
	}
	return value{c, sec, []leaf{{t, "", c, sec}}}
}

func (p *program) composite(t *cType) (whole value) {
	var c, sec []string
	add := func(part value, path, cLabel, secLabel string) {
		c, sec = append(c, cLabel+part.c), append(sec, secLabel+part.sec)
		for _, l := range part.leaves {
			l.path = path + l.path
			whole.leaves = append(whole.leaves, l)
		}
	}
	for i := range t.length {
		add(p.value(t.element, t.element.bits), fmt.Sprintf("[%d]", i), "", "")
	}
	active := p.random.IntN(max(len(t.fields), 1))
	for i, f := range t.fields {
		if name := fmt.Sprint("f", i); !f.isUnnamed && (t.class == structure || i == active) {
			bits := f.bits
			if f.isBitField {
				bits = f.width
			}
			add(p.value(f.cType, bits), "."+name, "."+name+" = ", name+": ")
		}
	}
	whole.c, whole.sec = "{"+strings.Join(c, ", ")+"}", t.sec+" { "+strings.Join(sec, ", ")+" }"
	if t.class == array {
		whole.sec = "[" + strings.Join(sec, ", ") + "]"
	}
	return whole
}
