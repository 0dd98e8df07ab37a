// Package memo lets a stage of the compiler keep results for later builds: it has the keys that
// name them, the table that holds them and the form in which they are written.
//
// That form belongs to one build of secc, whose identity is part of every key on disk, so it needs no version.
package memo

import (
	"crypto/sha256"
	"encoding/binary"
	"reflect"
	"slices"
)

// Key names a result by all that it depends on.
type Key [sha256.Size]byte

// Coder writes values or reads them back, so that one function describes both directions.
// Reading past the end gives zeros, and makes it fail.
type Coder struct {
	data    []byte
	reading bool
	failed  bool
}

// NewWriter returns a Coder that writes.
func NewWriter() *Coder { return &Coder{} }

// NewReader returns a Coder that reads what another has written. It has failed already if data is nil.
func NewReader(data []byte) *Coder { return &Coder{data: data, reading: true, failed: data == nil} }

// NewKey returns a writer for the ingredients of a key of some kind.
func NewKey(kind string, ingredients ...Key) *Coder {
	c := &Coder{data: make([]byte, 0, 256)}
	c.Text(&kind)
	for i := range ingredients {
		c.Key(&ingredients[i])
	}
	return c
}

// Reading reports the direction.
func (c *Coder) Reading() bool { return c.reading }

// Fail marks the result as unusable.
func (c *Coder) Fail() { c.failed = true }

// Failed reports whether something could not be written or read.
func (c *Coder) Failed() bool { return c.failed }

// Written returns all that has been written, which is never nil.
func (c *Coder) Written() []byte {
	if c.data == nil {
		return []byte{}
	}
	return c.data
}

// Sum returns the key made of all that has been written.
func (c *Coder) Sum() Key { return sha256.Sum256(c.data) }

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Number codes an integer.
func Number[T Integer](c *Coder, value *T) {
	if !c.reading {
		c.data = binary.AppendVarint(c.data, int64(*value))
		return
	}
	number, size := binary.Varint(c.data)
	if size <= 0 {
		number, size, c.failed = 0, 0, true
	}
	*value, c.data = T(number), c.data[size:]
}

// Near codes an integer that is probably close to another.
func Near[T Integer](c *Coder, value *T, other T) {
	distance := int64(*value) - int64(other)
	Number(c, &distance)
	if c.reading {
		*value = T(int64(other) + distance)
	}
}

// Length codes the length of a list whose elements take at least a byte each, and returns it.
func (c *Coder) Length(length int) int {
	Number(c, &length)
	if c.reading && (length < 0 || length > len(c.data)) {
		length, c.failed = 0, true
	}
	return length
}

// Each codes a list, with a function that codes one element.
func Each[T any](c *Coder, list *[]T, code func(*T)) {
	if length := c.Length(len(*list)); c.reading {
		*list = nil
		if length > 0 {
			*list = make([]T, length)
		}
	}
	for i := range *list {
		code(&(*list)[i])
	}
}

// Numbers codes a list of integers.
func Numbers[T Integer](c *Coder, list *[]T) {
	var previous T
	Each(c, list, func(value *T) {
		Near(c, value, previous)
		previous = *value
	})
}

// Flag codes a bool.
func (c *Coder) Flag(flag *bool) {
	var number uint8
	if *flag {
		number = 1
	}
	Number(c, &number)
	if c.reading {
		*flag = number != 0
	}
}

// Bytes codes some bytes. Those that it reads are part of its input, so they must not be changed.
func (c *Coder) Bytes(bytes *[]byte) {
	switch length := c.Length(len(*bytes)); {
	case !c.reading:
		c.data = append(c.data, *bytes...)
	case length == 0:
		*bytes = nil
	default:
		*bytes, c.data = c.data[:length:length], c.data[length:]
	}
}

// Text codes a string.
func (c *Coder) Text(text *string) {
	if length := c.Length(len(*text)); c.reading {
		*text, c.data = string(c.data[:length]), c.data[length:]
	} else {
		c.data = append(c.data, *text...)
	}
}

// Key codes a key.
func (c *Coder) Key(key *Key) {
	if !c.reading {
		c.data = append(c.data, key[:]...)
		return
	}
	size := copy(key[:], c.data)
	c.data, c.failed = c.data[size:], c.failed || size < len(key)
}

// Fields codes every exported part of a value, so it keeps up when a type gains fields. It is too slow for long lists.
func Fields[T any](c *Coder, value *T) { c.reflected(reflect.ValueOf(value).Elem()) }

func (c *Coder) reflected(value reflect.Value) {
	switch kind := value.Kind(); {
	case value.CanInt():
		number := value.Int()
		Number(c, &number)
		if c.reading {
			value.SetInt(number)
		}
	case value.CanUint():
		number := value.Uint()
		Number(c, &number)
		if c.reading {
			value.SetUint(number)
		}
	case kind == reflect.Bool:
		flag := value.Bool()
		c.Flag(&flag)
		if c.reading {
			value.SetBool(flag)
		}
	case kind == reflect.String:
		text := value.String()
		c.Text(&text)
		if c.reading {
			value.SetString(text)
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			c.reflected(value.Field(i))
		}
	case kind == reflect.Pointer:
		present := !value.IsNil()
		c.Flag(&present)
		if present && c.reading {
			value.Set(reflect.New(value.Type().Elem()))
		}
		if present {
			c.reflected(value.Elem())
		}
	case kind == reflect.Slice || kind == reflect.Array:
		c.reflectedList(value)
	case kind == reflect.Map:
		c.reflectedMap(value)
	default:
		panic("memo cannot code a " + value.Type().String())
	}
}

// reflectedMap codes a map whose keys are strings.
func (c *Coder) reflectedMap(table reflect.Value) {
	var names []string
	for _, key := range table.MapKeys() {
		names = append(names, key.String())
	}
	slices.Sort(names)
	Each(c, &names, c.Text)
	if c.reading && len(names) > 0 {
		table.Set(reflect.MakeMap(table.Type()))
	}
	for _, name := range names {
		key, element := reflect.ValueOf(name).Convert(table.Type().Key()), reflect.New(table.Type().Elem()).Elem()
		if !c.reading {
			element.Set(table.MapIndex(key))
		}
		c.reflected(element)
		if c.reading {
			table.SetMapIndex(key, element)
		}
	}
}

func (c *Coder) reflectedList(list reflect.Value) {
	if list.Kind() == reflect.Slice {
		if bytes, isBytes := reflect.TypeAssert[*[]byte](list.Addr()); isBytes {
			c.Bytes(bytes)
			return
		}
		if length := c.Length(list.Len()); c.reading && length > 0 {
			list.Set(reflect.MakeSlice(list.Type(), length, length))
		}
	}
	for i := range list.Len() {
		c.reflected(list.Index(i))
	}
}
