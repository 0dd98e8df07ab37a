package obj

import (
	"bytes"
	"encoding/binary"
)

// A cursor reads little-endian values. Past the end it yields zeros and notes that it is short.
type cursor struct {
	data         []byte
	addressBytes int
	short        bool
}

func (c *cursor) take(count uint64) []byte {
	if count > uint64(len(c.data)) {
		c.data, c.short = nil, true
		return nil
	}
	taken := c.data[:count:count]
	c.data = c.data[count:]
	return taken
}

func (c *cursor) number(size int) uint64 {
	var value [8]byte
	copy(value[:], c.take(uint64(size)))
	return binary.LittleEndian.Uint64(value[:])
}

func (c *cursor) uint8() uint8    { return uint8(c.number(1)) }
func (c *cursor) uint16() uint16  { return uint16(c.number(2)) }
func (c *cursor) uint32() uint32  { return uint32(c.number(4)) }
func (c *cursor) address() uint64 { return c.number(c.addressBytes) }

func (c *cursor) uleb() uint64 {
	value, size := binary.Uvarint(c.data)
	if size <= 0 {
		size = len(c.data) + 1
	}
	c.take(uint64(size))
	return value
}

// text reads a string that ends in a zero byte.
func (c *cursor) text() string {
	text, _, _ := bytes.Cut(c.data, []byte{0})
	c.take(uint64(len(text)) + 1)
	return string(text)
}
