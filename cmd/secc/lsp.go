package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/internal/lsp"
	"github.com/secc-lang/secc/platform"
)

func newLSPCommand() *cobra.Command {
	var request platform.Request
	var variant string
	command := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor over standard input and output",
		Long:  "Speak the Language Server Protocol on standard input and output. An editor starts this command.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			err := lsp.Serve(os.Stdin, os.Stdout, lsp.Options{
				Workspace: build.NewWorkspace(request), Variant: variant, Version: fullVersion(), Cache: build.DefaultCache(),
			})
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitError{statusFailure}
			}
			return written(err)
		},
	}
	flags := command.Flags()
	flags.StringVar(&variant, "variant", "", "the `name` of the variant to start with, in the projects that have it")
	flags.StringVar(&request.Target, "target", "", "the `platform` or triple to check for")
	flags.StringVar(&request.Device, "device", "", "the `name` or the .toml file of the device to check for")
	flags.StringArrayVar(&request.Parameters, "param", nil, "the value of the parameter config.NAME, as `NAME=VALUE`")
	flags.Bool("stdio", true, "has no effect; some editors pass it")
	return command
}
