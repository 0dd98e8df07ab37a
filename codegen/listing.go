package codegen

import (
	"fmt"
	"io"
	"slices"

	"github.com/secc-lang/secc/ssa"
)

// writeListing writes the functions, and then the data.
func (c *compilation) writeListing(to io.Writer) error {
	var text []byte
	for symbol := range c.units {
		if u, definition := &c.units[symbol], &c.module.Symbols[symbol]; u.reached && definition.Func != nil {
			text = fmt.Appendf(text, ".function %s\n.stack %d\n%s\n", definition.Name, u.code.Stack.Bytes, u.code.Listing)
		}
	}
	for symbol := range c.units {
		if definition := &c.module.Symbols[symbol]; c.units[symbol].reached && definition.Data != nil {
			text = c.appendData(text, definition)
		}
	}
	_, err := to.Write(text)
	return err
}

func (c *compilation) appendData(text []byte, definition *ssa.Definition) []byte {
	const bytesPerLine = 32
	data, kind := definition.Data, "constant"
	if data.Writable {
		kind = "variable"
	}
	text = fmt.Appendf(text, ".%s %s, %d bytes, aligned to %d\n", kind, definition.Name, data.Size, data.Alignment)
	if !allZero(data.Bytes) {
		for line := range slices.Chunk(data.Bytes, bytesPerLine) {
			text = fmt.Appendf(text, "\t.ascii %+q\n", line)
		}
	}
	for _, address := range data.Addresses {
		text = fmt.Appendf(text, "\t.address %s%+d, at %d\n", c.module.Symbols[address.Symbol].Name, address.Addend, address.Offset)
	}
	return text
}
