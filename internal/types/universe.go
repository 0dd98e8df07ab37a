package types

import (
	"encoding/binary"
	"math/big"
	"strconv"
)

// Universe interns the types of one build.
type Universe struct {
	WordBytes int

	Invalid, Void, Never, Bool, Char, Rune, Error *Type
	String, StringView, Decimal, Decimal128       *Type
	Int, Int32, Int64                             *Type
	Uint, Uint8, Uint16, Uint32, Uint64, Byte     *Type
	Float, Float32, Float64                       *Type

	all       []*Type
	builtins  map[string]*Type
	composite map[compositeKey]*Type
	limits    map[limitKey][2]*big.Int
	origins   int
	code      [2]*Origin // what a `c::fn` points at: plain, then variadic
}

type compositeKey struct {
	kind    Kind
	mutable bool
	element *Type
	origin  *Origin
	length  int64
	parts   string
}

type limitKey struct {
	bits   int
	signed bool
}

// NewUniverse returns the built-in types of a target with the given pointer size.
func NewUniverse(wordBytes int) *Universe {
	u := &Universe{
		WordBytes: wordBytes,
		builtins:  map[string]*Type{},
		composite: map[compositeKey]*Type{},
		limits:    map[limitKey][2]*big.Int{},
	}
	u.Invalid = u.add(Type{Kind: Invalid, name: "<invalid>"})
	u.Void, u.Never = u.builtin("void", Void, 0), u.builtin("never", Never, 0)
	u.Bool, u.Char, u.Rune = u.builtin("bool", Bool, 0), u.builtin("char", Char, 0), u.builtin("rune", Rune, 0)
	u.Error = u.builtin("error", Error, 0)
	for bits := 8; bits <= 256; bits *= 2 {
		u.integers(strconv.Itoa(bits), bits)
	}
	u.integers("", 8*wordBytes)
	u.Byte = u.builtin("byte", Integer, 8)
	u.Int, u.Int32, u.Int64 = u.builtins["int"], u.builtins["int32"], u.builtins["int64"]
	u.Uint, u.Uint8, u.Uint16 = u.builtins["uint"], u.builtins["uint8"], u.builtins["uint16"]
	u.Uint32, u.Uint64 = u.builtins["uint32"], u.builtins["uint64"]
	u.Float = u.builtin("float", Float, 8*wordBytes)
	u.Float32, u.Float64 = u.builtin("float32", Float, 32), u.builtin("float64", Float, 64)
	u.String, u.StringView = u.text("string", String), u.text("StringView", StringView)
	u.Decimal, u.Decimal128 = u.decimal("decimal", u.Int64), u.decimal("decimal128", u.builtins["int128"])
	return u
}

func (u *Universe) add(t Type) *Type {
	t.universe, t.ID = u, len(u.all)
	t.generic, t.terms = t.Kind == Parameter, 1
	inherit := func(part *Type, extra int) {
		t.generic = t.generic || part.generic
		t.depth = max(t.depth, part.depth+extra)
		t.terms = min(t.terms+part.terms, 1_000_000)
	}
	for _, argument := range t.Arguments {
		inherit(argument, 1)
	}
	if t.Element != nil {
		inherit(t.Element, 0)
	}
	if t.Signature != nil {
		inherit(t.Signature.Result, 0)
		for _, param := range t.Signature.Parameters {
			inherit(param.Type, 0)
		}
	}
	u.all = append(u.all, &t)
	return &t
}

func (u *Universe) builtin(name string, kind Kind, bits int) *Type {
	u.builtins[name] = u.add(Type{Kind: kind, Bits: bits, name: name})
	return u.builtins[name]
}

func (u *Universe) integers(suffix string, bits int) {
	u.builtin("int"+suffix, Integer, bits).Signed = true
	u.builtin("uint"+suffix, Integer, bits)
	one := big.NewInt(1)
	half := new(big.Int).Lsh(one, uint(bits-1))
	whole := new(big.Int).Lsh(one, uint(bits))
	u.limits[limitKey{bits, true}] = [2]*big.Int{new(big.Int).Neg(half), new(big.Int).Sub(half, one)}
	u.limits[limitKey{bits, false}] = [2]*big.Int{new(big.Int), whole.Sub(whole, one)}
}

func (u *Universe) text(name string, kind Kind) *Type {
	t := u.builtin(name, kind, 0)
	bytes := u.RawPointer(u.Byte)
	t.shape = &Shape{Fields: []Field{{Name: "_data", Type: bytes}, {Name: "_size", Type: u.Uint}, {Name: "_block", Type: bytes}}}
	return t
}

func (u *Universe) decimal(name string, coefficient *Type) *Type {
	t := u.builtin(name, Decimal, coefficient.Bits)
	t.shape = &Shape{Fields: []Field{{Name: "_coefficient", Type: coefficient}, {Name: "_scale", Type: u.Int32}}}
	return t
}

// Builtin returns the type with a built-in spelling, or nil.
func (u *Universe) Builtin(name string) *Type { return u.builtins[name] }

// All returns every type made so far, by ID.
func (u *Universe) All() []*Type { return u.all }

// Integer returns the narrowest sized integer type with at least that many bits, up to 256.
func (u *Universe) Integer(bits int, signed bool) *Type {
	width := 8
	for width < bits {
		width *= 2
	}
	if signed {
		return u.builtins["int"+strconv.Itoa(width)]
	}
	return u.builtins["uint"+strconv.Itoa(width)]
}

func (u *Universe) intern(key compositeKey, t Type) *Type {
	if t.Element == u.Invalid {
		return u.Invalid
	}
	known, ok := u.composite[key]
	if !ok {
		known = u.add(t)
		u.composite[key] = known
	}
	return known
}

func (u *Universe) around(kind Kind, element *Type, mutable bool, length int64) *Type {
	return u.intern(compositeKey{kind: kind, element: element, mutable: mutable, length: length},
		Type{Kind: kind, Element: element, Mutable: mutable, Length: length})
}

// Array returns element[length].
func (u *Universe) Array(element *Type, length int64) *Type {
	return u.around(Array, element, false, length)
}

// Slice returns `ref element[]` or `ref mut element[]`.
func (u *Universe) Slice(element *Type, mutable bool) *Type {
	return u.around(Slice, element, mutable, 0)
}

// Reference returns `ref element` or `ref mut element`, which for an interface is a View.
func (u *Universe) Reference(element *Type, mutable bool) *Type {
	if element.Kind == Interface {
		return u.around(View, element, mutable, 0)
	}
	return u.around(Reference, element, mutable, 0)
}

// RawPointer returns RawPtr[element].
func (u *Universe) RawPointer(element *Type) *Type { return u.around(RawPointer, element, false, 0) }

// Function returns the written callable type with that signature.
func (u *Universe) Function(signature Signature) *Type {
	parts := []byte{byte(signature.Capability)}
	for _, param := range signature.Parameters {
		if param.Type == u.Invalid {
			return u.Invalid
		}
		parts = binary.AppendUvarint(parts, uint64(param.Type.ID))
		parts = strconv.AppendBool(strconv.AppendBool(parts, param.Consuming), param.Variadic)
	}
	if signature.Result == u.Invalid {
		return u.Invalid
	}
	return u.intern(compositeKey{kind: Function, element: signature.Result, parts: string(parts)},
		Type{Kind: Function, Signature: &signature})
}

// Key returns a string that identifies a list of types, for use in maps.
func Key(list []*Type) string {
	var parts []byte
	for _, t := range list {
		parts = binary.AppendUvarint(parts, uint64(t.ID))
	}
	return string(parts)
}

// NewOrigin registers a declaration.
func (u *Universe) NewOrigin(origin Origin) *Origin {
	u.origins++
	origin.Serial = u.origins
	return &origin
}

// Origins returns the Serial of the latest origin.
func (u *Universe) Origins() int { return u.origins }

// Instance returns the type that origin declares for those type arguments.
func (u *Universe) Instance(kind Kind, origin *Origin, arguments []*Type) *Type {
	return u.intern(compositeKey{kind: kind, origin: origin, parts: Key(arguments)},
		Type{Kind: kind, Origin: origin, Arguments: arguments})
}

// Synthetic returns a new struct, union or closure type that no source declares.
func (u *Universe) Synthetic(kind Kind, name string, shape Shape) *Type {
	t := u.Instance(kind, u.NewOrigin(Origin{Name: name}), nil)
	t.shape = &shape
	return t
}
