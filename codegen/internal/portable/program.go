package portable

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Backend is a portable back end, as one plan configures it.
type Backend struct {
	Legal legalize.Rules
	// EvaluatesInOrder says that the target evaluates all arguments of an expression once, from left
	// to right, as a stack machine does. Calls and checked arithmetic may then stand inside trees.
	EvaluatesInOrder bool
	// CallsC says that a linker finds the symbols that the module leaves undefined. Otherwise the target Supplies some.
	CallsC   bool
	Supplies func(symbol string) bool
	// Helpers are those that the output may call besides the legaliser's and the two that panic.
	Helpers []ssa.Helper
	// Write spells the program. An error that is no bug of secc's is a *Refusal.
	Write func(*Program) ([]byte, error)
}

// Refusal says that a back end cannot express a function.
type Refusal struct {
	Function, Reason string
	File             string
	Line, Column     int
}

func (r *Refusal) Error() string { return fmt.Sprintf("`%s` %s", r.Function, r.Reason) }

// Program is all that the exported symbols of a module lead to. Each list is in the order of symbols.
type Program struct {
	Module    *ssa.Module
	Plan      *platform.Plan
	Functions []*Function
	Data      []ssa.Symbol
	Imports   []ssa.Symbol // the functions and data that the module does not define

	backend   *Backend
	legal     *legalize.Program
	functions []*Function // by symbol
	reached   []bool
	found     []ssa.Symbol // reached, and not yet looked into
	files     map[int32]ssa.Symbol
}

// Function returns the body of a symbol, or nil.
func (p *Program) Function(symbol ssa.Symbol) *Function {
	if int(symbol) >= len(p.functions) {
		return nil
	}
	return p.functions[symbol]
}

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

// IsLibraryFile reports whether a file has no path, as those that are embedded in a compiler.
func IsLibraryFile(name string) bool { return strings.HasPrefix(name, "<") }

// UsersPosition follows inlined library code out to its call, if that is in the function.
func (p *Program) UsersPosition(f *Function, pos ssa.Pos) ssa.Position {
	position := f.Source.Positions[pos]
	for position.InlinedAt != 0 && IsLibraryFile(p.Module.FileName(position.File)) {
		position = f.Source.Positions[position.InlinedAt]
	}
	return position
}

func panicHelper(e *Expression) ssa.Helper {
	if e.Op == ssa.OpPanic && len(e.Args) > 0 {
		return ssa.HelperPanicMessage
	}
	return ssa.HelperPanic
}

// Signature returns the type of what a call calls.
func (p *Program) Signature(f *Function, call *Expression) *ssa.Signature {
	if call.Op == ssa.OpCall {
		return &p.Module.Symbols[call.Aux].Signature
	}
	return &f.Source.Signatures[call.Aux]
}

// Helper returns the symbol of one of Backend.Helpers.
func (p *Program) Helper(helper ssa.Helper) ssa.Symbol {
	return p.Module.Declare(ssa.Definition{Name: string(helper), Signature: helper.Signature(p.Module.Word())})
}

// Refuse returns the error for a function that a back end cannot express. The reason follows its name.
func (p *Program) Refuse(f *Function, at ssa.Pos, format string, args ...any) *Refusal {
	position := f.Source.Positions[at]
	named := f.Symbol
	if position.InlinedAt != 0 {
		named = position.Function
	}
	return &Refusal{
		Function: p.Module.Symbols[named].Name, Reason: fmt.Sprintf(format, args...),
		File: p.Module.FileName(position.File), Line: int(position.Line), Column: int(position.Column),
	}
}

// Prepare translates what a module exports, with all that it leads to. It uses the module up.
func Prepare(m *ssa.Module, plan *platform.Plan, backend *Backend, workers int) (*Program, error) {
	legal, err := legalize.Prepare(m, &backend.Legal)
	if err != nil {
		return nil, err
	}
	p := &Program{Module: m, Plan: plan, backend: backend, legal: legal, files: map[int32]ssa.Symbol{}}
	for symbol := range ssa.Symbol(len(m.Symbols)) {
		if definition := &m.Symbols[symbol]; definition.Exported && (definition.Func != nil || definition.Data != nil) {
			p.reach(symbol)
		}
	}
	for _, helper := range backend.Helpers {
		p.reach(p.Helper(helper))
	}
	// Legal code may call helpers that its source did not name, so this goes in rounds.
	for len(p.found) > 0 {
		round := p.found
		p.found = nil
		if err := p.translateAll(round, max(workers, 1)); err != nil {
			return nil, err
		}
		for _, symbol := range round {
			if err := p.reachFrom(symbol); err != nil {
				return nil, err
			}
		}
	}
	p.list()
	return p, nil
}

func (p *Program) reach(symbol ssa.Symbol) {
	missing := len(p.Module.Symbols) - len(p.reached)
	p.reached, p.functions = append(p.reached, make([]bool, missing)...), append(p.functions, make([]*Function, missing)...)
	if !p.reached[symbol] {
		p.reached[symbol], p.found = true, append(p.found, symbol)
	}
}

func (p *Program) translateAll(symbols []ssa.Symbol, workers int) error {
	var group errgroup.Group
	group.SetLimit(workers)
	errs := make([]error, len(symbols))
	for i, symbol := range symbols {
		if p.Module.Symbols[symbol].Func != nil {
			group.Go(func() error { p.functions[symbol], errs[i] = p.translate(symbol); return nil })
		}
	}
	_ = group.Wait() // the first error in the order of symbols counts, not the first in time
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

func (p *Program) translate(symbol ssa.Symbol) (f *Function, err error) {
	definition := &p.Module.Symbols[symbol]
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in the translation of %s: %v", definition.Name, fault)
		}
	}()
	dropMachineOperations(definition.Func)
	if err := p.legal.Func(definition.Func, &legalize.Scratch{}); err != nil {
		return nil, err
	}
	return translate(p.Module, definition.Func, p.Plan.Profile().BackendPasses, p.backend.EvaluatesInOrder), nil
}

func (p *Program) reachFrom(symbol ssa.Symbol) (err error) {
	if data := p.Module.Symbols[symbol].Data; data != nil {
		for _, address := range data.Addresses {
			p.reach(address.Symbol)
		}
	}
	f := p.functions[symbol]
	if f == nil {
		return nil
	}
	f.Walk(func(e *Expression) {
		if lacked := p.lack(e); lacked != "" && err == nil {
			err = p.Refuse(f, cmp.Or(e.Pos, f.Source.Pos), "needs %s, which the back end `%s` lacks", lacked, p.Plan.Profile().Backend)
		}
		switch {
		case e.Op == ssa.OpCall, e.Op == ssa.OpSymbolAddress, e.Op == ssa.OpMakeClosure:
			p.reach(ssa.Symbol(e.Aux))
		case e.Op.HasReason():
			p.reach(p.Helper(panicHelper(e)))
			p.reach(p.fileName(f.Position(e).File))
		}
	})
	return err
}

// fileName returns the symbol of the text that a panic reports as its file.
func (p *Program) fileName(file int32) ssa.Symbol {
	symbol, known := p.files[file]
	if known {
		return symbol
	}
	var name string
	if int(file) < len(p.Module.Files) {
		name = p.Module.Files[file]
	}
	if p.Plan.PanicsNameFunctions() && !strings.Contains(name, "\x00") {
		name = ssa.FileAndFunction(name, "") // the run time reads both
	}
	p.files[file] = p.Module.Declare(ssa.Definition{
		Name: fmt.Sprintf("secc.file.%d", len(p.files)), Kind: ssa.DataSymbol,
		Data: &ssa.Data{Size: int64(len(name)) + 1, Alignment: 1, Bytes: []byte(name)},
	})
	return p.files[file]
}

func (p *Program) list() {
	for symbol, reached := range p.reached {
		definition := &p.Module.Symbols[symbol]
		switch f := p.functions[symbol]; {
		case !reached:
		case f != nil:
			f.Signature = &definition.Signature // only now, as the table of symbols has stopped moving
			p.Functions = append(p.Functions, f)
		case definition.Data != nil:
			p.Data = append(p.Data, ssa.Symbol(symbol))
		default:
			p.Imports = append(p.Imports, ssa.Symbol(symbol))
		}
	}
}
