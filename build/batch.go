package build

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/manifest"
	"github.com/secc-lang/secc/internal/state"
)

// Batch is the outcome of several compilations, which fail independently.
type Batch struct {
	// Diagnostics has those of the project and of all the results. Where there are several
	// variants, each names its own.
	Diagnostics Diagnostics
	Results     []*Result
}

// Progress says how far a batch has come.
type Progress struct {
	Done, Total     int
	Target, Variant string // of the next result
}

// Resolve returns the plan of every target and variant that Build would compile. The batch is never nil.
func Resolve(options Options) (*Batch, error) {
	b, all, err := selectAll(options, false)
	if len(all) == 0 {
		return b.Batch, err
	}
	b.run(all, func(each Options) (*Result, error) {
		return runWithoutCode(each, func(*session) error { return nil })
	}, nil)
	return b.finish()
}

// CheckAll is Check for every variant. In a whole project it also checks, for one variant, the
// modules that no target imports. The batch is never nil.
func CheckAll(options Options) (*Batch, error) {
	b, all, err := selectAll(options, true)
	if len(all) == 0 {
		return b.Batch, err
	}
	if !b.whole {
		b.run(all, checkOne, nil)
		return b.finish()
	}
	if len(b.targets) > 0 {
		b.run(all, checkOne, nil)
	}
	if options.Tests {
		var variants []string
		for _, each := range all {
			if variant := each.Platform.Variant; !slices.Contains(variants, variant) {
				variants = append(variants, variant)
				b.run(slices.DeleteFunc(b.testViews(options, variant), func(view Options) bool { return view.place.target != nil }), checkOne, nil)
			}
		}
	}
	b.checkUnreached(all)
	return b.finish()
}

func (b *batch) checkUnreached(all []Options) {
	variant, reached, known := preferNative(all).Platform.Variant, map[string]bool{}, 0
	for _, importPath := range b.tree.Modules() {
		for ; known < len(b.Results); known++ {
			if result := b.Results[known]; result.plan == nil && !result.skipped {
				return // what that target reaches is unknown
			}
			for _, module := range b.Results[known].reached {
				reached[module] = true
			}
		}
		if !reached[importPath] && !b.isTestOnly(importPath) && b.tree.List(importPath).HasProduction() && len(b.targetsOf(importPath)) == 0 {
			each := b.optionsFor(b.options, importPath, nil, variant)
			each.place.unlessProgram = true
			b.run([]Options{each}, checkOne, nil)
		}
	}
}

// Build compiles every target and variant that the options select, in parallel, and saves each
// output that succeeds. A single output that is text is left unsaved, unless a file is named.
// The batch is never nil.
func Build(options Options) (*Batch, error) {
	b, all, err := selectAll(options, false)
	var counted *counters
	if len(countersOf(all)) > 0 {
		if counted = lockCounters(b); counted == nil {
			return b.finish()
		}
		defer counted.unlock()
		// Another build may have held the lock, and advanced them.
		if b, all, err = selectAll(options, false); !counted.reserve(b, all) {
			return b.finish()
		}
	}
	switch {
	case len(all) == 0:
		return b.Batch, err
	case len(all) > 1 && options.Output != "":
		return b.Batch, &ChoiceError{"-o names one file, but there are several outputs; the choices are:" + listChoices(all)}
	case len(all) == 1 && options.Output == "" && options.Emit.IsText():
		b.options.Output = Unsaved
	}
	b.total = len(all)
	for _, wave := range inWaves(all) {
		b.run(wave, compileOne, b.save)
	}
	if counted != nil && !b.failed {
		counted.advance(b)
	}
	return b.finish()
}

// inWaves groups compilations so that each comes after the libraries that it may use.
func inWaves(all []Options) (waves [][]Options) {
	var libraries, others []Options
	for _, each := range all {
		if each.Emit == Library {
			libraries = append(libraries, each)
		} else {
			others = append(others, each)
		}
	}
	for len(libraries) > 0 {
		var ready, waiting []Options
		for _, each := range libraries {
			if slices.ContainsFunc(libraries, each.listsOutputOf) {
				waiting = append(waiting, each)
			} else {
				ready = append(ready, each)
			}
		}
		if len(ready) == 0 { // they list each other, and each will say what it lacks
			ready, waiting = waiting, nil
		}
		waves, libraries = append(waves, ready), waiting
	}
	return append(waves, others)
}

// listsOutputOf reports whether a target has an input from the folder of another's outputs.
func (o Options) listsOutputOf(other Options) bool {
	target, producer := o.place.target, other.place.target
	if target == nil || producer == nil || target == producer {
		return false
	}
	folder := disk.Absolute(filepath.Join(o.place.root, manifest.OutputFolder, producer.Key))
	return slices.ContainsFunc(target.Inputs(o.Platform.Variant), func(input manifest.Input) bool {
		return strings.HasPrefix(disk.Absolute(input.Path), folder+string(filepath.Separator))
	})
}

// batch is a Batch in the making.
type batch struct {
	*Batch
	scope
	options Options
	total   int
	failed  bool
	bug     error
}

// selectAll returns no compilations if there is an error, or one among the diagnostics.
func selectAll(options Options, everyVariant bool) (*batch, []Options, error) {
	b := &batch{Batch: &Batch{}, options: options}
	if b.scope, b.Diagnostics = locate(options.Path); b.Diagnostics.Failed() {
		return b, nil, nil
	}
	all, err := b.compilations(options, everyVariant)
	return b, all, err
}

// run does work on compilations in parallel, and takes their results in order, so that what a
// batch reports and what it skips never depends on timing. keep, if not nil, gets each good one.
func (b *batch) run(all []Options, work func(Options) (*Result, error), keep func(*Result)) {
	type outcome struct {
		result *Result
		err    error
	}
	workers := cmp.Or(max(b.options.Workers, 0), runtime.GOMAXPROCS(0))
	lanes := min(workers, len(all))
	outcomes := make([]chan outcome, len(all))
	for i := range outcomes {
		outcomes[i] = make(chan outcome, 1)
	}
	var next atomic.Int64
	var stopped atomic.Bool
	stopped.Store(b.failed && b.options.FailFast)
	for range lanes {
		go func() {
			for i := int(next.Add(1)) - 1; i < len(all); i = int(next.Add(1)) - 1 {
				each, done := all[i], outcome{result: newResult(all[i])}
				each.Workers, each.abandoned = (workers+lanes-1)/lanes, stopped.Load
				done.err = guard(func() (err error) { done.result, err = work(each); return err })
				outcomes[i] <- done
			}
		}()
	}
	b.total = max(b.total, len(b.Results)+len(all))
	for i, each := range all {
		if b.options.Progress != nil {
			b.options.Progress(Progress{len(b.Results), b.total, each.Platform.ProjectTarget, each.Platform.Variant})
		}
		done := <-outcomes[i]
		if stopped.Load() || done.result.skipped {
			done = outcome{result: newResult(each)}
			done.result.skipped = true
		} else if keep != nil && done.result.Output != nil {
			keep(done.result)
		}
		b.Results, b.bug = append(b.Results, done.result), cmp.Or(b.bug, done.err)
		b.failed = b.failed || done.err != nil || done.result.Diagnostics.Failed()
		stopped.Store(b.failed && b.options.FailFast)
	}
}

func (b *batch) save(result *Result) {
	switch name := result.DefaultName(); {
	case b.options.Output == Unsaved:
	case b.options.Output != "" || !result.options.place.isProduct:
		result.Save(cmp.Or(b.options.Output, name))
	default:
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			result.failToWrite(name, err)
			return
		}
		err := state.Record(b.root, func() []state.Output { result.Save(name); return result.written })
		if err != nil && len(result.written) > 0 {
			result.fail(&diag.Diagnostic{ID: diag.UntrackedFile, Severity: diag.Warning,
				Message: "cannot record `" + name + "`, so `secc clean` will not remove it: " + disk.Reason(err)})
		}
	}
}

func (b *batch) finish() (*Batch, error) {
	several := slices.ContainsFunc(b.Results, func(result *Result) bool {
		return result.Variant != b.Results[0].Variant || result.Target != b.Results[0].Target && result.Target != ""
	})
	var all Diagnostics
	for _, result := range b.Results {
		all = append(all, result.labelled(several)...)
	}
	b.Diagnostics = b.Diagnostics.Merge(all)
	return b.Batch, b.bug
}

// labelled returns the diagnostics with the name of the variant in those of the platform, or in all.
func (r *Result) labelled(all bool) Diagnostics {
	report := slices.Clone(r.Diagnostics)
	for i, entry := range report {
		if r.Variant != "" && (all || entry.ID.Category() != "") {
			report[i] = entry.InVariant(r.Target, r.Variant)
		}
	}
	return report
}
