package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newAnalyzeCommand() *cobra.Command {
	var flags compileFlags
	var asJSON bool
	command := &cobra.Command{
		Use:     "analyze [PATH]",
		Aliases: []string{"analyse"},
		Short:   "Describe a program's modules, types, callables, closures and profile sites",
		Args:    atMostOnePath,
		RunE: func(_ *cobra.Command, paths []string) error {
			described, result, err := build.Analyze(flags.optionsFor(paths))
			if err = flags.report(result.Diagnostics, os.Stderr, err); err != nil {
				return err
			}
			if asJSON {
				return written(printJSON(described))
			}
			_, err = fmt.Print(described.Text())
			return written(err)
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
