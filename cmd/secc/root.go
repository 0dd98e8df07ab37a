package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/version"
)

// fullVersion adds the revision that the binary was built from, if Go recorded one.
func fullVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", version.Number, setting.Value)
			}
		}
	}
	return version.Number
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "secc",
		Short:         "secc compiles Sec to Linux programs, with no other tool",
		Example:       "  secc run hello.sec\n  secc build --release --target linux-arm32 hello.sec",
		Version:       fullVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          rejectUnknownCommand,
		RunE: func(command *cobra.Command, _ []string) error {
			fmt.Fprint(os.Stderr, command.UsageString())
			return exitError{statusUsage}
		},
	}
	root.SetVersionTemplate("secc {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version") // without cobra's -v, which elsewhere means --verbose
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(newCheckCommand(), newBuildCommand(), newRunCommand(), newTestCommand(), newInitCommand(), newCleanCommand(), newPlanCommand(), newTargetsCommand(), newDeviceCommand(),
		newLinkCommand(), newDisasmCommand(), newSizeCommand(), newBackendsCommand(), newAnalyzeCommand(), newProfileCommand(), newDiagnosticsCommand(), newLSPCommand(), &cobra.Command{
			Use:   "version",
			Short: "Print the version",
			Args:  cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				_, err := fmt.Println("secc", fullVersion())
				return written(err)
			},
		})
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			if command, _, err := root.Find(topic); err == nil && command != root {
				return nil
			}
			return rejectUnknownCommand(root, topic)
		}
	}
	return root
}

func rejectUnknownCommand(root *cobra.Command, arguments []string) error {
	if len(arguments) == 0 {
		return nil
	}
	name := arguments[0]
	if strings.HasSuffix(name, ".sec") {
		return fmt.Errorf("a command comes first: `secc run %[1]s`, `secc build %[1]s` or `secc check %[1]s`", name)
	}
	if name == "fmt" {
		return fmt.Errorf("`secc %s` is not implemented yet", name)
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(append(names, command.Name()), command.Aliases...)
	}
	return fmt.Errorf("unknown command `%s`%s", name, suggestion(name, names, ""))
}

// suggestion returns the end of a message about a misspelt name, or "".
func suggestion(name string, candidates []string, prefix string) string {
	if nearest, found := diag.Suggest(name, candidates); found {
		return "; did you mean `" + prefix + nearest + "`?"
	}
	return ""
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	advice := suggestion(unknown.GetSpecifiedName(), names, "--")
	if advice == "" && command.Name() == "run" {
		advice = "; the program's own arguments go after `--`"
	}
	return fmt.Errorf("%w%s", err, advice)
}

func newDiagnosticsCommand() *cobra.Command {
	var asJSON bool
	var image string
	command := &cobra.Command{
		Use:     "diagnostics [ID | CODE --elf FILE]",
		Aliases: []string{"explain"},
		Short:   "List the diagnostics, explain one, or decode the panic code of firmware",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, arguments []string) error {
			if image != "" {
				return explainPanic(arguments, image, asJSON)
			}
			definitions := diag.Definitions()
			if len(arguments) == 1 {
				definitions = slices.DeleteFunc(definitions, func(d diag.Definition) bool {
					return !strings.EqualFold(string(d.ID), arguments[0]) && d.Name != arguments[0]
				})
			}
			switch {
			case len(definitions) == 0:
				return fmt.Errorf("there is no diagnostic `%s`; `secc diagnostics` lists them", arguments[0])
			case asJSON:
				return written(diag.WriteCatalogueJSON(os.Stdout, definitions))
			case len(arguments) == 1:
				return written(diag.WriteExplanation(os.Stdout, definitions[0]))
			}
			return written(diag.WriteCatalogue(os.Stdout, definitions))
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().StringVar(&image, "elf", "", "the ELF `file` of the firmware that printed the code")
	return command
}
