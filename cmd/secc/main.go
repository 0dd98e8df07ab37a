// Command secc compiles Sec programs.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/secc-lang/secc/build"
)

// The exit statuses.
const (
	statusSuccess  = 0
	statusFailure  = 1 // the program or the configuration is wrong
	statusUsage    = 2
	statusInternal = 3
)

// exitError ends a command that has said all it has to say.
type exitError struct{ status int }

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", e.status) }

func main() {
	relaxCollector()
	os.Exit(execute(os.Args[1:]))
}

func execute(arguments []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			status = reportBug(&build.InternalError{Stage: "command", Cause: fmt.Errorf("%v", cause), Stack: debug.Stack()})
		}
	}()
	root := newRootCommand()
	root.SetArgs(arguments)
	command, err := root.ExecuteC()
	if err == nil {
		return statusSuccess
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	if bug, ok := errors.AsType[*build.InternalError](err); ok {
		return reportBug(bug)
	}
	fmt.Fprintf(os.Stderr, "secc: %s\nRun `%s --help` for usage.\n", strings.TrimSpace(err.Error()), command.CommandPath())
	return statusUsage
}

func reportBug(bug *build.InternalError) int {
	summary, _, _ := strings.Cut(bug.Error(), "\n")
	fmt.Fprintf(os.Stderr, "secc: internal compiler error %s\n", summary)
	if os.Getenv("SECC_TRACE") == "1" {
		fmt.Fprintf(os.Stderr, "%v\n%s", bug.Cause, bug.Stack)
	} else {
		fmt.Fprintf(os.Stderr, "This is a bug in secc %s, not in your program. Please report it with the source\nand with what the same command prints when SECC_TRACE=1 is set.\n", fullVersion())
	}
	return statusInternal
}
