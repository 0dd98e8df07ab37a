package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newLinkCommand() *cobra.Command {
	var flags compileFlags
	var output, entry string
	emit := choice{words: []string{"exe", "map"}}
	command := &cobra.Command{
		Use:   "link FILE... -o OUT",
		Short: "Link ELF objects and archives into a static executable",
		Long: "Link ELF objects and archives into a static executable.\n\n" +
			"Nothing is added: one of the files defines the entry point. Unless flags say otherwise,\n" +
			"the architecture and the ABI are those of the objects.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			options := flags.options
			if emit.String() == "map" {
				options.Emit = build.Map
			} else if output == "" {
				return errors.New("name the executable with `-o`")
			}
			link := func() (*build.Result, error) { return build.Link(paths, entry, options) }
			return flags.produce(link, destination{output, options.Emit.IsText()})
		},
	}
	flags.addLinkingTo(command)
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write, or - for standard output, where a map goes by default")
	command.Flags().StringVarP(&entry, "entry", "e", "", "the `symbol` at which the program starts (default: _start)")
	emit.addTo(command, "emit", "what to generate")
	return command
}

func newDisasmCommand() *cobra.Command {
	var flags reporter
	var output string
	command := &cobra.Command{
		Use:   "disasm FILE",
		Short: "List the machine code of an ELF executable, object or archive",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			return flags.produce(onFile(build.Disassemble, paths[0]), destination{file: output, isText: true})
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `file` to write (default: standard output)")
	return command
}
