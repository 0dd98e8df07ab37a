package main

import (
	"cmp"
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
		Long:  "Report errors, and generate nothing.\n\nEach PATH is a .sec file or a module's folder, and is checked by itself.",
		RunE: func(_ *cobra.Command, paths []string) error {
			var diagnostics build.Diagnostics
			for paths = expandGlobs(paths); ; paths = paths[1:] {
				result, err := build.Check(flags.optionsFor(paths))
				flags.printTimings(result.Timings)
				if diagnostics = diagnostics.Merge(result.Diagnostics); err != nil || len(paths) <= 1 {
					return flags.report(diagnostics, os.Stdout, err)
				}
			}
		},
	}
	flags.addTo(command)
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

const standardOutput = "-"

func newBuildCommand() *cobra.Command {
	var flags compileFlags
	var output string
	emit := choice{words: []string{
		build.Executable: "exe", build.Object: "obj", build.Assembly: "asm", build.IR: "ssa", build.StaticLibrary: "staticlib", build.Map: "map",
	}}
	command := &cobra.Command{
		Use:   "build [PATH]",
		Short: "Build a program",
		Long:  "Build a program.\n\nPATH is a .sec file, the folder of `module main`, or a .ssa file.",
		Args:  atMostOnePath,
		RunE: func(_ *cobra.Command, paths []string) error {
			options := flags.optionsFor(paths)
			options.Emit = build.Emit(emit.index)
			return flags.produce(options, output, build.Compile)
		},
	}
	flags.addTo(command)
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, or - for standard output, where asm, ssa and map go by default")
	emit.addTo(command, "emit", "what to generate")
	return command
}

// produce runs a build, and puts its output where the -o flag says.
func (f *compileFlags) produce(options build.Options, output string, run func(build.Options) (*build.Result, error)) error {
	if output == "" && options.Emit.IsText() {
		output = standardOutput
	}
	if output == standardOutput && !options.Emit.IsText() && isTerminal(os.Stdout) {
		return errors.New("`-o -` would print a binary file on the terminal; redirect it, or name a file")
	}
	result, err := run(options)
	f.printTimings(result.Timings)
	if output != standardOutput {
		if result.Output != nil {
			result.Save(cmp.Or(output, result.DefaultName()))
		}
		return f.report(result.Diagnostics, os.Stdout, err)
	}
	if err = f.report(result.Diagnostics, os.Stderr, err); err != nil {
		return err
	}
	_, err = os.Stdout.Write(result.Output)
	return written(err)
}

func atMostOnePath(_ *cobra.Command, paths []string) error {
	if len(paths) > 1 {
		return errors.New("a program is one file or one folder; to build several files together, name their folder")
	}
	return nil
}
