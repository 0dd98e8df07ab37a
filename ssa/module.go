// Package ssa is secc's intermediate representation: typed SSA in flat, index-linked tables.
// It knows nothing of Sec, so any front end can build it.
package ssa

import "strings"

// Symbol indexes Module.Symbols.
type Symbol int32

// SymbolKind tells functions from data.
type SymbolKind uint8

// The kinds of symbol.
const (
	FunctionSymbol SymbolKind = iota
	DataSymbol
)

// Definition describes a symbol. One with neither Func nor Data is defined elsewhere.
type Definition struct {
	Name       string
	SourceName string // of a function, for a debugger; empty if it is Name
	Kind       SymbolKind
	Exported   bool      // visible to other objects, and so a root that is never removed
	Signature  Signature // of a function
	Func       *Func
	Data       *Data
}

// Data is the initial content of a data symbol.
type Data struct {
	Size, Alignment int64
	Bytes           []byte // the first bytes; the rest, up to Size, are zero
	Writable        bool
	Addresses       []Address // sorted by Offset
}

// Address says that the word at Offset holds the address of Symbol plus Addend.
type Address struct {
	Offset int64
	Symbol Symbol
	Addend int64
}

// Module is a set of functions and data for little-endian machines of one word size.
// Its symbols are only ever appended, so handles stay valid; a removed one is left undefined.
type Module struct {
	WordBytes int
	Symbols   []Definition
	Files     []string // what panics report; an entry may come from FileAndFunction
	Types     []DebugType
	Globals   []DebugGlobal

	byName map[string]Symbol
}

// NewModule returns an empty module.
func NewModule(wordBytes int) *Module {
	return &Module{WordBytes: wordBytes, byName: map[string]Symbol{}}
}

// Word returns the integer type that is as wide as a pointer.
func (m *Module) Word() Type {
	if m.WordBytes == 8 {
		return I64
	}
	return I32
}

// Declare adds a symbol, or returns the one that already has its name.
func (m *Module) Declare(definition Definition) Symbol {
	symbol, known := m.byName[definition.Name]
	if !known {
		symbol = Symbol(len(m.Symbols))
		m.Symbols = append(m.Symbols, definition)
		m.byName[definition.Name] = symbol
	}
	return symbol
}

// Lookup finds a symbol by name.
func (m *Module) Lookup(name string) (Symbol, bool) {
	symbol, known := m.byName[name]
	return symbol, known
}

// FileAndFunction makes an entry of Module.Files for a program whose panics name their function as
// well as their file. The name thus follows a position through inlining, at no cost to other programs.
func FileAndFunction(file, function string) string { return file + "\x00" + function }

// FileName returns the name of the file that a Position's File stands for.
func (m *Module) FileName(index int32) string {
	name, _, _ := strings.Cut(m.Files[index], "\x00")
	return name
}
