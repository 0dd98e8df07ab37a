// Package opt is the optimiser. It takes a module as a front end builds it, and leaves one
// that a back end can compile: the same behaviour, the same first panic, and none of the
// closure and heap operations. The passes are listed in passes.go.
package opt

import (
	"github.com/secc-lang/secc/internal/memo"
	"github.com/secc-lang/secc/internal/stored"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Options control a run of the optimiser.
type Options struct {
	Level   platform.Optimization // as a plan's profile gives it
	Workers int                   // how many functions may be worked on at once; the result does not depend on it
	Verify  bool                  // run the verifier after every pass
	// InlineLocally keeps a function from being inlined into one whose file is in another folder.
	InlineLocally bool
	// OutlivesPanics says that code runs after a panic, and must find memory as the failing check left it.
	OutlivesPanics bool
	// KeepsClosures leaves OpCallClosure to the back end, and without optimisation OpMakeClosure too.
	KeepsClosures bool
	// Stored is secc's own: the cached form of the module, through which results are reused.
	Stored *stored.Bodies
}

// program is what the workers share. An entry of summaries is written once, by the worker
// that finishes the function, before any caller outside its cycle is started.
type program struct {
	module      *ssa.Module
	options     Options
	word        ssa.Type
	graph       *symbolGraph
	summaries   []summary
	extents     [][]savedExtent // of each function, between its early and late passes
	allBindings [][]ssa.Value   // likewise
	movesBytes  []bool          // by symbol: it is part of the helpers that copy and fill
	arguments   [][]cell        // by symbol: what all its calls pass
	keys        []memo.Key      // by symbol, if results are reused

	allocate, free ssa.Symbol
}

// stage is one round of work on every function that is reached.
type stage struct {
	passes  []pass
	isEarly bool // it takes callees first, and leaves findings for their callers
}

// Run optimises m in place. It is needed at platform.OptimizeNone too, where it only expands
// what back ends do not know, inlines transparent functions, and undefines what is not reached.
func Run(m *ssa.Module, options Options) error {
	p := &program{module: m, options: options, word: m.Word()}
	p.declareHeapHelpers()
	p.summaries, p.extents = make([]summary, len(m.Symbols)), make([][]savedExtent, len(m.Symbols))
	p.allBindings = make([][]ssa.Value, len(m.Symbols))
	workers := make([]worker, max(options.Workers, 1))
	for i := range workers {
		workers[i].program = p
	}
	run := func(s stage) error {
		err := p.graph.schedule(workers, s.isEarly, func(w *worker, f *ssa.Func) error { return w.reusing(f, s) })
		if err == nil {
			p.graph = pruneSymbols(m)
		}
		return err
	}
	p.graph = pruneSymbols(m)
	p.findKeys()
	if options.Level == platform.OptimizeNone {
		return run(stage{passes: requiredPasses, isEarly: true})
	}
	if err := run(stage{passes: earlyPasses, isEarly: true}); err != nil {
		return err
	}
	p.movesBytes = p.graph.reachedFrom(ssa.HelperMoveBytes, ssa.HelperFillBytes)
	p.findConstantArguments()
	return run(stage{passes: latePasses})
}
