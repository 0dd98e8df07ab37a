package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/secc-lang/secc/build"
)

// reporter prints a command's diagnostics and outputs, as its flags say.
type reporter struct {
	format  choice // with no words if the command has no such flag
	verbose bool
}

func (r *reporter) addFormatTo(command *cobra.Command) {
	r.format.words = []string{"human", "json"}
	r.format.addTo(command, "diagnostic-format", "how errors and warnings are printed")
}

func (r *reporter) printsJSON() bool { return r.format.index > 0 }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// takesEscapes reports whether standard error can be coloured and overwritten.
func takesEscapes() bool { return isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" }

// report prints diagnostics, and returns the error that ends the command if there is one.
func (r *reporter) report(diagnostics build.Diagnostics, jsonStream io.Writer, bug error) error {
	var err error
	if r.printsJSON() {
		err = diagnostics.WriteJSON(jsonStream)
	} else {
		color := takesEscapes() && os.Getenv("NO_COLOR") == ""
		err = diagnostics.JoinVariants().WriteText(os.Stderr, build.Style{Color: color, Names: r.verbose})
	}
	switch {
	case bug != nil:
		return bug
	case diagnostics.Failed():
		return exitError{statusFailure}
	}
	return written(err)
}

func (r *reporter) printTimings(timings []build.Timing, reuse ...string) {
	if !r.verbose {
		return
	}
	line := func(stage string, duration time.Duration) {
		fmt.Fprintf(os.Stderr, "%-9s %9.2f ms\n", stage, duration.Seconds()*1000)
	}
	var total time.Duration
	for _, timing := range timings {
		line(timing.Stage, timing.Duration)
		total += timing.Duration
	}
	line("total", total)
	for _, sentence := range reuse {
		fmt.Fprintln(os.Stderr, "cache:", sentence)
	}
}

// print writes an output to standard output, unless its build failed.
func (r *reporter) print(output []byte, diagnostics build.Diagnostics, bug error) error {
	if err := r.report(diagnostics, os.Stderr, bug); err != nil {
		return err
	}
	_, err := os.Stdout.Write(output)
	return written(err)
}

// destination is where the one output of a command goes.
type destination struct {
	file   string // or build.Unsaved for standard output, where text also goes if this is empty
	isText bool
}

func (d destination) isPrinted() bool { return d.file == build.Unsaved || d.file == "" && d.isText }

func (d destination) check() error {
	if d.isPrinted() && !d.isText && isTerminal(os.Stdout) {
		return errors.New("`-o -` would print a binary file on the terminal; redirect it, or name a file")
	}
	return nil
}

// produce runs a step, and delivers its output.
func (r *reporter) produce(step func() (*build.Result, error), to destination) error {
	if err := to.check(); err != nil {
		return err
	}
	result, err := step()
	r.printTimings(result.Timings, result.Reuse...)
	if to.isPrinted() {
		return r.print(result.Output, result.Diagnostics, err)
	}
	if result.Output != nil {
		result.Save(to.file)
	}
	return r.report(result.Diagnostics, os.Stdout, err)
}

func printJSON(document any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// written turns a failure to write to a standard stream into an exit status.
func written(err error) error {
	if err == nil {
		return nil
	}
	fmt.Fprintf(os.Stderr, "secc: %v\n", err)
	return exitError{statusFailure}
}

func onFile(step func(path string) (*build.Result, error), path string) func() (*build.Result, error) {
	return func() (*build.Result, error) { return step(path) }
}
