package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/project"
)

func newCleanCommand() *cobra.Command {
	var verbose, cache bool
	command := &cobra.Command{
		Use:   "clean [PATH]",
		Short: "Remove what builds have written to the project's bin folder",
		Long: "Remove what builds have written to the project's bin folder.\n\n" +
			"PATH is a folder of the project, or a target. Files that secc did not write, and outputs\n" +
			"that have changed since, stay where they are.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if cache {
				return clearCache()
			}
			cleaning := project.Clean(first(paths))
			for _, name := range cleaning.Removed {
				if verbose {
					fmt.Fprintf(os.Stderr, "removed %s\n", name)
				}
			}
			for _, name := range cleaning.Kept {
				fmt.Fprintf(os.Stderr, "kept %s, which has changed since it was built\n", name)
			}
			switch count := len(cleaning.Removed); {
			case cleaning.Diagnostics.Failed():
			case cleaning.Root == "":
				fmt.Fprintln(os.Stderr, "nothing to clean: this folder is in no project")
			case count == 1:
				fmt.Fprintln(os.Stderr, "removed 1 file")
			default:
				fmt.Fprintf(os.Stderr, "removed %d files\n", count)
			}
			return new(reporter).report(cleaning.Diagnostics, os.Stderr, nil)
		},
	}
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "name each file")
	command.Flags().BoolVar(&cache, "cache", false, "empty the cache that all projects share, instead")
	return command
}

func clearCache() error {
	folder := build.DefaultCache()
	if folder == "" {
		fmt.Fprintln(os.Stderr, "nothing to clean: there is no cache folder")
		return nil
	}
	size, err := build.ClearCache(folder)
	if err != nil {
		fmt.Fprintf(os.Stderr, "error: cannot empty the cache: %v\n", err)
		return exitError{statusFailure}
	}
	fmt.Fprintf(os.Stderr, "removed %d bytes from %s\n", size, folder)
	return nil
}
