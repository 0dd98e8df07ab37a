// Package check turns parsed modules into a checked program.
//
// Each function passes through the type checker, becomes a flow graph, and is then judged by the
// ownership analysis and the prover. The borrow check and the effects solver see all of them together.
package check

import (
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/check/typecheck"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/platform"
)

type (
	// Module is the parsed files of one module.
	Module = typecheck.Module
	// Assembler validates inline assembly for the target.
	Assembler = typecheck.Assembler
	// Register describes a register that inline assembly can name.
	Register = typecheck.Register
)

// Input is a program and the services that checking it needs.
type Input struct {
	Plan        *platform.Plan
	Files       *source.FileSet
	Modules     []*Module // dependencies first, the entry module last
	Evaluator   mir.Evaluator
	Assembler   Assembler
	Diagnostics *diag.List
	Executable  bool // the entry module must have a `main`
	// Table, if not nil, has the records of the modules that are Recalled, and gets those of the others.
	Table *memo.Table
	// Memory, if not nil, does the same for an editor, function by function. There is then no Table.
	Memory *Memory
}

// Selected reports whether the `@target` and `@when` among the attributes hold for the plan.
func Selected(attributes []ast.Attribute, plan *platform.Plan, diagnostics *diag.List) bool {
	return typecheck.Selected(attributes, plan, diagnostics)
}

// Excluded reports the malformed attributes of a user's file that Check does not see, because the
// plan excludes their declarations or the whole file.
func Excluded(file *ast.File, plan *platform.Plan, diagnostics *diag.List) {
	typecheck.CheckExcluded(file, plan, diagnostics)
}

// IsSchedulerName reports whether only concurrent programs have a name of the core.
func IsSchedulerName(name string) bool { return typecheck.IsSchedulerName(name) }

// Check checks all of the user's modules, and the library as far as they reach into it.
func Check(input Input) *mir.Program {
	known := len(input.Diagnostics.Items())
	p := newProvider()
	isWhole := p.limit.guard(func() {
		p.start(input, forBuilding)
		if input.Table != nil {
			p.Recall(input.Table)
		} else if input.Memory != nil {
			p.Recollect(known)
		}
		p.checkProgram(input)
	})
	if !isWhole {
		input.Memory.Forget()
	}
	return p.program
}

func (p *provider) checkProgram(input Input) {
	program, funcs := p.program, p.CheckUserCode()
	program.Functions = funcs
	executions := p.survey(funcs)
	bodies := p.analyseAll(funcs)
	unused := p.analyseAll(p.UnusedGenerics())
	p.CheckTakers(funcs)
	if executions != nil {
		executions.Check(slices.Concat(bodies, unused), p.roots(), p.Plan, p.Diagnostics)
	}
	borrows := borrow.Check(borrow.Input{
		Program: program, Bodies: bodies, Unused: unused, Recalled: p.Recalled(), HasHandlers: len(p.Handlers()) > 0,
	}, p.Diagnostics)
	p.promises = borrows.Promises
	p.checkEffects(bodies, borrows)
	effects.Hold(program, p.policy(), p.Diagnostics)
	program.Evidence = ports.Check(p.portsInput(funcs))

	program.Roots, program.Handlers = p.Roots()
	program.Exports, program.Externs, program.ForeignStacks = p.Exports(), p.Externs(), p.ForeignStacks()
	if executions == nil { // cancellation makes each function depend on all the others
		p.remember(input.Table, borrows)
	}
	if input.Memory != nil {
		hasDevices := len(p.Handlers()) > 0 || len(p.Bindings()) > 0 || p.Plan.Hardware().Access != nil
		isSeparable := executions == nil && !hasDevices && !borrows.FollowsCallbacks()
		p.Memorise(isSeparable, p.judge(borrows), borrow.CanCarryLoans)
	}
}

// portsInput returns what it takes to follow the hardware instances of the user's functions.
func (p *provider) portsInput(funcs []*typed.Func) ports.Input {
	entries := p.EntryPoints()
	for _, handler := range p.Handlers() {
		entries = append(entries, handler.Func)
	}
	return ports.Input{
		Program: p.program, Funcs: funcs, Entries: entries, Bindings: p.Bindings(), Predicates: p.Predicates, IsDeclared: p.IsDeclared,
		Plan: p.Plan, Files: p.Files, Diagnostics: p.Diagnostics,
	}
}
