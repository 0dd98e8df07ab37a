package codegen

import (
	"debug/elf"

	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/paniccode"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

func (c *compilation) startPanicCodes() {
	if target := &c.backend.Target; c.plan.HasPanicCodes() {
		c.codes = &paniccode.Table{PositionBits: target.StubBits, ColumnBits: isel.ColumnBits(target), Vectors: c.plan.Vectors()}
	}
}

// buildCodeThunk is buildThunk for a program with panic codes. It reports false if there is no code to give.
func (c *compilation) buildCodeThunk(symbol ssa.Symbol, thunk mach.External) bool {
	if c.codes == nil {
		return false
	}
	group := paniccode.Group{Reason: uint8(thunk.Reason), Line: thunk.Line, Column: thunk.Column}
	if int(thunk.File) < len(c.module.Files) {
		group.File = c.module.Files[thunk.File]
	}
	first, ok := c.codes.Add(group)
	if !ok {
		return false
	}
	helper := c.external(mach.External{Kind: mach.ExternalHelper, Name: string(ssa.HelperPanicCode)})
	b := ssa.NewBuilder(c.module, symbol)
	b.Call(helper, b.Binary(ssa.OpOr, c.stubArgument(b), b.Int(ssa.I32, int64(int32(first)))))
	if !b.Terminated() {
		b.Unreachable()
	}
	c.module.Symbols[symbol].Func = b.Finish()
	return true
}

func (w *objectWriter) addPanicCodes() error {
	if w.codes == nil {
		return nil
	}
	table, err := w.codes.Bytes()
	w.file.Sections = append(w.file.Sections, obj.Section{Name: paniccode.Section, Type: elf.SHT_PROGBITS, Alignment: 1, Data: table})
	return err
}
