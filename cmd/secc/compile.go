package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newCheckCommand() *cobra.Command {
	var flags compileFlags
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report errors, and generate nothing",
		Long: "Report errors for every variant, and generate nothing.\n\n" +
			"Each PATH is a .sec file, a module's folder or a target, and is checked by itself.\n" +
			"Without one, the whole project is checked.",
		RunE: func(_ *cobra.Command, paths []string) error {
			var diagnostics build.Diagnostics
			for paths = expandGlobs(paths); ; paths = paths[1:] {
				batch, err := flags.runBatch(flags.optionsFor(paths), "checking", build.CheckAll)
				if diagnostics = diagnostics.Merge(batch.Diagnostics); err != nil || len(paths) <= 1 {
					return flags.report(diagnostics, os.Stdout, err)
				}
			}
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&flags.options.Tests, "tests", false, "check the test files too")
	return command
}

// expandGlobs expands the patterns that a shell has left alone.
func expandGlobs(patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		if _, err := os.Lstat(pattern); err == nil || len(matches) == 0 {
			matches = []string{pattern}
		}
		paths = append(paths, matches...)
	}
	return paths
}

func newBuildCommand() *cobra.Command {
	var flags compileFlags
	var number int64
	emit := choice{words: []string{
		build.Executable: "exe", build.Object: "obj", build.Assembly: "asm", build.IR: "ssa",
		build.StaticLibrary: "staticlib", build.Map: "map", build.Library: "seclib", build.Binary: "bin", build.IntelHex: "hex",
		build.Evidence: "evidence", build.CSource: "c",
	}}
	command := &cobra.Command{
		Use:   "build [PATH]",
		Short: "Build a program, or the targets of a project",
		Long: "Build a program, or the targets of a project.\n\n" +
			"PATH is a .sec file, the folder of `module main`, a .ssa file, or a target, whose variants\n" +
			"are all built. Without it, all targets of the project are.",
		Args: atMostOnePath,
		RunE: func(command *cobra.Command, paths []string) error {
			options := flags.optionsFor(paths)
			options.Emit = build.Emit(emit.index)
			if number < 0 {
				return errors.New("--build-number takes a number from 0 up")
			} else if command.Flags().Changed("build-number") {
				options.BuildNumber = &number
			}
			return flags.build(options)
		},
	}
	flags.addTo(command)
	own := command.Flags()
	own.StringVarP(&flags.options.Output, "output", "o", "", "the `file` to write, or - for standard output, where asm, ssa and map go by default")
	own.BoolVar(&flags.options.FailFast, "fail-fast", false, "skip the variants and targets after the first that fails")
	own.BoolVar(&flags.options.KeepIntermediates, "keep-intermediates", false, "keep the IR, the object, the map and the evidence beside the output")
	own.Int64Var(&number, "build-number", 0, "use this build `number`, and advance no counter")
	emit.addTo(command, "emit", "what to generate")
	return command
}

func (f *compileFlags) build(options build.Options) error {
	if err := checkPrintable(options); err != nil {
		return err
	}
	batch, err := f.runBatch(options, "building", build.Build)
	printed := options.Output == build.Unsaved || options.Output == "" && options.Emit.IsText() && len(batch.Results) <= 1
	if printed && len(batch.Results) == 1 {
		return f.print(batch.Results[0].Output, batch.Diagnostics, err)
	}
	defer printSummary(batch)
	if printed {
		return f.report(batch.Diagnostics, os.Stderr, err)
	}
	return f.report(batch.Diagnostics, os.Stdout, err)
}

func checkPrintable(options build.Options) error {
	if options.Output == build.Unsaved && !options.Emit.IsText() && isTerminal(os.Stdout) {
		return errors.New("`-o -` would print a binary file on the terminal; redirect it, or name a file")
	}
	return nil
}

// print writes an output to standard output, unless its build failed.
func (f *compileFlags) print(output []byte, diagnostics build.Diagnostics, bug error) error {
	if err := f.report(diagnostics, os.Stderr, bug); err != nil {
		return err
	}
	_, err := os.Stdout.Write(output)
	return written(err)
}

// produce runs a step that has one output, and puts that where the -o flag says.
func (f *compileFlags) produce(options build.Options, output string, run func(build.Options) (*build.Result, error)) error {
	if options.Output = output; output == "" && options.Emit.IsText() {
		options.Output = build.Unsaved
	}
	if err := checkPrintable(options); err != nil {
		return err
	}
	result, err := run(options)
	f.printTimings(result.Timings, result.Reuse...)
	if options.Output == build.Unsaved {
		return f.print(result.Output, result.Diagnostics, err)
	}
	if result.Output != nil {
		result.Save(output)
	}
	return f.report(result.Diagnostics, os.Stdout, err)
}

func atMostOnePath(_ *cobra.Command, paths []string) error {
	if len(paths) > 1 {
		return errors.New("name one file, folder or target; to build several files together, name their folder")
	}
	return nil
}
