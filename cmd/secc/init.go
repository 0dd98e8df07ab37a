package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/project"
)

func newInitCommand() *cobra.Command {
	var options project.InitOptions
	command := &cobra.Command{
		Use:   "init [DIR | module PATH | command|library|firmware|test NAME]",
		Short: "Start a project, or add a module or a target to one",
		Long: "Start a project, or add a module or a target to one.\n\n" +
			"Inside a project, init extends that project. It only adds, and if anything is in its way\n" +
			"it changes nothing.",
		Example: "  secc init hello\n  secc init blink --device mps2-an385\n  secc init module shop/item\n  secc init library geometry",
		RunE: func(_ *cobra.Command, words []string) error {
			if err := readInitWords(&options, words); err != nil {
				return err
			}
			result := project.Init(options)
			if err := new(reporter).report(result.Diagnostics, os.Stderr, nil); err != nil {
				return err
			}
			return written(printChanges(result, options.DryRun))
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Name, "name", "", "the project's `name` (default: that of its folder)")
	flags.StringVar(&options.Platform, "target", "", "the `platform` that the target is for (default: the project's variants, or this machine)")
	flags.StringVar(&options.Device, "device", "", "the `name` or the .toml file of the device that the target is for")
	flags.StringVar(&options.Profile, "profile", "", "the `name` of the project's default build profile")
	flags.BoolVar(&options.Minimal, "minimal", false, "make only the manifest and main.sec")
	flags.BoolVar(&options.DryRun, "dry-run", false, "print the plan, and change nothing")
	return command
}

func readInitWords(options *project.InitOptions, words []string) error {
	kinds := []string{string(project.InitModule), string(project.InitCommand), string(project.InitLibrary), string(project.InitFirmware), string(project.InitTest)}
	switch isKind := len(words) > 0 && slices.Contains(kinds, words[0]); {
	case !isKind && len(words) <= 1:
		options.Folder = first(words)
	case !isKind:
		return fmt.Errorf("`init` takes one folder, or one of %s and a name%s", strings.Join(kinds, ", "), suggestion(words[0], kinds, ""))
	case len(words) != 2:
		return fmt.Errorf("`init %s` takes one name; a project in a folder of that name is `secc init ./%[1]s`", words[0])
	case options.Name != "" || options.Profile != "" || options.Minimal:
		return fmt.Errorf("--name, --profile and --minimal are for a project, not for `init %s`", words[0])
	case words[0] == string(project.InitModule) && options.Platform+options.Device != "":
		return errors.New("--target and --device are for a target, not for a module")
	default:
		options.Kind, options.Name = project.InitKind(words[0]), words[1]
	}
	return nil
}

func printChanges(result *project.Initialization, dryRun bool) error {
	var text strings.Builder
	verbs := map[bool]string{false: "created", true: "extended"}
	if dryRun {
		verbs = map[bool]string{false: "would create", true: "would extend"}
	}
	for _, change := range result.Changes {
		if change.IsFolder {
			change.Path += string(filepath.Separator)
		}
		fmt.Fprintln(&text, verbs[change.Exists], change.Path)
	}
	if len(result.Changes) == 0 {
		fmt.Fprintf(&text, "nothing to add to the project in `%s`\n", result.Root)
	}
	_, err := os.Stdout.WriteString(text.String())
	return err
}
