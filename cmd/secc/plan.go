package main

import (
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
