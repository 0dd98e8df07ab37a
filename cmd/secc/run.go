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
	"time"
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
				return flags.runPCode(paths[0], arguments)
			}
			flags.options.Platform.Runs = true
			result, err := build.Compile(flags.optionsFor(paths))
			flags.printTimings(result.Timings, result.Reuse...)
			if forDebugger && result.Output != nil && result.Plan().IsPortable() {
				return errors.New("--gdb needs the native back end")
			}
			if result.Output == nil {
				return flags.report(result.Diagnostics, os.Stderr, err)
			}
			end, err := runProgram(command, &flags, result, arguments, forDebugger)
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

// ending is how a program ended.
type ending struct {
	status int
	cause  syscall.Signal // 0 if it exited
}

// runProgram prints the build's diagnostics, and runs its output to the end.
func runProgram(command *cobra.Command, flags *compileFlags, result *build.Result, arguments []string, forDebugger bool) (ending, error) {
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

// wait relays signals until the program ends. Any of them is the end of a program that takes none: the
// emulator of firmware would exit as if that had succeeded, and a debugger's program may be stopped.
func wait(program *exec.Cmd, signals <-chan os.Signal, takesNone bool) (ending, error) {
	var err error
	ended := make(chan struct{})
	go func() {
		err = program.Wait()
		close(ended)
	}()
	for {
		select {
		case received := <-signals:
			if cause, ok := received.(syscall.Signal); ok && takesNone {
				_ = program.Process.Kill() // it may have just ended
				<-ended
				return ending{cause: cause}, nil
			}
			_ = program.Process.Signal(received) // likewise
		case <-ended:
			if program.ProcessState == nil {
				return ending{}, written(err)
			}
			if takesNone && len(signals) > 0 {
				cause, _ := (<-signals).(syscall.Signal)
				return ending{cause: cause}, nil
			}
			if status, ok := program.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return ending{cause: status.Signal()}, nil
			}
			return ending{status: program.ProcessState.ExitCode()}, nil
		}
	}
}

// passStatus returns the status that a shell would give the program. If a request to stop killed
// the program, secc dies of the same signal, so that a script around it stops too.
func passStatus(end ending) int {
	switch end.cause {
	case 0:
		return end.status
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(end.cause) == nil {
			time.Sleep(100 * time.Millisecond) // another thread may be the one to take it
		}
	case syscall.SIGPIPE:
	default:
		fmt.Fprintf(os.Stderr, "secc: the program was killed by a signal: %v\n", end.cause)
	}
	return 128 + int(end.cause)
}
