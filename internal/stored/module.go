package stored

import (
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/ssa"
)

func numbered(c *memo.Coder) Names {
	return Names{Symbol: func(symbol *ssa.Symbol) { memo.Number(c, symbol) }, File: func(file *int32) { memo.Number(c, file) }}
}

// heading codes a definition without its code or data.
func heading(c *memo.Coder, definition *ssa.Definition) {
	bare := *definition
	bare.Func, bare.Data = nil, nil
	memo.Fields(c, &bare)
	if c.Reading() {
		*definition = bare
	}
}

func tables(c *memo.Coder, module *ssa.Module) {
	memo.Fields(c, &module.Files)
	memo.Fields(c, &module.Types)
	memo.Fields(c, &module.Globals)
}

// WriteModule writes the module, with references to its functions.
func (b *Bodies) WriteModule(c *memo.Coder) {
	memo.Number(c, &b.module.WordBytes)
	tables(c, b.module)
	c.Length(len(b.module.Symbols))
	for symbol := range ssa.Symbol(len(b.module.Symbols)) {
		definition := &b.module.Symbols[symbol]
		heading(c, definition)
		memo.Fields(c, &definition.Data)
		hasBody := definition.Func != nil
		c.Flag(&hasBody)
		if hasBody {
			b.Write(c, symbol, numbered(c))
		}
	}
}

// ReadModule returns what WriteModule has written, with outlines for functions; or nil if any of it is gone.
func ReadModule(c *memo.Coder, table *memo.Table) (*ssa.Module, *Bodies) {
	var wordBytes int
	memo.Number(c, &wordBytes)
	module := ssa.NewModule(wordBytes)
	b := New(table, module)
	tables(c, module)
	for range c.Length(0) {
		var definition ssa.Definition
		var hasBody bool
		heading(c, &definition)
		memo.Fields(c, &definition.Data)
		symbol := module.Declare(definition)
		b.Grow()
		c.Flag(&hasBody)
		if hasBody && !b.Adopt(c, symbol, numbered(c)) {
			return nil, nil
		}
	}
	if c.Failed() {
		return nil, nil
	}
	return module, b
}

// HashHeading adds to a key what code that mentions a symbol can know of it, short of its content.
func (b *Bodies) HashHeading(key *memo.Coder, symbol ssa.Symbol) {
	definition := &b.module.Symbols[symbol]
	heading(key, definition)
	var shape *ssa.Data
	if definition.Data != nil {
		bare := *definition.Data
		bare.Bytes, bare.Addresses, shape = nil, nil, &bare
	}
	memo.Fields(key, &shape)
}

// Hash adds all of a definition to a key, with other symbols by name.
func (b *Bodies) Hash(key *memo.Coder, symbol ssa.Symbol) {
	b.HashHeading(key, symbol)
	definition, names := &b.module.Symbols[symbol], b.Spelled(key)
	if data := definition.Data; data != nil {
		key.Bytes(&data.Bytes)
		memo.Each(key, &data.Addresses, func(address *ssa.Address) {
			memo.Number(key, &address.Offset)
			memo.Number(key, &address.Addend)
			names.Symbol(&address.Symbol)
		})
	}
	hasBody := definition.Func != nil
	key.Flag(&hasBody)
	if hasBody {
		b.Write(key, symbol, names)
	}
}
