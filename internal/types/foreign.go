package types

import (
	"cmp"
	"slices"
)

// CScalar returns the C type of that name, such as "c::int". It is distinct from every other type.
func (u *Universe) CScalar(name string, kind Kind, bits int, signed bool) *Type {
	if known := u.builtins[name]; known != nil {
		return known
	}
	t := u.builtin(name, kind, bits)
	t.Signed, t.Foreign = signed, true
	switch kind {
	case Named:
		t.Bits, t.shape = 0, &Shape{Base: u.Bool}
	case Struct: // has a size and no operations
		bytes := int64(bits / 8)
		t.Bits, t.shape = 0, &Shape{Fields: []Field{{Type: u.Array(u.Byte, bytes)}}, MinAlign: bytes, Overlaid: true}
	default:
	}
	return t
}

// CFunction returns a `c::fn`: a raw pointer to code of the given Function type.
func (u *Universe) CFunction(function *Type, variadic bool) *Type {
	if function == u.Invalid {
		return function
	}
	if u.code[0] == nil {
		u.code = [2]*Origin{u.NewOrigin(Origin{Name: "c::fn", Incomplete: true}), u.NewOrigin(Origin{Name: "c::fn...", Incomplete: true})}
	}
	origin := u.code[0]
	if variadic {
		origin = u.code[1]
	}
	return u.RawPointer(u.Instance(Struct, origin, []*Type{function}))
}

// CSignature returns what a `c::fn` points at; it is nil for any other type.
func (t *Type) CSignature() (signature *Signature, variadic bool) {
	t = t.Carrier()
	if t.Kind != RawPointer || t.Element.Origin == nil {
		return nil, false
	}
	code := t.universe.code
	if origin := t.Element.Origin; origin != code[0] && origin != code[1] {
		return nil, false
	}
	return t.Element.Arguments[0].Signature, t.Element.Origin == code[1]
}

// IsIncomplete reports whether the type can stand only behind a pointer or a reference.
func (t *Type) IsIncomplete() bool { return t.Origin != nil && t.Origin.Incomplete }

// IsExtern reports whether the type is an `extern "C"` struct, union or enum.
func (t *Type) IsExtern() bool { return t.Origin != nil && t.Origin.Extern }

// Gap is a run of bytes in a struct.
type Gap struct{ Offset, Size int64 }

// Gaps returns the bytes that `byteOffset` leaves between the fields of a struct, where alignment
// alone would not. C has to declare them as an array of bytes, which calling conventions then see.
func (t *Type) Gaps() (gaps []Gap) {
	shape, end := t.Shape(), int64(0)
	if shape.Overlaid {
		return nil
	}
	for _, i := range t.FieldsByOffset() {
		offset := t.Layout().Offsets[i]
		if offset > alignUp(end, shape.FieldAlignment(shape.Fields[i])) {
			gaps = append(gaps, Gap{end, offset - end})
		}
		end = max(end, offset+shape.Fields[i].Type.Layout().Size)
	}
	return gaps
}

// FieldsByOffset returns the indexes of a struct's fields in the order in which C declares them.
func (t *Type) FieldsByOffset() []int {
	order, offsets := make([]int, len(t.Fields())), t.Layout().Offsets
	for i := range order {
		order[i] = i
	}
	if !t.Shape().Overlaid {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(offsets[a], offsets[b]) })
	}
	return order
}
