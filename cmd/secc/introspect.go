package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newBackendsCommand() *cobra.Command {
	var asJSON, ofLanguage bool
	command := &cobra.Command{
		Use:   "backends",
		Short: "List the back ends, with what each makes and lacks",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			switch language := build.LanguageProfile(); {
			case ofLanguage && asJSON:
				err = printJSON(language)
			case ofLanguage:
				_, err = fmt.Printf("%s %s\n\n  %s\n", language.Name, language.Version, strings.Join(language.Features, "\n  "))
			case asJSON:
				err = printJSON(build.Capabilities())
			default:
				_, err = fmt.Print(describeBackends())
			}
			return written(err)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&ofLanguage, "language", false, "print the version of the language, and its features that are implemented")
	return command
}

func describeBackends() string {
	var text strings.Builder
	for _, backend := range build.Capabilities() {
		var lacks []string
		for _, facility := range backend.Lacks {
			lacks = append(lacks, string(facility))
		}
		fmt.Fprintln(&text, backend.Name)
		for _, row := range [][2]string{
			{"output", backend.Standard}, {"run time", backend.Runtime}, {"debug data", backend.Debug}, {"profiles", backend.Profiles},
			{"closures", backend.Closures}, {"numerics", backend.Numerics}, {"heap", backend.Heap}, {"lacks", cmp.Or(strings.Join(lacks, ", "), "nothing")},
		} {
			fmt.Fprintf(&text, "  %-12s%s\n", row[0], row[1])
		}
		text.WriteByte('\n')
	}
	return text.String() + "passes, in order: " + strings.Join(build.OptimizationOrder(), ", ") + "\n"
}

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

func newProfileCommand() *cobra.Command {
	flags := plainFlags()
	var forPprof string
	command := &cobra.Command{
		Use:   "profile [FILE] [--pprof OUT]",
		Short: "Show the counters of an instrumented program",
		Long: "Show the counters that a program built with --instrument has written as it exited.\n\n" +
			"FILE is by default where the program writes them: $SECC_PROFILE, or else secc.profile.",
		Args: atMostOnePath,
		RunE: func(_ *cobra.Command, paths []string) error {
			options := build.Options{Path: append(paths, cmp.Or(os.Getenv("SECC_PROFILE"), "secc.profile"))[0], Emit: build.Map}
			if forPprof != "" {
				return flags.produce(options, forPprof, build.ProfileForPprof)
			}
			return flags.produce(options, "", build.Profile)
		},
	}
	command.Flags().StringVarP(&forPprof, "pprof", "o", "", "write this `file` for go tool pprof, in place of the text")
	return command
}
