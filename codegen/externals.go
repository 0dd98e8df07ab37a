package codegen

import (
	"encoding/binary"
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/report"
	"github.com/secc-lang/secc/ssa"
)

// The symbols that compiled code asks for and the module lacks: helpers, panic thunks, file names and literals.

// external returns the symbol for an external, which it adds to the module the first time.
func (c *compilation) external(external mach.External) ssa.Symbol {
	if external.Kind == mach.ExternalThunk && c.plan.HasPanicCodes() {
		external = mach.External{Kind: mach.ExternalThunk}
	}
	if symbol, known := c.made[external]; known {
		return symbol
	}
	m := c.module
	definition := ssa.Definition{Name: external.SymbolName(), Kind: ssa.DataSymbol}
	switch external.Kind {
	case mach.ExternalHelper:
		definition.Kind, definition.Signature = ssa.FunctionSymbol, ssa.Helper(external.Name).Signature(m.Word())
	case mach.ExternalThunk:
		definition.Kind, definition.Signature = ssa.FunctionSymbol, ssa.Signature{Params: []ssa.Param{{Type: ssa.I32}}, NoReturn: true}
	case mach.ExternalFile:
		definition.Data = report.PanicFile(m, c.plan, external.File)
	case mach.ExternalLiteral:
		bytes := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, external.Bits[0]), external.Bits[1])
		definition.Data = &ssa.Data{Size: int64(external.Size), Alignment: int64(external.Size), Bytes: bytes[:external.Size]}
	}
	for external.Kind != mach.ExternalHelper && c.isTaken(definition.Name) {
		definition.Name = fmt.Sprintf("%s.%d", definition.Name, len(m.Symbols))
	}
	symbol := m.Declare(definition)
	c.made[external] = symbol
	if int(symbol) == len(c.units) {
		c.units = append(c.units, unit{thunk: external.Kind == mach.ExternalThunk})
	}
	switch {
	case external.Kind != mach.ExternalThunk:
	case c.plan.HasPanicCodes():
		c.buildCodeThunk(symbol)
	default:
		c.buildThunk(symbol, external)
	}
	return symbol
}

func (c *compilation) isTaken(name string) bool {
	_, taken := c.module.Lookup(name)
	return taken
}

// buildThunk writes the function that unpacks the argument of a panic stub.
func (c *compilation) buildThunk(symbol ssa.Symbol, thunk mach.External) {
	file := c.external(mach.External{Kind: mach.ExternalFile, File: thunk.File})
	helper := c.external(mach.External{Kind: mach.ExternalHelper, Name: string(ssa.HelperPanic)})
	b, columnBits := ssa.NewBuilder(c.module, symbol), isel.ColumnBits(&c.backend.Target)
	argument := b.Param(0)
	if shift := c.backend.Target.StubShift; shift > 0 {
		argument = b.Binary(ssa.OpShrU, argument, b.Int(ssa.I32, int64(shift)))
	}
	unpack := func(op ssa.Op, operand int64, high int32) ssa.Value {
		low := b.Binary(op, argument, b.Int(ssa.I32, operand))
		if high == 0 {
			return low
		}
		return b.Binary(ssa.OpAdd, low, b.Int(ssa.I32, int64(high)))
	}
	line, column := unpack(ssa.OpShrU, int64(columnBits), thunk.Line), unpack(ssa.OpAnd, 1<<columnBits-1, thunk.Column)
	b.Call(helper, b.Int(ssa.I32, int64(thunk.Reason)), b.SymbolAddress(file), line, column)
	if !b.Terminated() {
		b.Unreachable()
	}
	c.module.Symbols[symbol].Func = b.Finish()
}
