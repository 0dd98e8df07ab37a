package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/secc-lang/secc/internal/ast"
	"github.com/secc-lang/secc/internal/check"
	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/source"
	"github.com/secc-lang/secc/internal/testrun"
)

// TestOptions say how tests are run, and where and how their results are written.
type TestOptions = testrun.Options

// TestSummary counts the top-level tests of a run.
type TestSummary = testrun.Summary

// Tests is the selected tests of some modules.
type Tests struct {
	Diagnostics Diagnostics
	Timings     []Timing

	filter   *regexp.Regexp
	suites   []*suite // of the modules that have selected tests
	excluded int
}

type suite struct {
	testrun.Suite
	result *Result
}

// CheckTests checks the modules that the paths name, with their test files, and generates nothing.
// No path means the whole project. If filter is not nil, it selects the tests whose name, or whose
// `module :: name`, holds a match. options.Path is ignored. The result is never nil.
func CheckTests(options Options, paths []string, filter *regexp.Regexp) (*Tests, error) {
	return gatherTests(options, paths, filter, false)
}

// CompileTests is CheckTests, but also builds a program from each module's selected tests.
func CompileTests(options Options, paths []string, filter *regexp.Regexp) (*Tests, error) {
	return gatherTests(options, paths, filter, true)
}

func gatherTests(options Options, paths []string, filter *regexp.Regexp, generate bool) (*Tests, error) {
	options.Emit, options.Platform.Runs = Executable, true
	modules, report, err := selectTests(options, paths)
	t := &Tests{Diagnostics: report, filter: filter}
	for i := 0; i < len(modules) && err == nil; i++ {
		next, excluded := &suite{}, t.excluded
		result, failure := withCache(modules[i], run, func(s *session) error {
			*next, t.excluded = suite{}, excluded // it may run twice
			return t.build(s, next, generate)
		})
		next.result, next.Connect, err = result, result.Connect, failure
		t.Diagnostics, t.Timings = t.Diagnostics.Merge(next.result.labelled(false)), append(t.Timings, next.result.Timings...)
		if next.Image = next.result.Output; len(next.Tests) > 0 {
			t.suites = append(t.suites, next)
		}
	}
	return t, err
}

func (t *Tests) build(s *session, built *suite, generate bool) error {
	s.onLoad = func(entry *module) {
		s.onLoad = nil
		t.choose(s, entry, built)
	}
	if !generate {
		return s.checkOnly()
	}
	lowered, err := s.lower((*loader).openEntry, forChecking, s.helpers())
	if err != nil || len(built.Tests) == 0 {
		return err
	}
	return s.compileIR(lowered)
}

// compileTests builds a target of kind `test`, whose program runs all the tests of its module.
func (s *session) compileTests() error {
	built := &suite{}
	err := (&Tests{}).build(s, built, true)
	if err == nil && len(built.Tests) == 0 {
		s.diagnostics.Errorf(diag.InvalidEntryPoint, source.Span{}, "`%s` has no test to run on %s", s.options.Path, s.plan.Name()).
			Helpf("a target of kind `test` runs the tests in its module's `_test.sec` files")
		return errReported
	}
	return err
}

// choose decides which of the entry module's tests its program runs.
func (t *Tests) choose(s *session, entry *module, built *suite) {
	names, files := s.reportedNames(), &s.files
	built.Rename = func(name string) string { return cmp.Or(names[name], name) }
	built.Locate = func(pos source.Pos) source.Position {
		position := files.Position(pos)
		position.File = built.Rename(position.File)
		return position
	}
	built.IsVirtual = s.plan.IsVirtual()
	built.Command, built.Module = built.command, s.options.place.module
	wholeModule := disk.IsFolder(s.options.Path)
	for _, file := range entry.trees {
		if built.Module == "" {
			built.Module = file.Module.Text
		}
		if !wholeModule && filepath.Base(file.Source.Name) != filepath.Base(s.options.Path) {
			continue
		}
		for _, declaration := range file.Declarations {
			switch test, isTest := declaration.(*ast.Test); {
			case !isTest || !t.selects(built.Module, test.Title.Value):
			case !slices.Contains(entry.Files, file) || !check.Selected(test.Attributes, s.plan, &diag.List{}):
				t.excluded++
			default:
				entry.Tests = append(entry.Tests, test)
				built.Tests = append(built.Tests, testrun.Test{Name: test.Title.Value, Position: built.Locate(test.Start)})
			}
		}
	}
}

func (t *Tests) selects(module, name string) bool {
	return t.filter == nil || t.filter.MatchString(name) || t.filter.MatchString(module+testrun.Separator+name)
}

// reportedNames maps a file's name in the project to its path from the current folder, if it lies below that.
func (s *session) reportedNames() map[string]string {
	names := map[string]string{}
	for file, name := range s.shownAs {
		if filepath.IsLocal(name) {
			names[file.Name] = name
		}
	}
	return names
}

// command runs an image in the module's folder.
func (b *suite) command(ctx context.Context, image []byte) (*exec.Cmd, func()) {
	b.result.Output = image
	command, remove := b.result.Command(ctx)
	if command != nil {
		command.Dir = b.result.options.place.folder()
	}
	return command, remove
}

// Count returns how many tests are selected.
func (t *Tests) Count() (count int) {
	for _, each := range t.suites {
		count += len(each.Tests)
	}
	return count
}

// List writes the identities of the selected tests. The error is a failure to write.
func (t *Tests) List(options TestOptions) error {
	runner := testrun.NewRunner(options)
	for _, each := range t.suites {
		runner.List(&each.Suite)
	}
	return runner.Err()
}

// Run runs what CompileTests has built, and writes the results and a summary. It runs nothing if
// there are errors, and adds one if tests cannot be run. The error is that of ctx, or a failure to write.
func (t *Tests) Run(ctx context.Context, options TestOptions) (TestSummary, error) {
	runner := testrun.NewRunner(options)
	if runner.Excluded = t.excluded; t.Diagnostics.Failed() {
		runner.Status = testrun.CompilationFailed
	}
	for i := 0; i < len(t.suites) && runner.Status == ""; i++ {
		each := t.suites[i]
		switch err := runner.Run(ctx, &each.Suite); {
		case ctx.Err() != nil:
			return runner.Summary, ctx.Err()
		case errors.Is(err, testrun.ErrUnavailable):
			runner.Status = testrun.ExecutionUnavailable
		case err != nil:
			runner.Status = testrun.ExecutionFailed
			each.result.fail(&diag.Diagnostic{ID: diag.CannotRun, Message: fmt.Sprintf("cannot run the tests of `%s`: %v", each.Module, err)})
		}
		t.Diagnostics = t.Diagnostics.Merge(each.result.labelled(false))
	}
	if t.filter != nil {
		runner.Finish("no tests match")
	} else {
		runner.Finish("no tests found")
	}
	return runner.Summary, runner.Err()
}
