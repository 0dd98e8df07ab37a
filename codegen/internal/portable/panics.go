package portable

import (
	"fmt"

	"github.com/secc-lang/secc/codegen/internal/report"
	"github.com/secc-lang/secc/ssa"
)

// Panic is the call that reports a failed check: Helper takes the other fields in their order, and
// then the arguments of an OpPanic.
type Panic struct {
	Helper       ssa.Symbol
	Reason       ssa.Reason
	File         ssa.Symbol
	Line, Column int32
}

// Panic returns what to call when e fails, whose operation HasReason.
func (p *Program) Panic(f *Function, e *Expression) Panic {
	position := f.Position(e)
	return Panic{p.Helper(panicHelper(e)), ssa.Reason(e.Aux), p.files[position.File], position.Line, position.Column}
}

// PanicCall is Panic as an expression.
func (p *Program) PanicCall(f *Function, e *Expression) *Expression {
	site := p.Panic(f, e)
	number := func(n int32) *Expression { return &Expression{Op: ssa.OpConst, Type: ssa.I32, Aux: int64(n)} }
	args := []*Expression{number(int32(site.Reason)), {Op: ssa.OpSymbolAddress, Type: ssa.Ptr, Aux: int64(site.File)}, number(site.Line), number(site.Column)}
	if e.Op == ssa.OpPanic {
		args = append(args, e.Args...)
	}
	return &Expression{Op: ssa.OpCall, Aux: int64(site.Helper), Pos: e.Pos, Args: args}
}

func panicHelper(e *Expression) ssa.Helper {
	if e.Op == ssa.OpPanic && len(e.Args) > 0 {
		return ssa.HelperPanicMessage
	}
	return ssa.HelperPanic
}

// fileName returns the symbol of the text that a panic reports as its file.
func (p *Program) fileName(file int32) ssa.Symbol {
	symbol, known := p.files[file]
	if known {
		return symbol
	}
	p.files[file] = p.Module.Declare(ssa.Definition{
		Name: fmt.Sprintf("secc.file.%d", len(p.files)), Kind: ssa.DataSymbol, Data: report.PanicFile(p.Module, p.Plan, file),
	})
	return p.files[file]
}
