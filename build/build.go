// Package build is the Go API of secc. It drives a program from its source files through every
// stage, and writes or runs the result.
//
//	result, err := build.Compile(build.Options{Path: "hello.sec"})
//	if err == nil && !result.Diagnostics.Failed() {
//		result.Save("hello")
//	}
//	result.Diagnostics.WriteText(os.Stderr, build.Style{})
//
// Whatever is wrong with the program or the configuration is a diagnostic. A Go error is a
// *ChoiceError, a mistake in the options, or else an *InternalError, a bug in secc.
package build

import (
	"time"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/state"
	"github.com/secc-lang/secc/platform"
	"github.com/secc-lang/secc/ssa"
)

// Options describe a build.
type Options struct {
	// Path is a `.sec` file, a module's folder or the name of a target; to compile, also a `.ssa`
	// file. Empty means the project around the current folder, or else that folder.
	Path string
	// Platform is the command line's part of each request. The manifest's part is filled in.
	Platform platform.Request
	Filter   Filter
	Emit     Emit
	// CC is the compiler of the back end `c`, with any flags. Empty means $CC, or else `cc`.
	CC      string
	Tests   bool // read the test files too
	Workers int  // 0 means one for each processor; the output does not depend on it
	Verify  bool // check the IR after every pass, and the register allocation
	// Cache is the folder in which results are kept for later builds, such as DefaultCache(). The output
	// does not depend on what it holds. Empty means none, and so does Verify.
	Cache string

	KeepIntermediates bool // Save also writes the IR, the object, the map and the evidence beside the output

	// The rest concerns the functions that return a Batch.

	Output      string         // the file for the only output, or Unsaved; empty for the default place
	FailFast    bool           // skip all that comes after the first failure
	BuildNumber *int64         // if not nil, replaces the manifest's, and no counter is advanced
	Progress    func(Progress) // if not nil, is told what the batch waits for; never from two goroutines

	place     place
	editing   *editing    // nil unless an editor asks
	abandoned func() bool // if not nil, says that the result is no longer wanted
}

// Unsaved, as Options.Output, leaves the output in its Result.
const Unsaved = "-"

// Filter chooses among the variants of a manifest. An empty field passes all.
type Filter struct {
	Variants []string
	OS, Arch string
}

// ChoiceError says that the options select no variant or target, or several where one is needed.
type ChoiceError struct{ Message string }

func (e *ChoiceError) Error() string { return e.Message }

// Diagnostics is a sorted list of errors and warnings, which can write itself as text or JSON.
type Diagnostics = diag.Report

// Style says how Diagnostics are written as text.
type Style = diag.Style

// Timing is the wall-clock time of one stage.
type Timing struct {
	Stage    string
	Duration time.Duration
}

// Result is the outcome of one compilation.
type Result struct {
	Diagnostics Diagnostics
	Timings     []Timing
	Reuse       []string // sentences on what the cache supplied, and why not the rest
	Output      []byte   // nil after Check, or if there are errors
	Header      []byte   // the C declarations of a StaticLibrary that is built from Sec

	Target, Variant string // keys of the manifest; either may be empty
	Version         string // the target's
	File            string // where the output was saved, if it was

	options       Options
	plan          *platform.Plan
	inputs        []string // the paths of the files that were read
	reached       []string // the import paths of the project's modules among them
	intermediates []intermediate
	evidence      []byte // nil without an access plan
	written       []state.Output
	skipped       bool
	sourceRoot    string // absolute
	runningFile   string // where Command has put the output
}

func newResult(options Options) *Result {
	result := &Result{options: options, Target: options.Platform.ProjectTarget, Variant: options.Platform.Variant}
	if target := options.place.target; target != nil {
		version := target.Version
		if options.BuildNumber != nil {
			version.Build = *options.BuildNumber
		}
		result.Version = version.String()
	}
	return result
}

// Plan returns nil if the plan could not be resolved.
func (r *Result) Plan() *platform.Plan { return r.plan }

// Skipped reports whether Options.FailFast left the compilation out.
func (r *Result) Skipped() bool { return r.skipped }

// Check reports the errors of one program or module, and generates nothing. It chooses among
// variants as Compile does. The result is never nil.
func Check(options Options) (*Result, error) { return runOne(options, checkOne) }

// Compile builds one program, and writes nothing. Of several variants or targets it takes the
// one that runs natively, and returns a *ChoiceError unless exactly one does. The result is never nil.
func Compile(options Options) (*Result, error) { return runOne(options, compileOne) }

func runOne(options Options, work func(Options) (*Result, error)) (*Result, error) {
	named, report := locate(options.Path)
	if report.Failed() {
		return &Result{Diagnostics: report}, nil
	}
	candidates, err := named.compilations(options, false)
	if err == nil {
		options, err = chooseOne(candidates)
	}
	if err != nil {
		return &Result{Diagnostics: report}, err
	}
	result, err := work(options)
	result.Diagnostics = report.Merge(result.labelled(false))
	return result, err
}

func checkOne(options Options) (*Result, error) {
	return withCache(options, runWithoutCode, (*session).checkOnly)
}

func compileOne(options Options) (*Result, error) {
	if options.Emit == Library {
		return runWithoutCode(options, (*session).compileLibrary)
	}
	return withCache(options, run, (*session).compile)
}

// CompileModule builds IR from any front end, and uses the module up. It ignores options.Path.
//
// An executable starts at the module's exported `_start` if it has one, and otherwise calls its
// exported `main`. Helpers such as ssa.HelperPanic are supplied unless the module defines them.
// The result is never nil.
func CompileModule(module *ssa.Module, options Options) (*Result, error) {
	options.Path = entryName
	return run(options, func(s *session) error {
		if err := s.stage("verify", func() error { s.checkIR(module); return nil }); err != nil {
			return err
		}
		return s.compileIR(module)
	})
}
