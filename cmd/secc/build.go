package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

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
	to := destination{options.Output, options.Emit.IsText()}
	if err := to.check(); err != nil {
		return err
	}
	batch, err := f.runBatch(options, "building", build.Build)
	printed := to.isPrinted() && len(batch.Results) <= 1
	if printed && len(batch.Results) == 1 {
		return f.print(batch.Results[0].Output, batch.Diagnostics, err)
	}
	defer printSummary(batch)
	if printed {
		return f.report(batch.Diagnostics, os.Stderr, err)
	}
	return f.report(batch.Diagnostics, os.Stdout, err)
}
