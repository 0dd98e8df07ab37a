// Package testrun runs programs that were built from tests, and reports what becomes of each test.
//
// Such a program needs only a console: it writes frames among the tests' own output. It takes no
// arguments and no input either; to start it at a later test, the runner changes a word in its image.
// The other side of all this is the library module internal/testing.
package testrun

import (
	"context"
	"os/exec"

	"github.com/secc-lang/secc/internal/source"
)

// Test is a `test` declaration.
type Test struct {
	Name     string
	Position source.Position
}

// Suite is the selected tests of one module, with the program that runs them in that order.
type Suite struct {
	Module string
	Tests  []Test
	Image  []byte
	// IsVirtual says that the image is P-code or a jar.
	IsVirtual bool
	// Locate gives the position of a site, and Rename the name under which the user knows a file that a panic names.
	Locate func(source.Pos) source.Position
	Rename func(string) string
	// Command prepares to run an image, and returns nil if nothing can. The caller calls remove at the end.
	Command func(ctx context.Context, image []byte) (command *exec.Cmd, remove func())
	// Connect gets the command once its streams are set. The caller calls finish when it has ended.
	Connect func(command *exec.Cmd) (finish func(), err error)
}

// Outcome is how a test or a subtest ended. The first three are the members of `testing.TestResult`.
type Outcome uint8

// The outcomes.
const (
	Passed Outcome = iota
	Failed
	Skipped
	Faulted
	TimedOut
)

func (o Outcome) succeeded() bool { return o == Passed || o == Skipped }

// Status is how a whole run ended.
type Status string

// The statuses.
const (
	AllPassed            Status = "passed"
	SomeFailed           Status = "failed"
	CompilationFailed    Status = "compilation-failed"
	ExecutionUnavailable Status = "execution-unavailable"
	ExecutionFailed      Status = "execution-failed"
)

// Summary counts top-level tests.
type Summary struct {
	Status   Status `json:"status"`
	Passed   int    `json:"passed"`
	Failed   int    `json:"failed"`
	Skipped  int    `json:"skipped"`
	Faulted  int    `json:"faulted"`
	Excluded int    `json:"excluded"`
}

func (s *Summary) count(outcome Outcome) {
	switch outcome {
	case Passed:
		s.Passed++
	case Failed:
		s.Failed++
	case Skipped:
		s.Skipped++
	case Faulted, TimedOut:
		s.Faulted++
	}
}

type recordKind string

const (
	logRecord     recordKind = "log"
	unequalRecord recordKind = "values are not equal"
	errorRecord   recordKind = "unexpected error"
	panicRecord   recordKind = "panic"
	faultRecord   recordKind = "fault"
)

// record is something that an invocation has to say.
type record struct {
	kind                    recordKind
	position                source.Position
	message                 string
	expected, actual, cause string
}

// invocation is a test or a subtest.
type invocation struct {
	name     string
	position source.Position
	records  []record
}
