package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/diag"
)

type testFlags struct {
	compileFlags
	run         build.TestOptions
	pattern     string
	seconds     float64
	list, noRun bool
}

func newTestCommand() *cobra.Command {
	var flags testFlags
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Build tests and run them",
		Long: "Build tests and run them, under QEMU if they are for another architecture.\n\n" +
			"Each PATH is a module's folder or a _test.sec file. With none, the whole project is tested.",
		RunE: func(command *cobra.Command, paths []string) error {
			return flags.execute(command.Context(), expandGlobs(paths))
		},
	}
	flags.addTo(command)
	set := command.Flags()
	set.StringVar(&flags.pattern, "run", "", "only the tests whose name, or whose \"module :: name\", holds a match of the `regexp`")
	set.BoolVar(&flags.list, "list", false, "print the selected tests, and run none")
	set.BoolVar(&flags.noRun, "no-run", false, "build the tests, and run none")
	set.BoolVar(&flags.run.JSON, "json", false, "print the results as JSON, one object a line")
	set.BoolVar(&flags.run.FailFast, "fail-fast", false, "start no test after one has failed")
	set.Float64Var(&flags.seconds, "timeout", 60, "the `seconds` that one test may take, or 0 for no limit")
	set.Lookup("verbose").Usage = "also print the logs of tests that do not fail, and the time of each stage"
	return command
}

func (f *testFlags) execute(ctx context.Context, paths []string) (err error) {
	var filter *regexp.Regexp
	if f.pattern != "" {
		if filter, err = regexp.Compile(f.pattern); err != nil {
			return fmt.Errorf("--run: %w", err)
		}
	}
	if f.seconds < 0 || math.IsNaN(f.seconds) {
		return errors.New("--timeout takes a number of seconds, or 0 for no limit")
	}
	const century = 100 * 365 * 24 * 60 * 60
	f.run.Timeout = time.Duration(math.Ceil(min(f.seconds, century) * float64(time.Second)))
	f.run.Stdout, f.run.Stderr, f.run.Verbose = os.Stdout, os.Stderr, f.verbose
	prepare := build.CompileTests
	if f.list {
		prepare = build.CheckTests
	}
	tests, err := prepare(f.options, paths, filter)
	if f.printTimings(tests.Timings); err != nil {
		return f.report(tests.Diagnostics, os.Stderr, err)
	}
	if f.list || f.noRun {
		if err = f.report(tests.Diagnostics, os.Stderr, nil); err == nil && f.list {
			err = written(tests.List(f.run))
		}
		if err == nil && filter != nil && tests.Count() == 0 {
			fmt.Fprintln(os.Stderr, "no tests match")
		}
	} else {
		err = f.runTests(ctx, tests)
	}
	if err == nil && filter != nil && tests.Count() == 0 {
		return exitError{statusUsage}
	}
	return err
}

// runTests prints warnings before the results, unless they are JSON: that is one document, so it comes last.
func (f *testFlags) runTests(ctx context.Context, tests *build.Tests) error {
	early := !f.printsJSON() && !tests.Diagnostics.Failed()
	if early {
		if err := f.report(tests.Diagnostics, os.Stderr, nil); err != nil {
			return err
		}
	}
	// With SIGPIPE caught, a closed pipe too lets the running test be ended and its files removed.
	stopping := slices.DeleteFunc([]os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}, signal.Ignored)
	ctx, stop := signal.NotifyContext(ctx, append(stopping, syscall.SIGPIPE)...)
	defer stop()
	summary, err := tests.Run(ctx, f.run)
	switch {
	case ctx.Err() != nil:
		return exitError{statusFailure}
	case err != nil:
		return written(err)
	case early:
		tests.Diagnostics = slices.DeleteFunc(tests.Diagnostics, func(entry diag.Entry) bool { return entry.Severity != diag.Error })
	}
	if err = f.report(tests.Diagnostics, os.Stderr, nil); err == nil && summary.Failed+summary.Faulted > 0 {
		return exitError{statusFailure}
	}
	return err
}
