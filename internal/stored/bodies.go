// Package stored lets the functions of a module lie in a memo table, so that a build unpacks only those it works on.
//
// A stored body names symbols and files by its own small numbers, so its sum is the same in any
// module. Until someone needs the whole, the module holds an outline of it: the instructions that
// mention symbols, which are all that the steps over a whole program read.
package stored

import (
	"sync"
	"sync/atomic"

	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/ssa"
)

// Bodies is the stored form of a module's functions. Different functions may be worked on at once.
// A nil one stores nothing.
type Bodies struct {
	Table *memo.Table
	// How many functions each stage has reused.
	Optimised, Compiled memo.Tally

	module *ssa.Module
	bodies []*body // by symbol; nil for one that has changed since it was stored
	files  map[string]int32
}

type body struct {
	sum     memo.Key
	symbols []ssa.Symbol
	files   []int32
	whole   func() *ssa.Func // set while the module has the outline
}

// New returns the stored form of a module, none of which is stored yet.
func New(table *memo.Table, module *ssa.Module) *Bodies {
	return &Bodies{Table: table, module: module, files: map[string]int32{}}
}

// Grow takes note of new symbols and files. Nothing else may run meanwhile.
func (b *Bodies) Grow() {
	b.bodies = append(b.bodies, make([]*body, len(b.module.Symbols)-len(b.bodies))...)
	for index := len(b.files); index < len(b.module.Files); index++ {
		b.files[b.module.Files[index]] = int32(index)
	}
}

// StoreAll stores the functions that are not stored yet.
func (b *Bodies) StoreAll(workers int) {
	b.Grow()
	var next atomic.Int32
	var group sync.WaitGroup
	for range max(workers, 1) {
		group.Go(func() {
			for symbol := ssa.Symbol(next.Add(1) - 1); int(symbol) < len(b.bodies); symbol = ssa.Symbol(next.Add(1) - 1) {
				if b.module.Symbols[symbol].Func != nil {
					b.stored(symbol)
				}
			}
		})
	}
	group.Wait()
}

func (b *Bodies) stored(symbol ssa.Symbol) *body {
	if b.bodies[symbol] == nil {
		encoding := &encoding{Coder: memo.NewWriter(), body: &body{}}
		encoding.function(b.module.Symbols[symbol].Func)
		encoding.body.sum = encoding.Sum()
		b.Table.Put(encoding.body.sum, encoding.Coder)
		b.bodies[symbol] = encoding.body
	}
	return b.bodies[symbol]
}

// Whole returns a function for reading: itself, or if it is an outline, what that stands for.
func (b *Bodies) Whole(f *ssa.Func) *ssa.Func {
	if b == nil || int(f.Symbol) >= len(b.bodies) || b.bodies[f.Symbol] == nil || b.bodies[f.Symbol].whole == nil {
		return f
	}
	return b.bodies[f.Symbol].whole()
}

// Open puts the whole of a function in the module, to be changed, and returns it.
func (b *Bodies) Open(f *ssa.Func) *ssa.Func {
	if b == nil || int(f.Symbol) >= len(b.bodies) {
		return f
	}
	f = b.Whole(f)
	b.module.Symbols[f.Symbol].Func, b.bodies[f.Symbol] = f, nil
	return f
}

// OpenAll leaves no outline in the module.
func (b *Bodies) OpenAll() {
	if b == nil {
		return
	}
	for symbol, stored := range b.bodies {
		if definition := &b.module.Symbols[symbol]; definition.Func != nil && stored != nil && stored.whole != nil {
			definition.Func, stored.whole = stored.whole(), nil
		}
	}
}

// Mentions returns the symbols that occur in a function.
func (b *Bodies) Mentions(symbol ssa.Symbol) []ssa.Symbol { return b.stored(symbol).symbols }

// Names says how symbols and files are written in a record.
type Names struct {
	Symbol func(*ssa.Symbol)
	File   func(*int32)
}

// Spelled codes symbols and files by their names, each of which is written once. Reading fails if the module lacks one.
func (b *Bodies) Spelled(c *memo.Coder) Names {
	return Names{
		Symbol: spelling(c, func(symbol ssa.Symbol) string { return b.module.Symbols[symbol].Name }, b.module.Lookup),
		File: spelling(c, b.FileName, func(name string) (int32, bool) {
			index, known := b.files[name]
			return index, known || name == ""
		}),
	}
}

// FileName returns the name of a file, or "" in a module that has none.
func (b *Bodies) FileName(index int32) string {
	if int(index) >= len(b.module.Files) {
		return ""
	}
	return b.module.Files[index]
}

func spelling[T ~int32](c *memo.Coder, spell func(T) string, find func(string) (T, bool)) func(*T) {
	var seen numbering[T]
	return func(handle *T) {
		if !c.Reading() {
			count := len(seen.handles)
			number := seen.number(*handle)
			memo.Number(c, &number)
			if number == count {
				name := spell(*handle)
				c.Text(&name)
			}
			return
		}
		var number int
		memo.Number(c, &number)
		if number == len(seen.handles) {
			var name string
			c.Text(&name)
			found, exists := find(name)
			seen.handles = append(seen.handles, found)
			if !exists {
				c.Fail()
			}
		}
		*handle = seen.handles[number]
	}
}

// Write writes a reference to a function as it is now, which it stores if need be.
func (b *Bodies) Write(c *memo.Coder, symbol ssa.Symbol, names Names) {
	b.stored(symbol).code(c, names)
}

func (s *body) code(c *memo.Coder, names Names) {
	c.Key(&s.sum)
	memo.Each(c, &s.symbols, names.Symbol)
	memo.Each(c, &s.files, names.File)
}

// Has reports whether the function that a reader is about to refer to is in the table.
func (b *Bodies) Has(c memo.Coder) bool {
	var sum memo.Key
	c.Key(&sum)
	return b.Table.Get(sum) != nil
}

// Adopt reads a reference, and makes an outline of that function the body of a symbol.
// It changes nothing if the reader has failed or the function is gone.
func (b *Bodies) Adopt(c *memo.Coder, symbol ssa.Symbol, names Names) bool {
	stored := &body{}
	stored.code(c, names)
	bytes := b.Table.Get(stored.sum)
	if c.Failed() || bytes == nil {
		return false
	}
	reader := &encoding{Coder: memo.NewReader(bytes), body: stored}
	b.module.Symbols[symbol].Func, b.bodies[symbol] = reader.readOutline(symbol), stored
	stored.whole = sync.OnceValue(func() *ssa.Func {
		f := &ssa.Func{Symbol: symbol}
		reader.content(f)
		return f
	})
	return true
}
