package codegen

import (
	"debug/elf"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/paniccode"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/ssa"
)

// buildCodeThunk writes the one function that all stubs call in a program with panic codes.
func (c *compilation) buildCodeThunk(symbol ssa.Symbol) {
	helper := c.external(mach.External{Kind: mach.ExternalHelper, Name: string(ssa.HelperPanicCode)})
	b := ssa.NewBuilder(c.module, symbol)
	caller := b.Asm(ssa.Assembly{Outputs: []ssa.AsmOperand{{Register: c.backend.Target.LinkRegister, Type: ssa.I32}}})
	b.Call(helper, b.Binary(ssa.OpAdd, caller[0], b.Int(ssa.I32, paniccode.FirstCheck)))
	if !b.Terminated() {
		b.Unreachable()
	}
	b.Finish()
}

// codedCheck is the call that a stub makes.
type codedCheck struct {
	paniccode.Check
	function ssa.Symbol
	offset   uint64
}

func (w *objectWriter) noteCheck(function ssa.Symbol, offset uint64, callee mach.External) {
	if callee.Kind != mach.ExternalThunk || !w.plan.HasPanicCodes() {
		return
	}
	check := paniccode.Check{Reason: uint8(callee.Reason), Line: callee.Line, Column: callee.Column}
	if int(callee.File) < len(w.module.Files) {
		check.File = w.module.Files[callee.File]
	}
	w.checks = append(w.checks, codedCheck{check, function, offset})
}

func (w *objectWriter) addPanicCodes() (err error) {
	if !w.plan.HasPanicCodes() {
		return nil
	}
	table := paniccode.Table{Vectors: w.plan.Vectors()}
	for _, check := range w.checks {
		table.Checks = append(table.Checks, check.Check)
	}
	section := obj.Section{Name: paniccode.Section, Type: elf.SHT_PROGBITS, Alignment: 1}
	section.Data, err = table.Bytes()
	for _, check := range w.checks {
		section.Relocations = append(section.Relocations, w.addressAt(int64(len(section.Data)), check.function, int64(check.offset)))
		section.Data = append(section.Data, make([]byte, paniccode.AddressBytes)...)
	}
	w.file.Sections = append(w.file.Sections, section)
	return err
}
