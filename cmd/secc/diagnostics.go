package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/internal/diag"
	"github.com/secc-lang/secc/internal/disk"
	"github.com/secc-lang/secc/internal/paniccode"
)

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

// explainPanic prints what a code that firmware has printed stands for.
func explainPanic(arguments []string, file string, asJSON bool) error {
	if len(arguments) == 0 || asJSON {
		return errors.New("--elf decodes one panic code into text, as in `secc diagnostics 0x00010705 --elf blink.elf`")
	}
	code, ok := paniccode.Parse(arguments[0])
	if !ok {
		return fmt.Errorf("`%s` is not a panic code, which is a hexadecimal number such as 0x00010705", arguments[0])
	}
	image, err := disk.Read(file, disk.MaxInputBytes)
	if err != nil {
		return written(fmt.Errorf("cannot read `%s`: %s", file, disk.Reason(err)))
	}
	text, err := paniccode.Explain(image, code)
	if err != nil {
		return written(fmt.Errorf("cannot decode with `%s`: %w", file, err))
	}
	_, err = os.Stdout.WriteString(text)
	return written(err)
}
