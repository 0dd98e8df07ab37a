// Package classfile writes Java class files, from instructions or from assembly text.
//
// They have version 49, the last whose verifier works out the types at each jump by itself. Every
// later Java loads and verifies it, so no stack maps are needed.
package classfile

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"unicode/utf16"
)

const (
	magic   = 0xCAFEBABE
	version = 49

	accessPublic = 0x01
	accessStatic = 0x08
	accessSuper  = 0x20
)

// The tags of the constant pool.
const (
	textTag = 1 + iota
	_
	intTag
	floatTag
	longTag
	doubleTag
	classTag
	stringTag
	fieldTag
	methodTag
	interfaceMethodTag
	nameAndTypeTag
)

// ErrTooLarge is the error for a method or a class beyond the format's limits.
var ErrTooLarge = errors.New("too large for a class file")

// Class is one under construction. All its members are public.
type Class struct {
	Name, SourceFile string
	Interfaces       []string

	pool                    []byte
	entries                 int
	indices                 map[string]uint16
	fields, methods         []byte
	fieldCount, methodCount int
}

// NewClass starts a class that extends Object. The parts of its name are joined by `/`.
func NewClass(name string) *Class {
	return &Class{Name: name, entries: 1, indices: map[string]uint16{}}
}

func shorts(bytes []byte, numbers ...uint16) []byte {
	for _, number := range numbers {
		bytes = binary.BigEndian.AppendUint16(bytes, number)
	}
	return bytes
}

func (c *Class) constant(entry []byte) uint16 {
	index, known := c.indices[string(entry)]
	if !known {
		index, c.pool = uint16(c.entries), append(c.pool, entry...)
		c.indices[string(entry)] = index
		c.entries++
		if entry[0] == longTag || entry[0] == doubleTag {
			c.entries++
		}
	}
	return index
}

// text is in Java's own UTF-8, which encodes each half of a surrogate pair, and has no zero byte.
func (c *Class) text(text string) uint16 {
	var bytes []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		switch {
		case unit != 0 && unit < 0x80:
			bytes = append(bytes, byte(unit))
		case unit < 0x800:
			bytes = append(bytes, 0xC0|byte(unit>>6), 0x80|byte(unit&63))
		default:
			bytes = append(bytes, 0xE0|byte(unit>>12), 0x80|byte(unit>>6&63), 0x80|byte(unit&63))
		}
	}
	return c.constant(append(shorts([]byte{textTag}, uint16(len(bytes))), bytes...))
}

func (c *Class) class(name string) uint16 { return c.constant(shorts([]byte{classTag}, c.text(name))) }

// Member names a field or a method.
type Member struct{ Class, Name, Descriptor string }

func (c *Class) member(tag byte, m Member) uint16 {
	return c.constant(shorts([]byte{tag}, c.class(m.Class), c.constant(shorts([]byte{nameAndTypeTag}, c.text(m.Name), c.text(m.Descriptor)))))
}

func (c *Class) attribute(name string, content []byte) []byte {
	return append(binary.BigEndian.AppendUint32(shorts(nil, c.text(name)), uint32(len(content))), content...)
}

// AddField adds a static one.
func (c *Class) AddField(name, descriptor string) {
	c.fields = shorts(c.fields, accessPublic|accessStatic, c.text(name), c.text(descriptor), 0)
	c.fieldCount++
}

// Bytes returns the file.
func (c *Class) Bytes() ([]byte, error) {
	heading := shorts(nil, accessPublic|accessSuper, c.class(c.Name), c.class("java/lang/Object"), uint16(len(c.Interfaces)))
	for _, name := range c.Interfaces {
		heading = shorts(heading, c.class(name))
	}
	attributes := shorts(nil, 0)
	if c.SourceFile != "" {
		attributes = append(shorts(nil, 1), c.attribute("SourceFile", shorts(nil, c.text(c.SourceFile)))...)
	}
	if max(c.entries, c.fieldCount, c.methodCount) > math.MaxUint16 {
		return nil, ErrTooLarge
	}
	return slices.Concat(shorts(binary.BigEndian.AppendUint32(nil, magic), 0, version, uint16(c.entries)), c.pool, heading,
		shorts(nil, uint16(c.fieldCount)), c.fields, shorts(nil, uint16(c.methodCount)), c.methods, attributes), nil
}
