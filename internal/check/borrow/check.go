// Package borrow checks that no reference is used after what it points at has changed or ended.
//
// Each borrow makes a loan. A forward analysis of each function finds the loans that each
// variable holds, and a backward one where it is still going to be used; an access is an error
// if a loan that is held by such a variable forbids it. Calls pass loans on as the callee's
// summary says, and the summaries are solved together.
package borrow

import (
	"maps"
	"slices"

	"github.com/secc-lang/secc/internal/check/calls"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type checker struct {
	program   *mir.Program
	bodies    []*mir.Body
	functions map[*typed.Func]*function
	stack     []*function // those that have to be analysed, the next one last
	callables calls.Values
	spawns    bool // the program starts tasks or threads
	statics   staticUses
	aliasing  aliasing
	// holdingStatics are those that the program names and that can hold references.
	holdingStatics []*typed.Static
	isHolding      map[*typed.Static]bool
	// followsCallbacks says that the program's own code has facts about statics, so that every library
	// function that can call it has to pass them on.
	followsCallbacks bool
	// followsCopies says that references are traced back to the statics that they were read from.
	followsCopies bool
	reached       []*function // all that have a body
	typeFacts
}

// A function is what the checker keeps of one instance between analyses of it.
type function struct {
	body       *mir.Body // nil if there is none, or nothing to learn from it
	summary    summary
	callers    []*function // those whose analysis reads the summary
	reports    []*diag.Diagnostic
	outlasting []outlastingLoan
	stored     []storedLoan
	suspended  []loan // the fragile loans on statics that it has where other executions can run
	intrusions []intrusion

	isChecked, isScanned, isStale bool
	usesProgram                   bool // it has added to the taints, or asked about statics
}

// Input is a program whose bodies have been through the ownership analysis.
type Input struct {
	Program *mir.Program
	// Bodies are the program's own function instances, and Unused the opaque bodies of the generics that have none.
	Bodies, Unused []*mir.Body
	// Recalled are the functions that an earlier build found closed. They are not among the Bodies.
	Recalled []*typed.Func
	// HasHandlers asks for complete findings on what statics hold.
	HasHandlers bool
}

// Check reports the borrow errors of a program. It also marks the parameters that are Unaliased,
// and the closures that stay InFrame.
func Check(input Input, diagnostics *diag.List) *Findings {
	bodies := input.Bodies
	c := &checker{
		program: input.Program, bodies: bodies, functions: make(map[*typed.Func]*function, len(bodies)),
		isHolding: map[*typed.Static]bool{}, typeFacts: newTypeFacts(), followsCopies: input.HasHandlers,
	}
	checked := slices.Concat(bodies, input.Unused)
	for _, body := range checked {
		f := &function{body: body, isChecked: true}
		c.functions[body.Func], c.reached = f, append(c.reached, f)
	}
	for _, body := range bodies {
		c.onBehalfOf(c.functions[body.Func], func() { c.survey(body) })
	}
	c.surveyInitializers()
	c.solveAll()
	if slices.ContainsFunc(c.reached, (*function).involvesStatics) {
		c.followsCallbacks = true
		maps.DeleteFunc(c.functions, func(_ *typed.Func, f *function) bool { return f.body == nil })
		for _, fn := range input.Recalled { // they now lead to more of the library
			c.callee(fn)
		}
		c.solveAll()
	}
	c.checkInitialLoans(diagnostics)
	c.checkSuspended(checked, diagnostics)
	for _, body := range checked {
		for _, report := range c.functions[body.Func].reports {
			if body.Func.Instance != "" {
				report.Note("%s", body.Func.Instance)
			}
			diagnostics.Add(report)
		}
	}
	keeping, findings := newKeeping(c), &Findings{checker: c, Promises: &Promises{c.aliasing}}
	for _, body := range bodies {
		findings.Mark(body)
		keeping.placeClosures(body)
	}
	return findings
}

func (f *function) involvesStatics() bool {
	return f.isChecked && slices.ContainsFunc(f.summary.facts, func(f fact) bool { return f.involvesStatics() })
}

func (c *checker) solveAll() {
	for _, f := range slices.Backward(c.reached) {
		f.isScanned, f.isStale, f.callers, c.stack = false, true, nil, append(c.stack, f)
	}
	c.solve()
}

// survey notes what a body does that matters to the analysis of others.
func (c *checker) survey(body *mir.Body) {
	noteAliases := c.aliasing.noter(body)
	noteAccess := mir.Visitor(func(place *mir.Place, access mir.Access, span source.Span) {
		noteAliases(place, access, span)
		c.noteStatic(place.Static)
		if c.isHolding[place.Static] {
			c.statics.questions++
		}
	})
	for statement := range mir.Statements(body.Written) {
		noteAccess.Statement(statement)
		assign, ok := statement.(*mir.Assign)
		if !ok {
			continue
		}
		switch v := assign.Value.(type) {
		case *mir.Callable:
			c.noteCallable(v, assign.Place.Type)
		case *mir.Call:
			if v.Func.Synchronizes || v.Func.Role != typed.NoRole || v.Func.Waits != 0 {
				c.aliasing.synchronizes = true
				c.aliasing.taints++
			}
		case *mir.Intrinsic:
			if v.Operation == typed.SliceData {
				c.aliasing.taint(assign.Place.Type.Carrier().Element)
			}
		}
	}
}

func (c *checker) noteCallable(callable *mir.Callable, t *types.Type) {
	if callable.Func.IsEntry() {
		c.spawns = true
	} else if !t.Is(types.RawPointer) {
		c.callables.Add(t.Carrier().Signature, callable.Func)
	}
}

// eachCallee calls see with every function that a value may call.
func (c *checker) eachCallee(value mir.Value, see func(*typed.Func)) {
	c.callables.EachCallee(c.program, value, see)
}

// callee returns what is known of a function so far.
func (c *checker) callee(fn *typed.Func) *function {
	f := c.functions[fn]
	if f != nil {
		return f
	}
	f = &function{}
	c.functions[fn] = f
	f.summary.facts = c.arenaFacts(fn)
	isOpaque := fn.Symbol == "" && fn.Kind != typed.Initializer
	matters := CanCarryLoans(fn) || fn.IsEntry() || c.followsCallbacks && mayCallBack(fn)
	if matters && !isOpaque && !isArenaMethod(fn) {
		f.body = c.program.Body(fn)
		if f.body != nil {
			f.isStale, c.reached = true, append(c.reached, f)
		}
	}
	return f
}

// solve analyses callees before their callers, and callers again when a summary grows.
func (c *checker) solve() {
	for len(c.stack) > 0 {
		f := c.stack[len(c.stack)-1]
		if !f.isScanned && f.body != nil {
			f.isScanned = true
			c.scan(f)
			continue
		}
		c.stack = c.stack[:len(c.stack)-1]
		if !f.isStale {
			continue
		}
		f.isStale = false
		known := f.summary.size()
		c.onBehalfOf(f, func() { c.analyse(f) })
		if f.summary.size() == known {
			continue
		}
		for _, caller := range f.callers {
			if !caller.isStale {
				caller.isStale, c.stack = true, append(c.stack, caller)
			}
		}
	}
}

func (c *checker) scan(f *function) {
	see := func(fn *typed.Func) {
		callee := c.callee(fn)
		if callee.body == nil || len(callee.callers) > 0 && callee.callers[len(callee.callers)-1] == f {
			return
		}
		callee.callers = append(callee.callers, f)
		if !callee.isScanned {
			c.stack = append(c.stack, callee)
		}
	}
	seeDestructors := mir.Visitor(func(place *mir.Place, _ mir.Access, _ source.Span) { c.eachDestructor(place.Type, see) })
	for statement := range mir.Statements(f.body.Written) {
		seeDestructors.Destroyed(f.body, statement)
		assign, ok := statement.(*mir.Assign)
		if !ok {
			continue
		}
		c.eachCallee(assign.Value, see)
		switch v := assign.Value.(type) {
		case *mir.CallValue:
			c.eachDestructor(v.Callee.Type(), see)
		case *mir.Call:
			if item := droppedItem(v.Func); item != nil {
				c.eachDestructor(item, see)
			}
		case *mir.Callable:
			if v.Func.IsEntry() {
				see(v.Func)
			}
		}
	}
}
