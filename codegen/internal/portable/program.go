package portable

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/report"
	"github.com/secc-lang/secc/internal/entrypoint"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
	"golang.org/x/sync/errgroup"
)

// Backend is a portable back end, as one plan configures it.
type Backend struct {
	Legal legalize.Rules
	// EvaluatesInOrder says that the target evaluates all arguments of an expression once, from left
	// to right, as a stack machine does. Calls and checked arithmetic may then stand inside trees.
	EvaluatesInOrder bool
	// Supplies knows the undefined symbols that the target has, where the plan lacks platform.ForeignCalls.
	Supplies func(symbol string) bool
	// Helpers are those that the output may call besides the legaliser's and the two that panic.
	Helpers []ssa.Helper
	// Write spells the program. An error that is no bug of secc's is a *report.Refusal.
	Write func(*Program) ([]byte, error)
}

// LegalRules returns those of a machine with any number of registers, that accesses memory at any
// address and in bulk. It has some operations on its register types, besides those that all have.
func LegalRules(word ssa.Type, native ...ssa.Op) legalize.Rules {
	rules := legalize.Rules{Word: word, Unaligned: ^legalize.TypeSet(0), TakesBulk: true}
	rules.Native.Allow(legalize.Types(ssa.I32, word), native...)
	return rules
}

// Spelled returns the arithmetic on integers that a back end's table has a text for.
func Spelled(spellings *[ssa.OpCount]string) (ops []ssa.Op) {
	for op := ssa.OpAdd; op < ssa.OpEq; op++ {
		if spellings[op] != "" {
			ops = append(ops, op)
		}
	}
	return ops
}

// Program is all that the exported symbols of a module lead to. Each list is in the order of symbols.
type Program struct {
	Module    *ssa.Module
	Plan      *platform.Plan
	Functions []*Function
	Data      []ssa.Symbol
	Imports   []ssa.Symbol // the functions and data that the module does not define
	IsTidy    bool         // the peephole pass is selected, for which each back end has rules of its own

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
func (p *Program) Refuse(f *Function, at ssa.Pos, format string, args ...any) error {
	return report.Refuse(p.Module, f.Source, at, fmt.Sprintf(format, args...))
}

// Entries returns the functions at which the run time is entered, if the module is a whole program.
func (p *Program) Entries() (start, fault ssa.Symbol, isProgram bool) {
	start, hasStart := p.Module.Lookup(entrypoint.Start)
	fault, hasFault := p.Module.Lookup(entrypoint.Fault)
	return start, fault, hasStart && hasFault && p.Function(start) != nil && p.Function(fault) != nil
}

// Prepare translates what a module exports, with all that it leads to. It uses the module up.
func Prepare(m *ssa.Module, plan *platform.Plan, backend *Backend, workers int) (*Program, error) {
	legal, err := legalize.Prepare(m, &backend.Legal)
	if err != nil {
		return nil, err
	}
	p := &Program{Module: m, Plan: plan, backend: backend, legal: legal, files: map[int32]ssa.Symbol{}}
	p.IsTidy = plan.Profile().BackendPasses.Has(platform.Peephole)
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
