// Package borrow checks that no reference is used after what it points at has changed or ended.
//
// Each borrow makes a loan. A forward analysis of each function finds the loans that each
// variable holds, and a backward one where it is still going to be used; an access is an error
// if a loan that is held by such a variable forbids it. Calls pass loans on as the callee's
// summary says, and the summaries are solved together.
package borrow

import (
	"slices"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/typed"
	"github.com/secc-lang/secc/internal/types"
)

type checker struct {
	program   *mir.Program
	bodies    []*mir.Body
	functions map[*typed.Func]*function
	stack     []*function // those that have to be analysed, the next one last
	// callables are the functions that the program makes values of, by signatureKey.
	callables map[string][]*typed.Func
	// entries are the functions that foreign code can call: those exported, and callbacks.
	entries  []*typed.Func
	statics  staticUses
	aliasing aliasing
}

// A function is what the checker keeps of one instance between analyses of it.
type function struct {
	body    *mir.Body // nil if there is none, or nothing to learn from it
	summary summary
	callers []*function // those whose analysis reads the summary
	reports []*diag.Diagnostic

	isChecked, isScanned, isStale bool
}

// Check reports the borrow errors of bodies, which are all the program's own function instances
// and have been through the ownership analysis. It also marks the parameters that are Unaliased.
func Check(program *mir.Program, bodies []*mir.Body, diagnostics *diag.List) {
	bodies = slices.DeleteFunc(slices.Clone(bodies), func(body *mir.Body) bool { return body == nil })
	c := &checker{program: program, bodies: bodies, functions: make(map[*typed.Func]*function, len(bodies))}
	for _, body := range slices.Backward(bodies) {
		f := &function{body: body, isChecked: true, isStale: true}
		c.functions[body.Func], c.stack = f, append(c.stack, f)
	}
	for _, body := range bodies {
		c.survey(body)
	}
	c.solve()
	for _, body := range bodies {
		for _, report := range c.functions[body.Func].reports {
			if body.Func.Instance != "" {
				report.Note("%s", body.Func.Instance)
			}
			diagnostics.Add(report)
		}
		c.markUnaliased(body)
	}
}

// survey notes what a body does that matters to the analysis of others.
func (c *checker) survey(body *mir.Body) {
	if body.Func.Exported {
		c.entries = append(c.entries, body.Func)
	}
	noteAccess := mir.Visitor(c.aliasing.noter(body))
	eachStatement(body, func(statement mir.Statement) {
		noteAccess.Statement(statement)
		assign, ok := statement.(*mir.Assign)
		if !ok {
			return
		}
		switch v := assign.Value.(type) {
		case *mir.Callable:
			if assign.Place.Type.Is(types.RawPointer) {
				c.entries = append(c.entries, v.Func)
				return
			}
			key := signatureKey(assign.Place.Type)
			if c.callables == nil {
				c.callables = map[string][]*typed.Func{}
			}
			if !slices.Contains(c.callables[key], v.Func) {
				c.callables[key] = append(c.callables[key], v.Func)
			}
		case *mir.Intrinsic:
			if v.Operation == typed.SliceData {
				c.aliasing.taint(assign.Place.Type.Carrier().Element)
			}
		}
	})
}

func eachStatement(body *mir.Body, see func(mir.Statement)) {
	for i := range body.Written {
		for _, statement := range body.Written[i].Statements {
			see(statement)
		}
	}
}

// signatureKey is the same for all the callable types that a function can be a value of.
func signatureKey(callable *types.Type) string {
	if callable.Kind == types.Reference {
		callable = callable.Element
	}
	signature := callable.Carrier().Signature
	if signature == nil {
		return ""
	}
	all := []*types.Type{signature.Result}
	for _, param := range signature.Parameters {
		all = append(all, param.Type)
	}
	return types.Key(all)
}

// eachCallee calls see with every function that a value may call.
func (c *checker) eachCallee(value mir.Value, see func(*typed.Func)) {
	switch v := value.(type) {
	case *mir.Call:
		see(v.Func)
	case *mir.CallValue:
		for _, fn := range c.callables[signatureKey(v.Callee.Type())] {
			see(fn)
		}
	case *mir.CallView:
		if view := v.View.Type().Carrier(); view.Kind == types.View {
			for _, table := range c.program.Tables(view.Element) {
				if v.Slot < len(table.Methods) && table.Methods[v.Slot] != nil {
					see(table.Methods[v.Slot])
				}
			}
		}
	}
}

// callee returns what is known of a function so far.
func (c *checker) callee(fn *typed.Func) *function {
	f := c.functions[fn]
	if f == nil {
		f = &function{}
		c.functions[fn] = f
		if canCarryLoans(fn) {
			f.body = c.program.Body(fn)
			f.isStale = f.body != nil
		}
	}
	return f
}

// solve analyses callees before their callers, and callers again when a summary grows.
func (c *checker) solve() {
	for len(c.stack) > 0 {
		f := c.stack[len(c.stack)-1]
		if !f.isScanned {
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
		c.analyse(f)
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
	eachStatement(f.body, func(statement mir.Statement) {
		if assign, ok := statement.(*mir.Assign); ok {
			c.eachCallee(assign.Value, see)
		}
	})
}
