package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// ending is how a program ended.
type ending struct {
	status int
	cause  syscall.Signal // 0 if it exited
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
