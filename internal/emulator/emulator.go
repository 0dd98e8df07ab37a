// Package emulator stands between a system emulator and the streams of whoever runs firmware on it.
//
// QEMU makes the streams that it is given non-blocking and a terminal raw, warns about devices that
// the firmware never uses, and on some boards loses bytes. Through this package the firmware's console
// behaves as the streams of any program do.
package emulator

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// Losses says which bytes the emulated UART drops.
type Losses struct {
	EarlyInput   bool // what arrives before the firmware has enabled the receiver
	UnreadOutput bool // what a full pipe does not take at once
}

const (
	bootTime     = time.Second // early input waits for the first output, but no longer than this
	tailInterval = 5 * time.Millisecond
)

// connection is the state of one run.
type connection struct {
	command   *exec.Cmd
	output    io.Writer
	hasOutput chan struct{}
	announce  func() // closes hasOutput
	ended     chan struct{}
	cleanups  []func()
}

// Connect takes over the streams of a command that has not started. The caller calls finish when
// it has ended, or failed to start; only then has all the output arrived.
func Connect(command *exec.Cmd, losses Losses) (finish func(), err error) {
	c := &connection{command: command, output: command.Stdout, hasOutput: make(chan struct{}), ended: make(chan struct{})}
	c.announce = sync.OnceFunc(func() { close(c.hasOutput) })
	finish = func() {
		close(c.ended)
		for _, cleanup := range c.cleanups {
			cleanup()
		}
	}
	endWithParent(command)
	if command.Stdin != nil {
		err = c.feedInput(command.Stdin, losses.EarlyInput)
	}
	if c.output == nil {
		c.output = io.Discard
	}
	command.Stdout = c
	if losses.UnreadOutput {
		err = errors.Join(err, c.spoolOutput())
	}
	if command.Stderr != nil {
		filter := &noiseFilter{to: command.Stderr}
		command.Stderr, c.cleanups = filter, append(c.cleanups, filter.flush)
	}
	if err != nil {
		finish()
		return nil, err
	}
	return finish, nil
}

// Write passes output on. Firmware cannot learn that nobody reads it any more, so that ends the run.
func (c *connection) Write(data []byte) (int, error) {
	c.announce()
	count, err := c.output.Write(data)
	if err != nil && c.command.Cancel != nil {
		_ = c.command.Cancel() // it may have ended by itself
	}
	return count, err
}

func (c *connection) feedInput(input io.Reader, waits bool) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	// Nothing is lost if a pipe fails to close.
	c.command.Stdin, c.cleanups = reader, append(c.cleanups, func() { _ = reader.Close() })
	// Nobody waits for this, as a read from a terminal may never return.
	go func() {
		defer func() { _ = writer.Close() }()
		if waits {
			select {
			case <-c.hasOutput:
			case <-time.After(bootTime):
			case <-c.ended:
				return
			}
		}
		_, _ = io.Copy(writer, input) // to the firmware, a failure is the end of the input
	}()
	return nil
}

// spoolOutput gives the emulator a file, which is never full, and follows that.
func (c *connection) spoolOutput() error {
	spool, err := os.CreateTemp("", "secc-console-")
	if err != nil {
		return err
	}
	drained := make(chan struct{})
	c.command.Stdout, c.cleanups = spool, append(c.cleanups, func() {
		<-drained
		_, _ = spool.Close(), os.Remove(spool.Name()) // the system clears its temporary files in the end
	})
	go func() {
		defer close(drained)
		const endless = 1 << 62
		tail := io.NewSectionReader(spool, 0, endless)
		for isLast := false; !isLast; {
			select {
			case <-c.ended:
				isLast = true
			case <-time.After(tailInterval):
			}
			if _, err := io.Copy(c, tail); err != nil {
				return
			}
		}
	}()
	return nil
}

// noise is in the lines that QEMU prints whatever the firmware does.
var noise = []string{" has no peer", "Timer with period zero", ": terminating on signal "}

// noiseFilter passes on all other lines.
type noiseFilter struct {
	to   io.Writer
	line []byte
}

func (f *noiseFilter) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if f.line = append(f.line, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			f.flush()
		}
	}
	return len(data), nil
}

func (f *noiseFilter) flush() {
	isNoise := slices.ContainsFunc(noise, func(text string) bool { return bytes.Contains(f.line, []byte(text)) })
	if len(f.line) > 0 && !isNoise {
		_, _ = f.to.Write(f.line) // there is nowhere else to complain
	}
	f.line = f.line[:0]
}
