package emit

import (
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/internal/asm"
)

// List adds a line to the listing.
func (e *Emitter) List(line string) {
	e.text = append(append(append(e.text, '\t'), line...), '\n')
}

// Listf is List with a format.
func (e *Emitter) Listf(format string, arguments ...any) { e.List(fmt.Sprintf(format, arguments...)) }

// LabelName returns what the listing calls a label.
func (e *Emitter) LabelName(label asm.Label) string { return string(e.Names.AppendLabel(nil, label)) }

// RefName returns what the listing calls a symbol.
func (e *Emitter) RefName(ref mach.Ref) string {
	switch ref.Kind() {
	case mach.RefSymbol:
		return e.module.Symbols[ref.Index()].Name
	case mach.RefExternal:
		return e.Func.Externals[ref.Index()].SymbolName()
	default:
		return fmt.Sprintf(".Ltable%d", ref.Index())
	}
}
