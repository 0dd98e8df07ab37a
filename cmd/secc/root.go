package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/secc-lang/secc/internal/diag"
)

func newRootCommand() *cobra.Command {
	var showsVersion bool
	root := &cobra.Command{
		Use:           "secc",
		Short:         "secc compiles Sec to Linux programs and firmware, with no other tool",
		Example:       "  secc run hello.sec\n  secc build --release --target linux-arm32 hello.sec",
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          rejectUnknownCommand,
		RunE: func(command *cobra.Command, _ []string) error {
			if showsVersion {
				return printVersion()
			}
			fmt.Fprint(os.Stderr, command.UsageString())
			return exitError{statusUsage}
		},
	}
	root.Flags().BoolVar(&showsVersion, "version", false, "print the version") // cobra's own would take -v, which elsewhere means --verbose
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(
		newCheckCommand(), newBuildCommand(), newRunCommand(), newTestCommand(), newInitCommand(), newCleanCommand(),
		newPlanCommand(), newTargetsCommand(), newDeviceCommand(), newLinkCommand(), newDisasmCommand(), newSizeCommand(),
		newBackendsCommand(), newAnalyzeCommand(), newProfileCommand(), newDiagnosticsCommand(), newLSPCommand(), newVersionCommand(),
	)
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
