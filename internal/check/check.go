// Package check turns parsed modules into a checked program.
//
// Each function passes through the type checker, becomes a flow graph, and is then judged by the
// ownership analysis and the prover. The borrow check and the effects solver see all of them together.
package check

import (
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/cfg"
	"github.com/secc-lang/secc/internal/check/concurrent"
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/check/ownership"
	"github.com/secc-lang/secc/internal/check/ports"
	"github.com/secc-lang/secc/internal/check/prove"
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

// Check checks all of the user's modules, and the library as far as they reach into it.
func Check(input Input) (program *mir.Program) {
	known := len(input.Diagnostics.Items())
	var isAbandoned, hasReturned bool
	defer func() {
		if hasReturned = true; isAbandoned {
			_ = recover() // any other panic is a bug, and keeps its stack
			input.Memory.Forget()
		}
	}()
	p := newProvider(input, false, func() {
		if isAbandoned = true; !hasReturned { // lowering may still ask for bodies
			panic("the program exceeds a limit")
		}
	})
	if program = p.program; input.Table != nil {
		p.Recall(input.Table)
	} else if input.Memory != nil {
		p.Recollect(known)
	}
	var bodies, unused []*mir.Body
	funcs := p.CheckUserCode()
	program.Functions = funcs
	executions := p.survey(program, funcs)
	for _, fn := range funcs {
		bodies = append(bodies, p.analysed(fn))
	}
	for _, fn := range p.UnusedGenerics() {
		unused = append(unused, p.analysed(fn))
	}
	p.CheckTakers(funcs)
	if executions != nil {
		roots := p.roots()
		executions.Check(slices.Concat(bodies, unused), roots, input.Diagnostics)
		executions.HoldCounts(input.Plan, roots, input.Diagnostics)
	}
	p.borrows = borrow.Check(program, bodies, unused, p.Recalled(), len(p.Handlers()) > 0, input.Diagnostics)
	p.checkEffects(program, bodies)
	effects.Hold(program, p.withHandlers(effects.Policy{Plan: input.Plan, Entries: p.EntryPoints(), Needs: p.Needs, WideAtomics: p.HasWideAtomics()}), input.Diagnostics)
	program.Evidence = ports.Check(p.portsInput(funcs))
	program.Roots, program.Handlers = p.Roots()
	program.Exports, program.Externs = p.Exports(), p.Externs()
	program.ForeignStacks = p.ForeignStacks()
	if input.Table != nil && executions == nil { // cancellation makes each function depend on all the others
		p.remember(input.Table)
	}
	if input.Memory != nil {
		isSeparable := executions == nil && len(p.Handlers()) == 0 && len(p.Bindings()) == 0 && p.Plan.Hardware().Access == nil && !p.borrows.FollowsCallbacks()
		p.Memorise(isSeparable, p.judge(), borrow.CanCarryLoans)
	}
	return program
}

func newProvider(input Input, isIndexed bool, abandon func()) *provider {
	p := &provider{bodies: map[*typed.Func]*mir.Body{}, waiting: map[*typed.Func]bool{}}
	program := &mir.Program{Provider: p}
	p.program = program
	p.Checker = typecheck.New(typecheck.Config{
		Plan: input.Plan, Files: input.Files, Modules: input.Modules, Assembler: input.Assembler,
		Diagnostics: input.Diagnostics, Executable: input.Executable, Memory: input.Memory, IsIndexed: isIndexed, Abandon: abandon,
		Evaluate: func(static *typed.Static) (*typed.Value, *mir.EvaluationError) {
			return input.Evaluator.Initialize(program, static)
		},
	})
	program.Types = p.Types
	return p
}

// provider adds the flow analyses to the type checker.
type provider struct {
	*typecheck.Checker
	program      *mir.Program
	bodies       map[*typed.Func]*mir.Body
	borrows      *borrow.Findings  // once they are known
	cancellation *cfg.Cancellation // once it is known, if the program is concurrent
	// waiting has the functions whose Takers are being analysed, and says which of them were needed meanwhile.
	waiting map[*typed.Func]bool
}

// Body implements mir.Provider.
func (p *provider) Body(fn *typed.Func) *mir.Body {
	if fn.Extern || !p.Complete(fn) {
		return nil
	}
	if fn.Body != nil && !fn.HasErrors {
		if body := p.analysed(fn); !fn.HasErrors {
			if p.borrows != nil && p.IsRecalled(fn) {
				p.borrows.Mark(body)
			}
			return body
		}
	}
	if p.Diagnostics.ErrorCount() == 0 {
		p.Diagnostics.Errorf(diag.InvalidType, fn.Span, "`%s` uses a type that cannot be formed from its type arguments", fn.Name)
	}
	return nil
}

// Analysed implements mir.Provider.
func (p *provider) Analysed(fn *typed.Func) *mir.Body {
	if body := p.bodies[fn]; body != nil && !fn.Library {
		return body
	}
	return p.Body(fn)
}

// roots returns the user's functions that run outside any task.
func (p *provider) roots() []*typed.Func {
	return p.withHandlers(effects.Policy{Entries: p.EntryPoints()}).Entries
}

// survey finds out how a concurrent program is cancelled. It returns nil for any other.
func (p *provider) survey(program *mir.Program, funcs []*typed.Func) *concurrent.Program {
	if !p.HasScheduler() {
		return nil
	}
	executions := concurrent.Survey(program, funcs, func(fn *typed.Func) *mir.Body {
		if fn.Extern || !p.Complete(fn) || fn.Body == nil {
			return nil
		}
		return cfg.Build(fn, p.Types, nil, &diag.List{})
	})
	p.cancellation = executions.Cancellation()
	// Constants have had some functions analysed already.
	maps.DeleteFunc(p.bodies, func(fn *typed.Func, _ *mir.Body) bool { return !fn.HasErrors && executions.Affects(fn) })
	return executions
}

// analysed returns the flow graph of a typed function, which may have errors.
func (p *provider) analysed(fn *typed.Func) *mir.Body {
	if body := p.bodies[fn]; body != nil {
		return body
	}
	if p.Memory != nil {
		p.Memory.Poll()
	}
	isRecursive := p.analyseTakers(fn)
	found := &diag.List{}
	body := cfg.Build(fn, p.Types, p.cancellation, found)
	ownership.Check(body, p.Types, found)
	if isRecursive && len(fn.Takes) > 0 {
		found.Errorf(diag.ConsumedReceiverPart, fn.Span, "`%s` leaves a field of `self` moved out, so it cannot call itself", fn.Name).
			Helpf("use a loop, or assign the field a new value before the method returns")
	}
	if !fn.Library {
		prove.Report(body, found)
	}
	for _, d := range found.Items() {
		if !fn.Library || d.Severity == diag.Error {
			p.Diagnostics.Add(d)
		}
	}
	fn.HasErrors = fn.HasErrors || found.ErrorCount() > 0
	p.bodies[fn] = body
	return body
}

// analyseTakers finds out which fields the methods that a function calls take. It reports whether
// one of them had to be judged without knowing that of the function itself.
func (p *provider) analyseTakers(fn *typed.Func) (isRecursive bool) {
	p.waiting[fn] = false
	for _, taker := range fn.Takers {
		if _, isWaiting := p.waiting[taker]; isWaiting {
			p.waiting[taker] = true
		} else if p.Complete(taker) && taker.Body != nil {
			p.analysed(taker)
		}
	}
	isRecursive = p.waiting[fn]
	delete(p.waiting, fn)
	return isRecursive
}
