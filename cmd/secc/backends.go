package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

// The JSON forms of `secc backends`.
const jsonVersion = 1

type backendsDocument struct {
	Version  int                      `json:"version"`
	Backends []platform.BackendTraits `json:"backends"`
}

type languageDocument struct {
	Version  int            `json:"version"`
	Language build.Language `json:"language"`
}

func newBackendsCommand() *cobra.Command {
	var asJSON, ofLanguage bool
	command := &cobra.Command{
		Use:   "backends",
		Short: "List the back ends, with what each makes and lacks",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			switch language := build.LanguageProfile(); {
			case ofLanguage && asJSON:
				err = printJSON(languageDocument{jsonVersion, language})
			case ofLanguage:
				_, err = fmt.Printf("%s %s\n\n  %s\n", language.Name, language.Version, strings.Join(language.Features, "\n  "))
			case asJSON:
				err = printJSON(backendsDocument{jsonVersion, build.Capabilities()})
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
