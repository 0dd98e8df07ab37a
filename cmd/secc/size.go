package main

import (
	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newSizeCommand() *cobra.Command {
	var flags reporter
	var page string
	command := &cobra.Command{
		Use:   "size FILE [--html OUT]",
		Short: "Show the flash, RAM and stack that a program takes",
		Long: "Show the flash, RAM and worst-case stack of an ELF executable that secc has built,\n" +
			"against the device's budgets, by module and function.",
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if page != "" {
				if err := flags.produce(onFile(build.SizePage, paths[0]), destination{file: page, isText: true}); err != nil || page == build.Unsaved {
					return err
				}
			}
			return flags.produce(onFile(build.Size, paths[0]), destination{isText: true})
		},
	}
	command.Flags().StringVar(&page, "html", "", "also write a page with a treemap to this `file`, or only that to standard output with -")
	return command
}
