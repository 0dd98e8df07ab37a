package testrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/secc-lang/secc/internal/paniccode"
	"github.com/secc-lang/secc/internal/source"
)

// Options say how tests are run and reported.
type Options struct {
	Stdout, Stderr io.Writer
	JSON           bool          // one object a line on Stdout; the tests' own output then goes to Stderr
	Verbose        bool          // show the logs of tests that do not fail
	FailFast       bool          // start no test after one has failed
	Timeout        time.Duration // for one top-level test; 0 for none
}

// ErrUnavailable is the error of a suite that has no command.
var ErrUnavailable = errors.New("nothing can run the tests")

// Runner runs suites one after the other.
type Runner struct {
	Summary
	options Options
	report  reporter
}

// NewRunner returns a runner that has run nothing.
func NewRunner(options Options) *Runner {
	return &Runner{options: options, report: reporter{Options: options}}
}

func (r *Runner) hasStopped() bool {
	return r.report.err != nil || r.options.FailFast && r.Failed+r.Faulted > 0
}

// Run runs a suite, again from the next test whenever its program ends early.
// An error says why some tests could not be run.
func (r *Runner) Run(ctx context.Context, suite *Suite) error {
	for next := 0; next < len(suite.Tests) && !r.hasStopped(); {
		p := &process{Runner: r, suite: suite, next: next}
		if err := p.run(ctx); err != nil {
			return err
		}
		next = p.next
	}
	return nil
}

// List prints the identities of a suite's tests.
func (r *Runner) List(suite *Suite) {
	for _, test := range suite.Tests {
		r.report.identity(suite.Module, test)
	}
}

// Finish prints the summary. Status is that of the tests, unless one is set; nothing says what
// stands in place of the counts if no test ran.
func (r *Runner) Finish(nothing string) {
	switch {
	case r.Status != "":
	case r.Failed+r.Faulted > 0:
		r.Status = SomeFailed
	default:
		r.Status = AllPassed
	}
	r.report.summary(r.Summary, nothing)
}

// Err returns the first failure to write the report.
func (r *Runner) Err() error { return r.report.err }

// process is one run of a suite's program.
type process struct {
	*Runner
	suite *Suite

	lock     sync.Mutex // the timer and the program's two streams each have a goroutine
	next     int        // the first test that has not started
	running  []invocation
	fault    strings.Builder
	stop     func()
	timer    *time.Timer
	timedOut bool
}

// lingerTime is how long the processes that a test has left behind may keep its output open.
const lingerTime = time.Second

func (p *process) run(ctx context.Context) error {
	first := p.next
	image, variables, err := p.suite.configure(first, p.options.FailFast)
	if err != nil {
		return err
	}
	limited, stop := context.WithCancel(ctx)
	defer stop()
	command, remove := p.suite.Command(limited, image)
	if command == nil {
		return ErrUnavailable
	}
	defer remove()
	command.Env = append(command.Environ(), variables...)
	output := &decoder{onOutput: p.report.output, onFrame: p.handle}
	command.Stdout, command.Stderr, command.WaitDelay = lockedWriter{&p.lock, output}, p.options.Stderr, lingerTime
	if isSameFile(p.options.Stdout, p.options.Stderr) {
		command.Stderr = command.Stdout // one pipe keeps the two in order
	} else if _, isFile := p.options.Stderr.(*os.File); !isFile {
		command.Stderr = lockedWriter{&p.lock, p.options.Stderr}
	}
	finish, err := p.suite.Connect(command)
	if err != nil {
		return err
	}
	p.stop = stop
	p.restartTimer()
	err = command.Run()
	finish()

	p.lock.Lock()
	defer p.lock.Unlock()
	p.stopTimer()
	output.flush()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case command.ProcessState == nil && !p.timedOut:
		return err
	case p.next == first && p.timedOut:
		return errors.New("the program started no test in the time that one may take")
	case p.next == first:
		return fmt.Errorf("the program started no test (%s)", strings.TrimSpace(p.fault.String()+" "+command.ProcessState.String()))
	}
	p.abandonRunning(command.ProcessState)
	return nil
}

func isSameFile(a, b io.Writer) bool {
	var infos []os.FileInfo
	for _, stream := range []io.Writer{a, b} {
		if file, isFile := stream.(*os.File); isFile {
			if info, err := file.Stat(); err == nil {
				infos = append(infos, info)
			}
		}
	}
	return len(infos) == 2 && os.SameFile(infos[0], infos[1])
}

type lockedWriter struct {
	lock   *sync.Mutex
	writer io.Writer
}

func (w lockedWriter) Write(data []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.writer.Write(data)
}

func (p *process) stopTimer() {
	if p.timer != nil {
		p.timer.Stop()
	}
}

// restartTimer limits the test that has just started, or the time before the first.
func (p *process) restartTimer() {
	if p.stopTimer(); p.options.Timeout <= 0 {
		return
	}
	limits := p.next
	p.timer = time.AfterFunc(p.options.Timeout, func() {
		p.lock.Lock()
		defer p.lock.Unlock()
		if p.next == limits {
			p.timedOut = true
			p.stop()
		}
	})
}

// handle ignores frames that make no sense where they are, as a test may print anything.
func (p *process) handle(f frame) {
	switch {
	case p.timedOut:
	case p.report.err != nil:
		p.stop()
	case f.kind == faultFrame:
		p.fault.WriteString(f.fields[0])
	case f.kind == testFrame:
		if len(p.running) == 0 && int(f.number) == p.next && p.next < len(p.suite.Tests) {
			test := p.suite.Tests[p.next]
			p.running, p.next = append(p.running, invocation{name: test.Name, position: test.Position}), p.next+1
			p.fault.Reset()
			p.restartTimer()
		}
	case len(p.running) == 0:
	case f.kind == subtestFrame:
		p.running = append(p.running, invocation{name: f.fields[0], position: p.suite.Locate(source.Pos(f.number))})
	case f.kind == endFrame:
		if f.number <= int32(Skipped) {
			p.end(Outcome(f.number))
		}
	default:
		if made, ok := recordOf(f); ok {
			made.position = p.suite.Locate(source.Pos(f.number))
			p.add(made)
		}
	}
}

func recordOf(f frame) (record, bool) {
	text := f.fields[0]
	switch f.kind {
	case logFrame:
		return record{kind: logRecord, message: text}, true
	case skipFrame:
		return record{kind: "skipped", message: text}, true
	case failureFrame:
		return record{kind: "failed", message: text}, true
	case expectationFrame:
		return record{kind: "expectation failed", message: text}, true
	case requirementFrame:
		return record{kind: "requirement failed", message: text}, true
	case unequalFrame:
		return record{kind: unequalRecord, message: text, expected: f.fields[1], actual: f.fields[2]}, true
	case errorFrame:
		return record{kind: errorRecord, cause: text}, true
	case absenceFrame:
		return record{kind: errorRecord, cause: "None", message: "unexpected None"}, true
	case invalidSubtestFrame:
		problem := "the name is empty"
		if text != "" {
			problem = fmt.Sprintf("the name %q is used twice", text)
		}
		return record{kind: "invalid subtest", message: problem}, true
	default:
		return record{}, false
	}
}

func (p *process) add(made record) {
	innermost := &p.running[len(p.running)-1]
	innermost.records = append(innermost.records, made)
}

// end reports the innermost invocation.
func (p *process) end(outcome Outcome) {
	p.report.result(p.suite.Module, p.running, outcome)
	if p.running = p.running[:len(p.running)-1]; len(p.running) == 0 {
		p.count(outcome)
	}
}

// abandonRunning reports the invocations that the program never ended.
func (p *process) abandonRunning(state *os.ProcessState) {
	outcome := TimedOut
	if len(p.running) > 0 && (!p.timedOut || p.fault.Len() > 0) {
		outcome = Faulted
		p.add(p.faultOf(state))
	}
	for len(p.running) > 0 {
		p.end(outcome)
	}
}

// panicPattern is the report of a panic that has a position. The message may hold anything, " at " too.
var panicPattern = regexp.MustCompile(`(?s)^(.*) at (.*):(\d+):(\d+)$`)

func (p *process) faultOf(state *os.ProcessState) record {
	made := record{kind: panicRecord, position: p.running[len(p.running)-1].position}
	trim := func(report string) string { return strings.TrimSuffix(strings.TrimPrefix(report, "panic: "), "\n") }
	made.message = trim(p.fault.String())
	if code, isCode := paniccode.Parse(made.message); isCode {
		if report, err := paniccode.Explain(p.suite.Image, code); err == nil {
			made.message = trim(report)
		}
	}
	switch parts := panicPattern.FindStringSubmatch(made.message); {
	case parts != nil:
		line, _ := strconv.Atoi(parts[3]) // digits, by the pattern
		column, _ := strconv.Atoi(parts[4])
		made.message, made.position = parts[1], source.Position{File: p.suite.Rename(parts[2]), Line: line, Column: column}
	case made.message == "":
		made.kind, made.message = faultRecord, fmt.Sprintf("the program ended during the test (%v)", state)
	}
	return made
}
