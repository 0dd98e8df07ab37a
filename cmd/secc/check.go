package main

import (
	"os"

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
