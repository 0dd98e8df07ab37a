package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
	"github.com/secc-lang/secc/platform"
)

func newPlanCommand() *cobra.Command {
	var flags compileFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "plan [PATH]",
		Short: "Print the resolved plan, with where each fact came from",
		Long: "Print the resolved plan, with where each fact came from, and its fingerprints.\n\n" +
			"In a project there is one plan for each variant of each target that PATH selects.",
		Args: atMostOnePath,
		RunE: func(_ *cobra.Command, paths []string) error {
			batch, err := build.Resolve(flags.optionsFor(paths))
			var plans []*platform.Plan
			for _, result := range batch.Results {
				if result.Plan() != nil {
					plans = append(plans, result.Plan())
				}
			}
			var failure error
			switch {
			case len(plans) == 0:
			case !asJSON:
				failure = printPlans(plans)
			case len(batch.Results) == 1:
				failure = printJSON(plans[0])
			default:
				failure = printJSON(plans)
			}
			if err := flags.report(batch.Diagnostics, os.Stderr, err); err != nil {
				return err
			}
			return written(failure)
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON: an object for one plan, and an array for several")
	return command
}

func printPlans(plans []*platform.Plan) error {
	for i, plan := range plans {
		heading := ""
		if i > 0 {
			heading = "\n"
		}
		switch {
		case plan.ProjectTarget() != "" && plan.Variant() != "":
			heading += fmt.Sprintf("target %s, variant %s\n\n", plan.ProjectTarget(), plan.Variant())
		case plan.Variant() != "":
			heading += fmt.Sprintf("variant %s\n\n", plan.Variant())
		}
		if _, err := fmt.Print(heading); err != nil {
			return err
		}
		if err := plan.WriteText(os.Stdout); err != nil {
			return err
		}
	}
	return nil
}

func printJSON(document any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// addFormatTo adds the one flag of a command that reports diagnostics, but compiles nothing.
func (f *compileFlags) addFormatTo(command *cobra.Command) {
	f.format.words = []string{"human", "json"}
	f.format.addTo(command, "diagnostic-format", "how errors and warnings are printed")
}

func newTargetsCommand() *cobra.Command {
	var flags compileFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "targets",
		Short: "List the platforms, CPUs, features, devices and profiles",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			catalogue, diagnostics := build.Targets(".")
			if asJSON {
				err = printJSON(catalogue)
			} else {
				err = catalogue.WriteText(os.Stdout)
			}
			if err != nil {
				return written(err)
			}
			return flags.report(diagnostics, os.Stderr, nil)
		},
	}
	flags.addFormatTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func newDeviceCommand() *cobra.Command {
	device := &cobra.Command{
		Use:   "device",
		Short: "Work with device files",
		Args:  rejectUnknownCommand,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("`secc device` needs a command: check or import")
		},
	}
	var flags compileFlags
	check := &cobra.Command{
		Use:   "check FILE.toml...",
		Short: "Validate device files",
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name the device file to check")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, paths []string) error {
			var all build.Diagnostics
			for _, path := range paths {
				device, diagnostics := build.CheckDevice(path)
				if all = all.Merge(diagnostics); device == nil {
					continue
				}
				if _, err := fmt.Printf("%s: device %s (%s) is valid\n", path, device.Name, device.CPU); err != nil {
					return written(err)
				}
			}
			return flags.report(all, os.Stderr, nil)
		},
	}
	flags.addFormatTo(check)
	device.AddCommand(check, newImportCommand())
	return device
}
