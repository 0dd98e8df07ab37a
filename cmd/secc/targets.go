package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newTargetsCommand() *cobra.Command {
	var flags reporter
	var asJSON bool
	command := &cobra.Command{
		Use:   "targets",
		Short: "List the platforms, CPUs, features, devices and profiles",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			catalogue, diagnostics := build.Targets(".")
			if asJSON {
				err = printJSON(catalogue)
			} else {
				err = catalogue.WriteText(os.Stdout)
			}
			if err != nil {
				return written(err)
			}
			return flags.report(diagnostics, os.Stderr, nil)
		},
	}
	flags.addFormatTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
