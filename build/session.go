package build

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/secc-lang/secc/internal/config"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/mir"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/platform"
)

// InternalError is a bug in secc.
type InternalError struct {
	Stage string
	Cause error
	Stack []byte // of the Go panic, if it was one that the driver caught
}

func (e *InternalError) Error() string { return fmt.Sprintf("in stage %s: %v", e.Stage, e.Cause) }

func (e *InternalError) Unwrap() error { return e.Cause }

// errReported stops a build whose diagnostics say why.
var errReported = errors.New("the program has errors")

// session is the state of one build.
type session struct {
	*Result
	files         source.FileSet
	shownAs       map[*source.File]string
	archived      map[*source.File]bool // the files that come from a .seclib
	sourceBytes   int64
	isForeignIR   bool                   // secc has not made the module itself
	externs       map[string]source.Span // where the program declares the symbols that it leaves to others
	handlers      []mir.Handler
	foreignStacks map[string]int64    // what their `@stack` promises
	loaded        []*module           // dependencies first
	onLoad        func(entry *module) // if not nil, sees the entry module before it is checked
	cache         *recollection       // nil if there is none
	diagnostics   diag.List
	problems      config.Problems // those that point into the manifest
}

// run resolves the plan, and then runs a pipeline that generates code.
func run(options Options, pipeline func(*session) error) (*Result, error) {
	return runWithoutCode(options, func(s *session) error {
		if err := s.refusal(s.plan.Buildable()); err != nil {
			return err
		}
		if s.checkOutputKind(); s.diagnostics.ErrorCount() > 0 {
			return errReported
		}
		return pipeline(s)
	})
}

// runWithoutCode is run for a pipeline that needs no back end.
func runWithoutCode(options Options, pipeline func(*session) error) (*Result, error) {
	return begin(options, func(s *session) error {
		if err := s.stage("plan", s.resolve); err != nil {
			return err
		}
		return pipeline(s)
	})
}

// begin runs a pipeline in a new session, and gathers its result.
func begin(options Options, pipeline func(*session) error) (*Result, error) {
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	s := &session{Result: newResult(options), shownAs: map[*source.File]string{}, archived: map[*source.File]bool{}}
	err := pipeline(s)
	found := slices.DeleteFunc(slices.Clone(s.diagnostics.Items()), s.isLibraryWarning)
	s.Diagnostics = s.Diagnostics.Merge(s.problems.Report()).
		Merge(diag.NewReport(found, &s.files, func(file *source.File) string { return cmp.Or(s.shownAs[file], file.Name) }))
	if err != nil {
		s.Output = nil
	}
	if errors.Is(err, errReported) {
		err = nil
	}
	return s.Result, err
}

// stage times one step. It returns errReported if there are errors after it.
func (s *session) stage(name string, work func() error) error {
	if err := s.tolerantStage(name, work); err != nil {
		return err
	}
	if s.diagnostics.ErrorCount() > 0 || s.problems.Failed() {
		return errReported
	}
	return nil
}

// tolerantStage is stage for a step after whose errors the next one can find more.
func (s *session) tolerantStage(name string, work func() error) error {
	if abandoned := s.options.abandoned; abandoned != nil && abandoned() {
		return errReported
	}
	start := time.Now()
	err := guard(work)
	s.Timings = append(s.Timings, Timing{name, time.Since(start)})
	if err == nil || errors.Is(err, errReported) || errors.Is(err, errRecalled) {
		return err
	}
	internal, isPanic := errors.AsType[*InternalError](err)
	if !isPanic {
		internal = &InternalError{Cause: err}
	}
	internal.Stage = name
	return internal
}

// guard turns a panic into an error.
func guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &InternalError{Cause: fmt.Errorf("%v%s", cause, panicSite()), Stack: debug.Stack()}
		}
	}()
	return work()
}

// panicSite names the function that is panicking, for a deferred function that has recovered.
func panicSite() string {
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(" (%s, line %d)", frame.Function[strings.LastIndex(frame.Function, "/")+1:], frame.Line)
		}
	}
	return ""
}

// inParallel calls work with every index below count.
func (s *session) inParallel(count int, work func(index int)) error {
	var group errgroup.Group
	group.SetLimit(s.options.Workers)
	for index := range count {
		group.Go(func() error {
			return guard(func() error { work(index); return nil })
		})
	}
	return group.Wait()
}

func (s *session) resolve() (err error) {
	s.inputs = append(s.inputs, s.deviceFiles()...)
	s.plan, err = platform.Resolve(s.options.Platform)
	return s.refusal(err)
}

// deviceFiles returns the paths of the user's device files, which no output may replace.
func (s *session) deviceFiles() (names []string) {
	if project := s.options.place.project; project != nil {
		names = slices.Clone(project.DeviceFiles)
	}
	// Anything else is a device's name, which may well be that of the output too.
	if name := s.options.Platform.Device; filepath.Base(name) != name || strings.EqualFold(filepath.Ext(name), ".toml") {
		names = append(names, name)
	}
	return names
}

// refusal turns an error of package platform into diagnostics.
func (s *session) refusal(err error) error {
	if refused, ok := errors.AsType[*platform.Error](err); ok {
		s.Diagnostics = s.Diagnostics.Merge(refused.Report())
		return errReported
	}
	return err
}

// fail adds an error that concerns no source text, once the build itself is over.
func (r *Result) fail(problem *diag.Diagnostic) {
	r.Diagnostics = r.Diagnostics.Merge(diag.NewReport([]*diag.Diagnostic{problem}, &source.FileSet{}, nil))
}
