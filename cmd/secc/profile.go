package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newProfileCommand() *cobra.Command {
	var flags reporter
	var forPprof string
	command := &cobra.Command{
		Use:   "profile [FILE] [--pprof OUT]",
		Short: "Show the counters of an instrumented program",
		Long: "Show the counters that a program built with --instrument has written as it exited.\n\n" +
			"FILE is by default where the program writes them: $SECC_PROFILE, or else secc.profile.",
		Args: atMostOnePath,
		RunE: func(_ *cobra.Command, paths []string) error {
			path := cmp.Or(first(paths), os.Getenv("SECC_PROFILE"), "secc.profile")
			if forPprof != "" {
				return flags.produce(onFile(build.ProfileForPprof, path), destination{file: forPprof})
			}
			return flags.produce(onFile(build.Profile, path), destination{isText: true})
		},
	}
	command.Flags().StringVarP(&forPprof, "pprof", "o", "", "write this `file` for go tool pprof, in place of the text")
	return command
}
