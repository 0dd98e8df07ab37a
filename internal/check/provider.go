package check

import (
	"maps"

	"github.com/secc-lang/secc/internal/check/borrow"
	"github.com/secc-lang/secc/internal/check/cfg"
	"github.com/secc-lang/secc/internal/check/concurrent"
	"github.com/secc-lang/secc/internal/check/effects"
	"github.com/secc-lang/secc/internal/check/ownership"
	"github.com/secc-lang/secc/internal/check/prove"
	"github.com/secc-lang/secc/internal/check/typecheck"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
)

// provider adds the flow analyses to the type checker.
type provider struct {
	*typecheck.Checker
	program *mir.Program
	limit   limiter
	// bodies has the functions that have been analysed. It has nil for those that have been released since.
	bodies       map[*typed.Func]*mir.Body
	promises     *borrow.Promises  // once they are known
	cancellation *cfg.Cancellation // once it is known, if the program is concurrent
	// waiting has the functions whose Takers are being analysed, and says which of them were needed meanwhile.
	waiting map[*typed.Func]bool
}

func newProvider() *provider {
	p := &provider{bodies: map[*typed.Func]*mir.Body{}, waiting: map[*typed.Func]bool{}}
	p.program = &mir.Program{Provider: p}
	return p
}

// A purpose is what a program is checked for.
type purpose uint8

const (
	forBuilding purpose = iota
	forIndexing
)

// start makes the type checker.
func (p *provider) start(input Input, wanted purpose) {
	p.Checker = typecheck.New(typecheck.Config{
		Plan: input.Plan, Files: input.Files, Modules: input.Modules, Assembler: input.Assembler,
		Diagnostics: input.Diagnostics, Executable: input.Executable, Memory: input.Memory,
		IsIndexed: wanted == forIndexing, Abandon: p.limit.exceed,
		Evaluate: func(static *typed.Static) (*typed.Value, *mir.EvaluationError) {
			return input.Evaluator.Initialize(p.program, static)
		},
	})
	p.program.Types = p.Types
}

// Body implements mir.Provider.
func (p *provider) Body(fn *typed.Func) *mir.Body {
	if fn.Extern || !p.Complete(fn) {
		return nil
	}
	if fn.Body != nil && !fn.HasErrors {
		if body := p.analysed(fn); !fn.HasErrors {
			if p.promises != nil && p.IsRecalled(fn) {
				p.promises.Mark(body)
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

// Release implements mir.Provider.
func (p *provider) Release(fn *typed.Func) {
	if p.bodies[fn] != nil {
		p.bodies[fn] = nil
	}
}

// Behaviours implements mir.Provider.
func (p *provider) Behaviours(functions []*typed.Func) []mir.Behaviour {
	return effects.Behaviours(p.program, functions)
}

// survey finds out how a concurrent program is cancelled. It returns nil for any other.
func (p *provider) survey(funcs []*typed.Func) *concurrent.Program {
	if !p.HasScheduler() {
		return nil
	}
	executions := concurrent.Survey(p.program, funcs, func(fn *typed.Func) *mir.Body {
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

func (p *provider) analyseAll(funcs []*typed.Func) []*mir.Body {
	bodies := make([]*mir.Body, len(funcs))
	for i, fn := range funcs {
		bodies[i] = p.analysed(fn)
	}
	return bodies
}

// analysed returns the flow graph of a typed function, which may have errors.
func (p *provider) analysed(fn *typed.Func) *mir.Body {
	if body, isAnalysed := p.bodies[fn]; body != nil {
		return body
	} else if isAnalysed {
		return p.rebuild(fn)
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

// rebuild makes a released flow graph again, for the evaluator. That needs nothing that the borrow check marks.
func (p *provider) rebuild(fn *typed.Func) *mir.Body {
	takes, reported := fn.Takes, &diag.List{}
	body := cfg.Build(fn, p.Types, p.cancellation, reported)
	ownership.Check(body, p.Types, reported)
	fn.Takes, p.bodies[fn] = takes, body
	return body
}

// analyseTakers finds out which fields the methods that a function calls take. It reports whether
// one of them had to be judged without knowing that of the function itself.
func (p *provider) analyseTakers(fn *typed.Func) (isRecursive bool) {
	p.waiting[fn] = false
	for _, taker := range fn.Takers {
		if _, isWaiting := p.waiting[taker]; isWaiting {
			p.waiting[taker] = true
		} else if _, isAnalysed := p.bodies[taker]; !isAnalysed && p.Complete(taker) && taker.Body != nil {
			p.analysed(taker)
		}
	}
	isRecursive = p.waiting[fn]
	delete(p.waiting, fn)
	return isRecursive
}
