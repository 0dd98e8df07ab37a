package codegen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/secc-lang/secc/codegen/internal/emit"
	"github.com/secc-lang/secc/codegen/internal/isel"
	"github.com/secc-lang/secc/codegen/internal/legalize"
	"github.com/secc-lang/secc/codegen/internal/mach"
	"github.com/secc-lang/secc/codegen/internal/peephole"
	"github.com/secc-lang/secc/codegen/internal/regalloc"
	"github.com/secc-lang/secc/codegen/internal/report"
	"github.com/secc-lang/secc/codegen/internal/schedule"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// worker compiles one function at a time, and keeps each stage's storage for the next.
type worker struct {
	*compilation
	unit   *unit
	source *ssa.Func
	f      mach.Func

	steps     isel.StepOrderer
	legalizer legalize.Scratch
	selection *isel.State
	allocator regalloc.Allocator
	scheduler schedule.Scheduler
	window    peephole.Window
	emitter   *emit.Emitter
}

type stage struct {
	name      string
	run       func(w *worker) error
	with      platform.BackendPasses // it runs only if these are selected
	without   platform.BackendPasses // and these are not
	verifying bool
	refuses   bool // its errors are about valid IR that the target cannot express
}

var stages = []stage{
	{name: "preparation", run: func(w *worker) error {
		if w.delaysPrologues() {
			isel.SeparateEarlyReturns(w.source)
		}
		isel.Prepare(w.source, w.module.Word(), &w.backend.Target)
		return nil
	}},
	{name: "step ordering", with: platform.RegisterAllocation, run: func(w *worker) error {
		w.steps.Run(w.source, w.module.Word())
		return nil
	}},
	{name: "legalisation", refuses: true, run: func(w *worker) error {
		if w.unit.thunk {
			return nil // it is legal as built, and newer than the legaliser's tables
		}
		return w.legal.Func(w.source, &w.legalizer)
	}},
	{name: "verification", verifying: true, run: func(w *worker) error { return ssa.VerifyFunc(w.module, w.source) }},
	{name: "selection", refuses: true, run: (*worker).selectInstructions},
	{name: "register allocation", with: platform.RegisterAllocation, run: func(w *worker) error { return w.allocator.Allocate(&w.f) }},
	{name: "slot allocation", without: platform.RegisterAllocation, run: func(w *worker) error { return w.allocator.UseStack(&w.f) }},
	{name: "the allocation check", verifying: true, run: func(w *worker) error { return regalloc.Check(&w.f) }},
	{name: "scheduling", with: platform.InstructionScheduling, run: func(w *worker) error {
		w.scheduler.Run(&w.f)
		return nil
	}},
	{name: "the scheduling check", with: platform.InstructionScheduling, verifying: true, run: func(w *worker) error { return regalloc.Check(&w.f) }},
	{name: "peephole", with: platform.Peephole, run: func(w *worker) error {
		w.window.Run(&w.f, w.backend.Peephole)
		return nil
	}},
	{name: "frame layout", run: func(w *worker) error { return w.f.LayOutFrame() }},
	{name: "emission", run: func(w *worker) (err error) {
		w.unit.code, err = w.emitter.Function(&w.f)
		w.unit.externals = slices.Clone(w.f.Externals)
		return err
	}},
}

func (c *compilation) newWorker() *worker {
	return &worker{
		compilation: c,
		selection:   isel.NewState(c.plan, c.module, &c.backend.Selector),
		emitter:     emit.NewEmitter(c.plan, c.module, &c.backend.Emission, c.options.Listing != nil),
	}
}

func (w *worker) selectInstructions() error {
	target, frame := &w.backend.Target, &w.f.Frame
	err := w.selection.Select(&w.f, target, w.source)
	frame.Realigns = w.unit.thunk && !target.AlwaysAligned
	frame.MayBeLate = w.delaysPrologues()
	frame.Abandons = w.plan.Profile().Optimization == platform.OptimizeSize && w.module.Symbols[w.source.Symbol].Signature.NoReturn
	return err
}

func (w *worker) delaysPrologues() bool {
	profile := w.plan.Profile()
	return profile.Optimization == platform.OptimizeSpeed && profile.BackendPasses.Has(platform.RegisterAllocation)
}

// compile fills in the unit of a function. After an error the worker must not be used again.
func (w *worker) compile(symbol ssa.Symbol) (err error) {
	definition, current := &w.module.Symbols[symbol], ""
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in %s of %s: %v", current, definition.Name, fault)
		}
	}()
	w.unit, w.source = &w.units[symbol], definition.Func
	passes := w.plan.Profile().BackendPasses
	for _, stage := range stages {
		if passes&stage.with != stage.with || passes&stage.without != 0 || stage.verifying && !w.options.Verify {
			continue
		}
		current = stage.name
		switch err := stage.run(w); {
		case errors.Is(err, mach.ErrLargeFrame):
			return report.Refuse(w.module, w.source, w.source.Pos, err.Error())
		case err != nil && stage.refuses:
			return fmt.Errorf("%w in %s of %s: %w", errors.ErrUnsupported, current, definition.Name, err)
		case err != nil:
			return fmt.Errorf("%s of %s: %w", current, definition.Name, err)
		}
	}
	return nil
}
