package lower

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
	"github.com/secc-lang/secc/ssa"
	"github.com/secc-lang/secc/ssa/interp"
)

// capturer copies a value out of the interpreter. It follows the value's type, so padding and
// inactive payloads come out as zeros, whatever stale bytes or addresses they held.
type capturer struct {
	*unit
	machine  *interp.Machine
	root     interp.Value
	from, to []byte
	value    *staticValue
}

func (u *unit) capture(machine *interp.Machine, root interp.Value, t *types.Type, value *staticValue) error {
	from, err := machine.Read(root, t.Layout().Size)
	if err != nil {
		return err
	}
	c := &capturer{unit: u, machine: machine, root: root, from: from, to: make([]byte, len(from)), value: value}
	if err := c.walk(t, 0); err != nil {
		return err
	}
	slices.SortFunc(value.addresses, func(a, b entityAddress) int { return cmp.Compare(a.offset, b.offset) })
	value.constant = c.constant(t)
	value.bytes = bytes.Clone(bytes.TrimRight(c.to, "\x00"))
	return nil
}

func isNumber(t *types.Type) bool { return t.Stored() != nil || t.Is(types.Float) }

func (c *capturer) keep(offset, size int64) { copy(c.to[offset:offset+size], c.from[offset:]) }

func (c *capturer) number(offset, size int64) int64 {
	var word [8]byte
	copy(word[:], c.from[offset:offset+size])
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (c *capturer) walk(t *types.Type, offset int64) error {
	t = t.Carrier()
	layout := t.Layout()
	if layout.Size == 0 {
		return nil
	}
	if t.IsCollection() {
		return c.collection(t, offset)
	}
	switch t.Kind {
	case types.Array:
		return c.elements(t, offset)
	case types.Closure:
		return refuseCaptures()
	case types.Struct, types.Decimal:
		for i, field := range t.Fields() {
			if err := c.walk(field.Type, offset+layout.Offsets[i]); err != nil {
				return err
			}
		}
		return nil
	case types.Union:
		c.keep(offset, layout.TagBytes)
		if payload := t.Variants()[c.number(offset, layout.TagBytes)].Payload; payload != nil {
			return c.walk(payload, offset+layout.PayloadOffset)
		}
		return nil
	case types.String:
		return c.text(offset)
	case types.Reference, types.RawPointer, types.Slice, types.StringView, types.View, types.Function, types.Error:
		return c.indirect(t, offset)
	default:
		c.keep(offset, layout.Size)
		return nil
	}
}

// collection copies the elements of a bounded collection. An empty collection is all zeros.
func (c *capturer) collection(t *types.Type, offset int64) error {
	fields, offsets := t.Fields(), t.Layout().Offsets
	length := c.number(offset+offsets[types.LengthField], c.wordBytes)
	if length == 0 {
		return nil
	}
	if t.Bound() == 0 {
		return refuse("only an empty `%s` can be stored in a static, as its elements are on the heap", t)
	}
	c.keep(offset+offsets[types.LengthField], c.wordBytes)
	if len(fields) > types.SlotsField {
		c.keep(offset+offsets[types.SlotsField], fields[types.SlotsField].Type.Layout().Size)
	}
	for i := range length {
		if err := c.walk(t.Item(), offset+offsets[types.ItemsField]+i*t.Item().Layout().Size); err != nil {
			return err
		}
	}
	return nil
}

func (c *capturer) elements(array *types.Type, offset int64) error {
	if isNumber(array.Element) {
		c.keep(offset, array.Layout().Size)
		return nil
	}
	for i := range array.Length {
		if err := c.walk(array.Element, offset+i*array.Element.Layout().Size); err != nil {
			return err
		}
	}
	return nil
}

// text makes a string static, wherever its bytes were.
func (c *capturer) text(offset int64) error {
	data, err := c.machine.Load(ssa.Ptr, c.machine.Offset(c.root, offset))
	if err != nil {
		return err
	}
	text, err := c.machine.Read(data, c.number(offset+c.wordBytes, c.wordBytes))
	c.keep(offset+c.wordBytes, c.wordBytes)
	c.value.addresses = append(c.value.addresses, entityAddress{offset: offset, target: textEntity(string(text))})
	return err
}

// indirect copies a value that starts with an address.
func (c *capturer) indirect(t *types.Type, offset int64) error {
	target, err := c.pointer(offset)
	if err != nil {
		return err
	}
	switch t.Kind {
	case types.Slice, types.StringView:
		c.keep(offset+c.wordBytes, c.wordBytes) // the text of a view is static, so it needs no block
	case types.View:
		_, err = c.pointer(offset + c.wordBytes)
	case types.Error:
		err = c.walk(target.typ, offset+t.Layout().PayloadOffset)
	case types.Function:
		if closure := target.function.Closure(); closure != nil && len(closure.Fields()) > 0 {
			err = refuseCaptures()
		}
	default:
	}
	return err
}

func refuseCaptures() error { return refuse("a lambda with captures cannot be stored in a static") }

// pointer copies one address, and returns what it points into.
func (c *capturer) pointer(offset int64) (entity, error) {
	address, err := c.machine.Load(ssa.Ptr, c.machine.Offset(c.root, offset))
	if err != nil {
		return entity{}, err
	}
	switch pointer := c.machine.Resolve(address); pointer.Kind {
	case interp.NoObject:
		c.keep(offset, c.wordBytes)
		return entity{}, nil
	case interp.SymbolObject:
		target := c.entities[pointer.Symbol]
		c.value.addresses = append(c.value.addresses, entityAddress{offset: offset, addend: pointer.Offset, target: target})
		if target.static != nil {
			err = c.dependOn(target.static)
		}
		return target, err
	default:
		return entity{}, refuse("its result points into memory that exists only during the evaluation")
	}
}

// constant returns the captured value, if a typed.Value can hold it.
func (c *capturer) constant(t *types.Type) *typed.Value {
	switch carrier := t.Carrier(); {
	case carrier.Kind == types.String:
		return &typed.Value{Text: c.value.addresses[0].target.text}
	case carrier.Kind == types.Float && carrier.Bits == 32:
		return &typed.Value{Float: float64(math.Float32frombits(binary.LittleEndian.Uint32(c.to)))}
	case carrier.Kind == types.Float:
		return &typed.Value{Float: math.Float64frombits(binary.LittleEndian.Uint64(c.to))}
	case carrier.Kind == types.Decimal:
		scaleAt := carrier.Layout().Offsets[1]
		return &typed.Value{Decimal: &typed.Decimal{Coefficient: decodeInteger(c.to[:scaleAt], true), Scale: int32(c.number(scaleAt, 4))}}
	case t.Stored() == nil:
		return nil
	}
	return &typed.Value{Integer: decodeInteger(c.to, isSigned(t))}
}

func decodeInteger(stored []byte, signed bool) *big.Int {
	digits := slices.Clone(stored)
	slices.Reverse(digits)
	number := new(big.Int).SetBytes(digits)
	if signed && digits[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return number
}

func zeroConstant(t *types.Type) *typed.Value {
	switch {
	case t.Stored() != nil:
		return &typed.Value{Integer: new(big.Int)}
	case t.Is(types.Decimal):
		return &typed.Value{Decimal: &typed.Decimal{Coefficient: new(big.Int)}}
	case t.Is(types.Float) || t.Is(types.String):
		return &typed.Value{}
	default:
		return nil
	}
}
