package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/secc-lang/secc/build"
)

const clearLine = "\r\x1b[K"

// runBatch shows a batch's progress on a terminal, and with -v prints the times of each result.
func (f *compileFlags) runBatch(options build.Options, doing string, run func(build.Options) (*build.Batch, error)) (*build.Batch, error) {
	showing := false
	if takesEscapes() {
		options.Progress = func(p build.Progress) {
			if p.Variant != "" {
				showing = true
				fmt.Fprintf(os.Stderr, "%s[%d/%d] %s %s", clearLine, p.Done+1, p.Total, doing, planName(p.Target, p.Variant))
			}
		}
	}
	batch, err := run(options)
	if showing {
		fmt.Fprint(os.Stderr, clearLine)
	}
	for _, result := range batch.Results {
		if f.verbose && !result.Skipped() {
			if len(batch.Results) > 1 {
				fmt.Fprintf(os.Stderr, "%s:\n", planName(result.Target, result.Variant))
			}
			f.printTimings(result.Timings, result.Reuse...)
		}
	}
	return batch, err
}

func planName(target, variant string) string { return strings.TrimSpace(target + " " + variant) }

// printSummary writes a line for each variant of each target that was to be built.
func printSummary(batch *build.Batch) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, result := range batch.Results {
		if result.Target == "" {
			continue
		}
		state, detail := "built", result.File
		if result.Skipped() {
			state = "skipped"
		} else if result.File == "" {
			state, detail = "failed", failureOf(result)
		}
		_, _ = fmt.Fprintf(table, "%s\t%s %s\t%s\t%s\n", state, result.Target, result.Version, result.Variant, detail) // a strings.Builder never fails
	}
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(os.Stderr, strings.TrimRight(line, " \n"))
	}
}

// failureOf returns the category of a result's first platform error, or else counts its errors.
func failureOf(result *build.Result) string {
	count := 0
	for i, entry := range result.Diagnostics {
		if !result.Diagnostics[i : i+1].Failed() {
			continue
		}
		if count++; entry.ID.Category() != "" {
			return entry.ID.Category()
		}
	}
	switch count {
	case 0:
		return "internal error"
	case 1:
		return "1 error"
	}
	return fmt.Sprintf("%d errors", count)
}
