package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/secc-lang/secc/build"
)

func newRunCommand() *cobra.Command {
	var flags compileFlags
	command := &cobra.Command{
		Use:   "run [PATH] [-- ARGUMENTS]",
		Short: "Build a program and run it",
		Long:  "Build a program and run it, under QEMU if it is for another architecture.\n\nInput, output, signals and the exit status pass through.",
		RunE: func(command *cobra.Command, words []string) error {
			paths, arguments := words, []string(nil)
			if dash := command.ArgsLenAtDash(); dash >= 0 {
				paths, arguments = words[:dash], words[dash:]
			}
			if len(paths) > 1 {
				return fmt.Errorf("`run` takes one path; the program's own arguments go after `--`, as in `secc run %s -- %s`", paths[0], paths[1])
			}
			flags.options.Platform.Runs = true
			result, err := build.Compile(flags.optionsFor(paths))
			flags.printTimings(result.Timings, result.Reuse...)
			if result.Output == nil {
				return flags.report(result.Diagnostics, os.Stderr, err)
			}
			state, err := runProgram(command, &flags, result, arguments)
			if err != nil {
				return err
			}
			return exitError{passStatus(state)}
		},
	}
	flags.addTo(command)
	return command
}

// runProgram prints the build's diagnostics, and runs its output to the end.
func runProgram(command *cobra.Command, flags *compileFlags, result *build.Result, arguments []string) (*os.ProcessState, error) {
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
		return nil, err
	}
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := program.Start(); err != nil {
		return nil, written(fmt.Errorf("cannot start the program (TMPDIR chooses the folder that it runs from): %w", err))
	}
	return wait(program, signals)
}

func wait(program *exec.Cmd, signals <-chan os.Signal) (*os.ProcessState, error) {
	ended := make(chan error)
	go func() { ended <- program.Wait() }()
	for {
		select {
		case received := <-signals:
			_ = program.Process.Signal(received) // it may have just ended
		case err := <-ended:
			if program.ProcessState == nil {
				return nil, written(err)
			}
			return program.ProcessState, nil
		}
	}
}

// passStatus returns the status that a shell would give the program. If a request to stop killed
// the program, secc dies of the same signal, so that a script around it stops too.
func passStatus(state *os.ProcessState) int {
	status, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !status.Signaled() {
		return state.ExitCode()
	}
	switch cause := status.Signal(); cause {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(cause) == nil {
			time.Sleep(100 * time.Millisecond) // another thread may be the one to take it
		}
	case syscall.SIGPIPE:
	default:
		fmt.Fprintf(os.Stderr, "secc: the program was killed by a signal: %v\n", cause)
	}
	return 128 + int(status.Signal())
}
