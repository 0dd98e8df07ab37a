// Package codegen compiles SSA to native code. It knows nothing of any source language.
package codegen

import (
	"fmt"
	"io"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/backend"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/internal/asm"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/obj"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Options adjusts Compile. None of them changes the code.
type Options struct {
	Workers int       // how many functions are compiled at once; below 1 means 1
	Verify  bool      // check each function after legalisation and after register allocation
	Listing io.Writer // if not nil, gets the code as assembly text
	// Outermost names the functions that are entered with no caller, so that backtraces end there.
	Outermost []string
	// Stored is secc's own: the cached form of the module, through which results are reused.
	Stored *stored.Bodies
}

// Compile turns a module into a relocatable object, with a section for each function and datum
// that an Exported symbol leads to. It rewrites the module as it goes, which is of no use afterwards.
func Compile(m *ssa.Module, plan *platform.Plan, options Options) (*obj.File, error) {
	target, err := backendFor(plan)
	if err != nil {
		return nil, err
	}
	return compile(m, plan, target, options)
}

func compile(m *ssa.Module, plan *platform.Plan, target *backend.Backend, options Options) (file *obj.File, err error) {
	if m.WordBytes != target.Target.WordBytes {
		return nil, fmt.Errorf("the module has words of %d bytes, but %s has %d", m.WordBytes, plan.Name(), target.Target.WordBytes)
	}
	c := &compilation{module: m, plan: plan, backend: target, options: options}
	if c.legal, err = legalize.Prepare(m, &target.Legal); err != nil {
		return nil, err
	}
	if options.Stored != nil {
		options.Stored.Grow()
		c.key = c.planKey()
	}
	if err := c.compileReached(); err != nil {
		return nil, err
	}
	if options.Listing != nil {
		if err := c.writeListing(options.Listing); err != nil {
			return nil, err
		}
	}
	return c.object()
}

// Helpers returns the helpers that code for a plan may call. The module may define them, and then
// only those that are called get compiled.
func Helpers(plan *platform.Plan) []ssa.Helper {
	helpers := []ssa.Helper{ssa.HelperPanic, ssa.HelperPanicMessage}
	if plan.HasPanicCodes() {
		helpers = append(helpers, ssa.HelperPanicCode)
	}
	if create, isPortable := portableBackends[plan.Profile().Backend]; isPortable {
		target := create(plan)
		return slices.Concat(helpers, target.Legal.Helpers(), target.Helpers)
	}
	if target, err := backendFor(plan); err == nil {
		helpers = append(helpers, target.Legal.Helpers()...)
	}
	return helpers
}

// Assemble turns a file of assembly text into an object.
func Assemble(name, text string, plan *platform.Plan) (*obj.File, error) {
	target, err := backendFor(plan)
	if err != nil {
		return nil, err
	}
	if !plan.Profile().Debug {
		return asm.AssembleFile(name, text, target.Emission.Dialect, plan)
	}
	return asm.AssembleFileWithFrames(name, text, target.Emission.Dialect, plan, target.Emission.Unwinding.Convention(&target.Target))
}
