package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newRunCommand() *cobra.Command {
	var flags compileFlags
	var forDebugger bool
	command := &cobra.Command{
		Use:   "run [PATH] [-- ARGUMENTS]",
		Short: "Build a program and run it",
		Long:  "Build a program and run it, under QEMU if it is for another architecture or is firmware.\n\nInput, output, signals and the exit status pass through.",
		RunE: func(command *cobra.Command, words []string) error {
			paths, arguments := words, []string(nil)
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				paths, arguments = words[:dash], words[dash:]
			}
			if len(paths) > 1 {
				return fmt.Errorf("`run` takes one path; the program's own arguments go after `--`, as in `secc run %s -- %s`", paths[0], paths[1])
			}
			if len(paths) == 1 && filepath.Ext(paths[0]) == ".pcode" {
				flags.stopWatch()
				return flags.runPCode(paths[0], arguments)
			}
			flags.options.Platform.Runs = true
			result, err := build.Compile(flags.optionsFor(paths))
			flags.stopWatch()
			flags.printTimings(result.Timings, result.Reuse...)
			if forDebugger && result.Output != nil && result.Plan().IsPortable() {
				return errors.New("--gdb needs the native back end")
			}
			if result.Output == nil {
				return flags.report(result.Diagnostics, os.Stderr, err)
			}
			end, err := runProgram(command, &flags.reporter, result, arguments, forDebugger)
			if err != nil {
				return err
			}
			return exitError{passStatus(end)}
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&forDebugger, "gdb", false, "hold the program at its start, and print the gdb command that attaches to it")
	return command
}

func (f *compileFlags) runPCode(path string, arguments []string) error {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe is then an error that the program sees
	status, result, err := build.RunPCode(path, build.Process{
		Arguments: arguments, Environment: os.Environ(), Input: os.Stdin, Output: os.Stdout, Errors: os.Stderr,
	})
	if err != nil || result.Diagnostics.Failed() {
		return f.report(result.Diagnostics, os.Stderr, err)
	}
	return exitError{status}
}

// runProgram prints the build's diagnostics, and runs its output to the end.
func runProgram(command *cobra.Command, flags *reporter, result *build.Result, arguments []string, forDebugger bool) (ending, error) {
	signals := make(chan os.Signal, 8)
	for _, relayed := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		// One that is ignored, as under nohup, must stay so for the program.
		if !signal.Ignored(relayed) {
			signal.Notify(signals, relayed)
		}
	}
	defer signal.Stop(signals)
	program, remove := result.Command(command.Context(), arguments...)
	if program != nil {
		defer remove()
	}
	if err := flags.report(result.Diagnostics, os.Stderr, nil); err != nil {
		return ending{}, err
	}
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	isFirmware := result.Plan().IsFirmware()
	if isFirmware {
		// Its output passes through secc, which must outlive a closed pipe to stop the emulator.
		signal.Notify(signals, syscall.SIGPIPE)
	}
	finish, err := result.Connect(program)
	if err == nil {
		defer finish()
		if forDebugger {
			err = startForDebugger(command, result, program)
		} else {
			err = program.Start()
		}
	}
	if err != nil {
		return ending{}, written(fmt.Errorf("cannot start the program (TMPDIR chooses the folder that it runs from): %w", err))
	}
	return wait(program, signals, isFirmware || forDebugger)
}

func startForDebugger(command *cobra.Command, result *build.Result, program *exec.Cmd) error {
	attach, err := result.StartForDebugger(command.Context(), program)
	if err != nil {
		return err
	}
	for i, word := range attach {
		if strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./", r)
		}) {
			attach[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	fmt.Fprintf(os.Stderr, "secc: the program is waiting for a debugger; attach with\n  %s\n", strings.Join(attach, " "))
	return nil
}
