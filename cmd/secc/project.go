package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newInitCommand() *cobra.Command {
	var options build.InitOptions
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
			result, err := build.Init(options)
			if err = plainFlags().report(result.Diagnostics, os.Stderr, err); err != nil {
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

func readInitWords(options *build.InitOptions, words []string) error {
	kinds := []string{string(build.InitModule), string(build.InitCommand), string(build.InitLibrary), string(build.InitFirmware), string(build.InitTest)}
	switch isKind := len(words) > 0 && slices.Contains(kinds, words[0]); {
	case !isKind && len(words) <= 1:
		options.Folder = append(words, "")[0]
	case !isKind:
		return fmt.Errorf("`init` takes one folder, or one of %s and a name%s", strings.Join(kinds, ", "), suggestion(words[0], kinds, ""))
	case len(words) != 2:
		return fmt.Errorf("`init %s` takes one name; a project in a folder of that name is `secc init ./%[1]s`", words[0])
	case options.Name != "" || options.Profile != "" || options.Minimal:
		return fmt.Errorf("--name, --profile and --minimal are for a project, not for `init %s`", words[0])
	case words[0] == string(build.InitModule) && options.Platform+options.Device != "":
		return errors.New("--target and --device are for a target, not for a module")
	default:
		options.Kind, options.Name = build.InitKind(words[0]), words[1]
	}
	return nil
}

func printChanges(result *build.Initialization, dryRun bool) error {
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
			cleaning := build.Clean(append(paths, "")[0])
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
			return plainFlags().report(cleaning.Diagnostics, os.Stderr, nil)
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

// plainFlags are those of a command that compiles nothing.
func plainFlags() *compileFlags { return &compileFlags{format: choice{words: []string{"human"}}} }
